"""Connected components of a band at every threshold, without touching every cell in a union-find.

Cells join from the highest level down, raster order breaking ties. A cell with a neighbour that
joined earlier is connected, from the start, to a peak; its basin is that peak's. Components change
only at saddles, whose earlier neighbours are not all connected round them. So a few raster passes
reduce the band to basins and saddles, and the union-find runs on those.
"""

from typing import NamedTuple

import numpy as np

from edgegauge.core.arrays import Array
from edgegauge.core.kernel import inlined, kernel, signed, unsigned

# The eight neighbours as (dy, dx), clockwise, and then the cell itself. The first four come earlier in raster order.
_RING = np.array([(0, -1), (-1, -1), (-1, 0), (-1, 1), (0, 1), (1, 1), (1, 0), (1, -1), (0, 0)])
_NO_ARC = 8
_UNMARKED = -1


class Basins(NamedTuple):
    """The basins of the levels of a band's cells."""

    levels: Array
    #: Each cell's basin; basin 0 holds the cells of level 0.
    basin_at: Array
    basin_count: int
    #: (saddles, 3): a level and the two basins that touch at it, highest level first.
    saddles: Array


class Markers(NamedTuple):
    """Cells that carry labels below `label_count`. A cell may be listed with several."""

    cells: Array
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
    """For each pattern of earlier neighbours: its arcs as ring positions, padded with `_NO_ARC`."""
    return np.array([(_arcs(earlier, connectivity) + [_NO_ARC] * 4)[:4] for earlier in range(256)], np.uint8)


_ARCS = {connectivity: _arc_table(connectivity) for connectivity in (4, 8)}


def find_basins(
    levels: Array, cells: Array, column: Array, top: int, connectivity: int, given: Array, given_count: int
) -> Basins:
    """Reduce the ascending `cells`, whose levels run from 1 to `top`. `column` is the band's.

    Every other cell keeps its basin in `given`, which is below `given_count`: basin 0 if its level is 0, or else
    a basin that is whole from the start, with a level above those of `cells`.
    """
    arcs, basin_at, patterns = _ARCS[connectivity], given.copy(), np.empty(len(cells), np.uint8)
    links, saddle_slots = np.empty((2, len(cells) + given_count + 1), np.uint32)
    _find_earlier_neighbours(levels, cells, column, patterns)
    heads, saddle_count = _follow_backwards(cells, column, arcs, patterns, given_count, basin_at, links, saddle_slots)
    count = _follow_forwards(cells, given_count, links[:heads], np.empty(heads, np.uint32), basin_at)
    unsorted, saddles = np.empty((2, 3 * saddle_count + 1, 3), np.uint32)
    found = _list_saddles(levels, cells, column, arcs, patterns, basin_at, saddle_slots[:saddle_count], unsorted)
    _sort_by_level(unsorted[:found], np.zeros(top + 1, np.uint32), saddles)
    return Basins(levels, basin_at, count, saddles[:found])


def grow(basins: Basins, markers: Markers, top: int) -> Growth:
    """Follow the components that hold a marker from level `top` down."""
    unsorted, marks = np.empty((2, len(markers.cells) + 1, 3), np.uint32)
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


@inlined
def _neighbour(column: Array, cell: int, position: int) -> int:
    return unsigned(signed(column[cell, unsigned(_RING[position, 0] + 1)]) + _RING[position, 1])


@kernel
def _find_earlier_neighbours(levels: Array, cells: Array, column: Array, patterns: Array) -> None:
    """Fill `patterns` with a bit for each neighbour, in the ring's order, that joins before the cell does."""
    for slot in range(len(cells)):
        cell = cells[slot]
        level, north, here, south = levels[cell], signed(column[cell, 0]), signed(cell), signed(column[cell, 2])
        patterns[slot] = (
            signed(levels[unsigned(here - 1)] >= level)
            | signed(levels[unsigned(north - 1)] >= level) << 1
            | signed(levels[unsigned(north)] >= level) << 2
            | signed(levels[unsigned(north + 1)] >= level) << 3
            | signed(levels[unsigned(here + 1)] > level) << 4
            | signed(levels[unsigned(south + 1)] > level) << 5
            | signed(levels[unsigned(south)] > level) << 6
            | signed(levels[unsigned(south - 1)] > level) << 7
        )


