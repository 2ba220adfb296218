"""Counting one image's class-wise maps, and gathering the images into a result."""

from collections.abc import Sequence
from concurrent.futures import Executor
from dataclasses import dataclass, fields, replace
from typing import Any, NamedTuple

import cv2
import numpy as np

from edgegauge.boundary.class_protocols import ClassProtocol
from edgegauge.boundary.class_result import ClassBenchResult, ClassResult
from edgegauge.boundary.class_truth import ClassTruth, ClassTruthReader, halved, locate_truth
from edgegauge.boundary.counts import TRUE, Boundaries
from edgegauge.boundary.plan import LITTLE_RECALL, BenchPlan, Counted, Nms, is_binary, plan_bench, refuse_out_of_range
from edgegauge.core.arrays import Array, as_array, as_plane, as_strength, full_scale, holds_only_0_and_1
from edgegauge.core.errors import InputError, require_choice
from edgegauge.core.formatting import fixed
from edgegauge.datasets.dataset import Dataset, Reading, size_mismatch
from edgegauge.datasets.survey import Survey
from edgegauge.io.listing import list_class_maps
from edgegauge.io.maps import read_stored_map
from edgegauge.io.sources import Listing, Source, load, name_some

_HALVED = "Maps of full size were halved, because the protocol scores at half size."


@dataclass(frozen=True)
class ClassMaps:
    """One image's maps, in the type that they were saved in."""

    label: str
    #: By class number, from 1.
    planes: dict[int, Array]

    @property
    def only_0_and_1(self) -> bool:
        """Whether they are integers that mean on and off. One class alone cannot tell: it may just be absent."""
        return all(map(holds_only_0_and_1, self.planes.values()))


@dataclass(frozen=True)
class ClassMapsReader:
    """Reads a file for each class, or one array of them all."""

    classes: int

    def __call__(self, source: Source, notes: list[str]) -> ClassMaps:
        """Read one image's maps, adding to `notes`."""
        if isinstance(source.content, dict):
            if strays := sorted(source.content.keys() - range(1, self.classes + 1)):
                raise InputError(
                    f"{source.label}: has a class_{strays[0]:03}, but classes run from 1 to {self.classes}."
                )
            planes = {n: read_stored_map(Source("", str(file), file), notes) for n, file in source.content.items()}
            return ClassMaps(source.label, {number: as_plane(plane, source.label) for number, plane in planes.items()})
        stack = as_array(load(source.content), source.label)
        stack = stack[0] if stack.ndim == 4 and len(stack) == 1 else stack
        if stack.ndim == 3 and len(stack) != self.classes == stack.shape[2]:
            stack = stack.transpose(2, 0, 1)
        if stack.ndim != 3 or len(stack) != self.classes:
            raise InputError(
                f"{source.label}: has the shape {stack.shape}, but class-wise maps are one array of "
                f"({self.classes}, H, W) for each image, or files in folders called class_001, class_002 and so on."
            )
        return ClassMaps(source.label, {n: as_plane(plane, source.label) for n, plane in enumerate(stack, start=1)})


class ClassCounted(NamedTuple):
    """One image's share of a class-wise result."""

    name: str
    #: Each class's counts, for each first label that the truth may have.
    by_first_label: dict[int, dict[int, Counted]]
    highest: float
    halved: bool
    instances: bool


