"""A `ucm2`, a closed map or a label map, as its finest regions and the joins between them."""

from typing import NamedTuple

import cv2
import numpy as np

from edgegauge.core.arrays import Array
from edgegauge.geometry.watershed import watershed


class Hierarchy(NamedTuple):
    """Nested segmentations, one for each of some ascending thresholds."""

    #: (H, W): each pixel's finest region, as a small whole number.
    leaves: Array
    #: (n, 2): pairs of leaves, in the order in which they come to be in one region.
    joins: Array
    #: For each threshold, how many of the joins have been made.
    joined: Array


def of_labels(labels: Array) -> Hierarchy:
    """One segmentation."""
    return Hierarchy(small_numbers(labels), np.empty((0, 2), np.int32), np.zeros(1, np.int64))


def of_ucm2(grid: Array, thresholds: Array) -> Hierarchy:
    """The connected components of `grid <= threshold`, read at the odd indices, which stand for the pixels."""
    limits = thresholds.astype(grid.dtype)
    finest = np.ascontiguousarray(grid <= limits[0]).view(np.uint8)
    leaves = np.ascontiguousarray(cv2.connectedComponents(finest, connectivity=4)[1][1::2, 1::2])
    first, second = _neighbours_apart(leaves)
    (y, x), (other_y, other_x) = np.divmod(first, leaves.shape[1]), np.divmod(second, leaves.shape[1])
    since = np.searchsorted(limits, grid[y + other_y + 1, x + other_x + 1], side="left")
    return _ordered(leaves, first, second, since, len(limits))


def of_closed_map(strength: Array, thresholds: Array) -> Hierarchy:
    """The 4-connected components under each threshold. A contour pixel goes with its weakest neighbour.

    Of equally weak ones that is the one above, else left, below or right: `closed_contours` puts the contour
    between two level pixels on the upper or left one.
    """
    strength = np.ascontiguousarray(strength, np.float32)
    basins = watershed(strength)
    leaves = basins.inside(basins.labels).astype(np.int32)
    first, second = _neighbours_apart(leaves)
    passes = np.maximum(strength.ravel()[first], strength.ravel()[second])
    since = np.searchsorted(thresholds.astype(np.float32), passes, side="right")
    return _ordered(leaves, first, second, since, len(thresholds))


def small_numbers(labels: Array) -> Array:
    """The same regions, with numbers from 0 that are small enough to index a table."""
    if labels.dtype.kind in "iu" and labels.min() >= 0 and labels.max() < 2**16:
        return np.ascontiguousarray(labels, np.uint16)
    return np.unique(labels, return_inverse=True)[1].reshape(labels.shape)


def _neighbours_apart(leaves: Array) -> tuple[Array, Array]:
    """The flat indices of each two neighbouring pixels that lie in different leaves."""
    flat, width = leaves.ravel(), leaves.shape[1]
    differs = flat[:-1] != flat[1:]
    differs[width - 1 :: width] = False
    left, upper = np.flatnonzero(differs), np.flatnonzero(flat[:-width] != flat[width:])
    return np.concatenate([left, upper]), np.concatenate([left + 1, upper + width])


def _ordered(leaves: Array, first: Array, second: Array, since: Array, thresholds: int) -> Hierarchy:
    order = np.argsort(since.astype(np.uint16), kind="stable")
    joins = np.column_stack([leaves.ravel()[first[order]], leaves.ravel()[second[order]]])
    return Hierarchy(leaves, joins, np.cumsum(np.bincount(since, minlength=thresholds))[:thresholds])
