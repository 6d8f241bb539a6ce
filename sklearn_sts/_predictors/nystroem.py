"""The default final estimators: kernel ridge for numbers and for labels."""

from typing import Any, Self

import numpy as np
from numpy.typing import NDArray
from scipy.special import softmax
from sklearn.base import RegressorMixin

from sklearn_sts._core.validation import check_numbers
from sklearn_sts._predictors.calibration import calibrate, logits
from sklearn_sts._predictors.kernel_ridge import Folds, Guess, Matrix, NystroemRidge
from sklearn_sts._predictors.labels import LabelsMixin


class NystroemRegressor(RegressorMixin, NystroemRidge):
    """Ridge regression on standardised numeric features and an RBF kernel over landmarks.

    The default final estimator of `SimilarityRegressor`.

    Parameters
    ----------
    alpha : float, default=None
        The penalty. None chooses it by cross-validation.
    gamma : float, default=0.25
        The kernel is ``exp(-gamma * mean squared difference)``.
    n_landmarks : int, default=400
        How many training rows the kernel compares with.
    random_state : int, RandomState or None, default=0
        Chooses the landmarks.

    Attributes
    ----------
    alpha_ : float
        The penalty in use.
    coef_ : ndarray of shape (n_features,)
        The weight of each standardised feature.
    dual_coef_ : ndarray of shape (n_landmarks,)
        The weight of the kernel's value at each landmark.
    n_features_in_ : int
        The number of features seen in `fit`.

    See Also
    --------
    NystroemClassifier : The same model for labels.

    Examples
    --------
    >>> from sklearn_sts import NystroemRegressor
    >>> X = [[x / 50] for x in range(100)]
    >>> y = [x * x for [x] in X]
    >>> NystroemRegressor().fit(X, y).predict([[1.0]]).round(1)
    array([1.])
    """

    def _fit_from(
        self, guess: Guess | None, X: Matrix, y: NDArray[Any], weights: Matrix, folds: Folds
    ) -> Self:
        self._fit_ridge(guess, X, check_numbers(y, "y")[:, None], weights, folds)
        self._keep_one_output()
        return self

    def predict(self, X: Any) -> Matrix:
        """Predict the target.

        Parameters
        ----------
        X : array-like of shape (n, n_features)
            Numeric features.

        Returns
        -------
        ndarray of shape (n,)
            One prediction per row.
        """
        return self._ridge(self._checked(X))


class NystroemClassifier(LabelsMixin, NystroemRidge):
    """Kernel ridge on landmarks for any number of classes, with calibrated probabilities.

    Each class gets a ridge score, and held-out predictions calibrate those scores. This is
    the default final estimator of `ParaphraseClassifier`.

    Parameters
    ----------
    alpha : float, default=None
        The penalty. None chooses it by cross-validation.
    gamma : float, default=0.25
        The kernel is ``exp(-gamma * mean squared difference)``.
    n_landmarks : int, default=400
        How many training rows the kernel compares with.
    random_state : int, RandomState or None, default=0
        Chooses the landmarks.

    Attributes
    ----------
    classes_ : ndarray of shape (n_classes,)
        The labels, sorted.
    alpha_ : float
        The penalty in use.
    coef_ : ndarray of shape (n_features,) or (n_features, n_classes)
        The weight of each standardised feature.
    dual_coef_ : ndarray of shape (n_landmarks,) or (n_landmarks, n_classes)
        The weight of the kernel's value at each landmark.
    n_features_in_ : int
        The number of features seen in `fit`.

    See Also
    --------
    NystroemRegressor : The same model for numbers.

    Examples
    --------
    >>> from sklearn_sts import NystroemClassifier
    >>> X = [[x] for x in range(40)]
    >>> NystroemClassifier().fit(X, [x >= 20 for [x] in X]).predict([[3], [35]])
    array([False,  True])
    """

    def _fit_from(
        self, guess: Guess | None, X: Matrix, y: NDArray[Any], weights: Matrix, folds: Folds
    ) -> Self:
        is_class = self._learn_classes(y, weights, len(X))[0][:, None] == self.classes_
        is_binary = len(self.classes_) == 2
        targets = np.where(is_class[:, 1:] if is_binary else is_class, 1.0, -1.0)
        held_out = self._fit_ridge(guess, X, targets, weights, folds)
        slopes, intercepts = calibrate(held_out, is_class, weights)
        self.dual_coef_, self.coef_ = self.dual_coef_ * slopes, self.coef_ * slopes
        self.intercept_ = self.intercept_ * slopes + intercepts
        if is_binary:
            self._keep_one_output()
        return self

    def decision_function(self, X: Any) -> Matrix:
        """Score each class.

        Parameters
        ----------
        X : array-like of shape (n, n_features)
            Numeric features.

        Returns
        -------
        ndarray of shape (n,) or (n, n_classes)
            The log-odds of the second of two classes, or else each class's logit.
        """
        return self._ridge(self._checked(X))

    def predict_proba(self, X: Any) -> Matrix:
        """Estimate how probable each class is.

        Parameters
        ----------
        X : array-like of shape (n, n_features)
            Numeric features.

        Returns
        -------
        ndarray of shape (n, n_classes)
            Probabilities, in the order of `classes_`.
        """
        return self._outputs(self._checked(X))

    def _outputs(self, X: Matrix) -> Matrix:
        return np.asarray(softmax(logits(self._ridge(X).reshape(len(X), -1)), axis=1))
