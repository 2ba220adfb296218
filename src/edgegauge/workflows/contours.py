"""`contours` and `label_image`: one image's edges as curves, or as regions."""

from typing import Any

from edgegauge import resolve
from edgegauge.core.arrays import Array
from edgegauge.detection import DEFAULT_DETECTOR, Threshold, Tidying, configured, in_one_image
from edgegauge.geometry.contour import Contour


def contours(
    image: Any,
    detector: resolve.DetectorLike = DEFAULT_DETECTOR,
    *,
    threshold: Threshold = "auto",
    closed: bool = False,
    nms: bool = False,
    simplify: float = 0.0,
    min_length: float = 0.0,
    trust: bool = False,
) -> list[Contour]:
    """The edges of one image as ordered curves of sub-pixel points, longest first.

    Parameters
    ----------
    image : path, array or tensor
        One grey or RGB image.
    detector : str, path, Detector or function
        Anything that `detector` takes.
    threshold : float or "auto"
        The strength from which a pixel is an edge. "auto" takes the detector's own, or finds one for this image.
    closed : bool
        Close the contours, and return the outline of each region, the background included. Otherwise curves are
        split at junctions.
    nms : bool
        Thin a thick map by non-maximum suppression first.
    simplify : float
        Drop points, as long as the curve stays within this many pixels of where it was.
    min_length : float
        Drop curves shorter than this many pixels. A region with so short an outline joins a neighbour.
    trust : bool
        Let a detector file call a function that is not marked `tunable`.

    Returns
    -------
    list of Contour
        Each has `points`, `closed`, `length`, `strength` and, if it is closed, `area`.

    References
    ----------
    F. Devernay, A non-maxima suppression method for edge detection with sub-pixel accuracy, INRIA RR-2724, 1995.

    P. Verbeek and L. van Vliet, On the location error of curved edges in low-pass filtered 2-D and 3-D images,
    IEEE TPAMI 16(7), 1994.

    Examples
    --------
    >>> import numpy as np
    >>> y, x = np.mgrid[:64, :64]
    >>> disc = np.clip(20.5 - np.hypot(x - 30.3, y - 31.6), 0, 1)
    >>> (outline,) = contours(disc, "canny", threshold=0.2)
    >>> outline.closed, round((outline.area / np.pi) ** 0.5, 1)
    (True, 20.0)
    """
    chosen = configured(detector, threshold, nms=nms, closed=closed, trust=trust)
    return in_one_image(image, chosen, needs_threshold=True).traced(Tidying(simplify, min_length))[0]


def label_image(
    image: Any,
    detector: resolve.DetectorLike = DEFAULT_DETECTOR,
    *,
    threshold: Threshold = "auto",
    min_length: float = 0.0,
    trust: bool = False,
) -> Array:
    """Give each pixel the number of the region that closed contours put it in.

    Parameters
    ----------
    image : path, array or tensor
        One grey or RGB image.
    detector : str, path, Detector or function
        Anything that `detector` takes, and that gives strengths.
    threshold : float or "auto"
        The strength from which a contour parts two regions. "auto" is as in `contours`.
    min_length : float
        A region whose outline is shorter than this many pixels joins a neighbour.
    trust : bool
        Let a detector file call a function that is not marked `tunable`.

    Returns
    -------
    ndarray of int32
        (H, W) numbers from 1, in the order of `contours(..., closed=True)`. A contour's own pixels belong to the
        region above or to the left of them.

    Examples
    --------
    >>> label_image([[0.0, 0.0, 0.0, 1.0, 1.0]] * 4, "sobel", threshold=0.25)[0].tolist()
    [1, 1, 1, 2, 2]
    """
    chosen = configured(detector, threshold, nms=False, closed=True, trust=trust)
    labels = in_one_image(image, chosen, needs_threshold=True).traced(Tidying(min_length=min_length))[1]
    assert labels is not None
    return labels
