"""What every result shares: attributes that mirror its JSON keys, a headline, a table and a chart."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import field, fields, is_dataclass
from html import escape
from importlib import import_module
from pathlib import PurePath
from typing import TYPE_CHECKING, Any, ClassVar, NamedTuple

import numpy as np

from edgegauge.core.formatting import fixed
from edgegauge.core.version import __version__

if TYPE_CHECKING:
    from matplotlib.figure import Figure


_ROWS_IN_NOTEBOOK = 40


def detail(**options: Any) -> Any:
    """A dataclass field for bulky detail, which JSON and `repr` leave out."""
    return field(repr=False, compare=False, **options)


def incidental(**options: Any) -> Any:
    """A dataclass field, such as a time, in which two equal results may differ."""
    return field(compare=False, metadata={"incidental": True}, **options)


class Table(NamedTuple):
    """A result's main figures. A cell is text, a number, or None where there is no figure."""

    header: Sequence[str]
    rows: Sequence[Sequence[str | float | None]]


def equal(first: Any, second: Any) -> bool:
    """Whether two values hold the same throughout. NaN equals NaN, because both mean "no figure"."""
    if first is second:
        return True
    if is_dataclass(first):
        names = (entry.name for entry in fields(first) if not entry.metadata.get("incidental"))
        return type(first) is type(second) and all(equal(getattr(first, n), getattr(second, n)) for n in names)
    if isinstance(first, np.ndarray) or isinstance(second, np.ndarray):
        return type(first) is type(second) and np.array_equal(first, second, equal_nan=first.dtype.kind == "f")
    if isinstance(first, Mapping) and isinstance(second, Mapping):
        return first.keys() == second.keys() and all(equal(first[key], second[key]) for key in first)
    if isinstance(first, list | tuple) and isinstance(second, list | tuple):
        return len(first) == len(second) and all(map(equal, first, second))
    return bool(first == second or (first != first and second != second))


def plain(value: Any) -> Any:
    """Turn results, arrays and paths into what JSON holds. NaN and infinity become None."""
    if is_dataclass(value):
        names = [entry.name for entry in fields(value) if entry.repr]
        return {name: plain(getattr(value, name)) for name in [*getattr(value, "derived", ()), *names]}
    if isinstance(value, Mapping):
        return {str(key): plain(entry) for key, entry in value.items()}
    if isinstance(value, np.ndarray | np.generic):
        return plain(value.tolist())
    if isinstance(value, list | tuple):
        return [plain(entry) for entry in value]
    if isinstance(value, float) and not math.isfinite(value):
        return None
    return str(value) if isinstance(value, PurePath) else value


class Result:
    """Base of the frozen dataclasses that the public functions return."""

    #: Names of the properties that belong in JSON beside the fields.
    derived: ClassVar[tuple[str, ...]] = ()
    version = __version__

    def __init_subclass__(cls) -> None:
        # `dataclass` leaves alone what a class defines itself, but replaces what it inherits.
        for name in ("__repr__", "__eq__"):
            if name not in vars(cls):
                setattr(cls, name, vars(Result)[name])

    def __eq__(self, other: object) -> bool:
        return equal(self, other)

    def __repr__(self) -> str:
        return f"{type(self).__name__}: {self.headline()}"

    def _repr_html_(self) -> str:
        header, rows = self.summary_table()
        lines = ["".join(f"<th>{escape(title)}</th>" for title in header)]
        lines += ["".join(f"<td>{escape(_cell(value))}</td>" for value in row) for row in rows[:_ROWS_IN_NOTEBOOK]]
        more = f"<p>and {len(rows) - _ROWS_IN_NOTEBOOK} more</p>" * (len(rows) > _ROWS_IN_NOTEBOOK)
        body = "".join(f"<tr>{line}</tr>" for line in lines)
        return f'<p style="white-space: pre-line">{escape(repr(self))}</p><table>{body}</table>{more}'

    def headline(self) -> str:
        """What matters most, in a few lines."""
        return ", ".join(f"{name} {_cell(value)}" for name, value in self._figures()[:6])

    def summary_table(self) -> Table:
        """The table that a notebook shows."""
        return Table(["figure", "value"], self._figures())

    def figure(self) -> "Figure":
        """The result's chart, as a Matplotlib figure."""
        # Charts are drawn layers above the results, and Matplotlib is slow to import.
        return import_module("edgegauge.report.figures").figure_of(self)

    def to_dict(self) -> dict[str, Any]:
        """The object that the matching command prints under `--json`."""
        return {**plain(self), "version": self.version}

    def _figures(self) -> list[tuple[str, str | float]]:
        return [(name, value) for name, value in plain(self).items() if isinstance(value, str | int | float)]


def _cell(value: str | float | None) -> str:
    return fixed(value) if value is None or isinstance(value, float) else str(value)
