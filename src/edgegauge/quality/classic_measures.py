"""The earlier measures of the thesis's chapter 2, and three distances between sets of pixels."""

import math
from collections.abc import Sequence
from dataclasses import astuple, dataclass

import numpy as np

from edgegauge.core.arrays import Array
from edgegauge.core.results import Result
from edgegauge.quality.truth import PreparedTruth

_PRATT_SCALE = 1 / 9
_BADDELEY_CUTOFF_PX = 5


@dataclass(frozen=True)
class Measures(Result):
    """The earlier measures of binary maps. NaN stands for one that is undefined, or that lacks its image or truth.

    docs/quality-score.md gives each formula.

    Attributes
    ----------
    pratt
        Pratt's figure of merit.
    kitchen_rosenfeld, kitchen_rosenfeld_continuation, kitchen_rosenfeld_thinness
        Local coherence, and its two parts.
    fram_deutsch_p1, fram_deutsch_p2
        The share of the detection near the truth, and of the truth covered, less what noise would give.
    abdou_pratt_true_detection, abdou_pratt_false_detection
        The share of true pixels marked, and of all the others.
    bryant_bouldin_absolute
        The correlation of the detection and the truth.
    shaw_snr
        Hits for each false pixel.
    peli_malah_detected, peli_malah_false_points, peli_malah_noise_to_signal, peli_malah_mean_width
        The share of the truth hit, the false pixels, those for each hit, and the pixels for each true one.
    peli_malah_weighted_deviation, peli_malah_squared_deviation, peli_malah_absolute_deviation
        Three means of a detected pixel's distance from the truth.
    haralick_assigned_given_true, haralick_true_given_assigned, haralick_error_distance
        Exact recall, exact precision, and the mean distance from a missed pixel to the detection.
    hausdorff, baddeley_delta, mean_symmetric_distance
        Three distances between the two sets of pixels.
    """

    pratt: float = math.nan
    kitchen_rosenfeld: float = math.nan
    kitchen_rosenfeld_continuation: float = math.nan
    kitchen_rosenfeld_thinness: float = math.nan
    fram_deutsch_p1: float = math.nan
    fram_deutsch_p2: float = math.nan
    abdou_pratt_true_detection: float = math.nan
    abdou_pratt_false_detection: float = math.nan
    bryant_bouldin_absolute: float = math.nan
    shaw_snr: float = math.nan
    peli_malah_detected: float = math.nan
    peli_malah_false_points: float = math.nan
    peli_malah_noise_to_signal: float = math.nan
    peli_malah_mean_width: float = math.nan
    peli_malah_weighted_deviation: float = math.nan
    peli_malah_squared_deviation: float = math.nan
    peli_malah_absolute_deviation: float = math.nan
    haralick_assigned_given_true: float = math.nan
    haralick_true_given_assigned: float = math.nan
    haralick_error_distance: float = math.nan
    hausdorff: float = math.nan
    baddeley_delta: float = math.nan
    mean_symmetric_distance: float = math.nan

    @classmethod
    def mean(cls, several: Sequence["Measures"]) -> "Measures":
        """Each measure's mean over those that have it."""
        values = np.array([astuple(measures) for measures in several or [cls()]])
        return cls(*map(_ratio, np.nansum(values, axis=0).tolist(), (~np.isnan(values)).sum(axis=0).tolist()))


def _ratio(part: float, whole: float) -> float:
    return float(part / whole) if whole else math.nan


def _squared_distance(truth: PreparedTruth, shape: tuple[int, ...]) -> Array:
    return truth.squared_distance.reshape(shape[0] + 2, shape[1] + 2)[1:-1, 1:-1]


def pratt(detected: Array, truth: PreparedTruth) -> float:
    """Pratt's figure of merit."""
    squared = _squared_distance(truth, detected.shape)[detected].astype(float)
    return float((1 / (1 + _PRATT_SCALE * squared)).sum() / max(truth.length, len(squared)))


def against_truth(
    detected: Array, to_detected: Array, truth: PreparedTruth, tolerance_px: float, ignored: Array | None = None
) -> Measures:
    """Every measure that needs a truth. `to_detected` is `distance_to(detected)`, which annotators share."""
    squared_map = _squared_distance(truth, detected.shape)
    squared = squared_map[detected].astype(float)
    deviations, misses = np.sqrt(squared), to_detected[truth.graph.y - 1, truth.graph.x - 1].astype(float)
    found, true, hits = len(squared), truth.length, int(np.count_nonzero(squared == 0))
    merit = pratt(detected, truth)
    counting = np.ones_like(detected) if ignored is None else ~ignored
    p1, p2 = _fram_deutsch(detected, truth, max(tolerance_px, 1), counting)
    gaps = np.minimum(np.sqrt(squared_map), _BADDELEY_CUTOFF_PX) - np.minimum(to_detected, _BADDELEY_CUTOFF_PX)
    return Measures(
        pratt=merit,
        fram_deutsch_p1=p1,
        fram_deutsch_p2=p2,
        abdou_pratt_true_detection=hits / true,
        abdou_pratt_false_detection=_ratio(found - hits, int(counting.sum()) - true),
        bryant_bouldin_absolute=hits / math.sqrt(max(found, 1) * true),
        shaw_snr=_ratio(hits, found - hits),
        peli_malah_detected=hits / true,
        peli_malah_false_points=found - hits,
        peli_malah_noise_to_signal=_ratio(found - hits, hits),
        peli_malah_mean_width=found / true,
        peli_malah_weighted_deviation=_ratio(merit * max(true, found), found),
        peli_malah_squared_deviation=_ratio(squared.sum(), found),
        peli_malah_absolute_deviation=_ratio(deviations.sum(), found),
        haralick_assigned_given_true=hits / true,
        haralick_true_given_assigned=_ratio(hits, found),
        haralick_error_distance=float(misses.sum()) / max(true - hits, 1) if found else math.nan,
        hausdorff=float(max(deviations.max(), misses.max())) if found else math.nan,
        baddeley_delta=math.sqrt(np.mean(gaps * gaps, dtype=float, where=counting)),
        mean_symmetric_distance=float(deviations.sum() + misses.sum()) / (found + true) if found else math.nan,
    )


def _fram_deutsch(detected: Array, truth: PreparedTruth, half_width_px: float, counting: Array) -> tuple[float, float]:
    """Both measures, less what noise as dense as that outside the edge region would give inside it."""
    padded = np.pad(detected, 1).ravel()
    region = (truth.squared_distance <= half_width_px**2) & np.pad(counting, 1).ravel()
    inside, found, area = padded & region, np.count_nonzero(detected), np.count_nonzero(region)
    density = (found - np.count_nonzero(inside)) / max(int(np.count_nonzero(counting) - area), 1)
    if density == 1 or not found:
        return 0.0, 0.0
    signal = (np.count_nonzero(inside) - density * area) / (1 - density)
    _, rows = truth.causes.among(inside[truth.band.pixels])
    uncovered, uncovered_by_chance = 1 - len(np.unique(rows)) / truth.length, (1 - density) ** (area / truth.length)
    return max(float(signal / found), 0.0), max(float(1 - uncovered / max(uncovered_by_chance, 1e-300)), 0.0)
