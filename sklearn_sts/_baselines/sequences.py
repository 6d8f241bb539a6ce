"""Texts as padded sequences of word vectors."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from sklearn_sts._neural.batches import Inputs
from sklearn_sts._vectors.frequencies import default_weights
from sklearn_sts._vectors.pooling import Floats
from sklearn_sts._vectors.word_vectors import WordVectors


class Sequences(NamedTuple):
    """Text t is the rows `ids[offsets[t]:offsets[t + 1]]` of `vectors`, whose row 0 is padding."""

    vectors: Floats
    ids: NDArray[np.intp]
    offsets: NDArray[np.int64]

    @classmethod
    def of(cls, vectors: Floats, ids: NDArray[np.intp], offsets: NDArray[np.int64]) -> "Sequences":
        """Put the padding row before `vectors`. One padding id closes `ids`."""
        return cls(np.pad(vectors, [(1, 0), (0, 0)]), np.append(ids + 1, 0), offsets)

    @classmethod
    def from_texts(cls, texts: list[str], table: WordVectors, weights: Floats) -> "Sequences":
        tokens = table.lookup.tokenize(texts)
        used, ids = np.unique(tokens.ids, return_inverse=True)
        return cls.of(table.pooler(weights).each(used), ids, tokens.offsets)

    @classmethod
    def from_rows(
        cls, rows: Sequence[Sequence[int]], matrices: Sequence[NDArray[Any]]
    ) -> "Sequences":
        """Take each text's rows from tables that lie side by side."""
        used, ids = np.unique(
            np.array([row for text in rows for row in text], dtype=np.intp), return_inverse=True
        )
        vectors = np.hstack([matrix[used] for matrix in matrices], dtype=np.float32)
        return cls.of(vectors, ids, np.cumsum([0, *map(len, rows)]))

    def lengths(self, texts: Any = slice(None)) -> NDArray[np.int64]:
        return np.asarray(self.offsets[1:][texts] - self.offsets[:-1][texts])

    def padded_ids(self, texts: NDArray[Any], min_length: int = 1) -> NDArray[np.intp]:
        """Return the ids of `texts`, an array of any shape, along one more axis."""
        lengths = self.lengths(texts)
        steps = np.arange(max(lengths.max(), min_length))
        places = np.where(steps < lengths[..., None], self.offsets[texts][..., None] + steps, -1)
        return np.asarray(self.ids[places])

    def inputs(self, texts: NDArray[np.intp] | None = None, min_length: int = 1) -> Inputs:
        """Serve zero-padded `words` and their `lengths`.

        `texts` gives the text of each row, or its k texts; by default, row t is text t.
        """
        chosen = np.arange(len(self.offsets) - 1) if texts is None else texts

        def of(rows: NDArray[np.intp]) -> dict[str, NDArray[Any]]:
            words = self.vectors.take(self.padded_ids(chosen[rows], min_length), axis=0)
            return {"words": words, "lengths": self.lengths(chosen[rows])}

        return Inputs(self.lengths(chosen).reshape(len(chosen), -1).max(axis=1), of)


def input_weights(table: WordVectors) -> Floats:
    """Return SIF weights, scaled so that a rare word's values are about 1 in size."""
    return default_weights(table) / np.float32(table.typical_value or 1)


def check_text_lengths(texts: list[str], width: int | None, max_characters: int) -> None:
    """Refuse a text too long for a network. `width` is the number of texts a row, if known."""
    if max(map(len, texts), default=0) <= max_characters:
        return
    index = next(index for index, text in enumerate(texts) if len(text) > max_characters)
    place = f"number {index}, counting row by row," if width is None else f"at row {index // width}"
    raise ValueError(
        f"The text {texts[index][:30]!r}... {place} has {len(texts[index]):,} characters, but "
        f"this network reads at most {max_characters:,}. Split it, or use SIFTransformer, which "
        "reads any length."
    )
