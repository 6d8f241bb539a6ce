"""Finding the terms of a corpus that are spelt like a query's.

This stands in for a stemmer and a spelling checker, in any language. Comparing the vocabulary's
spellings, and not those of whole texts, keeps the index about as small as one of words alone.
"""

from typing import Any, TypeAlias

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from scipy import sparse

from sklearn_sts._core.batching import spans
from sklearn_sts._core.jit import kernel
from sklearn_sts._core.threads import map_chunks
from sklearn_sts._index.sparse_rows import SparseRows
from sklearn_sts._text.folding import END, Places
from sklearn_sts._text.names import SLIP, NameIndex
from sklearn_sts._text.ngrams import Ngrams, hash_ngrams
from sklearn_sts._text.terms import Vocabulary
from sklearn_sts._vectors.pooling import Floats

# Asked terms, known terms, and how alike each pair is, from 0 to 1 for the same term.
Matches: TypeAlias = tuple[Places, Places, Floats]

# Below this cosine of their n-grams, two words seldom share more than an ending.
_LEAST_COSINE = 0.25
# An n-gram in more terms says little, and would take most of the time.
_MOST_TERMS_PER_NGRAM = 1000
# Enough for the inflections and compounds of a word.
_MOST_NEAR_TERMS = 32
_TERMS_PER_CHUNK = 1024
# For no match, and each way from `INITIAL` to `SAME`. One slip spoils most n-grams of a short word.
_LIKENESS_BY_WAY = np.array([0, 0.25, 0.5, 0.5, 0.5, 0.8, 0.9, 0.9], np.float32)


def _ngrams_of(vocabulary: Vocabulary, is_chosen: NDArray[np.bool_]) -> Ngrams:
    """Return the n-grams of the chosen terms; the others get none."""
    is_kept = np.repeat(is_chosen, np.diff(vocabulary.offsets())) | (vocabulary.codes == END)
    return hash_ngrams(vocabulary.codes[is_kept], len(is_chosen))


@kernel
def _keep_nearest(
    asked: SparseRows,
    terms_by_ngram: SparseRows,
    n_terms: int,
    nearest: NDArray[np.int32],
    cosines: Floats,
) -> None:
    """Fill in each asked term's nearest terms. SciPy's product, which keeps all, is slower."""
    sums, touched = np.zeros(n_terms, np.float32), np.empty(n_terms + 1, np.uint32)
    for row in range(len(nearest)):
        n_touched = 0
        for entry in range(asked.offsets[row], asked.offsets[row + 1]):
            ngram, value = asked.columns[entry], asked.values[entry]
            for posting in range(terms_by_ngram.offsets[ngram], terms_by_ngram.offsets[ngram + 1]):
                term = terms_by_ngram.columns[posting]
                touched[n_touched] = term
                n_touched += sums[term] == 0
                sums[term] += value * terms_by_ngram.values[posting]
        worst = 0
        for term in touched[:n_touched]:
            if sums[term] > cosines[row, worst]:
                nearest[row, worst], cosines[row, worst] = term, sums[term]
                worst = cosines[row].argmin()
            sums[term] = 0


def _unit_vectors(ngrams: Ngrams, numbers: Any, weights: Floats) -> SparseRows:
    squares = np.add.reduceat(np.append(weights**2, np.float32(0)), ngrams.offsets[:-1])
    weights /= np.repeat(np.sqrt(squares + np.float32(1e-30)), np.diff(ngrams.offsets))
    return SparseRows(ngrams.offsets.astype(np.uint64), numbers.astype(np.uint32), weights)


def looked_up(places: Places, likeness: float) -> Matches:
    """Match each asked term with the known one at its place, or with none for -1."""
    asked = np.flatnonzero(places >= 0)
    return asked, places[asked], np.full(len(asked), likeness, np.float32)


