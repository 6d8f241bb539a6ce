"""Starting values for the two small networks."""

import numpy as np


def random_matrix(rng: np.random.Generator, *shape: int) -> np.ndarray:
    """Return weights that keep the size of their input."""
    return rng.normal(0, shape[-2] ** -0.5, shape).astype(np.float32)


def blocks(
    rng: np.random.Generator, n_blocks: int, width: int, hidden: int, n_taps: int, prefix: str = ""
) -> dict[str, np.ndarray]:
    """Return the weights of `run_blocks`, for blocks that start by changing little."""
    return {
        f"{prefix}taps": 0.3 * random_matrix(rng, n_blocks, n_taps, width),
        f"{prefix}from_mean": 0.1 * random_matrix(rng, n_blocks, width, width),
        f"{prefix}expand": random_matrix(rng, n_blocks, width, hidden),
        f"{prefix}contract": 0.1 * random_matrix(rng, n_blocks, hidden, width),
    }
