"""From the curves of one or many images to the score at the best shared threshold."""

from dataclasses import dataclass, field

import numpy as np

from edgegauge.core.arrays import Array
from edgegauge.core.results import Result, detail
from edgegauge.quality.earlier import Measures
from edgegauge.quality.sweep import Curve, ScoreSettings, best_position
from edgegauge.quality.table import DistributionTable


@dataclass(frozen=True)
class ImageQuality:
    """One image's score at the shared threshold, and at its own best."""

    name: str
    eqs: float
    best_eqs: float
    best_threshold: float


@dataclass(frozen=True, kw_only=True)
class Quality(Result):
    """The mean score and indices at one threshold. Images with an empty truth add to `eqs` alone."""

    eqs: float
    raw_eqs: float
    threshold: float
    continuity: float
    smoothness: float
    thinness: float
    localization: float
    detection: float
    noisiness: float
    images: int
    #: The mean score with each image at its own best threshold.
    best_eqs: float
    per_image: tuple[ImageQuality, ...]
    #: The earlier measures at the same threshold, if they were asked for.
    measures: Measures | None = None
    settings: ScoreSettings
    skipped: tuple[str, ...] = ()
    notes: tuple[str, ...] = ()
    #: The mean curve.
    curve: Curve = detail()
    #: One distribution table for each annotator who drew an edge, if they were asked for.
    tables: tuple[DistributionTable, ...] = detail(default=())


@dataclass
class CurvePool:
    """Gathers curves that share their thresholds, keeping one row of scores for each image."""

    names: list[str] = field(default_factory=list)
    _scores: list[Array] = field(default_factory=list)
    _with_truth: int = 0

    def add(self, name: str, curve: Curve) -> None:
        """Take in one image."""
        if not self.names:
            self._first = curve
            self._indices, self._terms = np.zeros_like(curve.indices), np.zeros_like(curve.terms)
        self.names.append(name)
        self._scores.append(curve.eqs.astype(np.float32))
        self._terms += curve.terms
        if not np.isnan(curve.indices[0, 0]):
            self._indices += curve.indices
            self._with_truth += 1

    def mean_curve(self) -> Curve:
        """The mean over the images."""
        indices = self._indices / self._with_truth if self._with_truth else self._indices + np.nan
        return Curve(self._first.thresholds, self._first.settings, indices, self._terms / len(self.names))

    def quality(self) -> Quality:
        """The result at the threshold with the best mean score."""
        curve = self.mean_curve()
        best = best_position(curve.eqs)
        rows = self._scores if len(self.names) > 1 else [curve.eqs]
        per_image = tuple(
            ImageQuality(name, float(row[best]), float(row.max()), float(curve.thresholds[best_position(row)]))
            for name, row in zip(self.names, rows)
        )
        continuity, smoothness, thinness, localization, detection, noisiness = curve.indices[:, best].tolist()
        return Quality(
            eqs=float(curve.eqs[best]),
            raw_eqs=float(curve.raw_eqs[best]),
            threshold=float(curve.thresholds[best]),
            continuity=continuity,
            smoothness=smoothness,
            thinness=thinness,
            localization=localization,
            detection=detection,
            noisiness=noisiness,
            images=len(self.names),
            best_eqs=float(np.mean([image.best_eqs for image in per_image])),
            per_image=per_image,
            settings=curve.settings,
            curve=curve,
        )
