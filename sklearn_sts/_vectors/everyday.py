"""Respelling folded text, so that the usual ways of typing a word reach one entry."""

import numpy as np

from sklearn_sts._core.jit import subroutine
from sklearn_sts._text.folding import DIGIT, POINT_MASK, PUNCTUATION, SPACE, SYMBOL, Codes, is_digit
from sklearn_sts._text.hashing import SEED, Hashes, extend, find
from sklearn_sts._text.lexicon import NUMBER_WORDS

# "one" stays a word, since it is as often a pronoun: "no one", "the red one".
DIGITS_OF_WORD = {word: str(value) for word, value in NUMBER_WORDS.items() if word != "one"}

_COMMA, _HYPHEN, _PERIOD = (PUNCTUATION | ord(character) for character in ",-.")
_BLANK = SPACE | ord(" ")
_SIGNS, _PICTOGRAPHS = (0x2190, 0x2BFF), (0x1F000, 0x1FAFF)
# A family of four, with skin tones, is no longer than this.
_MAX_EMOJI_LENGTH = 8
# Plain text is passed over this many characters at once, in a loop that vectorises.
_STRIDE = 32


@subroutine
def _groups_thousands(codes: Codes, comma: int) -> bool:
    """Tell whether a comma has one to three digits before it and exactly three after it."""
    first, last = comma, comma
    while first > 0 and is_digit(codes[first - 1]):
        first -= 1
    while is_digit(codes[last + 1]):
        last += 1
    ends_a_decimal = first > 1 and codes[first - 1] == _PERIOD and is_digit(codes[first - 2])
    return 1 <= comma - first <= 3 and last - comma == 3 and not ends_a_decimal


@subroutine
def _hyphenated_word(codes: Codes, hyphen: int, table: Hashes) -> tuple[int, bool]:
    """Given a word's first hyphen, return its end and whether it is an entry when joined."""
    position = hyphen
    while position > 0 and codes[position - 1] < SYMBOL:
        position -= 1
    if position == hyphen or codes[hyphen + 1] >= SYMBOL:
        return hyphen + 1, False
    state, is_range = SEED, False
    while codes[position] < SYMBOL or (codes[position] == _HYPHEN and codes[position + 1] < SYMBOL):
        if codes[position] != _HYPHEN:
            state = extend(state, codes[position])
        elif is_digit(codes[position - 1]) and is_digit(codes[position + 1]):
            is_range = True  # "1-2" is not "12".
        position += 1
    return position, not is_range and find(table, state) >= 0


@subroutine
def _is_emoji(code: int) -> bool:
    point = code & POINT_MASK
    is_picture = _SIGNS[0] <= point <= _SIGNS[1] or _PICTOGRAPHS[0] <= point <= _PICTOGRAPHS[1]
    return is_picture and code < PUNCTUATION


@subroutine
def _emoji_length(codes: Codes, start: int, table: Hashes) -> int:
    """Return the length of the longest entry among the emoji from `start` on, or 0."""
    state, longest = SEED, 0
    for length in range(1, _MAX_EMOJI_LENGTH + 1):
        if not _is_emoji(codes[start + length - 1]):
            break
        state = extend(state, codes[start + length - 1])
        if find(table, state) >= 0:
            longest = length
    return longest


@subroutine
def _may_change(code: int, following: int) -> bool:
    is_in_number = (code == _COMMA) & (following >= DIGIT) & (following < SYMBOL)
    return is_in_number | (code == _HYPHEN) | (code & POINT_MASK >= _SIGNS[0])


@subroutine
def respell(codes: Codes, table: Hashes) -> Codes:
    """Drop the comma of "1,000" and the hyphen of "wi-fi", and make each known emoji a word."""
    out = np.empty(3 * len(codes), dtype=np.uint32)  # An emoji gains a space on each side.
    # A literal 0 would compile each subroutine twice.
    position = size = hyphenated_end = len(codes) * 0
    drops_hyphens = False
    while position < len(codes):
        n_plain = min(_STRIDE, len(codes) - 1 - position)
        first_suspect = np.int32(n_plain)
        for step in range(n_plain):
            at = np.uint64(position + step)
            out[np.uint64(size + step)] = codes[at]
            is_suspect = _may_change(codes[at], codes[at + np.uint64(1)])
            first_suspect = min(first_suspect, np.int32(step if is_suspect else _STRIDE))
        position += int(first_suspect)
        size += int(first_suspect)
        if first_suspect == _STRIDE:
            continue
        code = codes[position]
        emoji_length = _emoji_length(codes, position, table) if _is_emoji(code) else 0
        if emoji_length > 0:
            out[size] = out[size + emoji_length + 1] = _BLANK
            for part in range(emoji_length):
                out[size + 1 + part] = codes[position + part] & POINT_MASK  # Now a letter.
            size += emoji_length + 2
            position += emoji_length
            continue
        if code == _HYPHEN and position >= hyphenated_end:
            hyphenated_end, drops_hyphens = _hyphenated_word(codes, position, table)
        is_dropped = (code == _HYPHEN and drops_hyphens) or (
            code == _COMMA and _groups_thousands(codes, position)
        )
        if not is_dropped:
            out[size] = code
            size += 1
        position += 1
    return out[:size]
