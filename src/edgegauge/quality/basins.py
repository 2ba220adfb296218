"""Connected components at every threshold, without touching every pixel in a union-find.

Pixels join from the highest level down, raster order breaking ties. A pixel with a neighbour that
joined earlier is connected, from the start, to a peak; its basin is that peak's. Components change
only at saddles, whose earlier neighbours are not all connected round them. So a few raster passes
reduce the image to basins and saddles, and the union-find runs on those.
"""

from typing import NamedTuple

import numpy as np

from edgegauge.core.arrays import Array
from edgegauge.core.kernel import inlined, kernel, signed, unsigned

# The eight neighbours as (dy, dx), clockwise. The first four come earlier in raster order.
_RING = ((0, -1), (-1, -1), (-1, 0), (-1, 1), (0, 1), (1, 1), (1, 0), (1, -1))
_OFF = 256
_UNMARKED = -1


class Basins(NamedTuple):
    """The basins of a padded level map."""

    levels: Array
    #: Each pixel's basin; basin 0 holds the pixels of level 0.
    basin_at: Array
    basin_count: int
    #: (saddles, 3): a level and the two basins that touch at it, highest level first.
    saddles: Array


class Markers(NamedTuple):
    """Pixels that carry labels below `label_count`. A pixel may be listed with several."""

    pixels: Array
    labels: Array
    label_count: int


class Growth(NamedTuple):
    """What changes at each level as the marked components grow."""

    #: The change in the number of components that hold a marker.
    components: Array
    #: The number of labels that have their first marker at this level.
    labels_seen: Array
    #: The number of times that two classes of labels become one by sharing a component.
    label_merges: Array
    #: For each basin, the highest level at which its component holds a marker.
    marked_at: Array


def _arcs(earlier: int, connectivity: int) -> list[int]:
    """One neighbour from each separate run of earlier neighbours: north first, then raster-earlier ones."""
    order = [2, 1, 3, 0, 6, 4, 5, 7] if connectivity == 8 else [2, 0, 6, 4]
    seen: set[int] = set()
    arcs = []
    for start in order:
        if earlier >> start & 1 and start not in seen:
            arcs.append(start)
            frontier = [start]
            while frontier:
                seen.add(here := frontier.pop())
                reach = (1, -1, 2, -2) if connectivity == 8 and here % 2 == 0 else (1, -1)
                frontier += [n for step in reach if earlier >> (n := (here + step) % 8) & 1 and n not in seen]
    return arcs


def _arc_table(connectivity: int) -> Array:
    """For each pattern of earlier neighbours: its arcs as ring positions, padded with 8."""
    return np.array([(_arcs(earlier, connectivity) + [8] * 4)[:4] for earlier in range(256)] + [[8] * 4], np.uint8)


_ARCS = {connectivity: _arc_table(connectivity) for connectivity in (4, 8)}


def find_basins(levels: Array, top: int, connectivity: int) -> Basins:
    """Reduce a map of levels from 0 (never on) to `top`, in a border of zeros."""
    flat, arcs = levels.ravel(), _ARCS[connectivity]
    patterns = np.empty(flat.size, np.uint16)
    basin_at, heads, saddle_pixels = np.empty((3, flat.size), np.uint32)
    steps, roles = np.empty(9, np.int64), np.empty((len(arcs), 3), np.uint32)
    _find_earlier_neighbours(flat, levels.shape[1], patterns, steps)
    head_count, saddle_count = _follow_backwards(patterns, arcs, steps, roles, basin_at, heads, saddle_pixels)
    count = _follow_forwards(patterns, arcs, steps, basin_at, heads[:head_count], np.empty(head_count, np.uint32))
    unsorted, saddles = np.empty((2, 3 * saddle_count + 1, 3), np.uint32)
    found = _list_saddles(flat, patterns, arcs, steps, basin_at, saddle_pixels[:saddle_count], unsorted)
    _sort_by_level(unsorted[:found], np.zeros(top + 1, np.uint32), saddles)
    return Basins(flat, basin_at, count, saddles[:found])


