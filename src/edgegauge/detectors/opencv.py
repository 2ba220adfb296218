"""`cv2.Canny` itself, for people who will ship OpenCV."""

import math
from typing import Any

import cv2

from edgegauge.core.arrays import Array
from edgegauge.core.errors import require_number
from edgegauge.detectors.settings import Range, tunable


@tunable(sigma=Range(0.5, 5, log=True), contrast=Range(3, 200, log=True), ratio=Range(0.2, 1), l2=(False, True))
def opencv_canny(image: Array, *, sigma: float = 1.4, low: float = 50.0, high: float = 100.0, l2: bool = True) -> Array:
    """The binary map that `opencv_lines` gives on an 8-bit file."""
    for name, value, most in (("sigma", sigma, 50), ("low", low, 1e5), ("high", high, 1e5)):
        require_number(name, value, 0, most)
    pixels = cv2.addWeighted(image, 255, image, 0, 0, dtype=cv2.CV_8U)
    pixels = cv2.cvtColor(pixels, cv2.COLOR_RGB2BGR) if pixels.ndim == 3 else pixels
    smooth = cv2.GaussianBlur(pixels, (0, 0), sigma) if sigma else pixels
    return cv2.Canny(smooth, low, high, L2gradient=l2) > 0


def settings_for(sigma: float, contrast: float, ratio: float, l2: bool) -> dict[str, Any]:
    """The thresholds that a step of `contrast` grey levels just reaches. Unlike them, it hardly depends on sigma."""
    high = round(4 * contrast * math.erf(1 / math.sqrt(2 * sigma**2 + 0.5)))
    return {"sigma": sigma, "low": round(ratio * high), "high": high, "l2": l2}


def opencv_lines(sigma: float, low: float, high: float, l2: bool) -> tuple[str, ...]:
    """Python to paste."""
    smoothing = [f"image = cv2.GaussianBlur(image, (0, 0), {sigma})"] if sigma else []
    return ("image = cv2.imread(path)", *smoothing, f"edges = cv2.Canny(image, {low}, {high}, L2gradient={l2})")
