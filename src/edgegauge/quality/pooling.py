"""From the curves of one or many images to the score at the best shared threshold."""

import weakref
from dataclasses import dataclass
from itertools import chain
from tempfile import SpooledTemporaryFile

import numpy as np

from edgegauge.core.results import Result, detail
from edgegauge.quality.classic_measures import Measures
from edgegauge.quality.sweep import Curve, ScoreSettings, best_position
from edgegauge.quality.table import DistributionTable

_SCORE_BYTES_IN_MEMORY = 1 << 19


@dataclass(frozen=True, slots=True)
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
    precision: float
    guard: float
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


class CurvePool:
    """Gathers curves that share their thresholds. Each image's scores wait on disk, so that memory stays flat."""

    def __init__(self) -> None:
        self.names: list[str] = []
        self._scores = SpooledTemporaryFile(_SCORE_BYTES_IN_MEMORY)  # noqa: SIM115 (closed with the pool)
        weakref.finalize(self, self._scores.close)
        self._with_truth = 0

    def add(self, name: str, curve: Curve) -> None:
        """Take in one image."""
        has_truth = not np.isnan(curve.indices[0, 0])
        figures = np.vstack([curve.indices, curve.precision, curve.guard])
        if not self.names:
            self._first, self._terms, self._indices = curve, curve.terms, figures
        else:
            self._scores.write(curve.eqs.tobytes())
            self._terms = self._terms + curve.terms
            if has_truth:
                self._indices = self._indices + figures if self._with_truth else figures
        self.names.append(name)
        self._with_truth += has_truth

    def mean_curve(self) -> Curve:
        """The mean over the images."""
        if len(self.names) == 1:
            return self._first
        *indices, precision, guard = self._indices / max(self._with_truth, 1)
        return Curve(
            self._first.thresholds,
            self._first.settings,
            precision,
            guard,
            np.array(indices),
            self._terms / len(self.names),
        )

    def quality(self, threshold: float | None = None) -> Quality:
        """The result at one of the thresholds; by default the one with the best mean score."""
        curve = self.mean_curve()
        best = best_position(curve.eqs) if threshold is None else int(np.searchsorted(curve.thresholds, threshold))
        self._scores.seek(0)
        rows = chain([self._first.eqs], (np.frombuffer(self._scores.read(curve.eqs.nbytes)) for _ in self.names[1:]))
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
            precision=float(curve.precision[best]),
            guard=float(curve.guard[best]),
            images=len(self.names),
            best_eqs=float(np.mean([image.best_eqs for image in per_image])),
            per_image=per_image,
            settings=curve.settings,
            curve=curve,
        )
