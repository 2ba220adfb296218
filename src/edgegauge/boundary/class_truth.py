"""Reading class-wise truth: SBD's and Cityscapes' own files, any label maps, or ready boundaries."""

from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import numpy as np

from edgegauge.boundary.class_edges import class_edges
from edgegauge.boundary.class_protocols import CITYSCAPES_CLASSES, ClassProtocol
from edgegauge.core.arrays import Array, as_array, as_plane
from edgegauge.core.errors import InputError
from edgegauge.core.files import reading
from edgegauge.io.drawings import Drawing, is_filled, read_drawings
from edgegauge.io.labels import VOID, regions_of
from edgegauge.io.sources import Source, is_path, load, path_of
from edgegauge.ops.thinning import thin

_THIN_RADIUS_PX, _RAW_RADIUS_PX = 1, 2
# Cityscapes numbers an object as its label x 1000 + a count.
_OBJECTS_PER_LABEL = 1000
_WIDE_VOID = 65535
# The rectification border, and what is outside the region of interest.
_SILENT_IDS = (2, 3)
#: SBD's and VOC's folders of class labels, each with the folder of object labels beside it.
_OBJECT_FOLDERS = {"cls": "inst", "SegmentationClass": "SegmentationObject"}


@dataclass(frozen=True)
class ClassTruth:
    """One image's boundaries, at the size at which they are scored."""

    label: str
    size: tuple[int, ...]
    #: For each label that has a boundary, the flat indices of its pixels.
    edges: dict[int, Array]
    instances: bool
    #: Whether `edges` is keyed by a user's own labels, and not yet by class numbers from 1.
    own_labels: bool = False
    #: Each pixel's class, where the protocol drops what lies inside objects.
    classes: Array | None = None
    ignored: Array | None = None

    def mask(self, label: int) -> Array:
        """One label's boundary."""
        mask = np.zeros(self.size, bool)
        mask.ravel()[self.edges.get(label, [])] = True
        return mask


def locate_truth(truth: Any, protocol: ClassProtocol) -> Any:
    """Within a data set's folder, the files that hold its class labels."""
    if not (is_path(truth) and Path(truth).is_dir()):
        return truth
    if protocol.data_set == "cityscapes":
        for ending in ("**/*_labelIds.png", "**/*_instanceIds.png"):
            if any(Path(truth).glob(ending)):
                return Path(truth, ending)
    return next((Path(truth, name) for name in (*_OBJECT_FOLDERS, "inst") if Path(truth, name).is_dir()), truth)


