"""Texts past a model's length limit: finding them, and encoding them in windows."""

import itertools
import math
from collections.abc import Callable
from typing import Any

import numpy as np

from sklearn_sts._hub.backends import Floats, TokenLimit

# Tokens left free, because a window's first word may split differently once it stands alone.
_WINDOW_MARGIN = 4


def room_for_text(limit: TokenLimit, prompt: str) -> int:
    """Return how many tokens are left beside the prompt and the model's special tokens."""
    return limit.max_tokens - len(limit.tokenizer.encode(prompt))


def find_long_texts(texts: list[str], limit: TokenLimit, prompt: str) -> dict[int, Any]:
    """Return the `tokenizers.Encoding` of each text that is past the limit, by row."""
    room = room_for_text(limit, prompt)
    # An ASCII character makes one token at most, so a short ASCII text needs no count.
    rows = [row for row, text in enumerate(texts) if len(text) >= room or not text.isascii()]
    encodings = limit.tokenizer.encode_batch([texts[row] for row in rows], add_special_tokens=False)
    return {row: tokens for row, tokens in zip(rows, encodings, strict=True) if len(tokens) > room}


def _window_starts(word_of_token: list[int], size: int) -> list[int]:
    """Return the first token of each of some even windows, at a word's start where possible."""
    starts = [0]
    while (n_left := len(word_of_token) - starts[-1]) > size:
        even_cut = starts[-1] + n_left // math.ceil(n_left / size)
        earliest_cut = (starts[-1] + even_cut) // 2
        word_starts = (
            token
            for token in range(even_cut, earliest_cut, -1)
            if word_of_token[token] != word_of_token[token - 1]
        )
        starts.append(next(word_starts, even_cut))
    return starts


def mean_of_windows(
    text: str, tokens: Any, room: int, encode: Callable[[list[str]], Floats]
) -> Floats:
    """Encode a text in windows of at most `room` tokens, and weight each by its length."""
    first_tokens = _window_starts(tokens.word_ids, max(1, room - _WINDOW_MARGIN))
    offsets = tokens.offsets
    cuts = [0, *(offsets[token][0] for token in first_tokens[1:]), len(text)]
    vectors = encode([text[start:end] for start, end in itertools.pairwise(cuts)])
    mean = np.average(vectors, axis=0, weights=np.diff([*first_tokens, len(tokens)]))
    # Averaging shortens a vector; restore the length that the model gives to one text.
    return mean * np.linalg.norm(vectors, axis=1).mean() / (np.linalg.norm(mean) or 1.0)
