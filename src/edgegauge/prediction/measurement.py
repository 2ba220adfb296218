"""What the predictor needs to know about an image, measured from the image itself."""

import math
from dataclasses import dataclass
from typing import Final, Literal

import cv2
import numpy as np

from edgegauge.core.arrays import Array
from edgegauge.ops.filters import central_differences, grey_step
from edgegauge.ops.ridges import length
from edgegauge.prediction.database import Kind
from edgegauge.prediction.noise import REACH, WIDEST_SIGMA, Noise, measure_noise, unevenness
from edgegauge.prediction.predictor import Conditions
from edgegauge.prediction.profiles import Crests, Steps, find_crests, fit_steps, is_mottled

Status = Literal["given", "fits", "does not fit the model", "no usable edge"]
FITS: Final = "fits"
NO_EDGE: Final = "no usable edge"
MISFIT: Final = "does not fit the model"
LEAST_SIDE = 16
_SCALES = (1.5, 3.0, 6.0)
_LEAST_POINTS = 10
_WINDOW_PX, _SHRINKING = 2048, 4
# At this many deviations of the noise a crest is placed well enough that a coarser scale would add nothing.
_CLEAR = 11
_FITTING_SHARE = 0.5
_LEAST_PLATEAU = 0.9
_MOST_UNEVENNESS = 1.7


@dataclass(frozen=True)
class Measurement:
    """An image's noise and, if it has any, its edges."""

    noise: Noise
    steps: Steps | None
    #: The share of the pixels that lie on an edge.
    density: float = 0.0
    #: What is wrong with the edges as plain steps under noise, or nothing.
    misfit: str = ""

    @property
    def status(self) -> Status:
        """Whether the image is blurred steps between flat regions, under Gaussian noise."""
        if self.steps is None:
            return NO_EDGE
        return MISFIT if self.misfit else FITS

    @property
    def conditions(self) -> Conditions:
        """Where an image that has edges lies among the databases."""
        steps, noise = self.steps, self.noise
        assert steps is not None
        contrasts = steps.tall_height / steps.height
        mixed = _between(contrasts, 1.1, 1.85)
        crowded = max(_between(self.density, 0.023, 0.03), _between(contrasts, 2.2, 3.2))
        clutter, junction = crowded * max(mixed, 0.3), mixed * (1 - crowded)
        step = (1 - clutter - junction) * _between(steps.centred, 0.1, 0.3)
        shares: dict[Kind, float] = {"step": step, "junction": junction, "clutter": clutter}
        scene: dict[Kind, float] = {"plain": max(1 - sum(shares.values()), 0.0), **shares}
        snr, sigmas = steps.height / noise.deviation, (noise.sigma_x, noise.sigma_y)
        return Conditions(steps.blur, snr, sigmas, 255 * steps.height, scene, steps.level)


def _between(value: float, low: float, high: float) -> float:
    """0 up to `low`, rising to 1 at `high`."""
    return min(max((value - low) / (high - low), 0.0), 1.0)


def measure(grey: Array) -> Measurement:
    """Measure a float32 grey picture that is at least `LEAST_SIDE` pixels each way."""
    grey = _busiest_part(grey)
    step = min(grey_step(grey), 1 / 255)
    unclipped = _unclipped(grey)
    noise = measure_noise(grey, unclipped, step)
    crests = _best_crests(grey, noise)
    if crests is None:
        return Measurement(noise, None)
    near_edges = cv2.dilate(crests.sloping.view(np.uint8), np.ones((REACH + 2, REACH + 2), np.uint8))
    noise = measure_noise(grey, (near_edges == 0) & unclipped, step)
    steps = fit_steps(grey, crests, noise)
    return Measurement(noise, steps, crests.found / grey.size, _misfit(grey, unclipped, step, noise, steps))


def _misfit(grey: Array, unclipped: Array, step: float, noise: Noise, steps: Steps) -> str:
    if steps.fitting_share < _FITTING_SHARE:
        return f"only {steps.fitting_share:.0%} of its edge points look like one blurred step"
    if steps.height < 2 * step:
        return "its commonest edges are under two grey levels high"
    if steps.plateau < _LEAST_PLATEAU:
        return "the grey falls back beside its edges, as it does across lines, spots and texture"
    if (times := unevenness(grey, unclipped, step)) > _MOST_UNEVENNESS:
        return f"its grain is {times:.1f} times as strong in some parts as in others, as texture is"
    if min(noise.sigma_x, noise.sigma_y) >= WIDEST_SIGMA or is_mottled(grey, noise, steps):
        return "its regions vary too smoothly for that to be noise"
    return ""


def _busiest_part(grey: Array) -> Array:
    """A small picture whole; of a large one, the window with the most edge in it, which bounds time and memory."""
    if grey.size <= _WINDOW_PX**2:
        return grey
    height = min(len(grey), max(_WINDOW_PX, _WINDOW_PX**2 // grey.shape[1]))
    width = _WINDOW_PX**2 // height
    small = cv2.resize(grey, None, fx=1 / _SHRINKING, fy=1 / _SHRINKING, interpolation=cv2.INTER_AREA)
    # The fourth power lets one small part outweigh a window full of noise.
    sums = cv2.integral(length(*central_differences(small)).astype(float) ** 4)
    down, across = height // _SHRINKING, width // _SHRINKING
    totals = sums[down:, across:] - sums[:-down, across:] - sums[down:, :-across] + sums[:-down, :-across]
    top, left = (_SHRINKING * int(place) for place in np.unravel_index(totals.argmax(), totals.shape))
    return np.ascontiguousarray(grey[top : top + height, left : left + width])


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
