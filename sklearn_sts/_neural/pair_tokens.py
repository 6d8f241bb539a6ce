"""Pairs of texts as the padded tokens that a transformer reads."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

# Text is cut to this many characters for each token allowed before it is cut to tokens, as the
# tokeniser's own cutting takes time in the product of the two lengths. Prose has four or five.
_MAX_CHARACTERS_PER_TOKEN = 32


class PairTokenizer:
    """Joins two texts as a model expects, given its `tokenizers` definition as JSON."""

    def __init__(self, definition: str, pad_id: int, has_types: bool, max_tokens: int) -> None:
        from tokenizers import Tokenizer

        self._whole, self._cutting = (Tokenizer.from_str(definition) for _ in range(2))
        self._whole.no_truncation()
        self._cutting.enable_truncation(max_tokens)
        for tokenizer in (self._whole, self._cutting):
            tokenizer.no_padding()
        self._pad_id, self._has_types, self._max_tokens = pad_id, has_types, max_tokens

    def _encode(self, pair: NDArray[np.object_], *, cut: bool) -> Any:
        end = _MAX_CHARACTERS_PER_TOKEN * self._max_tokens if cut else None
        # The tokeniser refuses half an emoji.
        first, second = (text[:end].encode(errors="replace").decode() for text in pair)
        return (self._cutting if cut else self._whole).encode(first, second)

    def lengths(self, rows: NDArray[np.object_], *, truncate: bool) -> NDArray[np.int64]:
        """Return the padded tokens in each row of (n, m, 2) texts, or refuse one too long."""
        lengths = np.empty(len(rows), dtype=np.int64)
        for row, pairs in enumerate(rows):
            longest = max(len(self._encode(pair, cut=truncate)) for pair in pairs)
            if longest > self._max_tokens:
                raise ValueError(
                    f"The texts of row {row} make {longest:,} tokens, but the model reads at most "
                    f"{self._max_tokens:,}. Shorten them, or set truncate=True to drop the end of "
                    "the longer text."
                )
            lengths[row] = longest * len(pairs)
        return lengths

    def inputs(self, rows: NDArray[np.object_], *, truncate: bool) -> dict[str, NDArray[np.int64]]:
        """Map (n, m, 2) texts to the model's inputs, each of shape (n, m, length)."""
        encodings = [self._encode(pair, cut=truncate) for pair in rows.reshape(-1, 2)]
        longest = max(map(len, encodings))
        for encoding in encodings:
            encoding.pad(longest, pad_id=self._pad_id)
        inputs = {
            "input_ids": [encoding.ids for encoding in encodings],
            "attention_mask": [encoding.attention_mask for encoding in encodings],
        }
        if self._has_types:
            inputs["token_type_ids"] = [encoding.type_ids for encoding in encodings]
        shape = (*rows.shape[:2], longest)
        return {name: np.array(ids, dtype=np.int64).reshape(shape) for name, ids in inputs.items()}
