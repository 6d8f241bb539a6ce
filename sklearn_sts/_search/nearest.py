"""The k nearest rows: exactly, or through an approximate index."""

from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from sklearn_sts._core.batching import spans
from sklearn_sts._core.extras import require
from sklearn_sts._core.jit import kernel
from sklearn_sts._core.progress import progress_bar
from sklearn_sts._core.threads import map_chunks
from sklearn_sts._search.tiles import ROWS_PER_TILE, tiles
from sklearn_sts._vectors.pooling import Floats

# Rows and cosines of shape (n, k), best first; a row of -1 is no match.
Nearest: TypeAlias = tuple[NDArray[np.int64], Floats]

# faiss asks for 39 or more training rows for each cluster.
_ROWS_PER_CELL_TO_TRAIN = 40
_QUERIES_PER_BLOCK = 16_384


@kernel
def _keep_best(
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
                    rows[query, place], scores[query, place] = (
                        rows[query, place - 1],
                        scores[query, place - 1],
                    )
                    place -= 1
                rows[query, place], scores[query, place] = first + column, score
                worst = scores[query, last]


def exact_nearest(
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
            _keep_best(tile, first, usable, ends[chunk], rows[chunk], scores[chunk])
        bar.update(chunk.stop - chunk.start)

    with progress_bar("Searching", total=len(rows), show=verbose) as bar:
        map_chunks(scan, chunks, uses_blas=True)
    return rows, scores


class ApproximateIndex:
    """An inverted file: rows are clustered, and a query visits only the nearest clusters."""

    def __init__(self, base: Floats, usable: NDArray[np.bool_]) -> None:
        faiss, rows = require("faiss"), np.flatnonzero(usable)
        n_cells = max(1, min(int(2 * len(rows) ** 0.5), len(rows) // _ROWS_PER_CELL_TO_TRAIN))
        self._index = faiss.index_factory(
            base.shape[1], f"IVF{n_cells},Flat", faiss.METRIC_INNER_PRODUCT
        )
        self._index.cp.min_points_per_centroid = 1
        self._index.cp.max_points_per_centroid = _ROWS_PER_CELL_TO_TRAIN
        self._index.train(base)
        for block in spans(0, len(rows), _QUERIES_PER_BLOCK):
            self._index.add_with_ids(base[rows[block]], rows[block])

    def nearest(self, queries: Floats, k: int, n_probes: int, verbose: bool) -> Nearest:
        parameters = require("faiss").SearchParametersIVF(nprobe=n_probes)
        blocks = progress_bar("Searching", spans(0, len(queries), _QUERIES_PER_BLOCK), show=verbose)
        found = [self._index.search(queries[block], k, params=parameters) for block in blocks]
        scores, rows = map(np.concatenate, zip(*found, strict=True))
        return rows, scores
