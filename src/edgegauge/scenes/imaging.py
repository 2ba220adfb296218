"""A layout, blurred, with noise added, rounded to 8 bits."""

import math
from dataclasses import dataclass

import numpy as np

from edgegauge.core.arrays import Array, check_size
from edgegauge.core.errors import InputError, require_choice, require_number
from edgegauge.core.results import detail
from edgegauge.ops.filters import blurred
from edgegauge.scenes.shapes import SHAPES, lay_out

#: The thesis's Table 5.1: the sigmas, along x and y, that blur each type of noise.
NOISE_TYPES = {
    1: (0.0, 0.0),
    **{2 + step: (sigma, 0.0) for step, sigma in enumerate((0.7, 1.4, 2.1, 2.8))},
    **{6 + step: (0.0, sigma) for step, sigma in enumerate((0.7, 1.4, 2.1, 2.8))},
    10: (2.1, 2.1),
}
THESIS_HEIGHT = 40.0
_MID_GREY = 120
_MAX_SIGMA = 50

Noise = int | tuple[float, float]


@dataclass(frozen=True)
class Scene:
    """An 8-bit grey image and its boolean truth."""

    shape: str
    blur: float
    snr: float
    noise_x: float
    noise_y: float
    #: The least step across any edge, in grey levels.
    height: float
    seed: int
    image: Array = detail()
    truth: Array = detail()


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
    seed: int = 0,
) -> Scene:
    """Make one test image. `angle` turns an upright edge by that many degrees; by default it is random.

    Examples
    --------
    >>> scene("step", size=5).image[0].tolist()
    [100, 100, 120, 140, 140]
    """
    rows, columns = size if isinstance(size, tuple | list) else (size, size)
    require_choice("the shape", shape, SHAPES)
    require_number("the size", min(rows, columns), 1)
    check_size(rows, columns, "the scene")
    check_exposure(blur, snr)
    require_number("the height", height, 0, 240, above=True)
    require_number("the angle", angle or 0, -1e6)
    require_number("the seed", seed, 0)
    sigmas = noise_sigmas(noise)
    layout_random, noise_random = np.random.default_rng(seed).spawn(2)
    margin = 4 * math.ceil(max(blur, *sigmas)) + 4
    tones, truth = lay_out(shape, (rows, columns), margin, angle, layout_random)
    if height * float(abs(tones).max()) > _MID_GREY + 0.5:
        raise InputError(f"the height of a {shape} is at most {_MID_GREY / abs(tones).max():g}, to fit in 8 bits")
    inner = (slice(margin, -margin), slice(margin, -margin))
    grain = unit_noise(tones.shape, sigmas, noise_random)
    image = expose(blurred(tones, blur)[inner], grain[inner], height, snr)
    return Scene(shape, blur, snr, *sigmas, height, seed, image, np.ascontiguousarray(truth[inner]))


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
