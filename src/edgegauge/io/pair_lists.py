"""Lists of images with their truths, as text or JSON."""

import csv
import json
import re
import unicodedata
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path, PurePath
from typing import Any, NamedTuple

from edgegauge.core.errors import InputError
from edgegauge.core.files import reading
from edgegauge.io.decode import SUFFIXES
from edgegauge.io.folders import with_pages
from edgegauge.io.listing import names_of
from edgegauge.io.sources import Listing, Role, Source, is_path, name_some

_MAX_BYTES = 64 << 20
_DELIMITERS = "\t;,| "
_FILE_SUFFIXES = SUFFIXES | {".json"}
_FILE_ENDING = re.compile(f"(?:{'|'.join(map(re.escape, sorted(_FILE_SUFFIXES)))})(?![\\w./\\\\])", re.IGNORECASE)
_TRUTH_HEADING = re.compile(r"truth|label|mask|annot|target|(?<![a-z])gt", re.IGNORECASE)


class Entry(NamedTuple):
    """One line of a list: an image and its annotators' files."""

    where: str
    files: list[str]


def list_pairs(pairs: Any, role: Role, root: Any = None, *, names_only: bool = False) -> tuple[Listing, Listing | None]:
    """The first column, in the given role, and the truths if there are any.

    Paths are looked for from `root`, the list's folder and the working folder. With `names_only` the first column
    just names the truths, and its files need not be there.
    """
    entries = _read(Path(pairs)) if is_path(pairs) else _from_rows(pairs, "pairs")
    if not entries:
        raise InputError(
            f"{pairs if is_path(pairs) else 'pairs'}: names no files. Each line is an image and its truth."
        )
    folders = [*([Path(root)] if root else []), *([Path(pairs).parent] if is_path(pairs) else []), Path()]
    with_truth = any(len(entry.files) > 1 for entry in entries)
    if lacking := [entry for entry in entries if len(entry.files) < 1 + with_truth]:
        raise InputError(f"{lacking[0].where}: should name an image and its truth, as the other lines do.")
    truths: dict[Path, dict[Path, None]] = {}
    absent = []
    for entry in entries:
        found = [_find(file, folders) for file in entry.files]
        absent += [(entry.where, file) for file, path in [*zip(entry.files, found)][names_only:] if not path.is_file()]
        truths.setdefault(found[0], {}).update(dict.fromkeys(found[1:]))
    if absent:
        raise InputError(
            f"{absent[0][0]}: no such file: {name_some([file for _, file in absent], 3)}. "
            f"Paths start from {' or '.join(dict.fromkeys(str(folder.absolute()) for folder in folders))}."
        )
    names = names_of(list(truths))
    firsts = with_pages(Source(name, str(path), path.absolute()) for name, path in zip(names, truths))
    listing = Listing(role, firsts, ordered=True)
    if not with_truth:
        return listing, None
    sources = with_pages(_truth_source(name, list(files)) for name, files in zip(names, truths.values()))
    return listing, Listing("truth", sources, ordered=not names_only)


def _truth_source(name: str, files: list[Path]) -> Source:
    return Source(name, str(files[0]), [path.absolute() for path in files] if len(files) > 1 else files[0].absolute())


def _find(file: str, folders: Sequence[Path]) -> Path:
    # macOS spells accents in two code points where other systems use one.
    spellings = dict.fromkeys([file, unicodedata.normalize("NFC", file), unicodedata.normalize("NFD", file)])
    candidates = [folder / Path(name.replace("\\", "/")).expanduser() for folder in folders for name in spellings]
    return next((path for path in candidates if path.is_file()), candidates[0])


def _read(path: Path) -> list[Entry]:
    with reading(path, "list of pairs"):
        if path.stat().st_size > _MAX_BYTES:
            raise InputError(f"{path}: is over the limit of {_MAX_BYTES >> 20} MB for a list of pairs")
        try:
            text = path.read_text(encoding="utf-8-sig")
        except UnicodeDecodeError as error:
            raise InputError(f"{path}: is not UTF-8 text. Save it as UTF-8, or as CSV UTF-8.") from error
        if re.match(r'\s*(\[\s*[\[{"\]]|\{\s*")', text):
            return _from_rows(json.loads(text), str(path))
        return list(_from_text(text, path))


def _from_rows(rows: Any, label: str) -> list[Entry]:
    entries = []
    for number, row in enumerate(rows.items() if isinstance(rows, Mapping) else rows, start=1):
        if isinstance(row, Mapping):
            row = [row[key] for key in sorted(row, key=lambda key: bool(_TRUTH_HEADING.search(str(key))))]
        cells = row if isinstance(row, list | tuple) else [row]
        flat = [part for cell in cells for part in (cell if isinstance(cell, list | tuple) else [cell])]
        entries.append(Entry(f"{label}, entry {number}", [str(cell) for cell in flat if _names_a_file(cell)]))
    return entries


def _from_text(text: str, path: Path) -> Iterator[Entry]:
    """Cells that name no file, such as numbers or remarks, and the lines before the first file, are passed over."""
    headings: list[str] = []
    started = False
    for number, line in enumerate(text.splitlines(), start=1):
        cells = _cells(line)
        columns = [column for column, cell in enumerate(cells) if _names_a_file(cell)]
        if line.lstrip().startswith("#") or not any(cells):
            continue
        if not (columns or started):
            headings = cells
            continue
        started = True
        if len(headings) == len(cells):
            columns.sort(key=lambda column: bool(_TRUTH_HEADING.search(headings[column])))
        yield Entry(f"{path}, line {number}", [cells[column] for column in columns])


def _cells(line: str) -> list[str]:
    """Split a line at the delimiter that best sets its files apart. Spaces within a name need no quotes."""
    splits = [
        [
            cell.strip().strip("'")
            for cell in next(csv.reader([line.strip(" ")], delimiter=mark, skipinitialspace=True), [])
        ]
        for mark in _DELIMITERS
    ]
    if '"' not in line and (ends := [found.end() for found in _FILE_ENDING.finditer(line)]):
        splits[-1] = [line[start:end].strip().strip("' ") for start, end in zip([0, *ends], ends)]
    best = max(splits, key=lambda cells: sum(map(_names_a_file, cells)))
    return best if any(map(_names_a_file, best)) else next((cells for cells in splits if len(cells) > 1), best)


def _names_a_file(cell: Any) -> bool:
    return is_path(cell) and PurePath(cell).suffix.lower() in _FILE_SUFFIXES
