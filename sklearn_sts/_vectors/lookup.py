"""From texts to row numbers of a table.

A token that the table lacks gets an id past the last row, made from its spelling.
"""

import collections
import itertools
import json
import unicodedata
from collections.abc import Sequence
from typing import NamedTuple, Protocol

import numpy as np
from numpy.typing import ArrayLike, NDArray

from sklearn_sts._core.jit import kernel, subroutine
from sklearn_sts._text.folding import (
    END,
    POINT_MASK,
    PUNCTUATION,
    SYMBOL,
    Codes,
    code_points,
    fold,
    fold_joined,
    is_ideograph,
)
from sklearn_sts._text.hashing import (
    SEED,
    Hashes,
    build_sieve,
    extend,
    extend_over,
    find,
    hash_whole,
    hash_words,
    index_rows,
    may_hold,
    scramble,
)
from sklearn_sts._text.splitting import JOIN_COMPOUNDS, JOIN_NOTHING, find_words, whole_words
from sklearn_sts._vectors.everyday import DIGITS_OF_WORD, respell

WORDS, WORDPIECE, ACCENTED_WORDPIECE = "words", "wordpiece", "accented-wordpiece"
EVERYDAY_WORDPIECE = "everyday-wordpiece"
COMPILED_SCHEMES = (WORDS, WORDPIECE, ACCENTED_WORDPIECE, EVERYDAY_WORDPIECE)
ACCENT_STRIPPING_SCHEMES = (WORDPIECE, EVERYDAY_WORDPIECE)
CONTINUATION = "##"
MAX_WORDPIECE_LENGTH = 100
UNKNOWN_BITS = 24

_APOSTROPHE, _HASH_SIGN, _LETTER_N, _LETTER_T = map(ord, "'#nt")
# The columns of the pieces that a word may start with.
_STATE, _PIECE_END = range(2)
# English tables hold a few stray words of other scripts, and hundreds of Chinese characters;
# a table for such a language holds thousands of either.
_MIN_WORDS_PER_SCRIPT = 50
_IDEOGRAPHS_PER_WORD = 20


class Tokens(NamedTuple):
    """Text t is `ids[offsets[t]:offsets[t + 1]]`."""

    ids: NDArray[np.int32]
    offsets: NDArray[np.int64]

    def select(self, keep: NDArray[np.bool_]) -> "Tokens":
        return Tokens(self.ids[keep], _offsets(keep)[self.offsets])

    def of_texts(self, start: int, stop: int) -> "Tokens":
        cuts = self.offsets[start : stop + 1]
        return Tokens(self.ids[cuts[0] : cuts[-1]], cuts - cuts[0])


class Lookup(Protocol):
    """A table's tokeniser."""

    def tokenize(self, texts: Sequence[str]) -> Tokens:
        """Split raw texts into the table's tokens."""

    def tokenize_joined(self, joined: str, n_texts: int) -> Tokens:
        """Do the same for folded texts that are each closed by a NUL character."""

    def resolve(self, texts: Sequence[Sequence[str]]) -> Tokens:
        """Look up words that another tokeniser has split."""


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
def _add_parts(
    codes: Codes,
    start: int,
    end: int,
    table: Hashes,
    n_rows: int,
    ids: NDArray[np.int32],
    size: int,
) -> int:
    """Add the parts of a compound or contraction, and return the new size."""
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
        # A part keeps the apostrophe before it, as in "'s", but no other mark.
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
def _find_rows(
    codes: Codes,
    starts: NDArray[np.int64],
    ends: NDArray[np.int64],
    hashes: Hashes,
    word_offsets: NDArray[np.int64],
    word_table: Hashes,
    table: Hashes,
    sieve: NDArray[np.uint8],
    n_rows: int,
    has_pieces: bool,
) -> tuple[NDArray[np.int32], NDArray[np.int64]]:
    """Return the fields of `Tokens`: whole words from `word_table`, and parts from `table`."""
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
            if not has_pieces:
                size = _add_parts(codes, start, end, table, n_rows, ids, size)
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


