"""`detect`: run one detector, and return or write its maps, contours and overlays."""

from collections.abc import Sequence
from concurrent.futures import Executor
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path
from typing import Any, Literal, NamedTuple, get_args

import numpy as np

from edgegauge import resolve
from edgegauge.core.arrays import Array
from edgegauge.core.errors import InputError, require_choice
from edgegauge.core.files import PathLike, write_whole
from edgegauge.core.formatting import counted
from edgegauge.core.notes import announce
from edgegauge.core.results import Result, Table, incidental
from edgegauge.datasets.dataset import Dataset, Example
from edgegauge.detection import DEFAULT_DETECTOR, Found, Threshold, Tidying, configured, in_one_image
from edgegauge.detectors.detector import Detector
from edgegauge.io.maps import require_reachable
from edgegauge.io.outputs import OutFolder, encode_map, encode_png, require_png_depth, write_csv
from edgegauge.io.sources import name_some

MapFormat = Literal["png", "npy"]
ContourFormat = Literal["svg", "geojson", "csv"]
MEASUREMENTS = "measurements.csv"


@dataclass(frozen=True)
class Chosen:
    """What was chosen for one image, and why."""

    image: str
    detector: str
    threshold: float | None
    reason: str


@dataclass(frozen=True)
class Marked:
    """How much was found in one image."""

    image: str
    marked: float
    contours: int | None


@dataclass(frozen=True)
class Detection(Result):
    """What `detect_folder` found and wrote.

    Attributes
    ----------
    images : int
        How many images were read.
    out : Path
        The folder that was written to.
    marked : float
        The mean share of an image's pixels that are edges. In maps of strengths, these are the pixels that reach
        the detector's own threshold or, if it has none, any strength above 0.
    blank : tuple of str
        The names of the images with no such pixel.
    contours : int or None
        How many curves or regions were traced, if any were asked for.
    per_image : tuple
        For each image: its name as `image`, and its own `marked` and `contours`.
    choices : tuple
        Where the detector or the threshold was chosen for each image: `image`, `detector`, `threshold`, `reason`.
    settings : dict
        The options that moved the result. `marked_from` is the strength from which `marked` counts a pixel.
    notes : tuple of str
        What the user should know.
    """

    images: int
    out: Path = incidental()
    choices: tuple[Chosen, ...] = ()
    per_image: tuple[Marked, ...] = ()
    settings: dict[str, Any] = field(default_factory=dict)
    notes: tuple[str, ...] = incidental(default=())

    derived = ("marked", "blank", "contours")

    @property
    def marked(self) -> float:
        """The mean share of an image's pixels that are edges."""
        return float(np.mean([entry.marked for entry in self.per_image]))

    @property
    def blank(self) -> tuple[str, ...]:
        """The images in which nothing was marked."""
        return tuple(entry.image for entry in self.per_image if not entry.marked)

    @property
    def contours(self) -> int | None:
        """How many curves or regions were traced."""
        counts = [entry.contours for entry in self.per_image if entry.contours is not None]
        return sum(counts) if counts else None

    def headline(self) -> str:
        """How much was written and marked."""
        shares, level = [entry.marked for entry in self.per_image], self.settings["marked_from"]
        spread = f" ({_percent(min(shares))} to {_percent(max(shares))} of an image)" * (min(shares) < max(shares))
        meaning = "" if level is None else f" at strength {level:g} or more" if level else " with a strength above 0"
        lines = [
            f"Wrote {counted(self.images, 'edge map')} to {self.out}",
            f"{self.settings['detector']} marked {_percent(self.marked)} of the pixels{meaning}{spread}.",
        ]
        if self.contours is not None:
            lines.append(f"Traced {counted(self.contours, 'region' if self.settings['closed'] else 'curve')}.")
        if self.blank:
            lines.append(f"Blank, with nothing marked: {name_some(list(self.blank), 20)}")
        return "\n".join(lines)

    def summary_table(self) -> Table:
        """One row for each image."""
        rows = [(entry.image, _percent(entry.marked), entry.contours) for entry in self.per_image]
        return Table(["image", "marked", "contours"], rows)


