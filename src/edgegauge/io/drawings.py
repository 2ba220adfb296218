"""What a truth or mask file holds, before it is taken as lines or as regions."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any

import cv2
import numpy as np

from edgegauge.core.arrays import Array, as_array, as_plane, has_channels, is_grey, squeezed
from edgegauge.core.errors import InputError
from edgegauge.core.pillow_images import PaletteIndices, is_pillow_image
from edgegauge.io.shapes import Shapes, read_shapes
from edgegauge.io.sources import is_lossy, is_path, load, path_of

# A drawn line seldom fills this square; the inside of a filled region does.
_FILLED_SIDE = 7
_FILLED_SHARE = 0.15
# The share of changing pixels that stand alone, with the count of values, above which they are no labels. Label images
# measure under 0.1, or up to 0.4 where they were shrunk; photographs and smoothed rims more, and have many values.
_SPECKLED = ((0.25, 48), (0.45, 8))
_NEAR = 0.05
_WIDEST_STROKE_PX = 6
# Perimeter squared over area: 20 for a disc, and this for a stroke 15 times as long as it is wide.
_ELONGATED = 60


@dataclass(frozen=True)
class Drawing:
    """One annotator's pixels: (H, W), or (H, W, 3) in true colour."""

    label: str
    pixels: Array
    #: How opaque each pixel is, where the drawing is on a clear layer.
    opacity: Array | None = None
    #: Whether the pixels are the indices of a palette of colours.
    palette: bool = False
    lossy: bool = False

    def ink(self) -> Array:
        """How strongly each pixel is drawn: its opacity, its value, or its colour's distance from the background."""
        if self.opacity is not None:
            return self.opacity
        if self.pixels.ndim == 2:
            return self.pixels
        return abs(self.pixels.astype(np.float32) - _commonest(self.pixels)).max(axis=2)

    def labels(self) -> Array:
        """One number for each value or colour. What is clear is 0."""
        labels = self.pixels
        if labels.ndim == 3:
            channels = labels if labels.dtype.kind != "f" else np.rint(labels * (65535 / max(labels.max(), 1)))
            labels = channels.astype(np.int64) @ (1 << 16 * np.arange(3))
        if self.opacity is None:
            return labels
        return np.where(self.opacity > self.opacity.max() / 2, labels.astype(np.int64) + 1, 0)


def read_drawings(content: Any, label: str, field: str = "Boundaries") -> list[Drawing | Shapes]:
    """Each annotator's drawing or shapes. `field` is the one to take from BSDS500's files."""
    if isinstance(content, Shapes):
        return [content]
    if is_path(content) and Path(content).suffix.lower() == ".json":
        shapes = read_shapes(Path(content))
        if not isinstance(shapes, Shapes):
            raise InputError(f"{content}: is not a LabelMe file. Give a COCO file as the whole truth, not in a list.")
        return [shapes]
    lossy, content = is_lossy(content), load(content, ("groundTruth", "segs", "GTcls", "GTinst"), indices=True)
    if isinstance(content, dict):
        content = _from_struct(*content.popitem(), field, label)
    if isinstance(content, list | tuple) and (not content or _is_picture(content[0])):
        return [drawing for part in content for drawing in read_drawings(part, str(path_of(part) or label), field)]
    array = squeezed(as_array(content, label))
    if array.ndim > 3 or (array.ndim == 3 and not has_channels(array)):
        return read_drawings(list(array), label, field)
    return [_drawing(array, label, isinstance(content, PaletteIndices), lossy)]


def _is_picture(part: Any, depth: int = 0) -> bool:
    """Whether an item of a list is at least a whole picture, and not just a row of pixels."""
    if isinstance(part, list | tuple):
        return bool(part) and _is_picture(part[0], depth + 1)
    return path_of(part) is not None or is_pillow_image(part) or depth + np.ndim(part) > 1


def _from_struct(name: str, value: Any, field: str, label: str) -> Any:
    if isinstance(value, list):
        return [_from_struct(name, entry, field, label) for entry in value]
    if not isinstance(value, dict):
        return value
    if name != "groundTruth" and field == "Boundaries":
        raise InputError(f"{label}: is SBD's truth. Pass --truth-kind regions, or to bench, --protocol sbd.")
    if field not in value:
        other = "Pass --truth-kind regions." if "Segmentation" in value else "Leave out --truth-kind regions."
        remedy = other if value.keys() & {"Segmentation", "Boundaries"} else ""
        raise InputError(f"{label}: {name} has the fields {', '.join(value)}, but no {field}. {remedy}".strip())
    return value[field]


def _drawing(array: Array, label: str, palette: bool, lossy: bool) -> Drawing:
    if not has_channels(array):
        return Drawing(label, as_plane(array, label), palette=palette, lossy=lossy)
    bands = [as_plane(array[..., band], label) for band in range(array.shape[2])]
    colour, opacity = array[..., :3], None
    if len(bands) == 4 and bands[3].min() < bands[3].max():
        opacity = bands[3]
        shown = opacity > opacity.max() / 2
        if shown.mean() > 0.5 and np.ptp(colour[shown], axis=0).any():
            # A whole picture with clear corners, and not a layer.
            colour, opacity = np.where(shown[..., None], colour, _commonest(colour[shown])), None
    return Drawing(label, colour[..., 0] if is_grey(colour) else colour, opacity, lossy=lossy)


