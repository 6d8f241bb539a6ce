"""Compiling kernels with numba, which is imported only once there is work for it."""

import contextlib
import pickle
import shutil
import sys
import threading
from pathlib import Path
from typing import Any

import numba
from llvmlite import ir
from numba.core import event
from numba.extending import intrinsic

from sklearn_sts._core.kernel_cache import OPTIONS

_CACHE_ERRORS = (OSError, EOFError, pickle.UnpicklingError)
_USUAL_LOCATORS = "UserProvidedCacheLocator,InTreeCacheLocator,UserWideCacheLocator"
_SETTING_LOCK = threading.Lock()


@intrinsic
def _prefetch(typing_context: Any, address: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        pointer, integer = ir.IntType(8).as_pointer(), ir.IntType(32)
        prototype = ir.FunctionType(ir.VoidType(), [pointer, integer, integer, integer])
        function = builder.module.declare_intrinsic("llvm.prefetch", [pointer], prototype)
        for_reading, keep_in_all_caches, is_data = integer(0), integer(3), integer(1)
        target = builder.inttoptr(arguments[0], pointer)
        builder.call(function, [target, for_reading, keep_in_all_caches, is_data])

    return numba.void(numba.intp), generate


def callee(function: Any, *, inline: bool) -> Any:
    """Wrap a function for compiled code to call."""
    if function.__name__ == "prefetch":  # It is one instruction, which numba has no name for.
        return _prefetch
    return numba.njit(forceinline=inline, no_cpython_wrapper=True, **OPTIONS)(function)


class Locator(str):
    """A kernel's folder, as numba asks for it.

    numba's own locators pass over a read-only folder, and distrust one whose source file has a
    new date. A container image has both.
    """

    @classmethod
    def from_function(cls, function: Any, source: str) -> "Locator | None":
        folder = getattr(function, "sklearn_sts_folder", None)
        return cls(folder) if folder else None

    def get_cache_path(self) -> str:
        return str(self)

    def ensure_cache_path(self) -> None:
        Path(self).mkdir(parents=True, exist_ok=True)

    def get_source_stamp(self) -> str:
        return Path(self).name

    def get_disambiguator(self) -> str:
        return ""


class CompiledKernel:
    """A kernel's compiled code, cached in `folder` as far as that works."""

    def __init__(self, function: Any, folder: Path | None) -> None:
        self._function = function
        self._folder = function.sklearn_sts_folder = folder
        # numba reads this setting as it wraps the function, so other libraries keep their own.
        with _SETTING_LOCK:
            before = numba.config.CACHE_LOCATOR_CLASSES
            numba.config.CACHE_LOCATOR_CLASSES = f"{__name__}.Locator,{before or _USUAL_LOCATORS}"
            try:
                self._call = numba.njit(cache=folder is not None, **OPTIONS)(function)
            finally:
                numba.config.CACHE_LOCATOR_CLASSES = before

    def __call__(self, *arguments: Any) -> Any:
        # Kernels raise none of these errors, so one comes from loading or saving, before the run.
        try:
            return self._call(*arguments)
        except _CACHE_ERRORS as error:
            if not isinstance(error, OSError):  # A crash or a full disk cut a file short.
                shutil.rmtree(str(self._folder), ignore_errors=True)
        with contextlib.suppress(*_CACHE_ERRORS):
            return self._call(*arguments)
        self._call = numba.njit(**OPTIONS)(self._function)
        return self._call(*arguments)


class _CompileNotice(event.Listener):
    """Explain the pause when a kernel is not in the cache yet."""

    shown = False

    def on_start(self, compilation: Any) -> None:
        function = compilation.data["dispatcher"].py_func
        if self.shown or not hasattr(function, "sklearn_sts_folder"):
            return
        self.shown = True
        outlook = "later runs reuse the result"
        if function.sklearn_sts_folder is None:
            outlook = "every run does so until NUMBA_CACHE_DIR names a folder that can be written"
        print(f"sklearn_sts: compiling for this much work; {outlook}.", file=sys.stderr)

    def on_end(self, compilation: Any) -> None:
        pass


event.register("numba:compile", _CompileNotice())
