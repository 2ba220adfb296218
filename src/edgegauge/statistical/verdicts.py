"""Whether the paper's results hold on some images."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import TYPE_CHECKING, Literal

from edgegauge.core.resampling import interval
from edgegauge.statistical.cue_information import NEGLIGIBLE, best, where
from edgegauge.statistical.evidence import Information

if TYPE_CHECKING:
    from edgegauge.statistical.cue_study import CueStudy

Outcome = Literal["holds", "fails", "partly", "unclear", "not tested"]
#: For each part of a claim, its outcome and the figures behind it.
Outcomes = list[tuple[Outcome, str]]


@dataclass(frozen=True)
class Verdict:
    """One of the paper's results, on these images.

    Attributes
    ----------
    result : str
        The paper's number for it.
    claim : str
        What it says.
    verdict : {"holds", "fails", "partly", "unclear", "not tested"}
        Whether it holds here. It is "unclear" where the interval allows either.
    evidence : str
        The figures that decide it.
    """

    result: str
    claim: str
    verdict: Outcome
    evidence: str


def verdicts_on(study: "CueStudy") -> tuple[Verdict, ...]:
    """The paper's Results I to IX, and its result on decimation."""
    tests = {
        "I": ("Several scales together beat any one", _multi_scale),
        "II": ("A few decision cuts give most of the information", _few_cuts),
        "III": ("Alone, a middle scale is best", _middle_scale),
        "IV": ("Chrominance is best at a large scale", _coarse_chrominance),
        "V": ("AND and OR rules disappoint", _rules),
        "VI": ("Edges can be localized, and larger scales help", _localization),
        "VII": ("Localizing to width w is best done at scale w", _scale_matches_width),
        "VIII": ("Chrominance localizes about as well as grey at large scales", _chrominance_catches_up),
        "IX": ("Coarse-to-fine tracking is justified", _coarse_to_fine),
        "Decimation": ("Decimation loses little", _decimation),
    }
    verdicts = []
    for result, (claim, test) in tests.items():
        parts = test(study)
        evidence = "; ".join(text for _, text in parts) or "the images are grey"
        verdicts.append(Verdict(result, claim, _together(outcome for outcome, _ in parts), evidence))
    return tuple(verdicts)


def exceeds(first: Information, second: Information, share: float = 1.0, margin: float = NEGLIGIBLE) -> Outcome:
    """Whether `first` leads a share of `second` by more than the margin, on the same resamples."""
    low, high = interval(first.resampled - share * second.resampled)
    if first.chernoff - share * second.chernoff > margin:
        return "holds" if low > min(margin, 0) else "unclear"
    return "fails" if high < margin + 2 * NEGLIGIBLE else "unclear"


def _together(outcomes: Iterable[Outcome]) -> Outcome:
    if not (found := set(outcomes)):
        return "not tested"
    return found.pop() if len(found) == 1 else "partly" if "holds" in found else "unclear"


def _multi_scale(study: "CueStudy") -> Outcomes:
    pairs = ((bands, study.gradient(bands, (1, 2, 4)), study.gradient(bands)) for bands in study.bands)
    return [
        (exceeds(many, one), f"{bands} {many.chernoff:.3f} against {one.chernoff:.3f}") for bands, many, one in pairs
    ]


def _few_cuts(study: "CueStudy") -> Outcomes:
    curves = {bands: where(study.cuts, bands=bands) for bands in study.bands}
    pairs = ((bands, curve[:8][-1], best(curve)) for bands, curve in curves.items() if curve)
    return [
        (
            exceeds(few, top, 0.85, 0),
            f"{bands} {few.chernoff:.3f} with {few.cuts} cuts, {top.chernoff:.3f} with {top.cuts}",
        )
        for bands, few, top in pairs
    ]


def _middle_scale(study: "CueStudy") -> Outcomes:
    singles = sorted(where(study.localization, bands="grey", within_px=0, single=True), key=lambda cue: cue.scales)
    middle, end = best(singles[1:-1]), best([singles[0], singles[-1]])
    return [
        (
            exceeds(middle, end),
            f"grey {middle.chernoff:.3f} at scale {middle.scales[0]:g}, {end.chernoff:.3f} at {end.scales[0]:g}",
        )
    ]


def _coarse_chrominance(study: "CueStudy") -> Outcomes:
    if not (singles := where(study.localization, bands="chrominance", within_px=0, single=True)):
        return []
    coarse, fine = (best(cue for cue in singles if (cue.scales[0] >= 4) == side) for side in (True, False))
    return [
        (
            exceeds(coarse, fine, margin=0),
            f"{coarse.chernoff:.3f} at scale {coarse.scales[0]:g}, {fine.chernoff:.3f} at {fine.scales[0]:g}",
        )
    ]


def _rules(study: "CueStudy") -> Outcomes:
    pairs = (
        (b, best(where(study.cuts, bands=b)), best(where(study.rules, bands=b)))
        for b in study.bands
        if where(study.rules, bands=b)
    )
    return [
        (exceeds(cuts, rule), f"{bands} {rule.chernoff:.3f} against {cuts.chernoff:.3f} for cuts")
        for bands, cuts, rule in pairs
    ]


def _localization(study: "CueStudy") -> Outcomes:
    many, fine = study.gradient("grey", (1, 2, 4), 4), study.gradient("grey", (1,), 4)
    return [
        (
            exceeds(many, fine),
            f"within 4 px, grey {many.chernoff:.3f} at scales 1, 2, 4 and {fine.chernoff:.3f} at 1",
        )
    ]


def _scale_matches_width(study: "CueStudy") -> Outcomes:
    pairs = (
        (width, study.gradient("grey", (width,), width), study.gradient("grey", None, width)) for width in (2, 4, 8)
    )
    return [
        (exceeds(own, top, margin=-NEGLIGIBLE), f"w = {width}: best at scale {top.scales[0]:g}")
        for width, own, top in pairs
    ]


def _chrominance_catches_up(study: "CueStudy") -> Outcomes:
    if "chrominance" not in study.bands:
        return []
    chrominance, grey = (study.gradient(bands, (8,), 8) for bands in ("chrominance", "grey"))
    return [
        (
            exceeds(chrominance, grey, 0.8, 0),
            f"at scale and width 8, {chrominance.chernoff:.3f} against {grey.chernoff:.3f}",
        )
    ]


def _coarse_to_fine(study: "CueStudy") -> Outcomes:
    scale = study.gradient("grey").scales[0]
    coarse, precise = study.gradient("grey", (scale,), int(scale)), study.gradient("grey", (1, 2, 4))
    text = f"{coarse.chernoff:.3f} at scale and width {scale:g}, {precise.chernoff:.3f} at 1, 2, 4 and width 0"
    return [(exceeds(coarse, precise, 0.75, 0), text)]


def _decimation(study: "CueStudy") -> Outcomes:
    worst = max((entry for entry in study.decimation if entry.scale >= 2), key=lambda entry: entry.information_lost)
    text = f"at most {max(worst.information_lost, 0):.3f} is lost at scales of 2 or more on the decimated grid"
    return [(exceeds(worst.decimated, worst.full_size, 0.95, -NEGLIGIBLE), text)]
