"""Cues from the first stage's verdicts on the other candidates nearby, and along the same contour."""

import math

import cv2
import numpy as np

from edgegauge.core.arrays import Array
from edgegauge.core.kernel import kernel, signed, unsigned
from edgegauge.learned.boosted.appearance import SOFT, Cues, aligned, norm
from edgegauge.learned.boosted.points import Points, pyramid

_LEVELS = 6
_LINK_REACH = 3
_DOUBLINGS = 6


def surrounding_cues(points: Points, chance: Array) -> Cues:
    """How much likely edge lies round each point, on its line and beside it."""
    y, x = points.frames[:2].astype(np.intp) // 2
    votes = np.zeros(((points.shape[0] + 1) // 2, (points.shape[1] + 1) // 2, 4), np.float32)
    cells = 4 * (y * votes.shape[1] + x)
    for channel, weight in enumerate((1, *points.doubled, chance)):
        np.add.at(votes.ravel(), cells + channel, chance * weight)
    cues = {}
    for level, blurred in enumerate(pyramid(cv2.GaussianBlur(votes, (3, 3), 0), _LEVELS), start=1):
        centre = points.read(blurred, level)
        cues[f"context/density {level}"] = centre[0]
        cues[f"context/lead {level}"] = chance * centre[0] / (centre[3] + SOFT)
        if level > 4:
            cues[f"context/confidence {level}"] = centre[3] / (centre[0] + SOFT)
            continue
        sides, ends = (
            points.either_way(blurred, level, 1.5 * 2**level),
            points.either_way(blurred, level, along=1.5 * 2**level),
        )
        own, *on_line = (aligned(points, part[1], part[2]) for part in (centre, *ends))
        cues |= {
            f"context/on line {level}": own,
            f"context/alignment {level}": own / (centre[0] + SOFT),
            f"context/emptier side {level}": np.minimum(sides[0][0], sides[1][0]),
            f"context/fuller side {level}": np.maximum(sides[0][0], sides[1][0]),
            f"context/rival {level}": np.maximum(sides[0][3], sides[1][3]) / (centre[3] + SOFT),
            f"context/weaker end {level}": np.minimum(*on_line),
            f"context/stronger end {level}": np.maximum(*on_line),
        }
    painted = points.painted(chance)
    return cues | {
        f"context/twin {gaps[0]}": strongest_twin(points, painted, gaps) / chance for gaps in ((2, 3), (4, 5))
    }


def strongest_twin(points: Points, chances: Array, gaps: tuple[int, ...]) -> Array:
    """The highest value of a map at those distances to either side of each point."""
    return np.max([side[0] for gap in gaps for side in points.either_way(chances[..., None], 0, gap)], axis=0)


def contour_cues(points: Points, chance: Array, steps: Array) -> Cues:
    """Means over 4, 16 and 64 links each way along the contour, by doubling.

    Each point is two nodes, one for each way along it; the last node is the end of every contour.
    """
    count = len(points)
    following = links(points, chance)
    forward = np.vstack([np.ones(count, np.float32), chance, steps[0], steps[3:], points.frames[2:]]).T
    sums = np.zeros((2 * count + 1, 8), np.float32)
    sums[:count] = forward
    np.multiply(sums[:count], np.array([1, 1] + [-1] * 6, np.float32), out=sums[count:-1])
    cues: Cues = {}
    for doubling in range(1, _DOUBLINGS + 1):
        sums += sums.take(following, axis=0)
        following = following[following]
        if doubling % 2 == 0:
            both = cv2.transpose(sums)
            ahead, behind = both[:, :count], both[:, count:-1]
            length, total = ahead[0] + behind[0], ahead[1] + behind[1]
            signed_means = (ahead[2:] - behind[2:]) / length
            cues |= {
                f"contour/length {doubling}": length,
                f"contour/total {doubling}": total,
                f"contour/mean {doubling}": total / length,
                f"contour/weaker way {doubling}": np.minimum(ahead[1], behind[1]),
                f"contour/near step {doubling}": abs(signed_means[0]),
                f"contour/far step {doubling}": norm(signed_means[1:4]),
                f"contour/far tint {doubling}": norm(signed_means[2:4]),
                f"contour/straightness {doubling}": norm(signed_means[4:]),
            }
    return cues


def links(points: Points, chance: Array) -> Array:
    """Each node's best successor: near, straight ahead, alike in direction, and likely."""
    numbers = np.zeros((points.shape[0] + 2 * _LINK_REACH, points.shape[1] + 2 * _LINK_REACH), np.uint32)
    y, x = points.frames[:2].astype(np.intp) + _LINK_REACH
    numbers[y, x] = np.arange(1, len(points) + 1)
    following = np.full(2 * len(points) + 1, 2 * len(points))
    _link(points.frames, numbers, chance, np.empty((2 * _LINK_REACH + 1) ** 2, np.uint32), following)
    return following


@kernel
def _link(frames: Array, numbers: Array, chance: Array, near: Array, following: Array) -> None:
    count, side = frames.shape[1], 2 * _LINK_REACH + 1
    for point in range(count):
        top, left, found = signed(frames[0, point]), signed(frames[1, point]), 0
        for row in range(side):
            for column in range(side):
                near[unsigned(found)] = number = numbers[unsigned(top + row), unsigned(left + column)]
                found += (number != 0) & (number != point + 1)
        tangent_y, tangent_x = frames[3, point], -frames[2, point]
        best_ahead = best_behind = 0.0
        for slot in range(found):
            other = unsigned(near[slot] - 1)
            dy, dx = frames[0, other] - frames[0, point], frames[1, other] - frames[1, point]
            distance = math.sqrt(dy * dy + dx * dx)
            heading = (dy * tangent_y + dx * tangent_x) / distance
            alike = frames[3, other] * tangent_y - frames[2, other] * tangent_x
            merit = (
                heading
                * abs(heading * alike)
                * (chance[other] + 0.1)
                / distance
                * (min(abs(heading), abs(alike)) > 0.5)
            )
            if merit > best_ahead:
                best_ahead, following[point] = merit, signed(other) + count * (alike < 0)
            elif merit < best_behind:
                best_behind, following[count + point] = merit, signed(other) + count * (alike > 0)
