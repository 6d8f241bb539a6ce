"""Hashes of words, and a compact map from hashes to row numbers.

Vectors for unknown words are derived from these hashes, so saved models depend on them.
"""

from collections.abc import Sequence
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from sklearn_sts._core.jit import kernel, subroutine
from sklearn_sts._text.folding import END, POINT_MASK, Codes, fold

Hashes: TypeAlias = NDArray[np.uint64]

SEED = np.uint64(0xCBF29CE484222325)
_MULTIPLIER = np.uint64(0x9E3779B97F4A7C15)

# A cell packs 40 bits of the hash with the row number, so that a look-up reads memory once.
_ROW_BITS = np.uint64(24)
MAX_ROWS = (1 << 24) - 2
_ROW_MASK = np.uint64((1 << 24) - 1)
_CACHED_CELLS = 2048
# 128 kB, of which the built-in table sets one bit in fourteen.
_SIEVE_BITS = 20
_SIEVE_SHIFT = np.uint64(64 - _SIEVE_BITS)


@subroutine
def extend(state: np.uint64, code: int) -> np.uint64:
    """Add one character to a hash."""
    return (state ^ np.uint64(code & POINT_MASK)) * _MULTIPLIER


@subroutine
def extend_over(state: np.uint64, codes: Codes, start: int, end: int) -> np.uint64:
    """Add `codes[start:end]` to a hash."""
    for position in range(start, end):
        state = extend(state, codes[np.uint64(position)])
    return state


@subroutine
def scramble(state: np.uint64) -> np.uint64:
    """Spread a hash evenly over all 64 bits."""
    state = (state ^ (state >> np.uint64(32))) * _MULTIPLIER
    return state ^ (state >> np.uint64(29))


@subroutine
def combine(first: Any, second: Any) -> Any:
    """Hash two words in order, given their hashes or two arrays of those."""
    return scramble(first) + second


@subroutine
def _place(hash_map: Hashes, key: np.uint64) -> np.uint64:
    mask = np.uint64(len(hash_map) - 1)
    place = key & mask
    while hash_map[place] and (hash_map[place] ^ key) >> _ROW_BITS:
        place = (place + np.uint64(1)) & mask
    return place


@subroutine
def find(hash_map: Hashes, state: np.uint64) -> int:
    """Return the row stored for a hash, or -1."""
    return np.int64(hash_map[_place(hash_map, scramble(state))] & _ROW_MASK) - 1  # type: ignore[return-value]


@subroutine
def find_or_add(hash_map: Hashes, state: np.uint64, row: int) -> int:
    """Return the row stored for a hash, after storing `row` if there is none."""
    key = scramble(state)
    place = _place(hash_map, key)
    if not hash_map[place]:
        hash_map[place] = (key & ~_ROW_MASK) | np.uint64(row + 1)
    return np.int64(hash_map[place] & _ROW_MASK) - 1  # type: ignore[return-value]


@subroutine
def _n_cells(n_keys: int) -> int:
    """Return a power of two that leaves a map half empty, or more while it fits the cache."""
    n_cells = 2
    while n_cells <= 2 * n_keys or n_cells <= min(8 * n_keys, _CACHED_CELLS):
        n_cells *= 2
    return n_cells


@subroutine
def room_for_maps(n_keys: int) -> Hashes:
    """Reserve room for one hash map after another, so that a kernel's loop never allocates."""
    return np.empty(_n_cells(n_keys), dtype=np.uint64)


@subroutine
def cleared_map(room: Hashes, n_keys: int) -> Hashes:
    """Return an empty hash map for `n_keys`, in place of the last one."""
    hash_map = room[: _n_cells(n_keys)]
    for place in range(len(hash_map)):
        hash_map[place] = 0
    return hash_map


def index_rows(hashes: Hashes, rows: NDArray[np.int64]) -> Hashes:
    """Build a hash map from each hash to the row beside it; the first of equal hashes wins."""
    if len(rows) > MAX_ROWS:
        raise ValueError(f"At most {MAX_ROWS:,} words can be indexed at once, got {len(rows):,}.")
    # A power of two, and at most 40% full, so that most searches end at their first cell.
    hash_map = np.zeros(1 << (5 * len(rows) // 2).bit_length(), dtype=np.uint64)
    keys = scramble(hashes)  # type: ignore[arg-type]
    cells = (keys & ~_ROW_MASK) | (rows + 1).astype(np.uint64)
    # All go to their places at once, and each that finds another hash there tries the next.
    cells, places = np.array([cells, keys])[:, ::-1].copy()  # The last to be written stays.
    while len(cells):
        places &= np.uint64(len(hash_map) - 1)
        is_free = hash_map[places] == 0
        hash_map[places[is_free]] = cells[is_free]
        moves_on = (hash_map[places] ^ cells) > _ROW_MASK
        cells, places = cells[moves_on], places[moves_on] + np.uint64(1)
    return hash_map


@subroutine
def may_hold(sieve: NDArray[np.uint8], state: np.uint64) -> int:
    """Return 1 for each hash that made a sieve, and for a few others; or else 0."""
    bit = state >> _SIEVE_SHIFT
    return np.int64(sieve[bit >> np.uint64(3)] >> (bit & np.uint64(7))) & 1  # type: ignore[return-value]


def build_sieve(hashes: Hashes) -> NDArray[np.uint8]:
    """Set one bit for each hash. Unlike a hash map, the bits stay in the processor's cache."""
    bits = np.zeros(1 << _SIEVE_BITS, dtype=np.bool_)
    bits[hashes >> _SIEVE_SHIFT] = True
    return np.packbits(bits, bitorder="little")


def build_hash_map(hashes: Hashes) -> Hashes:
    """Build a hash map from each hash to its first position."""
    return index_rows(hashes, np.arange(len(hashes)))


@kernel
def hash_whole(codes: Codes, n_texts: int) -> Hashes:
    """Hash each folded text as one word."""
    hashes = np.empty(n_texts, dtype=np.uint64)
    state, text = SEED, 0
    for code in codes:
        if code == END:
            hashes[text] = state
            state, text = SEED, text + 1
        else:
            state = extend(state, code)
    return hashes


def hash_words(words: Sequence[str], *, strip_accents: bool) -> Hashes:
    """Hash each string as one word."""
    return hash_whole(fold(words, strip_accents=strip_accents), len(words))


def hash_in_order(keys: Hashes, offsets: NDArray[np.int64]) -> Hashes:
    """Hash each text's rows of keys as one sequence, less the zeros."""
    kept = np.flatnonzero(keys)
    offsets = kept.searchsorted(offsets * keys.shape[1])
    places = np.arange(len(kept)) - np.repeat(offsets[:-1], np.diff(offsets))
    mixed = scramble(scramble(keys.take(kept)) + places.astype(np.uint64))  # type: ignore[arg-type]
    return np.diff(np.append(np.uint64(0), np.cumsum(mixed))[offsets])
