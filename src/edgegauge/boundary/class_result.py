"""The result of a class-wise benchmark: one benchmark for each class, and their means."""

import math
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np

from edgegauge.boundary.result import BenchResult, conditions, describe_lead, lead_table
from edgegauge.core.arrays import Array
from edgegauge.core.errors import InputError
from edgegauge.core.formatting import fixed, span
from edgegauge.core.resampling import Difference, interval, paired_difference
from edgegauge.core.results import Result, Table, incidental

MEANS = ("mf", "ois", "ap")


@dataclass(frozen=True, kw_only=True)
class ClassResult(BenchResult):
    """The benchmark of one class. It has all that a `BenchResult` has.

    Attributes
    ----------
    name
        The class's name, or `class_NNN` where the protocol gives it none.
    number
        Its number, counted from 1.
    has_truth
        Whether any image has a boundary of this class. If none has, its ODS is 0.

    Examples
    --------
    >>> from edgegauge import bench
    >>> first = bench(np.zeros((2, 4, 4)), [[1, 1, 2, 2]] * 4, classes=2).classes[0]
    >>> first.name, first.ods
    ('class_001', 0.0)
    """

    name: str
    number: int
    has_truth: bool


@dataclass(frozen=True, kw_only=True)
class ClassBenchResult(Result):
    """Each class's ODS, OIS and AP, and their means, with 95% bootstrap intervals over images.

    Attributes
    ----------
    mf
        The mean ODS of the classes that have maps.
    ois, ap
        The same means of OIS and AP. A class with no curve adds 0 to `ap`, which is NaN if none has one.
    classes
        The result of each class that has maps.
    classes_scored, class_count
        How many those are, and how many classes the protocol has.
    images
        How many images were scored.
    intervals
        The 95% interval of "mf", "ois" and "ap"; NaN for one image.
    protocol
        The protocol's name, with any change to its radius.
    radius_px
        The least and greatest matching radius among the images.
    nms
        The suppression recipe, if one was applied.
    raw
        Whether wide truth was matched with unthinned maps.
    instances
        Whether the boundary between two objects of one class was truth.
    against
        A paired test against a rival, if one was given.
    settings
        The other options that move the figures.
    skipped
        The names that `subset` left out.
    notes
        What was noticed on the way.
    inputs
        The files that were read. Not in JSON.

    Examples
    --------
    >>> from edgegauge import bench
    >>> truth = np.zeros((2, 8, 8), bool)
    >>> truth[0, 3], truth[1, :, 5] = True, True
    >>> bench(truth * [[[1.0]], [[0.0]]], truth, classes=2).mf
    0.5
    """

    classes: tuple[ClassResult, ...]
    class_count: int
    protocol: str
    radius_px: tuple[float, float]
    nms: str | None = None
    raw: bool = False
    instances: bool = False
    against: "ClassRivalry | None" = None
    settings: dict[str, Any] = field(default_factory=dict)
    skipped: tuple[str, ...] = ()
    notes: tuple[str, ...] = ()
    inputs: tuple[Path, ...] = incidental(default=(), repr=False)

    derived = (*MEANS, "classes_scored", "images", "intervals")

    @property
    def mf(self) -> float:
        """The mean ODS of the classes that have maps."""
        return float(np.mean([one.ods for one in self.classes]))

    @property
    def ois(self) -> float:
        """Their mean OIS."""
        return float(np.mean([one.ois for one in self.classes]))

    @property
    def ap(self) -> float:
        """Their mean AP; NaN if none has a curve."""
        return float(_mean_over_classes(np.array([one.ap for one in self.classes])))

    @property
    def classes_scored(self) -> int:
        """How many classes have maps."""
        return len(self.classes)

    @property
    def names(self) -> tuple[str, ...]:
        """The name of each image."""
        return self.classes[0].names

    @property
    def images(self) -> int:
        """How many images were scored."""
        return len(self.names)

    @cached_property
    def resampled(self) -> Array:
        """(resamples, 3): the three means on resamples of the images. Every class has the same resamples."""
        return _mean_over_classes(np.array([one.resampled for one in self.classes]))

    @property
    def intervals(self) -> dict[str, tuple[float, float]]:
        """The 95% interval of each mean; NaN for one image."""
        if self.images < 2:
            return dict.fromkeys(MEANS, (math.nan, math.nan))
        return {name: interval(column) for name, column in zip(MEANS, self.resampled.T)}

    @property
    def mode(self) -> str:
        """The protocol with its two choices, in words."""
        return f"{self.protocol}, {'raw' if self.raw else 'thin'}, instance-{'in' * (not self.instances)}sensitive"

    def versus(self, rival: "ClassBenchResult") -> "ClassRivalry":
        """Test, image by image, whether this result really differs from another.

        Parameters
        ----------
        rival
            A result on the same images and classes, under the same protocol.

        Returns
        -------
        ClassRivalry
            The lead in each mean and in each class's ODS, with its interval and p value.
        """
        if self.mode != rival.mode or [one.name for one in self.classes] != [one.name for one in rival.classes]:
            raise InputError("a paired test needs two results with maps of the same classes, under the same protocol")
        by_class = {own.name: own.versus(other).ods for own, other in zip(self.classes, rival.classes)}
        mf, ois, ap = (
            paired_difference(getattr(self, name) - getattr(rival, name), differences, self.images)
            for name, differences in zip(MEANS, (self.resampled - rival.resampled).T)
        )
        return ClassRivalry(mf, ois, ap, by_class, rival)

    def headline(self) -> str:
        """The means, how they were measured, and any lead over a rival."""
        means = ", ".join(f"{name.upper()} {fixed(getattr(self, name), 4)}" for name in MEANS)
        lines = [f"{means}, over {self.classes_scored} of {self.class_count} classes"]
        lines.append(conditions(self.images, self.mode, self.radius_px, self.nms))
        return "\n".join(lines + ([self.against.headline()] if self.against else []))

    def summary_table(self) -> Table:
        """A row for each class, and one for the means."""
        rows = [(one.name, one.ods, span(one.intervals["ods"], 4), one.ois, one.ap) for one in self.classes]
        means = ("mean (MF)", self.mf, span(self.intervals["mf"], 4), self.ois, self.ap)
        return Table(["class", "ODS", "95% interval", "OIS", "AP"], [*rows, means])