class NearTerms:
    """A vocabulary, indexed by its n-grams, whose weights are those of any `first` vocabulary."""

    def __init__(self, vocabulary: Vocabulary, has_names: bool, first: "NearTerms | None") -> None:
        self.hashes, has_variants = pd.Index(vocabulary.hashes), vocabulary.has_variants()
        self._names = NameIndex(vocabulary.strings(has_variants), in_prose=not has_names)
        self._varying, self._has_names = np.flatnonzero(has_variants), has_names
        ngrams = _ngrams_of(vocabulary, has_variants)
        numbers, hashes = pd.factorize(ngrams.hashes, size_hint=len(self.hashes))
        self._ngrams = pd.Index(hashes)
        # The last place stands for every n-gram that the vocabulary lacks.
        n_terms = np.bincount(numbers, minlength=len(hashes) + 1)
        rarity = np.log((len(self.hashes) + 2) / (n_terms + 1))
        weights = np.where(n_terms > _MOST_TERMS_PER_NGRAM, 0, rarity).astype(np.float32)
        self._weighed: Any = first._weighed if first else (self._ngrams, weights)
        weights = self._weights_of(hashes) if first else weights
        values = _unit_vectors(ngrams, numbers, weights[numbers]).values
        shape = len(self.hashes), len(n_terms)
        vectors = sparse.csr_array((values, numbers, ngrams.offsets), shape)
        vectors.eliminate_zeros()
        self._terms_by_ngram = SparseRows.of(vectors.T.tocsr())

    def _weights_of(self, hashes: Any) -> Any:
        ngrams, weights = self._weighed
        return weights[ngrams.get_indexer(hashes)]

    def _by_ngrams(self, ngrams: Ngrams) -> Matches:
        numbers = self._ngrams.get_indexer(ngrams.hashes) % (len(self._ngrams) + 1)
        asked = _unit_vectors(ngrams, numbers, self._weights_of(ngrams.hashes))
        shape = len(asked.offsets) - 1, _MOST_NEAR_TERMS
        nearest, cosines = np.zeros(shape, np.int32), np.full(shape, _LEAST_COSINE, np.float32)

        def fill(rows: slice) -> None:
            some, known = asked._replace(offsets=asked.offsets[rows.start :]), self._terms_by_ngram
            _keep_nearest(some, known, len(self.hashes), nearest[rows], cosines[rows])

        map_chunks(fill, spans(0, len(nearest), _TERMS_PER_CHUNK))
        is_near = cosines > _LEAST_COSINE
        likeness = np.minimum((cosines[is_near] - _LEAST_COSINE) / (1 - _LEAST_COSINE), 1)
        return is_near.nonzero()[0], nearest[is_near].astype(np.int64), likeness

    def match(self, asked: Vocabulary, is_known: NDArray[np.bool_]) -> tuple[Matches, Matches]:
        """Return the terms that each asked one may mean, and others that a name could stand for."""
        # A code that the corpus holds means itself, and not the next one in the catalogue.
        has_variants = asked.has_variants()
        alike = self._by_ngrams(_ngrams_of(asked, has_variants & ~(asked.has_digit() & is_known)))
        # In prose, a word that the corpus holds is no slip. A name may be one all the same.
        may_slip = ~is_known[has_variants] | self._has_names
        rows, columns, ways = self._names.find(asked.strings(has_variants), may_slip)
        named = np.flatnonzero(has_variants)[rows], self._varying[columns], _LIKENESS_BY_WAY[ways]
        is_meant = (ways >= SLIP) & ~is_known[named[0]]
        same = looked_up(self.hashes.get_indexer(asked.hashes), 1)
        return strongest(same, alike, [column[is_meant] for column in named]), named


def strongest(*matches: Any) -> Matches:
    """Keep the highest likeness of each pair, in the order of the asked terms."""
    asked, known, likeness = map(np.concatenate, zip(*matches, strict=True))
    order = np.argsort(-likeness)
    kept = order[np.unique((asked << 32 | known)[order], return_index=True)[1]]
    return asked[kept], known[kept], likeness[kept]
