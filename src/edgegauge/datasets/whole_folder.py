"""What only a whole folder of images or truths can tell: their scale, and whether anything is drawn."""

from collections.abc import Sequence
from concurrent.futures import Executor
from contextlib import suppress
from dataclasses import replace
from functools import partial

from edgegauge.core.arrays import Array, as_array, white_level
from edgegauge.core.errors import InputError
from edgegauge.core.parallel import map_in_order
from edgegauge.datasets.example import MaskReader, Reader, bytes_for, read_row
from edgegauge.io.decode import ARRAY_SUFFIXES, TIFF_SUFFIXES
from edgegauge.io.maps import ImageReader
from edgegauge.io.pairing import Row
from edgegauge.io.sources import Source, load, name_some
from edgegauge.io.truths import TruthReader

_IMAGES_SAMPLED = 8


def settled(reader: Reader, sources: Sequence[Source], executor: Executor | None) -> Reader:
    """The reader of one column, told what it needs to know of all its sources.

    Files that cannot be read are passed over here, to be reported all together when the work reaches them.
    """
    if isinstance(reader, ImageReader) and len(sources) > 1:
        return ImageReader(_white_of_all(sources, executor))
    if not isinstance(reader, TruthReader):
        return reader
    if reader.threshold is not None:
        greatest = map_in_order(partial(_greatest, reader), sources, executor, "Reading truths", _bytes_for_one)
        reader = replace(reader, greatest=max(greatest))
    if reader.labels or (len(sources) > 1 and reader.kind != "edges"):
        _refuse_if_all_empty(reader, sources)
    return reader


def _bytes_for_one(source: Source) -> int:
    return bytes_for((source,))


def _white_of_all(sources: Sequence[Source], executor: Executor | None) -> float | None:
    """One white for all the images that have no scale of their own, so that a dim one stays dim."""
    any_type = ARRAY_SUFFIXES | TIFF_SUFFIXES
    unsure = [source for source in sources if all(path.suffix.lower() in any_type for path in source.paths())]
    if not unsure or _white(unsure[0]) is None:
        return None
    if all(_white(source) in (None, 1) for source in unsure[:: len(unsure) // _IMAGES_SAMPLED + 1]):
        return 1
    return max(white or 1 for white in map_in_order(_white, unsure, executor, "Reading images", _bytes_for_one))


def _white(source: Source) -> float | None:
    with suppress(ValueError):
        white = white_level(as_array(load(source.content), source.label))
        return white if white is not None and white < float("inf") else None
    return None


def _greatest(reader: TruthReader, source: Source) -> float:
    with suppress(InputError):
        return reader.greatest_in(source)
    return 0.0


def _refuse_if_all_empty(reader: TruthReader, sources: Sequence[Source]) -> None:
    try:
        if any(marked.edges.any() for source in sources for marked in reader(source, [])):
            return
    except InputError:
        return
    which = name_some([source.label for source in sources], 1)
    if reader.labels:
        raise InputError(f"{which}: nothing in the truth has the label {' or '.join(reader.labels)}.")
    raise InputError(
        f"{which}: every truth is empty or all one value, so there is no edge to find. Check the files; "
        "if these images truly have no edges, pass --truth-kind edges."
    )


def wholly_ignored(readers: Sequence[Reader], rows: Sequence[Row], executor: Executor | None) -> list[bool]:
    """For each row, whether its masks and its truth's value for "ignore" leave no pixel to count."""
    if not any(map(_ignores, readers)):
        return [False] * len(rows)
    return list(map_in_order(partial(_all_ignored, readers), rows, executor, "Reading masks", bytes_for))


def ignored_in(readers: Sequence[Reader], row: Row) -> Array | None:
    """What the options say to ignore in one row, reading no more than it takes; None for a file that is refused."""
    if columns := [column for column, reader in enumerate(readers) if _ignores(reader)]:
        with suppress(InputError):
            return read_row([readers[c] for c in columns], True, 0, tuple(row[c] for c in columns), []).ignored
    return None


def _ignores(reader: Reader) -> bool:
    return isinstance(reader, MaskReader) or (isinstance(reader, TruthReader) and reader.ignore_value is not None)


def _all_ignored(readers: Sequence[Reader], row: Row) -> bool:
    ignored = ignored_in(readers, row)
    return ignored is not None and bool(ignored.all())
