"""Unicode folding: one form for every way of typing the same text.

Texts become one array of code points, each tagged with its kind, and each text is closed by
`END`. Folding a character is worked out in Python the first time it is seen, then looked up.
"""

import functools
import os
import string
import threading
import unicodedata
from collections.abc import Sequence
from typing import TypeAlias

import numpy as np
from numpy.typing import NDArray

from sklearn_sts._core.jit import kernel, subroutine

Codes: TypeAlias = NDArray[np.uint32]
Places: TypeAlias = NDArray[np.int64]

# Bits 0-20 hold the code point, 21-28 its combining class, 29-31 its kind.
POINT_MASK = (1 << 21) - 1
_KIND_SHIFT = 29
# A symbol, such as an ideograph or an emoji, is a word by itself.
LETTER, DIGIT, SYMBOL, PUNCTUATION, SPACE, END, _EXPANSION, _UNSEEN = (
    kind << _KIND_SHIFT for kind in range(8)
)
_CLASS_SHIFT = 21
_CLASS_MASK = 255 << _CLASS_SHIFT
# Unicode's "stream-safe" limit on marks in a row, which keeps their sorting linear in time.
_MAX_MARKS = 30

_PLAIN_PUNCTUATION = str.maketrans(
    dict.fromkeys("\u2018\u2019\u201a\u201b\u2032\u02bc\u00b4", "'")
    | dict.fromkeys("\u201c\u201d\u201e\u201f\u2033\u00ab\u00bb", '"')
    | dict.fromkeys("\u2010\u2011\u2012\u2013\u2014\u2015\u2212", "-")
)
_IDEOGRAPHS = ((0x3400, 0x4DBF), (0x4E00, 0x9FFF), (0xF900, 0xFAFF), (0x20000, 0x323AF))
_PICTOGRAPHS = ((0x2600, 0x27BF), (0x2B00, 0x2BFF), (0x1F000, 0x1FAFF))
# Thai and Lao, Myanmar, Khmer, and kana, which are written without spaces as ideographs are.
_UNSPACED = ((0x0E00, 0x0EFF), (0x1000, 0x109F), (0x1780, 0x17FF), (0x3040, 0x30FF))
_VARIATION_SELECTORS = ((0xFE00, 0xFE0F), (0xE0100, 0xE01EF))
# Unicode's compatibility forms would lower these, and so turn 10² into 102.
_SUPERSCRIPTS = ((0xB2, 0xB3), (0xB9, 0xB9), (0x2070, 0x207F))

_FIRST_ACCENT, _LAST_ACCENT, _LAST_LATIN_LETTER = 0x300, 0x36F, 0x24F
_VOWELS = tuple(map(ord, "aeiouy"))
_MAX_SHORT_WORD = 3


def _within(character: str, ranges: Sequence[tuple[int, int]]) -> bool:
    return any(first <= ord(character) <= last for first, last in ranges)


@subroutine
def is_digit(code: int) -> bool:
    """Tell whether a folded character is a digit, in any script."""
    return DIGIT <= code < SYMBOL


@subroutine
def in_unspaced_script(code: int) -> bool:
    """Tell whether a folded character is of Thai, kana or the like; ideographs are not."""
    point = code & POINT_MASK
    if point >= _UNSPACED[0][0] and code < PUNCTUATION:
        for first, last in _UNSPACED:
            if first <= point <= last:
                return True
    return False


def is_ideograph(character: str) -> bool:
    return _within(character, _IDEOGRAPHS)


def _tagged(character: str) -> int:
    category = unicodedata.category(character)
    if character.isspace():
        return SPACE | ord(" ")
    if category[0] == "P" or character in string.punctuation:
        return PUNCTUATION | ord(character)
    if _within(character, _IDEOGRAPHS + _PICTOGRAPHS):
        return SYMBOL | ord(character)
    kind = DIGIT if category == "Nd" else LETTER
    return kind | unicodedata.combining(character) << _CLASS_SHIFT | ord(character)


def _is_mark(code: int) -> bool:
    return bool(code & _CLASS_MASK) or _FIRST_ACCENT <= code & POINT_MASK <= _LAST_ACCENT


def _is_invisible(character: str) -> bool:
    is_control = unicodedata.category(character) in {"Cc", "Cf", "Cs", "Co"}
    return not character.isspace() and (
        is_control or character == "\ufffd" or _within(character, _VARIATION_SELECTORS)
    )


def _fold_character(character: str) -> list[int]:
    if _within(character, _SUPERSCRIPTS):
        return [_tagged(character)]
    folded = unicodedata.normalize("NFD", character).translate(_PLAIN_PUNCTUATION)
    folded = unicodedata.normalize("NFKD", folded).casefold().upper().casefold()
    folded = unicodedata.normalize("NFKD", folded).translate(_PLAIN_PUNCTUATION)
    return [_tagged(part) for part in folded if not _is_invisible(part)]


