"""The report of `cues`."""

from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np
from markupsafe import Markup
from matplotlib import colormaps
from matplotlib.colors import to_hex
from matplotlib.figure import Figure

from edgegauge.core.arrays import Array
from edgegauge.core.overlay import eight_bits
from edgegauge.report import cue_charts
from edgegauge.report.charts import PANEL, chart, inline
from edgegauge.report.page import Files, picture_address, render
from edgegauge.report.tables import table_files
from edgegauge.statistical.cue_study import CueStudy
from edgegauge.statistical.filters import decimated_truth
from edgegauge.statistical.sampling import markov_contour

_SAMPLE_SHAPE = (120, 180)
_LEGEND_INCHES = 0.4
_HEAT = colormaps["magma"]


class _Picture(NamedTuple):
    caption: str
    source: str
    #: For a heat map, the values at the two ends of its scale.
    ends: tuple[float, float] | None = None


def cues_files(study: CueStudy) -> Files:
    """The page, the ranked table and the table of cuts."""
    ranked: list[list[Any]] = [[cue.name, cue.chernoff, *cue.interval] for cue in (*study.cues, *study.own_cues)]
    # A threshold is text here, because three decimals would round a small one to nothing.
    cuts: list[list[Any]] = [
        [cut.bands, str(cut.number), cut.band, f"{cut.scale:g}", f"{cut.threshold:.3g}", cut.chernoff]
        for cut in study.cut_positions
    ]
    heat = ", ".join(to_hex(_HEAT(share)) for share in np.linspace(0, 1, 9))
    return {
        **table_files(["Cue", "Chernoff", "Low", "High"], ranked),
        **table_files(["Bands", "Cut", "Band", "Scale", "Threshold", "Chernoff"], cuts, stem="cuts"),
        "report.html": render("cues.html", study=study, charts=_charts(study), heat=heat, pictures=_pictures(study)),
    }


def cues_figure(study: CueStudy) -> Figure:
    """Each filter against scale, on the bands of the best cue."""
    return _panel(cue_charts.draw_scales, study, study.cues[0].bands)


def _panel(draw: Callable[..., None], *arguments: Any) -> Figure:
    with chart(PANEL[0], PANEL[1] + _LEGEND_INCHES) as figure:
        draw(figure.subplots(), *arguments)
        return figure


def _charts(study: CueStudy) -> dict[str, list[tuple[Markup, str]]]:
    """For each section, its drawings and what they show."""

    def drawn(draw: Callable[..., None], *arguments: Any) -> tuple[Markup, str]:
        figure = _panel(draw, study, *arguments)
        (axes,) = figure.axes
        return inline(figure), f"{axes.get_title('left')}. {axes.get_ylabel()} against: {axes.get_xlabel()}"

    return {
        "scales": [drawn(cue_charts.draw_scales, bands) for bands in study.bands],
        "combining": [drawn(draw) for draw in (cue_charts.draw_cuts, cue_charts.draw_rules, cue_charts.draw_roc)],
        "localization": [
            drawn(draw, bands)
            for draw in (cue_charts.draw_localization, cue_charts.draw_localization_roc)
            for bands in study.bands
        ],
        "classes": [drawn(cue_charts.draw_classes, figure) for figure in ("conditional_entropy", "balanced_accuracy")],
        "decimation": [drawn(cue_charts.draw_decimation)],
        "overlays": [drawn(cue_charts.draw_one_effective_scale, k) for k in cue_charts.effective_scales(study)[1:]],
        "pyramid": [drawn(cue_charts.draw_pyramid)],
    }


def _heat_map(caption: str, values: Array, top: float) -> _Picture:
    return _Picture(caption, picture_address(_HEAT(values / max(top, 1e-12), bytes=True)[..., :3]), (0, float(top)))


def _mask(caption: str, marked: Array) -> _Picture:
    return _Picture(caption, picture_address(marked * np.uint8(255)))


def _pictures(study: CueStudy) -> dict[str, list[_Picture]]:
    image, truth = study.example
    posterior, model = study.distance_model(image), study.response_model
    contour = max((markov_contour(_SAMPLE_SHAPE, seed=seed) for seed in range(8)), key=lambda drawn: drawn.sum())
    return {
        "posteriors": [
            _Picture("The first image", picture_address(eight_bits(image))),
            _heat_map("Chance of being on an edge", posterior[..., 0], posterior[..., 0].max()),
            _heat_map("Chance of being within 4 px of one", 1 - posterior[..., 4], 1),
        ],
        "truths": [_mask(f"Its truth, decimated by {k}", decimated_truth(truth, k)) for k in (2, 4, 8, 16)],
        "samples": [
            _mask("A random contour", contour),
            _heat_map("Gradients drawn for it", model.sample(contour), model.ends[-1]),
            _heat_map("Gradients drawn for the first image's truth", model.sample(truth), model.ends[-1]),
        ],
    }
