"""The chart of each kind of result, which `Result.figure` gives."""

from __future__ import annotations

import math
from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING, Any

import numpy as np
from matplotlib.figure import Figure

from edgegauge.core.errors import InputError
from edgegauge.core.results import Result
from edgegauge.quality.curve import Curve, best_position
from edgegauge.quality.weights import DEFAULT_WEIGHTS, INDEX_NAMES
from edgegauge.regions.result import TITLES
from edgegauge.report.charts import chart
from edgegauge.report.classes import classes_figure
from edgegauge.report.cues import cues_figure
from edgegauge.report.dot_charts import Dots, dots_figure
from edgegauge.report.lettering import labels
from edgegauge.report.precision_recall import NamedCurve, paper_figure
from edgegauge.report.regions import regions_figure
from edgegauge.report.score_charts import curve_figure
from edgegauge.report.study import study_figure
from edgegauge.scenes.imaging import scene

if TYPE_CHECKING:
    import edgegauge as eg

_SIDES = ("this result", "rival")
_SCORE = "Quality score (EQS)"
_SCENES_SHOWN = 12


def figure_of(result: Result) -> Figure:
    """A new figure in the house style, which belongs to no pyplot window."""
    # By name, so that drawing one result does not import the modules of all the others.
    for kind in type(result).__mro__:
        if kind.__name__ in CHARTS:
            return CHARTS[kind.__name__](result)
    raise InputError(f"there is no chart of a {type(result).__name__}")


def _sides(result: Any) -> list[Any]:
    return [result, *([result.against.rival] if result.against else [])]


def _curve(curve: Curve) -> Figure:
    return curve_figure(curve, float(curve.thresholds[best_position(curve.eqs)]))


def _quality(quality: eg.Quality) -> Figure:
    return curve_figure(quality.curve, quality.threshold)


def _ranking(ranking: eg.Ranking) -> Figure:
    figure, standings = ranking.rank_by, ranking.detectors
    dots = Dots("", [getattr(s, figure) for s in standings], [getattr(s, f"{figure}_interval") for s in standings])
    marks = {"chance": ranking.chance, "people": ranking.people} if figure == "eqs" else {}
    title = _SCORE if figure == "eqs" else "ODS"
    return dots_figure([s.name for s in standings], [dots], f"{title}, with its 95% interval", marks)


def _agreements(entries: Sequence[Any]) -> Figure:
    series = [
        Dots("consensus", [e.consensus for e in entries]),
        Dots("coherence", [e.kitchen_rosenfeld for e in entries]),
    ]
    return dots_figure([entry.name for entry in entries], series, "Agreement, which is not quality")


def _benchmark(result: eg.BenchResult) -> Figure:
    names = [getattr(result, "name", _SIDES[0]), _SIDES[1]]
    return paper_figure([NamedCurve.of(*side) for side in zip(names, _sides(result))], labels(names))


def _leads(tests: dict[str, Any]) -> Figure:
    dots = Dots("", [test.lead for test in tests.values()], [test.interval for test in tests.values()])
    return dots_figure(list(tests), [dots], "Lead over the rival, with its 95% interval", {"level": 0})


def _region_leads(rivalry: Any) -> Figure:
    tests = ((title, getattr(rivalry, name)) for name, title in TITLES.items())
    return _leads({f"{title} {scale.upper()}": test for title, pair in tests for scale, test in pair.items()})


def _tuning(tuning: eg.Tuning) -> Figure:
    names = ["threshold alone, held out", "tuned, held out", "tuned, on its own images"]
    dots = Dots("", [tuning.untuned, tuning.held_out, tuning.fitted])
    return dots_figure(names, [dots], _SCORE if tuning.objective == "eqs" else "ODS", {"": 0})


