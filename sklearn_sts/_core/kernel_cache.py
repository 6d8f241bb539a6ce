"""Where compiled kernels are kept.

numba checks only a kernel's own file before it reuses compiled code, although that code also
holds constants and subroutines from other files. So each kernel has a folder that is named
after all that it is made of.
"""

import contextlib
import functools
import hashlib
import os
import sys
import types
from pathlib import Path
from typing import Any

import numpy as np

from sklearn_sts._core.paths import cache_home

# Sums may be reordered so that they vectorise; NaN and infinity keep their meaning.
OPTIONS = {
    "nogil": True,
    "fastmath": {"reassoc", "contract", "nsz"},
    "error_model": "numpy",
    "no_cfunc_wrapper": True,  # No C code calls a kernel, and the wrapper takes time to compile.
}


def _describe(value: Any) -> Any:
    """Spell out all that a value adds to compiled code, alike in every process."""
    value = getattr(value, "__wrapped__", value)
    if isinstance(value, types.FunctionType):
        used = [value.__globals__.get(name) for name in value.__code__.co_names]
        return _describe([value.__code__, value.__defaults__, value.__annotations__, used])
    if isinstance(value, types.CodeType):
        return [value.co_code, value.co_names, _describe(value.co_consts)]
    if isinstance(value, type) and issubclass(value, tuple):
        return [repr(value), _describe(getattr(value, "__annotations__", None))]
    if isinstance(value, dict):
        return _describe(list(value.items()))
    if isinstance(value, tuple | list):
        return list(map(_describe, value))
    if isinstance(value, np.ndarray):
        return [value.dtype.str, value.shape, value.tobytes()]
    if isinstance(value, set | frozenset):
        return sorted(map(repr, value))
    return value.__name__ if isinstance(value, types.ModuleType) else repr(value)


@functools.cache
def _fingerprint(function: Any) -> str:
    described = _describe([function, function.__module__, OPTIONS, sys.version_info[:2]])
    return hashlib.sha256(repr(described).encode()).hexdigest()[:16]


def _folders(function: Any) -> list[Path]:
    """List the places for a kernel: numba's folder or the package's, and then the user's."""
    roots = [
        Path(os.environ.get("NUMBA_CACHE_DIR") or Path(__file__).parent.parent / "__pycache__")
    ]
    with contextlib.suppress(OSError):
        roots.append(cache_home())
    return [root / "kernels" / f"{function.__name__}-{_fingerprint(function)}" for root in roots]


def _has_code(folder: Path) -> bool:
    with contextlib.suppress(OSError):
        return any(folder.glob("*.nbi"))
    return False


def holds(function: Any) -> bool:
    """Tell whether an earlier run has compiled a kernel."""
    return any(map(_has_code, _folders(function)))


def folder_for(function: Any) -> Path | None:
    """Return the folder that has a kernel, even if read-only, or else one that can take it."""
    folders = _folders(function)
    for folder in filter(_has_code, folders):
        return folder
    for folder in folders:
        # Making a folder is the test: `tempfile` can retry for hours where Windows denies access.
        with contextlib.suppress(OSError):
            folder.mkdir(parents=True, exist_ok=True)
            return folder
    return None
