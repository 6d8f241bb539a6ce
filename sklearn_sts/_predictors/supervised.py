"""The supervised models: one learns scores, and one labels."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray
from sklearn.base import RegressorMixin

from sklearn_sts._core.validation import check_numbers, check_sample_weight
from sklearn_sts._features.base import Columns
from sklearn_sts._predictors.explanation import Scorer
from sklearn_sts._predictors.labels import LabelsMixin
from sklearn_sts._predictors.nystroem import NystroemClassifier, NystroemRegressor
from sklearn_sts._predictors.rules import Findings
from sklearn_sts._predictors.supervised_base import PairPredictor

# Not even a rule is certain, and one label against it must not make the log loss infinite.
_LEAST_PROBABILITY = 1e-4


@dataclass(eq=False, repr=False, kw_only=True)
class SimilarityRegressor(RegressorMixin, PairPredictor):
    """Learn similarity scores on any scale from labelled text pairs.

    It starts from `similarity` and the other measures of agreement, so ten labels are enough to
    begin. With more, it learns a correction, whose size cross-validation chooses.

    Parameters
    ----------
    features : transformer, default=None
        Maps pairs to columns. None is a union of `VectorAlignment`, `LexicalMismatch`,
        `UnigramOverlap`, `SpellingOverlap` and `ContextAlignment`.
    final_estimator : regressor, default=None
        Maps the columns to scores. None is `NystroemRegressor`.
    extra_features : transformer, default=None
        Columns to add after those of `features`, such as ``PairCosine(PretrainedEncoder())``.
    model : str or path, default="builtin"
        That of every `ContextAlignment` among the features, as in `similarity`. "minilm" is more
        accurate and slower, and needs the ``pretrained`` extra.
    vectors : str, path or WordVectors, default="builtin"
        The word vectors of every `VectorAlignment` among the features that has none of its own.
    directional : bool, default=False
        Grade the second text against the first, and take the question as an optional third
        column. This sets `directional` on every feature that is not frozen.
    score_range : (float, float), default=None
        Predictions stay inside it. None is the range of the training scores.

    Attributes
    ----------
    features_ : list of (str, transformer)
        The fitted features.
    final_estimator_ : regressor
        The fitted final estimator.
    direction_ : {1, -1, 0}
        Whether the score rises or falls with agreement.
        It is 0 if it does neither, or if the final estimator is not of the default kind.
    rules_ : list of str
        Those of "copy", "blank", "echo", "keywords" and "reversal" that the labels bore out.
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
        return {**super()._defaults(), "final_estimator": NystroemRegressor()}

    def _prepare(self, y: Any, weights: Any, n_rows: int) -> tuple[Any, NDArray[Any], Columns]:
        scores = check_numbers(y, "y", n_rows)
        weights = check_sample_weight(weights, n_rows)
        counted = scores[weights > 0]
        limits = (counted.min(), counted.max()) if self.score_range is None else self.score_range
        low, high = check_numbers(limits, "score_range", 2).tolist()
        if (outside := ((scores < low) | (scores > high)) & (weights > 0)).any():
            row = outside.argmax()
            raise ValueError(
                f"y is {scores[row]} at row {row}, outside score_range={self.score_range}."
            )
        self.score_range_ = low, high
        return self._sub_estimator("final_estimator"), scores, weights

    def _shares(self, y: NDArray[Any], agreement: Columns) -> tuple[Columns, int]:
        low, high = self.score_range_
        return (y - low) / (high - low or 1), 0

    def _with_rules(self, outputs: Columns, findings: Findings) -> Columns:
        low, high = self.score_range_
        shares = self._ruled(((outputs - low) / (high - low)).clip(0, 1), findings)
        return low * (1 - shares) + high * shares

    def predict(self, X: Any) -> NDArray[np.float64]:
        """Score each pair.

        Parameters
        ----------
        X : list, array or frame of str, of shape (n, 2) or (n, 3)
            The rows, as in `fit`.

        Returns
        -------
        ndarray of shape (n,)
            Scores within `score_range_`.
        """
        scores = self._final_output(X, "predict")
        low, high = self.score_range_
        return np.asarray(np.minimum(np.maximum(scores, low), high))  # np.clip is slow to call.

    def _explained_output(self, row: list[str]) -> tuple[str, Scorer, int]:
        low, high = self.score_range_
        heading = f"Score: {self.predict([row])[0]:.1f}, from {low:g} to {high:g}"
        return heading, self.predict, self.direction_


