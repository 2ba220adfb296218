"""The result of `compare`: each detector's standing, best first."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path
from typing import Any, Literal

import numpy as np

from edgegauge.boundary.figures import rates
from edgegauge.boundary.result import BenchResult
from edgegauge.core.arrays import Array
from edgegauge.core.formatting import counted, exact, fixed
from edgegauge.core.overlay import ShownImage
from edgegauge.core.resampling import Difference, bootstrap, interval, paired_difference
from edgegauge.core.results import Result, Table, detail, incidental
from edgegauge.detectors.detector import Detector
from edgegauge.quality.pooling import Quality
from edgegauge.quality.scale import CLEAR_OF_CHANCE
from edgegauge.quality.settings import ScoreSettings
from edgegauge.quality.weights import INDEX_NAMES

RankBy = Literal["eqs", "ods"]
#: Under this F, a winner's maps are more wrong than right.
_USEFUL_F = 0.5


@dataclass(frozen=True, kw_only=True)
class Standing(Result):
    """One detector's row of a ranking.

    Attributes
    ----------
    name
        The detector, or the name given to ready-made maps.
    eqs, eqs_interval, threshold
        The quality score at its best single threshold, and its 95% interval over images.
    continuity, smoothness, thinness, localization, detection, noisiness, precision, guard
        The six indices, the precision P and the guard g at that threshold.
    contributions
        Each index times its weight, and under "guard" what the guard takes away. They add up to `eqs`.
    best_eqs
        The score with each image at its own best threshold.
    ods, ods_interval, ods_threshold, ois, ap, nms
        The boundary benchmark's figures, and the suppression that thick maps had first.
    applied_threshold, command, f
        The threshold that the ranking recommends, the `detect` command that applies it (None for ready-made maps
        and for a function that no command can name), and the F of the very maps that this gives.
    closed
        Whether its contours are closed.
    seconds_per_image
        The median time to detect; None for ready-made maps.
    behind_winner
        The winner's lead over it, with an interval and a p value; None for the winner.
    detector, quality, bench
        The detector itself, and its full results from the quality score and the benchmark.
    """

    name: str
    f: float
    applied_threshold: float
    command: str | None
    seconds_per_image: float | None = incidental()
    behind_winner: Difference | None = None
    detector: Detector | None = detail(metadata={"incidental": True})
    quality: Quality = detail()
    bench: BenchResult = detail()

    derived = (
        *("name", "eqs", "eqs_interval", "threshold", *INDEX_NAMES, "precision", "guard", "contributions", "best_eqs"),
        *("ods", "ods_interval", "ods_threshold", "ois", "ap", "nms", "closed"),
    )

    @property
    def eqs(self) -> float:
        """The quality score at `threshold`."""
        return self.quality.eqs

    @property
    def threshold(self) -> float:
        """The threshold with the best mean quality score."""
        return self.quality.threshold

    @property
    def best_eqs(self) -> float:
        """The score with each image at its own best threshold."""
        return self.quality.best_eqs

    @property
    def continuity(self) -> float:
        """The index C."""
        return self.quality.continuity

    @property
    def smoothness(self) -> float:
        """The index S."""
        return self.quality.smoothness

    @property
    def thinness(self) -> float:
        """The index T."""
        return self.quality.thinness

    @property
    def localization(self) -> float:
        """The index L."""
        return self.quality.localization

    @property
    def detection(self) -> float:
        """The index D."""
        return self.quality.detection

    @property
    def noisiness(self) -> float:
        """The index N."""
        return self.quality.noisiness

    @property
    def precision(self) -> float:
        """The score's precision P."""
        return self.quality.precision

    @property
    def guard(self) -> float:
        """The score's guard g."""
        return self.quality.guard

    @property
    def ods(self) -> float:
        """The best F at one threshold for all images."""
        return self.bench.ods

    @property
    def ods_threshold(self) -> float:
        """The threshold of ODS."""
        return self.bench.threshold

    @property
    def ois(self) -> float:
        """F with each image at its own best threshold."""
        return self.bench.ois

    @property
    def ap(self) -> float:
        """Average precision; NaN for binary maps, which have no curve."""
        return self.bench.ap

    @property
    def nms(self) -> str | None:
        """The suppression that thick maps had before ODS, OIS and AP."""
        return self.bench.nms

    @property
    def closed(self) -> bool:
        """Whether its contours are closed."""
        return self.detector is not None and self.detector.closed

    @property
    def contributions(self) -> dict[str, float]:
        """Each index times its weight, and what the guard takes away. They add up to the score."""
        weights = self.quality.settings.weights._asdict()
        parts = {name: weight * float(np.nan_to_num(getattr(self, name))) for name, weight in weights.items()}
        return parts | {"guard": self.eqs - sum(parts.values())}

    def headline(self) -> str:
        figures = f"EQS {fixed(self.eqs)}, ODS {fixed(self.ods)}"
        return f"{self.name}, {figures}; F {fixed(self.f)} at threshold {exact(self.applied_threshold)}"

    def image_scores(self, figure: RankBy) -> Array:
        """Each image's quality score ("eqs") or F ("ods") at the shared threshold."""
        if figure == "eqs":
            return np.array([image.eqs for image in self.quality.per_image])
        return rates(self.bench.counts[:, self.bench.curve["f"].argmax()]).f

    def resampled(self, figure: RankBy) -> Array:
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
    """Detectors, best first.

    Attributes
    ----------
    detectors, best
        Each detector's `Standing`, and the first of them.
    command
        The winner's `detect` command; None for ready-made maps, or a function that no command can name.
    verdict
        A warning in words if no detector suits the images; otherwise None.
    chance, people
        Marks on the quality score's scale: the best score of maps that never look at the image, and each annotator's
        score against the others, which is None with only one.
    rank_by
        "eqs" or "ods".
    tuned
        Whether each detector was tuned, and scored on images that its tuning had not seen.
    images
        How many images were scored.
    radius_px
        The least and greatest radius within which F matches pixels.
    settings, reading
        The options of the quality score, and those that say how the files were read.
    skipped, notes
        The names that `subset` left out, and what reading the files turned up.
    overlays, inputs
        The report's pictures, and the files that were read.
    """

    detectors: tuple[Standing, ...]
    chance: float
    people: float | None
    rank_by: RankBy
    tuned: bool
    images: int
    settings: ScoreSettings
    reading: dict[str, Any]
    skipped: tuple[str, ...] = ()
    notes: tuple[str, ...] = ()
    overlays: tuple[ShownImage, ...] = detail(default=(), metadata={"incidental": True})
    inputs: tuple[Path, ...] = detail(default=(), metadata={"incidental": True})

    derived = ("command", "verdict", "radius_px")

    @property
    def best(self) -> Standing:
        """The winner."""
        return self.detectors[0]

    @property
    def command(self) -> str | None:
        """The `detect` command that gives the winner's maps."""
        return self.best.command

    @property
    def radius_px(self) -> tuple[float, float]:
        """The least and greatest radius within which F matches pixels."""
        return self.best.bench.radius_px

    @property
    def verdict(self) -> str | None:
        """Why no detector suits these images, if none does."""
        highest = max(standing.eqs for standing in self.detectors)
        if math.isnan(self.best.detection):
            return None  # every truth is empty, and a blank map is right
        if highest < self.chance + CLEAR_OF_CHANCE:
            reason = f"the best score, {fixed(highest, 2)}, is little better than chance, {fixed(self.chance, 2)}"
        elif self.best.f < _USEFUL_F:
            reason = f"the winner's maps have an F of only {fixed(self.best.f, 2)}"
        else:
            return None
        return f"No detector suits these images: {reason}. Train one on them with edgegauge learn."

    def headline(self) -> str:
        marks = f"chance {fixed(self.chance)}" + ("" if self.people is None else f", people {fixed(self.people)}")
        opening = f"{counted(len(self.detectors), 'detector')} on {counted(self.images, 'image')}"
        leaders = (f"{place}. {standing.headline()}" for place, standing in enumerate(self.detectors[:3], start=1))
        return "\n".join([f"{opening}, by {self.rank_by.upper()} ({marks})", *leaders, *filter(None, [self.verdict])])

    def summary_table(self) -> Table:
        rows = [(s.name, s.eqs, exact(s.applied_threshold), s.f, s.ods, s.ois, s.ap) for s in self.detectors]
        return Table(["detector", "EQS", "threshold", "F", "ODS", "OIS", "AP"], rows)


def rank(standings: Sequence[Standing], figure: RankBy) -> tuple[Standing, ...]:
    """Sort by a figure, and test the winner's lead over each of the others."""
    winner, *others = sorted(standings, key=lambda standing: -getattr(standing, figure))

    def lead_over(other: Standing) -> Difference:
        lead = getattr(winner, figure) - getattr(other, figure)
        return paired_difference(lead, winner.resampled(figure) - other.resampled(figure), winner.quality.images)

    return (winner, *(replace(other, behind_winner=lead_over(other)) for other in others))
