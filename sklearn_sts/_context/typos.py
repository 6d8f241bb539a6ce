"""Reading a misspelt word as the word that was meant.

A word that the table lacks falls into pieces, and the pieces of "pasword" say little about
passwords. So such a word is replaced by the most frequent entry that is one slip away.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from sklearn_sts._core.jit import kernel, subroutine
from sklearn_sts._text.folding import fold_joined
from sklearn_sts._text.hashing import SEED, Hashes, extend, find, hash_whole, index_rows
from sklearn_sts._vectors.lookup import Tokens
from sklearn_sts._vectors.word_vectors import WordVectors

# Nearly every shorter string is one slip from some word, and longer ones are not typed by hand.
_MIN_LETTERS, _MAX_LETTERS = 5, 24
# An entry that the training text hardly held is no likelier than the unknown word itself.
_MIN_COUNT = 3
_A, _Z, _HASH_SIGN = map(ord, "az#")
_NO_LETTER = 0


class Speller(NamedTuple):
    """Entry i is spelt `letters[starts[i]:starts[i + 1] - 1]`; `table` holds the frequent ones."""

    letters: NDArray[np.uint8]
    starts: NDArray[np.int64]
    table: Hashes
    counts: NDArray[np.float64]

    @classmethod
    def of(cls, vectors: WordVectors) -> "Speller":
        letters = vectors.arrays.vocabulary
        counts = np.zeros(len(vectors)) if vectors.counts is None else vectors.counts
        codes = fold_joined(letters.tobytes().decode(), strip_accents=False)
        frequent = np.flatnonzero(counts >= _MIN_COUNT)
        table = index_rows(hash_whole(codes, len(vectors))[frequent], frequent)
        starts = np.concatenate([[0], np.flatnonzero(letters == 0) + 1])
        return cls(np.array(letters), starts, table, np.array(counts))

    def correct(self, tokens: Tokens) -> Tokens:
        """Return the tokens, with one entry for the pieces of each misspelt word."""
        return Tokens(*_correct(tokens.ids, tokens.offsets, *self))


@subroutine
def _find_edited(
    table: Hashes, state: np.uint64, first: int, second: int, rest: NDArray[np.int64]
) -> int:
    """Look up the start of a word (as its hash), followed by up to two letters and the rest."""
    if first != _NO_LETTER:
        state = extend(state, first)
    if second != _NO_LETTER:
        state = extend(state, second)
    for letter in rest:
        state = extend(state, letter)
    return find(table, state)


@subroutine
def _likeliest_neighbour(
    word: NDArray[np.int64], table: Hashes, counts: NDArray[np.float64]
) -> int:
    """Return the most frequent entry one slip from a word, or -1. The first letter is trusted."""
    best, start = -1, extend(SEED, word[0])
    for at in range(1, len(word) + 1):
        # Step `skipped` letters over the word, and write `letter` in their place.
        for skipped in range(min(3, len(word) - at + 1)):
            for letter in range(_A - 1, _Z + 1):
                first, second = letter if letter >= _A else _NO_LETTER, _NO_LETTER
                if skipped == 2:  # The only slip over two letters is to swap them.
                    if letter != word[at + 1]:
                        continue
                    second = word[at]
                row = _find_edited(table, start, first, second, word[at + skipped :])
                if row >= 0 and (best < 0 or counts[row] > counts[best]):
                    best = row
        if at < len(word):
            start = extend(start, word[at])
    return best


@subroutine
def _continues_word(row: int, letters: NDArray[np.uint8], starts: NDArray[np.int64]) -> bool:
    is_entry = row < len(starts) - 1
    return bool(is_entry and letters[starts[row]] == letters[starts[row] + 1] == _HASH_SIGN)


@kernel
def _correct(
    ids: NDArray[np.int32],
    offsets: NDArray[np.int64],
    letters: NDArray[np.uint8],
    starts: NDArray[np.int64],
    table: Hashes,
    counts: NDArray[np.float64],
) -> tuple[NDArray[np.int32], NDArray[np.int64]]:
    new_ids, new_offsets = np.empty_like(ids), np.empty_like(offsets)
    word = np.empty(_MAX_LETTERS, dtype=np.int64)
    new_offsets[0] = size = 0
    for text in range(len(offsets) - 1):
        first = offsets[text]
        while first < offsets[text + 1]:
            end = first + 1
            while end < offsets[text + 1] and _continues_word(ids[end], letters, starts):
                end += 1
            length, is_plain = 0, end > first + 1 and ids[first] < len(counts)
            if is_plain:
                for piece in ids[first:end]:
                    for letter in letters[starts[piece] : starts[piece + 1] - 1]:
                        if _A <= letter <= _Z and length < _MAX_LETTERS:
                            word[length] = letter
                            length += 1
                        elif letter != _HASH_SIGN:
                            is_plain = False
            meant = -1
            if is_plain and length >= _MIN_LETTERS:
                meant = _likeliest_neighbour(word[:length], table, counts)
            if meant >= 0:
                new_ids[size] = meant
                size += 1
            else:
                for piece in ids[first:end]:
                    new_ids[size] = piece
                    size += 1
            first = end
        new_offsets[text + 1] = size
    return new_ids[:size], new_offsets
