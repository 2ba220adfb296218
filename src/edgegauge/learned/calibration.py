"""Making a network's values true: of the pixels marked 0.7, seven in ten should have an edge beside them."""

from collections.abc import Callable, Iterable
from dataclasses import replace

import numpy as np

from edgegauge.core.arrays import Array
from edgegauge.datasets.dataset import Example
from edgegauge.learned.augmentation import distances_to
from edgegauge.learned.network import Network
from edgegauge.learned.perceptron import log_odds_of
from edgegauge.statistical.tables import sigmoid

#: A marked pixel is right, for one annotator, if they drew an edge this near.
NEAR_PX = 2.0
_MOST_PIXELS = 20_000
#: How many pixels' worth of evidence stands for leaving the values as they are.
_PRIOR_WEIGHT = 10

#: In log odds: the slopes below and above zero, and the offset.
Calibration = tuple[float, float, float]


def outcomes(detect: Callable[[Array], Array], example: Example) -> Array:
    """(2, pixels): the values of some marked pixels of one image, and the share of annotators who bear each out."""
    strength = detect(example.image)
    pixels = np.flatnonzero(strength if example.ignored is None else strength * ~example.ignored)
    pixels = pixels[:: len(pixels) // _MOST_PIXELS + 1]
    borne_out = [distances_to([truth]).take(pixels) <= NEAR_PX for truth in example.truths]
    return np.array([strength.take(pixels), np.mean(borne_out, axis=0)], np.float32)


def fit_calibration(found: Iterable[Array]) -> Calibration:
    """What makes values match their `outcomes`, by Newton's method.

    One slope would leave the surest edges too low: where annotators differ by a pixel, no target reaches 1.
    """
    values, shares = np.hstack(list(found))
    log_odds, unchanged = log_odds_of(values), np.array([1.0, 1.0, 0.0])
    inputs, line = np.array([np.minimum(log_odds, 0), np.maximum(log_odds, 0), np.ones(len(values))]), unchanged.copy()
    for _ in range(16):
        fitted = sigmoid(line @ inputs)
        curvature = (inputs * fitted * (1 - fitted)) @ inputs.T + _PRIOR_WEIGHT * np.eye(3)
        slope = inputs @ (shares - fitted) + _PRIOR_WEIGHT * (unchanged - line)
        line += np.clip(np.linalg.solve(curvature, slope), -0.5, 0.5)
    return max(float(line[0]), 0.1), max(float(line[1]), 0.1), float(line[2])


def calibrated(network: Network, calibration: Calibration) -> Network:
    """The network with that calibration as its last layer."""
    assert network.head is not None
    return replace(network, head=network.head.rescaled(*calibration))
