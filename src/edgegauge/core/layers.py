"""One map's right, wrong and missed pixels at each stop of a report's threshold slider, packed small."""

import zlib
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np

from edgegauge.core.arrays import Array

#: What a pixel is at one threshold.
NOTHING, RIGHT, WRONG, MISSED = range(4)
#: A pixel's history holds its kind at stop k in bits 2k and 2k + 1 of one 32-bit number.
MAX_STOPS = 15
_SPREAD = 4
#: Room in a report for the words that go with each stop.
_BYTES_PER_STOP = 80
#: `_FIRST[n]` is the history of a pixel whose kind is 1 at the first n stops.
_FIRST = ((4 ** np.arange(MAX_STOPS + 1) - 1) // 3).astype(np.uint32)

Window = tuple[slice, slice]


class Stops(NamedTuple):
    """The ascending thresholds of a slider, and the position of the one that the result reports."""

    thresholds: Array
    chosen: int

    @classmethod
    def around(cls, threshold: float, available: Array | None = None) -> "Stops":
        """Stops from a quarter of a threshold to four times it, each moved to the nearest of the `available` ones.

        Examples
        --------
        >>> Stops.around(0.2, np.array([0.1, 0.2, 0.3]))
        Stops(thresholds=array([0.1, 0.2, 0.3]), chosen=1)
        """
        sides = [np.array([threshold])]
        for factor in (1 / _SPREAD, _SPREAD):
            if available is None:
                sides.append(threshold * factor ** np.linspace(1, 0, MAX_STOPS // 2, endpoint=False))
                continue
            side = available[available < threshold] if factor < 1 else available[available > threshold]
            if len(side) > MAX_STOPS // 2:
                wanted = np.geomspace(threshold, np.clip(threshold * factor, side[0], side[-1]), MAX_STOPS // 2 + 1)
                side = side[abs(side - wanted[1:, None]).argmin(axis=1)]
            sides.append(side)
        thresholds = np.unique(np.concatenate(sides).astype(float))
        return cls(thresholds, int(np.searchsorted(thresholds, threshold)))


@dataclass(frozen=True)
class Layer:
    """One map of one image. Few histories occur, so each pixel stores only its place in the list of them."""

    name: str
    stops: Stops = field(repr=False)
    shape: tuple[int, ...]
    #: The histories that occur, the empty one first.
    histories: Array = field(repr=False)
    #: A zlib stream of each pixel's place in that list: all the low bytes, then the next ones if any are needed.
    packed: bytes = field(repr=False)

    @classmethod
    def of_outcomes(cls, name: str, stops: Stops, outcome: Callable[[float], tuple[Array, Array, Array]]) -> "Layer":
        """From a function that gives one threshold's boolean maps of right, wrong and missed pixels."""
        history: Array = np.zeros((), np.uint32)
        for threshold in stops.thresholds[::-1].tolist():
            right, wrong, missed = outcome(threshold)
            history = history << 2 | (right | missed).view(np.uint8) + 2 * ((wrong | missed) & ~right).view(np.uint8)
        return cls._of_history(name, stops, history)

    @classmethod
    def of_levels(cls, name: str, stops: Stops, detected: Array, right: Array, found: Array | None = None) -> "Layer":
        """Much faster, for where a lower threshold only ever adds.

        Each map counts stops from the lowest: at how many a pixel is detected; at how many it is right as well;
        and at how many a true pixel is found, which is all of them off the truth.
        """
        history = _FIRST[detected] * np.uint32(WRONG) - _FIRST[right]
        if found is not None:
            history |= ((_FIRST[len(stops.thresholds)] - _FIRST) * np.uint32(MISSED))[np.maximum(found, detected)]
        return cls._of_history(name, stops, history)

    @classmethod
    def _of_history(cls, name: str, stops: Stops, history: Array) -> "Layer":
        marked = np.flatnonzero(history)
        histories, marked_places = np.unique(history.ravel()[marked], return_inverse=True)
        planes = np.zeros((max(1, (len(histories).bit_length() + 7) // 8), history.size), np.uint8)
        for byte, plane in enumerate(planes):
            plane[marked] = (marked_places + 1) >> 8 * byte & 255
        return cls(name, stops, history.shape, np.append(np.uint32(0), histories), pack(planes))

    @property
    def size(self) -> int:
        """Its bytes in a report, before they are turned into text."""
        return len(self.packed) + 4 * len(self.histories) + _BYTES_PER_STOP * len(self.stops.thresholds)

    def kinds(self, stop: int | None = None) -> Array:
        """Each pixel's kind at one stop; by default at the reported threshold."""
        return (self._history() >> 2 * (self.stops.chosen if stop is None else stop) & 3).astype(np.uint8)

    def cropped(self, window: Window) -> "Layer":
        """The part inside a window."""
        return self._of_history(self.name, self.stops, self._history()[window])

    def _history(self) -> Array:
        planes = np.frombuffer(zlib.decompress(self.packed), np.uint8).reshape(-1, *self.shape)
        return self.histories[sum(plane.astype(np.uint32) << 8 * byte for byte, plane in enumerate(planes))]


def pack(values: Array) -> bytes:
    """Bytes as a zlib stream. Edge maps are mostly runs of zeros, and looking only for runs is much the quickest."""
    packer = zlib.compressobj(1, strategy=zlib.Z_RLE)
    return packer.compress(values.tobytes()) + packer.flush()
