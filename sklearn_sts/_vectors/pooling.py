"""Weighted means of table rows, with stand-in vectors for unknown tokens."""

import functools
from typing import Any, NamedTuple, TypeAlias

import numpy as np
from numpy.typing import NDArray

from sklearn_sts._core.jit import kernel, prefetch, subroutine
from sklearn_sts._vectors.lookup import UNKNOWN_BITS, Tokens

Floats: TypeAlias = NDArray[np.float32]

# Unknown tokens share this many frequency buckets, which follow those of the table's rows.
UNKNOWN_BUCKETS = 1 << 16
_WINDOW_BITS = UNKNOWN_BITS // 2
_WINDOW_MASK = (1 << _WINDOW_BITS) - 1
# Asking for rows this many tokens early pools documents 1.3 times as fast, and rare words twice.
_TOKENS_AHEAD = 16
_CACHE_LINE_BYTES = 64
# Many times the distinct tokens of a page, so that few repeats go unnoticed.
_N_RECENT = 4096
# A sentence has too few repeats to pay for finding them.
_MIN_TOKENS_TO_MERGE = 64


@functools.cache
def sign_pattern(n_features: int) -> Floats:
    """Return random signs; the product of two windows of them is an unknown token's vector."""
    # RandomState's stream is frozen for all time, as saved models need.
    draws = np.random.RandomState(0).random_sample((_WINDOW_MASK + n_features, 2))
    return np.ascontiguousarray(np.where(draws < 0.5, -1, 1).T, dtype=np.float32)


def frequency_buckets(ids: NDArray[np.int32], n_rows: int) -> NDArray[np.int32]:
    """Map token ids to their places in an array of frequencies or weights."""
    return np.where(ids < n_rows, ids, n_rows + (ids - n_rows) % UNKNOWN_BUCKETS)


@kernel
def remove_components(out: Floats, components: Floats, strengths: Floats) -> None:
    """Subtract a share of each row's projection on each orthonormal component, in place."""
    for row in range(len(out)):
        for component in range(len(components)):
            dot = np.float32(0)
            for j in range(out.shape[1]):
                dot += out[row, j] * components[component, j]
            dot *= strengths[component]
            for j in range(out.shape[1]):
                out[row, j] -= dot * components[component, j]


@subroutine
def row_dot(rows: Floats, a: int, b: int) -> np.float32:
    """Return the dot product of two rows."""
    total = np.float32(0)
    for j in range(rows.shape[1]):
        total += rows[np.uint64(a), j] * rows[np.uint64(b), j]
    return total


@kernel
def normalize_rows(out: Floats) -> None:
    """Scale each row to unit length, in place; a row of zeros stays."""
    for row in range(len(out)):
        squares = row_dot(out, row, row)
        if squares > 0:
            scale = np.float32(1) / np.sqrt(squares)
            for j in range(out.shape[1]):
                out[row, j] *= scale


@subroutine
def _prefetch_row(rows: NDArray[Any], factors: Floats, row: int) -> None:
    row_bytes = rows.strides[0]
    address = np.intp(rows.ctypes.data) + row * row_bytes
    for offset in range(0, row_bytes + _CACHE_LINE_BYTES - 1, _CACHE_LINE_BYTES):
        prefetch(address + offset)
    prefetch(np.intp(factors.ctypes.data) + row * factors.itemsize)


@subroutine
def _merge_repeats(
    ids: NDArray[np.int32], offsets: NDArray[np.int64]
) -> tuple[NDArray[np.int32], Floats, NDArray[np.int64]]:
    """Return each text's distinct tokens, their shares of it, and the new offsets.

    Over half of a document's tokens are repeats. One that is missed is merely listed twice.
    """
    distinct = np.empty(len(ids), np.int32)
    shares = np.empty(len(ids), np.float32)
    ends = np.empty(len(offsets), np.int64)
    recent = np.full(_N_RECENT, -1, np.int32)
    ends[0] = size = 0
    for text in range(len(offsets) - 1):
        start, end, first = offsets[text], offsets[text + 1], size
        share = np.float32(1 / max(end - start, 1))
        for at in range(start, end):
            token = ids[np.uint64(at)]
            distinct[np.uint64(size)], shares[np.uint64(size)] = token, 0
            place = size
            if end - start >= _MIN_TOKENS_TO_MERGE:
                cell = np.uint64(token & (_N_RECENT - 1))
                # These compile without branches: the processor cannot guess what is a repeat.
                place = recent[cell] if recent[cell] >= first else size
                place = place if distinct[np.uint64(place)] == token else size
                recent[cell] = place
            shares[np.uint64(place)] += share
            size += place == size
        ends[text + 1] = size
    return distinct[:size], shares, ends


@kernel
def _pool(
    ids: NDArray[np.int32],
    offsets: NDArray[np.int64],
    rows: NDArray[Any],
    factors: Floats,
    signs: Floats,
    out: Floats,
) -> None:
    """Write the mean of each text's rows, each times its factor."""
    n_rows, n_features = rows.shape
    ids, shares, offsets = _merge_repeats(ids, offsets)
    n_prefetched = 0
    for text in range(len(out)):
        token, end = offsets[text], offsets[text + 1]
        for j in range(n_features):
            out[text, j] = 0
        while token < end:
            while n_prefetched < min(token + _TOKENS_AHEAD, len(ids)):
                _prefetch_row(rows, factors, min(ids[n_prefetched], n_rows - 1))
                n_prefetched += 1
            first = np.uint64(ids[token])
            if first >= n_rows:
                unknown = np.int64(first) - n_rows
                factor = shares[token] * factors[n_rows + unknown % UNKNOWN_BUCKETS]
                low, high = np.uint64(unknown & _WINDOW_MASK), np.uint64(unknown >> _WINDOW_BITS)
                for j in range(n_features):
                    at = np.uint64(j)
                    out[text, j] += factor * signs[0, low + at] * signs[1, high + at]
                token += 1
            elif token + 2 < end and max(ids[token + 1], ids[token + 2]) < n_rows:
                # Three rows at once read and write the sum a third as often.
                second, third = np.uint64(ids[token + 1]), np.uint64(ids[token + 2])
                first_factor = shares[token] * factors[first]
                second_factor = shares[token + 1] * factors[second]
                third_factor = shares[token + 2] * factors[third]
                for j in range(n_features):
                    out[text, j] += (
                        first_factor * np.float32(rows[first, j])
                        + second_factor * np.float32(rows[second, j])
                        + third_factor * np.float32(rows[third, j])
                    )
                token += 3
            else:
                factor = shares[token] * factors[first]
                for j in range(n_features):
                    out[text, j] += factor * np.float32(rows[first, j])
                token += 1


class Pooler(NamedTuple):
    """A table's stored rows, and the factor for each frequency bucket."""

    rows: NDArray[Any]
    factors: Floats

    def __call__(self, tokens: Tokens, out: Floats | None = None) -> Floats:
        """Return the weighted mean of each text's tokens; a text with none gets zeros."""
        n_features = self.rows.shape[1]
        if out is None:
            out = np.empty((len(tokens.offsets) - 1, n_features), dtype=np.float32)
        _pool(*tokens, self.rows, self.factors, sign_pattern(n_features), out)
        return out

    def each(self, ids: NDArray[np.int32]) -> Floats:
        """Return one weighted vector per token."""
        return self(Tokens(ids, np.arange(len(ids) + 1)))
