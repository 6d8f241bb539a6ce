"""Scores and verdicts from any fitted pair model, or from a function such as `similarity`."""

import functools
from numbers import Real
from typing import Any

import numpy as np
from numpy.typing import NDArray
from sklearn.utils import check_scalar

import sklearn_sts

Pairs = list[tuple[str, str]]

# 4 on the 0-to-5 scale is "mostly equivalent".
_SHARE_OF_RANGE = 0.8
_SAME_AND_UNRELATED = [
    ("A cat sleeps on the sofa.", "A cat sleeps on the sofa."),
    ("A cat sleeps on the sofa.", "Share prices fell in March."),
]


def _one_per_pair(values: Any, n_pairs: int) -> NDArray[np.float64]:
    scores = np.asarray(values, dtype=np.float64).reshape(n_pairs, -1)
    if scores.shape[1] != 1:
        raise ValueError(
            f"A reranker must give one score per pair, but this one gives {scores.shape[1]}; "
            "pass a function of two lists of texts that returns the column you want."
        )
    return scores[:, 0]


def _second_class_scores(classifier: Any, pairs: Pairs) -> NDArray[np.float64]:
    if len(classifier.classes_) != 2:
        raise ValueError(
            f"A reranker must have two classes, but this one has {list(classifier.classes_)}; "
            "pass a function of two lists of texts that returns the probability you want."
        )
    if hasattr(classifier, "predict_proba"):
        return np.asarray(classifier.predict_proba(pairs), dtype=np.float64)[:, 1]
    return _one_per_pair(classifier.decision_function(pairs), len(pairs))


def _matching_class(classifier: Any) -> int:
    """Tell which class means "the same": the second, unless its name sorts first."""
    if not isinstance(classifier.classes_[0], str):
        return 1
    # "duplicate" comes before "not duplicate", and "same" after "different".
    same, unrelated = _second_class_scores(classifier, _SAME_AND_UNRELATED)
    return int(same >= unrelated)


def pair_scores(reranker: Any, pairs: Pairs) -> NDArray[np.float64]:
    """Return one score per pair; a classifier gives its probability that the two match."""
    if not pairs:
        return np.empty(0)
    if hasattr(reranker, "classes_"):
        scores = _second_class_scores(reranker, pairs)
        if _matching_class(reranker) == 1:
            return scores
        return 1 - scores if hasattr(reranker, "predict_proba") else -scores
    for method in ("predict", "transform"):
        if hasattr(reranker, method):
            return _one_per_pair(getattr(reranker, method)(pairs), len(pairs))
    if not callable(reranker):
        raise TypeError(f"reranker must be a fitted pair model or a function, got {reranker!r}.")
    return _one_per_pair(reranker(*map(list, zip(*pairs, strict=True))), len(pairs))


def is_similarity(reranker: Any) -> bool:
    """Tell whether this is `similarity`, perhaps with its `model` chosen."""
    function = reranker.func if isinstance(reranker, functools.partial) else reranker
    return getattr(function, "__name__", "") == "similarity" and function is sklearn_sts.similarity


def check_min_score(min_score: Any, reranker: Any) -> None:
    """Refuse a `min_score` that no score can reach, and NaN, which would turn nothing away."""
    if min_score is None:
        return
    check_scalar(min_score, "min_score", Real)
    highest = 1 if reranker is None else 5 if is_similarity(reranker) else np.inf
    if not min_score <= highest:
        raise ValueError(f"min_score must be a number up to {highest}, got {min_score}.")


def _least_score(reranker: Any) -> float:
    score_range = (0, 5) if is_similarity(reranker) else getattr(reranker, "score_range_", None)
    if score_range is None:
        raise ValueError("Give min_score: this reranker has no classes_ and no score_range_.")
    low, high = score_range
    return float(low + _SHARE_OF_RANGE * (high - low))


def accepted_scores(reranker: Any, pairs: Pairs, min_score: float | None) -> NDArray[np.float64]:
    """Return each pair's score, or minus infinity where the reranker turns the pair down."""
    scores = pair_scores(reranker, pairs)
    if not pairs:
        return scores
    if min_score is None and hasattr(reranker, "classes_"):
        # Its own verdict honours a tuned threshold.
        is_accepted = reranker.predict(pairs) == reranker.classes_[_matching_class(reranker)]
    else:
        is_accepted = scores >= (_least_score(reranker) if min_score is None else min_score)
    return np.where(is_accepted, scores, -np.inf)
