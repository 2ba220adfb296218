"""Where results go: checks before the work, and folders that are changed all at once or not at all."""

import csv
import hashlib
import io
import json
import os
import tempfile
import zipfile
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import AbstractContextManager, contextmanager, suppress
from pathlib import Path, PurePath
from typing import Any

import cv2
import numpy as np

from edgegauge.core.arrays import Array
from edgegauge.core.errors import InputError
from edgegauge.core.files import PathLike, move_in, staging_in, write_whole
from edgegauge.core.formatting import counted
from edgegauge.io.decode import SUFFIXES
from edgegauge.io.folders import RECORD
from edgegauge.io.sources import is_path, name_some

_RECORD_STAMP = {"format": "edgegauge-record", "format_version": 1}
# With fewer of a PNG's levels than this, a map has lost more than it would in 8 bits.
_FEWEST_LEVELS = 255
_ROUNDING = 0.5 / 65535


def check_out_file(
    path: PathLike, kind: str | Callable[[Path], bool], *, inputs: Iterable[Any] = (), overwrite: bool = False
) -> None:
    """Refuse an output file that cannot be written, is an input, or would replace a file of another kind.

    `kind` names a stored format, such as "weights", or is a test of the file that is there.
    """
    path = Path(path)
    _check_writable([path], inputs)
    if overwrite or not path.exists() or path.stat().st_size == 0:
        return
    if not (_is_stored(path, kind) if isinstance(kind, str) else kind(path)):
        wanted = f"an edgegauge {kind} file" if isinstance(kind, str) else "the kind of file that is to be written"
        raise InputError(
            f"{path}: exists, and is not {wanted}. Choose another name, or pass --overwrite to replace it."
        )


def csv_with(header: Sequence[str]) -> Callable[[Path], bool]:
    """The kind, for `check_out_file`, of a table that `write_csv` wrote with this header."""

    def has_header(path: Path) -> bool:
        with path.open(encoding="utf-8", errors="replace") as file:
            return file.readline(10_000).strip() == ",".join(header)

    return has_header


def _is_stored(path: Path, kind: str) -> bool:
    stamp = f"edgegauge-{kind}"
    if path.suffix.lower() == ".onnx":
        return stamp.encode() in path.read_bytes()
    with suppress(Exception):
        if zipfile.is_zipfile(path):
            with np.load(path, allow_pickle=False) as arrays:
                return json.loads(arrays["header"].tobytes())["format"] == stamp
        return json.loads(path.read_bytes())["format"] == stamp
    return False


