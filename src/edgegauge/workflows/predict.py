"""`predict`: each detector's expected quality, with no truth."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np

from edgegauge.core.arrays import Array
from edgegauge.core.errors import InputError, require_number
from edgegauge.core.files import PathLike
from edgegauge.core.notes import announce
from edgegauge.core.results import Result
from edgegauge.datasets.dataset import Dataset
from edgegauge.ops.filters import luminance
from edgegauge.prediction.automatic import as_measured, conditions_of
from edgegauge.prediction.database import Database, load_database
from edgegauge.prediction.measurement import FITS, LEAST_SIDE, measure
from edgegauge.prediction.predictor import Conditions, Expectation, expectations, outside_grid
from edgegauge.quality.weights import Weights, WeightsLike, as_weights
from edgegauge.scenes.imaging import THESIS_HEIGHT, Noise, check_exposure, noise_sigmas

# Errors of the method itself, which leaving out parts of an image cannot show.
_BLUR_FLOOR_PX, _BLUR_FLOOR_SHARE, _SNR_FLOOR = 0.07, 0.03, 0.04
_NO_EDGE = "The image has no usable edge: nothing stands out from its noise. Try a --region with an edge in it."
_MISFIT = (
    "The image does not fit the model of plain steps under noise: only {share:.0%} of its edge points do. "
    "Texture or uneven focus is the usual cause. Take the figures as rough, or try a --region round one clean edge."
)


@dataclass(frozen=True, kw_only=True)
class Forecast(Result):
    """The conditions, and each detector's expectation, best first. An image with no usable edge has no detectors."""

    #: Gaussian sigma in pixels, as are `noise_x` and `noise_y`.
    blur: float | None = None
    snr: float | None = None
    noise_x: float
    noise_y: float
    #: The edge height that the thresholds are for, and the noise's deviation, in grey levels of 255.
    height: float | None = None
    noise_level: float
    #: "given", "fits", "does not fit the model" or "no usable edge".
    status: str
    #: For a measured image: "high", "medium" or "low", and 95% intervals.
    confidence: str | None = None
    blur_interval: tuple[float, float] | None = None
    snr_interval: tuple[float, float] | None = None
    outside_grid: bool = False
    detectors: tuple[Expectation, ...] = ()
    settings: dict[str, Any] = field(default_factory=dict)
    notes: tuple[str, ...] = ()


def predict(
    image: Any = None,
    *,
    blur: float | None = None,
    snr: float | None = None,
    noise: Noise | None = None,
    height: float | None = None,
    region: Sequence[int] | None = None,
    weights: WeightsLike = None,
    database: Database | PathLike | None = None,
    nearest: bool = False,
) -> Forecast:
    """Predict from an image, or from a blur, an SNR and a noise type (or its two sigmas).

    `region` is (x, y, width, height). `height` is the edge's, in grey levels of 255, and scales the thresholds.
    `nearest` reads the nearest cell of the database and does not interpolate.

    Examples
    --------
    >>> predict(blur=2, snr=16).detectors[0].eqs > 0.8
    True
    """
    taste = as_weights(weights)
    known = database if isinstance(database, Database) else load_database(database)
    if image is not None:
        if (blur, snr, noise, height) != (None,) * 4:
            raise InputError("give an image to measure, or --blur, --snr and --noise, not both")
        forecast = _measured(_read(image, region), known, taste, nearest)
    elif blur is None or snr is None or region is not None:
        raise InputError("give an image to measure, or else --blur and --snr")
    else:
        check_exposure(blur, snr)
        require_number("the height", THESIS_HEIGHT if height is None else height, 0, 1e6, above=True)
        at = Conditions(blur, snr, noise_sigmas(1 if noise is None else noise), height or THESIS_HEIGHT)
        forecast = _looked_up(at, known, taste, nearest)
    source = "given" if isinstance(database, Database) else database or "shipped"
    settings = {"weights": taste, "database": source, "nearest": nearest, "region": region}
    return replace(forecast, settings=settings, notes=announce(forecast.notes))


def _read(image: Any, region: Sequence[int] | None) -> Array:
    dataset = Dataset.of_images(image)
    if len(dataset) > 1:
        raise InputError(f"predict measures one image, not {len(dataset)}. For a folder, use detect --detector auto.")
    pixels = next(dataset.map(lambda example: example.image, "Reading"))
    if region is not None:
        x, y, width, height = region if len(region) == 4 else (-1, -1, -1, -1)
        if min(x, y, width, height) < 0 or x + width > pixels.shape[1] or y + height > pixels.shape[0]:
            raise InputError(
                f"the region must be X Y WIDTH HEIGHT inside the {pixels.shape[1]} x {pixels.shape[0]} image"
            )
        pixels = np.ascontiguousarray(pixels[y : y + height, x : x + width])
    if min(pixels.shape[:2]) < LEAST_SIDE:
        raise InputError(f"{dataset.describe(0)}: needs {LEAST_SIDE} pixels each way to be measured")
    return pixels


def _looked_up(at: Conditions, database: Database, weights: Weights, nearest: bool) -> Forecast:
    notes = outside_grid(database, at)
    return Forecast(
        blur=at.blur,
        snr=at.snr,
        noise_x=at.noise[0],
        noise_y=at.noise[1],
        height=at.height,
        noise_level=at.height / at.snr,
        status="given",
        outside_grid=bool(notes),
        detectors=tuple(expectations(database, at, weights, nearest)),
        notes=tuple(notes),
    )


def _measured(image: Array, database: Database, weights: Weights, nearest: bool) -> Forecast:
    measurement = measure(luminance(image))
    steps, noise, fits = measurement.steps, measurement.noise, measurement.status == FITS
    if steps is None:
        level = 255 * noise.deviation
        return Forecast(
            noise_x=noise.sigma_x,
            noise_y=noise.sigma_y,
            noise_level=level,
            status=measurement.status,
            notes=(_NO_EDGE,),
        )
    at = conditions_of(measurement)
    forecast = _looked_up(at, database, weights, nearest)
    blur_reach = 2 * math.hypot(steps.blur_error, _BLUR_FLOOR_PX, _BLUR_FLOOR_SHARE * at.blur)
    snr_factor = math.exp(2 * math.hypot(steps.relative_height_error, _SNR_FLOOR))
    tight = blur_reach <= max(0.3, 0.2 * at.blur) and snr_factor <= 1.2
    notes = [] if fits else [_MISFIT.format(share=steps.fitting_share)]
    if fits and steps.varied:
        notes.append(
            f"Edge heights vary, up to {255 * steps.tall_height:.3g}. The figures are for the faintest common ones."
        )
    return replace(
        forecast,
        status=measurement.status,
        confidence="low" if not fits else "high" if tight else "medium",
        blur_interval=(max(at.blur - blur_reach, 0), at.blur + blur_reach),
        snr_interval=(at.snr / snr_factor, at.snr * snr_factor),
        detectors=tuple(replace(entry, name=as_measured(entry.name, image)) for entry in forecast.detectors),
        notes=(*notes, *forecast.notes),
    )
