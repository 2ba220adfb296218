"""The maps to grade, and tasks that spread them over the six indices."""

import hashlib
from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial
from typing import NamedTuple

import cv2
import numpy as np

from edgegauge.core.arrays import Array, as_image
from edgegauge.core.errors import InputError
from edgegauge.datasets.dataset import Dataset, Example
from edgegauge.detectors.detector import built_in
from edgegauge.ops.levels import at_threshold
from edgegauge.quality.coherence import gradient_directions
from edgegauge.quality.sweep import ScoreSettings
from edgegauge.quality.weights import guard
from edgegauge.scenes.imaging import scene
from edgegauge.weight_fitting.threshold_options import Ladder, ladder

_VIEWS = 40
_CROP = 128
_CONTEXT = 16
_DETECTORS = (
    "canny",
    "sobel",
    "dog-1.4",
    "prewitt:sigma=1",
    "haralick-11",
    "roberts:sigma=0.7",
    "canny:sigma=0.8",
    "dog-2.8",
)
_DETECTORS_PER_VIEW = 3
_MAPS_TO_ORDER = 4
_TASKS_PER_METHOD = 150
_LEAST_TRUTH = 24


@dataclass(frozen=True)
class Sample:
    """One detector's strengths on a small view of an image."""

    image: Array
    truth: Array
    strength: Array
    ladder: Ladder


class Shown(NamedTuple):
    """One binary map: a rung of a sample's ladder."""

    sample: Sample
    rung: int

    @property
    def indices(self) -> Array:
        """Its six indices."""
        return self.sample.ladder.indices[self.rung]

    @property
    def edges(self) -> Array:
        """Its pixels."""
        return at_threshold(self.sample.strength, self.sample.ladder.thresholds[self.rung])


@dataclass(frozen=True)
class Task:
    """Maps of one view, to be graded by one method. Its name comes from its content, so it survives a restart."""

    name: str
    method: str
    maps: tuple[Shown, ...]

    @classmethod
    def of(cls, method: str, maps: Sequence[Shown]) -> "Task":
        """Name a task."""
        content = np.round([shown.indices for shown in maps], 6).tobytes() + maps[0].sample.truth.tobytes()
        return cls(f"{method}-{hashlib.sha256(content).hexdigest()[:16]}", method, tuple(maps))


def generated_views(seed: int) -> list[list[Sample]]:
    """Samples on small scenes of mixed shape, blur and noise."""
    random, views = np.random.default_rng(seed), []
    for view in range(_VIEWS):
        blur = random.uniform(0.3, 2.2)
        made = scene(
            ("line", "circle", "corner", "step", "junction")[view % 5],
            size=64,
            blur=blur,
            snr=(2.5 + 2 * blur) * 2 ** random.uniform(0, 1.6),
            noise=int(random.choice([1, 1, 1, 2, 6, 10])),
            seed=int(random.integers(2**31)),
        )
        views.append(_samples(as_image(made.image), made.truth, (slice(None), slice(None)), view))
    return views


def views_of(dataset: Dataset, seed: int) -> list[list[Sample]]:
    """Samples on crops of the user's images, each round a part of the truth."""
    chosen = np.sort(np.random.default_rng(seed).permutation(len(dataset))[:_VIEWS]).tolist()
    crop = partial(_crops, -(-_VIEWS // len(chosen)), seed)
    views = [view for crops in dataset.map(crop, "Choosing samples", chosen) for view in crops]
    if not views:
        raise InputError(f"{dataset.describe(-1)}: too little of the truth is drawn to grade edges against it")
    return views


def _crops(count: int, seed: int, example: Example) -> list[list[Sample]]:
    image, truth = example.image, example.middle_truth
    random, points, views = np.random.default_rng([seed, example.position]), np.argwhere(truth), []
    for crop in range(count if len(points) else 0):
        corner = np.clip(random.choice(points) - _CROP // 2, 0, np.maximum(np.subtract(truth.shape, _CROP), 0))
        wide = tuple(slice(max(start - _CONTEXT, 0), start + _CROP + _CONTEXT) for start in corner)
        inner = tuple(slice(min(start, _CONTEXT), min(start, _CONTEXT) + _CROP) for start in corner)
        if truth[wide][inner].sum() >= _LEAST_TRUTH:
            views.append(
                _samples(np.ascontiguousarray(image[wide]), truth[wide], inner, example.position * count + crop)
            )
    return views


def _samples(image: Array, truth: Array, inner: tuple[slice, ...], view: int) -> list[Sample]:
    settings, truth, directions = ScoreSettings(), truth[inner].copy(), gradient_directions(image)[inner]
    prepared = list(filter(None, settings.prepare([truth])))
    picture = cv2.normalize(image[inner], None, 0, 255, cv2.NORM_MINMAX, cv2.CV_8U)
    names = (_DETECTORS[(_DETECTORS_PER_VIEW * view + turn) % len(_DETECTORS)] for turn in range(_DETECTORS_PER_VIEW))
    strengths = (built_in(name).run(image, "a sample")[inner].copy() for name in names)
    return [
        Sample(picture, truth, strength, ladder(strength, prepared, directions, settings)) for strength in strengths
    ]


def spread_out(points: Array, count: int) -> list[int]:
    """Up to `count` distinct points, each as far as can be from those before it, starting from the most central."""
    points = (points - points.mean(axis=0)) / (np.ptp(points, axis=0) + 0.2)
    chosen, gaps = [int(np.linalg.norm(points, axis=1).argmin())], np.full(len(points), np.inf)
    while len(chosen) < count:
        gaps = np.minimum(gaps, np.linalg.norm(points - points[chosen[-1]], axis=1))
        if gaps.max() < 1e-6:
            break
        chosen.append(int(gaps.argmax()))
    return chosen


def tasks_of(views: list[list[Sample]]) -> dict[str, list[Task]]:
    """For each method, its tasks in the order in which to ask them."""
    pools = [_gradable(view) for view in views]
    singles = [[shown] for pool in pools for shown in pool]
    # Every third map at a time, so that each view gives three different lists.
    parts = [pool[start::3] for start in range(3) for pool in pools if len(pool) > start]
    random = np.random.default_rng(0)
    lists = [[part[slot] for slot in random.permutation(spread_out(_indices(part), _MAPS_TO_ORDER))] for part in parts]
    ladders = [_rungs(sample) for view in views for sample in view]
    tasks = {}
    for method, groups, least in (("absolute", singles, 1), ("relative", lists, 2), ("threshold", ladders, 3)):
        groups = [maps for maps in groups if len(maps) >= least]
        centres = np.array([_indices(maps).mean(axis=0) for maps in groups])
        tasks[method] = [
            Task.of(method, groups[position]) for position in (spread_out(centres, _TASKS_PER_METHOD) if groups else [])
        ]
    return tasks


def _rungs(sample: Sample) -> list[Shown]:
    return [Shown(sample, rung) for rung in range(len(sample.ladder.thresholds))]


def _indices(maps: Sequence[Shown]) -> Array:
    return np.array([shown.indices for shown in maps])


def _gradable(view: list[Sample]) -> list[Shown]:
    """The maps that the guard leaves nearly alone: the others are poor under any weights, and teach nothing."""
    maps = [shown for sample in view for shown in _rungs(sample)]
    guards = guard(_indices(maps).T)
    return [shown for shown, factor in zip(maps, guards) if factor >= 0.9 * guards.max()]