class OutFolder:
    """A folder that a verb writes to.

    Its hidden record gives, for each file written there, the verb and a digest. A verb may replace or remove a
    file only if the record shows it as that verb's own and unchanged.
    """

    def __init__(self, path: PathLike, verb: str, *, inputs: Iterable[Any] = (), overwrite: bool = False) -> None:
        self.path, self.verb, self.overwrite = Path(path), verb, overwrite
        self._inputs = [Path(entry) for entry in inputs if is_path(entry)]
        self._digests: dict[tuple[str, int, int], str] = {}
        #: What the user should know of the folder after writing.
        self.notes: list[str] = []

    def check(self, names: Iterable[str] = (), patterns: Iterable[str] = ()) -> None:
        """Refuse, before the work, if files of these relative names or glob patterns cannot be written."""
        names = list(names)
        for name, count in Counter(names).items():
            if count > 1 or PurePath(name).anchor or ".." in PurePath(name).parts:
                raise InputError(f"{name}: each image needs a plain name of its own, because files are named after it")
        if self.path.is_dir() and any(path.is_dir() and self.path.samefile(path) for path in self._inputs):
            raise InputError(
                f"{self.path}: holds the input files, which the output would mix with. Choose another --out."
            )
        names += [self._name(path) for pattern in patterns for path in sorted(self.path.glob(pattern))]
        _check_writable([self.path / name for name in (RECORD, *names)], self._inputs)
        if self.overwrite:
            return
        record = self._record()
        present = (name for name in dict.fromkeys(names) if os.path.lexists(self.path / name))
        if others := [name for name in present if not self._owns(name, record)]:
            raise InputError(
                f"{self.path}: {name_some(others, 3)} would be replaced, but {self._why_not(others[0], record)}. "
                "Choose another --out, or pass --overwrite."
            )

    def check_namesakes(self, stems: Iterable[str]) -> None:
        """Refuse to put maps beside other pictures of their names, such as truths, for which they could be taken."""
        if self.overwrite or not self.path.is_dir():
            return
        wanted, record = {self.path / stem for stem in stems}, self._record()
        inputs = {_identity(path) for path in self._inputs if path.exists()}
        files = (path for folder in {stem.parent for stem in wanted} for path in folder.glob("*") if path.is_file())
        alike = (path for path in files if path.suffix.lower() in SUFFIXES and path.with_suffix("") in wanted)
        names = sorted(self._name(path) for path in alike if _identity(path) not in inputs)
        if others := [name for name in names if not self._owns(name, record)]:
            raise InputError(
                f"{self.path}: holds {name_some(others, 3)}, and maps of the same names could be taken for them. "
                "Choose another --out, or pass --overwrite."
            )

    def writing(self) -> AbstractContextManager[Path]:
        """Give a folder to write one run into. On success its files take the place of the verb's older ones."""
        return self._staged(None, None)

    def adding(self, maker: str, replacing: Iterable[str] = ()) -> AbstractContextManager[Path]:
        """As `writing`, but of the verb's older files only those in `replacing` go. `maker` names the detector."""
        return self._staged(maker, set(replacing))

    @contextmanager
    def _staged(self, maker: str | None, replacing: set[str] | None) -> Iterator[Path]:
        self.check()
        with staging_in(self.path) as staging:
            yield staging
            files = (path for path in sorted(staging.rglob("*")) if path.is_file())
            written = {
                path.relative_to(staging).as_posix(): {"verb": self.verb, "maker": maker, "sha256": _digest(path)}
                for path in files
            }
            with _one_at_a_time(self.path):
                self._take_in(staging, written, replacing)
        self._note_other_makers(maker)

    def _take_in(self, staging: Path, written: dict[str, dict[str, Any]], replacing: set[str] | None) -> None:
        self.check(written)
        record = self._record()
        older = [name for name in record if name not in written and (replacing is None or name in replacing)]
        inputs = {_identity(path) for path in self._inputs if path.exists()} if older else set()
        stale = {name for name in older if self._owns(name, record) and _identity(self.path / name) not in inputs}
        if kept := [name for name in older if name not in stale and record[name].get("verb") == self.verb]:
            self.notes.append(f"{self.path}: {name_some(kept, 3)}: from an older run, but changed or in use, so kept.")
        entries = {name: entry for name, entry in record.items() if name not in stale} | written
        write_whole(staging / RECORD, json.dumps({**_RECORD_STAMP, "files": entries}))
        move_in(staging, [*written, RECORD], stale)
        for folder in sorted({parent for name in stale for parent in PurePath(name).parents[:-1]}, reverse=True):
            with suppress(OSError):
                (self.path / folder).rmdir()

    def _note_other_makers(self, maker: str | None) -> None:
        makers = [entry.get("maker") for entry in self._record().values() if entry.get("verb") == self.verb]
        if others := [str(other) for other in makers if other != maker]:
            self.notes.append(
                f"{self.path} still holds {counted(len(others), 'file')} from another detector or other settings: "
                f"{name_some(sorted(set(others)), 3)}."
            )

    def _name(self, path: Path) -> str:
        return path.relative_to(self.path).as_posix()

    def _record(self) -> dict[str, dict[str, Any]]:
        """The entries whose files are still there. A damaged record vouches for nothing."""
        with suppress(OSError, ValueError, LookupError, TypeError, AttributeError):
            return {
                name: dict(entry)
                for name, entry in json.loads((self.path / RECORD).read_bytes())["files"].items()
                if not PurePath(name).anchor and ".." not in PurePath(name).parts and (self.path / name).is_file()
            }
        return {}

    def _owns(self, name: str, record: dict[str, dict[str, Any]]) -> bool:
        if record.get(name, {}).get("verb") != self.verb:
            return False
        status = (self.path / name).stat()
        key = name, status.st_size, status.st_mtime_ns
        if key not in self._digests:
            self._digests[key] = _digest(self.path / name)
        return self._digests[key] == record[name].get("sha256")

    def _why_not(self, name: str, record: dict[str, dict[str, Any]]) -> str:
        if name not in record:
            return f"there is no record that {self.verb} wrote it"
        writer = record[name].get("verb")
        return f"it has changed since {writer} wrote it" if writer == self.verb else f"{writer} wrote it"