@kernel
def _split_and_find(
    codes: Codes,
    n_texts: int,
    word_table: Hashes,
    table: Hashes,
    sieve: NDArray[np.uint8],
    n_rows: int,
    has_pieces: bool,
    respells: bool,
) -> tuple[NDArray[np.int32], NDArray[np.int64]]:
    # One call: handing the words to Python and back takes longer than finding them in a sentence.
    if respells:
        codes = respell(codes, table)
    joining = JOIN_NOTHING if has_pieces else JOIN_COMPOUNDS
    starts, ends, hashes, offsets = find_words(codes, n_texts, np.int64(joining))  # type: ignore[arg-type]
    return _find_rows(
        codes, starts, ends, hashes, offsets, word_table, table, sieve, n_rows, has_pieces
    )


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


def _with_number_words(hashes: Hashes, rows: NDArray[np.int64]) -> Hashes:
    """Index `rows`, and lead each number word to the row of its digits, if they have one."""
    words = hash_words(list(DIGITS_OF_WORD), strip_accents=False)
    digits = hash_words(list(DIGITS_OF_WORD.values()), strip_accents=False)
    word_of_digits = dict(zip(digits.tolist(), words.tolist(), strict=True))
    digit_rows = rows[np.isin(hashes[rows], digits)]
    keys = np.array([word_of_digits[key] for key in hashes[digit_rows].tolist()], np.uint64)
    return index_rows(np.concatenate([keys, hashes[rows]]), np.concatenate([digit_rows, rows]))


def _offsets(lengths: ArrayLike) -> NDArray[np.int64]:
    return np.concatenate([[0], np.cumsum(lengths, dtype=np.int64)])


class CompiledLookup:
    """Whole words or WordPiece, in compiled code."""

    def __init__(self, joined_words: str, n_rows: int, scheme: str) -> None:
        self._n_rows = n_rows
        self._has_pieces = scheme != WORDS
        self._strip_accents = scheme in ACCENT_STRIPPING_SCHEMES
        self._respells = scheme == EVERYDAY_WORDPIECE
        codes = fold_joined(joined_words, strip_accents=self._strip_accents)
        hashes = hash_whole(codes, n_rows)
        # Of the entries that fold alike, one that is already folded wins: "apple" over "Apple".
        written = code_points(unicodedata.normalize("NFD", joined_words))
        is_folded = hashes == hash_whole(np.where(written, written, np.uint32(END)), n_rows)
        rows = np.argsort(~is_folded, kind="stable")
        if self._has_pieces:
            lacking = _rows_in_lacking_scripts(joined_words.split("\0"))
            rows = rows[~np.isin(rows, lacking)]
        self._table = self._word_table = index_rows(hashes[rows], rows)
        self._sieve = build_sieve(hashes[rows])
        if self._respells:
            # Only whole words are numbers: "ten" is "10", but "tenuous" does not start with it.
            self._word_table = _with_number_words(hashes, rows)

    def _split(self, codes: Codes, n_texts: int) -> Tokens:
        ids, offsets = _split_and_find(
            codes,
            n_texts,
            self._word_table,
            self._table,
            self._sieve,
            self._n_rows,
            self._has_pieces,
            self._respells,
        )
        return Tokens(ids, offsets)

    def tokenize(self, texts: Sequence[str]) -> Tokens:
        return self._split(fold(texts, strip_accents=self._strip_accents), len(texts))

    def tokenize_joined(self, joined: str, n_texts: int) -> Tokens:
        return self._split(fold_joined(joined, strip_accents=self._strip_accents), n_texts)

    def resolve(self, texts: Sequence[Sequence[str]]) -> Tokens:
        if self._has_pieces:
            return self.tokenize([" ".join(words) for words in texts])
        words = list(itertools.chain.from_iterable(texts))
        codes = fold(words, strip_accents=False)
        offsets = _offsets([len(text) for text in texts])
        whole = whole_words(codes, hash_whole(codes, len(words)), offsets)
        return Tokens(
            *_find_rows(*whole, self._table, self._table, self._sieve, self._n_rows, False)
        )


