"""BM25 with near spellings, as a share of what a query would score against itself."""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from sklearn_sts._core.jit import subroutine
from sklearn_sts._index.near_terms import NearTerms
from sklearn_sts._index.sparse_rows import SparseRows
from sklearn_sts._text.terms import Vocabulary, count_terms
from sklearn_sts._vectors.pooling import Floats

# BM25's usual k1 and b.
_SATURATION, _LENGTH_SHARE = 1.5, 0.75
# Above 1, rare terms count for more than in BM25, which helped on names and on abstracts.
_RARITY_POWER = 1.5
# A small corpus cannot show that "what" and "the" say little.
_FUNCTION_WORD_WEIGHT = 0.2
# A function word with less of a query's weight is left out: it would take most of the time.
_SLIGHT_SHARE = 0.01


class Lookups(NamedTuple):
    """The way from queries to their terms, from those to the corpus's, and on to passages."""

    weights: SparseRows
    near: SparseRows
    postings: SparseRows


class Queries(NamedTuple):
    """Queries as terms, weighted so that each query would score 1 against itself."""

    vocabulary: Vocabulary
    weights: sparse.csr_array
    lookups: Lookups
    # How many times `count_up` visits a passage, for each term.
    n_visits: Floats


class Tally(NamedTuple):
    """One query's score for each passage, and the room to work it out."""

    totals: Floats
    # The passages whose total is above 0, in the order that they were met.
    touched: NDArray[np.uint32]
    # Each passage's best credit so far, and the entry of the queries' weights that it was for.
    best: Floats
    best_for: NDArray[np.int64]

    @classmethod
    def empty(cls, n_passages: int) -> "Tally":
        return cls(
            totals=np.zeros(n_passages, np.float32),
            touched=np.empty(n_passages + 1, np.uint32),
            best=np.empty(n_passages, np.float32),
            best_for=np.full(n_passages, -1),
        )


@subroutine
def count_up(query: int, lookups: Lookups, tally: Tally) -> NDArray[np.uint32]:
    """Add a query's scores to totals of 0, and return the passages that got any.

    For each of its terms, only a passage's best match counts. A sparse product would sum all the
    matches, so that three near misses would beat the right name.
    """
    weights, near, postings = lookups
    totals, touched, best, best_for = tally
    n_touched = 0
    for entry in range(weights.offsets[query], weights.offsets[query + 1]):
        asked = weights.columns[entry]
        for match in range(near.offsets[asked], near.offsets[asked + 1]):
            term, weight = near.columns[match], weights.values[entry] * near.values[match]
            for posting in range(postings.offsets[term], postings.offsets[term + 1]):
                passage = postings.columns[posting]
                touched[n_touched] = passage
                n_touched += totals[passage] == 0
                before = best[passage] if best_for[passage] == entry else np.float32(0)
                best[passage] = max(weight * postings.values[posting], before)
                best_for[passage] = entry
                totals[passage] += best[passage] - before
    return touched[:n_touched]


class WordIndex:
    """The passages that hold each term."""

    def __init__(self, passages: list[str]) -> None:
        counts, vocabulary = count_terms(passages)
        lengths = counts @ np.ones(counts.shape[1], np.float32)
        self._n_passages = max(int(np.count_nonzero(lengths)), 1)
        self._mean_length = max(float(lengths.sum(dtype=np.float64)) / self._n_passages, 1)
        postings = counts.T.tocsr()
        del counts
        postings.sum_duplicates()
        postings.data /= postings.data + self._halfway(lengths)[postings.indices]
        self._postings, self._near_terms = SparseRows.of(postings), NearTerms(vocabulary)
        self._n_holders = np.diff(postings.indptr).astype(np.float32)
        # pandas fills its hash maps on first use, and does not promise that threads can share that.
        self._near_terms.match(count_terms(["words"])[1])

    def _halfway(self, lengths: NDArray[Any]) -> NDArray[Any]:
        """Return the count at which a term has half of its full strength, by a text's length."""
        return _SATURATION * (1 - _LENGTH_SHARE + _LENGTH_SHARE * lengths / self._mean_length)

    def read(self, texts: list[str]) -> Queries:
        """Weigh the terms of queries, and find their near spellings."""
        counts, vocabulary = count_terms(texts)
        counts.sum_duplicates()
        near = self._near_terms.match(vocabulary)
        n_holders = np.minimum(near @ self._n_holders, self._n_passages)
        weights = np.log((self._n_passages + 1) / (n_holders + 0.5)) ** _RARITY_POWER
        is_function_word = vocabulary.is_function_word()
        weights[is_function_word] *= _FUNCTION_WORD_WEIGHT
        queries = np.repeat(np.arange(len(texts)), np.diff(counts.indptr))
        halfway = self._halfway(np.bincount(queries, counts.data, len(texts)))
        strengths = counts.data / (counts.data + halfway[queries])
        counts.data *= weights[counts.indices]
        totals = np.bincount(queries, counts.data, len(texts))
        is_slight = counts.data < _SLIGHT_SHARE * totals[queries]
        counts.data[is_slight & is_function_word[counts.indices]] = 0
        own_scores = np.bincount(queries, counts.data * strengths, len(texts))
        counts.data /= np.maximum(own_scores, 1e-30)[queries]
        counts.eliminate_zeros()
        lookups = Lookups(SparseRows.of(counts), SparseRows.of(near), self._postings)
        return Queries(vocabulary, counts, lookups, (near > 0) @ self._n_holders)
