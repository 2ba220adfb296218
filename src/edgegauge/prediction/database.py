"""The performance database: for each detector and each blur, SNR and noise, the thresholds worth keeping."""

from dataclasses import dataclass
from functools import cache, cached_property
from pathlib import Path
from typing import Any

import numpy as np

from edgegauge.core.arrays import Array
from edgegauge.core.files import PathLike, reading
from edgegauge.core.results import Result, detail
from edgegauge.core.stored import load_archive, save_archive
from edgegauge.prediction.trials import COLUMNS, INDICES, PLATEAU, SPREAD, TERMS, THRESHOLD
from edgegauge.quality.weights import Weights

SHIPPED = Path(__file__).with_name("shipped-database.npz")
MOST_NOISES = 32
# Columns are stored as 16-bit integers, with this many steps to an octave of threshold or to 1.
_STEPS = np.array([48] + [500] * 6 + [100] * 6 + [40] * 6)


@dataclass(frozen=True)
class Database(Result):
    """What `study` builds and `predict` reads. Its cells run over (detector, blur, SNR, noise), in that order."""

    detectors: tuple[str, ...]
    blurs: tuple[float, ...]
    snrs: tuple[float, ...]
    #: The sigmas along x and y of each kind of noise.
    noises: tuple[tuple[float, float], ...]
    settings: dict[str, Any]
    #: How many rows each cell has, and the rows of all the cells, one after another.
    row_counts: Array = detail()
    rows: Array = detail()

    derived = ("images",)

    @property
    def shape(self) -> tuple[int, int, int, int]:
        """The number of cells along each axis."""
        return len(self.detectors), len(self.blurs), len(self.snrs), len(self.noises)

    @property
    def images(self) -> int:
        """How many images each detector was scored on."""
        return int(np.prod(self.shape[1:])) * int(self.settings["scenes_per_cell"])

    @cached_property
    def _starts(self) -> Array:
        return np.cumsum(self.row_counts) - self.row_counts

    def best_rows(self, cells: Array, weights: Weights) -> Array:
        """The row that the weights prefer in each of the flat `cells`."""
        counts = self.row_counts[cells.ravel()]
        firsts = np.cumsum(counts) - counts
        rows = self.rows[np.arange(counts.sum()) + np.repeat(self._starts[cells.ravel()] - firsts, counts)]
        scores = rows[:, TERMS] @ weights
        scores[firsts] += PLATEAU * (1 + 1e-3)
        order = np.lexsort((-scores, np.repeat(np.arange(len(counts)), counts)))
        return rows[order[firsts]].reshape(*cells.shape, COLUMNS)

    def scores(self, weights: Weights) -> tuple[Array, Array]:
        """The best score in every cell, and its deviation from scene to scene."""
        rows = self.best_rows(np.arange(len(self.row_counts)).reshape(self.shape), weights)
        return rows[..., TERMS] @ weights, abs(rows[..., SPREAD] @ weights)

    def save(self, path: PathLike) -> Path:
        """Write the versioned file."""
        # Indices equal the terms wherever the guard is 1, and bytes of like rank compress well together.
        rows = self.rows.copy()
        rows[:, THRESHOLD], rows[:, INDICES] = np.log2(rows[:, THRESHOLD]), rows[:, INDICES] - rows[:, TERMS]
        row_bytes = np.rint(rows * _STEPS).astype("<i2").view(np.uint8)
        arrays = {"row_counts": self.row_counts.astype(np.uint8), "column_bytes": row_bytes.T.copy()}
        header = {name: getattr(self, name) for name in ("detectors", "blurs", "snrs", "noises", "settings")}
        return save_archive(path, "database", header, arrays)


def load_database(path: PathLike | None = None) -> Database:
    """Read a database file, or the folder that `study` wrote; by default the shipped one."""
    if path is None:
        return _shipped()
    path = Path(path) / "database.npz" if Path(path).is_dir() else Path(path)
    header, arrays = load_archive(path, "database")
    with reading(path, "database"):
        rows = np.ascontiguousarray(arrays["column_bytes"].T).view("<i2") / _STEPS.astype(np.float32)
        rows[:, THRESHOLD] = np.exp2(np.clip(rows[:, THRESHOLD], -120, 120))
        rows[:, INDICES] += rows[:, TERMS]
        database = Database(
            tuple(map(str, header["detectors"])),
            tuple(map(float, header["blurs"])),
            tuple(map(float, header["snrs"])),
            tuple((float(x), float(y)) for x, y in header["noises"]),
            {**header["settings"], "scenes_per_cell": int(header["settings"]["scenes_per_cell"])},
            arrays["row_counts"].astype(np.int64),
            rows,
        )
        _check(database)
    return database


def _check(database: Database) -> None:
    counts = database.row_counts
    if counts.shape != (np.prod(database.shape),) or counts.min() < 1 or counts.sum() != len(database.rows):
        raise ValueError("its rows do not fill its grid")
    axes = (database.blurs, database.snrs)
    numbers = np.array([*axes[0], *axes[1], *np.ravel(database.noises)])
    if (
        not ((numbers >= 0) & (numbers < 1e9)).all()
        or min(database.snrs) <= 0
        or any((np.diff(a) <= 0).any() for a in axes)
    ):
        raise ValueError("its grid is out of order")
    if len(database.noises) > MOST_NOISES or abs(database.rows[:, INDICES]).max() > 1.01:
        raise ValueError("its values are out of range")


@cache
def _shipped() -> Database:
    return load_database(SHIPPED)
