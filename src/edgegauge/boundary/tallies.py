"""What a running benchmark does with one image, and with all that it has gathered: for plain or class-wise maps."""

from collections.abc import Sequence
from concurrent.futures import Executor
from dataclasses import dataclass, replace
from typing import Any

from edgegauge.boundary.class_plan import ClassCounted, ClassPlan
from edgegauge.boundary.class_result import ClassBenchResult
from edgegauge.boundary.class_truth import ClassTruth
from edgegauge.boundary.counts import Boundaries
from edgegauge.boundary.plan import (
    BenchPlan,
    Counted,
    Nms,
    curve_notes,
    refuse_misleading,
    refuse_out_of_range,
    refuse_weak,
)
from edgegauge.boundary.result import BenchResult
from edgegauge.core.errors import InputError
from edgegauge.datasets.dataset import Dataset, Example, Reading, size_mismatch
from edgegauge.datasets.survey import Survey
from edgegauge.io.listing import list_class_maps, list_sources
from edgegauge.io.sources import Listing

_LABEL = "Benchmark"
_SCALE = "Scale them to run to 1"


@dataclass(frozen=True)
class PlainTally:
    """For one map an image. `nms` and `thresholds` are as the user gave them."""

    plan: BenchPlan
    nms: Nms
    thresholds: int | None

    def listed(self, edges: Any) -> Listing:
        """The maps of a batch."""
        return list_sources(edges, "edge map")

    def dataset(self, maps: Listing, truth: Any, executor: Executor | None, reading: Reading) -> Dataset:
        """The batch with its truth."""
        return Dataset.of_maps([maps], truth, thin=False, batch=True, executor=executor, **reading)

    def count(self, example: Example, kept: Boundaries | None) -> tuple[tuple[Counted, Survey], Boundaries]:
        """One image's counts, and its truth as it can be kept."""
        truth = kept or Boundaries(example.truths, self.plan.protocol, example.ignored)
        if example.edges.shape != truth.shape:
            raise InputError(size_mismatch(example.label, example.edges.shape, "its truth", truth.shape))
        if kept and example.ignored is not None:
            truth = kept.ignoring(example.ignored)
        survey = Survey.of(example.edges, example.label, sampled=False)
        refuse_out_of_range(survey)
        return (self.plan.count("", example.edges, truth), survey), truth

    def result(
        self, names: Sequence[str], images: Sequence[tuple[Counted, Survey]], reading: dict[str, Any]
    ) -> BenchResult:
        """The figures of the images."""
        whole = sum((survey for _, survey in images), Survey())
        refuse_misleading(whole, _LABEL, self.plan.protocol, self.nms, thresholds=len(self.plan.thresholds))
        if self.thresholds is None:
            refuse_weak(whole.highest, _LABEL, _SCALE)
        named = [counted._replace(name=name) for name, (counted, _) in zip(names, images)]
        result = self.plan.result(named, settings=self.plan.settings() | reading)
        return replace(result, notes=tuple(curve_notes(result)))


@dataclass(frozen=True)
class ClassTally:
    """For one map a class."""

    plan: ClassPlan
    thresholds: int | None

    def listed(self, edges: Any) -> Listing:
        """The maps of a batch."""
        return list_class_maps(edges)

    def dataset(self, maps: Listing, truth: Any, executor: Executor | None, reading: Reading) -> Dataset:
        """The batch with its truth."""
        return self.plan.dataset([maps], truth, executor, reading, batch=True)

    def count(self, example: Example, kept: ClassTruth | None) -> tuple[ClassCounted, ClassTruth]:
        """One image's counts, and its truth as it can be kept."""
        truth = self.plan.ignoring(kept or example.annotation, example.ignored)
        return self.plan.count("", example.maps[0], truth), truth

    def result(self, names: Sequence[str], images: Sequence[ClassCounted], reading: dict[str, Any]) -> ClassBenchResult:
        """The figures of the images."""
        if self.thresholds is None:
            refuse_weak(max(image.highest for image in images), _LABEL, _SCALE)
        return self.plan.result([image._replace(name=name) for name, image in zip(names, images)], reading)
