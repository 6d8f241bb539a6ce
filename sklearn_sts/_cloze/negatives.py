"""Wrong endings for unlabelled stories."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

CONTEXT = 4


def with_other_ending(stories: NDArray[Any]) -> NDArray[Any]:
    """Return each story's ending, and then the next story's."""
    endings = stories[:, CONTEXT]
    return np.stack([endings, np.roll(endings, -1, axis=0)], axis=1)


def draw_negatives(stories: NDArray[Any], nt: int, rng: np.random.Generator) -> NDArray[Any]:
    """Return each story's ending and a wrong one, by one draw for the whole batch."""
    sentence = int(rng.integers(nt)) if nt > 0 else CONTEXT
    return stories[:, [CONTEXT, sentence]] if sentence < CONTEXT else with_other_ending(stories)
