"""The region benchmark over folders or arrays: what `bench(..., regions=True)` runs."""

from collections.abc import Sequence
from concurrent.futures import Executor
from dataclasses import replace
from functools import partial, reduce
from typing import Any, NamedTuple, Unpack

import numpy as np

from edgegauge.boundary.counts import even_thresholds
from edgegauge.core.arrays import Array
from edgegauge.core.errors import InputError, require_choice, require_number
from edgegauge.datasets.dataset import Dataset, Example, Reading
from edgegauge.datasets.reading import truth_reader
from edgegauge.regions.overlaps import Agreement, agreement
from edgegauge.regions.reading import read_segmented, read_true_regions
from edgegauge.regions.result import RegionResult

_STANDARD_THRESHOLDS, _MOST_THRESHOLDS = 99, 1000
# Hierarchies that never reach this cross fewer than ten of the standard thresholds.
_WEAK = 0.1


class _Scored(NamedTuple):
    agreement: Agreement
    highest: float | None


def bench_regions(
    edges: Any,
    truth: Any,
    *,
    labels: bool = False,
    thresholds: int | None = None,
    against: Any = None,
    invert: bool | None = None,
    executor: Executor | None = None,
    **reading: Unpack[Reading],
) -> RegionResult:
    """Covering, PRI and VOI of hierarchies or segmentations. The arguments are those of `bench`."""
    count = _STANDARD_THRESHOLDS if thresholds is None else thresholds
    require_number("with --regions, --thresholds", count, 1, _MOST_THRESHOLDS)
    require_choice("--thresholds", count, [int(count)])
    require_choice("with --regions, --truth-kind", reading.get("truth_kind", "auto"), ["auto", "regions"])
    even = even_thresholds(int(count))
    dataset = Dataset.of_maps(
        [edges] if against is None else [edges, against],
        truth,
        read_map=partial(read_segmented, even, labels, invert),
        read_truth=partial(read_true_regions, truth_reader(reading)),
        executor=executor,
        **reading,
    )
    dataset.require_truth()
    scored = dict(enumerate(dataset.map(_score, "Comparing regions")))
    names = [name for position, name in enumerate(dataset.names) if scored[position]]
    if not names:
        raise InputError("every pixel of the truth is ignored, so there is nothing to score")
    skipped = (*dataset.skipped, *(name for position, name in enumerate(dataset.names) if not scored[position]))
    settings = {"regions": True, "labels": labels, "invert": bool(invert), **dataset.settings}
    result, *rival = (
        _gathered(names, images, even, thresholds is not None, dataset.describe(column), settings)
        for column, images in enumerate(zip(*filter(None, scored.values())))
    )
    versus = result.versus(rival[0]) if rival else None
    return replace(result, against=versus, skipped=skipped, notes=dataset.notes(), inputs=tuple(dataset.paths()))


def _score(example: Example) -> list[_Scored]:
    """The figures of each result; none if no pixel counts."""
    truth = example.annotation
    ignored = [*truth.ignored, *([] if example.ignored is None else [example.ignored])]
    counts = ~reduce(np.logical_or, ignored) if ignored else None
    if counts is not None and not counts.any():
        return []
    return [_Scored(agreement(found.parts, truth.annotators, counts), found.highest) for found in example.maps]


def _gathered(
    names: Sequence[str], images: Sequence[_Scored], even: Array, insisted: bool, where: str, settings: dict[str, Any]
) -> RegionResult:
    if len({(image.highest is None, len(image.agreement.pri)) for image in images}) > 1:
        raise InputError(f"{where}: if one file holds segs, all must, and the same number of them")
    weights, covering, reverse, pri, voi, best = map(np.array, zip(*(image.agreement for image in images)))
    highest = max(image.highest or 0 for image in images)
    if not insisted and 0 < highest < _WEAK:
        raise InputError(
            f"{where}: the maps reach only {highest:.3g}, so they cross few of the even thresholds. Pass --thresholds "
            f"{_MOST_THRESHOLDS}, or --thresholds {_STANDARD_THRESHOLDS} to insist. For label images, pass --labels."
        )
    thresholds = np.arange(1.0, pri.shape[1] + 1) if images[0].highest is None else even
    return RegionResult(
        settings={"thresholds": len(thresholds), **settings},
        names=tuple(names),
        thresholds=thresholds,
        per_image={"covering": covering, "pri": pri, "voi": voi, "reverse_covering": reverse},
        weights=weights,
        best_coverings=best,
    )
