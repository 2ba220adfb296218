"""Reading a truth as one boolean map for each annotator."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any

import cv2
import numpy as np

from edgegauge.core.arrays import Array, as_array, as_plane, as_strength, has_channels, is_grey, squeezed
from edgegauge.core.errors import InputError, require_choice, require_number
from edgegauge.io.decode import read_file
from edgegauge.io.sources import Source, is_path

_NEAR = 0.05
# A drawn line seldom fills this square; the inside of a filled region does.
_FILLED_SIDE = 7
_FILLED_SHARE = 0.15
BLACK_ON_WHITE = "the truth is drawn black on white, so the dark minority is taken as the edge."


@dataclass(frozen=True)
class TruthReader:
    """How to turn truth files or arrays into edges."""

    #: "auto" refuses what looks like regions, "edges" insists, and "regions" takes their boundaries.
    kind: str = "auto"
    #: Cuts a soft truth: values from this share of full scale up are edge.
    threshold: float | None = None

    def __post_init__(self) -> None:
        require_choice("the truth kind", self.kind, ["auto", "edges", "regions"])
        if self.threshold is not None:
            require_number("the truth threshold", self.threshold, 0, 1, above=True)

    def __call__(self, source: Source, notes: list[str]) -> list[Array]:
        """Read one image's truth, adding to `notes`."""
        masks = [self._edges(drawn, label, notes) for label, drawn in _annotators(source.content, source.label)]
        if not masks:
            raise InputError(f"{source.label}: has no annotators")
        if len(shapes := {mask.shape for mask in masks}) > 1:
            sizes = " and ".join(f"{width} x {height}" for height, width in sorted(shapes))
            raise InputError(f"{source.label}: its annotators' maps differ in size: {sizes}")
        return masks

    def _edges(self, drawn: Array, label: str, notes: list[str]) -> Array:
        if self.threshold is not None:
            strength = as_strength(drawn, label)
            drawn = strength >= strength.dtype.type(self.threshold)
        if self.kind == "regions":
            return region_boundaries(_labels(drawn, label))
        if has_channels(drawn) and not is_grey(drawn):
            raise InputError(f"{label}: the truth is in colour. If the colours are regions, pass --truth-kind regions.")
        mask = _binary(as_plane(drawn, label), label)
        marked = np.count_nonzero(mask)
        if marked > mask.size / 2 and _solid_pixels(mask, 2):
            mask, marked = ~mask, mask.size - marked
            notes.append(BLACK_ON_WHITE)
        if self.kind == "auto" and _solid_pixels(mask, _FILLED_SIDE) > _FILLED_SHARE * marked:
            raise InputError(
                f"{label}: the truth holds filled regions, not lines. Pass --truth-kind regions to take "
                "their boundaries, or --truth-kind edges if they are very thick lines."
            )
        return mask


def region_boundaries(labels: Array) -> Array:
    """Mark each pixel whose 2x2 block, with it at the top left, holds two labels."""
    boundary = np.zeros(labels.shape, bool)
    boundary[:, :-1] = labels[:, :-1] != labels[:, 1:]
    boundary[:-1] |= labels[:-1] != labels[1:]
    boundary[:-1, :-1] |= labels[:-1, :-1] != labels[1:, 1:]
    return boundary


def _annotators(content: Any, label: str) -> list[tuple[str, Array]]:
    if is_path(content):
        label, content = str(content), read_file(Path(content), ("groundTruth",))
        if isinstance(content, dict):
            content = _bsds_boundaries(content["groundTruth"], label)
    if isinstance(content, list | tuple) and (not content or is_path(content[0]) or np.ndim(content[0]) > 1):
        return [annotator for part in content for annotator in _annotators(part, label)]
    array = squeezed(as_array(content, label))
    if array.ndim > 3 or (array.ndim == 3 and not has_channels(array)):
        return _annotators(list(array), label)
    return [(label, array)]


def _bsds_boundaries(annotations: Any, label: str) -> Any:
    if isinstance(annotations, list):
        return [_bsds_boundaries(annotation, label) for annotation in annotations]
    if isinstance(annotations, dict):
        if "Boundaries" not in annotations:
            raise InputError(f"{label}: groundTruth has the fields {', '.join(annotations)}, but no Boundaries")
        return annotations["Boundaries"]
    return annotations


def _labels(drawn: Array, label: str) -> Array:
    if has_channels(drawn) and drawn.dtype.kind in "iu":
        return drawn.astype(np.int64) @ (1 << 16 * np.arange(drawn.shape[2]))
    labels = as_plane(drawn, label)
    if labels.dtype.kind == "f" and (labels != np.round(labels)).any():
        raise InputError(f"{label}: region labels are whole numbers. For a soft mask, add --truth-threshold.")
    return labels


def _binary(plane: Array, label: str) -> Array:
    if plane.dtype != bool:
        top = float(plane.max())
        low, high = (_NEAR * top, (1 - _NEAR) * top)
        if plane.dtype.kind != "f":
            low, high = int(low), int(np.ceil(high))
        marked = plane > low
        if float(plane.min()) < -_NEAR * top or np.count_nonzero(marked) > np.count_nonzero(plane >= high):
            raise InputError(
                f"{label}: the truth has {len(np.unique(plane))} levels, not just edge and background. Pass "
                "--truth-threshold (such as 0.5) for soft lines, or --truth-kind regions for region labels."
            )
        plane = marked
    return np.ascontiguousarray(plane)


def _solid_pixels(mask: Array, side: int) -> int:
    square = np.ones((side, side), np.uint8)
    return cv2.countNonZero(cv2.erode(mask.view(np.uint8), square, borderType=cv2.BORDER_CONSTANT, borderValue=0))