def grow(basins: Basins, markers: Markers, top: int) -> Growth:
    """Follow the components that hold a marker from level `top` down."""
    unsorted, marks = np.empty((2, len(markers.pixels) + 1, 3), np.uint32)
    found = _list_marks(basins, markers, np.zeros(basins.basin_count, np.int64), unsorted)
    _sort_by_level(unsorted[:found], np.zeros(top + 1, np.uint32), marks)
    components, labels_seen, label_merges = np.zeros((3, top + 1), np.int32)
    growth = Growth(components, labels_seen, label_merges, np.zeros(basins.basin_count, np.uint32))
    forest = _Forest(
        parent=np.arange(basins.basin_count, dtype=np.int32),
        label=np.full(basins.basin_count, _UNMARKED, np.int32),
        label_parent=np.full(markers.label_count, _UNMARKED, np.int32),
        unmarked_joins=np.empty((basins.basin_count, 2), np.int32),
    )
    _grow(basins.saddles, marks[:found], forest, growth)
    return growth


@kernel
def _find_earlier_neighbours(levels: Array, width: int, patterns: Array, steps: Array) -> None:
    for position in range(8):
        steps[position] = _RING[position][0] * width + _RING[position][1]
    steps[8] = 0
    for pixel in range(width + 1):
        patterns[pixel] = patterns[len(levels) - 1 - pixel] = _OFF
    above, here, below = levels, levels[width:], levels[2 * width :]
    out = patterns[width + 1 : len(levels) - width - 1]
    for x in range(len(out)):
        level = here[x + 1]
        pattern = (
            (here[x] >= level)
            | (above[x] >= level) << 1
            | (above[x + 1] >= level) << 2
            | (above[x + 2] >= level) << 3
            | (here[x + 2] > level) << 4
            | (below[x + 2] > level) << 5
            | (below[x + 1] > level) << 6
            | (below[x] > level) << 7
        )
        out[x] = pattern if level else _OFF


@kernel
def _follow_backwards(
    patterns: Array, arcs: Array, steps: Array, roles: Array, head_at: Array, heads: Array, saddles: Array
) -> tuple[int, int]:
    """Follow links to raster-earlier pixels, as far as a head: a peak, or a pixel that links ahead."""
    for pattern in range(len(arcs)):
        roles[pattern, 0] = max(-steps[arcs[pattern, 0]], 0)
        roles[pattern, 1] = arcs[pattern, 0] > 3 and pattern != _OFF
        roles[pattern, 2] = arcs[pattern, 1] != 8
    head_count, saddle_count = unsigned(1), unsigned(0)
    heads[0] = 0
    for pixel in range(len(patterns)):
        role = roles[patterns[pixel]]
        step_back, is_head, is_saddle = role[0], role[1], role[2]
        head_at[pixel] = head_count * is_head
        head_at[pixel] = head_at[unsigned(pixel - step_back)]
        heads[head_count] = saddles[saddle_count] = pixel
        head_count += is_head
        saddle_count += is_saddle
    return int(head_count), int(saddle_count)


@kernel
def _follow_forwards(patterns: Array, arcs: Array, steps: Array, basin_at: Array, heads: Array, peak_of: Array) -> int:
    """Resolve each head to its peak by pointer jumping, and number the peaks."""
    count = 0
    for head in range(len(heads)):
        step = steps[arcs[patterns[heads[head]], 0]]
        peak_of[head] = basin_at[unsigned(heads[head] + step)]
        heads[head] = count
        count += step == 0
    moved = True
    while moved:
        moved = False
        for head in range(len(heads) - 1, -1, -1):
            nearer = peak_of[unsigned(head)]
            farther = peak_of[peak_of[nearer]]
            peak_of[unsigned(head)] = farther
            moved |= peak_of[farther] != farther
    for head in range(len(heads)):
        peak_of[head] = heads[peak_of[head]]
    for pixel in range(len(basin_at)):
        basin_at[pixel] = peak_of[basin_at[pixel]]
    return count


@kernel
def _list_saddles(
    levels: Array, patterns: Array, arcs: Array, steps: Array, basin_at: Array, pixels: Array, saddles: Array
) -> int:
    found = 0
    for pixel in pixels:
        for arc in range(1, 4):
            position = arcs[patterns[pixel], arc]
            if position == 8:
                break
            other = basin_at[unsigned(pixel + steps[position])]
            saddle = saddles[unsigned(found)]
            saddle[0], saddle[1], saddle[2] = levels[pixel], basin_at[pixel], other
            found += other != basin_at[pixel]
    return found


