"""Splitting folded texts into words and symbols."""

import unicodedata
from collections.abc import Sequence
from typing import NamedTuple, TypeAlias

import numpy as np
from numpy.typing import NDArray

from sklearn_sts._core.jit import kernel, subroutine
from sklearn_sts._text.folding import (
    DIGIT,
    END,
    POINT_MASK,
    PUNCTUATION,
    SPACE,
    SYMBOL,
    Codes,
    fold,
    is_unspaced,
    to_string,
)
from sklearn_sts._text.hashing import SEED, Hashes, extend

Places: TypeAlias = NDArray[np.int64]

# What may stand inside a word: nothing; as in "don't" and "3.5"; also as in "e-mail" and "u.s".
JOIN_NOTHING, JOIN_CONTRACTIONS, JOIN_COMPOUNDS = range(3)
# Kinds of word. A code holds a digit; UNSPACED is an ideograph, an emoji, or a run of kana or Thai.
WORD, NUMBER, CODE, SIGN, UNSPACED = range(5)

_APOSTROPHE, _COMMA, _HYPHEN, _PERIOD, _UNDERSCORE = map(ord, "',-._")
_ZERO, _NINE = DIGIT | ord("0"), DIGIT | ord("9")


class Words(NamedTuple):
    """Word i is `codes[starts[i]:ends[i]]`; text t has words `offsets[t]:offsets[t + 1]`."""

    codes: Codes
    starts: NDArray[np.int64]
    ends: NDArray[np.int64]
    hashes: Hashes
    offsets: NDArray[np.int64]
    kinds: NDArray[np.uint8]

    def strings(self) -> list[str]:
        joined = to_string(self.codes)
        return [joined[start:end] for start, end in zip(self.starts, self.ends, strict=True)]


@subroutine
def _joins(before: int, code: int, after: int, joining: int) -> bool:
    if after >= SYMBOL:
        return False
    point = code & POINT_MASK
    if point == _APOSTROPHE:
        return True
    if before >= DIGIT and after >= DIGIT and (point == _PERIOD or point == _COMMA):
        return True
    is_link = point == _HYPHEN or point == _PERIOD or point == _UNDERSCORE
    return is_link and joining == JOIN_COMPOUNDS


@subroutine
def _opens_number(codes: Codes, position: np.int64) -> bool:
    """Tell whether a sign or point belongs to the number after it, as in "-5" and ".5"."""
    point = codes[position] & POINT_MASK
    return bool(
        (point == _HYPHEN or point == _PERIOD)
        and DIGIT <= codes[position + 1] < SYMBOL
        and (
            position == 0
            or (codes[position - 1] >= SYMBOL and codes[position - 1] != codes[position])
        )
    )


@subroutine
def _kind(codes: Codes, start: np.uint64, end: np.uint64, has_digit: bool) -> int:
    if not has_digit:
        first = codes[start]
        return SIGN if first >= PUNCTUATION else UNSPACED if is_unspaced(first) else WORD
    for position in range(start, end):
        if not _ZERO <= codes[position] <= _NINE:
            return CODE
    return NUMBER


@kernel
def find_words(
    codes: Codes, n_texts: int, joining: int
) -> tuple[NDArray[np.int64], NDArray[np.int64], Hashes, NDArray[np.int64], NDArray[np.uint8]]:
    """Return the fields of `Words` that follow `codes`."""
    starts = np.empty(len(codes), dtype=np.int64)
    ends = np.empty(len(codes), dtype=np.int64)
    hashes = np.empty(len(codes), dtype=np.uint64)
    kinds = np.empty(len(codes), dtype=np.uint8)
    offsets = np.empty(n_texts + 1, dtype=np.int64)
    offsets[0] = 0
    # Unsigned positions spare numba its check for negative indices.
    one = np.uint64(1)
    position = n_words = np.uint64(0)
    for text in range(n_texts):
        while codes[position] != END:
            code = codes[position]
            if code >= SPACE:
                position += one
                continue
            starts[n_words] = position
            state = extend(SEED, code)
            if joining == JOIN_CONTRACTIONS and _opens_number(codes, np.int64(position)):
                code = codes[position + one]
            position += one
            bits = code if code < SYMBOL else np.uint32(0)
            # Each round takes a run of letters and digits, and then any mark that joins the next.
            while code < SYMBOL:
                code = codes[position]
                while code < SYMBOL:
                    bits |= code
                    state = extend(state, code)
                    position += one
                    code = codes[position]
                if (
                    joining != JOIN_NOTHING
                    and code < SPACE
                    and _joins(codes[position - one], code, codes[position + one], joining)
                ):
                    state = extend(state, code)
                    position += one
                    code = codes[position]
            ends[n_words] = position
            hashes[n_words] = state
            kinds[n_words] = _kind(codes, np.uint64(starts[n_words]), position, bits >= DIGIT)
            n_words += one
            position += np.uint64(SPACE <= code < END)  # Pass the usual space without a branch.
        position += one
        offsets[text + 1] = n_words
    return starts[:n_words], ends[:n_words], hashes[:n_words], offsets, kinds[:n_words]


def split(codes: Codes, n_texts: int, joining: int) -> Words:
    """Split folded texts at spaces, and around each symbol that does not join a word."""
    return Words(codes, *find_words(codes, n_texts, joining))


def ranges(starts: Places, ends: Places) -> Places:
    """Return every place from each start up to its end, in one array."""
    sizes = ends - starts
    places = np.repeat(ends - np.cumsum(sizes), sizes)
    return places + np.arange(len(places))


def plain_words(texts: Sequence[str]) -> list[str]:
    """Return all the words, symbols and punctuation marks of some texts, folded and composed."""
    words = split(fold(texts, strip_accents=False), len(texts), JOIN_NOTHING)
    return [unicodedata.normalize("NFC", word) for word in words.strings()]


def is_punctuation(word: str) -> bool:
    """Tell whether a word holds nothing but punctuation marks and spaces."""
    return bool((fold([word], strip_accents=False) >= PUNCTUATION).all())


def whole_words(codes: Codes, hashes: Hashes, offsets: NDArray[np.int64]) -> Words:
    """Take each folded string as one word, for texts that were split elsewhere."""
    ends = np.flatnonzero(codes == END)
    starts = np.concatenate([[0], ends + 1])[:-1]
    return Words(codes, starts, ends, hashes, offsets, np.full(len(ends), WORD, np.uint8))
