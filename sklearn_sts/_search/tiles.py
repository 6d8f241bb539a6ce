"""Cosines between two sets of unit vectors, a cache-sized tile at a time."""

from collections.abc import Iterator
from typing import Any

import numpy as np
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


def unit_vectors(encoder: Any, texts: list[str], method: str | None = None) -> Any:
    """Return float32 rows of length 1, dense or sparse; a blank text gets zeros.

    They come from `method`, such as "encode_query", if the encoder has it.
    """
    blocks, out = [], None
    for rows in spans(0, len(texts), _TEXTS_PER_BLOCK):
        if method is not None and hasattr(encoder, method):
            vectors = getattr(encoder, method)(texts[rows])
            vectors = sparse.csr_array(vectors) if sparse.issparse(vectors) else np.asarray(vectors)
        else:
            vectors = encode_flat(encoder, texts[rows])
        vectors = vectors.astype(np.float32, copy=False)
        is_sparse = sparse.issparse(vectors)
        norms = np.sqrt(
            (vectors * vectors).sum(axis=1)
            if is_sparse
            else np.einsum("ij,ij->i", vectors, vectors)
        )
        check_finite_rows(norms, rows.start)
        is_text = np.array([bool(text.strip()) for text in texts[rows]]) & (norms > 0)
        scales = np.divide(1, norms, out=np.zeros_like(norms), where=is_text)[:, None]
        if is_sparse:
            blocks.append(vectors * scales)
        else:
            out = np.empty((len(texts), vectors.shape[1]), np.float32) if out is None else out
            np.multiply(vectors, scales, out=out[rows])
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
