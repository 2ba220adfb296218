"""Boundaries of label maps."""

import numpy as np

from edgegauge.core.arrays import Array


def region_boundaries(labels: Array) -> Array:
    """Mark each pixel whose 2x2 block, with it at the top left, holds two labels."""
    boundary = np.zeros(labels.shape, bool)
    boundary[:, :-1] = labels[:, :-1] != labels[:, 1:]
    boundary[:-1] |= labels[:-1] != labels[1:]
    boundary[:-1, :-1] |= labels[:-1, :-1] != labels[1:, 1:]
    return boundary
