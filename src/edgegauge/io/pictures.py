"""PNG, JPEG, WebP, BMP, GIF and Netpbm files. Pillow reads headers and palettes, and OpenCV all other pixels."""

import io
import re
import struct
from collections.abc import Iterator
from importlib import import_module
from pathlib import Path
from typing import Any, BinaryIO

import cv2
import numpy as np

from edgegauge.core.arrays import Array, check_size, has_channels
from edgegauge.core.errors import InputError
from edgegauge.core.pillow_images import exif_orientation, pillow_pixels, upright

_PNG_DEPTH_BYTE, _PNG_TYPE_BYTE, _PNG_PALETTE_TYPE = 24, 25, 3
#: A clear grey, a rotation and an animation. A PNG with none of them, and no palette, needs only OpenCV.
_PNG_CHUNKS_FOR_PILLOW = frozenset({b"tRNS", b"eXIf", b"acTL"})
_NETPBM_HEADER = re.compile(rb"P([2356])(?:(?:\s|#[^\n\r]*[\n\r])+(\d+)){3}")


def open_header(plugin: str, file: BinaryIO) -> Any:
    """A Pillow image whose pixels are not yet read. `Image.open` would add a size limit below our own."""
    return getattr(import_module(f"PIL.{plugin}ImagePlugin"), f"{plugin}ImageFile")(file)


def picture_size(plugin: str, file: BinaryIO) -> tuple[int, int]:
    """Height and width, from the header."""
    width, height = struct.unpack(">16xII", file.read(24)) if plugin == "Png" else open_header(plugin, file).size
    return height, width


def read_picture(plugin: str, path: Path, indices: bool) -> Array:
    """Grey, RGB or RGBA pixels, upright. `plugin` is Pillow's name for the format."""
    data = path.read_bytes()
    check_size(*picture_size(plugin, io.BytesIO(data)), str(path))
    if plugin == "Jpeg":
        # These flags turn a JPEG upright, but would drop the other formats' transparency.
        return _decoded(data, cv2.IMREAD_ANYCOLOR | cv2.IMREAD_ANYDEPTH)
    if plugin == "Ppm":
        return _scaled_by_maxval(_decoded(data), data, indices)
    if (
        plugin == "Png"
        and data[_PNG_TYPE_BYTE] != _PNG_PALETTE_TYPE
        and _PNG_CHUNKS_FOR_PILLOW.isdisjoint(_png_chunks(data))
    ):
        return _decoded(data)
    header = open_header(plugin, io.BytesIO(data))
    if getattr(header, "is_animated", False):
        raise InputError(f"{path}: is an animation. Save its frames as separate files, or as a TIFF stack.")
    if header.mode == "P" or plugin == "Gif":
        return pillow_pixels(header, indices)
    pixels = _decoded(data)
    if plugin == "Png" and pixels.ndim == 2 and "transparency" in header.info:
        pixels = _with_clear_grey(pixels, header.info["transparency"], data[_PNG_DEPTH_BYTE])
    return upright(pixels, exif_orientation(header))


def _png_chunks(data: bytes) -> Iterator[bytes]:
    start = 8
    while start + 8 <= len(data):
        length, name = struct.unpack_from(">I4s", data, start)
        yield name
        start += length + 12


def _decoded(data: bytes, flags: int = cv2.IMREAD_UNCHANGED) -> Array:
    pixels = cv2.imdecode(np.frombuffer(data, np.uint8), flags)
    if pixels is None:
        raise ValueError("its pixels do not decode")
    if has_channels(pixels):
        return cv2.cvtColor(pixels, cv2.COLOR_BGR2RGB if pixels.shape[2] == 3 else cv2.COLOR_BGRA2RGBA)
    return pixels


def _with_clear_grey(pixels: Array, clear: int, depth: int) -> Array:
    white = np.iinfo(pixels.dtype).max
    shown = min(clear * white // (2**depth - 1), white)
    return np.dstack([pixels, pixels, pixels, (pixels != shown) * pixels.dtype.type(white)])


def _scaled_by_maxval(pixels: Array, data: bytes, indices: bool) -> Array:
    header, white = _NETPBM_HEADER.match(data), np.iinfo(pixels.dtype).max
    if header is None or (maxval := int(header[2])) == white:
        return pixels
    # OpenCV scales 8-bit text files, and no others.
    now = white if header[1] in b"23" and white == 255 else maxval
    return np.rint(np.minimum(pixels, now) * ((maxval if indices else white) / now)).astype(pixels.dtype)
