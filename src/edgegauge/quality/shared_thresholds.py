"""The thresholds at which all the maps of a data set are scored."""

import numpy as np

from edgegauge.core.arrays import Array
from edgegauge.datasets.survey import Survey

#: How many quantiles a folder shares as thresholds.
SHARED_THRESHOLDS = 512


def shared_thresholds(survey: Survey) -> Array:
    """Quantiles of all the maps, and one more above them all, which detects nothing."""
    quantiles = survey.sample.thresholds(SHARED_THRESHOLDS)
    return np.append(quantiles, just_above(survey.highest)) if survey.highest > 0 else quantiles


def just_above(strength: float) -> float:
    return float(f"{min(strength * 1.02, np.finfo(float).max):.3g}")
