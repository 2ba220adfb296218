"""Scoring candidates on a data set by both the quality score and the boundary benchmark."""

import time
from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from typing import NamedTuple

import numpy as np

from edgegauge.boundary.counts import COMPARISON, Boundaries
from edgegauge.boundary.plan import STANDARD_THRESHOLDS, BenchPlan, Counted
from edgegauge.comparison.candidates import Candidate, survey_candidates
from edgegauge.comparison.ranking import Standing
from edgegauge.core.arrays import Array
from edgegauge.core.overlay import Overlay
from edgegauge.datasets.dataset import Dataset, Example
from edgegauge.datasets.survey import Survey
from edgegauge.ops.levels import at_threshold
from edgegauge.ops.suppression import RECIPES
from edgegauge.quality.pooling import CurvePool
from edgegauge.quality.shared_thresholds import shared_thresholds
from edgegauge.quality.sweep import Curve, ScoreSettings, segments_and_missed, sweep_map


class _Trial(NamedTuple):
    candidate: Candidate
    thresholds: Array
    plan: BenchPlan


def judge(
    dataset: Dataset, candidates: Sequence[Candidate], settings: ScoreSettings, drawn_by: str | None = None
) -> list[Standing]:
    """Each candidate's standing. `drawn_by` names the figure by which to pick and draw its best and worst images."""
    trials = [
        _Trial(candidate, np.union1d(shared_thresholds(survey), candidate.fixed_threshold or []), quantile_plan(survey))
        for candidate, survey in zip(candidates, survey_candidates(dataset, candidates))
    ]
    standings = _run_trials(dataset, trials, settings)
    if drawn_by is None:
        return standings
    return [_with_overlays(dataset, trial, standing, settings, drawn_by) for trial, standing in zip(trials, standings)]


def quantile_plan(survey: Survey, thresholds: int = STANDARD_THRESHOLDS) -> BenchPlan:
    """The benchmark for maps of any scale and thickness."""
    return BenchPlan(COMPARISON, survey.sample.thresholds(thresholds), RECIPES["plain"] if survey.thick else None)


def _run_trials(dataset: Dataset, trials: Sequence[_Trial], settings: ScoreSettings) -> list[Standing]:
    pools = [CurvePool() for _ in trials]
    # One array each, filled in place: with thousands of images a list of small ones would double the memory.
    counts = [np.empty((len(dataset), len(trial.plan.thresholds), 4), np.int32) for trial in trials]
    seconds, radii = np.empty((len(trials), len(dataset))), np.empty(len(dataset))
    for image, outcomes in enumerate(dataset.map(partial(_judge, trials, settings), "Scoring")):
        for position, (curve, counted, elapsed) in enumerate(outcomes):
            pools[position].add(counted.name, curve)
            counts[position][image], seconds[position, image], radii[image] = counted.counts, elapsed, counted.radius_px
    return [
        Standing(
            name=candidate.name,
            seconds_per_image=float(np.median(times)) if candidate.detector else None,
            detector=candidate.detector,
            quality=pool.quality(candidate.fixed_threshold),
            bench=plan.result_of(pool.names, table, radii.tolist()),
        )
        for (candidate, _, plan), pool, table, times in zip(trials, pools, counts, seconds)
    ]


def _judge(trials: Sequence[_Trial], settings: ScoreSettings, example: Example) -> list[tuple[Curve, Counted, float]]:
    truths, boundaries = settings.prepare(example.truths), Boundaries(example.truths, COMPARISON)
    outcomes = []
    for candidate, thresholds, plan in trials:
        started = time.perf_counter()
        strength = candidate.strength(example)
        elapsed = time.perf_counter() - started
        curve = sweep_map(strength, truths, thresholds, settings)
        outcomes.append((curve, plan.count(example.name, strength, boundaries), elapsed))
    return outcomes


def _with_overlays(
    dataset: Dataset, trial: _Trial, standing: Standing, settings: ScoreSettings, rank_by: str
) -> Standing:
    scores = standing.image_scores(rank_by)
    extremes = list(dict.fromkeys([int(scores.argmax()), int(scores.argmin())]))
    if rank_by == "ods":
        draw = partial(_boundary_overlay, trial, standing.ods_threshold)
    else:
        draw = partial(_quality_overlay, trial.candidate, standing.threshold, settings)
    return replace(standing, overlays=tuple(dataset.map(draw, "Drawing", extremes)))


def _boundary_overlay(trial: _Trial, threshold: float, example: Example) -> Overlay:
    return trial.plan.overlay(example, trial.candidate.strength(example), threshold, example.image)


def _quality_overlay(candidate: Candidate, threshold: float, settings: ScoreSettings, example: Example) -> Overlay:
    strength = candidate.strength(example)
    truth = example.middle_truth
    detected, segments, missed = at_threshold(strength, threshold), np.zeros_like(truth), np.zeros_like(truth)
    if prepared := settings.prepare([truth])[0]:
        segments, missed = segments_and_missed(strength, prepared, threshold)
    return Overlay.of(example.name, segments, detected & ~segments, missed, example.image)
