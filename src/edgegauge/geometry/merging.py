"""Merging neighbouring basins in order of the mean strength along their shared border.

The mean alone would keep the slivers that lie on the flank of a strong edge, since all round them is strong. So a
border counts in full only if it stands well above the floors of both its regions. A basin's floor is its own mean
strength, less a multiple of its depth: a sliver spills over at once, but a small object in a thick ring does not.
A region's floor is the lowest of its basins'.

When two regions join, their borders with a third become one, whose mean lies between the two. So levels never
fall, and the weaker border's place in the queue is still early enough: it is kept, and queued again when its turn
shows it to be out of date. The borders start out sorted, so only those queued again pass through a heap.

A large map is first merged band by band, which keeps the work in the processor's cache. Two regions may merge early
if their border is the lowest of both. So once a region's lowest border leads out of the band, or to a region that is
held, it is held too, until the last pass over the whole map. The result is that of merging in order.

A border is found from its two regions through `chains`, a hash table that is linked through the borders themselves.
Each region also lists its borders, as ends: end 2b and end 2b + 1 belong to border b. Borders that have gone stay
in those lists, and are skipped. The region with the shorter list is the one that is renamed.
"""

from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np

from edgegauge.core.arrays import Array
from edgegauge.core.kernel import inlined, kernel, signed, unsigned
from edgegauge.geometry.watershed import Basins

# Border 0 is never used, so 0 ends a chain or a list. A length of 0 marks a border that has gone.
_BORDER = np.dtype(
    [("total", "f8"), ("length", "u4"), ("chain", "u4"), ("region", "u4", 2), ("next_end", "u4", 2)], align=True
)
_REGION = np.dtype([("first_end", "u4"), ("ends", "u4"), ("floor", "f4"), ("held", "u4")])
_BASIN = np.dtype([("total", "f8"), ("area", "f8"), ("lowest", "f4"), ("spill", "f4")])
# In this order, so that the entries sort by level as 64-bit integers do: floats from 0 up sort as their bits.
_QUEUED = np.dtype([("border", "<u4"), ("level", "<f4")])
#: A border counts in full once it stands above a floor by 1 / RISE of its mean, and never for less than LEAST of it.
RISE, LEAST = 2.5, 0.01
#: How many times its depth a basin's floor lies below its mean.
DEPTHS = 1.5
_BASINS_IN_BAND = 8192


class Merges(NamedTuple):
    """A forest of basins, of logarithmic depth, in which steps rise towards the root."""

    #: The basin that each was merged into.
    parent: Array
    #: The step, from 1, at which that happened; past the last step for the root.
    step: Array
    #: The level of the border that each step removed; 0 for step 0.
    levels: Array


def merge_by_mean(basins: Basins) -> Merges:
    """Merge until one region is left. Between two pixels the strength is the greater of theirs, and at least 0."""
    slots = basins.basins + 1
    # A planar graph has fewer than three edges for each vertex.
    borders, regions = np.zeros(3 * slots, _BORDER), np.zeros(slots, _REGION)
    chains = np.zeros(3 * slots, np.uint32)
    sums = np.zeros(slots, _BASIN)
    sums["lowest"] = sums["spill"] = np.finfo(np.float32).max
    found = _collect(basins.relief, basins.labels, basins.stride, borders, regions, chains, sums)
    sums = sums[1:]
    regions["floor"][1:] = np.maximum(
        sums["total"] / sums["area"] - DEPTHS * (sums["spill"].astype(float) - sums["lowest"]), 0
    )
    parent, step, levels = np.arange(slots, dtype=np.uint32), np.zeros(slots, np.uint32), np.zeros(slots, np.float32)
    heap, steps = np.empty(found + 1, _QUEUED), 0
    for band, listed in _passes(borders[: found + 1], regions):
        waiting = np.empty(len(listed), _QUEUED)
        _queue(listed, borders, regions, waiting)
        waiting.view("<u8").sort()
        regions["held"][band] = False
        steps = _merge(waiting, heap, borders, regions, chains, steps, parent, step, levels)
        regions["held"][band] = True
    order = np.argsort(levels[: steps + 1], kind="stable")
    renumbered = np.full(steps + 1, slots, np.uint32)
    renumbered[order[1:]] = np.arange(1, steps + 1)
    return Merges(parent, renumbered[step], levels[order])


