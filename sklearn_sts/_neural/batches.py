"""Cutting rows into batches that waste little on padding."""

from collections.abc import Callable, Iterator
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from sklearn_sts._core.batching import spans

Rows = NDArray[np.intp]
# A network's inputs by name, and the targets.
Batch = tuple[dict[str, NDArray[Any]], Any]

# Sorting this many batches at a time removes most padding, yet leaves each batch's rows to chance.
_BATCHES_PER_POOL = 16
# Bounds the memory of a batch of long texts.
MAX_TOKENS_PER_BATCH = 16_384


class Inputs(NamedTuple):
    """Each row's length in tokens, and a function from row numbers to a network's inputs."""

    lengths: NDArray[np.int64]
    of: Callable[[Rows], dict[str, NDArray[Any]]]

    def with_targets(self, targets: NDArray[Any]) -> "Examples":
        every = np.arange(len(targets))
        return Examples(every, lambda rows, _: (self.of(rows), targets[rows]), self.lengths)


class Examples(NamedTuple):
    """Rows to learn from or to validate on.

    `batch_of` takes row numbers and, only in training, a generator. `lengths` is None
    where all rows are equally long.
    """

    rows: Rows
    batch_of: Callable[[Rows, np.random.Generator | None], Batch]
    lengths: NDArray[np.int64] | None = None


def _cut_sorted(
    rows: Rows, lengths: NDArray[np.int64], batch_size: int, max_tokens: int
) -> Iterator[Rows]:
    rows = rows[np.argsort(-lengths[rows], kind="stable")]
    start = 0
    while start < len(rows):
        size = min(batch_size, 1 + max_tokens // max(lengths[rows[start]], 1))
        yield rows[start : start + size]
        start += size


def length_batches(
    rows: Rows,
    lengths: NDArray[np.int64] | None,
    batch_size: int,
    rng: np.random.Generator | None,
    max_tokens: int = MAX_TOKENS_PER_BATCH,
) -> list[Rows]:
    """Batch rows of similar length, longest first; given `rng`, at random within that."""
    if rng is not None:
        rows = rng.permutation(rows)
    if lengths is None:
        return [rows[span] for span in spans(0, len(rows), batch_size)]
    if rng is None:
        return list(_cut_sorted(rows, lengths, batch_size, max_tokens))
    batches = [
        batch
        for pool in spans(0, len(rows), batch_size * _BATCHES_PER_POOL)
        for batch in _cut_sorted(rows[pool], lengths, batch_size, max_tokens)
    ]
    return [batches[index] for index in rng.permutation(len(batches))]
