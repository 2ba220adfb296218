"""Reading other people's precision-recall curves, to draw beside ours."""

import os
import re
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np

from edgegauge.boundary.figures import BestPoint, best_point
from edgegauge.core.arrays import Array
from edgegauge.core.errors import InputError
from edgegauge.core.files import PathLike, reading
from edgegauge.core.notes import announce

#: Files by name; or files and folders, whose curves are named after their files.
Curves = Mapping[str, PathLike] | PathLike | Sequence[PathLike]

_SUFFIXES = (".txt", ".csv", ".tsv")
# What the benchmarks write beside a curve: summaries, and figures for single images.
_NOT_CURVES = re.compile(r"(_bdry|_bdry_img|_ev1|_ods|_ois|_ap)$|^(table|eval_(cover|ri_voi).*)$", re.IGNORECASE)
_COLUMN_NAMES = {"recall": ("recall", "rec", "r"), "precision": ("precision", "prec", "p")}
_LAYOUTS = "A curve has four columns (T R P F), three (R P F), or a header line that names Recall and Precision."
_MAX_BYTES = 10_000_000
# Room for figures that were rounded to two decimals.
_F_SLACK = 0.02


class PublishedCurve(NamedTuple):
    """One method's curve, in the order of its file."""

    name: str
    recall: Array
    precision: Array
    #: The point of its ODS. The threshold there counts the file's rows from 0.
    best: BestPoint
    path: Path


def read_curves(curves: Curves) -> list[PublishedCurve]:
    """Read files, and every curve in any folder among them."""
    if isinstance(curves, Mapping):
        return read_named_curves(list(curves.items()))
    return read_named_curves([("", path) for path in ([curves] if isinstance(curves, str | os.PathLike) else curves)])


def read_named_curves(entries: Sequence[tuple[str, PathLike]]) -> list[PublishedCurve]:
    """The same for (name, path) pairs, where an empty name stands for the file's own."""
    curves = []
    for name, path in entries:
        found = _read_folder(Path(path)) if Path(path).is_dir() else [_read_file(Path(path))]
        if name:
            found = [curve._replace(name=name if len(found) == 1 else f"{name} {curve.name}") for curve in found]
        curves += found
    first_with_name: dict[str, PublishedCurve] = {}
    for curve in curves:
        if (first := first_with_name.setdefault(curve.name, curve)) is not curve:
            raise InputError(
                f"{first.path} and {curve.path} are both called {curve.name}. Give each a name: NAME=FILE."
            )
    return curves


def _read_folder(folder: Path) -> list[PublishedCurve]:
    curves, problems = [], []
    for path in sorted(folder.iterdir()):
        if path.suffix.lower() in _SUFFIXES and not (path.name.startswith(".") or _NOT_CURVES.search(path.stem)):
            try:
                curves.append(_read_file(path))
            except InputError as error:
                problems.append(error.for_command_line)
    if not curves:
        raise InputError("\n".join([f"{folder}: holds no curve, such as eval_bdry_thr.txt.", *problems]))
    announce(f"a curve is left out. {problem}" for problem in problems)
    return curves


def _read_file(path: Path) -> PublishedCurve:
    if path.stem.endswith("_bdry"):
        raise InputError(f"{path}: is a summary, not a curve. Give {path.stem}_thr{path.suffix}, or its folder.")
    header, table = _read_table(path)
    named = [position for names in _COLUMN_NAMES.values() for position, title in enumerate(header) if title in names]
    if len(named) == 2 and len(header) == table.shape[1]:
        recall, precision = table[:, named].T
    elif table.shape[1] in (3, 4):
        recall, precision, f = table[:, -3:].T
        if (abs(2 * recall * precision - f * (recall + precision)) > _F_SLACK * (recall + precision)).any():
            raise InputError(f"{path}: its last column is not the F of the two before it. {_LAYOUTS}")
    else:
        raise InputError(f"{path}: has {table.shape[1]} columns, and no header that names them. {_LAYOUTS}")
    # A threshold that detects nothing is written as zeros or as NaN, and is no point of the curve.
    detecting = ~np.isnan(recall + precision) & ((recall != 0) | (precision != 0))
    recall, precision = recall[detecting], precision[detecting]
    if not len(recall) or min(recall.min(), precision.min()) < 0 or max(recall.max(), precision.max()) > 1:
        raise InputError(f"{path}: recall and precision must run from 0 to 1. Divide percentages by 100.")
    name = re.sub(r"_bdry_thr$", "", path.stem)
    name = path.resolve().parent.name if name == "eval" else name
    return PublishedCurve(name, recall, precision, best_point(np.arange(len(recall)), recall, precision), path)


def _read_table(path: Path) -> tuple[list[str], Array]:
    """The last line of words above the numbers, and the numbers."""
    with reading(path, "text file"):
        if path.stat().st_size > _MAX_BYTES:
            raise InputError(f"{path}: is over {_MAX_BYTES // 10**6} MB, which no curve is. {_LAYOUTS}")
        lines = path.read_text(encoding="utf-8-sig").splitlines()
    header: list[str] = []
    rows: list[list[float]] = []
    for number, line in enumerate(lines, start=1):
        # Beside tabs or semicolons, a comma is a decimal mark.
        cells = re.findall(r"[^\s;,\"'#%]+", re.sub(r"(?<=\d),(?=\d)", ".", line) if re.search("[;\t]", line) else line)
        try:
            row = [float(cell) for cell in cells]
        except ValueError:
            if rows and not line.lstrip().startswith(("#", "%")):
                raise InputError(f"{path}, line {number}: expected numbers, found {line.strip()[:60]!r}.") from None
            header = header if rows else [cell.lower() for cell in cells]
            continue
        if row and rows and len(row) != len(rows[0]):
            raise InputError(f"{path}, line {number}: has {len(row)} numbers, but the lines above have {len(rows[0])}.")
        rows += [row] * bool(row)
    if not rows:
        raise InputError(f"{path}: holds no rows of numbers. {_LAYOUTS}")
    return header, np.array(rows)
