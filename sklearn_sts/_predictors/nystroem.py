"""Kernel ridge on a fixed number of landmarks: the default final estimators.

They fit in time linear in the rows, and their state is plain arrays, as saved models need.
"""

from numbers import Integral, Real
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray
from scipy.special import expit
from sklearn.base import ClassifierMixin, RegressorMixin
from sklearn.utils import Tags, check_random_state, check_scalar
from sklearn.utils.validation import validate_data

from sklearn_sts._core.batching import spans
from sklearn_sts._core.estimator import Estimator
from sklearn_sts._core.validation import (
    check_labels,
    check_numbers,
    check_sample_weight,
    check_two_classes,
)

Matrix = NDArray[np.float64]

_ROWS_PER_BLOCK = 2048
_ALPHAS = np.logspace(-2.5, 2, 19)
# A feature that hardly varied in training must not swamp the others when it does.
_MIN_SCALE_SHARE = 0.1
_MAX_STANDARD_SCORE = 6.0


def _blocks(n_rows: int) -> list[slice]:
    return spans(0, n_rows, _ROWS_PER_BLOCK)


class _NystroemRidge(Estimator):
    def __init__(
        self,
        *,
        alpha: float | None = None,
        gamma: float = 0.25,
        n_landmarks: int = 400,
        random_state: int | np.random.RandomState | None = 0,
    ) -> None:
        self.alpha = alpha
        self.gamma = gamma
        self.n_landmarks = n_landmarks
        self.random_state = random_state

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.string, tags.input_tags.two_d_array = False, True
        return tags

    def _standardize(self, X: Matrix) -> Matrix:
        standard = X - self.mean_
        standard /= self.scale_
        np.maximum(standard, -_MAX_STANDARD_SCORE, out=standard)
        return np.asarray(np.minimum(standard, _MAX_STANDARD_SCORE, out=standard))

    def _kernel(self, standard: Matrix) -> Matrix:
        exponent = standard @ self.projection_
        exponent += self.offsets_
        exponent -= (self.gamma_ * np.vecdot(standard, standard))[:, None]
        return np.exp(exponent, out=exponent)

    def _choose_landmarks(self, X: Matrix, weights: Matrix) -> Matrix:
        """Set the kernel, and return the map from its values to orthonormal features."""
        check_scalar(self.gamma, "gamma", Real, min_val=0, include_boundaries="neither")
        check_scalar(self.n_landmarks, "n_landmarks", Integral, min_val=1)
        used = X[weights > 0]
        self.mean_ = np.average(X, axis=0, weights=weights)
        spread = np.sqrt(np.average((X - self.mean_) ** 2, axis=0, weights=weights))
        extent = np.ptp(used, axis=0)
        self.scale_ = np.where(
            extent > 1e-12, np.maximum(spread, _MIN_SCALE_SHARE * extent), np.inf
        )
        rows = check_random_state(self.random_state).permutation(len(used))[: self.n_landmarks]
        landmarks = self._standardize(used[rows])
        self.gamma_ = self.gamma / X.shape[1]
        self.projection_ = np.ascontiguousarray(2 * self.gamma_ * landmarks.T)
        self.offsets_ = -self.gamma_ * (landmarks**2).sum(axis=1)
        values, vectors = np.linalg.eigh(self._kernel(landmarks))
        kept = values > 1e-8 * values[-1]
        return np.asarray(vectors[:, kept] / np.sqrt(values[kept]))

    def _fit_ridge(
        self, X: Matrix, y: Matrix, weights: Matrix, *, held_out: bool = False
    ) -> Matrix:
        """Fit; if `held_out`, return each row's leave-one-out prediction."""
        whitening = self._choose_landmarks(X, weights)
        linear_scale = np.sqrt(self.gamma_)

        def expand(rows: slice) -> Matrix:
            standard = self._standardize(X[rows])
            return np.hstack([self._kernel(standard) @ whitening, linear_scale * standard])

        total, y_mean = weights.sum(), np.average(y, weights=weights)
        size = whitening.shape[1] + X.shape[1]
        gram, moment, mean = np.zeros((size, size)), np.zeros(size), np.zeros(size)
        for rows in _blocks(len(X)):
            roots = np.sqrt(weights[rows])
            block = expand(rows) * roots[:, None]
            gram += block.T @ block
            moment += (roots * (y[rows] - y_mean)) @ block
            mean += roots @ block / total
        values, vectors = np.linalg.eigh(gram - total * np.outer(mean, mean))
        values, moment = np.maximum(values, 0), moment @ vectors
        self.alpha_ = self._choose_alpha(
            values, moment, float(weights @ (y - y_mean) ** 2), weights
        )
        coef = vectors @ (moment / (values + self.alpha_))
        self.dual_coef_ = whitening @ coef[: whitening.shape[1]]
        self.coef_ = linear_scale * coef[whitening.shape[1] :]
        self.intercept_ = float(y_mean - mean @ coef)

        predictions = np.empty(len(X))
        for rows in _blocks(len(X)) if held_out else ():
            block = expand(rows) - mean
            leverage = weights[rows] * (
                (block @ vectors) ** 2 @ (1 / (values + self.alpha_)) + 1 / total
            )
            predictions[rows] = y[rows] - (y[rows] - y_mean - block @ coef) / np.maximum(
                1 - leverage, 1e-6
            )
        return predictions

    def _choose_alpha(
        self, values: Matrix, moment: Matrix, total_squares: float, weights: Matrix
    ) -> float:
        if self.alpha is not None:
            return float(
                check_scalar(self.alpha, "alpha", Real, min_val=0, include_boundaries="neither")
            )
        # Generalised cross-validation needs only the spectrum, so all penalties cost one pass.
        alphas = (_ALPHAS * weights[weights > 0].mean())[:, None]
        errors = total_squares - (moment**2 * (values + 2 * alphas) / (values + alphas) ** 2).sum(
            axis=1
        )
        freedom = np.count_nonzero(weights) - 1 - 1.4 * (values / (values + alphas)).sum(axis=1)
        risks = np.where(freedom > 0, errors / np.maximum(freedom, 1e-9) ** 2, np.inf)
        return float(alphas[::-1][np.argmin(risks[::-1]), 0])

    def _ridge(self, X: Matrix) -> Matrix:
        if len(X) > _ROWS_PER_BLOCK:
            return np.concatenate([self._ridge(X[rows]) for rows in _blocks(len(X))])
        standard = self._standardize(X)
        return np.asarray(
            self._kernel(standard) @ self.dual_coef_ + standard @ self.coef_ + self.intercept_
        )

    def _checked(self, X: Any) -> Matrix:
        self._check_fitted("coef_")
        return np.asarray(validate_data(self, X, dtype=np.float64, reset=False))


