"""Paired inputs and truths, read one image at a time on an executor."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import Executor
from dataclasses import dataclass, field, replace
from functools import partial
from pathlib import Path
from typing import Any, TypeVar

from edgegauge.core.arrays import Array
from edgegauge.core.errors import InputError, refuse_all
from edgegauge.core.notes import announce
from edgegauge.core.parallel import map_in_order
from edgegauge.io.maps import read_image
from edgegauge.io.sources import Listing, Source, list_sources, list_truths, name_some, pair
from edgegauge.io.truths import TruthReader

Outcome = TypeVar("Outcome")
Reader = Callable[[Source, list[str]], Any]
Row = tuple[Source, ...]
_BYTES_PER_PIXEL = 200


@dataclass(frozen=True)
class Example:
    """One image's inputs and truth, read and of one size."""

    position: int
    name: str
    label: str
    #: The image or edge maps, in the order of the data set's listings.
    inputs: list[Any]
    #: One boolean map for each annotator; empty where the data set has no truth.
    truths: list[Array]

    @property
    def middle_truth(self) -> Array:
        """The truth of the annotator who drew the middle amount, for where only one can be shown."""
        return sorted(self.truths, key=lambda truth: truth.sum())[len(self.truths) // 2]


@dataclass
class Dataset:
    """Rows of sources, with one reader for each column. A truth, if any, is the last column."""

    rows: list[Row]
    readers: list[Reader]
    executor: Executor | None
    #: Names that `subset` left out for want of a partner.
    skipped: list[str] = field(default_factory=list)
    general_notes: list[str] = field(default_factory=list)
    _noted: dict[str, dict[str, None]] = field(default_factory=lambda: defaultdict(dict))

    @classmethod
    def paired(
        cls,
        listings: Sequence[Listing],
        readers: Sequence[Reader],
        truth: Any,
        truth_reader: TruthReader,
        subset: bool,
        executor: Executor | None,
    ) -> "Dataset":
        """Pair the listings with each other and with `truth`, unless that is None."""
        if truth is not None:
            listings, readers = [*listings, list_truths(truth, listings[0])], [*readers, truth_reader]
        rows, skipped = pair(listings, subset)
        notes = [note for listing in listings for note in listing.notes]
        if skipped:
            notes.append(f"This is a subset of {len(rows)} images. Left out: {name_some(skipped, 5)}.")
        return cls(rows, list(readers), executor, skipped, notes)

    @classmethod
    def of_images(
        cls,
        images: Any,
        truth: Any = None,
        truth_reader: TruthReader | None = None,
        subset: bool = False,
        executor: Executor | None = None,
    ) -> "Dataset":
        """Photographs, with their truth if it is given."""
        listing = list_sources(images, "image")
        return cls.paired([listing], [read_image], truth, truth_reader or TruthReader(), subset, executor)

    def require_held_out(self) -> None:
        """Refuse a data set from which no image with truth can be held out."""
        if len(self) < 2 or not isinstance(self.readers[-1], TruthReader):
            raise InputError(
                "figures are held out by image, so at least two images with truth are needed; five are enough"
            )

    def part(self, positions: Iterable[int]) -> "Dataset":
        """Some of the rows. What reading them turns up is noted here too."""
        return replace(self, rows=[self.rows[position] for position in positions])

    def __len__(self) -> int:
        return len(self.rows)

    @property
    def names(self) -> list[str]:
        """The name of each image."""
        return [row[0].name for row in self.rows]

    def describe(self, column: int) -> str:
        """What to call one column in a message."""
        return name_some([row[column].label for row in self.rows], 1)

    def paths(self) -> Iterator[Path]:
        """Every input file."""
        return (path for row in self.rows for source in row for path in source.paths())

    def map(
        self, work: Callable[[Example], Outcome], label: str, positions: Sequence[int] | None = None
    ) -> Iterator[Outcome]:
        """Read each row and do `work` on it. One bad file brings a list of all the bad files."""
        chosen = [(position, self.rows[position]) for position in positions or range(len(self))]
        task = partial(_read_and_work, self.readers, work)
        outcomes = map_in_order(task, chosen, self.executor, label, lambda numbered: bytes_for(numbered[1]))
        try:
            for (_, row), (outcome, notes) in zip(chosen, outcomes, strict=True):
                for note in notes:
                    self._noted[note][row[0].name] = None
                yield outcome
        except InputError:
            self.check()
            raise

    def check(self) -> None:
        """Read everything once, and refuse with every problem found."""
        found = map_in_order(partial(_problems, self.readers), self.rows, self.executor, "Checking files", bytes_for)
        refuse_all(problem for problems in found for problem in problems)

    def notes(self) -> tuple[str, ...]:
        """Announce what reading has turned up."""
        about_files = [f"{name_some(list(names), 3)}: {note}" for note, names in self._noted.items()]
        return announce([*self.general_notes, *about_files])


def bytes_for(row: Row) -> int:
    """Roughly the most memory that any job on one row takes."""
    return _BYTES_PER_PIXEL * max(source.likely_pixels() for source in row)


def read_row(readers: Sequence[Reader], position: int, row: Row, notes: list[str]) -> Example:
    """Read one row, and refuse it if its sizes differ."""
    values, problems = [], []
    for reader, source in zip(readers, row):
        try:
            values.append(reader(source, notes))
        except InputError as error:
            problems.append(str(error))
    refuse_all(problems)
    sizes = [(value[0] if isinstance(value, list) else value).shape[:2] for value in values]
    refuse_all(
        size_mismatch(source.label, size, row[-1].label, sizes[-1])
        for source, size in zip(row, sizes)
        if size != sizes[-1]
    )
    truths = values.pop() if isinstance(readers[-1], TruthReader) else []
    return Example(position, row[0].name, row[0].label, values, truths)


def size_mismatch(label: str, size: tuple[int, ...], other: str, other_size: tuple[int, ...]) -> str:
    """The message for two maps of different size."""
    hint = "One is the other transposed or rotated." if size == other_size[::-1] else "Nothing is ever resized."
    return (
        f"{label} is {size[1]} x {size[0]} but {other} is {other_size[1]} x {other_size[0]}. "
        f"{hint} Save both at one size."
    )


def _read_and_work(
    readers: Sequence[Reader], work: Callable[[Example], Outcome], numbered: tuple[int, Row]
) -> tuple[Outcome, list[str]]:
    notes: list[str] = []
    return work(read_row(readers, *numbered, notes)), notes


def _problems(readers: Sequence[Reader], row: Row) -> list[str]:
    try:
        read_row(readers, 0, row, [])
    except InputError as error:
        return str(error).splitlines()
    return []
