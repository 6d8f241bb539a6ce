"""Metrics for similarity scores, and scorers for model selection."""

import functools
from collections.abc import Callable
from numbers import Integral, Real
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import ArrayLike, NDArray
from scipy import stats
from sklearn.metrics import make_scorer
from sklearn.utils import check_random_state, check_scalar

from sklearn_sts._core.validation import check_numbers

__all__ = [
    "bootstrap_interval",
    "cloze_scorer",
    "mean_prediction_at",
    "pearson",
    "pearson_scorer",
    "spearman",
    "spearman_scorer",
    "subset_mean",
    "subset_scores",
]

Metric: TypeAlias = Callable[[Any, Any], float]


def _check_scores(
    y_true: ArrayLike, y_pred: ArrayLike
) -> tuple[NDArray[np.float64], NDArray[np.float64]]:
    gold = check_numbers(y_true, "y_true")
    if len(gold) == 0:
        raise ValueError("Cannot score 0 rows.")
    return gold, check_numbers(y_pred, "y_pred", len(gold))


def pearson(y_true: ArrayLike, y_pred: ArrayLike) -> float:
    """Return Pearson's r, or 0 if either side is constant.

    Parameters
    ----------
    y_true, y_pred : array-like of shape (n,)
        Gold and predicted scores.

    Returns
    -------
    float
        From -1 to 1.

    See Also
    --------
    spearman : The same on ranks.
    pearson_scorer : This metric, for `scoring=`.

    Examples
    --------
    >>> round(pearson([1, 2, 3], [1, 2, 4]), 3)
    0.982
    """
    gold, predicted = _check_scores(y_true, y_pred)
    if np.ptp(gold) == 0 or np.ptp(predicted) == 0:
        return 0.0
    # Scaling keeps the squares of huge or tiny scores finite.
    return float(np.corrcoef(gold / np.ptp(gold), predicted / np.ptp(predicted))[0, 1])


def spearman(y_true: ArrayLike, y_pred: ArrayLike) -> float:
    """Return Spearman's rank correlation, or 0 if either side is constant.

    Parameters
    ----------
    y_true, y_pred : array-like of shape (n,)
        Gold and predicted scores. Ties share their mean rank.

    Returns
    -------
    float
        From -1 to 1.

    See Also
    --------
    pearson : The linear correlation.
    spearman_scorer : This metric, for `scoring=`.

    Examples
    --------
    >>> round(spearman([1, 2, 3], [1, 2, 400]), 3)
    1.0
    """
    return pearson(*map(stats.rankdata, _check_scores(y_true, y_pred)))


def subset_scores(
    y_true: ArrayLike, y_pred: ArrayLike, subsets: ArrayLike, *, metric: Metric = pearson
) -> dict[Any, float]:
    """Score each subset by itself.

    Parameters
    ----------
    y_true, y_pred : array-like of shape (n,)
        Gold and predicted scores.
    subsets : array-like of shape (n,)
        The subset of each row.
    metric : callable, default=pearson
        A function of gold and predicted scores.

    Returns
    -------
    dict
        Each subset's score, in order of first appearance.

    See Also
    --------
    subset_mean : The mean of these scores.

    Examples
    --------
    >>> scores = subset_scores([1, 2, 1, 2], [1, 2, 2, 1], ["news", "news", "chat", "chat"])
    >>> {name: round(score, 3) for name, score in scores.items()}
    {'news': 1.0, 'chat': -1.0}
    """
    gold, predicted = _check_scores(y_true, y_pred)
    labels = np.asarray(subsets)
    if labels.shape != gold.shape:
        raise ValueError(f"subsets must have shape {gold.shape}, got {labels.shape}.")
    rows: dict[Any, list[int]] = {}
    for row, label in enumerate(labels.tolist()):
        rows.setdefault(label, []).append(row)
    return {label: metric(gold[chosen], predicted[chosen]) for label, chosen in rows.items()}


def subset_mean(
    y_true: ArrayLike,
    y_pred: ArrayLike,
    subsets: ArrayLike,
    *,
    metric: Metric = pearson,
    weighted: bool = False,
) -> float:
    """Return the mean of a metric over subsets.

    Parameters
    ----------
    y_true, y_pred : array-like of shape (n,)
        Gold and predicted scores.
    subsets : array-like of shape (n,)
        The subset of each row.
    metric : callable, default=pearson
        A function of gold and predicted scores.
    weighted : bool, default=False
        Weight each subset by its size, as SemEval does. The SIF tables use the plain mean.

    Returns
    -------
    float
        The mean of the subsets' scores.

    See Also
    --------
    subset_scores : Each subset's own score.

    Examples
    --------
    >>> gold, predicted, subsets = [1, 2, 3, 1, 2], [1, 2, 3, 2, 1], list("aaabb")
    >>> round(subset_mean(gold, predicted, subsets, weighted=True), 3)
    0.2
    """
    scores = subset_scores(y_true, y_pred, subsets, metric=metric)
    if weighted:
        return float(np.mean([scores[label] for label in np.asarray(subsets).tolist()]))
    return float(np.mean(list(scores.values())))


