"""Detectors of steps: gradients, zero crossings, Canny's and Nitzberg's.

Each is scaled so that a sharp upright step from black to white has strength 0.5, and is cut off at 1.
"""

import math
from collections.abc import Callable
from functools import lru_cache, reduce
from typing import Any

import cv2
import numpy as np

from edgegauge.core.arrays import Array
from edgegauge.core.errors import require_choice, require_number
from edgegauge.detectors.facet import facet_crossings
from edgegauge.detectors.scale import FLOOR, MAX_SIGMA, STEP_STRENGTH, cut_off, without_floor
from edgegauge.detectors.settings import Range, tunable
from edgegauge.ops.filters import blurred, central_differences, luminance
from edgegauge.ops.hysteresis import hysteresis_strength
from edgegauge.ops.ridges import greater_eigenpair, length, ridges, strongest_gradient, zero_crossings
from edgegauge.ops.tiles import in_cache

_SMOOTHING_TAPS = {"sobel": (1, 2, 1), "prewitt": (1, 1, 1), "scharr": (3, 10, 3)}
_BOTH = (False, True)


@tunable(sigma=Range(0, 4), colour=_BOTH)
def gradient(mask: str, absolute: bool, image: Array, *, sigma: float = 0.0, colour: bool = False) -> Array:
    """The root of squares, or the sum of absolute values, of a pair of small masks."""
    require_number("sigma", sigma, 0, MAX_SIGMA)
    gain = _gain(_gradient, mask, absolute, sigma)
    return _on_bands(image, colour, 4 * sigma, lambda band: _gradient(band, gain, mask, absolute, sigma))


@tunable(sigma=Range(0.8, 6, log=True), colour=_BOTH)
def difference_of_gaussians(image: Array, *, sigma: float = 1.4, colour: bool = False) -> Array:
    """The slope at the zero crossings of G(sigma) - G(1.6 sigma)."""
    require_number("sigma", sigma, 0.3, MAX_SIGMA)
    return _on_bands(image, colour, 6.4 * sigma, lambda band: _dog(band, _gain(_dog, sigma), sigma))


@tunable(sigma=Range(0.8, 6, log=True), colour=_BOTH)
def laplacian_of_gaussian(image: Array, *, sigma: float = 2.0, colour: bool = False) -> Array:
    """The slope at the zero crossings of the smoothed five-point Laplacian."""
    require_number("sigma", sigma, 0, MAX_SIGMA)
    return _on_bands(image, colour, 4 * sigma, lambda band: _log(band, _gain(_log, sigma), sigma))


@tunable(size=(5, 7, 9, 11, 15, 19), strength=("slope", "gradient"), colour=_BOTH)
def haralick(image: Array, *, size: int = 7, strength: str = "slope", colour: bool = False) -> Array:
    """Zero crossings of the second directional derivative of a cubic fitted in a window."""
    require_number("size", size, 5, 101)
    require_choice("size modulo 2", size % 2, [1])
    require_choice("strength", strength, ["slope", "gradient"])
    gain = _gain(_haralick, size, strength)
    return _on_bands(image, colour, size / 2, lambda band: _haralick(band, gain, size, strength))


@tunable(sigma=Range(0.6, 6, log=True), ratio=Range(0.2, 1), colour=_BOTH)
def canny(
    image: Array,
    *,
    sigma: float = 1.4,
    ratio: float = 0.5,
    colour: bool = True,
    track: float = 0.0,
    floor: float | None = None,
) -> Array:
    """Each pixel's strength is the highest high threshold that keeps it, with low = `ratio` x high.

    With `track`, edges are detected at that coarser scale, and followed through its halvings down to `sigma`.
    Strengths below `floor` may be left out, which saves most of the hysteresis.
    """
    require_number("sigma", sigma, 0, MAX_SIGMA)
    require_number("ratio", ratio, 0.01, 1)
    require_number("track", track, 0, MAX_SIGMA)
    image, scale = image if colour else luminance(image), max(track, sigma)
    crest = _crest(image, scale)
    if floor:
        cv2.threshold(crest, 0.999 * min(floor, 2) * ratio, 0, cv2.THRESH_TOZERO, dst=crest)
    strength = hysteresis_strength(crest, ratio)
    while scale > sigma:
        band = cv2.dilate(strength, cv2.getStructuringElement(cv2.MORPH_ELLIPSE, (2 * math.ceil(scale) + 1,) * 2))
        scale = scale / 2 if scale / 2 > max(1.25 * sigma, 0.5) else sigma
        # A finer ridge takes the strength of the band that it lies in, if it passes the low threshold itself.
        strength = np.minimum(band, _crest(image, scale) / np.float32(ratio))
    return cut_off(strength)


