"""Keeping decoded maps between passes, in a temporary file so that memory stays flat."""

import os
import tempfile
import threading
import weakref
from collections.abc import Hashable
from typing import IO, Any

import numpy as np

from edgegauge.core.arrays import Array


class DecodedMaps:
    """Arrays by key, up to `room` bytes. It only saves time: what does not fit is decoded again."""

    def __init__(self, room: float = 0) -> None:
        self._room = room
        self._places: dict[Hashable, tuple[int, tuple[int, ...], np.dtype[Any]]] = {}
        self._file: IO[bytes] | None = None
        self._lock = threading.Lock()

    def __reduce__(self) -> tuple[type, tuple[()]]:
        """Another process cannot share the file, and keeps nothing."""
        return DecodedMaps, ()

    def keep(self, key: Hashable, array: Array) -> None:
        """Keep an array, if there is room."""
        with self._lock:
            if array.nbytes > self._room or key in self._places:
                return
            try:
                if self._file is None:
                    self._file = tempfile.TemporaryFile(buffering=0)  # noqa: SIM115
                    weakref.finalize(self, self._file.close)
                start = self._file.seek(0, os.SEEK_END)
                whole = self._file.write(np.ascontiguousarray(array).data) == array.nbytes
            except OSError:
                whole = False
            self._room = self._room - array.nbytes if whole else 0
            if whole:
                self._places[key] = start, array.shape, array.dtype

    def find(self, key: Hashable) -> Array | None:
        """A copy of the array that was kept, if one was."""
        if self._file is None or key not in self._places:
            return None
        start, shape, dtype = self._places[key]
        array = np.empty(shape, dtype)
        with self._lock:
            self._file.seek(start)
            whole = self._file.readinto(array.data) == array.nbytes  # type: ignore[attr-defined]
        return array if whole else None
