"""Reading results and truths as regions."""

from dataclasses import dataclass, replace

import cv2
import numpy as np

from edgegauge.core.arrays import Array, as_plane, as_strength
from edgegauge.core.errors import InputError
from edgegauge.io.drawings import Drawing, read_drawings
from edgegauge.io.labels import Regions, regions_of
from edgegauge.io.maps import bright_share
from edgegauge.io.shapes import Shapes, paint
from edgegauge.io.sources import Source, is_lossy, load
from edgegauge.io.truths import TruthReader
from edgegauge.ops.thinning import thin
from edgegauge.regions import hierarchy
from edgegauge.regions.hierarchy import Hierarchy

# All but a few of a closed map's pixels part two regions. In a suppressed map of a photograph, under half do.
_LEAST_SHARE_PARTING = 0.8
_ROUNDING = 1e-6
_BLOCK = np.ones((3, 3), np.uint8)


@dataclass(frozen=True)
class Segmented:
    """One image's result: a hierarchy, or several segmentations."""

    parts: list[Hierarchy]
    #: The greatest strength of a hierarchy; None for segmentations, which stand for the thresholds 1 to N.
    highest: float | None

    @property
    def shape(self) -> tuple[int, ...]:
        """The size of the image."""
        return self.parts[0].leaves.shape


@dataclass(frozen=True)
class TrueRegions:
    """One image's truth."""

    annotators: list[Array]
    ignored: list[Array]

    @property
    def shape(self) -> tuple[int, ...]:
        """The size of the image."""
        return self.annotators[0].shape


def read_segmented(thresholds: Array, labels: bool, invert: bool | None, source: Source, notes: list[str]) -> Segmented:
    """A `ucm2`, `segs` or a closed map; or with `labels`, a label image."""
    where = source.label
    if is_lossy(source.content):
        raise InputError(f"{where}: JPEG blurs labels and contours into many false regions. Save it as PNG.")
    if labels:
        return _of_label_maps(
            [_objects(_numbers(drawn, notes)) for drawn in read_drawings(source.content, where, "Segmentation")], where
        )
    content = load(source.content, ("ucm2", "segs"))
    if isinstance(content, dict) and "segs" in content:
        segs = content["segs"] if isinstance(content["segs"], list) else [content["segs"]]
        return _of_label_maps([as_plane(layer, where) for layer in segs], where)
    stored = as_plane(content["ucm2"] if isinstance(content, dict) else content, where)
    strength = stored if stored.dtype in (np.float32, np.float64) else as_strength(stored, where)
    lowest, highest = float(strength.min()), float(strength.max())
    if lowest < -_ROUNDING or highest > 1 + _ROUNDING:
        raise InputError(
            f"{where}: values run from {lowest:g} to {highest:g}, but a hierarchy needs 0 to 1. "
            "Scale it; or if these are the numbers of regions, pass --labels."
        )
    if isinstance(content, dict):
        if min(strength.shape) < 3 or not all(side % 2 for side in strength.shape) or strength[1::2, 1::2].any():
            raise InputError(f"{where}: ucm2 must be (2H + 1) x (2W + 1), with 0 at each pixel's place")
        return Segmented([hierarchy.of_ucm2(strength, thresholds)], highest)
    if invert and (bright_share(strength) or 0) > 0.5:
        strength, highest = 1 - strength, 1 - lowest
    _require_closed(strength, where)
    return Segmented([hierarchy.of_closed_map(strength, thresholds)], highest)


def read_true_regions(options: TruthReader, source: Source, notes: list[str]) -> TrueRegions:
    """Each annotator's label map."""
    found = [_true(drawn, options, notes) for drawn in read_drawings(source.content, source.label, "Segmentation")]
    if len({regions.labels.shape for regions in found}) != 1:
        raise InputError(f"{source.label}: must hold one or more label maps, all of one size")
    ignored = [regions.ignored for regions in found if regions.ignored is not None]
    return TrueRegions([_objects(regions.labels) for regions in found], ignored)


def _true(drawn: Drawing | Shapes, options: TruthReader, notes: list[str]) -> Regions:
    if isinstance(drawn, Shapes):
        painted = paint(drawn, options.labels, notes)
        return Regions(painted.objects, painted.ignored)
    if options.threshold is not None:
        ink = drawn.ink()
        drawn = replace(drawn, pixels=(ink > 0) & (ink >= options.threshold * ink.max()), opacity=None, lossy=False)
    try:
        return regions_of(drawn, options.ignore_value, options.labels)
    except InputError as error:
        advice = "--regions needs label images or filled masks as its truth."
        raise InputError(error.for_command_line.replace("Pass --truth-kind lines.", advice)) from error


def _numbers(drawn: Drawing | Shapes, notes: list[str]) -> Array:
    if isinstance(drawn, Shapes):
        return paint(drawn, (), notes).objects
    labels = drawn.labels()
    if labels.dtype.kind == "f" and (labels != np.round(labels)).any():
        raise InputError(f"{drawn.label}: region labels are whole numbers. If these are strengths, drop --labels.")
    return labels


def _objects(labels: Array) -> Array:
    """A mask of 0 and one other value has a region for each of its objects. Other labels stay as they are."""
    if labels.min() != 0 or np.count_nonzero(labels) != np.count_nonzero(labels == labels.max()):
        return labels
    return cv2.connectedComponents(np.ascontiguousarray(labels != 0).view(np.uint8), connectivity=4)[1]


def _of_label_maps(layers: list[Array], where: str) -> Segmented:
    if len({layer.shape for layer in layers}) != 1:
        raise InputError(f"{where}: must hold one or more label maps, all of one size")
    return Segmented([hierarchy.of_labels(layer) for layer in layers], None)


def _require_closed(strength: Array, where: str) -> None:
    """Regions leak through every gap of an open map, and a label image is no map at all."""
    positive = strength[strength > 0]
    if not len(positive):
        return
    contours = np.ascontiguousarray(strength >= np.partition(positive, len(positive) // 2)[len(positive) // 2])
    if contours.mean() > 0.75 or not (_part_regions(contours) or _part_regions(thin(contours))):
        raise InputError(
            f"{where}: is not a map of closed contours, bright on dark. Write one with detect --closed. "
            "For a label image or a mask, pass --labels; for dark contours, --invert."
        )


def _part_regions(contours: Array) -> bool:
    """Whether nearly all the contour pixels have two regions beside them."""
    regions = cv2.connectedComponents((~contours).view(np.uint8), connectivity=4)[1].astype(np.float32)
    highest = cv2.dilate(regions, _BLOCK)
    regions[contours] = np.inf
    parting = contours & (cv2.erode(regions, _BLOCK) < highest)
    return bool(np.count_nonzero(parting) >= _LEAST_SHARE_PARTING * np.count_nonzero(contours))
