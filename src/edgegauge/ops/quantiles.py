"""A small summary of the strengths in many maps, from which shared thresholds are drawn."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from edgegauge.core.arrays import Array

_POINTS_PER_MAP = 1024
_POINTS_POOLED = 16384


@dataclass(frozen=True)
class StrengthSample:
    """Ascending positive strengths, each with the number of pixels from it up to the next.

    Samples add. One that has kept every distinct value is `complete`.
    """

    values: Array
    pixels: Array
    complete: bool = True

    @classmethod
    def empty(cls) -> Self:
        """The sample of no map."""
        return cls(np.empty(0), np.empty(0, np.int64))

    @classmethod
    def of(cls, strength: Array) -> "StrengthSample":
        """Summarise one map."""
        ordered = np.sort(strength, axis=None)
        ordered = ordered[np.searchsorted(ordered, 0, side="right") :]
        if not len(ordered):
            return cls.empty()
        starts = np.flatnonzero(np.concatenate([[True], ordered[1:] != ordered[:-1]]))
        complete = len(starts) <= _POINTS_PER_MAP
        if not complete:
            ranks = (_positions(_POINTS_PER_MAP) * (len(ordered) - 1)).astype(np.int64)
            starts = np.unique(np.searchsorted(ordered, ordered[ranks]))
        return cls(ordered[starts].astype(float), np.diff(starts, append=len(ordered)), complete)

    def __add__(self, other: "StrengthSample") -> "StrengthSample":
        values, slots = np.unique(np.concatenate([self.values, other.values]), return_inverse=True)
        pixels = np.bincount(slots, np.concatenate([self.pixels, other.pixels]), len(values)).astype(np.int64)
        pooled = StrengthSample(values, pixels, self.complete and other.complete)
        if len(values) <= _POINTS_POOLED:
            return pooled
        kept = pooled._slots_at(_positions(_POINTS_POOLED // 2))
        return StrengthSample(values[kept], np.add.reduceat(pixels, kept), complete=False)

    def thresholds(self, count: int) -> Array:
        """At most `count` quantiles, or every value if there are no more than that."""
        if not len(self.values):
            return np.ones(1)
        if len(self.values) <= count:
            return self.values
        return _shortened(self.values[self._slots_at(_positions(count))])

    def threshold_keeping(self, pixels: float) -> float:
        """The threshold that about this many pixels reach."""
        if not len(self.values):
            return 1.0
        reaching = np.cumsum(self.pixels[::-1])[::-1]
        slot = int(abs(reaching - pixels).argmin())
        return float(self.values[slot] if self.complete else f"{self.values[slot]:.4g}")

    def _slots_at(self, positions: Array) -> Array:
        reached = np.cumsum(self.pixels)
        return np.unique(np.searchsorted(reached, positions * (reached[-1] - 1), side="right"))


def _positions(count: int) -> Array:
    """Shares from 0 to 1 that crowd towards 1, because edges are the strongest few pixels."""
    return 1 - np.linspace(1, 0, count) ** 2


def _shortened(thresholds: Array) -> Array:
    """Round ascending thresholds down to few digits, so that a printed one is the exact one."""
    shortened, below = [], 0.0
    for threshold in thresholds.tolist():
        slack = (threshold - below) / 8
        candidates = (float(f"{threshold - slack / 2:.{digits}g}") for digits in range(3, 18))
        shortened.append(next((t for t in candidates if threshold - slack <= t <= threshold), threshold))
        below = threshold
    return np.array(shortened)
