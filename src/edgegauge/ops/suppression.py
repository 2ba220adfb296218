"""Non-maximum suppression of a thick edge map, along the normal that the map itself suggests."""

import math
from dataclasses import dataclass, replace
from typing import Literal

import cv2
import numpy as np

from edgegauge.core.arrays import Array
from edgegauge.core.errors import InputError, require_number
from edgegauge.core.kernel import inlined, kernel, signed

_NARROW = np.array([1, 2, 1], np.float32) / 4
_WIDE = np.array([1, 2, 3, 4, 5, 4, 3, 2, 1], np.float32) / 25
_EPSILON = 1e-5
_MAX_REACH_PX = 32

RecipeName = Literal["hed", "rcf", "rcf-nyud", "edter-nyud", "dexined", "teed", "plain"]


@dataclass(frozen=True)
class Recipe:
    """One way to do non-maximum suppression. The published ones move F by up to 0.03, so a result names its own.

    Parameters
    ----------
    name
        What a result calls it. Left out, the result lists its parts.
    smooth
        Whether to smooth the map with [1 2 1] / 4 first.
    reach_px
        How far across the edge, each way, a pixel is compared.
    margin
        A pixel is kept if this multiple of its value reaches every sample that it is compared with.
    published
        Whether to fade the border and round to 8 bits, as published recipes do. Without that, the map's
        scale does not matter.

    Examples
    --------
    >>> Recipe(smooth=False, reach_px=2, margin=1.02).label
    'unsmoothed, reach 2 px, margin 1.02'
    """

    name: str = ""
    smooth: bool = True
    reach_px: int = 1
    margin: float = 1.01
    published: bool = True

    def __post_init__(self) -> None:
        require_number("the reach of suppression, in pixels,", self.reach_px, 1, _MAX_REACH_PX)
        require_number("the margin of suppression", self.margin, 1, 2)
        if self.reach_px % 1:
            raise InputError(f"the reach of suppression is a whole number of pixels, not {self.reach_px}")

    @property
    def label(self) -> str:
        """Its name, or else its parts."""
        parts = f"{'un' * (not self.smooth)}smoothed, reach {self.reach_px} px, margin {self.margin:g}"
        return self.name or parts + ", unrounded" * (not self.published)

    def unrounded(self) -> "Recipe":
        """The same parts, for maps of any scale."""
        return replace(self, name="plain" if self.name == "hed" else f"{self.name}, unrounded", published=False)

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
        curvatures = _differences(along_x)[0], *_differences(along_y)
        _suppress(values, *curvatures, int(self.reach_px), np.float32(self.margin), crest)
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
        Recipe("edter-nyud", reach_px=2),
        Recipe("dexined", smooth=False, margin=1.03),
        Recipe("teed", smooth=False, margin=1.04),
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
    """Fill `along_x` and `along_y` with central differences, one-sided at the border. Both sides must be 2 or more."""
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
def _suppress(values: Array, xx: Array, xy: Array, yy: Array, reach: int, margin: float, crest: Array) -> None:
    """Copy `values` to `crest`, with zero where a sample along the normal is greater by the margin.

    `xx`, `xy` and `yy` are the second derivatives that give the normal. Only `crest` is written, so no
    pixel's fate depends on another's.
    """
    for y in range(values.shape[0]):
        for x in range(values.shape[1]):
            value = values[y, x]
            if value > 0:
                tangent = (
                    yy[y, x] * np.float32(int(xy[y, x] < 0) - int(xy[y, x] > 0)) / (xx[y, x] + np.float32(_EPSILON))
                )
                # Also catches 0 / 0, which would otherwise become an index.
                tangent = tangent if abs(tangent) < 1e12 else np.float32(1e12)
                step_x = np.float32(1) / math.sqrt(np.float32(1) + tangent * tangent)
                rival = np.float32(0)
                for steps in range(1, reach + 1):
                    dx, dy = np.float32(steps) * step_x, np.float32(steps) * step_x * tangent
                    rival = max(rival, _bilinear(values, x + dx, y + dy), _bilinear(values, x - dx, y - dy))
                value *= np.float32(value * margin >= rival)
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
