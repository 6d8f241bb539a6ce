"""The directions that all sentences share, from a streamed Gram matrix."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from sklearn_sts._vectors.pooling import Floats

# A direction with less energy than this, beside the first, is only float32 rounding.
_RANK_TOLERANCE = 1e-6
# "auto" removes a direction only if it is common to the texts and does not stand for a topic.
_MIN_TEXTS = 50
_MIN_MEAN_SHARE = 0.75
_MIN_OTHER_DIRECTIONS = 10
# Unrelated sentences have less than this share of their energy in their first direction.
_SHARE_OF_ALIKE_TEXTS = 2 / 3
_USIF_COMPONENTS = 5  # As in Ethayarajh (2018).


class Moments(NamedTuple):
    """Sums over sentence vectors, which add up across batches."""

    n_texts: int
    total: NDArray[np.float64]
    gram: NDArray[np.float64]

    @classmethod
    def of(cls, vectors: Floats) -> "Moments":
        exact = vectors.astype(np.float64)
        return cls(int(vectors.any(axis=1).sum()), exact.sum(axis=0), exact.T @ exact)

    def merge(self, other: "Moments") -> "Moments":
        return Moments(
            self.n_texts + other.n_texts, self.total + other.total, self.gram + other.gram
        )


def _is_common(moments: Moments, energies: NDArray[np.float64], first: NDArray[np.float64]) -> bool:
    others = energies[1:]
    if moments.n_texts < _MIN_TEXTS or others.sum() <= _RANK_TOLERANCE * energies[0]:
        return False
    mean_share = (moments.total @ first) ** 2 / (moments.n_texts * energies[0])
    other_directions = others.sum() ** 2 / (others**2).sum()
    return bool(
        mean_share >= _MIN_MEAN_SHARE
        and other_directions >= min(_MIN_OTHER_DIRECTIONS, len(others) / 3)
    )


def _leaves_enough(energies: NDArray[np.float64], rank: int, count: int) -> bool:
    """Tell whether texts keep their meaning when their first `count` directions go.

    What is left of a few alike texts is only how they differ, so it points opposite ways.
    """
    if count == 0 or count < rank == len(energies):
        return True
    are_alike = energies[:count].sum() > _SHARE_OF_ALIKE_TEXTS * energies.sum()
    needed = min(_MIN_OTHER_DIRECTIONS, len(energies) // 3) if are_alike else 0
    return rank - count >= max(needed, 2)


def common_components(
    moments: Moments, n_components: int | str, *, usif: bool, strict: bool
) -> tuple[Floats, Floats]:
    """Return the top right singular vectors, and the share of each to remove.

    Unless `strict`, too little data gives no components and no error.
    """
    energies, directions = np.linalg.eigh(moments.gram)
    energies, directions = energies[::-1], directions.T[::-1]
    rank = int(np.count_nonzero(energies > _RANK_TOLERANCE * energies[0]))
    if isinstance(n_components, str):
        wanted = _USIF_COMPONENTS if usif else 1
        count = min(wanted, rank - 1) if _is_common(moments, energies, directions[0]) else 0
    elif _leaves_enough(energies, rank, n_components):
        count = n_components
    elif strict:
        raise ValueError(
            f"n_components={n_components} would leave too little of these texts, which span "
            f"{rank} directions. Fit on more varied texts, or use n_components='auto' or 0."
        )
    else:
        count = 0
    components = directions[:count]
    largest = components[np.arange(count), np.abs(components).argmax(axis=1)]
    strengths = energies[:count] / energies[:count].sum() if usif else np.ones(count)
    return (
        np.ascontiguousarray(components * np.sign(largest)[:, None], dtype=np.float32),
        strengths.astype(np.float32),
    )
