"""Merging neighbouring basins in order of the mean strength along their shared border.

When two regions join, their borders with a third become one, whose mean lies between the two. So levels never
fall, and the weaker border's place in the queue is still early enough: it is kept, and queued again when its turn
shows it to be out of date. The borders start out sorted, so only those queued again pass through a heap.

A border is found from its two regions through `chains`, a hash table that is linked through the borders themselves.
Each region also lists its borders, as ends: end 2b and end 2b + 1 belong to border b. Borders that have gone stay
in those lists, and are skipped. The region with the shorter list is the one that is renamed.
"""

from typing import NamedTuple

import numpy as np

from edgegauge.core.arrays import Array
from edgegauge.core.kernel import inlined, kernel, signed, unsigned
from edgegauge.geometry.watershed import Basins

# Border 0 is never used, so 0 ends a chain or a list. A length of 0 marks a border that has gone.
_BORDER = np.dtype(
    [("total", "f8"), ("length", "u4"), ("chain", "u4"), ("region", "u4", 2), ("next_end", "u4", 2)], align=True
)
_REGION = np.dtype([("first_end", "u4"), ("ends", "u4")])
_QUEUED = np.dtype([("mean", "f4"), ("border", "u4")])


class Merges(NamedTuple):
    """A forest of basins, of logarithmic depth, in which steps rise towards the root."""

    #: The basin that each was merged into.
    parent: Array
    #: The step, from 1, at which that happened; past the last step for the root.
    step: Array
    #: The mean strength of the border that each step removed; 0 for step 0.
    levels: Array


def merge_by_mean(basins: Basins) -> Merges:
    """Merge until one region is left. Between two pixels the strength is the greater of theirs, and at least 0."""
    slots = basins.basins + 1
    # A planar graph has fewer than three edges for each vertex.
    borders, regions = np.zeros(3 * slots, _BORDER), np.zeros(slots, _REGION)
    chains = np.zeros(3 * slots, np.uint32)
    found = _collect(basins.relief, basins.labels, basins.stride, borders, regions, chains)
    means = (borders["total"][1 : found + 1] / borders["length"][1 : found + 1]).astype(np.float32)
    # Floats from 0 up sort as their bits do, and NumPy sorts integers far faster than it finds an order.
    keys = np.sort(means.view(np.uint32).astype(np.uint64) << np.uint64(32) | np.arange(1, found + 1, dtype=np.uint64))
    waiting = np.empty(found, _QUEUED)
    waiting["border"] = keys.astype(np.uint32)
    waiting["mean"] = (keys >> np.uint64(32)).astype(np.uint32).view(np.float32)
    merges = Merges(np.arange(slots, dtype=np.uint32), np.full(slots, slots, np.uint32), np.zeros(slots, np.float32))
    _merge(waiting, np.empty(found + 1, _QUEUED), borders, regions, chains, *merges)
    return merges


@inlined
def _slot(first: int, second: int) -> int:
    """Neighbours have near numbers, so this hash keeps their borders near in memory."""
    return unsigned(signed(first) + signed(second) + signed(min(first, second)))


@inlined
def _find(borders: Array, chains: Array, first: int, second: int) -> int:
    border = chains[_slot(first, second)]
    while border and min(borders[border]["region"][0], borders[border]["region"][1]) != min(first, second):
        border = borders[border]["chain"]
    return border


@inlined
def _chain(borders: Array, chains: Array, border: int) -> None:
    slot = _slot(borders[border]["region"][0], borders[border]["region"][1])
    borders[border]["chain"], chains[slot] = chains[slot], border


@inlined
def _unchain(borders: Array, chains: Array, border: int) -> None:
    slot = _slot(borders[border]["region"][0], borders[border]["region"][1])
    before = chains[slot]
    if before == border:
        chains[slot] = borders[border]["chain"]
        return
    while borders[before]["chain"] != border:
        before = borders[before]["chain"]
    borders[before]["chain"] = borders[border]["chain"]


@inlined
def _attach(borders: Array, regions: Array, border: int, side: int, region: int) -> None:
    borders[border]["region"][side] = region
    borders[border]["next_end"][side] = regions[region]["first_end"]
    regions[region]["first_end"] = 2 * border + side


