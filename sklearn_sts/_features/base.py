"""What the word-level pair features share."""

import functools
from abc import ABC, abstractmethod
from typing import Any, Self, TypeAlias

import numpy as np
from numpy.typing import NDArray
from sklearn.base import TransformerMixin
from sklearn.utils import Tags

from sklearn_sts._analysis.analyzer import LEXICON, Analysis, Analyzer
from sklearn_sts._core.estimator import PairEstimator, name_array
from sklearn_sts._core.jit import subroutine
from sklearn_sts._core.paths import StrPath
from sklearn_sts._core.threads import map_pairs
from sklearn_sts._core.validation import check_pairs
from sklearn_sts._text.spacy_tokenizer import check_pipeline_version, pipeline_version
from sklearn_sts._wordnet.database import WordNet, builtin_wordnet, load_wordnet

Columns: TypeAlias = NDArray[np.float64]


@subroutine
def store_sides(
    sides: Columns, directional: bool, out: Columns, row: int, first_column: int
) -> None:
    """Write each text's values in the order of `WordFeature._side_names`."""
    for column in range(sides.shape[1]):
        a, b = sides[0, column], sides[1, column]
        if not directional and a > b:
            a, b = b, a
        out[row, first_column + 2 * column], out[row, first_column + 2 * column + 1] = a, b


class WordFeature(TransformerMixin, PairEstimator, ABC):
    """Maps text pairs to named columns, through an analysis of their words."""

    def __init__(
        self, *, directional: bool = False, tagger: str = LEXICON, wordnet: StrPath = "builtin"
    ) -> None:
        self.directional = directional
        self.tagger = tagger
        self.wordnet = wordnet

    @abstractmethod
    def _names(self) -> list[str]:
        """Name the columns."""

    @abstractmethod
    def _measure(self, analysis: Analysis) -> Columns:
        """Return one row for each pair in the batch."""

    def _side_names(self, names: list[str]) -> list[str]:
        sides = ("first", "second") if self.directional else ("min", "max")
        return [f"{name}_{side}" for name in names for side in sides]

    def _fit(self, texts: list[str]) -> None:
        """Load whatever else a saved model must hold."""

    def fit(self, X: Any, y: Any = None) -> Self:
        """Load the resources that the feature needs. Nothing is learned from `X` or `y`."""
        texts = self._pairs_to_fit(X)
        wordnet = load_wordnet(self.wordnet)
        self.wordnet_ = None if wordnet is builtin_wordnet() else wordnet.arrays
        self.tagger_version_ = None if self.tagger == LEXICON else pipeline_version(self.tagger)
        self.__dict__["_fitted_analyzer"] = Analyzer(self.tagger, wordnet)
        self._fit(texts)
        return self

    @functools.cached_property
    def _fitted_analyzer(self) -> Analyzer:
        if self.tagger_version_ is not None:
            check_pipeline_version(self.tagger, self.tagger_version_)
        return Analyzer(
            self.tagger, builtin_wordnet() if self.wordnet_ is None else WordNet(self.wordnet_)
        )

    @property
    def _analyzer(self) -> Analyzer:
        if "wordnet_" in vars(self):
            return self._fitted_analyzer
        return Analyzer(self.tagger, load_wordnet(self.wordnet))

    def transform(self, X: Any) -> Columns:
        """Measure each pair.

        Parameters
        ----------
        X : list, array or frame of str, of shape (n, 2)
            The pairs.

        Returns
        -------
        ndarray of shape (n, n_columns)
            Finite values, named by `get_feature_names_out`.
        """
        analyzer = self._analyzer
        return map_pairs(
            lambda texts: self._measure(analyzer.analyse_once(texts)),
            check_pairs(X),
            parallel=analyzer.tagger == LEXICON,
        )

    def get_feature_names_out(self, input_features: Any = None) -> NDArray[np.object_]:
        """Name the output columns."""
        return name_array(self._names())

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.requires_fit = False
        return tags
