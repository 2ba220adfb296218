"""Checking an output path before the work, and writing maps and tables."""

import csv
import io
import tempfile
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Any

import cv2
import numpy as np

from edgegauge.core.arrays import Array
from edgegauge.core.errors import InputError
from edgegauge.core.files import PathLike, write_whole

_REPORT_FILES = ("table.*", "precision-recall.*", "eval_bdry*.txt", "*_ev1.txt")


def check_outputs(outputs: Iterable[PathLike], inputs: Iterable[PathLike] = ()) -> None:
    """Refuse output files that would replace an input or that cannot be written."""
    outputs = [Path(output) for output in outputs]
    if existing := {_identity(output): output for output in outputs if output.exists()}:
        for path in map(Path, inputs):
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


def check_out_folder(out: PathLike, inputs: Iterable[PathLike | None]) -> None:
    """Refuse a folder for a report if it cannot be written, is an input, or holds one that the report would replace."""
    out, paths = Path(out), [Path(path) for path in inputs if path is not None]
    if out.is_dir() and any(path.is_dir() and out.samefile(path) for path in paths):
        raise InputError(f"{out}: holds the input files, which the output would mix with. Choose another --out.")
    check_outputs([out / "report.html", *(file for pattern in _REPORT_FILES for file in out.glob(pattern))], paths)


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
    if edges.max() > 1:
        raise InputError(
            f"{label}: strengths reach {edges.max():g}, but a PNG holds 0 to 1. Scale them, or pass --format npy."
        )
    return encode_png(np.rint(np.maximum(edges, 0) * 65535).astype(np.uint16))


def write_csv(path: PathLike, header: Sequence[str], rows: Iterable[Sequence[Any]]) -> Path:
    """Write a table whose text a spreadsheet will not run as a formula."""
    text = io.StringIO()
    csv.writer(text).writerows([_inert(cell) for cell in row] for row in (header, *rows))
    return write_whole(path, text.getvalue())


def _inert(cell: Any) -> Any:
    return f"'{cell}" if isinstance(cell, str) and cell.lstrip().startswith(("=", "+", "-", "@")) else cell
