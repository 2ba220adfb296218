"""`compare`: rank detectors on images with truth, by the quality score and by the boundary benchmark."""

import time
from collections.abc import Iterable, Mapping, Sequence
from concurrent.futures import Executor
from dataclasses import replace
from functools import partial
from typing import Any, NamedTuple

import numpy as np

from edgegauge.boundary.counts import COMPARISON, Boundaries
from edgegauge.core.arrays import Array
from edgegauge.core.errors import InputError, require_choice
from edgegauge.core.results import Overlay
from edgegauge.io.truths import TruthReader
from edgegauge.ops.levels import at_threshold
from edgegauge.ops.suppression import RECIPES
from edgegauge.quality.pooling import CurvePool
from edgegauge.quality.sweep import Curve, ScoreSettings, segments_and_missed, sweep_map
from edgegauge.quality.truth import prepare_truth
from edgegauge.quality.weights import WeightsLike, as_weights
from edgegauge.scenes.imaging import showcase
from edgegauge.workflows import resolve
from edgegauge.workflows.bench import STANDARD_THRESHOLDS, BenchPlan, Counted
from edgegauge.workflows.consensus import Consensus, rank_by_consensus
from edgegauge.workflows.dataset import Dataset, Example
from edgegauge.workflows.entrants import Entrant, enter, survey_entrants
from edgegauge.workflows.ranking import Ranking, Standing, rank
from edgegauge.workflows.score import shared_thresholds


class _Trial(NamedTuple):
    entrant: Entrant
    thresholds: Array
    plan: BenchPlan


def compare(
    images: Any = None,
    truth: Any = None,
    detectors: resolve.DetectorLike | Iterable[resolve.DetectorLike] | None = None,
    *,
    maps: Mapping[str, Any] | None = None,
    rank_by: str = "eqs",
    tolerance_px: float = 2.0,
    reference_length_px: float = 64.0,
    weights: WeightsLike = None,
    noisiness: str = "distance",
    overlays: bool = True,
    invert: bool | None = None,
    truth_kind: str = "auto",
    truth_threshold: float | None = None,
    subset: bool = False,
    executor: Executor | None = None,
) -> Ranking | Consensus:
    """Rank detectors, each at its best single threshold. With no images, use the built-in scenes.

    With images but no truth, rank them by how well they agree with each other.

    `detectors` defaults to all the built-in ones. `maps` adds ready-made edge maps under their names.
    Each detector runs twice on an image: once to place its thresholds, and once to be scored.
    """
    require_choice("rank_by", rank_by, ["eqs", "ods"])
    settings = ScoreSettings(tolerance_px, reference_length_px, noisiness, as_weights(weights))
    if images is None and truth is None:
        scenes = showcase()
        images, truth = ({name: getattr(made, part) for name, made in scenes.items()} for part in ("image", "truth"))
    if images is None:
        raise InputError("a truth was given with no images")
    reader = TruthReader(truth_kind, truth_threshold)
    dataset, entrants = enter(images, truth, detectors, maps, invert, reader, subset, executor)
    if truth is None:
        return rank_by_consensus(dataset, entrants)
    trials = _place_thresholds(dataset, entrants)
    standings = _run_trials(dataset, trials, settings)
    if overlays:
        standings = [
            _with_overlays(dataset, trial, entry, settings, rank_by) for trial, entry in zip(trials, standings)
        ]
    return Ranking(
        detectors=rank(standings, rank_by),
        rank_by=rank_by,
        images=len(dataset),
        settings=settings,
        skipped=tuple(dataset.skipped),
        notes=dataset.notes(),
        inputs=tuple(dataset.paths()),
    )


def _place_thresholds(dataset: Dataset, entrants: Sequence[Entrant]) -> list[_Trial]:
    surveys = survey_entrants(dataset, entrants)
    return [
        _Trial(
            entrant,
            shared_thresholds(survey),
            BenchPlan(
                COMPARISON, survey.sample.thresholds(STANDARD_THRESHOLDS), RECIPES["plain"] if survey.thick else None
            ),
        )
        for entrant, survey in zip(entrants, surveys)
    ]


def _run_trials(dataset: Dataset, trials: Sequence[_Trial], settings: ScoreSettings) -> list[Standing]:
    pools = [CurvePool() for _ in trials]
    counted: list[list[Counted]] = [[] for _ in trials]
    seconds: list[list[float]] = [[] for _ in trials]
    for outcomes in dataset.map(partial(_judge, trials, settings), "Scoring"):
        for position, (curve, counts, elapsed) in enumerate(outcomes):
            pools[position].add(counts.name, curve)
            counted[position].append(counts)
            seconds[position].append(elapsed)
    return [
        Standing(
            name=trial.entrant.name,
            seconds_per_image=float(np.median(times)) if trial.entrant.detector else None,
            detector=trial.entrant.detector,
            quality=pool.quality(),
            bench=trial.plan.result(counts),
        )
        for trial, pool, counts, times in zip(trials, pools, counted, seconds)
    ]


def _judge(trials: Sequence[_Trial], settings: ScoreSettings, example: Example) -> list[tuple[Curve, Counted, float]]:
    truths, boundaries = settings.prepare(example.truths), Boundaries(example.truths, COMPARISON)
    outcomes = []
    for entrant, thresholds, plan in trials:
        started = time.perf_counter()
        strength = entrant.strength(example)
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
        draw = partial(_quality_overlay, trial.entrant, standing.threshold, settings.tolerance_px)
    return replace(standing, overlays=tuple(dataset.map(draw, "Drawing", extremes)))


def _boundary_overlay(trial: _Trial, threshold: float, example: Example) -> Overlay:
    return trial.plan.overlay(example, trial.entrant.strength(example), threshold, example.inputs[0])


def _quality_overlay(entrant: Entrant, threshold: float, tolerance_px: float, example: Example) -> Overlay:
    strength = entrant.strength(example)
    truth = example.middle_truth
    detected, segments, missed = at_threshold(strength, threshold), np.zeros_like(truth), np.zeros_like(truth)
    if prepared := prepare_truth(truth, tolerance_px):
        segments, missed = segments_and_missed(strength, prepared, threshold)
    return Overlay.of(example.name, segments, detected & ~segments, missed, example.inputs[0])
