"""`fit`: weights from a grades file, or from a table of grades."""

from collections import defaultdict
from collections.abc import Sequence
from concurrent.futures import Executor
from dataclasses import replace
from functools import partial
from pathlib import Path

import numpy as np

from edgegauge.core.arrays import Array
from edgegauge.core.errors import InputError, require_choice, require_number
from edgegauge.core.files import PathLike, reading
from edgegauge.core.notes import announce
from edgegauge.datasets.dataset import Dataset, Example
from edgegauge.datasets.survey import survey_maps
from edgegauge.io.maps import MapReader, read_image
from edgegauge.io.outputs import check_outputs
from edgegauge.io.sources import Source
from edgegauge.io.truths import TruthReader
from edgegauge.ops.levels import distinct_strengths
from edgegauge.quality.coherence import gradient_directions
from edgegauge.quality.sweep import ScoreSettings, sweep_map
from edgegauge.quality.truth import PreparedTruth
from edgegauge.quality.weights import guarded_terms
from edgegauge.weight_fitting.csv_tables import Row, read_table
from edgegauge.weight_fitting.fitting import Fit, fit_grades
from edgegauge.weight_fitting.grades import Choices, Grades, Orders, Scores
from edgegauge.weight_fitting.records import METHODS, RIVALS, grades_of, load_records
from edgegauge.weight_fitting.threshold_options import Ladder, ladder

_INDICES, _PATHS = tuple("cstldn"), ("edges", "truth")
_LAYOUTS = {
    "absolute": [(*_INDICES, "subjective_score"), (*_PATHS, "subjective_score")],
    "relative": [(*_INDICES, "user_rank"), (*_PATHS, "user_rank")],
    "threshold": [(*_INDICES, "group", "chosen"), (*_PATHS, "user_threshold")],
}
_SETTINGS = ScoreSettings()


def fit(
    grades: PathLike,
    method: str,
    *,
    solver: str = "default",
    full_marks: float | None = None,
    invert: bool | None = None,
    out: PathLike | None = None,
    executor: Executor | None = None,
) -> Fit:
    """Fit weights by the "absolute", "relative" or "threshold" method, and save them to `out` if it is given.

    `solver` may be the thesis's own: "lms" for absolute grades, "appendix-b" for the others.
    `full_marks` is the score of a perfect edge in a table; 1 and 100 are recognised without it.
    """
    require_choice("the method", method, METHODS)
    path, notes = Path(grades), list[str]()
    outputs = [out] if out else []
    check_outputs(outputs, [path])
    with reading(path, "grades file"), path.open("rb") as file:
        is_json = file.read(8).lstrip(b"\xef\xbb\xbf \r\n").startswith(b"{")
    if is_json:
        records = load_records(path)
        if (found := grades_of(records, method)) is None:
            others = [other for other in METHODS if grades_of(records, other)]
            raise InputError(f"{path}: has no {method} grades. It has: {', '.join(others) or 'none at all'}.")
    else:
        found = _Table(path, method, invert, executor, outputs, notes).grades(full_marks)
    fitted = fit_grades(found, method, solver)
    fitted = replace(fitted, settings={"full_marks": full_marks}, notes=announce([*notes, *fitted.notes]))
    if out:
        fitted.save(out)
    return fitted


