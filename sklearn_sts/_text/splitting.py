"""Splitting folded texts into words and symbols."""

import numpy as np
from numpy.typing import NDArray

from sklearn_sts._core.jit import subroutine
from sklearn_sts._text.folding import (
    DIGIT,
    END,
    POINT_MASK,
    PUNCTUATION,
    SPACE,
    SYMBOL,
    Codes,
    Places,
    fold,
)
from sklearn_sts._text.hashing import SEED, Hashes, extend

# What may stand inside a word: nothing; as in "don't" and "3.5"; also as in "e-mail" and "u.s";
# anything, for words that another tokeniser has split.
JOIN_NOTHING, JOIN_CONTRACTIONS, JOIN_COMPOUNDS, JOIN_EVERYTHING = range(4)
# Kinds of word. A code holds a digit; UNSPACED is an ideograph, an emoji, or a run of kana or Thai.
WORD, NUMBER, CODE, SIGN, UNSPACED = range(5)

_APOSTROPHE, _COMMA, _HYPHEN, _PERIOD, _UNDERSCORE = map(ord, "',-._")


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
def find_words(
    codes: Codes, n_texts: int, joining: int
) -> tuple[Places, Places, Hashes, Places, NDArray[np.bool_]]:
    """Return where words start and end, their hashes, each text's first, and which hold a digit."""
    starts = np.empty(len(codes), dtype=np.int64)
    ends = np.empty(len(codes), dtype=np.int64)
    hashes = np.empty(len(codes), dtype=np.uint64)
    has_digits = np.empty(len(codes), dtype=np.bool_)
    offsets = np.empty(n_texts + 1, dtype=np.int64)
    offsets[0] = 0
    # Unsigned positions spare numba its check for negative indices.
    one = np.uint64(1)
    position = n_words = np.uint64(0)
    outside = np.uint32(END if joining == JOIN_EVERYTHING else SYMBOL)
    for text in range(n_texts):
        while codes[position] != END:
            code = codes[position]
            if code >= SPACE and code >= outside:
                position += one
                continue
            starts[n_words] = position
            state = extend(SEED, code)
            if joining == JOIN_CONTRACTIONS and _opens_number(codes, np.int64(position)):
                code = codes[position + one]
            position += one
            bits = code if code < SYMBOL else np.uint32(0)
            # Each round takes a run of letters and digits, and then any mark that joins the next.
            while code < outside:
                code = codes[position]
                while code < outside:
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
            has_digits[n_words] = bits >= DIGIT
            n_words += one
            position += np.uint64(SPACE <= code < END)  # Pass the usual space without a branch.
        position += one
        offsets[text + 1] = n_words
    return starts[:n_words], ends[:n_words], hashes[:n_words], offsets, has_digits[:n_words]


def is_punctuation(word: str) -> bool:
    """Tell whether a word holds nothing but punctuation marks and spaces."""
    return bool((fold([word], strip_accents=False) >= PUNCTUATION).all())
