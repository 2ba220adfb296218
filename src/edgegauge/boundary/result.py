"""The result of a benchmark: raw counts, and every figure derived from them."""

import math
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np

from edgegauge.boundary.counts import DETECTED
from edgegauge.boundary.figures import (
    BestPoint,
    Point,
    average_precision,
    best_point,
    best_points,
    own_best_counts,
    rates,
    recall_at_half_precision,
)
from edgegauge.core.arrays import Array
from edgegauge.core.errors import InputError
from edgegauge.core.formatting import counted, fixed, span
from edgegauge.core.overlay import ShownImage
from edgegauge.core.resampling import Difference, bootstrap, interval, paired_difference
from edgegauge.core.results import Result, Table, detail, incidental

FIGURES = ("ods", "ois", "ap")


@dataclass(frozen=True, kw_only=True)
class BenchResult(Result):
    """ODS, OIS, AP and R50, with the curve and 95% bootstrap intervals over images.

    Attributes
    ----------
    ods
        The best F at one threshold for all images.
    ois
        The F with each image at its own best threshold.
    ap
        Average precision: the area under the curve. NaN (null in JSON) where there is no curve, as for binary maps.
    r50
        The greatest recall at a precision of 0.5.
    threshold, recall, precision
        The point of `ods`.
    recall_range
        The least and greatest recall of the curve. AP counts nothing outside them.
    images
        How many images were scored.
    intervals
        The 95% interval of "ods", "ois" and "ap"; NaN for one image.
    curve
        The pooled "recall", "precision" and "f" at each "threshold".
    protocol
        The protocol's name, with any change to its radius.
    radius_px
        The least and greatest matching radius among the images.
    nms
        The suppression recipe, if one was applied.
    crispness
        The mean share of strength that survives suppression, if it was asked for.
    against
        A paired test against a rival, if one was given.
    settings
        The other options that move the figures.
    skipped
        The names that `subset` left out.
    notes
        What was noticed on the way.
    names, thresholds, counts
        The raw (images, thresholds, 4) counts: true pixels matched, true pixels, detected pixels matched and
        detected pixels. Not in JSON.
    binary
        Whether the maps had only two values before suppression smoothed them. Not in JSON.
    overlays, inputs
        The most telling images, and the files that were read. Not in JSON.

    Examples
    --------
    >>> from edgegauge import bench
    >>> result = bench([[0, 0.9, 0, 0.3, 0]] * 4, [[0, 1, 0, 0, 0]] * 4)
    >>> result.ods, result.r50
    (1.0, 1.0)
    """

    protocol: str
    radius_px: tuple[float, float]
    nms: str | None = None
    crispness: float | None = None
    against: "Rivalry | None" = None
    settings: dict[str, Any] = field(default_factory=dict)
    skipped: tuple[str, ...] = ()
    notes: tuple[str, ...] = ()
    names: tuple[str, ...] = detail()
    thresholds: Array = detail()
    counts: Array = detail()
    binary: bool = detail(default=False)
    overlays: tuple[ShownImage, ...] = detail(default=())
    inputs: tuple[Path, ...] = incidental(default=(), repr=False)

    derived = (*FIGURES, "r50", "threshold", "recall", "precision", "recall_range", "images", "intervals", "curve")

    @property
    def images(self) -> int:
        """How many images were scored."""
        return len(self.names)

    @cached_property
    def curve(self) -> dict[str, Array]:
        """Pooled recall, precision and F at each threshold."""
        return {"threshold": self.thresholds, **rates(self._pooled)._asdict()}

    @property
    def ods(self) -> float:
        """The best F at one threshold for all images."""
        return self._best.f

    @property
    def threshold(self) -> float:
        """The threshold of ODS."""
        return self._best.threshold

    @property
    def recall(self) -> float:
        """The recall at ODS."""
        return self._best.recall

    @property
    def precision(self) -> float:
        """The precision at ODS."""
        return self._best.precision

    @cached_property
    def at_own_best(self) -> Point:
        """Recall, precision and F with each image at its own best threshold."""
        return rates(own_best_counts(self.counts).sum(axis=0))

    @property
    def ois(self) -> float:
        """The F with each image at its own best threshold."""
        return float(self.at_own_best.f)

    @property
    def has_curve(self) -> bool:
        """Whether the thresholds give more than one map that is not blank."""
        return not self.binary and bool((self._detecting != self._detecting[:1]).any())

    @property
    def ap(self) -> float:
        """Average precision; NaN where there is no curve."""
        return average_precision(self.curve["recall"], self.curve["precision"]) if self.has_curve else math.nan

    @property
    def r50(self) -> float:
        """The greatest recall at a precision of 0.5."""
        return recall_at_half_precision(*rates(self._detecting)[:2])

    @property
    def recall_range(self) -> tuple[float, float]:
        """The least and greatest recall among the thresholds that detect something."""
        recall = rates(self._detecting).recall
        return (float(recall.min()), float(recall.max())) if len(recall) else (0.0, 0.0)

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

        return bootstrap(figures, self.images) * [1, 1, 1 if self.has_curve else math.nan]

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
        """Test, image by image, whether this result really differs from another.

        Parameters
        ----------
        rival
            A result on the same images, under the same protocol.

        Returns
        -------
        Rivalry
            The lead in each figure, with its interval and p value.
        """
        if sorted(self.names) != sorted(rival.names) or self.protocol != rival.protocol:
            raise InputError("a paired test needs two results on the same images under the same protocol")
        ods, ois, ap = (
            paired_difference(getattr(self, name) - getattr(rival, name), differences, self.images)
            for name, differences in zip(FIGURES, (self.resampled - rival.resampled).T)
        )
        return Rivalry(ods, ois, ap, rival)

    def headline(self) -> str:
        """The four figures, how they were measured, and any lead over a rival."""
        figures = ", ".join(f"{name.upper()} {fixed(getattr(self, name), 4)}" for name in (*FIGURES, "r50"))
        lines = [figures, conditions(self.images, self.protocol, self.radius_px, self.nms)]
        return "\n".join(lines + ([self.against.headline()] if self.against else []))

    def summary_table(self) -> Table:
        """Each figure with its interval."""
        rows = [[name.upper(), getattr(self, name), span(ends)] for name, ends in self.intervals.items()]
        return Table(["figure", "value", "95% interval"], [*rows, ["R50", self.r50, ""]])

    @cached_property
    def _pooled(self) -> Array:
        return self.counts.sum(axis=0)

    @property
    def _detecting(self) -> Array:
        return self._pooled[self._pooled[:, DETECTED] > 0]

    @cached_property
    def _best(self) -> BestPoint:
        return best_point(self.thresholds, self.curve["recall"], self.curve["precision"])


