"""Listing what the user gave: a file, folder or pattern, or arrays in a batch, a list or a dict."""

import os
import re
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np

from edgegauge.core.arrays import is_tensor
from edgegauge.core.errors import InputError
from edgegauge.core.pillow_images import is_pillow_image
from edgegauge.io.folders import (
    Contents,
    coco_sources,
    is_pattern,
    list_folder,
    list_pattern,
    listing_of,
    plain_name,
    shapes_listing,
    with_pages,
)
from edgegauge.io.pairing import match
from edgegauge.io.shapes import Shapes, read_shapes
from edgegauge.io.sources import Listing, Role, Source, is_path

_CLASS_FOLDER = re.compile(r"class_(\d+)")


def list_sources(value: Any, role: Role) -> Listing:
    """List images, edge maps or masks."""
    if isinstance(value, Listing):
        return value
    if is_path(value) or isinstance(value, Mapping):
        return _list_named(value, role)
    if _is_one_picture(value, role):
        return Listing(role, [Source(role.replace(" ", "-"), role, value)], single=True, named=False)
    return _list_sequence(value, role)


def list_truths(value: Any, partner: Listing | None = None) -> Listing:
    """List truths. Beside a single partner, a sequence, or a folder of its name, is that image's annotators."""
    if isinstance(value, Listing):
        return value
    if is_path(value) and Path(value).is_dir():
        return _list_truth_folder(Path(value), partner)
    if is_path(value) and Path(value).suffix.lower() == ".json" and Path(value).is_file():
        return _list_json(Path(value))
    if is_path(value) or isinstance(value, Mapping):
        return _list_named(value, "truth")
    if partner and partner.single:
        return Listing("truth", [Source(partner.sources[0].name, "truth", value)], single=True, named=False)
    return _list_sequence(value, "truth")


def list_class_maps(value: Any) -> Listing:
    """List one set of class-wise maps for each image.

    From folders called `class_NNN`, the content is a dict of files by class number. Otherwise it is one array or
    file of shape (classes, H, W).
    """
    folders = sorted(Path(value).glob("class_*")) if is_path(value) else []
    by_name: dict[str, dict[int, Any]] = defaultdict(dict)
    for folder in folders:
        if (number := _CLASS_FOLDER.fullmatch(folder.name)) and folder.is_dir():
            for source in list_folder(folder, "edge map").sources:
                by_name[source.name][int(number[1])] = source.content
    if by_name:
        sources = [Source(name, str(Path(value, "class_*", name)), maps) for name, maps in sorted(by_name.items())]
        return Listing("edge map", sources, origin=Path(value))
    if is_path(value) or isinstance(value, Mapping):
        return _list_named(value, "edge map")
    if getattr(value, "ndim", None) == 3:
        return Listing("edge map", [Source("edge-map", "edge map", value)], single=True, named=False)
    return _list_sequence(value, "edge map")


def names_of(paths: Sequence[Any]) -> list[str]:
    """The names of listed files: their stems, or where those clash, their paths from the folder that holds them all."""
    stems = [plain_name(Path(Path(path).name)) for path in paths]
    whole = [Path(os.path.abspath(path)) for path in paths]  # noqa: PTH100
    if len(set(stems)) < len(set(whole)):
        with suppress(ValueError):  # Windows' drives have no folder in common
            shared = os.path.commonpath([path.parent for path in whole])
            return [plain_name(path.relative_to(shared)) for path in whole]
    return stems


def _list_named(value: Any, role: Role) -> Listing:
    if isinstance(value, Mapping):
        return Listing(role, _sources(map(str, value), value.values(), role))
    path = Path(value)
    if is_pattern(path):
        return list_pattern(path, role)
    if path.is_dir():
        return list_folder(path, role)
    if not path.exists():
        raise InputError(f"{path}: no such file or folder")
    sources = _sources(names_of([path]), [path], role)
    return Listing(role, sources, single=len(sources) == 1, ordered=len(sources) > 1)


