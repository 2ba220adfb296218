"""Walking a network of linked grid points into chains that end at its junctions.

All the chains of an image share one flat array, so that each later step is a few NumPy calls however many there
are. A position is a complex number, x + iy.
"""

from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise
from typing import Any

import numpy as np

from edgegauge.core.arrays import Array
from edgegauge.core.kernel import inlined, kernel, signed, trailing_zeros

#: The (x, y) step of each bit of a point's links. Bit b + 4 is the opposite of bit b.
STEPS = ((1, 0), (1, 1), (0, 1), (-1, 1), (-1, 0), (-1, -1), (0, -1), (1, -1))
#: The number of bits set in each byte.
DEGREE = np.array([links.bit_count() for links in range(256)], np.uint8)
#: Points are given to a thousandth of a pixel, so that files hold exactly the shapes that were checked.
DECIMALS = 3


@dataclass(frozen=True)
class Chains:
    """Runs of grid points. A junction is repeated in each chain that ends there."""

    #: The column and row of each point.
    x: Array
    y: Array
    #: Where each chain starts, and where the last one ends.
    starts: Array
    #: Whether each chain is a loop with no junction on it. A loop does not repeat its first point.
    loops: Array

    def __len__(self) -> int:
        return len(self.loops)

    @property
    def first(self) -> Array:
        """The first point of each chain."""
        return self.starts[:-1]

    @property
    def last(self) -> Array:
        """The last point of each chain."""
        return self.starts[1:] - 1

    @property
    def spans(self) -> list[slice]:
        """The points of each chain."""
        return [slice(*ends) for ends in pairwise(self.starts.tolist())]

    @cached_property
    def chain(self) -> Array:
        """The chain of each point."""
        return np.repeat(np.arange(len(self)), np.diff(self.starts))

    @cached_property
    def before(self) -> Array:
        """The point before each, or itself at an end."""
        before = np.arange(len(self.x)) - 1
        before[self.first] = np.where(self.loops, self.last, self.first)
        return before

    @cached_property
    def after(self) -> Array:
        """The point after each, or itself at an end."""
        after = np.arange(len(self.x)) + 1
        after[self.last] = np.where(self.loops, self.first, self.last)
        return after

    @cached_property
    def ends(self) -> Array:
        """The points at which chains end: all the first ones, then all the last."""
        return np.concatenate([self.first[~self.loops], self.last[~self.loops]])

    def only(self, kept: Array) -> "Chains":
        """The same chains with fewer points."""
        return Chains(self.x[kept], self.y[kept], np.r_[0, np.cumsum(kept)][self.starts], self.loops)

    def sums(self, values: Array) -> Array:
        """Each chain's sum of a value for each point."""
        return np.add.reduceat(values, self.first)

    def means(self, values: Array) -> Array:
        """Each chain's mean of a value for each point."""
        return self.sums(values.astype(np.result_type(values, float))) / np.diff(self.starts)

    def lengths(self, points: Array) -> Array:
        """The length of each chain."""
        return self.sums(np.abs(points[self.after] - points))

    def areas(self, points: Array) -> Array:
        """The area inside each closed chain: positive if it runs the way that turns x into y."""
        about_first = points - points[self.first][self.chain]
        return self.sums((about_first.conj() * about_first[self.after]).imag) / 2

    def smoothed(self, values: Array, passes: int) -> Array:
        """Values after that many passes of [1 2 1] / 4 along each chain. Ends stay as they are."""
        for _ in range(passes):
            at_ends = values[self.ends]
            values = (values[self.before] + values[self.after] + 2 * values) / 4
            values[self.ends] = at_ends
        return values

    def as_lines(self, points: Array) -> Any:
        """One Shapely MultiLineString, whose z is the number of each point."""
        import shapely

        order = np.insert(np.arange(len(points)), self.starts[1:][self.loops], self.first[self.loops])
        lines = shapely.linestrings(np.column_stack([as_xy(points[order]), order]), indices=self.chain[order])
        return shapely.multilinestrings(lines)

    def needed(self, points: Array, tolerance: float) -> Array:
        """Which points keep the chains within `tolerance` of where they are, and make no new crossing."""
        kept = np.full(len(points), not tolerance)
        if tolerance:
            import shapely

            simple = shapely.simplify(self.as_lines(points), tolerance, preserve_topology=True)
            kept[shapely.get_coordinates(simple, include_z=True)[:, 2].astype(int)] = True
            kept[self.ends] = True
        return kept


def as_xy(points: Array) -> Array:
    """Complex positions as an (N, 2) array."""
    return np.column_stack([points.real, points.imag])


def follow(links: Array, junctions: Array) -> Chains:
    """The chains of a grid of `links`, one bit for each of `STEPS`. A point that is no junction has two or none."""
    linked = np.flatnonzero(links)
    # Each link is counted from both sides, and a chain has one point more than it has links.
    most = int(DEGREE[links.ravel()[linked]].sum())
    points, starts, loops = np.empty(most, np.int64), np.zeros(most // 2 + 1, np.int64), np.empty(most // 2, np.bool_)
    offsets = np.array(STEPS) @ (1, links.shape[1])
    count = _follow(linked, links.ravel().copy(), junctions.ravel(), offsets, points, starts, loops)
    y, x = np.divmod(points[: starts[count]], links.shape[1])
    return Chains(x, y, starts[: count + 1], loops[:count])


@kernel
def _follow(
    linked: Array, links: Array, junctions: Array, offsets: Array, points: Array, starts: Array, loops: Array
) -> int:
    """Walk from each junction, and then round the loops that remain. `links` holds those not yet walked."""
    count = 0
    for as_loop in (False, True):
        for start in linked:
            while links[start] and (as_loop or junctions[start]):
                end = _walk(start, links, junctions, offsets, points, starts[count])
                loops[count], starts[count + 1] = as_loop, end - as_loop
                count += 1
    return count


@inlined
def _walk(point: int, links: Array, junctions: Array, offsets: Array, points: Array, end: int) -> int:
    points[end] = point
    while True:
        way = signed(trailing_zeros(signed(links[point])))
        links[point] ^= 1 << way
        point += offsets[way]
        links[point] ^= 1 << (way ^ 4)
        end += 1
        points[end] = point
        if junctions[point] or not links[point]:
            return end + 1
