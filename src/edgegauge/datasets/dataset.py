"""Paired inputs and truths, read one image at a time on an executor."""

import re
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import Executor
from dataclasses import dataclass, field, replace
from functools import partial
from pathlib import Path
from typing import Any, TypeVar, Unpack

from edgegauge.core.errors import InputError, refuse_all
from edgegauge.core.formatting import counted
from edgegauge.core.notes import announce
from edgegauge.core.parallel import map_in_order
from edgegauge.datasets.example import (
    Example,
    MaskReader,
    OwnReader,
    Reader,
    bytes_for,
    read_row,
    reads_truth,
    size_mismatch,
)
from edgegauge.datasets.reading import Reading, require_labels, settings_of, truth_reader
from edgegauge.datasets.whole_folder import settled, wholly_ignored
from edgegauge.io.listing import list_sources, list_truths
from edgegauge.io.maps import ImageReader, MapReader
from edgegauge.io.pair_lists import list_pairs
from edgegauge.io.pairing import Row, pair
from edgegauge.io.sources import Listing, Role, Source, is_path, name_some

__all__ = ["Dataset", "Example", "Reading", "size_mismatch"]

Outcome = TypeVar("Outcome")
Column = tuple[Listing, Reader]


@dataclass
class Dataset:
    """Rows of sources, with one reader for each column."""

    rows: list[Row]
    readers: list[Reader]
    executor: Executor | None
    #: Names that were left out: for want of a partner, or because none of their pixels counts.
    skipped: list[str] = field(default_factory=list)
    general_notes: list[str] = field(default_factory=list)
    #: The reading options that a result records.
    settings: dict[str, Any] = field(default_factory=dict)
    #: Whether thick edges are thinned. If not, those that thinning would halve are refused.
    thin: bool = True
    #: What stands for the images in a printed command.
    image_words: tuple[Any, ...] = ("IMAGES",)
    #: The rows from which a folder's scale is judged, and the readers that have been told it, by column.
    _all_rows: list[Row] = field(default_factory=list)
    _settled: dict[int, Reader] = field(default_factory=dict)
    _noted: dict[str, dict[str, None]] = field(default_factory=lambda: defaultdict(dict))

    @classmethod
    def of_images(
        cls,
        images: Any,
        truth: Any = None,
        *,
        maps: Sequence[Any] = (),
        thin: bool = True,
        executor: Executor | None = None,
        **reading: Unpack[Reading],
    ) -> "Dataset":
        """Photographs, with their truth and any sets of edge maps."""
        words: tuple[Any, ...] = (images if is_path(images) else "IMAGES",)
        if (pairs := reading.get("pairs")) is not None:
            words = (*words[: images is not None], "--pairs", pairs) if is_path(pairs) else ("IMAGES",)
            images, truth = _listed(pairs, "image", truth, root=images)
        first = list_sources(_given(images, "images"), "image")
        columns: list[Column] = [(first, ImageReader())]
        columns += [(list_sources(edges, "edge map"), MapReader()) for edges in maps]
        dataset = cls._paired(columns, None if truth is None else list_truths(truth, first), reading, executor)
        return replace(dataset, thin=thin, image_words=words)

    @classmethod
    def of_maps(
        cls,
        maps: Sequence[Any],
        truth: Any = None,
        *,
        images: Any = None,
        thin: bool = True,
        batch: bool = False,
        read_map: Reader | None = None,
        read_truth: Reader | None = None,
        executor: Executor | None = None,
        **reading: Unpack[Reading],
    ) -> "Dataset":
        """Sets of edge maps, with their truth and photographs if those are given.

        A `batch` is part of a larger whole, so nothing is judged from it alone. `read_map` and `read_truth` stand in
        for the usual readers; what they return is in `Example.maps` and `Example.annotation`.
        """
        if (pairs := reading.get("pairs")) is not None:
            listed, truth = _listed(pairs, "edge map", truth, names_only=maps[0] is not None)
            maps = [listed, *maps[1:]] if maps[0] is None else maps
        columns: list[Column] = [
            (
                list_sources(_given(edges, "edge maps"), "edge map"),
                OwnReader(read_map, False) if read_map else MapReader(),
            )
            for edges in maps
        ]
        columns += [] if images is None else [(list_sources(images, "image"), ImageReader())]
        truths = None if truth is None else list_truths(truth, columns[0][0])
        return replace(cls._paired(columns, truths, reading, executor, read_truth, batch), thin=thin)

    @classmethod
    def of_truths(
        cls,
        truth: Any,
        *,
        thin: bool = True,
        read_truth: Reader | None = None,
        executor: Executor | None = None,
        **reading: Unpack[Reading],
    ) -> "Dataset":
        """Truths alone."""
        if (pairs := reading.get("pairs")) is not None:
            truth = _listed(pairs, "image", truth, names_only=True)[1]
        return replace(cls._paired([], list_truths(_given(truth, "truths")), reading, executor, read_truth), thin=thin)

    @classmethod
    def _paired(
        cls,
        inputs: list[Column],
        truths: Listing | None,
        reading: Reading,
        executor: Executor | None,
        read_truth: Reader | None = None,
        batch: bool = False,
    ) -> "Dataset":
        reader = truth_reader(reading)
        given = ((reading.get("ignore"), False), (reading.get("within"), True))
        masks: list[Column] = [(list_sources(m, "mask"), MaskReader(kept)) for m, kept in given if m is not None]
        columns = [*inputs, *masks]
        if truths is not None:
            require_labels(reader, truths)
            columns.insert(
                len(columns) if inputs else 0, (truths, OwnReader(read_truth, True) if read_truth else reader)
            )
        rows, skipped, notes = pair([listing for listing, _ in columns], reading.get("subset", False))
        if skipped:
            notes.append(f"This is a subset of {counted(len(rows), 'image')}. Left out: {name_some(skipped, 5)}.")
        dataset = cls(rows, [reader for _, reader in columns], executor, skipped, notes, settings_of(reading, reader))
        if batch:
            dataset._settled = dict(enumerate(dataset.readers))
        else:
            dataset._leave_out_wholly_ignored()
        return dataset

    def _leave_out_wholly_ignored(self) -> None:
        ignored = wholly_ignored(self.readers, self.rows, self.executor)
        if all(ignored):
            raise InputError("every pixel is ignored. With --ignore, white is left out; with --within, white is kept.")
        if names := [name for name, wholly in zip(self.names, ignored) if wholly]:
            self.rows = [row for row, wholly in zip(self.rows, ignored) if not wholly]
            self.skipped += names
            self.general_notes.append(f"{name_some(names, 3)}: every pixel is ignored, so the image is left out.")

    @property
    def has_truth(self) -> bool:
        """Whether there is a column of truths."""
        return any(map(reads_truth, self.readers))

    def require_truth(self) -> None:
        """Refuse a data set with no truth."""
        if not self.has_truth:
            raise InputError("no truth was given. Give it after the images or maps, or list both in --pairs.")

    def require_held_out(self) -> None:
        """Refuse a data set from which no image with truth can be held out."""
        if len(self) < 2 or not self.has_truth:
            raise InputError(
                "figures are held out by image, so at least two images with truth are needed; five are enough"
            )

    def part(self, positions: Iterable[int]) -> "Dataset":
        """Some of the rows. What reading them turns up is noted here too."""
        rows = [self.rows[position] for position in positions]
        return replace(self, rows=rows, _all_rows=self._all_rows or self.rows)

    def without_truth(self) -> "Dataset":
        """The same images, maps and masks."""
        if not reads_truth(self.readers[-1]):
            return self
        return replace(self, rows=[row[:-1] for row in self.rows], readers=self.readers[:-1])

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

    @property
    def truth_sources(self) -> list[Source]:
        """Each image's truth, not yet read; empty if there is none."""
        return [source for row in self.rows for source, reader in zip(row, self.readers) if reads_truth(reader)]

    def describe(self, column: int) -> str:
        """What to call one column in a message."""
        return name_some([row[column].label for row in self.rows], 1)

    def paths(self) -> Iterator[Path]:
        """Every input file."""
        listed = [Path(pairs)] if (pairs := self.settings.get("pairs")) and Path(pairs).is_file() else []
        return iter(dict.fromkeys([*listed, *(path for row in self.rows for source in row for path in source.paths())]))

    def map(
        self, work: Callable[[Example], Outcome], label: str, positions: Sequence[int] | None = None
    ) -> Iterator[Outcome]:
        """Read each row and do `work` on it. One bad file brings a list of all the bad files."""
        chosen = [(position, self.rows[position]) for position in positions or range(len(self))]
        task = partial(_read_and_work, self._settled_readers(), self.thin, work)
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
        """Read everything once, and refuse with every problem found. One cause in many files is one message."""
        task = partial(_problems, self._settled_readers(), self.thin)
        by_cause: dict[str, dict[str, str]] = defaultdict(dict)
        for row, problems in zip(self.rows, map_in_order(task, self.rows, self.executor, "Checking files", bytes_for)):
            for problem in problems:
                cause, label = _cause(problem, row)
                by_cause[cause].setdefault(label, problem)
        refuse_all(_one_message(problems) for problems in by_cause.values())

    def notes(self) -> tuple[str, ...]:
        """Announce what reading has turned up."""
        about_files = [f"{name_some(list(names), 3)}: {note}" for note, names in self._noted.items()]
        return announce([*self.general_notes, *about_files])

    def _settled_readers(self) -> list[Reader]:
        for column, reader in enumerate(self.readers):
            if column not in self._settled:
                sources = [row[column] for row in self._all_rows or self.rows]
                self._settled[column] = settled(reader, sources, self.executor)
        # A survey of the maps replaces their readers, and has the last word.
        return [own if isinstance(own, MapReader) else self._settled[column] for column, own in enumerate(self.readers)]


