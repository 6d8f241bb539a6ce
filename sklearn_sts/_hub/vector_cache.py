"""Sentence vectors kept on disk, by the hash of their text."""

import hashlib
import sqlite3
from collections.abc import Callable
from contextlib import closing
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

_SECONDS_TO_WAIT_FOR_LOCK = 600


def cached_vectors(
    path: Path, texts: list[str], encode: Callable[[list[str]], NDArray[np.float32]]
) -> NDArray[np.float32]:
    """Return the vectors of distinct texts, encoding and storing only those not yet there."""
    keys = [hashlib.blake2b(text.encode(), digest_size=16).digest() for text in texts]
    path.parent.mkdir(parents=True, exist_ok=True)
    with closing(sqlite3.connect(path, timeout=_SECONDS_TO_WAIT_FOR_LOCK)) as database:
        database.execute("CREATE TABLE IF NOT EXISTS vectors (key BLOB PRIMARY KEY, vector BLOB)")
        query = "SELECT vector FROM vectors WHERE key = ?"
        found = [(database.execute(query, (key,)).fetchone() or [b""])[0] for key in keys]
        if missing := [row for row, vector in enumerate(found) if not vector]:
            for row, vector in zip(missing, encode([texts[row] for row in missing]), strict=True):
                found[row] = vector.tobytes()
            with database:
                rows = ((keys[row], found[row]) for row in missing)
                database.executemany("INSERT OR IGNORE INTO vectors VALUES (?, ?)", rows)
    return np.frombuffer(b"".join(found), dtype=np.float32).reshape(len(texts), -1)
