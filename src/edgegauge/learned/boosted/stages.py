"""The boosted detector: a first stage on every candidate, and a second, with context, on the promising ones."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cache
from typing import NamedTuple

import numpy as np

from edgegauge.core.arrays import Array
from edgegauge.core.kernel import kernel
from edgegauge.learned.boosted.appearance import Cues, first_cues, further_cues
from edgegauge.learned.boosted.channels import channel_pyramid, find_candidates, to_lab
from edgegauge.learned.boosted.context import contour_cues, strongest_twin, surrounding_cues
from edgegauge.learned.boosted.points import Points
from edgegauge.learned.perceptron import Perceptron, log_odds_of
from edgegauge.statistical.tables import Tables, sigmoid

#: Beyond this many pixels, what a cue reads no longer shows in the result.
REACH_PX = 192
#: Hysteresis carries a contour through pixels that have this share of its chance.
RATIO = 0.65
_PRIOR_LOG_ODDS = -2.0
_PROMISING = 0.06
_TWIN_DISCOUNT = 0.6


@dataclass(frozen=True)
class Stage:
    """Boosted tables, and the network that corrects them."""

    tables: Tables
    network: Perceptron

    def __call__(self, cues: Array) -> Array:
        return self.tables(cues) + self.network(cues)


class StageInput(NamedTuple):
    """What one stage sees: its points, their (cues, points) values, and the log odds that it adds to."""

    points: Points
    names: list[str]
    cues: Array
    log_odds: Array


def stage_inputs(image: Array, first_stage: Callable[[Array], Array] | None) -> list[StageInput]:
    """The first stage's input; and, given that stage, the second's, with the first's log odds filled in."""
    lab = to_lab(image)
    channels = channel_pyramid(lab)
    points, slope = find_candidates(lab, channels[-1])
    cues, steps = first_cues(points, slope, channels)
    first = StageInput(points, list(cues), _matrix(cues, 0), np.full(len(points), _PRIOR_LOG_ODDS, np.float32))
    if first_stage is None:
        return [first]
    log_odds = first.log_odds + first_stage(first.cues)
    chance = sigmoid(log_odds)
    kept = np.flatnonzero(chance > _PROMISING)
    points, chance, steps = points.take(kept), chance[kept], steps.take(kept, axis=1)
    cues = {"context/chance": chance} | further_cues(points, slope[kept], steps, channels)
    cues |= surrounding_cues(points, chance) | contour_cues(points, chance, steps)
    matrix = _matrix(cues, len(first.names))
    first.cues.take(kept, axis=1, out=matrix[: len(first.names)], mode="clip")
    return [first._replace(log_odds=log_odds), StageInput(points, [*first.names, *cues], matrix, log_odds[kept])]


def probabilities(image: Array, stages: Sequence[Stage]) -> Array:
    """At each candidate, the expected share of annotators who would draw an edge there."""
    first, second = stage_inputs(image, stages[0])
    chances, pixels = first.points.painted(sigmoid(first.log_odds)), second.points.pixels
    chances.ravel()[pixels] = chance = sigmoid(second.log_odds + stages[1](second.cues))
    # Two ridges side by side share one drawn edge, and the stronger will take it.
    twinned = strongest_twin(second.points, chances, (2, 3)) > chance
    chances.ravel()[pixels[twinned]] *= _TWIN_DISCOUNT
    return chances


def calibrated(chances: Array, slope: float, offset: float) -> Array:
    """Remap a map's positive values, in place, by a straight line in log odds."""
    pixels = np.flatnonzero(chances > 0)
    chances.ravel()[pixels] = sigmoid(np.float32(slope) * log_odds_of(chances.take(pixels)) + np.float32(offset))
    return chances


def _matrix(cues: Cues, spare_rows: int) -> Array:
    """The cues' signed roots, which tame their long tails, below some rows that are left to fill."""
    matrix = np.empty((spare_rows + len(cues), len(next(iter(cues.values())))), np.float32)
    for row, cue in zip(matrix[spare_rows:], cues.values()):
        _signed_root(cue, row)
    return matrix


@kernel
def _signed_root(values: Array, roots: Array) -> None:
    for point in range(len(roots)):
        roots[point] = math.copysign(math.sqrt(abs(values[point])), values[point])


@cache
def cue_names() -> list[list[str]]:
    """Each stage's cues, in order."""
    return [stage.names for stage in stage_inputs(np.zeros((1, 1), np.float32), lambda cues: cues[0])]
