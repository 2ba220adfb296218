"""The six indices of one map at many thresholds.

A pixel is detected when its strength is at least the threshold, and thresholds are positive.
Truths are boolean maps of the strength's shape, one for each annotator.
"""

from collections.abc import Sequence

import numpy as np

from edgegauge.core.arrays import Array
from edgegauge.core.kernel import kernel, unsigned
from edgegauge.ops.levels import nonzero_pixels, padded_levels
from edgegauge.quality.basins import Growth, find_basins, grow
from edgegauge.quality.curve import Curve
from edgegauge.quality.indices import PRECISION, add_indices
from edgegauge.quality.settings import ScoreSettings
from edgegauge.quality.table import NOISE, DistributionTable, Tally, tally
from edgegauge.quality.truth import PreparedTruth
from edgegauge.quality.weights import guard, guarded_terms

_REFERENCE_AREA = 64 * 64


class LevelledMap:
    """What a sweep needs from the map alone, shared between annotators.

    A pixel's level is the number of thresholds that it reaches.
    """

    def __init__(self, strength: Array, thresholds: Array, ignored: Array | None = None) -> None:
        self.top, self.area = len(thresholds), strength.size
        levels = padded_levels(strength, thresholds)
        if ignored is not None:
            levels[1:-1, 1:-1][ignored] = 0
            self.area = max(self.area - int(np.count_nonzero(ignored)), 1)
        self.levels = levels.ravel()
        self.on_pixels = nonzero_pixels(self.levels)
        self._on_levels = np.empty(len(self.on_pixels), np.uint32)
        self._pixels_by_level = np.zeros(self.top + 1, np.int64)
        _count_levels(self.levels, self.on_pixels, self._on_levels, self._pixels_by_level)
        #: How many pixels each threshold detects.
        self.detected = np.cumsum(self._pixels_by_level[:0:-1])[::-1].copy()

    def tally(self, truth: PreparedTruth, count_noise: bool = False) -> tuple[Growth, Tally]:
        """Grow the segments of one truth, and fill its table."""
        band, sums = truth.band, np.zeros((5, self.top + 1))
        levels, no_basins = np.zeros((2, len(band.pixels)), np.uint32)
        on_cells = np.empty(len(band.inner) + 1, np.uint32)
        on_cells = on_cells[: _read_band(self.levels, band.pixels, band.inner, levels, on_cells)]
        basins = find_basins(levels, on_cells, band.column, self.top, 8, no_basins, 1)
        segments = grow(basins, truth.seeds, self.top)
        if count_noise:
            sums[NOISE] = self._pixels_by_level
        else:
            _weigh_levels(self._on_levels, self.on_pixels, truth.noise_weight, sums[NOISE])
        return segments, tally(basins, on_cells, segments.marked_at, truth, sums, count_noise)


def sweep_map(
    strength: Array,
    truths: Sequence[PreparedTruth | None],
    thresholds: Array,
    settings: ScoreSettings,
    ignored: Array | None = None,
) -> Curve:
    """Score a map at each of the ascending `thresholds`. `ignored` pixels are not detected, and count in no area."""
    levelled = LevelledMap(strength, thresholds, ignored)
    drawn = [truth for truth in truths if truth is not None]
    totals = np.zeros((PRECISION + 1, levelled.top))
    for truth in drawn:
        _add_annotator(levelled, truth, settings, totals)
    if len(drawn) != 1:
        totals = totals / len(drawn) if drawn else totals + np.nan
    indices, precision = totals[:PRECISION], totals[PRECISION]
    terms = guarded_terms(indices, precision)
    if len(drawn) < len(truths):
        share_drawn = len(drawn) / len(truths)
        terms = share_drawn * np.nan_to_num(terms) + (1 - share_drawn) * _terms_of_empty_truth(levelled)
    return Curve(thresholds, settings, precision, guard(indices, precision), indices, terms)


def distribution_table(
    strength: Array, truth: PreparedTruth, threshold: float, ignored: Array | None = None
) -> DistributionTable:
    """The thesis's table at one threshold."""
    return LevelledMap(strength, np.array([threshold]), ignored).tally(truth)[1].table(truth)


