"""The terms that a search index counts, as a view of the reader's words.

A term is a word; a compound such as "AB-12" also counts whole, without its punctuation. Where a
script has no spaces, every short run of characters is a term. Quantities have their one form.
"""

import functools
from typing import NamedTuple

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from scipy import sparse

from sklearn_sts._core.threads import map_chunks, text_chunks
from sklearn_sts._text.folding import (
    DIGIT,
    END,
    POINT_MASK,
    PUNCTUATION,
    SYMBOL,
    Codes,
    Places,
    fold,
    in_unspaced_script,
    ranges,
    to_strings,
)
from sklearn_sts._text.hashing import Hashes, hash_whole, hash_words
from sklearn_sts._text.lexicon import AUXILIARIES, FUNCTION_WORDS
from sklearn_sts._text.reader import find_phrases, read_phrases, rewritten
from sklearn_sts._text.splitting import CODE, JOIN_NOTHING, SIGN, UNSPACED
from sklearn_sts._text.words import Words, split
from sklearn_sts._vectors.pooling import Floats

# The lengths of a run, in letters. An ideograph says about as much as two.
_SHORTEST_RUN, _LONGEST_RUN, _SYMBOL_LENGTH = 2, 4, 2
# Names and titles lead with what matters most, and put what matters least in parentheses.
_LEAD_BONUS, _ASIDE_COUNT = 0.5, 0.5
_OPENING, _CLOSING, _POINT = (PUNCTUATION | ord(mark) for mark in "().")


class Vocabulary(NamedTuple):
    """Distinct terms: their hashes, and their folded characters, each closed by `END`."""

    hashes: Hashes
    codes: Codes

    def strings(self) -> list[str]:
        return to_strings(self.codes)

    def offsets(self) -> Places:
        return np.flatnonzero(np.append(True, self.codes == END))

    def is_word(self) -> NDArray[np.bool_]:
        """Tell the words from the runs of an unspaced script."""
        return self.codes[self.offsets()[:-1]] < SYMBOL

    def is_function_word(self) -> NDArray[np.bool_]:
        return np.isin(self.hashes, _function_words())

    def has_digit(self) -> NDArray[np.bool_]:
        return np.logical_or.reduceat(_are_digits(self.codes), self.offsets()[:-1])


@functools.cache
def _function_words() -> Hashes:
    # A single letter can be an initial, a numeral or a vitamin.
    words = [word for word in FUNCTION_WORDS | AUXILIARIES if len(word) > 1]
    return hash_words(words, strip_accents=True)


def _are_digits(codes: Codes) -> NDArray[np.bool_]:
    return (codes >= DIGIT) & (codes < SYMBOL)


def _read_words(texts: list[str]) -> Words:
    """Split at every mark but a decimal point, and around each character of an unspaced script."""
    plain = list(texts)
    for row, spans in find_phrases(texts, bare_digits=False).items():
        plain[row] = rewritten(texts[row], read_phrases(texts[row], spans, loosely=True))
    codes = fold(plain, strip_accents=True)
    points = np.flatnonzero(codes == _POINT)
    codes[points[_are_digits(codes[points - 1]) & _are_digits(codes[points + 1])]] = DIGIT | ord(
        "."
    )
    unspaced = in_unspaced_script(codes)
    codes[unspaced] = codes[unspaced] & np.uint32(POINT_MASK) | np.uint32(SYMBOL)
    return split(codes, len(texts), JOIN_NOTHING)


def _spell(codes: Codes, starts: Places, ends: Places) -> Codes:
    """Copy stretches of `codes` without their punctuation, and close each with `END`."""
    spelt = codes[ranges(starts, ends + 1)]
    spelt[np.cumsum(ends + 1 - starts) - 1] = END
    return spelt[(spelt < PUNCTUATION) | (spelt == END)]


