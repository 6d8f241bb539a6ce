"""Sentence vectors kept on disk, by the hash of their text."""

import hashlib
import sqlite3
import warnings
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

# The workers of a grid search queue for one file.
_SECONDS_TO_WAIT_FOR_LOCK = 600


@contextmanager
def _discarding_damage(path: Path) -> Iterator[None]:
    """End the block early if the file is damaged, and delete it: vectors can be made again."""
    try:
        yield
    except sqlite3.OperationalError as error:  # Such as a full disk or a lack of permission.
        raise OSError(f"Cannot keep vectors in {path}: {error}.") from None
    except sqlite3.DatabaseError as error:
        path.unlink(missing_ok=True)
        warnings.warn(f"{path} was damaged, so it starts again empty: {error}.", stacklevel=1)


@contextmanager
def _transaction(path: Path) -> Iterator[sqlite3.Connection]:
    with closing(sqlite3.connect(path, timeout=_SECONDS_TO_WAIT_FOR_LOCK)) as database:
        database.execute("CREATE TABLE IF NOT EXISTS vectors (key BLOB PRIMARY KEY, vector BLOB)")
        database.execute("BEGIN")
        yield database
        database.commit()


def _read(path: Path, keys: list[bytes]) -> dict[bytes, bytes]:
    """Return the stored vectors of those keys that have one."""
    with _transaction(path) as database:
        (n_pages,) = database.execute("PRAGMA page_count").fetchone()
        (page_size,) = database.execute("PRAGMA page_size").fetchone()
        # SQLite would read the lost end of the last page as zeros, without an error.
        if path.stat().st_size < n_pages * page_size:
            raise sqlite3.DatabaseError("it is cut short")
        query = "SELECT key, vector FROM vectors WHERE key = ?"
        return dict(row for key in keys for row in database.execute(query, (key,)))


def cached_vectors(
    path: Path, texts: list[str], encode: Callable[[list[str]], NDArray[np.float32]]
) -> NDArray[np.float32]:
    """Return the vectors of texts, encoding and storing only those not yet there."""
    keys = [hashlib.blake2b(text.encode(), digest_size=16).digest() for text in texts]
    path.parent.mkdir(parents=True, exist_ok=True)
    vectors: dict[bytes, bytes] = {}
    with _discarding_damage(path):
        vectors = _read(path, keys)
    missing = {key: text for key, text in zip(keys, texts, strict=True) if key not in vectors}
    if missing:
        encoded = encode(list(missing.values()))
        new = {key: vector.tobytes() for key, vector in zip(missing, encoded, strict=True)}
        with _discarding_damage(path), _transaction(path) as database:
            database.executemany("INSERT OR IGNORE INTO vectors VALUES (?, ?)", new.items())
        vectors |= new
    content = b"".join(vectors[key] for key in keys)
    return np.frombuffer(content, dtype=np.float32).reshape(len(texts), -1)
