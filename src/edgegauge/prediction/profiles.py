"""The blur and height of an image's edges, from one finely sampled profile pooled across many of them."""

import math
from dataclasses import dataclass
from functools import cache
from typing import NamedTuple

import numpy as np

from edgegauge.core.arrays import Array
from edgegauge.ops.filters import blurred, central_differences, gaussian_taps
from edgegauge.ops.ridges import length, ridges, strongest_gradient
from edgegauge.prediction.noise import Noise

_MOST_POINTS = 400
_BINS_PER_PIXEL = 4
_WIDTHS = np.geomspace(0.2, 14, 150)
# A pixel's own area widens every edge by this variance, which is not counted as blur.
_PIXEL_VARIANCE = 1 / 12
_GROUPS = 6
_PLATEAU_SMOOTHING = 1.5
_CENTRING_REACH_PX = 16
_MOTTLE_SCALE = 3.0
# A tenth of the lengths of pairs of unit Gaussians lie below this.
_TENTH_OF_RAYLEIGH = 0.459


class Crests(NamedTuple):
    """Points on edges, found at one scale."""

    scale: float
    y: Array
    x: Array
    #: (2, points): the unit normal's y and x parts, towards the bright side.
    normal: Array
    slope: Array
    #: Each slope in deviations of the noise.
    significance: Array
    #: How many pixels were found, of which the above are an even sample.
    found: int
    #: The map of pixels where the gradient stands out.
    sloping: Array


@dataclass(frozen=True)
class Steps:
    """What the edges have in common."""

    blur: float
    #: The height of the faintest common edges, and that of the tallest common ones, on the image's [0, 1] scale.
    height: float
    tall_height: float
    #: Standard errors, from leaving out parts of the image in turn.
    blur_error: float
    relative_height_error: float
    #: The share of edge points that look like the fitted step, within the noise.
    fitting_share: float
    #: How far the grey has moved well away from the edge, over how far close to it. Beside a line it falls back.
    plateau: float
    #: Near 1 if the edges run down the middle of pixel columns or rows, near 0 at other angles; and whether of rows.
    centred: float
    level: bool

    @property
    def varied(self) -> bool:
        """Whether the edges differ much in contrast."""
        return self.tall_height > 1.6 * self.height


