"""The base of pair features."""

import functools
from abc import ABC, abstractmethod
from collections.abc import Sequence
from typing import Any, Self, TypeAlias

import numpy as np
from numpy.typing import NDArray
from sklearn.base import TransformerMixin
from sklearn.utils import Tags

from sklearn_sts._analysis.analyzer import LEXICON, Analyzer
from sklearn_sts._analysis.view import AnalysedText, readable
from sklearn_sts._core.estimator import PairEstimator, name_array
from sklearn_sts._core.paths import StrPath
from sklearn_sts._core.threads import map_chunks
from sklearn_sts._core.validation import check_pairs
from sklearn_sts._features.chunks import pair_chunks
from sklearn_sts._text.spacy_tokenizer import check_pipeline_version, pipeline_version
from sklearn_sts._wordnet.database import WordNet, builtin_wordnet, load_wordnet

Columns: TypeAlias = NDArray[np.float64]


class PairFeature(TransformerMixin, PairEstimator, ABC):
    """The base class of transformers from text pairs to named columns.

    A subclass defines `column_names`, and either `compare` for one pair or `measure` for many.
    One that learns from the data also extends `fit`. The features of a union share one analysis
    of each text.

    Attributes
    ----------
    tagger : str, default="lexicon"
        "lexicon" gives each word its most frequent part of speech. Otherwise, the name or path
        of a spaCy pipeline. A subclass may take this as a parameter.
    wordnet : str or path, default="builtin"
        WordNet 3.0, or a folder of WordNet database files. It may be a parameter too.
    thread_safe : bool, default=False
        Whether `measure` may run in several threads at once, which speeds up compiled code.
    limits_words : bool, default=False
        Whether to refuse a text of over 5,000 distinct words, as a feature should if it compares
        every word with every other.

    See Also
    --------
    AnalysedText : What `compare` is given.
    Encoder : The base class of transformers from texts to vectors.

    Examples
    --------
    >>> from sklearn_sts.base import PairFeature
    >>> class SharedLemmas(PairFeature):
    ...     def column_names(self):
    ...         return ["shared_lemmas"]
    ...
    ...     def compare(self, first, second):
    ...         return [len(set(first.lemmas) & set(second.lemmas))]
    >>> SharedLemmas().fit_transform([("Two geese ate", "A goose eats")])
    array([[2.]])
    """

    tagger: str = LEXICON
    wordnet: StrPath = "builtin"
    limits_words: bool = False

    @property
    def thread_safe(self) -> bool:
        return False

    @abstractmethod
    def column_names(self) -> list[str]:
        """Return the name of each output column."""

    def compare(self, first: AnalysedText, second: AnalysedText) -> Sequence[float]:
        """Measure one pair.

        Parameters
        ----------
        first, second : AnalysedText
            The two texts, with their words, lemmas and tags.

        Returns
        -------
        sequence of float
            One value for each of `column_names`.
        """
        raise NotImplementedError(f"{type(self).__name__} does not define compare.")

    def measure(self, texts: list[str]) -> Columns:
        """Measure a chunk of pairs; by default, through `compare`.

        Parameters
        ----------
        texts : list of str, of length 2 * n
            The pairs, already checked, and interleaved: first, second, first, ...

        Returns
        -------
        ndarray of shape (n, n_columns)
            One row for each pair, which must not depend on the other pairs.
        """
        rows = [np.atleast_1d(self.compare(*pair)) for pair in self._analysed_pairs(texts)]
        names = self.column_names()
        for row in rows:
            if row.shape != (len(names),):
                raise ValueError(
                    f"{type(self).__name__}.compare must return one number for each of {names}, "
                    f"got {row.tolist()}."
                )
        return np.array(rows, dtype=np.float64).reshape(len(rows), len(names))

    def analyse(self, X: Any) -> list[tuple[AnalysedText, AnalysedText]]:
        """Return the words, lemmas and tags of both texts of each pair.

        Parameters
        ----------
        X : list, array or frame of str, of shape (n, 2)
            The pairs.

        Returns
        -------
        list of (AnalysedText, AnalysedText)
            One item for each pair.
        """
        texts, pairs = check_pairs(X), []
        for rows in pair_chunks(texts, limit_words=False):
            pairs += self._analysed_pairs(texts[2 * rows.start : 2 * rows.stop])
        return pairs

    def _analysed_pairs(self, texts: list[str]) -> list[tuple[AnalysedText, AnalysedText]]:
        views = readable(texts, self._analyzer.analyse_once(texts))
        return list(zip(views[::2], views[1::2], strict=True))

    def fit(self, X: Any, y: Any = None) -> Self:
        """Check the pairs, and load the resources that the feature needs.

        Parameters
        ----------
        X : list, array or frame of str, of shape (n, 2)
            The pairs.
        y : array-like of shape (n,), default=None
            Ignored, except by a subclass that learns from it.

        Returns
        -------
        self
            The fitted feature.
        """
        self._pairs_to_fit(X)
        wordnet = load_wordnet(self.wordnet)
        self.wordnet_ = None if wordnet is builtin_wordnet() else wordnet.arrays
        self.tagger_version_ = None if self.tagger == LEXICON else pipeline_version(self.tagger)
        # The features of a union share an analysis only if they share the WordNet object.
        self.__dict__["_fitted_analyzer"] = Analyzer(self.tagger, wordnet)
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
            The values, named by `get_feature_names_out`.
        """
        texts = self._pairs_to_score(X)
        blocks = map_chunks(
            lambda rows: self.measure(texts[2 * rows.start : 2 * rows.stop]),
            pair_chunks(texts, limit_words=self.limits_words),
            parallel=self.thread_safe,
        )
        return np.concatenate(blocks)

    def get_feature_names_out(self, input_features: Any = None) -> NDArray[np.object_]:
        """Name the output columns.

        Parameters
        ----------
        input_features : array-like of str, default=None
            Ignored.

        Returns
        -------
        ndarray of str, of shape (n_columns,)
            The names.
        """
        return name_array(self.column_names())

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.requires_fit = False
        return tags


class FeatureWithWeights(PairFeature):
    """A pair feature that cannot measure until `fit` has set its `weights_`."""

    def __sklearn_is_fitted__(self) -> bool:
        return hasattr(self, "weights_")

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.requires_fit = True
        return tags
