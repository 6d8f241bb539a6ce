"""Supervised similarity: pair features under a final estimator."""

from abc import ABC, abstractmethod
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray
from sklearn.base import ClassifierMixin, RegressorMixin
from sklearn.pipeline import Pipeline, make_union
from sklearn.utils import Bunch, Tags

from sklearn_sts._core.estimator import PairEstimator
from sklearn_sts._core.validation import (
    check_labels,
    check_numbers,
    check_pairs,
    check_sample_weight,
    check_two_classes,
)
from sklearn_sts._features.base import Columns
from sklearn_sts._features.mismatch import LexicalMismatch
from sklearn_sts._features.overlap import UnigramOverlap
from sklearn_sts._features.union import fit_parts, part_names, split_union, transform_parts
from sklearn_sts._features.vector_alignment import Alignment, VectorAlignment
from sklearn_sts._predictors.nystroem import NystroemClassifier, NystroemRegressor


class _PairPredictor(PairEstimator, ABC):
    def __init__(
        self,
        features: Any = None,
        final_estimator: Any = None,
        *,
        extra_features: Any = None,
        vectors: Any = "builtin",
        directional: bool = False,
    ) -> None:
        self.features = features
        self.final_estimator = final_estimator
        self.extra_features = extra_features
        self.vectors = vectors
        self.directional = directional

    @abstractmethod
    def predict(self, X: Any) -> NDArray[Any]:
        """Return one prediction per pair."""

    def _defaults(self) -> dict[str, Any]:
        features = VectorAlignment(self.vectors), LexicalMismatch(), UnigramOverlap()
        return {
            "features": make_union(
                *(part.set_params(directional=self.directional) for part in features)
            )
        }

    def _unfitted_parts(self) -> list[tuple[str, Any]]:
        parts = split_union(self._sub_estimator("features"))
        if self.extra_features is not None:
            extras = split_union(self._sub_estimator("extra_features"))
            parts += [(f"extra_{name}".rstrip("_"), part) for name, part in extras]
        # These two also hold once a nested parameter has replaced the default features.
        for _, part in parts:
            if self.directional and hasattr(part, "directional"):
                part.set_params(directional=True)
            if (
                isinstance(part, VectorAlignment)
                and isinstance(part.vectors, str)
                and part.vectors == "builtin"
            ):
                part.set_params(vectors=self.vectors)
        return parts

    def _fit(self, texts: list[str], y: NDArray[Any], final: Any, sample_weight: Any) -> None:
        options = {}
        if sample_weight is not None:
            prefix = f"{final.steps[-1][0]}__" if isinstance(final, Pipeline) else ""
            options[f"{prefix}sample_weight"] = check_sample_weight(sample_weight, len(y))
        self.features_ = self._unfitted_parts()
        self.final_estimator_ = final.fit(fit_parts(self.features_, texts, y), y, **options)

    def _columns(self, X: Any) -> Columns:
        self._check_fitted("final_estimator_")
        texts = check_pairs(X)
        return transform_parts(self.features_, texts) if texts else np.empty((0, 0))

    def explain(self, first: str, second: str) -> Bunch:
        """Show what the prediction for one pair rests on.

        Returns
        -------
        Bunch
            `prediction`; `features`, a dict of each column's value; and `alignment`, a list of
            (word of `first`, word of `second`, cosine) for the words that are each other's
            nearest, with None opposite a word left over.
        """
        pair = [(first, second)]
        values = self._columns(pair)[0].tolist()
        try:
            names = part_names(self.features_)
        except AttributeError:  # A transformer that does not name its columns.
            names = [f"x{index}" for index in range(len(values))]
        return Bunch(
            prediction=self.predict(pair).tolist()[0],
            features=dict(zip(names, values, strict=True)),
            alignment=self.align(first, second).links(),
        )

    def align(self, first: str, second: str) -> Alignment:
        """Compare every word of one text with every word of another, as `VectorAlignment` does."""
        self._check_fitted("final_estimator_")
        aligners = (part for _, part in self.features_ if isinstance(part, VectorAlignment))
        aligner = next(aligners, None) or VectorAlignment(self.vectors).fit([(first, second)])
        return aligner.align(first, second)

    def __sklearn_is_fitted__(self) -> bool:
        return hasattr(self, "final_estimator_")


