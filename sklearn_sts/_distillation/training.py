"""Moving a table's rows so that each text's sum of rows points the right way."""

import functools
from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy import sparse
from scipy.special import softmax

from sklearn_sts._vectors.pooling import Floats

# The built-in table was trained with these settings.
_TEXTS_PER_BATCH = 320
_TRIPLETS_PER_BATCH = 128
_TRIPLET_EPOCHS = 3
_RATE, _TRIPLET_RATE = 0.3, 0.04
# Adagrad's starting sums. They hold a row near its first value until several texts agree.
_INERTIA, _TRIPLET_INERTIA = 0.3, 0.04
_TEMPERATURE = 0.08
# Unchecked, frequent words grow vectors so long that any other weighting is swamped by them.
_MAX_LENGTH = 3.0


def _descend(
    rows: Floats,
    weights: Floats,
    history: Floats,
    counts: Any,
    gradient: Callable[[Floats], Floats],
    rate: float,
) -> None:
    """Take one Adagrad step, given the loss's gradient with respect to the texts' unit vectors."""
    sums = counts @ rows
    norms = np.linalg.norm(sums, axis=1, keepdims=True) + 1e-6
    units = sums / norms
    outer = gradient(units)
    inner = (outer - units * (outer * units).sum(axis=1, keepdims=True)) / norms
    # Each row that the batch uses moves against the summed gradients of its texts.
    used, places = np.unique(counts.indices, return_inverse=True)
    steps = sparse.csc_array((counts.data, places, counts.indptr), (len(used), len(inner))) @ inner
    history[used] += np.vecdot(steps, steps)
    steps *= (rate / np.sqrt(history[used]))[:, None]
    moved = np.subtract(rows[used], steps, out=steps)
    excess = np.sqrt(np.vecdot(moved, moved)) / (_MAX_LENGTH * weights[used])
    moved /= np.maximum(excess, 1)[:, None]
    rows[used] = moved


def _shuffled_batches(n_items: int, size: int, rng: np.random.Generator) -> list[NDArray[np.int64]]:
    return np.array_split(rng.permutation(n_items), 1 + n_items // size)


def _towards(targets: NDArray[np.float16], units: Floats) -> Floats:
    return -targets.astype(np.float32)


def follow_teacher(
    rows: Floats,
    weights: Floats,
    counts: Any,
    targets: NDArray[np.float16],
    n_epochs: int,
    rng: np.random.Generator,
    bar: Any,
) -> None:
    """Maximise the cosine between each text's sum of rows and its target."""
    history = np.full(len(rows), _INERTIA, dtype=np.float32)
    for epoch in range(n_epochs):
        batches = _shuffled_batches(len(targets), _TEXTS_PER_BATCH, rng)
        for step, batch in enumerate(batches):
            remaining = 1 - (epoch + step / len(batches)) / n_epochs
            pull = functools.partial(_towards, targets[batch])
            rate = _RATE * min(1, 2 * remaining)  # It falls to zero over the second half.
            _descend(rows, weights, history, counts[batch], pull, rate)
            bar.update(len(batch))


def _contrast(units: Floats) -> Floats:
    """Return the gradient of a softmax loss on rows of text, positive, negative, text, ..."""
    texts, others = units[0::3], np.vstack([units[1::3], units[2::3]])
    errors = softmax(texts @ others.T / _TEMPERATURE, axis=1)
    errors[np.diag_indices(len(texts))] -= 1
    gradient = np.empty_like(units)
    gradient[0::3] = errors @ others
    gradient[1::3], gradient[2::3] = np.split(errors.T @ texts, 2)
    return gradient


def separate_triplets(rows: Floats, weights: Floats, counts: Any, rng: np.random.Generator) -> None:
    """Rank each text's positive above its hard negative and the rest of the batch."""
    history = np.full(len(rows), _TRIPLET_INERTIA, dtype=np.float32)
    n_triplets = counts.shape[0] // 3
    for _ in range(_TRIPLET_EPOCHS):
        for batch in _shuffled_batches(n_triplets, _TRIPLETS_PER_BATCH, rng):
            texts = (3 * batch[:, None] + np.arange(3)).ravel()
            _descend(rows, weights, history, counts[texts], _contrast, _TRIPLET_RATE)
