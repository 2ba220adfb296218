from pathlib import Path
from typing import Annotated, Literal

from cyclopts import Parameter

import edgegauge
from edgegauge.cli.options import Invert, Overwrite, Run
from edgegauge.cli.terminal import command_line, say, say_table

Reach = Annotated[
    float | None,
    Parameter(
        name="--reach",
        help="How far from the truth, in pixels, a detection can still count as that edge: 5, or inf for no limit.",
    ),
]


def fit(
    grades: Path,
    /,
    *,
    out: Path,
    method: Literal["combined", "absolute", "relative", "threshold"] = "combined",
    solver: Literal["default", "lms", "appendix-b"] = "default",
    full_marks: float | None = None,
    reach_px: Reach = None,
    invert: Invert = None,
    truth_kind: Literal["auto", "edges", "lines", "regions"] = "auto",
    truth_threshold: float | None = None,
    ignore_value: float | None = None,
    overwrite: Overwrite = False,
    run: Run = Run(),
) -> None:
    """Fit the score's weights to your grades.

    Parameters
    ----------
    grades
        A file from grade, or a CSV table.
    out
        The weights file to write.
    method
        Which grades to use: all in the file, scores, orders, or chosen thresholds. A table needs one of the last three.
    solver
        The thesis's own procedures: lms for absolute grades, appendix-b for the other two kinds.
    full_marks
        A perfect edge's score in the table, if it is neither 1 nor 100.
    truth_kind
        For the truths that a table names: lines takes the centres of strokes, and regions the outlines of masks.
    truth_threshold
        Cut a soft truth at this share of its greatest value.
    ignore_value
        The value in the truth that marks pixels to ignore.
    """
    with run.working() as executor:
        fitted = edgegauge.fit(
            grades,
            method,
            solver=solver,
            full_marks=full_marks,
            reach_px=reach_px,
            invert=invert,
            truth_kind=truth_kind,
            truth_threshold=truth_threshold,
            ignore_value=ignore_value,
            out=out,
            overwrite=overwrite,
            executor=executor,
        )
    run.show(fitted, lambda: describe_fit(fitted))


def describe_fit(fitted: "edgegauge.Fit") -> None:
    header, rows = fitted.summary_table()
    say_table(header, ([str(cell) for cell in row] for row in rows))
    figures = {"RMS error {:.2f} points": fitted.rms_error, "rank error {}": fitted.rank_error}
    figures["{:.0%} agreement"] = fitted.agreement
    own = ", ".join(shape.format(value) for shape, value in figures.items() if value is not None)
    say("", f"Fitted to {fitted.basis()}: {own}.", *fitted.held_out_lines())
    say("", "To use the weights:", command_line("compare", "IMAGES", "TRUTH", *fitted.options()))