class _Table:
    """A table of grades, which gives each edge as six indices or as paths to its map and truth."""

    def __init__(
        self,
        path: Path,
        method: str,
        invert: bool | None,
        executor: Executor | None,
        outputs: list[PathLike],
        notes: list[str],
    ) -> None:
        self.path, self.method, self.notes = path, method, notes
        self.invert, self.executor, self.outputs = invert, executor, outputs
        layout, rows = read_table(path, _LAYOUTS[method])
        self.by_paths, self.column = layout[0] == "edges", layout[-1]
        self.rows = [row for row in rows if row.cells[self.column] or self.column == "chosen"]
        if not self.rows:
            raise InputError(f"{path}: has no rows with a {self.column}")
        if len(self.rows) < len(rows):
            notes.append(f"{len(rows) - len(self.rows)} rows have no {self.column}, and are left out.")

    def grades(self, full_marks: float | None) -> Grades:
        if self.method == "absolute":
            return Scores(self._terms(), self._scores(full_marks))
        groups = np.unique([row.cells.get("group", "").casefold() for row in self.rows], return_inverse=True)[1]
        if self.method == "relative":
            return Orders(self._terms(), np.array([row.number(self.column) for row in self.rows]), groups)
        return self._ladders() if self.by_paths else self._listed_choices(groups)

    def _scores(self, full_marks: float | None) -> Array:
        if full_marks is None:
            highest = max(row.number(self.column, 0, 100) for row in self.rows)
            if 1 < highest <= 20:
                raise InputError(
                    f"{self.path}: its scores reach {highest:g}, so their scale is unclear. Pass --full-marks."
                )
            full_marks = 100 if highest > 1 else 1
        require_number("full marks", full_marks, 0, above=True)
        scores = [(row.number(self.column, 0, full_marks), "%" in row.cells[self.column]) for row in self.rows]
        return np.array([score if is_share else score / full_marks for score, is_share in scores])

    def _terms(self) -> Array:
        if self.by_paths:
            thresholds = [row.number("threshold", 0) if row.cells.get("threshold") else None for row in self.rows]
            indices = self._each_map(partial(_indices_of, thresholds))
        else:
            indices = [[row.number(c, *((-1, 0) if c == "n" else (0, 1))) for c in _INDICES] for row in self.rows]
        return guarded_terms(np.array(indices).T).T

    def _listed_choices(self, groups: Array) -> Choices:
        terms, members = self._terms(), defaultdict(list)
        for position, group in enumerate(groups):
            members[group].append(position)
        chosen = []
        for positions in members.values():
            marks = [self.rows[p].cells["chosen"].lower() not in ("", "0", "0.0", "no", "false") for p in positions]
            if sum(marks) != 1 or len(marks) > 1000:
                raise InputError(f"{self.rows[positions[0]].where}: its group needs one chosen row among at most 1000")
            chosen.append(marks.index(True))
        return Choices.of([terms[positions] for positions in members.values()], chosen, {})

    def _ladders(self) -> Choices:
        thresholds = [row.number(self.column, 1e-30) for row in self.rows]
        ladders = self._each_map(partial(_ladder_of, thresholds))
        chosen = [entry.thresholds.tolist().index(threshold) for entry, threshold in zip(ladders, thresholds)]
        rivals: dict[str, Sequence[Array]] = {name: [getattr(entry, name) for entry in ladders] for name in RIVALS}
        return Choices.of([guarded_terms(entry.indices.T).T for entry in ladders], chosen, rivals)

    def _each_map(self, work: partial) -> list:
        with_images = all(row.cells.get("image") for row in self.rows)
        columns = ("edges", "image", "truth") if with_images else _PATHS
        readers: list = [MapReader(), *[read_image] * with_images, TruthReader()]
        dataset = Dataset([tuple(self._source(row, c) for c in columns) for row in self.rows], readers, self.executor)
        check_outputs(self.outputs, dataset.paths())
        dataset, _ = survey_maps(dataset, self.invert, sampled=False)
        outcomes = list(dataset.map(work, "Scoring"))
        dataset.notes()
        return outcomes

    def _source(self, row: Row, column: str) -> Source:
        path = self.path.parent / row.cells[column].replace("\\", "/")
        if not path.is_file():
            raise InputError(f"{row.where}: {column} names no file: {path}")
        return Source(path.stem, str(path), path)


def _drawn(example: Example) -> list[PreparedTruth]:
    drawn = [truth for truth in _SETTINGS.prepare(example.truths) if truth]
    if not drawn:
        raise InputError(f"{example.label}: its truth is empty, so it has no indices to weigh. Remove its row.")
    return drawn


def _indices_of(thresholds: list[float | None], example: Example) -> Array:
    strength, threshold = example.edges, thresholds[example.position]
    if not threshold:
        if len(levels := distinct_strengths(strength)) > 1:
            raise InputError(f"{example.label}: is not binary. Add a column called threshold, to say what was graded.")
        threshold = float(levels[0]) if len(levels) else 1.0
    return sweep_map(strength, _drawn(example), np.array([threshold]), _SETTINGS).indices[:, 0]


def _ladder_of(thresholds: list[float], example: Example) -> Ladder:
    strength, threshold = example.edges, thresholds[example.position]
    if threshold > strength.max():
        raise InputError(
            f"{example.label}: reaches only {strength.max():g}, below its user_threshold. 8-bit maps run from 0 to 1."
        )
    directions = gradient_directions(example.image) if example.optional_image is not None else None
    return ladder(strength, _drawn(example), directions, _SETTINGS, threshold)
