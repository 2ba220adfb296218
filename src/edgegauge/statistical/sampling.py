"""Drawing contours from a Markov prior, and filter-response images from learned distributions."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from edgegauge.core.arrays import Array, as_plane, check_size
from edgegauge.core.errors import require_number
from edgegauge.statistical.evidence import Evidence
from edgegauge.statistical.histograms import LEVELS, histogram
from edgegauge.statistical.information import shares

_HEADINGS = ((0, 1), (-1, 1), (-1, 0), (-1, -1), (0, -1), (1, -1), (1, 0), (1, 1))


def markov_contour(shape: tuple[int, int], *, left: float = 0.06, right: float = 0.06, seed: int = 0) -> Array:
    """A boolean contour that enters at the middle of the left side, and at each step may turn by 45 degrees.

    Parameters
    ----------
    shape : (int, int)
        The height and width of its image.
    left, right : float
        The chance of each turn at each step.
    seed : int
        Another seed draws another contour.

    Returns
    -------
    array of bool
        The contour, until it leaves the image.

    Examples
    --------
    >>> markov_contour((3, 4), left=0, right=0).astype(int).tolist()
    [[0, 0, 0, 0], [1, 1, 1, 1], [0, 0, 0, 0]]
    """
    check_size(shape[0], shape[1], "the contour's image")
    require_number("the chance of a left turn", left, 0, 1)
    require_number("the chance of a right turn", right, 0, 1 - left)
    turns = np.random.default_rng(seed).choice([1, -1, 0], 4 * sum(shape), p=[left, right, 1 - left - right])
    path = np.cumsum([(shape[0] // 2, 0), *np.array(_HEADINGS)[np.cumsum(turns) % 8]], axis=0)
    inside = np.logical_and.accumulate(((path >= 0) & (path < shape)).all(axis=1))
    contour = np.zeros(shape, bool)
    contour[tuple(path[inside].T)] = True
    return contour


@dataclass(frozen=True)
class ResponseModel:
    """One axis's distribution on and off edges, over its quantile levels.

    Attributes
    ----------
    ends : array
        The ends of the levels; the outermost two are one level's width beyond their neighbours.
    on, off : array
        The share of pixels at each level, on edges and off them.
    """

    ends: Array
    on: Array
    off: Array

    @classmethod
    def fit(cls, evidence: Evidence) -> "ResponseModel":
        """From the first axis of some evidence.

        Parameters
        ----------
        evidence : Evidence
            Cue values at labelled pixels.

        Returns
        -------
        ResponseModel
            Its distributions.
        """
        ends = np.pad(evidence.edges[0], 1, "reflect", reflect_type="odd")
        ends[0] = max(ends[0], 0) if ends[1] >= 0 else ends[0]
        return cls(ends, *shares(histogram(evidence.bins[0], LEVELS, evidence.weights)))

    def sample(self, contour: Any, seed: int = 0) -> Array:
        """A response image: each pixel drawn by itself, from the on distribution along the contour.

        Parameters
        ----------
        contour : array of bool
            Where the edge lies.
        seed : int
            Another seed draws another image.

        Returns
        -------
        array
            The responses, of the contour's shape.
        """
        marked = as_plane(contour, "the contour") > 0
        draws = np.random.default_rng(seed).random(marked.shape)
        on, off = (np.interp(draws, np.append(0, np.cumsum(part)), self.ends) for part in (self.on, self.off))
        return np.where(marked, on, off).astype(np.float32)
