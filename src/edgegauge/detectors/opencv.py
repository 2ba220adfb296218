"""`cv2.Canny` itself, for people who will ship OpenCV."""

import math

import cv2
import numpy as np

from edgegauge.core.arrays import Array
from edgegauge.core.errors import require_number
from edgegauge.detectors.settings import OwnSearch, Range, Setting
from edgegauge.ops.filters import grey_step

# Counts of 13 bits or fewer, in a 16-bit file.
_NARROW_SPAN = 0.13
# With fewer levels than this a picture is a drawing, and the gap between them is no step of a camera.
_LEAST_LEVELS = 16


def opencv_canny(image: Array, *, sigma: float = 1.4, low: float = 50.0, high: float = 100.0, l2: bool = True) -> Array:
    """The binary map that `opencv_lines` gives on an 8-bit file."""
    for name, value, most in (("sigma", sigma, 50), ("low", low, 1e5), ("high", high, 1e5)):
        require_number(name, value, 0, most)
    pixels = _eight_bits(image)
    pixels = cv2.cvtColor(pixels, cv2.COLOR_RGB2BGR) if pixels.ndim == 3 else pixels
    smooth = cv2.GaussianBlur(pixels, (0, 0), sigma) if sigma else pixels
    return cv2.Canny(smooth, low, high, L2gradient=l2) > 0


def _eight_bits(image: Array) -> Array:
    """The picture on 256 levels. Raw counts, which would come out black, are spread over them first.

    A level is never finer than the counts' own step, so their noise is not blown up.
    """
    pixels = _scaled_to_bytes(image, 255, 0)
    if cv2.norm(pixels[::4].astype(np.float32), 255 * image[::4], cv2.NORM_INF) < 1e-3:
        return pixels
    # The median leaves out hot and dead pixels, but not a small object.
    low, high, _, _ = cv2.minMaxLoc(cv2.medianBlur(image, 3).reshape(len(image), -1))
    span = high - low
    if span > _NARROW_SPAN and low > -span / 10 and high < 1 + span / 10:
        return pixels
    step = grey_step(image)
    gain = 1 / max(span / 255, step if span >= _LEAST_LEVELS * step else 0, 1e-9)
    return _scaled_to_bytes(image, gain, round(127.5 - gain * span / 2) - gain * low)


def _scaled_to_bytes(image: Array, gain: float, offset: float) -> Array:
    return cv2.addWeighted(image, gain, image, 0, offset, dtype=cv2.CV_8U)


def _settings_for(sigma: float, contrast: float, ratio: float, l2: bool) -> dict[str, Setting]:
    """The thresholds that a step of `contrast` grey levels just reaches. Unlike them, it hardly depends on sigma."""
    high = round(4 * contrast * math.erf(1 / math.sqrt(2 * sigma**2 + 0.5)))
    return {"sigma": sigma, "low": round(ratio * high), "high": high, "l2": l2}


SEARCH = OwnSearch(
    {
        "sigma": Range(0.5, 5, log=True),
        "contrast": Range(3, 200, log=True),
        "ratio": Range(0.2, 1),
        "l2": (False, True),
    },
    _settings_for,
)


def opencv_lines(sigma: float, low: float, high: float, l2: bool) -> tuple[str, ...]:
    """Python to paste."""
    smoothing = [f"image = cv2.GaussianBlur(image, (0, 0), {sigma})"] if sigma else []
    return (
        "image = cv2.imread(path)  # an 8-bit file",
        *smoothing,
        f"edges = cv2.Canny(image, {low}, {high}, L2gradient={l2})",
    )