@inlined
def _mean(borders: Array, border: int) -> np.float32:
    return np.float32(borders[border]["total"] / borders[border]["length"])


@kernel
def _collect(relief: Array, labels: Array, stride: int, borders: Array, regions: Array, chains: Array) -> int:
    """Add each pair of neighbouring pixels in two basins to those basins' border. Returns the number of borders."""
    found = 0
    for pixel in range(stride, len(labels) - stride):
        here = labels[unsigned(pixel)]
        for step in (1, stride):
            there = labels[unsigned(pixel + step)]
            if here != there and here and there:
                border = _find(borders, chains, here, there)
                if not border:
                    found += 1
                    border = np.uint32(found)
                    for side, region in ((0, here), (1, there)):
                        _attach(borders, regions, border, side, region)
                        regions[region]["ends"] += 1
                    _chain(borders, chains, border)
                borders[border]["total"] += max(relief[unsigned(pixel)], relief[unsigned(pixel + step)], np.float32(0))
                borders[border]["length"] += 1
    return found


@kernel
def _merge(
    waiting: Array,
    heap: Array,
    borders: Array,
    regions: Array,
    chains: Array,
    parent: Array,
    step: Array,
    levels: Array,
) -> None:
    """Every live border is in `waiting` or in `heap`, once, under a mean no greater than its own."""
    taken = size = steps = 0
    while taken < len(waiting) or size:
        if size and (taken == len(waiting) or heap[0]["mean"] < waiting[taken]["mean"]):
            mean, border = heap[0]["mean"], heap[0]["border"]
            size -= 1
            _sink(heap, size)
        else:
            mean, border = waiting[taken]["mean"], waiting[taken]["border"]
            taken += 1
        if not borders[border]["length"]:
            continue
        if _mean(borders, border) > mean:
            _rise(heap, size, _mean(borders, border), border)
            size += 1
            continue
        small, large = borders[border]["region"][0], borders[border]["region"][1]
        if regions[small]["ends"] > regions[large]["ends"]:
            small, large = large, small
        steps += 1
        parent[small], step[small], levels[steps] = large, steps, mean
        _unchain(borders, chains, border)
        borders[border]["length"] = 0
        _hand_over(borders, regions, chains, small, large)


@inlined
def _hand_over(borders: Array, regions: Array, chains: Array, small: int, large: int) -> None:
    regions[large]["ends"] += regions[small]["ends"]
    end = regions[small]["first_end"]
    while end:
        border, side = np.uint32(end >> 1), end & 1
        end = borders[border]["next_end"][side]
        if not borders[border]["length"]:
            continue
        _unchain(borders, chains, border)
        twin = _find(borders, chains, large, borders[border]["region"][1 - side])
        if twin:
            kept, gone = (twin, border) if _mean(borders, twin) <= _mean(borders, border) else (border, twin)
            borders[kept]["total"] += borders[gone]["total"]
            borders[kept]["length"] += borders[gone]["length"]
            borders[gone]["length"] = 0
            if kept == twin:
                continue
            _unchain(borders, chains, twin)
        _attach(borders, regions, border, side, large)
        _chain(borders, chains, border)


@inlined
def _rise(heap: Array, place: int, mean: float, border: int) -> None:
    """Put an entry in the free `place`, or as far above it as it belongs."""
    while place and heap[unsigned((place - 1) >> 1)]["mean"] > mean:
        heap[unsigned(place)] = heap[unsigned((place - 1) >> 1)]
        place = (place - 1) >> 1
    heap[unsigned(place)]["mean"], heap[unsigned(place)]["border"] = mean, border


@inlined
def _sink(heap: Array, size: int) -> None:
    """Move the gap at the top down to a leaf, and fill it with the entry just past the end."""
    place = 0
    while 2 * place + 1 < size:
        child = 2 * place + 1
        child += (child + 1 < size) & (heap[unsigned(child + 1)]["mean"] < heap[unsigned(child)]["mean"])
        heap[unsigned(place)] = heap[unsigned(child)]
        place = child
    _rise(heap, place, heap[size]["mean"], heap[size]["border"])
