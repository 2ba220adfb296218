"""The charts of `cues`: the paper's figures, drawn for the user's images. Each function draws one panel."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from matplotlib.axes import Axes

from edgegauge.report.charts import COLOURS, INK
from edgegauge.statistical.cue_information import FILTER_NAMES, CueInformation, where
from edgegauge.statistical.cue_study import CueStudy
from edgegauge.statistical.evidence import Information
from edgegauge.statistical.labels import ALL_WIDTHS, WIDTHS

_INFORMATION = "Chernoff information, nats"
_WIDTH = "Within w pixels of an edge"
_FACTORS = (1, 2, 4, 8, 16)
_MARKERS = ".x+12"


def draw_scales(axes: Axes, study: CueStudy, bands: str) -> None:
    """Each filter against scale: the paper's Figs. 1 and 4."""
    for (name, label), colour in zip(FILTER_NAMES.items(), COLOURS):
        cues = sorted(where(study.cues, filter=name, bands=bands), key=lambda cue: (len(cue.scales), cue.scales))
        for part, shown in ((cues[:-2], label), (cues[-2:], "_joint")):
            _line(axes, [_scales_text(cue.scales) for cue in part], part, shown, color=colour)
    axes.set(title=bands.capitalize(), xlabel="Scale in pixels, then several together")
    _information_axis(axes, study.cues)
    _legend(axes, 2)


def draw_cuts(axes: Axes, study: CueStudy) -> None:
    """Information against the number of decision cuts: Figs. 2 and 3."""
    for bands in study.bands:
        curve = where(study.cuts, bands=bands)
        _line(axes, [cue.cuts for cue in curve], curve, bands)
    axes.set(title="Decision cuts", xlabel="Number of cuts", xticks=(1, 4, 8, 12, 16, 20))
    _information_axis(axes, study.cuts)
    _legend(axes, 3)


def draw_rules(axes: Axes, study: CueStudy) -> None:
    """AND and OR beside a few cuts: Fig. 5."""
    ruled = [bands for bands in study.bands if where(study.rules, bands=bands)]
    for position, bands in enumerate(ruled):
        cues = [*where(study.rules, bands=bands), where(study.cuts, bands=bands)[:8][-1]]
        places = np.arange(3) + 0.36 * (position - (len(ruled) - 1) / 2)
        axes.bar(places, [cue.chernoff for cue in cues], 0.32, label=bands)
        axes.vlines(places, *zip(*(cue.interval for cue in cues)), color=INK, linewidth=1)
    axes.set_xticks(range(3), ("AND", "OR", "up to 8 cuts"))
    axes.set(title="AND and OR", xlabel="Way of joining the scales")
    _information_axis(axes, study.cuts)
    _legend(axes, 3)


def draw_roc(axes: Axes, study: CueStudy) -> None:
    """On against off an edge, for each set of bands."""
    for bands in study.bands:
        axes.plot(*study.gradient(bands, (1, 2, 4)).roc(), label=f"{bands}, scales 1,2,4")
    axes.plot(*study.gradient("grey", (1,)).roc(), "--", color=COLOURS[0], linewidth=1, label="grey, scale 1")
    _roc_axes(axes, "ROC of the gradient", 2)


def draw_localization(axes: Axes, study: CueStudy, bands: str) -> None:
    """Each scale against the width of "near an edge"."""
    for scale in study.settings["scales"]:
        _by_width(axes, where(study.localization, bands=bands, scales=(scale,)), f"scale {scale:g}", band=False)
    _by_width(axes, where(study.localization, bands=bands, scales=(1, 2, 4)), "1,2,4", color=INK)
    _width_axes(axes, bands.capitalize(), WIDTHS, study.localization, 4)


def draw_localization_roc(axes: Axes, study: CueStudy, bands: str) -> None:
    """Within against beyond each width, from the scales 1, 2 and 4 together."""
    for cue in (study.gradient(bands, (1, 2, 4), width) for width in WIDTHS):
        if cue.measurable:
            axes.plot(*cue.roc(), label=f"w = {cue.within_px}", linewidth=1.4)
    _roc_axes(axes, f"{bands.capitalize()}: ROC for each width", 3)


def draw_classes(axes: Axes, study: CueStudy, figure: str) -> None:
    """The "conditional_entropy" or the "balanced_accuracy" of the five classes of distance: Fig. 12."""
    for bands, colour in zip(study.bands, COLOURS):
        for joint in (False, True):
            if rows := [row for row in study.distance_classes if row.bands == bands and (len(row.scales) > 1) == joint]:
                places, label = [_scales_text(row.scales) for row in rows], "_joint" if joint else bands
                axes.plot(places, [getattr(row, figure) for row in rows], ".-", color=colour, label=label)
                _band(axes, places, [getattr(row, f"{figure}_interval") for row in rows], colour)
    title, label, guess = {
        "conditional_entropy": ("doubt left", "Conditional entropy, nats", study.distance_classes[0].prior_entropy),
        "balanced_accuracy": ("share classed rightly", "Balanced accuracy", 0.2),
    }[figure]
    axes.axhline(guess, color=INK, linestyle="--", linewidth=1, label="guessing")
    axes.set(title=f"Five classes: {title}", xlabel="Scale in pixels, then several together", ylabel=label)
    _legend(axes, 4)


