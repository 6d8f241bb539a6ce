"""The contextual network's forward pass, in NumPy and numba.

Each word piece has a wide row and a narrow row. The wide row is its weighted vector in the table
that SIF uses, except that the network keeps rows of its own for the frequent pieces. The narrow
rows pass through blocks that show each piece its neighbours and the mean of its text. The state
that comes out decides how much of the wide row counts, and adds a correction of its own.
`_neural/context.py` holds the same network for training.
"""

from collections.abc import Iterator
from typing import Any, NamedTuple, TypeAlias

import numpy as np
from numpy.typing import NDArray

from sklearn_sts._context.typos import Speller
from sklearn_sts._core.jit import kernel
from sklearn_sts._vectors.frequencies import default_weights
from sklearn_sts._vectors.lookup import Tokens
from sklearn_sts._vectors.pooling import Floats, Pooler
from sklearn_sts._vectors.word_vectors import WordVectors

Weights: TypeAlias = dict[str, NDArray[Any]]

# A text is read in windows of this many pieces, the longest that the network was trained on.
WINDOW = 128
# Few enough pieces for a step's arrays to stay in the processor's cache.
_PIECES_PER_STEP = 768


class Reading(NamedTuple):
    """What the network made of each piece."""

    rows: NDArray[np.int32]  # In the narrow table, whose last row serves every unknown word.
    states: Floats
    wide_rows: Floats  # With their SIF weights.
    gates: Floats


@kernel
def weighted_sums(values: Floats, weights: Floats, offsets: NDArray[np.int64]) -> Floats:
    """Add up the weighted rows of `values` between each offset and the next."""
    sums = np.zeros((len(offsets) - 1, values.shape[1]), dtype=np.float32)
    for group in range(len(sums)):
        for row in range(offsets[group], offsets[group + 1]):
            weight = weights[row]
            for j in range(values.shape[1]):
                sums[group, j] += weight * values[row, j]
    return sums


@kernel
def add_neighbours(
    states: Floats, taps: Floats, shifts: Floats, offsets: NDArray[np.int64]
) -> Floats:
    """Convolve each channel of each text with its column of `taps`, and add the text's shift."""
    out = np.empty_like(states)
    reach = len(taps) // 2
    for text in range(len(offsets) - 1):
        start, end = offsets[text], offsets[text + 1]
        for piece in range(start, end):
            for j in range(states.shape[1]):
                out[piece, j] = states[piece, j] + shifts[text, j]
            for other in range(max(start, piece - reach), min(end, piece + reach + 1)):
                tap = other - piece + reach
                for j in range(states.shape[1]):
                    out[piece, j] += taps[tap, j] * states[other, j]
    return out


@kernel
def _add_marks(
    rows: NDArray[np.int32],
    offsets: NDArray[np.int64],
    places: NDArray[np.int16],
    sizes: Floats,
    sums: Floats,
) -> None:
    """Let each number, date and negation raise a coordinate of its own; the teachers blur them."""
    for text in range(len(sums)):
        for row in rows[offsets[text] : offsets[text + 1]]:
            sums[text, places[row]] += sizes[row]


def relu(values: Floats) -> Floats:
    """Set negative values to zero, in place."""
    return np.maximum(values, 0, out=values)


def run_blocks(
    states: Floats, offsets: NDArray[np.int64], weights: Weights, prefix: str = ""
) -> Floats:
    """Show each piece its neighbours and its text's mean, and then pass it through a small MLP."""
    lengths = offsets[1:] - offsets[:-1]
    shares = np.repeat(1 / np.maximum(lengths, 1).astype(np.float32), lengths)
    layers = (weights[prefix + name] for name in ("taps", "from_mean", "expand", "contract"))
    for taps, from_mean, expand, contract in zip(*layers, strict=True):
        shifts = weighted_sums(states, shares, offsets) @ from_mean
        states = add_neighbours(states, taps, shifts, offsets)
        states += relu(states @ expand) @ contract
    return states


