"""What the report's explorer shows of a ranking: every detector on the most telling images."""

from collections.abc import Sequence
from functools import partial

import numpy as np

from edgegauge.boundary.counts import Boundaries
from edgegauge.comparison.candidates import strengths_of
from edgegauge.comparison.evaluation import Trial
from edgegauge.comparison.ranking import RankBy, Standing
from edgegauge.core.layers import Layer, Stops
from edgegauge.core.overlay import ShownImage, gather_images, show_image, telling_images
from edgegauge.datasets.dataset import Dataset, Example
from edgegauge.quality.settings import ScoreSettings
from edgegauge.quality.sweep import outcome_levels


def draw_ranking(
    dataset: Dataset, trials: Sequence[Trial], ranked: Sequence[Standing], settings: ScoreSettings, rank_by: RankBy
) -> tuple[ShownImage, ...]:
    """Pixels are sorted into right, wrong and missed as the figure that ranks the detectors sorts them."""
    by_name = {standing.name: standing for standing in ranked}
    stops = [
        Stops.around(by_name[candidate.name].applied_threshold, plan.thresholds if rank_by == "ods" else thresholds)
        for candidate, thresholds, plan in trials
    ]
    draw = partial(_by_matching, trials, stops) if rank_by == "ods" else partial(_by_segments, trials, stops, settings)
    scores = np.array([standing.image_scores(rank_by) for standing in ranked])
    reasons = telling_images(scores, ["the winner", "the runner-up"])
    return gather_images(partial(dataset.map, draw, "Drawing"), reasons)


def _by_matching(trials: Sequence[Trial], stops: Sequence[Stops], example: Example) -> ShownImage:
    truth = Boundaries(example.truths, trials[0].plan.protocol, example.ignored)
    maps = strengths_of([trial.candidate for trial in trials], example)
    layers = [
        trial.plan.layer(trial.candidate.name, edges, truth, own) for trial, edges, own in zip(trials, maps, stops)
    ]
    return show_image(example.name, example.image, example.truths, example.ignored, layers)


def _by_segments(
    trials: Sequence[Trial], stops: Sequence[Stops], settings: ScoreSettings, example: Example
) -> ShownImage:
    truths = [example.middle_truth]
    (prepared,) = settings.prepare(truths)
    maps = strengths_of([trial.candidate for trial in trials], example)
    layers = [
        Layer.of_levels(trial.candidate.name, own, *outcome_levels(edges, prepared, own.thresholds, example.ignored))
        for trial, edges, own in zip(trials, maps, stops)
    ]
    return show_image(example.name, example.image, truths, example.ignored, layers)
