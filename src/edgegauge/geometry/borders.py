"""The borders of a label map, as chains of pixel corners, and the rings that they form round each region."""

from typing import NamedTuple

import numpy as np

from edgegauge.core.arrays import Array
from edgegauge.geometry.chains import DEGREE, Chains, follow

# Headings are 0 to 3: +x, +y, -x, -y. For each, the (y, x) in the padded map of the pixel on the inner side of the
# step that leaves a corner. The pixel on the outer side is the entry before.
_INNER_Y, _INNER_X = np.array([[1, 1, 0, 0], [1, 0, 0, 1]])


class Borders(NamedTuple):
    """Corner (x, y) is the top left one of pixel (x, y). Region 0 is what lies outside the image."""

    chains: Chains
    #: (chains, 2): the regions on the inner side of each chain walked forwards, and walked backwards.
    sides: Array
    #: The outlines, as loops: for each region in turn the outer one, then those of its holes.
    rings: Chains
    #: For each point of `rings`, its place in `chains`.
    ring_points: Array
    #: The region of each ring.
    ring_regions: Array


def borders_of(labels: Array) -> Borders:
    """The borders of 4-connected regions numbered from 1. One along the image's own border has only its two ends."""
    padded = np.pad(labels, 1)
    links = np.zeros((labels.shape[0] + 1, labels.shape[1] + 1), np.uint8)
    level, upright = padded[1:, 1:-1] != padded[:-1, 1:-1], padded[1:-1, 1:] != padded[1:-1, :-1]
    for bit, where, differs in (
        (0, np.s_[:, :-1], level),
        (2, np.s_[:-1], upright),
        (4, np.s_[:, 1:], level),
        (6, np.s_[1:], upright),
    ):
        links[where] |= differs.view(np.uint8) << bit
    junctions = DEGREE[links] > 2
    junctions[[0, 0, -1, -1], [0, -1, 0, -1]] = True
    chains = follow(links, junctions)
    # Walk 2c is chain c forwards, and walk 2c + 1 is the same chain backwards.
    start = np.column_stack([chains.first, chains.last]).ravel()
    second = np.column_stack([chains.first + 1, chains.last - 1]).ravel()
    x, y = chains.x[start], chains.y[start]
    dx, dy = chains.x[second] - x, chains.y[second] - y
    heading = np.where(dx, 1 - dx, 2 - dy)
    regions = padded[y + _INNER_Y[heading], x + _INNER_X[heading]].astype(np.int64)
    following = _following(padded, x, y, heading, regions, np.repeat(chains.loops, 2))
    kept = (regions[::2] * regions[1::2] > 0)[chains.chain]
    kept[chains.ends] = True
    chains = chains.only(kept)
    return Borders(chains, regions.reshape(-1, 2), *_rings(chains, regions, following))


def _following(padded: Array, x: Array, y: Array, heading: Array, regions: Array, loops: Array) -> Array:
    """The walk that carries on round the same region after each.

    Where a region meets itself at a corner, the walk crosses to the other pixel. That gives two simple rings that
    touch, which is what a valid polygon needs, and not one ring that touches itself.
    """
    back = np.arange(len(x)) ^ 1
    turns = (heading[back] + 2 + np.arange(-1, 2)[:, None]) % 4
    ours = padded[y[back] + _INNER_Y[turns], x[back] + _INNER_X[turns]] == regions
    onward = turns[ours.argmax(axis=0), np.arange(len(x))]
    corner = 4 * (y * padded.shape[1] + x)
    order = np.argsort(corner + heading)
    found = np.searchsorted((corner + heading)[order], corner[back] + onward).clip(max=len(x) - 1)
    return np.where(loops, np.arange(len(x)), order[found])


def _rings(chains: Chains, regions: Array, following: Array) -> tuple[Chains, Array, Array]:
    walks: list[int] = []
    ring_starts, after = [], np.where(regions > 0, following, -1).tolist()
    for walk in range(len(after)):
        if after[walk] >= 0:
            ring_starts.append(len(walks))
        while (then := after[walk]) >= 0:
            walks.append(walk)
            after[walk], walk = -1, then
    chain, backwards = np.divmod(walks, 2)
    # A walk leaves its last point to the next one.
    sizes = np.diff(chains.starts)[chain] - ~chains.loops[chain]
    points = _runs(np.where(backwards, chains.last[chain], chains.first[chain]), sizes, 1 - 2 * backwards)
    rings = _loops(chains, points, np.add.reduceat(sizes, ring_starts))
    ring_regions = regions[np.array(walks)[ring_starts]]
    order = np.lexsort((-rings.areas(rings.x + 1j * rings.y), ring_regions))
    sizes = np.diff(rings.starts)[order]
    points = points[_runs(rings.first[order], sizes, np.ones_like(sizes))]
    return _loops(chains, points, sizes), points, ring_regions[order]


def _runs(firsts: Array, sizes: Array, steps: Array) -> Array:
    """Several ranges, end to end."""
    within = np.arange(sizes.sum()) - np.repeat(np.cumsum(sizes) - sizes, sizes)
    return np.repeat(firsts, sizes) + np.repeat(steps, sizes) * within


def _loops(chains: Chains, points: Array, sizes: Array) -> Chains:
    return Chains(chains.x[points], chains.y[points], np.r_[0, np.cumsum(sizes)], np.ones(len(sizes), bool))
