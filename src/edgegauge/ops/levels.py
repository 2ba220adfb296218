"""Turning strengths into small integers that say how many thresholds each pixel reaches."""

import numpy as np

from edgegauge.core.arrays import Array
from edgegauge.core.kernel import kernel, signed, unsigned


def at_threshold(strength: Array, threshold: float) -> Array:
    """The pixels that reach a threshold, compared in the map's own float type as every score does."""
    limits = np.finfo(strength.dtype)
    return strength >= strength.dtype.type(min(max(threshold, float(limits.smallest_subnormal)), float(limits.max)))


def distinct_strengths(strength: Array) -> Array:
    """Every threshold that gives another map: the positive values, ascending."""
    values = np.unique(strength)
    return values[np.searchsorted(values, 0, side="right") :]


def padded_levels(strength: Array, thresholds: Array) -> Array:
    """For each pixel, how many of the ascending positive `thresholds` it reaches, in a border of zeros.

    Thresholds are first rounded to the map's own float type, so that 51/255 reaches 0.2.
    """
    levels = np.zeros((strength.shape[0] + 2, strength.shape[1] + 2), np.uint32)
    if len(thresholds):
        # Positive floats sort as their bit patterns do, which gives a cheap index into the thresholds.
        bits = np.int32 if strength.dtype == np.float32 else np.int64
        limits = np.finfo(strength.dtype)
        steps = np.clip(thresholds, limits.smallest_subnormal, limits.max).astype(strength.dtype).view(bits)
        buckets = 1 << min(22, (8 * len(steps)).bit_length())
        _count_reached(strength.view(bits), steps, np.empty(buckets + 2, np.uint32), levels)
    return levels


@kernel
def _count_reached(strength: Array, steps: Array, steps_before: Array, levels: Array) -> None:
    """`steps_before[b]` counts the steps in buckets below b, so a search stays inside one bucket."""
    lowest, highest = signed(steps[0]) - 1, signed(steps[-1])
    shift = 0
    while (highest - lowest) >> shift >= len(steps_before) - 2:
        shift += 1
    for bucket in range(len(steps_before)):
        steps_before[bucket] = 0
    for step in steps:
        steps_before[unsigned(((step - lowest) >> shift) + 1)] += 1
    running = 0
    for bucket in range(len(steps_before)):
        running += steps_before[bucket]
        steps_before[bucket] = running
    for y in range(strength.shape[0]):
        row, out = strength[y], levels[y + 1, 1:]
        for x in range(len(row)):
            value = min(max(signed(row[x]), lowest), highest)
            slot = (value - lowest) >> shift
            low, high = signed(steps_before[unsigned(slot)]), signed(steps_before[unsigned(slot + 1)])
            while high - low > 1:
                middle = (low + high) >> 1
                if steps[unsigned(middle)] <= value:
                    low = middle
                else:
                    high = middle
            out[x] = low + (steps[unsigned(low)] <= value)


def nonzero_pixels(levels: Array) -> Array:
    """The flat indices of the pixels that reach some threshold."""
    pixels = np.empty(levels.size + 1, np.uint32)
    return pixels[: _list_nonzero(levels.ravel(), pixels)]


@kernel
def _list_nonzero(levels: Array, pixels: Array) -> int:
    found = 0
    for pixel in range(len(levels)):
        pixels[unsigned(found)] = pixel
        found += levels[pixel] != 0
    return found
