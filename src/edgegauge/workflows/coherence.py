"""`coherence`: rate edge maps with no truth."""

from concurrent.futures import Executor
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np

from edgegauge.core.arrays import Array
from edgegauge.core.errors import require_number
from edgegauge.core.results import Result
from edgegauge.datasets.dataset import Dataset, Example
from edgegauge.datasets.survey import survey_maps
from edgegauge.ops.levels import at_threshold
from edgegauge.quality.classic_measures import Measures
from edgegauge.quality.coherence import gradient_directions, kitchen_rosenfeld
from edgegauge.quality.mean_measures import mean_measures
from edgegauge.quality.sweep import ScoreSettings, best_position

_THRESHOLDS_TRIED = 32


@dataclass(frozen=True)
class Coherence(Result):
    """Kitchen and Rosenfeld's measure at one threshold. The other measures need a truth, and are NaN."""

    threshold: float
    images: int
    measures: Measures
    settings: dict[str, Any]
    skipped: tuple[str, ...]
    notes: tuple[str, ...]


def coherence(
    edges: Any,
    images: Any,
    *,
    threshold: float | None = None,
    invert: bool | None = None,
    subset: bool = False,
    executor: Executor | None = None,
) -> Coherence:
    """Rate edge maps with no truth, by Kitchen and Rosenfeld's measure, at `threshold` or else at its best one."""
    dataset = Dataset.of_maps([edges], images=images, executor=executor, subset=subset)
    settings = {"threshold": threshold, "invert": bool(invert)}
    dataset, (survey,) = survey_maps(dataset, invert, sampled=threshold is None)
    if threshold is None:
        thresholds = survey.sample.thresholds(_THRESHOLDS_TRIED)
        totals = np.sum(list(dataset.map(partial(_coherence_curve, thresholds), "Trying thresholds")), axis=0)
        threshold = float(thresholds[best_position(totals)])
    require_number("the threshold", threshold, 0, above=True)
    measures = mean_measures(dataset, threshold, ScoreSettings())
    return Coherence(threshold, len(dataset), measures, settings, tuple(dataset.skipped), dataset.notes())


def _coherence_curve(thresholds: Array, example: Example) -> list[float]:
    directions = gradient_directions(example.image)
    return [kitchen_rosenfeld(at_threshold(example.edges, threshold), directions)[0] for threshold in thresholds]
