"""Smoothing and differences of float32 pictures. Borders are mirrored."""

import cv2
import numpy as np

from edgegauge.core.arrays import Array

_ONE_TAP = np.ones(1, np.float32)
_DIFFERENCE = np.array([-0.5, 0, 0.5], np.float32)


def luminance(image: Array) -> Array:
    """The grey of an RGB picture, with NTSC's weights. A grey one is returned as it is."""
    return cv2.cvtColor(image, cv2.COLOR_RGB2GRAY) if image.ndim == 3 else image


def blurred(image: Array, sigma_x: float, sigma_y: float | None = None) -> Array:
    """Gaussian smoothing, out to four sigmas. A sigma of 0 leaves that axis alone."""
    sigma_y = sigma_x if sigma_y is None else sigma_y
    if sigma_x == sigma_y == 0:
        return image
    return cv2.sepFilter2D(image, -1, gaussian_taps(sigma_x), gaussian_taps(sigma_y))


def gaussian_taps(sigma: float) -> Array:
    """The sampled Gaussian that `blurred` uses."""
    return cv2.getGaussianKernel(2 * round(4 * sigma) + 1, sigma, cv2.CV_32F).ravel() if sigma else _ONE_TAP


def central_differences(image: Array) -> tuple[Array, Array]:
    """The derivatives along x and y."""
    return cv2.sepFilter2D(image, -1, _DIFFERENCE, _ONE_TAP), cv2.sepFilter2D(image, -1, _ONE_TAP, _DIFFERENCE)


def with_rim(image: Array, width: int = 1) -> Array:
    """The picture with its outermost pixels repeated."""
    return cv2.copyMakeBorder(image, width, width, width, width, cv2.BORDER_REPLICATE)


def grey_step(image: Array) -> float:
    """The gap between neighbouring grey levels, whatever the bit depth that the file claims."""
    gaps = np.diff(np.unique(image[:: max(1, image.shape[0] // 64), :: max(1, image.shape[1] // 256)]))
    return float(np.median(gaps)) if len(gaps) else 0.0
