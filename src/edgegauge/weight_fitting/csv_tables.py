"""Reading a table as a spreadsheet saves it."""

import csv
import io
import math
import re
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from edgegauge.core.errors import InputError
from edgegauge.core.files import reading

MOST_ROWS = 20_000
_MOST_BYTES = 16 << 20
_HEADER_WITHIN = 50
_NUMBER = re.compile(r"[+-]?(\d+[.,]?\d*|[.,]\d+)(e[+-]?\d+)?%?", re.IGNORECASE | re.ASCII)


@dataclass(frozen=True)
class Row:
    """One row's cells, by column name in lower case."""

    where: str
    cells: dict[str, str]

    def number(self, column: str, low: float = -math.inf, high: float = math.inf) -> float:
        """A cell as a number, with a decimal point or comma, or as a percentage."""
        text = "".join(self.cells[column].replace("\N{MINUS SIGN}", "-").split())
        text = f"-{text[1:-1]}" if text.startswith("(") and text.endswith(")") else text
        if not _NUMBER.fullmatch(text):
            raise InputError(f"{self.where}: {column} is {self.cells[column]!r}, which is not a number")
        value = float(text.rstrip("%").replace(",", ".")) / (100 if text.endswith("%") else 1)
        if not (low <= value <= high and math.isfinite(value)):
            raise InputError(f"{self.where}: {column} is {self.cells[column]}, but must lie from {low:g} to {high:g}")
        return value


def read_table(path: Path, layouts: Sequence[Sequence[str]]) -> tuple[Sequence[str], list[Row]]:
    """The first of the layouts whose columns a header holds, and the rows below it that are not empty."""
    with reading(path, "table"):
        if path.stat().st_size > _MOST_BYTES:
            raise InputError(f"{path}: is over the limit of {_MOST_BYTES >> 20} MB for a table")
        text = path.read_text("utf-8-sig", errors="replace")
        for delimiter in ",;\t|":
            reader = csv.reader(io.StringIO(text), delimiter=delimiter, skipinitialspace=True)
            for _, cells in zip(range(_HEADER_WITHIN), reader):
                header = list(map(_column_name, cells))
                for layout in layouts:
                    if set(layout) <= set(header):
                        return layout, _rows(path, header, [(reader.line_num, cells) for cells in reader])
    wanted = "; or ".join(", ".join(layout) for layout in layouts)
    raise InputError(f"{path}: no row names the columns {wanted}. Add them, and save the table as CSV UTF-8.")


def _column_name(cell: str) -> str:
    return "_".join(cell.lower().replace("-", " ").split())


def _rows(path: Path, header: list[str], lines: list[tuple[int, list[str]]]) -> list[Row]:
    if repeated := {name for name in header if name and header.count(name) > 1}:
        raise InputError(f"{path}: has more than one column called {', '.join(sorted(repeated))}. Rename one.")
    rows = []
    for line, cells in lines:
        cells = [cell.strip() for cell in cells]
        if any(cells[len(header) :]):
            raise InputError(f"{path}, line {line}: has more cells than the header. Are decimal commas left unquoted?")
        if any(cells) and list(map(_column_name, cells)) != header:
            rows.append(Row(f"{path}, line {line}", dict(zip(header, cells + [""] * len(header)))))
    if len(rows) > MOST_ROWS:
        raise InputError(f"{path}: has {len(rows)} rows, over the limit of {MOST_ROWS}")
    return rows
