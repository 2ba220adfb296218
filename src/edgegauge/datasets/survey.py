"""A first look through a set of edge maps, for what no single map can tell."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import partial

import cv2
import numpy as np

from edgegauge.core.arrays import Array, holds_only_0_and_1
from edgegauge.core.errors import InputError
from edgegauge.core.memory import memory_budget
from edgegauge.core.parallel import map_in_order
from edgegauge.datasets.dataset import Dataset
from edgegauge.datasets.example import Reader, bytes_for
from edgegauge.datasets.whole_folder import ignored_in
from edgegauge.io.decoded import DecodedMaps
from edgegauge.io.maps import MapReader, Segmentations, bright_share, refuse_negative
from edgegauge.io.pairing import Row
from edgegauge.io.sources import path_of
from edgegauge.ops.quantiles import StrengthSample

# Uniform noise is half bright, and an inverted edge map far more.
_INVERTED_SHARE = 0.6
# Under this, maps are plainly bright on dark, and --invert was meant for another folder.
_UPRIGHT_SHARE = 0.4
_MOST_KEPT_BYTES = 2e9
# Suppressed maps measure under 0.01, and raw gradients or network outputs over 0.2.
_THICK = 0.05


@dataclass(frozen=True)
class Vote:
    """A mean over the maps that have a say."""

    total: float = 0.0
    voters: int = 0

    @classmethod
    def of(cls, value: float | None) -> "Vote":
        """One map's vote; None abstains."""
        return cls() if value is None else cls(value, 1)

    def __add__(self, other: "Vote") -> "Vote":
        return Vote(self.total + other.total, self.voters + other.voters)

    def exceeds(self, limit: float) -> bool:
        """Whether the mean is over the limit."""
        return self.total > limit * self.voters


@dataclass(frozen=True)
class Survey:
    """Facts about some maps. Surveys add."""

    sample: StrengthSample = field(default_factory=StrengthSample.empty)
    lowest: float = 0.0
    highest: float = 0.0
    #: The map that strays farthest from [0, 1].
    extreme: str = ""
    thickness: Vote = Vote()
    brightness: Vote = Vote()
    #: How many integer files there are, and how many of them hold only 0 and 1.
    integer_files: int = 0
    binary_files: int = 0
    #: The number of label maps in each `segs` file, with 0 for a strength map.
    layers: frozenset[int] = frozenset()
    #: Whether the maps were flipped from dark on white.
    inverted: bool = False

    @classmethod
    def of(cls, strength: Array, label: str, sampled: bool = True, ignored: Array | None = None) -> "Survey":
        """What one strength map tells, outside the pixels that are ignored."""
        strength = strength if ignored is None else np.where(ignored, strength.dtype.type(0), strength)
        sample = StrengthSample.of(strength) if sampled else StrengthSample.empty()
        low, high = float(strength.min()), float(strength.max())
        return cls(sample, low, high, label, Vote.of(_thickness(strength, low, high)), layers=frozenset({0}))

    def __add__(self, other: "Survey") -> "Survey":
        return Survey(
            self.sample + other.sample if len(other.sample.values) else self.sample,
            min(self.lowest, other.lowest),
            max(self.highest, other.highest),
            max(self, other, key=lambda survey: max(-survey.lowest, survey.highest - 1)).extreme,
            self.thickness + other.thickness,
            self.brightness + other.brightness,
            self.integer_files + other.integer_files,
            self.binary_files + other.binary_files,
            self.layers | other.layers,
            self.inverted or other.inverted,
        )

    @property
    def thick(self) -> bool:
        """Whether the maps have not been through non-maximum suppression."""
        return self.thickness.exceeds(_THICK)


def _thickness(strength: Array, low: float, high: float) -> float | None:
    """The share of the strength that survives a 3x3 minimum. Flat and two-valued maps have no say."""
    if not ((strength > low) & (strength < high)).any():
        return None
    floor = low * strength.size
    eroded = cv2.erode(strength, np.ones((3, 3), np.uint8), borderType=cv2.BORDER_CONSTANT, borderValue=low)
    return (cv2.sumElems(eroded)[0] - floor) / max(cv2.sumElems(strength)[0] - floor, 1e-300)