@tunable(sigma=Range(0.6, 6, log=True), ratio=Range(0.2, 1), colour=_BOTH)
def nitzberg(image: Array, *, sigma: float = 1.0, ratio: float = 1.0, colour: bool = True) -> Array:
    """The crests of the root of N1, the greater eigenvalue of the gradient's smoothed outer product.

    With a `ratio` under 1, they go through Canny's hysteresis.
    """
    require_number("sigma", sigma, 0, MAX_SIGMA)
    require_number("ratio", ratio, 0.01, 1)
    gain = _gain(_root_of_n1, sigma)
    crest = in_cache(
        lambda tile: without_floor(ridges(*_outer_product(tile, gain, sigma))),
        image if colour else luminance(image),
        8 * sigma + 4,
    )
    return cut_off(hysteresis_strength(crest, ratio))


def nitzberg_strength(image: Array, *, sigma: float, colour: bool) -> Array:
    """The root of N1 at every pixel."""
    gain = _gain(_root_of_n1, sigma)
    return in_cache(
        lambda tile: cut_off(_root_of_n1(tile, gain, sigma)), image if colour else luminance(image), 8 * sigma + 4
    )


def slope(image: Array, *, sigma: float, colour: bool = True) -> Array:
    """The gradient's magnitude, along whose crests Canny and the zero crossings mark edges."""
    return gradient("sobel", False, image, sigma=sigma, colour=colour)


def slope_in_window(image: Array, *, size: int, colour: bool) -> Array:
    """The slope at about the scale of a cubic that is fitted in a window."""
    return slope(image, sigma=size / 6, colour=colour)


def _outer_product(image: Array, gain: float, sigma: float) -> tuple[Array, Array, Array]:
    """The root of N1, and its eigenvector. In colour, the channels' products are averaged."""
    along_x, along_y = central_differences(blurred(image, sigma))
    products = (along_x * along_x, along_x * along_y, along_y * along_y)
    if image.ndim == 3:
        products = tuple(cv2.transform(product, np.full((1, 3), 1 / 3)) for product in products)
    n1, normal_x, normal_y = greater_eigenpair(*(blurred(product, sigma or 1.0) for product in products))
    return np.sqrt(n1, out=n1) * np.float32(gain), normal_x, normal_y


def _root_of_n1(image: Array, gain: float, sigma: float) -> Array:
    return without_floor(_outer_product(image, gain, sigma)[0])


def _gradient(grey: Array, gain: float, mask: str, absolute: bool, sigma: float) -> Array:
    smooth = blurred(grey, sigma)
    if mask == "roberts":
        first, second = (
            cv2.filter2D(smooth, -1, gain * np.array(taps, np.float32), anchor=(0, 0), borderType=cv2.BORDER_REPLICATE)
            for taps in ([[1, 0], [0, -1]], [[0, 1], [-1, 0]])
        )
    else:
        first, second = _masked_differences(smooth, gain, mask)
    if absolute:
        magnitude = np.add(np.abs(first, out=first), np.abs(second, out=second), out=first)
    else:
        magnitude = length(first, second)
    return without_floor(magnitude)


def _masked_differences(image: Array, gain: float, mask: str) -> tuple[Array, Array]:
    difference, smoothing = (np.array([-1, 0, 1], np.float32), gain * np.array(_SMOOTHING_TAPS[mask], np.float32))
    return cv2.sepFilter2D(image, -1, difference, smoothing), cv2.sepFilter2D(image, -1, smoothing, difference)


def _dog(grey: Array, gain: float, sigma: float) -> Array:
    return zero_crossings(blurred(grey, sigma) - blurred(grey, 1.6 * sigma), gain, _crossing_floor(gain))


def _log(grey: Array, gain: float, sigma: float) -> Array:
    return zero_crossings(cv2.Laplacian(blurred(grey, sigma), -1), gain, _crossing_floor(gain))


def _haralick(grey: Array, gain: float, size: int, strength: str) -> Array:
    return without_floor(facet_crossings(grey, size, gain, by_gradient=strength == "gradient"))


def _gradient_crest(image: Array, gain: float, sigma: float) -> Array:
    magnitude, along_x, along_y = strongest_gradient(*_masked_differences(blurred(image, sigma), gain, "sobel"))
    return without_floor(ridges(magnitude, along_x, along_y))


@lru_cache(maxsize=1024)
def _gain(response: Callable[..., Array], *settings: Any) -> float:
    """The factor that gives a black-to-white step its stated strength."""
    step = np.repeat(np.array([[0, 1]] * 2, np.float32), 8 * MAX_SIGMA, axis=1)
    return STEP_STRENGTH / float(response(step, 1.0, *settings).max())


def _crossing_floor(gain: float) -> float:
    return FLOOR * gain / 4


def _on_bands(image: Array, colour: bool, reach_px: float, detect: Callable[[Array], Array]) -> Array:
    """Run on luminance or, with `colour`, on each channel, keeping the strongest response."""

    def on_tile(tile: Array) -> Array:
        bands = cv2.split(tile) if colour and tile.ndim == 3 else [luminance(tile)]
        return cut_off(reduce(np.maximum, map(detect, bands)))

    return in_cache(on_tile, image, reach_px)


def _crest(image: Array, sigma: float) -> Array:
    return in_cache(lambda tile: _gradient_crest(tile, _gain(_gradient_crest, sigma), sigma), image, 4 * sigma)
