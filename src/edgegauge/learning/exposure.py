"""Bringing a dim picture to the range that learned detectors are trained on."""

import math

import numpy as np

from edgegauge.core.arrays import Array

_DIM = 0.2501


def exposed(image: Array) -> Array:
    """The picture; brightened by a power of two if it is so dim that it must be 10- to 14-bit data in 16 bits."""
    brightest = float(image.max())
    return image * np.float32(2 ** min(math.floor(-math.log2(brightest)), 16)) if 0 < brightest <= _DIM else image
