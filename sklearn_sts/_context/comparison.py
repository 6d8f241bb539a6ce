"""The small network that reads two texts side by side, in NumPy and numba.

Each piece learns its grammatical setting from two blocks, is set beside its partner in the other
text, and passes one more block. The mean and the maximum over each text feed the verdicts.
`resources/comparison_network.py` holds the same network for training.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from sklearn_sts._context.network import (
    Network,
    Weights,
    relu,
    run_blocks,
    window_offsets,
)
from sklearn_sts._context.partners import find_partners
from sklearn_sts._core.jit import kernel
from sklearn_sts._vectors.lookup import Tokens
from sklearn_sts._vectors.pooling import Floats

# The network's outputs for each text, as log-odds: it entails the other; it conflicts with the
# other; it says the same.
ENTAILS, CONFLICTS, SAYS_THE_SAME, N_VERDICTS = range(4)


class Matched(NamedTuple):
    """Interleaved pairs of texts, ready to be judged. Most fields have a row per piece."""

    offsets: NDArray[np.int64]
    states: Floats
    kinds: NDArray[np.int16]  # A frequent word by itself, and other words by their usual tag.
    partners: NDArray[np.int64]
    facts: Floats
    cosines: Floats  # One for each pair of texts.


def match(network: Network, weights: Weights, tokens: Tokens) -> Matched:
    """Read both texts of each pair, and find each piece's partner."""
    ids, offsets = tokens
    reading = network.read(ids, window_offsets(offsets))
    rows = reading.rows
    lemmas = np.where(ids == rows, weights["lemmas"][rows], ids)
    partners, facts = find_partners(
        ids, offsets, reading.wide_rows, reading.gates, lemmas, weights["opposites"][rows]
    )
    vectors = network.pool(reading, offsets)
    norms = np.sqrt(np.vecdot(vectors, vectors)) + np.float32(1e-9)
    cosines = np.vecdot(vectors[0::2], vectors[1::2]) / (norms[0::2] * norms[1::2])
    return Matched(offsets, reading.states, weights["kinds"][rows], partners, facts, cosines)


@kernel
def _means_and_maxima(values: Floats, offsets: NDArray[np.int64]) -> Floats:
    """Return each text's mean and maximum of the positive values, side by side."""
    width = values.shape[1]
    out = np.zeros((len(offsets) - 1, 2 * width), dtype=np.float32)
    for text in range(len(out)):
        share = np.float32(1 / max(offsets[text + 1] - offsets[text], 1))
        for piece in range(offsets[text], offsets[text + 1]):
            for j in range(width):
                out[text, j] += share * max(values[piece, j], np.float32(0))
            for j in range(width):
                out[text, width + j] = max(out[text, width + j], values[piece, j])
    return out


def judge(matched: Matched, weights: Weights) -> Floats:
    """Return the verdicts of each text on the other text of its pair."""
    offsets = matched.offsets
    states = matched.states @ weights["from_states"] + weights["kind_rows"][matched.kinds]
    states = run_blocks(states, offsets, weights, "before_")
    others = states[matched.partners]
    beside = np.concatenate([states, others, np.abs(states - others), matched.facts], axis=1)
    states = run_blocks(relu(beside @ weights["compare"]), offsets, weights, "after_")
    pooled = _means_and_maxima(states @ weights["evidence"], offsets)
    opposite = pooled[np.arange(len(pooled)) ^ 1]
    inputs = np.concatenate([pooled, opposite, np.repeat(matched.cosines, 2)[:, None]], axis=1)
    return relu(inputs @ weights["hidden"] + weights["hidden_bias"]) @ weights["verdicts"]
