"""Finding the terms of a corpus that are spelt like a query's.

This stands in for a stemmer and a spelling checker, in any language. Comparing the vocabulary's
spellings, and not those of whole texts, keeps the index about as small as one of words alone.
"""

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from scipy import sparse

from sklearn_sts._core.batching import spans
from sklearn_sts._core.jit import kernel
from sklearn_sts._core.threads import map_chunks
from sklearn_sts._index.sparse_rows import SparseRows
from sklearn_sts._text.folding import END
from sklearn_sts._text.ngrams import Ngrams, hash_ngrams
from sklearn_sts._text.slips import SlipIndex
from sklearn_sts._text.terms import Vocabulary
from sklearn_sts._vectors.pooling import Floats

# Below this cosine of their n-grams, two words seldom share more than an ending.
_LEAST_COSINE = 0.25
# An n-gram in more terms says little, and would take most of the time.
_MOST_TERMS_PER_NGRAM = 1000
# Enough for the inflections and compounds of a word.
_MOST_NEAR_TERMS = 32
_TERMS_PER_CHUNK = 1024
# One slip spoils most n-grams of a short word. Nearly any shorter string is one slip from another.
_SLIP_LIKENESS, _FEWEST_LETTERS = 0.5, 4


def _has_variants(vocabulary: Vocabulary) -> NDArray[np.bool_]:
    """Tell which terms can be spelt in other ways. "for" is no form of "forgot"."""
    return vocabulary.is_word() & ~vocabulary.is_function_word()


def _may_hold_slip(vocabulary: Vocabulary) -> NDArray[np.bool_]:
    is_long = np.diff(vocabulary.offsets()) > _FEWEST_LETTERS
    return _has_variants(vocabulary) & ~vocabulary.has_digit() & is_long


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


class NearTerms:
    """A vocabulary, indexed by its character n-grams and by its slips."""

    def __init__(self, vocabulary: Vocabulary) -> None:
        self._terms = pd.Index(vocabulary.hashes)
        self._slips = SlipIndex(vocabulary.codes, _may_hold_slip(vocabulary))
        ngrams = _ngrams_of(vocabulary, _has_variants(vocabulary))
        numbers, hashes = pd.factorize(ngrams.hashes, size_hint=len(self._terms))
        self._ngrams = pd.Index(hashes)
        # The last place stands for every n-gram that the vocabulary lacks.
        n_terms = np.bincount(numbers, minlength=len(hashes) + 1)
        rarity = np.log((len(self._terms) + 2) / (n_terms + 1))
        self._weights = np.where(n_terms > _MOST_TERMS_PER_NGRAM, 0, rarity).astype(np.float32)
        self._terms_by_ngram = SparseRows.of(self._vectors(ngrams, numbers).T.tocsr())

    def _vectors(self, ngrams: Ngrams, numbers: NDArray[np.intp]) -> sparse.csr_array:
        """Return the weights of each term's n-grams, scaled to a length of 1."""
        values, sizes = self._weights[numbers], np.diff(ngrams.offsets)
        squares = np.add.reduceat(np.append(values**2, np.float32(0)), ngrams.offsets[:-1])
        values /= np.repeat(np.sqrt(squares + np.float32(1e-30)), sizes)
        shape = len(sizes), len(self._weights)
        vectors = sparse.csr_array((values, numbers, ngrams.offsets), shape)
        vectors.eliminate_zeros()
        return vectors

    def _alike(self, vectors: sparse.csr_array) -> sparse.csr_array:
        shape = vectors.shape[0], _MOST_NEAR_TERMS
        nearest, cosines = np.zeros(shape, np.int32), np.full(shape, _LEAST_COSINE, np.float32)
        _keep_nearest(
            SparseRows.of(vectors), self._terms_by_ngram, len(self._terms), nearest, cosines
        )
        likeness = np.minimum((cosines - _LEAST_COSINE) / (1 - _LEAST_COSINE), 1)
        offsets = _MOST_NEAR_TERMS * np.arange(len(nearest) + 1)
        near = sparse.csr_array(
            (likeness.ravel(), nearest.ravel(), offsets), (len(nearest), len(self._terms))
        )
        near.eliminate_zeros()
        return near

    def match(self, asked: Vocabulary) -> sparse.csr_array:
        """Return how alike each asked term is to each known one, from 0 to 1 for the same term."""
        same = self._terms.get_indexer(asked.hashes)
        # A known code means itself, and not the next one in the catalogue.
        is_known_code = asked.has_digit() & (same >= 0)
        ngrams = _ngrams_of(asked, _has_variants(asked) & ~is_known_code)
        numbers = self._ngrams.get_indexer(ngrams.hashes)
        vectors = self._vectors(ngrams, np.where(numbers < 0, len(self._ngrams), numbers))
        chunks = spans(0, len(same), _TERMS_PER_CHUNK) or [slice(0, 0)]
        near = sparse.vstack(map_chunks(lambda rows: self._alike(vectors[rows]), chunks), "csr")
        known = np.flatnonzero(same >= 0)
        misspelt, meant = self._slips.find(asked.codes, _may_hold_slip(asked) & (same < 0))
        likeness = np.repeat(np.array([1, _SLIP_LIKENESS], np.float32), [len(known), len(meant)])
        places = np.append(known, misspelt), np.append(same[known], meant)
        return near.maximum(sparse.csr_array((likeness, places), near.shape))
