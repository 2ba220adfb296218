"""A chart with one row for each name, and a dot with its interval for each figure."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np
from matplotlib.figure import Figure

from edgegauge.report.charts import COLOURS, SOFT, chart
from edgegauge.report.lettering import labels


class Dots(NamedTuple):
    """One figure for each row. A label is needed only where there are several series."""

    label: str
    values: Sequence[float]
    intervals: Sequence[tuple[float, float]] = ()


def dots_figure(
    names: Sequence[str], series: Sequence[Dots], title: str, marks: Mapping[str, float | None] | None = None
) -> Figure:
    """The first name is on top. `marks` are upright lines, by their labels."""
    rows, lettering = np.arange(len(names)), labels(names)
    lines = max((text.count("\n") + 1 for text in lettering.texts), default=1)
    row_inches = 0.1 + 0.15 * max(lines, len(series))
    with chart(6.6, 1.1 + 0.2 * len(series) + row_inches * len(names)) as figure:
        axes = figure.subplots()
        for position, (dots, colour) in enumerate(zip(series, COLOURS)):
            heights = rows + 0.3 * (position - (len(series) - 1) / 2)
            for height, ends in zip(heights, dots.intervals):
                axes.plot(ends, [height] * 2, color=colour, alpha=0.35, linewidth=3.5)
            axes.plot(dots.values, heights, "o", color=colour, markersize=6, label=dots.label)
        for label, value in (marks or {}).items():
            if value is not None:
                axes.axvline(value, color=SOFT, linewidth=0.9, linestyle="--" if label else "-")
                axes.text(value, 1.005, label, transform=axes.get_xaxis_transform(), ha="center", va="bottom")
        axes.set_yticks(rows, lettering.texts, family=lettering.fonts)
        axes.set(ylim=(len(names) - 0.4, -0.6), xlabel=title)
        if len(series) > 1:
            figure.legend(loc="outside upper right", ncols=len(series))
        return figure
