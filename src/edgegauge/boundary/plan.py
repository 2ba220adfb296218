"""How the benchmark treats each map, and the maps that it refuses."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any, NamedTuple

import numpy as np

from edgegauge.boundary.cores import Cores
from edgegauge.boundary.counts import Boundaries, Protocol, even_thresholds
from edgegauge.boundary.result import BenchResult
from edgegauge.core.arrays import Array
from edgegauge.core.errors import InputError, require_choice, require_number
from edgegauge.core.layers import Layer, Stops
from edgegauge.datasets.survey import Survey
from edgegauge.io.maps import Segmentations
from edgegauge.ops import suppression
from edgegauge.ops.levels import at_threshold
from edgegauge.ops.suppression import RECIPES, Recipe, RecipeName

STANDARD_THRESHOLDS = 99
_MAX_THRESHOLDS = 1000
# Maps that never reach this cross fewer than ten of the standard thresholds.
_WEAK = 0.1
_ROUNDING = 1e-6
#: A curve that covers less of the recall range than this gets a note.
LITTLE_RECALL = 0.5

#: True for the protocol's own recipe, False for none, or a recipe; None refuses thick maps.
Nms = bool | RecipeName | Recipe | None


class Counted(NamedTuple):
    """One image's share of a result."""

    name: str
    counts: Array
    radius_px: float
    crispness: float | None = None
    #: Whether the map had only two values before suppression.
    binary: bool = False


@dataclass(frozen=True)
class BenchPlan:
    """How each map is treated."""

    protocol: Protocol
    thresholds: Array
    recipe: Recipe | None = None
    crispness: bool = False

    def count(self, name: str, edges: Array | Segmentations, truth: Boundaries, cores: Cores | None = None) -> Counted:
        """Count one map."""
        if isinstance(edges, Segmentations):
            return Counted(name, truth.count_binary(edges.boundaries, cores), truth.radius_px)
        crispness = suppression.crispness(edges) if self.crispness else None
        counts = truth.count(self.recipe(edges) if self.recipe else edges, self.thresholds, cores)
        # Smoothing gives a binary map several levels, which are no curve of its own.
        binary = self.recipe is not None and is_binary(edges)
        counts = counts.astype(np.int32) if counts.max() < 2**31 else counts
        return Counted(name, counts, truth.radius_px, crispness, binary)

    def layer(self, name: str, edges: Array | Segmentations, truth: Boundaries, stops: Stops) -> Layer:
        """The matched, false and missed pixels of one map, for a report."""
        thresholds = stops.thresholds[::-1].tolist()
        if isinstance(edges, Segmentations):
            outcome = truth.outcomes(edges.boundaries[int(number) - 1] for number in thresholds)
        else:
            outcome = truth.outcomes(
                map(partial(at_threshold, self.recipe(edges) if self.recipe else edges), thresholds)
            )
        return Layer.of_outcomes(name, stops, lambda threshold: outcome(thresholds.index(threshold)))

    def result(self, counted: Sequence[Counted], **details: Any) -> BenchResult:
        """Gather the images' counts."""
        names, counts, radii, crispness, binary = zip(*counted)
        crisp = [value for value in crispness if value is not None]
        details |= {"crispness": float(np.mean(crisp)) if crisp else None, "binary": all(binary)}
        return self.result_of(names, np.array(counts), radii, **details)

    def settings(self) -> dict[str, Any]:
        """The options as a result records them."""
        parts = None if self.recipe is None else {k: v for k, v in vars(self.recipe).items() if k != "name"}
        return {
            "tolerance": self.protocol.tolerance,
            "tolerance_px": self.protocol.least_radius_px or None,
            "thinning": self.protocol.thinning,
            "thresholds": len(self.thresholds),
            "recipe": parts,
        }

    def result_of(self, names: Sequence[str], counts: Array, radii: Sequence[float], **details: Any) -> BenchResult:
        """The result of (images, thresholds, 4) counts."""
        return BenchResult(
            protocol=self.protocol.name,
            radius_px=(min(radii), max(radii)),
            nms=self.recipe.label if self.recipe else None,
            names=tuple(names),
            thresholds=self.thresholds,
            counts=counts,
            **details,
        )


def is_binary(strength: Array) -> bool:
    """Whether a map has no value between 0 and its greatest."""
    return not ((strength > 0) & (strength < strength.max())).any()


def plan_bench(protocol: Protocol, nms: Nms, thresholds: int | None, crispness: bool) -> BenchPlan:
    """Check the options, and settle the recipe and the even thresholds."""
    if thresholds is not None:
        require_number("the number of thresholds (or quantiles)", thresholds, 1, _MAX_THRESHOLDS)
        require_choice("the number of thresholds", thresholds, [int(thresholds)])
    if not isinstance(nms, bool | Recipe | None):
        require_choice("the NMS recipe", nms, RECIPES)
    if nms and not protocol.thinning:
        raise InputError("the crisp protocol and --raw score maps as they are. Drop --nms, or choose another protocol.")
    recipe = (
        nms if isinstance(nms, Recipe) else RECIPES[nms if isinstance(nms, str) else protocol.recipe] if nms else None
    )
    grid = even_thresholds(int(thresholds or STANDARD_THRESHOLDS))
    return BenchPlan(protocol, grid, recipe, crispness or not protocol.thinning)


def refuse_out_of_range(survey: Survey) -> None:
    """The even thresholds mean nothing for maps outside [0, 1]."""
    if survey.lowest < -_ROUNDING or survey.highest > 1 + _ROUNDING:
        remedy = (
            "Apply a sigmoid if they are logits" if survey.lowest < -1 else "Divide by their full scale, such as 255"
        )
        raise InputError(
            f"{survey.extreme}: values run from {survey.lowest:g} to {survey.highest:g}, but bench needs 0 to 1. "
            f"{remedy}, or save 8- or 16-bit integers."
        )


def refuse_misleading(survey: Survey, label: str, protocol: Protocol, nms: Any, thresholds: Any) -> None:
    """Refuse maps whose default treatment would give a wrong figure, unless the user has insisted."""
    if nms is None and protocol.thinning and survey.thick:
        raise InputError(
            f"{label}: the maps are thick, and published figures are measured after non-maximum suppression. "
            "Pass --nms to apply it, or --no-nms to score them as they are."
        )
    if thresholds is None:
        refuse_weak(survey.highest, label, "Pass --thresholds quantiles")


def refuse_weak(highest: float, label: str, remedy: str) -> None:
    """Refuse maps that cross few of the standard thresholds."""
    if 0 < highest < _WEAK:
        raise InputError(
            f"{label}: the maps reach only {highest:.3g}, so they cross few of the even thresholds. "
            f"{remedy}, or pass --thresholds {STANDARD_THRESHOLDS} to insist."
        )


def curve_notes(result: BenchResult, whose: str = "The maps") -> list[str]:
    """What a reader of a result's AP should know."""
    if not result.has_curve:
        return [f"{whose} give one point and no curve, as binary maps do, so they have no AP."]
    low, high = result.recall_range
    covered = f"{whose} cover only {high - low:.0%} of the recall range, from {low:.2f} to {high:.2f}."
    return [f"{covered} AP counts nothing outside that."] * (high - low < LITTLE_RECALL)