def detect(
    image: Any,
    detector: resolve.DetectorLike = DEFAULT_DETECTOR,
    *,
    threshold: Threshold = None,
    nms: bool = False,
    closed: bool = False,
    trust: bool = False,
) -> Array:
    """The edge map of one image.

    Parameters
    ----------
    image : path, array or tensor
        One grey or RGB image.
    detector : str, path, Detector or function
        Anything that `detector` takes.
    threshold : float, "auto" or None
        Cut the map at this strength. "auto" takes the detector's own threshold, or finds one for this image.
    nms : bool
        Thin a thick map by non-maximum suppression first, as `compare` does for ODS.
    closed : bool
        Give a map whose every threshold has closed, thin contours.
    trust : bool
        Let a detector file call a function that is not marked `tunable`.

    Returns
    -------
    ndarray of float32
        (H, W) strengths; with a threshold, 0 and 1.

    Examples
    --------
    >>> detect([[0.0, 0.0, 1.0, 1.0]] * 3, "sobel")[0].tolist()
    [0.0, 0.5, 0.5, 0.0]
    """
    chosen = configured(detector, threshold, nms=nms, closed=closed, trust=trust)
    found = in_one_image(image, chosen, needs_threshold=threshold is not None)
    return found.strength if found.detector.threshold is None else found.marked.astype(np.float32)


def detect_folder(
    images: Any,
    out: PathLike,
    detector: resolve.DetectorLike = DEFAULT_DETECTOR,
    *,
    threshold: Threshold = None,
    nms: bool = False,
    closed: bool = False,
    format: MapFormat = "png",
    overlay: bool = False,
    contours: ContourFormat | Sequence[ContourFormat] | None = None,
    labels: bool = False,
    measurements: bool = False,
    simplify: float = 0.0,
    min_length: float = 0.0,
    pairs: PathLike | None = None,
    overwrite: bool = False,
    trust: bool = False,
    executor: Executor | None = None,
) -> Detection:
    """Write `out/NAME.png` for each image, and any contours, overlays and tables that are asked for.

    Parameters
    ----------
    images : path, pattern, arrays or None
        The images. Nested folders are mirrored in `out`, and each page of a stack is an image.
    out : path
        The folder to add to. If the run fails, it is left as it was.
    detector : str, path, Detector or function
        Anything that `detector` takes.
    threshold : float, "auto" or None
        Write 8-bit binary maps, cut at this strength. With None, maps hold 16-bit strengths, and contours are
        traced as under "auto".
    nms : bool
        Thin a thick map by non-maximum suppression first.
    closed : bool
        Write maps whose every threshold has closed, thin contours. Contours are then the outlines of regions.
    format : {"png", "npy"}
        The format of maps and label images. npy keeps strengths that a PNG cannot hold.
    overlay : bool
        Write `overlays/NAME.png`: the edges drawn over the image.
    contours : {"svg", "geojson", "csv"}, or several of them
        Write the sub-pixel contours as `NAME.svg` and so on.
    labels : bool
        Write `labels/NAME.png`: each pixel's region, numbered as the contours are. It needs `closed`.
    measurements : bool
        Write `measurements.csv`, with a row for each contour of each image.
    simplify : float
        Drop a contour's points, as long as it stays within this many pixels of where it was.
    min_length : float
        Drop curves shorter than this many pixels. A region with so short an outline joins a neighbour.
    pairs : path or None
        A list of files whose first column gives the images, in place of `images`.
    overwrite : bool
        Replace files in the way that `detect` did not write.
    trust : bool
        Let a detector file call a function that is not marked `tunable`.
    executor : Executor or None
        Where the work runs; by default on threads.

    Returns
    -------
    Detection
        How much was marked, and which images came out blank.

    Examples
    --------
    >>> from tempfile import TemporaryDirectory
    >>> with TemporaryDirectory() as out:
    ...     detect_folder([[0.0, 0.0, 1.0, 1.0]] * 3, out, "sobel", threshold=0.25).marked
    0.5
    """
    chosen = configured(detector, threshold, nms=nms, closed=closed, trust=trust)
    formats = tuple(dict.fromkeys([contours] if isinstance(contours, str) else contours or ()))
    binary = threshold is not None or chosen.threshold is not None
    job = _Job(chosen, binary, format, overlay, formats, labels, measurements, Tidying(simplify, min_length))
    dataset = Dataset.of_images(images, pairs=pairs, executor=executor).without_truth()
    inputs = [images, pairs, *dataset.paths(), *resolve.files_behind(chosen)]
    folder = OutFolder(out, "detect", inputs=inputs, overwrite=overwrite)
    folder.check([*(file for name in dataset.names for file in job.files(name)), *[MEASUREMENTS] * measurements])
    folder.check_namesakes(dataset.names)
    settings = job.settings()
    maker = " ".join([chosen.name, *["with NMS"] * chosen.nms, *[f"at {settings['threshold']}"] * binary])
    maps = [f"{name}.{suffix}" for name in dataset.names for suffix in get_args(MapFormat)]
    with folder.adding(maker, replacing=maps) as staging:
        done = list(dataset.map(partial(job.write, staging), "Detecting"))
        job.require_faithful(max(entry.highest for entry in done))
        if measurements:
            from edgegauge.geometry.export import MEASURES

            write_csv(staging / MEASUREMENTS, ["image", *MEASURES], (row for entry in done for row in entry.rows))
    choices, per_image = tuple(entry.chosen for entry in done if entry.chosen), tuple(entry.marked for entry in done)
    return Detection(len(dataset), Path(out), choices, per_image, settings, dataset.notes() + announce(folder.notes))


