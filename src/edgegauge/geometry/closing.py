"""Closed contours: a map of strengths whose every threshold outlines regions with lines one pixel wide.

Of two neighbouring pixels in different basins, the higher is a contour until the step at which those basins merge.
Then each pixel is lowered for as long as that joins no two regions, as in Couprie and Bertrand's topological
watershed. So every pixel that is left parts two regions at its own level: none dangles, and none thickens a line.
"""

import cv2
import numpy as np

from edgegauge.core.arrays import Array
from edgegauge.core.errors import InputError
from edgegauge.core.kernel import inlined, kernel, signed, unsigned
from edgegauge.geometry.merging import merge_by_mean
from edgegauge.geometry.watershed import watershed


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
    until, stack = np.zeros(len(basins.labels), np.uint32), np.empty(len(basins.labels), np.uint32)
    _mark_crests(basins.relief, basins.labels, basins.stride, merges.parent, merges.step, until)
    _raise_upstream(basins.drain, basins.stride, until, stack)
    _lower(basins.stride, merges.parent, merges.step, basins.labels, until, stack, np.zeros(len(until), np.bool_))
    del relief, stack
    closed = np.empty(strength.shape, np.float32)
    _look_up(until, basins.stride, merges.levels, closed)
    return closed


@inlined
def _merge_step(first: int, second: int, parent: Array, merged_at: Array) -> np.uint32:
    """The step from which two basins are one region."""
    step = np.uint32(0)
    while first != second:
        if merged_at[first] > merged_at[second]:
            first, second = second, first
        step, first = merged_at[first], parent[first]
    return step


@kernel
def _mark_crests(relief: Array, labels: Array, stride: int, parent: Array, merged_at: Array, until: Array) -> None:
    """`until` is the step at which a pixel stops being a contour. Of two level pixels the upper or left is the one."""
    for start in range(stride, len(labels) - stride):
        pixel = unsigned(start)
        for step in (1, stride):
            other = unsigned(start + step)
            if labels[pixel] != labels[other] and labels[pixel] and labels[other]:
                higher = pixel if relief[pixel] >= relief[other] else other
                until[higher] = max(until[higher], _merge_step(labels[pixel], labels[other], parent, merged_at))


@kernel
def _raise_upstream(drain: Array, stride: int, until: Array, stack: Array) -> None:
    """Keep a pixel a contour for as long as the one that it drains to, so that every region stays in one piece."""
    for start in range(len(until)):
        step, depth = until[start], 1
        stack[0] = start
        while step and depth:
            depth -= 1
            pixel = signed(stack[unsigned(depth)])
            for towards_it, offset in ((2, -stride), (3, -1), (0, stride), (1, 1)):
                other = unsigned(pixel + offset)
                if (drain[other] == towards_it) & (until[other] < step):
                    until[other], stack[unsigned(depth)] = step, other
                    depth += 1


@kernel
def _lower(
    stride: int, parent: Array, merged_at: Array, labels: Array, until: Array, stack: Array, seen: Array
) -> None:
    """Lower each pixel, and look again at any above it that were `seen` before; those wait in `stack`.

    At every step, two neighbours that have both stopped being contours have labels of one region.
    """
    for start in range(len(until)):
        depth = 1 if until[start] else 0
        stack[0] = start
        while depth:
            depth -= 1
            pixel = signed(stack[unsigned(depth)])
            seen[unsigned(pixel)] = True
            label, step = _spare_from(pixel, stride, parent, merged_at, labels, until)
            if step < until[unsigned(pixel)]:
                labels[unsigned(pixel)], until[unsigned(pixel)] = label, step
                for offset in (-stride, -1, 1, stride):
                    other = unsigned(pixel + offset)
                    if seen[other] & (until[other] > step):
                        seen[other], stack[unsigned(depth)] = False, other
                        depth += 1


@inlined
def _spare_from(
    pixel: int, stride: int, parent: Array, merged_at: Array, labels: Array, until: Array
) -> tuple[np.uint32, int]:
    """The label of a pixel's lowest neighbour, and the step from which all the regions beside it are that one."""
    own = until[unsigned(pixel)]
    label, step = np.uint32(0), own
    for offset in (-stride, -1, 1, stride):
        other = unsigned(pixel + offset)
        if (labels[other] != 0) & (until[other] < step):
            label, step = labels[other], until[other]
    for offset in (-stride, -1, 1, stride):
        other = unsigned(pixel + offset)
        if (step < own) & (labels[other] != 0) & (labels[other] != label) & (until[other] < own):
            joined = _merge_step(label, labels[other], parent, merged_at)
            step = max(step, joined) if joined > until[other] else step
    return label, step


@kernel
def _look_up(until: Array, stride: int, levels: Array, closed: Array) -> None:
    """The level of each pixel's step, without the rim."""
    for y in range(len(closed)):
        steps, out = until[(y + 1) * stride + 1 :], closed[y]
        for x in range(len(out)):
            out[x] = levels[steps[x]]
