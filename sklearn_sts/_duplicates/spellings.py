"""Common English words, with those other spellings of them that need no guess."""

import functools
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from sklearn_sts._core.paths import BUNDLED
from sklearn_sts._text.hashing import SEED, Hashes, extend

# `resources/build_spelling.py` writes it.
WORD_LISTS = BUNDLED / "spelling.npz"
# The flags of a spelling. A mixed-case one is a name such as "PayPal", and not an id.
KNOWN, MISSPELT, BRITISH, MAY_BE_NAME, MIXED_CASE = (1 << bit for bit in range(5))


class WordMap(NamedTuple):
    """A value, or a row of them, for each of some hashes, which are sorted, and 0 for any other."""

    hashes: Hashes
    values: NDArray[Any]

    @classmethod
    def of(cls, hashes: Hashes, values: NDArray[Any]) -> "WordMap":
        order = hashes.argsort()
        return cls(hashes[order], values[order])

    def get(self, hashes: Hashes) -> NDArray[Any]:
        places = self.hashes[:-1].searchsorted(hashes)
        return (self.values.take(places, axis=0).T * (self.hashes[places] == hashes)).T


def _hash_letters(letters: NDArray[np.uint8], lengths: NDArray[Any]) -> Hashes:
    """Do as `hash_words` with no kernel, for words that are columns of ASCII, longest first."""
    hashes: Any = np.full(len(lengths), SEED)
    for at, n_words in enumerate(np.searchsorted(-lengths, -np.arange(len(letters)))):
        codes: Any = letters[at, :n_words].astype(np.uint64)
        hashes[:n_words] = extend(hashes[:n_words], codes)
    return hashes


@functools.cache
def _word_lists() -> tuple[WordMap, Hashes, NDArray[np.uint8]]:
    """Return a number from 1 for each spelling, and by those its word and its flags."""
    with np.load(WORD_LISTS) as arrays:
        words, steps, flags, swaps = (arrays[name] for name in ("words", "steps", "flags", "swaps"))
    lengths = np.strings.str_len(words).astype(np.int8)
    rows = np.argsort(-lengths, kind="stable")
    letters, lengths = words[rows].view(np.uint8).reshape(len(rows), -1).T.copy(), lengths[rows]
    hashes, numbers = [_hash_letters(letters, lengths)], [rows + 1]
    # Bit i of `swaps` allows the exchange of letters i and i + 1. Listing those would take 2 MB.
    for at in range(len(letters) - 1):
        chosen = np.flatnonzero(swaps[rows] & (1 << at))
        slips = letters.take(chosen, axis=1)
        slips[[at, at + 1]] = slips[[at + 1, at]]
        hashes.append(_hash_letters(slips, lengths[chosen]))
        numbers.append(rows[chosen] + 1 + len(rows))
    meant = hashes[0][rows.argsort()][np.arange(len(rows)) + steps]
    return (
        WordMap.of(np.concatenate(hashes), np.concatenate(numbers, dtype=np.int32)),
        np.concatenate([np.zeros(1, np.uint64), meant, meant]),
        np.concatenate([np.zeros(1, np.uint8), flags | KNOWN, flags | KNOWN | MISSPELT]),
    )


def respell(hashes: Hashes) -> tuple[Hashes, NDArray[np.uint8]]:
    """Return each word in its right, American spelling, and the flags of the one that it has."""
    spellings, meant, flags = _word_lists()
    numbers = spellings.get(hashes)
    return np.where(numbers > 0, meant[numbers], hashes), flags[numbers]
