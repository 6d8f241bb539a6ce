"""The terms that search counts and that joins compare.

A term is a word; a compound such as "AB-12" or "A B R" also counts whole, as "ab12" or "abr". Where
a script has no spaces, every short run of characters is a term. Quantities have their one form.
"""

import functools
from typing import Any, NamedTuple

import numpy as np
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
    Places,
    fold_joined,
    in_unspaced_script,
    is_digit,
    to_strings,
)
from sklearn_sts._text.hashing import (
    MAX_ROWS,
    SEED,
    Hashes,
    cleared_map,
    extend,
    extend_over,
    find_or_add,
    hash_words,
    room_for_maps,
)
from sklearn_sts._text.lexicon import AUXILIARIES, FUNCTION_WORDS
from sklearn_sts._text.reader import with_loose_numbers
from sklearn_sts._text.splitting import JOIN_NOTHING, find_words

# The lengths of a run, in letters. An ideograph says about as much as two.
_SHORTEST_RUN, _LONGEST_RUN, _SYMBOL_LENGTH = 2, 4, 2
_MOST_TERMS_PER_WORD = _LONGEST_RUN - _SHORTEST_RUN + 1
# Names and titles lead with what matters most, and put what matters least in parentheses.
_LEAD_BONUS, _ASIDE_COUNT = 0.5, 0.5
_OPENING, _CLOSING, _POINT, _APOSTROPHE = (PUNCTUATION | ord(mark) for mark in "().'")
# A single letter can be an initial, a numeral or a vitamin.
FUNCTION_TERMS = frozenset(word for word in FUNCTION_WORDS | AUXILIARIES if len(word) > 1)


class Vocabulary(NamedTuple):
    """Distinct terms: their hashes, and their folded characters, each closed by `END`."""

    hashes: Hashes
    codes: Codes

    def offsets(self) -> Places:
        return np.flatnonzero(np.append(True, self.codes == END))

    def strings(self, is_chosen: Any = True) -> list[str]:
        is_chosen = np.broadcast_to(is_chosen, len(self.hashes))
        return to_strings(self.codes[np.repeat(is_chosen, np.diff(self.offsets()))])

    def is_function_word(self) -> NDArray[np.bool_]:
        known = _function_hashes()
        return known.take(known.searchsorted(self.hashes), mode="clip") == self.hashes

    def has_variants(self) -> NDArray[np.bool_]:
        """Tell which terms can be spelt in other ways: no function word, and no unspaced run."""
        return (self.codes[self.offsets()[:-1]] < SYMBOL) & ~self.is_function_word()

    def has_digit(self) -> NDArray[np.bool_]:
        are_digits = (self.codes >= DIGIT) & (self.codes < SYMBOL)
        return np.logical_or.reduceat(are_digits, self.offsets()[:-1])


@functools.cache
def _function_hashes() -> Hashes:
    return np.sort(hash_words(list(FUNCTION_TERMS), strip_accents=True))


@subroutine
def _retagged(folded: Codes) -> Codes:
    """Make a decimal point a digit, and each character of an unspaced script a word by itself."""
    codes = folded.copy()
    for position in range(len(folded)):
        code = folded[np.uint64(position)]
        if code == _POINT and is_digit(folded[position - 1]) and is_digit(folded[position + 1]):
            codes[position] = DIGIT | code & POINT_MASK
        elif in_unspaced_script(code):
            codes[position] = SYMBOL | code & POINT_MASK
    return codes


@subroutine
def _is_lone_letter(codes: Codes, position: int) -> bool:
    is_letter = codes[position] < DIGIT and codes[position + 1] >= SYMBOL
    return is_letter and codes[position - 1] >= SYMBOL and codes[position - 1] != _APOSTROPHE


@subroutine
def _goes_on(codes: Codes, end: int, as_names: bool) -> bool:
    """Tell whether the word that ends here goes on, as in "AB-12", "A B R" and "J. R. Ewing"."""
    is_mark = codes[end] == _APOSTROPHE if as_names else PUNCTUATION <= codes[end] < SPACE
    if is_mark and codes[end + 1] < SYMBOL:
        return True
    gap = end + 1 if codes[end] == _POINT and codes[end + 1] >= SPACE else end
    is_gap = codes[gap] == _POINT or SPACE <= codes[gap] < END
    if not (is_gap and _is_lone_letter(codes, end - 1) and _is_lone_letter(codes, gap + 1)):
        return False
    # Where letters stand close, as in "U.S. N.G.O.", a space does end the word.
    is_close = codes[end - 2] == _POINT or (codes[gap + 2] == _POINT and codes[gap + 3] < DIGIT)
    return bool(codes[gap] == _POINT or not is_close)


