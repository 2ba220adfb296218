"""Suppression, hysteresis and the thesis's detectors, pixel by pixel."""

import numpy as np
from scipy import ndimage


def hysteresis(crest, low, high):
    labels, _ = ndimage.label((crest > 0) & (crest >= low), np.ones((3, 3)))
    return np.isin(labels, labels[crest >= high]) & (labels > 0)


def ridges(magnitude, normal_x, normal_y):
    y, x = np.indices(magnitude.shape)
    longer = np.maximum(abs(normal_x), abs(normal_y))
    ahead, behind = (
        ndimage.map_coordinates(
            magnitude, [y + s * normal_y / longer, x + s * normal_x / longer], order=1, mode="nearest"
        )
        for s in (1, -1)
    )
    return magnitude - np.maximum(ahead, behind)


def zero_crossings(response):
    marked = np.zeros(response.shape, bool)
    for first in np.ndindex(response.shape):
        for second in ((first[0] + 1, first[1]), (first[0], first[1] + 1)):
            if second[0] < marked.shape[0] and second[1] < marked.shape[1] and response[first] * response[second] < 0:
                marked[min(first, second, key=lambda pixel: abs(response[pixel]))] = True
    return marked


def haralick(image, size):
    y, x = (np.indices((size, size)) - size // 2).reshape(2, -1)
    design = np.column_stack([x**0, x, y, x * x, x * y, y * y, x**3, x * x * y, x * y * y, y**3])
    padded, strength = np.pad(image, size // 2, "reflect"), np.zeros(image.shape)
    for row, column in np.ndindex(image.shape):
        k = np.linalg.lstsq(design, padded[row : row + size, column : column + size].ravel())[0]
        u, v = k[1:3] / np.hypot(*k[1:3])
        cubic, quadratic = k[6:] @ [u**3, u * u * v, u * v * v, v**3], k[3:6] @ [u * u, u * v, v * v]
        if cubic < 0 and abs(quadratic / (3 * cubic)) * max(abs(u), abs(v)) <= 0.5:
            strength[row, column] = -6 * cubic
    return strength


def greater_eigenpair(xx, xy, yy):
    values, vectors = np.linalg.eigh(np.stack([xx, xy, xy, yy], axis=-1).reshape(*xx.shape, 2, 2))
    return values[..., 1], vectors[..., 0, 1], vectors[..., 1, 1]


def ridge_strength(image, sigmas):
    """Of dark lines, before the gain."""
    strongest = np.zeros(image.shape)
    for sigma in sigmas:
        smooth = ndimage.gaussian_filter(image.astype(float), sigma, mode="mirror")
        masks = np.array([[1, -2, 1]]), np.outer([-1, 0, 1], [-1, 0, 1]) / 4, np.array([[1], [-2], [1]])
        hessian = (ndimage.correlate(smooth, mask, mode="mirror") for mask in masks)
        strongest = np.maximum(strongest, sigma**2 * greater_eigenpair(*hessian)[0])
    return strongest


def root_of_n1(image, sigma):
    smooth = ndimage.gaussian_filter(image.astype(float), sigma, mode="mirror")
    y, x = (ndimage.correlate1d(smooth, [-0.5, 0, 0.5], axis, mode="mirror") for axis in (0, 1))
    products = (ndimage.gaussian_filter(product, sigma, mode="mirror") for product in (x * x, x * y, y * y))
    return np.sqrt(greater_eigenpair(*products)[0])
