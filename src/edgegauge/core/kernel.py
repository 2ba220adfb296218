"""The decorator for every compiled loop."""

from collections.abc import Callable
from contextlib import suppress
from typing import Any

import numba
import numpy as np
from llvmlite import ir
from numba.core import cgutils, event
from numba.extending import intrinsic

from edgegauge.core.notes import LOGGER

Compiled = Callable[..., Any]

#: Casts for kernels. An unsigned index spares Numba its check for a negative one.
signed: Callable[[Any], int] = np.int64  # type: ignore[assignment]
unsigned: Callable[[Any], int] = np.uint64  # type: ignore[assignment]

# Kernels work in arrays that their caller allocates. That lets Numba drop reference counting,
# which otherwise costs an atomic operation each time that a helper is handed an array.
_OPTIONS = {"nogil": True, "error_model": "numpy", "_nrt": False, "no_cfunc_wrapper": True}


def kernel(function: Compiled) -> Compiled:
    """Compile on first use, release the GIL, and cache on disk where a folder is writable.

    The cache watches only the kernel's own file, so a kernel calls helpers from that file alone.
    """
    compiled = numba.njit(function, **_OPTIONS)
    with suppress(RuntimeError):
        compiled.enable_caching()
    return compiled


def inlined(function: Compiled) -> Compiled:
    """Compile a helper into the kernels that call it."""
    return numba.njit(function, forceinline=True, no_cpython_wrapper=True, **_OPTIONS)


@intrinsic
def prefetch(typing_context: Any, array: Any, index: Any) -> Any:
    """Inside a kernel, `prefetch(array, index)` starts loading that element of a flat array into cache."""

    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        data = context.make_array(signature.args[0])(context, builder, arguments[0]).data
        offset = context.cast(builder, arguments[1], signature.args[1], numba.int64)
        address = builder.bitcast(builder.gep(data, [offset]), cgutils.voidptr_t)
        hint_type = ir.FunctionType(ir.VoidType(), [cgutils.voidptr_t, *[cgutils.int32_t] * 3])
        hint = cgutils.get_or_insert_function(builder.module, hint_type, "llvm.prefetch.p0")
        for_reading, keep_close, is_data = (cgutils.int32_t(flag) for flag in (0, 3, 1))
        builder.call(hint, [address, for_reading, keep_close, is_data])

    return numba.void(array, index), emit


@intrinsic(prefer_literal=True)
def weighted_runs(typing_context: Any, values: Any, starts: Any, weights: Any, length: Any) -> Any:
    """Inside a kernel, the weighted sum of short runs of a flat float32 array, as a tuple of constant `length`.

    Numba does not vectorise a loop this short by itself.
    """
    vector = ir.VectorType(ir.FloatType(), length.literal_value)

    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        data, total = context.make_array(signature.args[0])(context, builder, arguments[0]).data, None
        for start, weight in zip(*(cgutils.unpack_tuple(builder, part) for part in arguments[1:3])):
            run = builder.load(builder.bitcast(builder.gep(data, [start]), vector.as_pointer()), align=4)
            first = builder.insert_element(vector(None), weight, cgutils.int32_t(0))
            everywhere = builder.shuffle_vector(first, first, ir.VectorType(cgutils.int32_t, vector.count)(None))
            term = builder.fmul(run, everywhere)
            total = term if total is None else builder.fadd(total, term)
        parts = [builder.extract_element(total, cgutils.int32_t(position)) for position in range(vector.count)]
        return context.make_tuple(builder, signature.return_type, parts)

    return numba.types.UniTuple(numba.float32, vector.count)(values, starts, weights, length), emit


class _CompileNotice(event.Listener):
    announced = False

    def on_start(self, compilation: event.Event) -> None:
        if not self.announced and compilation.data["dispatcher"].py_func.__module__.startswith("edgegauge"):
            self.announced = True
            LOGGER.info("Compiling for this machine. That happens once; later runs start at once.")

    def on_end(self, compilation: event.Event) -> None:
        pass


event.register("numba:compile", _CompileNotice())
