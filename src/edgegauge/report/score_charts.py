"""Charts of the quality score against the threshold."""

from collections.abc import Iterator, Sequence

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.lines import Line2D

from edgegauge.core.arrays import Array
from edgegauge.quality.curve import Curve
from edgegauge.quality.pooling import Quality
from edgegauge.quality.weights import INDEX_NAMES
from edgegauge.report.charts import COLOURS, INK, SOFT, chart, line_style, log_x

_LINES = [*INDEX_NAMES[:5], "−noisiness", "guard", "EQS"]
_STYLES: list[dict] = [{"color": colour, "linewidth": 1.1} for colour in COLOURS[:6]]
_STYLES += [{"color": SOFT, "linewidth": 1.1, "linestyle": "--"}, {"color": INK, "linewidth": 2.4}]
_MULTIPLES = {0.25: "¼", 0.5: "½", 1: "1", 2: "2", 4: "4"}


def curve_figure(curve: Curve, threshold: float) -> Figure:
    """The indices, the guard and the score, with a dot at one threshold."""
    with chart(6.6, 3.8) as figure:
        axes = figure.subplots()
        lines = _empty_lines(axes)
        _fill(lines, curve, threshold, unit=1)
        low, high = max(curve.thresholds[0], threshold / 30), min(curve.thresholds[-1], threshold * 30)
        axes.set(xlim=(min(low, threshold / 1.5), max(high, threshold * 1.5)), xlabel="Threshold")
        axes.set(ylim=(_floor([curve]), 1.03), ylabel="Score and indices")
        log_x(axes)
        axes.legend(lines[:-1], _LINES, loc="upper left", bbox_to_anchor=(1, 1))
        return figure


def index_figures(qualities: Sequence[Quality]) -> Iterator[Figure]:
    """The same for a page, on common axes. Making a figure costs more than saving it, so one is refilled each time."""
    with chart(4.2, 2.6, by_hand=True) as figure:
        axes = _relative_axes(figure, (0.1, 0.185, 0.88, 0.8))
        axes.set(ylim=(_floor([quality.curve for quality in qualities]), 1.03), yticks=(0, 0.5, 1))
        lines = _empty_lines(axes)
    for quality in qualities:
        _fill(lines, quality.curve, quality.threshold, unit=quality.threshold)
        yield figure


def scores_figure(qualities: Sequence[Quality], coloured: int) -> Figure:
    """Each detector's score round its own best threshold, so that detectors of any scale line up."""
    with chart(4.6, 4.15, by_hand=True) as figure:
        axes = _relative_axes(figure, (0.15, 0.115, 0.83, 0.865))
        for position, quality in enumerate(qualities):
            style = line_style(position, coloured)
            if has_curve(quality):
                axes.plot(quality.curve.thresholds / quality.threshold, quality.curve.eqs, **style)
            axes.plot(1, quality.eqs, "o", markersize=5 if position < coloured else 2.8, **style)
        axes.set_ylabel("Quality score (EQS)")
        return figure


def has_curve(quality: Quality) -> bool:
    """False for binary maps, whose only other threshold detects nothing."""
    return len(quality.curve.thresholds) > 2


def _relative_axes(figure: Figure, place: tuple[float, float, float, float]) -> Axes:
    axes = figure.add_axes(place)
    axes.set_xscale("log", base=2)
    axes.set(xlim=(0.22, 4.5), xlabel="Threshold, as a multiple of the best")
    axes.set_xticks(list(_MULTIPLES), _MULTIPLES.values())
    return axes


def _empty_lines(axes: Axes) -> list[Line2D]:
    return [*(axes.plot([], [], **style)[0] for style in _STYLES), *axes.plot([], [], "o", color=INK)]


def _fill(lines: Sequence[Line2D], curve: Curve, threshold: float, unit: float) -> None:
    rows: Array = np.vstack([abs(curve.indices), curve.guard, curve.eqs])
    for line, values in zip(lines, rows):
        line.set_data(curve.thresholds / unit, values)
    lines[-1].set_data([threshold / unit], [np.interp(threshold, curve.thresholds, curve.eqs)])


def _floor(curves: Sequence[Curve]) -> float:
    return min([0, *(float(curve.eqs.min()) for curve in curves)]) - 0.03