@kernel
def _follow_backwards(
    cells: Array,
    column: Array,
    arcs: Array,
    patterns: Array,
    given_count: int,
    head_at: Array,
    links: Array,
    saddle_slots: Array,
) -> tuple[int, int]:
    """Follow each cell's first arc to raster-earlier cells, as far as a head: a peak, or a cell that links ahead.

    Fills `head_at` with each cell's head's number, `links` with the cell that each head points to (a peak to
    itself, with bit 31 set), and `saddle_slots` with the saddles' places in `cells`.
    """
    heads, saddles = given_count, 0
    for slot in range(len(cells)):
        cell, pattern = cells[slot], patterns[slot]
        first = arcs[pattern, 0]
        other, is_head = _neighbour(column, cell, first), first > 3
        inherited = head_at[other]
        head_at[cell] = heads if is_head else inherited
        links[unsigned(heads)], saddle_slots[unsigned(saddles)] = signed(other) | signed(first == _NO_ARC) << 31, slot
        heads += is_head
        saddles += arcs[pattern, 1] != _NO_ARC
    return heads, saddles


@kernel
def _follow_forwards(cells: Array, given_count: int, links: Array, peak_of: Array, basin_at: Array) -> int:
    """Turn `basin_at` from heads into basins: `peak_of` resolves each head to its peak by pointer jumping.

    `links` is overwritten with each peak's basin. Returns the number of basins.
    """
    for head in range(given_count):
        peak_of[head] = links[head] = head
    count = given_count
    for head in range(given_count, len(links)):
        link = signed(links[head])
        peak_of[head], links[head] = basin_at[unsigned(link & 0x7FFFFFFF)], count
        count += link >> 31
    moved = True
    while moved:
        moved = False
        for head in range(len(links) - 1, -1, -1):
            nearer = peak_of[unsigned(head)]
            farther = peak_of[peak_of[nearer]]
            peak_of[unsigned(head)] = farther
            moved |= peak_of[farther] != farther
    for cell in cells:
        basin_at[cell] = links[peak_of[basin_at[cell]]]
    return count


@kernel
def _list_saddles(
    levels: Array,
    cells: Array,
    column: Array,
    arcs: Array,
    patterns: Array,
    basin_at: Array,
    slots: Array,
    saddles: Array,
) -> int:
    """Fill `saddles` with (level, basin, basin) for each further arc that leads to another basin."""
    found = 0
    for slot in slots:
        cell = cells[slot]
        for arc in range(1, 4):
            position = arcs[patterns[slot], arc]
            if position == _NO_ARC:
                break
            other, row = basin_at[_neighbour(column, cell, position)], unsigned(found)
            saddles[row, 0], saddles[row, 1], saddles[row, 2] = levels[cell], basin_at[cell], other
            found += other != basin_at[cell]
    return found


@kernel
def _list_marks(basins: Basins, markers: Markers, best: Array, marks: Array) -> int:
    """List (level, basin, label), leaving out markers that an earlier one of their basin makes idle.

    `best` holds each basin's highest level so far, with that marker's label in its low half.
    """
    found = 0
    for marker in range(len(markers.cells)):
        cell, label = markers.cells[marker], signed(markers.labels[marker])
        basin = basins.basin_at[cell]
        key = signed(basins.levels[cell]) << 32 | label
        mark = marks[unsigned(found)]
        mark[0], mark[1], mark[2] = basins.levels[cell], basin, label
        found += (basin != 0) & ((key > best[basin]) | (best[basin] & 0xFFFFFFFF != label))
        best[basin] = max(best[basin], key)
    return found


@kernel
def _sort_by_level(events: Array, starts: Array, ordered: Array) -> None:
    """Counting sort of rows into `ordered`, highest first column first. `starts` comes zeroed, one slot a level."""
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
    """Merge saddles and marks by level. A basin that joins while unmarked is marked when its parent is.

    A root of `forest` has a label exactly when its component holds a marker at the level reached.
    """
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
