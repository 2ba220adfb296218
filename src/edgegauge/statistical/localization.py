"""Five classes of distance from the nearest edge: 0, (0, 1], (1, 2], (2, 4] and beyond."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from edgegauge.core.arrays import Array, as_image
from edgegauge.core.resampling import bootstrap, interval
from edgegauge.statistical.binning import binned
from edgegauge.statistical.evidence import Evidence
from edgegauge.statistical.filters import Axis, Responses
from edgegauge.statistical.histograms import Grid, fit_grid, histogram
from edgegauge.statistical.information import UNSEEN, conditional_entropy, shares


def class_weights(within: Array, pixels: Array) -> Array:
    """(rows, 5), from the shares of annotators within 0, 1, 2 and 4 pixels."""
    return np.ascontiguousarray((np.diff(within[:4], axis=0, prepend=0, append=1) * pixels).T, np.float32)


def _posteriors(counts: Array) -> Array:
    """A cell that was never seen gets the prior."""
    smoothed = counts + UNSEEN * counts.sum(axis=1, keepdims=True) + 1e-12
    return smoothed / smoothed.sum(axis=0)


@dataclass(frozen=True)
class Classification:
    """Held-out figures of the five classes, with 95% intervals over images.

    Attributes
    ----------
    bands, scales
        Those of the gradient that the classes were told from.
    prior_entropy, conditional_entropy : float
        The doubt about a pixel's class, in nats, before and after seeing the cue.
    balanced_accuracy : float
        The mean over classes of the share that is classed rightly; chance is 0.2.
    conditional_entropy_interval, balanced_accuracy_interval : (float, float)
        Their intervals.
    """

    bands: str
    scales: tuple[float, ...]
    prior_entropy: float
    conditional_entropy: float
    conditional_entropy_interval: tuple[float, float]
    balanced_accuracy: float
    balanced_accuracy_interval: tuple[float, float]


def classify(evidence: Evidence, bands: str, scales: tuple[float, ...]) -> Classification:
    """Score each fold under the others' posterior. The evidence must carry `class_weights`."""
    cells, weights, images, trained = evidence.held_out_cells(evidence.fitted_without_each_fold(fit_grid))
    count = int(images.max()) + 1
    surprise = (-np.log(_posteriors(trained)).T[cells] * weights).astype(np.float32)
    right = weights * (shares(trained).argmax(axis=0)[cells][:, None] == np.arange(5))
    total, surprise, right = (histogram(images, count, part).T for part in (weights, surprise, right))

    def figures(times_drawn: Array) -> Array:
        seen = times_drawn @ total
        accuracy = (times_drawn @ right / np.maximum(seen, 1e-300)).mean(axis=1)
        return np.column_stack([(times_drawn @ surprise).sum(axis=1) / seen.sum(axis=1), accuracy])

    (entropy, accuracy), resampled = figures(np.ones((1, count)))[0].tolist(), bootstrap(figures, count)
    prior = conditional_entropy(total.sum(axis=0)[:, None])
    return Classification(bands, scales, prior, entropy, interval(resampled[:, 0]), accuracy, interval(resampled[:, 1]))


@dataclass(frozen=True)
class DistanceModel:
    """Call it on an image for each pixel's (H, W, 5) posterior over the distance classes."""

    axes: tuple[Axis, ...]
    edges: Array
    grid: Grid
    posteriors: Array

    @classmethod
    def fit(cls, evidence: Evidence, axes: Sequence[Axis]) -> "DistanceModel":
        """Fit on all the images. The evidence must carry `class_weights`."""
        grid = fit_grid(evidence.bins, evidence.weights)
        counts = histogram(grid.cells(evidence.bins), grid.size, evidence.weights)
        return cls(tuple(axes), evidence.edges, grid, _posteriors(counts).T.astype(np.float32))

    def __call__(self, image: Any) -> Array:
        maps = Responses(as_image(image)).stacked(self.axes)
        cells = self.grid.cells(binned(maps.reshape(len(maps), -1), self.edges))
        return self.posteriors[cells].reshape(*maps.shape[1:], 5)
