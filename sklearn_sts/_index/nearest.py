"""The k rows with the highest cosines, taken a cache-sized tile at a time."""

from collections.abc import Iterator
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from sklearn_sts._core.batching import spans
from sklearn_sts._core.jit import kernel
from sklearn_sts._core.progress import progress_bar
from sklearn_sts._core.threads import map_chunks
from sklearn_sts._vectors.pooling import Floats

# Rows and cosines of shape (n, k), best first; a row of -1 is no match.
Nearest: TypeAlias = tuple[NDArray[np.int64], Floats]

# A float32 score may fall this far short of a threshold that it truly reaches.
ROUNDING = 1e-6
# A tile of this many float32 cosines, 512 kB, stays in the processor's cache.
ROWS_PER_TILE, _CELLS_PER_TILE = 256, 1 << 17
# A sparse product has a high fixed cost, which only larger tiles repay.
_CELLS_PER_SPARSE_TILE = 1 << 21


def tiles(queries: Any, base: Any, start: int, stop: int) -> Iterator[tuple[int, Floats]]:
    """Yield the first column and the dot products of each tile against `base[start:stop]`."""
    is_sparse = sparse.issparse(base)
    n_cells = _CELLS_PER_SPARSE_TILE if is_sparse else _CELLS_PER_TILE
    for columns in spans(start, stop, n_cells // queries.shape[0]):
        products = queries @ base[columns].T
        yield columns.start, products.toarray(order="C") if is_sparse else products


@kernel
def keep_best(
    tile: Floats,
    first: int,
    usable: NDArray[np.bool_],
    ends: NDArray[np.int64],
    rows: NDArray[np.int64],
    scores: Floats,
) -> None:
    """Insert better columns into each query's sorted list, from the rows before its end."""
    last = rows.shape[1] - 1
    for query in range(len(tile)):
        worst = scores[query, last]
        for column in range(min(tile.shape[1], ends[query] - first)):
            score = tile[query, column]
            if score > worst and usable[first + column]:
                place = last
                while place > 0 and scores[query, place - 1] < score:
                    rows[query, place] = rows[query, place - 1]
                    scores[query, place] = scores[query, place - 1]
                    place -= 1
                rows[query, place], scores[query, place] = first + column, score
                worst = scores[query, last]


def nearest_rows(
    queries: Any,
    base: Any,
    usable: NDArray[np.bool_],
    k: int,
    verbose: bool,
    *,
    earlier_only: bool = False,
) -> Nearest:
    """Compare every query with every usable row, or only with those before its own position."""
    rows = np.full((queries.shape[0], k), -1)
    scores = np.full(rows.shape, -np.inf, dtype=np.float32)
    ends = np.arange(len(rows)) if earlier_only else np.full(len(rows), base.shape[0])
    chunks = spans(0, len(rows), ROWS_PER_TILE)

    def scan(chunk: slice) -> None:
        for first, tile in tiles(queries[chunk], base, 0, ends[chunk].max()):
            keep_best(tile, first, usable, ends[chunk], rows[chunk], scores[chunk])
        bar.update(chunk.stop - chunk.start)

    with progress_bar("Searching", total=len(rows), show=verbose) as bar:
        map_chunks(scan, chunks, uses_blas=True)
    return rows, scores
