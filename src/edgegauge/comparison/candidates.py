"""The detectors and ready-made maps that take part in a comparison."""

from collections.abc import Mapping, Sequence
from concurrent.futures import Executor
from dataclasses import dataclass
from functools import partial
from typing import Any

from edgegauge import resolve
from edgegauge.core.arrays import Array
from edgegauge.core.errors import InputError
from edgegauge.datasets.dataset import Dataset, Example, Reading
from edgegauge.datasets.survey import Survey, survey_maps
from edgegauge.detectors.detector import Detector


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

    def strength(self, example: Example) -> Array:
        """Its map of one image."""
        if self.stand_ins:
            stand_in, factor = self.stand_ins[example.position % len(self.stand_ins)]
            return stand_in.strength(example) * factor
        if self.detector is None:
            return example.maps[self.column]
        return self.detector.run(example.image, example.label)


def enter(
    images: Any,
    truth: Any,
    detectors: Any,
    maps: Mapping[str, Any] | None,
    invert: bool | None,
    reading: Reading,
    executor: Executor | None,
) -> tuple[Dataset, list[Candidate]]:
    """Pair the files, check the maps, and list the candidates."""
    maps = maps or {}
    chosen = resolve.detectors(resolve.built_in_names() if detectors is None else detectors)
    candidates = [Candidate(detector.name, detector) for detector in chosen]
    candidates += [Candidate(name, column=column) for column, name in enumerate(maps)]
    if clashes := set(maps) & {detector.name for detector in chosen}:
        raise InputError(f"{', '.join(sorted(clashes))}: is the name of a detector too. Give the maps another name.")
    if not candidates:
        raise InputError("there are no detectors to compare")
    dataset = Dataset.of_images(images, truth, maps=list(maps.values()), executor=executor, **reading)
    return survey_maps(dataset, invert, sampled=False)[0], candidates


def survey_candidates(dataset: Dataset, candidates: Sequence[Candidate]) -> list[Survey]:
    """What each candidate's strengths are like over all the images."""
    surveys = [Survey()] * len(candidates)
    for found in dataset.map(partial(_survey, candidates), "Placing thresholds"):
        surveys = [total + one for total, one in zip(surveys, found)]
    return surveys


def _survey(candidates: Sequence[Candidate], example: Example) -> list[Survey]:
    return [Survey.of(candidate.strength(example), example.label) for candidate in candidates]
