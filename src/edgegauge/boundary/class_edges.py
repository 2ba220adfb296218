"""Each class's boundary, from a label map."""

import numpy as np

from edgegauge.core.arrays import Array


def class_edges(labels: Array, objects: Array | None, radius_px: int, silent: Array | None = None) -> dict[int, Array]:
    """For each label, the flat indices (with repeats) of the pixels on both sides of its boundary.

    Two pixels within the radius make a boundary if their labels or their `objects` differ, unless either is
    `silent`. Both pixels then belong to the boundaries of both labels.

    Examples
    --------
    >>> class_edges(np.array([[7, 7, 9, 9]]), None, 1)
    {7: array([1, 2]), 9: array([1, 2])}
    """
    firsts, seconds = [], []
    for down, across in _half_disc(radius_px):
        first = _differing(labels, down, across)
        if objects is not None:
            first = np.union1d(first, _differing(objects, down, across))
        firsts.append(first)
        seconds.append(first + down * labels.shape[1] + across)
    pairs = np.array([np.concatenate(firsts), np.concatenate(seconds)])
    if silent is not None:
        pairs = pairs[:, ~silent.ravel()[pairs].any(axis=0)]
    owners = labels.ravel()[pairs]
    return {label: pairs[:, (owners == label).any(axis=0)].ravel() for label in np.unique(owners).tolist()}


def _half_disc(radius_px: int) -> list[tuple[int, int]]:
    """The steps to the pixels of a disc that come later in raster order."""
    steps = range(-radius_px, radius_px + 1)
    return [(y, x) for y in steps for x in steps if (y, x) > (0, 0) and y * y + x * x <= radius_px**2]


def _differing(values: Array, down: int, across: int) -> Array:
    """The flat indices of the pixels that differ from the one a step away."""
    width, flat = values.shape[1], values.ravel()
    step = max(down * width + across, 0)
    found = np.flatnonzero(flat[: max(flat.size - step, 0)] != flat[step:])
    column = found % width + across
    return found[(column >= 0) & (column < width)]
