"""The members of a union, kept as a plain list and run as `FeatureUnion` would run them."""

from collections.abc import Callable
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray
from scipy import sparse
from sklearn import config_context
from sklearn.pipeline import FeatureUnion

from sklearn_sts._core.threads import map_chunks
from sklearn_sts._features.base import Columns, PairFeature
from sklearn_sts._features.chunks import pair_chunks
from sklearn_sts._features.word_feature import WordFeature

# A plain list, so that a saved model holds nothing of scikit-learn's own.
Parts: TypeAlias = list[tuple[str, Any]]


def split_union(features: Any) -> Parts:
    """Return a plain union's members by name, or any other transformer as the one part."""
    if type(features) is not FeatureUnion or features.transformer_weights:
        return [("", features)]
    return [(name, part) for name, part in features.transformer_list if part != "drop"]


def in_v1_order(parts: Parts) -> Parts:
    """Put the word-level features first, where a version 1 model expects their columns."""
    return sorted(parts, key=lambda named: not isinstance(named[1], WordFeature))


def _call(method: Any, texts: list[str], *arguments: Any) -> Columns:
    with config_context(transform_output="default"):
        columns = method(np.array(texts, dtype=object).reshape(-1, 2), *arguments)
    return np.asarray(columns.toarray() if sparse.issparse(columns) else columns, dtype=np.float64)


def _join(parts: Parts, blocks: list[Columns], first_row: int, allow_nan: bool) -> Columns:
    columns = np.concatenate(blocks, axis=1)
    if not allow_nan and not np.isfinite(columns).all():
        for (_, part), block in zip(parts, blocks, strict=True):
            for row, column in np.argwhere(~np.isfinite(block)):
                raise ValueError(
                    f"The feature {type(part).__name__} gave {block[row, column]} at row "
                    f"{first_row + row}, in its column {column}; it must give finite numbers."
                )
    return columns


def fit_parts(parts: Parts, texts: list[str], y: Any, *, allow_nan: bool = False) -> Columns:
    """Fit each part on all the pairs, and return the training columns."""
    blocks = []
    for _, part in parts:
        if hasattr(part, "fit_transform"):
            blocks.append(_call(part.fit_transform, texts, y))
        else:  # As with FrozenEstimator.
            blocks.append(_call(lambda X, part=part: part.fit(X, y).transform(X), texts))
    return _join(parts, blocks, 0, allow_nan)


def transform_parts(
    parts: Parts,
    texts: list[str],
    *,
    allow_nan: bool = False,
    finish: Callable[[Columns, slice], NDArray[Any]] = lambda columns, _: columns,
) -> NDArray[Any]:
    """Return the columns of fitted parts, or what a thread-safe `finish` makes of them.

    `PairFeature.transform` only measures chunk after chunk. Parts that have not replaced it take
    turns on each chunk, which keeps its analysis at hand and memory bounded.
    """
    whole, limit_words, parallel = {}, False, True
    for place, (_, part) in enumerate(parts):
        if getattr(type(part), "transform", None) is PairFeature.transform:
            limit_words |= part.limits_words
            parallel &= part.thread_safe
        else:
            whole[place] = part
    chunks = pair_chunks(texts, limit_words=limit_words)
    ready = {place: _call(part.transform, texts) for place, part in whole.items()}

    def run(rows: slice) -> NDArray[Any]:
        chunk = texts[2 * rows.start : 2 * rows.stop]
        blocks = [
            ready[place][rows] if place in ready else part.measure(chunk)
            for place, (_, part) in enumerate(parts)
        ]
        return finish(_join(parts, blocks, rows.start, allow_nan), rows)

    if len(chunks) == 1:
        return run(chunks[0])
    return np.concatenate(map_chunks(run, chunks, parallel=parallel, uses_blas=True))