def _forecast(forecast: eg.Forecast) -> Figure:
    if not (entries := forecast.detectors):
        raise InputError("the image has no usable edge, so there is no forecast to draw")
    dots = Dots("", [e.eqs for e in entries], [(e.eqs - e.spread, e.eqs + e.spread) for e in entries])
    return dots_figure([e.name for e in entries], [dots], "Expected score, and its deviation between scenes")


def _fit(fit: eg.Fit) -> Figure:
    series = [Dots("fitted, with its 95% range", fit.weights, fit.intervals), Dots("default", DEFAULT_WEIGHTS)]
    return dots_figure(INDEX_NAMES, series, "Weight", {"": 0})


def _model(model: eg.Model) -> Figure:
    if "ods" not in model.held_out:
        raise InputError("this model holds no figures from held-out images, so there is nothing to draw")
    rows = model.summary_table().rows
    series = [Dots(str(name), [math.nan if one is None else float(one) for one in figures]) for name, *figures in rows]
    return dots_figure(["F", "EQS", "ODS"], series, "On images that training had not seen", {"": 0})


def _measures(measures: eg.Measures) -> Figure:
    known = {name: value for name, value in vars(measures).items() if math.isfinite(value)}
    return dots_figure([name.replace("_", " ") for name in known], [Dots("", list(known.values()))], "Value", {"": 0})


def _detection(detection: Any) -> Figure:
    with chart() as figure:
        axes = figure.subplots()
        axes.hist([100 * entry.marked for entry in detection.per_image], bins="sturges", rwidth=0.9)
        axes.set(xlabel="Pixels marked as edges (%)", ylabel="Images")
        axes.yaxis.get_major_locator().set_params(integer=True)  # type: ignore[call-arg]
        return figure


def _contour(contour: Any) -> Figure:
    with chart(4.6, 4.2) as figure:
        axes = figure.subplots()
        axes.plot(*np.vstack([contour.points, contour.points[: int(contour.closed)]]).T)
        axes.set(xlabel="x (px)", ylabel="y (px)", aspect="equal", adjustable="datalim")
        axes.invert_yaxis()
        return figure


def _synthesis(synthesis: Any) -> Figure:
    recipes = list(synthesis.scenes.values())
    shown = recipes[:: math.ceil(len(recipes) / _SCENES_SHOWN)]
    columns = min(len(shown), 4)
    rows = math.ceil(len(shown) / columns)
    with chart(1.9 * columns, 2.15 * rows) as figure:
        for number, recipe in enumerate(shown, 1):
            axes = figure.add_subplot(rows, columns, number)
            axes.imshow(scene(**recipe).image, cmap="gray")
            axes.set_title(f"{recipe['shape']}\nblur {recipe['blur']:g}, SNR {recipe['snr']:g}", size=8.5)
            axes.set_axis_off()
        return figure


CHARTS: dict[str, Callable[[Any], Figure]] = {
    "Curve": _curve,
    "Quality": _quality,
    "Standing": lambda standing: _quality(standing.quality),
    "Ranking": _ranking,
    "Agreement": lambda agreement: _agreements([agreement]),
    "Consensus": lambda consensus: _agreements(consensus.detectors),
    "BenchResult": _benchmark,
    "Rivalry": lambda rivalry: _leads({"ODS": rivalry.ods, "OIS": rivalry.ois, "AP": rivalry.ap}),
    "ClassBenchResult": lambda result: classes_figure(_sides(result), labels(_SIDES)),
    "ClassRivalry": lambda rivalry: _leads({**rivalry.classes, "MF": rivalry.mf}),
    "RegionResult": lambda result: regions_figure(_sides(result), labels(_SIDES[: len(_sides(result))])),
    "RegionRivalry": _region_leads,
    "Tuning": _tuning,
    "Forecast": _forecast,
    "Database": study_figure,
    "Fit": _fit,
    "CueStudy": cues_figure,
    "Model": _model,
    "Measures": _measures,
    "Coherence": lambda coherence: _measures(coherence.measures),
    "Detection": _detection,
    "Contour": _contour,
    "Synthesis": _synthesis,
}
