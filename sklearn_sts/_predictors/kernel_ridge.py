"""Kernel ridge on a fixed number of landmarks.

It fits in time linear in the rows, and its state is plain arrays, as saved models need.
"""

from dataclasses import dataclass
from numbers import Integral, Real
from typing import Any

import numpy as np
from numpy.typing import NDArray
from sklearn.utils import Tags, check_random_state, check_scalar
from sklearn.utils.validation import validate_data

from sklearn_sts._core.batching import spans
from sklearn_sts._core.estimator import Estimator

Matrix = NDArray[np.float64]

# A block's kernel values then take a few megabytes, however many rows there are.
_ROWS_PER_BLOCK = 2048
# Four penalties a decade, from almost none to one that leaves little but the mean.
_ALPHAS = np.logspace(-2.5, 2, 19)
# Plain generalised cross-validation overfits small samples now and then. Counting each degree of
# freedom 1.4 times is the usual cure, known as modified GCV.
_COST_OF_FREEDOM = 1.4
# A feature that hardly varied in training must not swamp the others when it does.
_MIN_SCALE_SHARE = 0.1
_MAX_STANDARD_SCORE = 6.0
# Ranges and relative eigenvalues below these are rounding error.
_MIN_RANGE, _MIN_EIGENVALUE = 1e-12, 1e-8