def _digest(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


@contextmanager
def _one_at_a_time(folder: Path) -> Iterator[None]:
    """Keep two runs from changing one record at once, where the system can lock a folder."""
    if os.name != "posix":
        yield
        return
    import fcntl

    handle = os.open(folder, os.O_RDONLY)
    try:
        with suppress(OSError):
            fcntl.flock(handle, fcntl.LOCK_EX)
        yield
    finally:
        os.close(handle)


def _check_writable(outputs: Iterable[PathLike], inputs: Iterable[Any] = ()) -> None:
    """Refuse output files that would replace an input or that cannot be written."""
    outputs = [Path(output) for output in outputs]
    if existing := {_identity(output): output for output in outputs if output.exists()}:
        for path in map(Path, filter(is_path, inputs)):
            if path.exists() and _identity(path) in existing:
                raise InputError(
                    f"{existing[_identity(path)]}: is an input, and would be overwritten. Choose another --out."
                )
    for output in existing.values():
        if output.is_dir():
            raise InputError(f"{output}: is a folder, but a file is to be written there. Choose another --out.")
    for folder in {output.absolute().parent for output in outputs}:
        nearest = next(parent for parent in (folder, *folder.parents) if parent.exists())
        try:
            tempfile.TemporaryFile(dir=nearest).close()
        except OSError as error:
            raise InputError(f"{folder}: cannot be written to ({error.strerror}). Choose another --out.") from error


def _identity(path: Path) -> tuple[int, int]:
    status = path.stat()
    return status.st_dev, status.st_ino


def encode_png(pixels: Array) -> bytes:
    """An 8- or 16-bit grey or RGB array as PNG."""
    return cv2.imencode(".png", pixels[..., ::-1] if pixels.ndim == 3 else pixels)[1].tobytes()


def encode_map(edges: Array, suffix: str, label: str) -> bytes:
    """A binary map as an 8-bit PNG or a strength map as a 16-bit one; or either as `.npy`."""
    if suffix == ".npy":
        buffer = io.BytesIO()
        np.save(buffer, edges)
        return buffer.getvalue()
    if edges.dtype == bool:
        return encode_png(edges.view(np.uint8) * np.uint8(255))
    low, high = float(edges.min()), float(edges.max())
    if low < -_ROUNDING or high > 1 + _ROUNDING:
        raise InputError(
            f"{label}: strengths run from {low:g} to {high:g}, but a PNG holds 0 to 1. "
            "Scale them, or pass --format npy."
        )
    return encode_png(np.rint(np.clip(edges, 0, 1) * 65535).astype(np.uint16))


def require_png_depth(highest: float, label: str) -> None:
    """Refuse strengths that a 16-bit PNG would flatten. `highest` is the greatest over all the images of a run."""
    if 0 < highest * 65535 < _FEWEST_LEVELS:
        raise InputError(
            f"{label}: strengths reach only {highest:.3g}, too little for a 16-bit PNG to keep. "
            "Scale them, or pass --format npy."
        )


def write_csv(path: PathLike, header: Sequence[str], rows: Iterable[Sequence[Any]]) -> Path:
    """Write a table as `csv_text` gives it."""
    return write_whole(path, csv_text(header, rows))


def csv_text(header: Sequence[str], rows: Iterable[Sequence[Any]]) -> str:
    """A table whose text a spreadsheet will not run as a formula."""
    text = io.StringIO()
    csv.writer(text).writerows([_inert(cell) for cell in row] for row in (header, *rows))
    return text.getvalue()


def _inert(cell: Any) -> Any:
    return f"'{cell}" if isinstance(cell, str) and cell.lstrip().startswith(("=", "+", "-", "@")) else cell