@functools.lru_cache(maxsize=4096)
def plain_character(character: str) -> str:
    """Return a character as the grammar of numbers reads it: in ASCII if it can be, in its case."""
    if character.isspace() or _is_invisible(character):
        return " " * character.isspace()
    if character.isdecimal():
        return str(int(character))
    if _within(character, _IDEOGRAPHS + _UNSPACED):
        return "|"  # These need no space to end a number.
    if _within(character, _SUPERSCRIPTS) or len(character.lower()) > 1:
        return "_"
    plain = unicodedata.normalize("NFKC", character).translate(_PLAIN_PUNCTUATION)
    return " " + plain.replace("\u2044", "/") if "\u2044" in plain else plain  # "1½" is "1 1/2".


@subroutine
def _is_accent(code: int) -> bool:
    return _FIRST_ACCENT <= code & POINT_MASK <= _LAST_ACCENT


@subroutine
def _fold_plain(points: Codes, position: int, table: Codes, codes: Codes, size: int) -> int:
    """Fold characters up to the next that is more or less than one code; return their number."""
    for count in range(len(points) - position):
        # Here and in other hot loops, an unsigned index spares numba's check for negative ones.
        entry = np.uint32(table[points[np.uint64(position + count)]] ^ np.uint32(_UNSEEN))
        if entry >= _EXPANSION:
            return count
        codes[np.uint64(size + count)] = entry
    return len(points) - position


@kernel
def _fold_codes(
    points: Codes, table: Codes, expansions: Codes, strip_accents: bool
) -> tuple[Codes, int]:
    """Return the codes, and how many of them are `END`; or -1 if the table lacks a character."""
    codes, has_accents = np.empty(len(points) + len(points) // 4 + 1, np.uint32), False
    position = size = len(points) * 0  # A literal 0 would compile the subroutine twice.
    while True:
        n_plain = _fold_plain(points, position, table, codes, size)
        position, size = position + n_plain, size + n_plain
        if position == len(points):
            break
        entry = table[points[position]] ^ np.uint32(_UNSEEN)
        if entry == _UNSEEN:
            return codes, -1
        first = entry & POINT_MASK
        count = (entry & _CLASS_MASK) >> _CLASS_SHIFT
        while size + count + len(points) - position > len(codes):
            codes = np.concatenate((codes, codes))
        for item in range(first, first + count):
            code = expansions[item]
            has_accents |= _is_accent(code)
            # Marks go in canonical order, however they were typed.
            place = size
            while (
                code & _CLASS_MASK
                and place > max(0, size - _MAX_MARKS)
                and codes[place - 1] & _CLASS_MASK > code & _CLASS_MASK
            ):
                codes[place] = codes[place - 1]
                place -= 1
            codes[place] = code
            size += 1
        position += 1
    n_ends = np.int32(0)
    for place in range(size):
        n_ends = np.int32(n_ends + np.int32(codes[np.uint64(place)] == np.uint32(END)))
    if has_accents and strip_accents:
        return _strip_accents(codes[:size]), int(n_ends)
    return codes[:size], int(n_ends)


@subroutine
def _can_spare_accents(codes: Codes, start: int, end: int) -> bool:
    """Tell whether a word is in Latin letters, and long enough to be itself without accents.

    "café" is "cafe". But accents are all that tells short words apart: "año" from "ano",
    "schön" from "schon", and the words of Vietnamese, which each have one syllable.
    """
    n_letters = n_syllables = 0
    follows_vowel = False
    for position in range(start, end):
        if _is_accent(codes[position]):
            continue
        point = codes[position] & POINT_MASK
        if point > _LAST_LATIN_LETTER:
            return False
        is_vowel = point in _VOWELS
        n_letters += 1
        n_syllables += is_vowel and not follows_vowel
        follows_vowel = is_vowel
    return n_letters > _MAX_SHORT_WORD and n_syllables > 1


@subroutine
def _strip_accents(codes: Codes) -> Codes:
    """Drop the accents that words can spare."""
    kept = np.empty_like(codes)
    size = word_end = 0
    strips = False
    for position in range(len(codes)):
        code = codes[np.uint64(position)]
        if _is_accent(code):
            if position >= word_end:
                word_start = word_end = position
                while word_start > 0 and codes[word_start - 1] < SYMBOL:
                    word_start -= 1
                while codes[word_end] < SYMBOL:
                    word_end += 1
                strips = _can_spare_accents(codes, word_start, word_end)
            if strips:
                continue
        kept[np.uint64(size)] = code
        size += 1
    return kept[:size]


def code_points(text: str) -> Codes:
    """Return the untagged code points of a string."""
    # On text with any curly quote or dash, this is over twice as fast as `str.encode`.
    return np.array([text]).view(np.uint32)[: len(text)]


class _Folder:
    """A table with an entry for each character: its code, or where in a list its codes are.

    The entry of an expansion holds the first place where a code has its point, and the number
    of codes where a code has its class.
    """

    def __init__(self) -> None:
        # Entries are stored XOR _UNSEEN, so that untouched zero pages mean "unseen".
        self._table = np.zeros(0x110000, dtype=np.uint32)
        self._expansions = np.zeros(1 << 18, dtype=np.uint32)
        self._n_expansions = 0
        self._table[0] = END ^ _UNSEEN
        self.reset_lock()
        self._learn(np.arange(128, dtype=np.uint32))

    def reset_lock(self) -> None:
        self._lock = threading.Lock()

    def _learn(self, points: Codes) -> None:
        with self._lock:
            for point in np.unique(points[self._table[points] == 0]).tolist():
                parts = _fold_character(chr(point))
                if len(parts) == 1 and not _is_mark(parts[0]):
                    entry = parts[0]
                else:
                    first = self._n_expansions
                    self._expansions[first : first + len(parts)] = parts
                    self._n_expansions += len(parts)
                    entry = _EXPANSION | len(parts) << _CLASS_SHIFT | first
                self._table[point] = entry ^ _UNSEEN

    def sizes(self, points: Codes) -> Places:
        """Return how many codes each of these characters, which were all seen, folds to."""
        entries = (self._table[points] ^ np.uint32(_UNSEEN)).astype(np.int64)
        return np.where(entries >= _EXPANSION, (entries & _CLASS_MASK) >> _CLASS_SHIFT, 1)

    def __call__(self, joined: str, strip_accents: bool) -> tuple[Codes, int]:
        points = code_points(joined)
        while (folded := _fold_codes(points, self._table, self._expansions, strip_accents))[1] < 0:
            self._learn(points)
        return folded


_FOLDER = _Folder()
if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=_FOLDER.reset_lock)


