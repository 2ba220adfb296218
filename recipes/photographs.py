"""Varied crops of BSDS500's training photographs. Two hundred are few, so the variety is what holds off overfitting."""

import cv2
import numpy as np

from edgegauge.core.arrays import Array
from edgegauge.datasets.dataset import Example
from edgegauge.learned.augmentation import Crop, Placement, distances_to, points_of, targets
from edgegauge.learned.stretch import LIMIT, Stretch

SIDE_PX = 224
REACH_PX = 3.0


class Photograph:
    """One training image, stretched, with each annotator's points."""

    def __init__(self, example: Example) -> None:
        self.image = np.ascontiguousarray(Stretch.of(example.image)(example.image).transpose(1, 2, 0))
        self.points = [points_of(truth) for truth in example.truths]

    def crop(self, random: np.random.Generator) -> Crop:
        """Mostly upright, as photographs are, but now and then at any angle."""
        scale = float(np.exp(random.uniform(np.log(0.6), np.log(1.6))))
        degrees = random.uniform(0, 360) if random.random() < 0.35 else random.normal(0, 8)
        size = np.array(self.image.shape[1::-1])
        inset = np.minimum(0.45 * SIDE_PX / scale, size / 2)
        place = Placement.about(
            random.uniform(inset, size - inset), SIDE_PX, scale, degrees, random.choice([True, False])
        )
        planes = _recoloured(place.picture(self.image), random).transpose(2, 0, 1)
        wanted = targets(distances_to([place.lines(points) for points in self.points]), REACH_PX)
        return Crop(planes, wanted, place.mask(np.ones(self.image.shape[:2], bool)))


def _recoloured(image: Array, random: np.random.Generator) -> Array:
    grey = np.tile([0.299, 0.587, 0.114], (3, 1))
    mixture = grey + random.uniform(0.6, 1.4) * (np.eye(3) - grey) + random.normal(0, 0.04, (3, 3))
    if random.random() < 0.1:
        mixture = mixture[random.permutation(3)]
    is_grey = random.random() < 0.15
    image = cv2.transform(image, (grey if is_grey else mixture) * random.uniform(0.7, 1.25)) + random.normal(0, 0.06)
    if random.random() < 0.1:
        image = cv2.GaussianBlur(image, (0, 0), random.uniform(0.4, 1.2))
    if random.random() < 0.2:
        noise = random.standard_normal((SIDE_PX, SIDE_PX, 1 if is_grey else 3), np.float32)
        image += random.uniform(0.01, 0.07) * noise
    return np.clip(image, -LIMIT, LIMIT)