def outcome_levels(
    strength: Array, truth: PreparedTruth | None, thresholds: Array, ignored: Array | None = None
) -> tuple[Array, Array, Array]:
    """At how many thresholds each pixel is detected, is part of a segment, and is not a missed true pixel."""
    levelled, padded_shape = LevelledMap(strength, thresholds, ignored), np.add(strength.shape, 2)
    segments, found = np.zeros(padded_shape, np.uint32), np.full(padded_shape, levelled.top, np.uint32)
    if truth is not None:
        segments.ravel()[truth.band.pixels] = levels = levelled.tally(truth)[1].segment_levels
        cells, rows = truth.causes.among(levels > 0)
        highest = np.zeros(truth.length, levels.dtype)
        np.maximum.at(highest, rows, levels[cells])
        found[truth.graph.y, truth.graph.x] = highest
    return levelled.levels.reshape(padded_shape)[1:-1, 1:-1], segments[1:-1, 1:-1], found[1:-1, 1:-1]


def _add_annotator(levelled: LevelledMap, truth: PreparedTruth, settings: ScoreSettings, totals: Array) -> None:
    count_noise = settings.noisiness == "count"
    segments, table = levelled.tally(truth, count_noise)
    lost_faces = _lost_faces(truth, table.segment_levels, levelled.top)
    break_scale = settings.reference_length_px / truth.length
    noise_scale = _REFERENCE_AREA / levelled.area if count_noise else break_scale
    density = truth.length / levelled.area
    add_indices(
        table.sums, segments, lost_faces, levelled.detected, truth.length, density, break_scale, noise_scale, totals
    )


def _lost_faces(truth: PreparedTruth, segment_levels: Array, top: int) -> Array:
    """For each threshold, the merges between faces as the background grows with it."""
    if truth.faces is None:
        return np.zeros(top, np.int32)
    band, faces = truth.band, truth.faces
    levels, cells = np.full(len(band.pixels), top + 1, np.uint32), np.empty(len(band.inner) + 1, np.uint32)
    cells = cells[: _read_background(segment_levels, band.inner, top, levels, cells)]
    basins = find_basins(levels, cells, band.column, top, 4, faces.piece_at, faces.piece_count)
    return np.cumsum(grow(basins, faces.anchors, top + 1).label_merges[top:0:-1], dtype=np.int32)


def _terms_of_empty_truth(levelled: LevelledMap) -> Array:
    quiet = 1 / (1 + levelled.detected * _REFERENCE_AREA / levelled.area)
    return quiet - np.array([0, 0, 0, 0, 0, 1])[:, None]


@kernel
def _count_levels(levels: Array, on_pixels: Array, on_levels: Array, counts: Array) -> None:
    """Fill `on_levels` with each listed pixel's level, and add to `counts` the pixels of each level."""
    for slot in range(len(on_pixels)):
        on_levels[slot] = levels[on_pixels[slot]]
    for level in on_levels:
        counts[level] += 1


@kernel
def _weigh_levels(on_levels: Array, on_pixels: Array, weights: Array, totals: Array) -> None:
    """Add each listed pixel's weight to its level's slot of `totals`."""
    for slot in range(len(on_pixels)):
        totals[on_levels[slot]] += weights[on_pixels[slot]]


@kernel
def _read_band(levels: Array, pixels: Array, inner: Array, cell_levels: Array, on_cells: Array) -> int:
    """Copy the level of each cell within the reach to `cell_levels`, and list in `on_cells` those above 0."""
    found = 0
    for cell in inner:
        level = levels[pixels[cell]]
        cell_levels[cell], on_cells[unsigned(found)] = level, cell
        found += level != 0
    return found


@kernel
def _read_background(segment_levels: Array, inner: Array, top: int, cell_levels: Array, on_cells: Array) -> int:
    """As `_read_band`, where a cell's level counts the thresholds at which it is in no segment."""
    found = 0
    for cell in inner:
        level = top - segment_levels[cell]
        cell_levels[cell], on_cells[unsigned(found)] = level, cell
        found += level != 0
    return found
