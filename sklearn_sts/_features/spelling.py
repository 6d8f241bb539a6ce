"""Shared spelling: character n-grams, near-identical words and codes."""

from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from sklearn_sts._core.jit import kernel, subroutine
from sklearn_sts._core.threads import text_chunks
from sklearn_sts._features.base import Columns, FeatureWithWeights
from sklearn_sts._features.number_forms import respell_numbers
from sklearn_sts._features.word_feature import side_names, store_sides
from sklearn_sts._text.folding import POINT_MASK, SYMBOL, Codes, fold, is_digit
from sklearn_sts._text.hashing import (
    SEED,
    Hashes,
    cleared_map,
    extend,
    extend_over,
    room_for_maps,
    scramble,
)
from sklearn_sts._text.ngrams import GAP, Ngrams, hash_ngrams, ngrams_of
from sklearn_sts._text.slips import MAX_LETTERS
from sklearn_sts._text.words import split

_SYMMETRIC = ["ngram_cosine", "plain_ngram_cosine", "shared_code", "code_conflict"]
_NGRAM_COSINE, _PLAIN_NGRAM_COSINE, _SHARED_CODE, _CODE_CONFLICT = range(len(_SYMMETRIC))
_BY_SIDE = ["ngrams_found", "words_found", "missing_codes"]
_NGRAMS_FOUND, _WORDS_FOUND, _MISSING_CODES = range(len(_BY_SIDE))
_N_SYMMETRIC, _N_BY_SIDE = len(_SYMMETRIC), len(_BY_SIDE)

# Several buckets for each n-gram of a large corpus in one language, in half a megabyte.
_BUCKET_BITS = 19
_BUCKET_SHIFT = np.uint64(64 - _BUCKET_BITS)
# Weights are bytes. At this scale they hold the inverse frequencies of a billion texts.
_STEPS_PER_NAT = 10
# In a shorter word, one letter makes another word too often.
_MIN_FUZZY_LENGTH = 5
# Codes are written in digits and in Latin, Greek or Cyrillic letters, which come before this. Any
# other letter ends a code, as it must where a script has no spaces.
_END_OF_CODE_LETTERS = 0x530
# A shared code as long as a year is half-way evidence; a part number is more.
_TYPICAL_CODE_LENGTH = 4

# The two low bits of a hash map's cell tell which of the pair's texts have the key.
_SIDE_BITS = np.uint64(2)
_SIDE_MASK = np.uint64(3)

Weights = NDArray[np.uint8]


@subroutine
def _mark(marks: Hashes, key: np.uint64, side: int) -> tuple[bool, bool]:
    """Note that a text has a well-mixed key; tell if it had it before, and if the other has."""
    key, mask = key >> _SIDE_BITS, np.uint64(len(marks) - 1)
    cell = key & mask
    # One test, which seldom holds: the processor cannot guess whether a key is new.
    while (marks[cell] != 0) & (marks[cell] >> _SIDE_BITS != key):
        cell = (cell + np.uint64(1)) & mask
    sides, own = marks[cell] & _SIDE_MASK, np.uint64(1 << side)
    marks[cell] |= key << _SIDE_BITS | own
    return sides & own != 0, sides & ~own != 0


@subroutine
def _mark_ngrams(
    ngrams: Ngrams, weights: Weights, text: int, marks: Hashes
) -> tuple[int, float, int, float]:
    """Mark a text's distinct n-grams; count and weigh them all, then those that the other has."""
    count = squares = n_shared = shared_squares = 0
    for place in range(ngrams.offsets[text], ngrams.offsets[text + 1]):
        key = ngrams.hashes[np.uint64(place)]
        is_repeat, is_shared = _mark(marks, key, text % 2)
        is_new = 1 - int(is_repeat)
        square = is_new * int(weights[key >> _BUCKET_SHIFT]) ** 2
        count += is_new
        squares += square
        n_shared += is_new * is_shared
        shared_squares += is_shared * square
    return count, float(squares), n_shared, float(shared_squares)


