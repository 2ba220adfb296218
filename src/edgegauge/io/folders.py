"""Listing the files of a folder or a pattern."""

import os
import re
import unicodedata
from collections import defaultdict
from collections.abc import Collection, Iterable, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from pathlib import Path, PurePath, PurePosixPath

from edgegauge.core.errors import InputError, refuse_all
from edgegauge.core.formatting import counted
from edgegauge.io.decode import SUFFIXES, TIFF_SUFFIXES, is_jpeg, is_unread_picture, why_unread
from edgegauge.io.shapes import Shapes, read_shapes
from edgegauge.io.sources import Listing, Role, Source, is_path, name_some
from edgegauge.io.tiff import list_pages

#: The hidden file in which a folder of outputs records what was written there.
RECORD = ".edgegauge.json"
#: Subfolders in which `detect` puts pictures that are not maps.
_BESIDE_MAPS = ("overlays", "labels")
_WILDCARDS = re.compile(r"([*?].*[*?]|[*?]|\[.*\])")
_PAGE_DIGITS = 3


@dataclass
class Contents:
    """The files under a folder, at any depth, less the hidden ones."""

    folder: Path
    pictures: list[Path] = field(default_factory=list)
    json: list[Path] = field(default_factory=list)
    unread: list[Path] = field(default_factory=list)

    @classmethod
    def of(cls, folder: Path, with_outputs: bool) -> "Contents":
        """Walk a folder. Subfolders that a verb wrote to are entered only `with_outputs`."""
        contents = cls(folder)
        chains: dict[str, set[Path]] = {}

        def refuse(error: OSError) -> None:
            if Path(error.filename) == folder:
                raise InputError(f"{folder}: {error.strerror}") from error

        for parent, subfolders, names in os.walk(folder, onerror=refuse, followlinks=True):
            above = chains.pop(parent, set())
            if (real := Path(parent).resolve()) in above:  # a link back to a folder that holds it
                subfolders.clear()
                continue
            chains.update(dict.fromkeys((os.path.join(parent, name) for name in subfolders), above | {real}))  # noqa: PTH118
            subfolders[:] = sorted(
                name
                for name in subfolders
                if not _is_hidden(name) and (with_outputs or not os.path.lexists(Path(parent, name, RECORD)))
            )
            contents.add(Path(parent, name) for name in sorted(names) if not _is_hidden(name))
        return contents

    def add(self, paths: Iterable[Path]) -> None:
        """Sort files by their kind."""
        for path in paths:
            if path.suffix.lower() in SUFFIXES:
                self.pictures.append(path)
            elif path.suffix.lower() == ".json":
                self.json.append(path)
            elif is_unread_picture(path):
                self.unread.append(path)

    def name(self, path: Path) -> str:
        """A file's path from the folder, without its extension."""
        return plain_name(path.relative_to(self.folder))

    def folder_name(self, path: Path) -> str:
        """The path from the folder to the subfolder that a file is in."""
        return unicodedata.normalize("NFC", path.parent.relative_to(self.folder).as_posix())

    def at_top(self, paths: Iterable[Path]) -> list[Path]:
        """Those that are in no subfolder."""
        return [path for path in paths if path.parent == self.folder]


def plain_name(path: PurePath) -> str:
    """A relative path without its extension, spelled alike on every system."""
    return unicodedata.normalize("NFC", (path.parent / path.stem).as_posix())


def is_pattern(path: Path) -> bool:
    """Whether this has wildcards, and is no file's own name."""
    return bool(_WILDCARDS.search(str(path))) and not os.path.lexists(path)


def list_folder(folder: Path, role: Role) -> Listing:
    """The pictures in a folder; or if it has none of its own, those in its subfolders."""
    contents = Contents.of(folder, with_outputs=role != "image")
    if (folder / RECORD).exists():
        beside = [path for path in contents.pictures if path.relative_to(folder).parts[0] not in _BESIDE_MAPS]
        contents.pictures = beside or contents.pictures
    top = contents.at_top(contents.pictures)
    if len(top) in (0, len(contents.pictures)):
        return listing_of(contents, contents.pictures, role)
    listing = listing_of(contents, top, role)
    with suppress(InputError):
        listing = replace(listing, deeper=listing_of(contents, contents.pictures, role))
    return listing


