"""Thinning a network's probabilities to their crests, without breaking them where they meet."""

from functools import cache

import cv2
import numpy as np

from edgegauge.core.arrays import Array
from edgegauge.core.errors import require_number
from edgegauge.core.kernel import kernel, signed, unsigned
from edgegauge.ops.filters import with_rim
from edgegauge.ops.hysteresis import hysteresis_strength
from edgegauge.ops.tiles import in_cache

#: Less likely pixels are dropped: a network's answer is never exactly zero, and its ripples are no edges.
FLOOR = 0.01
#: A crest bends down by at least this share of its height in one pixel. The ripples on a crest's flank do not.
LEAST_BEND = 0.005
#: The most by which a pixel that only joins two others exceeds the lower of them.
RISE = 1.25
#: The eight neighbours in order round a pixel, as (y, x).
RING = ((-1, -1), (-1, 0), (-1, 1), (0, 1), (1, 1), (1, 0), (1, -1), (0, -1))
_REACH_PX = 12
# A pixel's state. Bit 0 says that it is still there, and bit 1 that it has not had its turn.
_GONE, _KEPT, _WAITING = 0, 1, 3
_CONCAVE, _PEAK = 4, 8
_PIXEL_BITS = unsigned(0xFFFFFFFF)


def crests(probability: Array, *, ratio: float = 1.0) -> Array:
    """The map with all but its crests set to zero. A `ratio` under 1 adds hysteresis."""
    require_number("ratio", ratio, 0.01, 1)
    return hysteresis_strength(in_cache(_crests, probability, _REACH_PX), ratio)


def _crests(probability: Array) -> Array:
    # Three taps of 1, 2, 1 cancel the ripple of a network that works at half size.
    values, smooth = with_rim(probability), with_rim(cv2.GaussianBlur(probability, (3, 3), 0))
    state, keys = np.zeros(values.shape, np.uint8), np.empty(probability.size + 1, np.uint64)
    _classify(smooth, state)
    keys = keys[: _list_waiting(smooth.ravel().view(np.int32), state.ravel(), keys)]
    keys.sort()
    thin, steps = np.zeros_like(values), np.array(RING) @ (values.shape[1], 1)
    _erode(values.ravel(), keys, steps, _pieces(), state.ravel(), thin.ravel())
    return np.ascontiguousarray(thin[1:-1, 1:-1])


@cache
def _pieces() -> Array:
    """For each of the 256 sets of neighbours, how many separate pieces they form without the pixel between them."""
    blocks = np.zeros((256, 3, 3), np.uint8)
    for bit, (y, x) in enumerate(RING):
        blocks[:, y + 1, x + 1] = np.arange(256) >> bit & 1
    return np.array([cv2.connectedComponents(block)[0] - 1 for block in blocks], np.uint8)


@kernel
def _classify(smooth: Array, state: Array) -> None:
    """Fill in the `state` of each pixel inside the rim that both maps have.

    A peak is a maximum along the image axis on which the smoothed map bends down most. That gives one pixel for each
    row or column of a line, so no staircases. Of two equal pixels the first wins. Where the map climbs more steeply
    than it bends, the pixel is a spur on the flank of a crest, and no peak.
    """
    for y in range(1, len(smooth) - 1):
        above, here, below, out = smooth[y - 1], smooth[y], smooth[y + 1], state[y]
        for x in range(len(out) - 2):
            west, value, east, north, south = here[x], here[x + 1], here[x + 2], above[x + 1], below[x + 1]
            across, down = west + east - (value + value), north + south - (value + value)
            before, after = west if across < down else north, east if across < down else south
            least = np.float32(-LEAST_BEND) * value
            concave = min(across, down) < least
            level = max(abs(east - west), abs(south - north)) <= np.float32(-2) * min(across, down)
            peak = (across + down < least) & (value > before) & (value >= after) & level
            out[x + 1] = (_WAITING + _CONCAVE * concave + _PEAK * peak) * (value >= np.float32(FLOOR))


@kernel
def _list_waiting(bits: Array, state: Array, keys: Array) -> int:
    """Fill `keys` with numbers that sort as the positive floats in `bits` do, with the pixel in their low half."""
    found = 0
    for pixel in range(len(bits)):
        keys[unsigned(found)] = signed(bits[pixel]) << 32 | pixel
        found += state[pixel] != _GONE
    return found


@kernel
def _erode(values: Array, keys: Array, steps: Array, pieces: Array, state: Array, thin: Array) -> None:
    """From the lowest pixel up, keep the peaks, and any other pixel without which its neighbours would fall apart.

    Peaks alone leave a gap wherever one line runs into another, since the flank of the second has no maximum.
    A pixel that bridges such a gap takes little more than the value of the line that it carries on, which was kept
    before it and is lower, so a faint line puts no strong spur on a bold one. A saddle keeps its own value, unless it
    lies in a valley between two lines. `steps` lead to the RING in the flat, rimmed maps; `thin` starts as zeros.
    """
    for position in range(len(keys)):
        pixel = keys[position] & _PIXEL_BITS
        own, value = state[pixel], np.float32(0)
        if own & _PEAK:
            value = values[pixel]
        else:
            present = waiting = 0
            for bit in range(8):
                other = state[unsigned(signed(pixel) + steps[bit])]
                present |= (other & 1) << bit
                waiting |= (other >> 1 & 1) << bit
            if pieces[unsigned(present)] > 1:
                for bit in range(8):
                    value = max(value, thin[unsigned(signed(pixel) + steps[bit])])
                is_saddle = own & _CONCAVE and pieces[unsigned(waiting)] > 1
                value = values[pixel] if is_saddle else min(values[pixel], np.float32(RISE) * value)
        thin[pixel], state[pixel] = value, _KEPT if value > 0 else _GONE