@kernel
def _find_terms(folded: Codes, n_texts: int, as_names: bool) -> tuple[Any, ...]:
    """Return the arguments of `_number`, then each term's count and each text's first term."""
    codes = _retagged(folded)
    word_starts, word_ends, word_hashes, word_offsets, _ = find_words(codes, n_texts, JOIN_NOTHING)
    room = _MOST_TERMS_PER_WORD * len(word_hashes)
    starts, ends = np.empty(room, np.int64), np.empty(room, np.int64)
    hashes, counts = np.empty(room, np.uint64), np.empty(room, np.float32)
    offsets = np.zeros(n_texts + 1, np.int64)
    size, compound_start, compound, goes_on = 0, 0, SEED, False
    for text in range(n_texts):
        count = 1.0
        for word in range(word_offsets[text], word_offsets[text + 1]):
            start, end, first = word_starts[word], word_ends[word], size
            if codes[start] < SYMBOL:
                is_first, goes_on = not goes_on, _goes_on(codes, end, as_names)
                starts[size], ends[size], hashes[size] = start, end, word_hashes[word]
                size += not as_names or (is_first and not goes_on)
                if is_first:
                    compound_start, compound = start, word_hashes[word]
                else:
                    compound = extend_over(compound, codes, start, end)
                    starts[size], ends[size], hashes[size] = compound_start, end, compound
                    size += not goes_on
            elif codes[start] < PUNCTUATION:
                state, length, end = SEED, 0, start
                while length < _LONGEST_RUN and SYMBOL <= codes[end] < PUNCTUATION:
                    length += 1 if in_unspaced_script(codes[end]) else _SYMBOL_LENGTH
                    state, end = extend(state, codes[end]), end + 1
                    if _SHORTEST_RUN <= length <= _LONGEST_RUN:
                        starts[size], ends[size], hashes[size] = start, end, state
                        size += 1
            elif codes[start] == _OPENING or codes[start] == _CLOSING:
                count = _ASIDE_COUNT if codes[start] == _OPENING else 1.0
            for term in range(first, size):
                counts[term] = count * (1 + _LEAD_BONUS / (1 + term - offsets[text]))
        offsets[text + 1] = size
    return hashes[:size], codes, starts[:size], ends[:size], counts[:size].copy(), offsets


@kernel
def _number(hashes: Hashes, codes: Codes, starts: Places, ends: Places) -> tuple[Any, ...]:
    """Number terms by their hashes, and spell the first of each without its punctuation."""
    hash_map = cleared_map(room_for_maps(len(hashes)), len(hashes))
    numbers, distinct = np.empty(len(hashes), np.int32), np.empty(len(hashes), np.uint64)
    spelt, n_distinct, size = np.empty((ends - starts + 1).sum(), np.uint32), 0, 0
    for term in range(len(hashes)):
        numbers[term] = find_or_add(hash_map, hashes[term], n_distinct)
        if numbers[term] == n_distinct:
            for code in codes[starts[term] : ends[term]]:
                spelt[size] = code
                size += code < PUNCTUATION
            distinct[n_distinct], spelt[size] = hashes[term], END
            n_distinct, size = n_distinct + 1, size + 1
    return numbers, distinct[:n_distinct].copy(), spelt[:size].copy()


def _count_chunk(texts: list[str], as_names: bool) -> tuple[sparse.csr_array, Vocabulary]:
    codes = fold_joined(with_loose_numbers(texts), strip_accents=True)
    *terms, counts, offsets = _find_terms(codes, len(texts), as_names)
    numbers, hashes, spelt = _number(*terms)
    matrix = sparse.csr_array(
        (counts, numbers, offsets.astype(np.int32)), (len(texts), len(hashes))
    )
    return matrix, Vocabulary(hashes, spelt)


def count_terms(texts: list[str], as_names: bool = False) -> tuple[sparse.csr_array, Vocabulary]:
    """Return a matrix of texts by terms, in which a repeated term has several entries.

    Read `as_names`, no letter counts twice: "O'Brien" and "A B R" are one term, and "AB-12" is two.
    """
    chunks = map_chunks(lambda rows: _count_chunk(texts[rows], as_names), text_chunks(texts))
    if len(chunks) == 1:
        return chunks[0]
    every = Vocabulary(*map(np.concatenate, zip(*(terms for _, terms in chunks), strict=True)))
    offsets = every.offsets()
    numbers, hashes, spelt = _number(*every, offsets[:-1], offsets[1:] - 1)
    if len(hashes) > MAX_ROWS:
        raise ValueError(f"At most {MAX_ROWS:,} distinct words can be indexed at once.")
    new_numbers = np.split(numbers, np.cumsum([counts.shape[1] for counts, _ in chunks])[:-1])
    for (counts, _), numbers in zip(chunks, new_numbers, strict=True):
        counts.resize(counts.shape[0], len(hashes))
        counts.indices = numbers[counts.indices]
    return sparse.vstack([counts for counts, _ in chunks], "csr"), Vocabulary(hashes, spelt)
