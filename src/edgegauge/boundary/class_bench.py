"""The class-wise benchmark over a whole data set."""

from collections.abc import Sequence
from concurrent.futures import Executor
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np

from edgegauge.boundary.class_plan import ClassCounted, ClassPlan
from edgegauge.boundary.class_result import ClassBenchResult
from edgegauge.boundary.plan import refuse_weak
from edgegauge.core.arrays import Array, holds_only_0_and_1
from edgegauge.core.errors import InputError
from edgegauge.core.notes import announce
from edgegauge.datasets.dataset import Dataset, Example, Reading
from edgegauge.datasets.survey import survey_maps
from edgegauge.io.sources import Listing, Source, name_some

# A set has tens of maps an image, so only its first images are looked at twice.
_FIRST_IMAGES = 8
_SURVEYED_PIXELS = 2_000_000


def bench_classes(
    plans: Sequence[ClassPlan],
    maps: Sequence[Any],
    truth: Any,
    invert: bool | None,
    insisting: bool,
    executor: Executor | None,
    reading: Reading,
) -> ClassBenchResult:
    """Score one set of maps, or two for a paired test, each by its own plan. Weak maps pass only if `insisting`."""
    dataset = plans[0].dataset(maps, truth, executor, reading)
    dataset.require_truth()
    _require_the_same_classes(dataset, len(plans))
    first_images = dataset.part(range(min(len(dataset), _FIRST_IMAGES)))
    plans = _told_how_maps_are_stored(plans, dataset, first_images, invert)
    if plans[0].protocol.data_set == "any" and len(plans[0].first_labels) > 1 and len(dataset) > len(first_images):
        tried = [counted for (counted,) in first_images.map(partial(_count, plans[:1]), "Reading labels")]
        plans = [replace(plan, first_labels=(plans[0].first_label_of(tried),)) for plan in plans]
    columns = list(zip(*dataset.map(partial(_count, plans), "Matching")))
    for column, images in enumerate(columns):
        if not insisting:
            refuse_weak(max(image.highest for image in images), dataset.describe(column), "Scale them to run to 1")
    result = plans[0].result(columns[0], dataset.settings)
    if len(plans) > 1:
        # The truth is numbered one way, whichever the rival's maps would fit better.
        first = result.settings.get("first_label", 1)
        rivals = [image._replace(by_first_label={first: image.by_first_label[first]}) for image in columns[1]]
        result = replace(result, against=result.versus(plans[1].result(rivals, dataset.settings)))
    notes = (*dataset.notes(), *announce(result.notes))
    return replace(result, skipped=tuple(dataset.skipped), notes=notes, inputs=tuple(dataset.paths()))


def _require_the_same_classes(dataset: Dataset, sets: int) -> None:
    """A missing map would hide its false detections, so it is no stand-in for a blank one."""
    numbers = []
    for column in range(sets):
        in_folders = [row[column] for row in dataset.rows if isinstance(row[column].content, dict)]
        numbers.append(set().union(*(source.content for source in in_folders)))
        for number in sorted(numbers[-1]):
            if lacking := [source.label for source in in_folders if number not in source.content]:
                raise InputError(
                    f"class_{number:03} has no map for {name_some(lacking, 5)}. Each class needs a map of every image, "
                    "blank if nothing was found."
                )
    if all(numbers) and numbers[0] != numbers[-1]:
        raise InputError("a paired test needs maps of the same classes on both sides")


def _told_how_maps_are_stored(
    plans: Sequence[ClassPlan], dataset: Dataset, first_images: Dataset, invert: bool | None
) -> list[ClassPlan]:
    """Find which sets are dark on white, and which are binary."""
    told = []
    for column, samples in enumerate(zip(*first_images.without_truth().map(_samples, "Reading maps"))):
        sources = [Source(str(index), dataset.rows[index][column].label, one) for index, one in enumerate(samples)]
        sampled = Dataset.of_maps([Listing("edge map", sources, ordered=True)], batch=True)
        _, (survey,) = survey_maps(sampled, invert, sampled=False)
        dataset.general_notes += sampled.general_notes
        binary = all(map(holds_only_0_and_1, samples))
        binary = binary and all(dataset.without_truth().map(partial(_only_0_and_1, column), "Reading maps"))
        told.append(replace(plans[column], binary=binary, invert=survey.inverted))
    return told


def _samples(example: Example) -> list[Array]:
    """For each set, rows from all of its classes as one map."""
    samples = []
    for maps in example.maps:
        planes = list(maps.planes.values())
        step = 1 + sum(plane.size for plane in planes) // _SURVEYED_PIXELS
        width = min(plane.shape[1] for plane in planes)
        samples.append(np.concatenate([plane[::step, :width] for plane in planes]))
    return samples


def _only_0_and_1(column: int, example: Example) -> bool:
    return bool(example.maps[column].only_0_and_1)


def _count(plans: Sequence[ClassPlan], example: Example) -> list[ClassCounted]:
    truth = plans[0].ignoring(example.annotation, example.ignored)
    return [plan.count(example.name, maps, truth) for plan, maps in zip(plans, example.maps)]
