"""Texts as an encoder has read them, piece by piece, for the pair network to compare."""

from typing import NamedTuple, Protocol

import numpy as np
from numpy.typing import NDArray

from sklearn_sts._text.folding import ranges
from sklearn_sts._vectors.lookup import offsets_of
from sklearn_sts._vectors.pooling import Floats


class Pieces(NamedTuple):
    """A row for each piece of some texts."""

    ids: NDArray[np.int32]
    states: Floats
    wide_rows: Floats  # Partners are chosen by the cosines of these.
    gates: Floats  # How much each wide row counts.


class Wholes(NamedTuple):
    """A row for each text."""

    vectors: Floats  # Of length 1, or zeros.
    marked_vectors: Floats  # The same, with any marks for numbers and negation.
    known_shares: Floats  # Of the pieces, those that start an English word.


class Encoded(NamedTuple):
    pieces: Pieces
    wholes: Wholes
    offsets: NDArray[np.int64]

    def take(self, texts: NDArray[np.intp]) -> "Encoded":
        """Return these texts, in this order."""
        starts, ends = self.offsets[texts], self.offsets[texts + 1]
        places = ranges(starts, ends)
        return Encoded(
            Pieces._make(values[places] for values in self.pieces),
            Wholes._make(values[texts] for values in self.wholes),
            offsets_of(ends - starts),
        )


class PieceEncoder(Protocol):
    """The built-in network, or a transformer."""

    def encode_pieces(self, texts: list[str]) -> Encoded:
        """Read each text by itself."""


def shares_by_text(flags: NDArray[np.bool_], offsets: NDArray[np.int64]) -> Floats:
    """Return the share of each text's pieces that are flagged; 0 for a blank."""
    return (np.diff(offsets_of(flags)[offsets]) / np.diff(offsets).clip(1)).astype(np.float32)


def resized(vectors: Floats, length: float | Floats = 1) -> Floats:
    """Scale each row to a length, in place; zeros stay zeros."""
    norms = np.sqrt(np.vecdot(vectors, vectors))
    vectors *= (length / np.maximum(norms, np.float32(1e-20)))[:, None]
    return vectors
