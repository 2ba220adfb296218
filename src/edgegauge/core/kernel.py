"""The decorators for every compiled loop. Numba loads when the first kernel runs, not before."""

import threading
from collections.abc import Callable
from functools import update_wrapper
from typing import Any

import numpy as np

Compiled = Callable[..., Any]

#: Casts for kernels. An unsigned index spares Numba its check for a negative one.
signed: Callable[[Any], int] = np.int64  # type: ignore[assignment]
unsigned: Callable[[Any], int] = np.uint64  # type: ignore[assignment]

#: Called when a process first finds that it must compile.
on_cold_cache: list[Callable[[], None]] = []

_handing_to_numba = threading.RLock()


class _Deferred:
    """Stands for a function until it is first needed, and then for Numba's version of it."""

    def __init__(self, function: Compiled, compiler: str) -> None:
        update_wrapper(self, function)
        self._function, self._compiler = function, compiler
        self._compiled: Compiled | None = None

    def __call__(self, *arguments: Any, **named: Any) -> Any:
        return (self._compiled or self._resolve())(*arguments, **named)

    def _resolve(self) -> Compiled:
        from edgegauge.core import numba_internals

        with _handing_to_numba:
            if self._compiled is None:
                # Numba reads a kernel's helpers from its module, and must find its own objects there.
                module = self._function.__globals__
                for name in _names_used(self._function.__code__):
                    if isinstance(helper := module.get(name), _Deferred) and helper is not self:
                        module[name] = helper._resolve()
                self._compiled = getattr(numba_internals, self._compiler)(self._function)
            return self._compiled


def _names_used(code: Any) -> set[str]:
    return set(code.co_names).union(*(_names_used(inner) for inner in code.co_consts if hasattr(inner, "co_names")))


def kernel(function: Compiled) -> Compiled:
    """Compile on first use, release the GIL, and cache on disk. A kernel may allocate nothing."""
    return _Deferred(function, "compile_kernel")


def inlined(function: Compiled) -> Compiled:
    """Compile a helper into the kernels that call it."""
    return _Deferred(function, "compile_helper")


def _trailing_zeros(bits: int) -> int:
    """The place of the lowest set bit, in the type of `bits`: one instruction inside a kernel."""
    return type(bits)((int(bits) & -int(bits)).bit_length() - 1)


trailing_zeros: Compiled = _Deferred(_trailing_zeros, "compile_trailing_zeros")