@dataclass(frozen=True)
class ClassTruthReader:
    """How to turn one truth into each class's boundary."""

    protocol: ClassProtocol
    ignore_value: float | None = None

    def __call__(self, source: Source, notes: list[str]) -> ClassTruth:
        """Read one image's truth, adding to `notes`."""
        parts, label = self._parts(source), source.label
        contents = [load(part, ("GTcls", "GTinst"), indices=True) for part in parts]
        if isinstance(contents[-1], dict):
            return self._of_sbd(contents[-1], label)
        if self._is_boundaries(stack := as_array(contents[0], label)):
            return self._of_boundaries(stack, label)
        labels, *others = (self._labels(content, label) for content in contents)
        objects = others[0] if others else None
        if objects is not None and objects.pixels.shape != labels.pixels.shape:
            raise InputError(f"{label}: its class labels and its object labels differ in size")
        if self.protocol.data_set == "sbd" and not self.protocol.raw:
            notes.append("the boundaries are derived from labels. SBD's published figures use those in its .mat files.")
        return self._of_label_maps(labels, None if objects is None else objects.labels(), label)

    def _parts(self, source: Source) -> list[Any]:
        """The class labels; and then the object labels, if they are wanted and in a file or array of their own."""
        content, wanted = source.content, self.protocol.instances
        is_pair = isinstance(content, list | tuple) and (path_of(content[0]) or np.ndim(content[0]) > 1)
        if is_pair and (len(content) == 1 or (wanted and len(content) == 2)):
            return list(content)
        if is_pair and path_of(content[0]):
            raise InputError(f"{source.label}: give one label map, or with --instances, the classes and the objects.")
        if not (wanted and is_path(content)):
            return [content]
        path = Path(content)
        if path.parent.name in _OBJECT_FOLDERS:
            return [path, path.parent.with_name(_OBJECT_FOLDERS[path.parent.name]) / path.name]
        return [path, path.with_name(path.name.replace("_labelIds", "_instanceIds"))][: 1 + ("_labelIds" in path.name)]

    def _is_boundaries(self, array: Array) -> bool:
        """Whether this is a binary map for each class. One such map could also be a mask."""
        if array.ndim != 3 or len(array) != self.protocol.classes:
            return False
        return bool(((array == 0) | (array == array.max())).all()) and (len(array) > 1 or not is_filled(array[0] > 0))

    def _of_boundaries(self, stack: Array, label: str) -> ClassTruth:
        if self.protocol.drops_interior:
            raise InputError(f"{label}: the protocol sbd needs each class's mask too. Give SBD's files, or label maps.")
        edges = {number: np.flatnonzero(plane) for number, plane in enumerate(stack, start=1)}
        return self._thinned(ClassTruth(label, stack.shape[1:], edges, self.protocol.instances))

    def _of_sbd(self, variables: dict[str, Any], label: str) -> ClassTruth:
        ((name, struct),) = variables.items()
        by_object = name == "GTinst"
        if self.protocol.instances and not by_object:
            raise InputError(f"{label}: holds GTcls, but --instances needs GTinst. Give SBD's folder inst.")
        with reading(label, f"SBD file, with the fields of {name},"):
            segments = as_plane(struct["Segmentation"], label).astype(np.int32)
            stored = struct["Boundaries"] if isinstance(struct["Boundaries"], list) else [struct["Boundaries"]]
            numbers = np.atleast_1d(struct["Categories"]).astype(int) if by_object else np.arange(1, len(stored) + 1)
            classes = np.append(0, numbers)[segments] if by_object else segments
            edges: dict[int, Array] = {}
            for number, boundary in zip(numbers.tolist(), stored, strict=True):
                if boundary.shape != segments.shape:
                    raise InputError(f"{label}: its Boundaries and its Segmentation differ in size")
                pixels = np.ravel_multi_index(boundary.nonzero(), segments.shape)
                edges[number] = np.concatenate([edges.get(number, pixels[:0]), pixels])
        if self.protocol.raw:
            edges = class_edges(classes, segments if by_object else None, _RAW_RADIUS_PX)
        truth = ClassTruth(label, segments.shape, edges, by_object, classes=self._kept(classes))
        # GTcls is scored as it is stored. Two objects that touch each have a line, which makes a thick one.
        return self._thinned(truth) if by_object else truth

    def _labels(self, content: Any, label: str) -> Drawing:
        drawing, *others = read_drawings(content, label)
        if others or not isinstance(drawing, Drawing) or drawing.pixels.ndim != 2 or drawing.lossy:
            raise InputError(
                f"{label}: class-wise truth is one map of label numbers, grey or with a palette, or a binary "
                f"boundary for each class, of shape ({self.protocol.classes}, H, W)."
            )
        if drawing.pixels.dtype.kind == "f" and (drawing.pixels % 1).any():
            raise InputError(f"{label}: class labels are whole numbers")
        return drawing

    def _of_label_maps(self, drawing: Drawing, objects: Array | None, label: str) -> ClassTruth:
        labels, ignored = drawing.pixels, None
        if drawing.palette or self.ignore_value is not None:
            labels, ignored = regions_of(drawing, self.ignore_value)
        labels = labels.astype(np.int32) if labels.dtype.kind not in "iu" else labels
        if (numbered := (labels >= _OBJECTS_PER_LABEL) & (labels != _WIDE_VOID)).any():
            objects = labels if objects is None else objects
            labels = np.where(numbered, labels // _OBJECTS_PER_LABEL, labels)
        if not self.protocol.instances:
            objects = None
        elif objects is None and self._shows_no_objects(labels):
            raise InputError(
                f"{label}: has classes but no objects, which --instances needs. Keep label maps of both in folders "
                "called cls and inst, give the two as a pair, or number each object as its label x 1000 + a count."
            )
        if self.protocol.data_set == "cityscapes":
            return self._of_cityscapes(labels, objects, ignored, label)
        edges = class_edges(labels, objects, _RAW_RADIUS_PX if self.protocol.raw else _THIN_RADIUS_PX)
        if strays := [value for value in edges if value > self.protocol.classes and value not in (VOID, _WIDE_VOID)]:
            raise InputError(
                f"{label}: holds the label {max(strays)}, but there are {self.protocol.classes} classes. "
                f"Raise --classes, or if it marks pixels to leave out, pass --ignore-value {max(strays)}."
            )
        own_labels = self.protocol.data_set == "any"
        return self._thinned(
            ClassTruth(label, labels.shape, edges, self.protocol.instances, own_labels, self._kept(labels), ignored)
        )

    def _of_cityscapes(self, ids: Array, objects: Array | None, ignored: Array | None, label: str) -> ClassTruth:
        """At half size. Thin truth is derived from halved labels, and raw truth is halved after it is derived."""
        if ids.max() > max(CITYSCAPES_CLASSES) or "TrainIds" in Path(label).name:
            raise InputError(
                f"{label}: the protocol cityscapes needs the ids of *_labelIds.png, which run to 33, and not training "
                "ids. To score those as they are, use --classes 19 in place of the protocol."
            )
        size, ignored = halved(ids).shape, None if ignored is None else halved(ignored)
        if self.protocol.raw:
            whole = class_edges(ids, objects, _RAW_RADIUS_PX, _is_silent(ids))
            edges = {value: _halved_pixels(pixels, ids.shape[1]) for value, pixels in whole.items()}
        else:
            ids = halved(ids)
            edges = class_edges(ids, None if objects is None else halved(objects), _THIN_RADIUS_PX, _is_silent(ids))
        by_number = {number: edges[value] for number, value in enumerate(CITYSCAPES_CLASSES, 1) if value in edges}
        return self._thinned(ClassTruth(label, size, by_number, self.protocol.instances, ignored=ignored))

    def _shows_no_objects(self, labels: Array) -> bool:
        """Whether object numbers are missing. A frame of Cityscapes may have none, but then it is not of 8 bits."""
        return labels.itemsize == 1 if self.protocol.data_set == "cityscapes" else bool(labels.max() > 0)

    def _kept(self, classes: Array) -> Array | None:
        return classes.astype(np.uint8) if self.protocol.drops_interior else None

    def _thinned(self, truth: ClassTruth) -> ClassTruth:
        if self.protocol.raw:
            return truth
        drawn = [label for label, pixels in truth.edges.items() if len(pixels)]
        return replace(truth, edges={label: np.flatnonzero(thin(truth.mask(label))) for label in drawn})


def halved(labels: Array) -> Array:
    """Half the size, by nearest neighbour: the top left pixel of each block of four."""
    return np.ascontiguousarray(labels[::2, ::2])


def _halved_pixels(pixels: Array, width: int) -> Array:
    y, x = np.divmod(pixels, width)
    return (y // 2 * ((width + 1) // 2) + x // 2)[(y | x) & 1 == 0]


def _is_silent(ids: Array) -> Array:
    return (ids == _SILENT_IDS[0]) | (ids == _SILENT_IDS[1])
