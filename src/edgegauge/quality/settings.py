"""The options of the quality score."""

import math
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Literal

from edgegauge.core.arrays import Array
from edgegauge.core.errors import require_choice, require_number
from edgegauge.quality.truth import PreparedTruth, prepare_truth
from edgegauge.quality.weights import DEFAULT_WEIGHTS, Weights

Noisiness = Literal["distance", "count"]


@dataclass(frozen=True)
class ScoreSettings:
    """The options of the score."""

    tolerance_px: float = 2.0
    reference_length_px: float = 64.0
    #: "distance" weighs each noise pixel by 1 / its distance from the truth; "count" counts it.
    noisiness: Noisiness = "distance"
    weights: Weights = DEFAULT_WEIGHTS
    #: How far from the truth a segment may run. None becomes the greater of 5 px and 2.5 x the tolerance.
    reach_px: float | None = None

    def __post_init__(self) -> None:
        require_number("the tolerance", self.tolerance_px, 0, 1e6)
        require_number("the reference length", self.reference_length_px, 0, 1e12, above=True)
        require_choice("noisiness", self.noisiness, ["distance", "count"])
        if self.reach_px is None:
            object.__setattr__(self, "reach_px", max(5.0, 2.5 * self.tolerance_px))
        elif self.reach_px != math.inf:
            require_number("the reach, unless it is inf,", self.reach_px, max(self.tolerance_px, 1))

    def prepare(self, truths: Iterable[Array]) -> list[PreparedTruth | None]:
        """Prepare each annotator's truth, to score any number of maps against it."""
        assert self.reach_px is not None
        return [prepare_truth(truth, self.tolerance_px, self.reach_px) for truth in truths]
