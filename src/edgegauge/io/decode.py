"""Files to arrays, in the type that they were saved in: upright, and grey, RGB or RGBA."""

import math
import re
import zipfile
from contextlib import suppress
from pathlib import Path
from typing import Any

import numpy as np

from edgegauge.core.arrays import Array, check_size
from edgegauge.core.errors import InputError
from edgegauge.core.files import reading
from edgegauge.io.matlab import read_mat
from edgegauge.io.pictures import picture_size, read_picture
from edgegauge.io.tiff import list_pages, read_tiff

JPEG_SUFFIXES = frozenset({".jpg", ".jpeg", ".jfif", ".jpe"})
TIFF_SUFFIXES = frozenset({".tif", ".tiff", ".btf"})
ARRAY_SUFFIXES = frozenset({".npy", ".npz", ".mat"})
_OTHER_SUFFIXES = frozenset({".png", ".gif", ".bmp", ".webp", ".pgm", ".ppm", ".pbm", ".pnm"})
SUFFIXES = JPEG_SUFFIXES | TIFF_SUFFIXES | ARRAY_SUFFIXES | _OTHER_SUFFIXES

#: How each format of picture starts. tifffile reads TIFF; the other names are Pillow's, for `read_picture`.
_SIGNATURES = {
    "Png": rb"\x89PNG",
    "Jpeg": rb"\xff\xd8",
    "Tiff": rb"II[*+]\0|MM\0[*+]",
    "Gif": rb"GIF8",
    "Bmp": rb"BM",
    "WebP": rb"RIFF....WEBP",
    "Ppm": rb"P[1-6]\s",
}
_PLANES_AS_COSTLY = 25
_AS_PNG = "Save it as PNG or TIFF."
_AS_STACK = "Export it as a TIFF stack, for instance with Fiji."
#: What we do not read: its suffixes, what it is, and what to do.
_UNREAD = (
    ("mp4 mov avi mkv webm m4v mpg mpeg wmv", "a video", "Save its frames first: ffmpeg -i VIDEO frames/%05d.png"),
    ("heic heif avif jxl jp2 j2k exr hdr tga psd xcf ico pcx", "a picture in a format that is not read", _AS_PNG),
    ("cr2 cr3 nef arw dng orf raf rw2 raw", "a camera's raw file", "Develop it to a 16-bit TIFF."),
    ("svg pdf eps ai", "a vector drawing or a document", "Export it as PNG, at the size of the image."),
    ("dcm dicom nii nrrd mha mhd mrc fits", "a medical or scientific volume", _AS_STACK),
    ("czi nd2 lif lsm oib oir vsi ims svs ndpi", "a microscope's own file", _AS_STACK),
    ("h5 hdf5 pt pth pkl", "a store of arrays", "Save each array with numpy.save."),
    ("zip tar gz tgz 7z rar", "an archive", "Unpack it, and give the folder."),
    ("txt lst csv tsv", "text", "If it lists images and their truths, pass it as --pairs."),
    ("json", "JSON", "LabelMe and COCO files are read as truth only; a list of files goes to --pairs."),
    ("xml roi", "an annotation in a format that is not read", "Export it as label images, LabelMe or COCO."),
)
_UNREAD_BY_SUFFIX = {f".{suffix}": f"is {what}. {remedy}" for all_, what, remedy in _UNREAD for suffix in all_.split()}
_NOT_PICTURES = frozenset({".txt", ".lst", ".csv", ".tsv", ".json", ".xml", ".pdf", ".zip", ".pt", ".pth", ".pkl"})


def is_jpeg(path: Path) -> bool:
    """Whether the file is lossy."""
    return path.suffix.lower() in JPEG_SUFFIXES


def why_unread(path: Path) -> str | None:
    """What a file of a known kind that we do not read is, and what to do about it."""
    return _UNREAD_BY_SUFFIX.get(path.suffix.lower())


