"""A sample of a user's images that fits in a fixed amount of memory, and varied crops of it."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import partial

import cv2
import numpy as np

from edgegauge.core.arrays import Array
from edgegauge.datasets.dataset import Dataset, Example
from edgegauge.learned.augmentation import Crop, Placement, distances_to, points_of, targets
from edgegauge.learned.stretch import Stretch
from edgegauge.ops.filters import blurred, central_differences

REACH_PX = 2.0
_WINDOW_PX, _LEAST_WINDOW_PX = 512, 256
_MOST_PIXELS = 10_000_000
_SHARE_AT_TRUTH = 0.7
#: A truth whose directions agree more than this, on a scale of 0 to 1, may be about direction. It is never turned.
_DIRECTED = 0.6


@dataclass(frozen=True)
class Window:
    """A part of one image, or all of a small one."""

    #: The image's position in its data set.
    position: int
    #: (height, width, 3), stretched as the whole image is, in half precision.
    image: Array
    #: For each annotator, the (x, y) of each true pixel.
    points: list[Array]
    counted: Array
    #: The sum over its true pixels of their doubled direction, as a complex number, and of that number's size.
    direction: tuple[complex, float]

    def crop(self, side: int, turns: bool, random: np.random.Generator) -> Crop:
        """Slightly rescaled and relit, and with `turns` also turned and mirrored."""
        size, scale = np.array(self.counted.shape[::-1]), math.exp(random.normal(0, 0.1) * (random.random() < 0.5))
        inset = np.minimum(side / 2 / scale, size / 2)
        centre = np.clip(_some_place(self.points[0], self.counted, side // 3, random), inset, size - inset)
        degrees = random.uniform(0, 360) if random.random() < 0.25 else 90 * int(random.integers(4))
        place = Placement.about(centre, side, scale, degrees * turns, turns and random.random() < 0.5)
        planes = place.picture(self.image.astype(np.float32)).transpose(2, 0, 1)
        # One bright object dims all others in its image, so contrast varies widely about the ground.
        ground = float(np.median(planes[:, ::4, ::4]))
        planes = (planes - ground) * math.exp(random.normal(0, 0.4)) + (ground + random.normal(0, 0.04))
        wanted = targets(distances_to([place.lines(points) for points in self.points]), REACH_PX)
        return Crop(planes, wanted, place.mask(self.counted))


def sample_windows(dataset: Dataset, seed: int, required: Sequence[int] = ()) -> list[Window]:
    """The more images there are, the less of each is kept. Past some hundreds, only some are, `required` first."""
    shuffled = np.random.default_rng(seed).permutation(len(dataset)).tolist()
    chosen = sorted(list(dict.fromkeys([*required, *shuffled]))[: _MOST_PIXELS // _LEAST_WINDOW_PX**2])
    found = dataset.map(partial(_windows, _MOST_PIXELS // len(chosen), seed), "Sampling", chosen)
    return [window for windows in found for window in windows]


def crops_of(windows: Sequence[Window], side: int, random: np.random.Generator) -> Iterator[Crop]:
    """An endless supply, from each window in turn."""
    together, apart = (sum(part) for part in zip(*(window.direction for window in windows)))
    while True:
        for position in random.permutation(len(windows)):
            yield windows[position].crop(side, abs(together) < _DIRECTED * apart, random)


def _windows(most_pixels: int, seed: int, example: Example) -> list[Window]:
    image, random = example.image, np.random.default_rng([seed, example.position])
    counted = np.ones(image.shape[:2], bool) if example.ignored is None else ~example.ignored
    if not counted.any():
        return []
    size = np.array(counted.shape[::-1])
    extent = np.minimum(size, min(_WINDOW_PX, math.isqrt(most_pixels)))
    count = min(most_pixels // extent.prod(), math.ceil(2 * size.prod() / extent.prod()) - 1)
    stretch, marked, windows = Stretch.of(image), points_of(example.middle_truth), []
    for _ in range(count):
        corner = _some_place(marked, counted, extent.min() // 3, random) - extent // 2
        left, top = np.clip(corner, 0, size - extent)
        part = np.s_[top : top + extent[1], left : left + extent[0]]
        picture = stretch(image[part]).transpose(1, 2, 0).astype(np.float16, order="C")
        truths = [truth[part] for truth in example.truths]
        points = [points_of(truth) for truth in truths]
        windows.append(Window(example.position, picture, points, counted[part].copy(), _direction(truths[0])))
    return windows


def _some_place(marked: Array, counted: Array, jitter_px: int, random: np.random.Generator) -> Array:
    """An (x, y): mostly near the truth, and otherwise at any pixel that counts."""
    if len(marked) and random.random() < _SHARE_AT_TRUTH:
        return marked[random.integers(len(marked))].astype(int) + random.integers(-jitter_px, jitter_px + 1, 2)
    in_row = cv2.reduce(counted.view(np.uint8), 1, cv2.REDUCE_SUM, dtype=cv2.CV_32S).ravel()
    row = random.choice(len(counted), p=in_row / in_row.sum())
    return np.array([random.choice(np.flatnonzero(counted[row])), row])


def _direction(truth: Array) -> tuple[complex, float]:
    along_x, along_y = central_differences(blurred(truth.astype(np.float32), 1.5))
    doubled = np.square(along_x + 1j * along_y)
    return complex(doubled.sum()), float(abs(doubled).sum())
