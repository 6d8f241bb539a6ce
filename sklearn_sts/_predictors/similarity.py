"""Similarity from 0 to 5 with nothing to fit."""

import functools
from typing import Any

import numpy as np
from numpy.typing import NDArray

from sklearn_sts._analysis.bags import Bags
from sklearn_sts._core.jit import kernel
from sklearn_sts._core.paths import BUNDLED
from sklearn_sts._core.tensor_files import read_tensors, write_tensors
from sklearn_sts._core.threads import map_pairs
from sklearn_sts._core.validation import check_flat_texts
from sklearn_sts._predictors.nystroem import NystroemRegressor
from sklearn_sts._predictors.supervised import SimilarityRegressor

MODEL_FILE = BUNDLED / "similarity.safetensors"
SCALE = (0.0, 5.0)


def save_ready_made(model: SimilarityRegressor) -> None:
    """Store the arrays of a default `SimilarityRegressor`, the only part of it that learns."""
    learned = {
        name: value for name, value in vars(model.final_estimator_).items() if name.endswith("_")
    }
    write_tensors({name: np.atleast_1d(value) for name, value in learned.items()}, MODEL_FILE)


@functools.cache
def ready_made_model() -> SimilarityRegressor:
    """Return the model that was fitted on STS Benchmark train."""
    model = SimilarityRegressor(score_range=SCALE)
    model.score_range_, model.n_features_in_ = SCALE, 2
    model.features_ = [(name, part.fit([("", "")])) for name, part in model._unfitted_parts()]
    model.final_estimator_ = NystroemRegressor()
    for name, array in read_tensors(MODEL_FILE)[0].items():
        setattr(model.final_estimator_, name, array.item() if array.size == 1 else np.array(array))
    return model


def similarity(a: Any, b: Any) -> float | NDArray[np.float64]:
    """Rate how close in meaning English texts are, from 0 (unrelated) to 5 (the same).

    Equal texts score 5, and a blank text scores 0 against anything. Letter case, spacing
    and the form of accents or quotes do not count.

    Parameters
    ----------
    a, b : str, or sequence of str
        Two texts; two sequences of equal length, compared by position; or one text and a
        sequence.

    Returns
    -------
    float or ndarray of shape (n,)
        A float for two strings, and otherwise one score per pair.

    Examples
    --------
    >>> from sklearn_sts import similarity
    >>> similarity("A man plays guitar.", "Someone is playing a guitar.") > 3
    True
    >>> similarity(["Stocks fell.", ""], ["Stocks fell.", "Stocks fell."])
    array([5., 0.])
    """
    if isinstance(a, str) and isinstance(b, str):
        return float(_score_chunk([a, b])[0])
    first = None if isinstance(a, str) else check_flat_texts(a, "a")
    second = [b] * len(first or []) if isinstance(b, str) else check_flat_texts(b, "b")
    first = [a] * len(second) if first is None else first
    if len(first) != len(second):
        raise ValueError(f"a and b must be of equal length, got {len(first)} and {len(second)}.")
    texts = first + second
    texts[::2], texts[1::2] = first, second
    return _score(texts)


def _score_chunk(texts: list[str]) -> NDArray[np.float64]:
    model = ready_made_model()
    analysis = model.features_[0][1]._analyzer.analyse(texts)
    columns = np.concatenate([feature._measure(analysis) for _, feature in model.features_], 1)
    scores: NDArray[np.float64] = model.final_estimator_._ridge(columns)
    _settle(analysis.bags, scores)
    return scores


def _score(texts: list[str]) -> NDArray[np.float64]:
    ready_made_model()  # Loaded before the threads start, so that it is loaded once.
    return map_pairs(_score_chunk, texts, uses_blas=True)


@kernel
def _settle(bags: Bags, scores: NDArray[np.float64]) -> None:
    """Keep scores on the scale, with its ends for blank and for equal texts."""
    offsets = bags.sequence_offsets
    for pair in range(len(scores)):
        start, middle, end = offsets[2 * pair], offsets[2 * pair + 1], offsets[2 * pair + 2]
        is_equal = middle - start == end - middle
        for token in range(start, middle if is_equal else start):
            is_equal &= bags.sequence[token] == bags.sequence[token + middle - start]
        if start == middle or middle == end or (scores[pair] < SCALE[0] and not is_equal):
            scores[pair] = SCALE[0]
        elif is_equal or scores[pair] > SCALE[1]:
            scores[pair] = SCALE[1]
