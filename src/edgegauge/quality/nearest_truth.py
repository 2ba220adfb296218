"""Each pixel's nearest true pixels, ties included, with its signed offset from each."""

import math
from typing import NamedTuple

import numpy as np

from edgegauge.core.arrays import Array
from edgegauge.core.kernel import inlined, kernel, signed, unsigned
from edgegauge.quality.graph import TruthGraph

#: The mass of one pixel. Every tie of up to 16 divides it exactly.
PIXEL_MASS = 720720.0
#: Adding and subtracting this rounds to a multiple of 2^-34. Sums of such numbers are exact,
#: so they cancel to zero and do not depend on the order of the pixels.
SNAP = 1.5 * 2.0**18
CAUSE = np.dtype([("row", np.uint32), ("mass", np.float32), ("offset", np.float64)])
_FAR = 1 << 30


class Causes(NamedTuple):
    """The true pixels that cause each pixel of the flattened padded image, or each cell of a band."""

    #: Each one's first cause at its own index, then all further causes. Undefined beyond the reach.
    entries: Array
    #: Whose each further cause is.
    tied: Array

    def of_band(self, pixels: Array, cell_at: Array) -> "Causes":
        """From pixels to cells."""
        ties = np.arange(len(self.entries) - len(self.tied), len(self.entries))
        return Causes(self.entries.take(np.concatenate([pixels, ties])), cell_at[self.tied])

    def among(self, chosen: Array) -> tuple[Array, Array]:
        """For each cause of the cells that a boolean array chooses: its cell, and its true pixel's row."""
        cells, ties = np.flatnonzero(chosen), np.flatnonzero(chosen[self.tied])
        rows = self.entries["row"][np.concatenate([cells, len(chosen) + ties])]
        return np.concatenate([cells.astype(np.uint32), self.tied[ties]]), rows


def find_causes(padded: Array, graph: TruthGraph, row_at: Array, squared_reach: float) -> tuple[Causes, Array]:
    """Run an exact distance transform that keeps every tie within the reach.

    Also returns each pixel's squared distance, flattened, and infinite in the border.
    """
    column_gap = np.empty(padded.shape, np.int32)
    _measure_columns(padded, column_gap)
    hull = np.empty((3, padded.shape[1] + 1), np.int64)
    squared_distance = np.full(padded.size, np.inf, np.float32)
    room = padded.size // 2
    while True:
        causes = Causes(np.empty(padded.size + room, CAUSE), np.empty(room, np.uint32))
        ties = _scan_rows(padded, column_gap, row_at, graph.bearings, squared_reach, hull, causes, squared_distance)
        if ties <= room:
            return Causes(causes.entries[: padded.size + ties], causes.tied[:ties]), squared_distance
        room = ties


@kernel
def _measure_columns(padded: Array, gap: Array) -> None:
    """Fill `gap` with the distance from each pixel to the nearest true pixel of its own column."""
    height, width = padded.shape
    for x in range(width):
        gap[0, x] = _FAR
    for y in range(1, height):
        true, above, here = padded[y], gap[y - 1], gap[y]
        for x in range(width):
            here[x] = 0 if true[x] else above[x] + 1
    for y in range(height - 2, 0, -1):
        below, here = gap[y + 1], gap[y]
        for x in range(width):
            here[x] = min(here[x], below[x] + 1)


@kernel
def _scan_rows(
    padded: Array,
    gap: Array,
    row_at: Array,
    bearings: Array,
    squared_reach: float,
    hull: Array,
    causes: Causes,
    squared_distance: Array,
) -> int:
    """Along a row, the nearest columns are a run of neighbours on the hull, and that run only moves right.

    `hull` holds one row's columns, their lifts, and whether each one's true pixel is above (1), below (2) or both.
    Returns the number of ties, which are stored only while `causes` has room.
    """
    height, width = padded.shape
    columns, lifts, sides = hull[0], hull[1], hull[2]
    ties = 0
    for y in range(1, height - 1):
        size = _lower_hull(gap[y], columns, lifts)
        for member in range(size):
            column = columns[member]
            rise = gap[y, column]
            above = y > rise and padded[y - rise, column]
            below = rise > 0 and y + rise < height and padded[y + rise, column]
            sides[member] = above + 2 * below
        first = 0
        for x in range(1, width - 1):
            least = lifts[first] - 2 * x * columns[first]
            while first + 1 < size and lifts[first + 1] - 2 * x * columns[first + 1] < least:
                first += 1
                least = lifts[first] - 2 * x * columns[first]
            pixel = unsigned(y * width + x)
            squared_distance[pixel] = least + x * x
            if least + x * x > squared_reach:
                continue
            last, count = first, 1 + (sides[first] == 3)
            while last + 1 < size and lifts[last + 1] - 2 * x * columns[last + 1] == least:
                last += 1
                count += 1 + (sides[last] == 3)
            distance = (math.sqrt(least + x * x) + SNAP) - SNAP
            slot = pixel
            for member in range(first, last + 1):
                column, waiting = columns[member], sides[member]
                while waiting:
                    rise = gap[y, column] if waiting & 1 else -gap[y, column]
                    waiting &= waiting - 1
                    if slot != pixel:
                        if ties < len(causes.tied):
                            causes.tied[ties] = pixel
                        ties += 1
                    if slot < len(causes.entries):
                        row = row_at[unsigned(y - rise), unsigned(column)]
                        entry = causes.entries[slot]
                        entry["row"] = row
                        entry["mass"] = PIXEL_MASS / count
                        entry["offset"] = distance * _side(bearings[row], rise, x - column)
                    slot = unsigned(padded.size + ties)
    return ties


@inlined
def _lower_hull(gap: Array, columns: Array, lifts: Array) -> int:
    """The lower convex hull of (x, x^2 + gap^2). Points in line stay, because they are the ties."""
    size = 0
    for x in range(len(gap)):
        if gap[x] < _FAR:
            lift = x * x + signed(gap[x]) ** 2
            while size > 1:
                top, under = unsigned(size - 1), unsigned(size - 2)
                # In floats, since the products overflow for a very long image; they are exact below 2^53.
                bulge = float(lifts[top] - lifts[under]) * (x - columns[top])
                if bulge <= float(lift - lifts[top]) * (columns[top] - columns[under]):
                    break
                size -= 1
            columns[size], lifts[size] = x, lift
            size += 1
    return size


@inlined
def _side(bearing: Array, dy: int, dx: int) -> int:
    """+1 inside the wedge swept from successor to predecessor, -1 outside it, 0 on its rim."""
    back_y, back_x, ahead_y, ahead_x = bearing[0], bearing[1], bearing[2], bearing[3]
    past_ahead = ahead_y * dx - ahead_x * dy
    before_back = dy * back_x - dx * back_y
    narrow = ahead_y * back_x - ahead_x * back_y > 0
    depth = min(past_ahead, before_back) if narrow else max(past_ahead, before_back)
    return int(depth > 0) - int(depth < 0)
