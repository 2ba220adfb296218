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
from edgegauge.datasets.dataset import Dataset, Example
from edgegauge.datasets.reading import Reading
from edgegauge.datasets.survey import survey_maps
from edgegauge.io.maps import require_reachable
from edgegauge.io.outputs import check_out_file, csv_with, write_csv
from edgegauge.ops.levels import distinct_strengths
from edgegauge.quality.curve import Curve
from edgegauge.quality.mean_measures import mean_measures
from edgegauge.quality.pooling import CurvePool, Quality
from edgegauge.quality.settings import Noisiness, ScoreSettings
from edgegauge.quality.shared_thresholds import just_above, shared_thresholds
from edgegauge.quality.sweep import distribution_table, sweep_map
from edgegauge.quality.table import DistributionTable
from edgegauge.quality.weights import WeightsLike, as_weights

_TABLE_HEADER = ("annotator", "y", "x", "TN", "TD", "LD", "RD")


def score(
    edges: Any = None,
    truth: Any = None,
    *,
    threshold: float | None = None,
    tolerance_px: float = 2.0,
    reach_px: float | None = None,
    reference_length_px: float = 64.0,
    weights: WeightsLike = None,
    noisiness: Noisiness = "distance",
    table: bool | PathLike = False,
    overwrite: bool = False,
    measures: bool = False,
    images: Any = None,
    invert: bool | None = None,
    executor: Executor | None = None,
    **reading: Unpack[Reading],
) -> Quality:
    """The edge quality score of one map or many, at a threshold or else at the best one.

    Parameters
    ----------
    edges
        Edge maps: an array or tensor, a batch, a list, a dict by name, a file, a folder or a pattern.
    truth
        Their true edges, in any of the same forms.
    threshold
        Pixels at least this strong are edges. By default, the threshold with the best mean score.
    tolerance_px
        How near the truth, in pixels, a segment must come.
    reach_px
        How far from the truth it may run; by default the greater of 5 and 2.5 times the tolerance.
        `math.inf` gives the thesis's indices.
    reference_length_px
        Breaks and noise are counted per this length of truth.
    weights
        A preset ("threshold", "relative" or "absolute"), a file from `fit`, or six numbers.
    noisiness
        Weigh noise pixels by their "distance" from the truth, or "count" them.
    table
        True adds one image's distribution tables to the result; a path also writes them as CSV.
    overwrite
        Replace that file even if it is not such a table.
    measures
        Add the earlier measures, such as Pratt's, at the same threshold.
    images
        The photographs, which Kitchen and Rosenfeld's measure needs.
    invert
        True flips the sets of maps that are dark on white, and False insists that none is. By default they are refused.
    executor
        Where the work runs; by default on a thread for each core.
    **reading
        How files are paired and truth is read; see Reading.

    Returns
    -------
    Quality
        The score, the threshold and the six indices.

    References
    ----------
    The thesis's chapter 3, extended to any truth as docs/quality-score.md describes.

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
        check_out_file(table, csv_with(_TABLE_HEADER), inputs=dataset.paths(), overwrite=overwrite)
    dataset, grid = _with_thresholds(dataset, None if threshold is None else [threshold], invert)
    quality = _pool(dataset, grid, settings, with_blank=True).quality()
    tables = next(dataset.map(partial(_tables, settings, quality.threshold), "Tabulating")) if table else ()
    if not isinstance(table, bool):
        rows = (
            (annotator, *row)
            for annotator, entry in enumerate(tables, start=1)
            for row in zip(*(column.tolist() for column in vars(entry).values()))
        )
        write_csv(table, _TABLE_HEADER, rows)
    earlier = mean_measures(dataset, quality.threshold, settings) if measures else None
    return replace(
        quality,
        reading=dataset.settings,
        measures=earlier,
        tables=tables,
        skipped=tuple(dataset.skipped),
        notes=dataset.notes(),
    )


def sweep(
    edges: Any = None,
    truth: Any = None,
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

    Parameters
    ----------
    edges
        Edge maps: an array or tensor, a batch, a list, a dict by name, a file, a folder or a pattern.
    truth
        Their true edges, in any of the same forms.
    thresholds
        By default every distinct positive strength of one map, or shared quantiles of many.
    tolerance_px
        How near the truth, in pixels, a segment must come.
    reach_px
        How far from the truth it may run; by default the greater of 5 and 2.5 times the tolerance.
        `math.inf` gives the thesis's indices.
    reference_length_px
        Breaks and noise are counted per this length of truth.
    weights
        A preset ("threshold", "relative" or "absolute"), a file from `fit`, or six numbers.
    noisiness
        Weigh noise pixels by their "distance" from the truth, or "count" them.
    invert
        True flips the sets of maps that are dark on white, and False insists that none is. By default they are refused.
    executor
        Where the work runs; by default on a thread for each core.
    **reading
        How files are paired and truth is read; see Reading.

    Returns
    -------
    Curve
        Each figure as an array over the thresholds.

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
    if truth is None and not reading.get("pairs"):
        raise InputError("no truth was given. Without one, only coherence (score --measures --images) can rate a map.")
    dataset = Dataset.of_maps([edges], truth, images=images, executor=executor, **reading)
    dataset.require_truth()
    return dataset


def _with_thresholds(
    dataset: Dataset, thresholds: Sequence[float] | None, invert: bool | None
) -> tuple[Dataset, Array | None]:
    grid = None
    if thresholds is not None:
        for threshold in thresholds if len(thresholds) else [None]:
            require_number("a threshold", threshold, 0, above=True)
        grid = np.unique(np.asarray(thresholds, float))
    needs_grid = grid is None and len(dataset) > 1
    dataset, (survey,) = survey_maps(dataset, invert, sampled=needs_grid, signed=grid is not None)
    if grid is not None:
        require_reachable(grid[0], survey.highest, dataset.describe(0))
    return dataset, shared_thresholds(survey) if needs_grid else grid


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
    return sweep_map(strength, truths, thresholds, settings, example.ignored)


def _tables(settings: ScoreSettings, threshold: float, example: Example) -> tuple[DistributionTable, ...]:
    truths = settings.prepare(example.truths)
    return tuple(distribution_table(example.edges, truth, threshold, example.ignored) for truth in truths if truth)
