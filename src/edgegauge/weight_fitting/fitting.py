"""Fitting weights, with how well they predict unseen grades and how firmly the grades fix them."""

from collections.abc import Sequence

import numpy as np

from edgegauge.core.arrays import Array
from edgegauge.core.errors import InputError, require_choice
from edgegauge.core.resampling import interval
from edgegauge.quality.weights import Weights
from edgegauge.weight_fitting.grades import Grades, Record
from edgegauge.weight_fitting.records import grades_of, reach_of
from edgegauge.weight_fitting.result import Fit, MethodFit
from edgegauge.weight_fitting.solvers import DEFAULT, MOST_NOISINESS, likeliest, usable

LEAST_GRADES = 5
_FOLDS = 5
_RESAMPLES = 80


def quick_weights(kinds: Sequence[Grades]) -> Weights:
    """A fit that is smooth and takes milliseconds."""
    return _scaled(_solved(kinds, "quick"))


def enough(kinds: Sequence[Grades]) -> bool:
    """Whether some can be held out."""
    return sum(map(len, kinds)) >= LEAST_GRADES


def fit_records(records: Sequence[Record], solver: str = "default") -> Fit:
    """Fit to all the answers in some records of a grades file."""
    kinds = grades_of(records)
    given = [record for record in records if record["answer"] is not None]
    reaches, stated = list(map(reach_of, given)), [reach_of(record) for record in given if "reach_px" in record]
    counts = ", ".join(f"{reaches.count(reach)} with {reach:g}" for reach in sorted(set(reaches)))
    note = f"The grades' indices were measured with more than one reach: {counts}. All are used."
    return fit_grades(kinds, solver, stated[-1] if stated else None, [note] * (len(set(reaches)) > 1))


def fit_grades(kinds: Sequence[Grades], solver: str, reach_px: float | None, notes: Sequence[str]) -> Fit:
    """Fit one set of weights to grades of one kind or several; then cross-validate and resample."""
    if not enough(kinds):
        raise InputError(f"a fit needs at least {LEAST_GRADES} grades, and there are {sum(map(len, kinds))}")
    if len(kinds) == 1:
        offered = (name for name in kinds[0].solvers if name != "quick")
        require_choice(f"the solver of the {kinds[0].method} method", solver, offered)
    elif solver != "default":
        raise InputError(f"--solver {solver} fits one kind of grade, and there are several. Choose one with --method.")
    unscaled = _solved(kinds, solver)
    weights, random = _scaled(unscaled), np.random.default_rng(0)
    resampled = np.array([quick_weights([grades.resampled(random) for grades in kinds]) for _ in range(_RESAMPLES)])
    methods = {
        grades.method: MethodFit(grades.answers, grades.figure_of(np.array(weights)), held_out)
        for grades, held_out in zip(kinds, _held_out(kinds, solver))
    }
    by_answers = sorted(kinds, key=lambda grades: grades.answers)
    main, cautions = by_answers[-1], _cautions(kinds, weights)
    held_out = methods[main.method].held_out
    if not main.better(held_out["fitted"], held_out["default"]):
        cautions.append(f"On held-out {main.noun}s these weights do no better than the default ones. Add more grades.")
    return Fit(
        weights=weights,
        method=main.method if len(kinds) == 1 else "combined",
        solver=solver,
        grades=sum(map(len, kinds)),
        **{name: value for grades in by_answers for name, value in grades.fitted_figures(np.array(weights)).items()},
        held_out_figure=main.figure_name,
        held_out=held_out,
        methods=methods,
        intervals=tuple((min(low, w), max(high, w)) for w, (low, high) in zip(weights, map(interval, resampled.T))),
        unscaled=tuple(unscaled.tolist()),
        settings={"reach_px": reach_px},
        notes=(*notes, *cautions),
    )


def _solved(kinds: Sequence[Grades], solver: str) -> Array:
    return kinds[0].solvers[solver](kinds[0]) if len(kinds) == 1 else likeliest(*kinds)


def _scaled(unscaled: Array) -> Weights:
    return Weights.scaled(usable(unscaled))


def _held_out(kinds: Sequence[Grades], solver: str) -> list[dict[str, float]]:
    """For each kind, the figure of weights that have not seen its grades, beside the default's and its rivals'."""
    folds, outcomes = [grades.units() % _FOLDS for grades in kinds], [list[Array]() for _ in kinds]
    for fold in range(_FOLDS):
        seen = [grades.take(np.flatnonzero(own != fold)) for grades, own in zip(kinds, folds)]
        weights = np.array(_scaled(_solved(seen, solver)))
        for grades, own, found in zip(kinds, folds, outcomes):
            found.append(grades.outcomes(weights, np.flatnonzero(own == fold)))
    return [
        {"fitted": grades.figure(np.concatenate(found)), "default": grades.figure_of(DEFAULT), **grades.rival_figures()}
        for grades, found in zip(kinds, outcomes)
    ]


def _cautions(kinds: Sequence[Grades], weights: Weights) -> list[str]:
    """What resampling cannot show: a weight whose index never moves, or one that stands at its limit."""
    terms = np.concatenate([grades.shown_terms for grades in kinds])
    cautions = [
        f"{name.capitalize()} hardly varies in these grades ({low:.2f} to {high:.2f}), so its weight is loosely set."
        for name, low, high in zip(Weights._fields, terms.min(axis=0), terms.max(axis=0))
        if high - low < 0.1
    ]
    if weights.noisiness > 0.99 * MOST_NOISINESS:
        cautions.append(
            f"These grades follow noise almost alone. Its weight is held at {MOST_NOISINESS:g}, "
            "and the other five stay near the default."
        )
    return cautions
