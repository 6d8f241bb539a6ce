"""Arrays that the package ships, because making them from its built-in data would compile."""

import hashlib
from collections.abc import Callable
from pathlib import Path
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from sklearn_sts._core.paths import BUNDLED
from sklearn_sts._core.tensor_files import read_tensors

Build: TypeAlias = Callable[..., dict[str, NDArray[Any]]]


def ready_made_path(build: Build, *arguments: Any) -> Path:
    """Name a result by its arguments, so that it serves a saved copy of the data, and no other."""
    digest = hashlib.sha256()
    for argument in arguments:
        is_array = isinstance(argument, np.ndarray)
        digest.update(argument.tobytes() if is_array else f"{argument}\0".encode())
    return BUNDLED / f"ready-{build.__name__.strip('_')}-{digest.hexdigest()[:16]}.safetensors"


def load_or_build(build: Build, *arguments: Any) -> dict[str, NDArray[Any]]:
    """Return `build(*arguments)`, from a file if `resources/build_ready_made.py` wrote one."""
    path = ready_made_path(build, *arguments)
    if not path.exists():
        return build(*arguments)
    # A read-only array has a type of its own, for which each kernel would be compiled again.
    return {name: np.array(array) for name, array in read_tensors(path)[0].items()}
