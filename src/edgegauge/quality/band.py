"""The pixels within the reach of a truth, which alone can be part of a segment."""

from typing import NamedTuple

import cv2
import numpy as np

from edgegauge.core.arrays import Array


class Band(NamedTuple):
    """Its cells are the pixels within the reach and their neighbours, numbered in raster order.

    So the cells west and east of one within the reach are numbered one less and one more.
    """

    #: Each cell's pixel in the padded image, flattened.
    pixels: Array
    #: The cells within the reach.
    inner: Array
    #: (cells, 3): for a cell within the reach, the cell north of it, itself, and the cell south.
    column: Array


def find_band(within_reach: Array) -> tuple[Band, Array]:
    """The band of a padded boolean map, and the flat map from its pixels to their cells."""
    pixels = np.flatnonzero(cv2.dilate(within_reach.view(np.uint8), np.ones((3, 3), np.uint8)).view(bool))
    cell_at = np.zeros(within_reach.size, np.uint32)
    cell_at[pixels] = np.arange(len(pixels))
    width = within_reach.shape[1]
    column = np.column_stack([cell_at.take(pixels + step, mode="clip") for step in (-width, 0, width)])
    inner = np.flatnonzero(within_reach.ravel()[pixels])
    return Band(pixels.astype(np.uint32), inner.astype(np.uint32), column), cell_at
