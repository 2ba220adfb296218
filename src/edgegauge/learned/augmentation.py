"""Turned, mirrored and rescaled crops of labelled pictures, with what a network should answer on them."""

import math
from collections.abc import Sequence
from typing import NamedTuple

import cv2
import numpy as np

from edgegauge.core.arrays import Array

_LINE_SIGMA_PX = 1.0
_FAR_PX = 50.0


class Crop(NamedTuple):
    """What one training step sees of one picture."""

    #: (3, side, side), stretched.
    planes: Array
    #: (2, side, side), from `targets`.
    targets: Array
    #: (side, side): 1 where a pixel counts, and 0 where it is ignored or lies outside the picture.
    counted: Array


def distances_to(truths: Sequence[Array]) -> Array:
    """For each annotator, every pixel's distance to the nearest true one."""
    found = [cv2.distanceTransform((~truth).view(np.uint8), cv2.DIST_L2, cv2.DIST_MASK_5) for truth in truths]
    return np.minimum(found, np.float32(_FAR_PX))


def targets(distances: Array, reach_px: float) -> Array:
    """Two maps from (annotators, height, width) distances: whether an edge is here, and whether one is within reach.

    The first places an edge. The second says how sure it is, even where its place is in doubt. Each lies halfway
    between "anyone drew it", which precision asks for, and "the share who drew it", which recall asks for.
    """
    here = np.exp(-0.5 * np.square(np.minimum(distances / _LINE_SIGMA_PX, 6)))
    near = np.clip(reach_px + 0.5 - distances, 0, 1)
    return np.array([(each.max(axis=0) + each.mean(axis=0)) / 2 for each in (here, near)], np.float32)


class Placement(NamedTuple):
    """Where a square crop lies in a picture."""

    #: The 2 x 3 matrix from the picture's (x, y) to the crop's.
    matrix: Array
    side: int

    @classmethod
    def about(cls, centre: Array, side: int, scale: float, degrees: float, mirrored: bool) -> "Placement":
        """With the picture's pixel nearest to `centre` (x, y) in its middle."""
        cos, sin = scale * math.cos(math.radians(degrees)), scale * math.sin(math.radians(degrees))
        linear = np.array([[cos, sin], [-sin, cos]]) * [[-1 if mirrored else 1], [1]]
        return cls(np.column_stack([linear, side // 2 - linear @ np.rint(centre)]), side)

    def picture(self, image: Array) -> Array:
        """The crop of a picture, which is mirrored beyond its border."""
        return cv2.warpAffine(image, self.matrix, (self.side, self.side), borderMode=cv2.BORDER_REFLECT_101)

    def mask(self, mask: Array) -> Array:
        """The crop of a boolean map, as floats that are 0 beyond its border."""
        moved = cv2.warpAffine(mask.view(np.uint8), self.matrix, (self.side, self.side), flags=cv2.INTER_NEAREST)
        return moved.astype(np.float32)

    def lines(self, points: Array) -> Array:
        """The crop of a thin truth, given as (x, y) rows. Moving points loses none, as resampling a map would."""
        x, y = np.rint(self.matrix[:, :2] @ points.T + self.matrix[:, 2:]).astype(int)
        inside = (np.minimum(x, y) >= 0) & (np.maximum(x, y) < self.side)
        truth = np.zeros((self.side, self.side), bool)
        truth[y[inside], x[inside]] = True
        return truth


def points_of(truth: Array) -> Array:
    """The (x, y) of each true pixel."""
    return np.argwhere(truth)[:, ::-1].astype(np.float32)
