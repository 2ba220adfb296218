"""Printing. Users' text is never read as markup, and cannot send control codes."""

import json
import math
import shlex
import sys
from collections.abc import Iterable, Sequence
from typing import Any


def _safe(text: str) -> str:
    return "".join(character if character.isprintable() else ascii(character)[1:-1] for character in text)


def _write(text: str, stream: Any) -> None:
    encoding = stream.encoding or "utf-8"
    stream.write(text.encode(encoding, "backslashreplace").decode(encoding) + "\n")
    stream.flush()


def say(*lines: str) -> None:
    """Print results."""
    _write("\n".join(map(_safe, lines)), sys.stdout)


def tell(line: str) -> None:
    """Print a note or an error."""
    _write(_safe(line), sys.stderr)


def say_json(result: Any) -> None:
    """Print a result as one JSON object."""
    _write(json.dumps(result.to_dict(), allow_nan=False), sys.stdout)


def fixed(value: float | None, digits: int = 3) -> str:
    """A figure, or a dash if there is none."""
    return "-" if value is None or math.isnan(value) else f"{round(value, digits) + 0.0:.{digits}f}"


def span(ends: tuple[float, float], digits: int = 3) -> str:
    """An interval."""
    return "-" if math.isnan(ends[0]) else f"{fixed(ends[0], digits)} to {fixed(ends[1], digits)}"


def exact(threshold: float) -> str:
    """A threshold with the digits that it takes to give the same map again."""
    import numpy as np

    single = np.float32(min(threshold, 1e38))
    return str(single) if float(single) == threshold else repr(threshold)


def command_line(*words: Any) -> str:
    """An edgegauge command that is safe to paste."""
    return "  " + shlex.join(["edgegauge", *map(str, words)])


def say_table(header: Sequence[str], rows: Iterable[Sequence[str]], text_columns: int = 1) -> None:
    """Print aligned columns: text on the left, then figures. No cell is ever cut short."""
    from rich import box
    from rich.console import Console
    from rich.table import Table
    from rich.text import Text

    table = Table(box=box.SIMPLE_HEAD, pad_edge=False, show_edge=False, collapse_padding=True)
    for position, title in enumerate(header):
        table.add_column(Text(title), justify="left" if position < text_columns else "right")
    for row in rows:
        table.add_row(*(Text(_safe(cell)) for cell in row))
    console = Console(width=10_000)
    with console.capture() as capture:
        console.print(table)
    _write(capture.get().rstrip("\n"), sys.stdout)
