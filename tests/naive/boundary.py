"""The benchmark's matching as one assignment problem; its best F, suppression and class truth by brute force."""

import math

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from scipy import ndimage
from scipy.optimize import linear_sum_assignment
from scipy.spatial.distance import cdist
from skimage.morphology import thin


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


def class_boundary(labels, label, radius, objects=None, silent=()):
    """Where the class's mask, or its object, differs anywhere in a disc."""
    own = np.where(labels == label, 1 if objects is None else objects.astype(int) + 1, 0)
    heard, steps = ~np.isin(labels, silent), np.arange(-radius, radius + 1)
    disc = np.hypot(steps[:, None], steps) <= radius
    around, heard_around = (sliding_window_view(np.pad(plane, radius), disc.shape)[..., disc] for plane in (own, heard))
    return heard & (heard_around & (around != own[..., None])).any(axis=2)


def cityscapes_boundary(ids, objects, label, raw):
    if raw:
        return class_boundary(ids, label, 2, objects, (2, 3))[::2, ::2]
    return thin(class_boundary(ids[::2, ::2], label, 1, None if objects is None else objects[::2, ::2], (2, 3)))
