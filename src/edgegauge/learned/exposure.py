"""Bringing a dim picture to the range that histogram and boosted models are trained on."""

import math

import numpy as np

from edgegauge.core.arrays import Array

_DIM = 0.2501


def exposed(image: Array) -> Array:
    """The picture; brightened by a power of two if it is dim and finely graded, as 10- to 14-bit data in 16 bits is.

    A dark 8-bit picture is left alone: brightening it would turn its noise into edges.
    """
    brightest = float(image.max())
    if not 0 < brightest <= _DIM:
        return image
    levels = 255 * image[::4, ::4]
    if abs(levels - np.rint(levels)).max() < 1e-3:
        return image
    return image * np.float32(2 ** min(math.floor(-math.log2(brightest)), 16))
