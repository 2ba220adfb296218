"""`bench`: the boundary benchmark over folders or arrays."""

from collections.abc import Sequence
from concurrent.futures import Executor
from dataclasses import replace
from functools import partial
from typing import Any, Unpack

import numpy as np

from edgegauge.boundary.cores import Cores
from edgegauge.boundary.counts import Boundaries, Protocol, as_protocol, human_counts
from edgegauge.boundary.plan import (
    STANDARD_THRESHOLDS,
    BenchPlan,
    Counted,
    plan_bench,
    refuse_misleading,
    refuse_out_of_range,
)
from edgegauge.boundary.result import BenchResult
from edgegauge.core.errors import InputError
from edgegauge.core.overlay import Overlay
from edgegauge.datasets.dataset import Dataset, Example, Reading
from edgegauge.datasets.survey import Survey, survey_maps
from edgegauge.io.maps import Segmentations
from edgegauge.ops.suppression import RECIPES


def bench(
    edges: Any,
    truth: Any,
    *,
    protocol: str = "bsds500",
    tolerance: float | None = None,
    tolerance_px: float | None = None,
    nms: bool | str | None = None,
    thresholds: int | str | None = None,
    crispness: bool = False,
    against: Any = None,
    against_nms: bool | str | None = None,
    overlays: int = 0,
    images: Any = None,
    invert: bool | None = None,
    executor: Executor | None = None,
    **reading: Unpack[Reading],
) -> BenchResult:
    """ODS, OIS, AP and R50 of edge maps against their truths.

    `nms` is True, False or a recipe's name; left out, thick maps are refused. `thresholds` is a number of
    even ones or "quantiles". `against` gives a rival's maps for a paired test, suppressed as `against_nms`
    says or else as `nms` does. `overlays` asks for that many of the costliest images, drawn over `images`.

    Examples
    --------
    >>> line = [[0, 0, 1, 0, 0]] * 5
    >>> bench(line, line).ods
    1.0
    """
    if truth is None:
        raise InputError("no truth was given")
    rules = as_protocol(protocol, tolerance, tolerance_px)
    candidates = [(edges, nms), *([] if against is None else [(against, nms if against_nms is None else against_nms)])]
    dataset = Dataset.of_maps([maps for maps, _ in candidates], truth, images=images, executor=executor, **reading)
    dataset, surveys = survey_maps(dataset, invert, segmentations=True, sampled=thresholds == "quantiles")
    plans = [
        _plan_for(survey, dataset.describe(column), rules, recipe, thresholds, crispness)
        for column, survey, (_, recipe) in zip(dataset.map_columns, surveys, candidates)
    ]
    counted = list(dataset.map(partial(_count, plans, Cores.for_each(len(dataset), executor)), "Matching"))
    settings: dict[str, Any] = {"tolerance": rules.tolerance, "tolerance_px": tolerance_px, "thinning": rules.thinning}
    settings |= {"thresholds": thresholds or len(plans[0].thresholds), "invert": bool(invert), **dataset.settings}
    result, *rival = (plan.result(column, settings=settings) for plan, column in zip(plans, zip(*counted)))
    costliest = np.argsort(-result.costs(), kind="stable")[:overlays].tolist()
    draw = partial(_overlay, plans[0], int(result.curve["f"].argmax()))
    return replace(
        result,
        against=result.versus(rival[0]) if rival else None,
        overlays=tuple(dataset.map(draw, "Drawing", costliest)) if costliest else (),
        skipped=tuple(dataset.skipped),
        notes=dataset.notes(),
        inputs=tuple(dataset.paths()),
    )


def human_agreement(
    truth: Any,
    *,
    protocol: str = "bsds500",
    tolerance: float | None = None,
    tolerance_px: float | None = None,
    executor: Executor | None = None,
    **reading: Unpack[Reading],
) -> BenchResult:
    """Each annotator as a detection against the others. `ods` is their F.

    `truth` is a file, a folder, or a sequence that holds each image's annotators.
    """
    plan = BenchPlan(as_protocol(protocol, tolerance, tolerance_px), np.ones(1))
    dataset = Dataset.of_truths(truth, executor=executor, **reading)
    counted = [image for image in dataset.map(partial(_count_human, plan.protocol), "Matching") if image]
    if not counted:
        raise InputError("human agreement needs two or more annotators of an image, and each truth here has one")
    if len(counted) < len(dataset):
        dataset.general_notes.append(f"{len(dataset) - len(counted)} images have one annotator, and are left out.")
    return plan.result(counted, settings={"human": True}, notes=dataset.notes(), inputs=tuple(dataset.paths()))


def _plan_for(
    survey: Survey,
    label: str,
    protocol: Protocol,
    nms: bool | str | None,
    thresholds: int | str | None,
    crispness: bool,
) -> BenchPlan:
    by_quantile = thresholds == "quantiles"
    plan = plan_bench(protocol, nms, None if by_quantile else thresholds, crispness)  # type: ignore[arg-type]
    if survey.layers != {0}:
        if len(survey.layers) > 1:
            raise InputError(f"{label}: if one file holds segs, all must, and the same number of them")
        return BenchPlan(protocol, np.arange(1.0, max(survey.layers) + 1))
    refuse_out_of_range(survey)
    refuse_misleading(survey, label, protocol, nms, thresholds)
    if by_quantile:
        # Rounding to 8 bits would undo what quantiles are for.
        recipe = RECIPES[protocol.recipe].unrounded() if nms is True else plan.recipe
        return replace(plan, thresholds=survey.sample.thresholds(STANDARD_THRESHOLDS), recipe=recipe)
    return plan


def _count(plans: Sequence[BenchPlan], cores: Cores | None, example: Example) -> list[Counted]:
    truth = Boundaries(example.truths, plans[0].protocol, example.ignored)
    return [plan.count(example.name, edges, truth, cores) for plan, edges in zip(plans, example.maps)]


def _count_human(protocol: Protocol, example: Example) -> Counted | None:
    if len(example.truths) < 2:
        return None
    return Counted(example.name, human_counts(example.truths, protocol), protocol.radius_px(example.truths[0].shape))


def _overlay(plan: BenchPlan, position: int, example: Example) -> Overlay:
    edges, threshold = example.maps[0], plan.thresholds[position]
    if isinstance(edges, Segmentations):
        edges, threshold = edges.boundaries[position].astype(np.float32), 1.0
    return plan.overlay(example, edges, threshold, example.optional_image)
