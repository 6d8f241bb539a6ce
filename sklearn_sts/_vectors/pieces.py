"""Cutting texts into the words or pieces that a table holds."""

import itertools
from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from sklearn_sts._core.jit import kernel, subroutine
from sklearn_sts._text.folding import POINT_MASK, PUNCTUATION, SYMBOL, Codes, fold
from sklearn_sts._text.hashing import SEED, Hashes, extend, extend_over, find, may_hold, scramble
from sklearn_sts._text.splitting import JOIN_COMPOUNDS, JOIN_EVERYTHING, JOIN_NOTHING, find_words
from sklearn_sts._vectors.everyday import respell
from sklearn_sts._vectors.lookup import (
    ACCENT_STRIPPING_SCHEMES,
    EVERYDAY_WORDPIECE,
    MAX_WORDPIECE_LENGTH,
    UNKNOWN_BITS,
    WORDS,
    Tokens,
    offsets_of,
)
from sklearn_sts._vectors.vocabulary_index import index_vocabulary

_APOSTROPHE, _HASH_SIGN, _LETTER_N, _LETTER_T = map(ord, "'#nt")
# The columns of the pieces that a word may start with.
_STATE, _PIECE_END = range(2)


@subroutine
def _unknown_id(state: np.uint64, n_rows: int) -> int:
    return n_rows + np.int64(scramble(state) >> np.uint64(64 - UNKNOWN_BITS))  # type: ignore[return-value]


@subroutine
def _longest_piece(
    codes: Codes,
    start: int,
    end: int,
    state: np.uint64,
    table: Hashes,
    sieve: NDArray[np.uint8],
    candidates: Hashes,
) -> tuple[int, int]:
    """Return the row and the end of the longest entry that starts at `start`; -1 if none does."""
    n_candidates = 0
    for position in range(start, end):
        state = extend(state, codes[np.uint64(position)])
        candidates[np.uint64(n_candidates), _STATE] = state
        candidates[np.uint64(n_candidates), _PIECE_END] = position + 1
        n_candidates += may_hold(sieve, state)
    row = -1
    while n_candidates > 0 and row < 0:
        n_candidates -= 1
        row = find(table, candidates[np.uint64(n_candidates), _STATE])
    return row, np.int64(candidates[np.uint64(n_candidates), _PIECE_END])  # type: ignore[return-value]


@subroutine
def _add_compound(
    codes: Codes,
    start: int,
    end: int,
    table: Hashes,
    n_rows: int,
    ids: NDArray[np.int32],
    size: int,
) -> int:
    """Add the words of a compound or contraction, and return the new size."""
    ends_in_not = (
        end - start > 3
        and codes[end - 3] == _LETTER_N
        and codes[end - 2] & POINT_MASK == _APOSTROPHE
        and codes[end - 1] == _LETTER_T
    )
    negation = end - 3 if ends_in_not else end  # Word tables have "do" and "n't" for "don't".
    while start < end:
        if start == negation:
            stop = end
        else:
            stop = start + 1
            while stop < negation and codes[stop] < SYMBOL:
                stop += 1
        # A word keeps the apostrophe before it, as in "'s", but no other mark.
        if codes[start] >= PUNCTUATION and codes[start] & POINT_MASK != _APOSTROPHE:
            start += 1
        if start < stop:
            state = extend_over(SEED, codes, start, stop)
            row = find(table, state)
            ids[size] = row if row >= 0 else _unknown_id(state, n_rows)
            size += 1
        start = stop
    return size


@kernel
def _find_pieces(
    codes: Codes,
    n_texts: int,
    joining: int,
    respells: bool,
    word_table: Hashes,
    table: Hashes,
    sieve: NDArray[np.uint8],
    n_rows: int,
) -> tuple[NDArray[np.int32], NDArray[np.int64]]:
    """Return the fields of `Tokens`: whole words from `word_table`, and pieces from `table`."""
    if respells:
        codes = respell(codes, table)
    starts, ends, hashes, word_offsets, _ = find_words(codes, n_texts, joining)
    # A loop of its own lets the processor overlap these scattered reads.
    rows = np.empty(len(hashes), dtype=np.int32)
    for word in range(len(hashes)):
        rows[word] = find(word_table, hashes[word])

    ids = np.empty(len(codes), dtype=np.int32)
    offsets = np.empty(len(word_offsets), dtype=np.int64)
    candidates = np.empty((MAX_WORDPIECE_LENGTH, 2), dtype=np.uint64)
    continuation = extend(extend(SEED, _HASH_SIGN), _HASH_SIGN)
    # A literal 0 would compile each subroutine twice.
    size: int = np.int64(0)  # type: ignore[assignment]
    offsets[0] = 0
    for text in range(len(word_offsets) - 1):
        for word in range(word_offsets[text], word_offsets[text + 1]):
            if rows[word] >= 0:
                ids[size] = rows[word]
                size += 1
                continue
            start, end = starts[word], ends[word]
            if start == end or (end - start == 1 and codes[start] >= PUNCTUATION):
                continue
            if joining != JOIN_NOTHING:
                size = _add_compound(codes, start, end, table, n_rows, ids, size)
                continue
            first_piece, state = size, SEED
            row = 0 if end - start <= MAX_WORDPIECE_LENGTH else -1
            while start < end and row >= 0:
                row, start = _longest_piece(codes, start, end, state, table, sieve, candidates)
                ids[size], state = row, continuation
                size += 1
            if row < 0:
                ids[first_piece], size = _unknown_id(hashes[word], n_rows), first_piece + 1
        offsets[text + 1] = size
    return ids[:size], offsets


class CompiledLookup:
    """Whole words or WordPiece, in compiled code."""

    def __init__(self, joined_words: str, n_rows: int, scheme: str) -> None:
        self._n_rows = n_rows
        self._joining = JOIN_COMPOUNDS if scheme == WORDS else JOIN_NOTHING
        self._strip_accents = scheme in ACCENT_STRIPPING_SCHEMES
        self._respells = scheme == EVERYDAY_WORDPIECE
        self._index = index_vocabulary(joined_words, n_rows, scheme)

    def _split(self, codes: Codes, n_texts: int, joining: int) -> Tokens:
        return Tokens(
            *_find_pieces(codes, n_texts, joining, self._respells, *self._index, self._n_rows)
        )

    def tokenize(self, texts: Sequence[str]) -> Tokens:
        codes = fold(texts, strip_accents=self._strip_accents)
        return self._split(codes, len(texts), self._joining)

    def resolve(self, texts: Sequence[Sequence[str]]) -> Tokens:
        """Look up words that another tokeniser has split."""
        if self._joining == JOIN_NOTHING:
            return self.tokenize([" ".join(words) for words in texts])
        words = list(itertools.chain.from_iterable(texts))
        ids, offsets = self._split(fold(words, strip_accents=False), len(words), JOIN_EVERYTHING)
        return Tokens(ids, offsets[offsets_of([len(text) for text in texts])])
