"""What the compiled word-level features share."""

from abc import abstractmethod
from dataclasses import dataclass

from sklearn_sts._analysis.analyzer import LEXICON, Analysis
from sklearn_sts._core.jit import subroutine
from sklearn_sts._features.base import Columns, PairFeature


def side_names(names: list[str], directional: bool) -> list[str]:
    """Name the two columns of each value that is measured on both texts."""
    sides = ("first", "second") if directional else ("min", "max")
    return [f"{name}_{side}" for name in names for side in sides]


@subroutine
def store_sides(sides: Columns, directional: bool, out: Columns, row: int) -> None:
    """Write each text's row of `sides` to the last columns, in the order of `side_names`."""
    first_column = out.shape[1] - sides.size
    for column in range(sides.shape[1]):
        a, b = sides[0, column], sides[1, column]
        if not directional and a > b:
            a, b = b, a
        out[row, first_column + 2 * column] = a
        out[row, first_column + 2 * column + 1] = b


@dataclass(eq=False, repr=False, kw_only=True)
class WordFeature(PairFeature):
    """A pair feature whose kernel reads the arrays of an `Analysis`."""

    limits_words = True

    directional: bool = False
    tagger: str = LEXICON

    @property
    def thread_safe(self) -> bool:
        return self.tagger == LEXICON  # A spaCy pipeline makes no such promise.

    def measure(self, texts: list[str]) -> Columns:
        """Return one row for each pair in a chunk of interleaved texts."""
        return self._measure(self._analyzer.analyse_once(texts))

    @abstractmethod
    def _measure(self, analysis: Analysis) -> Columns:
        """Return one row for each pair in the chunk."""
