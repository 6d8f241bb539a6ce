"""The one matcher of names: the ways in which people write the same word differently."""

import bisect
import functools
import itertools
import re
from collections import defaultdict
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from rapidfuzz.distance import OSA, LCSseq, Prefix
from rapidfuzz.process import cpdist

from sklearn_sts._core.paths import BUNDLED
from sklearn_sts._text.folding import Codes, Places, fold
from sklearn_sts._text.slips import MAX_LETTERS, SlipIndex
from sklearn_sts._text.terms import FUNCTION_TERMS, count_terms

# The ways to match, from the weakest. As in "r" for "rachel", "cov" for "coventry", "svcs" for
# "services", "wevb" for "webb", "bill" for "william", "ii" for "2", and "lodz" for "łódź".
INITIAL, START, ABBREVIATION, SLIP, NICKNAME, NUMERAL, SAME = range(1, 8)
NICKNAMES = BUNDLED / "nicknames.tsv"

# Folding puts an accent after its letter, but a stroke or a ligature stays.
_PLAIN_LETTERS = str.maketrans(
    dict.fromkeys(map(chr, range(0x300, 0x370)))
    | dict(zip("łøđðħŧəæœþ", [*"loddhte", "ae", "oe", "th"], strict=True))
)
_ROMAN_NUMERALS = {
    tens + units: 10 * n_tens + n_units
    for n_tens, tens in enumerate(["", "x", "xx", "xxx", "xl"])
    for n_units, units in enumerate(["", "i", "ii", "iii", "iv", "v", "vi", "vii", "viii", "ix"])
    if tens + units
}
# "blvd" has no vowel after its first letter, and "dept" none after its second.
_is_short_form = re.compile(r"[a-z]([b-df-hj-np-tv-xz]{1,4}|[a-z][b-df-hj-np-tv-xz]{2})").fullmatch
_MOST_KEPT_BY_ABBREVIATION = 0.65
# A shorter string is one slip from too many others, and a shorter number starts too many.
_FEWEST_LETTERS = 3


@functools.cache
def listed_forms() -> dict[str, dict[str, int]]:
    """Return the words that each nickname, full name or numeral can stand for, and in which way."""
    lines = NICKNAMES.read_text(encoding="utf-8").splitlines()
    pairs = [(name, other, NICKNAME) for name, other in map(str.split, lines)]
    for roman, number in _ROMAN_NUMERALS.items():
        pairs += [(roman, f"{number}{end}", NUMERAL) for end in ("", "st", "nd", "rd", "th")]
    listed: dict[str, dict[str, int]] = defaultdict(dict)
    for word, other, way in pairs:
        listed[word][other] = listed[other][word] = way
    return dict(listed)


def plain_letters(words: Sequence[str]) -> list[str]:
    """Write folded words without accents, strokes or ligatures."""
    return [word if word.isascii() else word.translate(_PLAIN_LETTERS) for word in words]


def name_words(texts: list[str]) -> tuple[Places, Places, list[str], NDArray[np.bool_]]:
    """Return the texts' offsets, the number of each word in order, and the distinct plain words.

    Last comes whether each word in order stands in parentheses.
    "K. T. R." and "O'Brien" are one word each, and "Wi-Fi" is two.
    """
    counts, vocabulary = count_terms(texts, as_names=True)
    numbers, words = pd.factorize(np.array(plain_letters(vocabulary.strings()), object))
    return counts.indptr.astype(np.int64), numbers[counts.indices], words.tolist(), counts.data < 1


def acronym(words: Sequence[str]) -> str:
    """Return the first letters of some plain words, without "of" and the like."""
    return "".join(word[0] for word in words if word.isalpha() and word not in FUNCTION_TERMS)


