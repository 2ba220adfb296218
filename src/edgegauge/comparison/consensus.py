"""Ranking detectors with no truth, by Bryant and Bouldin's relative grading."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np

from edgegauge.comparison.candidates import Candidate, survey_candidates
from edgegauge.core.arrays import Array
from edgegauge.core.errors import InputError
from edgegauge.core.overlay import Overlay
from edgegauge.core.results import Result, detail
from edgegauge.datasets.dataset import Dataset, Example
from edgegauge.detectors.detector import Detector
from edgegauge.ops.levels import at_threshold
from edgegauge.ops.quantiles import StrengthSample
from edgegauge.ops.suppression import RECIPES
from edgegauge.quality.coherence import agreed_pixels, gradient_directions, kitchen_rosenfeld

MARKED_SHARE = 0.03
_CAVEAT = "With no truth, detectors are ranked by agreement with each other, which favours typical ones over good ones."


@dataclass(frozen=True, kw_only=True)
class Agreement:
    """One detector's standing with no truth."""

    name: str
    #: The share of its pixels that most of the others mark too.
    consensus: float
    kitchen_rosenfeld: float
    threshold: float
    nms: bool
    detector: Detector | None = detail()
    #: Its map of the first image.
    overlay: Overlay = detail()
    #: These need a truth.
    eqs: None = None
    ods: None = None
    ods_threshold: None = None


@dataclass(frozen=True)
class Consensus(Result):
    """Detectors, the one that agrees most with the others first."""

    detectors: tuple[Agreement, ...]
    images: int
    settings: dict[str, Any]
    skipped: tuple[str, ...]
    notes: tuple[str, ...]
    inputs: tuple[Path, ...] = detail()
    rank_by: str = "consensus"


def rank_by_consensus(dataset: Dataset, candidates: Sequence[Candidate]) -> Consensus:
    """Cut every detector so that it marks the same share of the pixels, and see how far they agree."""
    if len(candidates) < 3:
        raise InputError("with no truth, a consensus needs three or more detectors. Add some, or give TRUTH.")
    thick = [survey.thick for survey in survey_candidates(dataset, candidates)]
    samples, pixels = [StrengthSample.empty()] * len(candidates), 0
    for found, area in dataset.map(partial(_samples, candidates, thick), "Placing thresholds"):
        samples, pixels = [total + one for total, one in zip(samples, found)], pixels + area
    thresholds = [sample.threshold_keeping(MARKED_SHARE * pixels) for sample in samples]
    outcomes = list(dataset.map(partial(_agree, candidates, thick, thresholds), "Comparing"))
    agreed, marked, coherent = np.sum([counts for counts, _ in outcomes], axis=0).T
    standings = [
        Agreement(
            name=candidate.name,
            consensus=float(agreed[position] / max(marked[position], 1)),
            kitchen_rosenfeld=float(coherent[position] / len(dataset)),
            threshold=thresholds[position],
            nms=thick[position],
            detector=candidate.detector,
            overlay=outcomes[0][1][position],
        )
        for position, candidate in enumerate(candidates)
    ]
    dataset.general_notes.append(_CAVEAT)
    ranked = tuple(sorted(standings, key=lambda standing: -standing.consensus))
    settings = {"marked_share": MARKED_SHARE}
    return Consensus(ranked, len(dataset), settings, tuple(dataset.skipped), dataset.notes(), tuple(dataset.paths()))


def _thin_maps(candidates: Sequence[Candidate], thick: Sequence[bool], example: Example) -> list[Array]:
    maps = (candidate.strength(example) for candidate in candidates)
    return [RECIPES["plain"](strength) if is_thick else strength for strength, is_thick in zip(maps, thick)]


def _samples(
    candidates: Sequence[Candidate], thick: Sequence[bool], example: Example
) -> tuple[list[StrengthSample], int]:
    maps = _thin_maps(candidates, thick, example)
    return list(map(StrengthSample.of, maps)), maps[0].size


def _agree(
    candidates: Sequence[Candidate], thick: Sequence[bool], thresholds: Sequence[float], example: Example
) -> tuple[list[tuple[float, float, float]], list[Overlay]]:
    maps = list(map(at_threshold, _thin_maps(candidates, thick, example), thresholds))
    image, agreed = example.image, agreed_pixels(maps)
    directions = gradient_directions(image)
    counts = [
        (float((edges & agreed).sum()), float(edges.sum()), kitchen_rosenfeld(edges, directions)[0]) for edges in maps
    ]
    shown = maps if example.position == 0 else []
    return counts, [
        Overlay.of(example.name, edges & agreed, edges & ~agreed, np.zeros_like(edges), image) for edges in shown
    ]
