"""Bootstrap intervals over images."""

import math
from collections.abc import Callable
from dataclasses import dataclass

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


@dataclass(frozen=True)
class Difference:
    """A lead over a rival on the same images, its 95% interval, and the two-sided p of no lead at all."""

    lead: float
    interval: tuple[float, float]
    p_value: float
    significant: bool

    @property
    def verdict(self) -> str:
        """The outcome in a word or two."""
        if math.isnan(self.lead):
            return "no figure"
        return "could be chance" if not self.significant else "better" if self.lead > 0 else "worse"


def paired_difference(lead: float, resampled_leads: Array, images: int) -> Difference:
    """Student's test with the bootstrap's standard error, which stays honest for few images."""
    from scipy.special import stdtr, stdtrit

    if images < 2:
        return Difference(lead, (math.nan, math.nan), math.nan, False)
    error = float(resampled_leads.std()) * math.sqrt(images / (images - 1))
    p_value = float(2 * stdtr(images - 1, -abs(lead) / max(error, 1e-12)))
    reach = error * float(stdtrit(images - 1, 0.975))
    return Difference(lead, (lead - reach, lead + reach), p_value, p_value < 0.05)
