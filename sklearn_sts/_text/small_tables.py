"""Short-lived hash tables inside kernels, cut from one array so that a loop never allocates."""

import numpy as np

from sklearn_sts._core.jit import subroutine
from sklearn_sts._text.hashing import Hashes

_CACHED_SLOTS = 2048


@subroutine
def _n_slots(n_keys: int) -> int:
    """Return a power of two that leaves a table half empty, or more while it fits the cache."""
    n_slots = 2
    while n_slots <= 2 * n_keys or n_slots <= min(8 * n_keys, _CACHED_SLOTS):
        n_slots *= 2
    return n_slots


@subroutine
def room_for_tables(n_keys: int) -> Hashes:
    """Reserve room for any table of up to `n_keys`; memory that no table uses is never touched."""
    return np.empty(_n_slots(n_keys), dtype=np.uint64)


@subroutine
def cleared_table(room: Hashes, n_keys: int) -> Hashes:
    """Return an empty table for `n_keys`, in place of the last one."""
    table = room[: _n_slots(n_keys)]
    for slot in range(len(table)):
        table[slot] = 0
    return table
