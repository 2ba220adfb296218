"""Non-maximum suppression of a thick edge map, along the normal that the map itself suggests."""

import math
from dataclasses import dataclass

import cv2
import numpy as np

from edgegauge.core.arrays import Array
from edgegauge.core.kernel import inlined, kernel, signed

_NARROW = np.array([1, 2, 1], np.float32) / 4
_WIDE = np.array([1, 2, 3, 4, 5, 4, 3, 2, 1], np.float32) / 25
_MARGIN = np.float32(1.01)
_EPSILON = 1e-5


@dataclass(frozen=True)
class Recipe:
    """One way to suppress. The published ones differ enough to move F, so a result names its own."""

    name: str
    smooth: bool = True
    reach_px: int = 1
    #: Whether to fade the border and round to 8 bits. Without that, the map's scale does not matter.
    published: bool = True

    def __call__(self, strength: Array) -> Array:
        """The map with all but its crests set to zero."""
        scale = 1.0 if self.published else float(strength.max())
        if min(strength.shape) < 2 or scale <= 0:
            return strength
        values = (strength if self.published else np.maximum(strength, 0) / scale).astype(np.float32, copy=False)
        if self.smooth:
            values = cv2.sepFilter2D(values, -1, _NARROW, _NARROW, borderType=cv2.BORDER_REFLECT)
        along_x, along_y = _differences(cv2.sepFilter2D(values, -1, _WIDE, _WIDE, borderType=cv2.BORDER_REFLECT))
        crest = np.empty_like(values)
        _suppress(values, _differences(along_x)[0], *_differences(along_y), self.reach_px, crest)
        if not self.published:
            return crest.astype(strength.dtype, copy=False) * strength.dtype.type(scale)
        fade = min(5, *(side // 2 for side in crest.shape))
        for step in range(fade):
            for rim in (crest[step], crest[-1 - step], crest[:, step], crest[:, -1 - step]):
                rim *= step / fade
        # Smoothed 8-bit maps are full of exact halves. Clearing float error first sends each to the even level.
        return np.rint(np.rint(crest * np.float32(255 * 1024)) / 1024) / np.float32(255)


RECIPES = {
    recipe.name: recipe
    for recipe in (
        Recipe("hed"),
        Recipe("rcf", smooth=False, reach_px=2),
        Recipe("rcf-nyud", smooth=False, reach_px=4),
        Recipe("plain", published=False),
    )
}


def crispness(strength: Array) -> float | None:
    """The share of a map's strength that the RCF recipe keeps; None for a blank map."""
    before = float(strength.sum(dtype=float))
    return float(RECIPES["rcf"](strength).sum(dtype=float)) / before if before > 0 else None


def _differences(values: Array) -> tuple[Array, Array]:
    along_x, along_y = np.empty((2, *values.shape), np.float32)
    _differentiate(values, along_x, along_y)
    return along_x, along_y


@kernel
def _differentiate(values: Array, along_x: Array, along_y: Array) -> None:
    """Central differences, one-sided at the border."""
    height, width = values.shape
    for y in range(height):
        up, down = max(y - 1, 0), min(y + 1, height - 1)
        above, here, below, out_x, out_y = values[up], values[y], values[down], along_x[y], along_y[y]
        weight = np.float32(1 / (down - up))
        for x in range(width):
            out_y[x] = (below[x] - above[x]) * weight
        for x in range(width - 2):
            out_x[x + 1] = (here[x + 2] - here[x]) * np.float32(0.5)
        out_x[0], out_x[width - 1] = here[1] - here[0], here[width - 1] - here[width - 2]


@kernel
def _suppress(values: Array, xx: Array, xy: Array, yy: Array, reach: int, crest: Array) -> None:
    for y in range(values.shape[0]):
        for x in range(values.shape[1]):
            value = values[y, x]
            if value > 0:
                tangent = yy[y, x] * np.float32((xy[y, x] < 0) - (xy[y, x] > 0)) / (xx[y, x] + np.float32(_EPSILON))
                # Also catches 0 / 0, which would otherwise become an index.
                tangent = tangent if abs(tangent) < 1e12 else np.float32(1e12)
                step_x = np.float32(1) / math.sqrt(np.float32(1) + tangent * tangent)
                rival = np.float32(0)
                for steps in range(1, reach + 1):
                    dx, dy = np.float32(steps) * step_x, np.float32(steps) * step_x * tangent
                    rival = max(rival, _bilinear(values, x + dx, y + dy), _bilinear(values, x - dx, y - dy))
                value *= np.float32(value * _MARGIN >= rival)
            crest[y, x] = value


@inlined
def _bilinear(values: Array, x: float, y: float) -> np.float32:
    x, y = min(max(x, 0.0), values.shape[1] - 1.001), min(max(y, 0.0), values.shape[0] - 1.001)
    left, top = np.uint32(signed(x)), np.uint32(signed(y))
    right, bottom = np.uint32(left + 1), np.uint32(top + 1)
    across, down = np.float32(x - left), np.float32(y - top)
    upper = values[top, left] + across * (values[top, right] - values[top, left])
    lower = values[bottom, left] + across * (values[bottom, right] - values[bottom, left])
    return np.float32(upper + down * (lower - upper))
