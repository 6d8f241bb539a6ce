"""Hashed character n-grams, for texts in any script.

A text is read as words with one gap between them; punctuation is a gap too. Each word, with the
gaps at its ends, gives its runs of two to four characters. A script without spaces is simply
read as long words. Saved models store weights by these hashes, so they must not change.
"""

from typing import NamedTuple

import numpy as np

from sklearn_sts._core.jit import kernel, subroutine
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
    is_digit,
)
from sklearn_sts._text.hashing import SEED, Hashes, extend, scramble

GAP = SPACE | ord(" ")

_SHORTEST, _LONGEST = 2, 4
# An ideograph or an emoji says as much as a short word, so a run of two is specific enough.
_SYMBOL_LENGTH = 2
_HYPHEN, _APOSTROPHE, _PERIOD, _COMMA = map(ord, "-'.,")


class Ngrams(NamedTuple):
    """Text t has the n-grams `hashes[offsets[t]:offsets[t + 1]]`, with repeats.

    They come from `codes[code_offsets[t]:code_offsets[t + 1]]`: a `GAP`, then each word followed by
    a `GAP`. Every bit of a hash is well mixed, so any slice of its bits can serve as an index.
    """

    hashes: Hashes
    offsets: Places
    codes: Codes
    code_offsets: Places


@subroutine
def _spell(folded: Codes, n_texts: int) -> tuple[Codes, Places]:
    codes = np.empty(len(folded) + n_texts, dtype=np.uint32)
    offsets = np.zeros(n_texts + 1, dtype=np.int64)
    position = size = 0
    for text in range(n_texts):
        codes[size] = GAP
        size += 1
        while folded[position] != END:
            code, before, after = folded[position], codes[size - 1], folded[position + 1]
            position += 1
            point = code & POINT_MASK
            if code < PUNCTUATION:
                codes[size] = code
                size += 1
            elif is_digit(before) and is_digit(after) and (point == _PERIOD or point == _COMMA):
                codes[size] = DIGIT | _PERIOD  # "3.5" is one word, and not "35".
                size += 1
            elif (point == _HYPHEN or point == _APOSTROPHE) and after < SYMBOL:
                continue  # "Wi-Fi" is "wifi", and "SF-16" is "SF16".
            elif before != GAP:
                codes[size] = GAP
                size += 1
        position += 1
        if codes[size - 1] != GAP:
            codes[size] = GAP
            size += 1
        offsets[text + 1] = size
    return codes[:size], offsets


@kernel
def _hash_ngrams(folded: Codes, n_texts: int) -> tuple[Hashes, Places, Codes, Places]:
    codes, text_offsets = _spell(folded, n_texts)
    hashes = np.empty((_LONGEST - _SHORTEST + 1) * len(codes), dtype=np.uint64)
    offsets = np.zeros(len(text_offsets), dtype=np.int64)
    size = 0
    for text in range(n_texts):
        end = text_offsets[text + 1]
        for start in range(text_offsets[text], end - 1):
            state, length = SEED, 0
            # No branch depends on where a word ends, which the processor cannot guess.
            for step in range(_LONGEST):
                code = codes[np.uint64(min(start + step, end - 1))]
                length += _SYMBOL_LENGTH if SYMBOL <= code < PUNCTUATION else 1
                state = extend(state, code)
                hashes[np.uint64(size)] = scramble(state)
                size += (length >= _SHORTEST) & (length <= _LONGEST)
                length += _LONGEST * ((code == GAP) & (step > 0))
        offsets[text + 1] = size
    return hashes[:size], offsets, codes, text_offsets


def hash_ngrams(folded: Codes, n_texts: int) -> Ngrams:
    """Return each text's n-grams. They take 24 bytes a character, so pass a chunk at a time."""
    return Ngrams(*_hash_ngrams(folded, n_texts))


def ngrams_of(texts: list[str]) -> Ngrams:
    return hash_ngrams(fold(texts, strip_accents=False), len(texts))