def mean_prediction_at(y_true: ArrayLike, y_pred: ArrayLike, gold: float) -> float:
    """Return the mean prediction over the pairs with one gold score ("Ave 5", "Ave 0").

    Parameters
    ----------
    y_true, y_pred : array-like of shape (n,)
        Gold and predicted scores.
    gold : float
        The gold score to look at.

    Returns
    -------
    float
        The mean, on the scale of the predictions.

    See Also
    --------
    pearson : Agreement over all pairs, whatever the scale.

    Examples
    --------
    >>> mean_prediction_at([5, 5, 0], [4.0, 4.5, 1.0], gold=5)
    4.25
    """
    true, predicted = _check_scores(y_true, y_pred)
    chosen = np.isclose(true, gold)
    if not chosen.any():
        raise ValueError(f"No row has the gold score {gold}.")
    return float(predicted[chosen].mean())


def bootstrap_interval(
    y_true: ArrayLike,
    y_pred: ArrayLike,
    *,
    metric: Metric = pearson,
    confidence: float = 0.95,
    n_resamples: int = 1000,
    random_state: int | np.random.RandomState | None = 0,
) -> tuple[float, float]:
    """Return a percentile bootstrap interval of a metric.

    Parameters
    ----------
    y_true, y_pred : array-like of shape (n,)
        Gold and predicted scores, or numeric labels.
    metric : callable, default=pearson
        A function of gold and predicted scores.
    confidence : float, default=0.95
        The interval's coverage.
    n_resamples : int, default=1000
        How often the rows are resampled.
    random_state : int, RandomState or None, default=0
        The seed of the resampling.

    Returns
    -------
    low, high : float
        The ends of the interval.

    See Also
    --------
    scipy.stats.bootstrap : Other kinds of interval.

    Examples
    --------
    >>> low, high = bootstrap_interval(range(50), [row + row % 7 for row in range(50)])
    >>> 0.9 < low < high < 1
    True
    """
    check_scalar(confidence, "confidence", Real, min_val=0, max_val=1, include_boundaries="neither")
    check_scalar(n_resamples, "n_resamples", Integral, min_val=1)
    gold, predicted = _check_scores(y_true, y_pred)
    rng = check_random_state(random_state)
    resamples = (rng.randint(len(gold), size=len(gold)) for _ in range(n_resamples))
    scores = [metric(gold[rows], predicted[rows]) for rows in resamples]
    low, high = np.quantile(scores, [(1 - confidence) / 2, (1 + confidence) / 2])
    return float(low), float(high)


def _accuracy_on(
    items: Any, answers: NDArray[np.float64], estimator: Any, X: Any, y: Any = None
) -> float:
    return float(estimator.score(items, answers))


def cloze_scorer(items: Any, answers: ArrayLike) -> Callable[..., float]:
    """Make a scorer that ignores each fold's test rows and measures accuracy on fixed items.

    With it, `GridSearchCV` trains and refits on unlabelled stories alone, and the labels
    only choose among the candidates.

    Parameters
    ----------
    items : texts of shape (n, 6), or vectors of shape (n, 6, d)
        Validation items, in the form that the searched estimator takes.
    answers : array-like of shape (n,)
        The place of each right ending, from 0.

    Returns
    -------
    callable
        A scorer for `scoring=`.

    See Also
    --------
    sklearn_sts.datasets.load_story_cloze : Read items and their answers.

    Examples
    --------
    >>> from sklearn_sts import CosineClozeClassifier
    >>> context = ["Ann was hungry.", "She found flour.", "She baked bread.", "It smelled good."]
    >>> stories = [[*context, "She ate it."]]
    >>> scorer = cloze_scorer([[*context, "The car broke down.", "She ate the bread."]], [1])
    >>> scorer(CosineClozeClassifier().fit(stories), stories)
    1.0
    """
    return functools.partial(_accuracy_on, items, check_numbers(answers, "answers", len(items)))


pearson_scorer = make_scorer(pearson)
"""Pearson's r, for the `scoring` argument of `GridSearchCV` and `cross_val_score`."""

spearman_scorer = make_scorer(spearman)
"""Spearman's rank correlation, for the `scoring` argument."""
