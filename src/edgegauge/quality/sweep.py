"""The six indices of one map at many thresholds.

A pixel is detected when its strength is at least the threshold, and thresholds are positive.
Truths are boolean maps of the strength's shape, one for each annotator.
"""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from edgegauge.core.arrays import Array
from edgegauge.core.errors import require_choice, require_number
from edgegauge.core.kernel import kernel
from edgegauge.core.results import Result, detail
from edgegauge.ops.levels import nonzero_pixels, padded_levels
from edgegauge.quality.basins import Growth, Markers, find_basins, grow
from edgegauge.quality.table import COVERED, DISPLACEMENT, NOISE, ROUGHNESS, WIDTH, DistributionTable, Tally, tally
from edgegauge.quality.truth import PreparedTruth, prepare_truth
from edgegauge.quality.weights import DEFAULT_WEIGHTS, INDEX_NAMES, Weights, guarded_terms, weighted_sum

_REFERENCE_AREA = 64 * 64


@dataclass(frozen=True)
class ScoreSettings:
    """The options of the score."""

    tolerance_px: float = 2.0
    reference_length_px: float = 64.0
    #: "distance" weighs each noise pixel by 1 / its distance from the truth; "count" counts it.
    noisiness: str = "distance"
    weights: Weights = DEFAULT_WEIGHTS

    def __post_init__(self) -> None:
        require_number("the tolerance", self.tolerance_px, 0, 1e6)
        require_number("the reference length", self.reference_length_px, 0, 1e12, above=True)
        require_choice("noisiness", self.noisiness, ["distance", "count"])

    def prepare(self, truths: Iterable[Array]) -> list[PreparedTruth | None]:
        """Prepare each annotator's truth, to score any number of maps against it."""
        return [prepare_truth(truth, self.tolerance_px) for truth in truths]


def _index(position: int) -> property:
    return property(lambda curve: curve.indices[position], doc=f"The {INDEX_NAMES[position]} index.")


@dataclass(frozen=True)
class Curve(Result):
    """The indices and the score at ascending thresholds. An empty truth has NaN for indices."""

    thresholds: Array
    settings: ScoreSettings
    #: (6, thresholds): the indices, averaged over annotators.
    indices: Array = detail()
    #: (6, thresholds): the numbers whose weighted sum is the guarded score.
    terms: Array = detail()

    derived = ("eqs", "raw_eqs", *INDEX_NAMES)
    continuity, smoothness, thinness, localization, detection, noisiness = map(_index, range(6))

    @cached_property
    def eqs(self) -> Array:
        """The guarded score."""
        return weighted_sum(self.terms, self.settings.weights)

    @property
    def raw_eqs(self) -> Array:
        """The thesis's plain weighted sum."""
        return weighted_sum(self.indices, self.settings.weights)


def best_position(scores: Array) -> int:
    """The middle of the first run of highest scores: the choice that is safest on new images."""
    first = int(np.argmax(scores))
    lower = np.flatnonzero(scores[first:] != scores[first])
    return first + (int(lower[0]) if len(lower) else len(scores) - first) // 2


class LevelledMap:
    """What a sweep needs from the map alone, shared between annotators."""

    def __init__(self, strength: Array, thresholds: Array) -> None:
        self.top = len(thresholds)
        self.area = strength.size
        self.levels = padded_levels(strength, thresholds)
        self.on_pixels = nonzero_pixels(self.levels)
        self.basins = find_basins(self.levels, self.top, connectivity=8)

    def tally(self, truth: PreparedTruth, count_noise: bool = False) -> tuple[Growth, Tally]:
        """Grow the segments of one truth, and fill its table."""
        segments = grow(self.basins, truth.seeds, self.top)
        return segments, tally(self.basins, self.on_pixels, segments.marked_at, truth, self.top, count_noise)


