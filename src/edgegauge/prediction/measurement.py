"""What the predictor needs to know about an image, measured from the image itself."""

import math
from dataclasses import dataclass

import cv2
import numpy as np

from edgegauge.core.arrays import Array
from edgegauge.ops.filters import grey_step
from edgegauge.prediction.noise import REACH, Noise, measure_noise
from edgegauge.prediction.profiles import Crests, Steps, find_crests, fit_steps

FITS, NO_EDGE, MISFIT = "fits", "no usable edge", "does not fit the model"
LEAST_SIDE = 16
_SCALES = (1.5, 3.0, 6.0)
_LEAST_POINTS = 10
# At this many deviations of the noise a crest is placed well enough that a coarser scale would add nothing.
_CLEAR = 11
_FITTING_SHARE = 0.6


@dataclass(frozen=True)
class Measurement:
    """An image's noise and, if it has any, its edges."""

    noise: Noise
    steps: Steps | None

    @property
    def status(self) -> str:
        """Whether the image is blurred steps between flat regions, under Gaussian noise."""
        if self.steps is None:
            return NO_EDGE
        return FITS if self.steps.fitting_share >= _FITTING_SHARE else MISFIT


def measure(grey: Array) -> Measurement:
    """Measure a float32 grey picture that is at least `LEAST_SIDE` pixels each way."""
    step = grey_step(grey)
    unclipped = _unclipped(grey)
    noise = measure_noise(grey, unclipped, step)
    crests = _best_crests(grey, noise)
    if crests is None:
        return Measurement(noise, None)
    near_edges = cv2.dilate(crests.sloping.view(np.uint8), np.ones((REACH + 2, REACH + 2), np.uint8))
    noise = measure_noise(grey, (near_edges == 0) & unclipped, step)
    return Measurement(noise, fit_steps(grey, crests, noise))


def _unclipped(grey: Array) -> Array:
    """Where the picture is not burnt out or black, which would pass for freedom from noise."""
    low, high, _, _ = cv2.minMaxLoc(grey)
    clipped = ((grey == low) | (grey == high)).view(np.uint8)
    solid = cv2.erode(clipped, np.ones((3, 3), np.uint8))
    return cv2.dilate(solid, np.ones((2 * REACH + 3, 2 * REACH + 3), np.uint8)) == 0


def _best_crests(grey: Array, noise: Noise) -> Crests | None:
    """The crests at the finest scale that shows them clearly, or else at the one that shows them best."""
    best, clearest = None, 0.0
    for scale in _SCALES:
        # The height that the tallest of this many noise peaks seldom reaches.
        crests = find_crests(grey, noise, scale, math.sqrt(2 * math.log(grey.size / scale**2) + 9))
        if crests.found < max(_LEAST_POINTS, 3 * scale):
            continue
        clarity = float(np.quantile(crests.significance, 0.25))
        if clarity >= _CLEAR:
            return crests
        if clarity > clearest:
            best, clearest = crests, clarity
    return best