def window_offsets(offsets: NDArray[np.int64]) -> NDArray[np.int64]:
    """Return the offsets with further cuts in long texts, and without empty texts."""
    lengths = offsets[1:] - offsets[:-1]
    if len(lengths) and lengths.min() > 0 and lengths.max() <= WINDOW:
        return offsets
    cuts = [
        np.arange(offsets[text], offsets[text + 1], WINDOW)
        for text in np.flatnonzero(lengths > WINDOW)
    ]
    return np.unique(np.concatenate([offsets, *cuts]))


def steps(offsets: NDArray[np.int64]) -> Iterator[slice]:
    """Cut groups of pieces into runs of whole groups that are small enough to work on at once."""
    first = 0
    while first < len(offsets) - 1:
        fitting = int(offsets.searchsorted(offsets[first] + _PIECES_PER_STEP, side="right")) - 1
        yield slice(first, max(fitting, first + 1))
        first = max(fitting, first + 1)


def _wide_rows(vectors: WordVectors, weights: Weights) -> Pooler:
    """Return the table with its SIF weights, and with the network's own rows put in."""
    rows, factors = vectors.pooler(default_weights(vectors))
    rows, entries = np.array(rows), weights["wide_entries"]
    rows[entries], factors[entries] = weights["wide"], weights["wide_scales"]
    rows.flags.writeable = False  # Like the table's own, so that both share one compiled kernel.
    return Pooler(rows, factors)


class Network:
    """A table of word vectors, and the weights that were trained on top of it."""

    def __init__(self, vectors: WordVectors, weights: Weights) -> None:
        self.vectors, self.weights = vectors, weights
        self.wide = _wide_rows(vectors, weights)
        self._speller = Speller(vectors)

    def tokenize(self, texts: list[str]) -> Tokens:
        """Split texts into pieces, reading through misspellings."""
        return self._speller.correct(self.vectors.lookup.tokenize(texts))

    def known_shares(self, tokens: Tokens) -> Floats:
        """Return the share of each text's pieces that start a word of the table; 0 for a blank."""
        (ids, offsets), letters, starts = tokens, self._speller.letters, self._speller.starts
        is_entry = ids < len(self.vectors)
        starts_word = is_entry & (letters[starts[ids * is_entry]] != ord("#"))
        totals = np.concatenate([[0], starts_word.cumsum()])[offsets]
        lengths = np.maximum(offsets[1:] - offsets[:-1], 1)
        return np.asarray((totals[1:] - totals[:-1]) / lengths, dtype=np.float32)

    def read(self, ids: NDArray[np.int32], windows: NDArray[np.int64]) -> Reading:
        """Run the blocks over pieces that `window_offsets` has cut."""
        weights = self.weights
        rows = np.minimum(ids, len(self.vectors))
        states = weights["narrow"][rows] * weights["narrow_scales"][rows, None]
        states = run_blocks(states, windows, weights)
        # An unknown word counts by its wide row alone, or all texts in its script would look alike.
        states[rows == len(self.vectors)] = 0
        return Reading(rows, states, self.wide.each(ids), relu(states @ weights["gate"] + 1))

    def pool(self, reading: Reading, offsets: NDArray[np.int64]) -> Floats:
        """Return a vector, of any length, for the pieces between each offset and the next."""
        corrections = relu(reading.states @ self.weights["correct"])
        sums = weighted_sums(reading.wide_rows, reading.gates, offsets) @ self.weights["from_wide"]
        ones = np.ones(len(corrections), dtype=np.float32)
        sums += weighted_sums(corrections, ones, offsets) @ self.weights["from_corrections"]
        _add_marks(
            reading.rows, offsets, self.weights["mark_places"], self.weights["mark_sizes"], sums
        )
        return sums

    def encode(self, tokens: Tokens) -> Floats:
        """Return a vector, of any length, for each text."""
        windows = window_offsets(tokens.offsets)
        parts = [np.empty((0, self.vectors.n_features), dtype=np.float32)]
        for step in steps(windows):
            ids, cuts = Tokens(tokens.ids, windows).of_texts(step.start, step.stop)
            parts.append(self.pool(self.read(ids, cuts), cuts))
        by_window = np.concatenate(parts)
        if windows is tokens.offsets:
            return by_window
        ones = np.ones(len(by_window), dtype=np.float32)
        return weighted_sums(by_window, ones, windows.searchsorted(tokens.offsets))
