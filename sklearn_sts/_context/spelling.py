"""A text's spelling as a short vector: a random projection of its character n-grams."""

import numpy as np
from numpy.typing import NDArray

from sklearn_sts._context.network import Weights
from sklearn_sts._core.jit import kernel
from sklearn_sts._text.hashing import Hashes
from sklearn_sts._text.ngrams import ngrams_of
from sklearn_sts._vectors.pooling import Floats

# Cosines come out right to about 1 / sqrt(N_SPELLING_FEATURES). Half as many cost 2 points on
# ranking answers.
N_SPELLING_FEATURES = 256
_N_COUNTERS = 1 << 14


@kernel
def _project(hashes: Hashes, offsets: NDArray[np.int64], ngrams: Floats, repeats: Floats) -> Floats:
    out = np.zeros((len(offsets) - 1, N_SPELLING_FEATURES), dtype=np.float32)
    # In a long text, a few n-grams share a counter, and are taken for repeats.
    counts = np.zeros(_N_COUNTERS, dtype=np.uint8)
    for text in range(len(out)):
        for value in hashes[offsets[text] : offsets[text + 1]]:
            counter = value % np.uint64(_N_COUNTERS)
            if counts[counter] < len(repeats):
                weight = ngrams[(value >> np.uint64(32)) & np.uint64(len(ngrams) - 1)]
                weight *= repeats[counts[counter]] * np.float32(1 if value >> np.uint64(63) else -1)
                out[text, counter % np.uint64(N_SPELLING_FEATURES)] += weight
                counts[counter] += 1
        for value in hashes[offsets[text] : offsets[text + 1]]:
            counts[value % np.uint64(_N_COUNTERS)] = 0
    return out


def spelling_vectors(texts: list[str], weights: Weights) -> Floats:
    """Return a vector, of any length, for each text.

    "ngrams" has a power of two of weights, by hash, and "repeats" one for each occurrence.
    """
    return _project(*ngrams_of(texts)[:2], weights["ngrams"], weights["repeats"])
