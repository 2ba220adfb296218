"""A short ladder of thresholds for a person to choose from."""

from dataclasses import dataclass

import numpy as np

from edgegauge.core.arrays import Array
from edgegauge.ops.levels import at_threshold, distinct_strengths
from edgegauge.quality.classic_measures import pratt
from edgegauge.quality.coherence import kitchen_rosenfeld
from edgegauge.quality.sweep import ScoreSettings, sweep_map
from edgegauge.quality.truth import PreparedTruth
from edgegauge.quality.weights import guard

_RUNGS = 11
_USABLE_GUARD = 0.6


@dataclass(frozen=True)
class Ladder:
    """Ascending thresholds that each give another map, and what each measure makes of them."""

    thresholds: Array
    #: (thresholds, 6)
    indices: Array
    pratt: Array
    kitchen_rosenfeld: Array


def ladder(
    strength: Array,
    truths: list[PreparedTruth],
    directions: Array | None,
    settings: ScoreSettings,
    through: float | None = None,
) -> Ladder:
    """Rungs from a near flood to a few fragments, evenly spaced in the logarithm of the pixels marked.

    `through` replaces the nearest rung with that threshold.
    """
    distinct = distinct_strengths(strength).astype(float)
    distinct = distinct if len(distinct) else np.ones(1)
    guards = guard(sweep_map(strength, truths, distinct, settings).indices)
    usable = np.flatnonzero(guards >= _USABLE_GUARD * guards.max())
    ordered = np.sort(strength, axis=None)
    marked = np.log1p(strength.size - np.searchsorted(ordered, distinct.astype(strength.dtype)))
    wanted = np.linspace(marked[usable[0]], marked[usable[-1]], _RUNGS)
    rungs = np.unique(abs(marked - wanted[:, None]).argmin(axis=1))
    thresholds = distinct[rungs]
    if through is not None:
        thresholds[abs(marked[rungs] - np.log1p(at_threshold(strength, through).sum())).argmin()] = through
    maps = [at_threshold(strength, threshold) for threshold in thresholds]
    return Ladder(
        thresholds,
        sweep_map(strength, truths, thresholds, settings).indices.T,
        np.array([np.mean([pratt(detected, truth) for truth in truths]) for detected in maps]),
        np.array([np.nan if directions is None else kitchen_rosenfeld(detected, directions)[0] for detected in maps]),
    )
