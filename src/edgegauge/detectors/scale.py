"""The fixed scale of the classic detectors' strengths."""

import cv2

from edgegauge.core.arrays import Array

#: The strength of a sharp upright step, or of a line of the best width, in black and white.
STEP_STRENGTH = 0.5
MAX_SIGMA = 50
#: Below this a response is rounding error of a flat region, not an edge.
FLOOR = 1e-6


def without_floor(strength: Array, floor: float = FLOOR) -> Array:
    """Zero the rounding error, in place."""
    return cv2.threshold(strength, floor, 0, cv2.THRESH_TOZERO, dst=strength)[1]


def cut_off(strength: Array) -> Array:
    """Hold strengths to 1, in place."""
    return cv2.threshold(strength, 1, 1, cv2.THRESH_TRUNC, dst=strength)[1]
