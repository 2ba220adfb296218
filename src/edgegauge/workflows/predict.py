"""`predict`: each detector's expected quality, with no truth."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from typing import Any, Literal

import numpy as np

from edgegauge.core.arrays import Array
from edgegauge.core.errors import InputError, require_choice, require_number
from edgegauge.core.files import PathLike
from edgegauge.core.formatting import fixed
from edgegauge.core.notes import announce
from edgegauge.core.results import Result, Table
from edgegauge.datasets.dataset import Dataset
from edgegauge.ops.filters import luminance
from edgegauge.prediction.automatic import as_measured
from edgegauge.prediction.database import Database, Kind, load_database
from edgegauge.prediction.measurement import FITS, LEAST_SIDE, MISFIT, NO_EDGE, Status, measure
from edgegauge.prediction.predictor import Conditions, Expectation, expectations, outside_grid
from edgegauge.quality.weights import INDEX_LETTERS, INDEX_NAMES, Weights, WeightsLike, as_weights
from edgegauge.scenes.imaging import THESIS_HEIGHT, Noise, check_exposure, noise_sigmas
from edgegauge.scenes.shapes import SHAPES

# Errors of the method itself, which leaving out parts of an image cannot show.
_BLUR_FLOOR_PX, _BLUR_FLOOR_SHARE, _SNR_FLOOR = 0.07, 0.03, 0.04
_NO_EDGE = "The image has no usable edge: nothing stands out from its noise. Try a --region with an edge in it."
_MISFIT = (
    "The image does not fit the model of plain steps under noise: {cause}. So its measurements and predicted scores "
    "mean little. Detect with --detector auto, or measure a --region round one clean edge."
)
_OLD_SCORE = "This database holds the scores of release 0.1, which had no reach and a weaker guard. Run study again."
_KIND_OF: dict[str, Kind] = {"step": "step", "junction": "junction", "clutter": "clutter"}


@dataclass(frozen=True, kw_only=True)
class Forecast(Result):
    """The conditions that were given or measured, and what each detector should score under them.

    Attributes
    ----------
    blur : float or None
        The edges' blur, as a Gaussian sigma in pixels. None, like `snr` and `height`, if there is no usable edge.
    snr : float or None
        The edges' height over the noise's deviation.
    noise_x, noise_y : float
        How far the noise is correlated, as Gaussian sigmas in pixels.
    height, noise_level : float
        The edge height that the thresholds are for, and the noise's deviation, in grey levels of 255.
    scene : dict
        The share of each kind of test scene in the prediction: "plain", "step", "junction" and "clutter".
        It is empty with a database of your own.
    status : str
        "given", "fits", "does not fit the model" or "no usable edge". Only the first two give figures to rely on.
    confidence : str or None
        For a measured image: "high", "medium", or "low" if it does not fit.
    blur_interval, snr_interval : (float, float) or None
        For a measured image, 95% intervals.
    outside_grid : bool
        Whether the database does not reach the conditions, so that its nearest end was used.
    detectors : tuple of Expectation
        Best first; none if there is no usable edge.
    settings : dict
        The weights, the database, `nearest` and the region.
    notes : tuple of str
        What to know before relying on the figures.
    """

    blur: float | None = None
    snr: float | None = None
    noise_x: float
    noise_y: float
    height: float | None = None
    noise_level: float
    scene: dict[Kind, float] = field(default_factory=dict)
    status: Status
    confidence: Literal["high", "medium", "low"] | None = None
    blur_interval: tuple[float, float] | None = None
    snr_interval: tuple[float, float] | None = None
    outside_grid: bool = False
    detectors: tuple[Expectation, ...] = ()
    settings: dict[str, Any] = field(default_factory=dict)
    notes: tuple[str, ...] = ()

    def headline(self) -> str:
        if self.status in (NO_EDGE, MISFIT):
            return f"the image {'has ' * (self.status == NO_EDGE)}{self.status}"
        best = self.detectors[0]
        expected = f"{best.name} at threshold {best.threshold} should score {fixed(best.eqs)}"
        return f"blur {self.blur:.2f} px, SNR {self.snr:.3g}\n{expected}"

    def summary_table(self) -> Table:
        names = (*INDEX_NAMES, "precision")
        rows: list[list[Any]] = [
            [entry.name, entry.eqs, entry.spread, str(entry.threshold), *(getattr(entry, name) for name in names)]
            for entry in self.detectors
            if self.status != MISFIT
        ]
        return Table(["detector", "EQS", "spread", "threshold", *INDEX_LETTERS, "P"], rows)


def predict(
    image: Any = None,
    *,
    blur: float | None = None,
    snr: float | None = None,
    noise: Noise | None = None,
    height: float | None = None,
    shape: str | None = None,
    region: Sequence[int] | None = None,
    weights: WeightsLike = None,
    database: Database | PathLike | None = None,
    nearest: bool = False,
) -> Forecast:
    """Predict each detector's quality score and threshold, from an image or from a blur and an SNR.

    Parameters
    ----------
    image : array, tensor or path, optional
        An image to measure. Without one, give `blur` and `snr`.
    blur : float, optional
        The edge's blur, as a Gaussian sigma in pixels.
    snr : float, optional
        The edge's height over the noise's deviation. Where contrasts vary, that of the faintest edges.
    noise : int or (float, float), optional
        A type from 1 (white, the default) to 10, or the sigmas of its correlation along x and y.
    height : float, optional
        The edge's height in grey levels of 255; 40 by default. It scales the thresholds.
    shape : str, optional
        The shape of `scene` that the images are like, such as "clutter". By default, lone edges of one contrast.
    region : (x, y, width, height), optional
        Measure only this part of the image.
    weights : str, path or six numbers, optional
        The score's weights; see `score`.
    database : Database or path, optional
        One from `study`, in place of the shipped ones.
    nearest : bool
        Read the nearest cell of the database, and do not interpolate.

    Returns
    -------
    Forecast
        The conditions, and the detectors best first.

    Examples
    --------
    >>> predict(blur=2, snr=16).detectors[0].eqs > 0.8
    True
    """
    chosen = as_weights(weights)
    own = database if database is None or isinstance(database, Database) else load_database(database)
    if image is not None:
        if (blur, snr, noise, height, shape) != (None,) * 5:
            raise InputError("give an image to measure, or --blur, --snr and --noise, not both")
        forecast = _measured(_read(image, region), own, chosen, nearest)
    elif blur is None or snr is None or region is not None:
        raise InputError("give an image to measure, or else --blur and --snr")
    elif shape and own:
        raise InputError("a shape chooses among the shipped databases. Your own has the shapes that study was given.")
    else:
        check_exposure(blur, snr)
        require_number("the height", THESIS_HEIGHT if height is None else height, 0, 1e6, above=True)
        require_choice("the shape", shape or "line", SHAPES)
        sigmas, kind = noise_sigmas(1 if noise is None else noise), _KIND_OF.get(shape or "", "plain")
        forecast = _looked_up(Conditions(blur, snr, sigmas, height or THESIS_HEIGHT, {kind: 1.0}), own, chosen, nearest)
    source = "given" if isinstance(database, Database) else database or "shipped"
    settings = {"weights": chosen, "database": source, "nearest": nearest, "region": region}
    old = [_OLD_SCORE] if own and own.settings.get("score_version") == 1 else []
    return replace(forecast, settings=settings, notes=announce([*forecast.notes, *old]))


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


def _looked_up(at: Conditions, database: Database | None, weights: Weights, nearest: bool) -> Forecast:
    notes = outside_grid(database, at)
    return Forecast(
        blur=at.blur,
        snr=at.snr,
        noise_x=at.noise[0],
        noise_y=at.noise[1],
        height=at.height,
        noise_level=at.height / at.snr,
        scene={} if database else {kind: round(share, 3) for kind, share in at.scene.items() if share},
        status="given",
        outside_grid=bool(notes),
        detectors=tuple(expectations(database, at, weights, nearest)),
        notes=tuple(notes),
    )


def _measured(image: Array, database: Database | None, weights: Weights, nearest: bool) -> Forecast:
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
    at = measurement.conditions
    forecast = _looked_up(at, database, weights, nearest)
    blur_reach = 2 * math.hypot(steps.blur_error, _BLUR_FLOOR_PX, _BLUR_FLOOR_SHARE * at.blur)
    snr_factor = math.exp(2 * math.hypot(steps.relative_height_error, _SNR_FLOOR))
    tight = blur_reach <= max(0.3, 0.2 * at.blur) and snr_factor <= 1.2
    notes = [] if fits else [_MISFIT.format(cause=measurement.misfit)]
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
