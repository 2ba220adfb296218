"""Training rows for the boosted detector, from altered copies of each image."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

import cv2
import numpy as np

from edgegauge.core.arrays import Array
from edgegauge.learned.boosted.stages import Stage, stage_inputs
from edgegauge.learned.exposure import exposed
from edgegauge.ops.filters import luminance

_CROP = 512
#: A candidate's target is the share of annotators with an edge within this disc.
_NEAR = (np.hypot(*np.mgrid[-2:3, -2:3]) <= 2).astype(np.uint8)
_GREY_SHARE, _NOISY_SHARE = 0.35, 0.3


class Rows(NamedTuple):
    """Sampled candidates: their (rows, cues) values, their targets, and the log odds so far."""

    cues: Array
    targets: Array
    log_odds: Array


def training_rows(
    image: Array,
    truths: Sequence[Array],
    first_stage: Stage | None,
    views: int,
    rows_per_view: int,
    random: np.random.Generator,
) -> Rows:
    """Rows for the next stage, from the image as it is and from `views` - 1 altered copies."""
    found, image = [], exposed(image)
    for view in range(views):
        picture, drawn = _cropped(image, truths, random)
        if view:
            picture, drawn = _altered(picture, drawn, random)
        stage = stage_inputs(np.ascontiguousarray(picture), first_stage)[-1]
        kept = np.sort(random.permutation(len(stage.points))[:rows_per_view])
        cues = stage.cues.take(kept, axis=1).T.astype(np.float16, order="C")
        found.append(Rows(cues, _targets(drawn, stage.points.pixels[kept]), stage.log_odds[kept]))
    return Rows(*(np.concatenate(parts) for parts in zip(*found)))


def chances_and_targets(detect: Callable[[Array], Array], image: Array, truths: Sequence[Array], seed: int) -> Array:
    """(2, points): what a finished detector says of one image, and what it should have said."""
    picture, drawn = _cropped(exposed(image), truths, np.random.default_rng(seed))
    chances = detect(np.ascontiguousarray(picture))
    pixels = np.flatnonzero(chances)
    return np.array([chances.take(pixels), _targets(drawn, pixels)])


def _targets(truths: Sequence[Array], pixels: Array) -> Array:
    return np.array([cv2.dilate(truth.view(np.uint8), _NEAR).take(pixels) for truth in truths], np.float32).mean(axis=0)


def _cropped(image: Array, truths: Sequence[Array], random: np.random.Generator) -> tuple[Array, list[Array]]:
    """Of a large image, a window: mostly round some of the truth, and sometimes anywhere."""
    size = np.array(image.shape[:2])
    centre = random.integers(size)
    if size.max() > _CROP and random.random() < 0.7 and len(marked := np.flatnonzero(truths[0])):
        centre = np.array(np.divmod(random.choice(marked), size[1])) + random.integers(-_CROP // 3, _CROP // 3, 2)
    top, left = np.clip(centre - _CROP // 2, 0, np.maximum(size - _CROP, 0))
    window = (slice(top, top + _CROP), slice(left, left + _CROP))
    return image[window], [truth[window] for truth in truths]


def _altered(image: Array, truths: Sequence[Array], random: np.random.Generator) -> tuple[Array, list[Array]]:
    """Rescaled, perhaps mirrored, with another gamma, and sometimes grey or noisy."""
    scale, mirror = 2 ** random.uniform(-0.5, 0.5), slice(None, None, random.choice([1, -1]))
    height, width = (max(round(side * scale), 1) for side in image.shape[:2])
    picture = cv2.resize(image, (width, height), interpolation=cv2.INTER_AREA if scale < 1 else cv2.INTER_CUBIC)
    picture = picture.clip(0, 1)[:, mirror] ** np.float32(2 ** random.uniform(-0.4, 0.4))
    if random.random() < _GREY_SHARE:
        picture = luminance(picture)
    if random.random() < _NOISY_SHARE:
        picture = (
            picture + random.standard_normal(picture.shape, np.float32) * np.float32(random.uniform(2, 14) / 255)
        ).clip(0, 1)
    drawn = np.zeros((len(truths), height, width), bool)
    for target, truth in zip(drawn, truths):
        y, x = np.nonzero(truth)
        target[:, mirror][
            ((y + 0.5) * height / truth.shape[0]).astype(int), ((x + 0.5) * width / truth.shape[1]).astype(int)
        ] = True
    return picture, list(drawn)
