"""Fitting partitions of cue space: adaptive bins, their product, greedy cuts, and AND and OR rules.

Cues arrive as (axes, rows) `bins`, their positions among `LEVELS` quantiles. `weights` is (rows, classes):
how much each row counts as on and as off an edge, or as each of more classes.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from edgegauge.core.arrays import Array
from edgegauge.core.errors import InputError
from edgegauge.core.kernel import kernel, unsigned
from edgegauge.statistical.information import chernoff_exponent, overlap, shares

LEVELS = 64
BINS_PER_AXIS = 6
_EXPONENTS = np.linspace(0.005, 0.995, 100)[:, None]
#: An axis, and the last quantile level below the cut.
Cut = tuple[int, int]


def histogram(cells: Array, size: int, weights: Array) -> Array:
    """The (classes, size) sums of the weights in each cell.

    Parameters
    ----------
    cells : array of int
        Each row's cell.
    size : int
        The number of cells.
    weights : array
        (rows, classes).

    Returns
    -------
    array
        (classes, size).

    Examples
    --------
    >>> histogram(np.array([0, 1, 1]), 2, np.ones((3, 1), np.float32)).tolist()
    [[1.0, 2.0]]
    """
    if len(cells) and not 0 <= cells.min() <= cells.max() < size:
        raise ValueError("a cell lies outside the histogram")
    sums = np.zeros((size, weights.shape[1]))
    _accumulate(cells.astype(np.uint32, copy=False), weights, sums)
    return sums.T


@kernel
def _accumulate(cells: Array, weights: Array, sums: Array) -> None:
    """After each row, `sums` (size, classes), which starts at zero, holds the weights so far by cell.

    The caller has checked that every cell is below `size`.
    """
    for row in range(len(cells)):
        cell = sums[unsigned(cells[row])]
        for kind in range(len(cell)):
            cell[kind] += weights[row, kind]


def adaptive_boundaries(on: Array, off: Array, bins: int = BINS_PER_AXIS) -> list[int]:
    """The last level of each bin but the top one, in the partition of two histograms that keeps most information.

    Dynamic programming finds the best partition for a fixed exponent, and the exponent is then found again.

    Parameters
    ----------
    on, off : array_like
        The weight in each cell, on edges and off them. Neither need sum to 1.
    bins : int
        The most bins to make.

    Returns
    -------
    list of int
        Ascending levels; fewer where few are occupied.

    Examples
    --------
    >>> adaptive_boundaries(np.array([1, 1, 9]), np.array([5, 5, 1]), bins=2)
    [1]
    """
    on, off = shares(on), shares(off)
    below_on, below_off = (np.append(0, np.cumsum(part)) for part in (on, off))
    spans = [np.maximum(below - below[:, None], 0) for below in (below_on, below_off)]
    exponent, starts = 0.5, [0]
    for _ in range(3):
        # A bin runs from its row's level up to its column's, and one that would be empty is not allowed.
        cost = np.where(spans[0] + spans[1] > 1e-12, overlap(spans[0], spans[1], exponent), np.inf)
        totals, previous = [cost[0]], []
        while len(totals) < bins and np.isfinite((joined := totals[-1][:, None] + cost)[:, -1]).any():
            totals.append(joined.min(axis=0))
            previous.append(joined.argmin(axis=0))
        starts = [len(on)]
        for choice in reversed(previous):
            starts.append(int(choice[starts[-1]]))
        starts = [0, *starts[:0:-1]]
        exponent = chernoff_exponent(np.add.reduceat(on, starts), np.add.reduceat(off, starts))
    return [start - 1 for start in starts[1:]]


@dataclass(frozen=True)
class Grid:
    """The product of each axis's bins."""

    boundaries: Sequence[Sequence[int]]

    @property
    def size(self) -> int:
        """The number of cells."""
        return int(np.prod([len(axis) + 1 for axis in self.boundaries]))

    def cells(self, bins: Array) -> Array:
        """Each row's cell."""
        cells = np.zeros(bins.shape[1], np.uint32)
        for levels, boundaries in zip(bins, self.boundaries):
            cells *= len(boundaries) + 1
            cells += sum((levels > boundary).view(np.uint8) for boundary in boundaries)
        return cells


@dataclass(frozen=True)
class Cuts:
    """Global decision cuts: each splits every cell."""

    cuts: Sequence[Cut]

    @property
    def size(self) -> int:
        """The number of cells."""
        return 1 << len(self.cuts)

    def cells(self, bins: Array) -> Array:
        """Each row's cell, with the first cut as the highest bit."""
        cells = np.zeros(bins.shape[1], np.uint32)
        for axis, boundary in self.cuts:
            cells += cells
            cells += bins[axis] > boundary
        return cells


@dataclass(frozen=True)
class Rule:
    """One threshold on each axis, joined by AND or by OR."""

    boundaries: Sequence[int]
    every: bool
    size = 2

    def cells(self, bins: Array) -> Array:
        """1 where the rule finds an edge."""
        passed = bins > np.array(self.boundaries, np.int8)[:, None]
        return np.asarray(passed.all(axis=0) if self.every else passed.any(axis=0), np.uint32)


Partition = Grid | Cuts | Rule


