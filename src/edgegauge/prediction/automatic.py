"""Choosing a threshold, or a detector too, from the image alone."""

from dataclasses import replace
from functools import cache

import cv2
import numpy as np

from edgegauge.core.arrays import Array
from edgegauge.detectors.catalogue import FAMILIES
from edgegauge.detectors.detector import CLOSED, Choice, Detector
from edgegauge.detectors.settings import parse_settings
from edgegauge.learned.detectors import visible
from edgegauge.ops.filters import blurred, luminance
from edgegauge.prediction.measurement import FITS, LEAST_SIDE, MISFIT, NO_EDGE, Measurement, measure
from edgegauge.prediction.noise import Noise, measure_noise
from edgegauge.prediction.predictor import Conditions, expectations
from edgegauge.prediction.trials import THRESHOLD, Layout, centre, layouts, run_trial
from edgegauge.quality.settings import ScoreSettings
from edgegauge.quality.weights import DEFAULT_WEIGHTS
from edgegauge.scenes.imaging import unit_noise

_FOR_NO_EDGE = "canny:sigma=2"
#: Sure edges, each followed for as long as it is about as likely as not.
_FOR_A_MISFIT, _SURE = "visible:ratio=0.6", 0.8
_NOISE_SIDE = 192
_COLOUR_SAMPLE_SIDE = 1024
_ABOVE_NOISE = 1.25


def auto() -> Detector:
    """The built-in detector `auto`, which hands each image to the detector that `choose_detector` picks."""
    return Detector("auto", _automatically, threshold=1.0, trusted=True, binary=True, choose=choose_detector)


def _automatically(image: Array) -> Array:
    return choose_detector(image).detector.run(image, "the image")


def as_measured(name: str, image: Array) -> str:
    """A classic detector's name, set to work on the luminance that was measured."""
    family, _, settings = name.partition(":")
    if image.ndim == 2 or "colour" in settings or name.endswith(CLOSED):
        return name
    in_colour = family in FAMILIES and FAMILIES[family].all_settings.get("colour")
    return f"{name}{',' if settings else ':'}colour=false" if in_colour else name


def choose_detector(image: Array) -> Choice:
    """The detector and threshold that the shipped databases expect to score best.

    An image that they do not describe, and few real ones are plain steps under noise, gets `visible`.
    """
    measurement = _measure(image)
    if measurement is None or measurement.status == MISFIT:
        reason = "not plain steps under noise" if measurement else "too small to measure"
        return Choice(replace(_shipped(_FOR_A_MISFIT), threshold=_SURE), reason)
    if measurement.steps is None:
        # Streaks of noise can pass for lines with a network, but the noise has just been measured.
        return _choose_threshold(_shipped(_FOR_NO_EDGE), image, "the image", measurement)
    at = measurement.conditions
    # A gradient's band widens with contrast, so only detectors that mark a single line are safe on a whole image.
    ranked = expectations(None, at, DEFAULT_WEIGHTS, nearest=False)
    best = next(entry for entry in ranked if _shipped(entry.name).unsuppressed)
    detector, threshold = _shipped(as_measured(best.name, image)), best.threshold
    if at.scene["clutter"] and measurement.steps.varied and not detector.natural_threshold:
        # A few edges may be fainter than the measured ones: go down towards the noise.
        threshold = min(threshold, max(threshold / 4, 1.6 * _strongest_in_noise(detector, image, measurement)))
    detector = replace(detector, threshold=float(f"{threshold:.4g}"))
    return Choice(detector, f"{_described(at)}; expected score {best.eqs:.2f}")


@cache
def _shipped(name: str) -> Detector:
    """A detector as the shipped databases name it."""
    family, _, settings = name.removesuffix(CLOSED).partition(":")
    detector = (visible() if family == "visible" else FAMILIES[family]).with_settings(parse_settings(settings))
    return detector.as_closed() if name.endswith(CLOSED) else detector