def list_pattern(pattern: Path, role: Role) -> Listing:
    """The files that a pattern matches. `**` stands for any depth of folders."""
    first = next(
        position for position, part in enumerate(pattern.parts) if is_pattern(Path(*pattern.parts[: position + 1]))
    )
    contents, rest = Contents(Path(*pattern.parts[:first])), pattern.parts[first:]
    try:
        found = sorted(contents.folder.glob("/".join([*rest, *["*"] * (rest[-1] == "**")])))
    except ValueError as error:
        raise InputError(f"{pattern}: ** must stand alone between slashes, as in 'gt/**/*.png'") from error
    contents.add(
        path for path in found if path.is_file() and not any(map(_is_hidden, path.relative_to(contents.folder).parts))
    )
    if not (contents.pictures or contents.unread or (contents.json and role == "truth")):
        raise InputError(f"{pattern}: no such file or folder, and no {role} file matches it as a pattern")
    listing = (role == "truth" and shapes_listing(contents)) or listing_of(contents, contents.pictures, role)
    sources = [
        replace(source, matched=_matched(source.paths()[0].relative_to(contents.folder.absolute()), rest))
        for source in listing.sources
    ]
    return replace(listing, sources=sources, origin=pattern)


def _matched(path: Path, pattern: Sequence[str]) -> str:
    """What the wildcards stood for, with a part of the path for each part of the pattern that has any."""
    parts = list(path.parts)
    deep = pattern.index("**") if "**" in pattern else len(pattern)
    spread = [*pattern[:deep], *["*"] * (len(parts) - len(pattern) + (deep < len(pattern))), *pattern[deep + 1 :]]
    kept = []
    for position, (part, wanted) in enumerate(zip(parts, spread)):
        if len(pieces := _WILDCARDS.split(wanted)) > 1:
            end = len(part) - len(pieces[-1])
            kept.append(part[len(pieces[0]) : min(end, len(path.stem)) if position == len(parts) - 1 else end])
    return unicodedata.normalize("NFC", "/".join(kept))


def listing_of(contents: Contents, paths: Sequence[Path], role: Role, annotated: Collection[str] = ()) -> Listing:
    """Some of a folder's pictures, with notes on the rest. Each subfolder in `annotated` is one image's annotators."""
    folder, found, annotators = contents.folder, defaultdict(list), defaultdict(list)
    for path in paths:
        if annotated and (name := contents.folder_name(path)) in annotated:
            annotators[name].append(path)
        else:
            found[contents.name(path)].append(path)
    if not paths:
        cause = f"{contents.unread[0].name} {why_unread(contents.unread[0])}" if contents.unread else ""
        raise InputError(
            f"{folder}: holds no {role} files. "
            + (cause or "It should hold PNG, TIFF, BMP, PGM, GIF, WebP, JPEG, .npy, .npz or .mat.")
        )
    sources = [
        Source(name, str(files[0].parent), [path.absolute() for path in files]) for name, files in annotators.items()
    ]
    shadowed, clashes = [], []
    for name, files in found.items():
        lossless = [path for path in files if not is_jpeg(path)]
        if name in annotators or (len(files) > 1 and (len(lossless) != 1 or role == "image")):
            clashes.append([*files, *(path.parent for path in annotators.get(name, [])[:1])])
        elif len(files) > 1:
            shadowed.append(lossless[0].name)
        chosen = (lossless or files)[0]
        sources.append(Source(name, str(chosen), chosen.absolute()))
    if clashes:
        raise InputError(
            f"{folder}: {name_some([' and '.join(path.name for path in files) for files in clashes], 3)} share a name. "
            f"Remove one, or choose with a pattern, such as '{folder / ('*' + clashes[0][0].suffix)}'."
        )
    notes = [f"{name_some(shadowed, 3)}: the lossless file is used, not the JPEG beside it."] if shadowed else []
    sources = with_pages(sorted(sources, key=lambda source: source.name))
    return Listing(role, sources, notes=notes + _left_out(contents, paths), origin=folder)


