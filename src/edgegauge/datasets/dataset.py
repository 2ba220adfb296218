"""Paired inputs and truths, read one image at a time on an executor."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import Executor
from dataclasses import dataclass, field, replace
from functools import partial
from pathlib import Path
from typing import Any, Literal, TypedDict, TypeVar, Unpack

from edgegauge.core.arrays import Array
from edgegauge.core.errors import InputError, refuse_all
from edgegauge.core.notes import announce
from edgegauge.core.parallel import map_in_order
from edgegauge.io.maps import MapReader, read_image
from edgegauge.io.sources import Listing, Source, list_annotated, list_sources, list_truths, name_some, pair
from edgegauge.io.truths import TruthReader

Outcome = TypeVar("Outcome")
Reader = Callable[[Source, list[str]], Any]
Row = tuple[Source, ...]
_BYTES_PER_PIXEL = 200


class Reading(TypedDict, total=False):
    """The options, common to the verbs, that say how files are paired and truth is read."""

    truth_kind: Literal["auto", "edges", "regions"]
    truth_threshold: float | None
    subset: bool


@dataclass(frozen=True)
class Example:
    """One image's inputs and truth, read and of one size."""

    position: int
    name: str
    label: str
    #: None where the data set has only maps.
    optional_image: Array | None
    #: One edge map from each set of them.
    maps: list[Any]
    #: One boolean map for each annotator, with no ignored pixel in it; empty where the data set has no truth.
    truths: list[Array]
    #: The pixels that count for nothing, or None if all count.
    ignored: Array | None = None

    @property
    def image(self) -> Array:
        """The photograph."""
        assert self.optional_image is not None
        return self.optional_image

    @property
    def edges(self) -> Array:
        """The edge map, where there is just one set of them."""
        return self.maps[0]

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
    #: The reading options that a result records.
    settings: dict[str, Any] = field(default_factory=dict)
    _noted: dict[str, dict[str, None]] = field(default_factory=lambda: defaultdict(dict))

    @classmethod
    def of_images(
        cls,
        images: Any,
        truth: Any = None,
        *,
        maps: Sequence[Any] = (),
        executor: Executor | None = None,
        **reading: Unpack[Reading],
    ) -> "Dataset":
        """Photographs, with their truth and any sets of edge maps."""
        listings = [list_sources(images, "image"), *(list_sources(edges, "edge map") for edges in maps)]
        return cls._paired(listings, truth, executor, reading)

    @classmethod
    def of_maps(
        cls,
        maps: Sequence[Any],
        truth: Any = None,
        *,
        images: Any = None,
        executor: Executor | None = None,
        **reading: Unpack[Reading],
    ) -> "Dataset":
        """Sets of edge maps, with their truth and photographs if those are given."""
        listings = [list_sources(edges, "edge map") for edges in maps]
        return cls._paired(
            [*listings, *([] if images is None else [list_sources(images, "image")])], truth, executor, reading
        )

    @classmethod
    def of_truths(cls, truth: Any, *, executor: Executor | None = None, **reading: Unpack[Reading]) -> "Dataset":
        """Truths alone."""
        return cls._paired([list_annotated(truth)], None, executor, reading)

    @classmethod
    def _paired(cls, listings: list[Listing], truth: Any, executor: Executor | None, reading: Reading) -> "Dataset":
        if unknown := reading.keys() - Reading.__annotations__.keys():
            raise TypeError(f"got an unexpected keyword argument {min(unknown)!r}")
        if truth is not None:
            listings = [*listings, list_truths(truth, listings[0])]
        truth_reader = TruthReader(reading.get("truth_kind", "auto"), reading.get("truth_threshold"))
        by_role: dict[str, Reader] = {"image": read_image, "edge map": MapReader(), "truth": truth_reader}
        readers = [by_role[listing.role] for listing in listings]
        rows, skipped = pair(listings, reading.get("subset", False))
        notes = [note for listing in listings for note in listing.notes]
        if skipped:
            notes.append(f"This is a subset of {len(rows)} images. Left out: {name_some(skipped, 5)}.")
        return cls(rows, readers, executor, skipped, notes, {"truth_kind": truth_reader.kind})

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

    @property
    def map_columns(self) -> list[int]:
        """The columns that hold edge maps."""
        return [column for column, reader in enumerate(self.readers) if isinstance(reader, MapReader)]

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
    image = next((value for reader, value in zip(readers, values) if reader is read_image), None)
    maps = [value for reader, value in zip(readers, values) if isinstance(reader, MapReader)]
    return Example(position, row[0].name, row[0].label, image, maps, truths)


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