def sweep_map(
    strength: Array, truths: Sequence[PreparedTruth | None], thresholds: Array, settings: ScoreSettings
) -> Curve:
    """Score a map at each of the ascending `thresholds`."""
    levelled = LevelledMap(strength, thresholds)
    drawn = [truth for truth in truths if truth is not None]
    indices = np.zeros((6, levelled.top))
    for truth in drawn:
        _add_annotator(levelled, truth, settings, indices)
    if len(drawn) != 1:
        indices = indices / len(drawn) if drawn else indices + np.nan
    terms = guarded_terms(indices)
    if len(drawn) < len(truths):
        share_drawn = len(drawn) / len(truths)
        terms = share_drawn * np.nan_to_num(terms) + (1 - share_drawn) * _terms_of_empty_truth(levelled)
    return Curve(thresholds, settings, indices, terms)


def distribution_table(strength: Array, truth: PreparedTruth, threshold: float) -> DistributionTable:
    """The thesis's table at one threshold."""
    return LevelledMap(strength, np.array([threshold])).tally(truth)[1].table(truth)


def segments_and_missed(strength: Array, truth: PreparedTruth, threshold: float) -> tuple[Array, Array]:
    """The detected pixels that belong to a segment, and the true pixels that cause none of those."""
    levelled = LevelledMap(strength, np.array([threshold]))
    totals = levelled.tally(truth)[1]
    table, missed = totals.table(truth), np.zeros(strength.shape, bool)
    missed[table.y, table.x] = table.tn == 0
    return totals.segment_levels.reshape(levelled.levels.shape)[1:-1, 1:-1] > 0, missed


def _add_annotator(levelled: LevelledMap, truth: PreparedTruth, settings: ScoreSettings, indices: Array) -> None:
    count_noise = settings.noisiness == "count"
    segments, totals = levelled.tally(truth, count_noise)
    lost_faces = _lost_faces(levelled, totals.segment_levels, truth.anchors)
    break_scale = settings.reference_length_px / truth.length
    noise_scale = _REFERENCE_AREA / levelled.area if count_noise else break_scale
    _add_indices(totals.sums, segments, lost_faces, truth.length, break_scale, noise_scale, indices)


def _lost_faces(levelled: LevelledMap, segment_levels: Array, anchors: Markers | None) -> Array:
    """For each threshold, the merges between faces as the background grows with it."""
    top = levelled.top
    if anchors is None:
        return np.zeros(top, np.int32)
    background = (top - segment_levels).reshape(levelled.levels.shape)
    background[0] = background[-1] = background[:, 0] = background[:, -1] = 0
    merges = grow(find_basins(background, top, connectivity=4), anchors, top).label_merges
    return np.cumsum(merges[:0:-1], dtype=np.int32)


@kernel
def _add_indices(
    sums: Array,
    segments: Growth,
    lost_faces: Array,
    length: int,
    break_scale: float,
    noise_scale: float,
    indices: Array,
) -> None:
    surplus_segments = 0
    for level in range(indices.shape[1], 0, -1):
        new_groups = segments.labels_seen[level] - segments.label_merges[level]
        surplus_segments += segments.components[level] - new_groups
        position, covered = level - 1, sums[COVERED, level]
        if covered > 0:
            indices[0, position] += 1 / (1 + break_scale * (surplus_segments + lost_faces[position]))
            indices[1, position] += length / (length + sums[ROUGHNESS, level])
            indices[2, position] += covered / sums[WIDTH, level]
            indices[3, position] += covered / (covered + sums[DISPLACEMENT, level])
            indices[4, position] += covered / length
        indices[5, position] += 1 / (1 + noise_scale * sums[NOISE, level]) - 1


def _terms_of_empty_truth(levelled: LevelledMap) -> Array:
    on_from_level = np.bincount(levelled.levels.ravel(), minlength=levelled.top + 1)[:0:-1]
    quiet = 1 / (1 + np.cumsum(on_from_level)[::-1] * _REFERENCE_AREA / levelled.area)
    return quiet - np.array([0, 0, 0, 0, 0, 1])[:, None]
