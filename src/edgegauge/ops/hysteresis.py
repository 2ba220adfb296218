"""Hysteresis at every high threshold at once.

A pixel is kept at the high threshold h if a path joins it to a pixel of at least h, through pixels of at least
ratio x h. So strength spreads from each pixel to its neighbours, and none passes on more than its limit, which is
its own crest / ratio. One pass down the picture and one up do most of that spreading in memory order. What is left,
where a curve doubles back, is spread strongest first, so that no pixel is raised often.
"""

import cv2
import numpy as np

from edgegauge.core.arrays import Array
from edgegauge.core.kernel import inlined, kernel, signed, unsigned

_PIXEL_BITS = 0xFFFFFFFF


def hysteresis_strength(crest: Array, ratio: float) -> Array:
    """For each positive pixel, the highest high threshold that keeps it when low = `ratio` x high."""
    if ratio >= 1:
        return crest
    padded = cv2.copyMakeBorder(crest.astype(np.float32, copy=False), 1, 1, 1, 1, cv2.BORDER_CONSTANT)
    limits, pixels = np.empty(padded.size, np.float32), np.empty(padded.size + 1, np.uint32)
    pixels = pixels[: _prepare(padded.ravel(), np.float32(ratio), limits, pixels)]
    # Floats that are not negative sort as their bit patterns do, and integers can share a key with their pixel.
    limits, strengths = limits.view(np.int32), padded.view(np.int32).ravel()
    heap = np.empty(2 * len(pixels) + 1, np.int64)
    waiting = _sweep(strengths, limits, padded.shape[1], pixels, heap)
    heap[:waiting].sort()
    _spread(strengths, limits, padded.shape[1], heap[:waiting], heap[waiting:], pixels)
    return np.ascontiguousarray(padded[1:-1, 1:-1])


@kernel
def _prepare(strengths: Array, ratio: float, limits: Array, pixels: Array) -> int:
    """Zero all but the positive `strengths`, fill `limits`, and list the positive `pixels`, with a slot to spare."""
    for pixel in range(len(strengths)):
        strengths[pixel] = strengths[pixel] if strengths[pixel] > 0 else np.float32(0)
        limits[pixel] = strengths[pixel] / ratio
    found = 0
    for pixel in range(len(strengths)):
        pixels[unsigned(found)] = pixel
        found += strengths[pixel] > 0
    return found


@kernel
def _sweep(strengths: Array, limits: Array, width: int, pixels: Array, seeds: Array) -> int:
    """Raise `strengths` in a pass down `pixels` and a pass up. Both maps are flat, with a border of zeros.

    Afterwards only a pixel whose key is in `seeds` can raise a neighbour. A key is its strength, then the pixel.
    """
    for position in range(len(pixels)):
        pixel = signed(pixels[position])
        best = strengths[unsigned(pixel)]
        for step in (width + 1, width, width - 1, 1):
            best = max(best, strengths[unsigned(pixel - step)])
        strengths[unsigned(pixel)] = min(best, limits[unsigned(pixel)])
    found = 0
    for position in range(len(pixels) - 1, -1, -1):
        pixel = signed(pixels[unsigned(position)])
        best, raises = strengths[unsigned(pixel)], False
        for step in (width + 1, width, width - 1, 1):
            best = max(best, strengths[unsigned(pixel + step)])
        best = strengths[unsigned(pixel)] = min(best, limits[unsigned(pixel)])
        for step in (width + 1, width, width - 1, 1):
            raises |= strengths[unsigned(pixel + step)] < min(best, limits[unsigned(pixel + step)])
        seeds[unsigned(found)] = signed(best) << 32 | pixel
        found += raises
    return found


@kernel
def _spread(strengths: Array, limits: Array, width: int, seeds: Array, heap: Array, stack: Array) -> None:
    """Flood from the strongest key of the ascending `seeds` and the `heap`. A pixel that this raises is final.

    The `stack` holds pixels raised to the flood's own strength; the `heap`, keys of those held below it by their limit.
    Each is raised once, so both need a slot for each positive pixel.
    """
    left, size = len(seeds), 0
    while left or size:
        if size and (left == 0 or heap[0] > seeds[left - 1]):
            key, size = heap[0], size - 1
            _sift_down(heap, size, heap[size])
        else:
            key, left = seeds[left - 1], left - 1
        level, stack[0], depth = key >> 32, key & _PIXEL_BITS, 1
        while depth:
            depth -= 1
            pixel = signed(stack[unsigned(depth)])
            for step in (-width - 1, -width, -width + 1, -1, 1, width - 1, width, width + 1):
                other = unsigned(pixel + step)
                raised = min(level, signed(limits[other]))
                if raised > strengths[other]:
                    strengths[other] = raised
                    if raised == level:
                        stack[unsigned(depth)], depth = other, depth + 1
                    else:
                        _sift_up(heap, size, raised << 32 | signed(other))
                        size += 1


@inlined
def _sift_up(heap: Array, slot: int, key: int) -> None:
    while slot and heap[(slot - 1) >> 1] < key:
        heap[slot], slot = heap[(slot - 1) >> 1], (slot - 1) >> 1
    heap[slot] = key


@inlined
def _sift_down(heap: Array, size: int, key: int) -> None:
    slot = 0
    while 2 * slot + 1 < size:
        left, right = 2 * slot + 1, min(2 * slot + 2, size - 1)
        child = right if heap[right] > heap[left] else left
        if heap[child] <= key:
            break
        heap[slot], slot = heap[child], child
    heap[slot] = key
