"""Scoring one detector on several renderings of one blur, SNR and noise."""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from edgegauge.core.arrays import Array, as_image
from edgegauge.detectors.detector import Detector, Shared
from edgegauge.prediction.pruning import worth_keeping
from edgegauge.quality.curve import best_position
from edgegauge.quality.settings import ScoreSettings
from edgegauge.quality.sweep import sweep_map
from edgegauge.quality.truth import PreparedTruth
from edgegauge.quality.weights import DEFAULT_WEIGHTS, weighted_sum
from edgegauge.scenes.imaging import scene
from edgegauge.scenes.shapes import lay_out

#: The canvas reaches this far beyond the scored centre, so that no filter sees its border.
MARGIN = 16
#: The columns of a table of rows.
THRESHOLD, TERMS, INDICES, SPREAD, PRECISION = 0, slice(1, 7), slice(7, 13), slice(13, 19), 19
COLUMNS = 20
# Shares of the strongest response: ten octaves, finest near the top, where blurred edges need it.
_THRESHOLD_SHARES = 2 ** (-10 * np.linspace(1, 0.02, 128) ** 2)
#: Scores this close to the best count as equal to it.
PLATEAU = 0.003
_CENTRE = (slice(MARGIN, -MARGIN), slice(MARGIN, -MARGIN))


class Layout(NamedTuple):
    """A noise-free canvas, and the truth of its centre."""

    tones: Array
    truth: list[PreparedTruth | None]


def layouts(shapes: Sequence[str], seeds: int, size: int, seed: int, settings: ScoreSettings) -> list[Layout]:
    """`seeds` layouts of each shape. Lines are spread evenly over half a turn, starting off the pixel grid."""
    made = []
    for position, shape in enumerate(shapes):
        for repeat in range(seeds):
            line = shapes[:position].count("line") * seeds + repeat
            angle = 180 * (line + 0.3) / (shapes.count("line") * seeds) if shape == "line" else None
            random = np.random.default_rng([seed, position, repeat])
            tones, truth = lay_out(shape, (size, size), MARGIN, angle, random)
            made.append(Layout(tones, settings.prepare([truth[_CENTRE]])))
    return made


def centre(detector: Detector, image: Array, shared: Shared | None = None) -> Array:
    """The scored part of a detector's map of one scene."""
    return np.ascontiguousarray(detector.run(image, "a test scene", shared)[_CENTRE])


def run_trial(strengths: Sequence[Array], drawn: Sequence[Layout], settings: ScoreSettings, slack: float) -> Array:
    """The mean over the scenes at each threshold worth keeping, as (rows, COLUMNS). The first row is the safest."""
    strongest = max(float(strength.max()) for strength in strengths)
    thresholds = _THRESHOLD_SHARES * (strongest if strongest > 0 else 1.0)
    curves = [sweep_map(strength, layout.truth, thresholds, settings) for strength, layout in zip(strengths, drawn)]
    terms = sum((curve.terms for curve in curves[1:]), curves[0].terms) / len(curves)
    scores = weighted_sum(terms, settings.weights)
    # The middle of the near-best thresholds stands up best to errors in the measured height and noise.
    kept = worth_keeping(terms, best_position(np.minimum(scores, scores.max() - PLATEAU)), slack)
    rows = np.zeros((len(kept), COLUMNS), np.float32)
    rows[:, THRESHOLD], rows[:, TERMS] = thresholds[kept], terms.T[kept]
    rows[:, INDICES] = sum((curve.indices for curve in curves[1:]), curves[0].indices).T[kept] / len(curves)
    rows[:, PRECISION] = np.mean([curve.precision[kept] for curve in curves], axis=0)
    if len(curves) > 1:
        rows[:, SPREAD] = _spread(np.array([curve.terms[:, kept] for curve in curves])).T
    return rows


def height_power(detector: Detector) -> int:
    """The power of an edge's height that the strength goes by: 1 for a gradient, 0 for a calibrated network."""
    image = as_image(scene("circle", size=96, blur=1, snr=32).image)
    full, half = (float(detector.run(picture, "a test scene").max()) for picture in (image, (image + image.mean()) / 2))
    return min(max(round(math.log2(full / half)), 0), 8) if min(full, half) > 0 else 0


def _spread(terms: Array) -> Array:
    """Six numbers whose weighted sum is the score's deviation: exactly for the default weights, roughly for others."""
    deviations = (terms - terms.mean(axis=0)) / math.sqrt(len(terms) - 1)
    of_score = np.tensordot(deviations, DEFAULT_WEIGHTS, (1, 0))
    return (deviations * of_score[:, None]).sum(axis=0) / np.maximum(np.linalg.norm(of_score, axis=0), 1e-9)
