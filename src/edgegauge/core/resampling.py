"""Bootstrap intervals over images."""

from collections.abc import Callable

import numpy as np

from edgegauge.core.arrays import Array

RESAMPLES = 1000
_BATCH = 100


def bootstrap(statistic: Callable[[Array], Array], images: int, seed: int = 0) -> Array:
    """A statistic on each of many resamples.

    `statistic` gets a (resamples, images) array that says how often each image was drawn.
    Calls with one seed draw the same resamples, so their results are paired.
    """
    random = np.random.default_rng(seed)
    chances = np.full(images, 1 / images)
    draws = (random.multinomial(images, chances, _BATCH).astype(float) for _ in range(RESAMPLES // _BATCH))
    return np.concatenate([statistic(times_drawn) for times_drawn in draws])


def interval(resampled: Array) -> tuple[float, float]:
    """The central 95% of a resampled statistic."""
    low, high = np.quantile(resampled, [0.025, 0.975])
    return float(low), float(high)
