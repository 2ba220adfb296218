"""The result of the region benchmark: each image's figures, and all that is derived from them."""

import math
from collections.abc import Iterable
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np

from edgegauge.core.arrays import Array
from edgegauge.core.errors import InputError
from edgegauge.core.formatting import counted, fixed, span
from edgegauge.core.resampling import Difference, bootstrap, interval, paired_difference
from edgegauge.core.results import Result, Table, detail, incidental

#: Each figure's name in print.
TITLES = {"covering": "Covering", "pri": "PRI", "voi": "VOI"}
_SCALES = ("ods", "ois")
# 1 where more is better, and -1 where less is.
_SIGNS = {"covering": 1, "pri": 1, "voi": -1}


@dataclass(frozen=True)
class RegionFigure:
    """One measure of a region benchmark.

    Attributes
    ----------
    ods : float
        Its value at the best threshold that all images share.
    ois : float
        Its value with each image at its own best threshold.
    threshold : float
        The threshold of `ods`. For `segs`, it is the number of the segmentation, from 1.
    best : float or None
        For covering, its value when each true region takes its best match at any threshold.
    intervals : dict
        The 95% bootstrap interval over images of "ods" and of "ois"; NaN for one image.
    """

    ods: float
    ois: float
    threshold: float
    best: float | None
    intervals: dict[str, tuple[float, float]]


@dataclass(frozen=True, kw_only=True)
class RegionResult(Result):
    """How well segmentations agree with the true regions.

    Attributes
    ----------
    covering : RegionFigure
        Each true region's best intersection over union, weighted by its area. Higher is better.
    pri : RegionFigure
        The probabilistic Rand index: the share of pairs of pixels on which result and truth agree. Higher is better.
    voi : RegionFigure
        The variation of information, in bits. Lower is better.
    images : int
        How many images were scored.
    curve : dict of ndarray
        "covering", "pri" and "voi" over all images, at each "threshold".
    against : RegionRivalry or None
        The paired test against a rival, if one was given.
    settings : dict
        The options that moved the result.
    skipped : tuple of str
        The images that were left out.
    notes : tuple of str
        What the user should know.
    names : tuple of str
        The name of each image. It and those below are not in JSON.
    thresholds : ndarray
        The thresholds, ascending.
    per_image : dict of ndarray
        "covering", "pri", "voi" and "reverse_covering" (of the found regions by the true), as (images, thresholds).
    weights : ndarray
        Each image's pixels times its annotators, by which coverings are pooled.
    best_coverings : ndarray
        Each image's part in `covering.best`.
    inputs : tuple of Path
        The files that were read.

    References
    ----------
    P. Arbeláez, M. Maire, C. Fowlkes and J. Malik, Contour detection and hierarchical image segmentation,
    IEEE TPAMI 33(5), 2011.

    Examples
    --------
    >>> import edgegauge as eg
    >>> eg.bench([[1, 1, 1, 1]] * 4, [[1, 1, 2, 2]] * 4, regions=True, labels=True).voi.ods
    1.0
    """

    against: "RegionRivalry | None" = None
    settings: dict[str, Any] = field(default_factory=dict)
    skipped: tuple[str, ...] = ()
    notes: tuple[str, ...] = incidental(default=())
    names: tuple[str, ...] = detail()
    thresholds: Array = detail()
    per_image: dict[str, Array] = detail()
    weights: Array = detail()
    best_coverings: Array = detail()
    inputs: tuple[Path, ...] = incidental(default=(), repr=False)

    derived = (*TITLES, "images", "curve")

    @property
    def images(self) -> int:
        """How many images were scored."""
        return len(self.names)

    @cached_property
    def covering(self) -> RegionFigure:
        """Each true region's best intersection over union, weighted by its area."""
        return self._figure("covering", float(np.average(self.best_coverings, weights=self.weights)))

    @cached_property
    def pri(self) -> RegionFigure:
        """The probabilistic Rand index."""
        return self._figure("pri")

    @cached_property
    def voi(self) -> RegionFigure:
        """The variation of information, in bits."""
        return self._figure("voi")

    @cached_property
    def curve(self) -> dict[str, Array]:
        """Each figure over all images, at each threshold."""
        pooled = {name: np.average(self.per_image[name], axis=0, weights=self._weights(name)) for name in TITLES}
        return {"threshold": self.thresholds, **pooled}

    def versus(self, rival: "RegionResult") -> "RegionRivalry":
        """Test, image by image, whether this result really differs from another.

        Parameters
        ----------
        rival : RegionResult
            A result on the same images.

        Returns
        -------
        RegionRivalry
        """
        if sorted(self.names) != sorted(rival.names):
            raise InputError("a paired test needs two results on the same images")

        def differences(name: str) -> dict[str, Difference]:
            ours, theirs, sign = getattr(self, name), getattr(rival, name), _SIGNS[name]
            leads = sign * (self._resampled[name] - rival._resampled[name])
            return {
                scale: paired_difference(sign * (getattr(ours, scale) - getattr(theirs, scale)), column, self.images)
                for scale, column in zip(_SCALES, leads.T)
            }

        return RegionRivalry(differences("covering"), differences("pri"), differences("voi"), rival)

    def headline(self) -> str:
        """Each figure at ODS and OIS."""
        figures = (f"{title} {fixed(one.ods)} (OIS {fixed(one.ois)})" for title, one in self._titled())
        return f"{', '.join(figures)} on {counted(self.images, 'image')}"

    def summary_table(self) -> Table:
        """One row for each figure."""
        header = ["figure", "ODS", "95% interval", "threshold", "OIS", "95% interval", "best"]
        rows = [
            (title, one.ods, span(one.intervals["ods"]), one.threshold, one.ois, span(one.intervals["ois"]), one.best)
            for title, one in self._titled()
        ]
        return Table(header, rows)

    def lines(self) -> list[str]:
        """The figures, their intervals and any paired test, as the command prints them."""
        lines = [f"Regions of {counted(self.images, 'image')}, at {counted(len(self.thresholds), 'threshold')}"]
        for title, one in self._titled():
            ods, ois = (
                f"{fixed(getattr(one, scale))}{f' ({span(one.intervals[scale])})' * (self.images > 1)}"
                for scale in _SCALES
            )
            last = "  lower is better" * (title == "VOI") if one.best is None else f"  best {fixed(one.best)}"
            lines.append(f"{title:<8}  ODS {ods} at {one.threshold:<5.3g}  OIS {ois}{last}")
        return lines + (["", "Against the rival:", *self.against.headline().splitlines()] if self.against else [])

    def reference_files(self) -> dict[str, str]:
        """The text of the five files that the BSDS500 benchmark writes, by name."""
        covering, pri, voi, curve = self.covering, self.pri, self.voi, self.curve
        by_image = []
        for number, image in enumerate(np.argsort(self.names, kind="stable"), 1):
            forward, reverse = self.per_image["covering"][image], self.per_image["reverse_covering"][image]
            best = forward.argmax()
            by_image.append((number, self.thresholds[best], forward[best], reverse[best]))
        return {
            "eval_cover.txt": _columns([(covering.threshold, covering.ods, covering.ois, covering.best)]),
            "eval_cover_th.txt": _columns(zip(self.thresholds, curve["covering"])),
            "eval_cover_img.txt": _columns(by_image),
            "eval_RI_VOI.txt": _columns([(pri.threshold, pri.ods, pri.ois, voi.threshold, voi.ods, voi.ois)]),
            "eval_RI_VOI_thr.txt": _columns(zip(self.thresholds, curve["pri"], curve["voi"])),
        }

    def _titled(self) -> list[tuple[str, RegionFigure]]:
        return [(title, getattr(self, name)) for name, title in TITLES.items()]

    def _weights(self, name: str) -> Array:
        return self.weights.astype(float) if name == "covering" else np.ones(self.images)

    def _ods_and_ois(self, name: str, times_drawn: Array) -> Array:
        """(draws, 2), from how often each image, in name order, is drawn."""
        order, sign = np.argsort(self.names, kind="stable"), _SIGNS[name]
        shares, merit = times_drawn * self._weights(name)[order], sign * self.per_image[name][order]
        totals = np.column_stack([(shares @ merit).max(axis=1), shares @ merit.max(axis=1)])
        return sign * totals / shares.sum(axis=1, keepdims=True) + 0.0

    @cached_property
    def _resampled(self) -> dict[str, Array]:
        draws = bootstrap(lambda times_drawn: times_drawn, self.images)
        return {name: self._ods_and_ois(name, draws) for name in TITLES}

    def _figure(self, name: str, best: float | None = None) -> RegionFigure:
        ods, ois = self._ods_and_ois(name, np.ones((1, self.images)))[0].tolist()
        ends = [interval(column) if self.images > 1 else (math.nan, math.nan) for column in self._resampled[name].T]
        threshold = float(self.thresholds[(_SIGNS[name] * self.curve[name]).argmax()])
        return RegionFigure(ods, ois, threshold, best, dict(zip(_SCALES, ends)))


