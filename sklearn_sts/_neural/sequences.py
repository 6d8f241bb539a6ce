"""Texts as padded sequences of word vectors, in batches that waste little on padding."""

from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from sklearn_sts._vectors.frequencies import default_weights
from sklearn_sts._vectors.pooling import Floats
from sklearn_sts._vectors.word_vectors import WordVectors

_BATCHES_PER_POOL = 16
_MAX_TOKENS_PER_BATCH = 16_384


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

    def inputs(self, texts: NDArray[Any], min_length: int = 1) -> dict[str, NDArray[Any]]:
        """Return what every network takes: zero-padded `words`, and their `lengths`."""
        words = self.vectors.take(self.padded_ids(texts, min_length), axis=0)
        return {"words": words, "lengths": self.lengths(texts)}


def input_weights(table: WordVectors) -> Floats:
    """Return SIF weights, scaled so that a rare word's values are about 1 in size."""
    return default_weights(table) / np.float32(table.typical_value or 1)


def _cut_sorted(
    rows: NDArray[np.intp], lengths: NDArray[np.int64], batch_size: int
) -> Iterator[NDArray[np.intp]]:
    rows = rows[np.argsort(-lengths[rows], kind="stable")]
    start = 0
    while start < len(rows):
        size = min(batch_size, 1 + _MAX_TOKENS_PER_BATCH // max(lengths[rows[start]], 1))
        yield rows[start : start + size]
        start += size


def length_batches(
    rows: NDArray[np.intp],
    lengths: NDArray[np.int64],
    batch_size: int,
    rng: np.random.Generator | None,
) -> list[NDArray[np.intp]]:
    """Batch rows of similar length, longest first; given `rng`, at random within that."""
    if rng is None:
        return list(_cut_sorted(rows, lengths, batch_size))
    rows, pool = rng.permutation(rows), batch_size * _BATCHES_PER_POOL
    batches = [
        batch
        for start in range(0, len(rows), pool)
        for batch in _cut_sorted(rows[start : start + pool], lengths, batch_size)
    ]
    return [batches[index] for index in rng.permutation(len(batches))]