def _left_out(contents: Contents, used: Sequence[Path]) -> list[str]:
    notes, folder = [], contents.folder
    if others := set(contents.pictures).difference(used):
        subfolders = sorted({path.relative_to(folder).parts[0] for path in others})
        notes.append(
            f"{folder}: left out {counted(len(others), 'picture')} in {counted(len(subfolders), 'subfolder')} "
            f"({name_some(subfolders, 3)}). The pattern '{folder / '**' / '*'}' takes them all."
        )
    parents = {path.parent for path in used}
    names = {path.with_suffix("") for path in used} if contents.unread else set()
    if unread := [path for path in contents.unread if path.parent in parents and path.with_suffix("") not in names]:
        notes.append(
            f"{folder}: left out {counted(len(unread), 'file')} that cannot be read. "
            f"{unread[0].name} {why_unread(unread[0])}"
        )
    return notes


def with_pages(sources: Iterable[Source]) -> list[Source]:
    """The sources, with each TIFF stack replaced by its pages."""
    return [page for source in sources for page in _pages(source)]


def _pages(source: Source) -> list[Source]:
    pages = []
    if is_path(source.content) and Path(source.content).suffix.lower() in TIFF_SUFFIXES:
        # A damaged file is reported when it is read, along with all the others.
        with suppress(Exception):
            pages = list_pages(Path(source.content))
    if len(pages) < 2:
        return [replace(source, content=pages[0]) if pages else source]
    endings = [f"_{number:0{max(_PAGE_DIGITS, len(str(len(pages) - 1)))}}" for number in range(len(pages))]
    return [
        Source(source.name + ending, f"{source.label}, page {number}", page, source.matched, ending)
        for number, (page, ending) in enumerate(zip(pages, endings))
    ]


def shapes_listing(contents: Contents) -> Listing | None:
    """A folder's LabelMe or COCO files, unless it has pictures that are not the images that they annotate."""
    sources: list[Source] = []
    labels: set[str] = set()
    images, coco_files, problems = set(), [], []
    for path in contents.at_top(contents.json) if contents.at_top(contents.pictures) else contents.json:
        try:
            found = read_shapes(path.absolute())
        except InputError as error:
            problems.append(error.for_command_line)
            continue
        for annotation in [found] if isinstance(found, Shapes) else found or ():
            images.add(PurePosixPath(annotation.image).name)
            labels.update(shape.label for shape in annotation.shapes)
        if isinstance(found, Shapes):
            sources.append(Source(contents.name(path), str(path), path.absolute()))
            images.update(path.stem + suffix for suffix in (".jpg", ".jpeg", ".JPG"))
        elif found:
            coco_files.append(path.name)
            sources += coco_sources(found, path)
    if contents.pictures and images.isdisjoint(path.name for path in contents.pictures):
        return None
    refuse_all(problems)
    if len(coco_files) > 1 or len({source.name for source in sources}) < len(sources):
        raise InputError(
            f"{contents.folder}: holds several sets of annotations ({name_some(coco_files, 3)}). Name one."
        )
    return Listing("truth", sources, origin=contents.folder, labels=frozenset(labels)) if sources else None


def coco_sources(annotations: Iterable[Shapes], path: Path) -> list[Source]:
    """A source for each image of a COCO file."""
    return [Source(plain_name(PurePosixPath(one.image)), f"{path}, image {one.image}", one) for one in annotations]


def _is_hidden(name: str) -> bool:
    return name.startswith((".", "__MACOSX"))
