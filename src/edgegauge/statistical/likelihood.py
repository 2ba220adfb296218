"""The paper's detector: one table of log-likelihood ratios over decision cuts."""

import math
from collections.abc import Sequence

import numpy as np

from edgegauge.core.arrays import Array
from edgegauge.ops.filters import blurred
from edgegauge.ops.suppression import Recipe
from edgegauge.statistical.evidence import Evidence
from edgegauge.statistical.filters import Axis, Responses
from edgegauge.statistical.histograms import histogram
from edgegauge.statistical.information import log_likelihood_ratio
from edgegauge.statistical.tables import Tables, sigmoid

_MOST_CUTS = 14
_POSTERIOR_SIGMA = 2.0
_CREST = Recipe("crest", smooth=False, published=False)


def fit_likelihood(evidence: Evidence, axes: Sequence[Axis]) -> tuple[Tables, tuple[Axis, ...]]:
    """The table of log odds, and the axes that its cuts use."""
    cuts = evidence.cuts(_MOST_CUTS)
    on, off = histogram(cuts.cells(evidence.bins), cuts.size, evidence.weights)
    log_odds = log_likelihood_ratio(on, off) + math.log(on.sum() / max(off.sum(), 1))
    cut_axes, levels = np.array(cuts.cuts, int).reshape(-1, 2).T
    used, cues = np.unique(cut_axes, return_inverse=True)
    return Tables(cues[None], evidence.edges[cut_axes, levels][None], log_odds[None]), tuple(
        axes[axis] for axis in used
    )


def reach_px(axes: Sequence[Axis]) -> int:
    """How far the detector sees."""
    return math.ceil(8 * max((axis.scale * axis.decimation for axis in axes), default=0)) + 32


def posterior_crests(image: Array, table: Tables, axes: Sequence[Axis]) -> Array:
    """The crests of the blurred posterior."""
    maps = Responses(image).stacked(axes)
    posterior = sigmoid(table(maps.reshape(len(axes), maps.shape[1] * maps.shape[2])))
    return _CREST(blurred(posterior.reshape(image.shape[:2]), _POSTERIOR_SIGMA))
