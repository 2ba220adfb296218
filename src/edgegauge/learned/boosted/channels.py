"""From a picture to its candidate edge pixels, and to the channels that their cues are read from."""

import math
from collections.abc import Sequence

import cv2
import numpy as np

from edgegauge.core.arrays import Array
from edgegauge.core.kernel import kernel
from edgegauge.learned.boosted.points import Points, pyramid
from edgegauge.ops.filters import blurred, with_rim
from edgegauge.ops.ridges import length, ridges

#: Lab; the gradient's size and its doubled-angle parts; and the roots of four kinds of texture energy.
L, A, B, SLOPE, SLOPE_COS, SLOPE_SIN, GRAIN, ROUGHNESS, SPOTS, MOTTLE = range(10)
LEVELS = 7
_LAB_SCALES = (0.01, 0.015, 0.015)
_CANDIDATE_SIGMA, _CHANNEL_SIGMA, _SPOT_SIGMA = 1.4, 0.7, 2.0
_LEAST_SLOPE, _LEAST_SHARE_OF_USUAL = 0.002, 0.4
_TINY = np.float32(1e-6)


def to_lab(image: Array) -> list[Array]:
    """The planes of CIE Lab, with L from 0 to 1."""
    rgb = image if image.ndim == 3 else cv2.cvtColor(image, cv2.COLOR_GRAY2RGB)
    return [plane * scale for plane, scale in zip(cv2.split(cv2.cvtColor(rgb, cv2.COLOR_RGB2Lab)), _LAB_SCALES)]


def oriented_slope(planes: Sequence[Array]) -> Array:
    """(3, H, W): the size of the planes' joint gradient, and that times the cosine and sine of twice its angle."""
    slope = np.zeros((3, *planes[0].shape), np.float32)
    for plane in planes:
        _add_tensor(with_rim(plane), *slope)
    _take_root(*slope.reshape(3, -1))
    return slope


def find_candidates(lab: Sequence[Array], wide: Array) -> tuple[Points, Array]:
    """The ridges of the colour gradient, with normals from the structure tensor; and the gradient there.

    A ridge far fainter than the usual gradient round it, which the pyramid's `wide` top gives, is no candidate.
    """
    size, cosine, sine = oriented_slope([blurred(plane, _CANDIDATE_SIGMA) for plane in lab])
    cosine, sine = blurred(cosine * size, 1), blurred(sine * size, 1)
    # Halving an angle needs no trigonometry. Each form fails at one angle, so take the safer.
    longer, flat = length(cosine, sine) + abs(cosine), cosine > 0
    normal_x, normal_y = (
        cv2.copyTo(longer, flat.view(np.uint8), sine.copy()),
        cv2.copyTo(sine, flat.view(np.uint8), longer),
    )
    crest = ridges(size, normal_x, normal_y)
    to_coarsest = np.array([[1, 0, 0], [0, 1, 0]]) / 2 ** (LEVELS - 1)
    usual = cv2.warpAffine(
        cv2.extractChannel(wide, SLOPE),
        to_coarsest,
        size.shape[::-1],
        None,
        cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP,
        cv2.BORDER_REPLICATE,
    )
    pixels = np.flatnonzero(crest > np.maximum(usual * _LEAST_SHARE_OF_USUAL, _LEAST_SLOPE))
    normals = np.array([normal_y.take(pixels), normal_x.take(pixels)])
    normals /= np.maximum(np.abs(normals).max(axis=0), np.float32(1e-30))
    normals /= np.maximum(np.sqrt((normals * normals).sum(axis=0)), _TINY)
    frames = np.vstack([*np.divmod(pixels, size.shape[1]), normals], dtype=np.float32, casting="unsafe")
    return Points(size.shape, frames), size.take(pixels)


def channel_pyramid(lab: Sequence[Array]) -> list[Array]:
    """(H, W, 10) channels at each halving. At full size only the three of Lab are kept."""
    smooth = [blurred(plane, _CHANNEL_SIGMA) for plane in lab]
    slope, light = oriented_slope(smooth), smooth[L]
    grain, spots = cv2.absdiff(lab[L], light), cv2.absdiff(light, blurred(light, _SPOT_SIGMA))
    energies = map(np.sqrt, (grain, slope[0], spots, oriented_slope(smooth[A:])[0]))
    halved = cv2.merge([cv2.pyrDown(plane) for plane in (*smooth, *slope, *energies)])
    return [cv2.merge(smooth), *pyramid(halved, LEVELS - 1)]


@kernel
def _add_tensor(rimmed: Array, energies: Array, cosines: Array, sines: Array) -> None:
    half = np.float32(0.5)
    for y in range(len(energies)):
        above, here, below, energy, cosine, sine = (
            rimmed[y],
            rimmed[y + 1],
            rimmed[y + 2],
            energies[y],
            cosines[y],
            sines[y],
        )
        for x in range(len(energy)):
            dx, dy = half * (here[x + 2] - here[x]), half * (below[x + 1] - above[x + 1])
            energy[x] += dx * dx + dy * dy
            cosine[x] += dx * dx - dy * dy
            sine[x] += (dx + dx) * dy


@kernel
def _take_root(energies: Array, cosines: Array, sines: Array) -> None:
    for pixel in range(len(energies)):
        size = math.sqrt(energies[pixel]) + _TINY
        energies[pixel], cosines[pixel], sines[pixel] = size, cosines[pixel] / size, sines[pixel] / size
