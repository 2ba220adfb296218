"""Searching one candidate's settings and threshold, cross-validated by image."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from functools import partial
from typing import Any, NamedTuple

import numpy as np

from edgegauge.boundary.counts import Boundaries, Protocol, comparison_protocol
from edgegauge.boundary.figures import rates
from edgegauge.boundary.plan import BenchPlan
from edgegauge.comparison.candidates import Candidate, strengths_of, survey_candidates
from edgegauge.comparison.evaluation import quantile_plan
from edgegauge.comparison.ranking import RankBy
from edgegauge.core.arrays import Array
from edgegauge.datasets.dataset import Dataset, Example
from edgegauge.detectors.detector import CLOSED
from edgegauge.detectors.space import COARSEST_STEP, Point, Space
from edgegauge.quality.curve import best_position
from edgegauge.quality.settings import ScoreSettings
from edgegauge.quality.sweep import sweep_map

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
        self,
        dataset: Dataset,
        candidate: Candidate,
        ranges: Mapping[str, Any],
        objective: RankBy,
        scoring: ScoreSettings,
        protocol: Protocol | None = None,
        try_closed: bool = False,
    ) -> None:
        self._dataset, self._candidate, self._objective, self._scoring = dataset, candidate, objective, scoring
        self._protocol, detector = (
            protocol or comparison_protocol(),
            candidate.detector and candidate.detector.without_threshold(),
        )
        self._space, self.folds = Space(detector, ranges, try_closed=try_closed), min(_FOLDS, len(dataset))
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
        surveys = survey_candidates(self._dataset, candidates, _IMAGES_SURVEYED)
        plans = [quantile_plan(survey, self._protocol, _THRESHOLDS[self._objective]) for survey in surveys]
        sums = [np.zeros((self.folds, len(plan.thresholds), 4 if self._objective == "ods" else 2)) for plan in plans]
        work = partial(_counts if self._objective == "ods" else partial(_scores, self._scoring), candidates, plans)
        for position, outcomes in zip(
            self._positions, self._dataset.map(work, f"Tuning {self._candidate.name}", self._positions), strict=True
        ):
            for total, outcome in zip(sums, outcomes):
                total[position % self.folds] += outcome
        self.tried |= dict(zip(new, map(_Tried, candidates, plans, sums)))


def _counts(candidates: Sequence[Candidate], plans: Sequence[BenchPlan], example: Example) -> list[Array]:
    truth, maps = Boundaries(example.truths, plans[0].protocol, example.ignored), strengths_of(candidates, example)
    return [plan.count(example.name, strength, truth).counts for strength, plan in zip(maps, plans)]


def _scores(
    scoring: ScoreSettings, candidates: Sequence[Candidate], plans: Sequence[BenchPlan], example: Example
) -> list[Array]:
    truths = scoring.prepare(example.truths)
    maps = strengths_of(candidates, example)
    curves = (
        sweep_map(strength, truths, plan.thresholds, scoring, example.ignored) for strength, plan in zip(maps, plans)
    )
    return [np.column_stack([curve.eqs, np.ones(len(curve.eqs))]) for curve in curves]


def tuned_candidate(
    dataset: Dataset, candidate: Candidate, objective: RankBy, scoring: ScoreSettings, protocol: Protocol
) -> Candidate:
    """A candidate that meets each image with the settings and threshold chosen without it."""
    search = Search(dataset, candidate, {}, objective, scoring, protocol)
    *by_fold, (final, threshold, _) = map(search.choice, range(search.folds + 1))
    stand_ins = tuple((stand_in, threshold / own) for stand_in, own, _ in by_fold)
    name = (
        final.name
        if candidate.detector and candidate.name.removesuffix(CLOSED) == candidate.detector.source
        else candidate.name
    )
    return replace(final, name=name, fixed_threshold=threshold, stand_ins=stand_ins)
