"""The report of `compare`."""

from pathlib import Path

import numpy as np
from matplotlib.axes import Axes

from edgegauge.comparison.ranking import Ranking, Standing
from edgegauge.core.files import write_whole
from edgegauge.quality.weights import INDEX_LETTERS, INDEX_NAMES
from edgegauge.report.charts import COLOURS, chart, embedded, line_style, log_x
from edgegauge.report.page import render
from edgegauge.report.precision_recall import NamedCurve, draw_precision_recall
from edgegauge.report.tables import write_tables

_COLOURED = 6


def write_comparison(ranking: Ranking, out: Path) -> Path:
    """Write `report.html` and the tables."""
    standings = ranking.detectors
    header = ["Detector", "EQS", *INDEX_LETTERS, "ODS", "OIS", "AP"]
    rows = [[s.name, s.eqs, *(getattr(s, index) for index in INDEX_NAMES), s.ods, s.ois, s.ap] for s in standings]
    write_tables(out, header, rows)
    page = render(
        "compare.html",
        ranking=ranking,
        index_names=INDEX_NAMES,
        overview=_overview(ranking),
        curves=[_indices_chart(standing) for standing in standings],
        scales={figure: _bar_scale(ranking, figure) for figure in ("eqs", "ods")},
        advantage=_advantage(ranking),
    )
    return write_whole(out / "report.html", page)


def _bar_scale(ranking: Ranking, figure: str) -> tuple[float, float]:
    """The low end and the span of the interval bars."""
    ends = [end for s in ranking.detectors for end in (getattr(s, figure), *getattr(s, f"{figure}_interval"))]
    low, high = np.nanmin(ends), np.nanmax(ends)
    return float(low), float(high - low) or 1.0


def _advantage(ranking: Ranking) -> str | None:
    """The index that gives the winner most over the runner-up."""
    if len(ranking.detectors) < 2 or ranking.rank_by != "eqs":
        return None
    first, second = (np.array([getattr(s, index) for index in INDEX_NAMES]) for s in ranking.detectors[:2])
    gains = np.nan_to_num((first - second) * ranking.settings.weights)
    return INDEX_NAMES[int(gains.argmax())] if gains.max() > 0 else None


def _threshold_axis(axes: Axes, thresholds: list[float], reach: float) -> None:
    axes.set(xlim=(min(thresholds) / reach, max(thresholds) * reach), xlabel="Threshold")
    log_x(axes)


def _overview(ranking: Ranking) -> str:
    with chart(11, 4.7) as figure:
        scores, boundaries = figure.subplots(1, 2, width_ratios=(1.3, 1))
        handles = []
        for position, standing in enumerate(ranking.detectors):
            curve, style = standing.quality.curve, line_style(position, _COLOURED)
            handles += scores.plot(curve.thresholds, curve.eqs, **style)
            scores.plot(standing.threshold, standing.eqs, "o", markersize=5 if position < _COLOURED else 2, **style)
        _threshold_axis(scores, [standing.threshold for standing in ranking.detectors], 5)
        scores.set(ylabel="Quality score (EQS)", title="Score against threshold")
        # A leading space keeps Matplotlib from hiding names that start with an underscore.
        legend = scores.legend(
            handles[:_COLOURED],
            [f" {s.name}" for s in ranking.detectors[:_COLOURED]],
            loc="best",
            frameon=True,
            edgecolor="none",
        )
        legend.set_zorder(60)
        curves = [
            NamedCurve(s.name, s.bench.curve["recall"], s.bench.curve["precision"], s.ods) for s in ranking.detectors
        ]
        draw_precision_recall(boundaries, curves, _COLOURED)
        boundaries.set_title("Precision and recall")
        return embedded(figure)


def _indices_chart(standing: Standing) -> str:
    curve = standing.quality.curve
    with chart(4.2, 3.1) as figure:
        figure.set_layout_engine("none")  # there is one of these for each detector, and fitting a layout is slow
        axes = figure.add_axes((0.12, 0.15, 0.85, 0.74))
        for values, letter, colour in zip(curve.indices, INDEX_LETTERS, COLOURS):
            axes.plot(curve.thresholds, abs(values), color=colour, linewidth=1.1, label=letter.replace("N", "−N"))
        axes.plot(curve.thresholds, curve.eqs, color="#1d2530", linewidth=2.4, label="EQS")
        axes.plot(standing.threshold, standing.eqs, "o", color="#1d2530")
        axes.set_ylim(-0.35, 1.03)
        _threshold_axis(axes, [standing.threshold], 6)
        axes.legend(
            loc="lower center", bbox_to_anchor=(0.48, 1), ncols=7, handlelength=1, columnspacing=0.9, handletextpad=0.4
        )
        return embedded(figure)
