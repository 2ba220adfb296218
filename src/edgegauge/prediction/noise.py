"""The level and correlation of an image's noise, from second differences in its flat parts.

Gaussian-blurred noise gives each difference filter a variance that factors into an x part and a y part.
Fitting those variances gives the deviation and both sigmas.
"""

from dataclasses import dataclass
from functools import cache

import cv2
import numpy as np

from edgegauge.core.arrays import Array
from edgegauge.ops.filters import gaussian_taps

_LAGS = np.array([0, 1, 2, 3, 5])
REACH = int(_LAGS[-1])
_SIGMAS = np.concatenate([[0], np.arange(0.3, 3.65, 0.075)])
#: A fit that reaches this has run off the end of the sigmas that are tried.
WIDEST_SIGMA = 3.5
_SAMPLES = 12_000
_BLOCK_PX, _MOST_BLOCKS = 16, 1000
_CLIP = 3.0
# The variance of a unit Gaussian that is cut off at _CLIP.
_CLIPPED_VARIANCE = 0.9733
_LEAST_DEVIATION = 1e-7


@dataclass(frozen=True)
class Noise:
    """Noise on the image's [0, 1] scale."""

    deviation: float
    sigma_x: float
    sigma_y: float
    #: The deviation that rounding to the image's grey levels adds.
    rounding: float

    @property
    def total(self) -> float:
        """The deviation of one pixel."""
        return float(np.hypot(self.deviation, self.rounding))

    def through(self, taps_x: Array, taps_y: Array) -> float:
        """The deviation that is left after a separable filter."""
        correlated = _gain(taps_x, self.sigma_x) * _gain(taps_y, self.sigma_y)
        return float(np.sqrt(self.deviation**2 * correlated + self.rounding**2 * _gain(taps_x, 0) * _gain(taps_y, 0)))


def measure_noise(grey: Array, flat: Array | None, grey_step: float) -> Noise:
    """Fit the noise, looking only where `flat` is set, if enough of it is."""
    measured = _difference_variances(grey, flat)
    gains, rounding = _gain_table(), grey_step / 12**0.5
    excess = np.maximum(measured - rounding**2 * np.outer(gains[0], gains[0]), 0.02 * measured + _LEAST_DEVIATION**2)
    # Long lags see more of the scene, and a variance that is mostly rounding says little.
    spans = np.add.outer(_LAGS, _LAGS).clip(1)
    trust = (excess / np.maximum(measured, excess)) ** 2 / spans * np.where(np.outer(_LAGS, _LAGS) > 0, 1, 0.5)
    trust[0, 0] = 0
    log_gains = np.log(gains)
    misfit = (np.log(excess) - log_gains[:, None, :, None] - log_gains[None, :, None, :]).astype(np.float32)
    weights = trust.astype(np.float32)
    for _ in range(3):
        level = (weights * misfit).sum(axis=(2, 3), keepdims=True) / weights.sum(axis=(-2, -1), keepdims=True)
        residual = misfit - level
        # What is left of the scene can only raise a variance, so a high one is soon written off.
        weights = trust.astype(np.float32) / (1 + (np.maximum(residual, 0) / 0.15) ** 2)
    cost = trust * np.where(residual > 0, np.log1p((residual / 0.15) ** 2), (residual / 0.15) ** 2)
    best_y, best_x = np.unravel_index(cost.sum(axis=(2, 3)).argmin(), level.shape[:2])
    deviation = float(np.exp(level[best_y, best_x, 0, 0] / 2))
    if deviation < rounding / 2 or measured.max() == 0:
        return Noise(max(deviation, _LEAST_DEVIATION), 0.0, 0.0, rounding)
    return Noise(deviation, round(float(_SIGMAS[best_x]), 2), round(float(_SIGMAS[best_y]), 2), rounding)


def unevenness(grey: Array, unclipped: Array, grey_step: float) -> float:
    """How many times stronger the finest grain is in the rough parts of the picture than in the smooth ones.

    Noise is the same all over, and texture is not. A block's median overlooks the edges that cross it.
    """
    rows, columns = (side // _BLOCK_PX for side in grey.shape)

    def blocks(values: Array) -> Array:
        whole = values[: rows * _BLOCK_PX, : columns * _BLOCK_PX].reshape(rows, _BLOCK_PX, columns, _BLOCK_PX)
        return whole.swapaxes(1, 2).reshape(rows * columns, -1)[:: -(-rows * columns // _MOST_BLOCKS)]

    taps = _difference_taps(1)
    grain = blocks(cv2.sepFilter2D(grey, -1, taps, taps))[blocks(unclipped).mean(axis=1) > 0.8]
    if not len(grain):
        return 1.0
    # Near one grey level a median moves in jumps, which the floor hides.
    smooth, rough = np.hypot(np.quantile(np.median(abs(grain), axis=1), (0.1, 0.9)), 2 * grey_step + _LEAST_DEVIATION)
    return float(rough / smooth)


def _gain(taps: Array, sigma: float) -> float:
    """The variance that a filter passes of unit noise blurred by `sigma`."""
    blur = gaussian_taps(sigma).astype(float)
    return float((np.convolve(taps, blur) ** 2).sum() / (blur**2).sum())


def _difference_taps(lag: int) -> Array:
    taps = np.zeros(2 * lag + 1)
    taps[[0, -1]], taps[lag] = 1, -2 if lag else 1
    return taps


@cache
def _gain_table() -> Array:
    return np.array([[_gain(_difference_taps(lag), sigma) for lag in _LAGS] for sigma in _SIGMAS])


def _difference_variances(grey: Array, flat: Array | None) -> Array:
    """For each lag along y and along x, the variance of that difference with outliers cut off."""
    centres = _sample_points(grey.shape, flat)
    values, width = grey.ravel(), grey.shape[1]
    variances = np.zeros((len(_LAGS), len(_LAGS)))
    for column, lag_x in enumerate(_LAGS):

        def along_x(points: Array, lag: int = lag_x) -> Array:
            return values[points - lag] + values[points + lag] - 2 * values[points] if lag else values[points]

        middle = along_x(centres)
        for row, lag_y in enumerate(_LAGS):
            if lag_y:
                variances[row, column] = _clipped_variance(
                    along_x(centres - lag_y * width) + along_x(centres + lag_y * width) - 2 * middle
                )
            elif lag_x:
                variances[row, column] = _clipped_variance(middle)
    return variances


def _sample_points(shape: tuple[int, ...], flat: Array | None) -> Array:
    rows, columns = shape[0] - 2 * REACH, shape[1] - 2 * REACH
    spread = (
        np.arange(rows * columns)
        if rows * columns < 8 * _SAMPLES
        else np.sort(np.random.default_rng(0).integers(rows * columns, size=8 * _SAMPLES))
    )
    points = (spread // columns + REACH) * shape[1] + spread % columns + REACH
    if flat is not None and np.count_nonzero(chosen := flat.ravel()[points]) > max(200, len(points) // 50):
        points = points[chosen]
    return points[:: -(-len(points) // _SAMPLES)]


def _clipped_variance(differences: Array) -> float:
    squares = np.sort(differences * differences).astype(float)
    totals = np.cumsum(squares)
    # The median of a squared Gaussian is 0.455 of its variance; the 80th centile serves coarse grey levels.
    variance = max(squares[len(squares) // 2] / 0.455, squares[len(squares) * 4 // 5] / 8)
    for _ in range(6):
        kept = np.searchsorted(squares, _CLIP**2 * variance, side="right")
        variance = totals[kept - 1] / kept / _CLIPPED_VARIANCE
    return float(variance)