@dataclass(frozen=True)
class ClassPlan:
    """How each image's maps are treated."""

    protocol: ClassProtocol
    each: BenchPlan
    #: The label that a user's own label maps may give the first class: 1 above a background of 0, or 0.
    first_labels: tuple[int, ...] = (1, 0)
    #: Whether integer maps mean on and off; None leaves it to each image.
    binary: bool | None = None
    invert: bool = False

    def dataset(
        self, maps: Sequence[Any], truth: Any, executor: Executor | None, reading: Reading, batch: bool = False
    ) -> Dataset:
        """Pair sets of class-wise maps with their truth."""
        if reading.get("truth_kind", "auto") != "auto" or reading.get("truth_threshold") or reading.get("label"):
            raise InputError("class-wise truth is label maps. Leave out --truth-kind, --truth-threshold and --label.")
        return Dataset.of_maps(
            [edges if isinstance(edges, Listing | None) else list_class_maps(edges) for edges in maps],
            locate_truth(truth, self.protocol),
            batch=batch,
            read_map=ClassMapsReader(self.protocol.classes),
            read_truth=ClassTruthReader(self.protocol, reading.get("ignore_value")),
            executor=executor,
            **reading,
        )

    def ignoring(self, truth: ClassTruth, mask: Array | None) -> ClassTruth:
        """The truth with more pixels that count for nothing."""
        if mask is None:
            return truth
        if self._is_double(mask.shape, truth, f"the mask of {truth.label}"):
            mask = halved(mask)
        return replace(truth, ignored=mask if truth.ignored is None else mask | truth.ignored)

    def count(self, name: str, maps: ClassMaps, truth: ClassTruth) -> ClassCounted:
        """Count one image."""
        possible = [first for first in self.first_labels if first or self.protocol.classes not in truth.edges]
        if truth.own_labels and not possible:
            raise InputError(
                f"{truth.label}: holds the label {self.protocol.classes}, so the classes cannot be the labels 0 to "
                f"{self.protocol.classes - 1}. Pass --first-label 1, or raise --classes."
            )
        if min(truth.size) <= 2 * self.protocol.crop_px:
            raise InputError(f"{truth.label}: nothing is left of it once {self.protocol.crop_px} px are cropped")
        counted: dict[int, dict[int, Counted]] = {first: {} for first in (possible if truth.own_labels else [1])}
        on_and_off = maps.only_0_and_1 if self.binary is None else self.binary
        highest, was_halved, unsuppressed = 0.0, False, replace(self.each, recipe=None)
        for number, stored in maps.planes.items():
            strength = self._strength(stored, on_and_off, maps.label)
            lowest, highest = float(strength.min()), max(highest, float(strength.max()))
            refuse_out_of_range(Survey(lowest=lowest, highest=highest, extreme=maps.label))
            is_double = self._is_double(strength.shape, truth, maps.label)
            binary = bool(is_double or self.each.recipe) and is_binary(strength)
            if is_double:
                strength, was_halved = cv2.resize(strength, truth.size[::-1], interpolation=cv2.INTER_AREA), True
            strength = self._cropped(self.each.recipe(strength) if self.each.recipe else strength)
            for first, by_class in counted.items():
                boundaries = self._boundaries(truth, number - 1 + first)
                by_class[number] = unsuppressed.count(name, strength, boundaries)._replace(binary=binary)
        return ClassCounted(name, counted, highest, was_halved, truth.instances)

    def first_label_of(self, images: Sequence[ClassCounted]) -> int:
        """The first label that every truth allows; and if they allow both, the one that the maps fit better."""
        allowed = [first for first in (1, 0) if all(first in image.by_first_label for image in images)]
        if len(allowed) == 1:
            return allowed[0]
        return max(allowed, key=lambda first: sum(one.ods for one in self._class_results(images, first)))

    def result(self, images: Sequence[ClassCounted], reading: dict[str, Any]) -> ClassBenchResult:
        """Gather the images' counts. `reading` holds the data set's own settings."""
        first_label = self.first_label_of(images)
        classes = self._class_results(images, first_label)
        if len({image.instances for image in images}) > 1:
            raise InputError("some truths are SBD's GTcls and some its GTinst. Give one kind.")
        was_halved = any(image.halved for image in images)
        own = {"first_label": first_label} if self.protocol.data_set == "any" else {"halved": was_halved}
        return ClassBenchResult(
            classes=classes,
            class_count=self.protocol.classes,
            protocol=self.protocol.matching.name,
            radius_px=classes[0].radius_px,
            nms=classes[0].nms,
            raw=self.protocol.raw,
            instances=images[0].instances,
            settings={**self.each.settings(), **reading, "invert": self.invert, **own},
            notes=(*[_HALVED] * was_halved, *self._numbering_notes(first_label), *_class_notes(classes)),
        )

    def _class_results(self, images: Sequence[ClassCounted], first_label: int) -> tuple[ClassResult, ...]:
        by_image = [image.by_first_label[first_label] for image in images]
        results = []
        for number in sorted(set().union(*by_image)):
            one = self.each.result([by[number]._replace(name=image.name) for by, image in zip(by_image, images)])
            shared = {entry.name: getattr(one, entry.name) for entry in fields(one)}
            name, has_truth = self.protocol.class_names[number - 1], bool(one.counts[:, 0, TRUE].any())
            results.append(ClassResult(name=name, number=number, has_truth=has_truth, **shared))
        return tuple(results)

    def _numbering_notes(self, first_label: int) -> list[str]:
        if first_label == 1:
            return []
        return [f"The classes are the truth's labels 0 to {self.protocol.classes - 1}, so class_001 is the label 0."]

    def _strength(self, stored: Array, on_and_off: bool, label: str) -> Array:
        if self.invert:
            stored = ~stored if stored.dtype == bool else (1 if on_and_off else full_scale(stored.dtype) or 1) - stored
        return as_strength(stored, label, one_is_full=on_and_off)

    def _is_double(self, size: tuple[int, ...], truth: ClassTruth, label: str) -> bool:
        """Whether a map or mask must be halved. Any other difference in size is refused."""
        halves = self.protocol.data_set == "cityscapes"
        if size == truth.size or (halves and tuple((side + 1) // 2 for side in size) == truth.size):
            return size != truth.size
        raise InputError(size_mismatch(label, size, truth.label + ", halved," * halves, truth.size))

    def _cropped(self, plane: Array) -> Array:
        crop = self.protocol.crop_px
        return np.ascontiguousarray(plane[crop:-crop, crop:-crop]) if crop else plane

    def _boundaries(self, truth: ClassTruth, label: int) -> Boundaries:
        edges, ignored = self._cropped(truth.mask(label)), None
        if truth.ignored is not None:
            ignored = self._cropped(truth.ignored)
            edges &= ~ignored
        interior = None if truth.classes is None else self._cropped(truth.classes == label)
        return Boundaries([edges], self.protocol.matching, ignored, interior)


def plan_classes(
    protocol: ClassProtocol, nms: Nms, thresholds: Any, crispness: bool, first_label: int | None
) -> ClassPlan:
    """Check the options, and settle how each class's maps are treated."""
    if thresholds == "quantiles":
        raise InputError("class-wise maps share even thresholds. Give --thresholds a number.")
    if first_label is not None:
        require_choice("the first label", first_label, (0, 1))
        if protocol.data_set != "any":
            raise InputError(f"--first-label is for --classes. The protocol {protocol.matching.name} knows its labels.")
    each = replace(plan_bench(protocol.matching, nms, thresholds, crispness), crispness=crispness)
    return ClassPlan(protocol, each, (1, 0) if first_label is None else (first_label,))


def _class_notes(classes: Sequence[ClassResult]) -> list[str]:
    notes, present = [], [one for one in classes if one.has_truth]
    if absent := [one.name for one in classes if not one.has_truth]:
        without = f" Without them, MF is {fixed(float(np.mean([one.ods for one in present])), 4)}." if present else ""
        notes.append(f"No truth has a boundary of {name_some(absent, 5)}, so each counts as 0.{without}")
    spans = {one.name: one.recall_range for one in present if one.has_curve}
    if short := [f"{name} ({high - low:.0%})" for name, (low, high) in spans.items() if high - low < LITTLE_RECALL]:
        notes.append(f"AP counts only the recalls that a curve covers, and these cover few: {name_some(short, 5)}.")
    return notes
