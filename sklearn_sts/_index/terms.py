"""Cutting texts of any script into the terms that a search index counts.

A term is a word; a compound such as "AB-12" also counts whole, without its punctuation. Where a
script has no spaces, every short run of characters is a term.
"""

import functools
import itertools
from typing import NamedTuple

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from scipy import sparse

from sklearn_sts._core.jit import kernel, subroutine
from sklearn_sts._core.threads import map_chunks, text_chunks
from sklearn_sts._text.folding import (
    DIGIT,
    END,
    POINT_MASK,
    PUNCTUATION,
    SPACE,
    SYMBOL,
    Codes,
    fold,
    to_string,
)
from sklearn_sts._text.hashing import (
    SEED,
    Hashes,
    empty_table,
    extend,
    extend_over,
    find_or_add,
    hash_words,
)
from sklearn_sts._text.lexicon import AUXILIARIES, FUNCTION_WORDS
from sklearn_sts._text.ngrams import GAP, Spellings
from sklearn_sts._vectors.pooling import Floats

# Thai and Lao, Myanmar, Khmer, and kana. Ideographs are known by their kind.
_UNSPACED = ((0x0E00, 0x0EFF), (0x1000, 0x109F), (0x1780, 0x17FF), (0x3040, 0x30FF))
_FIRST_UNSPACED = _UNSPACED[0][0]
# The lengths of a run, in letters. An ideograph says about as much as two.
_SHORTEST_RUN, _LONGEST_RUN, _SYMBOL_LENGTH = 2, 4, 2
_MOST_TERMS_PER_CHARACTER = _LONGEST_RUN - _SHORTEST_RUN + 1
# Names and titles lead with what matters most, and put what matters least in parentheses.
_LEAD_BONUS, _ASIDE_COUNT = 0.5, 0.5
_OPENING, _CLOSING = map(ord, "()")

Places = NDArray[np.int64]


class Vocabulary(NamedTuple):
    """Distinct terms: their hashes, and their characters between two gaps."""

    hashes: Hashes
    spellings: Spellings

    def strings(self) -> list[str]:
        joined, offsets = to_string(self.spellings.codes), self.spellings.offsets.tolist()
        return [joined[start:end].strip() for start, end in itertools.pairwise(offsets)]

    def is_word(self) -> NDArray[np.bool_]:
        """Tell the words from the runs of an unspaced script."""
        return _are_in_words(self.spellings.codes[self.spellings.offsets[:-1] + 1])

    def is_function_word(self) -> NDArray[np.bool_]:
        return np.isin(self.hashes, _function_words())

    def has_digit(self) -> NDArray[np.bool_]:
        codes, offsets = self.spellings
        return np.logical_or.reduceat((codes >= DIGIT) & (codes < SYMBOL), offsets[:-1])


@functools.cache
def _function_words() -> Hashes:
    # A single letter can be an initial, a numeral or a vitamin.
    words = [word for word in FUNCTION_WORDS | AUXILIARIES if len(word) > 1]
    return hash_words(words, strip_accents=True)


@subroutine
def _is_unspaced(code: int) -> bool:
    """Tell whether a folded character belongs to a script without spaces."""
    if code >= SYMBOL:
        return code < PUNCTUATION
    point = code & POINT_MASK
    if point >= _FIRST_UNSPACED:
        for first, last in _UNSPACED:
            if first <= point <= last:
                return True
    return False


@subroutine
def _is_in_word(code: int) -> bool:
    return code < SYMBOL and not _is_unspaced(code)


@kernel
def _are_in_words(codes: Codes) -> NDArray[np.bool_]:
    return np.array([_is_in_word(code) for code in codes], np.bool_)


@kernel
def _find_terms(codes: Codes, n_texts: int) -> tuple[Places, Places, Hashes, Floats, Places]:
    """Return each term's start, end, hash and count, and where each text's terms begin."""
    room = _MOST_TERMS_PER_CHARACTER * len(codes)
    starts, ends = np.empty(room, np.int64), np.empty(room, np.int64)
    hashes, counts = np.empty(room, np.uint64), np.empty(room, np.float32)
    offsets = np.zeros(n_texts + 1, np.int64)
    position = size = 0
    for text in range(n_texts):
        count = 1.0
        while codes[position] != END:
            first = size
            if _is_in_word(codes[position]):
                while True:  # Each round takes one part of a compound.
                    starts[size], state = position, SEED
                    while _is_in_word(codes[np.uint64(position)]):
                        state = extend(state, codes[np.uint64(position)])
                        position += 1
                    ends[size], hashes[size] = position, state
                    size += 1
                    is_mark = PUNCTUATION <= codes[position] < SPACE
                    if not (is_mark and _is_in_word(codes[position + 1])):
                        break
                    position += 1
                if size - first > 1:
                    state = SEED
                    for part in range(first, size):
                        state = extend_over(state, codes, starts[part], ends[part])
                    starts[size], ends[size], hashes[size] = starts[first], position, state
                    size += 1
            else:
                state, length, end = SEED, 0, position
                while _is_unspaced(codes[end]):
                    length += _SYMBOL_LENGTH if codes[end] >= SYMBOL else 1
                    if length > _LONGEST_RUN:
                        break
                    state = extend(state, codes[end])
                    end += 1
                    if length >= _SHORTEST_RUN:
                        starts[size], ends[size], hashes[size] = position, end, state
                        size += 1
                point = codes[position] & POINT_MASK
                if point == _OPENING or point == _CLOSING:
                    count = _ASIDE_COUNT if point == _OPENING else 1.0
                position += 1
            for term in range(first, size):
                counts[term] = count * (1 + _LEAD_BONUS / (1 + term - offsets[text]))
        position += 1
        offsets[text + 1] = size
    return starts[:size], ends[:size], hashes[:size], counts[:size].copy(), offsets


