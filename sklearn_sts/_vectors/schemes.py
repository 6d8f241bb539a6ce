"""The tokeniser for each scheme: our own, or one that the `tokenizers` package defines."""

import itertools
import json
from collections.abc import Sequence
from typing import TypeAlias

import numpy as np
from numpy.typing import NDArray

from sklearn_sts._text.hashing import hash_words
from sklearn_sts._vectors.lookup import (
    ACCENTED_WORDPIECE,
    COMPILED_SCHEMES,
    CONTINUATION,
    MAX_WORDPIECE_LENGTH,
    UNKNOWN_BITS,
    WORDPIECE,
    Tokens,
    offsets_of,
)
from sklearn_sts._vectors.pieces import CompiledLookup


class HuggingFaceLookup:
    """A `tokenizers` model, on text as it was typed: the model has its own normaliser."""

    def __init__(self, joined_words: str, n_rows: int, definition: str) -> None:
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
        offsets = offsets_of([len(row) for row in rows])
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

    def resolve(self, texts: Sequence[Sequence[str]]) -> Tokens:
        return self.tokenize([" ".join(words) for words in texts])


Lookup: TypeAlias = CompiledLookup | HuggingFaceLookup


def _interleave(is_first: NDArray[np.bool_], first: Tokens, second: Tokens) -> Tokens:
    """Put two sets of texts back in their order."""
    lengths = np.empty(len(is_first), dtype=np.int64)
    lengths[is_first], lengths[~is_first] = np.diff(first.offsets), np.diff(second.offsets)
    from_first = np.repeat(is_first, lengths)
    ids = np.empty(len(from_first), dtype=np.int32)
    ids[from_first], ids[~from_first] = first.ids, second.ids
    return Tokens(ids, offsets_of(lengths))


def make_lookup(joined_words: str, n_rows: int, scheme: str) -> Lookup:
    """Build the tokeniser for a scheme's name or a `tokenizers` definition."""
    kind = CompiledLookup if scheme in COMPILED_SCHEMES else HuggingFaceLookup
    return kind(joined_words, n_rows, scheme)


def closest_compiled_scheme(definition: str) -> str | None:
    """Return the scheme that equals a `tokenizers` definition on ASCII text, if there is one."""
    settings = json.loads(definition)
    model, normalizer = settings["model"], settings["normalizer"] or {}
    is_bert = (
        model.get("type") == "WordPiece"
        and model["continuing_subword_prefix"] == CONTINUATION
        and model["max_input_chars_per_word"] == MAX_WORDPIECE_LENGTH
        and normalizer.get("type") == "BertNormalizer"
        and normalizer["lowercase"]
        and (settings["pre_tokenizer"] or {}).get("type") == "BertPreTokenizer"
        and all(token["special"] for token in settings["added_tokens"])
    )
    if not is_bert:
        return None
    return ACCENTED_WORDPIECE if normalizer["strip_accents"] is False else WORDPIECE
