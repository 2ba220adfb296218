"""A table of grades, which gives each edge as six indices or as paths to its map and truth."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np

from edgegauge.core.arrays import Array
from edgegauge.core.errors import InputError
from edgegauge.core.formatting import counted
from edgegauge.quality.weights import guarded_terms
from edgegauge.weight_fitting.csv_tables import Row, read_table
from edgegauge.weight_fitting.graded_maps import GradedMaps
from edgegauge.weight_fitting.threshold_options import ThresholdOptions

INDEX_COLUMNS, PATH_COLUMNS = tuple("cstldn"), ("edges", "truth")


class GradedTable:
    """The rows that hold a grade. `maps` reads and scores the files that they name, if they name any."""

    def __init__(
        self, path: Path, layouts: Sequence[Sequence[str]], maps: GradedMaps, full_marks: float | None
    ) -> None:
        self.path, self.maps, self.full_marks = path, maps, full_marks
        layout, rows = read_table(path, layouts)
        self.by_paths, self.grade_column = layout[0] == PATH_COLUMNS[0], layout[-1]
        # An empty cell means "not graded", except where it means "not chosen".
        self.rows = [row for row in rows if row.cells[self.grade_column] or self.grade_column == "chosen"]
        if not self.rows:
            raise InputError(f"{path}: has no rows with a {self.grade_column}")
        left_out = len(rows) - len(self.rows)
        self.notes = [f"Left out for want of a {self.grade_column}: {counted(left_out, 'row')}."] * (left_out > 0)

    def groups(self) -> Array:
        """The number of each row's group. With no such column, all are in one."""
        return np.unique([row.cells.get("group", "").casefold() for row in self.rows], return_inverse=True)[1]

    def terms(self) -> Array:
        """(rows, 6): each edge's guarded terms."""
        return np.array(self.maps.terms(self.rows) if self.by_paths else list(map(_listed_terms, self.rows)))

    def options_round(self, thresholds: Sequence[float]) -> list[ThresholdOptions]:
        """For each row's map, a threshold among the others that might have been chosen."""
        return self.maps.options_round(self.rows, thresholds)


def _listed_terms(row: Row) -> Array:
    indices = np.array([[row.number(column, *((-1, 0) if column == "n" else (0, 1)))] for column in INDEX_COLUMNS])
    return guarded_terms(indices, np.array([row.number("p", 0, 1)]) if row.cells.get("p") else None)[:, 0]