def _longer_terms(words: Words) -> tuple[Places, Places]:
    """Return the first and last word of each compound, and of each run of an unspaced script."""
    touches_next = np.append(words.starts[1:] == words.ends[:-1], False)
    is_word = words.kinds <= CODE
    is_link = (words.kinds == SIGN)[1:-1] & touches_next[:-2] & touches_next[1:-1]
    links = 1 + np.flatnonzero(is_link & is_word[:-2] & is_word[2:])
    firsts = [links[np.diff(links, prepend=-3) > 2] - 1]
    lasts = [links[np.diff(links, append=len(is_word) + 3) > 2] + 1]
    first = last = np.flatnonzero(words.kinds == UNSPACED)
    length = np.zeros_like(first)
    while len(first):  # Each round adds a character to the runs that have room for it.
        length += np.where(in_unspaced_script(words.codes[words.starts[last]]), 1, _SYMBOL_LENGTH)
        is_term = (length >= _SHORTEST_RUN) & (length <= _LONGEST_RUN)
        firsts.append(first[is_term])
        lasts.append(last[is_term])
        goes_on = touches_next[last] & (length < _LONGEST_RUN)
        goes_on &= words.kinds.take(last + 1, mode="clip") == UNSPACED
        first, last, length = first[goes_on], last[goes_on] + 1, length[goes_on]
    return np.concatenate(firsts), np.concatenate(lasts)


def _counts(words: Words, places: Places, offsets: Places) -> Floats:
    """Weigh the terms that stand at these words."""
    ranks = ranges(np.zeros_like(offsets[1:]), np.diff(offsets))
    counts = (1 + _LEAD_BONUS / (1 + ranks)).astype(np.float32)
    signs = np.flatnonzero(words.kinds == SIGN)
    marks = words.codes[words.starts[signs]]
    openings = signs[marks == _OPENING]
    # An aside ends at the next parenthesis, or with its text.
    stops = np.sort(np.append(signs[(marks == _OPENING) | (marks == _CLOSING)], words.offsets))
    closings = stops[np.searchsorted(stops, openings, "right")]
    counts[ranges(*np.searchsorted(places, [openings, closings]))] *= _ASIDE_COUNT
    return counts


def _number(
    hashes: Hashes, codes: Codes, starts: Places, ends: Places
) -> tuple[NDArray[np.int32], Vocabulary]:
    """Number terms by their hashes, and keep one example of each."""
    numbers, distinct = pd.factorize(hashes, size_hint=len(hashes) // 4)
    examples = np.empty(len(distinct), np.int64)
    examples[numbers] = np.arange(len(numbers))
    return numbers.astype(np.int32), Vocabulary(
        distinct, _spell(codes, starts[examples], ends[examples])
    )


def _count_chunk(texts: list[str]) -> tuple[sparse.csr_array, Vocabulary]:
    words = _read_words(texts)
    singles, (firsts, lasts) = np.flatnonzero(words.kinds <= CODE), _longer_terms(words)
    hashes = hash_whole(_spell(words.codes, words.starts[firsts], words.ends[lasts]), len(firsts))
    # A compound follows its last word, and a run stands at its first character.
    places = np.append(singles, np.where(words.kinds[firsts] == UNSPACED, firsts, lasts))
    order = np.argsort(places, kind="stable")
    starts, ends = words.starts[np.append(singles, firsts)], words.ends[np.append(singles, lasts)]
    numbers, vocabulary = _number(
        np.append(words.hashes[singles], hashes), words.codes, starts, ends
    )
    offsets = np.searchsorted(places[order], words.offsets)
    entries = _counts(words, places[order], offsets), numbers[order], offsets.astype(np.int32)
    return sparse.csr_array(entries, (len(texts), len(vocabulary.hashes))), vocabulary


def count_terms(texts: list[str]) -> tuple[sparse.csr_array, Vocabulary]:
    """Return a matrix of texts by terms, in which a repeated term has several entries."""
    chunks = map_chunks(lambda rows: _count_chunk(texts[rows]), text_chunks(texts))
    if len(chunks) == 1:
        return chunks[0]
    every = Vocabulary(*map(np.concatenate, zip(*(terms for _, terms in chunks), strict=True)))
    offsets = every.offsets()
    numbers, vocabulary = _number(*every, offsets[:-1], offsets[1:] - 1)
    new_numbers = np.split(numbers, np.cumsum([counts.shape[1] for counts, _ in chunks])[:-1])
    blocks = [
        sparse.csr_array(
            (counts.data, numbers[counts.indices], counts.indptr),
            (counts.shape[0], len(vocabulary.hashes)),
        )
        for (counts, _), numbers in zip(chunks, new_numbers, strict=True)
    ]
    del chunks, every
    return sparse.vstack(blocks, format="csr"), vocabulary
