"""One score per pair from any fitted pair model."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

# 4 on the 0-to-5 scale is "mostly equivalent".
_SHARE_OF_RANGE = 0.8


def pair_scores(model: Any, pairs: Any) -> NDArray[np.float64]:
    """Return a regressor's predictions, or a classifier's probability of its second class."""
    if hasattr(model, "predict_proba"):
        return np.asarray(model.predict_proba(pairs)[:, -1], dtype=np.float64)
    method = model.predict if hasattr(model, "predict") else model.transform
    return np.asarray(method(pairs), dtype=np.float64).reshape(len(pairs))


def least_score(reranker: Any, given: float | None) -> float:
    """Return the score from which `reranker` accepts a pair."""
    if reranker is None:
        if given is not None:
            raise ValueError("min_score applies to a reranker; for cosines, use threshold.")
        return -np.inf
    if given is not None:
        return given
    if hasattr(reranker, "predict_proba"):
        return 0.5
    if hasattr(reranker, "score_range_"):
        low, high = reranker.score_range_
        return float(low + _SHARE_OF_RANGE * (high - low))
    raise ValueError("Give min_score: this reranker has no probabilities and no score_range_.")
