"""Cosines between two sets of unit vectors, a cache-sized tile at a time."""

import functools
from collections.abc import Iterator
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from sklearn_sts._core.batching import spans
from sklearn_sts._core.groups import check_finite_rows, encode_flat
from sklearn_sts._vectors.pooling import Floats

# A tile of this many float32 cosines, 512 kB, stays in the processor's cache.
ROWS_PER_TILE = 256
_CELLS_PER_TILE = 1 << 17
# A sparse product has a high fixed cost, which only larger tiles repay.
_CELLS_PER_SPARSE_TILE = 1 << 21
_TEXTS_PER_BLOCK = 32_768


def is_text(texts: list[str]) -> NDArray[np.bool_]:
    """Tell which texts are not blank."""
    return np.fromiter(map(bool, map(str.strip, texts)), bool, len(texts))


def as_unit_rows(vectors: Any, texts: list[str], first_row: int = 0) -> Any:
    """Return an encoder's output as float32 rows of length 1; a blank text gets zeros."""
    is_sparse = sparse.issparse(vectors)
    vectors = (sparse.csr_array if is_sparse else np.asarray)(vectors, dtype=np.float32)
    squares = (vectors * vectors).sum(axis=1) if is_sparse else np.vecdot(vectors, vectors)
    check_finite_rows(squares, first_row)
    has_length = is_text(texts) & (squares > 0)
    scales = np.divide(1, np.sqrt(squares), out=np.zeros_like(squares), where=has_length)[:, None]
    return (vectors * scales).tocsr() if is_sparse else np.multiply(vectors, scales, order="C")


def unit_vectors(encoder: Any, texts: list[str], method: str = "") -> Any:
    """Encode texts as unit rows, by a `method` such as "encode_query" if the encoder has it."""
    encode = getattr(encoder, method, functools.partial(encode_flat, encoder))
    blocks, out = [], None
    for rows in spans(0, len(texts), _TEXTS_PER_BLOCK):
        vectors = as_unit_rows(encode(texts[rows]), texts[rows], rows.start)
        if sparse.issparse(vectors):
            blocks.append(vectors)
        else:
            out = np.empty((len(texts), vectors.shape[1]), np.float32) if out is None else out
            out[rows] = vectors
    return sparse.vstack(blocks, format="csr") if blocks else out


def is_filled(vectors: Any) -> Any:
    """Tell which rows are not all zero."""
    return abs(vectors).sum(axis=1) > 0 if sparse.issparse(vectors) else vectors.any(axis=1)


def tiles(queries: Any, base: Any, start: int, stop: int) -> Iterator[tuple[int, Floats]]:
    """Yield the first column and the dot products of each tile against `base[start:stop]`."""
    is_sparse = sparse.issparse(base)
    n_cells = _CELLS_PER_SPARSE_TILE if is_sparse else _CELLS_PER_TILE
    for columns in spans(start, stop, n_cells // queries.shape[0]):
        products = queries @ base[columns].T
        yield columns.start, products.toarray(order="C") if is_sparse else products
