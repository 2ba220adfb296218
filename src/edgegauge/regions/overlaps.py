"""How far a hierarchy's regions agree with the true ones, at every threshold in one pass.

The contingency table is kept sparse, as cells: a true region, a found region, and the pixels that they share. Cells
are grouped by true region. At each threshold the found regions are renamed after that threshold's joins, and cells
that now have the same name are added up, so the table shrinks as the hierarchy coarsens.
"""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from edgegauge.core.arrays import Array
from edgegauge.core.kernel import inlined, kernel
from edgegauge.regions.hierarchy import Hierarchy, small_numbers

# The sums that the kernel gives for each threshold. The first three are over cells, and the others over found regions.
_COVERED, _SHARED_SQUARES, _SHARED_BITS, _FOUND_COVERED, _FOUND_SQUARES, _FOUND_BITS = range(6)
_FOUND = np.dtype([("parent", "i4"), ("cell", "i4"), ("size", "f8"), ("best", "f8")])


class Agreement(NamedTuple):
    """One image's figures. The arrays have an entry for each threshold."""

    #: The pixels that count, times the annotators: the image's weight when coverings are pooled.
    weight: int
    covering: Array
    #: The covering of the found regions by the true ones of all annotators.
    reverse_covering: Array
    pri: Array
    voi: Array
    #: The covering when each true region takes its best match at any threshold.
    best_covering: float


def agreement(hierarchies: Sequence[Hierarchy], truths: Sequence[Array], counts: Array | None = None) -> Agreement:
    """The figures at each threshold of each hierarchy in turn, over the pixels that are true in `counts`."""
    chosen = slice(None) if counts is None else counts.ravel()
    flat_truths = [small_numbers(truth).ravel()[chosen] for truth in truths]
    pixels, annotators = len(flat_truths[0]), len(truths)
    parts, best = [], None
    for leaves, joins, joined in hierarchies:
        starts, regions, shared = _cells(leaves.ravel()[chosen], flat_truths)
        true_sizes = np.add.reduceat(shared, starts[:-1])
        best = np.zeros(len(true_sizes)) if best is None else best
        found = np.zeros(int(leaves.max()) + 1, _FOUND)
        found["parent"], found["size"] = np.arange(len(found)), np.bincount(regions, shared, len(found)) / annotators
        parts.append(np.zeros((len(joined), 6)))
        _sweep(joins, joined, starts, regions, shared, true_sizes, found, best, parts[-1])
    sums = np.concatenate(parts).T
    weight = pixels * annotators
    # Twice the pairs of pixels that one labelling puts together and the other apart, over all annotators.
    disagreeing = annotators * sums[_FOUND_SQUARES] + (true_sizes**2).sum() - 2 * sums[_SHARED_SQUARES]
    bits = annotators * sums[_FOUND_BITS] + true_sizes @ np.log2(true_sizes) - 2 * sums[_SHARED_BITS]
    return Agreement(
        weight,
        covering=sums[_COVERED] / weight,
        reverse_covering=sums[_FOUND_COVERED] / pixels,
        pri=1 - disagreeing / (weight * max(pixels - 1, 1)),
        voi=np.maximum(bits / weight, 0),
        best_covering=float(true_sizes @ best) / weight,
    )


def _cells(leaves: Array, truths: Sequence[Array]) -> tuple[Array, Array, Array]:
    """One cell for each run of pixels: where each true region's cells start, their leaves, and their sizes."""
    leaf_changes = leaves[1:] != leaves[:-1]
    firsts, regions, shared = [], [], []
    for truth in truths:
        runs = np.flatnonzero(np.concatenate([[True], leaf_changes | (truth[1:] != truth[:-1]), [True]]))
        order = np.argsort(truth[runs[:-1]], kind="stable")
        starts = runs[order]
        in_order = truth[starts]
        firsts.append(np.concatenate([[True], in_order[1:] != in_order[:-1]]))
        regions.append(leaves[starts])
        shared.append(runs[order + 1] - starts)
    starts = np.flatnonzero(np.concatenate([*firsts, [True]]))
    return starts, np.concatenate(regions).astype(np.int32), np.concatenate(shared).astype(float)


@kernel
def _sweep(
    joins: Array,
    joined: Array,
    starts: Array,
    regions: Array,
    shared: Array,
    true_sizes: Array,
    found: Array,
    best: Array,
    sums: Array,
) -> None:
    """Fill `sums`, and raise `best` to each true region's greatest overlap.

    `found` is a union-find forest. A root also holds its region's size and, within one threshold, its best overlap.
    """
    made = 0
    for threshold in range(len(joined)):
        changed = threshold == 0
        for join in range(made, joined[threshold]):
            first, second = _root(found, joins[join, 0]), _root(found, joins[join, 1])
            if first != second:
                small, large = (first, second) if found[first]["size"] < found[second]["size"] else (second, first)
                found[small]["parent"] = large
                found[large]["size"] += found[small]["size"]
                changed = True
        made = joined[threshold]
        if changed:
            _add_up_cells(starts, regions, shared, found)
            _measure(starts, regions, shared, true_sizes, found, best, sums[threshold])
        else:
            for column in range(sums.shape[1]):
                sums[threshold, column] = sums[threshold - 1, column]


@inlined
def _root(found: Array, region: int) -> int:
    while found[region]["parent"] != region:
        found[region]["parent"] = found[found[region]["parent"]]["parent"]
        region = found[region]["parent"]
    return region


@inlined
def _add_up_cells(starts: Array, regions: Array, shared: Array, found: Array) -> None:
    """Close up the table in place. A root's `cell` is its latest, which counts only if it is in this group."""
    kept = 0
    for group in range(len(starts) - 1):
        first, starts[group] = starts[group], kept
        for cell in range(first, starts[group + 1]):
            region = _root(found, regions[cell])
            latest = found[region]["cell"]
            if starts[group] <= latest < kept and regions[latest] == region:
                shared[latest] += shared[cell]
            else:
                regions[kept], shared[kept], found[region]["cell"] = region, shared[cell], kept
                kept += 1
    starts[-1] = kept


@inlined
def _measure(
    starts: Array, regions: Array, shared: Array, true_sizes: Array, found: Array, best: Array, sums: Array
) -> None:
    for group in range(len(true_sizes)):
        most = 0.0
        for cell in range(starts[group], starts[group + 1]):
            region, both = found[regions[cell]], shared[cell]
            overlap = both / (region["size"] + true_sizes[group] - both)
            most, region["best"] = max(most, overlap), max(region["best"], overlap)
            sums[_SHARED_SQUARES] += both * both
            sums[_SHARED_BITS] += both * math.log2(both)
        sums[_COVERED] += most * true_sizes[group]
        best[group] = max(best[group], most)
    for cell in range(starts[-1]):
        region = found[regions[cell]]
        # Clearing its best overlap counts each found region once.
        if region["best"] > 0:
            sums[_FOUND_COVERED] += region["best"] * region["size"]
            sums[_FOUND_SQUARES] += region["size"] * region["size"]
            sums[_FOUND_BITS] += region["size"] * math.log2(region["size"])
            region["best"] = 0
