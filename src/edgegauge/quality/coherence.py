"""The two measures that need no truth: Kitchen and Rosenfeld's coherence, and Bryant and Bouldin's consensus."""

from collections.abc import Sequence

import cv2
import numpy as np

from edgegauge.core.arrays import Array
from edgegauge.ops.filters import luminance

_GAMMA = 0.8
# Within 45 degrees. One more keeps a hair's turn from dropping the diagonal neighbours of an upright edge.
_ALONG_THE_EDGE = 1 - 46 / 180
_NEIGHBOURS = [(dy, dx) for dy in (-1, 0, 1) for dx in (-1, 0, 1) if dy or dx]


def gradient_directions(image: Array) -> Array:
    """The angle of the Sobel gradient at each pixel."""
    grey = luminance(image)
    return np.arctan2(cv2.Sobel(grey, -1, 0, 1), cv2.Sobel(grey, -1, 1, 0))


def kitchen_rosenfeld(detected: Array, directions: Array) -> tuple[float, float, float]:
    """The mean coherence of the detected pixels, then its two parts: continuation and thinness."""
    marked, angles = np.pad(detected, 1).ravel(), np.pad(directions, 1).ravel()
    pixels = np.flatnonzero(marked)
    if not len(pixels):
        return 0.0, 0.0, 0.0
    own = angles[pixels]
    best, sides_met, neighbours = np.zeros((2, len(pixels))), np.zeros((2, len(pixels)), bool), np.zeros(len(pixels))
    for dy, dx in _NEIGHBOURS:
        others = pixels + dy * (detected.shape[1] + 2) + dx
        neighbours += marked[others]
        alike, leftward = _agreement(own, angles[others]), _agreement(np.arctan2(dy, dx), own + np.pi / 2)
        for side, heading in enumerate((leftward, 1 - leftward)):
            on_side = marked[others] & (heading >= _ALONG_THE_EDGE)
            sides_met[side] |= on_side
            best[side] = np.maximum(best[side], on_side * alike * heading)
    continuation, thinness = float(best.mean()), float(1 - (neighbours - sides_met.sum(axis=0)).mean() / 6)
    return _GAMMA * continuation + (1 - _GAMMA) * thinness, continuation, thinness


def _agreement(first: Array, second: Array) -> Array:
    """1 for equal angles, down to 0 for opposite ones."""
    return abs(abs(first - second) % (2 * np.pi) - np.pi) / np.pi


def agreed_pixels(maps: Sequence[Array]) -> Array:
    """Where, for a pixel that one boolean map marks, most of the other maps mark it or a neighbour."""
    votes = np.zeros(maps[0].shape, np.int32)
    for detected in maps:
        votes += cv2.dilate(detected.view(np.uint8), np.ones((3, 3), np.uint8))
    return 2 * (votes - 1) > len(maps) - 1
