"""Finding weights: the thesis's two procedures, and stronger ones. Each returns six numbers, not yet scaled."""

from itertools import product

import numpy as np
from scipy.optimize import minimize, nnls

from edgegauge.core.arrays import Array
from edgegauge.quality.weights import DEFAULT_WEIGHTS
from edgegauge.weight_fitting.grades import Choices, Orders, Scores

_DEFAULT = np.array(DEFAULT_WEIGHTS)
_FIRST_FIVE = np.array([1.0] * 5 + [0])
_LMS_STEP = 0.1
_WALKERS, _SWAPS = 32, 48
# How far a grader's sharpened weights are expected to stray from a multiple of the default ones.
_PRIOR_DEVIATION = 12.0


def least_squares(grades: Scores) -> Array:
    """The closest non-negative weights whose first five sum to 1. Where grades are silent, the default stands."""
    design = np.vstack([grades.terms, 1e4 * _FIRST_FIVE, 1e-3 * np.eye(6)])
    return nnls(design, np.concatenate([grades.scores, [1e4], 1e-3 * _DEFAULT]))[0]


def lms(grades: Scores) -> Array:
    """The thesis's LMS: passes in table order, from zero, until the weights repeat."""
    # One pass is an affine map of the weights, so many passes are a power of it.
    whole_pass = np.eye(7)
    for terms, score in zip(grades.terms, grades.scores):
        whole_pass[:6] += _LMS_STEP * np.outer(terms, np.append(-terms, score) @ whole_pass)
    return np.linalg.matrix_power(whole_pass, 4096)[:6, 6]


def appendix_b(grades: Orders | Choices) -> Array:
    """The thesis's search: a grid of five steps a weight, halved round the best point so far."""
    steps = np.array(list(product(range(-2, 3), repeat=5)))
    best, least, step = np.full(6, 0.5), np.inf, 0.25
    while step >= 1 / 256:
        five = best[:5] + step * steps
        candidates = np.column_stack([five, 1 - five.sum(axis=1)])
        candidates = candidates[(candidates.min(axis=1) >= 0) & (abs(candidates[:, 5] - best[5]) <= 2 * step)]
        errors = grades.errors(candidates)
        if errors.min() < least:
            best, least = candidates[errors.argmin()], errors.min()
        step /= 2
    return best


def likeliest(grades: Orders | Choices) -> Array:
    """The weights under which a grader who errs more often between closer scores would most likely grade so."""
    if isinstance(grades, Orders):
        options, shown = grades.terms[grades.pairs], np.ones((len(grades.pairs), 2), bool)
        # The pairs of one list are far from independent; together they count as its edges do.
        losses, worth = options - options[:, :1], min(1.0, 2 * len(grades) / max(len(options), 1))
    else:
        losses, shown = grades.terms - grades.terms[np.arange(len(grades)), grades.chosen][:, None], grades.shown
        worth = 1.0
    direction = _DEFAULT / np.linalg.norm(_DEFAULT)
    prior = (np.eye(6) - 0.95 * np.outer(direction, direction)) / _PRIOR_DEVIATION**2

    def cost(sharpened: Array) -> tuple[float, Array]:
        leads = np.where(shown, losses @ sharpened, -np.inf)
        top = leads.max(axis=1, keepdims=True, initial=0)
        chances = np.exp(leads - top)
        totals = chances.sum(axis=1, keepdims=True)
        pull = prior @ sharpened
        slope = (chances / totals).ravel() @ losses.reshape(-1, 6)
        return worth * (top + np.log(totals)).sum() + sharpened @ pull / 2, worth * slope + pull

    return minimize(cost, 20 * _DEFAULT, jac=True, method="L-BFGS-B", bounds=[(0, None)] * 6).x + 1e-6 * _DEFAULT


def least_rank_error(grades: Orders) -> Array:
    """Anneal a team of walkers, from the likeliest weights and from Appendix B's.

    The error changes only where two edges swap places, and the best orders often hold in slivers that random
    points miss. So each step looks once between each two swaps along a line. Of equally good weights, the
    nearest to the likeliest win.
    """
    start, random = likeliest(grades), np.random.default_rng(0)
    start /= start.sum()
    gaps = grades.terms[grades.pairs[:, 0]] - grades.terms[grades.pairs[:, 1]]
    walkers = abs(start + 0.02 * random.normal(size=(_WALKERS, 6)))
    walkers[:2] = start, appendix_b(grades) if len(grades) <= 1000 else start
    best = walkers[grades.errors(walkers[:2]).argmin()]
    least, team = grades.errors(best[None])[0] + np.linalg.norm(best - start) / 10, np.arange(_WALKERS)
    for temperature in np.geomspace(1, 0.5, min(90, 4000 // len(grades)) if len(gaps) > 1 else 0):
        headings = walkers[random.permutation(team)] - walkers + 0.003 * random.normal(size=walkers.shape)
        swaps = -(walkers @ gaps.T) / (headings @ gaps.T + 1e-300)
        nearest = np.argpartition(abs(swaps), min(_SWAPS, len(gaps)) - 1, axis=1)[:, :_SWAPS]
        swaps = np.sort(np.take_along_axis(swaps, nearest, axis=1), axis=1)
        stops = abs(walkers[:, None] + (swaps[:, 1:] + swaps[:, :-1])[..., None] / 2 * headings[:, None]) + 1e-12
        stops /= stops.sum(axis=2, keepdims=True)
        errors = grades.errors(stops.reshape(-1, 6)).reshape(_WALKERS, -1)
        merit = errors + np.linalg.norm(stops - start, axis=2) / 10
        if merit.min() < least:
            best, least = stops.reshape(-1, 6)[merit.argmin()], merit.min()
        walkers = stops[team, (errors - temperature * random.gumbel(size=errors.shape)).argmin(axis=1)]
    return best