def survey_maps(
    dataset: Dataset, invert: bool | None, *, segmentations: bool = False, sampled: bool = True, signed: bool = False
) -> tuple[Dataset, list[Survey]]:
    """Look through each set of maps. Returns the data set that reads them rightly, and their surveys.

    With `invert`, each set that is dark on white is flipped. Negative strengths are refused unless `signed`.
    """
    readers, surveys = list(dataset.readers), []
    # A temporary folder may be held in memory.
    decoded = DecodedMaps(min(memory_budget() / 4, _MOST_KEPT_BYTES) if any(dataset.paths()) else 0)
    for column in dataset.map_columns:
        reader = MapReader(segmentations=segmentations, decoded=decoded)
        readers[column], survey = _survey_column(dataset, column, reader, invert, sampled)
        if not signed:
            refuse_negative(survey.lowest, survey.highest, dataset.describe(column))
        surveys.append(survey)
    settings = {**dataset.settings, "invert": any(survey.inverted for survey in surveys)}
    return replace(dataset, readers=readers, settings=settings), surveys


def _survey_column(
    dataset: Dataset, column: int, reader: MapReader, invert: bool | None, sampled: bool
) -> tuple[MapReader, Survey]:
    """Survey the maps as they are stored, and again if they prove to be binary or dark on white."""
    survey = _survey_with(reader, sampled and not invert, dataset, column)
    if invert is None and survey.brightness.exceeds(_INVERTED_SHARE):
        raise InputError(
            f"{dataset.describe(column)}: the edges look dark on white. "
            "Pass --invert to flip them, or --no-invert to score them as they are."
        )
    flip = bool(invert) and (survey.brightness.exceeds(_UPRIGHT_SHARE) or _is_blank_paper(survey))
    if invert and not flip:
        dataset.general_notes.append(f"{dataset.describe(column)}: the edges are bright on dark, so are not flipped.")
    binary = survey.binary_files == survey.integer_files > 0
    if invert or binary:
        reader = replace(reader, invert=flip, files_are_binary=binary)
        survey = _survey_with(reader, sampled, dataset, column)
    return reader, replace(survey, inverted=flip)


def _is_blank_paper(survey: Survey) -> bool:
    return not survey.brightness.voters and survey.highest > 0


def _survey_with(reader: MapReader, sampled: bool, dataset: Dataset, column: int) -> Survey:
    task = partial(_look, reader, sampled, dataset.readers, column)
    try:
        return sum(map_in_order(task, dataset.rows, dataset.executor, "Reading maps", bytes_for), Survey())
    except InputError:
        # The other sets of maps may be the other way up.
        plain = replace(reader, invert=False)
        readers = [plain if isinstance(other, MapReader) else other for other in dataset.readers]
        replace(dataset, readers=[*readers[:column], reader, *readers[column + 1 :]]).check()
        raise


def _look(reader: MapReader, sampled: bool, readers: Sequence[Reader], column: int, row: Row) -> Survey:
    source = row[column]
    stored = reader.stored(source, [])
    strength = reader.convert(stored, source)
    if isinstance(strength, Segmentations):
        return Survey(layers=frozenset({len(strength.boundaries)}))
    assert not isinstance(stored, Segmentations)
    ignored = ignored_in(readers, row)
    if ignored is not None and (ignored.shape != stored.shape or ignored.all()):
        ignored = None
    brightness = Vote.of(bright_share(stored if ignored is None else stored[~ignored]))
    survey = replace(Survey.of(strength, source.label, sampled, ignored), brightness=brightness)
    if path_of(source.content) is None:
        return survey
    return replace(survey, integer_files=int(stored.dtype.kind != "f"), binary_files=int(holds_only_0_and_1(stored)))
