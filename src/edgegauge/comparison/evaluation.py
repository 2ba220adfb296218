"""Scoring candidates on a data set by both the quality score and the boundary benchmark."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import NamedTuple

import numpy as np

from edgegauge.boundary.cores import Cores
from edgegauge.boundary.counts import Boundaries, Protocol, comparison_protocol
from edgegauge.boundary.figures import rates
from edgegauge.boundary.plan import STANDARD_THRESHOLDS, BenchPlan, Counted
from edgegauge.comparison.candidates import Candidate, strengths_of, survey_candidates, timed_strengths
from edgegauge.comparison.ranking import RankBy, Standing
from edgegauge.core.arrays import Array
from edgegauge.core.commands import command_line
from edgegauge.datasets.dataset import Dataset, Example
from edgegauge.datasets.survey import Survey
from edgegauge.ops.levels import at_threshold
from edgegauge.ops.suppression import RECIPES
from edgegauge.quality.curve import Curve, best_position
from edgegauge.quality.pooling import CurvePool
from edgegauge.quality.scale import blind_scores, people_score
from edgegauge.quality.settings import ScoreSettings
from edgegauge.quality.shared_thresholds import just_above, shared_thresholds
from edgegauge.quality.sweep import sweep_map

#: Thresholds are placed from this many images, so that detectors need run only once on the others.
IMAGES_SURVEYED = 16
#: As multiples of the highest strength surveyed: thresholds for the images that the survey did not see.
_HEADROOM = (1.0, 1.2, 1.5, 2, 3, 5)


class Trial(NamedTuple):
    """A candidate, the thresholds of its quality score, and the plan of its benchmark."""

    candidate: Candidate
    thresholds: Array
    plan: BenchPlan


@dataclass(frozen=True)
class Evaluation:
    """Each candidate's trial and standing, in the order given; and the marks on the score's scale."""

    trials: list[Trial]
    standings: list[Standing]
    chance: float
    people: float | None


class _ImageOutcome(NamedTuple):
    #: For each trial: its curve, its counts, and the seconds that detection took.
    trials: list[tuple[Curve, Counted, float]]
    blind: Array | None
    people: float | None


def judge(
    dataset: Dataset, candidates: Sequence[Candidate], settings: ScoreSettings, protocol: Protocol | None = None
) -> list[Standing]:
    """Each candidate's standing. One that carries a threshold is judged by the very maps that it gives."""
    return evaluate(dataset, candidates, settings, protocol or comparison_protocol(), "eqs", with_marks=False).standings


def evaluate(
    dataset: Dataset,
    candidates: Sequence[Candidate],
    settings: ScoreSettings,
    protocol: Protocol,
    rank_by: RankBy,
    with_marks: bool,
) -> Evaluation:
    """Score every candidate, and settle the threshold and command that `rank_by` recommends for it."""
    trials = _plan_trials(dataset, candidates, protocol)
    pools = [CurvePool() for _ in trials]
    # One array each, filled in place: with thousands of images a list of small ones would double the memory.
    counts = [np.empty((len(dataset), len(trial.plan.thresholds), 4), np.int32) for trial in trials]
    seconds, radii, people, blind = np.empty((len(trials), len(dataset))), np.empty(len(dataset)), [], np.zeros(1)
    cores = Cores.for_each(len(dataset), dataset.executor, quiet=True)
    task = partial(_score_image, trials, settings, with_marks, cores)
    for image, outcome in enumerate(dataset.map(task, "Scoring")):
        for position, (curve, counted, elapsed) in enumerate(outcome.trials):
            pools[position].add(counted.name, curve)
            counts[position][image], seconds[position, image], radii[image] = counted.counts, elapsed, counted.radius_px
        blind = blind if outcome.blind is None else blind + outcome.blind
        people += [] if outcome.people is None else [outcome.people]
    standings = [
        _standing(dataset, trial, pool, table, radii, times, rank_by)
        for trial, pool, table, times in zip(trials, pools, counts, seconds)
    ]
    chance = float(blind.max()) / len(dataset) if with_marks else np.nan
    return Evaluation(
        trials, _with_every_f(dataset, trials, standings), chance, float(np.mean(people)) if people else None
    )


def quantile_plan(survey: Survey, protocol: Protocol, thresholds: int = STANDARD_THRESHOLDS) -> BenchPlan:
    """The benchmark for maps of any scale and thickness."""
    return BenchPlan(protocol, survey.sample.thresholds(thresholds), RECIPES["plain"] if survey.thick else None)