@dataclass(eq=False, repr=False, kw_only=True)
class NystroemRidge(Estimator):
    """Ridge regression of any number of targets, with the penalty chosen in the same pass."""

    alpha: float | None = None
    gamma: float = 0.25
    n_landmarks: int = 400
    random_state: int | np.random.RandomState | None = 0

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.string, tags.input_tags.two_d_array = False, True
        return tags

    def _standardize(self, X: Matrix) -> Matrix:
        return ((X - self.mean_) / self.scale_).clip(-_MAX_STANDARD_SCORE, _MAX_STANDARD_SCORE)

    def _kernel(self, standard: Matrix) -> Matrix:
        # The three terms of -gamma * |row - landmark|².
        exponent = standard @ self.projection_
        exponent += self.offsets_
        exponent -= self.gamma_ * np.vecdot(standard, standard)[:, None]
        return np.exp(exponent, out=exponent)

    def _choose_landmarks(self, X: Matrix, weights: Matrix) -> Matrix:
        """Set the kernel, and return the map from its values to orthonormal features."""
        check_scalar(self.gamma, "gamma", Real, min_val=0, include_boundaries="neither")
        check_scalar(self.n_landmarks, "n_landmarks", Integral, min_val=1)
        self.mean_ = np.average(X, axis=0, weights=weights)
        spread = np.sqrt(np.average((X - self.mean_) ** 2, axis=0, weights=weights))
        extent = np.ptp(X, axis=0)
        self.scale_ = np.where(
            extent > _MIN_RANGE, np.maximum(spread, _MIN_SCALE_SHARE * extent), np.inf
        )
        rows = check_random_state(self.random_state).permutation(len(X))[: self.n_landmarks]
        landmarks = self._standardize(X[rows])
        self.gamma_ = self.gamma / X.shape[1]
        self.projection_ = np.ascontiguousarray(2 * self.gamma_ * landmarks.T)
        self.offsets_ = -self.gamma_ * (landmarks**2).sum(axis=1)
        values, vectors = np.linalg.eigh(self._kernel(landmarks))
        kept = values > _MIN_EIGENVALUE * values[-1]
        return np.asarray(vectors[:, kept] / np.sqrt(values[kept]))

    def _fit_ridge(
        self, X: Matrix, targets: Matrix, weights: Matrix, held_out: Matrix | None = None
    ) -> None:
        """Fit each column of `targets`; fill `held_out` with the leave-one-out predictions."""
        whitening = self._choose_landmarks(X, weights)
        n_kernel_features = whitening.shape[1]
        linear_scale = np.sqrt(self.gamma_)

        def expand(rows: slice) -> Matrix:
            standard = self._standardize(X[rows])
            return np.hstack([self._kernel(standard) @ whitening, linear_scale * standard])

        total, target_mean = weights.sum(), np.average(targets, axis=0, weights=weights)
        centred = targets - target_mean
        size = n_kernel_features + X.shape[1]
        gram, mean = np.zeros((size, size)), np.zeros(size)
        moments = np.zeros((size, targets.shape[1]))
        for rows in spans(0, len(X), _ROWS_PER_BLOCK):
            roots = np.sqrt(weights[rows])
            block = expand(rows) * roots[:, None]
            gram += block.T @ block
            moments += block.T @ (roots[:, None] * centred[rows])
            mean += roots @ block / total
        values, vectors = np.linalg.eigh(gram - total * np.outer(mean, mean))
        values, moments = np.maximum(values, 0), vectors.T @ moments
        total_squares = float(np.sum(weights @ centred**2))
        self.alpha_ = self._choose_alpha(values, (moments**2).sum(axis=1), total_squares, weights)
        shrinkage = 1 / (values + self.alpha_)
        coef = vectors @ (moments * shrinkage[:, None])
        self.dual_coef_ = whitening @ coef[:n_kernel_features]
        self.coef_ = linear_scale * coef[n_kernel_features:]
        self.intercept_ = target_mean - mean @ coef

        if held_out is not None:
            for rows in spans(0, len(X), _ROWS_PER_BLOCK):
                block = expand(rows) - mean
                leverage = weights[rows] * ((block @ vectors) ** 2 @ shrinkage + 1 / total)
                residuals = centred[rows] - block @ coef
                # A row that alone decides its own fit has a leverage of 1.
                held_out[rows] = targets[rows] - residuals / np.maximum(1 - leverage, 1e-6)[:, None]

    def _keep_one_output(self) -> None:
        self.dual_coef_, self.coef_ = self.dual_coef_[:, 0], self.coef_[:, 0]
        self.intercept_ = float(self.intercept_[0])

    def _choose_alpha(
        self, values: Matrix, squared_moments: Matrix, total_squares: float, weights: Matrix
    ) -> float:
        if self.alpha is not None:
            return float(
                check_scalar(self.alpha, "alpha", Real, min_val=0, include_boundaries="neither")
            )
        # Generalised cross-validation needs only the spectrum, so all penalties cost one pass.
        # The strongest comes first, and so wins a tie.
        alphas = (_ALPHAS[::-1] * weights.mean())[:, None]
        explained = (squared_moments * (values + 2 * alphas) / (values + alphas) ** 2).sum(axis=1)
        freedom_used = (values / (values + alphas)).sum(axis=1)
        freedom_left = len(weights) - 1 - _COST_OF_FREEDOM * freedom_used
        risks = np.full(len(alphas), np.inf)
        np.divide(total_squares - explained, freedom_left**2, out=risks, where=freedom_left > 0)
        return float(alphas[np.argmin(risks), 0])

    def _ridge(self, X: Matrix) -> Matrix:
        if len(X) > _ROWS_PER_BLOCK:
            blocks = spans(0, len(X), _ROWS_PER_BLOCK)
            return np.concatenate([self._ridge(X[rows]) for rows in blocks])
        standard = self._standardize(X)
        return np.asarray(
            self._kernel(standard) @ self.dual_coef_ + standard @ self.coef_ + self.intercept_
        )

    def _checked(self, X: Any) -> Matrix:
        self._check_fitted("coef_")
        # scikit-learn's check takes longer than scoring a pair, so what it would pass skips it.
        if (
            type(X) is np.ndarray
            and X.dtype == np.float64
            and X.shape[1:] == self.mean_.shape
            and len(X) > 0
            and "feature_names_in_" not in vars(self)
            and np.isfinite(X).all()
        ):
            return X
        return np.asarray(validate_data(self, X, dtype=np.float64, reset=False))