def find_crests(grey: Array, noise: Noise, scale: float, least_significance: float) -> Crests:
    """The crests of the gradient at one scale that noise cannot explain."""
    magnitude, along_x, along_y = strongest_gradient(*central_differences(blurred(grey, scale)))
    significance = _significance(along_x, along_y, noise, scale)
    standing_out = (ridges(magnitude, along_x, along_y) > 0) & (significance > least_significance)
    rim = min(math.ceil(1.5 * scale), min(grey.shape) // 4)
    standing_out[:rim] = standing_out[-rim:] = standing_out[:, :rim] = standing_out[:, -rim:] = False
    pixels = np.flatnonzero(standing_out)
    y, x = np.divmod(pixels[:: max(1, -(-len(pixels) // _MOST_POINTS))], grey.shape[1])
    slope = magnitude[y, x].astype(float)
    normal = np.array([along_y[y, x], along_x[y, x]]) / slope
    shift = _peak_shift(magnitude, y, x, normal)
    y_exact, x_exact = y + shift * normal[0], x + shift * normal[1]
    return Crests(scale, y_exact, x_exact, normal, slope, significance[y, x], len(pixels), significance > 3.5)


def _significance(along_x: Array, along_y: Array, noise: Noise, scale: float) -> Array:
    """The gradient's length, in deviations of what the noise alone gives at this scale."""
    smoothing = gaussian_taps(scale)
    difference = np.convolve(smoothing, [0.5, 0, -0.5])
    deviation_x, deviation_y = noise.through(difference, smoothing), noise.through(smoothing, difference)
    return length(along_x / np.float32(deviation_x), along_y / np.float32(deviation_y))


def is_mottled(grey: Array, noise: Noise, steps: Steps) -> bool:
    """Whether even the flattest parts slope more than the noise explains, and enough to rival the edges."""
    along_x, along_y = (
        np.ascontiguousarray(part[2::3, 2::3]) for part in central_differences(blurred(grey, _MOTTLE_SCALE))
    )
    significance, slope = (
        np.quantile(values, 0.1) / _TENTH_OF_RAYLEIGH
        for values in (_significance(along_x, along_y, noise, _MOTTLE_SCALE), length(along_x, along_y))
    )
    edge_slope = steps.height / math.sqrt(2 * math.pi) / math.hypot(_MOTTLE_SCALE, steps.blur)
    return bool(significance > 1.6 and slope > 0.13 * edge_slope)


def _peak_shift(magnitude: Array, y: Array, x: Array, normal: Array) -> Array:
    """How far along its normal each crest's true peak lies, by a parabola through three pixels."""
    steep = abs(normal[0]) > abs(normal[1])
    step_y, step_x = steep.astype(int), 1 - steep.astype(int)
    before, here, after = (np.log(magnitude[y + side * step_y, x + side * step_x] + 1e-30) for side in (-1, 0, 1))
    along_axis = (before - after) / (2 * np.minimum(before + after - 2 * here, -1e-9))
    return np.clip(along_axis, -1, 1) * np.where(steep, normal[0], normal[1])


class _Patches(NamedTuple):
    """(points, samples): the pixels round each crest, by their distance from it along the normal."""

    distance: Array
    values: Array
    inside: Array


def fit_steps(grey: Array, crests: Crests, noise: Noise) -> Steps:
    """Fit one blurred step to all the crests, narrowing to those that it fits."""
    width, chosen = max(crests.scale, 2.0), np.ones(len(crests.y), bool)
    for _ in range(4):
        patches = _patches(grey, crests, reach=math.ceil(2.5 * width + 2))
        heights, misfit = _fit_each(patches, width)
        levels = _levels(patches, crests, width, heights)
        width, _ = _fit_pooled(patches, levels, crests.slope, chosen)
        heights, misfit = _fit_each(patches, width)
        allowed = np.hypot(1.25 * noise.total, 0.04 * heights)
        relative = misfit / np.hypot(noise.total, 0.005 * heights)
        chosen = relative <= max(1.1, np.quantile(relative, 0.35))
    width, gain = _fit_pooled(patches, levels, crests.slope, chosen)
    groups = np.arange(len(chosen)) * _GROUPS // len(chosen)
    partial = np.array(
        [
            _fit_pooled(patches, levels, crests.slope, chosen & (groups != g))
            for g in range(_GROUPS)
            if (chosen & (groups != g)).any()
        ]
    )
    blur_error, gain_error = np.std([_blur(partial[:, 0]), np.log(partial[:, 1])], axis=1) * math.sqrt(_GROUPS - 1)
    fitting = misfit <= allowed
    all_heights = gain * crests.slope[fitting | chosen]
    faint = np.quantile(all_heights, 0.15, method="lower")
    height = np.median(all_heights[(all_heights > faint / 1.25) & (all_heights < faint * 1.55)])
    return Steps(
        float(_blur(width)),
        float(height),
        float(np.quantile(all_heights, 0.85)),
        float(blur_error),
        float(gain_error),
        float(fitting.mean()),
        _plateau(grey, crests, width),
        *_centring(crests),
    )


def _centring(crests: Crests) -> tuple[float, bool]:
    """Each point is first averaged with its neighbours along the edge, which takes out most of the noise."""
    places = np.array([crests.y, crests.x])
    near = abs(places[:, :, None] - places[:, None]).max(axis=0) <= _CENTRING_REACH_PX
    mean_places, mean_normals = (values @ near / near.sum(axis=0) for values in (places, crests.normal))
    in_rows, in_columns = (np.cos(2 * np.pi * mean_places) * (abs(mean_normals) > 0.95)).mean(axis=1).tolist()
    return in_rows + in_columns, in_rows > in_columns


def _plateau(grey: Array, crests: Crests, width: float) -> float:
    """For a true step this is 1.15, the ratio of its rises at 3.5 and 1.5 widths. The lower side counts."""
    smooth = blurred(grey, _PLATEAU_SMOOTHING)
    distances = np.array([0, 1.5, 3.5, -1.5, -3.5])[:, None] * math.hypot(width, _PLATEAU_SMOOTHING)
    y, x = (
        np.clip(np.rint(centre + distances * along), 0, side - 1).astype(np.intp)
        for centre, along, side in zip((crests.y, crests.x), crests.normal, grey.shape)
    )
    rises = (smooth[y[1:], x[1:]] - smooth[y[0], x[0]]).reshape(2, 2, -1) * np.array([1, -1])[:, None, None]
    return float(np.median(rises[:, 1] / np.maximum(rises[:, 0], 1e-9), axis=1).min())


def _blur(width: Array | float) -> Array:
    return np.sqrt(np.maximum(np.square(width) - _PIXEL_VARIANCE, 0))


def _patches(grey: Array, crests: Crests, reach: int) -> _Patches:
    across, along = (grid.ravel() for grid in np.mgrid[-reach : reach + 1, -2:3].astype(np.float32))
    normal_y, normal_x = crests.normal[:, :, None].astype(np.float32)
    centre_y, centre_x = crests.y[:, None].astype(np.float32), crests.x[:, None].astype(np.float32)
    y, x = (
        np.rint(centre_y + across * normal_y + along * normal_x),
        np.rint(centre_x + across * normal_x - along * normal_y),
    )
    inside = (y >= 0) & (y < grey.shape[0]) & (x >= 0) & (x < grey.shape[1])
    values = grey[np.where(inside, y, 0).astype(np.intp), np.where(inside, x, 0).astype(np.intp)]
    return _Patches((y - centre_y) * normal_y + (x - centre_x) * normal_x, values, inside.astype(np.float32))


@cache
def _step_table() -> Array:
    return np.array([math.erf(x / math.sqrt(2)) / 2 for x in np.arange(-512, 513) / 128], np.float32)


def _step(distance: Array, width: Array | float) -> Array:
    """A unit step blurred by a Gaussian, from -1/2 to 1/2."""
    return _step_table()[np.clip(distance * (128 / width) + 512.5, 0, 1024).astype(np.intp)]


def _centred(values: Array, weights: Array) -> Array:
    return values - (values * weights).sum(axis=-1, keepdims=True) / weights.sum(axis=-1, keepdims=True)


def _fit_each(patches: _Patches, width: float) -> tuple[Array, Array]:
    """Each patch's height, and the deviation that the step leaves unexplained."""
    shape, values = _centred(_step(patches.distance, width), patches.inside), _centred(patches.values, patches.inside)
    heights = (shape * values * patches.inside).sum(axis=1) / (shape * shape * patches.inside).sum(axis=1)
    residual = values - heights[:, None] * shape
    return heights, np.sqrt((residual * residual * patches.inside).sum(axis=1) / patches.inside.sum(axis=1))


def _levels(patches: _Patches, crests: Crests, width: float, heights: Array) -> Array:
    """Each patch less the grey at its centre, in units of its slope."""
    flattened = patches.values - heights[:, None] * _step(patches.distance, width)
    centre = (flattened * patches.inside).sum(axis=1) / patches.inside.sum(axis=1)
    return (patches.values - centre[:, None]) / crests.slope[:, None]


def _fit_pooled(patches: _Patches, levels: Array, slopes: Array, chosen: Array) -> tuple[float, float]:
    """The width of the chosen patches' mean profile, and its height for a unit of slope."""
    distance = patches.distance[chosen]
    weights = patches.inside[chosen] * np.minimum(slopes[chosen] / np.median(slopes[chosen]), 1)[:, None] ** 2
    bins = np.rint((distance - distance.min()) * _BINS_PER_PIXEL).astype(np.intp).ravel()
    sums = np.array([np.bincount(bins, (weights * part).ravel()) for part in (1, distance, levels[chosen])], float)
    mass, *moments = sums[:, sums[0] > 0]
    centre, level = np.array(moments) / mass
    shapes = _centred(_step(centre, _WIDTHS[:, None]).astype(float), mass)
    overlap, energy = (shapes * level * mass).sum(axis=1), (shapes * shapes * mass).sum(axis=1) + 1e-12
    best = int(np.argmax(overlap * abs(overlap) / energy))
    return float(_WIDTHS[best]), max(float(overlap[best] / energy[best]), 1e-6)
