"""Everything that leans on Numba's private names: compile options, the cache, and intrinsics."""

import hashlib
import re
from collections.abc import Callable
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import Any

import numba
import numpy as np
from numba.core.caching import FunctionCache
from numba.cpython.unsafe.numbers import trailing_zeros

from edgegauge.core.kernel import on_cold_cache
from edgegauge.core.notes import LOGGER

Compiled = Callable[..., Any]

# Kernels work in arrays that their caller allocates. That lets Numba drop reference counting,
# which otherwise costs an atomic operation each time that a helper is handed an array.
_OPTIONS = {"nogil": True, "error_model": "numpy", "_nrt": False, "no_cfunc_wrapper": True}
_PACKAGE = Path(__file__).parents[1]
_IMPORT = re.compile(rb"^from edgegauge\.([\w.]+) import", re.MULTILINE)


def compile_kernel(function: Compiled) -> Compiled:
    """A kernel, cached on disk where a folder is writable."""
    if numba.config.DISABLE_JIT:
        # Compiled arithmetic wraps round, and divides by zero, in silence.
        return np.errstate(all="ignore")(function)
    compiled = numba.njit(function, **_OPTIONS)
    with suppress(RuntimeError, OSError):
        compiled._cache = _KernelCache(function)
    return compiled


def compile_helper(function: Compiled) -> Compiled:
    """A function that only kernels call."""
    return numba.njit(function, forceinline=True, no_cpython_wrapper=True, **_OPTIONS)


def compile_trailing_zeros(function: Compiled) -> Compiled:
    """The processor's own count of trailing zeros."""
    return function if numba.config.DISABLE_JIT else trailing_zeros


class _KernelCache(FunctionCache):
    """Numba's cache watches one file's date. This one watches the text of all that a kernel can take a value from."""

    def __init__(self, function: Compiled) -> None:
        super().__init__(function)
        self._cache_file._source_stamp = _sources_digest(Path(function.__code__.co_filename))

    def load_overload(self, signature: Any, context: Any) -> Any:
        found = None
        try:
            # Numba's own version first imports all that compiling needs, which takes a third of a second.
            found = self._load_overload(signature, context)
        except Exception:  # a damaged file can raise anything as it is unpickled
            with suppress(OSError):
                self.flush()
        if found is None:
            _announce_compiling()
        return found

    def save_overload(self, signature: Any, compiled: Any) -> None:
        with suppress(Exception):  # a full disk costs only the next run's time
            super().save_overload(signature, compiled)


@cache
def _announce_compiling() -> None:
    LOGGER.info("Compiling for this machine. That happens once; later runs start at once.")
    for listener in on_cold_cache:
        listener()


@cache
def _sources_digest(source: Path) -> str:
    """Of a file, of every module of ours that it imports at any remove, and of this one."""
    texts, waiting = {}, [source, Path(__file__)]
    while waiting:
        if (path := waiting.pop()) not in texts and path.is_file():
            texts[path] = path.read_bytes()
            waiting += [_PACKAGE / f"{name.decode().replace('.', '/')}.py" for name in _IMPORT.findall(texts[path])]
    return hashlib.sha256(b"".join(sorted(texts.values()))).hexdigest()
