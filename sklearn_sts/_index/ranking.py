"""The best passages by the weighted sum of the lexical score and the cosine."""

from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from sklearn_sts._core.batching import spans
from sklearn_sts._core.jit import kernel
from sklearn_sts._core.progress import progress_bar
from sklearn_sts._core.threads import map_chunks
from sklearn_sts._index.bm25 import Lookups, Queries, Tally, count_up
from sklearn_sts._index.nearest import ROWS_PER_TILE, Nearest, keep_best
from sklearn_sts._vectors.pooling import Floats
from sklearn_sts._vectors.word_vectors import WordVectors

# The cosine's weight for a query whose words the encoder all knows, and for one with none known.
# At a half, a short text with one of the query's words can beat a passage that has them all.
_MOST_COSINE_WEIGHT, _LEAST_COSINE_WEIGHT = 0.4, 0.05
# Vectors hardly tell one number or code from the next, so each counts as this many unknown words.
_CODE_DISTRUST = 3
# Each thread scores as many queries at once as fit in 128 MB.
_SCORES_PER_BLOCK = 1 << 25
# With more visits than this share of the passages, taking every cosine at once is about as fast.
_MOST_VISITS_FOR_SHORTCUT = 0.5
# With fewer scores to take, a search is over before the shortcut could be compiled or loaded.
_FEWEST_FOR_SHORTCUT = 50_000
# Keeps a bound above the score in spite of rounding.
_BOUND_MARGIN = 1e-5


def cosine_weights(encoder: Any, queries: Queries, lexical_weight: Any) -> NDArray[np.float64]:
    """Trust an encoder on a table of words only as far as it knows each query's rarer terms."""
    if lexical_weight != "auto":
        return np.full(queries.weights.shape[0], 1.0 - lexical_weight)
    table = getattr(encoder, "vectors_", None)
    if not isinstance(table, WordVectors):
        return np.full(queries.weights.shape[0], _MOST_COSINE_WEIGHT)
    rows, offsets = table.lookup.tokenize(queries.vocabulary.strings())
    is_known = np.diff(offsets) == 1
    is_known[is_known] = rows[offsets[:-1][is_known]] < len(table)
    is_code = queries.vocabulary.has_digit()
    known = queries.weights @ (is_known & ~is_code)
    totals = queries.weights @ np.where(is_code, _CODE_DISTRUST, 1)
    share = np.divide(known, totals, out=np.zeros(len(totals)), where=totals > 0)
    weights = np.maximum(_MOST_COSINE_WEIGHT * share, _LEAST_COSINE_WEIGHT)
    # A query of punctuation alone has nothing else to go by.
    return np.where(totals > 0, weights, 1.0)


@kernel
def _add_lexical_scores(
    scores: Floats,
    queries: NDArray[np.int64],
    weights: Floats,
    lookups: Lookups,
    tally: Tally,
    rows: NDArray[np.int64],
) -> None:
    """Complete weighted cosines, and leave each of `rows` only the score of its best passage."""
    totals = tally.totals
    for place, query in enumerate(queries):
        count_up(query, lookups, tally)
        own, weight = scores[place], np.float32(1 - weights[query])
        for passage in range(len(own)):
            own[passage] += weight * min(totals[passage], np.float32(1))
            totals[passage] = 0
        best = 0
        for passage in range(1, len(rows) if len(rows) > rows[-1] + 1 else 0):
            if rows[passage] != rows[best]:
                best = passage
            elif own[passage] > own[best]:
                own[best], best = -np.inf, passage
            else:
                own[passage] = -np.inf


