"""Hysteresis at every high threshold at once."""

import numpy as np

from edgegauge.core.arrays import Array
from edgegauge.core.kernel import kernel, signed, unsigned

_ABSENT, _UNTOUCHED, _TOUCHED = 0, 1, 2
_PIXEL_BITS = unsigned(0xFFFFFFFF)


def hysteresis_strength(crest: Array, ratio: float) -> Array:
    """For each positive pixel, the highest high threshold that keeps it when low = `ratio` x high."""
    if ratio >= 1:
        return crest
    padded = np.zeros((crest.shape[0] + 2, crest.shape[1] + 2), np.float32)
    padded[1:-1, 1:-1] = crest
    flat, state = padded.ravel(), np.empty(padded.size, np.uint8)
    keys = np.empty(padded.size + 1, np.uint64)
    keys = keys[: _list_by_value(flat.view(np.int32), state, keys)]
    keys.sort()
    _flood(flat, padded.shape[1], np.float32(ratio), keys, state, np.empty(len(keys) + 8, np.uint32))
    return np.ascontiguousarray(padded[1:-1, 1:-1])


@kernel
def _list_by_value(bits: Array, state: Array, keys: Array) -> int:
    """Keys that sort as the values do, with the pixel in their low half."""
    found = 0
    for pixel in range(len(bits)):
        state[pixel] = bits[pixel] > 0
        keys[unsigned(found)] = signed(bits[pixel]) << 32 | pixel
        found += bits[pixel] > 0
    return found


@kernel
def _flood(values: Array, width: int, ratio: float, keys: Array, state: Array, stack: Array) -> None:
    """Lower the high threshold. A pixel turns passable at value / ratio and turns seed at its value.

    One sorted list gives both orders. A pixel's value is overwritten when a flood takes it.
    """
    passable = seed = len(keys) - 1
    while seed >= 0:
        pixel = keys[seed] & _PIXEL_BITS
        if state[pixel] == _ABSENT:
            seed -= 1
            continue
        high = values[pixel]
        while passable >= 0:
            waiting = keys[passable] & _PIXEL_BITS
            if state[waiting] != _ABSENT and values[waiting] / ratio < high:
                break
            passable -= 1
            if state[waiting] == _TOUCHED:
                pixel, high = waiting, values[waiting] / ratio
                break
        stack[0], depth = pixel, 1
        state[pixel] = _ABSENT
        while depth:
            depth -= 1
            here = signed(stack[unsigned(depth)])
            values[unsigned(here)] = high
            for step in (-width - 1, -width, -width + 1, -1, 1, width - 1, width, width + 1):
                other = unsigned(here + step)
                present = state[other] != _ABSENT
                passes = present & (values[other] / ratio >= high)
                stack[unsigned(depth)] = other
                depth += passes
                state[other] = _TOUCHED * (present ^ passes)