def _list_sequence(value: Any, role: Role) -> Listing:
    if not isinstance(value, Iterable):
        raise InputError(f"{role}: expected an array, a path, or a sequence of them, found {type(value).__name__}")
    items = list(value)
    named = all(map(is_path, items))
    names = names_of(items) if named else map(str, range(len(items)))
    return Listing(role, _sources(names, items, role), named=named, ordered=True)


def _sources(names: Iterable[str], contents: Iterable[Any], role: Role) -> list[Source]:
    # Absolute, because a worker on a cluster has a working folder of its own.
    sources = with_pages(
        Source(name, str(content), Path(content).absolute())
        if is_path(content)
        else Source(name, f"{role} {name}", content)
        for name, content in zip(names, contents)
    )
    if not sources:
        raise InputError(f"no {role}s were given")
    return sources


def _list_json(path: Path) -> Listing:
    found = read_shapes(path.absolute())
    if not found:
        raise InputError(f"{path}: holds no LabelMe or COCO annotations. If it lists files, pass it as --pairs.")
    annotations = [found] if isinstance(found, Shapes) else found
    labels = frozenset(shape.label for annotation in annotations for shape in annotation.shapes)
    if isinstance(found, Shapes):
        return Listing("truth", [Source(names_of([path])[0], str(path), found)], single=True, labels=labels)
    return Listing("truth", coco_sources(found, path), single=len(found) == 1, labels=labels)


def _list_truth_folder(folder: Path, partner: Listing | None) -> Listing:
    """A subfolder holds one image's annotators, or nested truths, or neither. The partner's names say which."""
    contents = Contents.of(folder, with_outputs=True)
    if annotated := shapes_listing(contents):
        return annotated
    pictures, top = contents.pictures, contents.at_top(contents.pictures)
    if partner and partner.single and top and plain_name(Path(f"{folder.name}.x")) == partner.sources[0].name:
        source = Source(partner.sources[0].name, str(folder), [path.absolute() for path in top])
        return Listing("truth", [source], single=True)
    if len(top) == len(pictures):
        return listing_of(contents, pictures, "truth")
    near = [path for path in pictures if folder in (path.parent, path.parent.parent)]
    subfolders = {contents.folder_name(path) for path in near} - {"."}
    if partner is None:
        one_each = near == pictures and not any(path.suffix.lower() == ".mat" for path in set(near) - set(top))
        return listing_of(contents, pictures, "truth", subfolders if one_each else ())
    names = {source.name for source in (partner.deeper or partner).sources}
    own = [path for path in pictures if path.parent == folder or contents.folder_name(path) in names]
    readings, refusals = [], []
    for paths, annotated_folders in ((own, names), (near, subfolders), (pictures, names)):
        try:
            readings.append(listing_of(contents, paths, "truth", annotated_folders))
        except InputError as error:
            refusals.append(error)
    best = max(readings, key=lambda listing: len(match(partner, listing).partners), default=None)
    if best is None or (own and refusals and not match(partner, best).partners):
        raise refusals[0 if own else -1]
    return best if best is readings[-1] else replace(best, deeper=readings[-1])


def _is_one_picture(value: Any, role: Role) -> bool:
    if isinstance(value, list | tuple):
        if not value or is_path(value[0]) or is_pillow_image(value[0]):
            return False
        if hasattr(value[0], "shape"):
            return np.ndim(value[0]) == 1
        return np.ndim(value[0]) < 2 or (np.ndim(value[0]) == 2 and role == "image" and len(value[0][0]) == 3)
    if not hasattr(value, "__array__"):
        return is_pillow_image(value)
    shape = tuple(np.shape(value))
    if len(shape) == 3 and shape[0] == 3 and shape[2] > 4 and role == "image":
        if is_tensor(value):
            return True
        raise InputError(
            f"image: shape {shape} could be three grey images or one with channels first. "
            "Pass a list of images, or move the channels last."
        )
    return len(shape) < 3 or shape[:-2] in ((1,), (1, 1)) or (len(shape) == 3 and shape[2] in (1, 3, 4))
