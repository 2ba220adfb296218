"""The watershed by steepest descent: each pixel belongs to the minimum that a drop of water on it would reach.

Arrays here are flat, with a rim of one pixel, so that a pixel's four neighbours are at -stride, -1, +stride and +1.
"""

from typing import NamedTuple

import cv2
import numpy as np

from edgegauge.core.arrays import Array
from edgegauge.core.kernel import inlined, kernel, signed, unsigned

# What `drain` holds in place of a neighbour's number, which is 0 to 3.
_FLAT, _MINIMUM, _RIM = 4, 5, 6


class Basins(NamedTuple):
    """A relief cut into 4-connected basins."""

    #: The heights, infinite on the rim.
    relief: Array
    #: Each pixel's basin, counted from 1; 0 on the rim.
    labels: Array
    #: The neighbour that each pixel drains to: 0 above, 1 left, 2 below, 3 right; more where there is none.
    drain: Array
    stride: int
    basins: int

    def inside(self, flat: Array) -> Array:
        """One of these arrays as a picture, without its rim."""
        return flat.reshape(-1, self.stride)[1:-1, 1:-1]


def watershed(relief: Array) -> Basins:
    """The basins of a float32 map.

    A pixel drains to its lowest neighbour: on ties the one above, then left, below, right. A plateau drains to
    its nearest way down.
    """
    rimmed = cv2.copyMakeBorder(relief, 1, 1, 1, 1, cv2.BORDER_CONSTANT, value=np.inf).ravel()
    stride = relief.shape[1] + 2
    drain, labels = np.full(len(rimmed), _RIM, np.uint8), np.zeros(len(rimmed), np.uint32)
    queue = np.empty(len(rimmed), np.uint32)
    _descend(rimmed, stride, drain)
    _drain_plateaus(rimmed, stride, drain, queue)
    return Basins(rimmed, labels, drain, stride, _label(stride, drain, queue, labels))


@inlined
def _neighbour(pixel: int, side: int, stride: int) -> int:
    return unsigned(signed(pixel) + (1 if side & 1 else stride) * ((signed(side) & 2) - 1))


@kernel
def _descend(relief: Array, stride: int, drain: Array) -> None:
    """Point `drain` at each pixel's lowest neighbour, or mark the pixel flat if none is lower."""
    for start in range(stride + 1, len(relief) - stride, stride):
        above, left, here = relief[start - stride :], relief[start - 1 :], relief[start:]
        below, right, out = relief[start + stride :], relief[start + 1 :], drain[start : start + stride - 2]
        for x in range(len(out)):
            north, west, south, east = above[x], left[x], below[x], right[x]
            lowest = min(min(north, west), min(south, east))
            side = 0 if north == lowest else 1 if west == lowest else 2 if south == lowest else 3
            out[x] = side if lowest < here[x] else _FLAT


@kernel
def _drain_plateaus(relief: Array, stride: int, drain: Array, queue: Array) -> None:
    """Spread inwards from each plateau's ways down, breadth first through `queue`. Only minima stay flat."""
    end = 0
    for pixel in range(stride, len(relief) - stride):
        if drain[unsigned(pixel)] == _FLAT:
            for side in range(4):
                other = _neighbour(pixel, side, stride)
                if relief[other] == relief[unsigned(pixel)] and drain[other] < _FLAT:
                    queue[end] = pixel * 4 + side
                    end += 1
                    break
    for position in range(end):
        pixel, side = queue[position] >> 2, queue[position] & 3
        drain[pixel], queue[position] = side, pixel
    position = 0
    while position < end:
        for side in range(4):
            other = _neighbour(queue[position], side, stride)
            # Two neighbours with nothing lower beside them are of one height.
            if drain[other] == _FLAT:
                drain[other], queue[end] = side ^ 2, other
                end += 1
        position += 1


@kernel
def _label(stride: int, drain: Array, stack: Array, labels: Array) -> int:
    """Follow each pixel down to a labelled one, or to a minimum, which is then filled with a new label.

    `stack` holds the path walked, and above it the minimum's pixels whose neighbours are yet to be seen.
    """
    basins = 0
    for start in range(stride, len(labels) - stride):
        pixel, depth = unsigned(start), 0
        while labels[pixel] == 0 and drain[pixel] < _FLAT:
            stack[unsigned(depth)] = pixel
            depth += 1
            pixel = _neighbour(pixel, drain[pixel], stride)
        if drain[pixel] == _FLAT:
            basins += 1
            labels[pixel], drain[pixel], stack[depth], top = basins, _MINIMUM, pixel, depth + 1
            while top > depth:
                top -= 1
                filled = stack[unsigned(top)]
                for side in range(4):
                    other = _neighbour(filled, side, stride)
                    if drain[other] == _FLAT:
                        labels[other], drain[other], stack[unsigned(top)] = basins, _MINIMUM, other
                        top += 1
        for step in range(depth):
            labels[stack[unsigned(step)]] = labels[pixel]
    return basins