def draw_decimation(axes: Axes, study: CueStudy) -> None:
    """Which blocks are edges, told from the decimated image and from the full one."""
    for factor, colour in zip(_FACTORS[1:], COLOURS[1:]):
        rows = [row for row in study.decimation if row.factor == factor]
        places = [f"{row.effective_scale:g}" for row in rows]
        _line(axes, places, [row.decimated for row in rows], f"by {factor}", color=colour)
        axes.plot(places, [row.full_size.chernoff for row in rows], "x--", color=colour, linewidth=0.8)
    axes.plot([], [], "x--", color=INK, linewidth=0.8, label="at full size")
    axes.set(title="Edges on the decimated grid", xlabel="Effective scale in pixels")
    _information_axis(axes, [row.decimated for row in study.decimation])
    _legend(axes, 3)


def draw_one_effective_scale(axes: Axes, study: CueStudy, scale: float) -> None:
    """Each decimation that gives one effective scale: a panel of Fig. 15."""
    alike = where(study.decimated_localization, effective_scale=scale)
    for factor, colour, marker in zip(_FACTORS, COLOURS, _MARKERS):
        if cues := where(alike, decimation=factor):
            # The curves lie on each other, so the first is wide and each has its own marks.
            style = {"linewidth": 4, "alpha": 0.45} if factor == 1 else {"linewidth": 1, "marker": marker}
            _by_width(axes, cues, _decimation_text(cues[0]), color=colour, band=factor == 1, **style)
    _width_axes(axes, f"Effective scale {scale:g}", ALL_WIDTHS, study.decimated_localization, 2)


def draw_pyramid(axes: Axes, study: CueStudy) -> None:
    """Each effective scale at its greatest decimation: Fig. 16."""
    for scale in effective_scales(study):
        alike = where(study.decimated_localization, effective_scale=scale)
        cues = where(alike, decimation=max(cue.decimation for cue in alike))
        _by_width(axes, cues, _decimation_text(cues[0]), band=False)
    _width_axes(axes, "Each level of the pyramid", ALL_WIDTHS, study.decimated_localization, 3)


def effective_scales(study: CueStudy) -> list[float]:
    """Those at which localization was measured, ascending."""
    return sorted({cue.effective_scale for cue in study.decimated_localization})


def _line(
    axes: Axes, places: Sequence[Any], cues: Sequence[Information], label: str, band: bool = True, **style: Any
) -> None:
    (line,) = axes.plot(places, [cue.chernoff for cue in cues], label=label, **{"marker": ".", **style})
    if band and cues:
        _band(axes, places, [cue.interval for cue in cues], line.get_color())


def _band(axes: Axes, places: Sequence[Any], intervals: Sequence[tuple[float, float]], colour: Any) -> None:
    low, high = zip(*intervals)
    axes.fill_between(places, low, high, color=colour, alpha=0.11, linewidth=0)


def _by_width(axes: Axes, cues: Sequence[CueInformation], label: str, **style: Any) -> None:
    cues = sorted((cue for cue in cues if cue.measurable), key=lambda cue: cue.within_px)
    _line(axes, [ALL_WIDTHS.index(cue.within_px) for cue in cues], cues, label, **style)


def _width_axes(axes: Axes, title: str, widths: Sequence[int], peers: Sequence[CueInformation], columns: int) -> None:
    axes.set_xticks(range(len(widths)), list(map(str, widths)))
    axes.set(title=title, xlabel=_WIDTH)
    _information_axis(axes, [cue for cue in peers if cue.measurable])
    _legend(axes, columns)


def _information_axis(axes: Axes, peers: Sequence[Information]) -> None:
    """Panels that are read side by side share one scale. A wild interval does not stretch it."""
    top = max((min(cue.interval[1], 1.5 * cue.chernoff) for cue in peers), default=0)
    axes.set(ylabel=_INFORMATION, ylim=(0, 1.05 * max(top, 0.01)))


def _roc_axes(axes: Axes, title: str, columns: int) -> None:
    axes.set(title=title, xlabel="False positive rate", ylabel="True positive rate", xlim=(0, 1), ylim=(0, 1.02))
    _legend(axes, columns)


def _legend(axes: Axes, columns: int) -> None:
    """Beneath the panel, where it covers no curve whatever the data."""
    axes.figure.legend(
        loc="outside lower center", ncols=columns, columnspacing=1.1, handlelength=1.5, handletextpad=0.5
    )


def _scales_text(scales: Sequence[float]) -> str:
    return ",".join(f"{scale:g}" for scale in scales)


def _decimation_text(cue: CueInformation) -> str:
    return f"{'full size' if cue.decimation == 1 else f'by {cue.decimation}'}, scale {cue.scales[0]:g}"
