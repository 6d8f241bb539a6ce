"""Giving each row the nearest leader within a cosine threshold.

Within one collection, rows are taken in order, and a row that finds no leader becomes one. So
each row is close to its own leader, and there are no chains.
"""

import functools
from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from sklearn_sts._core.batching import spans
from sklearn_sts._core.jit import kernel
from sklearn_sts._core.progress import progress_bar
from sklearn_sts._core.threads import map_chunks
from sklearn_sts._index.nearest import ROUNDING, ROWS_PER_TILE, Nearest, tiles
from sklearn_sts._vectors.pooling import Floats

_ROWS_PER_BLOCK = 2048
# With fewer comparisons, choosing a bound takes longer than it saves.
_MIN_COMPARISONS_TO_BOUND = 20_000_000
_SAMPLE_SIZE = 1024
_BOUND_WIDTHS = (16, 24, 32, 48, 64, 96, 128)
# One exact check at a scattered place costs about as much as this many dimensions in a tile.
_CHECK_COST = 8000
# Keeps a bound above the cosine in spite of rounding.
_BOUND_MARGIN = 1e-5
_STRIDE = 64


def _bound_vectors(vectors: Floats, directions: Floats) -> Floats:
    """Return leading coordinates and the length of the rest: dot products then bound the cosine."""
    short = np.empty((len(vectors), directions.shape[1] + 1), dtype=np.float32)
    short[:, :-1] = vectors @ directions
    rest = np.vecdot(vectors, vectors) - np.vecdot(short[:, :-1], short[:, :-1])
    short[:, -1] = np.sqrt(np.maximum(rest, 0) + _BOUND_MARGIN)
    return short


def _cheapest_bound(queries: Any, base: Any, threshold: float) -> Callable[[Floats], Floats] | None:
    """Choose how many principal directions rule out the most pairs for the least work."""
    if sparse.issparse(base) or len(queries) * len(base) < _MIN_COMPARISONS_TO_BOUND:
        return None
    rng = np.random.default_rng(0)
    first, second = (side[rng.integers(len(side), size=_SAMPLE_SIZE)] for side in (queries, base))
    sample = base[:: 1 + len(base) // (16 * _SAMPLE_SIZE)].astype(np.float64)
    directions = np.linalg.eigh(sample.T @ sample)[1][:, ::-1].astype(np.float32)
    costs = {0: float(base.shape[1])}
    for width in _BOUND_WIDTHS:
        a, b = (_bound_vectors(side, directions[:, : width - 1]) for side in (first, second))
        costs[width] = width + _CHECK_COST * float(np.mean(a @ b.T >= threshold))
    width = min(costs, key=costs.__getitem__)
    return (lambda vectors: _bound_vectors(vectors, directions[:, : width - 1])) if width else None


@kernel
def _scan(
    tile: Floats,
    first_row: int,
    first_column: int,
    queries: Floats,
    base: Floats,
    leaders: NDArray[np.int64],
    cosines: Floats,
    within: bool,
) -> None:
    """Improve rows' leaders. With no `base`, the tile holds cosines, and otherwise bounds."""
    for i in range(len(tile)):
        row = first_row + i
        end = min(tile.shape[1], row - first_column) if within else tile.shape[1]
        for start in range(0, end, _STRIDE):
            stop, best, n_hits = min(start + _STRIDE, end), cosines[row], np.int32(0)
            for j in range(start, stop):  # This loop vectorises, and nearly always finds nothing.
                n_hits = np.int32(n_hits + np.int32(tile[i, np.uint64(j)] > best))
            if n_hits == 0:
                continue
            for j in range(start, stop):
                column = first_column + j
                if tile[i, j] <= cosines[row] or (within and leaders[column] >= 0):
                    continue
                cosine = queries[row] @ base[column] if len(base) else tile[i, j]
                if cosine > cosines[row]:
                    leaders[row], cosines[row] = column, cosine


def exact_leaders(queries: Any, base: Any, threshold: float, verbose: bool) -> Nearest:
    """Find leaders among the unit vectors `base`; only earlier ones, if those are the queries."""
    within, n_rows = base is queries, queries.shape[0]
    leaders = np.full(n_rows, -1)
    cosines = np.full(n_rows, max(threshold - ROUNDING, 0), np.float32)
    short_queries, short_base = queries, base
    full_queries = full_base = np.empty((0, 0), np.float32)
    if shorten := _cheapest_bound(queries, base, threshold):
        full_queries, full_base, short_queries = queries, base, shorten(queries)
        short_base = short_queries if within else shorten(base)

    def scan(rows: slice, start: int, stop: int) -> None:
        for first, tile in tiles(short_queries[rows], short_base, start, stop):
            _scan(tile, rows.start, first, full_queries, full_base, leaders, cosines, within)

    with progress_bar("Comparing", total=n_rows, show=verbose) as bar:
        for block in spans(0, n_rows, _ROWS_PER_BLOCK):
            chunks = spans(block.start, block.stop, ROWS_PER_TILE)
            settled = block.start if within else base.shape[0]
            map_chunks(functools.partial(scan, start=0, stop=settled), chunks, uses_blas=True)
            if within:
                # Whether a row leads is known only once all rows before it are done.
                for rows in chunks:
                    scan(rows, block.start, rows.start)
                    scan(rows, rows.start, rows.stop)
            bar.update(block.stop - block.start)
    return leaders, np.minimum(cosines, 1)
