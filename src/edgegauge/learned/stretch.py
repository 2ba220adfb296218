"""Bringing a picture of any bit depth, offset and gain to the range that the networks are trained on."""

import math
from typing import NamedTuple

import cv2
import numpy as np

from edgegauge.core.arrays import Array

PERCENTILES = (0.1, 99.9)
#: How far a stretched value may lie from zero. The percentiles lie at a half, so a small bright object keeps its place.
LIMIT = 2.0
_SAMPLES = 60_000
_STRIP_PX = 512


class Stretch(NamedTuple):
    """The level that becomes zero, and the difference of levels that becomes one."""

    middle: float
    span: float

    @classmethod
    def of(cls, image: Array) -> "Stretch":
        """Measure a whole picture, so that all its tiles are treated alike.

        The span is that of the percentiles, unless an object too small to move them is far brighter or darker. A
        median filter tells such an object from a hot pixel.
        """
        step = math.ceil(math.sqrt(image.size / _SAMPLES)) | 1
        low, high = np.percentile(image[::step, ::step], PERCENTILES).tolist()
        strips = (cv2.medianBlur(image[top : top + _STRIP_PX], 3) for top in range(0, len(image), _STRIP_PX))
        extremes = np.array([(strip.min(), strip.max()) for strip in strips])
        span = max(high - low, float(np.ptp(extremes)) / LIMIT) or float(np.ptp(image)) or 1.0
        return cls((low + high) / 2, span)

    def __call__(self, image: Array) -> Array:
        """Any part of that picture as a network's input, of shape (3, height, width)."""
        planes = np.empty((3, *image.shape[:2]), np.float32)
        np.subtract(image.transpose(2, 0, 1) if image.ndim == 3 else image, np.float32(self.middle), out=planes)
        planes /= np.float32(self.span)
        return np.clip(planes, -LIMIT, LIMIT, out=planes)