@kernel
def _rank_by_shortcut(
    queries: NDArray[np.int64],
    weights: Floats,
    weighted_vectors: Floats,
    lookups: Lookups,
    tally: Tally,
    vectors: Floats,
    usable: NDArray[np.bool_],
    found: Nearest,
) -> None:
    """Rank those queries for which a passage that shares no term cannot be among the best.

    A cosine adds at most its weight, so few need to be taken. This makes joins of names several
    times as fast.
    """
    for query in queries:
        touched, weight = count_up(query, lookups, tally), weights[query]
        scores, is_usable = np.empty((1, len(touched)), np.float32), usable[touched]
        for place, passage in enumerate(touched):
            scores[0, place] = (1 - weight) * min(tally.totals[passage], 1)
            tally.totals[passage] = 0
        best, best_scores = found[0][query : query + 1], found[1][query : query + 1]
        ends, vector = np.full(1, len(touched)), weighted_vectors[query]

        # The best by words alone show what score the best overall must reach.
        keep_best(scores, 0, is_usable, ends, best, best_scores)
        to_reach = np.inf if best[0, -1] >= 0 else -np.inf
        for place in best[0, best[0] >= 0]:
            to_reach = min(to_reach, scores[0, place] + vector @ vectors[touched[place]])
        best[:], best_scores[:] = -1, -np.inf
        least_lexical_score = to_reach - weight - _BOUND_MARGIN
        if least_lexical_score <= 0:
            continue

        for place, passage in enumerate(touched):
            if scores[0, place] >= least_lexical_score:
                scores[0, place] += vector @ vectors[passage]
        keep_best(scores, 0, is_usable, ends, best, best_scores)
        for rank in range(best.shape[1]):
            best[0, rank] = touched[best[0, rank]]


def best_passages(
    queries: Queries,
    query_vectors: Any,
    weights: Floats,
    vectors: Any,
    rows: NDArray[np.int64],
    usable: NDArray[np.bool_],
    k: int,
    verbose: bool,
) -> Nearest:
    """Return each query's `k` best usable passages, of different `rows`; `weights` are cosines'."""
    n_queries, n_passages = len(weights), len(rows)
    best, best_scores = np.full((n_queries, k), -1), np.full((n_queries, k), -np.inf, np.float32)
    is_sparse, has_long_texts = sparse.issparse(vectors), n_passages > rows[-1] + 1
    weighted = query_vectors * weights[:, None]
    weighted = weighted.tocsr() if is_sparse else weighted
    lookups = queries.lookups

    def rank_by_shortcut(chosen: NDArray[np.int64]) -> None:
        tally, found = Tally.empty(n_passages), (best, best_scores)
        _rank_by_shortcut(chosen, weights, weighted, lookups, tally, vectors, usable, found)
        bar.update(np.count_nonzero(best[chosen, 0] >= 0))

    def rank_in_full(chosen: NDArray[np.int64]) -> None:
        scores = weighted[chosen] @ vectors.T
        scores = scores.toarray(order="C") if is_sparse else scores
        _add_lexical_scores(scores, chosen, weights, lookups, Tally.empty(n_passages), rows)
        found = best[chosen], best_scores[chosen]
        keep_best(scores, 0, usable, np.full(len(chosen), n_passages), *found)
        best[chosen], best_scores[chosen] = found
        bar.update(len(chosen))

    def blocks_of(is_chosen: NDArray[np.bool_]) -> list[NDArray[np.int64]]:
        chosen, size = np.flatnonzero(is_chosen), 1 + _SCORES_PER_BLOCK // n_passages
        return [chosen[block] for block in spans(0, len(chosen), min(size, ROWS_PER_TILE))]

    with progress_bar("Searching", total=n_queries, show=verbose) as bar:
        if not is_sparse and not has_long_texts and n_queries * n_passages >= _FEWEST_FOR_SHORTCUT:
            n_visits = (queries.weights > 0) @ queries.n_visits
            is_narrow = n_visits <= _MOST_VISITS_FOR_SHORTCUT * n_passages
            map_chunks(rank_by_shortcut, blocks_of(is_narrow))
        map_chunks(rank_in_full, blocks_of(best[:, 0] < 0), uses_blas=True)
    return best, best_scores
