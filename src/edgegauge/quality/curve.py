"""The score and its indices at ascending thresholds."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from edgegauge.core.arrays import Array
from edgegauge.core.formatting import counted, exact, fixed
from edgegauge.core.results import Result, Table, detail
from edgegauge.quality.indices import CONTINUITY, DETECTION, LOCALIZATION, NOISINESS, SMOOTHNESS, THINNESS
from edgegauge.quality.settings import ScoreSettings
from edgegauge.quality.weights import INDEX_LETTERS, INDEX_NAMES, weighted_sum


@dataclass(frozen=True)
class Curve(Result):
    """The indices and the score at ascending thresholds. An empty truth has NaN for indices.

    Attributes
    ----------
    thresholds
        The thresholds, ascending. Every figure is an array with one entry for each.
    eqs, raw_eqs
        The guarded score, and the thesis's plain weighted sum.
    continuity, smoothness, thinness, localization, detection, noisiness
        The six indices, averaged over annotators and images.
    precision
        P: the share of the detected pixels that cover the truth, beyond what a flood would.
    guard
        The factor g = min(1, 1.5 D, 2.5 P), averaged over images.
    settings
        The tolerance, reach, reference length, kind of noisiness and weights.
    indices, terms
        (6, thresholds): the indices, and the numbers whose weighted sum is the guarded score.
    """

    thresholds: Array
    settings: ScoreSettings
    precision: Array
    guard: Array
    indices: Array = detail()
    terms: Array = detail()

    derived = ("eqs", "raw_eqs", *INDEX_NAMES)

    @cached_property
    def eqs(self) -> Array:
        """The guarded score."""
        return weighted_sum(self.terms, self.settings.weights)

    @property
    def raw_eqs(self) -> Array:
        """The thesis's plain weighted sum."""
        return weighted_sum(self.indices, self.settings.weights)

    @property
    def continuity(self) -> Array:
        """C: how few breaks there are."""
        return self.indices[CONTINUITY]

    @property
    def smoothness(self) -> Array:
        """S: how even the edge's sides are."""
        return self.indices[SMOOTHNESS]

    @property
    def thinness(self) -> Array:
        """T: how near it is to one pixel wide."""
        return self.indices[THINNESS]

    @property
    def localization(self) -> Array:
        """L: how near its centre is to the truth."""
        return self.indices[LOCALIZATION]

    @property
    def detection(self) -> Array:
        """D: the share of the truth that is covered."""
        return self.indices[DETECTION]

    @property
    def noisiness(self) -> Array:
        """N: from 0 for no stray pixels, down to -1."""
        return self.indices[NOISINESS]

    def headline(self) -> str:
        best = best_position(self.eqs)
        threshold = exact(float(self.thresholds[best]))
        return (
            f"{counted(len(self.thresholds), 'threshold')}; the best is {threshold}, with EQS {fixed(self.eqs[best])}"
        )

    def summary_table(self) -> Table:
        shown = np.union1d(np.linspace(0, len(self.thresholds) - 1, 15).astype(int), best_position(self.eqs))
        figures = np.vstack([self.eqs, self.indices, self.precision, self.guard]).T
        rows = [[exact(float(self.thresholds[position])), *figures[position].tolist()] for position in shown]
        return Table(["threshold", "EQS", *INDEX_LETTERS, "P", "guard"], rows)


def best_position(scores: Array) -> int:
    """The middle of the first run of highest scores: the choice that is safest on new images."""
    first = int(np.argmax(scores))
    lower = np.flatnonzero(scores[first:] != scores[first])
    return first + (int(lower[0]) if len(lower) else len(scores) - first) // 2
