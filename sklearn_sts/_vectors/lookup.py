"""What every tokeniser of a table gives: row numbers.

A token that the table lacks gets an id past the last row, made from its spelling.
"""

from typing import NamedTuple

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
