"""What every result shares: attributes that mirror its JSON keys."""

import math
from collections.abc import Mapping
from dataclasses import dataclass, field, fields, is_dataclass
from pathlib import PurePath
from typing import Any

import numpy as np

from edgegauge.core.arrays import Array
from edgegauge.core.version import __version__

_OVERLAY_SIDE = 1200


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


@dataclass(frozen=True)
class Overlay:
    """One image's detection, sorted pixel by pixel for a report to colour, and no larger than a screen."""

    name: str
    #: 1 where a detected pixel is right, 2 where it is wrong, 3 where a true pixel was missed.
    kinds: Array
    #: The 8-bit grey photograph to show beneath, if there is one.
    backdrop: Array | None

    @classmethod
    def of(cls, name: str, right: Array, wrong: Array, missed: Array, image: Array | None) -> "Overlay":
        """From three boolean maps. Shrinking keeps each block's worst news, so that lines stay whole."""
        kinds = np.maximum(np.maximum(right.view(np.uint8), 2 * wrong.view(np.uint8)), 3 * missed.view(np.uint8))
        step = math.ceil(max(kinds.shape) / _OVERLAY_SIDE)
        for axis in range(2 if step > 1 else 0):
            kinds = np.maximum.reduceat(kinds, np.arange(0, kinds.shape[axis], step), axis)
        if image is not None:
            grey = np.atleast_3d(image[::step, ::step]).mean(axis=2)
            image = (255 * (grey - grey.min()) / (np.ptp(grey) or 1)).astype(np.uint8)
        return cls(name, kinds, image)
