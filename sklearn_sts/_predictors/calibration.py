"""From the ridge score of each class to its probability."""

import numpy as np
from numpy.typing import NDArray
from scipy.special import log_softmax

from sklearn_sts._predictors.kernel_ridge import Matrix

# From ridge scores to log-odds. A perfect fit to targets of -1 and 1 has a slope of 2 or more.
# On a handful of rows, leaving one out can reverse the order, so half of that always stands.
_MIN_SLOPE = 1.0
# A weak prior on the slope, which keeps it finite where the classes are separable.
_SLOPE_VARIANCE = 10.0


def logits(scores: Matrix) -> Matrix:
    """Return a column per class. Of two classes only the second has a score; the first has 0."""
    return np.hstack([np.zeros_like(scores), scores]) if scores.shape[1] == 1 else scores


def calibrate(scores: Matrix, is_class: NDArray[np.bool_], weights: Matrix) -> list[Matrix]:
    """Return the slope and the intercept that turn each column of scores into logits."""
    from scipy.optimize import minimize

    n_scores = scores.shape[1]
    weights = (weights / weights.mean())[:, None]

    def loss_and_gradient(parameters: Matrix) -> tuple[float, Matrix]:
        slopes, intercepts = np.split(parameters, 2)
        log_probabilities = log_softmax(logits(scores * slopes + intercepts), axis=1)
        loss = slopes @ slopes / (2 * _SLOPE_VARIANCE) - np.sum(
            weights * is_class * log_probabilities
        )
        errors = (weights * (np.exp(log_probabilities) - is_class))[:, -n_scores:]
        by_slope = (errors * scores).sum(axis=0) + slopes / _SLOPE_VARIANCE
        return loss, np.concatenate([by_slope, errors.sum(axis=0)])

    start = np.repeat([_MIN_SLOPE, 0.0], n_scores)
    bounds = [(_MIN_SLOPE, None)] * n_scores + [(None, None)] * n_scores
    return np.split(minimize(loss_and_gradient, start, jac=True, bounds=bounds).x, 2)
