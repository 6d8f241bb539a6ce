"""What every tokeniser of a table gives: row numbers.

A token that the table lacks gets an id past the last row, made from its spelling.
"""

from collections.abc import Sequence
from typing import NamedTuple, Protocol

import numpy as np
from numpy.typing import ArrayLike, NDArray

WORDS, WORDPIECE, ACCENTED_WORDPIECE = "words", "wordpiece", "accented-wordpiece"
EVERYDAY_WORDPIECE = "everyday-wordpiece"
COMPILED_SCHEMES = (WORDS, WORDPIECE, ACCENTED_WORDPIECE, EVERYDAY_WORDPIECE)
ACCENT_STRIPPING_SCHEMES = (WORDPIECE, EVERYDAY_WORDPIECE)
CONTINUATION = "##"
MAX_WORDPIECE_LENGTH = 100
UNKNOWN_BITS = 24


def offsets_of(lengths: ArrayLike) -> NDArray[np.int64]:
    return np.concatenate([[0], np.cumsum(lengths, dtype=np.int64)])


class Tokens(NamedTuple):
    """Text t is `ids[offsets[t]:offsets[t + 1]]`."""

    ids: NDArray[np.int32]
    offsets: NDArray[np.int64]

    def select(self, keep: NDArray[np.bool_]) -> "Tokens":
        return Tokens(self.ids[keep], offsets_of(keep)[self.offsets])

    def of_texts(self, start: int, stop: int) -> "Tokens":
        cuts = self.offsets[start : stop + 1]
        return Tokens(self.ids[cuts[0] : cuts[-1]], cuts - cuts[0])


class Lookup(Protocol):
    """A table's tokeniser."""

    def tokenize(self, texts: Sequence[str]) -> Tokens:
        """Split raw texts into the table's tokens."""

    def tokenize_joined(self, joined: str, n_texts: int) -> Tokens:
        """Do the same for folded texts that are each closed by a NUL character."""

    def resolve(self, texts: Sequence[Sequence[str]]) -> Tokens:
        """Look up words that another tokeniser has split."""