@kernel
def _spell(codes: Codes, starts: Places, ends: Places) -> tuple[Codes, Places]:
    """Copy stretches of `codes` between two gaps each, without punctuation or further gaps."""
    spelt = np.empty((ends - starts + 2).sum(), np.uint32)
    offsets = np.zeros(len(starts) + 1, np.int64)
    size = 0
    for term in range(len(starts)):
        spelt[size] = GAP
        size += 1
        for position in range(starts[term], ends[term]):
            if codes[position] < PUNCTUATION:
                spelt[size] = codes[position]
                size += 1
        spelt[size] = GAP
        size += 1
        offsets[term + 1] = size
    return spelt[:size], offsets


@kernel
def _number(hashes: Hashes, table: Hashes) -> NDArray[np.int32]:
    """Number hashes as `pd.factorize` does, in a fraction of its time on a small chunk."""
    numbers = np.empty(len(hashes), np.int32)
    n_distinct = 0
    for place in range(len(hashes)):
        numbers[place] = find_or_add(table, hashes[place], n_distinct)
        n_distinct += numbers[place] == n_distinct
    return numbers


def _vocabulary(
    numbers: NDArray[np.int32], hashes: Hashes, codes: Codes, starts: Places, ends: Places
) -> Vocabulary:
    """Keep one example of each numbered term."""
    examples = np.empty(numbers.max(initial=-1) + 1, np.int64)
    examples[numbers] = np.arange(len(numbers))
    return Vocabulary(hashes[examples], Spellings(*_spell(codes, starts[examples], ends[examples])))


def _count_chunk(texts: list[str]) -> tuple[sparse.csr_array, Vocabulary]:
    codes = fold(texts, strip_accents=True)
    starts, ends, hashes, counts, offsets = _find_terms(codes, len(texts))
    numbers = _number(hashes, empty_table(len(hashes)))
    vocabulary = _vocabulary(numbers, hashes, codes, starts, ends)
    shape = len(texts), len(vocabulary.hashes)
    return sparse.csr_array((counts, numbers, offsets.astype(np.int32)), shape), vocabulary


def _merge(vocabularies: list[Vocabulary]) -> tuple[list[NDArray[np.int32]], Vocabulary]:
    """Return the terms of all the vocabularies, and the new numbers of each one's own."""
    hashes = np.concatenate([vocabulary.hashes for vocabulary in vocabularies])
    codes = np.concatenate([vocabulary.spellings.codes for vocabulary in vocabularies])
    lengths = np.concatenate([np.diff(vocabulary.spellings.offsets) for vocabulary in vocabularies])
    ends = np.cumsum(lengths)
    numbers = pd.factorize(hashes, size_hint=len(vocabularies[0].hashes))[0].astype(np.int32)
    firsts = np.cumsum([len(vocabulary.hashes) for vocabulary in vocabularies])[:-1]
    return np.split(numbers, firsts), _vocabulary(numbers, hashes, codes, ends - lengths, ends)


def count_terms(texts: list[str]) -> tuple[sparse.csr_array, Vocabulary]:
    """Return a matrix of texts by terms, in which a repeated term has several entries."""
    chunks = map_chunks(lambda rows: _count_chunk(texts[rows]), text_chunks(texts))
    if len(chunks) == 1:
        return chunks[0]
    new_numbers, vocabulary = _merge([vocabulary for _, vocabulary in chunks])
    blocks = [
        sparse.csr_array(
            (counts.data, numbers[counts.indices], counts.indptr),
            (counts.shape[0], len(vocabulary.hashes)),
        )
        for (counts, _), numbers in zip(chunks, new_numbers, strict=True)
    ]
    del chunks
    return sparse.vstack(blocks, format="csr"), vocabulary
