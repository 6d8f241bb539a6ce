"""The one way that kernels are compiled: without the GIL, and cached on disk.

numba checks only a kernel's own file before it reuses compiled code, although that code also
holds constants and subroutines from other files. So each kernel is cached in a folder that is
named after all of these.
"""

import contextlib
import enum
import functools
import hashlib
import pickletools
import sys
import tempfile
import threading
import types
from collections.abc import Callable
from pathlib import Path
from typing import Any, TypeVar, cast

import numba
import numpy as np
from numba.core import event

from sklearn_sts._core.paths import cache_home

Function = TypeVar("Function", bound=Callable[..., Any])

# Sums may be reordered so that they vectorise; NaN and infinity keep their meaning.
_OPTIONS = {
    "nogil": True,
    "fastmath": {"reassoc", "contract", "nsz"},
    "error_model": "numpy",
    "no_cfunc_wrapper": True,  # No C code calls a kernel, and the wrapper takes time to compile.
}
_SETTING_LOCK = threading.Lock()


def _is_constant(value: Any) -> bool:
    if isinstance(value, tuple):
        return all(map(_is_constant, value))
    if isinstance(value, np.ndarray):
        return not value.dtype.hasobject
    return isinstance(value, int | float | str | bytes | np.generic)


def _defining_module(value: Any) -> str:
    """Name the module behind a value that numba can compile into a kernel, or return ""."""
    if isinstance(value, types.ModuleType):
        return value.__name__
    is_compiled = type(value).__module__.startswith("numba.")
    is_record = type(value) in (type, enum.EnumType) and issubclass(value, tuple | enum.Enum)
    return str(value.__module__) if is_compiled or is_record else ""


def _fingerprint(module_name: str) -> str:
    """Hash a module's file, its constants, and the modules that its subroutines come from."""
    digest = hashlib.sha256()
    modules = [module_name]
    for current in modules:  # The list grows as further modules are found.
        namespace = vars(sys.modules[current])
        digest.update(_file_hash(namespace["__file__"]))
        for name, value in list(namespace.items()):
            if _is_constant(value) and not name.startswith("__"):
                plain = value.tolist() if isinstance(value, np.ndarray) else value
                digest.update(f"{name}={plain!r}".encode())
            other = _defining_module(value)
            if other.startswith("sklearn_sts.") and other not in modules:
                modules.append(other)
    digest.update(_file_hash(__file__))
    return digest.hexdigest()[:16]


@functools.cache
def _file_hash(path: str) -> bytes:
    return hashlib.sha256(Path(path).read_bytes()).digest()


@functools.cache
def _cache_root() -> Path | None:
    """Return the first folder that can be written: numba's, the package's or the user's."""
    folders = [Path(__file__).parent.parent / "__pycache__", cache_home()]
    if numba.config.CACHE_DIR:
        folders.insert(0, Path(numba.config.CACHE_DIR))
    for folder in folders:
        with contextlib.suppress(OSError):
            (folder / "kernels").mkdir(parents=True, exist_ok=True)
            tempfile.TemporaryFile(dir=folder / "kernels").close()
            return folder / "kernels"
    return None


def _is_whole(path: Path) -> bool:
    """Tell whether a cache file reads to its end; an index holds two pickles, and data one."""
    with path.open("rb") as file:
        try:
            for _ in range(2 if path.suffix == ".nbi" else 1):
                list(pickletools.genops(file))
        except ValueError:
            return False
    return True


@functools.cache
def _remove_damaged_files(folder: Path) -> None:
    """Delete what a crash or a full disk cut short, since numba would fail on it for ever."""
    for path in folder.glob("*/*.nb[ic]"):
        with contextlib.suppress(OSError):  # Another process may be doing the same.
            if not _is_whole(path):
                path.unlink()


def kernel(function: Function) -> Function:
    """Compile a function that Python calls."""
    root = _cache_root()
    if root is None or not Path(function.__code__.co_filename).is_file():
        return cast(Function, numba.njit(**_OPTIONS)(function))
    folder = root / _fingerprint(function.__module__)
    _remove_damaged_files(folder)
    # numba reads this setting as it wraps the function, so other libraries keep their own.
    with _SETTING_LOCK:
        before, numba.config.CACHE_DIR = numba.config.CACHE_DIR, str(folder)
        try:
            return cast(Function, numba.njit(cache=True, **_OPTIONS)(function))
        finally:
            numba.config.CACHE_DIR = before


def subroutine(function: Function) -> Function:
    """Compile a function that only kernels call."""
    options = {**_OPTIONS, "no_cpython_wrapper": True}
    return cast(Function, numba.njit(forceinline=True, **options)(function))


class _CompileNotice(event.Listener):
    """Explain the pause when a kernel is not in the cache yet."""

    shown = False

    def on_start(self, compilation: Any) -> None:
        module = compilation.data["dispatcher"].py_func.__module__ or ""
        if self.shown or not module.startswith("sklearn_sts"):
            return
        self.shown = True
        if _cache_root() is None:
            outlook = "every run does so until NUMBA_CACHE_DIR names a folder that can be written"
        else:
            outlook = "later runs reuse the result"
        print(f"sklearn_sts: compiling for this machine; {outlook}.", file=sys.stderr)

    def on_end(self, compilation: Any) -> None:
        pass


event.register("numba:compile", _CompileNotice())
