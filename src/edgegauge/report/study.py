"""The report of `study`: the thesis's chapter 6 curves, and which detector wins where."""

from pathlib import Path
from typing import Any

import numpy as np
from matplotlib import colormaps
from matplotlib.colors import to_rgba_array
from matplotlib.figure import Figure
from matplotlib.patches import Patch

from edgegauge.core.arrays import Array
from edgegauge.core.files import write_whole
from edgegauge.prediction.database import Database
from edgegauge.quality.weights import Weights
from edgegauge.report.charts import COLOURS, chart, embedded, log_x
from edgegauge.report.page import render
from edgegauge.scenes.imaging import NOISE_TYPES

_COLOURS = (*COLOURS, *colormaps["tab20"](range(1, 20, 2)))
_TYPE_OF = {sigmas: number for number, sigmas in NOISE_TYPES.items()}


def write_study(database: Database, out: Path, weights: Weights) -> Path:
    """Write `report.html`."""
    scores, spreads = database.scores(weights)
    means = scores.mean(axis=(1, 2, 3))
    order = np.argsort(-means, kind="stable")
    scores, spreads, names = scores[order], spreads[order], [database.detectors[position] for position in order]
    wins = np.bincount(scores.argmax(axis=0).ravel(), minlength=len(names)) / scores[0].size
    page = render(
        "study.html",
        database=database,
        weights=weights,
        rows=list(zip(names, means[order].tolist(), wins.tolist())),
        curves=_curves(database, names, scores, spreads),
        winners=_winners(database, names, scores),
    )
    return write_whole(out / "report.html", page)


def _colour(position: int) -> Any:
    return _COLOURS[position % len(_COLOURS)]


def _noise_name(sigmas: tuple[float, float]) -> str:
    return str(_TYPE_OF.get(sigmas, f"{sigmas[0]:g},{sigmas[1]:g}"))


def _nearest(grid: tuple[float, ...], wanted: tuple[float, ...]) -> list[int]:
    return [int(np.argmin(abs(np.array(grid) - value))) for value in wanted]


def _legend(figure: Figure, names: list[str], shown: Array) -> None:
    handles = [Patch(color=_colour(position)) for position in shown]
    figure.legend(handles, [f" {names[position]}" for position in shown], loc="outside upper center", ncols=6)


def _curves(database: Database, names: list[str], scores: Array, spreads: Array) -> str:
    blurs, snrs = _nearest(database.blurs, (0, 2, 5)), _nearest(database.snrs, (4, 8, 32))
    noise, everything = f"noise {_noise_name(database.noises[0])}", slice(None)
    panels: list[Any] = [
        ("SNR", database.snrs, (blur, everything, 0), f"blur {database.blurs[blur]:g}, {noise}") for blur in blurs
    ]
    panels += [("Blur", database.blurs, (everything, snr, 0), f"SNR {database.snrs[snr]:.3g}, {noise}") for snr in snrs]
    kinds = tuple(range(len(database.noises)))
    panels += [
        (
            "Noise type",
            kinds,
            (blurs[1], snr, everything),
            f"blur {database.blurs[blurs[1]]:g}, SNR {database.snrs[snr]:.3g}",
        )
        for snr in snrs
    ]
    with chart(11, 9.6) as figure:
        for axes, (label, positions, cut, title) in zip(figure.subplots(3, 3, sharey=True).flat, panels):
            for detector in range(len(names)):
                mean, spread = scores[detector][cut], spreads[detector][cut]
                axes.plot(
                    positions, mean, ".-", color=_colour(detector), linewidth=1.4, markersize=3, zorder=50 - detector
                )
                axes.fill_between(
                    positions, mean - spread, mean + spread, color=_colour(detector), alpha=0.1, linewidth=0
                )
            axes.set(xlabel=label, title=title, ylim=(-0.35, 1.04))
            if label == "SNR":
                log_x(axes, base=2)
            elif label != "Blur":
                axes.set_xticks(kinds, map(_noise_name, database.noises), size=7.5)
        figure.supylabel("Quality score (EQS)", size=10)
        _legend(figure, names, np.arange(len(names)))
        return embedded(figure)


def _winners(database: Database, names: list[str], scores: Array) -> str:
    winners, columns = scores.argmax(axis=0), min(5, len(database.noises))
    rows = -(-len(database.noises) // columns)
    palette = to_rgba_array([_colour(position) for position in range(len(names))])
    with chart(11, 0.6 + 2.3 * rows) as figure:
        panels = figure.subplots(rows, columns, sharex=True, sharey=True, squeeze=False).ravel()
        for kind, (axes, sigmas) in enumerate(zip(panels, database.noises)):
            colours = palette[winners[..., kind]]
            colours[..., 3] = np.clip(scores[..., kind].max(axis=0), 0.12, 1)
            axes.imshow(colours, origin="lower", aspect="auto", interpolation="none")
            for axis, grid in ((axes.xaxis, database.snrs), (axes.yaxis, database.blurs)):
                step = -(-len(grid) // 4)
                axis.set_ticks(range(0, len(grid), step), [f"{value:.3g}" for value in grid[::step]])
            axes.set_title(f"Noise {_noise_name(sigmas)}")
            axes.grid(False)
        for axes in panels[len(database.noises) :]:
            axes.set_visible(False)
        figure.supxlabel("SNR", size=10)
        figure.supylabel("Blur", size=10)
        _legend(figure, names, np.unique(winners))
        return embedded(figure)