class ParaphraseClassifier(LabelsMixin, PairPredictor):
    """Learn labels of text pairs, such as "same" and "different", with calibrated probabilities.

    There may be any number of classes. It learns as `SimilarityRegressor` does.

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
    model : str or path, default="builtin"
        That of every `ContextAlignment` among the features, as in `similarity`. "minilm" is more
        accurate and slower, and needs the ``pretrained`` extra.
    vectors : str, path or WordVectors, default="builtin"
        The word vectors of every `VectorAlignment` among the features that has none of its own.
    directional : bool, default=False
        Grade the second text against the first, and take the question as an optional third
        column. This sets `directional` on every feature that is not frozen.

    Attributes
    ----------
    classes_ : ndarray of shape (n_classes,)
        The labels, sorted.
    watched_class_ : int
        The place in `classes_` of the second of two labels, or else of the most alike one.
    features_ : list of (str, transformer)
        The fitted features.
    final_estimator_ : classifier
        The fitted final estimator.
    direction_ : {1, -1, 0}
        Whether the probability of `watched_class_` rises or falls with agreement.
        It is 0 if it does neither, or if the final estimator is not of the default kind.
    rules_ : list of str
        Those of "copy", "blank", "echo", "keywords" and "reversal" that the labels bore out.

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

    def _prepare(self, y: Any, weights: Any, n_rows: int) -> tuple[Any, NDArray[Any], Columns]:
        final = self._sub_estimator("final_estimator")
        if not hasattr(final, "predict_proba"):
            from sklearn.calibration import CalibratedClassifierCV

            final = CalibratedClassifierCV(final, ensemble=False)
        return final, *self._learn_classes(y, weights, n_rows)

    def _shares(self, y: NDArray[Any], agreement: Columns) -> tuple[Columns, int]:
        is_binary = len(self.classes_) == 2
        means = [agreement[y == label].mean() for label in self.classes_]
        self.watched_class_ = 1 if is_binary else int(np.argmax(means))
        return 1.0 * (
            y == self.classes_[self.watched_class_]
        ), 0 if is_binary else self.watched_class_

    def _with_rules(self, outputs: Columns, findings: Findings) -> Columns:
        shares = self._ruled(outputs[:, self.watched_class_], findings)
        shares = _LEAST_PROBABILITY + (1 - 2 * _LEAST_PROBABILITY) * shares
        others = np.delete(outputs, self.watched_class_, axis=1).clip(1e-300)
        others *= ((1 - shares) / others.sum(axis=1))[:, None]
        return np.insert(others, self.watched_class_, shares, axis=1)

    def predict_proba(self, X: Any) -> NDArray[np.float64]:
        """Estimate how probable each label is for each pair.

        Parameters
        ----------
        X : list, array or frame of str, of shape (n, 2) or (n, 3)
            The rows, as in `fit`.

        Returns
        -------
        ndarray of shape (n, n_classes)
            Probabilities, in the order of `classes_`.
        """
        return self._final_output(X, "predict_proba").reshape(-1, len(self.classes_))

    def _explained_output(self, row: list[str]) -> tuple[str, Scorer, int]:
        [probabilities] = self.predict_proba([row])
        best = probabilities.argmax()
        heading = f"Label: {self.classes_[best]}, with probability {probabilities[best]:.2f}"
        if not self.direction_:
            return heading, lambda rows: self.predict_proba(rows)[:, best], 0
        column = self.watched_class_
        return heading, lambda rows: self._oriented(self.predict_proba(rows)[:, column]), 1
