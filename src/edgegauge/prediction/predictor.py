"""Reading the database between its grid points."""

from collections.abc import Mapping
from dataclasses import dataclass
from itertools import combinations

import numpy as np

from edgegauge.core.arrays import Array
from edgegauge.prediction.database import Database, Kind, shipped
from edgegauge.prediction.trials import INDICES, PRECISION, SPREAD, TERMS, THRESHOLD
from edgegauge.quality.weights import INDEX_NAMES, Weights, guard
from edgegauge.scenes.imaging import THESIS_HEIGHT

_NOISE_SLACK_PX = 0.35


@dataclass(frozen=True)
class Expectation:
    """What one detector should score.

    Attributes
    ----------
    name : str
        The detector, as `detect` takes it.
    eqs, spread : float
        The mean score at the threshold, and its deviation from scene to scene.
    threshold : float
        The best threshold, in the detector's own units.
    continuity, smoothness, thinness, localization, detection, noisiness : float
        The mean of each index.
    precision, guard : float
        The mean of P, and the guard that it and the mean detection give.
    """

    name: str
    eqs: float
    spread: float
    threshold: float
    continuity: float
    smoothness: float
    thinness: float
    localization: float
    detection: float
    noisiness: float
    precision: float
    guard: float


@dataclass(frozen=True)
class Conditions:
    """A place in the database's grid, and the edge's height in grey levels of 255."""

    blur: float
    snr: float
    noise: tuple[float, float]
    height: float
    #: The share of each kind of scene, which says how to mix the shipped databases.
    scene: Mapping[Kind, float]
    #: Whether the edges of a "step" are level rather than upright, which exchanges x and y.
    level: bool = False


def expectations(database: Database | None, at: Conditions, weights: Weights, nearest: bool) -> list[Expectation]:
    """Each detector's expectation, best first. With no database, the shipped ones are mixed to suit the scene."""
    mix = [(1.0, database)] if database else [(share, shipped(kind)) for kind, share in at.scene.items() if share]
    rows = np.sum([share * _interpolated(part, at, weights, nearest) for share, part in mix], axis=0)
    _, first = mix[0]
    found = [
        Expectation(
            name,
            float(row[TERMS] @ weights),
            abs(float(row[SPREAD] @ weights)),
            float(f"{np.exp(row[THRESHOLD]) * (at.height / THESIS_HEIGHT) ** power:.4g}"),
            **dict(zip(INDEX_NAMES, row[INDICES].tolist())),
            precision=float(row[PRECISION]),
            guard=float(guard(row[INDICES], row[PRECISION])),
        )
        for name, power, row in zip(first.detectors, first.height_powers, rows)
    ]
    return sorted(found, key=lambda expectation: -expectation.eqs)


def _interpolated(database: Database, at: Conditions, weights: Weights, nearest: bool) -> Array:
    """A row for each detector, with the log of its threshold. Blur is interpolated evenly, and SNR by ratio."""
    axes = [
        _between(np.array(database.blurs), at.blur),
        _between(np.log(database.snrs), np.log(at.snr)),
        _among(np.array(database.noises), _noise_in_grid(database, at)),
    ]
    if nearest:
        axes = [np.eye(len(shares))[shares.argmax()] for shares in axes]
    shares = np.einsum("i,j,k->ijk", *axes).ravel()
    corners = np.flatnonzero(shares > 1e-9)
    cells = np.arange(len(database.detectors))[:, None] * len(shares) + corners
    rows = database.best_rows(cells, weights).astype(float)
    rows[..., THRESHOLD] = np.log(rows[..., THRESHOLD])
    # A deviation has no sign, so those of neighbouring cells must not cancel.
    rows[..., SPREAD] *= np.sign(rows[..., SPREAD] @ weights)[..., None]
    return shares[corners] @ rows


def _noise_in_grid(database: Database, at: Conditions) -> Array:
    """Where edges lie at every angle, x and y are alike, and a grid need hold only one of each mirrored pair."""
    if "step" in database.settings["shapes"]:
        return np.array(at.noise[::-1] if at.level else at.noise)
    return np.array(sorted(at.noise, reverse=True) if all(x >= y for x, y in database.noises) else at.noise)


def outside_grid(database: Database | None, at: Conditions) -> list[str]:
    """A note for each condition that the grid does not reach."""
    database = database or shipped(max(at.scene, key=lambda kind: at.scene[kind]))
    notes = [
        f"{name} {value:.3g} lies outside the database's grid ({grid[0]:.3g} to {grid[-1]:.3g}); its end is used."
        for name, value, grid in (("Blur", at.blur, database.blurs), ("SNR", at.snr, database.snrs))
        if not grid[0] - 1e-9 <= value <= grid[-1] + 1e-9
    ]
    nodes, noise = np.array(database.noises), _noise_in_grid(database, at)
    used = _among(nodes, noise) @ nodes
    if np.hypot(*(used - noise)) > _NOISE_SLACK_PX:
        notes.append(
            f"Noise correlation ({at.noise[0]:.2g}, {at.noise[1]:.2g}) lies outside the database's grid; "
            f"({used[0]:.2g}, {used[1]:.2g}) is used."
        )
    return notes


def _between(grid: Array, value: float) -> Array:
    """Each grid point's share in a linear interpolation."""
    return np.array([np.interp(value, grid, unit) for unit in np.eye(len(grid))])


def _among(nodes: Array, point: Array) -> Array:
    """Each node's share in the tightest triangle round a point, or else in the nearest place on a side."""
    candidates, offsets = [np.eye(len(nodes))], nodes - point
    for size in range(2, min(3, len(nodes)) + 1):
        corners = np.array(list(combinations(range(len(nodes)), size)))
        sides = offsets[corners[:, 1:]] - offsets[corners[:, :1]]
        along = -(offsets[corners[:, :1]] @ np.linalg.pinv(sides))[:, 0]
        shares = np.zeros((len(corners), len(nodes)))
        np.put_along_axis(shares, corners, np.column_stack([1 - along.sum(axis=1), along]), axis=1)
        candidates.append(shares[shares.min(axis=1) > -1e-9].clip(0))
    shares = np.concatenate(candidates)
    return shares[np.argmin(1e4 * np.hypot(*(shares @ offsets).T) + shares @ (offsets**2).sum(axis=1))]
