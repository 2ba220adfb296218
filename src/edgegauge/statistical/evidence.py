"""Cue values at labelled pixels of several images, and figures that are held out by image."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial

import numpy as np
from numpy.typing import ArrayLike

from edgegauge.core.arrays import Array
from edgegauge.core.errors import InputError
from edgegauge.core.resampling import bootstrap, interval
from edgegauge.core.results import detail
from edgegauge.statistical.binning import binned, quantile_edges
from edgegauge.statistical.histograms import LEVELS, Cuts, Partition, fit_cuts, fit_grid, fit_rule, histogram
from edgegauge.statistical.information import chernoff_exponent, log_likelihood_ratio, overlap, roc, shares

FOLDS = 3
_MOST_AXES_IN_FULL = 4
_CUTS_ABOVE_THAT = 11
_MOST_CUTS = 20


@dataclass(frozen=True)
class Information:
    """Held-out Chernoff information, with its 95% interval over images.

    Attributes
    ----------
    chernoff : float
        In nats: 0 for a cue that says nothing.
    interval : (float, float)
        Its 95% bootstrap interval.
    resampled : array
        The same on each resample; all figures of one data set share their resamples.
    levels : array
        (2, levels): held-out weight on and off edges, by rising evidence.
    """

    chernoff: float
    interval: tuple[float, float]
    resampled: Array = detail()
    levels: Array = detail()

    def roc(self) -> tuple[Array, Array]:
        """The held-out false and true positive rates."""
        return roc(*self.levels)

    @property
    def edge_share(self) -> float:
        """The share of the held-out pixels that count as on an edge."""
        return float(self.levels[0].sum() / self.levels.sum())


@dataclass(frozen=True)
class Evidence:
    """Sampled pixels: their cues, how far they count as on and as off an edge, and the images they came from.

    Make one with `Evidence.of`.

    Attributes
    ----------
    bins : array
        (axes, rows): each value's level among 64 quantiles.
    edges : array
        (axes, 63): the cue values between the levels.
    weights : array
        (rows, classes), with on before off.
    images : array
        Each row's image, numbered from 0.
    folds : array
        Each row's fold, which is -1 if it is only ever fitted on.

    Examples
    --------
    >>> on = np.arange(4000) % 3 == 0
    >>> values = np.random.default_rng(0).normal(2 * on)
    >>> round(Evidence.of(values, on, np.arange(4000) // 1000).information().chernoff, 1)
    0.5
    """

    bins: Array
    edges: Array
    weights: Array
    images: Array
    folds: Array

    @classmethod
    def of(
        cls, values: ArrayLike, on: ArrayLike, images: ArrayLike, pixels: Array | float = 1.0, tested: int = 0
    ) -> "Evidence":
        """From cue values at labelled pixels.

        Parameters
        ----------
        values : array_like
            (axes, rows).
        on : array_like
            Each row's share of being an edge, from 0 to 1.
        images : array_like
            Each row's image.
        pixels : array or float
            How many pixels each row stands for.
        tested : int
            Measure on this many first images, and fit on the rest. With 0, figures are cross-validated.

        Returns
        -------
        Evidence
            The values as quantile levels, with each image in a fold.
        """
        cues, share = np.atleast_2d(np.asarray(values, np.float32)), np.asarray(on, np.float32)
        numbers = np.unique(np.asarray(images), return_inverse=True)[1].astype(np.uint32)
        if not cues.shape[1:] == share.shape == numbers.shape:
            raise InputError("the values, labels and images must have one entry for each row")
        weights = np.column_stack([share * pixels, (1 - share) * pixels]).astype(np.float32)
        has_edges = np.bincount(numbers, weights[:, 0]) > 0
        if has_edges.sum() < 2:
            raise InputError(
                "figures are held out by image, so at least two images with edges are needed; five or more is better"
            )
        # Dealing the images with edges first puts some in every fold.
        fold_of = np.argsort(np.argsort(~has_edges, kind="stable")) % min(FOLDS, has_edges.sum())
        if tested:
            if not (has_edges[:tested].any() and has_edges[tested:].any()):
                raise InputError("both the test images and the others need some edges")
            fold_of = np.where(np.arange(len(has_edges)) < tested, 0, -1)
        edges = quantile_edges(cues[:, :: max(1, len(share) // 100_000)], LEVELS)
        return cls(binned(cues, edges), edges, weights, numbers, fold_of.astype(np.int8)[numbers])

    def select(self, axes: Sequence[int], weights: Array | None = None) -> "Evidence":
        """Some of the axes, perhaps under other labels."""
        axes = list(axes)
        return Evidence(
            self.bins[axes], self.edges[axes], self.weights if weights is None else weights, self.images, self.folds
        )

    def fitted_without_each_fold(self, fit: Callable[[Array, Array], Partition]) -> list[Partition]:
        """For each fold, a partition that has not seen it."""
        seen = (np.flatnonzero(self.folds != fold) for fold in range(self.folds.max() + 1))
        return [fit(self.bins.take(rows, axis=1), self.weights.take(rows, axis=0)) for rows in seen]

    def held_out_cells(self, partitions: Sequence[Partition]) -> tuple[Array, Array, Array, Array]:
        """Each held-out row's cell in the partition that has not seen it, its weights and its image.

        Then the (classes, cells) weights with which those cells were trained.
        """
        cells, trained = np.empty(len(self.folds), np.uint32), list[Array]()
        for fold, partition in enumerate(partitions):
            own, unseen = partition.cells(self.bins), self.folds == fold
            np.copyto(cells, own + np.uint32(sum(counts.shape[1] for counts in trained)), where=unseen)
            counts = histogram(own + unseen * np.uint32(partition.size), 2 * partition.size, self.weights)[
                :, : partition.size
            ]
            trained.append(counts / max(counts.sum(), 1e-300))
        judged = slice(None) if self.folds.min() == 0 else self.folds >= 0
        return cells[judged], self.weights[judged], self.images[judged], np.hstack(trained)

    def information(self, partitions: Sequence[Partition] | None = None) -> Information:
        """The information left when each fold is judged by the others' likelihood ratio.

        By default the cells are the full joint histogram of up to four axes, and eleven cuts of more.
        """
        if partitions is None and len(self.bins) == 1:
            merged = self._merged()
            return merged.information(merged.fitted_without_each_fold(fit_grid))
        if partitions is None:
            few = len(self.bins) <= _MOST_AXES_IN_FULL
            partitions = self.fitted_without_each_fold(fit_grid if few else partial(fit_cuts, count=_CUTS_ABOVE_THAT))
        cells, weights, images, trained = self.held_out_cells(partitions)
        folds = np.split(trained, np.cumsum([partition.size for partition in partitions])[:-1], axis=1)
        ratios = np.concatenate([log_likelihood_ratio(*counts) for counts in folds])
        # Counting held-out pixels in the cells themselves would flatter a fine partition; 64 levels cannot.
        steps = quantile_edges(ratios[cells[:: max(1, len(cells) // 50_000)]][None], LEVELS)[0]
        level_of = np.searchsorted(steps, ratios.astype(np.float32)).astype(np.uint32)
        count = int(images.max()) + 1
        by_image = histogram(images * np.uint32(LEVELS) + level_of[cells], count * LEVELS, weights).reshape(
            2, count, LEVELS
        )
        levels = by_image.sum(axis=1)
        exponent = chernoff_exponent(*shares(levels))

        def of_resamples(times_drawn: Array) -> Array:
            on, off = shares(times_drawn @ by_image)
            total = overlap(on, off, exponent).sum(axis=-1)
            return np.where(on.any(axis=-1) & off.any(axis=-1), -np.log(np.clip(total, 1e-9, 1)), 0)

        resampled = bootstrap(of_resamples, count)
        return Information(float(of_resamples(np.ones((1, count)))[0]), interval(resampled), resampled, levels)

    def _merged(self) -> "Evidence":
        """With one axis, the rows of one image and level are alike. As single rows they are far quicker to judge."""
        count = int(self.images.max()) + 1
        weights = histogram(self.images * np.uint32(LEVELS) + self.bins[0], count * LEVELS, self.weights).T
        fold_of = np.zeros(count, np.int8)
        fold_of[self.images] = self.folds
        images, levels = np.divmod(kept := np.flatnonzero(weights.any(axis=1)), LEVELS)
        bins = levels.astype(np.uint8)[None]
        return Evidence(bins, self.edges, weights[kept].astype(np.float32), images.astype(np.uint32), fold_of[images])

    def rule_information(self, every: bool) -> Information:
        """The held-out information in the one bit of an AND (`every`) or an OR rule."""
        return self.information(self.fitted_without_each_fold(partial(fit_rule, every=every)))

    def information_by_cuts(self, most: int = _MOST_CUTS) -> list[Information]:
        """The held-out information of the first 1, 2, ... greedy cuts."""
        fitted = [partition.cuts for partition in self.fitted_without_each_fold(partial(fit_cuts, count=most))]  # type: ignore[union-attr]
        return [
            self.information([Cuts(cuts[:count]) for cuts in fitted])
            for count in range(1, max(*map(len, fitted), 1) + 1)
        ]

    def first_cuts(self, count: int) -> Cuts:
        """The first greedy cuts, on all the images but those that are kept for a test."""
        fitted = slice(None) if self.folds.min() == 0 else self.folds < 0
        return fit_cuts(self.bins[:, fitted], self.weights[fitted], count)

    def cuts(self, most: int = _MOST_CUTS) -> Cuts:
        """Greedy cuts, as many as cross-validation finds worth having."""
        return self.first_cuts(cuts_worth_having(self.information_by_cuts(most)))


def cuts_worth_having(by_cuts: Sequence[Information]) -> int:
    """The fewest cuts that come within half a percent of the best held-out information."""
    values = np.array([entry.chernoff for entry in by_cuts])
    return int(np.argmax(values >= 0.995 * values.max())) + 1
