"""`tune`: search one detector's settings and threshold, cross-validated by image."""

from collections.abc import Iterable, Mapping, Sequence
from concurrent.futures import Executor
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from edgegauge.boundary.counts import COMPARISON, Boundaries
from edgegauge.boundary.figures import rates
from edgegauge.core.arrays import Array
from edgegauge.core.errors import require_choice
from edgegauge.core.files import PathLike
from edgegauge.core.results import Result, detail
from edgegauge.detectors.detector import Detector
from edgegauge.detectors.opencv import opencv_canny, opencv_lines
from edgegauge.detectors.settings import Range, Setting, defaults_of
from edgegauge.detectors.space import COARSEST_STEP, Point, Space
from edgegauge.io.outputs import check_outputs
from edgegauge.io.truths import TruthReader
from edgegauge.quality.sweep import ScoreSettings, best_position, sweep_map
from edgegauge.quality.weights import WeightsLike, as_weights
from edgegauge.workflows import resolve
from edgegauge.workflows.bench import BenchPlan
from edgegauge.workflows.dataset import Dataset, Example
from edgegauge.workflows.entrants import Entrant, survey_entrants
from edgegauge.workflows.judging import quantile_plan

_FOLDS = 5
_THRESHOLDS = {"eqs": 96, "ods": 24}
_IMAGES_SURVEYED = 12
# Beyond this many images more add nothing to the choice of a few settings.
_MOST_IMAGES = 200


@dataclass(frozen=True, kw_only=True)
class Tuning(Result):
    """The best settings. It is a detector too: call it, or pass it wherever one is taken."""

    name: str
    settings: dict[str, Setting]
    threshold: float
    #: Whether the map is thinned by non-maximum suppression before the threshold.
    nms: bool
    #: "eqs" or "ods": the figure that was maximised, and that the next three give.
    objective: str
    #: On all the images; on images that the search had not seen; and likewise with the threshold alone tuned.
    fitted: float
    held_out: float
    untuned: float
    images: int
    candidates: int
    #: For `opencv-canny`, Python that gives the same map.
    lines: tuple[str, ...]
    scoring: ScoreSettings
    skipped: tuple[str, ...]
    notes: tuple[str, ...]
    detector: Detector = detail()

    def __call__(self, image: Any) -> Array:
        return self.detector(image)

    def save(self, path: PathLike) -> Path:
        """Write the versioned file that `--detector` takes."""
        return resolve.save_detector(self.detector, path, {"objective": self.objective, "held_out": self.held_out})


class _Tried(NamedTuple):
    """One candidate: for each fold, the sums of its images' scores or counts at each threshold."""

    entrant: Entrant
    plan: BenchPlan
    by_fold: Array


