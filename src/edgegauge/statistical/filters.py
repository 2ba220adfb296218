"""The paper's cues: differential filters on the YIQ bands, at any scale, directly or after decimation."""

from collections.abc import Iterable, Sequence
from typing import Any, Literal, NamedTuple

import cv2
import numpy as np

from edgegauge.core.arrays import Array, as_image
from edgegauge.core.errors import require_choice, require_number
from edgegauge.ops.filters import blurred, central_differences, luminance
from edgegauge.ops.ridges import length, strongest_gradient

FILTERS = {"gradient": ("gradient",), "laplacian": ("laplacian",), "n1": ("n1",), "n1n2": ("n1", "n2")}
BANDS = {"grey": "Y", "chrominance": "IQ", "colour": "YIQ"}
_CHROMA = {"I": (0.596, -0.274, -0.322), "Q": (0.211, -0.523, 0.312)}
# The paper divides chrominance by Y alone, which is noisy in the dark.
_DARK = np.float32(0.1)


class Axis(NamedTuple):
    """One number at each pixel. Its effective scale is `decimation` x `scale`."""

    filter: str
    band: str
    scale: float
    decimation: int = 1

    @property
    def at_full_size(self) -> "Axis":
        """The same effective scale, with no decimation."""
        return self._replace(scale=self.decimation * self.scale, decimation=1)

    def check(self) -> None:
        """Refuse an axis that cannot be computed."""
        require_choice("the filter", self.filter, ["gradient", "laplacian", "n1", "n2"])
        require_choice("the band", self.band, "YIQ")
        require_number("the scale", self.scale, 0, 64)
        require_choice("the decimation", self.decimation, [1, 2, 4, 8, 16])


def axes_of(filter: str, bands: str, scales: Iterable[float], decimation: int = 1) -> tuple[Axis, ...]:
    """The axes of one cue: a filter on some bands ("grey", "chrominance" or "colour") at some scales."""
    require_choice("the filter", filter, FILTERS)
    require_choice("the bands", bands, BANDS)
    return tuple(
        Axis(part, band, scale, decimation) for scale in scales for band in BANDS[bands] for part in FILTERS[filter]
    )


def decimated(values: Array, factor: int) -> Array:
    """Shrink an image to the means of its blocks. The last rows and columns are repeated to fill theirs.

    Parameters
    ----------
    values : array
        A grey or colour image.
    factor : int
        The side of a block.

    Returns
    -------
    array
        One value for each block.

    Examples
    --------
    >>> decimated(np.arange(8.0).reshape(2, 4), 2).tolist()
    [[2.5, 4.5]]
    """
    if factor == 1:
        return values
    height, width = values.shape[:2]
    whole = cv2.copyMakeBorder(
        values.astype(np.float32, copy=False), 0, -height % factor, 0, -width % factor, cv2.BORDER_REPLICATE
    )
    return cv2.resize(whole, None, fx=1 / factor, fy=1 / factor, interpolation=cv2.INTER_AREA)


def decimated_truth(truth: Array, factor: int, thick: bool = False) -> Array:
    """Shrink a truth: a block is an edge if it holds half a side's worth of edge pixels.

    Parameters
    ----------
    truth : array of bool
        The true edges.
    factor : int
        The side of a block.
    thick : bool
        Ask for a whole side's worth, as suits lines two pixels wide.

    Returns
    -------
    array of bool
        One value for each block.

    Examples
    --------
    >>> decimated_truth(np.eye(8, dtype=bool), 4).tolist()
    [[True, False], [False, True]]
    """
    return decimated(truth, factor) * factor**2 > factor / (1 if thick else 2) - 0.25


def responses(
    image: Any,
    filter: Literal["gradient", "laplacian", "n1", "n1n2"] = "gradient",
    bands: Literal["grey", "chrominance", "colour"] = "grey",
    scales: Iterable[float] = (1,),
    decimation: int = 1,
) -> Array:
    """The maps of one cue.

    Parameters
    ----------
    image : array
        A grey or RGB image.
    filter : {"gradient", "laplacian", "n1", "n1n2"}
        Gradient magnitude, the Laplacian, or one or both of Nitzberg's eigenvalues.
    bands : {"grey", "chrominance", "colour"}
        Y; I and Q; or all three.
    scales : sequence of float
        The sigmas of the smoothing, on the decimated grid.
    decimation : {1, 2, 4, 8, 16}
        Filter an image that many times smaller, and enlarge the result.

    Returns
    -------
    array
        (axes, H, W), in the order scale, band, eigenvalue.

    Examples
    --------
    >>> responses(np.zeros((20, 30, 3)), "n1n2", "colour", scales=[1, 2]).shape
    (12, 20, 30)
    """
    axes = axes_of(filter, bands, scales, decimation)
    for axis in axes:
        axis.check()
    return Responses(as_image(image)).stacked(axes)


class Responses:
    """The filter responses of one float32 picture. Axes of one band and scale share their smoothing."""

    def __init__(self, image: Array) -> None:
        self._image, self._grey = image, luminance(image)
        self._bands: dict[str, Array] = {"Y": self._grey}
        self._setting: tuple[object, ...] = ()
        self._parts: dict[str, Array] = {}

    def __call__(self, axis: Axis) -> Array:
        """One axis's map, on its own decimated grid. Ask for the axes of one band and scale together."""
        if axis[1:] != self._setting:
            self._setting = axis[1:]
            self._parts = {"smooth": blurred(decimated(self._band(axis.band), axis.decimation), axis.scale)}
        parts = self._parts
        if axis.filter == "laplacian":
            return cv2.Laplacian(parts["smooth"], -1)
        if "gradient" not in parts:
            parts["gradient"], parts["x"], parts["y"] = strongest_gradient(*central_differences(parts["smooth"]))
        if axis.filter not in parts:
            xx, yy, xy = (blurred(parts[a] * parts[b], axis.scale or 1) for a, b in ("xx", "yy", "xy"))
            mean, reach = (xx + yy) / 2, length((xx - yy) / 2, xy)
            parts["n1"], parts["n2"] = mean + reach, mean - reach
        return parts[axis.filter]

    def stacked(self, axes: Sequence[Axis]) -> Array:
        """(axes, H, W), with decimated axes spread back over their blocks."""
        maps = np.empty((len(axes), *self._grey.shape), np.float32)
        for position in sorted(range(len(axes)), key=lambda position: axes[position][1:]):
            factor, response = axes[position].decimation, self(axes[position])
            if factor > 1:
                response = cv2.resize(response, None, fx=factor, fy=factor)[: maps.shape[1], : maps.shape[2]]
            maps[position] = response
        return maps

    def _band(self, name: str) -> Array:
        if name not in self._bands:
            chroma = cv2.transform(self._image, np.array([_CHROMA[name]])) if self._image.ndim == 3 else 0
            self._bands[name] = chroma / (np.maximum(self._grey, 0) + _DARK)
        return self._bands[name]
