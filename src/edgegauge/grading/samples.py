"""The maps to grade: a few detectors on small patches of drawn scenes or of the user's images."""

from dataclasses import dataclass
from functools import partial

import numpy as np

from edgegauge.core.arrays import Array, as_image
from edgegauge.core.errors import InputError
from edgegauge.core.overlay import eight_bits
from edgegauge.datasets.dataset import Dataset, Example
from edgegauge.detectors.catalogue import built_in
from edgegauge.quality.coherence import gradient_directions
from edgegauge.quality.settings import ScoreSettings
from edgegauge.scenes.imaging import scene
from edgegauge.weight_fitting.threshold_options import ThresholdOptions, threshold_options

_PATCHES = 40
_SIDE = 128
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
_DETECTORS_PER_PATCH = 3
_LEAST_TRUTH = 24


@dataclass(frozen=True)
class Patch:
    """A small part of an image, in 8 bits, with its boolean truth and the pixels that count for nothing."""

    image: Array
    truth: Array
    ignored: Array


@dataclass(frozen=True)
class Sample:
    """One detector's strengths on a patch, which are 0 where it is ignored."""

    patch: Patch
    strength: Array
    options: ThresholdOptions


def generated_samples(seed: int, settings: ScoreSettings) -> list[list[Sample]]:
    """For each of some small scenes of mixed shape, blur and noise, its samples."""
    random, samples = np.random.default_rng(seed), []
    for number in range(_PATCHES):
        blur = random.uniform(0.3, 2.2)
        made = scene(
            ("line", "circle", "corner", "step", "junction")[number % 5],
            size=64,
            blur=blur,
            snr=(2.5 + 2 * blur) * 2 ** random.uniform(0, 1.6),
            noise=int(random.choice([1, 1, 1, 2, 6, 10])),
            seed=int(random.integers(2**31)),
        )
        image, whole = as_image(made.image), (slice(None), slice(None))
        patch = Patch(eight_bits(image), made.truth, np.zeros_like(made.truth))
        samples.append(_detected(patch, image, whole, number, settings))
    return samples


def samples_of(dataset: Dataset, seed: int, settings: ScoreSettings) -> list[list[Sample]]:
    """For each of some crops of the user's images, each round a part of the truth, its samples."""
    chosen = np.sort(np.random.default_rng(seed).permutation(len(dataset))[:_PATCHES]).tolist()
    crop = partial(_crops, -(-_PATCHES // len(chosen)), seed, settings)
    samples = [of_patch for crops in dataset.map(crop, "Choosing samples", chosen) for of_patch in crops]
    if not samples:
        raise InputError(f"{dataset.describe(-1)}: too little of the truth is drawn to grade edges against it")
    return samples


def _crops(count: int, seed: int, settings: ScoreSettings, example: Example) -> list[list[Sample]]:
    truth = example.middle_truth
    ignored = np.zeros_like(truth) if example.ignored is None else example.ignored
    random, points, samples = np.random.default_rng([seed, example.position]), np.argwhere(truth), []
    for crop in range(count if len(points) else 0):
        corner = np.clip(random.choice(points) - _SIDE // 2, 0, np.maximum(np.subtract(truth.shape, _SIDE), 0))
        wide = tuple(slice(max(start - _CONTEXT, 0), start + _SIDE + _CONTEXT) for start in corner)
        inner = tuple(slice(min(start, _CONTEXT), min(start, _CONTEXT) + _SIDE) for start in corner)
        if truth[wide][inner].sum() >= _LEAST_TRUTH:
            image = np.ascontiguousarray(example.image[wide])
            patch = Patch(eight_bits(image[inner]), truth[wide][inner].copy(), ignored[wide][inner].copy())
            samples.append(_detected(patch, image, inner, example.position * count + crop, settings))
    return samples


def _detected(
    patch: Patch, image: Array, inner: tuple[slice, ...], number: int, settings: ScoreSettings
) -> list[Sample]:
    """Run the detectors whose turn it is on `image`, of which the patch is the `inner` part."""
    directions, prepared = gradient_directions(image)[inner], list(filter(None, settings.prepare([patch.truth])))
    turns = range(_DETECTORS_PER_PATCH * number, _DETECTORS_PER_PATCH * (number + 1))
    detectors = (built_in(_DETECTORS[turn % len(_DETECTORS)]) for turn in turns)
    strengths = (detector.run(image, "a sample")[inner] * ~patch.ignored for detector in detectors)
    return [
        Sample(patch, strength, threshold_options(strength, prepared, directions, settings, patch.ignored))
        for strength in strengths
    ]
