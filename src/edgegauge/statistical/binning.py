"""Cues as small integers, by their quantiles."""

import numpy as np

from edgegauge.core.arrays import Array
from edgegauge.core.kernel import kernel


def quantile_edges(cues: Array, bins: int, shares: Array | None = None) -> Array:
    """(cues, bins - 1) ascending boundaries, at even quantiles or at the given `shares`."""
    shares = np.arange(1, bins) / bins if shares is None else shares
    return np.ascontiguousarray(np.sort(cues, axis=1)[:, (shares * (cues.shape[1] - 1)).astype(int)], np.float32)


def binned(cues: Array, edges: Array) -> Array:
    """How many of its boundaries each value exceeds."""
    bins = np.zeros(cues.shape, np.uint8)
    _count_exceeded(np.ascontiguousarray(cues, np.float32), edges, bins)
    return bins


@kernel
def _count_exceeded(cues: Array, edges: Array, bins: Array) -> None:
    """Comparing with every boundary runs in vector registers, and so beats a binary search.

    `bins` has the shape of `cues` and starts at zero. After each boundary, it counts for each point of a block
    the boundaries so far that its value exceeds; a block stays in cache meanwhile.
    """
    for cue in range(len(cues)):
        for start in range(0, cues.shape[1], 2048):
            values, counts = cues[cue, start:], bins[cue, start : start + 2048]
            for boundary in range(edges.shape[1]):
                edge = edges[cue, boundary]
                for point in range(len(counts)):
                    counts[point] += values[point] > edge
