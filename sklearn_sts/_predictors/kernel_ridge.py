"""Kernel ridge on a fixed number of landmarks, which may start from a guess.

It fits in time linear in the rows, and its state is plain arrays, as saved models need.
"""

from abc import ABC, abstractmethod
from dataclasses import dataclass
from numbers import Integral, Real
from typing import Any, NamedTuple, Self

import numpy as np
from numpy.typing import NDArray
from sklearn.utils import Tags, check_random_state, check_scalar
from sklearn.utils.validation import validate_data

from sklearn_sts._core.batching import spans
from sklearn_sts._core.estimator import Estimator
from sklearn_sts._core.validation import check_sample_weight

Matrix = NDArray[np.float64]
Folds = NDArray[np.intp]  # The fold of each row, from 0.

N_FOLDS = 5
# A block's kernel values then take a few megabytes, however many rows there are.
_ROWS_PER_BLOCK = 2048
# From a penalty that leaves nothing but the guess to almost none.
_ALPHAS = np.logspace(3, -2, 11)
# With this many rows, a correction must beat the guess by one standard error; with fewer, by more.
_ROWS_TO_TRUST = 150
# However the labels fall, the guess moves the result by this share of their spread.
_MIN_SLOPE = 0.15
# A feature that hardly varied in training must not swamp the others when it does.
_MIN_SCALE_SHARE = 0.1
_MAX_STANDARD_SCORE = 6.0
# Ranges and relative eigenvalues below these are rounding error.
_MIN_RANGE, _MIN_EIGENVALUE = 1e-12, 1e-8


class Guess(NamedTuple):
    """What is known of each column beforehand."""

    weights: Matrix
    signs: Matrix  # That its weight must keep: 1, -1, or 0 for any.
    least: Matrix  # The smallest size of that weight, in standard deviations of the target.
    output: int = 0  # Which of several classes it is about.


def _solve(gram: Matrix, moments: Matrix, least: Matrix, output: int) -> Matrix:
    """Solve least squares, where one output's last weights may not fall below `least`."""
    from scipy.linalg import cholesky, solve_triangular
    from scipy.optimize import nnls

    root = cholesky(gram, check_finite=False)
    rotated = solve_triangular(root, moments, trans="T", check_finite=False)
    # In a triangle, the other weights can make up for any choice of the last ones.
    corner, goal = root[-len(least) :, -len(least) :], rotated[-len(least) :, output]
    goal[:] = corner @ (least + nnls(corner, goal - corner @ least, maxiter=100 * len(least))[0])
    return np.asarray(solve_triangular(root, rotated, check_finite=False))


