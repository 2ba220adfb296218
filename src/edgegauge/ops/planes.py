"""Binary maps packed 64 pixels to a word.

A plane is one stream of bits, lowest first, with blank bits after each row and blank rows above and
below. So any neighbour within reach is the whole stream shifted by a fixed amount.
"""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from edgegauge.core.arrays import Array
from edgegauge.core.kernel import kernel, unsigned

_ONE, _LAST_BIT = unsigned(1), unsigned(63)


@dataclass(frozen=True)
class Packing:
    """The layout of the planes of one image."""

    height: int
    width: int
    #: How far from a pixel a neighbour may be read; at least 1.
    reach: int

    @property
    def stride(self) -> int:
        """The words in a row."""
        return (self.width + self.reach + 63) // 64 | 1

    @property
    def margin(self) -> int:
        """The blank rows on each side."""
        return self.reach + 1

    @property
    def words(self) -> int:
        """The words in a plane."""
        return (self.height + 2 * self.margin) * self.stride

    def pack(self, mask: Array) -> Array:
        """A boolean map as a plane."""
        plane = np.zeros(self.words, "<u8")
        self._bytes(plane)[:, : (self.width + 7) // 8] = np.packbits(mask, axis=1, bitorder="little")
        return plane

    def unpack(self, plane: Array) -> Array:
        """A plane as a boolean map."""
        return np.unpackbits(self._bytes(plane), axis=1, count=self.width, bitorder="little").view(bool)

    def pack_levels(self, padded_levels: Array, top: int) -> tuple[Array, Array]:
        """The distinct maps of pixels that reach a level, sparsest first; and which one each level has.

        The first plane is blank.
        """
        plane_of = np.zeros(top + 1, np.int64)
        planes = np.zeros((_number_planes(padded_levels.ravel(), plane_of), self.words), "<u8")
        _fill_planes(padded_levels, plane_of, self.stride, self.margin, planes)
        return planes, plane_of[1:]

    def within(self, plane: Array, radius_px: float) -> Array:
        """The plane of all that is within a radius, which is under `reach` + 1, of a plane's pixels."""
        steps = np.arange(-self.reach, self.reach + 1)
        half_widths = np.count_nonzero(np.hypot(steps[:, None], steps) <= radius_px, axis=1) // 2
        rows = abs(steps) <= radius_px
        near = np.zeros_like(plane)
        _spread(steps[rows] * self.stride, half_widths[rows], plane.copy(), near)
        return near & self._inside

    @cached_property
    def _inside(self) -> Array:
        return self.pack(np.ones((self.height, self.width), bool))

    def _bytes(self, plane: Array) -> Array:
        return plane.view(np.uint8).reshape(-1, 8 * self.stride)[self.margin : -self.margin]


@kernel
def _number_planes(levels: Array, plane_of: Array) -> int:
    """Fill `plane_of`, which starts as zeros, with how many of the levels that occur are at least each level."""
    for level in levels:
        plane_of[level] = 1
    for level in range(len(plane_of) - 2, 0, -1):
        plane_of[level] += plane_of[level + 1]
    plane_of[0] = 0
    return plane_of[1] + 1


@kernel
def _fill_planes(levels: Array, plane_of: Array, stride: int, margin: int, planes: Array) -> None:
    """Set each pixel in the blank `planes`: first in that of its own level, then in every denser one."""
    for y in range(levels.shape[0] - 2):
        row = levels[y + 1, 1:]
        for x in range(len(row) - 1):
            if row[x]:
                word = unsigned((y + margin) * stride + (x >> 6))
                planes[unsigned(plane_of[row[x]]), word] |= unsigned(1) << unsigned(x & 63)
    for index in range(2, len(planes)):
        sparser, denser = planes[index - 1], planes[index]
        for word in range(len(denser)):
            denser[word] |= sparser[word]


@kernel
def _spread(row_offsets: Array, half_widths: Array, widened: Array, near: Array) -> None:
    """Add to `near` a copy of the plane for each row of a disc, moved to that row and widened to its width.

    `widened` starts as the plane, and grows by a pixel each way for each half width in turn.
    """
    for half_width in range(half_widths[len(half_widths) // 2] + 1):
        for row in range(len(row_offsets)):
            if half_widths[row] == half_width:
                moved, out = widened[max(-row_offsets[row], 0) :], near[max(row_offsets[row], 0) :]
                for word in range(min(len(moved), len(out))):
                    out[word] |= moved[word]
        before = unsigned(0)
        for word in range(len(widened) - 1):
            bits, after = widened[word], widened[word + 1]
            widened[word] = bits | bits << _ONE | bits >> _ONE | before >> _LAST_BIT | after << _LAST_BIT
            before = bits
