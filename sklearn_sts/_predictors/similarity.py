"""Similarity from 0 to 5 with nothing to fit."""

import functools
import os
from typing import Any

import numpy as np
from numpy.typing import NDArray

from sklearn_sts._core.paths import StrPath
from sklearn_sts._core.threads import map_chunks
from sklearn_sts._core.validation import check_flat_texts
from sklearn_sts._features.chunks import check_word_limit
from sklearn_sts._features.context_alignment import ContextAlignment

# The distinct texts of a block are held at once, at up to 400 bytes a character.
_CHARACTERS_PER_BLOCK = 100_000
_PAIRS_PER_BLOCK = 50_000


@functools.lru_cache(maxsize=4)
def _fitted(model: str) -> ContextAlignment:
    feature = ContextAlignment(model).fit([("", "")])
    if "score" not in feature.column_names():
        raise ValueError(f"The pair network in {model} gives no score. Build it again.")
    return feature


def _blocks(texts: list[str]) -> list[list[str]]:
    """Halve interleaved pairs until they fit. A text that comes again takes no more room."""
    n_pairs = len(texts) // 2
    if n_pairs <= 1 or (
        n_pairs <= _PAIRS_PER_BLOCK and sum(map(len, set(texts))) <= _CHARACTERS_PER_BLOCK
    ):
        return [texts]
    middle = n_pairs // 2 * 2
    return _blocks(texts[:middle]) + _blocks(texts[middle:])


def similarity(a: Any, b: Any, *, model: StrPath = "builtin") -> float | NDArray[np.float64]:
    """Rate whether English texts say the same, from 0 (unrelated) to 5 (the same).

    A paraphrase scores about 4, and a text that differs in something decisive about 2. Only
    equal texts score 5; others score 4.9 at most. Letter case, spacing, the form of accents or
    quotes, and the way that a number is written do not count. A blank text scores 0 against
    anything. A text may have up to 5,000 distinct words.

    Parameters
    ----------
    a, b : str, or sequence of str
        Two texts; two sequences of equal length, compared by position; or one text and a
        sequence.
    model : str or path, default="builtin"
        "builtin" works offline. "minilm" reads with a transformer, and is slower; it downloads
        90 MB once, and needs the ``pretrained`` extra. Any other name or folder is a cross-encoder,
        which needs the ``transformers`` extra. Its output is put on the same scale, and one that
        measures something else, such as a reranker, is refused.

    Returns
    -------
    float or ndarray of shape (n,)
        A float for two strings, and otherwise one score per pair.

    See Also
    --------
    SimilarityRegressor : Learns your own scores.
    ContextAlignment : This score and the network's verdicts, as columns.

    Examples
    --------
    >>> from sklearn_sts import similarity
    >>> similarity("A man plays guitar.", "Someone is playing a guitar.") > 3
    True
    >>> similarity(["Stocks fell.", ""], ["Stocks fell.", "Stocks fell."])
    array([5., 0.])
    """
    if isinstance(a, str) and isinstance(b, str):
        return float(np.asarray(similarity([a], [b], model=model))[0])
    first = None if isinstance(a, str) else check_flat_texts(a, "a")
    second = [b] * len(first or []) if isinstance(b, str) else check_flat_texts(b, "b")
    first = [a] * len(second) if first is None else first
    if len(first) != len(second):
        raise ValueError(f"a and b must be of equal length, got {len(first)} and {len(second)}.")
    texts = first + second
    texts[::2], texts[1::2] = first, second
    check_word_limit(texts)
    feature = _fitted(os.fspath(model))
    scores = map_chunks(
        lambda block: feature.measure(block)[:, -1].copy(),
        _blocks(texts),
        parallel=feature.thread_safe,
        uses_blas=True,
    )
    return np.concatenate(scores)