def _passes(borders: Array, regions: Array) -> Iterator[tuple[slice, Array]]:
    """The regions of each pass, and the borders that touch them and have not gone."""
    if len(regions) > 2 * _BASINS_IN_BAND:
        regions["held"] = True
        first, second = (borders["region"] // _BASINS_IN_BAND).astype(np.uint16).T
        across = np.flatnonzero(first != second)
        bands, listed = np.r_[first, second[across]], np.r_[np.arange(len(borders)), across]
        in_order = listed[np.argsort(bands, kind="stable")]
        for band, touching in enumerate(np.split(in_order, np.cumsum(np.bincount(bands))[:-1])):
            yield (
                np.s_[band * _BASINS_IN_BAND : (band + 1) * _BASINS_IN_BAND],
                touching[borders["length"][touching] > 0],
            )
    yield np.s_[:], np.flatnonzero(borders["length"])


@inlined
def _slot(first: int, second: int) -> int:
    """Neighbours have near numbers, so this hash keeps their borders near in memory."""
    return unsigned(signed(first) + signed(second) + signed(min(first, second)))


@inlined
def _find(borders: Array, chains: Array, first: int, second: int) -> Any:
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


@inlined
def _level(borders: Array, regions: Array, border: int) -> np.float32:
    mean, ends = _mean(borders, border), borders[border]["region"]
    floor = max(regions[ends[0]]["floor"], regions[ends[1]]["floor"])
    return np.float32(max(LEAST * mean, min(mean, RISE * (mean - floor))))


@kernel
def _queue(listed: Array, borders: Array, regions: Array, waiting: Array) -> None:
    """Fill `waiting` with the listed borders and their levels."""
    for place in range(len(waiting)):
        waiting[place]["border"], waiting[place]["level"] = listed[place], _level(borders, regions, listed[place])


@kernel
def _collect(
    relief: Array, labels: Array, stride: int, borders: Array, regions: Array, chains: Array, sums: Array
) -> int:
    """Add each pixel to its basin's `sums`, and each pair of neighbours in two basins to their border.

    Returns the number of borders.
    """
    found = 0
    for pixel in range(stride, len(labels) - stride):
        here = labels[unsigned(pixel)]
        height, basin = max(relief[unsigned(pixel)], np.float32(0)), sums[here]
        basin["total"], basin["area"], basin["lowest"] = (
            basin["total"] + height,
            basin["area"] + 1,
            min(basin["lowest"], height),
        )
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
                crest = max(height, relief[unsigned(pixel + step)])
                basin["spill"], sums[there]["spill"] = min(basin["spill"], crest), min(sums[there]["spill"], crest)
                borders[border]["total"] += crest
                borders[border]["length"] += 1
    return found


@kernel
def _merge(
    waiting: Array,
    heap: Array,
    borders: Array,
    regions: Array,
    chains: Array,
    steps: int,
    parent: Array,
    step: Array,
    levels: Array,
) -> int:
    """Carry on from `steps` merges, and return how many there are then.

    Every live border of a region that is not held is in `waiting` or in `heap`, under a level no greater than its own.
    """
    taken = size = 0
    while taken < len(waiting) or size:
        if size and (taken == len(waiting) or heap[0]["level"] < waiting[taken]["level"]):
            level, border = heap[0]["level"], heap[0]["border"]
            size -= 1
            _sink(heap, size)
        else:
            level, border = waiting[taken]["level"], waiting[taken]["border"]
            taken += 1
        if not borders[border]["length"]:
            continue
        now = _level(borders, regions, border)
        if now > level:
            _rise(heap, size, now, border)
            size += 1
            continue
        small, large = borders[border]["region"][0], borders[border]["region"][1]
        if regions[small]["held"] or regions[large]["held"]:
            regions[small]["held"] = regions[large]["held"] = True
            continue
        if regions[small]["ends"] > regions[large]["ends"]:
            small, large = large, small
        steps += 1
        parent[small], step[small], levels[steps] = large, steps, level
        _unchain(borders, chains, border)
        borders[border]["length"] = 0
        _hand_over(borders, regions, chains, small, large)
    return steps


@inlined
def _hand_over(borders: Array, regions: Array, chains: Array, small: int, large: int) -> None:
    regions[large]["ends"] += regions[small]["ends"]
    regions[large]["floor"] = min(regions[large]["floor"], regions[small]["floor"])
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
def _rise(heap: Array, place: int, level: float, border: int) -> None:
    """Put an entry in the free `place`, or as far above it as it belongs."""
    while place and heap[unsigned((place - 1) >> 1)]["level"] > level:
        heap[unsigned(place)] = heap[unsigned((place - 1) >> 1)]
        place = (place - 1) >> 1
    heap[unsigned(place)]["level"], heap[unsigned(place)]["border"] = level, border


@inlined
def _sink(heap: Array, size: int) -> None:
    """Move the gap at the top down to a leaf, and fill it with the entry just past the end."""
    place = 0
    while 2 * place + 1 < size:
        child = 2 * place + 1
        child += (child + 1 < size) & (heap[unsigned(child + 1)]["level"] < heap[unsigned(child)]["level"])
        heap[unsigned(place)] = heap[unsigned(child)]
        place = child
    _rise(heap, place, heap[size]["level"], heap[size]["border"])
