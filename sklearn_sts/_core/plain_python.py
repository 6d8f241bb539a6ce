"""Running a kernel's source in the interpreter, with the results of its compiled code."""

import ast
import functools
import itertools
import types
from collections.abc import Callable, Iterator
from typing import Any

import numpy as np

_NARROW_INTEGERS = frozenset([np.int8, np.int16, np.int32, np.uint8, np.uint16, np.uint32])
# Large arrays are nearly always tables that are only read, so first they go uncopied.
_BYTES_TO_COPY = (1 << 17, 1 << 24)
_BYTES_COPIED_PER_STEP = 2000
_STEPS_PER_CALL = 100


def _widen(value: Any) -> Any:
    # numba adds and multiplies all integers in 64 bits, where NumPy would wrap at 8 or 32.
    return int(value) if type(value) in _NARROW_INTEGERS else value


def names_for(steps: Iterator[None]) -> dict[str, Any]:
    """Return the names that rewritten code needs."""
    widen_all = functools.partial(map, functools.partial(map_values, _widen))
    return {"_step": steps.__next__, "_widen": _widen, "_widen_all": widen_all}


def _call(name: str, place: ast.AST, *arguments: ast.expr) -> ast.Call:
    function = ast.copy_location(ast.Name(name, ast.Load()), place)
    return ast.copy_location(ast.Call(function, list(arguments), []), place)


class _Rewriter(ast.NodeTransformer):
    """Count each turn of a loop, and widen each value that is read from an array."""

    def visit_While(self, node: Any) -> Any:
        node.body.insert(0, ast.copy_location(ast.Expr(_call("_step", node)), node))
        return self.generic_visit(node)

    def visit_For(self, node: Any) -> Any:
        if not ast.unparse(node.iter).startswith("range("):
            node.iter = _call("_widen_all", node, node.iter)
        return self.visit_While(node)

    def visit_Subscript(self, node: Any) -> Any:
        self.generic_visit(node)
        return _call("_widen", node, node) if isinstance(node.ctx, ast.Load) else node


@functools.cache
def rewrite(file: str, source: str) -> dict[str, types.CodeType]:
    """Return the code that `_Rewriter` makes of each function of a module, by name."""
    # Rewriting is a fifth of a small job's time, so classes and constants are left out.
    functions: list[Any] = [
        node for node in ast.parse(source).body if type(node) is ast.FunctionDef
    ]
    tree = _Rewriter().visit(ast.Module(functions, []))
    constants = compile(tree, file, "exec").co_consts
    return {item.co_name: item for item in constants if isinstance(item, types.CodeType)}


def map_values(convert: Callable[[Any], Any], value: Any) -> Any:
    """Convert a value, or all the values within tuples, named or not."""
    if not isinstance(value, tuple):
        return convert(value)
    return getattr(value, "_make", tuple)([map_values(convert, item) for item in value])


def run(function: Callable[..., Any], arguments: tuple[Any, ...]) -> Any:
    """Call a function. As in compiled code, hashes wrap silently, and scalars are Python's."""
    with np.errstate(all="ignore"):
        result = function(*map_values(_widen, arguments))
    return map_values(lambda item: item.item() if isinstance(item, np.generic) else item, result)


def _run_on_copies(
    function: Callable[..., Any], steps: Iterator[None], arguments: tuple[Any, ...], max_bytes: int
) -> Any:
    copies: dict[int, tuple[Any, Any, Any]] = {}

    def protect(array: Any) -> Any:
        if not (isinstance(array, np.ndarray) and array.flags.writeable):
            return array
        if array.nbytes > max_bytes:
            return np.broadcast_to(array, array.shape)  # A view that cannot be written.
        before = np.array(array)
        return copies.setdefault(id(array), (array, before, np.array(before)))[-1]

    protected = map_values(protect, arguments)
    n_bytes = sum(array.nbytes for array, _, _ in copies.values())
    next(itertools.islice(steps, _STEPS_PER_CALL + n_bytes // _BYTES_COPIED_PER_STEP, None))
    result = run(function, protected)
    for array, before, after in copies.values():
        # Only what changed goes back, since other threads may be filling in the rest.
        bits = f"u{array.itemsize}"
        np.copyto(array, after, where=after.view(bits) != before.view(bits))
    return result


def attempt(function: Callable[..., Any], steps: Iterator[None], arguments: tuple[Any, ...]) -> Any:
    """Run a function so that it leaves its arguments as they were unless it gets to its end."""
    try:
        return _run_on_copies(function, steps, arguments, _BYTES_TO_COPY[0])
    except ValueError:  # It wrote to an array that was not copied.
        return _run_on_copies(function, steps, arguments, _BYTES_TO_COPY[1])
