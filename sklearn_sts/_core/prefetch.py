"""Asking the processor for memory ahead of its use, which numba has no function for."""

from typing import Any

import numba
from llvmlite import ir
from numba.extending import intrinsic

CACHE_LINE_BYTES = 64


@intrinsic
def prefetch(typing_context: Any, address: Any) -> Any:
    """Start loading the cache line at an address. It is only a hint, so any address is safe."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        pointer, integer = ir.IntType(8).as_pointer(), ir.IntType(32)
        prototype = ir.FunctionType(ir.VoidType(), [pointer, integer, integer, integer])
        function = builder.module.declare_intrinsic("llvm.prefetch", [pointer], prototype)
        for_reading, keep_in_all_caches, is_data = integer(0), integer(3), integer(1)
        target = builder.inttoptr(arguments[0], pointer)
        builder.call(function, [target, for_reading, keep_in_all_caches, is_data])

    return numba.void(numba.intp), generate