class Search:
    """Each fold searches without its own images, and one more search uses them all. They share their trials."""

    def __init__(
        self, dataset: Dataset, entrant: Entrant, ranges: Mapping[str, Any], objective: str, scoring: ScoreSettings
    ) -> None:
        self._dataset, self._entrant, self._objective, self._scoring = dataset, entrant, objective, scoring
        detector = entrant.detector
        if detector and detector.function is not opencv_canny and detector.origin != resolve.AUTO:
            detector = replace(detector, threshold=None, nms=False)
        self._space, self.folds = Space(detector, ranges), min(_FOLDS, len(dataset))
        # A stride that is no multiple of five leaves every fold its share.
        stride = next(step for step in range(-(-len(dataset) // _MOST_IMAGES), 10**9) if step % _FOLDS)
        self._positions = range(0, len(dataset), stride)
        self.tried: dict[Point, _Tried] = {}
        self._seen = [self._space.spread() for _ in range(self.folds + 1)]
        self._try(self._seen[0])
        steps = (COARSEST_STEP, 4, 2) if self._space.sweeps_threshold else (COARSEST_STEP, COARSEST_STEP, 4, 4, 2, 2, 1)
        for step in steps if self._space.ranges else ():
            for fold, seen in enumerate(self._seen):
                centre, _ = self.best(fold, [point for point in seen if point])
                seen += self._space.around(centre or (), step)
            self._try(point for seen in self._seen for point in seen)

    def best(self, without: int, among: Sequence[Point] | None = None) -> tuple[Point, int]:
        """The best candidate and threshold for all folds but one. `self.folds` leaves none out."""
        kept = np.arange(self.folds) != without
        curves = {
            point: self._figure(self.tried[point].by_fold[kept].sum(axis=0)) for point in among or self._seen[without]
        }
        point = max(curves, key=lambda point: curves[point].max())
        return point, best_position(curves[point])

    def fitted(self) -> float:
        """The best figure on all the images."""
        point, position = self.best(self.folds)
        return float(self._figure(self.tried[point].by_fold.sum(axis=0))[position])

    def held_out(self, among: Sequence[Point] | None = None) -> float:
        """The figure of all the images, each under the choice of the folds that it is not in."""
        choices = (self.best(fold, among) for fold in range(self.folds))
        return float(
            self._figure(
                np.sum(
                    [self.tried[point].by_fold[fold, position] for fold, (point, position) in enumerate(choices)],
                    axis=0,
                )
            )
        )

    def choice(self, without: int) -> tuple[Entrant, float, bool]:
        """The chosen entrant, its threshold, and whether it is suppressed first."""
        point, position = self.best(without)
        entrant, plan, _ = self.tried[point]
        return entrant, float(plan.thresholds[position]), self._objective == "ods" and plan.recipe is not None

    def _figure(self, sums: Array) -> Array:
        return rates(sums).f if self._objective == "ods" else sums[..., 0] / np.maximum(sums[..., 1], 1)

    def _try(self, points: Iterable[Point]) -> None:
        new = [point for point in dict.fromkeys(points) if point not in self.tried]
        if not new:
            return
        detectors = map(self._space.at, new)
        entrants = [
            replace(self._entrant, detector=d, name=d.name if d and p else self._entrant.name)
            for d, p in zip(detectors, new)
        ]
        surveyed = self._dataset.part(self._positions[:: -(-len(self._positions) // _IMAGES_SURVEYED)])
        plans = [quantile_plan(survey, _THRESHOLDS[self._objective]) for survey in survey_entrants(surveyed, entrants)]
        sums = [np.zeros((self.folds, len(plan.thresholds), 4 if self._objective == "ods" else 2)) for plan in plans]
        work = partial(_counts if self._objective == "ods" else partial(_scores, self._scoring), entrants, plans)
        for position, outcomes in zip(
            self._positions, self._dataset.map(work, f"Tuning {self._entrant.name}", self._positions), strict=True
        ):
            for total, outcome in zip(sums, outcomes):
                total[position % self.folds] += outcome
        self.tried |= dict(zip(new, map(_Tried, entrants, plans, sums)))


def _counts(entrants: Sequence[Entrant], plans: Sequence[BenchPlan], example: Example) -> list[Array]:
    truth = Boundaries(example.truths, COMPARISON)
    return [plan.count(example.name, entrant.strength(example), truth).counts for entrant, plan in zip(entrants, plans)]


def _scores(
    scoring: ScoreSettings, entrants: Sequence[Entrant], plans: Sequence[BenchPlan], example: Example
) -> list[Array]:
    truths = scoring.prepare(example.truths)
    curves = (
        sweep_map(entrant.strength(example), truths, plan.thresholds, scoring) for entrant, plan in zip(entrants, plans)
    )
    return [np.column_stack([curve.eqs, np.ones(len(curve.eqs))]) for curve in curves]


def tuned_entrant(dataset: Dataset, entrant: Entrant, objective: str, scoring: ScoreSettings) -> Entrant:
    """An entrant that meets each image with the settings and threshold chosen without it."""
    search = Search(dataset, entrant, {}, objective, scoring)
    *by_fold, (final, threshold, _) = map(search.choice, range(search.folds + 1))
    stand_ins = tuple((stand_in, threshold / own) for stand_in, own, _ in by_fold)
    name = final.name if entrant.detector and entrant.name == entrant.detector.source else entrant.name
    return replace(final, name=name, fixed_threshold=threshold if objective == "eqs" else None, stand_ins=stand_ins)


def tune(
    images: Any,
    truth: Any,
    detector: resolve.DetectorLike,
    *,
    objective: str = "eqs",
    ranges: Mapping[str, Range | Sequence[Setting]] | None = None,
    out: PathLike | None = None,
    tolerance_px: float = 2.0,
    reference_length_px: float = 64.0,
    weights: WeightsLike = None,
    noisiness: str = "distance",
    truth_kind: str = "auto",
    truth_threshold: float | None = None,
    subset: bool = False,
    executor: Executor | None = None,
) -> Tuning:
    """Find the settings and threshold with the best quality score ("eqs") or boundary F ("ods").

    Settings are searched in the `ranges` given here or declared with `tunable`. The result goes to `out`, if given.
    """
    require_choice("the objective", objective, ["eqs", "ods"])
    scoring = ScoreSettings(tolerance_px, reference_length_px, noisiness, as_weights(weights))
    given = resolve.detector(detector)
    dataset = Dataset.of_images(images, truth, TruthReader(truth_kind, truth_threshold), subset, executor)
    dataset.require_held_out()
    if out:
        check_outputs(
            [out],
            [*dataset.paths(), *resolve.files_behind(given), *([weights] if isinstance(weights, str | Path) else [])],
        )
    search = Search(dataset, Entrant(given.name, given), ranges or {}, objective, scoring)
    entrant, threshold, nms = search.choice(search.folds)
    assert entrant.detector is not None
    best = replace(entrant.detector, threshold=threshold, nms=nms)
    settings = {**defaults_of(best.function), **best.settings}
    tuning = Tuning(
        name=best.name,
        settings=settings,
        threshold=threshold,
        nms=nms,
        objective=objective,
        fitted=search.fitted(),
        held_out=search.held_out(),
        untuned=search.held_out([None]),
        images=len(dataset),
        candidates=len(search.tried),
        lines=opencv_lines(**settings) if best.function is opencv_canny else (),  # type: ignore[arg-type]
        scoring=scoring,
        skipped=tuple(dataset.skipped),
        notes=dataset.notes(),
        detector=best,
    )
    if out:
        tuning.save(out)
    return tuning
