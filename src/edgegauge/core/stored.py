"""Files that users keep: JSON, or a zip of arrays with a JSON header. Each states its kind and version."""

import io
import json
import zipfile
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import numpy as np

from edgegauge.core.arrays import Array
from edgegauge.core.errors import InputError
from edgegauge.core.files import PathLike, reading, write_whole
from edgegauge.core.results import plain
from edgegauge.core.version import __version__

#: The newest version of each kind of file. A reader takes every version up to this.
FORMAT_VERSIONS = {"weights": 1, "grades": 2, "database": 2, "detector": 2, "model": 2}
_MAX_JSON_BYTES = 64 << 20
_MAX_ARCHIVE_BYTES = 1 << 30


def stamp(kind: str) -> dict[str, Any]:
    """The keys that open every stored file."""
    return {"format": f"edgegauge-{kind}", "format_version": FORMAT_VERSIONS[kind], "version": __version__}


def check_stamp(header: Any, kind: str, path: PathLike) -> dict[str, Any]:
    """Refuse a file of another kind or of a newer format."""
    found = header.get("format") if isinstance(header, dict) else None
    if found != f"edgegauge-{kind}":
        raise InputError(f"{path}: is not an edgegauge {kind} file" + (f" (its format is {found!r})" if found else ""))
    version = header.get("format_version")
    if type(version) is not int or version < 1:
        raise InputError(f"{path}: its format version, {version!r}, is damaged")
    if version > FORMAT_VERSIONS[kind]:
        raise InputError(
            f"{path}: has format version {version}, which is newer than this edgegauge. Upgrade edgegauge."
        )
    return header


def save_json(path: PathLike, kind: str, content: Mapping[str, Any], indent: int | None = 1) -> Path:
    """Write a stamped JSON file."""
    return write_whole(path, json.dumps({**plain(content), **stamp(kind)}, indent=indent) + "\n", durable=True)


def load_json(path: PathLike, kind: str) -> dict[str, Any]:
    """Read a stamped JSON file."""
    with reading(path, f"{kind} file"):
        _limit(Path(path).stat().st_size, _MAX_JSON_BYTES, path)
        return check_stamp(json.loads(Path(path).read_bytes()), kind, path)


def archive_bytes(kind: str, header: Mapping[str, Any], arrays: Mapping[str, Array]) -> bytes:
    """The content of a stamped npz file."""
    text = json.dumps({**plain(header), **stamp(kind)})
    buffer = io.BytesIO()
    np.savez_compressed(buffer, allow_pickle=False, header=np.frombuffer(text.encode(), np.uint8), **arrays)
    return buffer.getvalue()


def save_archive(path: PathLike, kind: str, header: Mapping[str, Any], arrays: Mapping[str, Array]) -> Path:
    """Write a stamped npz file."""
    return write_whole(path, archive_bytes(kind, header, arrays), durable=True)


def load_archive(path: PathLike, kind: str) -> tuple[dict[str, Any], dict[str, Array]]:
    """Read a stamped npz file."""
    with reading(path, f"{kind} file"):
        with zipfile.ZipFile(path) as archive:
            _limit(sum(entry.file_size for entry in archive.infolist()), _MAX_ARCHIVE_BYTES, path)
        with np.load(path, allow_pickle=False) as arrays:
            header = check_stamp(json.loads(arrays["header"].tobytes()) if "header" in arrays else None, kind, path)
            return header, {name: arrays[name] for name in arrays if name != "header"}


def _limit(size: int, most: int, path: PathLike) -> None:
    if size > most:
        raise InputError(f"{path}: holds {size >> 20} MB, over the limit of {most >> 20} MB for such a file")
