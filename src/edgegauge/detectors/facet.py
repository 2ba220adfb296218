"""Haralick's facet model: a least-squares cubic in each window, by orthogonal polynomials."""

import math
from functools import cache

import cv2
import numpy as np

from edgegauge.core.arrays import Array
from edgegauge.core.kernel import kernel

# The powers of x and y in each fitted term.
_TERMS = ((1, 0), (0, 1), (2, 0), (1, 1), (0, 2), (3, 0), (2, 1), (1, 2), (0, 3))


def facet_crossings(grey: Array, size: int, gain: float, by_gradient: bool) -> Array:
    """Mark falling zero crossings of the second derivative along the gradient, inside the pixel."""
    taps, square_mean, cube_slope = polynomials(size)
    fitted = np.empty((len(_TERMS), *grey.shape), np.float32)
    for out, (power_x, power_y) in zip(fitted, _TERMS):
        cv2.sepFilter2D(grey, -1, taps[power_x], taps[power_y], dst=out)
    strength = np.empty_like(grey)
    constants = np.float32(square_mean), np.float32(cube_slope), np.float32(gain)
    _crossings(fitted.reshape(len(_TERMS), -1), *constants, by_gradient, strength.ravel())
    return strength


@cache
def polynomials(size: int) -> tuple[Array, float, float]:
    """Filters that give the coefficients of 1, x, x^2 - square_mean and x^3 - cube_slope x."""
    x = np.arange(size) - size // 2
    square_mean, cube_slope = float(np.mean(x**2)), float(np.sum(x**4) / np.sum(x**2))
    basis = np.array([np.ones(size), x, x**2 - square_mean, x**3 - cube_slope * x])
    return (basis / (basis**2).sum(axis=1, keepdims=True)).astype(np.float32), square_mean, cube_slope


@kernel
def _crossings(
    fitted: Array, square_mean: float, cube_slope: float, gain: float, by_gradient: bool, strength: Array
) -> None:
    for pixel in range(len(strength)):
        xx, xy, yy = fitted[2, pixel], fitted[3, pixel], fitted[4, pixel]
        xxx, xxy, xyy, yyy = fitted[5, pixel], fitted[6, pixel], fitted[7, pixel], fitted[8, pixel]
        slope_x = fitted[0, pixel] - cube_slope * xxx - square_mean * xyy
        slope_y = fitted[1, pixel] - cube_slope * yyy - square_mean * xxy
        steepness = math.sqrt(slope_x * slope_x + slope_y * slope_y)
        u, v = slope_x / steepness, slope_y / steepness
        cubic = u * u * (xxx * u + xxy * v) + v * v * (xyy * u + yyy * v)
        quadratic = xx * u * u + xy * u * v + yy * v * v
        # A step between two pixels crosses on their shared side; the slack keeps rounding from losing both.
        inside = abs(quadratic) * max(abs(u), abs(v)) <= np.float32(-1.5001) * cubic
        value = steepness if by_gradient else np.float32(-6) * cubic
        strength[pixel] = gain * value if (cubic < 0) & inside else np.float32(0)
