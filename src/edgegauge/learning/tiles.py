"""What both learned detectors do to a whole picture: set its exposure, and work through it in tiles."""

import math
from collections.abc import Callable

import numpy as np

from edgegauge.core.arrays import Array

TILE_PX = 1536
# Tiles start on multiples of this, so that their pyramids line up with the whole picture's.
_ALIGNMENT = 64
_DIM = 0.2501


def exposed(image: Array) -> Array:
    """The picture; brightened by a power of two if it is so dim that it must be 10- to 14-bit data in 16 bits."""
    brightest = float(image.max())
    return image * np.float32(2 ** min(math.floor(-math.log2(brightest)), 16)) if 0 < brightest <= _DIM else image


def in_tiles(detect: Callable[[Array], Array], image: Array, reach_px: int, tile_px: int = TILE_PX) -> Array:
    """Run a detector that sees no farther than `reach_px`, with memory for one tile at a time."""
    margin = -(-reach_px // _ALIGNMENT) * _ALIGNMENT
    if image.shape[0] * image.shape[1] <= (tile_px + 2 * margin) ** 2 / 2:
        return detect(image)
    strength = np.empty(image.shape[:2], np.float32)
    for top in range(0, image.shape[0], tile_px):
        for left in range(0, image.shape[1], tile_px):
            y, x = max(top - margin, 0), max(left - margin, 0)
            found = detect(np.ascontiguousarray(image[y : top + tile_px + margin, x : left + tile_px + margin]))
            strength[top : top + tile_px, left : left + tile_px] = found[top - y :, left - x :][:tile_px, :tile_px]
    return strength
