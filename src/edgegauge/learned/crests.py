"""Thinning a network's probabilities to their crests."""

import cv2
import numpy as np

from edgegauge.core.arrays import Array
from edgegauge.core.errors import require_number
from edgegauge.ops.filters import blurred
from edgegauge.ops.hysteresis import hysteresis_strength
from edgegauge.ops.ridges import length, ridges
from edgegauge.ops.tiles import in_cache

#: Less likely crests are dropped: a network's answer is never exactly zero, and its ripples are no edges.
FLOOR = 0.01
_NORMAL_SIGMA = 1.2


def crests(probability: Array, *, ratio: float = 1.0) -> Array:
    """The map with all but its crests set to zero. A `ratio` under 1 adds hysteresis."""
    require_number("ratio", ratio, 0.01, 1)
    return hysteresis_strength(in_cache(_crests, probability, 4 * _NORMAL_SIGMA + 2), ratio)


def _crests(probability: Array) -> Array:
    """A crest's normal is the way in which the map bends down most: the Hessian's first eigenvector."""
    smooth = blurred(probability, _NORMAL_SIGMA)
    twist, uneven = cv2.Sobel(smooth, -1, 1, 1), (cv2.Sobel(smooth, -1, 0, 2) - cv2.Sobel(smooth, -1, 2, 0)) / 2
    # The eigenvector has two forms. Each vanishes at one angle, so take the longer.
    longer, is_upright = -length(uneven, twist) - abs(uneven), uneven > 0
    found = ridges(probability, np.where(is_upright, longer, twist), np.where(is_upright, twist, longer))
    found *= found >= FLOOR
    return found
