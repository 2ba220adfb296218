"""The two kinds of model that are tables of decision cuts: the paper's histogram, and version 1's boosted one."""

from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np

from edgegauge.core.arrays import Array
from edgegauge.core.errors import InputError, require_number
from edgegauge.learned.boosted import stages as boosted
from edgegauge.learned.exposure import exposed
from edgegauge.learned.perceptron import Perceptron
from edgegauge.ops.hysteresis import hysteresis_strength
from edgegauge.ops.tiles import in_tiles
from edgegauge.statistical import likelihood
from edgegauge.statistical.filters import Axis
from edgegauge.statistical.tables import Tables

_TILE_PX, _PYRAMID_CELL_PX = 1216, 64
Stored = tuple[dict[str, Any], dict[str, Array]]


@dataclass(frozen=True)
class Histogram:
    """One table of log odds, and the cues that it cuts."""

    table: Tables
    axes: tuple[Axis, ...]

    def strength(self, image: Array) -> Array:
        """The thin map of a picture that has been through the intake."""
        detect = partial(likelihood.posterior_crests, table=self.table, axes=self.axes)
        return in_tiles(detect, exposed(image), likelihood.reach_px(self.axes), _TILE_PX, _PYRAMID_CELL_PX)

    def stored(self) -> Stored:
        """Its part of a model file's header, and its arrays."""
        return {"axes": self.axes}, _arrays(self.table, 0)

    @classmethod
    def from_stored(cls, header: dict[str, Any], arrays: dict[str, Array]) -> "Histogram":
        """The reverse of `stored`. What is damaged raises."""
        table, axes = _tables(arrays, 0), tuple(Axis(*axis) for axis in header["axes"])
        if len(table.cues) != 1 or np.unique(table.cues).tolist() != list(range(len(axes))):
            raise ValueError("its cuts do not match its cues")
        try:
            for axis in axes:
                axis.check()
        except InputError as error:
            raise ValueError(str(error)) from error
        return cls(table, axes)


@dataclass(frozen=True)
class Boosted:
    """Two stages, and the slope and offset, in log odds, that make their chances true after hysteresis."""

    stages: tuple[boosted.Stage, ...]
    calibration: tuple[float, float]

    def strength(self, image: Array, *, ratio: float = boosted.RATIO) -> Array:
        """The thin map of a picture that has been through the intake."""
        require_number("ratio", ratio, 0.01, 1)
        detect = partial(boosted.probabilities, stages=self.stages)
        chances = in_tiles(detect, exposed(image), boosted.REACH_PX, _TILE_PX, _PYRAMID_CELL_PX)
        return boosted.calibrated(hysteresis_strength(chances, ratio), *self.calibration)

    def stored(self) -> Stored:
        """Its part of a model file's header, and its arrays."""
        arrays: dict[str, Array] = {}
        for number, stage in enumerate(self.stages):
            arrays |= _arrays(stage.tables, number) | stage.network.arrays(f"layer_{number}_")
        return {"calibration": self.calibration, "cue_names": boosted.cue_names()}, arrays

    @classmethod
    def from_stored(cls, header: dict[str, Any], arrays: dict[str, Array]) -> "Boosted":
        """The reverse of `stored`. What is damaged raises."""
        stages = []
        for number, (stored, names) in enumerate(zip(header["cue_names"], boosted.cue_names(), strict=True)):
            tables, positions = _tables(arrays, number), np.array([names.index(name) for name in stored], int)
            first, *rest = Perceptron.from_arrays(arrays, f"layer_{number}_").layers
            widened = np.zeros((len(first), len(names) + 1), np.float32)
            widened[:, [*positions, -1]] = first
            in_order = Tables(positions[tables.cues], tables.thresholds, tables.values)
            stages.append(boosted.Stage(in_order, Perceptron((widened, *rest))))
        slope, offset = map(float, header["calibration"])
        if not (0 < slope < 100 and abs(offset) < 100):
            raise ValueError("its calibration is out of range")
        return cls(tuple(stages), (slope, offset))


def _arrays(tables: Tables, number: int) -> dict[str, Array]:
    return {f"{name}_{number}": array for name, array in vars(tables).items()}


def _tables(arrays: dict[str, Array], number: int) -> Tables:
    return Tables(*(arrays[f"{name}_{number}"] for name in ("cues", "thresholds", "values")))
