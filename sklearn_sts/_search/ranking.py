"""The best passages by the weighted sum of the lexical score and the cosine."""

from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from sklearn_sts._core.batching import spans
from sklearn_sts._core.jit import kernel
from sklearn_sts._core.progress import progress_bar
from sklearn_sts._core.threads import map_chunks
from sklearn_sts._search.bm25 import Queries, WordIndex
from sklearn_sts._search.nearest import Nearest, keep_best
from sklearn_sts._search.tiles import ROWS_PER_TILE
from sklearn_sts._vectors.pooling import Floats
from sklearn_sts._vectors.word_vectors import WordVectors

# The cosine's weight for a query whose words the encoder all knows, and for one with none known.
_MOST_COSINE_WEIGHT, _LEAST_COSINE_WEIGHT = 0.5, 0.05
# Vectors hardly tell one number or code from the next, so each counts as this many unknown words.
_CODE_DISTRUST = 3
# Each thread scores as many queries at once as fit in 128 MB.
_SCORES_PER_BLOCK = 1 << 25


def cosine_weights(encoder: Any, queries: Queries) -> NDArray[np.float64]:
    """Trust an encoder on a table of words only as far as it knows each query's rarer terms."""
    table = getattr(encoder, "vectors_", None)
    if not isinstance(table, WordVectors):
        return np.full(len(queries.own_scores), _MOST_COSINE_WEIGHT)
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
def _hide_lesser_passages(scores: Floats, rows: NDArray[np.int64]) -> None:
    """Leave each row of the corpus only the score of its best passage."""
    for query in range(len(scores)):
        best = 0
        for passage in range(1, len(rows)):
            if rows[passage] != rows[best]:
                best = passage
            elif scores[query, passage] > scores[query, best]:
                scores[query, best], best = -np.inf, passage
            else:
                scores[query, passage] = -np.inf


def best_passages(
    queries: Queries,
    query_vectors: Any,
    weights: NDArray[np.float64],
    *,
    words: WordIndex,
    vectors: Any,
    rows: NDArray[np.int64],
    usable: NDArray[np.bool_],
    k: int,
    verbose: bool,
) -> Nearest:
    """Return each query's `k` best usable passages, of different `rows`; `weights` are cosines'."""
    n_queries, n_passages = len(weights), len(rows)
    best = np.full((n_queries, k), -1)
    best_scores = np.full(best.shape, -np.inf, np.float32)
    ends = np.full(n_queries, n_passages)
    weighted = query_vectors * weights.astype(np.float32)[:, None]
    weighted = weighted.tocsr() if sparse.issparse(weighted) else weighted
    add_lexical_scores = words.scorer(queries, 1 - weights)

    def rank(block: slice) -> None:
        scores = weighted[block] @ vectors.T
        scores = scores.toarray(order="C") if sparse.issparse(scores) else scores
        add_lexical_scores(scores, block.start)
        if n_passages > rows[-1] + 1:
            _hide_lesser_passages(scores, rows)
        keep_best(scores, 0, usable, ends[block], best[block], best_scores[block])
        bar.update(len(scores))

    queries_per_block = min(1 + _SCORES_PER_BLOCK // n_passages, ROWS_PER_TILE)
    with progress_bar("Searching", total=n_queries, show=verbose) as bar:
        map_chunks(rank, spans(0, n_queries, queries_per_block), uses_blas=True)
    return best, best_scores
