"""Closed contours: a map of strengths whose every threshold outlines regions with lines one pixel wide.

The crests between the watershed's basins are the finest contours. As basins merge, a crest pixel goes as soon as
the pixels beside it that have already gone all lie in one region, and its value is the level of that merge. So at
any threshold each pixel that is left parts two regions, or lies inside a junction: none dangles, and none is spare.
"""

import cv2
import numpy as np

from edgegauge.core.arrays import Array
from edgegauge.core.errors import InputError
from edgegauge.core.kernel import inlined, kernel, signed, unsigned
from edgegauge.geometry.merging import merge_by_mean
from edgegauge.geometry.watershed import watershed

# A pixel's state. `_BURIED` is a crest pixel with no neighbour in a region, which waits for one in no queue.
_IN_REGION, _CREST, _BURIED = 0, 1, 2


def closed_contours(strength: Array) -> Array:
    """The hierarchy of closed contours of an (H, W) map of unsuppressed strengths, as float32 on the same scale."""
    relief = np.ascontiguousarray(strength, np.float32)
    lowest = float(relief.min())
    if lowest < 0:
        raise InputError(
            f"--closed needs strengths from 0 up, but these fall to {lowest:g}. "
            "Apply a sigmoid if they are logits, or take their size if they are signed."
        )
    if lowest == 0 and relief.any():
        # Zeros sink with their distance from an edge, so that a crest carries on across a gap in a thin map.
        relief = relief - cv2.distanceTransform((relief == 0).view(np.uint8), cv2.DIST_L2, 5)
    basins = watershed(relief)
    merges = merge_by_mean(basins)
    state, pixels = np.zeros(len(basins.labels), np.uint8), np.empty(len(basins.labels) + 1, np.uint32)
    _mark_crests(basins.relief, basins.labels, basins.stride, state)
    crests = _take_out_crests(basins.drain, basins.stride, state, basins.labels, pixels)
    closed, first_due = np.zeros(len(state), np.float32), np.zeros(len(merges.levels), np.uint32)
    _draw(pixels[:crests], basins.stride, *merges, basins.labels, state, first_due, closed.view(np.uint32), closed)
    return np.ascontiguousarray(basins.inside(closed))


@kernel
def _mark_crests(relief: Array, labels: Array, stride: int, state: Array) -> None:
    """Of two neighbours in different basins, mark the higher in `state`; on ties the upper or left one."""
    for start in range(stride + 1, len(relief) - stride, stride):
        out, heights, basins = state[start : start + stride - 2], relief[start:], labels[start:]
        for step in (-stride, -1, 1, stride):
            other_heights, other_basins = relief[start + step :], labels[start + step :]
            for x in range(len(out)):
                higher = (heights[x] > other_heights[x]) | ((heights[x] == other_heights[x]) & (step > 0))
                out[x] |= higher & (basins[x] != other_basins[x])


@kernel
def _take_out_crests(drain: Array, stride: int, state: Array, labels: Array, pixels: Array) -> int:
    """List the crest in `pixels`, and clear its labels. What drains through it joins it, so basins stay whole."""
    found = 0
    for pixel in range(len(state)):
        pixels[unsigned(found)] = pixel
        found += state[pixel]
    position = 0
    while position < found:
        pixel = signed(pixels[unsigned(position)])
        labels[unsigned(pixel)] = 0
        for towards_it, step in ((2, -stride), (3, -1), (0, stride), (1, 1)):
            other = unsigned(pixel + step)
            if (drain[other] == towards_it) & (state[other] == _IN_REGION):
                state[other], pixels[unsigned(found)] = _CREST, other
                found += 1
        position += 1
    return found


@kernel
def _draw(
    crests: Array,
    stride: int,
    parent: Array,
    merged_at: Array,
    levels: Array,
    labels: Array,
    state: Array,
    first_due: Array,
    next_due: Array,
    closed: Array,
) -> None:
    """Take the merges in order, and free the crest pixels that each makes spare.

    A waiting pixel is in the list of one step, no later than the step that frees it: `first_due` starts each list,
    and `next_due` links it. That is `closed` itself, as a pixel needs no link once it has its value. A freed pixel
    takes a neighbour's label, which can only delay the pixels beside it.
    """
    for pixel in crests:
        basin, due = _when_spare(pixel, stride, labels, parent, merged_at)
        if basin:
            next_due[pixel], first_due[due] = first_due[due], pixel
        else:
            state[pixel] = _BURIED
    for now in range(len(levels)):
        while first_due[now]:
            pixel = first_due[now]
            first_due[now] = next_due[pixel]
            basin, due = _when_spare(pixel, stride, labels, parent, merged_at)
            if due > now:
                next_due[pixel], first_due[due] = first_due[due], pixel
                continue
            labels[pixel], closed[pixel] = basin, levels[now]
            for step in (-stride, -1, 1, stride):
                other = unsigned(signed(pixel) + step)
                if state[other] == _BURIED:
                    state[other], next_due[other], first_due[now] = _CREST, first_due[now], other


@inlined
def _when_spare(pixel: int, stride: int, labels: Array, parent: Array, merged_at: Array) -> tuple[int, int]:
    """A basin beside the pixel (0 if none), and the step from which all those beside it are one region."""
    basin, due = np.uint32(0), np.uint32(0)
    for step in (-stride, -1, 1, stride):
        other = labels[unsigned(signed(pixel) + step)]
        basin = basin if basin else other
        while other and other != basin:
            if merged_at[other] < merged_at[basin]:
                due, other = max(due, merged_at[other]), parent[other]
            else:
                due, basin = max(due, merged_at[basin]), parent[basin]
    return basin, due
