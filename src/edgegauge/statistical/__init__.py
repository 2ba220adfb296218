"""The parts of statistical edge detection, for use on their own."""

from collections.abc import Iterable
from typing import Any

from edgegauge.core.arrays import Array, as_image
from edgegauge.statistical.evidence import Evidence, Information
from edgegauge.statistical.filters import Responses, axes_of, decimated, decimated_truth
from edgegauge.statistical.histograms import adaptive_boundaries, fit_cuts, fit_grid, fit_rule, histogram
from edgegauge.statistical.information import chernoff, conditional_entropy, log_likelihood_ratio, roc
from edgegauge.statistical.sampling import ResponseModel, markov_contour

__all__ = [
    "Evidence",
    "Information",
    "ResponseModel",
    "adaptive_boundaries",
    "chernoff",
    "conditional_entropy",
    "decimated",
    "decimated_truth",
    "fit_cuts",
    "fit_grid",
    "fit_rule",
    "histogram",
    "log_likelihood_ratio",
    "markov_contour",
    "responses",
    "roc",
]


def responses(
    image: Any, filter: str = "gradient", bands: str = "grey", scales: Iterable[float] = (1,), decimation: int = 1
) -> Array:
    """One cue's (axes, H, W) maps, in the order scale, band, eigenvalue. Scales are on the decimated grid."""
    axes = axes_of(filter, bands, scales, decimation)
    for axis in axes:
        axis.check()
    return Responses(as_image(image)).stacked(axes)
