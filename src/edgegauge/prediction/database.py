"""The performance database: for each detector and each blur, SNR and noise, the thresholds worth keeping."""

import math
from dataclasses import dataclass
from functools import cache, cached_property
from pathlib import Path
from typing import Any, Literal, get_args

import numpy as np

from edgegauge.core.arrays import Array
from edgegauge.core.files import PathLike, reading, write_whole
from edgegauge.core.formatting import counted, fixed
from edgegauge.core.results import Result, Table, detail
from edgegauge.core.stored import archive_bytes, load_archive
from edgegauge.prediction.trials import COLUMNS, INDICES, PLATEAU, PRECISION, SPREAD, TERMS, THRESHOLD
from edgegauge.quality.indices import THINNESS
from edgegauge.quality.weights import Weights, WeightsLike, as_weights

MOST_NOISES = 32
# Columns are stored as 16-bit integers, with this many steps to an octave of threshold or to 1.
_STEPS = np.array([48] + [500] * 6 + [100] * 6 + [40] * 6 + [100], np.float32)

#: The kinds of scene that have a shipped database: lone edges at any angle, an upright edge down the middle of a
#: column of pixels, a few edges of two contrasts that meet, and overlapping shapes of mixed contrast.
Kind = Literal["plain", "step", "junction", "clutter"]
SHIPPED: dict[Kind, Path] = {kind: Path(__file__).with_name("shipped") / f"{kind}.npz" for kind in get_args(Kind)}


@dataclass(frozen=True)
class Database(Result):
    """What `study` builds and `predict` reads. Its cells run over (detector, blur, SNR, noise), in that order.

    Attributes
    ----------
    detectors : tuple of str
        The detectors' names.
    blurs, snrs : tuple of float
        The grid's blurs, as Gaussian sigmas in pixels, and its ratios of edge height to noise.
    noises : tuple of (float, float)
        The sigmas along x and y of each kind of noise.
    height_powers : tuple of int
        For each detector, the power of the edge's height that its thresholds go by: 1 for a gradient, 0 for a network.
    settings : dict
        The scenes and the score's options. `score_version` is 1 for scores with the guard of release 0.1, else 2.
    images : int
        How many images each detector was scored on.
    row_counts, rows : array
        How many thresholds each cell keeps, and a row of figures for each, cell after cell.
    filters : dict
        For each classic detector, the weights of the linear filter that it applies across an upright edge.

    Examples
    --------
    >>> load_database().scores()[0].shape == load_database().shape
    True
    """

    detectors: tuple[str, ...]
    blurs: tuple[float, ...]
    snrs: tuple[float, ...]
    noises: tuple[tuple[float, float], ...]
    height_powers: tuple[int, ...]
    settings: dict[str, Any]
    row_counts: Array = detail()
    rows: Array = detail()
    filters: dict[str, list[float]] = detail(default_factory=dict)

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

    def scores(self, weights: WeightsLike = None) -> tuple[Array, Array]:
        """The best score in every cell, and its deviation from scene to scene."""
        chosen = as_weights(weights)
        rows = self.best_rows(np.arange(len(self.row_counts)).reshape(self.shape), chosen)
        return rows[..., TERMS] @ chosen, abs(rows[..., SPREAD] @ chosen)

    def standings(self, weights: WeightsLike = None) -> list[tuple[str, float, float]]:
        """Each detector's name, mean score and share of the cells won, best first. A tie goes to the higher mean."""
        scores = self.scores(weights)[0].reshape(len(self.detectors), -1)
        order = np.argsort(-scores.mean(axis=1), kind="stable")
        wins = np.bincount(scores[order].argmax(axis=0), minlength=len(order)) / scores.shape[1]
        return [(self.detectors[at], float(scores[at].mean()), float(won)) for at, won in zip(order, wins)]

    def headline(self) -> str:
        name, mean, _ = self.standings()[0]
        studied = f"{counted(len(self.detectors), 'detector')} on {counted(self.images, 'test image')}"
        return f"{studied}; {name} is best, with a mean EQS of {fixed(mean)}"

    def summary_table(self) -> Table:
        return Table(["detector", "mean EQS", "share of cells won"], self.standings())

    def save(self, path: PathLike) -> Path:
        """Write the versioned file."""
        return write_whole(path, self.to_bytes(), durable=True)

    def to_bytes(self) -> bytes:
        """The content of the versioned file."""
        # Indices equal the terms wherever the guard is 1, and bytes of like rank compress well together.
        rows = self.rows.copy()
        rows[:, THRESHOLD], rows[:, INDICES] = np.log2(rows[:, THRESHOLD]), rows[:, INDICES] - rows[:, TERMS]
        row_bytes = np.rint(rows * _STEPS).astype("<i2").view(np.uint8)
        arrays = {"row_counts": self.row_counts.astype(np.uint8), "column_bytes": row_bytes.T.copy()}
        names = ("detectors", "blurs", "snrs", "noises", "height_powers", "settings", "filters")
        return archive_bytes("database", {name: getattr(self, name) for name in names}, arrays)