@dataclass(frozen=True)
class ClassRivalry(Result):
    """By how much a class-wise result leads its rival.

    Attributes
    ----------
    mf, ois, ap
        The test of each mean: the `lead`, its 95% `interval`, the `p_value` of no lead at all, whether that is
        `significant`, and a `verdict` in words.
    classes
        The same test of each class's ODS, by name. Among twenty classes, about one is significant by chance.
    rival
        The rival's own result.

    Examples
    --------
    >>> from edgegauge import bench
    >>> truth = np.zeros((2, 8, 8), bool)
    >>> truth[0, 3], truth[1, :, 5] = True, True
    >>> bench(truth, truth, against=truth & False, classes=2).against.mf.lead
    1.0
    """

    mf: Difference
    ois: Difference
    ap: Difference
    classes: dict[str, Difference]
    rival: ClassBenchResult

    def headline(self) -> str:
        """The lead in MF."""
        return describe_lead("MF", self.mf)

    def summary_table(self) -> Table:
        """The test of each class's ODS, and of each mean."""
        tests = {one.name: (one.ods, self.classes[one.name]) for one in self.rival.classes}
        return lead_table(tests | {name.upper(): (getattr(self.rival, name), getattr(self, name)) for name in MEANS})


def _mean_over_classes(figures: Array) -> Array:
    """A missing figure counts as 0, unless every class lacks it."""
    return np.where(np.isnan(figures).all(axis=0), math.nan, np.nansum(figures, axis=0) / len(figures))
