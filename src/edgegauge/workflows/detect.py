"""`detect`: run one detector, and return or write its maps."""

from concurrent.futures import Executor
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from typing import Any

from edgegauge import resolve
from edgegauge.core.arrays import Array
from edgegauge.core.errors import InputError, require_choice, require_number
from edgegauge.core.files import PathLike, write_whole
from edgegauge.core.results import Result
from edgegauge.datasets.dataset import Dataset, Example
from edgegauge.detectors.detector import Detector
from edgegauge.io.outputs import check_out_folder, check_outputs, encode_map
from edgegauge.io.sources import is_path
from edgegauge.prediction.automatic import choose_detector, choose_threshold

DEFAULT_DETECTOR = resolve.LEARNED


@dataclass(frozen=True)
class Chosen:
    """What was chosen for one image, and why."""

    image: str
    detector: str
    threshold: float | None
    reason: str


@dataclass(frozen=True)
class Detection(Result):
    """What `detect_folder` wrote."""

    images: int
    out: Path
    #: One entry for each image, where the detector or the threshold was left to `auto`.
    choices: tuple[Chosen, ...]
    settings: dict[str, Any]
    notes: tuple[str, ...]


def detect(
    image: Any,
    detector: resolve.DetectorLike = DEFAULT_DETECTOR,
    *,
    threshold: float | str | None = None,
    nms: bool = False,
) -> Array:
    """The (H, W) float32 strength map of one image; with a threshold (a number or "auto"), a map of 0 and 1.

    `nms` thins a thick map first, as `compare` does for ODS.

    Examples
    --------
    >>> detect([[0.0, 0.0, 1.0, 1.0]] * 3, "sobel")[0].tolist()
    [0.0, 0.5, 0.5, 0.0]
    """
    chosen, dataset = _configured(detector, threshold, nms), Dataset.of_images(image)
    if len(dataset) > 1:
        raise InputError(f"detect takes one image, not {len(dataset)}. Loop over them, or call detect_folder.")
    return next(dataset.map(partial(_detect, chosen, threshold == resolve.AUTO), "Detecting"))[0]


def detect_folder(
    images: Any,
    out: PathLike,
    detector: resolve.DetectorLike = DEFAULT_DETECTOR,
    *,
    threshold: float | str | None = None,
    nms: bool = False,
    format: str = "png",
    executor: Executor | None = None,
) -> Detection:
    """Write `out/<name>.png` for each image: 16-bit strengths, or 8-bit binary maps with a threshold."""
    require_choice("the format", format, ["png", "npy"])
    chosen, dataset = _configured(detector, threshold, nms), Dataset.of_images(images, executor=executor)
    # Beside a folder's JPEGs the maps would pass for images next time.
    check_out_folder(out, [images] if is_path(images) else [])
    _check_destination(dataset, Path(out), f".{format}")
    write = partial(_write_map, chosen, threshold == resolve.AUTO, Path(out).absolute(), f".{format}")
    choices = tuple(filter(None, dataset.map(write, "Detecting")))
    settings = {
        "detector": chosen.name,
        "threshold": chosen.threshold or threshold,
        "nms": chosen.nms,
        "format": format,
    }
    return Detection(len(dataset), Path(out), choices, settings, dataset.notes())


def _configured(description: resolve.DetectorLike, threshold: float | str | None, nms: bool) -> Detector:
    chosen = resolve.detector(description)
    chosen = replace(chosen, nms=nms or chosen.nms)
    if threshold is None:
        return chosen
    if threshold == resolve.AUTO:
        return replace(chosen, threshold=chosen.threshold or chosen.natural_threshold)
    require_number("the threshold, unless it is auto,", threshold, 0, above=True)
    if chosen.source == resolve.AUTO:
        raise InputError("the detector auto chooses its own threshold. Leave out --threshold, or name a detector.")
    return replace(chosen, threshold=float(threshold))


def _detect(detector: Detector, automatic: bool, example: Example) -> tuple[Array, Chosen | None]:
    image = example.image
    if detector.source == resolve.AUTO:
        choice = choose_detector(image)
    elif automatic and detector.threshold is None:
        choice = choose_threshold(detector, image, example.label)
    else:
        return detector.run(image, example.label), None
    chosen = Chosen(example.name, choice.detector.name, choice.detector.threshold, choice.reason)
    return choice.detector.run(image, example.label), chosen


def _check_destination(dataset: Dataset, out: Path, suffix: str) -> None:
    names = dataset.names
    if len(set(names)) < len(names) or any(Path(name).name != name for name in names):
        raise InputError("each image needs a plain name of its own, because its map is named after it")
    check_outputs((out / f"{name}{suffix}" for name in names), dataset.paths())


def _write_map(detector: Detector, automatic: bool, out: Path, suffix: str, example: Example) -> Chosen | None:
    edges, chosen = _detect(detector, automatic, example)
    edges = edges > 0 if chosen or detector.threshold else edges
    content = encode_map(edges, suffix, f"detector {detector.name} on {example.label}")
    write_whole(out / f"{example.name}{suffix}", content)
    return chosen
