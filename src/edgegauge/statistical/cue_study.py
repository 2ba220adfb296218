"""What a study of cues finds, and the verdicts on the paper's results that follow from it."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

from edgegauge.core.arrays import Array
from edgegauge.core.resampling import interval
from edgegauge.core.results import Result, detail
from edgegauge.statistical.evidence import Information
from edgegauge.statistical.filters import axes_of
from edgegauge.statistical.localization import Classification, DistanceModel
from edgegauge.statistical.sampling import ResponseModel

#: Smaller differences in Chernoff information are noise.
NEGLIGIBLE = 0.005
_NAMES = {
    "gradient": "gradient magnitude",
    "laplacian": "Laplacian",
    "n1": "Nitzberg's N1",
    "n1n2": "Nitzberg's N1 and N2",
}


@dataclass(frozen=True, kw_only=True)
class Finding(Information):
    """The information in one cue, about being within `within_px` of an edge."""

    filter: str
    bands: str
    scales: tuple[float, ...]
    within_px: int = 0
    #: How the axes are combined: "joint", "and", "or", or "cuts" with their number in `cuts`.
    rule: str = "joint"
    cuts: int | None = None

    @property
    def name(self) -> str:
        """The cue in words."""
        if not self.scales:
            return self.filter
        scales = ", ".join(f"{scale:g}" for scale in self.scales)
        return f"{_NAMES.get(self.filter, self.filter)} on {self.bands} at scale{'s' * (len(self.scales) > 1)} {scales}"


@dataclass(frozen=True)
class DecimationFinding:
    """The grey gradient on a decimated image, beside the same effective scale at full size, on decimated truth."""

    factor: int
    scale: float
    effective_scale: float
    decimated: Information
    full_size: Information
    #: How many times faster the decimated filter is.
    speed_up: float

    derived = ("information_lost", "information_lost_interval")

    @property
    def information_lost(self) -> float:
        """What the full-size filter knows beyond the decimated one."""
        return self.full_size.chernoff - self.decimated.chernoff

    @property
    def information_lost_interval(self) -> tuple[float, float]:
        """Its 95% interval."""
        return interval(self.full_size.resampled - self.decimated.resampled)


@dataclass(frozen=True)
class Verdict:
    """One of the paper's results on this data: "holds", "fails", "partly", "unclear" or "not tested"."""

    result: str
    claim: str
    verdict: str
    evidence: str


def where(findings: Iterable[Finding], **wanted: Any) -> list[Finding]:
    """The findings whose attributes have these values. `single=True` asks for one scale."""
    single = wanted.pop("single", False)
    return [
        f for f in findings if all(getattr(f, k) == v for k, v in wanted.items()) and (len(f.scales) == 1 or not single)
    ]


def best(findings: Iterable[Finding]) -> Finding:
    """The one with most information."""
    return max(findings, key=lambda finding: finding.chernoff)


def exceeds(first: Information, second: Information, share: float = 1.0, margin: float = NEGLIGIBLE) -> str:
    """Whether `first` leads a share of `second` by more than the margin, on the same resamples."""
    low, high = interval(first.resampled - share * second.resampled)
    lead = first.chernoff - share * second.chernoff
    return (
        "holds"
        if lead > margin and low > min(margin, 0)
        else "fails"
        if lead <= margin and high < margin + 2 * NEGLIGIBLE
        else "unclear"
    )


def _together(outcomes: Iterable[str]) -> str:
    found = set(outcomes)
    return (
        "not tested" if not found else found.pop() if len(found) == 1 else "partly" if "holds" in found else "unclear"
    )


