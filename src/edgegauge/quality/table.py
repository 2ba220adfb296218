"""The distribution table, updated pixel by pixel as the threshold falls, and the sums taken from it."""

import math
from dataclasses import dataclass

import numpy as np

from edgegauge.core.arrays import Array
from edgegauge.core.kernel import inlined, kernel, prefetch, unsigned
from edgegauge.quality.basins import Basins
from edgegauge.quality.nearest_truth import PIXEL_MASS, SNAP, Causes
from edgegauge.quality.truth import PreparedTruth

_MASS, _MOMENT, _LEFT, _RIGHT, _DISPLACEMENT = range(5)
_LOOK_AHEAD = 48
#: The rows of the running sums.
COVERED, WIDTH, DISPLACEMENT, ROUGHNESS, NOISE = range(5)


@dataclass(frozen=True)
class DistributionTable:
    """One row for each true pixel, over the segment pixels that it causes."""

    y: Array
    x: Array
    #: Total mass, total offset, and least and greatest offset.
    tn: Array
    td: Array
    ld: Array
    rd: Array


@dataclass(frozen=True)
class Tally:
    """The state of a sweep over one truth."""

    #: (5, top + 1): each sum, over the pixels that are on at each level.
    sums: Array
    #: Each padded pixel's highest level as part of a segment, or 0.
    segment_levels: Array
    _rows: Array

    def table(self, truth: PreparedTruth) -> DistributionTable:
        """The table at the lowest threshold."""
        mass, moment, left, right, _ = self._rows.T
        y, x = truth.graph.y - 1, truth.graph.x - 1
        return DistributionTable(y, x, mass / PIXEL_MASS, moment / PIXEL_MASS, left, right)


def tally(
    basins: Basins, on_pixels: Array, seeded_at: Array, truth: PreparedTruth, top: int, count_noise: bool
) -> Tally:
    """Sum the table at every level, given the level at which each basin becomes part of a segment."""
    causes = truth.causes
    segment_levels = np.zeros(basins.levels.size, np.uint32)
    sums, ends = np.zeros((5, top + 1)), np.zeros(top + 1, np.uint32)
    order = np.empty(len(on_pixels) + len(causes.tied_pixels) + 1, np.uint32)
    noisy = order[: _find_segment_levels(basins, on_pixels, seeded_at, segment_levels, ends, order)]
    _weigh_noise(basins.levels, segment_levels, noisy, causes.squared_distance, count_noise, sums[NOISE])
    _order_causes(segment_levels, on_pixels, causes.tied_pixels, ends, order)
    rows = np.zeros((truth.length, 5))
    _fill_rows(causes, truth.graph.along, order, ends, rows, sums)
    return Tally(sums, segment_levels, rows)


@kernel
def _find_segment_levels(
    basins: Basins, on_pixels: Array, seeded_at: Array, segment_levels: Array, counts: Array, noisy: Array
) -> int:
    """A pixel is noise from its own level down to the one at which its basin is seeded."""
    found = 0
    for pixel in on_pixels:
        level, seeded = basins.levels[pixel], seeded_at[basins.basin_at[pixel]]
        segment_levels[pixel] = min(level, seeded)
        counts[min(level, seeded)] += 1
        noisy[unsigned(found)] = pixel
        found += seeded < level
    return found


@kernel
def _weigh_noise(
    levels: Array, segment_levels: Array, noisy: Array, squared_distance: Array, count_noise: bool, change: Array
) -> None:
    for pixel in noisy:
        amount = 1.0 if count_noise else (1 / math.sqrt(np.float64(squared_distance[pixel])) + SNAP) - SNAP
        change[levels[pixel]] += amount
        change[segment_levels[pixel]] -= amount


@kernel
def _order_causes(segment_levels: Array, on_pixels: Array, tied_pixels: Array, ends: Array, order: Array) -> None:
    """Counting sort, highest level first. `ends` turns from pixel counts to where each level ends."""
    for pixel in tied_pixels:
        if segment_levels[pixel]:
            ends[segment_levels[pixel]] += 1
    total = 0
    for level in range(len(ends) - 1, -1, -1):
        total, ends[level] = total + ends[level], total
    for pixel in on_pixels:
        _append(order, ends, segment_levels[pixel], pixel)
    for tie in range(len(tied_pixels)):
        if segment_levels[tied_pixels[tie]]:
            _append(order, ends, segment_levels[tied_pixels[tie]], np.uint32(len(segment_levels) + tie))


@inlined
def _append(order: Array, ends: Array, level: int, entry: np.uint32) -> None:
    slot = ends[level]
    order[slot] = entry
    ends[level] = slot + 1


@kernel
def _fill_rows(causes: Causes, along: Array, order: Array, ends: Array, rows: Array, sums: Array) -> None:
    """Each running sum is patched by the difference that one entry makes to its row."""
    covered = width = displacement = roughness = noise = 0.0
    start = np.uint32(0)
    for level in range(len(ends) - 1, 0, -1):
        for slot in range(start, ends[level]):
            prefetch(causes.entries, order[unsigned(min(slot + _LOOK_AHEAD, len(order) - 1))])
            cause = causes.entries[order[unsigned(slot)]]
            index, offset = cause["row"], cause["offset"]
            row = rows[index]
            old_mass, old_left, old_right = row[_MASS], row[_LEFT], row[_RIGHT]
            mass, moment = old_mass + cause["mass"], row[_MOMENT] + cause["mass"] * offset
            centre = (abs(moment / mass) + SNAP) - SNAP
            displacement += centre - row[_DISPLACEMENT]
            row[_MASS], row[_MOMENT], row[_DISPLACEMENT] = mass, moment, centre
            if (old_left <= offset) & (offset <= old_right) & (old_mass >= PIXEL_MASS):
                continue
            before, after = rows[along[index, 0]], rows[along[index, 1]]
            left, right = min(old_left, offset), max(old_right, offset)
            if old_mass < PIXEL_MASS:
                covered += min(mass, PIXEL_MASS) - old_mass
                if old_mass == 0:
                    left = right = offset
                    width += 1
            width += (right - left) - (old_right - old_left)
            old_roughness = _variation(old_left, old_right, before, after)
            row[_LEFT], row[_RIGHT] = left, right
            roughness += _variation(left, right, before, after) - old_roughness
        start = ends[level]
        noise += sums[NOISE, level]
        sums[COVERED, level], sums[WIDTH, level] = covered / PIXEL_MASS, width
        sums[DISPLACEMENT, level], sums[ROUGHNESS, level], sums[NOISE, level] = displacement, roughness, noise


@inlined
def _variation(left: float, right: float, before: Array, after: Array) -> float:
    return (abs(left - before[_LEFT]) + abs(right - before[_RIGHT])) + (
        abs(left - after[_LEFT]) + abs(right - after[_RIGHT])
    )