class _Done(NamedTuple):
    marked: Marked
    chosen: Chosen | None
    highest: float
    rows: list[list[Any]]


@dataclass(frozen=True)
class _Job:
    """What to write for each image."""

    detector: Detector
    binary: bool
    format: str
    overlay: bool
    contours: tuple[str, ...]
    labels: bool
    measurements: bool
    tidying: Tidying

    def __post_init__(self) -> None:
        require_choice("--format", self.format, get_args(MapFormat))
        for kind in self.contours:
            require_choice("--contours", kind, get_args(ContourFormat))
        if self.labels and not self.detector.closed:
            raise InputError("--labels numbers the regions between closed contours. Add --closed.")
        if self.tidying != Tidying() and not self.traces:
            raise InputError("--simplify and --min-length tidy contours, not maps. Add --contours svg, geojson or csv.")

    @property
    def traces(self) -> bool:
        return bool(self.contours or self.labels or self.measurements)

    def files(self, name: str) -> list[str]:
        extras = [*[f"overlays/{name}.png"] * self.overlay, *[f"labels/{name}.{self.format}"] * self.labels]
        return [*(f"{name}.{suffix}" for suffix in (self.format, *self.contours)), *extras]

    def settings(self) -> dict[str, Any]:
        detector = self.detector
        chosen_level = self.binary or (self.traces and not detector.natural_threshold)
        return {
            "detector": detector.name,
            "threshold": detector.threshold or (resolve.AUTO if self.binary else None),
            "marked_from": None if chosen_level else detector.natural_threshold or 0.0,
            "nms": detector.nms,
            "closed": detector.closed,
            "format": self.format,
            "contours": self.contours,
            **vars(self.tidying),
        }

    def require_faithful(self, highest: float) -> None:
        """Refuse a run whose maps are black because of the threshold's scale, or of the PNG's."""
        label = f"detector {self.detector.name}"
        if self.detector.threshold:
            require_reachable(self.detector.threshold, highest, label)
        elif not self.binary and self.format == "png" and not self.detector.natural_threshold:
            require_png_depth(highest, label)

    def write(self, folder: Path, example: Example) -> _Done:
        name, found = example.name, Found(self.detector, example, needs_threshold=self.binary or self.traces)
        threshold = found.detector.threshold
        count, rows = self._write_contours(folder, example, found) if self.traces else (None, [])
        highest = found.reached() if self.binary else float(found.strength.max())
        label = f"detector {self.detector.name} on {example.label}"
        content = encode_map(found.marked if self.binary else found.strength, f".{self.format}", label)
        write_whole(folder / f"{name}.{self.format}", content)
        usual = self.detector.natural_threshold
        marked = found.marked if threshold else found.strength >= usual if usual else found.strength > 0
        if self.overlay:
            from edgegauge.geometry.export import drawn_over

            picture = drawn_over(example.image, marked if threshold else found.strength, usual)
            write_whole(folder / f"overlays/{name}.png", encode_png(picture))
        chosen = Chosen(name, found.detector.name, threshold, found.reason) if found.reason else None
        return _Done(Marked(name, int(np.count_nonzero(marked)) / marked.size, count), chosen, highest, rows)

    def _write_contours(self, folder: Path, example: Example, found: Found) -> tuple[int, list[list[Any]]]:
        from edgegauge.geometry import export

        name, (contours, labels) = example.name, found.traced(self.tidying)
        if "svg" in self.contours:
            write_whole(folder / f"{name}.svg", export.as_svg(contours, example.image))
        if "geojson" in self.contours:
            write_whole(folder / f"{name}.geojson", export.as_geojson(contours, regions=labels is not None))
        if "csv" in self.contours:
            write_csv(folder / f"{name}.csv", export.POINT_COLUMNS, export.point_rows(contours))
        if self.labels and labels is not None:
            content = export.encode_labels(labels, f".{self.format}", example.label)
            write_whole(folder / f"labels/{name}.{self.format}", content)
        rows = [[name, *about.values()] for about in export.measures(contours)] if self.measurements else []
        return len(contours), rows


def _percent(share: float) -> str:
    return f"{np.format_float_positional(100 * share, 2 if share < 0.1 else 3, fractional=False, trim='-')}%"
