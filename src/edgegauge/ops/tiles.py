"""Working through a large picture in overlapping tiles."""

import math
from collections.abc import Callable

import numpy as np

from edgegauge.core.arrays import Array

_CACHE_TILE_PX = 512


def in_cache(detect: Callable[[Array], Array], image: Array, reach_px: float) -> Array:
    """Tiles that fit the processor's cache are faster than a large picture whole, and take far less memory."""
    reach = math.ceil(reach_px) + 4
    return in_tiles(detect, image, reach, max(_CACHE_TILE_PX, 16 * reach))


def in_tiles(detect: Callable[[Array], Array], image: Array, reach_px: int, tile_px: int, alignment: int = 8) -> Array:
    """Run a detector that sees no farther than `reach_px`, with memory for one tile at a time.

    Tiles start on multiples of `alignment`, so that their pyramids line up with the whole picture's.
    """
    margin = -(-reach_px // alignment) * alignment
    if image.shape[0] * image.shape[1] <= (tile_px + 2 * margin) ** 2:
        return detect(image)
    strength = np.empty(image.shape[:2], np.float32)
    height, width = (math.ceil(side / math.ceil(side / tile_px) / alignment) * alignment for side in image.shape[:2])
    for top in range(0, image.shape[0], height):
        for left in range(0, image.shape[1], width):
            y, x = max(top - margin, 0), max(left - margin, 0)
            found = detect(np.ascontiguousarray(image[y : top + height + margin, x : left + width + margin]))
            strength[top : top + height, left : left + width] = found[top - y :, left - x :][:height, :width]
    return strength
