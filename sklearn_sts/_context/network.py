"""The contextual network's forward pass, in NumPy and numba.

Each word piece has a wide row and a narrow row. The wide row is its weighted vector in the table
that SIF uses, except that the network keeps rows of its own for the frequent pieces. The narrow
rows pass through blocks that show each piece its neighbours and the mean of its text. The state
that comes out decides how much of the wide row counts, and adds a correction of its own.
`_neural/context.py` holds the same network for training.
"""

from collections.abc import Callable, Iterator
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from sklearn_sts._context.encoded import Encoded, Pieces, Wholes, resized, shares_by_text
from sklearn_sts._context.typos import Speller
from sklearn_sts._core.jit import kernel
from sklearn_sts._core.threads import map_chunks
from sklearn_sts._vectors.frequencies import default_weights
from sklearn_sts._vectors.lookup import Tokens
from sklearn_sts._vectors.pooling import Floats, Pooler
from sklearn_sts._vectors.word_vectors import WordVectors

Weights: TypeAlias = dict[str, NDArray[Any]]

# A text is read in windows of this many pieces, the longest that the network was trained on.
WINDOW = 128
# Few enough pieces for a step's arrays to stay in the processor's cache.
_PIECES_PER_STEP = 768
# What a network does without these: marks never fade, and each character n-gram counts once.
_ONE = np.ones(1, np.float32)
_NEUTRAL_WEIGHTS = {"mark_length": np.inf * _ONE, "ngrams": _ONE, "repeats": _ONE}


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


class Network:
    """A table of word vectors, and the weights that were trained on top of it."""

    def __init__(self, vectors: WordVectors, weights: Weights) -> None:
        self.vectors, self.weights = vectors, _NEUTRAL_WEIGHTS | weights
        self.table_rows = vectors.pooler(default_weights(vectors))
        self._own_rows = Pooler(weights["wide"], weights["wide_scales"])
        # Each entry's place among the network's own rows, or -1. The last is for unknown words.
        self.own_places = np.full(len(vectors) + 1, -1, dtype=np.int32)
        self.own_places[weights["wide_entries"]] = np.arange(len(weights["wide"]))
        self._speller = Speller(vectors)
        self._starts_word = np.append(
            self._speller.letters[self._speller.starts[:-1]] != ord("#"), False
        )

    def tokenize(self, texts: list[str]) -> Tokens:
        """Split texts into pieces, reading through misspellings."""
        return self._speller.correct(self.vectors.lookup.tokenize(texts))

    def known_shares(self, tokens: Tokens) -> Floats:
        """Return the share of each text's pieces that start a word of the table; 0 for a blank."""
        is_known = self._starts_word[np.minimum(tokens.ids, len(self.vectors))]
        return shares_by_text(is_known, tokens.offsets)

    def wide_rows(self, ids: NDArray[np.int32]) -> Floats:
        """Return each piece's own row or, if it is too rare to have one, that of the table."""
        places = self.own_places[np.minimum(ids, len(self.vectors))]
        rows = self._own_rows.each(np.maximum(places, 0))
        if len(rare := np.flatnonzero(places < 0)):
            rows[rare] = self.table_rows.each(ids[rare])
        return rows

    def _read(self, windows: Tokens) -> tuple[Pieces, Floats]:
        """Return what the network makes of each piece, and a vector for each window."""
        (ids, offsets), weights = windows, self.weights
        rows = np.minimum(ids, len(self.vectors))
        states = weights["narrow"][rows] * weights["narrow_scales"][rows, None]
        states = run_blocks(states, offsets, weights)
        # An unknown word counts by its wide row alone, or all texts in its script would look alike.
        states[rows == len(self.vectors)] = 0
        wide_rows, gates = self.wide_rows(ids), relu(states @ weights["gate"] + 1)
        corrections = weighted_sums(relu(states @ weights["correct"]), np.ones_like(gates), offsets)
        sums = weighted_sums(wide_rows, gates, offsets) @ weights["from_wide"]
        sums += corrections @ weights["from_corrections"]
        return Pieces(ids, states, wide_rows, gates), sums

    def _by_text(self, tokens: Tokens, keep: Callable[[Pieces, int], None] | None = None) -> Floats:
        """Return a vector for each text. `keep` gets each step's pieces, and the first's place."""
        windows = Tokens(tokens.ids, window_offsets(tokens.offsets))
        sums = np.empty((len(windows.offsets) - 1, self.vectors.n_features), dtype=np.float32)

        def fill(step: slice) -> None:
            pieces, sums[step] = self._read(windows.of_texts(step.start, step.stop))
            if keep:
                keep(pieces, windows.offsets[step.start])

        map_chunks(fill, list(steps(windows.offsets)), uses_blas=True)
        if windows.offsets is tokens.offsets:
            return sums
        ones = np.ones(len(sums), dtype=np.float32)
        return weighted_sums(sums, ones, windows.offsets.searchsorted(tokens.offsets))

    def _add_marks(self, tokens: Tokens, sums: Floats) -> Floats:
        """Let each number, date and negation raise its own coordinate; the teachers blur them."""
        rows = np.minimum(tokens.ids, len(self.vectors))
        marked = np.flatnonzero(sizes := self.weights["mark_sizes"][rows])
        texts = tokens.offsets.searchsorted(marked, "right") - 1
        # In a passage, the many marks would drown its subject.
        fading = np.minimum(self.weights["mark_length"] / np.diff(tokens.offsets)[texts], 1) ** 2
        sizes = sizes[marked] * fading.astype(np.float32)
        places = self.weights["mark_places"][rows[marked]].astype(np.intp)
        np.add.at(sums, (texts, places), sizes)
        return sums

    def encode(self, tokens: Tokens) -> Floats:
        """Return a vector, of any length, for each text."""
        return self._add_marks(tokens, self._by_text(tokens))

    def encode_pieces(self, texts: list[str]) -> Encoded:
        """Read each text by itself, and keep what was made of each piece."""
        ids, offsets = tokens = self.tokenize(texts)
        shapes = [(self.weights["narrow"].shape[1],), (self.vectors.n_features,), ()]
        pieces = Pieces(ids, *(np.empty((len(ids), *shape), np.float32) for shape in shapes))

        def keep(some: Pieces, first: int) -> None:
            for everything, values in zip(pieces[1:], some[1:], strict=True):
                everything[first : first + len(values)] = values

        sums = self._by_text(tokens, keep)
        marked = resized(self._add_marks(tokens, sums.copy()))
        return Encoded(pieces, Wholes(resized(sums), marked, self.known_shares(tokens)), offsets)
