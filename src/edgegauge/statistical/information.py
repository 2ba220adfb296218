"""How well two or more histograms can be told apart. Histograms need not be normalised; results are in nats."""

import math

import numpy as np
from numpy.typing import ArrayLike

from edgegauge.core.arrays import Array
from edgegauge.core.errors import InputError

#: Added to both shares, so that a cell that was never seen says nothing.
UNSEEN = 2e-5


def shares(histogram: ArrayLike) -> Array:
    """A histogram scaled to sum to 1 along its last axis; an empty one stays empty."""
    counts = np.asarray(histogram, float)
    return counts / np.maximum(counts.sum(axis=-1, keepdims=True), 1e-300)


def chernoff_exponent(on: Array, off: Array) -> float:
    """The l from 0 to 1 that minimises the sum of on^l off^(1-l), by bisection on its slope."""
    both = (on > 0) & (off > 0)
    log_off, ratio = np.log(off[both]), np.log(on[both] / off[both])
    low, high = 0.0, 1.0
    for _ in range(14):
        middle = (low + high) / 2
        low, high = (low, middle) if np.exp(log_off + middle * ratio) @ ratio > 0 else (middle, high)
    return (low + high) / 2


def overlap(on: Array, off: Array, exponent: float | Array) -> Array:
    """Each cell's part of the sum that Chernoff information minimises."""
    return on**exponent * off ** (1 - exponent)


def chernoff(on: ArrayLike, off: ArrayLike) -> float:
    """The Chernoff information between two histograms of one shape.

    Parameters
    ----------
    on, off : array_like
        The weight in each cell, on edges and off them. Neither need sum to 1.

    Returns
    -------
    float
        -ln of the least sum of on^l off^(1-l), for l from 0 to 1, in nats.

    Examples
    --------
    >>> round(chernoff([9, 1], [1, 9]), 4)
    0.5108
    """
    first, second = shares(np.ravel(on)), shares(np.ravel(off))
    if first.shape != second.shape or not (first.any() and second.any() and min(first.min(), second.min()) >= 0):
        raise InputError("Chernoff information needs two histograms of one shape, neither empty nor negative")
    total = float(overlap(first, second, chernoff_exponent(first, second)).sum())
    return max(-math.log(total), 0.0) if total else math.inf


def log_likelihood_ratio(on: ArrayLike, off: ArrayLike) -> Array:
    """For each cell, the evidence that it gives for an edge.

    Parameters
    ----------
    on, off : array_like
        The weight in each cell, on edges and off them. Neither need sum to 1.

    Returns
    -------
    array
        ln(on / off), with a little added to both so that an unseen cell gives 0.

    Examples
    --------
    >>> log_likelihood_ratio([9, 1, 0], [1, 9, 0]).round(2).tolist()
    [2.2, -2.2, 0.0]
    """
    return np.log((shares(on) + UNSEEN) / (shares(off) + UNSEEN))


def roc(on: ArrayLike, off: ArrayLike) -> tuple[Array, Array]:
    """The false and true positive rates as a threshold falls through the cells, which ascend in evidence.

    Parameters
    ----------
    on, off : array_like
        The weight in each cell, on edges and off them. Neither need sum to 1.

    Returns
    -------
    false, true : array
        The two rates, each rising from 0 to 1.

    Examples
    --------
    >>> [rates.tolist() for rates in roc([1, 3], [3, 1])]
    [[0.0, 0.25, 1.0], [0.0, 0.75, 1.0]]
    """
    false, true = (np.append(0, np.cumsum(shares(histogram)[::-1])) for histogram in (off, on))
    return false, true


def conditional_entropy(joint: ArrayLike) -> float:
    """The doubt left about the class once the cell is known, from a (classes, cells) histogram.

    Parameters
    ----------
    joint : array_like
        The weight of each class in each cell.

    Returns
    -------
    float
        The conditional entropy, in nats.

    Examples
    --------
    >>> round(conditional_entropy([[1, 1], [1, 1]]), 4)
    0.6931
    """
    counts = np.asarray(joint, float)
    posterior = counts / np.maximum(counts.sum(axis=0), 1e-300)
    return float(-(counts * np.log(np.maximum(posterior, 1e-300))).sum() / counts.sum())
