"""The benchmark's matching as one assignment problem; its best F, suppression and class truth by brute force."""

import math

import numpy as np
from scipy import ndimage
from scipy.optimize import linear_sum_assignment
from scipy.spatial.distance import cdist


def worth(distance, radius):
    return np.where(distance <= radius, math.ceil(10_000 * radius) - np.round(100 * distance), 0)


def best_matching(detected, truth, radius):
    """The total worth and the number of pairs."""
    worths = worth(cdist(np.argwhere(detected), np.argwhere(truth)), radius)
    chosen = worths[linear_sum_assignment(worths, maximize=True)]
    return chosen.sum(), np.count_nonzero(chosen)


def best_f(recall, precision):
    positions = np.linspace(0, len(recall) - 1, 99 * (len(recall) - 1) + 1)
    recall, precision = (np.interp(positions, np.arange(len(rate)), rate) for rate in (recall, precision))
    return np.max(2 * recall * precision / np.maximum(recall + precision, 1e-300))


def suppress(strength, smooth, reach, margin):
    def filtered(values, taps):
        for axis in (0, 1):
            values = ndimage.correlate1d(values, np.array(taps) / sum(taps), axis, mode="reflect")
        return values

    values = filtered(strength.astype(float), [1, 2, 1]) if smooth else strength.astype(float)
    along_y, along_x = np.gradient(filtered(values, [1, 2, 3, 4, 5, 4, 3, 2, 1]))
    xx, (yy, xy) = np.gradient(along_x, axis=1), np.gradient(along_y)
    angle = np.arctan(yy * np.sign(-xy) / (xx + 1e-5)) % np.pi
    (height, width), (y, x), kept = values.shape, np.indices(values.shape), values.copy()
    for step in range(-reach, reach + 1):
        at = [np.clip(y + step * np.sin(angle), 0, height - 1.001), np.clip(x + step * np.cos(angle), 0, width - 1.001)]
        if step:
            kept[margin * values < ndimage.map_coordinates(values, at, order=1)] = 0
    for position, size in ((y, height), (x, width)):
        kept *= np.minimum(np.minimum(position, size - 1 - position) / 5, 1)
    return np.round(kept * 255) / 255