@kernel
def _list_marks(basins: Basins, markers: Markers, best: Array, marks: Array) -> int:
    """List (level, basin, label), leaving out markers that an earlier one of their basin makes idle."""
    found = 0
    for marker in range(len(markers.pixels)):
        pixel, label = markers.pixels[marker], signed(markers.labels[marker])
        basin = basins.basin_at[pixel]
        key = signed(basins.levels[pixel]) << 32 | label
        mark = marks[unsigned(found)]
        mark[0], mark[1], mark[2] = basins.levels[pixel], basin, label
        found += (basin != 0) & ((key > best[basin]) | (best[basin] & 0xFFFFFFFF != label))
        best[basin] = max(best[basin], key)
    return found


@kernel
def _sort_by_level(events: Array, starts: Array, ordered: Array) -> None:
    for event in range(len(events)):
        starts[events[event, 0]] += 1
    total = 0
    for level in range(len(starts) - 1, -1, -1):
        total, starts[level] = total + starts[level], total
    for event in range(len(events)):
        slot = starts[events[event, 0]]
        starts[events[event, 0]] = slot + 1
        for column in range(3):
            ordered[slot, column] = events[event, column]


class _Forest(NamedTuple):
    parent: Array
    #: For a root, a label that its component holds.
    label: Array
    label_parent: Array
    unmarked_joins: Array


@kernel
def _grow(saddles: Array, marks: Array, forest: _Forest, growth: Growth) -> None:
    """Merge saddles and marks by level. A basin that joins while unmarked is marked when its parent is."""
    next_mark = joins = 0
    for saddle in range(len(saddles) + 1):
        level = saddles[saddle, 0] if saddle < len(saddles) else 0
        while next_mark < len(marks) and marks[next_mark, 0] >= level:
            _add_mark(forest, growth, marks[next_mark])
            next_mark += 1
        if saddle == len(saddles):
            break
        first, second = _root(forest.parent, saddles[saddle, 1]), _root(forest.parent, saddles[saddle, 2])
        if first == second:
            continue
        kept, joined = min(first, second), max(first, second)
        if forest.label[kept] == _UNMARKED and forest.label[joined] != _UNMARKED:
            kept, joined = joined, kept
        forest.parent[joined] = kept
        if forest.label[kept] == _UNMARKED:
            forest.unmarked_joins[joins, 0], forest.unmarked_joins[joins, 1] = joined, kept
            joins += 1
        elif forest.label[joined] == _UNMARKED:
            growth.marked_at[joined] = level
        else:
            growth.components[level] -= 1
            growth.label_merges[level] += _unite(forest.label_parent, forest.label[kept], forest.label[joined])
    for join in range(joins - 1, -1, -1):
        growth.marked_at[forest.unmarked_joins[join, 0]] = growth.marked_at[forest.unmarked_joins[join, 1]]


@inlined
def _add_mark(forest: _Forest, growth: Growth, mark: Array) -> None:
    level, root, label = mark[0], _root(forest.parent, mark[1]), np.int32(mark[2])
    if forest.label_parent[label] == _UNMARKED:
        forest.label_parent[label] = label
        growth.labels_seen[level] += 1
    if forest.label[root] == _UNMARKED:
        forest.label[root] = label
        growth.marked_at[root] = level
        growth.components[level] += 1
    else:
        growth.label_merges[level] += _unite(forest.label_parent, forest.label[root], label)


@inlined
def _root(parent: Array, member: int) -> np.uint32:
    node = np.uint32(parent[np.uint32(parent[np.uint32(member)])])
    while parent[node] != node:
        parent[node] = parent[np.uint32(parent[node])]
        node = np.uint32(parent[node])
    parent[np.uint32(member)] = node
    return node


@inlined
def _unite(parent: Array, first: int, second: int) -> bool:
    first_root, second_root = _root(parent, first), _root(parent, second)
    parent[second_root] = first_root
    return bool(first_root != second_root)
