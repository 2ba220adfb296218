"""The marks on the score's scale: maps that never look at the image, and people."""

from collections.abc import Sequence
from functools import cache

import cv2
import numpy as np

from edgegauge.core.arrays import Array
from edgegauge.quality.settings import ScoreSettings
from edgegauge.quality.sweep import sweep_map
from edgegauge.quality.truth import PreparedTruth

#: A winner must lead chance by this much to be worth having.
CLEAR_OF_CHANCE = 0.15
_SIDE = 512
#: A blind map's level says how coarse a pattern the pixel belongs to, so each threshold gives another spacing.
_SPACINGS_PX = (4, 8, 16, 32, 64, 128)
_LEVELS = np.arange(1.0, len(_SPACINGS_PX) + 1)


def blind_maps(shape: tuple[int, ...]) -> list[Array]:
    """Grids, random nets and noise of any size, as strength maps. They are the same at every call."""
    repeats = [-(-side // _SIDE) for side in shape]
    return [np.ascontiguousarray(np.tile(tile, repeats)[: shape[0], : shape[1]]) for tile in _blind_tiles()]


def blind_scores(
    truths: Sequence[PreparedTruth | None], shape: tuple[int, ...], settings: ScoreSettings, ignored: Array | None
) -> Array:
    """One image's score for each blind map at each spacing. Chance is the best of their means over the images."""
    return np.concatenate([sweep_map(blind, truths, _LEVELS, settings, ignored).eqs for blind in blind_maps(shape)])


def people_score(
    masks: Sequence[Array], truths: Sequence[PreparedTruth | None], settings: ScoreSettings, ignored: Array | None
) -> float | None:
    """The mean score of each annotator of one image against the others; None with only one."""
    if len(masks) < 2:
        return None
    others = ([*truths[:own], *truths[own + 1 :]] for own in range(len(masks)))
    curves = (
        sweep_map(mask.astype(np.float32), rest, np.ones(1), settings, ignored) for mask, rest in zip(masks, others)
    )
    return float(np.mean([curve.eqs[0] for curve in curves]))


@cache
def _blind_tiles() -> Array:
    random, tiles = np.random.default_rng(0), np.zeros((3, _SIDE, _SIDE), np.float32)
    grid, net, noise = tiles
    chances = random.random((_SIDE, _SIDE))
    for level, spacing in zip(_LEVELS, _SPACINGS_PX):
        grid[3::spacing] = grid[:, 3::spacing] = level
        away_from_seeds = (random.random((_SIDE, _SIDE)) > 1 / spacing**2).view(np.uint8)
        cells = cv2.distanceTransformWithLabels(away_from_seeds, cv2.DIST_L2, 5)[1]
        net[(cells != np.roll(cells, 1, 0)) | (cells != np.roll(cells, 1, 1))] = level
        noise[chances < 2 / spacing] = level
    return tiles