class SimilarityRegressor(RegressorMixin, _PairPredictor):
    """Learn similarity scores on any scale from labelled text pairs.

    Parameters
    ----------
    features : transformer, default=None
        Maps pairs to columns. None is a union of `VectorAlignment`, `LexicalMismatch` and
        `UnigramOverlap`.
    final_estimator : regressor, default=None
        None is `NystroemRegressor`.
    extra_features : transformer, default=None
        Columns to add to `features`, such as ``PairCosine(PretrainedEncoder())``.
    vectors : str, path or WordVectors, default="builtin"
        The word vectors of `VectorAlignment`.
    directional : bool, default=False
        Tell the two texts apart, as for a reference and an answer. Otherwise the default
        features make the score symmetric.
    score_range : (float, float), default=None
        Predictions stay inside it. None is the range of the training scores.

    Attributes
    ----------
    features_ : list of (str, transformer)
        The fitted features.
    final_estimator_ : regressor
        The fitted final estimator.
    score_range_ : (float, float)
        The range in use.

    Examples
    --------
    >>> from sklearn_sts import SimilarityRegressor
    >>> pairs = [("A cat sleeps.", "A cat is asleep."), ("A cat sleeps.", "Stocks fell.")] * 10
    >>> model = SimilarityRegressor().fit(pairs, [5, 0] * 10)
    >>> model.predict(pairs[:2]).round()
    array([5., 0.])
    """

    def __init__(
        self,
        features: Any = None,
        final_estimator: Any = None,
        *,
        extra_features: Any = None,
        vectors: Any = "builtin",
        directional: bool = False,
        score_range: tuple[float, float] | None = None,
    ) -> None:
        super().__init__(
            features,
            final_estimator,
            extra_features=extra_features,
            vectors=vectors,
            directional=directional,
        )
        self.score_range = score_range

    def _defaults(self) -> dict[str, Any]:
        return {**super()._defaults(), "final_estimator": NystroemRegressor()}

    def fit(self, X: Any, y: Any, sample_weight: Any = None) -> Self:
        """Fit on text pairs of shape (n, 2) and their scores."""
        texts = self._pairs_to_fit(X)
        scores = check_numbers(y, "y", len(texts) // 2)
        limits = (scores.min(), scores.max()) if self.score_range is None else self.score_range
        low, high = check_numbers(limits, "score_range", 2).tolist()
        if (outside := (scores < low) | (scores > high)).any():
            row = outside.argmax()
            raise ValueError(
                f"y is {scores[row]} at row {row}, outside score_range={self.score_range}."
            )
        self.score_range_ = low, high
        self._fit(texts, scores, self._sub_estimator("final_estimator"), sample_weight)
        return self

    def predict(self, X: Any) -> NDArray[np.float64]:
        """Return the score of each pair, of shape (n,)."""
        columns, final = self._columns(X), self.final_estimator_
        if len(columns) == 0:
            return np.empty(0)
        # Checking our own columns again would take longer than scoring one pair.
        scores = (
            final._ridge(columns) if type(final) is NystroemRegressor else final.predict(columns)
        )
        return np.asarray(
            np.minimum(np.maximum(scores, self.score_range_[0]), self.score_range_[1])
        )


class ParaphraseClassifier(ClassifierMixin, _PairPredictor):
    """Learn which text pairs mean the same, from any two labels, with calibrated probabilities.

    Parameters
    ----------
    final_estimator : classifier, default=None
        None is `NystroemClassifier`. One without `predict_proba` is wrapped in
        `CalibratedClassifierCV`.
    features, extra_features, vectors, directional
        As in `SimilarityRegressor`.

    Attributes
    ----------
    classes_ : ndarray of shape (2,)
        The two labels, sorted.
    features_, final_estimator_
        As in `SimilarityRegressor`.

    Examples
    --------
    >>> from sklearn_sts import ParaphraseClassifier
    >>> pairs = [("A cat sleeps.", "A cat is asleep."), ("A cat sleeps.", "Stocks fell.")] * 10
    >>> model = ParaphraseClassifier().fit(pairs, ["same", "different"] * 10)
    >>> model.predict([("Shares dropped.", "A dog barks.")]).tolist()
    ['different']
    """

    def _defaults(self) -> dict[str, Any]:
        return {**super()._defaults(), "final_estimator": NystroemClassifier()}

    def fit(self, X: Any, y: Any, sample_weight: Any = None) -> Self:
        """Fit on text pairs of shape (n, 2) and their labels."""
        texts = self._pairs_to_fit(X)
        self.classes_, labels = check_labels(y, len(texts) // 2)
        check_two_classes(self.classes_)
        final = self._sub_estimator("final_estimator")
        if not hasattr(final, "predict_proba"):
            from sklearn.calibration import CalibratedClassifierCV

            final = CalibratedClassifierCV(final, ensemble=False)
        self._fit(texts, self.classes_[labels], final, sample_weight)
        return self

    def predict_proba(self, X: Any) -> NDArray[np.float64]:
        """Return the probability of each of `classes_`, of shape (n, 2)."""
        columns = self._columns(X)
        return (
            np.asarray(self.final_estimator_.predict_proba(columns))
            if len(columns)
            else np.empty((0, 2))
        )

    def predict(self, X: Any) -> NDArray[Any]:
        """Return the more probable label of each pair."""
        probabilities = self.predict_proba(X)
        return np.asarray(self.classes_[probabilities.argmax(axis=1)])

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.classifier_tags.multi_class = False
        return tags
