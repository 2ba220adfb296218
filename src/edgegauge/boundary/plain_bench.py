"""The benchmark of plain boundaries, with no classes, over a whole data set."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from typing import Literal

import numpy as np

from edgegauge.boundary.cores import Cores
from edgegauge.boundary.counts import Boundaries, Protocol
from edgegauge.boundary.figures import rates
from edgegauge.boundary.plan import (
    STANDARD_THRESHOLDS,
    BenchPlan,
    Counted,
    Nms,
    curve_notes,
    plan_bench,
    refuse_misleading,
    refuse_out_of_range,
)
from edgegauge.boundary.result import BenchResult
from edgegauge.core.errors import InputError
from edgegauge.core.layers import Stops
from edgegauge.core.overlay import ShownImage, gather_images, show_image, telling_images
from edgegauge.datasets.dataset import Dataset, Example
from edgegauge.datasets.survey import Survey, survey_maps

Thresholds = int | Literal["quantiles"] | None


def bench_boundaries(
    dataset: Dataset,
    protocol: Protocol,
    recipes: Sequence[Nms],
    thresholds: Thresholds,
    crispness: bool,
    invert: bool | None,
    overlays: int,
) -> BenchResult:
    """Score a data set's one set of maps, or its two for a paired test, each with its own suppression."""
    dataset.require_truth()
    even = None if thresholds == "quantiles" else thresholds
    plans = [plan_bench(protocol, nms, even, crispness) for nms in recipes]
    dataset, surveys = survey_maps(dataset, invert, segmentations=True, sampled=thresholds == "quantiles", signed=True)
    plans = [
        _fitted(plan, survey, dataset.describe(column), nms, thresholds)
        for plan, column, survey, nms in zip(plans, dataset.map_columns, surveys, recipes)
    ]
    counted = dataset.map(partial(_count, plans, Cores.for_each(len(dataset), dataset.executor)), "Matching")
    placed = {"thresholds": thresholds} if thresholds else {}
    results = [
        plan.result(column, settings={**plan.settings(), **placed, **dataset.settings, "invert": survey.inverted})
        for plan, survey, column in zip(plans, surveys, zip(*counted))
    ]
    for result, whose in zip(results, ("The maps", "The rival's maps")):
        dataset.general_notes += curve_notes(result, whose)
    return replace(
        results[0],
        against=results[0].versus(results[1]) if results[1:] else None,
        overlays=_telling_images(dataset, plans, results, overlays) if overlays else (),
        skipped=tuple(dataset.skipped),
        notes=dataset.notes(),
        inputs=tuple(dataset.paths()),
    )


def _fitted(plan: BenchPlan, survey: Survey, label: str, nms: Nms, thresholds: Thresholds) -> BenchPlan:
    """The plan with the thresholds that these maps need, unless they are refused."""
    if survey.layers != {0}:
        if len(survey.layers) > 1:
            raise InputError(f"{label}: if one file holds segs, all must, and the same number of them")
        return BenchPlan(plan.protocol, np.arange(1.0, max(survey.layers) + 1))
    refuse_out_of_range(survey)
    refuse_misleading(survey, label, plan.protocol, nms, thresholds)
    if thresholds != "quantiles":
        return plan
    # Rounding to 8 bits would undo what quantiles are for.
    recipe = plan.recipe.unrounded() if plan.recipe and nms is True else plan.recipe
    return replace(plan, thresholds=survey.sample.thresholds(STANDARD_THRESHOLDS), recipe=recipe)


def _count(plans: Sequence[BenchPlan], cores: Cores | None, example: Example) -> list[Counted]:
    truth = Boundaries(example.truths, plans[0].protocol, example.ignored)
    return [plan.count(example.name, edges, truth, cores) for plan, edges in zip(plans, example.maps)]


def _telling_images(
    dataset: Dataset, plans: Sequence[BenchPlan], results: Sequence[BenchResult], most: int
) -> tuple[ShownImage, ...]:
    best = [int(result.curve["f"].argmax()) for result in results]
    stops = [Stops.around(float(result.thresholds[at]), result.thresholds) for result, at in zip(results, best)]
    scores = np.array([rates(result.counts[:, at]).f for result, at in zip(results, best)])
    reasons = telling_images(scores, ["these maps", "the rival"], results[0].costs())
    return gather_images(partial(dataset.map, partial(_shown, plans, stops), "Drawing"), reasons, most)


def _shown(plans: Sequence[BenchPlan], stops: Sequence[Stops], example: Example) -> ShownImage:
    truth = Boundaries(example.truths, plans[0].protocol, example.ignored)
    layers = [plan.layer("", edges, truth, own) for plan, edges, own in zip(plans, example.maps, stops)]
    return show_image(example.name, example.optional_image, example.truths, example.ignored, layers)
