"""One table as CSV, Markdown and LaTeX, for a paper."""

import math
import re
from collections.abc import Sequence

from edgegauge.io.outputs import csv_text
from edgegauge.report.page import Files

_LATEX = {"\\": r"\textbackslash{}", "~": r"\textasciitilde{}", "^": r"\textasciicircum{}", "[": "{[}", "*": "{*}"}
_LATEX |= {"<": r"\textless{}", ">": r"\textgreater{}", "|": r"\textbar{}"} | {c: "\\" + c for c in "&%$#_{}"}

Cell = str | float | None


def table_files(header: Sequence[str], rows: Sequence[Sequence[Cell]], stem: str = "table") -> Files:
    """The three files. The first column holds names. A figure that is None or NaN is left blank."""
    texts = [[_text(cell) for cell in row] for row in (header, *rows)]
    markdown = [[re.sub(r"([\\`*_\[\]<>|&~$])", r"\\\1", cell) for cell in row] for row in texts]
    markdown.insert(1, ["---", *["---:"] * (len(header) - 1)])
    head, *body = (" & ".join(cell.translate(str.maketrans(_LATEX)) for cell in row) + r" \\" for row in texts)
    opening = rf"\begin{{tabular}}{{l{'r' * (len(header) - 1)}}}"
    return {
        f"{stem}.csv": csv_text(header, [[cell if cell == cell else None for cell in row] for row in rows]),
        f"{stem}.md": "".join(f"| {' | '.join(row)} |\n" for row in markdown),
        f"{stem}.tex": "\n".join([opening, r"\hline", head, r"\hline", *body, r"\hline", r"\end{tabular}", ""]),
    }


def _text(cell: Cell) -> str:
    if isinstance(cell, str):
        return " ".join(cell.split())
    return "" if cell is None or math.isnan(cell) else f"{cell:.3f}"
