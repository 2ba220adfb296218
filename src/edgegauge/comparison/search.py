"""Searching one candidate's settings and threshold, cross-validated by image."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from functools import partial
from typing import Any, NamedTuple

import numpy as np

from edgegauge import resolve
from edgegauge.boundary.counts import COMPARISON, Boundaries
from edgegauge.boundary.figures import rates
from edgegauge.boundary.plan import BenchPlan
from edgegauge.comparison.candidates import Candidate, survey_candidates
from edgegauge.comparison.evaluation import quantile_plan
from edgegauge.core.arrays import Array
from edgegauge.datasets.dataset import Dataset, Example
from edgegauge.detectors.opencv import opencv_canny
from edgegauge.detectors.space import COARSEST_STEP, Point, Space
from edgegauge.quality.sweep import ScoreSettings, best_position, sweep_map

_FOLDS = 5
_THRESHOLDS = {"eqs": 96, "ods": 24}
_IMAGES_SURVEYED = 12
# Beyond this many images more add nothing to the choice of a few settings.
_MOST_IMAGES = 200


class _Tried(NamedTuple):
    """One candidate: for each fold, the sums of its images' scores or counts at each threshold."""

    candidate: Candidate
    plan: BenchPlan
    by_fold: Array


class Search:
    """Each fold searches without its own images, and one more search uses them all. They share their trials."""

    def __init__(
        self, dataset: Dataset, candidate: Candidate, ranges: Mapping[str, Any], objective: str, scoring: ScoreSettings
    ) -> None:
        self._dataset, self._candidate, self._objective, self._scoring = dataset, candidate, objective, scoring
        detector = candidate.detector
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

    def choice(self, without: int) -> tuple[Candidate, float, bool]:
        """The chosen candidate, its threshold, and whether it is suppressed first."""
        point, position = self.best(without)
        candidate, plan, _ = self.tried[point]
        return candidate, float(plan.thresholds[position]), self._objective == "ods" and plan.recipe is not None

    def _figure(self, sums: Array) -> Array:
        return rates(sums).f if self._objective == "ods" else sums[..., 0] / np.maximum(sums[..., 1], 1)

    def _try(self, points: Iterable[Point]) -> None:
        new = [point for point in dict.fromkeys(points) if point not in self.tried]
        if not new:
            return
        detectors = map(self._space.at, new)
        candidates = [
            replace(self._candidate, detector=d, name=d.name if d and p else self._candidate.name)
            for d, p in zip(detectors, new)
        ]
        surveyed = self._dataset.part(self._positions[:: -(-len(self._positions) // _IMAGES_SURVEYED)])
        plans = [
            quantile_plan(survey, _THRESHOLDS[self._objective]) for survey in survey_candidates(surveyed, candidates)
        ]
        sums = [np.zeros((self.folds, len(plan.thresholds), 4 if self._objective == "ods" else 2)) for plan in plans]
        work = partial(_counts if self._objective == "ods" else partial(_scores, self._scoring), candidates, plans)
        for position, outcomes in zip(
            self._positions, self._dataset.map(work, f"Tuning {self._candidate.name}", self._positions), strict=True
        ):
            for total, outcome in zip(sums, outcomes):
                total[position % self.folds] += outcome
        self.tried |= dict(zip(new, map(_Tried, candidates, plans, sums)))


def _counts(candidates: Sequence[Candidate], plans: Sequence[BenchPlan], example: Example) -> list[Array]:
    truth = Boundaries(example.truths, COMPARISON)
    return [
        plan.count(example.name, candidate.strength(example), truth).counts
        for candidate, plan in zip(candidates, plans)
    ]


def _scores(
    scoring: ScoreSettings, candidates: Sequence[Candidate], plans: Sequence[BenchPlan], example: Example
) -> list[Array]:
    truths = scoring.prepare(example.truths)
    curves = (
        sweep_map(candidate.strength(example), truths, plan.thresholds, scoring)
        for candidate, plan in zip(candidates, plans)
    )
    return [np.column_stack([curve.eqs, np.ones(len(curve.eqs))]) for curve in curves]


def tuned_candidate(dataset: Dataset, candidate: Candidate, objective: str, scoring: ScoreSettings) -> Candidate:
    """A candidate that meets each image with the settings and threshold chosen without it."""
    search = Search(dataset, candidate, {}, objective, scoring)
    *by_fold, (final, threshold, _) = map(search.choice, range(search.folds + 1))
    stand_ins = tuple((stand_in, threshold / own) for stand_in, own, _ in by_fold)
    name = final.name if candidate.detector and candidate.name == candidate.detector.source else candidate.name
    return replace(final, name=name, fixed_threshold=threshold if objective == "eqs" else None, stand_ins=stand_ins)