def _given(value: Any, what: str) -> Any:
    if value is None:
        raise InputError(f"no {what} were given. Give a file, a folder or a pattern, or a list of files as --pairs.")
    return value


def _listed(
    pairs: Any, role: Role, truth: Any, root: Any = None, names_only: bool = False
) -> tuple[Listing, Listing | None]:
    if truth is not None or not (root is None or (is_path(root) and Path(root).is_dir())):
        raise InputError("--pairs lists the images and their truths, so leave out the other paths.")
    return list_pairs(pairs, role, root, names_only=names_only)


def _read_and_work(
    readers: Sequence[Reader], thin: bool, work: Callable[[Example], Outcome], numbered: tuple[int, Row]
) -> tuple[Outcome, list[str]]:
    notes: list[str] = []
    return work(read_row(readers, thin, *numbered, notes)), notes


def _problems(readers: Sequence[Reader], thin: bool, row: Row) -> list[str]:
    try:
        read_row(readers, thin, 0, row, [])
    except InputError as error:
        return error.for_command_line.splitlines()
    return []


def _cause(problem: str, row: Row) -> tuple[str, str]:
    """A problem less its files and figures, and the first file that it names."""
    labels = {label for source in row for label in (source.label, *map(str, source.paths())) if label in problem}
    first = min(labels, key=lambda label: (problem.index(label), -len(label)), default=row[0].label)
    for label in sorted(labels, key=len, reverse=True):
        problem = problem.replace(label, "")
    return re.sub(r"\d+", "", problem), first


def _one_message(problems: dict[str, str]) -> str:
    first, *others = problems
    also = f" The same goes for {counted(len(others), 'more file')}: {name_some(others, 10)}." if others else ""
    return problems[first] + also