@dataclass(frozen=True)
class RegionRivalry(Result):
    """By how much a region result leads its rival. A positive lead is always the better: for VOI, the lower.

    Attributes
    ----------
    covering, pri, voi : dict of Difference
        For "ods" and "ois": the `lead`, its 95% `interval`, its `p_value`, and whether it is `significant`.
    rival : RegionResult
        The rival's own figures.
    """

    covering: dict[str, Difference]
    pri: dict[str, Difference]
    voi: dict[str, Difference]
    rival: RegionResult

    def headline(self) -> str:
        """Each lead, with its verdict."""
        return "\n".join(
            f"{title:<12}  lead {fixed(lead, sign='+')} ({ends}), p {fixed(p_value)}: {verdict}"
            for title, lead, ends, p_value, verdict in self._rows()
        )

    def summary_table(self) -> Table:
        """One row for each figure at each scale."""
        return Table(["figure", "lead", "95% interval", "p", "verdict"], self._rows())

    def _rows(self) -> list[tuple[str, float, str, float, str]]:
        return [
            (f"{title} {scale.upper()}", one.lead, span(one.interval), one.p_value, one.verdict)
            for name, title in TITLES.items()
            for scale, one in getattr(self, name).items()
        ]


def _columns(rows: Iterable[Iterable[Any]]) -> str:
    return "".join(" ".join(f"{value:10g}" for value in row) + "\n" for row in rows)
