from pathlib import Path
from typing import Literal

import edgegauge
from edgegauge.cli.options import Invert, Run
from edgegauge.cli.terminal import command_line, say, say_table
from edgegauge.core.formatting import fixed, span

_RIVALS = {
    "fitted": "your weights",
    "default": "default weights",
    "pratt": "Pratt",
    "kitchen_rosenfeld": "Kitchen-Rosenfeld",
}


def fit(
    grades: Path,
    /,
    *,
    method: Literal["absolute", "relative", "threshold"],
    out: Path,
    solver: Literal["default", "lms", "appendix-b"] = "default",
    full_marks: float | None = None,
    invert: Invert = None,
    run: Run = Run(),
) -> None:
    """Fit the score's weights to your grades.

    Parameters
    ----------
    grades
        A file from grade, or a CSV table.
    method
        Which grades to use: scores, orders, or chosen thresholds.
    out
        The weights file to write.
    solver
        The thesis's own procedures: lms for absolute grades, appendix-b for the others.
    full_marks
        A perfect edge's score in the table, if it is neither 1 nor 100.
    """
    with run.working() as executor:
        fitted = edgegauge.fit(
            grades, method, solver=solver, full_marks=full_marks, invert=invert, out=out, executor=executor
        )
    run.show(fitted, lambda: describe_fit(fitted, out))


def describe_fit(fitted: "edgegauge.Fit", out: Path) -> None:
    from edgegauge.quality.weights import DEFAULT_WEIGHTS, INDEX_NAMES

    rows = zip(
        INDEX_NAMES,
        map(fixed, fitted.weights),
        (span(ends, 2) for ends in fitted.intervals),
        map(fixed, DEFAULT_WEIGHTS),
    )
    say_table(["index", "weight", "95% range", "default"], rows)
    title, own = {
        "absolute": ("RMS error, points", f"RMS error {fixed(fitted.rms_error, 2)} points"),
        "relative": ("pairs in your order", f"rank error {fitted.rank_error}"),
        "threshold": ("your threshold chosen", f"{fitted.agreement or 0:.0%} agreement"),
    }[fitted.method]
    say("", f"On the {fitted.grades} grades that were fitted: {own}.", "")
    shape = "{:.2f}" if fitted.method == "absolute" else "{:.0%}"
    say_table(
        ["on held-out grades", title], ([_RIVALS[name], shape.format(value)] for name, value in fitted.held_out.items())
    )
    say("", "To use the weights:", command_line("compare", "IMAGES", "TRUTH", "--weights", out))