class NystroemRegressor(RegressorMixin, _NystroemRidge):
    """Ridge regression on standardised numeric features and an RBF kernel over landmarks.

    The default final estimator of `SimilarityRegressor`.

    Parameters
    ----------
    alpha : float, default=None
        The penalty. None chooses it by generalised cross-validation.
    gamma : float, default=0.25
        The kernel is ``exp(-gamma * mean squared difference)``.
    n_landmarks : int, default=400
        How many training rows the kernel compares with.
    random_state : int, RandomState or None, default=0
        Chooses the landmarks.

    Examples
    --------
    >>> from sklearn_sts import NystroemRegressor
    >>> X = [[x / 50] for x in range(100)]
    >>> y = [x * x for [x] in X]
    >>> NystroemRegressor().fit(X, y).predict([[1.0]]).round(1)
    array([1.])
    """

    def fit(self, X: Any, y: Any, sample_weight: Any = None) -> Self:
        """Fit on numeric features of shape (n, n_features)."""
        X, y = validate_data(self, X, y, dtype=np.float64, y_numeric=True)
        self._fit_ridge(X, check_numbers(y, "y"), check_sample_weight(sample_weight, len(X)))
        return self

    def predict(self, X: Any) -> Matrix:
        """Return one prediction per row."""
        return self._ridge(self._checked(X))


class NystroemClassifier(ClassifierMixin, _NystroemRidge):
    """`NystroemRegressor` for two classes, calibrated on its leave-one-out predictions.

    The default final estimator of `ParaphraseClassifier`.

    Parameters
    ----------
    alpha, gamma, n_landmarks, random_state
        As in `NystroemRegressor`.

    Examples
    --------
    >>> from sklearn_sts import NystroemClassifier
    >>> X = [[x] for x in range(40)]
    >>> NystroemClassifier().fit(X, [x >= 20 for [x] in X]).predict([[3], [35]])
    array([False,  True])
    """

    def fit(self, X: Any, y: Any, sample_weight: Any = None) -> Self:
        """Fit on numeric features of shape (n, n_features)."""
        from sklearn.linear_model import LogisticRegression

        X, y = validate_data(self, X, y, dtype=np.float64)
        self.classes_, labels = check_labels(y, len(X))
        check_two_classes(self.classes_)
        weights = check_sample_weight(sample_weight, len(X))
        held_out = self._fit_ridge(X, 2.0 * labels - 1, weights, held_out=True)
        platt = LogisticRegression(C=10).fit(
            held_out[:, None], labels, sample_weight=weights / weights.mean()
        )
        # On a handful of rows, leaving one out can reverse the order; the model's own stands.
        slope = max(float(platt.coef_[0, 0]), 0.0)
        self.dual_coef_, self.coef_ = self.dual_coef_ * (slope or 1), self.coef_ * (slope or 1)
        if slope:
            self.intercept_ = slope * self.intercept_ + float(platt.intercept_[0])
        return self

    def decision_function(self, X: Any) -> Matrix:
        """Return the log-odds of the second class."""
        return self._ridge(self._checked(X))

    def predict_proba(self, X: Any) -> Matrix:
        """Return the probability of each class, of shape (n, 2)."""
        return np.asarray(expit(self.decision_function(X)[:, None] * [-1, 1]))

    def predict(self, X: Any) -> NDArray[Any]:
        """Return the more probable class."""
        is_second = self.decision_function(X) > 0
        return np.asarray(self.classes_[is_second.astype(np.intp)])

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.classifier_tags.multi_class = False
        return tags
