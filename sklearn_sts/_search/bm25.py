"""BM25 with near spellings, as a share of what a query would score against itself."""

import functools
from collections.abc import Callable
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from sklearn_sts._core.jit import kernel
from sklearn_sts._search.near_terms import NearTerms
from sklearn_sts._search.sparse_rows import SparseRows
from sklearn_sts._search.terms import Vocabulary, count_terms
from sklearn_sts._vectors.pooling import Floats

# BM25's usual k1 and b.
_SATURATION, _LENGTH_SHARE = 1.5, 0.75
# Above 1, rare terms count for more than in BM25, which helped on names and on abstracts.
_RARITY_POWER = 1.5
# A small corpus cannot show that "what" and "the" say little.
_FUNCTION_WORD_WEIGHT = 0.2


class Queries(NamedTuple):
    """Queries as weighted terms, and the corpus's terms that are spelt like those."""

    vocabulary: Vocabulary
    weights: sparse.csr_array
    own_scores: NDArray[np.float64]
    near: sparse.csr_array


@kernel
def _add_scores(
    weights: SparseRows,
    near: SparseRows,
    postings: SparseRows,
    own_scores: Floats,
    scales: Floats,
    scores: Floats,
    first_query: int,
) -> None:
    """Credit each passage, for each term of a query, with its best match of that term.

    A sparse product would sum all the matches, so that three near misses beat the right name.
    """
    totals = np.zeros(scores.shape[1], np.float32)
    # Each passage's best credit so far, and the entry of `weights` that it was for.
    best = np.empty(scores.shape[1], np.float32)
    best_for = np.full(scores.shape[1], len(weights.values), np.uint32)
    for query in range(first_query, first_query + len(scores)):
        for entry in range(weights.offsets[query], weights.offsets[query + 1]):
            asked = weights.columns[entry]
            for match in range(near.offsets[asked], near.offsets[asked + 1]):
                term, weight = near.columns[match], weights.values[entry] * near.values[match]
                for posting in range(postings.offsets[term], postings.offsets[term + 1]):
                    passage = postings.columns[posting]
                    before = best[passage] if best_for[passage] == entry else np.float32(0)
                    best[passage] = max(weight * postings.values[posting], before)
                    best_for[passage] = entry
                    totals[passage] += best[passage] - before
        row, own_score = scores[query - first_query], own_scores[query]
        scale = scales[query] / own_score
        for passage in range(len(row)):
            row[passage] += scale * min(totals[passage], own_score)
            totals[passage] = 0


class WordIndex:
    """The passages that hold each term."""

    def __init__(self, passages: list[str]) -> None:
        counts, vocabulary = count_terms(passages)
        lengths = counts @ np.ones(counts.shape[1], np.float32)
        self._n_passages = max(np.count_nonzero(lengths), 1)
        self._mean_length = max(float(lengths.sum(dtype=np.float64)) / self._n_passages, 1)
        postings = counts.T.tocsr()
        del counts
        postings.sum_duplicates()
        postings.data /= postings.data + self._halfway(lengths)[postings.indices]
        self._postings, self._near_terms = SparseRows.of(postings), NearTerms(vocabulary)
        self._n_holders = np.diff(postings.indptr).astype(np.float32)

    def _halfway(self, lengths: Floats) -> Floats:
        """Return the count at which a term has half of its full strength, by a text's length."""
        return _SATURATION * (1 - _LENGTH_SHARE + _LENGTH_SHARE * lengths / self._mean_length)

    def read(self, texts: list[str]) -> Queries:
        """Weigh the terms of queries, and find their near spellings."""
        counts, vocabulary = count_terms(texts)
        counts.sum_duplicates()
        near = self._near_terms.match(vocabulary)
        n_holders = np.minimum(near @ self._n_holders, self._n_passages)
        weights = np.log((self._n_passages + 1) / (n_holders + 0.5)) ** _RARITY_POWER
        weights[vocabulary.is_function_word()] *= _FUNCTION_WORD_WEIGHT
        queries = np.repeat(np.arange(len(texts)), np.diff(counts.indptr))
        halfway = self._halfway(np.bincount(queries, counts.data, len(texts)))
        strengths = counts.data / (counts.data + halfway[queries])
        counts.data *= weights[counts.indices]
        own_scores = np.bincount(queries, counts.data * strengths, len(texts))
        return Queries(vocabulary, counts, own_scores, near)

    def scorer(
        self, queries: Queries, scales: NDArray[np.float64]
    ) -> Callable[[Floats, int], None]:
        """Return a function that adds scaled scores to a block, given its first query's number."""
        return functools.partial(
            _add_scores,
            SparseRows.of(queries.weights),
            SparseRows.of(queries.near),
            self._postings,
            np.where(queries.own_scores > 0, queries.own_scores, 1).astype(np.float32),
            scales.astype(np.float32),
        )
