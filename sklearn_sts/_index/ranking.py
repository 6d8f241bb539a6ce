"""The best passages by their words and their cosine together."""

from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from sklearn_sts._core.batching import spans
from sklearn_sts._core.jit import kernel
from sklearn_sts._core.progress import progress_bar
from sklearn_sts._core.threads import map_chunks
from sklearn_sts._index.bm25 import Lookups
from sklearn_sts._index.nearest import ROWS_PER_TILE, Nearest, keep_best
from sklearn_sts._vectors.pooling import Floats

# Each thread scores as many queries at once as fit in 128 MB.
_SCORES_PER_CHUNK = 1 << 25


@kernel
def _add_words(
    scores: Floats, first_query: int, lookups: Lookups, shares: Floats, is_multilingual: bool
) -> None:
    """Add one block's BM25 to the weighted cosines of some queries.

    For each of a query's terms, only a passage's best match counts. A sparse product would sum all
    the matches, so that three near misses would beat the right name.
    """
    weights, near, postings, start, stop = lookups
    totals, best = np.zeros(stop - start, np.float32), np.empty(stop - start, np.float32)
    best_for = np.full(stop - start, -1, np.int32)  # The entry that `best` belongs to.
    for query in range(first_query, first_query + len(scores)):
        for entry in range(np.int64(weights.offsets[query]), np.int64(weights.offsets[query + 1])):
            asked = weights.columns[entry]
            for match in range(near.offsets[asked], near.offsets[asked + 1]):
                term, weight = near.columns[match], weights.values[entry] * near.values[match]
                for posting in range(postings.offsets[term], postings.offsets[term + 1]):
                    passage = postings.columns[posting]
                    before = best[passage] if best_for[passage] == entry else np.float32(0)
                    best[passage] = max(weight * postings.values[posting], before)
                    best_for[passage] = entry
                    totals[passage] += best[passage] - before
        own, share = scores[query - first_query, start:stop], shares[query]
        for place in range(len(own)):
            total, totals[place] = min(totals[place], np.float32(1)), 0
            # A translation shares no words. So there they count only when they are many, and
            # then close the gap between the cosine and 1.
            own[place] += (total - own[place] * total) * total if is_multilingual else share * total


@kernel
def _keep_best_of_each_text(scores: Floats, rows: NDArray[np.int64]) -> None:
    for query in range(len(scores)):
        own, best = scores[query], 0
        for passage in range(1, len(rows)):
            if rows[passage] != rows[best]:
                best = passage
            elif own[passage] > own[best]:
                own[best], best = -np.inf, passage
            else:
                own[passage] = -np.inf


def best_passages(
    query_vectors: Any,
    cosine_weights: Floats,
    blocks: list[Lookups],
    is_multilingual: bool,
    vectors: Any,
    rows: NDArray[np.int64],
    usable: NDArray[np.bool_],
    k: int,
    verbose: bool,
) -> Nearest:
    """Return each query's `k` best usable passages, of different `rows`."""
    n_queries, n_passages, is_sparse = len(cosine_weights), len(rows), sparse.issparse(vectors)
    best, best_scores = np.full((n_queries, k), -1), np.full((n_queries, k), -np.inf, np.float32)
    weighted = query_vectors * cosine_weights[:, None]
    weighted, shares = weighted.tocsr() if is_sparse else weighted, 1 - cosine_weights

    def rank(queries: slice) -> None:
        scores = weighted[queries] @ vectors.T
        scores = scores.toarray(order="C") if is_sparse else scores
        for lookups in blocks:
            _add_words(scores, queries.start, lookups, shares, is_multilingual)
        if n_passages > rows[-1] + 1:
            _keep_best_of_each_text(scores, rows)
        ends = np.full(len(scores), n_passages)
        keep_best(scores, 0, usable, ends, best[queries], best_scores[queries])
        bar.update(len(scores))

    size = min(1 + _SCORES_PER_CHUNK // n_passages, ROWS_PER_TILE)
    with progress_bar("Searching", total=n_queries, show=verbose) as bar:
        map_chunks(rank, spans(0, n_queries, size), uses_blas=True)
    return best, best_scores
