"""Candidate edge pixels, and reading a pyramid at places fixed relative to each."""

from dataclasses import dataclass
from functools import cached_property

import cv2
import numpy as np

from edgegauge.core.arrays import Array
from edgegauge.core.kernel import kernel, unsigned


@dataclass(frozen=True)
class Points:
    """Pixels of one image, each with a unit normal whose sign means nothing."""

    shape: tuple[int, int]
    #: (4, points): y, x, and the normal's y and x parts.
    frames: Array

    def __len__(self) -> int:
        return self.frames.shape[1]

    @cached_property
    def pixels(self) -> Array:
        """Their flat indices."""
        return self.frames[0].astype(np.intp) * self.shape[1] + self.frames[1].astype(np.intp)

    @cached_property
    def doubled(self) -> tuple[Array, Array]:
        """The cosine and sine of twice the normal's angle."""
        _, _, normal_y, normal_x = self.frames
        return normal_x * normal_x - normal_y * normal_y, 2 * normal_x * normal_y

    def take(self, positions: Array) -> "Points":
        """Some of them."""
        return Points(self.shape, self.frames.take(positions, axis=1))

    def painted(self, values: Array) -> Array:
        """A map that holds `values` at the points, and zero elsewhere."""
        canvas = np.zeros(self.shape, np.float32)
        canvas.ravel()[self.pixels] = values
        return canvas

    def read(self, channels: Array, level: int, across: float = 0.0, along: float = 0.0) -> Array:
        """(channels, points) from a map halved `level` times, some full-size pixels along the normal and tangent."""
        samples = np.empty((channels.shape[2], len(self)), np.float32)
        scratch = np.empty((2, len(self)), np.float32), np.empty(len(self), np.uint32)
        _locate(
            self.frames, *channels.shape[:2], np.float32(0.5**level), np.float32(across), np.float32(along), *scratch
        )
        height, width, count = channels.shape
        _blend(channels.ravel(), count * (width > 1), count * width * (height > 1), *scratch, samples)
        return samples

    def either_way(self, channels: Array, level: int, across: float = 0.0, along: float = 0.0) -> tuple[Array, Array]:
        """The same, one way and the opposite way."""
        return self.read(channels, level, across, along), self.read(channels, level, -across, -along)


def pyramid(channels: Array, levels: int) -> list[Array]:
    """A (H, W, channels) map and its successive halvings."""
    halvings = [channels]
    while len(halvings) < levels:
        halvings.append(np.atleast_3d(cv2.pyrDown(halvings[-1])))
    return halvings


@kernel
def _locate(
    frames: Array, height: int, width: int, scale: float, across: float, along: float, shares: Array, corners: Array
) -> None:
    """Each sample's top left pixel, and how far down and right of it the sample lies. The border is repeated."""
    zero, last_y, last_x = np.float32(0), np.float32(height - 1), np.float32(width - 1)
    inner_y, inner_x, row_length = np.int32(max(height - 2, 0)), np.int32(max(width - 2, 0)), np.int32(width)
    ys, xs, normals_y, normals_x, downs, rights = frames[0], frames[1], frames[2], frames[3], shares[0], shares[1]
    for point in range(len(corners)):
        y = scale * (ys[point] + across * normals_y[point] + along * normals_x[point])
        x = scale * (xs[point] + across * normals_x[point] - along * normals_y[point])
        y, x = y if y > zero else zero, x if x > zero else zero
        y, x = y if y < last_y else last_y, x if x < last_x else last_x
        top, left = min(np.int32(y), inner_y), min(np.int32(x), inner_x)
        downs[point], rights[point], corners[point] = y - np.float32(top), x - np.float32(left), top * row_length + left


@kernel
def _blend(values: Array, next_column: int, next_row: int, shares: Array, corners: Array, samples: Array) -> None:
    """Bilinear samples of interleaved channels, from what `_locate` found, into (channels, points) `samples`."""
    one, count = np.float32(1), len(samples)
    for point in range(len(corners)):
        down, right, above = shares[0, point], shares[1, point], corners[point] * count
        for channel in range(count):
            top, bottom = above + channel, above + next_row + channel
            upper = (one - right) * values[unsigned(top)] + right * values[unsigned(top + next_column)]
            lower = (one - right) * values[unsigned(bottom)] + right * values[unsigned(bottom + next_column)]
            samples[channel, point] = (one - down) * upper + down * lower
