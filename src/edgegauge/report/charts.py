"""The look that all charts share, and the precision-recall figure."""

import io
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import Any, NamedTuple

import matplotlib
import numpy as np
from cycler import cycler
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import LogLocator, NullFormatter, StrMethodFormatter

from edgegauge.core.arrays import Array
from edgegauge.report.page import data_address

COLOURS = ("#0b6bcb", "#e0761a", "#139a6b", "#c8379b", "#7a5cd6", "#a98a00", "#1aa3bd", "#b5402d", "#5c7a29", "#39424e")
MUTED = "#b9c0ca"
_STYLE: dict[Any, Any] = {
    "font.size": 9.5,
    "text.parse_math": False,
    "text.color": "#1d2530",
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.edgecolor": "#8a94a1",
    "axes.grid": True,
    "axes.axisbelow": True,
    "axes.titlesize": 10,
    "axes.titlelocation": "left",
    "axes.prop_cycle": cycler(color=COLOURS),
    "grid.color": "#e9ecf0",
    "xtick.color": "#566170",
    "ytick.color": "#566170",
    "legend.frameon": False,
    "legend.fontsize": 8.5,
    "lines.linewidth": 1.8,
    "svg.hashsalt": "edgegauge",
    "pdf.fonttype": 42,
}


class NamedCurve(NamedTuple):
    """One line of the precision-recall figure."""

    name: str
    recall: Array
    precision: Array
    ods: float


@contextmanager
def chart(width: float, height: float) -> Iterator[Figure]:
    """A figure in the house style. Draw it and save it inside the block."""
    with matplotlib.rc_context(_STYLE):
        yield Figure(figsize=(width, height), layout="constrained")


def saved(figure: Figure, kind: str) -> bytes:
    """The figure as "svg", "pdf" or "png", with no date in it."""
    buffer = io.BytesIO()
    figure.savefig(
        buffer, format=kind, dpi=160, metadata={"svg": {"Date": None}, "pdf": {"CreationDate": None}}.get(kind)
    )
    return buffer.getvalue()


def embedded(figure: Figure) -> str:
    """The figure as the source of an image."""
    return data_address(saved(figure, "svg"), "image/svg+xml")


def log_x(axes: Axes, base: int = 10) -> None:
    """A logarithmic x axis with plain numbers on it."""
    axes.set_xscale("log", base=base)
    low, high = axes.get_xlim()
    if base == 10 and high < 300 * low:
        axes.xaxis.set_major_locator(LogLocator(subs=(1, 2, 5) if high < 40 * low else (1, 3)))
    axes.xaxis.set_major_formatter(StrMethodFormatter("{x:g}"))
    axes.xaxis.set_minor_formatter(NullFormatter())


def line_style(position: int, coloured: int = len(COLOURS)) -> dict[str, Any]:
    """Colour for the first few lines, and grey behind them for the rest."""
    if position < coloured:
        return {"color": COLOURS[position], "zorder": 50 - position}
    return {"color": MUTED, "linewidth": 1, "zorder": 2}


def draw_precision_recall(axes: Axes, curves: Sequence[NamedCurve], coloured: int = len(COLOURS)) -> None:
    """Curves over lines of equal F, each with a dot at its best threshold."""
    for f in np.arange(1, 10) / 10:
        recall = np.linspace(f / (2 - f), 1, 80)
        axes.plot(recall, f * recall / (2 * recall - f), color="#cfe3d6", linewidth=0.8, zorder=1)
        axes.annotate(
            f"F={f:.1f}", (1, f / (2 - f)), (3, 0), textcoords="offset points", va="center", size=7, color="#6c9a7b"
        )
    handles = []
    for position, curve in enumerate(curves):
        shown = (curve.recall > 0) | (curve.precision > 0)
        recall, precision = curve.recall[shown], curve.precision[shown]
        best = [int(np.argmax(recall * precision / (recall + precision)))] if shown.any() else []
        style = line_style(position, coloured)
        handles += axes.plot(
            recall,
            precision,
            marker="o",
            markevery=best,
            markersize=5 if position < coloured else 2,
            clip_on=False,
            **style,
        )
    labels = [f"[{curve.ods:.3f}] {curve.name}" for curve in curves[:coloured]]
    axes.legend(
        handles[:coloured], labels, loc="lower left", title="[ODS]", alignment="left", frameon=True, edgecolor="none"
    ).set_zorder(60)
    axes.set(xlim=(0, 1), ylim=(0, 1), xlabel="Recall", ylabel="Precision", aspect="equal")
    axes.grid(False)
