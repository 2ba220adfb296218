"""The benchmark's matching as one assignment problem, and its best F by brute force."""

import math

import numpy as np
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
