"""A layout, blurred, with noise added, rounded to 8 bits."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from edgegauge.core.arrays import Array, check_size
from edgegauge.core.errors import InputError, require_choice, require_number
from edgegauge.core.results import detail
from edgegauge.ops.filters import blurred
from edgegauge.ops.thinning import thin
from edgegauge.scenes import figures
from edgegauge.scenes.camera import photograph, shot_deviation
from edgegauge.scenes.shapes import SHAPES, lay_out
from edgegauge.scenes.surfaces import shading_field, texture_field
from edgegauge.scenes.varied import draw

#: The thesis's Table 5.1: the sigmas, along x and y, that blur each type of noise.
NOISE_TYPES = {
    1: (0.0, 0.0),
    **{2 + step: (sigma, 0.0) for step, sigma in enumerate((0.7, 1.4, 2.1, 2.8))},
    **{6 + step: (0.0, sigma) for step, sigma in enumerate((0.7, 1.4, 2.1, 2.8))},
    10: (2.1, 2.1),
}
THESIS_HEIGHT = 40.0
VARIED = "varied"
_MOST_VARIED_PIXELS = 2048**2
_MID_GREY = 120
_MAX_SIGMA = 50

Noise = int | tuple[float, float]


@dataclass(frozen=True)
class Scene:
    """A drawn image and its exact truth.

    Attributes
    ----------
    shape, blur, snr, seed, texture, shading, lines, shot_noise
        As they were given to `scene`. A varied scene has no one blur, SNR or height, so those are NaN.
    noise_x, noise_y : float
        The sigmas, in pixels, over which its noise is correlated.
    height : float
        The least step across any edge, in grey levels.
    image : ndarray
        8-bit and grey. A varied scene may be RGB.
    truth : ndarray
        Boolean, and one pixel wide.
    """

    shape: str
    blur: float
    snr: float
    noise_x: float
    noise_y: float
    height: float
    seed: int
    image: Array = detail()
    truth: Array = detail()
    texture: float = 0.0
    shading: float = 0.0
    lines: int = 0
    shot_noise: float = 0.0


def noise_sigmas(noise: Noise) -> tuple[float, float]:
    """The correlation along x and y of a noise type from 1 to 10, or of a pair of sigmas."""
    if not isinstance(noise, tuple | list):
        require_choice("the noise type", noise, NOISE_TYPES)
        return NOISE_TYPES[noise]
    for sigma in noise:
        require_number("a noise sigma", sigma, 0, _MAX_SIGMA)
    return float(noise[0]), float(noise[1])


def scene(
    shape: str = "step",
    *,
    size: int | tuple[int, int] = 64,
    blur: float = 0.0,
    snr: float = math.inf,
    noise: Noise = 1,
    height: float = THESIS_HEIGHT,
    angle: float | None = None,
    texture: float = 0.0,
    shading: float = 0.0,
    lines: int = 0,
    shot_noise: float = 0.0,
    seed: int = 0,
) -> Scene:
    """Draw one test image with exact truth.

    Parameters
    ----------
    shape : {"step", "line", "circle", "corner", "junction", "clutter", "varied"}
        A step is the thesis's upright edge, and a line is a step at a random angle. A varied scene is one of those
        that `visible` was trained on: it takes only `size` and `seed`, and leaves all else to chance.
    size : int or (int, int)
        The side, or the height and width, in pixels.
    blur : float
        The Gaussian's sigma, in pixels.
    snr : float
        The edge's height over the noise's deviation.
    noise : int or (float, float)
        A type from 1 (white) to 10, or the sigmas along x and y over which it is correlated.
    height : float
        The edge's height, in grey levels.
    angle : float, optional
        Degrees from upright. Random by default.
    texture : float
        The deviation, in edge heights, of a grain that differs from one tone to the next.
    shading : float
        The deviation, in edge heights, of slow changes of light.
    lines : int
        How many dark lines, 2 px wide and one edge height deep, cross the scene. Their truth is their middle.
    shot_noise : float
        The share, from 0 to 1, of the noise's variance that grows with the light, as that of counted photons does.
    seed : int
        The same seed gives the same scene.

    Returns
    -------
    Scene

    Examples
    --------
    >>> scene("step", size=5).image[0].tolist()
    [100, 100, 120, 140, 140]
    """
    rows, columns = size if isinstance(size, tuple | list) else (size, size)
    require_choice("the shape", shape, (*SHAPES, VARIED))
    require_number("the size", min(rows, columns), 1)
    check_size(rows, columns, "the scene")
    require_number("the seed", seed, 0)
    if shape == VARIED:
        given = (blur, snr, noise, height, angle, texture, shading, lines, shot_noise)
        if given != (0, math.inf, 1, THESIS_HEIGHT, None, 0, 0, 0, 0):
            raise InputError("a varied scene takes only a size and a seed: it leaves all else to chance")
        return _varied(rows, columns, seed)
    check_exposure(blur, snr)
    require_number("the height", height, 0, 240, above=True)
    require_number("the angle", angle or 0, -1e6)
    require_number("the texture", texture, 0, 10)
    require_number("the shading", shading, 0, 10)
    require_number("the number of lines", lines, 0, 10_000)
    require_number("the shot noise", shot_noise, 0, 1)
    sigmas = noise_sigmas(noise)
    layout_random, noise_random, *surface_randoms = np.random.default_rng(seed).spawn(5)
    margin = 4 * math.ceil(max(blur, *sigmas)) + 4
    tones, truth = lay_out(shape, (rows, columns), margin, angle, layout_random)
    if height * float(abs(tones).max()) > _MID_GREY + 0.5:
        raise InputError(f"the height of a {shape} is at most {_MID_GREY / abs(tones).max():g}, to fit in 8 bits")
    tones, truth = _with_surface(tones, truth, texture, shading, int(lines), surface_randoms)
    inner = (slice(margin, -margin), slice(margin, -margin))
    tones, grain = blurred(tones, blur)[inner], unit_noise(tones.shape, sigmas, noise_random)[inner]
    if shot_noise:
        grain = grain * shot_deviation(_MID_GREY + height * tones, shot_noise)
    image, truth = expose(tones, grain, height, snr), np.ascontiguousarray(truth[inner])
    return Scene(shape, blur, snr, *sigmas, height, seed, image, truth, texture, shading, lines, shot_noise)


def _with_surface(
    tones: Array, truth: Array, texture: float, shading: float, lines: int, randoms: Sequence[np.random.Generator]
) -> tuple[Array, Array]:
    """Each addition has its own generator, so that it leaves the others as they were."""
    size = tones.shape[0], tones.shape[1]
    if texture:
        levels = np.rint(tones - tones.min())
        for level in np.unique(levels):
            tones = tones + np.float32(texture) * (levels == level) * texture_field(size, randoms[0])
    if shading:
        tones = tones + np.float32(shading) * shading_field(size, randoms[1])
    if lines:
        distance = figures.strokes(size, lines, randoms[2])
        tones, truth = tones - np.clip(1.5 - distance, 0, 1), thin(truth | figures.on_edge(distance))
    return tones, truth


def _varied(rows: int, columns: int, seed: int) -> Scene:
    if rows * columns > _MOST_VARIED_PIXELS:
        raise InputError(f"a varied scene has at most {_MOST_VARIED_PIXELS:,} pixels, such as 2048 x 2048")
    random = np.random.default_rng([seed, 1])
    colours, distance, is_simple = draw((rows, columns), random)
    image, truth = photograph(colours, is_simple, random), thin(figures.on_edge(distance))
    return Scene(VARIED, math.nan, math.nan, math.nan, math.nan, math.nan, seed, image, truth)


def check_exposure(blur: float, snr: float) -> None:
    """Refuse a blur or an SNR that no scene can have."""
    require_number("the blur", blur, 0, _MAX_SIGMA)
    require_number("the SNR", 1 if snr == math.inf else snr, 0.01)


def unit_noise(size: tuple[int, ...], sigmas: tuple[float, float], random: np.random.Generator) -> Array:
    """White Gaussian noise, blurred along x and y, then rescaled to a deviation of 1."""
    grain = blurred(random.standard_normal(size, np.float32), *sigmas)
    return grain / grain.std()


def expose(tones: Array, grain: Array, height: float, snr: float) -> Array:
    """Combine tones and unit noise into 8-bit grey levels."""
    return np.clip(np.rint(_MID_GREY + height * tones + height / snr * grain), 0, 255).astype(np.uint8)


def showcase() -> dict[str, Scene]:
    """The built-in scenes: each kind of shape, under mild to harsh blur and noise."""
    shapes = ("line", "circle", "corner", "junction", "clutter", "clutter")
    conditions = {"sharp": (0.6, 12, 1), "soft": (1.5, 8, 1), "streaked": (1.0, 6, 3), "noisy": (1.0, 3, 1)}
    return {
        f"{position + 1}-{shape}-{condition}": scene(
            shape, size=192, blur=blur, snr=snr, noise=noise, seed=10 * position + offset
        )
        for position, shape in enumerate(shapes)
        for offset, (condition, (blur, snr, noise)) in enumerate(conditions.items())
    }
