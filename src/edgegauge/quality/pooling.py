"""From the curves of one or many images to the score at the best shared threshold."""

import weakref
from dataclasses import dataclass, field
from itertools import chain
from tempfile import SpooledTemporaryFile
from typing import Any

import numpy as np

from edgegauge.core.formatting import counted, exact, fixed
from edgegauge.core.results import Result, Table, detail
from edgegauge.quality.classic_measures import Measures
from edgegauge.quality.curve import Curve, best_position
from edgegauge.quality.settings import ScoreSettings
from edgegauge.quality.table import DistributionTable
from edgegauge.quality.weights import INDEX_LETTERS, INDEX_NAMES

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
    """The mean score and indices at one threshold. Images with an empty truth add to `eqs` alone.

    Attributes
    ----------
    eqs, raw_eqs
        The guarded score, and the thesis's plain weighted sum.
    threshold
        The threshold that was given, or else the best one for all the images.
    continuity, smoothness, thinness, localization, detection, noisiness
        The six indices. The first five are best at 1, and noisiness at 0.
    precision, guard
        P, the share of the detection that covers the truth beyond what a flood would; and g = min(1, 1.5 D, 2.5 P).
    images
        How many images were scored.
    best_eqs, per_image
        The mean score with each image at its own best threshold; and each image's `name`, `eqs`, `best_eqs` and
        `best_threshold`.
    measures, tables
        If they were asked for: the earlier measures, and a distribution table for each annotator who drew an edge.
    curve
        The mean `Curve` over all the thresholds that were tried.
    settings, reading
        The options of the score, and those that say how the files were read.
    skipped, notes
        The names that `subset` left out, and what reading the files turned up.
    """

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
    best_eqs: float
    per_image: tuple[ImageQuality, ...]
    measures: Measures | None = None
    settings: ScoreSettings
    reading: dict[str, Any] = field(default_factory=dict)
    skipped: tuple[str, ...] = ()
    notes: tuple[str, ...] = ()
    curve: Curve = detail()
    tables: tuple[DistributionTable, ...] = detail(default=())

    def headline(self) -> str:
        indices = ", ".join(
            f"{letter} {fixed(getattr(self, name))}" for letter, name in zip(INDEX_LETTERS, INDEX_NAMES)
        )
        opening = f"EQS {fixed(self.eqs)} at threshold {exact(self.threshold)}, on {counted(self.images, 'image')}"
        return f"{opening}\n{indices}; P {fixed(self.precision)}, guard {fixed(self.guard)}"

    def summary_table(self) -> Table:
        rows = [[name, getattr(self, name), weight] for name, weight in self.settings.weights._asdict().items()]
        return Table(["index", "value", "weight"], rows)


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
