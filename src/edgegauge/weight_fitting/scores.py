"""Absolute grading: a score for each edge. The thesis's section 4.1."""

from collections.abc import Sequence
from dataclasses import dataclass
from types import MappingProxyType
from typing import Any

import numpy as np
from scipy.optimize import lsq_linear

from edgegauge.core.arrays import Array
from edgegauge.core.errors import InputError, require_number
from edgegauge.weight_fitting.graded_table import INDEX_COLUMNS, PATH_COLUMNS, GradedTable
from edgegauge.weight_fitting.grades import Grades, Record
from edgegauge.weight_fitting.solvers import DEFAULT, FIRST_FIVE, MOST_NOISINESS, TYPICAL_SHARPNESS

_LMS_STEP = 0.1
# Until the scores show how steady their giver is, believe as much as three misses of ten points would show.
_PRIOR_SCORES, _PRIOR_MISS = 3, 0.1


def least_squares(grades: "Scores") -> Array:
    """The closest usable weights whose first five sum to 1. Where grades are silent, the default stands."""
    design = np.vstack([grades.terms, 1e4 * FIRST_FIVE, 1e-3 * np.eye(6)])
    targets = np.concatenate([grades.scores, [1e4], 1e-3 * DEFAULT])
    return lsq_linear(design, targets, (0, MOST_NOISINESS), method="bvls").x


def lms(grades: "Scores") -> Array:
    """The thesis's LMS: passes in table order, from zero, until the weights repeat."""
    # One pass is an affine map of the weights, so many passes are a power of it.
    whole_pass = np.eye(7)
    for terms, score in zip(grades.terms, grades.scores):
        whole_pass[:6] += _LMS_STEP * np.outer(terms, np.append(-terms, score) @ whole_pass)
    return np.linalg.matrix_power(whole_pass, 4096)[:6, 6]


@dataclass(frozen=True)
class Scores(Grades):
    """Edges, as (edges, 6) terms, each with a score from 0 to 1. An answer is that score."""

    terms: Array
    scores: Array

    method, noun, suggested = "absolute", "score", 30
    figure_name, figure_title, figure_format = "rms_error", "RMS error, points", "{:.2f}"
    layouts = ((*INDEX_COLUMNS, "subjective_score"), (*PATH_COLUMNS, "subjective_score"))
    solvers = MappingProxyType({"default": least_squares, "quick": least_squares, "lms": lms})

    @staticmethod
    def accepts(answer: Any, maps: int) -> bool:
        return type(answer) in (int, float) and 0 <= answer <= 1 and maps == 1

    @classmethod
    def of_records(cls, terms: Sequence[Array], records: Sequence[Record]) -> "Scores":
        return cls(np.concatenate(terms), np.array([record["answer"] for record in records], float))

    @classmethod
    def of_table(cls, table: GradedTable) -> "Scores":
        full_marks, column = table.full_marks, table.grade_column
        if full_marks is None:
            highest = max(row.number(column, 0, 100) for row in table.rows)
            if 1 < highest <= 20:
                raise InputError(
                    f"{table.path}: its scores reach {highest:g}, so their scale is unclear. Pass --full-marks."
                )
            full_marks = 100 if highest > 1 else 1
        require_number("full marks", full_marks, 0, above=True)
        scales = (1 if "%" in row.cells[column] else full_marks for row in table.rows)
        scores = [row.number(column, 0, scale) / scale for row, scale in zip(table.rows, scales)]
        return cls(table.terms(), np.array(scores))

    def __len__(self) -> int:
        return len(self.scores)

    def take(self, positions: Array) -> "Scores":
        return Scores(self.terms[positions], self.scores[positions])

    def outcomes(self, weights: Array, tested: Array) -> Array:
        """Squared errors, in points out of 100."""
        return (100 * (self.terms[tested] @ weights - self.scores[tested])) ** 2

    def figure(self, outcomes: Array) -> float:
        return float(np.sqrt(outcomes.mean()))

    @staticmethod
    def better(figure: float, other: float) -> bool:
        return figure < other

    def misfit(self, sharpened: Array) -> tuple[float, Array]:
        """Gaussian misses of unknown spread, so that erratic scores count for less beside grades of other kinds."""
        sharpness = sharpened @ FIRST_FIVE + 1e-6
        weights = sharpened / sharpness
        misses, count = self.terms @ weights - self.scores, len(self) + _PRIOR_SCORES
        squares = misses @ misses + _PRIOR_SCORES * _PRIOR_MISS**2
        slope = count * misses @ self.terms / squares
        # Scores say nothing about sharpness, which would otherwise be free to sink to zero.
        drift = np.log(sharpness / TYPICAL_SHARPNESS)
        return (count * np.log(squares) + drift**2) / 2, (slope + (drift - slope @ weights) * FIRST_FIVE) / sharpness
