"""A text's spelling as a short vector: a random projection of its set of character n-grams."""

import numpy as np
from numpy.typing import NDArray

from sklearn_sts._core.jit import kernel
from sklearn_sts._text.hashing import Hashes
from sklearn_sts._text.ngrams import ngrams_of
from sklearn_sts._vectors.pooling import Floats

# Cosines come out right to about 1 / sqrt(N_SPELLING_FEATURES). Half as many cost 2 points on
# ranking answers.
N_SPELLING_FEATURES = 256
_SEEN_SLOTS = 1 << 14


@kernel
def _project(hashes: Hashes, offsets: NDArray[np.int64]) -> Floats:
    out = np.zeros((len(offsets) - 1, N_SPELLING_FEATURES), dtype=np.float32)
    # A repeated n-gram counts once. In a long text a few others are taken for repeats too.
    last_text = np.full(_SEEN_SLOTS, -1, dtype=np.int32)
    for text in range(len(out)):
        for value in hashes[offsets[text] : offsets[text + 1]]:
            slot = value % np.uint64(_SEEN_SLOTS)
            if last_text[slot] != text:
                last_text[slot] = text
                sign = 1 if value >> np.uint64(63) else -1
                out[text, slot % np.uint64(N_SPELLING_FEATURES)] += sign
    return out


def spelling_vectors(texts: list[str]) -> Floats:
    """Return a vector, of any length, for each text."""
    return _project(*ngrams_of(texts)[:2])
