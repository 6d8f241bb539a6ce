"""Keeping slow results on disk under a hash of their inputs, so that a build can be resumed."""

import hashlib
import json
import pickle
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np

from examples.common import CACHE
from sklearn_sts._core.batching import spans

# A few minutes of a teacher's work, which is the most that an interruption loses.
ROWS_PER_FILE = 20_000


def digest(inputs: Any) -> str:
    """Return the SHA-256 of a file's bytes, or of plain values as JSON."""
    content = inputs.read_bytes() if isinstance(inputs, Path) else json.dumps(inputs).encode()
    return hashlib.sha256(content).hexdigest()


def stored(name: str, inputs: Any, compute: Callable[[], Any]) -> Any:
    """Return `compute()`, from disk if it has run on the same `inputs` before."""
    path = CACHE / name / f"{digest(inputs)}.pickle"
    if not path.exists():
        path.parent.mkdir(parents=True, exist_ok=True)
        path.with_suffix(".partial").write_bytes(pickle.dumps(compute()))
        path.with_suffix(".partial").rename(path)
    return pickle.loads(path.read_bytes())


def stored_by_row(
    name: str, model: Any, rows: list, compute: Callable[[list], np.ndarray]
) -> np.ndarray:
    """Return `compute(rows)`, working only on the rows that `model` has not been given before."""
    folder, wanted, known = f"{name}/{digest(model)}", dict.fromkeys(rows), {}
    for path in sorted((CACHE / folder).glob("*.pickle")):
        done = zip(*pickle.loads(path.read_bytes()), strict=True)
        known.update((row, value.copy()) for row, value in done if row in wanted)
    missing = [row for row in wanted if row not in known]
    for span in spans(0, len(missing), ROWS_PER_FILE):
        some = missing[span]
        known.update(zip(*stored(folder, some, lambda s=some: (s, compute(s))), strict=True))
        print(f"{name}: {span.stop:,} of {len(missing):,}", flush=True)
    return np.array([known[row] for row in rows])
