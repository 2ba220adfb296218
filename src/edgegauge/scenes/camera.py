"""A camera of random quality, for the varied scenes."""

import cv2
import numpy as np

from edgegauge.core.arrays import Array
from edgegauge.ops.filters import blurred
from edgegauge.scenes.surfaces import smooth_field, spread, standardized


def shot_deviation(light: Array, share: float) -> Array:
    """Noise's deviation at each level of light, as a multiple of that at the mean level.

    `share` of the variance there comes from counting photons, and so grows with the light.
    """
    light = np.maximum(light, 0)
    return np.sqrt(1 - share + share * light / (light.mean() + np.float32(1e-9)))


def photograph(colours: Array, is_simple: bool, random: np.random.Generator) -> Array:
    """An 8-bit picture, grey or RGB: blurred, noisy, and perhaps dim, sharpened, compressed or with hot pixels."""
    image = colours.mean(axis=2) if random.random() < 0.6 else colours
    image = _out_of_focus(image, 4.0 if is_simple else 2.2, random)
    low, high = float(image.min()), float(image.max())
    image = (image - low) / (high - low + 1e-4)
    is_blank = high - low < 1e-4
    noise = spread(random, 0.01, 0.5) if is_simple else spread(random, 0.002, 0.1)
    noise *= random.random() > 0.06
    # Stretched, pure noise fills the whole range, and its correlated kinds are the likeliest to be taken for edges.
    grain = _grain(image.shape, 0.2 if is_blank else 0.6, random)
    image = image + noise * shot_deviation(image, 0 if is_blank else random.choice([0, random.random()])) * grain
    if random.random() < 0.2:
        # Blotches of uneven light or stain have slopes as steep as a blurred edge's, and are no edges.
        blotches = standardized(blurred(random.standard_normal(image.shape[:2], np.float32), spread(random, 3.5, 9)))
        image += spread(random, 0.02, 0.3 if is_simple else 0.1) * (
            blotches[..., None] if image.ndim == 3 else blotches
        )
    if random.random() < 0.15:
        image += random.uniform(0.3, 1.2) * (image - blurred(image, random.uniform(0.8, 2)))
    levels = (spread(random, 16, 255) if random.random() < 0.35 else random.uniform(200, 280)) / (1 + 4 * noise)
    image = image * levels + 2 * noise * levels + random.uniform(0, max(255 - levels * (1 + 4 * noise), 0))
    if random.random() < 0.06:
        count = int(spread(random, 1, 100))
        image[random.integers(len(image), size=count), random.integers(image.shape[1], size=count)] = 255
    image = np.clip(np.rint(image), 0, 255).astype(np.uint8)
    if random.random() < 0.25:
        quality = [cv2.IMWRITE_JPEG_QUALITY, int(random.integers(40 if levels > 100 else 75, 96))]
        image = cv2.imdecode(cv2.imencode(".jpg", image, quality)[1], cv2.IMREAD_UNCHANGED)
    return image


def _out_of_focus(image: Array, most_px: float, random: np.random.Generator) -> Array:
    sigma = spread(random, 0.3, most_px)
    sharp = blurred(image, sigma)
    if random.random() > 0.25:
        return sharp
    depth = np.clip(0.3 + smooth_field(image.shape[:2], 80, random), 0, 1)
    soft = blurred(image, sigma + random.uniform(0.5, 2))
    return sharp + (soft - sharp) * (depth[..., None] if image.ndim == 3 else depth)


def _grain(shape: tuple[int, ...], white_share: float, random: np.random.Generator) -> Array:
    """White, or correlated along one axis or both. Correlated noise looks more like edges, so there is less of it."""
    grain = random.standard_normal(shape, np.float32)
    if random.random() < white_share:
        return grain
    sigmas = random.permutation([1, random.choice([0, 1])]) * random.uniform(0.5, 3.3)
    return standardized(blurred(grain, *sigmas)) / np.float32(1 + sigmas.sum() / 4)
