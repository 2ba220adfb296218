"""The result of a benchmark: raw counts, and every figure derived from them."""

import math
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np

from edgegauge.boundary.figures import (
    Point,
    average_precision,
    best_points,
    own_best_counts,
    rates,
    recall_at_half_precision,
)
from edgegauge.core.arrays import Array
from edgegauge.core.errors import InputError
from edgegauge.core.overlay import Overlay
from edgegauge.core.resampling import Difference, bootstrap, interval, paired_difference
from edgegauge.core.results import Result, detail

FIGURES = ("ods", "ois", "ap")


@dataclass(frozen=True, kw_only=True)
class BenchResult(Result):
    """ODS, OIS, AP and R50, with the curve and 95% bootstrap intervals over images."""

    protocol: str
    #: The least and greatest matching radius among the images.
    radius_px: tuple[float, float]
    #: The suppression recipe, if one was applied.
    nms: str | None = None
    #: The mean share of strength that survives suppression, if it was asked for.
    crispness: float | None = None
    #: A paired test against a rival, if one was given.
    against: "Rivalry | None" = None
    settings: dict[str, Any] = field(default_factory=dict)
    skipped: tuple[str, ...] = ()
    notes: tuple[str, ...] = ()
    names: tuple[str, ...] = detail()
    thresholds: Array = detail()
    #: (images, thresholds, 4): cntR, sumR, cntP and sumP.
    counts: Array = detail()
    overlays: tuple[Overlay, ...] = detail(default=())
    inputs: tuple[Path, ...] = detail(default=())

    derived = (*FIGURES, "r50", "threshold", "recall", "precision", "images", "intervals", "curve")

    @property
    def images(self) -> int:
        """How many images were scored."""
        return len(self.names)

    @cached_property
    def curve(self) -> dict[str, Array]:
        """Pooled recall, precision and F at each threshold."""
        return {"threshold": self.thresholds, **rates(self.counts.sum(axis=0))._asdict()}

    @cached_property
    def _best(self) -> list[float]:
        return best_points(self.thresholds, self.counts.sum(axis=0)[None])[0].tolist()

    threshold = property(lambda self: self._best[0], doc="The threshold of ODS.")
    recall = property(lambda self: self._best[1], doc="The recall at ODS.")
    precision = property(lambda self: self._best[2], doc="The precision at ODS.")
    ods = property(lambda self: self._best[3], doc="The best F at one threshold for all images.")

    @cached_property
    def at_own_best(self) -> Point:
        """Recall, precision and F with each image at its own best threshold."""
        return rates(own_best_counts(self.counts).sum(axis=0))

    @property
    def ois(self) -> float:
        """The F with each image at its own best threshold."""
        return float(self.at_own_best.f)

    @property
    def ap(self) -> float:
        """Average precision."""
        return average_precision(self.curve["recall"], self.curve["precision"])

    @property
    def r50(self) -> float:
        """Recall at a precision of 0.5."""
        return recall_at_half_precision(self.curve["recall"], self.curve["precision"])

    @cached_property
    def resampled(self) -> Array:
        """(resamples, 3): ODS, OIS and AP on resamples of the images, taken in name order."""
        counts = self.counts[np.argsort(self.names, kind="stable")]
        own_best, flat = own_best_counts(counts), counts.reshape(len(counts), -1).astype(float)

        def figures(times_drawn: Array) -> Array:
            pooled = (times_drawn @ flat).reshape(len(times_drawn), -1, 4)
            precisions = [average_precision(*curve) for curve in zip(*rates(pooled)[:2])]
            return np.column_stack(
                [best_points(self.thresholds, pooled)[:, 3], rates(times_drawn @ own_best).f, precisions]
            )

        return bootstrap(figures, self.images)

    @property
    def intervals(self) -> dict[str, tuple[float, float]]:
        """The 95% interval of each figure; NaN for one image."""
        if self.images < 2:
            return dict.fromkeys(FIGURES, (math.nan, math.nan))
        return {name: interval(column) for name, column in zip(FIGURES, self.resampled.T)}

    def costs(self) -> Array:
        """For each image, how much F at the best threshold would rise without it."""
        rows = self.counts[:, self.curve["f"].argmax()]
        return rates(rows.sum(axis=0) - rows).f - rates(rows.sum(axis=0)).f

    def versus(self, rival: "BenchResult") -> "Rivalry":
        """Test, image by image, whether this result really differs from another on the same images."""
        if sorted(self.names) != sorted(rival.names) or self.protocol != rival.protocol:
            raise InputError("a paired test needs two results on the same images under the same protocol")
        ods, ois, ap = (
            paired_difference(getattr(self, name) - getattr(rival, name), differences, self.images)
            for name, differences in zip(FIGURES, (self.resampled - rival.resampled).T)
        )
        return Rivalry(ods, ois, ap, rival)


@dataclass(frozen=True)
class Rivalry(Result):
    """By how much a result leads its rival in each figure."""

    ods: Difference
    ois: Difference
    ap: Difference
    rival: BenchResult
