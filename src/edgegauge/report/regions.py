"""The files of `bench --regions`."""

from collections.abc import Sequence
from functools import partial

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.lines import Line2D

from edgegauge.regions.result import TITLES, RegionResult
from edgegauge.report.charts import chart, inline, line_style
from edgegauge.report.lettering import Labels
from edgegauge.report.page import Files, render
from edgegauge.report.paper_figures import figure_files
from edgegauge.report.tables import table_files

_AXIS_LABELS = {"covering": "Covering", "pri": "Rand index (PRI)", "voi": "VOI in bits (lower is better)"}
_WORST_LISTED = 10


def region_files(result: RegionResult, name: str, rival_name: str) -> Files:
    """The reference's files, the paper's table and figure, and the report."""
    sides = [(name, result), *([(rival_name, result.against.rival)] if result.against else [])]
    results, names = [side for _, side in sides], [own for own, _ in sides]
    figures, notes = figure_files("regions", partial(regions_figure, results), names)
    header = ["Method", "Covering ODS", "Covering OIS", "Covering best", "PRI ODS", "PRI OIS", "VOI ODS", "VOI OIS"]
    rows = [
        [own, r.covering.ods, r.covering.ois, r.covering.best, r.pri.ods, r.pri.ois, r.voi.ods, r.voi.ois]
        for own, r in sides
    ]
    page = render(
        "regions.html",
        result=result,
        names=names,
        titles=TITLES,
        notes=[*result.notes, *notes],
        charts={figure: inline(_page_figure(results, figure)) for figure in TITLES},
        worst=_worst(result),
    )
    return {**result.reference_files(), **table_files(header, rows), **figures, "report.html": page}


def regions_figure(results: Sequence[RegionResult], names: Labels) -> Figure:
    """The three figures against the threshold."""
    with chart(9.6, 3.3) as figure:
        for axes, name in zip(figure.subplots(1, 3), TITLES):
            lines = _draw(axes, results, name)
        # A leading space keeps Matplotlib from hiding names that start with an underscore.
        texts = [f" {text}" for text in names.texts]
        figure.legend(lines, texts, loc="outside upper left", ncols=2, prop={"family": names.fonts, "size": 8.5})
        return figure


def _page_figure(results: Sequence[RegionResult], name: str) -> Figure:
    with chart() as figure:
        _draw(figure.subplots(), results, name)
        return figure


def _draw(axes: Axes, results: Sequence[RegionResult], name: str) -> list[Line2D]:
    # A hierarchy's thresholds are strengths, but those of a list of segmentations only count them.
    tops = [float(result.thresholds[-1]) for result in results]
    unlike = max(tops) > 2 * min(tops)
    lines = []
    for position, result in enumerate(results):
        best, unit = getattr(result, name), tops[position] if unlike else 1
        lines += axes.plot(result.thresholds / unit, result.curve[name], **line_style(position))
        axes.plot(best.threshold / unit, best.ods, "o", markersize=5, **line_style(position))
    axes.set_xlabel("Threshold, over each side's highest" if unlike else "Threshold")
    axes.set(ylabel=_AXIS_LABELS[name], ylim=(0, None if name == "voi" else 1.02))
    return lines


def _worst(result: RegionResult) -> list[tuple[str, list[float]]]:
    """The images with the least covering: their three figures at its shared threshold, then their best covering."""
    at = int(result.curve["covering"].argmax())
    table = np.column_stack([*(result.per_image[name][:, at] for name in TITLES), result.per_image["covering"].max(1)])
    order = np.argsort(table[:, 0], kind="stable")[: _WORST_LISTED * (result.images > 1)]
    return [(result.names[image], table[image].tolist()) for image in order]
