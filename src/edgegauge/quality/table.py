"""The distribution table, updated pixel by pixel as the threshold falls, and the sums taken from it."""

from dataclasses import dataclass

import numpy as np

from edgegauge.core.arrays import Array
from edgegauge.core.kernel import inlined, kernel, unsigned
from edgegauge.quality.basins import Basins
from edgegauge.quality.nearest_truth import PIXEL_MASS, SNAP
from edgegauge.quality.truth import PreparedTruth

_MASS, _MOMENT, _LEFT, _RIGHT, _DISPLACEMENT = range(5)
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
    #: Each cell's highest level as part of a segment, or 0.
    segment_levels: Array
    _rows: Array

    def table(self, truth: PreparedTruth) -> DistributionTable:
        """The table at the lowest threshold."""
        mass, moment, left, right, _ = self._rows.T
        y, x = truth.graph.y - 1, truth.graph.x - 1
        return DistributionTable(y, x, mass / PIXEL_MASS, moment / PIXEL_MASS, left, right)


def tally(
    basins: Basins, on_cells: Array, seeded_at: Array, truth: PreparedTruth, sums: Array, count_noise: bool
) -> Tally:
    """Sum the table at every level, given the level at which each basin becomes part of a segment.

    `sums` comes zeroed but for its NOISE row, which holds the weight of all the pixels of each level.
    """
    causes, rows = truth.causes, np.zeros((truth.length, 5))
    segment_levels, ends = np.zeros(len(basins.levels), np.uint32), np.zeros(sums.shape[1], np.uint32)
    order = np.empty(len(on_cells) + len(causes.tied) + 1, np.uint32)
    weights = truth.noise_weight[: 0 if count_noise else None]
    _find_segment_levels(basins, on_cells, seeded_at, truth.band.pixels, weights, segment_levels, ends, sums[NOISE])
    _order_causes(segment_levels, on_cells, causes.tied, ends, order)
    ordered = np.empty(ends[1], causes.entries.dtype)
    _gather(causes.entries, order, ordered)
    _fill_rows(ordered, truth.graph.along, ends, rows, sums)
    return Tally(sums, segment_levels, rows)


@kernel
def _find_segment_levels(
    basins: Basins,
    on_cells: Array,
    seeded_at: Array,
    pixels: Array,
    weights: Array,
    segment_levels: Array,
    counts: Array,
    noise: Array,
) -> None:
    """A cell is noise from its own level down to the one at which its basin is seeded, where it leaves `noise`.

    `counts` gains the cells that join a segment at each level. With no `weights`, each cell weighs 1.
    """
    for cell in on_cells:
        level = min(basins.levels[cell], seeded_at[basins.basin_at[cell]])
        segment_levels[cell] = level
        counts[level] += 1
        noise[level] -= weights[pixels[cell]] if len(weights) else 1.0


@kernel
def _order_causes(segment_levels: Array, on_cells: Array, tied: Array, ends: Array, order: Array) -> None:
    """Sort the causes into `order`, highest level first. `ends` turns from counts to where each level ends."""
    for cell in tied:
        if segment_levels[cell]:
            ends[segment_levels[cell]] += 1
    total = 0
    for level in range(len(ends) - 1, -1, -1):
        total, ends[level] = total + ends[level], total
    for cell in on_cells:
        _append(order, ends, segment_levels[cell], cell)
    for tie in range(len(tied)):
        if segment_levels[tied[tie]]:
            _append(order, ends, segment_levels[tied[tie]], np.uint32(len(segment_levels) + tie))


@inlined
def _append(order: Array, ends: Array, level: int, entry: np.uint32) -> None:
    slot = ends[level]
    order[slot] = entry
    ends[level] = slot + 1


@kernel
def _gather(entries: Array, order: Array, ordered: Array) -> None:
    """Fill `ordered` with the entries in `order`. Fetched inside `_fill_rows`, they made it four times slower."""
    for slot in range(len(ordered)):
        ordered[slot] = entries[order[slot]]


@kernel
def _fill_rows(causes: Array, along: Array, ends: Array, rows: Array, sums: Array) -> None:
    """Each running sum is patched by the difference that one entry makes to its row.

    After each level, `rows` is the table of the segments at that level, and that column of `sums` holds its totals.
    """
    covered = width = displacement = roughness = noise = 0.0
    start = np.uint32(0)
    for level in range(len(ends) - 1, 0, -1):
        for slot in range(start, ends[level]):
            cause = causes[unsigned(slot)]
            index, offset = cause["row"], cause["offset"]
            old_mass, old_left, old_right = rows[index, _MASS], rows[index, _LEFT], rows[index, _RIGHT]
            mass, moment = old_mass + cause["mass"], rows[index, _MOMENT] + cause["mass"] * offset
            centre = (abs(moment / mass) + SNAP) - SNAP
            displacement += centre - rows[index, _DISPLACEMENT]
            # No branches: whether an entry widens its row cannot be predicted. An empty row's ends are both 0.
            is_first = np.float64(old_mass == 0)
            left, right = min(old_left + is_first * offset, offset), max(old_right + is_first * offset, offset)
            covered += min(mass, PIXEL_MASS) - min(old_mass, PIXEL_MASS)
            width += is_first + (right - left) - (old_right - old_left)
            before, after = along[index, 0], along[index, 1]
            old_roughness = _variation(old_left, old_right, rows, before, after)
            rows[index, _MASS], rows[index, _MOMENT], rows[index, _DISPLACEMENT] = mass, moment, centre
            rows[index, _LEFT], rows[index, _RIGHT] = left, right
            roughness += _variation(left, right, rows, before, after) - old_roughness
        start = ends[level]
        noise += sums[NOISE, level]
        sums[COVERED, level], sums[WIDTH, level] = covered / PIXEL_MASS, width
        sums[DISPLACEMENT, level], sums[ROUGHNESS, level], sums[NOISE, level] = displacement, roughness, noise


@inlined
def _variation(left: float, right: float, rows: Array, before: int, after: int) -> float:
    return (abs(left - rows[before, _LEFT]) + abs(right - rows[before, _RIGHT])) + (
        abs(left - rows[after, _LEFT]) + abs(right - rows[after, _RIGHT])
    )
