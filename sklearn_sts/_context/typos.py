"""Reading a misspelt word as the word that was meant.

A word that the table lacks falls into pieces, and the pieces of "pasword" say little about
passwords. So such a word is replaced by the most frequent entry that is one slip away.
"""

import functools

import numpy as np
from rapidfuzz.distance import Hamming, Postfix

from sklearn_sts._text.folding import END, Codes, ranges, to_strings
from sklearn_sts._text.slips import SlipIndex
from sklearn_sts._vectors.lookup import Tokens
from sklearn_sts._vectors.word_vectors import WordVectors

# Nearly every shorter string is one slip from some word, and longer ones are not typed by hand.
_MIN_LETTERS, _MAX_LETTERS = 5, 24
# An entry that the training text hardly held is no likelier than the unknown word itself.
_MIN_COUNT = 3
_HASH_SIGN = ord("#")


def _slip_order(word: str, entry: str) -> tuple[int, int, str]:
    """Rank equally frequent entries: by the slip's place, then by the typed letters it covers."""
    n_typed = Hamming.distance(word, entry) if len(word) == len(entry) else len(word) > len(entry)
    place = max(1, len(word) - Postfix.similarity(word, entry) - n_typed)
    return place, n_typed, entry[place] if len(entry) >= len(word) else ""


class Speller:
    """A table's entries. Entry i is spelt `letters[starts[i]:starts[i + 1] - 1]`."""

    def __init__(self, vectors: WordVectors) -> None:
        self.letters = letters = np.array(vectors.arrays.vocabulary)
        self.starts = np.append(0, np.flatnonzero(letters == 0) + 1)
        self._counts = np.zeros(len(vectors)) if vectors.counts is None else vectors.counts
        firsts = self.starts[:-1]
        # One more place, which is False, stands for every unknown token.
        self._continues = np.append(letters[firsts] == _HASH_SIGN, False)
        self._continues[:-1] &= letters.take(firsts + 1, mode="clip") == _HASH_SIGN
        is_other = ((letters < ord("a")) | (letters > ord("z"))) & (letters != 0)
        n_others = np.add.reduceat(is_other, firsts)
        self._is_plain = np.append(n_others == 2 * self._continues[:-1], False)

    @functools.cached_property
    def _frequent_words(self) -> SlipIndex:
        is_word = (self._is_plain & ~self._continues)[:-1]
        codes = np.where(self.letters, self.letters, np.uint32(END))
        return SlipIndex(codes, is_word & (self._counts >= _MIN_COUNT))

    def _meant(self, codes: Codes) -> dict[int, int]:
        """Return, by its place among some words, the likeliest entry for each that has one."""
        words = to_strings(codes)
        is_typed = np.array([_MIN_LETTERS <= len(word) <= _MAX_LETTERS for word in words], bool)
        ranked = []
        for place, row in np.transpose(self._frequent_words.find(codes, is_typed)).tolist():
            entry = self.letters[self.starts[row] : self.starts[row + 1] - 1].tobytes().decode()
            if entry[0] == words[place][0]:  # The first letter is trusted.
                ranked.append((-self._counts[row], _slip_order(words[place], entry), row, place))
        return {place: row for _, _, row, place in sorted(ranked, reverse=True)}

    def correct(self, tokens: Tokens) -> Tokens:
        """Return the tokens, with one entry for the pieces of each misspelt word."""
        opens = np.append(~self._continues.take(tokens.ids, mode="clip"), True)
        if opens.all():
            return tokens
        opens[tokens.offsets] = True
        bounds, is_plain = np.flatnonzero(opens), self._is_plain.take(tokens.ids, mode="clip")
        is_split = np.logical_and.reduceat(is_plain, bounds[:-1]) & (np.diff(bounds) > 1)
        firsts, ends = bounds[:-1][is_split], bounds[1:][is_split]
        places = ranges(firsts, ends)
        rows = tokens.ids[places]
        # Only a word's last piece keeps the NUL that closes it.
        stops = self.starts[rows + 1] - ~opens[places + 1]
        letters = self.letters[ranges(self.starts[rows] + 2 * self._continues[rows], stops)]
        ids, keep = tokens.ids.copy(), np.ones(len(tokens.ids), np.bool_)
        for word, row in self._meant(np.where(letters, letters, np.uint32(END))).items():
            ids[firsts[word]], keep[firsts[word] + 1 : ends[word]] = row, False
        return Tokens(ids, tokens.offsets).select(keep)
