"""Kernels: loops that run as plain Python until there is enough work to repay compiling them.

Compiling a kernel takes a second or two, and even loading compiled code takes half a second,
while a sentence takes milliseconds as plain Python. So each kernel has an allowance of steps.
The call that uses it up starts again in compiled code, as do all later calls.
"""

import contextlib
import functools
import importlib
import itertools
import linecache
import os
import sys
import types
from collections.abc import Callable, Iterator
from typing import Any, ClassVar, TypeVar, cast

from sklearn_sts._core import plain_python
from sklearn_sts._core.kernel_cache import names_used, new_folder, saved_folder

Function = TypeVar("Function", bound=Callable[..., Any])

# A step is one turn of a loop, and takes about a microsecond.
_STEPS_BEFORE_COMPILING = 1_000_000
# Importing numba is most of the cost of loading, so the kernels on disk share one allowance.
_steps_before_loading = itertools.repeat(None, 200_000)
_COMPILER = "sklearn_sts._core.compiler"


class Subroutine:
    """A function that can be compiled into kernels."""

    def __init__(self, function: Any) -> None:
        functools.update_wrapper(self, function)
        self.function, self._file = function, function.__code__.co_filename
        # This is read now, since the file may be edited or upgraded before the first call.
        linecache.checkcache(self._file)
        self._source = "".join(linecache.getlines(self._file, function.__globals__))

    def bind(self, code: types.CodeType, convert: Callable[[Any], Any], **names: Any) -> Any:
        """Make a function of `code` in which `convert` has replaced each subroutine."""
        names.update(self.function.__globals__)
        for name in set(names_used(code)):
            if isinstance(names.get(name), Subroutine):
                names[name] = convert(names[name])
        return types.FunctionType(code, names, argdefs=self.function.__defaults__)

    def as_plain_python(self, steps: Iterator[None]) -> Any:
        """Return the function, which raises StopIteration if it needs more than these steps."""
        code = plain_python.rewrite(self._file, self._source)[self.function.__name__]
        names = plain_python.names_for(steps)
        return self.bind(code, lambda callee: callee.as_plain_python(steps), **names)

    def for_numba(self) -> Any:
        return self.bind(self.function.__code__, lambda callee: callee.as_callee)

    @functools.cached_property
    def as_callee(self) -> Any:
        """What compiled code calls. Kernels are too large to be worth inlining."""
        inline = not isinstance(self, Kernel)
        return importlib.import_module(_COMPILER).callee(self.for_numba(), inline=inline)

    @functools.cached_property
    def _unlimited(self) -> Any:
        return self.as_plain_python(itertools.repeat(None))

    def __call__(self, *arguments: Any) -> Any:
        return plain_python.run(self._unlimited, arguments)

    def __reduce__(self) -> str:
        return str(self.function.__qualname__)


class Kernel(Subroutine):
    """A function that Python calls, and that releases the GIL once it is compiled."""

    in_use: ClassVar[set["Kernel"]] = set()  # Those that this process runs in compiled code.

    @functools.cached_property
    def compiled(self) -> Any:
        folder = saved_folder(self.function) or new_folder(self.function)
        return importlib.import_module(_COMPILER).CompiledKernel(self.for_numba(), folder)

    @functools.cached_property
    def _allowance(self) -> tuple[Any, Iterator[None]]:
        steps = itertools.repeat(None, _STEPS_BEFORE_COMPILING)
        if saved_folder(self.function):
            steps = itertools.repeat(None, 0) if _COMPILER in sys.modules else _steps_before_loading
        return self.as_plain_python(steps), steps

    def __call__(self, *arguments: Any) -> Any:
        if self not in self.in_use:
            if os.environ.get("NUMBA_DISABLE_JIT", "0") not in {"", "0"}:
                return super().__call__(*arguments)
            # A bundled application may have no source to run.
            if os.environ.get("SKLEARN_STS_COMPILE") != "always" and self._source:
                # Python also refuses some sums that compiled code does, such as a division by 0.
                with contextlib.suppress(StopIteration, ArithmeticError, ValueError):
                    return plain_python.attempt(*self._allowance, arguments)
            self.in_use.add(self)
        return self.compiled(*arguments)


def kernel(function: Function) -> Function:
    """Mark a function that Python calls, with arguments by position, as one to compile."""
    return cast(Function, Kernel(function))


def subroutine(function: Function) -> Function:
    """Mark a function that only kernels call."""
    return cast(Function, Subroutine(function))


@subroutine
def prefetch(address: Any) -> None:
    """Start loading the cache line at an address. It is only a hint, so any address is safe."""