@subroutine
def _compare_ngrams(
    ngrams: Ngrams, weights: Weights, pair: int, room: Hashes, out: Columns, sides: Columns
) -> None:
    marks = cleared_map(room, ngrams.offsets[2 * pair + 2] - ngrams.offsets[2 * pair])
    n_first, first_squares, _, _ = _mark_ngrams(ngrams, weights, 2 * pair, marks)
    n_second, second_squares, n_shared, shared_squares = _mark_ngrams(
        ngrams, weights, 2 * pair + 1, marks
    )
    out[pair, _NGRAM_COSINE] = min(
        shared_squares / np.sqrt(max(first_squares * second_squares, 1)), 1
    )
    out[pair, _PLAIN_NGRAM_COSINE] = n_shared / np.sqrt(max(n_first * n_second, 1))
    sides[0, _NGRAMS_FOUND] = n_shared / max(n_first, 1)
    sides[1, _NGRAMS_FOUND] = n_shared / max(n_second, 1)


@subroutine
def _mark_words(ngrams: Ngrams, text: int, marks: Hashes) -> float:
    """Mark a text's words; return the share, by length, that match the other text's marks."""
    codes, start = ngrams.codes, ngrams.code_offsets[text] + 1
    n_found = n_letters = 0
    while start < ngrams.code_offsets[text + 1]:
        end, has_digit, whole = start, False, SEED
        # An ideograph or an emoji is a word by itself.
        while end == start or max(codes[np.uint64(start)], codes[np.uint64(end)]) < SYMBOL:
            has_digit |= is_digit(codes[np.uint64(end)])
            whole = extend(whole, codes[np.uint64(end)])
            end += 1
        is_found, state = _mark(marks, scramble(whole), text % 2)[1], SEED
        is_fuzzy = _MIN_FUZZY_LENGTH <= end - start <= MAX_LETTERS and not has_digit
        for dropped in range(start, end if is_fuzzy else start):
            shortened = extend_over(state, codes, dropped + 1, end)
            is_found |= _mark(marks, scramble(shortened), text % 2)[1]
            state = extend(state, codes[np.uint64(dropped)])
        n_found += (end - start) * is_found
        n_letters += end - start
        start = end + (codes[np.uint64(end)] == GAP)
    return n_found / max(n_letters, 1)


@subroutine
def _has_digit(codes: Codes) -> bool:
    found = False
    for position in range(len(codes)):  # With no early exit, the loop vectorises.
        found |= is_digit(codes[position])
    return found


@subroutine
def _can_be_in_code(code: int) -> bool:
    return is_digit(code) or (code < SYMBOL and code & POINT_MASK < _END_OF_CODE_LETTERS)


@subroutine
def _mark_codes(ngrams: Ngrams, text: int, marks: Hashes) -> tuple[float, int]:
    """Mark a text's codes; return the share that the other lacks, and the longest that it has."""
    codes, start = ngrams.codes, ngrams.code_offsets[text]
    n_codes = n_missing = longest = 0
    while start < ngrams.code_offsets[text + 1]:
        end, has_digit = start, False
        while _can_be_in_code(codes[end]):
            has_digit |= is_digit(codes[end])
            end += 1
        if has_digit:
            n_codes += 1
            if _mark(marks, scramble(extend_over(SEED, codes, start, end)), text % 2)[1]:
                longest = max(longest, end - start)
            else:
                n_missing += 1
        start = end + 1
    return n_missing / max(n_codes, 1), longest


@kernel
def _compare(ngrams: Ngrams, weights: Weights, directional: bool) -> Columns:
    n_pairs = (len(ngrams.code_offsets) - 1) // 2
    out = np.zeros((n_pairs, _N_SYMMETRIC + 2 * _N_BY_SIDE))
    sides = np.zeros((2, _N_BY_SIDE))
    room = room_for_maps(max(len(ngrams.hashes), len(ngrams.codes)))
    for pair in range(n_pairs):
        _compare_ngrams(ngrams, weights, pair, room, out, sides)
        # A word has at most one form for each of its letters, and one for the gap after it.
        n_characters = ngrams.code_offsets[2 * pair + 2] - ngrams.code_offsets[2 * pair]
        # The first text is read again once the second has left its marks.
        marks = cleared_map(room, n_characters)
        for side in (0, 1, 0):
            sides[side, _WORDS_FOUND] = _mark_words(ngrams, 2 * pair + side, marks)
        sides[:, _MISSING_CODES] = longest = 0
        if _has_digit(ngrams.codes[ngrams.code_offsets[2 * pair] :][:n_characters]):
            marks = cleared_map(room, n_characters)
            for side in (0, 1, 0):
                sides[side, _MISSING_CODES], longest = _mark_codes(ngrams, 2 * pair + side, marks)
        out[pair, _SHARED_CODE] = longest / (longest + _TYPICAL_CODE_LENGTH)
        out[pair, _CODE_CONFLICT] = sides[0, _MISSING_CODES] * sides[1, _MISSING_CODES] > 0
        store_sides(sides, directional, out, pair)
    return out


