"""A few thresholds of one map, for a person to choose from."""

from dataclasses import dataclass

import numpy as np

from edgegauge.core.arrays import Array
from edgegauge.ops.levels import at_threshold, distinct_strengths
from edgegauge.quality.classic_measures import pratt
from edgegauge.quality.coherence import kitchen_rosenfeld
from edgegauge.quality.settings import ScoreSettings
from edgegauge.quality.sweep import sweep_map
from edgegauge.quality.truth import PreparedTruth

_OPTIONS = 11
_USABLE_GUARD = 0.6


@dataclass(frozen=True)
class ThresholdOptions:
    """Ascending thresholds that each give another map, and what each measure makes of them."""

    thresholds: Array
    #: (thresholds, 6): the indices, and the guarded terms.
    indices: Array
    terms: Array
    precision: Array
    guard: Array
    pratt: Array
    kitchen_rosenfeld: Array


def threshold_options(
    strength: Array,
    truths: list[PreparedTruth],
    directions: Array | None,
    settings: ScoreSettings,
    ignored: Array | None = None,
    through: float | None = None,
) -> ThresholdOptions:
    """From a near flood to a few fragments, evenly spaced in the logarithm of the pixels marked.

    `through` replaces the nearest option with that threshold.
    """
    strength = strength if ignored is None else strength * ~ignored
    distinct = distinct_strengths(strength).astype(float)
    distinct = distinct if len(distinct) else np.ones(1)
    guards = sweep_map(strength, truths, distinct, settings, ignored).guard
    usable = np.flatnonzero(guards >= _USABLE_GUARD * guards.max())
    ordered = np.sort(strength, axis=None)
    marked = np.log1p(strength.size - np.searchsorted(ordered, distinct.astype(strength.dtype)))
    wanted = np.linspace(marked[usable[0]], marked[usable[-1]], _OPTIONS)
    offered = np.unique(abs(marked - wanted[:, None]).argmin(axis=1))
    thresholds = distinct[offered]
    if through is not None:
        thresholds[abs(marked[offered] - np.log1p(at_threshold(strength, through).sum())).argmin()] = through
    curve = sweep_map(strength, truths, thresholds, settings, ignored)
    maps = [at_threshold(strength, threshold) for threshold in thresholds]
    return ThresholdOptions(
        thresholds,
        curve.indices.T,
        curve.terms.T,
        curve.precision,
        curve.guard,
        np.array([np.mean([pratt(detected, truth) for truth in truths]) for detected in maps]),
        np.array([np.nan if directions is None else kitchen_rosenfeld(detected, directions)[0] for detected in maps]),
    )
