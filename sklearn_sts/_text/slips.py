"""The one matcher of near spellings.

A slip adds, drops or changes a letter, or exchanges two. Words that are one slip apart become
equal when each loses at most one letter, so they share a key and no word meets every other.
"""

import numpy as np
from numpy.typing import NDArray
from rapidfuzz.distance import OSA
from rapidfuzz.process import cpdist

from sklearn_sts._text.folding import END, SYMBOL, Codes, Places, ranges, to_strings
from sklearn_sts._text.hashing import Hashes

# A longer run of letters was not typed as one word.
MAX_LETTERS = 30

# A key is a polynomial in the letters, so running sums give the keys of all the shortened words.
_BASE = 0x9E3779B97F4A7C15
_INVERSE = np.uint64(pow(_BASE, -1, 1 << 64))
# The index keeps a word's number in place of the low bits of each of its keys.
_WORD_MASK = np.uint64((1 << 26) - 1)


def _slip_keys(codes: Codes) -> Hashes:
    """Return, at each letter, the key of its word without it; and just after a word, its own.

    Whatever is not a letter or a digit ends a word, and the last code must be such a one.
    """
    ends = np.flatnonzero(codes >= SYMBOL)
    sizes = np.diff(ends, prepend=-1)
    powers = np.cumprod(np.full(sizes.max(initial=0), _BASE, np.uint64))
    terms = powers.take(ranges(np.zeros_like(sizes), sizes))
    terms *= codes
    terms[ends] = 0
    sums: Hashes = np.cumsum(terms, dtype=np.uint64)
    # The letters before the dropped one keep their powers, and those after it each lose one.
    starts_and_ends = sums[ends] * _INVERSE - np.append(np.uint64(0), sums[ends])[:-1]
    sums *= np.uint64((1 - int(_INVERSE)) % (1 << 64))
    sums -= terms
    sums += np.repeat(starts_and_ends, sizes)
    return sums


def _keys_of(codes: Codes, is_chosen: NDArray[np.bool_]) -> Hashes:
    """Return the distinct keys of the chosen words in order, each with its word's number."""
    sizes = np.diff(np.flatnonzero(codes == END), prepend=-1)
    is_chosen = is_chosen & (sizes <= MAX_LETTERS + 1)
    words = np.repeat(np.flatnonzero(is_chosen).astype(np.uint64), sizes[is_chosen])
    return np.sort(_slip_keys(codes[np.repeat(is_chosen, sizes)]) & ~_WORD_MASK | words)


class SlipIndex:
    """The chosen ones among folded words, which are each closed by `END`."""

    def __init__(self, codes: Codes, is_chosen: NDArray[np.bool_]) -> None:
        self._keys = _keys_of(codes, is_chosen)
        self._codes, self._starts = codes, np.flatnonzero(np.append(True, codes == END))

    def find(self, codes: Codes, is_chosen: NDArray[np.bool_]) -> tuple[Places, Places]:
        """Return the numbers of each asked word and known word that are within one slip."""
        keys = _keys_of(codes, is_chosen)
        firsts = np.searchsorted(self._keys, keys & ~_WORD_MASK)
        ends = np.searchsorted(self._keys, keys | _WORD_MASK, "right")
        if (firsts == ends).all():  # As is usual for one text; it saves a quarter of the time.
            return firsts[:0], ends[:0]
        asked = np.repeat(keys & _WORD_MASK, ends - firsts).astype(np.int64)
        known = (self._keys[ranges(firsts, ends)] & _WORD_MASK).astype(np.int64)
        asked, known = np.divmod(np.unique(asked * len(self._starts) + known), len(self._starts))
        words = np.array(to_strings(codes), object)[asked]
        others = to_strings(self._codes[ranges(self._starts[known], self._starts[known + 1])])
        is_near = cpdist(words, others, scorer=OSA.distance, score_cutoff=1).ravel() <= 1
        return asked[is_near], known[is_near]