class HuggingFaceLookup:
    """A `tokenizers` model, on text as it was typed: the model has its own normaliser."""

    def __init__(self, definition: str, joined_words: str, n_rows: int) -> None:
        from tokenizers import Tokenizer

        self._tokenizer = Tokenizer.from_str(definition)
        self._tokenizer.no_truncation()
        self._tokenizer.no_padding()
        self._n_rows = n_rows
        model = json.loads(definition)["model"]
        self._unknown = model.get(
            "unk_id", self._tokenizer.token_to_id(model.get("unk_token") or "")
        )
        # On ASCII text, our own WordPiece equals uncased BERT's, and is many times as fast.
        self._ascii_lookup = None
        if closest_compiled_scheme(definition) is not None:
            reachable = (
                word if word.isascii() and word == word.lower() else ""
                for word in joined_words.split("\0")
            )
            self._ascii_lookup = CompiledLookup("\0".join(reachable), n_rows, WORDPIECE)

    def _encode(self, texts: Sequence[str]) -> Tokens:
        texts = [text.encode(errors="replace").decode() for text in texts]  # No half emoji.
        encodings = self._tokenizer.encode_batch(texts, add_special_tokens=False)
        rows = [encoding.ids for encoding in encodings]
        ids = np.fromiter(itertools.chain.from_iterable(rows), dtype=np.int32)
        offsets = _offsets([len(row) for row in rows])
        unknown = np.flatnonzero(ids == self._unknown)
        owners = np.searchsorted(offsets, unknown, side="right") - 1
        spellings = [
            texts[text][slice(*encodings[text].token_to_chars(token - offsets[text]))].strip()
            for text, token in zip(owners, unknown, strict=True)
        ]
        hashes = hash_words(spellings, strip_accents=False)
        ids[unknown] = self._n_rows + (hashes >> np.uint64(64 - UNKNOWN_BITS)).astype(np.int32)
        return Tokens(ids, offsets)

    def tokenize(self, texts: Sequence[str]) -> Tokens:
        if self._ascii_lookup is None:
            return self._encode(texts)
        is_ascii = np.fromiter(map(str.isascii, texts), dtype=bool, count=len(texts))
        if is_ascii.all():
            return self._ascii_lookup.tokenize(texts)
        return _interleave(
            is_ascii,
            self._ascii_lookup.tokenize(list(itertools.compress(texts, is_ascii))),
            self._encode(list(itertools.compress(texts, ~is_ascii))),
        )

    def tokenize_joined(self, joined: str, n_texts: int) -> Tokens:
        return self.tokenize(unicodedata.normalize("NFC", joined).split("\0")[:n_texts])

    def resolve(self, texts: Sequence[Sequence[str]]) -> Tokens:
        return self.tokenize([" ".join(words) for words in texts])


def _interleave(is_first: NDArray[np.bool_], first: Tokens, second: Tokens) -> Tokens:
    """Put two sets of texts back in their order."""
    lengths = np.empty(len(is_first), dtype=np.int64)
    lengths[is_first], lengths[~is_first] = np.diff(first.offsets), np.diff(second.offsets)
    from_first = np.repeat(is_first, lengths)
    ids = np.empty(len(from_first), dtype=np.int32)
    ids[from_first], ids[~from_first] = first.ids, second.ids
    return Tokens(ids, _offsets(lengths))


def make_lookup(joined_words: str, n_rows: int, scheme: str) -> Lookup:
    """Build the tokeniser for a scheme's name or a `tokenizers` definition."""
    if scheme in COMPILED_SCHEMES:
        return CompiledLookup(joined_words, n_rows, scheme)
    return HuggingFaceLookup(scheme, joined_words, n_rows)


def closest_compiled_scheme(definition: str) -> str | None:
    """Return the scheme that equals a `tokenizers` definition on ASCII text, if there is one."""
    parts = json.loads(definition)
    model, normalizer = parts["model"], parts["normalizer"] or {}
    is_bert = (
        model.get("type") == "WordPiece"
        and model["continuing_subword_prefix"] == CONTINUATION
        and model["max_input_chars_per_word"] == MAX_WORDPIECE_LENGTH
        and normalizer.get("type") == "BertNormalizer"
        and normalizer["lowercase"]
        and (parts["pre_tokenizer"] or {}).get("type") == "BertPreTokenizer"
        and all(token["special"] for token in parts["added_tokens"])
    )
    if not is_bert:
        return None
    return ACCENTED_WORDPIECE if normalizer["strip_accents"] is False else WORDPIECE
