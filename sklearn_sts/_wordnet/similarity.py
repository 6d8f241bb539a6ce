"""Similarities between synsets. A negative value means that none is defined."""

import numpy as np
from numpy.typing import NDArray

from sklearn_sts._core.jit import subroutine
from sklearn_sts._wordnet.database import Hierarchy
from sklearn_sts._wordnet.morphology import NOUN, VERB

_UNREACHABLE = 1 << 20


@subroutine
def _meet(hierarchy: Hierarchy, content: NDArray[np.float32], a: int, b: int) -> tuple[int, float]:
    """Return the shortest distance through a common ancestor, and the most content of any."""
    ancestors, offsets = hierarchy.ancestors.items, hierarchy.ancestors.offsets
    i, j = offsets[a], offsets[b]
    distance, most = _UNREACHABLE, 0.0
    while i < offsets[a + 1] and j < offsets[b + 1]:
        first, second = ancestors[np.uint64(i)], ancestors[np.uint64(j)]
        if first == second:
            distance = min(distance, hierarchy.steps[i] + hierarchy.steps[j])
            if len(content):
                most = max(most, content[first])
        i += first <= second
        j += second <= first
    return distance, most


@subroutine
def synset_similarity(hierarchy: Hierarchy, content: NDArray[np.float32], a: int, b: int) -> float:
    """Return Resnik similarity or, if `content` is empty, path similarity, as NLTK does.

    Where NLTK takes a never-counted ancestor as infinitely informative, it is passed over.
    """
    same_pos = hierarchy.pos[a] == hierarchy.pos[b]
    distance, most = _meet(hierarchy, content, a, b) if same_pos else (_UNREACHABLE, 0.0)
    if len(content):
        return most if same_pos and hierarchy.pos[a] <= VERB else -1.0
    if not (same_pos and hierarchy.pos[a] == NOUN):
        distance = min(distance, hierarchy.steps_to_root[a] + hierarchy.steps_to_root[b])
    return 1 / (1 + distance) if distance < _UNREACHABLE else -1.0
