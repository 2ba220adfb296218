"""Files to arrays, in the type that they were saved in. Colour is RGB, and JPEGs are turned upright."""

import math
from contextlib import suppress
from pathlib import Path
from typing import Any

import cv2
import imagesize
import numpy as np

from edgegauge.core.arrays import Array, check_size, has_channels
from edgegauge.core.errors import InputError
from edgegauge.core.files import reading

JPEG_SUFFIXES = frozenset({".jpg", ".jpeg"})
SUFFIXES = JPEG_SUFFIXES | {".png", ".tif", ".tiff", ".bmp", ".pgm", ".ppm", ".pbm", ".webp", ".npy", ".mat"}
_NUMERIC_CLASSES = ("double", "single", "logical", "int", "uint")


def is_jpeg(path: Path) -> bool:
    """Whether the file is lossy."""
    return path.suffix.lower() in JPEG_SUFFIXES


def read_file(path: Path, variables: tuple[str, ...] = ()) -> Array | dict[str, Any]:
    """The array in a file. A `.mat` file that has one of `variables` gives that, under its name."""
    suffix = path.suffix.lower()
    if suffix == ".mat":
        with reading(path, "MATLAB file"):
            return _read_mat(path, variables)
    if suffix == ".npy":
        with reading(path, "NumPy file"):
            mapped = np.load(path, mmap_mode="r", allow_pickle=False)
            _check_shape(mapped.shape[:2] if has_channels(mapped) else mapped.shape, path)
            return np.array(mapped)
    with reading(path, "image"):
        return _read_picture(path)


def likely_pixels(path: Path) -> int:
    """A file's pixels, from its header; for an array file, or a damaged one, a guess from its length."""
    with suppress(Exception), path.open("rb") as file:
        width, height = imagesize.get(file) if path.suffix.lower() not in (".npy", ".mat") else (-1, -1)
        return width * height if width > 0 else path.stat().st_size
    return 0


def _check_shape(shape: tuple[int, ...], path: Path) -> None:
    check_size(math.prod(shape[:1]), math.prod(shape[1:]), str(path))


def _read_picture(path: Path) -> Array:
    with path.open("rb") as file:
        width, height = imagesize.get(file)
    if min(width, height) < 0:
        raise ValueError("no image header")
    check_size(height, width, str(path))
    # Only JPEG is read with its EXIF rotation: the flags that apply it also drop transparency.
    flags = cv2.IMREAD_ANYCOLOR | cv2.IMREAD_ANYDEPTH if is_jpeg(path) else cv2.IMREAD_UNCHANGED
    decoded, pages = cv2.imdecodemulti(np.fromfile(path, np.uint8), flags, range=(0, 2))
    if not decoded:
        raise ValueError("its pixels do not decode")
    if len(pages) > 1:
        raise InputError(f"{path}: is a multi-page file. Save each page as a file of its own.")
    pixels = pages[0]
    if has_channels(pixels):
        pixels[..., [0, 2]] = pixels[..., [2, 0]]
    return pixels


def _read_mat(path: Path, variables: tuple[str, ...]) -> Array | dict[str, Any]:
    import pymatreader  # SciPy's file readers take a fifth of a second to import

    listed = pymatreader.whosmat(path)
    shapes = {name: shape for name, shape, _ in listed}
    candidates = [name for name in variables if name in shapes]
    if not candidates:
        numeric = [name for name, _, kind in listed if kind.startswith(_NUMERIC_CLASSES)]
        candidates = [name for name in numeric if min(shapes[name]) > 1] or numeric
    if len(candidates) != 1:
        found = ", ".join(f"{name} ({kind}, {' x '.join(map(str, shape))})" for name, shape, kind in listed)
        wanted = " or ".join([*variables, "a single matrix"])
        raise InputError(f"{path}: holds {found or 'no variables'}. Save it with just one: {wanted}.")
    name = candidates[0]
    _check_shape(shapes[name][:2] if shapes[name][2:] == (3,) else shapes[name], path)
    value = pymatreader.read_mat(path, variable_names=[name])[name]
    return {name: value} if name in variables else np.reshape(value, shapes[name])