@dataclass(frozen=True, kw_only=True)
class CueStudy(Result):
    """Which cues carry edge information in some images. Every figure is held out by image."""

    #: Each filter, bands and scales, on against off an edge, best first.
    cues: tuple[Finding, ...]
    #: Each of the user's own cues alone, and joined with the best gradient.
    own_cues: tuple[Finding, ...]
    cuts: tuple[Finding, ...]
    rules: tuple[Finding, ...]
    localization: tuple[Finding, ...]
    distance_classes: tuple[Classification, ...]
    decimation: tuple[DecimationFinding, ...]
    images: int
    settings: dict[str, Any]
    skipped: tuple[str, ...]
    notes: tuple[str, ...]
    #: The five-class posterior from the grey gradient at scales 1, 2 and 4.
    distance_model: DistanceModel = detail()
    #: The distributions of the grey gradient at its best scale, to sample from.
    response_model: ResponseModel = detail()
    #: Part of the first image, and its truth.
    example: tuple[Array, Array] = detail()
    inputs: tuple[Path, ...] = detail()

    derived = ("advice", "verdicts")

    @cached_property
    def bands(self) -> list[str]:
        """The bands that were studied."""
        return [bands for bands in ("grey", "chrominance", "colour") if where(self.cues, bands=bands)]

    def gradient(self, bands: str, scales: Sequence[float] | None = None, within_px: int = 0) -> Finding:
        """The gradient's finding at some scales; by default at its best single one."""
        pool = where(self.localization, bands=bands, within_px=within_px)
        return best(where(pool, single=True) if scales is None else where(pool, scales=tuple(scales)))

    @property
    def advice(self) -> str:
        """The cheapest cue that is as good as the best."""
        top, plain = self.cues[0], self.gradient("grey")
        if top.interval[0] < 2 * NEGLIGIBLE:
            return "No cue says much about these edges. Check that each truth lies on its image."
        equals = [cue for cue in self.cues if cue.chernoff >= top.chernoff - NEGLIGIBLE]
        cheapest = min(
            equals, key=lambda cue: len(axes_of(cue.filter, cue.bands, cue.scales)) * (1 + cue.filter.startswith("n"))
        )
        text = f"Use {cheapest.name}: {cheapest.chernoff:.3f} nats"
        text += "." if cheapest is top else f", as good as the best cue ({top.chernoff:.3f}) and cheaper."
        if cheapest.name != plain.name:
            text += f" If time is short, {plain.name} gives {plain.chernoff:.3f}."
        return text

    @cached_property
    def verdicts(self) -> tuple[Verdict, ...]:
        """The paper's Results I to IX, and its result on decimation."""
        tests = {
            "I": ("Several scales together beat any one", self._multi_scale),
            "II": ("A few decision cuts give most of the information", self._few_cuts),
            "III": ("Alone, a middle scale is best", self._middle_scale),
            "IV": ("Chrominance is best at a large scale", self._coarse_chrominance),
            "V": ("AND and OR rules disappoint", self._rules),
            "VI": ("Edges can be localized, and larger scales help", self._localization),
            "VII": ("Localizing to width w is best done at scale w", self._scale_matches_width),
            "VIII": ("Chrominance localizes about as well as grey at large scales", self._chrominance_catches_up),
            "IX": ("Coarse-to-fine tracking is justified", self._coarse_to_fine),
            "Decimation": ("Decimation loses little", self._decimation),
        }
        outcomes = ((result, claim, test()) for result, (claim, test) in tests.items())
        return tuple(
            Verdict(
                result,
                claim,
                _together(o for o, _ in parts),
                "; ".join(text for _, text in parts) or "the images are grey",
            )
            for result, claim, parts in outcomes
        )

    def _multi_scale(self) -> list[tuple[str, str]]:
        pairs = ((bands, self.gradient(bands, (1, 2, 4)), self.gradient(bands)) for bands in self.bands)
        return [
            (exceeds(many, one), f"{bands} {many.chernoff:.3f} against {one.chernoff:.3f}")
            for bands, many, one in pairs
        ]

    def _few_cuts(self) -> list[tuple[str, str]]:
        curves = {bands: where(self.cuts, bands=bands) for bands in self.bands}
        pairs = ((bands, curve[:8][-1], best(curve)) for bands, curve in curves.items() if curve)
        return [
            (
                exceeds(few, top, 0.85, 0),
                f"{bands} {few.chernoff:.3f} with {few.cuts} cuts, {top.chernoff:.3f} with {top.cuts}",
            )
            for bands, few, top in pairs
        ]

    def _middle_scale(self) -> list[tuple[str, str]]:
        singles = sorted(where(self.localization, bands="grey", within_px=0, single=True), key=lambda f: f.scales)
        middle, end = best(singles[1:-1]), best([singles[0], singles[-1]])
        return [
            (
                exceeds(middle, end),
                f"grey {middle.chernoff:.3f} at scale {middle.scales[0]:g}, {end.chernoff:.3f} at {end.scales[0]:g}",
            )
        ]

    def _coarse_chrominance(self) -> list[tuple[str, str]]:
        if not (singles := where(self.localization, bands="chrominance", within_px=0, single=True)):
            return []
        coarse, fine = (best(f for f in singles if (f.scales[0] >= 4) == side) for side in (True, False))
        return [
            (
                exceeds(coarse, fine, margin=0),
                f"{coarse.chernoff:.3f} at scale {coarse.scales[0]:g}, {fine.chernoff:.3f} at {fine.scales[0]:g}",
            )
        ]

    def _rules(self) -> list[tuple[str, str]]:
        pairs = (
            (b, best(where(self.cuts, bands=b)), best(where(self.rules, bands=b)))
            for b in self.bands
            if where(self.rules, bands=b)
        )
        return [
            (exceeds(cuts, rule), f"{bands} {rule.chernoff:.3f} against {cuts.chernoff:.3f} for cuts")
            for bands, cuts, rule in pairs
        ]

    def _localization(self) -> list[tuple[str, str]]:
        many, fine = self.gradient("grey", (1, 2, 4), 4), self.gradient("grey", (1,), 4)
        return [
            (
                exceeds(many, fine),
                f"within 4 px, grey {many.chernoff:.3f} at scales 1, 2, 4 and {fine.chernoff:.3f} at 1",
            )
        ]

    def _scale_matches_width(self) -> list[tuple[str, str]]:
        pairs = (
            (width, self.gradient("grey", (width,), width), self.gradient("grey", None, width)) for width in (2, 4, 8)
        )
        return [
            (exceeds(own, top, margin=-NEGLIGIBLE), f"w = {width}: best at scale {top.scales[0]:g}")
            for width, own, top in pairs
        ]

    def _chrominance_catches_up(self) -> list[tuple[str, str]]:
        if "chrominance" not in self.bands:
            return []
        chrominance, grey = (self.gradient(bands, (8,), 8) for bands in ("chrominance", "grey"))
        return [
            (
                exceeds(chrominance, grey, 0.8, 0),
                f"at scale and width 8, {chrominance.chernoff:.3f} against {grey.chernoff:.3f}",
            )
        ]

    def _coarse_to_fine(self) -> list[tuple[str, str]]:
        scale = self.gradient("grey").scales[0]
        coarse, precise = self.gradient("grey", (scale,), int(scale)), self.gradient("grey", (1, 2, 4))
        text = f"{coarse.chernoff:.3f} at scale and width {scale:g}, {precise.chernoff:.3f} at 1, 2, 4 and width 0"
        return [(exceeds(coarse, precise, 0.75, 0), text)]

    def _decimation(self) -> list[tuple[str, str]]:
        worst = max((entry for entry in self.decimation if entry.scale >= 2), key=lambda entry: entry.information_lost)
        text = f"at most {max(worst.information_lost, 0):.3f} is lost at scales of 2 or more on the decimated grid"
        return [(exceeds(worst.decimated, worst.full_size, 0.95, -NEGLIGIBLE), text)]
