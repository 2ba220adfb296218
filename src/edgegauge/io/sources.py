"""Listing what the user gave (files, folders, arrays or batches) and pairing it by name."""

import math
import os
import unicodedata
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Literal

import numpy as np

from edgegauge.core.arrays import is_tensor
from edgegauge.core.errors import InputError, refuse_all
from edgegauge.io.decode import SUFFIXES, is_jpeg, likely_pixels

Role = Literal["image", "edge map", "truth"]
_NAMES_SHOWN = 20


@dataclass(frozen=True)
class Source:
    """One image, edge map or truth, not yet read."""

    name: str
    #: What messages call it.
    label: str
    #: A path, an array, or for a truth a sequence of either, one for each annotator.
    content: Any

    def paths(self) -> list[Path]:
        """The files behind it."""
        parts = self.content if isinstance(self.content, list | tuple) else [self.content]
        return [Path(part) for part in parts if is_path(part)]

    def likely_pixels(self) -> int:
        """Its size, found without decoding it."""
        return max(map(likely_pixels, self.paths()), default=math.prod(getattr(self.content, "shape", ())))


@dataclass(frozen=True)
class Listing:
    """All the sources of one argument."""

    role: Role
    sources: list[Source]
    #: Whether it was given as one item, which pairs with any other single item.
    single: bool = False
    #: Whether its names were chosen by the user, and not merely count positions.
    named: bool = True
    #: Whether the user chose its order.
    ordered: bool = False
    notes: list[str] = field(default_factory=list)


def is_path(value: Any) -> bool:
    """Whether this names a file or folder."""
    return isinstance(value, str | os.PathLike)


def list_sources(value: Any, role: Role) -> Listing:
    """List images or edge maps."""
    if is_path(value) or isinstance(value, Mapping):
        return _list_named(value, role)
    if _is_one_picture(value, role):
        return Listing(role, [Source(role.replace(" ", "-"), role, value)], single=True, named=False)
    return _list_sequence(value, role)


def list_annotated(value: Any) -> Listing:
    """List truths, where a sequence holds one entry for each image."""
    return (
        _list_named(value, "truth") if is_path(value) or isinstance(value, Mapping) else _list_sequence(value, "truth")
    )


def list_truths(value: Any, partner: Listing) -> Listing:
    """List truths. Beside a single partner, a sequence, or a folder of its name, is that image's annotators."""
    name = partner.sources[0].name
    if partner.single and not (is_path(value) or isinstance(value, Mapping)):
        return Listing("truth", [Source(name, "truth", value)], single=True, named=False)
    listing = list_annotated(value)
    if partner.single and is_path(value) and _stem(Path(value).name) == name and Path(value).is_dir():
        annotators = [path for source in listing.sources for path in source.paths()]
        return Listing("truth", [Source(name, str(value), annotators)], single=True)
    return listing


def pair(listings: Sequence[Listing], subset: bool) -> tuple[list[tuple[Source, ...]], list[str]]:
    """Line up the listings. Returns the rows, and under `subset` the names that were left out."""
    if all(listing.single or listing.ordered for listing in listings):
        if len({len(listing.sources) for listing in listings}) > 1:
            counts = " and ".join(f"{len(listing.sources)} {listing.role}s" for listing in listings)
            raise InputError(f"got {counts}. Give one of each for every image.")
        return list(zip(*(listing.sources for listing in listings))), []
    if len(listings) > 1 and not all(listing.named for listing in listings):
        raise InputError("arrays have no names to pair with a folder's. Pass a dict by name, or lists of both.")
    by_name = [{source.name: source for source in listing.sources} for listing in listings]
    if any(len(names) < len(listing.sources) for names, listing in zip(by_name, listings)):
        raise InputError("two listed files have one name, so they cannot be paired by name. Pass lists of both.")
    wanted = by_name[0].keys() if listings[0].single else set().union(*by_name)
    complete = sorted(name for name in wanted if all(name in names for names in by_name))
    if not (subset and complete):
        refuse_all(
            f"no {listing.role} for {name_some(missing)}. Files pair by their names without the extension"
            + (". Add them, or pass --subset to score the rest." if complete else ".")
            for listing, names in zip(listings, by_name)
            if (missing := sorted(wanted - names.keys()))
        )
    return [tuple(names[name] for names in by_name) for name in complete], sorted(wanted - set(complete))


