"""Keeping the crest of a gradient, and the nearest pixel of a zero crossing."""

import math

import numpy as np

from edgegauge.core.arrays import Array
from edgegauge.core.kernel import inlined, kernel
from edgegauge.ops.filters import with_rim


def length(along_x: Array, along_y: Array) -> Array:
    """The length of each pixel's vector. `cv2.magnitude` rounds by memory alignment, and so is not repeatable."""
    lengths = np.empty(along_x.shape, np.float32)
    _magnitude(along_x.ravel(), along_y.ravel(), lengths.ravel())
    return lengths


def strongest_gradient(along_x: Array, along_y: Array) -> tuple[Array, Array, Array]:
    """The magnitude and both parts of the gradient; in colour, those of the strongest channel."""
    if along_x.ndim == 2:
        return length(along_x, along_y), along_x, along_y
    magnitude, best_x, best_y = (np.empty(along_x.shape[:2], np.float32) for _ in range(3))
    _strongest_channel(along_x.ravel(), along_y.ravel(), magnitude.ravel(), best_x.ravel(), best_y.ravel())
    return magnitude, best_x, best_y


def greater_eigenpair(xx: Array, xy: Array, yy: Array) -> tuple[Array, Array, Array]:
    """For each pixel's symmetric 2x2 matrix, the greater eigenvalue or else 0, and a multiple of its eigenvector."""
    value, vector_x, vector_y = np.zeros((3, *xx.shape), np.float32)
    raise_to_eigenvalue(xx, xy, yy, value, vector_x, vector_y)
    return value, vector_x, vector_y


def raise_to_eigenvalue(xx: Array, xy: Array, yy: Array, value: Array, vector_x: Array, vector_y: Array) -> None:
    """Where the matrix's greater eigenvalue is above `value`, store it and its eigenvector."""
    _raise_to_eigenvalue(xx.ravel(), xy.ravel(), yy.ravel(), value.ravel(), vector_x.ravel(), vector_y.ravel())


def ridges(magnitude: Array, normal_x: Array, normal_y: Array) -> Array:
    """Zero each pixel that is not a maximum along its normal. Of two equal pixels the first stays."""
    crest = np.empty_like(magnitude)
    _ridges(with_rim(magnitude), normal_x, normal_y, crest)
    return crest


def zero_crossings(response: Array, gain: float, floor: float) -> Array:
    """The slope times `gain`, where a pixel is the nearer to zero of a 4-neighbour pair of opposite sign."""
    slope = np.empty_like(response)
    _zero_crossings(with_rim(response), np.float32(gain / 2), np.float32(floor), slope)
    return slope


@kernel
def _magnitude(along_x: Array, along_y: Array, magnitude: Array) -> None:
    for pixel in range(len(magnitude)):
        magnitude[pixel] = math.sqrt(along_x[pixel] * along_x[pixel] + along_y[pixel] * along_y[pixel])


@kernel
def _strongest_channel(along_x: Array, along_y: Array, magnitude: Array, best_x: Array, best_y: Array) -> None:
    for pixel in range(len(magnitude)):
        most = kept_x = kept_y = np.float32(0)
        for channel in range(3):
            x, y = along_x[3 * pixel + channel], along_y[3 * pixel + channel]
            energy = x * x + y * y
            kept_x, kept_y = x if energy > most else kept_x, y if energy > most else kept_y
            most = max(most, energy)
        magnitude[pixel], best_x[pixel], best_y[pixel] = math.sqrt(most), kept_x, kept_y


@kernel
def _raise_to_eigenvalue(xx: Array, xy: Array, yy: Array, value: Array, vector_x: Array, vector_y: Array) -> None:
    """All six buffers are flat, one entry a pixel. The last three always hold the greatest pair offered so far."""
    for pixel in range(len(value)):
        mixed, half_gap = xy[pixel], (xx[pixel] - yy[pixel]) * np.float32(0.5)
        radius = math.sqrt(half_gap * half_gap + mixed * mixed)
        greater = yy[pixel] + half_gap + radius
        # Of the two forms of the eigenvector, the one that does not cancel to zero.
        x, y = (radius + half_gap if half_gap >= 0 else mixed), (mixed if half_gap >= 0 else radius - half_gap)
        old, old_x, old_y = value[pixel], vector_x[pixel], vector_y[pixel]
        vector_x[pixel], vector_y[pixel] = x if greater > old else old_x, y if greater > old else old_y
        value[pixel] = max(old, greater)


@kernel
def _ridges(rimmed: Array, normal_x: Array, normal_y: Array, crest: Array) -> None:
    """The normal meets the ring of eight neighbours between a side one and a corner one."""
    for y in range(crest.shape[0]):
        above, here, below = rimmed[y], rimmed[y + 1], rimmed[y + 2]
        across, down, out = normal_x[y], normal_y[y], crest[y]
        for x in range(len(out)):
            north_west, north, north_east = above[x], above[x + 1], above[x + 2]
            west, centre, east = here[x], here[x + 1], here[x + 2]
            south_west, south, south_east = below[x], below[x + 1], below[x + 2]
            run, rise = abs(across[x]), abs(down[x])
            flat, falling = run >= rise, (across[x] < 0) == (down[x] < 0)
            lean = min(run, rise) / max(run, rise)
            early_side, late_side = west if flat else north, east if flat else south
            early_corner = north_west if falling else (south_west if flat else north_east)
            late_corner = south_east if falling else (north_east if flat else south_west)
            early = early_side + lean * (early_corner - early_side)
            late = late_side + lean * (late_corner - late_side)
            out[x] = centre if (centre > early) & (centre >= late) else np.float32(0)


@kernel
def _zero_crossings(rimmed: Array, gain: float, floor: float, slope: Array) -> None:
    for y in range(slope.shape[0]):
        above, here, below, out = rimmed[y], rimmed[y + 1], rimmed[y + 2], slope[y]
        for x in range(len(out)):
            north, west, centre, east, south = above[x + 1], here[x], here[x + 1], here[x + 2], below[x + 1]
            marked = _wins(centre, north, False) | _wins(centre, west, False)
            marked |= _wins(centre, east, True) | _wins(centre, south, True)
            steepness = gain * math.sqrt((east - west) * (east - west) + (south - north) * (south - north))
            out[x] = steepness if marked & (steepness > floor) else np.float32(0)


@inlined
def _wins(centre: float, other: float, on_ties: bool) -> bool:
    nearer = abs(centre) <= abs(other) if on_ties else abs(centre) < abs(other)
    return ((centre > 0) != (other > 0)) & nearer
