"""What a surface shows that is no edge: texture and shading. Each field has mean 0 and deviation 1."""

import math

import cv2
import numpy as np

from edgegauge.core.arrays import Array
from edgegauge.ops.filters import blurred

Size = tuple[int, int]


def spread(random: np.random.Generator, least: float, most: float) -> float:
    """A number whose logarithm is uniform, so that each doubling is as likely as any other."""
    return math.exp(random.uniform(math.log(least), math.log(most)))


def standardized(field: Array) -> Array:
    """With mean 0 and deviation 1."""
    return (field - field.mean()) / (field.std() + np.float32(1e-9))


def smooth_field(size: Size, period_px: float, random: np.random.Generator) -> Array:
    """Random hills about `period_px` apart."""
    knots = random.standard_normal([int(side / period_px) + 3 for side in size], np.float32)
    hills = cv2.resize(knots, None, fx=period_px, fy=period_px, interpolation=cv2.INTER_CUBIC)
    top, left = random.integers(int(period_px) + 1, size=2)
    return standardized(hills[top : top + size[0], left : left + size[1]])


def shading_field(size: Size, random: np.random.Generator) -> Array:
    """Light that changes slowly."""
    return smooth_field(size, spread(random, 24, 160), random)


def texture_field(size: Size, random: np.random.Generator) -> Array:
    """Grain, mottle, spots or streaks."""
    kind, grain_px = random.choice(["grain", "mottle", "spots", "streaks"]), spread(random, 0.5, 2.5)
    if kind == "streaks":
        side = math.ceil(math.hypot(*size))
        along = blurred(random.standard_normal((side, side), np.float32), grain_px * spread(random, 2, 4), grain_px / 2)
        turn = cv2.getRotationMatrix2D((side / 2, side / 2), random.uniform(0, 180), 1)
        turn[:, 2] -= (side - size[1]) / 2, (side - size[0]) / 2
        return standardized(cv2.warpAffine(along, turn, size[::-1], borderMode=cv2.BORDER_REFLECT))
    field = standardized(blurred(random.standard_normal(size, np.float32), grain_px))
    if kind == "mottle":
        growth = random.uniform(0.6, 1.2)
        field += sum(growth**octave * smooth_field(size, 2.5 * 2**octave, random) for octave in (1, 2, 3))
    elif kind == "spots":
        patches = random.uniform(0, 0.8) * smooth_field(size, 40, random)
        field = 0.2 * field + np.clip(field + patches - random.uniform(0.5, 2), 0, 1.2)
    return standardized(field)
