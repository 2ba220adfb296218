"""The files of `bench`: the reference's text tables, a figure, and a report."""

import io
from collections.abc import Mapping
from pathlib import Path

import numpy as np

from edgegauge.boundary.figures import best_points, best_rate
from edgegauge.boundary.result import BenchResult
from edgegauge.core.arrays import Array
from edgegauge.core.errors import InputError
from edgegauge.core.files import PathLike, reading, write_whole
from edgegauge.report.charts import chart, embedded, saved
from edgegauge.report.page import render
from edgegauge.report.precision_recall import NamedCurve, draw_precision_recall
from edgegauge.report.tables import write_tables


def read_curves(files: Mapping[str, PathLike]) -> list[NamedCurve]:
    """Other people's `eval_bdry_thr.txt` files, by name."""
    curves = []
    for name, path in files.items():
        with reading(path, "table of T, R, P and F"):
            table = np.loadtxt(path, ndmin=2, encoding="utf-8-sig")
        if table.shape[1] != 4 or not ((table[:, 1:] >= 0) & (table[:, 1:] <= 1)).all():
            raise InputError(f"{path}: expected the four columns of eval_bdry_thr.txt: threshold, R, P and F")
        curves.append(NamedCurve(name, table[:, 1], table[:, 2], best_rate(table[:, 1], table[:, 2])))
    return curves


def write_benchmark(result: BenchResult, out: Path, name: str, rival_name: str, others: list[NamedCurve]) -> Path:
    """Write everything, and return the report's path."""
    _write_reference_files(result, out)
    candidates = [(name, result), *([(rival_name, result.against.rival)] if result.against else [])]
    write_tables(out, ["Method", "ODS", "OIS", "AP", "R50"], [[n, r.ods, r.ois, r.ap, r.r50] for n, r in candidates])
    curves = [NamedCurve(n, r.curve["recall"], r.curve["precision"], r.ods) for n, r in candidates] + others
    with chart(5.4, 5) as figure:
        draw_precision_recall(figure.subplots(), curves)
        for kind in ("png", "pdf"):
            write_whole(out / f"precision-recall.{kind}", saved(figure, kind))
        picture = embedded(figure)
    costs = dict(zip(result.names, result.costs().tolist()))
    page = render("bench.html", result=result, candidates=candidates, picture=picture, costs=costs)
    return write_whole(out / "report.html", page)


def _write_reference_files(result: BenchResult, out: Path) -> None:
    summary = [result.threshold, result.recall, result.precision, result.ods, *result.at_own_best, result.ap]
    _write_columns(out / "eval_bdry.txt", np.array([summary]))
    _write_columns(out / "eval_bdry_thr.txt", np.column_stack(list(result.curve.values())))
    numbers = np.arange(1, result.images + 1)
    _write_columns(out / "eval_bdry_img.txt", np.column_stack([numbers, best_points(result.thresholds, result.counts)]))
    for name, counts in zip(result.names, result.counts):
        # Counts are written whole: %10g would round those over a million.
        _write_columns(
            out / f"{Path(name).name}_ev1.txt", np.column_stack([result.thresholds, counts]), ["%10g", *["%10d"] * 4]
        )


def _write_columns(path: Path, table: Array, formats: str | list[str] = "%10g") -> None:
    text = io.StringIO()
    np.savetxt(text, table, formats)
    write_whole(path, text.getvalue())