def name_some(names: Sequence[str], shown: int = _NAMES_SHOWN) -> str:
    """The first few names, and a count of the rest."""
    return ", ".join(names[:shown]) + (f" and {len(names) - shown} more" if len(names) > shown else "")


def _stem(name: str) -> str:
    return unicodedata.normalize("NFC", name)


def _list_named(value: Any, role: Role) -> Listing:
    if isinstance(value, Mapping):
        sources = [_source(str(name), content, role) for name, content in value.items()]
        return Listing(role, _at_least_one(sources, role))
    path = Path(value)
    if path.is_dir():
        return _list_folder(path, role)
    if not path.exists():
        raise InputError(f"{path}: no such file or folder")
    return Listing(role, [Source(_stem(path.stem), str(path), path.absolute())], single=True)


def _source(name: str, content: Any, role: Role) -> Source:
    # Absolute, because a worker on a cluster has a working folder of its own.
    if is_path(content):
        return Source(name, str(content), Path(content).absolute())
    return Source(name, f"{role} {name}", content)


def _list_sequence(value: Any, role: Role) -> Listing:
    if not isinstance(value, Iterable):
        raise InputError(f"{role}: expected an array, a path, or a sequence of them, found {type(value).__name__}")
    items = list(value)
    named = all(map(is_path, items))
    names = [_stem(Path(item).stem) if named else str(position) for position, item in enumerate(items)]
    sources = [_source(name, item, role) for name, item in zip(names, items)]
    return Listing(role, _at_least_one(sources, role), named=named, ordered=True)


def _at_least_one(sources: list[Source], role: Role) -> list[Source]:
    if not sources:
        raise InputError(f"no {role}s were given")
    return sources


def _is_one_picture(value: Any, role: Role) -> bool:
    if isinstance(value, list | tuple):
        if not value or is_path(value[0]) or hasattr(value[0], "shape"):
            return bool(value) and np.ndim(value[0]) == 1
        return np.ndim(value[0]) < 2 or (np.ndim(value[0]) == 2 and role == "image" and len(value[0][0]) == 3)
    if not hasattr(value, "__array__"):
        return False
    shape = tuple(np.shape(value))
    if len(shape) == 3 and shape[0] == 3 and shape[2] > 4 and role == "image":
        if is_tensor(value):
            return True
        raise InputError(
            f"image: shape {shape} could be three grey images or one with channels first. "
            "Pass a list of images, or move the channels last."
        )
    return len(shape) < 3 or shape[:-2] in ((1,), (1, 1)) or (len(shape) == 3 and shape[2] in (1, 3, 4))


def _readable_files(folder: Path) -> list[Path]:
    try:
        entries = sorted(folder.iterdir())
    except OSError as error:
        raise InputError(f"{folder}: {error.strerror}") from error
    return [entry for entry in entries if not entry.name.startswith((".", "__MACOSX"))]


def _list_folder(folder: Path, role: Role) -> Listing:
    found: dict[str, list[Path]] = defaultdict(list)
    annotators: dict[Path, list[Path]] = {}
    for entry in _readable_files(folder):
        if not entry.is_dir():
            if entry.suffix.lower() in SUFFIXES:
                found[_stem(entry.stem)].append(entry)
        elif role == "truth" and (maps := [m for m in _readable_files(entry) if m.suffix.lower() in SUFFIXES]):
            found[_stem(entry.name)].append(entry)
            annotators[entry] = [path.absolute() for path in maps]
    if not found:
        raise InputError(f"{folder}: holds no {role} files. It should hold PNG, TIFF, BMP, PGM, JPEG, .npy or .mat.")
    sources, shadowed, problems = [], [], []
    for name, paths in sorted(found.items()):
        lossless = [path for path in paths if not is_jpeg(path)]
        if len(paths) > 1 and (len(lossless) != 1 or role == "image"):
            problems.append(f"{folder}: {' and '.join(p.name for p in paths)} share a name. Rename or remove one.")
        elif len(paths) > 1:
            shadowed.append(lossless[0].name)
        chosen = (lossless or paths)[0]
        sources.append(Source(name, str(chosen), annotators.get(chosen, chosen.absolute())))
    refuse_all(problems)
    notes = [f"{name_some(shadowed, 3)}: the lossless file is used, not the JPEG beside it."] if shadowed else []
    return Listing(role, sources, notes=notes)
