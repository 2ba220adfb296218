"""One curve, or the outline of one region."""

from dataclasses import dataclass, field

from edgegauge.core.arrays import Array
from edgegauge.core.formatting import counted
from edgegauge.core.results import Result


@dataclass(frozen=True, kw_only=True)
class Contour(Result):
    """An ordered curve of sub-pixel points. From a closed detector, it is the outline of one region.

    Positions and lengths are in pixels: x runs right and y down, and pixel centres lie at whole numbers.

    Attributes
    ----------
    points : ndarray of shape (N, 2)
        The x and y of each point, in order. A closed curve does not repeat its first point.
    closed : bool
        Whether the last point joins the first.
    length : float
        The length along `points`, with the closing step if there is one.
    strength : float
        The detector's mean strength along it. The image's own border does not count.
    area : float or None
        What a closed curve encloses, less its holes, in square pixels.
    centre : tuple of float
        The x and y of the centre of that area, or of an open curve's length.
    touches_border : bool
        Whether it reaches the border of the image, so that its object may be cut off.
    holes : tuple of ndarray
        For a region, the outlines of the regions that it surrounds.
    brightness : float or None
        For a region, its mean grey level, where white is 1. It tells objects from gaps between them.

    Examples
    --------
    >>> import numpy as np
    >>> import edgegauge as eg
    >>> eg.contours(np.repeat([[0.0, 1.0]], 10, axis=1).repeat(21, axis=0), "canny", threshold=0.25)
    [Contour: open, 21 points, length 20.0, strength 0.500]
    """

    points: Array
    closed: bool
    length: float
    strength: float
    area: float | None
    centre: tuple[float, float]
    touches_border: bool
    holes: tuple[Array, ...] = field(default=())
    brightness: float | None = None

    def headline(self) -> str:
        """Its size and strength."""
        area = "" if self.area is None else f", area {self.area:.1f}"
        return (
            f"{'closed' if self.closed else 'open'}, {counted(len(self.points), 'point')}, "
            f"length {self.length:.1f}{area}, strength {self.strength:.3f}"
        )