def fold_joined(joined: str, *, strip_accents: bool) -> Codes:
    """Fold texts that are each closed by a NUL character."""
    return _FOLDER(joined, strip_accents)[0]


def fold(texts: Sequence[str], *, strip_accents: bool) -> Codes:
    """Fold texts into one array of tagged code points."""
    codes, n_ends = _FOLDER("\0".join([*texts, ""]), strip_accents)
    if n_ends != len(texts):
        return fold([text.replace("\0", "") for text in texts], strip_accents=strip_accents)
    return codes


def ranges(starts: Places, ends: Places) -> Places:
    """Return every place from each start up to its end, in one array."""
    sizes = ends - starts
    places = np.repeat(ends - np.cumsum(sizes), sizes)
    return places + np.arange(len(places))


def unfold_spans(joined: str, starts: Places, ends: Places) -> tuple[Places, Places]:
    """Return where successive stretches of a text, folded with its accents, lie in the original."""
    points = code_points(joined)
    unusual = np.flatnonzero((points > ord("~")) | ((points < ord(" ")) & (points > 0)))
    sizes = _FOLDER.sizes(points[unusual])
    # The original is one place ahead from each dropped character on, and one behind from each
    # code but the first of an expansion.
    firsts = unusual + np.cumsum(sizes - 1) - (sizes - 1)
    turns = ranges(firsts + (sizes > 0), firsts + np.maximum(sizes, 1))
    shifts = np.append(0, np.cumsum(np.repeat(np.sign(1 - sizes), np.abs(sizes - 1))))

    def unfold(places: Places) -> Places:
        lengths = np.diff(np.searchsorted(places, turns), prepend=0, append=len(places))
        return places + np.repeat(shifts, lengths)

    return (unfold(starts), unfold(ends - 1) + 1) if len(turns) else (starts, ends)


def to_string(codes: Codes) -> str:
    """Turn tagged code points back into a string."""
    return (codes & np.uint32(POINT_MASK)).astype("<u4", copy=False).tobytes().decode("utf-32-le")


def to_strings(codes: Codes) -> list[str]:
    """Turn folded texts, which are each closed by `END`, back into strings."""
    return to_string(codes).split("\0")[:-1]


def to_composed_strings(codes: Codes) -> list[str]:
    """Do the same, with each accent joined to its letter as it is usually typed."""
    return unicodedata.normalize("NFC", to_string(codes)).split("\0")[:-1]
