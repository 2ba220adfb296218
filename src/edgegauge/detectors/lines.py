"""The ridge detector: centre lines of cracks, vessels and membranes, from the Hessian at several scales.

Across a dark line the picture curves upward. The strength is that curvature, the Hessian's greater eigenvalue,
times sigma squared, at the scale where it is greatest. A bright line is a dark one in the negative.
"""

import math
from functools import partial

import cv2
import numpy as np

from edgegauge.core.arrays import Array
from edgegauge.core.errors import require_choice, require_number
from edgegauge.detectors.scale import FLOOR, MAX_SIGMA, STEP_STRENGTH, cut_off, without_floor
from edgegauge.detectors.settings import Range, Ranges, tunable
from edgegauge.ops.filters import blurred, luminance
from edgegauge.ops.hysteresis import hysteresis_strength
from edgegauge.ops.ridges import raise_to_eigenvalue, ridges
from edgegauge.ops.tiles import in_cache

POLARITIES = ("dark", "bright")
_SIGMA, _SCALES, _RATIO = 2.0, 3, 0.5
_SCALE_STEP = math.sqrt(2)
# A bar of half-width sigma gives the most: twice the Gaussian's slope at one sigma.
_GAIN = STEP_STRENGTH / (2 * math.exp(-0.5) / math.sqrt(2 * math.pi))
_RANGES: Ranges = {"sigma": Range(0.7, 8, log=True), "scales": (1, 2, 3, 5), "ratio": Range(0.2, 1)}
_SAME, _FIRST, _SECOND = np.array([[0, 1, 0], [-0.5, 0, 0.5], [1, -2, 1]], np.float32)


@tunable(polarity=POLARITIES, **_RANGES)
def ridge(
    image: Array, *, polarity: str = "dark", sigma: float = _SIGMA, scales: int = _SCALES, ratio: float = _RATIO
) -> Array:
    """Thin centre lines, sought at `scales` scales from `sigma` upward, each 1.41 times the last.

    A scale suits lines of twice its width. With a `ratio` under 1, the crests go through Canny's hysteresis.
    """
    require_choice("polarity", polarity, POLARITIES)
    require_number("sigma", sigma, 0.5, MAX_SIGMA)
    require_number("scales", scales, 1, 8)
    require_number("ratio", ratio, 0.01, 1)
    sigmas = _sigmas(sigma, scales)
    crest = in_cache(lambda tile: ridges(*_curvature(tile, polarity, sigmas)), luminance(image), 4 * sigmas[-1])
    return hysteresis_strength(crest, ratio)


def ridge_strength(image: Array, *, polarity: str, sigma: float, scales: int) -> Array:
    """The strength at every pixel, before suppression."""
    sigmas = _sigmas(sigma, scales)
    return in_cache(lambda tile: _curvature(tile, polarity, sigmas)[0], luminance(image), 4 * sigmas[-1])


@tunable(**_RANGES)
def ridge_of(
    polarity: str, image: Array, *, sigma: float = _SIGMA, scales: int = _SCALES, ratio: float = _RATIO
) -> Array:
    """`ridge` for a name that fixes the polarity, which is then no setting."""
    return ridge(image, polarity=polarity, sigma=sigma, scales=scales, ratio=ratio)


def _sigmas(sigma: float, scales: int) -> list[float]:
    return [sigma * _SCALE_STEP**step for step in range(scales)]


def _curvature(grey: Array, polarity: str, sigmas: list[float]) -> tuple[Array, Array, Array]:
    """The greatest scaled curvature over the scales, and the direction across the line there."""
    strength, normal_x, normal_y = np.zeros((3, *grey.shape), np.float32)
    for sigma in sigmas:
        derivative = partial(cv2.sepFilter2D, blurred(grey, sigma), -1)
        gain = np.float32(_GAIN * sigma**2 * (1 if polarity == "dark" else -1))
        xx, xy, yy = (derivative(x, gain * y) for x, y in ((_SECOND, _SAME), (_FIRST, _FIRST), (_SAME, _SECOND)))
        raise_to_eigenvalue(xx, xy, yy, strength, normal_x, normal_y)
    return cut_off(without_floor(strength, FLOOR * max(sigmas[-1], 1) ** 2)), normal_x, normal_y
