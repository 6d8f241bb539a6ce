"""The compiled half of the reader: words, their kinds, and the phrases that may hold a quantity."""

import functools
import unicodedata
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from sklearn_sts._core.jit import kernel, subroutine
from sklearn_sts._text import quantities
from sklearn_sts._text.folding import (
    DIGIT,
    PUNCTUATION,
    SPACE,
    SYMBOL,
    Codes,
    Places,
    fold,
    in_unspaced_script,
    to_string,
)
from sklearn_sts._text.hashing import Hashes
from sklearn_sts._text.splitting import (
    CODE,
    JOIN_CONTRACTIONS,
    JOIN_NOTHING,
    NUMBER,
    SIGN,
    UNSPACED,
    WORD,
    find_words,
)

_ZERO, _NINE = DIGIT | ord("0"), DIGIT | ord("9")
_A, _Z, _POINT = ord("a"), ord("z"), PUNCTUATION | ord(".")
# What a word can be to a quantity. A phrase needs one of the last three.
_NOTHING, _FILLER, _COMPANION, _DIGITS, _NUMERAL, _AMBIGUOUS = range(6)
# Roles are looked up by the top bits of a hash. A word that shares them only lengthens a phrase.
_ROLE_BITS = 17
_ROLE_SHIFT = np.uint64(64 - _ROLE_BITS)

Bytes = NDArray[np.uint8]


class Words(NamedTuple):
    """Word i is `codes[starts[i]:ends[i]]`; text t has words `offsets[t]:offsets[t + 1]`.

    A row of `phrases` has a phrase's text, its first and last word, and 1 if it is only digits.
    """

    codes: Codes
    starts: Places
    ends: Places
    hashes: Hashes
    offsets: Places
    kinds: Bytes
    phrases: Places

    def strings(self) -> list[str]:
        joined = to_string(self.codes)
        return [joined[start:end] for start, end in zip(self.starts, self.ends, strict=True)]


@subroutine
def _kind(codes: Codes, start: int, end: int, has_digit: bool) -> int:
    if not has_digit:
        first = codes[np.uint64(start)]
        is_unspaced = first >= SYMBOL or in_unspaced_script(first)
        return SIGN if first >= PUNCTUATION else UNSPACED if is_unspaced else WORD
    for position in range(start, end):
        if not _ZERO <= codes[position] <= _NINE:
            return CODE
    return NUMBER


@subroutine
def _is_in_phrase(word: int, starts: Places, ends: Places, kinds: Bytes, roles: Bytes) -> bool:
    """The grammar must also see the words around "one", and both sides of "SF-16" or "two.txt"."""
    if roles[word] != _NOTHING or _AMBIGUOUS in (roles[word - 1], roles[word + 1], roles[word + 2]):
        return True
    for link in (word - 1, word + 1):
        is_link = 0 < link < len(kinds) - 1 and kinds[link] == SIGN and roles[link] != _NOTHING
        if is_link and ends[link - 1] == starts[link] and ends[link] == starts[link + 1]:
            return True
    return False


@subroutine
def _loose_role(word: Codes, kind: int) -> int:
    """Keep phrases few and short where context does not count, and "p21" and "0.5" can stay."""
    if kind != CODE:
        return _NUMERAL
    n_points = n_digits = 0
    for code in word:
        n_points, n_digits = n_points + (code == _POINT), n_digits + (_ZERO <= code <= _NINE)
    is_decimal = n_points == 1 and n_digits == len(word) - 1 and word[0] != _POINT
    return _DIGITS if is_decimal else _NOTHING if _A <= word[0] <= _Z else _NUMERAL


@subroutine
def _stands_before(codes: Codes, end: int) -> bool:
    """Tell whether a filler stands apart from a quantity, and cannot open it as "a" can."""
    return bool(codes[end] >= SPACE and codes[end - 1] != _A)


@kernel
def _split(
    codes: Codes, n_texts: int, joining: int, role_by_hash: Bytes, loosely: bool
) -> tuple[Any, ...]:
    starts, ends, hashes, offsets, has_digits = find_words(codes, n_texts, joining)
    kinds = np.empty(len(hashes), np.uint8)
    roles = np.zeros(len(hashes) + 2, np.uint8)  # Room to look past either end.
    for word in range(len(hashes)):
        kinds[word] = kind = _kind(codes, starts[word], ends[word], has_digits[word])
        roles[word] = role_by_hash[hashes[word] >> _ROLE_SHIFT]
        if has_digits[word]:
            roles[word] = _DIGITS if kind == NUMBER else _NUMERAL
        if loosely and roles[word] >= _NUMERAL:
            roles[word] = _loose_role(codes[starts[word] : ends[word]], kind)
    phrases, size = np.empty((len(hashes), 4), np.int64), 0
    for text in range(n_texts):
        word = offsets[text]
        while word < offsets[text + 1]:
            first = end = word
            if roles[word] >= _DIGITS:
                while first > offsets[text] and _is_in_phrase(
                    first - 1, starts, ends, kinds, roles
                ):
                    first -= 1
                while end < offsets[text + 1] and _is_in_phrase(end, starts, ends, kinds, roles):
                    end += 1
                is_bare = True
                for role in roles[first:end]:
                    is_bare &= role <= _FILLER or role == _DIGITS
                last = end - 1
                while loosely and roles[last] == _FILLER:
                    last -= 1
                while loosely and roles[first] == _FILLER and _stands_before(codes, ends[first]):
                    first += 1
                phrases[size, 0], phrases[size, 1] = text, first
                phrases[size, 2], phrases[size, 3] = last, is_bare
                size += 1
            word = end + 1
    return starts, ends, hashes, offsets, kinds, phrases[:size]


@functools.cache
def _role_by_hash() -> Bytes:
    roles = np.zeros(1 << _ROLE_BITS, np.uint8)
    for role, group in [
        (_FILLER, quantities.FILLERS),
        (_COMPANION, quantities.COMPANIONS),
        (_NUMERAL, quantities.NUMERALS),
        (_AMBIGUOUS, quantities.AMBIGUOUS),
    ]:
        hashes = _split(
            fold(group, strip_accents=False), len(group), JOIN_CONTRACTIONS, roles, False
        )[2]
        roles[hashes >> _ROLE_SHIFT] = role
    return roles


def split(
    codes: Codes, n_texts: int, joining: int = JOIN_CONTRACTIONS, loosely: bool = False
) -> Words:
    """Split folded texts at spaces, and around each symbol that does not join a word."""
    return Words(codes, *_split(codes, n_texts, joining, _role_by_hash(), loosely))


def plain_words(texts: Sequence[str]) -> list[str]:
    """Return all the words, symbols and punctuation marks of some texts, folded and composed."""
    words = split(fold(texts, strip_accents=False), len(texts), JOIN_NOTHING)
    return [unicodedata.normalize("NFC", word) for word in words.strings()]
