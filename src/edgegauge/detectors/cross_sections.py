"""The linear filter that each classic detector applies across an upright edge, for drawing. Scale is arbitrary."""

import numpy as np

from edgegauge.core.arrays import Array
from edgegauge.detectors.facet import polynomials
from edgegauge.ops.filters import gaussian_taps


def central_difference(*, sigma: float) -> Array:
    """Of the 3x3 masks, Canny and Nitzberg."""
    return np.convolve([-1, 0, 1], gaussian_taps(sigma))


def neighbour_difference(*, sigma: float) -> Array:
    """Of Roberts' 2x2 masks."""
    return np.convolve([-1, 1], gaussian_taps(sigma))


def difference_of_gaussians(*, sigma: float) -> Array:
    """The thesis's Fig. 6.2."""
    narrow, wide = gaussian_taps(sigma), gaussian_taps(1.6 * sigma)
    return np.pad(narrow, (len(wide) - len(narrow)) // 2) - wide


def laplacian_of_gaussian(*, sigma: float) -> Array:
    """With a positive centre, like the difference of Gaussians."""
    return np.convolve([-1, 2, -1], gaussian_taps(sigma))


def facet(*, size: int) -> Array:
    """The second derivative of Haralick's fitted cubic, with a positive centre."""
    return -polynomials(size)[0][2]