def choose_threshold(detector: Detector, image: Array, label: str) -> Choice:
    """A threshold for any detector, found by trying it on scenes that imitate the image."""
    return _choose_threshold(detector, image, label, _measure(image))


def _measure(image: Array) -> Measurement | None:
    return measure(luminance(image)) if min(image.shape[:2]) >= LEAST_SIDE else None


def _described(at: Conditions) -> str:
    return f"blur {at.blur:.2f}, SNR {min(at.snr, 999):.3g}, edge height {at.height:.3g}"


def _choose_threshold(detector: Detector, image: Array, label: str, measurement: Measurement | None) -> Choice:
    if measurement is None:
        threshold, reason = _otsu(detector.run(image, label)), "too small to measure, so Otsu's threshold"
    elif measurement.status == FITS:
        threshold, reason = _by_imitation(detector, image, measurement), _described(measurement.conditions)
    else:
        # Luminance may show no edge where colour does, and then Otsu's threshold is the higher.
        floor = _ABOVE_NOISE * _strongest_in_noise(detector, image, measurement)
        threshold = max(floor, _otsu(detector.run(image, label)))
        if measurement.status == NO_EDGE:
            reason = "no usable edge, so a threshold above the noise"
        else:
            reason = "not plain steps under noise, so Otsu's threshold"
    return Choice(replace(detector, threshold=float(f"{threshold:.4g}")), reason)


def _otsu(strength: Array) -> float:
    """Otsu's threshold of the positive strengths."""
    positive = strength[strength > 0]
    if not len(positive):
        return 1.0
    step = float(positive.max()) / 255
    level, _ = cv2.threshold((positive / step).astype(np.uint8)[None], 0, 255, cv2.THRESH_OTSU)
    return (level + 1) * step


def _band_noises(image: Array, measurement: Measurement) -> list[Noise]:
    """The noise of the grey and, for a colour image, of how far red and blue depart from it."""
    if image.ndim == 2:
        return [measurement.noise]
    sample = np.ascontiguousarray(image[:_COLOUR_SAMPLE_SIDE, :_COLOUR_SAMPLE_SIDE])
    return [measurement.noise, *(measure_noise(sample[..., band] - luminance(sample), None, 0) for band in (0, 2))]


def _imitation(image: Array, tones: Array, noises: list[Noise], seed: int) -> Array:
    """Tones under the image's own brightness and noise, in colour if it is."""
    random = np.random.default_rng(seed)
    grain, *tints = (
        noise.deviation * unit_noise(tones.shape, (noise.sigma_x, noise.sigma_y), random)
        + noise.rounding * unit_noise(tones.shape, (0, 0), random)
        for noise in noises
    )
    grey = float(image[::8, ::8].mean()) + tones + grain
    if not tints:
        return grey
    red, blue = tints
    return np.dstack([grey + red, grey - (0.299 * red + 0.114 * blue) / 0.587, grey + blue])


def _strongest_in_noise(detector: Detector, image: Array, measurement: Measurement) -> float:
    blank = _imitation(image, np.zeros((_NOISE_SIDE, _NOISE_SIDE), np.float32), _band_noises(image, measurement), 0)
    return float(centre(detector, blank).max())


@cache
def _trial_layouts() -> list[Layout]:
    return layouts(["line", "line", "circle", "corner"], 2, 64, 0, ScoreSettings())


def _by_imitation(detector: Detector, image: Array, measurement: Measurement) -> float:
    assert measurement.steps is not None
    drawn, steps, noises = _trial_layouts(), measurement.steps, _band_noises(image, measurement)
    scenes = [
        _imitation(image, steps.height * blurred(layout.tones, steps.blur), noises, seed)
        for seed, layout in enumerate(drawn)
    ]
    maps = [centre(detector, scene) for scene in scenes]
    return float(run_trial(maps, drawn, ScoreSettings(), slack=1.0)[0, THRESHOLD])
