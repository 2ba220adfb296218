"""Printing. Users' text is never read as markup, and cannot send control codes."""

import json
import sys
from collections.abc import Iterable, Sequence
from typing import Any

from edgegauge.core import commands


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


def command_line(*words: Any) -> str:
    """An edgegauge command that is safe to paste, indented to stand out."""
    return "  " + commands.command_line(*words)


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