@dataclass(frozen=True)
class Rivalry(Result):
    """By how much a result leads its rival in each figure.

    Attributes
    ----------
    ods, ois, ap
        Each has the `lead`, its 95% `interval`, the `p_value` of no lead at all, whether that is `significant`,
        and a `verdict` in words. The lead in AP is NaN unless both sides have a curve.
    rival
        The rival's own result.

    Examples
    --------
    >>> from edgegauge import bench
    >>> line, beside = [[0, 1, 0, 0]] * 4, [[0, 0, 0, 1]] * 4
    >>> bench(line, line, against=beside).against.ods.lead
    1.0
    """

    ods: Difference
    ois: Difference
    ap: Difference
    rival: BenchResult

    def headline(self) -> str:
        """The lead in ODS."""
        return describe_lead("ODS", self.ods)

    def summary_table(self) -> Table:
        """The test of each figure."""
        return lead_table({name.upper(): (getattr(self.rival, name), getattr(self, name)) for name in FIGURES})


def conditions(images: int, protocol: str, radius_px: tuple[float, float], nms: str | None) -> str:
    """One line on how a result was measured."""
    radius = " to ".join(dict.fromkeys(fixed(radius, 2) for radius in radius_px))
    return f"{counted(images, 'image')}. Protocol: {protocol}, radius {radius} px. NMS: {nms or 'none'}."


def describe_lead(figure: str, test: Difference) -> str:
    """One line on a paired test."""
    return f"Lead over the rival in {figure}: {fixed(test.lead, 4, '+')} (p {fixed(test.p_value)}, {test.verdict})"


def lead_table(tests: dict[str, tuple[float, Difference]]) -> Table:
    """A row for each figure, from the rival's value and the test against it."""
    rows = []
    for name, (rival, test) in tests.items():
        verdict = "no curve" if math.isnan(test.lead) else test.verdict
        lead = fixed(test.lead, 4, "+"), span(test.interval, 4)
        rows.append([name, fixed(rival, 4), *lead, fixed(test.p_value), verdict])
    return Table(["", "rival", "lead", "95% interval", "p", "verdict"], rows)
