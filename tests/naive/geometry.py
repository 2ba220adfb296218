"""Watersheds, merging and regions, written to be read."""

from collections import defaultdict

import numpy as np
from scipy import ndimage
from scipy.optimize import brentq
from scipy.stats import entropy

from edgegauge.geometry.merging import DEPTHS, LEAST, RISE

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
    floors = {}
    while True:
        borders = defaultdict(list)
        for pixel in np.ndindex(relief.shape):
            for other in neighbours(pixel, relief.shape):
                if labels[pixel] < labels[other]:
                    borders[labels[pixel], labels[other]].append(float(max(relief[pixel], relief[other])))
        if not borders:
            return
        for label in set() if floors else set(labels.ravel()):
            inside = relief[labels == label].astype(float)
            spill = min(min(strengths) for pair, strengths in borders.items() if label in pair)
            floors[label] = inside.mean() - DEPTHS * (spill - inside.min())
        means = {pair: np.mean(strengths) for pair, strengths in borders.items()}
        levels = {pair: np.clip(RISE * (m - max(map(floors.get, pair))), LEAST * m, m) for pair, m in means.items()}
        first, second = min(levels, key=levels.get)
        labels, floors[second] = np.where(labels == first, second, labels), min(floors[first], floors[second])
        yield levels[first, second], labels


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


def region_figures(found, truths):
    """Covering, PRI and VOI of one segmentation, from their definitions."""
    figures = []
    for truth in truths:
        table = np.array([[np.sum((truth == t) & (found == f)) for f in np.unique(found)] for t in np.unique(truth)])
        true_sizes, found_sizes = table.sum(axis=1), table.sum(axis=0)
        covering = true_sizes @ (table / (true_sizes[:, None] + found_sizes - table)).max(axis=1) / truth.size
        agree = np.equal.outer(truth.ravel(), truth.ravel()) == np.equal.outer(found.ravel(), found.ravel())
        voi = 2 * entropy(table.ravel(), base=2) - entropy(true_sizes, base=2) - entropy(found_sizes, base=2)
        figures.append([covering, agree[np.triu_indices(truth.size, 1)].mean(), voi])
    return np.mean(figures, axis=0)


def segments_of_closed(closed, threshold):
    """The components under a threshold. A contour pixel goes down by its weakest neighbours until it is in one."""
    components = ndimage.label(closed < threshold)[0]
    segments = components.copy()
    for start in zip(*np.nonzero(components == 0)):
        pixel = start
        while not components[pixel]:
            lowest = min(neighbours(pixel, closed.shape), key=closed.__getitem__)
            if closed[lowest] >= closed[pixel]:
                return None
            pixel = lowest
        segments[start] = components[pixel]
    return segments


def step_offset(grey, point, normal, sigma=1.5):
    """The zero, along the normal, of twice the second derivative across plus the second derivative along."""
    y, x = np.mgrid[: grey.shape[0], : grey.shape[1]]

    def smooth(at):
        return np.average(grey, weights=np.exp(-(np.abs(x + 1j * y - at) ** 2) / (2 * sigma**2)))

    def second(at, way):
        return smooth(at + 0.01 * way) + smooth(at - 0.01 * way) - 2 * smooth(at)

    return brentq(lambda s: 2 * second(point + s * normal, normal) + second(point + s * normal, 1j * normal), -1.2, 1.2)
