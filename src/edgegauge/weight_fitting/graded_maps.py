"""Reading and scoring the edge maps that a table of grades names."""

from collections.abc import Callable, Sequence
from concurrent.futures import Executor
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path

import numpy as np

from edgegauge.core.arrays import Array
from edgegauge.core.errors import InputError
from edgegauge.datasets.dataset import Dataset, Outcome
from edgegauge.datasets.example import Example, MaskReader, Reader
from edgegauge.datasets.survey import survey_maps
from edgegauge.io.maps import ImageReader, MapReader
from edgegauge.io.sources import Source
from edgegauge.io.truths import TruthReader
from edgegauge.ops.levels import distinct_strengths
from edgegauge.quality.coherence import gradient_directions
from edgegauge.quality.settings import ScoreSettings
from edgegauge.quality.sweep import sweep_map
from edgegauge.quality.truth import PreparedTruth
from edgegauge.weight_fitting.csv_tables import Row
from edgegauge.weight_fitting.threshold_options import ThresholdOptions, threshold_options


@dataclass
class GradedMaps:
    """How to find, read and score them."""

    #: The table's folder, which its paths start from.
    folder: Path
    settings: ScoreSettings
    truth_reader: TruthReader
    invert: bool | None
    executor: Executor | None
    #: The files that were read, and what reading them turned up.
    paths: list[Path] = field(default_factory=list)
    notes: tuple[str, ...] = ()

    def terms(self, rows: Sequence[Row]) -> list[Array]:
        """Each row's six guarded terms."""
        thresholds = [row.number("threshold", 0) if row.cells.get("threshold") else None for row in rows]
        return self._each_map(rows, partial(_terms, self.settings, thresholds))

    def options_round(self, rows: Sequence[Row], thresholds: Sequence[float]) -> list[ThresholdOptions]:
        """For each row, its threshold among the others that might have been chosen."""
        return self._each_map(rows, partial(_options, self.settings, thresholds))

    def _each_map(self, rows: Sequence[Row], work: Callable[[Example], Outcome]) -> list[Outcome]:
        readers: dict[str, Reader] = {"edges": MapReader()}
        if all(row.cells.get("image") for row in rows):
            readers["image"] = ImageReader()
        if any(row.cells.get("ignore") for row in rows):
            readers["ignore"] = MaskReader(False)
        readers["truth"] = self.truth_reader
        sources = [tuple(self._source(row, column) for column in readers) for row in rows]
        dataset, _ = survey_maps(Dataset(sources, list(readers.values()), self.executor), self.invert, sampled=False)
        outcomes = list(dataset.map(work, "Scoring"))
        self.paths, self.notes = list(dataset.paths()), dataset.notes()
        return outcomes

    def _source(self, row: Row, column: str) -> Source:
        path = self.folder / row.cells[column].replace("\\", "/")
        if not path.is_file():
            raise InputError(f"{row.where}: {column} names no file: {path}")
        return Source(path.stem, str(path), path.absolute())


def _drawn(settings: ScoreSettings, example: Example) -> list[PreparedTruth]:
    drawn = [truth for truth in settings.prepare(example.truths) if truth]
    if not drawn:
        raise InputError(f"{example.label}: its truth is empty, so it has no indices to weigh. Remove its row.")
    return drawn


def _terms(settings: ScoreSettings, thresholds: Sequence[float | None], example: Example) -> Array:
    strength, threshold = example.edges, thresholds[example.position]
    if not threshold:
        if len(levels := distinct_strengths(strength)) > 1:
            raise InputError(f"{example.label}: is not binary. Add a column called threshold, to say what was graded.")
        threshold = float(levels[0]) if len(levels) else 1.0
    return sweep_map(strength, _drawn(settings, example), np.array([threshold]), settings, example.ignored).terms[:, 0]


def _options(settings: ScoreSettings, thresholds: Sequence[float], example: Example) -> ThresholdOptions:
    strength, threshold = example.edges, thresholds[example.position]
    if threshold > strength.max():
        raise InputError(
            f"{example.label}: reaches only {strength.max():g}, below its user_threshold. 8-bit maps run from 0 to 1."
        )
    directions = None if example.optional_image is None else gradient_directions(example.image)
    return threshold_options(strength, _drawn(settings, example), directions, settings, example.ignored, threshold)
