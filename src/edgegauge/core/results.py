"""What every result shares: attributes that mirror its JSON keys."""

import math
from collections.abc import Mapping
from dataclasses import field, fields, is_dataclass
from pathlib import PurePath
from typing import Any

import numpy as np

from edgegauge.core.version import __version__


def detail(**options: Any) -> Any:
    """A dataclass field for bulky detail, which JSON and `repr` leave out."""
    return field(repr=False, compare=False, **options)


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
    derived: tuple[str, ...] = ()
    version = __version__

    def to_dict(self) -> dict[str, Any]:
        """The object that the matching command prints under `--json`."""
        return {**plain(self), "version": self.version}
