"""The strict rule in steps that different processes can take.

Only forms of one length can match, so each length goes to one shard. A text that resembles no
other in any shard has no effect on the groups, and is left out of the last step.
"""

import itertools
import zlib
from collections import Counter
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from sklearn_sts._duplicates.function import find_duplicates
from sklearn_sts._duplicates.groups import DuplicateGroup, copy_key
from sklearn_sts._duplicates.strict.forms import Form
from sklearn_sts._duplicates.strict.matching import rows_with_a_like
from sklearn_sts._duplicates.strict.rule import Reading

# Sentences come in about this many lengths, so more shards would stay empty.
N_SHARDS = 32


class Piece(NamedTuple):
    """What one partition sends to one shard: rows with their forms, and with their copy keys."""

    forms: list[tuple[int, Form]]
    keys: list[tuple[int, str]]


def split(texts: list[str], first_row: int) -> list[Piece]:
    """Return a partition's piece for each shard."""
    pieces = [Piece([], []) for _ in range(N_SHARDS)]
    for row, text in enumerate(texts, int(first_row)):
        if key := copy_key(text):
            shard = zlib.crc32(key.encode(errors="surrogatepass")) % N_SHARDS
            pieces[shard].keys.append((row, key))
            for form in Reading.of(text).forms:
                pieces[len(form) % N_SHARDS].forms.append((row, form))
    return pieces


def suspects(pieces: list[Piece]) -> NDArray[np.int64]:
    """Return the rows of one shard that may repeat another, or be repeated."""
    keys = [entry for piece in pieces for entry in piece.keys]
    counts = Counter(key for _, key in keys)
    alike = rows_with_a_like([entry for piece in pieces for entry in piece.forms])
    return np.array([*alike, *(row for row, key in keys if counts[key] > 1)], dtype=np.int64)


def pick(texts: list[str], first_row: int, rows: NDArray[np.int64]) -> list[str]:
    """Return a partition's texts at the sorted `rows` of the whole collection."""
    start, stop = np.searchsorted(rows, [first_row, first_row + len(texts)])
    return [texts[row - first_row] for row in rows[start:stop]]


def group(picked: list[list[str]], rows: NDArray[np.int64]) -> list[DuplicateGroup]:
    """Group the texts that every partition picked, by their rows in the whole collection."""
    return [
        DuplicateGroup(int(rows[representative]), rows[duplicates].tolist(), scores)
        for representative, duplicates, scores in find_duplicates(list(itertools.chain(*picked)))
    ]
