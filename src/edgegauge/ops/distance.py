"""The Euclidean distance transform."""

import cv2
import numpy as np

from edgegauge.core.arrays import Array


def distance_to(mask: Array) -> Array:
    """Each pixel's exact distance to the nearest marked one; infinite if there is none."""
    if not mask.any():
        return np.full(mask.shape, np.inf, np.float32)
    return cv2.distanceTransform((~mask).view(np.uint8), cv2.DIST_L2, cv2.DIST_MASK_PRECISE)