@kernel
def _count_texts(
    ngrams: Ngrams, first_text: int, counts: NDArray[np.int64], last_seen: NDArray[np.int64]
) -> None:
    """Add, for each bucket, the number of texts that have an n-gram in it."""
    for text in range(len(ngrams.offsets) - 1):
        for place in range(ngrams.offsets[text], ngrams.offsets[text + 1]):
            bucket = ngrams.hashes[place] >> _BUCKET_SHIFT
            counts[bucket] += last_seen[bucket] != first_text + text
            last_seen[bucket] = first_text + text


class SpellingOverlap(FeatureWithWeights):
    """Shared character n-grams, near-identical words and codes, in any script, each from 0 to 1.

    It suits names, product titles, misspelt text and languages that the word vectors lack. Letter
    case does not count, nor does a hyphen or apostrophe inside a word, nor the form of a number or
    date that both texts have. Time grows in proportion to the text.

    - ``ngram_cosine``: between the texts' sets of 2- to 4-character n-grams, each weighted by
      how rare it was in `fit`. It is the better cosine on text like the training text.
    - ``plain_ngram_cosine``: the same without weights, which holds up better on other text.
    - ``shared_code``: ``n / (n + 4)``, for the length of the longest code that both texts have.
      A code is a word with a digit in it, such as "SF16N4" or "2007".
    - ``code_conflict``: 1 if each text has a code that the other lacks.

    The others are shares of one text, and come as ``_min`` and ``_max`` over the two:

    - ``ngrams_found``: its n-grams that the other text has.
    - ``words_found``: its words, by length, that the other text has. Words of five letters or
      more also match if one letter is added, dropped, changed or moved.
    - ``missing_codes``: its codes that the other text lacks.

    Parameters
    ----------
    directional : bool, default=False
        Give ``_first`` and ``_second`` in place of ``_min`` and ``_max``.

    Attributes
    ----------
    weights_ : ndarray of uint8, of shape (524288,)
        The inverse document frequency of n-grams, by hash, in tenths.
    n_features_in_ : int
        Always 2, the texts of a pair.
    feature_names_in_ : ndarray of shape (2,)
        The column names, if `fit` was given a frame.

    See Also
    --------
    UnigramOverlap : Shared English lemmas and synonyms.
    LexicalMismatch : Differences in numbers, negation and word order.

    Examples
    --------
    >>> from sklearn_sts import SpellingOverlap
    >>> spelling = SpellingOverlap().set_output(transform="pandas")
    >>> row = spelling.fit_transform([("Wireless router SF-16N4", "sf16n4 wirless router")]).iloc[0]
    >>> row[["words_found_min", "shared_code", "code_conflict"]].tolist()
    [1.0, 0.6, 0.0]
    """

    def __init__(self, *, directional: bool = False) -> None:
        self.directional = directional

    @property
    def thread_safe(self) -> bool:
        return True

    def column_names(self) -> list[str]:
        """Return the name of each output column."""
        return _SYMMETRIC + side_names(_BY_SIDE, self.directional)

    def fit(self, X: Any, y: Any = None) -> Self:
        """Learn how rare each n-gram is among both texts of the pairs `X`; `y` is ignored."""
        texts = self._pairs_to_fit(X)
        counts = np.zeros(1 << _BUCKET_BITS, dtype=np.int64)
        last_seen = np.full(1 << _BUCKET_BITS, -1, dtype=np.int64)
        for rows in text_chunks(texts):
            _count_texts(ngrams_of(texts[rows]), rows.start, counts, last_seen)
        # scikit-learn's smoothed inverse document frequency.
        rarity = 1 + np.log((1 + len(texts)) / (1 + counts))
        self.weights_ = np.rint(_STEPS_PER_NAT * rarity).astype(np.uint8)
        return self

    def measure(self, texts: list[str]) -> Columns:
        """Return one row for each pair in a chunk of interleaved texts."""
        self._check_fitted("weights_")
        codes = fold(texts, strip_accents=False)
        columns = self._measure(hash_ngrams(codes, len(texts)))
        rows, respelt = respell_numbers(texts, split(codes, len(texts)).phrases)
        if rows:
            columns[rows] = self._measure(ngrams_of(respelt))
        return columns

    def _measure(self, ngrams: Ngrams) -> Columns:
        return _compare(ngrams, self.weights_, bool(self.directional))
