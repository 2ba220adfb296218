"""The result of `compare`: each detector's standing, best first."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np

from edgegauge.boundary.figures import rates
from edgegauge.boundary.result import BenchResult
from edgegauge.core.arrays import Array
from edgegauge.core.overlay import Overlay
from edgegauge.core.resampling import Difference, bootstrap, interval, paired_difference
from edgegauge.core.results import Result, detail
from edgegauge.detectors.detector import Detector
from edgegauge.quality.pooling import Quality
from edgegauge.quality.sweep import ScoreSettings
from edgegauge.quality.weights import INDEX_NAMES


def _taken_from(part: str, name: str) -> Any:
    return property(lambda standing: getattr(getattr(standing, part), name))


@dataclass(frozen=True, kw_only=True)
class Standing(Result):
    """One detector's figures. `threshold` is best for the quality score, and `ods_threshold` for F."""

    name: str
    #: The median time to detect; None for ready-made maps.
    seconds_per_image: float | None
    #: The winner's lead over this detector, in the figure that ranks them.
    behind_winner: Difference | None = None
    detector: Detector | None = detail()
    quality: Quality = detail()
    bench: BenchResult = detail()
    #: Its best image and its worst.
    overlays: tuple[Overlay, ...] = detail(default=())

    derived = ("name", "eqs", "eqs_interval", "threshold", *INDEX_NAMES, "best_eqs")
    derived += ("ods", "ods_interval", "ods_threshold", "ois", "ap", "nms")  # type: ignore[assignment]
    eqs, threshold, best_eqs = (_taken_from("quality", name) for name in ("eqs", "threshold", "best_eqs"))
    continuity, smoothness, thinness, localization, detection, noisiness = (
        _taken_from("quality", name) for name in INDEX_NAMES
    )
    ods, ods_threshold, ois, nms = (_taken_from("bench", name) for name in ("ods", "threshold", "ois", "nms"))

    @property
    def ap(self) -> float:
        """Average precision; NaN for binary maps, which have no curve."""
        return self.bench.ap if len(self.bench.thresholds) > 1 else math.nan

    def image_scores(self, figure: str) -> Array:
        """Each image's quality score ("eqs") or F ("ods") at the shared threshold."""
        if figure == "eqs":
            return np.array([image.eqs for image in self.quality.per_image])
        return rates(self.bench.counts[:, self.bench.curve["f"].argmax()]).f

    def resampled(self, figure: str) -> Array:
        """The figure on resamples of the images, the same resamples for every detector."""
        return self._resampled_eqs if figure == "eqs" else self.bench.resampled[:, 0]

    @cached_property
    def _resampled_eqs(self) -> Array:
        scores = self.image_scores("eqs")
        return bootstrap(lambda times_drawn: times_drawn @ scores / len(scores), len(scores))

    @property
    def eqs_interval(self) -> tuple[float, float]:
        """The 95% interval of the quality score at its threshold; NaN for one image."""
        return interval(self._resampled_eqs) if self.quality.images > 1 else (math.nan, math.nan)

    @property
    def ods_interval(self) -> tuple[float, float]:
        """The 95% interval of ODS; NaN for one image."""
        return self.bench.intervals["ods"]


@dataclass(frozen=True, kw_only=True)
class Ranking(Result):
    """Detectors, best first."""

    detectors: tuple[Standing, ...]
    rank_by: str
    #: Whether each detector was tuned, and scored on images that its tuning had not seen.
    tuned: bool
    images: int
    settings: ScoreSettings
    skipped: tuple[str, ...] = ()
    notes: tuple[str, ...] = ()
    inputs: tuple[Path, ...] = detail(default=())

    @property
    def best(self) -> Standing:
        """The winner."""
        return self.detectors[0]


def rank(standings: Sequence[Standing], figure: str) -> tuple[Standing, ...]:
    """Sort by a figure, and test the winner's lead over each of the others."""
    winner, *others = sorted(standings, key=lambda standing: -getattr(standing, figure))

    def lead_over(other: Standing) -> Difference:
        lead = getattr(winner, figure) - getattr(other, figure)
        return paired_difference(lead, winner.resampled(figure) - other.resampled(figure), winner.quality.images)

    return (winner, *(replace(other, behind_winner=lead_over(other)) for other in others))
