"""Fitting a sum of tables by logistic Newton boosting."""

from collections.abc import Iterator
from concurrent.futures import Executor
from dataclasses import dataclass
from functools import partial

import cv2
import numpy as np

from edgegauge.core.arrays import Array
from edgegauge.core.kernel import kernel, unsigned
from edgegauge.core.parallel import progress_listener
from edgegauge.statistical.binning import binned, quantile_edges
from edgegauge.statistical.tables import Tables, sigmoid

BINS = 32
# Work is split the same way on any machine, so that the model does not depend on the number of cores.
_PARTS = 2
_BLOCK_ROWS, _MOST_ROWS = 32_768, 1_000_000


@dataclass(frozen=True)
class Schedule:
    """The size of a sum of tables, and how boldly it is fitted."""

    tables: int
    cuts: int = 7
    rate: float = 0.1
    penalty: float = 50.0
    #: Cuts are chosen on this many rows and this share of the cues; values are fitted on all rows.
    sampled_rows: int = 120_000
    sampled_cues: float = 0.4


def cue_blocks(rows: Array, chosen: Array | None = None) -> Iterator[Array]:
    """(rows, cues) values, or the chosen rows of them, as (cues, rows) float32 blocks."""
    chosen = np.arange(len(rows)) if chosen is None else chosen
    for start in range(0, len(chosen), _BLOCK_ROWS):
        yield cv2.transpose(rows.take(chosen[start : start + _BLOCK_ROWS], axis=0).astype(np.float32))


def fit_tables(
    rows: Array, targets: Array, start: Array, schedule: Schedule, seed: int, threads: Executor, label: str
) -> Tables:
    """Bin a random sample of (rows, cues) values by their quantiles, and boost on it."""
    chosen = np.random.default_rng(seed).permutation(len(rows))[:_MOST_ROWS]
    edges = quantile_edges(next(cue_blocks(rows, chosen)), BINS)
    bins = np.hstack([binned(block, edges) for block in cue_blocks(rows, chosen)])
    return boost(bins, edges, targets[chosen], start[chosen], schedule, seed, threads, label)


def boost(
    bins: Array,
    edges: Array,
    targets: Array,
    start: Array,
    schedule: Schedule,
    seed: int,
    threads: Executor,
    label: str,
) -> Tables:
    """Add tables to the log odds `start`, to fit `targets` from (cues, rows) `bins`. Rows must be in random order."""
    random, rows = np.random.default_rng(seed), len(targets)
    log_odds, cells = start.astype(np.float32), np.empty(rows, np.uint8)
    slopes = np.empty((rows, 2), np.float32)
    halves = [slice(rows * part // _PARTS, rows * (part + 1) // _PARTS) for part in range(_PARTS)]
    cut_cues, cut_bins = np.zeros((2, schedule.tables, schedule.cuts), np.int64)
    values = np.zeros((schedule.tables, 1 << schedule.cuts), np.float32)

    def refresh(part: slice, table: int) -> None:
        if table:
            log_odds[part] += values[table - 1].take(cells[part])
        chance = sigmoid(log_odds[part])
        slopes[part, 0], slopes[part, 1] = targets[part] - chance, chance * (1 - chance)

    def cell_sums(part: slice, table: int) -> Array:
        sums = np.zeros((1 << schedule.cuts, 2))
        _sum_cells(bins, part.start, cut_cues[table], cut_bins[table], slopes[part], cells[part], sums)
        return sums

    for table in range(schedule.tables):
        progress_listener.get()(label, table, schedule.tables)
        list(threads.map(partial(refresh, table=table), halves))
        first = int(random.integers(max(rows - schedule.sampled_rows, 0) + 1))
        offered = random.permutation(len(bins))[: max(_PARTS, round(schedule.sampled_cues * len(bins)))]
        sampled = slopes[first : first + schedule.sampled_rows]
        cut_cues[table], cut_bins[table] = _choose_cuts(bins, first, sampled, offered, schedule, threads)
        sums = np.sum(list(threads.map(partial(cell_sums, table=table), halves)), axis=0)
        values[table] = (schedule.rate * sums[:, 0] / (sums[:, 1] + schedule.penalty)).astype(np.float16)
    return Tables(cut_cues, edges[cut_cues, cut_bins], values)


def _choose_cuts(
    bins: Array, first: int, slopes: Array, offered: Array, schedule: Schedule, threads: Executor
) -> tuple[list[int], list[int]]:
    """Greedily, the cuts that most lower the loss when each splits every cell."""
    cells, cues, boundaries = np.zeros(len(slopes), np.uint16), [], []

    def best_among(share: Array, cut: int) -> tuple[float, int, int]:
        scratch = np.empty((BINS << cut, 2), np.float32), np.empty(BINS, np.float32)
        return _best_cut(bins, first, share, cells, slopes, np.float32(schedule.penalty / 5), *scratch)

    for cut in range(schedule.cuts):
        _, cue, boundary = max(threads.map(partial(best_among, cut=cut), np.array_split(offered, _PARTS)))
        cells *= 2
        cells += bins[cue, first : first + len(cells)] > boundary
        cues.append(cue)
        boundaries.append(boundary)
    return cues, boundaries


@kernel
def _best_cut(
    bins: Array, first: int, offered: Array, cells: Array, slopes: Array, penalty: float, sums: Array, gains: Array
) -> tuple[float, int, int]:
    best, best_cue, best_boundary = -1.0, 0, 0
    for cue in offered:
        for slot in range(len(sums)):
            sums[slot, 0] = sums[slot, 1] = 0
        column = bins[cue, first:]
        for row in range(len(cells)):
            slot = unsigned(cells[row] * BINS + column[row])
            slope, curvature = sums[slot, 0] + slopes[row, 0], sums[slot, 1] + slopes[row, 1]
            sums[slot, 0], sums[slot, 1] = slope, curvature
        for boundary in range(BINS):
            gains[boundary] = 0
        for start in range(0, len(sums), BINS):
            below = sums[start:]
            for boundary in range(1, BINS):
                below[boundary, 0] += below[boundary - 1, 0]
                below[boundary, 1] += below[boundary - 1, 1]
            for boundary in range(BINS):
                slope, curvature = below[boundary, 0], below[boundary, 1]
                rest, rest_curvature = below[BINS - 1, 0] - slope, below[BINS - 1, 1] - curvature
                gains[boundary] += slope * slope / (curvature + penalty) + rest * rest / (rest_curvature + penalty)
        for boundary in range(BINS - 1):
            if gains[boundary] > best:
                best, best_cue, best_boundary = gains[boundary], cue, boundary
    return best, best_cue, best_boundary


@kernel
def _sum_cells(
    bins: Array, first: int, cues: Array, boundaries: Array, slopes: Array, cells: Array, sums: Array
) -> None:
    for row in range(len(cells)):
        cells[row] = 0
    for cut in range(len(cues)):
        column, boundary = bins[cues[cut], first:], np.uint8(boundaries[cut])
        for row in range(len(cells)):
            cells[row] = 2 * cells[row] + (column[row] > boundary)
    for row in range(len(cells)):
        sums[cells[row], 0] += slopes[row, 0]
        sums[cells[row], 1] += slopes[row, 1]
