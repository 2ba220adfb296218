"""The precision-recall figure."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from matplotlib.axes import Axes

from edgegauge.core.arrays import Array
from edgegauge.report.charts import COLOURS, line_style


class NamedCurve(NamedTuple):
    """One line of the precision-recall figure."""

    name: str
    recall: Array
    precision: Array
    ods: float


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
