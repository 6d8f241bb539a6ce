"""The hash maps from a table's entries to its rows."""

import collections
import unicodedata
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from sklearn_sts._core.ready_made import load_or_build
from sklearn_sts._text.folding import END, code_points, fold_joined, is_ideograph
from sklearn_sts._text.hashing import Hashes, build_sieve, hash_whole, hash_words, index_rows
from sklearn_sts._vectors.everyday import DIGITS_OF_WORD
from sklearn_sts._vectors.lookup import (
    ACCENT_STRIPPING_SCHEMES,
    CONTINUATION,
    EVERYDAY_WORDPIECE,
    WORDS,
)

# English tables hold a few stray words of other scripts, and hundreds of Chinese characters;
# a table for such a language holds thousands of either.
_MIN_WORDS_PER_SCRIPT = 50
_IDEOGRAPHS_PER_WORD = 20


class VocabularyIndex(NamedTuple):
    """Whole words are sought in `words`, and the pieces of a word in `pieces`."""

    words: Hashes
    pieces: Hashes
    sieve: NDArray[np.uint8]


def _script(token: str) -> str:
    letters = (character for character in token if character.isalpha())
    return unicodedata.name(next(letters, "a"), "?").split()[0]


def _rows_in_lacking_scripts(words: list[str]) -> list[int]:
    """Find tokens of scripts that a subword table can only spell out, letter by letter.

    Sums of letters all point the same way, so such words are better treated as unknown.
    """
    scripts = {row: _script(word) for row, word in enumerate(words) if not word.isascii()}
    n_words: dict[str, float] = collections.defaultdict(float, LATIN=np.inf)
    for row, script in scripts.items():
        token = words[row].removeprefix(CONTINUATION)
        if is_ideograph(token[0]):
            n_words[script] += 1 / _IDEOGRAPHS_PER_WORD
        elif len(token) > 2:  # Shorter entries are only for spelling words out.
            n_words[script] += 1
    enough = min(_MIN_WORDS_PER_SCRIPT, len(words) / _MIN_WORDS_PER_SCRIPT)
    return [row for row, script in scripts.items() if n_words[script] < enough]


def _with_number_words(hashes: Hashes, rows: NDArray[Any]) -> Hashes:
    """Index `rows`, and lead each number word to the row of its digits, if they have one."""
    words = hash_words(list(DIGITS_OF_WORD), strip_accents=False)
    digits = hash_words(list(DIGITS_OF_WORD.values()), strip_accents=False)
    word_of_digits = dict(zip(digits.tolist(), words.tolist(), strict=True))
    digit_rows = rows[np.isin(hashes[rows], digits)]
    keys = np.array([word_of_digits[key] for key in hashes[digit_rows].tolist()], np.uint64)
    return index_rows(np.concatenate([keys, hashes[rows]]), np.concatenate([digit_rows, rows]))


def hash_entries(joined_words: str, n_rows: int, scheme: str) -> dict[str, NDArray[Any]]:
    """Return the hash of each entry, and the rows that a text can reach, the preferred first."""
    codes = fold_joined(joined_words, strip_accents=scheme in ACCENT_STRIPPING_SCHEMES)
    hashes = hash_whole(codes, n_rows)
    # Of the entries that fold alike, one that is already folded wins: "apple" over "Apple".
    written = code_points(unicodedata.normalize("NFD", joined_words))
    is_folded = hashes == hash_whole(np.where(written, written, np.uint32(END)), n_rows)
    rows = np.argsort(~is_folded, kind="stable")
    if scheme != WORDS:
        lacking = _rows_in_lacking_scripts(joined_words.split("\0"))
        rows = rows[~np.isin(rows, lacking)]
    return {"hashes": hashes, "rows": rows.astype(np.int32)}


def index_vocabulary(joined_words: str, n_rows: int, scheme: str) -> VocabularyIndex:
    """Index entries that are each closed by a NUL character."""
    arrays = load_or_build(hash_entries, joined_words, n_rows, scheme)
    hashes, rows = arrays["hashes"], arrays["rows"]
    pieces = index_rows(hashes[rows], rows)
    # Only whole words are numbers: "ten" is "10", but "tenuous" does not start with it.
    words = _with_number_words(hashes, rows) if scheme == EVERYDAY_WORDPIECE else pieces
    return VocabularyIndex(words, pieces, build_sieve(hashes[rows]))
