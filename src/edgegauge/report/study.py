"""The report of `study`: the thesis's chapter 6 curves, which detector wins where, and the noises and filters."""

from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np
from markupsafe import Markup
from matplotlib.axes import Axes
from matplotlib.colors import to_rgba_array
from matplotlib.figure import Figure

from edgegauge.core.arrays import Array
from edgegauge.prediction.database import Database
from edgegauge.quality.weights import DEFAULT_WEIGHTS, Weights
from edgegauge.report.charts import COLOURS, chart, inline, line_style, log_x
from edgegauge.report.page import Files, render
from edgegauge.report.spectra import described, filter_charts, noise_chart, noise_name
from edgegauge.report.tables import table_files


class _Scores(NamedTuple):
    """(detector, blur, SNR, noise), with the detectors best first."""

    names: list[str]
    means: Array
    spreads: Array


class _Cut(NamedTuple):
    """A line through the grid: the axis that varies, and the index of its cells."""

    axis: str
    cells: tuple[Any, Any, Any]
    title: str


def study_files(database: Database, weights: Weights) -> Files:
    """The database itself, its page and its table."""
    standings, scores = database.standings(weights), _ranked(database, weights)
    page = render(
        "study.html",
        database=database,
        weights=weights,
        rows=standings,
        names=scores.names,
        curves=[(inline(_curves(database, scores, cut)), cut) for cut in _cuts(database)],
        winners=list(_winners(database, scores)) if len(scores.names) > 1 else [],
        noises=[(noise_chart(sigmas), described(sigmas)) for sigmas in database.noises],
        filters=filter_charts(database.filters),
    )
    table = table_files(database.summary_table().header, standings)
    return {"database.npz": database.to_bytes(), **table, "report.html": page}


def study_figure(database: Database) -> Figure:
    """Each detector's score against SNR, at one blur and noise."""
    scores, cut = _ranked(database, DEFAULT_WEIGHTS), _against_snr(database, _nearest(database.blurs, 2)[0])
    return _curves(database, scores, cut, legend=True)


def _ranked(database: Database, weights: Weights) -> _Scores:
    names = [name for name, _, _ in database.standings(weights)]
    order = list(map(database.detectors.index, names))
    return _Scores(names, *(figures[order] for figures in database.scores(weights)))


def _nearest(grid: tuple[float, ...], *wanted: float) -> list[int]:
    """The distinct grid points that lie nearest to the wanted values."""
    return sorted({int(np.argmin(abs(np.array(grid) - value))) for value in wanted})


def _against_snr(database: Database, blur: int) -> _Cut:
    return _Cut("SNR", np.s_[blur, :, 0], f"Blur {database.blurs[blur]:g}, noise {noise_name(database.noises[0])}")


def _cuts(database: Database) -> Iterator[_Cut]:
    """Up to three lines along each axis that has more than one point."""
    snrs, (middle,) = _nearest(database.snrs, 4, 8, 32), _nearest(database.blurs, 2)
    if len(database.snrs) > 1:
        yield from (_against_snr(database, blur) for blur in _nearest(database.blurs, 0, 2, 5))
    for snr in snrs if len(database.blurs) > 1 else ():
        yield _Cut("Blur", np.s_[:, snr, 0], f"SNR {database.snrs[snr]:.3g}, noise {noise_name(database.noises[0])}")
    for snr in snrs if len(database.noises) > 1 else ():
        yield _Cut("Noise", np.s_[middle, snr, :], f"Blur {database.blurs[middle]:g}, SNR {database.snrs[snr]:.3g}")


def _curves(database: Database, scores: _Scores, cut: _Cut, legend: bool = False) -> Figure:
    positions = {"SNR": database.snrs, "Blur": database.blurs, "Noise": range(len(database.noises))}[cut.axis]
    with chart(6.4, 3.6) if legend else chart() as figure:
        axes, lines = figure.subplots(), []
        for position, (means, spreads) in enumerate(zip(scores.means, scores.spreads)):
            mean, spread, style = means[cut.cells], spreads[cut.cells], line_style(position)
            lines += axes.plot(positions, mean, ".-", **{"linewidth": 1.4, "markersize": 4, **style})
            axes.fill_between(positions, mean - spread, mean + spread, color=style["color"], alpha=0.1, linewidth=0)
        lowest = min(float(scores.means.min()), 0) - 0.04
        axes.set(title=cut.title, ylabel="Quality score (EQS)", ylim=(lowest, 1.04))
        _label_x(axes, database, cut.axis)
        if legend:
            # Matplotlib hides a label that starts with an underscore.
            figure.legend(lines, [f" {name}" for name in scores.names[: len(COLOURS)]], loc="outside right upper")
    return figure


def _label_x(axes: Axes, database: Database, axis: str) -> None:
    axes.set_xlabel({"SNR": "SNR (edge height / noise)", "Blur": "Blur (px)", "Noise": "Noise"}[axis])
    if axis == "SNR":
        log_x(axes, base=2)
    elif axis == "Noise":
        names = list(map(noise_name, database.noises))
        axes.set_xticks(range(len(names)), names, rotation=60 * (sum(map(len, names)) > 30))


def _winners(database: Database, scores: _Scores) -> Iterator[tuple[Markup, str]]:
    palette = to_rgba_array([line_style(position)["color"] for position in range(len(scores.names))])
    for kind, sigmas in enumerate(database.noises):
        means = scores.means[..., kind]
        colours = palette[means.argmax(axis=0)]
        colours[..., 3] = np.clip(means.max(axis=0), 0.12, 1)
        with chart(height=2.7) as figure:
            axes = figure.subplots()
            axes.pcolormesh(*(np.arange(cells + 1) - 0.5 for cells in colours.shape[1::-1]), colours)
            for axis, grid in ((axes.xaxis, database.snrs), (axes.yaxis, database.blurs)):
                step = -(-len(grid) // 8)
                axis.set_ticks(range(0, len(grid), step), [f"{value:.3g}" for value in grid[::step]])
            axes.set(title=f"Noise {noise_name(sigmas)}", xlabel="SNR", ylabel="Blur (px)")
            axes.grid(False)
        yield inline(figure), noise_name(sigmas)