def fit_grid(bins: Array, weights: Array) -> Grid:
    """Adaptive bins on each axis, chosen to tell the last class from the others.

    Parameters
    ----------
    bins : array
        (axes, rows) quantile levels, such as `Evidence.bins`.
    weights : array
        (rows, classes), such as `Evidence.weights`.

    Returns
    -------
    Grid
        Its `cells(bins)` gives each row's cell, of `size` in all.

    Examples
    --------
    >>> bins, weights = np.array([[0, 9], [5, 5]], np.uint8), np.array([[0, 1], [1, 0]], np.float32)
    >>> fit_grid(bins, weights).cells(bins).tolist()
    [0, 1]
    """
    totals = (histogram(levels, LEVELS, weights) for levels in bins)
    return Grid([adaptive_boundaries(counts[:-1].sum(axis=0), counts[-1]) for counts in totals])


def fit_cuts(bins: Array, weights: Array, count: int) -> Cuts:
    """Greedily, up to `count` of the adaptive bins' boundaries that most raise the joint Chernoff information.

    Parameters
    ----------
    bins : array
        (axes, rows) quantile levels, such as `Evidence.bins`.
    weights : array
        (rows, classes), such as `Evidence.weights`.
    count : int
        The most cuts to make.

    Returns
    -------
    Cuts
        Its `cuts` are pairs of an axis and a level, in the order chosen.

    Examples
    --------
    >>> bins, weights = np.array([[0, 9], [5, 5]], np.uint8), np.array([[0, 1], [1, 0]], np.float32)
    >>> fit_cuts(bins, weights, 1).cuts
    [(0, 0)]
    """
    grid = fit_grid(bins, weights)
    coarse = np.empty(bins.shape[::-1], np.uint8)
    for axis, boundaries in enumerate(grid.boundaries):
        coarse[:, axis] = np.searchsorted(boundaries, np.arange(256)).astype(np.uint8)[bins[axis]]
    if weights.shape != (bins.shape[1], 2):
        raise InputError("cuts need a weight on edges and one off them for each row")
    weights = (weights / np.maximum(weights.sum(axis=0, dtype=float), 1e-300)).astype(np.float32)
    cells, occupied, exponent = np.zeros(bins.shape[1], np.uint32), 1, 0.5
    cuts: list[Cut] = []
    while len(cuts) < count:
        options, by_axis = [], np.zeros((occupied, len(bins), BINS_PER_AXIS, 2))
        _accumulate_by_axis(cells, coarse, weights, by_axis)
        for axis, boundaries in enumerate(grid.boundaries):
            below = by_axis[:, axis].transpose(2, 0, 1).cumsum(axis=2)
            sides = np.concatenate([below, np.maximum(below[..., -1:] - below, 0)], axis=1).astype(np.float32)
            totals = overlap(sides[0], sides[1], exponent).sum(axis=0, dtype=float)
            options += [
                (total, (axis, boundary)) for total, boundary in zip(totals, boundaries) if (axis, boundary) not in cuts
            ]
        if not options:
            break
        axis, boundary = min(options)[1]
        cuts.append((axis, boundary))
        split = 2 * cells + (bins[axis] > boundary)
        counts = histogram(split, 2 * occupied, weights)
        # Most cells of many cuts are empty, so only the occupied ones keep a number.
        filled = np.bincount(split, minlength=2 * occupied) > 0
        cells, occupied = (np.cumsum(filled) - 1).astype(np.uint32)[split], int(filled.sum())
        exponent = chernoff_exponent(counts[0], counts[1])
    return Cuts(cuts)


@kernel
def _accumulate_by_axis(cells: Array, coarse: Array, weights: Array, sums: Array) -> None:
    """The histograms of cell against each axis's bin, in one pass, whose additions do not wait for each other.

    `coarse` is (rows, axes). After each row, `sums` (cells, axes, bins, 2), which starts at zero, holds the weights
    on and off edges so far.
    """
    for row in range(len(cells)):
        cell, on, off = unsigned(cells[row]), weights[row, 0], weights[row, 1]
        for axis in range(coarse.shape[1]):
            own = unsigned(coarse[row, axis])
            sums[cell, axis, own, 0] += on
            sums[cell, axis, own, 1] += off


def fit_rule(bins: Array, weights: Array, every: bool) -> Rule:
    """The thresholds of an AND (`every`) or OR rule, by coordinate ascent on the information in its one bit.

    Parameters
    ----------
    bins : array
        (axes, rows) quantile levels, such as `Evidence.bins`.
    weights : array
        (rows, classes), such as `Evidence.weights`.
    every : bool
        True for AND, False for OR.

    Returns
    -------
    Rule
        Its `cells(bins)` is 1 where it finds an edge.

    Examples
    --------
    >>> bins, weights = np.array([[0, 9], [5, 5]], np.uint8), np.array([[0, 1], [1, 0]], np.float32)
    >>> fit_rule(bins[:1], weights, every=True).cells(bins[:1]).tolist()
    [0, 1]
    """
    totals = weights.sum(axis=0, dtype=float)
    boundaries = [LEVELS // 4 if every else LEVELS * 7 // 8] * len(bins)
    for _ in range(3):
        for axis in range(len(bins)):
            # With this axis always passing (AND) or never (OR), the rule shows the rows that the others leave open.
            boundaries[axis] = -1 if every else LEVELS
            undecided = Rule(boundaries, every).cells(bins) == every
            counts = histogram(bins[axis][undecided], LEVELS, weights[undecided])
            fired = (counts.sum(axis=1) if every else totals)[:, None] - np.column_stack(
                [[0, 0], counts.cumsum(axis=1)]
            )
            on, off = np.clip(fired / np.maximum(totals[:, None], 1e-300), 0, 1)
            overlaps = overlap(on, off, _EXPONENTS) + overlap(1 - on, 1 - off, _EXPONENTS)
            boundaries[axis] = int(overlaps.min(axis=0).argmin()) - 1
    return Rule(boundaries, every)
