"""`fit`: weights from a grades file, or from a table of grades."""

from concurrent.futures import Executor
from dataclasses import replace
from pathlib import Path
from typing import Literal

from edgegauge.core.errors import InputError, require_choice
from edgegauge.core.files import PathLike, reading
from edgegauge.core.notes import announce
from edgegauge.io.outputs import check_out_file
from edgegauge.io.truths import TruthKind, TruthReader
from edgegauge.quality.settings import ScoreSettings
from edgegauge.weight_fitting.fitting import fit_grades, fit_records
from edgegauge.weight_fitting.graded_maps import GradedMaps
from edgegauge.weight_fitting.graded_table import GradedTable
from edgegauge.weight_fitting.records import KINDS, answered, load_records
from edgegauge.weight_fitting.result import Fit


def fit(
    grades: PathLike,
    method: Literal["combined", "absolute", "relative", "threshold"] = "combined",
    *,
    solver: Literal["default", "lms", "appendix-b"] = "default",
    full_marks: float | None = None,
    reach_px: float | None = None,
    invert: bool | None = None,
    truth_kind: TruthKind = "auto",
    truth_threshold: float | None = None,
    ignore_value: float | None = None,
    out: PathLike | None = None,
    overwrite: bool = False,
    executor: Executor | None = None,
) -> Fit:
    """Fit the score's six weights to a person's grades.

    Parameters
    ----------
    grades : path
        A file from `grade`, or a CSV table.
    method : {"combined", "absolute", "relative", "threshold"}
        Which grades to use: all in the file, scores, orders, or chosen thresholds. A table needs one of the last three.
    solver : {"default", "lms", "appendix-b"}
        The thesis's own procedures: "lms" for absolute grades, "appendix-b" for the other two kinds.
    full_marks : float, optional
        The score of a perfect edge in a table. 1 and 100 are recognised without it.
    reach_px : float, optional
        The reach with which to score the maps that a table names. The default is 5.
    invert : bool, optional
        Whether those maps are dark on white.
    truth_kind : {"auto", "edges", "lines", "regions"}
        What the truths that a table names hold; see Reading.
    truth_threshold : float, optional
        Cuts a soft truth at this share of its greatest value.
    ignore_value : float, optional
        The value in those truths that marks pixels to ignore.
    out : path, optional
        The weights file to write. It may replace other weights, but never the grades.
    overwrite : bool
        Let `out` replace a file of another kind, unless it is an input.
    executor : Executor, optional
        Where to score the maps.

    Returns
    -------
    Fit
        The weights, their ranges, and how well they predict unseen grades.

    References
    ----------
    The thesis's chapter 4 and Appendix B; see docs/weights.md.

    Examples
    --------
    >>> import tempfile, pathlib, edgegauge as eg
    >>> rows = [f"{c},1,1,1,1,0,{50 + 50 * c}" for c in (0.2, 0.4, 0.6, 0.8, 1)]
    >>> with tempfile.TemporaryDirectory() as folder:
    ...     table = pathlib.Path(folder, "grades.csv")
    ...     _ = table.write_text("\\n".join(["C,S,T,L,D,N,subjective_score", *rows]))
    ...     round(eg.fit(table, "absolute").weights.continuity, 2)
    0.5
    """
    require_choice("the method", method, ["combined", *KINDS])
    path = Path(grades)
    truth_reader = TruthReader(truth_kind, truth_threshold, ignore_value)
    maps = GradedMaps(path.parent, ScoreSettings(reach_px=reach_px), truth_reader, invert, executor)
    if out is not None:
        check_out_file(out, "weights", inputs=[path], overwrite=overwrite)
    with reading(path, "grades file"), path.open("rb") as file:
        is_json = file.read(64).lstrip(b"\xef\xbb\xbf \t\r\n").startswith(b"{")
    fitted = _fit_file(path, method, solver) if is_json else _fit_table(path, method, solver, maps, full_marks)
    unused = reach_px is not None and not maps.paths and reach_px != fitted.settings["reach_px"]
    notes = [f"--reach changes nothing here: {path} holds indices that are measured already."] * unused
    truth = {"truth_kind": truth_kind, "truth_threshold": truth_threshold, "ignore_value": ignore_value}
    fitted = replace(
        fitted,
        settings={**fitted.settings, "full_marks": full_marks, "invert": invert, **truth},
        notes=(*maps.notes, *announce([*notes, *fitted.notes])),
    )
    if out is None:
        return fitted
    check_out_file(out, "weights", inputs=maps.paths, overwrite=overwrite)
    return replace(fitted, out=fitted.save(out, overwrite=overwrite))


def _fit_file(path: Path, method: str, solver: str) -> Fit:
    records = load_records(path)
    if method == "combined":
        return fit_records(records, solver)
    if not (own := answered(records, method)):
        others = [other for other in KINDS if answered(records, other)]
        raise InputError(f"{path}: has no {method} grades. It has: {', '.join(others) or 'none at all'}.")
    return fit_records(own, solver)


def _fit_table(path: Path, method: str, solver: str, maps: GradedMaps, full_marks: float | None) -> Fit:
    if method not in KINDS:
        raise InputError(f"{path}: is a table, so --method must name its kind of grade: {', '.join(KINDS)}.")
    table = GradedTable(path, KINDS[method].layouts, maps, full_marks)
    reach_px = maps.settings.reach_px if table.by_paths else None
    return fit_grades([KINDS[method].of_table(table)], solver, reach_px, table.notes)
