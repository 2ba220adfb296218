from dataclasses import replace

import numpy as np

import edgegauge as eg
from benchmarks.measuring import command, seconds, table
from edgegauge.grading.samples import generated_samples
from edgegauge.grading.tasks import tasks_of
from edgegauge.quality.settings import ScoreSettings
from edgegauge.quality.weights import DEFAULT_WEIGHTS
from edgegauge.weight_fitting import solvers
from edgegauge.weight_fitting.choices import RIVALS, Choices
from tests.helpers import THESIS


def thesis():
    """fits to the thesis's 37 graded edges"""
    grades, rows = THESIS / "graded-edges.csv", []
    for method, solver in (
        ("absolute", "default"),
        ("absolute", "lms"),
        ("relative", "default"),
        ("relative", "appendix-b"),
    ):
        fitted = eg.fit(grades, method, solver=solver)
        took = seconds(lambda method=method, solver=solver: eg.fit(grades, method, solver=solver), 1)
        whole = command("fit", grades, "--method", method, "--solver", solver, "--out", "weights.json").seconds
        rows.append([method, solver, fitted.rms_error or fitted.rank_error, *fitted.held_out.values(), took, whole])
    table(["Method", "Solver", "RMS or rank error", "Held out", "Default weights", "Fit, s", "Command, s"], rows)


def _choices(seed):
    offered = [task.maps[0].sample.options for task in tasks_of(generated_samples(seed, ScoreSettings()))["threshold"]]
    rivals = {name: [getattr(options, name) for options in offered] for name in RIVALS}
    return Choices.of([options.terms for options in offered], [0] * len(offered), rivals)


def simulated():
    """50 simulated graders make 40 choices each: how often their hidden weights' choice is picked on 120 new images"""
    seen, new, rows = _choices(2).take(np.arange(40)), _choices(3), []
    for noise in (0.01, 0.02, 0.04):
        random, shares = np.random.default_rng(5), []
        for _ in range(50):
            hidden = np.append(random.dirichlet([2] * 5), random.uniform(0.05, 0.5))
            graded = replace(seen, chosen=seen.picks(seen.terms @ hidden + random.normal(0, noise, seen.shown.shape)))
            values = [
                new.terms @ weights
                for weights in (solvers.likeliest(graded), solvers.appendix_b(graded), DEFAULT_WEIGHTS)
            ]
            agreeing = [
                np.mean(new.picks(value) == new.picks(new.terms @ hidden)) for value in [*values, *new.rivals.values()]
            ]
            shares.append([np.mean(graded.chosen != seen.picks(seen.terms @ hidden)), *agreeing])
        rows.append([noise, *(f"{share:.0%}" for share in np.mean(shares, axis=0))])
    table(
        ["Noise in the score", "Slips", "Fitted", "Appendix B", "Default weights", "Pratt", "Kitchen-Rosenfeld"], rows
    )


PARTS = (thesis, simulated)
