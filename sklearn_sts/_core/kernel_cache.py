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


def names_used(code: types.CodeType) -> list[str]:
    """List the globals and attributes that code names, in its comprehensions too."""
    inner = (item for item in code.co_consts if isinstance(item, types.CodeType))
    return [*code.co_names, *(name for item in inner for name in names_used(item))]


def _describe(value: Any) -> Any:
    """Spell out all that a value adds to compiled code, alike in every process."""
    value = getattr(value, "__wrapped__", value)
    if isinstance(value, types.FunctionType):
        used = [value.__globals__.get(name) for name in names_used(value.__code__)]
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


def saved_folder(function: Any) -> Path | None:
    """Return the folder in which a run has saved a kernel, whether or not it can be written."""
    for folder in _folders(function):
        with contextlib.suppress(OSError):
            if any(folder.glob("*.nbi")):
                return folder
    return None


def new_folder(function: Any) -> Path | None:
    """Make a folder for a kernel in the first place that allows it."""
    for folder in _folders(function):
        # Making a folder is the test: `tempfile` can retry for hours where Windows denies access.
        with contextlib.suppress(OSError):
            folder.mkdir(parents=True, exist_ok=True)
            return folder
    return None
