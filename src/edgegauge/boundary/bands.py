"""Numbering two planes' pixels so that any pixel's neighbours are two runs of consecutive numbers.

The image is cut into bands as high as the window is wide, and each band's pixels are numbered column by
column. A window then meets two bands, and one run of each. So neighbours are compared many at a time,
from short contiguous arrays, and no graph is stored.
"""

from typing import NamedTuple

import numpy as np

from edgegauge.core.arrays import Array
from edgegauge.core.kernel import kernel, signed, trailing_zeros, unsigned
from edgegauge.ops.planes import Packing

#: How many neighbours are compared at once. The arrays are this much longer, so a run may be read past its end.
LANES = 16
_ONE = unsigned(1)


class Bands(NamedTuple):
    """The true pixels, numbered from 1, and after them the detected ones."""

    x: Array
    y: Array
    #: For each pixel: the cell at the top left of its window, among the other side's cells.
    corner: Array
    #: For each cell, which is one column of one band on one side: the number of its first pixel.
    first: Array
    #: For each bit of a plane that holds a detected pixel: its number.
    number: Array
    #: The cells in a band, and across a window.
    band_cells: int
    window_cells: int
    #: The bits in a plane's row.
    row_bits: int
    first_detected: int


def number_pixels(truth: Array, detected: Array, packing: Packing) -> Bands:
    """Number the pixels of two planes."""
    true_pixels, detected_pixels = (int(np.bitwise_count(plane).sum()) for plane in (truth, detected))
    band_cells = packing.width + 2 * packing.reach + 1
    side_cells = band_cells * (packing.words // packing.stride // (2 * packing.reach) + 2)
    x, y = np.zeros((2, 1 + true_pixels + detected_pixels + LANES), np.int32)
    bands = Bands(
        x,
        y,
        np.empty(len(x), np.uint32),
        np.zeros(2 * side_cells + 1, np.uint32),
        np.empty(64 * packing.words, np.uint32),
        band_cells,
        2 * packing.reach + 1,
        64 * packing.stride,
        1 + true_pixels,
    )
    _number_pixels(np.stack([truth, detected]), packing.stride, packing.reach, bands)
    return bands


@kernel
def _number_pixels(sides: Array, stride: int, reach: int, bands: Bands) -> None:
    """A counting sort by cell, which fills every array of `bands`. Its `first` must start as zeros.

    After the first pass `first` holds where each cell ends. The second counts it back down to where each starts.
    """
    first, side_cells = bands.first, len(bands.first) // 2
    for placing in (False, True):
        for side in range(2):
            plane = sides[side]
            for y in range(len(plane) // stride):
                cells = side * side_cells + y // (2 * reach) * bands.band_cells + reach
                corners = (1 - side) * side_cells + (y - reach) // (2 * reach) * bands.band_cells
                for word in range(stride):
                    bits = plane[unsigned(y * stride + word)]
                    while bits:
                        x = 64 * word + signed(trailing_zeros(bits))
                        bits &= bits - _ONE
                        if placing:
                            first[unsigned(cells + x)] -= 1
                            pixel = first[unsigned(cells + x)]
                            bands.x[pixel], bands.y[pixel], bands.corner[pixel] = x, y, corners + x
                            bands.number[unsigned(y * bands.row_bits + x)] = pixel
                        else:
                            first[unsigned(cells + x)] += 1
        total = 1
        for cell in range(0 if placing else len(first)):
            total += signed(first[cell])
            first[cell] = total