def ways_to_match(words: Sequence[str], others: Sequence[str]) -> NDArray[np.uint8]:
    """Return the strongest way in which each plain word matches the one beside it, or 0."""

    def both(function: Callable[[str], Any], kind: type) -> Any:
        return np.array([np.fromiter(map(function, side), kind) for side in (words, others)])

    def compared(scorer: Any) -> Any:
        return cpdist(words, others, scorer=scorer).ravel()

    sizes, is_letters = both(len, int), both(str.isalpha, bool)
    short, long, slips = sizes.min(axis=0), sizes.max(axis=0), compared(OSA.distance)
    shorter, shared = (sizes.argmin(axis=0), np.arange(len(short))), compared(Prefix.similarity)
    ways = np.zeros(len(words), np.uint8)
    ways[(shared == short) & (is_letters[shorter] | (short >= _FEWEST_LETTERS))] = START
    ways[(ways == START) & (short == 1)] = INITIAL
    is_within = (compared(LCSseq.similarity) == short) & (shared > 0) & is_letters.all(axis=0)
    for pair in np.flatnonzero(is_within & (short <= _MOST_KEPT_BY_ABBREVIATION * long)).tolist():
        word, other = sorted((words[pair], others[pair]), key=len)
        if word[-1] == other[-1] and _is_short_form(word) and not _is_short_form(other):
            ways[pair] = ABBREVIATION
    # Two words of three letters are as often two acronyms, or "Jim" and "Tim".
    ways[(slips == 1) & (long > _FEWEST_LETTERS) & is_letters.all(axis=0)] = SLIP
    for pair in np.flatnonzero(both(listed_forms().__contains__, bool).all(axis=0)).tolist():
        ways[pair] = listed_forms()[words[pair]].get(others[pair], ways[pair])
    ways[slips == 0] = SAME
    return ways


def _for_slips(words: list[str]) -> tuple[Codes, NDArray[np.bool_]]:
    is_long = np.fromiter(map(len, words), int) >= _FEWEST_LETTERS
    return fold(words, strip_accents=False), is_long & np.fromiter(map(str.isalpha, words), bool)


class NameIndex:
    """Distinct folded words, in which to find matches without comparing every pair.

    `in_prose`, no initial, start or abbreviation matches, and "I", "V" and "X" are no numerals.
    """

    def __init__(self, words: list[str], *, in_prose: bool = False) -> None:
        self._words, self._in_prose = plain_letters(words), in_prose
        self._numbers = dict(zip(words, range(len(words)), strict=True))
        self._accented, self._by_ends = defaultdict(list), defaultdict(list)
        for word in itertools.filterfalse(str.isascii, words):
            self._accented[word.translate(_PLAIN_LETTERS)].append(word)
        self._slips = SlipIndex(*_for_slips(self._words))
        self._sorted = [] if in_prose else sorted(self._words)
        for word in filter(str.isalpha, self._sorted):  # An abbreviation keeps these two letters.
            self._by_ends[word[0] + word[-1], not _is_short_form(word)].append(word)

    def _candidates(self, word: str) -> list[str]:
        listed = listed_forms().get(word, ())
        if self._in_prose:
            return [word, *(other for other in listed if {word, other}.isdisjoint("ivx"))]
        first, end = (bisect.bisect(self._sorted, word + last) for last in ("", "\U0010ffff"))
        starts = itertools.accumulate(word[:MAX_LETTERS])
        abbreviations = self._by_ends.get((word[:1] + word[-1:], bool(_is_short_form(word))), ())
        return [word, *listed, *self._sorted[first:end], *starts, *abbreviations]

    def find(self, words: list[str], may_slip: Any = True) -> tuple[Places, Places, Any]:
        """Return the numbers of each asked and known word that match, and the way.

        A word's match with itself may be left out.
        """
        plain = plain_letters(words)
        pairs = {
            (place, self._numbers[spelling])
            for place, word in enumerate(plain)
            for other in self._candidates(word)
            for spelling in (other, *self._accented.get(other, ()))
            if spelling in self._numbers and spelling != words[place]
        }
        if np.any(may_slip):
            codes, is_letters = _for_slips(plain)
            pairs.update(zip(*self._slips.find(codes, is_letters & may_slip), strict=True))
        asked, known = np.array(list(pairs), np.int64).reshape(-1, 2).T
        if not pairs:  # As is usual for one query.
            return asked, known, known
        ways = ways_to_match([plain[at] for at in asked], [self._words[at] for at in known])
        return asked[ways > 0], known[ways > 0], ways[ways > 0]