def is_unread_picture(path: Path) -> bool:
    """Whether the file holds pictures in a format that we do not read."""
    return why_unread(path) is not None and path.suffix.lower() not in _NOT_PICTURES


def read_file(path: Path, variables: tuple[str, ...] = (), *, indices: bool = False) -> Array | dict[str, Any]:
    """The array in a file. A `.mat` file that has one of `variables` gives that, under its name.

    With `indices`, the pixels are labels: a palette gives its indices, and no value is scaled.
    """
    suffix = path.suffix.lower()
    if suffix == ".mat":
        with reading(path, "MATLAB file"):
            return read_mat(path, variables)
    if suffix in ARRAY_SUFFIXES:
        with reading(path, "NumPy file"):
            return _read_npy(path) if suffix == ".npy" else _read_npz(path)
    with reading(path, "image"):
        kind = _format_of(path)
        return read_tiff(path, indices) if kind == "Tiff" else read_picture(kind, path, indices)


def likely_pixels(path: Path) -> int:
    """A file's pixels, from its header; for any other file, or a damaged one, a guess from its length."""
    with suppress(Exception):
        if path.suffix.lower() == ".npy":
            return pixels_in(np.load(path, mmap_mode="r", allow_pickle=False).shape)
        if path.suffix.lower() in ARRAY_SUFFIXES | {".json"}:
            return path.stat().st_size
        if (kind := _format_of(path)) == "Tiff":
            return list_pages(path)[0].pixels
        with path.open("rb") as file:
            return math.prod(picture_size(kind, file))
    return 0


def pixels_in(shape: tuple[int, ...]) -> int:
    """The pixels of an array's picture. Further planes are held but worked on in turn, so each counts for little."""
    plane = math.prod(sorted(shape)[-2:])
    return plane + (math.prod(shape) - plane) // _PLANES_AS_COSTLY


def _format_of(path: Path) -> str:
    with path.open("rb") as file:
        start = file.read(16)
    if cause := why_unread(path):
        raise InputError(f"{path}: {cause}")
    for kind, signature in _SIGNATURES.items():
        if re.match(signature, start, re.DOTALL):
            return kind
    if start.startswith(b"version https://"):
        raise InputError(f"{path}: is a Git LFS pointer, not the picture. Run git lfs pull.")
    if start[4:8] == b"ftyp":
        raise InputError(f"{path}: is a HEIC or AVIF picture, or a video, whatever its name says. {_AS_PNG}")
    if path.suffix.lower() not in SUFFIXES:
        raise InputError(f"{path}: is not a kind of file that is read. {_AS_PNG}")
    raise ValueError("no image header")


def _check_shape(shape: tuple[int, ...], path: Path) -> None:
    shape = shape[:2] if shape[2:] in ((3,), (4,)) else shape
    check_size(math.prod(shape[:1]), math.prod(shape[1:]), str(path))


def _read_npy(path: Path) -> Array:
    mapped = np.load(path, mmap_mode="r", allow_pickle=False)
    _check_shape(mapped.shape, path)
    return np.array(mapped)


def _read_npz(path: Path) -> Array:
    with zipfile.ZipFile(path) as archive:
        shapes = {name: _stored_shape(archive, name) for name in archive.namelist() if name.endswith(".npy")}
        pictures = [name for name, shape in shapes.items() if len(shape) > 1]
        if len(pictures) != 1:
            found = ", ".join(f"{name.removesuffix('.npy')} {shape}" for name, shape in shapes.items())
            raise InputError(f"{path}: holds {found or 'no arrays'}. Save it with just one picture.")
        _check_shape(shapes[pictures[0]], path)
        with archive.open(pictures[0]) as file:
            return np.lib.format.read_array(file, allow_pickle=False)


def _stored_shape(archive: zipfile.ZipFile, name: str) -> tuple[int, ...]:
    with archive.open(name) as file:
        first_version = np.lib.format.read_magic(file) == (1, 0)
        return (np.lib.format.read_array_header_1_0 if first_version else np.lib.format.read_array_header_2_0)(file)[0]
