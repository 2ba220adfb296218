"""The rows of a study of cues."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any, Literal

from edgegauge.core.resampling import interval
from edgegauge.core.results import incidental
from edgegauge.statistical.evidence import Information

#: Smaller differences in Chernoff information are noise.
NEGLIGIBLE = 0.005
#: With a smaller share of the pixels beyond some width, there is nothing to tell those within it from.
_LEAST_BEYOND = 0.01
FILTER_NAMES = {
    "gradient": "gradient magnitude",
    "laplacian": "Laplacian",
    "n1": "Nitzberg's N1",
    "n1n2": "Nitzberg's N1 and N2",
}


@dataclass(frozen=True, kw_only=True)
class CueInformation(Information):
    """What one cue says about being on or near an edge. It has all the attributes of `Information`.

    Attributes
    ----------
    filter : str
        "gradient", "laplacian", "n1", "n1n2", or the name of your own cue.
    bands : str
        "grey", "chrominance", "colour" or "own".
    scales : tuple of float
        The sigmas of the smoothing, used together, on the decimated grid.
    within_px : int
        The question that the cue answers: is there an edge within this many full-size pixels?
    rule : {"joint", "and", "or", "cuts"}
        How the axes are combined.
    cuts : int or None
        The number of decision cuts, under that rule.
    decimation : int
        How many times smaller the image was when it was filtered.
    """

    filter: str
    bands: str
    scales: tuple[float, ...]
    within_px: int = 0
    rule: Literal["joint", "and", "or", "cuts"] = "joint"
    cuts: int | None = None
    decimation: int = 1

    @property
    def name(self) -> str:
        """The cue in words."""
        if not self.scales:
            return self.filter
        scales = f"scale{'s' * (len(self.scales) > 1)} " + ", ".join(f"{scale:g}" for scale in self.scales)
        return f"{FILTER_NAMES.get(self.filter, self.filter)} on {self.bands} at {scales}"

    @property
    def effective_scale(self) -> float:
        """The greatest scale, in full-size pixels."""
        return self.decimation * max(self.scales, default=0)

    @property
    def measurable(self) -> bool:
        """Whether enough pixels lie beyond the width. In dense truth, nearly all lie within a wide one."""
        return self.edge_share <= 1 - _LEAST_BEYOND


@dataclass(frozen=True)
class DecisionCut:
    """One row of the paper's Tables I and II: a yes-or-no question about the gradient.

    Attributes
    ----------
    bands : str
        The bands that the cuts were chosen from.
    number : int
        Its place in the order of choice, from 1.
    band : {"Y", "I", "Q"}
        The band that it looks at.
    scale : float
        The scale that it looks at.
    threshold : float
        It asks whether the gradient's magnitude exceeds this, in shares of full scale a pixel.
    chernoff : float
        The held-out information of this many cuts.
    """

    bands: str
    number: int
    band: str
    scale: float
    threshold: float
    chernoff: float


@dataclass(frozen=True)
class Decimation:
    """The grey gradient on a decimated image, beside the same effective scale at full size, on decimated truth.

    Attributes
    ----------
    factor : int
        The side of a block.
    scale, effective_scale : float
        The sigma on the decimated grid, and in full-size pixels.
    decimated, full_size : Information
        What each of the two says about which blocks are edges.
    speed_up : float
        How many times faster the decimated filter is.
    information_lost : float
        What the full-size filter knows beyond the decimated one.
    information_lost_interval : (float, float)
        Its 95% interval.
    """

    factor: int
    scale: float
    effective_scale: float
    decimated: Information
    full_size: Information
    speed_up: float = incidental()

    derived = ("information_lost", "information_lost_interval")

    @property
    def information_lost(self) -> float:
        """What the full-size filter knows beyond the decimated one."""
        return self.full_size.chernoff - self.decimated.chernoff

    @property
    def information_lost_interval(self) -> tuple[float, float]:
        """Its 95% interval."""
        return interval(self.full_size.resampled - self.decimated.resampled)


def where(cues: Iterable[CueInformation], *, single: bool = False, **wanted: Any) -> list[CueInformation]:
    """The cues whose attributes have these values. `single` asks for those of one scale."""
    matching = (cue for cue in cues if all(getattr(cue, name) == value for name, value in wanted.items()))
    return [cue for cue in matching if len(cue.scales) == 1 or not single]


def best(cues: Iterable[CueInformation]) -> CueInformation:
    """The one with most information."""
    return max(cues, key=lambda cue: cue.chernoff)
