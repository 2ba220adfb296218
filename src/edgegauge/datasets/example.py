"""One row of sources, read: its image, maps, truth and ignored pixels."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import reduce
from typing import Any

import numpy as np

from edgegauge.core.arrays import Array
from edgegauge.core.errors import InputError, refuse_all
from edgegauge.io.drawings import solid_pixels
from edgegauge.io.maps import ImageReader, MapReader
from edgegauge.io.pairing import Row
from edgegauge.io.sources import Source
from edgegauge.io.truths import Marked, TruthReader, read_mask
from edgegauge.ops.thinning import has_solid_block, thin

Reader = Callable[[Source, list[str]], Any]
_BYTES_PER_PIXEL = 200
# Below this, a truth that thinning halves is a dot or two, and no stroke.
_FEWEST_STROKE_PIXELS = 24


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
    #: What a caller's own reader made of the truth.
    annotation: Any = None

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


@dataclass(frozen=True)
class MaskReader:
    """Reads a mask as the pixels to ignore."""

    white_is_kept: bool

    def __call__(self, source: Source, notes: list[str]) -> Array:
        """Read one mask."""
        white = read_mask(source, notes)
        return ~white if self.white_is_kept else white


@dataclass(frozen=True)
class OwnReader:
    """A caller's reader of its own kind of map or truth."""

    read: Reader
    of_truth: bool

    def __call__(self, source: Source, notes: list[str]) -> Any:
        """Read one source."""
        return self.read(source, notes)


def reads_truth(reader: Reader) -> bool:
    """Whether this is the reader of a truth's column."""
    return isinstance(reader, TruthReader) or (isinstance(reader, OwnReader) and reader.of_truth)


def bytes_for(row: Row) -> int:
    """Roughly the most memory that any job on one row takes."""
    return _BYTES_PER_PIXEL * max(source.likely_pixels() for source in row)


def read_row(readers: Sequence[Reader], thinned: bool, position: int, row: Row, notes: list[str]) -> Example:
    """Read one row, and refuse it if its sizes differ. Ignored pixels leave the truth after it is thinned."""
    image, annotation, maps, truths, masks = None, None, [], [], []
    for reader, source, value in zip(readers, row, _read_each(readers, row, notes)):
        if isinstance(reader, ImageReader):
            image = value
        elif isinstance(reader, MaskReader):
            masks.append(value)
        elif isinstance(reader, TruthReader):
            truths = [_as_lines(marked, thinned, reader.kind, source.label) for marked in value]
            masks += [marked.ignored for marked in value if marked.ignored is not None]
        elif reads_truth(reader):
            annotation = value
        else:
            assert isinstance(reader, MapReader | OwnReader)
            maps.append(value)
    masks = [mask for mask in masks if mask.any()]
    ignored = np.ascontiguousarray(reduce(np.logical_or, masks)) if masks else None
    truths = truths if ignored is None else [truth & ~ignored for truth in truths]
    return Example(position, row[0].name, row[0].label, image, maps, truths, ignored, annotation)


def _read_each(readers: Sequence[Reader], row: Row, notes: list[str]) -> list[Any]:
    values, problems = [], []
    for reader, source in zip(readers, row):
        try:
            values.append(reader(source, notes))
        except InputError as error:
            problems.append(error.for_command_line)
    refuse_all(problems)
    sizes = [
        (source.label, size) for reader, source, value in zip(readers, row, values) if (size := _size(reader, value))
    ]
    refuse_all(size_mismatch(label, size, *sizes[-1]) for label, size in sizes if size != sizes[-1][1])
    return values


def _size(reader: Reader, value: Any) -> tuple[int, ...]:
    first = value[0] if isinstance(value, list) and value else value
    shape = getattr(first.edges if isinstance(first, Marked) else first, "shape", ())
    return shape[:2] if len(shape) == 2 or isinstance(reader, ImageReader) else ()


def _as_lines(marked: Marked, thinned: bool, kind: str, label: str) -> Array:
    """Outlines and strokes are always thinned. Edges are thinned if asked, and are otherwise left as drawn."""
    edges = marked.edges
    if marked.to_thin or (thinned and has_solid_block(edges)):
        return thin(edges)
    if kind == "auto" and not thinned and _halved_by_thinning(edges):
        raise InputError(
            f"{label}: the truth is strokes several pixels wide, most of which no thin edge could match. Pass "
            "--truth-kind lines to take their centre lines, or --truth-kind edges to score them as they are."
        )
    return edges


def _halved_by_thinning(edges: Array) -> bool:
    drawn = np.count_nonzero(edges)
    # Counting solid blocks first spares thin truth, which has next to none, from being thinned.
    may_be = drawn >= _FEWEST_STROKE_PIXELS and solid_pixels(edges, 2) * 10 > drawn
    return bool(may_be and np.count_nonzero(thin(edges)) * 2 <= drawn)


def size_mismatch(label: str, size: tuple[int, ...], other: str, other_size: tuple[int, ...]) -> str:
    """The message for two maps of different size."""
    hint = "One is the other transposed or rotated." if size == other_size[::-1] else "Nothing is ever resized."
    return (
        f"{label} is {size[1]} x {size[0]} but {other} is {other_size[1]} x {other_size[0]}. "
        f"{hint} Save both at one size."
    )