def _plan_trials(dataset: Dataset, candidates: Sequence[Candidate], protocol: Protocol) -> list[Trial]:
    trials, is_large = [], len(dataset) > IMAGES_SURVEYED
    for candidate, survey in zip(candidates, survey_candidates(dataset, candidates, IMAGES_SURVEYED)):
        if candidate.binary:
            trials.append(Trial(candidate, np.ones(1), BenchPlan(protocol, np.ones(1))))
            continue
        plan = quantile_plan(survey, protocol)
        further = [candidate.fixed_threshold] if candidate.fixed_threshold else []
        if is_large and len(plan.thresholds) > 1:
            further += [just_above(survey.highest * factor) for factor in _HEADROOM]
        plan = replace(plan, thresholds=np.union1d(plan.thresholds, further))
        # The mean of many images is smooth, so the benchmark's thresholds are enough, and then F is known at each.
        thresholds = plan.thresholds if is_large else np.union1d(shared_thresholds(survey), further)
        trials.append(Trial(candidate, thresholds, plan))
    return trials


def _score_image(
    trials: Sequence[Trial], settings: ScoreSettings, with_marks: bool, cores: Cores | None, example: Example
) -> _ImageOutcome:
    truths, ignored = settings.prepare(example.truths), example.ignored
    boundaries = Boundaries(example.truths, trials[0].plan.protocol, ignored)
    strengths = timed_strengths([trial.candidate for trial in trials], example)
    outcomes = [
        (
            sweep_map(strength, truths, thresholds, settings, ignored),
            plan.count(example.name, strength, boundaries, cores),
            seconds,
        )
        for (_, thresholds, plan), (strength, seconds) in zip(trials, strengths)
    ]
    if not with_marks:
        return _ImageOutcome(outcomes, None, None)
    blind = blind_scores(truths, example.truths[0].shape, settings, ignored)
    return _ImageOutcome(outcomes, blind, people_score(example.truths, truths, settings, ignored))


def _standing(
    dataset: Dataset, trial: Trial, pool: CurvePool, counts: Array, radii: Array, seconds: Array, rank_by: RankBy
) -> Standing:
    """Its F is NaN where the benchmark did not count the maps that its command gives."""
    candidate, _, plan = trial
    quality = pool.quality(candidate.fixed_threshold if rank_by == "eqs" else None)
    bench = plan.result_of(pool.names, counts, radii.tolist())
    if rank_by == "eqs":
        threshold, nms = quality.threshold, False
    else:
        threshold = candidate.fixed_threshold or float(plan.thresholds[best_position(bench.curve["f"])])
        nms = plan.recipe is not None
    counted = bench.curve["f"][plan.thresholds == threshold] if nms == (plan.recipe is not None) else []
    applied = candidate.applied(threshold, nms)
    typed = (
        applied and applied.typeable and ["detect", *dataset.image_words, *applied.detect_arguments(), "--out", "edges"]
    )
    return Standing(
        name=candidate.name,
        f=float(counted[0]) if len(counted) else np.nan,
        applied_threshold=threshold,
        command=command_line(*typed) if typed else None,
        seconds_per_image=float(np.median(seconds)) if candidate.detector else None,
        detector=candidate.detector,
        quality=quality,
        bench=bench,
    )


def _with_every_f(dataset: Dataset, trials: Sequence[Trial], standings: Sequence[Standing]) -> list[Standing]:
    waiting = {position: standing for position, standing in enumerate(standings) if np.isnan(standing.f)}
    if waiting:
        candidates = [trials[position].candidate for position in waiting]
        thresholds = [standing.applied_threshold for standing in waiting.values()]
        counts = sum(dataset.map(partial(_count_applied, candidates, thresholds, trials[0].plan.protocol), "Applying"))
        waiting = {
            position: replace(s, f=f) for (position, s), f in zip(waiting.items(), rates(np.array(counts)).f.tolist())
        }
    return [waiting.get(position, standing) for position, standing in enumerate(standings)]


def _count_applied(
    candidates: Sequence[Candidate], thresholds: Sequence[float], protocol: Protocol, example: Example
) -> Array:
    truth, strengths = Boundaries(example.truths, protocol, example.ignored), strengths_of(candidates, example)
    return truth.count_binary(list(map(at_threshold, strengths, thresholds)))