def load_database(path: PathLike | None = None) -> Database:
    """Read a performance database.

    Parameters
    ----------
    path : str or Path, optional
        A database file, or the folder that `study` wrote. By default, the shipped database of plain scenes.

    Returns
    -------
    Database
        To pass to `predict`.

    Examples
    --------
    >>> "canny" in load_database().detectors
    True
    """
    if path is None:
        return shipped("plain")
    path = Path(path) / "database.npz" if Path(path).is_dir() else Path(path)
    header, arrays = load_archive(path, "database")
    with reading(path, "database"):
        rows = _unpacked(arrays["column_bytes"])
        if header["format_version"] == 1:
            header, rows = _from_version_1(header, rows)
        settings = header["settings"]
        # JSON has no infinity.
        reach_px = math.inf if settings["reach_px"] is None else float(settings["reach_px"])
        checked = {"scenes_per_cell": int(settings["scenes_per_cell"]), "shapes": list(map(str, settings["shapes"]))}
        database = Database(
            tuple(map(str, header["detectors"])),
            tuple(map(float, header["blurs"])),
            tuple(map(float, header["snrs"])),
            tuple((float(x), float(y)) for x, y in header["noises"]),
            tuple(map(int, header["height_powers"])),
            {**settings, **checked, "reach_px": reach_px},
            arrays["row_counts"].astype(np.int64),
            rows,
            {str(name): list(map(float, taps)) for name, taps in header["filters"].items()},
        )
        _check(database)
    return database


def _unpacked(column_bytes: Array) -> Array:
    whole = np.ascontiguousarray(column_bytes.T).view("<i2")
    rows = whole / _STEPS[: whole.shape[1]]
    rows[:, THRESHOLD] = np.exp2(np.clip(rows[:, THRESHOLD], -120, 120))
    rows[:, INDICES] += rows[:, TERMS]
    return rows


def _from_version_1(header: dict[str, Any], rows: Array) -> tuple[dict[str, Any], Array]:
    """Version 1 has no P, which is taken as 2 T. Its scores stay as they were measured, with no reach."""
    settings = {**header["settings"], "reach_px": None, "score_version": 1}
    header = {**header, "settings": settings, "height_powers": [1] * len(header["detectors"]), "filters": {}}
    return header, np.column_stack([rows, np.minimum(2 * rows[:, INDICES][:, THINNESS], 1)])


def _check(database: Database) -> None:
    counts = database.row_counts
    if counts.shape != (np.prod(database.shape),) or counts.min() < 1 or counts.sum() != len(database.rows):
        raise ValueError("its rows do not fill its grid")
    if database.rows.shape[1] != COLUMNS or len(database.height_powers) != len(database.detectors):
        raise ValueError("some of its figures are missing")
    axes = (database.blurs, database.snrs)
    numbers = np.array([*axes[0], *axes[1], *np.ravel(database.noises)])
    if (
        not ((numbers >= 0) & (numbers < 1e9)).all()
        or min(database.snrs) <= 0
        or any((np.diff(a) <= 0).any() for a in axes)
    ):
        raise ValueError("its grid is out of order")
    largest = max(abs(database.rows[:, columns]).max() for columns in (INDICES, PRECISION))
    if len(database.noises) > MOST_NOISES or largest > 1.01 or not set(database.height_powers) <= set(range(9)):
        raise ValueError("its values are out of range")


@cache
def shipped(kind: Kind) -> Database:
    """One of the package's own databases, read once."""
    return load_database(SHIPPED[kind])
