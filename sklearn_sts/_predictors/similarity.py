"""Similarity from 0 to 5 with nothing to fit."""

import functools
from typing import Any

import numpy as np
from numpy.typing import NDArray

from sklearn_sts._analysis.analyzer import LEXICON, Analyzer
from sklearn_sts._core.jit import kernel
from sklearn_sts._core.paths import BUNDLED
from sklearn_sts._core.threads import map_chunks
from sklearn_sts._core.validation import check_flat_texts
from sklearn_sts._features.chunks import pair_chunks
from sklearn_sts._predictors.model_file import read_model
from sklearn_sts._predictors.supervised import SimilarityRegressor
from sklearn_sts._wordnet.database import builtin_wordnet

MODEL_FILE = BUNDLED / "similarity.safetensors"
SCALE = (0.0, 5.0)
# The most for texts that differ: still short of 5 when it is shown to one decimal.
_MOST_IF_UNEQUAL = 4.9


@functools.cache
def ready_made_model() -> SimilarityRegressor:
    """Return the model that ships with the package; docs/model-card.md describes it."""
    model: SimilarityRegressor = read_model(MODEL_FILE)
    return model


@kernel
def _settle(
    words: NDArray[np.int32], offsets: NDArray[np.int64], scores: NDArray[np.float64]
) -> None:
    """Give blank texts the bottom of the scale, and keep its top for equal texts."""
    for pair in range(len(scores)):
        start, middle, end = offsets[2 * pair], offsets[2 * pair + 1], offsets[2 * pair + 2]
        are_equal = middle - start == end - middle
        if are_equal:
            for place in range(start, middle):
                are_equal &= words[place] == words[place + middle - start]
        if start == middle or middle == end:
            scores[pair] = SCALE[0]
        else:
            scores[pair] = SCALE[1] if are_equal else min(scores[pair], _MOST_IF_UNEQUAL)


def _score_chunk(texts: list[str]) -> NDArray[np.float64]:
    scores = ready_made_model().predict(np.array(texts, dtype=object).reshape(-1, 2))
    # The model's features have just analysed this chunk, so its words cost nothing.
    bags = Analyzer(LEXICON, builtin_wordnet()).analyse_once(texts).bags
    _settle(bags.sequence, bags.sequence_offsets, scores)
    return scores


def similarity(a: Any, b: Any) -> float | NDArray[np.float64]:
    """Rate how close in meaning English texts are, from 0 (unrelated) to 5 (the same).

    Only equal texts score 5; others score 4.9 at most. Letter case, spacing and the form of
    accents or quotes do not count. A blank text scores 0 against anything. A text may have up
    to 5,000 distinct words.

    Parameters
    ----------
    a, b : str, or sequence of str
        Two texts; two sequences of equal length, compared by position; or one text and a
        sequence.

    Returns
    -------
    float or ndarray of shape (n,)
        A float for two strings, and otherwise one score per pair.

    See Also
    --------
    SimilarityRegressor : The same kind of model, fitted on your own scores.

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
    chunks = [
        texts[2 * rows.start : 2 * rows.stop] for rows in pair_chunks(texts, limit_words=True)
    ]
    ready_made_model()  # Loaded before the threads start, so that it is loaded once.
    return np.concatenate(map_chunks(_score_chunk, chunks, uses_blas=True))
