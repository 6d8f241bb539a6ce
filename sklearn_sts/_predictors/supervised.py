"""The supervised models: one learns scores, and one labels."""

from dataclasses import dataclass
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray
from sklearn.base import RegressorMixin

from sklearn_sts._core.validation import check_numbers, check_sample_weight
from sklearn_sts._predictors.explanation import Scorer
from sklearn_sts._predictors.labels import LabelsMixin
from sklearn_sts._predictors.nystroem import NystroemClassifier, NystroemRegressor
from sklearn_sts._predictors.supervised_base import PairPredictor


@dataclass(eq=False, repr=False, kw_only=True)
class SimilarityRegressor(RegressorMixin, PairPredictor):
    """Learn similarity scores on any scale from labelled text pairs.

    Parameters
    ----------
    features : transformer, default=None
        Maps pairs to columns. None is a union of `VectorAlignment`, `LexicalMismatch`,
        `UnigramOverlap`, `SpellingOverlap` and `ContextAlignment`.
    final_estimator : regressor, default=None
        Maps the columns to scores. None is ``NystroemRegressor(gamma=0.5, n_landmarks=1000)``.
    extra_features : transformer, default=None
        Columns to add after those of `features`, such as ``PairCosine(PretrainedEncoder())``.
    vectors : str, path or WordVectors, default="builtin"
        The word vectors of every `VectorAlignment` among the features that has none of its own.
    directional : bool, default=False
        Tell the two texts apart, as for a reference and an answer, by setting `directional` on
        every feature that is not frozen. Otherwise the default features are symmetric.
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

    See Also
    --------
    ParaphraseClassifier : Learns labels in place of scores.
    similarity : Scores pairs with no labels to learn from.

    Examples
    --------
    >>> from sklearn_sts import SimilarityRegressor
    >>> pairs = [("A cat sleeps.", "A cat is asleep."), ("A cat sleeps.", "Stocks fell.")] * 10
    >>> model = SimilarityRegressor().fit(pairs, [5, 0] * 10)
    >>> model.predict(pairs[:2]).round()
    array([5., 0.])
    """

    score_range: tuple[float, float] | None = None

    def _defaults(self) -> dict[str, Any]:
        # With this many columns, a narrower kernel on more landmarks does better on validation.
        final = NystroemRegressor(gamma=0.5, n_landmarks=1000)
        return {**super()._defaults(), "final_estimator": final}

    def fit(self, X: Any, y: Any, sample_weight: Any = None) -> Self:
        """Fit the features, then the final estimator on their columns.

        Parameters
        ----------
        X : list, array or frame of str, of shape (n, 2)
            The pairs.
        y : array-like of shape (n,)
            Their scores, on any scale.
        sample_weight : array-like of shape (n,), default=None
            How much each pair counts in the final estimator. A pair of weight 0 is left out.

        Returns
        -------
        self
            The fitted model.
        """
        texts = self._pairs_to_fit(X)
        scores = check_numbers(y, "y", len(texts) // 2)
        weights = check_sample_weight(sample_weight, len(scores))
        counted = scores[weights > 0]
        limits = (counted.min(), counted.max()) if self.score_range is None else self.score_range
        low, high = check_numbers(limits, "score_range", 2).tolist()
        if (outside := ((scores < low) | (scores > high)) & (weights > 0)).any():
            row = outside.argmax()
            raise ValueError(
                f"y is {scores[row]} at row {row}, outside score_range={self.score_range}."
            )
        self.score_range_ = low, high
        final = self._sub_estimator("final_estimator")
        self._fit(texts, scores, final, None if sample_weight is None else weights)
        return self

    def predict(self, X: Any) -> NDArray[np.float64]:
        """Score each pair.

        Parameters
        ----------
        X : list, array or frame of str, of shape (n, 2)
            The pairs.

        Returns
        -------
        ndarray of shape (n,)
            Scores within `score_range_`.
        """
        scores = self._final_output(X, "predict")
        low, high = self.score_range_
        return np.asarray(np.minimum(np.maximum(scores, low), high))  # np.clip is slow to call.

    def _explained_output(self, pair: list[tuple[str, str]]) -> tuple[str, Scorer]:
        low, high = self.score_range_
        return f"Score: {self.predict(pair)[0]:.1f}, from {low:g} to {high:g}", self.predict


class ParaphraseClassifier(LabelsMixin, PairPredictor):
    """Learn labels of text pairs, such as "same" and "different", with calibrated probabilities.

    There may be any number of classes.

    Parameters
    ----------
    features : transformer, default=None
        Maps pairs to columns. None is a union of `VectorAlignment`, `LexicalMismatch`,
        `UnigramOverlap`, `SpellingOverlap` and `ContextAlignment`.
    final_estimator : classifier, default=None
        Maps the columns to labels. None is `NystroemClassifier`. One without `predict_proba`
        is wrapped in `CalibratedClassifierCV`.
    extra_features : transformer, default=None
        Columns to add after those of `features`, such as ``PairCosine(PretrainedEncoder())``.
    vectors : str, path or WordVectors, default="builtin"
        The word vectors of every `VectorAlignment` among the features that has none of its own.
    directional : bool, default=False
        Tell the two texts apart, as for a reference and an answer, by setting `directional` on
        every feature that is not frozen. Otherwise the default features are symmetric.

    Attributes
    ----------
    classes_ : ndarray of shape (n_classes,)
        The labels, sorted.
    features_ : list of (str, transformer)
        The fitted features.
    final_estimator_ : classifier
        The fitted final estimator.

    See Also
    --------
    SimilarityRegressor : Learns scores in place of labels.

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
        """Fit the features, then the final estimator on their columns.

        Parameters
        ----------
        X : list, array or frame of str, of shape (n, 2)
            The pairs.
        y : array-like of shape (n,)
            Their labels, of two or more classes.
        sample_weight : array-like of shape (n,), default=None
            How much each pair counts in the final estimator. A pair of weight 0 is left out.

        Returns
        -------
        self
            The fitted model.
        """
        texts = self._pairs_to_fit(X)
        labels, weights = self._learn_classes(y, sample_weight, len(texts) // 2)
        final = self._sub_estimator("final_estimator")
        if not hasattr(final, "predict_proba"):
            from sklearn.calibration import CalibratedClassifierCV

            final = CalibratedClassifierCV(final, ensemble=False)
        self._fit(texts, labels, final, None if sample_weight is None else weights)
        return self

    def predict_proba(self, X: Any) -> NDArray[np.float64]:
        """Estimate how probable each label is for each pair.

        Parameters
        ----------
        X : list, array or frame of str, of shape (n, 2)
            The pairs.

        Returns
        -------
        ndarray of shape (n, n_classes)
            Probabilities, in the order of `classes_`.
        """
        return self._final_output(X, "predict_proba").reshape(-1, len(self.classes_))

    def _explained_output(self, pair: list[tuple[str, str]]) -> tuple[str, Scorer]:
        [probabilities] = self.predict_proba(pair)
        best = probabilities.argmax()
        heading = f"Label: {self.classes_[best]}, with probability {probabilities[best]:.2f}"
        return heading, lambda pairs: self.predict_proba(pairs)[:, best]