def _commonest(colours: Array) -> Array:
    listed = colours.reshape(-1, 3)
    distinct, counts = np.unique(listed[:: len(listed) // 5000 | 1], axis=0, return_counts=True)
    return distinct[counts.argmax()]


def region_boundaries(labels: Array) -> Array:
    """Mark each pixel whose 2x2 block, with it at the top left, holds two labels."""
    boundary = np.zeros(labels.shape, bool)
    boundary[:, :-1] = labels[:, :-1] != labels[:, 1:]
    boundary[:-1] |= labels[:-1] != labels[1:]
    boundary[:-1, :-1] |= labels[:-1, :-1] != labels[1:, 1:]
    return boundary


def solid_pixels(mask: Array, side: int) -> int:
    """How many squares of this side the mask fills."""
    square, marked = np.ones((side, side), np.uint8), np.ascontiguousarray(mask).view(np.uint8)
    return cv2.countNonZero(cv2.erode(marked, square, borderType=cv2.BORDER_CONSTANT, borderValue=0))


def is_filled(mask: Array, side: int = _FILLED_SIDE) -> bool:
    """Whether the marked pixels are regions, and not lines."""
    return bool(solid_pixels(mask, side) > _FILLED_SHARE * np.count_nonzero(mask))


def is_speckled(labels: Array, at_least: int | None = None) -> bool:
    """Whether many values change from each pixel to the next, as in a photograph or along a smoothed rim.

    `at_least` says how many values are many.
    """
    alone, changes = np.count_nonzero(~_has_twin(labels)), np.count_nonzero(region_boundaries(labels))
    if min(labels.shape) < 2:
        return False
    return any(alone > share * changes and len(np.unique(labels)) > (at_least or values) for share, values in _SPECKLED)


def _has_twin(labels: Array) -> Array:
    """Where a pixel equals a neighbour both across and along."""
    across, along = np.zeros((2, *labels.shape), bool)
    same = labels[:, 1:] == labels[:, :-1]
    across[:, 1:] = same
    across[:, :-1] |= same
    same = labels[1:] == labels[:-1]
    along[1:] = same
    along[:-1] |= same
    return across & along


def stroke_width(mask: Array) -> float | None:
    """The mean width of the marked pixels if they are long narrow strokes; otherwise None."""
    area = np.count_nonzero(mask)
    perimeter = np.count_nonzero(mask[1:] != mask[:-1]) + np.count_nonzero(mask[:, 1:] != mask[:, :-1])
    if not 0 < 2 * area <= _WIDEST_STROKE_PX * perimeter or 2 * area > mask.size:
        return None
    pieces = cv2.connectedComponents(np.ascontiguousarray(mask).view(np.uint8))[0] - 1
    return 2 * area / perimeter if perimeter**2 > _ELONGATED * area * pieces else None


def is_photograph(drawing: Drawing) -> bool:
    """Whether much of it is neither background nor fully drawn, and has no flat regions either."""
    ink = drawing.ink()
    low, high = float(ink.min()), float(ink.max())
    between = (ink > low + (high - low) / 10) & (ink < high - (high - low) / 10)
    return bool(np.count_nonzero(between) > ink.size / 4) and is_speckled(drawing.labels())


def mostly_bits(values: Array) -> bool:
    """Whether the values look like a bit for each class."""
    numbers = values.astype(np.int64)
    return bool(numbers.max() != 255 and ((numbers & (numbers - 1) == 0) & (numbers > 0)).mean() > 0.4)


def two_levels(ink: Array) -> Array | None:
    """The brighter pixels, if all are near one of two values."""
    if ink.dtype == bool:
        return ink
    bottom, top = float(ink.min()), float(ink.max())
    if bottom == top:
        return ink > 0
    low, high = bottom + _NEAR * (top - bottom), top - _NEAR * (top - bottom)
    if ink.dtype.kind != "f":
        low, high = int(np.floor(low)), int(np.ceil(high))
    marked = ink > low
    count = np.count_nonzero(marked)
    # Beside a class's high bit, a low one is another class, and not noise.
    hides_a_class = top > 1 and np.count_nonzero(ink > bottom) > count and mostly_bits(ink[marked])
    return marked if count == np.count_nonzero(ink >= high) and not hides_a_class else None


def cut_jpeg(drawing: Drawing) -> Array:
    """A JPEG mask, cut halfway up so that its ringing goes."""
    ink = drawing.ink()
    top = max(float(ink.max()), 64)
    marked = ink > top / 2
    grey_areas = solid_pixels((ink > top / 4) & (ink < top * 0.7), 5) > 0.002 * ink.size
    inside = cv2.erode(marked.view(np.uint8), np.ones((5, 5), np.uint8)) > 0
    # In a mask the unmarked part is black, or there is none and all is one tone.
    grey_ground = np.ptp(ink) > top / 8 if marked.all() else np.median(ink[~marked]) > top / 5
    if drawing.pixels.ndim == 3:
        grey_ground |= (abs(_commonest(drawing.pixels) - 127.5) < 100).any()
    if grey_areas or grey_ground or (inside.any() and drawing.pixels[inside].std(axis=0).max() > 32):
        raise InputError(
            f"{drawing.label}: is a JPEG with more than two tones: a photograph, or labels that JPEG has blurred. "
            "Give the truth alone, as PNG."
        )
    return marked