@dataclass(eq=False, repr=False, kw_only=True)
class NystroemRidge(Estimator, ABC):
    """Fits a slope for the guess, and a correction whose size cross-validation chooses.

    A column with a sign stays out of the kernel, and its weight keeps that sign, so the result is
    monotonic in it.
    """

    alpha: float | None = None
    gamma: float = 0.25
    n_landmarks: int = 400
    random_state: int | np.random.RandomState | None = 0

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.string, tags.input_tags.two_d_array = False, True
        return tags

    def fit(self, X: Any, y: Any, sample_weight: Any = None) -> Self:
        """Fit the model.

        Parameters
        ----------
        X : array-like of shape (n, n_features)
            Numeric features.
        y : array-like of shape (n,)
            The targets: numbers for a regressor, and two or more classes for a classifier.
        sample_weight : array-like of shape (n,), default=None
            How much each row counts. A row of weight 0 is left out.

        Returns
        -------
        self
            The fitted model.
        """
        X, y = validate_data(self, X, y, dtype=np.float64)
        weights = check_sample_weight(sample_weight, len(X))
        used = np.flatnonzero(weights)
        return self._fit_from(None, X[used], y[used], weights[used], np.arange(len(used)) % N_FOLDS)

    @abstractmethod
    def _fit_from(
        self, guess: Guess | None, X: Matrix, y: NDArray[Any], weights: Matrix, folds: Folds
    ) -> Self:
        """Fit on rows that are checked already."""

    def _standardize(self, X: Matrix) -> Matrix:
        return ((X - self.mean_) / self.scale_).clip(-_MAX_STANDARD_SCORE, _MAX_STANDARD_SCORE)

    def _kernel(self, standard: Matrix) -> Matrix:
        # The three terms of -gamma * |row - landmark|².
        exponent = standard @ self.projection_
        exponent += self.offsets_
        exponent -= np.vecdot(self.gamma_ * standard, standard)[:, None]
        return np.exp(exponent, out=exponent)

    def _choose_landmarks(self, X: Matrix, weights: Matrix, is_free: NDArray[np.bool_]) -> Matrix:
        """Set the kernel, and return the map from its values to orthonormal features."""
        check_scalar(self.gamma, "gamma", Real, min_val=0, include_boundaries="neither")
        check_scalar(self.n_landmarks, "n_landmarks", Integral, min_val=1)
        self.n_features_in_, self.mean_ = X.shape[1], np.average(X, axis=0, weights=weights)
        spread = np.sqrt(np.average((X - self.mean_) ** 2, axis=0, weights=weights))
        extent = np.ptp(X, axis=0)
        # A column that never varied can still count in the guess, but not in the kernel.
        self.scale_ = np.where(
            extent > _MIN_RANGE, np.maximum(spread, _MIN_SCALE_SHARE * extent), 1
        )
        self.gamma_ = self.gamma / X.shape[1] * (is_free & (extent > _MIN_RANGE))
        rows = check_random_state(self.random_state).permutation(len(X))[: self.n_landmarks]
        landmarks = self._standardize(X[rows])
        self.projection_ = np.ascontiguousarray((2 * self.gamma_ * landmarks).T)
        self.offsets_ = -(landmarks**2) @ self.gamma_
        values, vectors = np.linalg.eigh(self._kernel(landmarks))
        kept = values > _MIN_EIGENVALUE * values[-1]
        return np.asarray(vectors[:, kept] / np.sqrt(values[kept]))

    def _fit_ridge(
        self, guess: Guess | None, X: Matrix, targets: Matrix, weights: Matrix, folds: Folds
    ) -> Matrix:
        """Fit each column of `targets`, and return held-out predictions of them."""
        start, signs, floors, output = guess or Guess(*np.zeros((3, X.shape[1])))
        whitening = self._choose_landmarks(X, weights, signs == 0)
        # The features are the kernel's, a constant, the free columns, the signed ones, the guess.
        step, order = np.sqrt(self.gamma / X.shape[1]), np.argsort(signs != 0, kind="stable")
        linear = np.diag(step * np.where(signs, signs, 1))[:, order]
        linear, n_kernel = np.column_stack([linear, start * self.scale_]), whitening.shape[1]
        least = np.append((floors * self.scale_ / step)[signs != 0], _MIN_SLOPE)
        least *= np.sqrt(np.cov(targets[:, output], aweights=weights, ddof=0))

        def expand(rows: NDArray[np.intp]) -> Matrix:
            standard, ones = self._standardize(X[rows]), np.ones((len(rows), 1))
            return np.hstack([self._kernel(standard) @ whitening, ones, standard @ linear])

        blocks = [
            (fold, rows[span])
            for fold in range(N_FOLDS)
            for rows in [np.flatnonzero(folds == fold)]
            for span in spans(0, len(rows), _ROWS_PER_BLOCK)
        ]
        size, mean = n_kernel + 1 + linear.shape[1], np.average(targets, axis=0, weights=weights)
        # For each fold, the products of the features with themselves and with the targets.
        products = np.zeros((N_FOLDS, size + len(mean), size + len(mean)))
        for fold, rows in blocks:
            block = np.hstack([expand(rows), targets[rows] - mean]) * np.sqrt(weights[rows, None])
            products[fold] += block.T @ block
        whole = products.sum(axis=0)

        def solve(sums: Matrix, alpha: float) -> Matrix:
            penalties = np.full(size, alpha)
            penalties[[n_kernel, -1]] = 1e-6 * weights.mean()  # The constant and the guess.
            gram = sums[:size, :size] + np.diag(penalties)
            return _solve(gram, sums[:size, size:], least, output)

        alphas = _ALPHAS * weights.mean() if self.alpha is None else [self.alpha]
        check_scalar(alphas[0], "alpha", Real, min_val=0, include_boundaries="neither")
        coefs = [np.hstack([solve(whole - own, alpha) for alpha in alphas]) for own in products]
        held_out = np.empty((len(X), len(alphas), len(mean)))
        for fold, rows in blocks:
            held_out[rows] = (expand(rows) @ coefs[fold]).reshape(len(rows), -1, len(mean)) + mean
        losses = weights[:, None] * ((held_out - targets[:, None]) ** 2).sum(axis=2)
        excess = losses - losses[:, [losses.sum(axis=0).argmin()]]
        # The strongest penalty wins unless the best one is better by more than chance.
        doubt = np.sqrt(_ROWS_TO_TRUST / len(X)) if guess else 0.5
        chosen = np.argmax(excess.mean(axis=0) <= doubt * excess.std(axis=0) / np.sqrt(len(X)))
        self.alpha_ = float(alphas[chosen])
        coef = solve(whole, self.alpha_)
        self.dual_coef_, self.coef_ = whitening @ coef[:n_kernel], linear @ coef[n_kernel + 1 :]
        self.intercept_ = mean + coef[n_kernel]
        return np.asarray(held_out[:, chosen])

    def _keep_one_output(self) -> None:
        self.dual_coef_, self.coef_ = self.dual_coef_[:, 0], self.coef_[:, 0]
        self.intercept_ = self.intercept_[0]

    def _ridge(self, X: Matrix) -> Matrix:
        if len(X) > _ROWS_PER_BLOCK:
            blocks = spans(0, len(X), _ROWS_PER_BLOCK)
            return np.concatenate([self._ridge(X[rows]) for rows in blocks])
        standard = self._standardize(X)
        return np.asarray(
            self._kernel(standard) @ self.dual_coef_ + standard @ self.coef_ + self.intercept_
        )

    def _outputs(self, X: Matrix) -> Matrix:
        """Return the scores or the probabilities of rows that are checked already."""
        return self._ridge(X)

    def _checked(self, X: Any) -> Matrix:
        self._check_fitted("coef_")
        return np.asarray(validate_data(self, X, dtype=np.float64, reset=False))
