"""The detectors and ready-made maps that take part in a comparison."""

import time
from collections.abc import Hashable, Iterator, Mapping, Sequence
from concurrent.futures import Executor
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

import numpy as np

from edgegauge import resolve
from edgegauge.core.arrays import Array
from edgegauge.core.errors import InputError
from edgegauge.datasets.dataset import Dataset, Example
from edgegauge.datasets.reading import Reading
from edgegauge.datasets.survey import Survey, survey_maps
from edgegauge.detectors.detector import Detector, Shared
from edgegauge.io.maps import refuse_negative


@dataclass(frozen=True)
class Candidate:
    """A detector to run, or a column of maps that the user made."""

    name: str
    detector: Detector | None = None
    column: int = 0
    #: After tuning: the threshold to score at; and for each fold of the images, what stands in for this candidate
    #: there, with the factor that brings its own threshold to that one.
    fixed_threshold: float | None = None
    stand_ins: tuple[tuple["Candidate", float], ...] = ()

    @property
    def binary(self) -> bool:
        """Whether its detector brings its own threshold, which leaves none to choose."""
        return self.detector is not None and self.detector.threshold is not None

    def strength(self, example: Example, shared: Shared | None = None) -> Array:
        """Its map of one image."""
        if self.stand_ins:
            stand_in, factor = self.stand_ins[example.position % len(self.stand_ins)]
            return stand_in.strength(example, shared) * factor
        if self.detector is None:
            return example.maps[self.column]
        return self.detector.run(example.image, example.label, shared)

    def applied(self, threshold: float, nms: bool) -> Detector | None:
        """Its detector, set to give binary maps; None for ready-made ones."""
        if self.detector is None or self.binary:
            return self.detector
        return replace(self.detector, threshold=threshold, nms=nms or self.detector.nms)


def strengths_of(candidates: Sequence[Candidate], example: Example) -> Iterator[Array]:
    """Each candidate's map of one image. Neighbours that use one network share a run of it."""
    shared: Shared = {}
    return (candidate.strength(example, shared) for candidate in candidates)


def timed_strengths(candidates: Sequence[Candidate], example: Example) -> Iterator[tuple[Array, float]]:
    """As `strengths_of`, each with the seconds that it would take by itself."""
    shared: Shared = {}
    shared_seconds: dict[Hashable, float] = {}
    for candidate in candidates:
        detector, spent = candidate.detector, 0.0
        if detector and detector.unsuppressed and (detector.suppress or detector.closed) and not candidate.stand_ins:
            started = time.perf_counter()
            detector.unsuppressed_strength(example.image, example.label, shared)
            spent = shared_seconds.setdefault(next(iter(shared)), time.perf_counter() - started)
        started = time.perf_counter()
        strength = candidate.strength(example, shared)
        yield strength, spent + time.perf_counter() - started


def open_candidates(
    images: Any,
    truth: Any,
    detectors: Any,
    maps: Mapping[str, Any] | None,
    invert: bool | None,
    trust: bool,
    reading: Reading,
    executor: Executor | None,
) -> tuple[Dataset, list[Candidate]]:
    """Pair the files, check the maps, and list the candidates."""
    maps = maps or {}
    chosen = resolve.detectors(resolve.built_in_names() if detectors is None else detectors, trust=trust)
    candidates = [Candidate(detector.name, detector) for detector in chosen]
    candidates += [Candidate(name, column=column) for column, name in enumerate(maps)]
    if clashes := set(maps) & {detector.name for detector in chosen}:
        raise InputError(f"{', '.join(sorted(clashes))}: is the name of a detector too. Give the maps another name.")
    if not candidates:
        raise InputError("there are no detectors to compare")
    dataset = Dataset.of_images(images, truth, maps=list(maps.values()), executor=executor, **reading)
    return survey_maps(dataset, invert, sampled=False)[0], candidates


def survey_candidates(dataset: Dataset, candidates: Sequence[Candidate], most_images: int) -> list[Survey]:
    """What each candidate's strengths are like, on an even spread of the images. Binary ones are not run."""
    spread = np.unique(np.linspace(0, len(dataset) - 1, most_images).round().astype(int)).tolist()
    surveys = [Survey()] * len(candidates)
    # A candidate that marks nothing in those images is tried on the rest.
    for positions in (spread, sorted(set(range(len(dataset))) - set(spread))):
        waiting = [slot for slot, survey in enumerate(surveys) if not (survey.highest or candidates[slot].binary)]
        if waiting and positions:
            task = partial(_survey, [candidates[slot] for slot in waiting])
            for found in dataset.map(task, "Placing thresholds", positions):
                for slot, survey in zip(waiting, found):
                    surveys[slot] += survey
    for candidate, survey in zip(candidates, surveys):
        refuse_negative(survey.lowest, survey.highest, f"detector {candidate.name}")
    return surveys


def _survey(candidates: Sequence[Candidate], example: Example) -> list[Survey]:
    return [
        Survey.of(strength, example.label, ignored=example.ignored) for strength in strengths_of(candidates, example)
    ]
