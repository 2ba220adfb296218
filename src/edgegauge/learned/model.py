"""A learned detector, and its versioned file."""

from collections.abc import Callable
from dataclasses import dataclass, field
from functools import cache, partial
from pathlib import Path
from typing import Any

import numpy as np

from edgegauge.core.arrays import Array, as_image
from edgegauge.core.errors import InputError, require_number
from edgegauge.core.files import PathLike, reading
from edgegauge.core.results import Result, detail
from edgegauge.core.stored import load_archive, save_archive
from edgegauge.learned.boosted import stages as boosted
from edgegauge.learned.boosted.network import Network
from edgegauge.learned.exposure import exposed
from edgegauge.ops.hysteresis import hysteresis_strength
from edgegauge.ops.tiles import in_tiles
from edgegauge.statistical import likelihood
from edgegauge.statistical.filters import Axis
from edgegauge.statistical.tables import Tables

SHIPPED = Path(__file__).with_name("shipped-model.npz")
_TILE_PX, _PYRAMID_CELL_PX = 1216, 64
KINDS = ("boosted", "histogram")


@dataclass(frozen=True)
class ListedCut:
    """One decision cut of a histogram model."""

    filter: str
    band: str
    scale: float
    threshold: float


@dataclass(frozen=True, kw_only=True)
class Model(Result):
    """A detector: call it on an image for a thin map of edge probabilities."""

    #: "boosted" or "histogram".
    kind: str
    #: The threshold that `auto` stands for.
    threshold: float = 0.5
    #: ODS and EQS on images that training had not seen, beside those of a tuned Canny.
    held_out: dict[str, Any] = field(default_factory=dict)
    images: int = 0
    settings: dict[str, Any] = field(default_factory=dict)
    notes: tuple[str, ...] = ()
    #: A boosted model's two stages.
    stages: tuple[boosted.Stage, ...] = detail(default=())
    #: The slope and offset, in log odds, that make its chances true after hysteresis.
    calibration: tuple[float, float] = detail(default=(1.0, 0.0))
    #: A histogram model's one table, and its cues.
    table: Tables | None = detail(default=None)
    axes: tuple[Axis, ...] = detail(default=())

    derived = ("cuts",)

    def __call__(self, image: Any) -> Array:
        return self.strength(as_image(image))

    @property
    def strength(self) -> Callable[..., Array]:
        """The function that detects edges in a picture that has been through the intake."""
        return self._boosted if self.table is None else self._histogram

    def _boosted(self, image: Array, *, ratio: float = boosted.RATIO) -> Array:
        require_number("ratio", ratio, 0.01, 1)
        chances = in_tiles(
            partial(boosted.probabilities, stages=self.stages),
            exposed(image),
            boosted.REACH_PX,
            _TILE_PX,
            _PYRAMID_CELL_PX,
        )
        return boosted.calibrated(hysteresis_strength(chances, ratio), *self.calibration)

    def _histogram(self, image: Array) -> Array:
        assert self.table is not None
        detect = partial(likelihood.posterior_crests, table=self.table, axes=self.axes)
        return in_tiles(detect, exposed(image), likelihood.reach_px(self.axes), _TILE_PX, _PYRAMID_CELL_PX)

    @property
    def cuts(self) -> tuple[ListedCut, ...]:
        """A histogram model's cuts, in the order in which they were chosen."""
        chosen = zip(self.table.cues[0], self.table.thresholds[0].tolist()) if self.table else ()
        axes = ((self.axes[cue], threshold) for cue, threshold in chosen)
        return tuple(ListedCut(axis.filter, axis.band, axis.scale, threshold) for axis, threshold in axes)

    def save(self, path: PathLike) -> Path:
        """Write the versioned file that `--detector` takes."""
        header = {
            name: getattr(self, name)
            for name in ("kind", "threshold", "held_out", "images", "settings", "axes", "calibration")
        }
        arrays: dict[str, Array] = {}
        for number, tables in enumerate([self.table] if self.table else [stage.tables for stage in self.stages]):
            arrays |= {f"{name}_{number}": array for name, array in vars(tables).items()}
        for number, stage in enumerate(self.stages):
            arrays |= {f"layer_{number}_{depth}": layer for depth, layer in enumerate(stage.network.layers)}
        return save_archive(
            path, "model", {**header, "cue_names": boosted.cue_names() if self.kind == "boosted" else []}, arrays
        )


def load_model(path: PathLike | None = None) -> Model:
    """Read a file from `learn`; by default the built-in detector `learned`."""
    if path is None:
        return _shipped()
    header, arrays = load_archive(path, "model")
    with reading(path, "model"):
        if not 0 < float(header["threshold"]) <= 1:
            raise ValueError("its threshold is out of range")
        return Model(
            kind=header["kind"],
            threshold=float(header["threshold"]),
            held_out=dict(header["held_out"]),
            images=int(header["images"]),
            settings=dict(header["settings"]),
            **{"boosted": _boosted_parts, "histogram": _histogram_parts}[header["kind"]](header, arrays),
        )


def _tables(arrays: dict[str, Array], number: int) -> Tables:
    return Tables(*(arrays[f"{name}_{number}"] for name in ("cues", "thresholds", "values")))


def _boosted_parts(header: dict[str, Any], arrays: dict[str, Array]) -> dict[str, Any]:
    """A file names its cues, so it still opens after others have been added."""
    stages = []
    for number, (stored, names) in enumerate(zip(header["cue_names"], boosted.cue_names(), strict=True)):
        tables, positions = _tables(arrays, number), np.array([names.index(name) for name in stored], int)
        depths = range(sum(name.startswith(f"layer_{number}_") for name in arrays))
        first, *rest = Network(tuple(arrays[f"layer_{number}_{depth}"] for depth in depths)).layers
        widened = np.zeros((len(first), len(names) + 1), np.float32)
        widened[:, [*positions, -1]] = first
        stages.append(
            boosted.Stage(Tables(positions[tables.cues], tables.thresholds, tables.values), Network((widened, *rest)))
        )
    slope, offset = map(float, header["calibration"])
    if not (0 < slope < 100 and abs(offset) < 100):
        raise ValueError("its calibration is out of range")
    return {"stages": tuple(stages), "calibration": (slope, offset)}


def _histogram_parts(header: dict[str, Any], arrays: dict[str, Array]) -> dict[str, Any]:
    stage, axes = _tables(arrays, 0), tuple(Axis(*axis) for axis in header["axes"])
    if len(stage.cues) != 1 or np.unique(stage.cues).tolist() != list(range(len(axes))):
        raise ValueError("its cuts do not match its cues")
    try:
        for axis in axes:
            axis.check()
    except InputError as error:
        raise ValueError(str(error)) from error
    return {"table": stage, "axes": axes}


@cache
def _shipped() -> Model:
    return load_model(SHIPPED)
