"""Reading label images and filled masks as regions."""

from collections.abc import Sequence
from typing import NamedTuple

import cv2
import numpy as np

from edgegauge.core.arrays import Array
from edgegauge.core.errors import InputError
from edgegauge.io.drawings import (
    Drawing,
    cut_jpeg,
    is_photograph,
    is_speckled,
    region_boundaries,
    stroke_width,
    two_levels,
)

VOID = 255
# VOC's void band round each object is 5 px wide, and wider at corners.
_BAND_PX = 11
# Below this, values beside a lone 255 are class numbers, and not shades of grey.
FEW_CLASSES = 64
PHOTOGRAPH = (
    "looks like a photograph, or a drawing on one, and not a truth. Give the drawing alone, on a plain or clear "
    "background, and check the order of the arguments."
)


class Regions(NamedTuple):
    """One annotator's label map."""

    labels: Array
    ignored: Array | None = None


def regions_of(drawing: Drawing, ignore_value: float | None = None, picked: Sequence[str] = ()) -> Regions:
    """The regions of a drawing. Void pixels take the nearest label, so that the void's own rim is no edge."""
    if drawing.lossy:
        return Regions(cut_jpeg(drawing))
    labels, void = drawing.labels(), void_of(drawing, ignore_value, picked)
    if void is not None:
        labels = fill_from_nearest(labels, void)
    if drawing.pixels.ndim == 2 and not picked and (mask := two_levels(labels)) is not None and is_speckled(labels, 2):
        labels = mask  # once a JPEG, and still noisy
    if labels.dtype.kind == "f" and (labels != np.round(labels)).any():
        raise InputError(
            f"{drawing.label}: region labels are whole numbers. For a soft mask, add --truth-threshold 0.5."
        )
    if picked:
        labels = np.where(picked_pixels(labels, picked, drawing.label), labels.astype(np.int64) + 1, 0)
    else:
        _refuse_what_is_not_regions(drawing, labels)
    return Regions(labels, None if void is None else _without_bands(void, labels))


def void_of(drawing: Drawing, ignore_value: float | None, picked: Sequence[str]) -> Array | None:
    """The pixels that hold the value for "ignore": the one given, or in a palette 255."""
    pixels = drawing.pixels
    if ignore_value is None and drawing.palette and str(VOID) not in picked:
        ignore_value = VOID if _stands_apart(pixels, 200) else None
    if ignore_value is not None:
        void = pixels == ignore_value
        void = void.all(axis=2) if void.ndim == 3 else void
        return void if void.any() else None
    if not picked and pixels.ndim == 2 and drawing.opacity is None and (value := _stands_apart(pixels, FEW_CLASSES)):
        raise InputError(
            f'{drawing.label}: the truth holds small labels and {value}, which often means "ignore". '
            f"Pass --ignore-value {value}; or if {value} is a class, name each class with --label."
        )
    return None


def _stands_apart(pixels: Array, gap_from: int) -> int | None:
    """The value that by custom means "ignore", if the pixels hold it beside small whole labels."""
    if pixels.dtype == bool:
        return None
    low, high = pixels.min(), pixels.max()
    if high in (VOID, 65535) and high > low:
        others = pixels[pixels != high]
        small = 0 < others.max() < gap_from * (high // VOID) and others.min() < others.max()
        return int(high) if small and (others == np.round(others)).all() else None
    return int(low) if low in (-1, -100) and high > 0 and pixels.dtype.kind == "i" else None


def picked_pixels(labels: Array, picked: Sequence[str], label: str) -> Array:
    """Where a label image holds one of the classes that --label names."""
    if not all(name.lstrip("-").isdecimal() for name in picked):
        raise InputError(f"{label}: a label image has numbers for its classes, not names. Give --label a number.")
    return np.isin(labels, [int(name) for name in picked])


def fill_from_nearest(labels: Array, void: Array) -> Array:
    """Give each void pixel the label of the nearest that is not."""
    from scipy.ndimage import distance_transform_edt

    if void.all():
        return np.zeros_like(labels)
    return labels[tuple(distance_transform_edt(void, return_distances=False, return_indices=True))]


def _without_bands(void: Array, labels: Array) -> Array | None:
    """A narrow void between two labels only marks their boundary. Ignoring it would ignore every edge."""
    square = np.ones((_BAND_PX, _BAND_PX), np.uint8)
    wide = cv2.dilate(cv2.erode(void.view(np.uint8), square, borderType=cv2.BORDER_CONSTANT, borderValue=0), square)
    near_boundary = cv2.dilate(region_boundaries(labels).view(np.uint8), square)
    ignored = void & ((wide > 0) | (near_boundary == 0))
    return ignored if ignored.any() else None


def _refuse_what_is_not_regions(drawing: Drawing, labels: Array) -> None:
    label, marked = drawing.label, drawing.ink() > 0 if drawing.pixels.ndim == 3 else labels != 0
    width = stroke_width(marked)
    several = drawing.pixels.ndim == 3 or (width is not None and np.ptp(labels[marked].astype(float)) > 0)
    if width is not None and (several or width < 1.5):
        raise InputError(
            f"{label}: holds lines (such as edges with a bit for each class), not regions, so each would count twice. "
            "Pass --truth-kind lines."
        )
    if is_speckled(labels):
        if is_photograph(drawing) or drawing.pixels.ndim == 3:
            raise InputError(f"{label}: {PHOTOGRAPH} Labels must be saved with no smoothing.")
        raise InputError(
            f"{label}: its values change from pixel to pixel, as in a photograph, so they are not region labels. "
            "If it is one mask with soft rims, add --truth-threshold 0.5."
        )
