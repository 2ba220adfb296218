"""The precision-recall figure."""

import math
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.path import Path

from edgegauge.boundary.curves import PublishedCurve
from edgegauge.boundary.result import BenchResult
from edgegauge.core.arrays import Array
from edgegauge.report.charts import COLOURS, GRID, SOFT, chart, line_style
from edgegauge.report.lettering import Labels

# The paper's figure, in inches: the side of the axes, and the margins left, right, below and above them.
_SIDE, _LEFT, _RIGHT, _BELOW, _ABOVE = 4.3, 0.62, 0.5, 0.52, 0.14
_LEGEND_LINES = 24
_DASHES = ("-", "--", ":", "-.", (0, (6, 1, 1, 1, 1, 1)), (0, (8, 3)))


class NamedCurve(NamedTuple):
    """One line of the figure. `best` is the reported recall and precision, whose F is `ods`."""

    name: str
    recall: Array
    precision: Array
    best: tuple[float, float]
    ods: float

    @classmethod
    def of(cls, name: str, result: BenchResult) -> "NamedCurve":
        """A result's curve."""
        curve = result.curve
        return cls(name, curve["recall"], curve["precision"], (result.recall, result.precision), result.ods)

    @classmethod
    def published(cls, curve: PublishedCurve) -> "NamedCurve":
        """A curve from a file."""
        return cls(curve.name, curve.recall, curve.precision, (curve.best.recall, curve.best.precision), curve.best.f)


def draw_equal_f(axes: Axes, labelled: bool = True) -> None:
    """The empty frame, with its lines of equal F."""
    for f in np.arange(1, 10) / 10:
        recall = np.linspace(f / (2 - f), 1, 60)
        axes.plot(recall, f * recall / (2 * recall - f), color=GRID, linewidth=0.9, zorder=1)
        if labelled:
            axes.text(1.01, f / (2 - f), f"F={f:.1f}", va="center", size=7, color=SOFT)
    axes.set(xlim=(0, 1), ylim=(0, 1), xlabel="Recall", ylabel="Precision", aspect="equal")
    axes.grid(False)


def draw_curve(axes: Axes, curve: NamedCurve, style: dict[str, Any]) -> Line2D:
    """A curve with a dot at its reported point. Returns the line."""
    detecting = (curve.recall > 0) | (curve.precision > 0)
    (line,) = axes.plot(curve.recall[detecting], curve.precision[detecting], clip_on=False, **style)
    size = 2.8 * line.get_linewidth()
    axes.plot(*curve.best, "o", markersize=size, color=line.get_color(), zorder=line.zorder, clip_on=False)
    return line


def page_figure(curves: Sequence[NamedCurve], coloured: int = len(COLOURS)) -> Figure:
    """The figure for a page, which gives the key itself."""
    with chart(4.6, 4.15, by_hand=True) as figure:
        axes = figure.add_axes((0.12, 0.115, 0.78, 0.865))
        draw_equal_f(axes)
        for position, curve in enumerate(curves):
            draw_curve(axes, curve, line_style(position, coloured))
        return figure


def paper_figure(curves: Sequence[NamedCurve], names: Labels) -> Figure:
    """The figure with its legend, best first: in a corner that the curves leave free, or else beside them."""
    width, height = _LEFT + _SIDE + _RIGHT, _BELOW + _SIDE + _ABOVE
    with chart(width, height, by_hand=True) as figure:
        axes = figure.add_axes((_LEFT / width, _BELOW / height, _SIDE / width, _SIDE / height))
        draw_equal_f(axes)
        lines = [draw_curve(axes, curve, _paper_style(at, len(curves))) for at, curve in enumerate(curves)]
        order = sorted(range(len(curves)), key=lambda at: -curves[at].ods)
        texts = [f"[F={curves[at].ods:.3f}] {names.texts[at]}" for at in order]
        entries = ([lines[at] for at in order], texts)
        options: dict[str, Any] = {"prop": {"family": names.fonts, "size": 8.5}, "labelspacing": 0.35}
        for corner in ("lower left", "upper right"):
            legend = axes.legend(*entries, loc=corner, frameon=True, framealpha=0.9, **options)
            box = legend.get_window_extent().transformed(axes.transData.inverted())
            covers = any(box.contains(*curve.best) for curve in curves) or any(
                Path(line.get_xydata()).intersects_bbox(box, filled=False) for line in lines
            )
            if max(box.width, box.height) < 0.95 and not covers:
                return figure
        columns = math.ceil(sum(text.count("\n") + 1 for text in texts) / _LEGEND_LINES)
        legend = axes.legend(*entries, loc="upper left", bbox_to_anchor=(1.11, 1.02), ncols=columns, **options)
        across, down = np.divide(legend.get_window_extent().size, figure.dpi)
        width, height = width + across + 0.1, max(height, down + 0.3)
        figure.set_size_inches(width, height)
        axes.set_position((_LEFT / width, 1 - (_ABOVE + _SIDE) / height, _SIDE / width, _SIDE / height))
        return figure


def _paper_style(position: int, count: int) -> dict[str, Any]:
    """No two of the first sixty are alike. In a crowd, the first stands out."""
    turn, colour = divmod(position, len(COLOURS))
    width = 1.8 if count <= 6 else 1.1 if position else 2.4
    style = {"color": COLOURS[colour], "linestyle": _DASHES[turn % len(_DASHES)], "linewidth": width}
    return {**style, "zorder": 2 + 1 / (1 + position)}
