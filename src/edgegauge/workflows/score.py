"""`score` and `sweep`: the quality of edge maps against their truth."""

from collections.abc import Sequence
from concurrent.futures import Executor
from dataclasses import replace
from functools import partial
from typing import Any, Unpack

import numpy as np

from edgegauge.core.arrays import Array
from edgegauge.core.errors import InputError, require_number
from edgegauge.core.files import PathLike
from edgegauge.datasets.dataset import Dataset, Example, Reading
from edgegauge.datasets.survey import survey_maps
from edgegauge.io.outputs import check_outputs, write_csv
from edgegauge.io.sources import is_path
from edgegauge.ops.levels import distinct_strengths
from edgegauge.quality.mean_measures import mean_measures
from edgegauge.quality.pooling import CurvePool, Quality
from edgegauge.quality.settings import Noisiness
from edgegauge.quality.shared_thresholds import just_above, shared_thresholds
from edgegauge.quality.sweep import Curve, ScoreSettings, distribution_table, sweep_map
from edgegauge.quality.table import DistributionTable
from edgegauge.quality.weights import WeightsLike, as_weights


def score(
    edges: Any,
    truth: Any,
    *,
    threshold: float | None = None,
    tolerance_px: float = 2.0,
    reach_px: float | None = None,
    reference_length_px: float = 64.0,
    weights: WeightsLike = None,
    noisiness: Noisiness = "distance",
    table: bool | PathLike = False,
    measures: bool = False,
    images: Any = None,
    invert: bool | None = None,
    executor: Executor | None = None,
    **reading: Unpack[Reading],
) -> Quality:
    """The edge quality score of one map or many, at `threshold` or else at the best one.

    `table=True` adds one image's distribution tables to the result; a path also writes them as CSV.
    `measures` adds the earlier measures at the same threshold; Kitchen and Rosenfeld's needs the `images`.

    Examples
    --------
    >>> truth = [[0, 1, 0, 0]] * 4
    >>> score([[0, 1, 1, 0]] * 4, truth).thinness
    0.5
    """
    settings = ScoreSettings(tolerance_px, reference_length_px, noisiness, as_weights(weights), reach_px)
    dataset = _maps_with_truth(edges, truth, executor, reading, images)
    if images is not None and not measures:
        raise InputError("--images serves only Kitchen and Rosenfeld's measure. Add --measures.")
    if table and len(dataset) > 1:
        raise InputError("a distribution table belongs to one image. Give one edge map and its truth.")
    if not isinstance(table, bool):
        check_outputs([table], dataset.paths())
    dataset, grid = _with_thresholds(dataset, None if threshold is None else [threshold], invert)
    quality = _pool(dataset, grid, settings, with_blank=True).quality()
    tables = next(dataset.map(partial(_tables, settings, quality.threshold), "Tabulating")) if table else ()
    if not isinstance(table, bool):
        rows = (
            (annotator, *row)
            for annotator, entry in enumerate(tables, start=1)
            for row in zip(*(column.tolist() for column in vars(entry).values()))
        )
        write_csv(table, ["annotator", "y", "x", "TN", "TD", "LD", "RD"], rows)
    earlier = mean_measures(dataset, quality.threshold, settings) if measures else None
    return replace(quality, measures=earlier, tables=tables, skipped=tuple(dataset.skipped), notes=dataset.notes())


def sweep(
    edges: Any,
    truth: Any,
    *,
    thresholds: Sequence[float] | None = None,
    tolerance_px: float = 2.0,
    reach_px: float | None = None,
    reference_length_px: float = 64.0,
    weights: WeightsLike = None,
    noisiness: Noisiness = "distance",
    invert: bool | None = None,
    executor: Executor | None = None,
    **reading: Unpack[Reading],
) -> Curve:
    """The six indices and the score at ascending thresholds.

    By default those are every distinct positive strength of one map, or shared quantiles of many.

    Examples
    --------
    >>> sweep([[0.0, 1.0, 0.5, 0.0]] * 4, [[0, 1, 0, 0]] * 4).thinness.tolist()
    [0.5, 1.0]
    """
    settings = ScoreSettings(tolerance_px, reference_length_px, noisiness, as_weights(weights), reach_px)
    dataset = _maps_with_truth(edges, truth, executor, reading)
    dataset, grid = _with_thresholds(dataset, thresholds, invert)
    curve = _pool(dataset, grid, settings, with_blank=False).mean_curve()
    dataset.notes()
    return curve


def _maps_with_truth(
    edges: Any, truth: Any, executor: Executor | None, reading: Reading, images: Any = None
) -> Dataset:
    if truth is None:
        raise InputError("no truth was given. Without one, only coherence (score --measures --images) can rate a map.")
    return Dataset.of_maps([edges], truth, images=images, executor=executor, **reading)


def _with_thresholds(
    dataset: Dataset, thresholds: Sequence[float] | None, invert: bool | None
) -> tuple[Dataset, Array | None]:
    grid = None
    if thresholds is not None:
        for threshold in thresholds if len(thresholds) else [None]:
            require_number("a threshold", threshold, 0, above=True)
        grid = np.unique(np.asarray(thresholds, float))
    needs_grid = grid is None and len(dataset) > 1
    if needs_grid or invert or any(is_path(row[0].content) for row in dataset.rows):
        dataset, (survey,) = survey_maps(dataset, invert, sampled=needs_grid)
        grid = shared_thresholds(survey) if needs_grid else grid
    return dataset, grid


def _pool(dataset: Dataset, grid: Array | None, settings: ScoreSettings, with_blank: bool) -> CurvePool:
    pool = CurvePool()
    for name, curve in zip(
        dataset.names, dataset.map(partial(_curve, settings, grid, with_blank), "Scoring"), strict=True
    ):
        pool.add(name, curve)
    return pool


def _curve(settings: ScoreSettings, thresholds: Array | None, with_blank: bool, example: Example) -> Curve:
    strength, truths = example.edges, settings.prepare(example.truths)
    if thresholds is None:
        thresholds = distinct_strengths(strength).astype(float)
        if not len(thresholds):
            thresholds = np.ones(1)
        elif with_blank and any(truth is None for truth in truths):
            thresholds = np.append(thresholds, just_above(thresholds[-1]))
    return sweep_map(strength, truths, thresholds, settings)


def _tables(settings: ScoreSettings, threshold: float, example: Example) -> tuple[DistributionTable, ...]:
    truths = settings.prepare(example.truths)
    return tuple(distribution_table(example.edges, truth, threshold) for truth in truths if truth)
