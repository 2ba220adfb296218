"""Fitted weights, with how well they predict unseen grades and how firmly the grades fix them."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import numpy as np

from edgegauge.core.arrays import Array
from edgegauge.core.errors import InputError, require_choice
from edgegauge.core.files import PathLike
from edgegauge.core.resampling import interval
from edgegauge.core.results import Result
from edgegauge.core.stored import save_json
from edgegauge.quality.weights import DEFAULT_WEIGHTS, Weights
from edgegauge.weight_fitting import solvers
from edgegauge.weight_fitting.grades import Choices, Grades, Orders, Scores

Solver = Callable[[Any], Array]
SOLVERS: dict[str, dict[str, Solver]] = {
    "absolute": {"default": solvers.least_squares, "lms": solvers.lms},
    "relative": {"default": solvers.least_rank_error, "appendix-b": solvers.appendix_b},
    "threshold": {"default": solvers.likeliest, "appendix-b": solvers.appendix_b},
}
LEAST_GRADES = 5
_FOLDS = 5
_RESAMPLES = 80


@dataclass(frozen=True, kw_only=True)
class Fit(Result):
    """Weights from grades. Only the fitting figure of its own method is set."""

    weights: Weights
    method: str
    solver: str
    grades: int
    #: On the grades that were fitted: the RMS error in points, the total rank error, and the share of agreement.
    rms_error: float | None = None
    rank_error: int | None = None
    agreement: float | None = None
    #: What `held_out` measures: "rms_error", or "agreement" on pairs or thresholds.
    held_out_figure: str
    #: That figure on unseen grades, for the "fitted" weights, the "default" ones, and any earlier measures.
    held_out: dict[str, float]
    #: Each weight's 95% range over resamples of the grades.
    intervals: tuple[tuple[float, float], ...]
    #: The solver's answer before scaling.
    unscaled: tuple[float, ...]
    settings: dict[str, Any] = field(default_factory=dict)
    notes: tuple[str, ...] = ()

    def save(self, path: PathLike) -> Path:
        """Write the versioned file that `--weights` takes."""
        return save_json(path, "weights", self.to_dict())


def quick_weights(grades: Grades) -> Weights:
    """A fit that is smooth and takes milliseconds."""
    return _scaled(solvers.least_squares(grades) if isinstance(grades, Scores) else solvers.likeliest(grades))


def fit_grades(grades: Grades, method: str, solver: str = "default") -> Fit:
    """Fit, cross-validate and resample."""
    require_choice(f"the solver of the {method} method", solver, SOLVERS[method])
    if len(grades) < LEAST_GRADES:
        raise InputError(f"the {method} method needs at least {LEAST_GRADES} grades, and there are {len(grades)}")
    if isinstance(grades, Orders) and not len(grades.pairs):
        raise InputError("no edge is ranked above another of its group, so there is no order to learn from")
    solve = SOLVERS[method][solver]
    unscaled = solve(grades)
    weights = _scaled(unscaled)
    everything = np.arange(len(grades))
    figure = _summary(grades, _outcomes(grades, np.array(weights), everything))
    folds = [(np.array(_scaled(solve(grades.take(np.setdiff1d(everything, test))))), test) for test in _folds(grades)]
    held_out = {
        "fitted": _summary(grades, np.concatenate([_outcomes(grades, *fold) for fold in folds])),
        "default": _summary(grades, _outcomes(grades, np.array(DEFAULT_WEIGHTS), everything)),
    }
    if isinstance(grades, Choices):
        for name, values in grades.rivals.items():
            if not np.isnan(values).any():
                held_out[name] = float(np.mean(grades.picks(values) == grades.chosen))
    resampled = np.array([quick_weights(sample) for sample in _resamples(grades)])
    return Fit(
        weights=weights,
        method=method,
        solver=solver,
        grades=len(grades),
        rms_error=figure if isinstance(grades, Scores) else None,
        rank_error=int(grades.errors(unscaled[None])[0]) if isinstance(grades, Orders) else None,
        agreement=None if isinstance(grades, Scores) else figure,
        held_out_figure="rms_error" if isinstance(grades, Scores) else "agreement",
        held_out=held_out,
        intervals=tuple((min(low, w), max(high, w)) for w, (low, high) in zip(weights, map(interval, resampled.T))),
        unscaled=tuple(unscaled.tolist()),
        notes=_unvaried(grades),
    )


def _scaled(unscaled: Array) -> Weights:
    return Weights.scaled(np.maximum(unscaled, 0) + (unscaled[:5].max() <= 0) * 1e-3)


def _outcomes(grades: Grades, weights: Array, tested: Array) -> Array:
    """One number for each grade, or pair, that involves the `tested` positions."""
    if isinstance(grades, Scores):
        return grades.squared_errors(weights)[tested]
    if isinstance(grades, Orders):
        return grades.pairs_right(weights)[np.isin(grades.pairs, tested).any(axis=1)]
    return (grades.picks(grades.terms @ weights) == grades.chosen)[tested]


def _summary(grades: Grades, outcomes: Array) -> float:
    return float(np.sqrt(outcomes.mean()) if isinstance(grades, Scores) else outcomes.mean())


def _units(grades: Grades) -> list[Array]:
    """The positions that are independent of each other: whole lists if there are enough, or else single grades."""
    if isinstance(grades, Orders) and len(groups := np.unique(grades.groups)) >= _FOLDS:
        return [np.flatnonzero(grades.groups == group) for group in groups]
    return list(np.arange(len(grades))[:, None])


def _folds(grades: Grades) -> list[Array]:
    units = _units(grades)
    return [np.concatenate(units[fold::_FOLDS]) for fold in range(_FOLDS)]


def _resamples(grades: Grades) -> Iterator[Grades]:
    units, random = _units(grades), np.random.default_rng(0)
    for _ in range(_RESAMPLES):
        drawn = [units[unit] for unit in random.integers(len(units), size=len(units))]
        sample = grades.take(np.concatenate(drawn))
        if isinstance(sample, Orders) and len(units) < len(grades):
            sample = Orders(sample.terms, sample.ranks, np.repeat(np.arange(len(drawn)), list(map(len, drawn))))
        yield sample


def _unvaried(grades: Grades) -> tuple[str, ...]:
    """Resampling cannot show that a weight is loose when its index never moves."""
    terms = grades.terms[grades.shown] if isinstance(grades, Choices) else grades.terms
    return tuple(
        f"{name.capitalize()} hardly varies in these grades ({low:.2f} to {high:.2f}), so its weight is loosely set."
        for name, low, high in zip(Weights._fields, terms.min(axis=0), terms.max(axis=0))
        if high - low < 0.1
    )
