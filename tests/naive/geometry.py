"""Watersheds, merging and regions, written to be read."""

from collections import defaultdict

import numpy as np
from scipy import ndimage

SIDES = ((-1, 0), (0, -1), (1, 0), (0, 1))


def neighbours(pixel, shape):
    near = ((pixel[0] + dy, pixel[1] + dx) for dy, dx in SIDES)
    return [(y, x) for y, x in near if 0 <= y < shape[0] and 0 <= x < shape[1]]


def basins(relief):
    """For a relief with no two values alike: the flat index of the minimum that each pixel runs down to."""
    labels = np.zeros(relief.shape, int)
    for start in np.ndindex(relief.shape):
        pixel = start
        while (lowest := min([pixel, *neighbours(pixel, relief.shape)], key=relief.__getitem__)) != pixel:
            pixel = lowest
        labels[start] = np.ravel_multi_index(pixel, relief.shape)
    return labels


def merges(relief, labels):
    """The level of each merge, and the labels after it."""
    while True:
        borders = defaultdict(list)
        for pixel in np.ndindex(relief.shape):
            for other in neighbours(pixel, relief.shape):
                if labels[pixel] < labels[other]:
                    borders[labels[pixel], labels[other]].append(float(max(relief[pixel], relief[other])))
        if not borders:
            return
        first, second = min(borders, key=lambda pair: np.mean(borders[pair]))
        labels = np.where(labels == first, second, labels)
        yield np.mean(borders[first, second]), labels


def spare_pixels(contours):
    """The contour pixels that touch just one region: those that dangle, or thicken a line."""
    regions = ndimage.label(~contours)[0]
    return [
        pixel
        for pixel in zip(*np.nonzero(contours))
        if len({regions[other] for other in neighbours(pixel, contours.shape)} - {0}) == 1
    ]


def same_partition(first, second):
    pairs = set(zip(first.ravel().tolist(), second.ravel().tolist()))
    return len(pairs) == len(np.unique(first)) == len(np.unique(second))
