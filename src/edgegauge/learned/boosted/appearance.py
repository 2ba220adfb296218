"""Cues from the picture round each candidate. None changes if the two sides of an edge swap.

Cues are named group/cue. At pyramid level k the sides are read 1.5 x 2^k pixels away.
"""

from collections.abc import Sequence

import cv2
import numpy as np

from edgegauge.core.arrays import Array
from edgegauge.learned.boosted.channels import (
    GRAIN,
    MOTTLE,
    ROUGHNESS,
    SLOPE,
    SLOPE_COS,
    SLOPE_SIN,
    SPOTS,
    A,
    B,
    L,
    oriented_slope,
)
from edgegauge.learned.boosted.points import Points

Cues = dict[str, Array]
SOFT = np.float32(1e-4)
_FIRST_LEVELS = (1, 2, 3)
_BORDER_REACH_PX = 64


def norm(parts: Array) -> Array:
    """The length of vectors along the first axis."""
    return np.sqrt(np.einsum("ij,ij->j", parts, parts))


def aligned(points: Points, cosine: Array, sine: Array) -> Array:
    """How much of a doubled-angle vector lies along each point's own orientation."""
    return cosine * points.doubled[0] + sine * points.doubled[1]


def first_cues(points: Points, slope: Array, channels: Sequence[Array]) -> tuple[Cues, Array]:
    """The cues that every candidate gets; and the (6, points) signed colour steps at levels 1 and 2."""
    cues, steps = {"gradient/slope": slope}, []
    for level in _FIRST_LEVELS:
        found, step = _sides(points, slope, channels[level], level)
        cues |= found
        steps.append(step)
    wide = points.read(channels[-1], len(channels) - 1)
    cues |= {
        "wide/slope": slope / (wide[SLOPE] + SOFT),
        "wide/step": cues["colour/step 2"] / (wide[SLOPE] + SOFT),
        "wide/energy": wide[SLOPE],
        "wide/grain": wide[GRAIN],
        "wide/mottle": wide[MOTTLE],
        "wide/fineness": wide[GRAIN] / (wide[SPOTS] + SOFT),
        "wide/tint": norm(wide[A : B + 1]),
    }
    return cues, np.vstack(steps[:2])


def further_cues(points: Points, slope: Array, steps: Array, channels: Sequence[Array]) -> Cues:
    """The cues that only promising candidates get."""
    centre, (one, other) = points.read(channels[0], 0), points.either_way(channels[0], 0, 1.5)
    fine = one - other
    fine_size = norm(fine)
    y, x = points.frames[:2]
    to_border = np.minimum(np.minimum(y, points.shape[0] - 1 - y), np.minimum(x, points.shape[1] - 1 - x))
    cues, coarse = _sides(points, slope, channels[4], 4)
    cues |= _colour(centre, one, other, 0) | {
        "colour/sharpness": fine_size / (norm(steps[:3]) + SOFT),
        "place/L": centre[L],
        "place/a": centre[A],
        "place/b": centre[B],
        "place/darker side": np.minimum(one[L], other[L]),
        "place/lighter side": np.maximum(one[L], other[L]),
        "place/border": np.minimum(to_border, _BORDER_REACH_PX),
        "place/upright": points.doubled[0],
    }
    for level, step in ((1, steps[:3]), (2, steps[3:]), (4, coarse)):
        cues[f"colour/agreement {level}"] = (step * fine).sum(axis=0) / (fine_size + SOFT)
    for level in (1, 2):
        one, other = points.either_way(channels[level], level, 3.5 * 2**level)
        far = one - other
        cues |= {
            f"beyond/step {level}": norm(far[:3]),
            f"beyond/agreement {level}": (far[:3] * fine).sum(axis=0) / (fine_size * fine_size + SOFT),
            f"beyond/grain {level}": abs(far[GRAIN]),
            f"beyond/roughness {level}": abs(far[ROUGHNESS]),
            f"beyond/smoother side {level}": np.minimum(one[ROUGHNESS], other[ROUGHNESS]),
            f"beyond/rougher side {level}": np.maximum(one[ROUGHNESS], other[ROUGHNESS]),
        }
    for level in _FIRST_LEVELS:
        coarse_slope = cv2.merge(
            list(oriented_slope([cv2.extractChannel(channels[level], band) for band in (L, A, B)]))
        )
        here = points.read(coarse_slope, level)
        ahead, behind = (
            aligned(points, *end[1:]) for end in points.either_way(coarse_slope, level, along=3 * 2**level)
        )
        cues |= {
            f"continuation/slope {level}": here[0],
            f"continuation/alignment {level}": aligned(points, *here[1:]) / (here[0] + SOFT),
            f"continuation/weaker end {level}": np.minimum(ahead, behind),
            f"continuation/stronger end {level}": np.maximum(ahead, behind),
        }
    return cues


def _colour(centre: Array, one: Array, other: Array, level: int) -> Cues:
    step = abs(one[:3] - other[:3])
    hues = [side[A : B + 1] / (side[L] + np.float32(0.15)) for side in (one, other)]
    return {
        f"colour/L {level}": step[L],
        f"colour/a {level}": step[A],
        f"colour/b {level}": step[B],
        f"colour/step {level}": norm(step),
        f"colour/relative L {level}": step[L] / (one[L] + other[L] + np.float32(0.1)),
        f"colour/line {level}": (2 * centre[L] - one[L] - other[L]) / (step[L] + np.float32(0.02)),
        f"colour/hue {level}": norm(hues[0] - hues[1]),
    }


def _sides(points: Points, slope: Array, channels: Array, level: int) -> tuple[Cues, Array]:
    centre, (one, other) = points.read(channels, level), points.either_way(channels, level, 1.5 * 2**level)
    cues, change = _colour(centre, one, other, level), one - other
    step, size = cues[f"colour/step {level}"], abs(change[GRAIN:])
    calmer, busier = np.minimum(one[SLOPE], other[SLOPE]) + SOFT, np.maximum(one[SLOPE], other[SLOPE]) + SOFT
    own, *parallel = (
        aligned(points, part[SLOPE_COS], part[SLOPE_SIN]) / (part[SLOPE] + SOFT) for part in (centre, one, other)
    )
    cues |= {
        f"surround/alignment {level}": own,
        f"surround/prominence {level}": slope / (centre[SLOPE] + SOFT),
        f"surround/calmer side {level}": calmer,
        f"surround/busier side {level}": busier,
        f"surround/step over calmer {level}": step / calmer,
        f"surround/step over busier {level}": step / busier,
        f"surround/less parallel side {level}": np.minimum(*parallel),
        f"surround/more parallel side {level}": np.maximum(*parallel),
        f"surround/fineness {level}": centre[GRAIN] / (centre[ROUGHNESS] + SOFT),
        f"surround/least grain {level}": np.minimum(one[GRAIN], other[GRAIN]),
        f"texture/energy {level}": calmer / busier,
        f"texture/orientation {level}": norm(change[SLOPE_COS : SLOPE_SIN + 1]) / (calmer + busier),
        f"texture/grain {level}": size[0],
        f"texture/roughness {level}": size[ROUGHNESS - GRAIN],
        f"texture/spots {level}": size[SPOTS - GRAIN],
        f"texture/mottle {level}": size[MOTTLE - GRAIN],
    }
    return cues, change[:3]
