"""The report of `cues`: the paper's figures, drawn for the user's images."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np
from matplotlib import colormaps
from matplotlib.axes import Axes

from edgegauge.core.arrays import Array
from edgegauge.core.files import write_whole
from edgegauge.report.charts import COLOURS, chart, embedded
from edgegauge.report.page import picture_address, render
from edgegauge.report.tables import write_tables
from edgegauge.statistical.cue_study import CueStudy, Finding, where
from edgegauge.statistical.filters import FILTERS, decimated_truth
from edgegauge.statistical.labels import WIDTHS
from edgegauge.statistical.sampling import markov_contour

_INFORMATION = "Chernoff information"
_SAMPLE_SHAPE = (120, 180)


def write_cues(study: CueStudy, out: Path) -> Path:
    """Write `report.html` and the ranked table."""
    rows: list[list[Any]] = [[cue.name, cue.chernoff, *cue.interval] for cue in (*study.cues, *study.own_cues)]
    write_tables(out, ["Cue", "Chernoff", "Low", "High"], rows)
    charts = {draw.__name__[1:]: draw(study) for draw in (_scales, _combining, _localization, _decimation)}
    return write_whole(out / "report.html", render("cues.html", study=study, charts=charts, **_pictures(study)))


def _line(axes: Axes, positions: Sequence[Any], findings: Sequence[Any], label: str, **style: Any) -> None:
    (line,) = axes.plot(positions, [finding.chernoff for finding in findings], ".-", label=label, **style)
    low, high = zip(*(finding.interval for finding in findings))
    axes.fill_between(positions, low, high, color=line.get_color(), alpha=0.12, linewidth=0)


def _ordered(findings: Sequence[Finding]) -> list[Finding]:
    return sorted(findings, key=lambda finding: (len(finding.scales), finding.scales, finding.within_px))


def _scales_text(scales: Sequence[float]) -> str:
    return ",".join(f"{scale:g}" for scale in scales)


def _scales(study: CueStudy) -> str:
    with chart(11, 3.6) as figure:
        panels = figure.subplots(1, len(study.bands), sharey=True, squeeze=False)[0]
        for axes, bands in zip(panels, study.bands):
            for name, colour in zip(FILTERS, COLOURS):
                findings = _ordered(where(study.cues, filter=name, bands=bands))
                for part, label in ((findings[:-2], name), (findings[-2:], "_joint")):
                    _line(axes, [_scales_text(finding.scales) for finding in part], part, label, color=colour)
            axes.set(title=bands.capitalize(), xlabel="Scale, then several together")
        panels[0].set(ylabel=_INFORMATION, ylim=0)
        panels[-1].legend(loc="upper left", bbox_to_anchor=(1, 1))
        return embedded(figure)


def _combining(study: CueStudy) -> str:
    with chart(11, 3.6) as figure:
        cuts, rules, rates = figure.subplots(1, 3)
        for bands, colour in zip(study.bands, COLOURS):
            curve = where(study.cuts, bands=bands)
            _line(cuts, [finding.cuts for finding in curve], curve, bands)
            joint = study.gradient(bands, (1, 2, 4))
            rates.plot(*joint.roc(), label=f"{bands}, scales 1,2,4")
            for finding in (
                [*where(study.rules, bands=bands), *curve[:8][-1:]] if where(study.rules, bands=bands) else ()
            ):
                rule = f"{finding.cuts} cuts" if finding.cuts else finding.rule.upper()
                label = f"{bands.replace('chrominance', 'chroma')}\n{rule}"
                rules.bar(label, finding.chernoff, color=colour, alpha=0.9 if finding.cuts else 0.5)
                rules.plot([label] * 2, finding.interval, color="#1d2530", linewidth=1)
        rates.plot(*study.gradient("grey", (1,)).roc(), "--", color=COLOURS[0], linewidth=1, label="grey, scale 1")
        cuts.set(title="Decision cuts", xlabel="Cuts", ylabel=_INFORMATION, ylim=0, xticks=(1, 4, 8, 12, 16, 20))
        rules.tick_params("x", labelsize=7.5)
        rules.set(title="AND and OR", ylim=cuts.get_ylim())
        rates.set(title="ROC of the gradient", xlabel="False positive rate", ylabel="True positive rate")
        cuts.legend(loc="lower right")
        rates.legend(loc="lower right")
        return embedded(figure)


def _localization(study: CueStudy) -> str:
    with chart(11, 6.6) as figure:
        upper, lower = figure.subfigures(2, 1, squeeze=False, height_ratios=(1.25, 1))[:, 0]
        panels = upper.subplots(1, len(study.bands), sharey=True, squeeze=False)[0]
        for axes, bands in zip(panels, study.bands):
            for scales in [*((scale,) for scale in study.settings["scales"]), (1, 2, 4)]:
                findings = _ordered(where(study.localization, bands=bands, scales=scales))
                _line(
                    axes,
                    list(map(str, WIDTHS)),
                    findings,
                    _scales_text(scales),
                    **({"color": "#1d2530"} if len(scales) > 1 else {}),
                )
            axes.set(title=bands.capitalize(), xlabel="Within w pixels of an edge")
        panels[0].set(ylabel=_INFORMATION, ylim=0)
        panels[-1].legend(title="Scales", loc="upper left", bbox_to_anchor=(1, 1))
        entropy, accuracy = lower.subplots(1, 2)
        for bands, colour in zip(study.bands, COLOURS):
            rows = [row for row in study.distance_classes if row.bands == bands]
            labels = [_scales_text(row.scales) for row in rows]
            for axes, name in ((entropy, "conditional_entropy"), (accuracy, "balanced_accuracy")):
                axes.plot(labels, [getattr(row, name) for row in rows], ".-", color=colour, label=bands)
                axes.fill_between(
                    labels,
                    *zip(*(getattr(row, f"{name}_interval") for row in rows)),
                    color=colour,
                    alpha=0.1,
                    linewidth=0,
                )
        entropy.axhline(
            study.distance_classes[0].prior_entropy, color="#1d2530", linestyle="--", linewidth=1, label="prior"
        )
        accuracy.axhline(0.2, color="#1d2530", linestyle="--", linewidth=1, label="chance")
        for axes, title in (
            (entropy, "Five classes: conditional entropy"),
            (accuracy, "Five classes: balanced accuracy"),
        ):
            axes.set(title=title, xlabel="Scales")
        accuracy.legend([*accuracy.lines], [*study.bands, "guessing"], loc="upper left", bbox_to_anchor=(1, 1))
        return embedded(figure)


def _decimation(study: CueStudy) -> str:
    with chart(5.4, 3.6) as figure:
        axes = figure.subplots()
        for factor, colour in zip((2, 4, 8), COLOURS):
            rows = [row for row in study.decimation if row.factor == factor]
            positions = [np.log2(row.effective_scale) for row in rows]
            _line(axes, positions, [row.decimated for row in rows], f"decimated by {factor}", color=colour)
            axes.plot(positions, [row.full_size.chernoff for row in rows], "x--", color=colour, linewidth=1)
        axes.set_xticks((1, 2, 3, 4), ("2", "4", "8", "16"))
        axes.set(xlabel="Effective scale (dashed: filtered at full size)", ylabel=_INFORMATION, ylim=0)
        axes.legend(loc="lower left")
        return embedded(figure)


def _shaded(values: Array, top: float) -> str:
    return picture_address(colormaps["magma"](values / max(top, 1e-12), bytes=True)[..., :3])


def _pictures(study: CueStudy) -> dict[str, Any]:
    image, truth = study.example
    posterior, model = study.distance_model(image), study.response_model
    contour = max((markov_contour(_SAMPLE_SHAPE, seed=seed) for seed in range(8)), key=lambda drawn: drawn.sum())
    return {
        "posteriors": {
            "The first image": picture_address((image.clip(0, 1) * 255).astype(np.uint8)),
            "Chance of being on an edge": _shaded(posterior[..., 0], posterior[..., 0].max()),
            "Chance of being within 4 px": _shaded(1 - posterior[..., 4], 1),
        },
        "truths": {
            f"Truth, decimated by {k}": picture_address(decimated_truth(truth, k) * np.uint8(255)) for k in (2, 4, 8)
        },
        "samples": {
            "A contour from the Markov prior": picture_address(contour * np.uint8(255)),
            "Responses drawn for it": _shaded(model.sample(contour), model.ends[-1]),
            "Responses drawn for the first image's truth": _shaded(model.sample(truth), model.ends[-1]),
        },
    }
