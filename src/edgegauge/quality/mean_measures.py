"""The earlier measures, averaged over a data set."""

from dataclasses import replace
from functools import partial

from edgegauge.datasets.dataset import Dataset, Example
from edgegauge.ops.distance import distance_to
from edgegauge.ops.levels import at_threshold
from edgegauge.quality.classic_measures import Measures, against_truth
from edgegauge.quality.coherence import gradient_directions, kitchen_rosenfeld
from edgegauge.quality.settings import ScoreSettings


def mean_measures(dataset: Dataset, threshold: float, settings: ScoreSettings) -> Measures:
    """The mean measures of a data set whose inputs are an edge map and, perhaps, its image."""
    return Measures.mean(list(dataset.map(partial(_measures, threshold, settings), "Measuring")))


def _measures(threshold: float, settings: ScoreSettings, example: Example) -> Measures:
    detected, ignored = at_threshold(example.edges, threshold), example.ignored
    if ignored is not None:
        detected &= ~ignored
    to_detected, truths = distance_to(detected), filter(None, settings.prepare(example.truths))
    measures = Measures.mean(
        [against_truth(detected, to_detected, truth, settings.tolerance_px, ignored) for truth in truths]
    )
    if example.optional_image is None:
        return measures
    whole, continuation, thinness = kitchen_rosenfeld(detected, gradient_directions(example.image))
    return replace(
        measures,
        kitchen_rosenfeld=whole,
        kitchen_rosenfeld_continuation=continuation,
        kitchen_rosenfeld_thinness=thinness,
    )
