"""A detection sorted into right, wrong and missed pixels."""

import math
from dataclasses import dataclass

import numpy as np

from edgegauge.core.arrays import Array

_OVERLAY_SIDE = 1200


@dataclass(frozen=True)
class Overlay:
    """One image's detection, sorted pixel by pixel for a report to colour, and no larger than a screen."""

    name: str
    #: 1 where a detected pixel is right, 2 where it is wrong, 3 where a true pixel was missed.
    kinds: Array
    #: The 8-bit grey photograph to show beneath, if there is one.
    backdrop: Array | None

    @classmethod
    def of(cls, name: str, right: Array, wrong: Array, missed: Array, image: Array | None) -> "Overlay":
        """From three boolean maps. Shrinking keeps each block's worst news, so that lines stay whole."""
        kinds = np.maximum(np.maximum(right.view(np.uint8), 2 * wrong.view(np.uint8)), 3 * missed.view(np.uint8))
        step = math.ceil(max(kinds.shape) / _OVERLAY_SIDE)
        for axis in range(2 if step > 1 else 0):
            kinds = np.maximum.reduceat(kinds, np.arange(0, kinds.shape[axis], step), axis)
        if image is not None:
            grey = np.atleast_3d(image[::step, ::step]).mean(axis=2)
            image = (255 * (grey - grey.min()) / (np.ptp(grey) or 1)).astype(np.uint8)
        return cls(name, kinds, image)
