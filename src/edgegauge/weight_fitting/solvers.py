"""The ways of finding weights that serve more than one kind of grade. Each returns six numbers, not yet scaled."""

from itertools import product
from typing import Protocol

import numpy as np
from scipy.optimize import minimize

from edgegauge.core.arrays import Array
from edgegauge.quality.weights import DEFAULT_WEIGHTS
from edgegauge.weight_fitting.grades import Grades

DEFAULT = np.array(DEFAULT_WEIGHTS)
FIRST_FIVE = np.array([1.0] * 5 + [0])
#: The most that noisiness may weigh against the other five together. A person who judges by specks alone would
#: drive those five to zero, and the score is scaled by their sum.
MOST_NOISINESS = 4.0
#: A typical grader errs as if the scores were this many times larger and had noise of about 1.
TYPICAL_SHARPNESS = 20.0
# Grades that look like guesses drive the sharpness to zero, where what is left is chance. The default fills in.
_LEAST_SHARPNESS = 5.0
# How far a grader's sharpened weights are expected to stray from a multiple of the default ones.
_PRIOR_DEVIATION = 12.0


class _Countable(Protocol):
    def errors(self, candidates: Array) -> Array: ...


def usable(weights: Array) -> Array:
    """Weights, along the last axis, that can be scaled: where the first five are too small, the default fills in.

    Examples
    --------
    >>> filled = usable(np.array([0, 0, 0, 0, 0, 8.0]))
    >>> round(float(filled[:5].sum()), 9), float(filled[5])
    (2.0, 8.0)
    """
    weights = np.maximum(weights, 0)
    least = np.maximum(weights[..., 5] / MOST_NOISINESS, 1e-12)
    return weights + np.maximum(least - weights @ FIRST_FIVE, 0)[..., None] * DEFAULT * FIRST_FIVE


def appendix_b(grades: _Countable) -> Array:
    """The thesis's search: a grid of five steps a weight, halved round the best point so far."""
    steps = np.array(list(product(range(-2, 3), repeat=5)))
    best, least, step = np.full(6, 0.5), np.inf, 0.25
    while step >= 1 / 256:
        five = best[:5] + step * steps
        candidates = np.column_stack([five, 1 - five.sum(axis=1)])
        allowed = (candidates.min(axis=1) >= 0) & (candidates[:, 5] <= MOST_NOISINESS * five.sum(axis=1))
        candidates = candidates[allowed & (abs(candidates[:, 5] - best[5]) <= 2 * step)]
        errors = grades.errors(candidates)
        if errors.min() < least:
            best, least = candidates[errors.argmin()], errors.min()
        step /= 2
    return best


def likeliest(*kinds: Grades) -> Array:
    """The weights under which one grader would most likely give all these grades, of one kind or several."""
    direction = DEFAULT / np.linalg.norm(DEFAULT)
    prior = (np.eye(6) - 0.95 * np.outer(direction, direction)) / _PRIOR_DEVIATION**2

    def cost(sharpened: Array) -> tuple[float, Array]:
        misfits, slopes = zip(*(grades.misfit(sharpened) for grades in kinds))
        pull = prior @ sharpened
        return sum(misfits) + sharpened @ pull / 2, sum(slopes) + pull

    found = minimize(cost, TYPICAL_SHARPNESS * DEFAULT, jac=True, method="L-BFGS-B", bounds=[(0, None)] * 6).x
    return usable(found + max(1e-6, (_LEAST_SHARPNESS - found.sum()) / DEFAULT.sum()) * DEFAULT)


def choice_misfit(losses: Array, shown: Array | bool, sharpened: Array) -> tuple[float, Array]:
    """`Grades.misfit` for a grader who errs more often between closer scores.

    `losses` is (choices, options, 6): each option's terms, less those of the option that was chosen.
    """
    leads = np.where(shown, losses @ sharpened, -np.inf)
    top = leads.max(axis=1, keepdims=True, initial=0)
    chances = np.exp(leads - top)
    totals = chances.sum(axis=1, keepdims=True)
    return float((top + np.log(totals)).sum()), (chances / totals).ravel() @ losses.reshape(-1, 6)
