"""The truth as chains of curve pixels between junctions."""

from typing import NamedTuple

import numpy as np

from edgegauge.core.arrays import Array
from edgegauge.core.kernel import inlined, kernel, signed

# South first, so that a line is walked downwards and a loop has its inside on the positive side.
_STEPS = ((1, 0), (0, 1), (1, -1), (1, 1), (0, -1), (-1, 0), (-1, -1), (-1, 1))
_NO_LINK = -1


class TruthGraph(NamedTuple):
    """One row for each true pixel, in raster order. Coordinates are those of the padded image."""

    y: Array
    x: Array
    #: (n, 2): the curve pixels before and after each row, or the row itself where there is none.
    along: Array
    #: (n, 4): the (dy, dx) steps to predecessor and successor; zero at a junction.
    bearings: Array


def trace(padded: Array) -> tuple[TruthGraph, Array]:
    """The graph of a truth in a blank border, and the map from true pixels to their rows."""
    pixels = np.flatnonzero(padded)
    y, x = np.divmod(pixels, padded.shape[1])
    row_at = np.empty(padded.shape, np.uint32)
    row_at.ravel()[pixels] = np.arange(len(pixels))
    graph = TruthGraph(y, x, np.empty((len(pixels), 2), np.uint32), np.zeros((len(pixels), 4), np.int8))
    links = np.full((len(pixels), 2), _NO_LINK, np.int64)
    _link(padded, row_at, graph, links)
    _orient(graph, links, np.zeros(len(pixels), np.bool_))
    return graph, row_at


@kernel
def _link(padded: Array, row_at: Array, graph: TruthGraph, links: Array) -> None:
    """Give each curve pixel its one or two links. A junction is left with none."""
    for row in range(len(links)):
        y, x = graph.y[row], graph.x[row]
        degree = 0
        for dy, dx in _STEPS:
            shortcut = dy != 0 and dx != 0 and (padded[y + dy, x] or padded[y, x + dx])
            if padded[y + dy, x + dx] and not shortcut:
                links[row, min(degree, 1)] = row_at[y + dy, x + dx]
                degree += 1
        if degree > 2:
            links[row, 0] = links[row, 1] = _NO_LINK
        graph.along[row, 0] = graph.along[row, 1] = row


@kernel
def _orient(graph: TruthGraph, links: Array, walked: Array) -> None:
    """Walk each chain once: open ones from an end, then the loops that remain."""
    for loops in (False, True):
        for start in range(len(links)):
            if walked[start] or not _is_curve(links, start):
                continue
            if loops or not _is_curve(links, links[start, 1]):
                before = links[start, 1]
            elif not _is_curve(links, links[start, 0]):
                before = links[start, 0]
            else:
                continue
            row = signed(start)
            while _is_curve(links, row) and not walked[row]:
                after = links[row, 1] if links[row, 0] == before else links[row, 0]
                walked[row] = True
                _record(graph, links, row, before, after)
                before, row = row, after


@inlined
def _is_curve(links: Array, row: int) -> bool:
    return row != _NO_LINK and links[row, 0] != _NO_LINK


@inlined
def _record(graph: TruthGraph, links: Array, row: int, before: int, after: int) -> None:
    for side in range(2):
        other, opposite = (before, after) if side == 0 else (after, before)
        if _is_curve(links, other):
            graph.along[row, side] = other
        towards, sign = (opposite, -1) if other == _NO_LINK else (other, 1)
        graph.bearings[row, 2 * side] = sign * (graph.y[towards] - graph.y[row])
        graph.bearings[row, 2 * side + 1] = sign * (graph.x[towards] - graph.x[row])
