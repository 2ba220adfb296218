"""TIFF files and their pages, through tifffile."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from edgegauge.core.arrays import Array, check_size, full_scale
from edgegauge.core.errors import InputError
from edgegauge.core.pillow_images import through_palette, upright

# Values of the tags PhotometricInterpretation and ExtraSamples.
_WHITE_IS_ZERO, _BLACK_IS_ZERO, _RGB, _PALETTE, _CMYK, _YCBCR = 0, 1, 2, 3, 5, 6
_PREMULTIPLIED, _ALPHA = 1, 2
_JPEG_COMPRESSIONS = (6, 7)


@dataclass(frozen=True)
class Page:
    """One picture of a TIFF file."""

    path: Path
    #: Where its description starts in the file, so that a page is found without walking through those before it.
    offset: int
    pixels: int
    #: ImageJ describes only the first picture of a large stack. This many lie between that one and this.
    skipped: int = 0


def list_pages(path: Path) -> list[Page]:
    """The pictures of a file, less its thumbnails."""
    import tifffile

    with tifffile.TiffFile(path) as file:
        found = [
            Page(path, page.offset, page.imagelength * page.imagewidth)
            for page in map(tifffile.TiffPage.aspage, file.pages)  # type: ignore[arg-type]
            if not (page.is_reduced or page.is_mask) or page.index == 0 == len(file.pages) - 1
        ]
        if len(file.pages) == 1 and (file.is_imagej or file.is_shaped) and file.series[0].is_truncated:
            count = file.series[0].size // file.pages.first.size
            return [Page(path, found[0].offset, found[0].pixels, skipped) for skipped in range(count)]
        if file.is_imagej and file.imagej_metadata and file.imagej_metadata.get("images", 0) > len(file.pages):
            raise ValueError("some of its pages are missing")
    largest = max(page.pixels for page in found)
    # Not every writer marks a thumbnail as one.
    full = [page for page in found if page.pixels * 3 > largest]
    return full if len(full) == 1 else found


def read_tiff(path: Path, indices: bool) -> Array:
    """The one picture of a file."""
    pages = list_pages(path)
    if len(pages) > 1:
        raise InputError(f"{path}: is a stack of {len(pages)} pages, where one picture is wanted. Give one page.")
    return read_page(pages[0], indices)


def read_page(page: Page, indices: bool) -> Array:
    """Grey, RGB or RGBA pixels, upright, with white at the top of their type."""
    import tifffile

    with tifffile.TiffFile(page.path) as file:
        file.filehandle.seek(page.offset)
        stored = tifffile.TiffPage(file, index=0)
        check_size(stored.imagelength * stored.imagedepth, stored.imagewidth, str(page.path))
        if stored.imagedepth > 1 or (stored.samplesperpixel > 4 and stored.photometric != _RGB):
            raise InputError(
                f"{page.path}: has {max(stored.samplesperpixel, stored.imagedepth)} bands in one page. "
                "Save the one that you want, or three as RGB."
            )
        if page.skipped:
            file.filehandle.seek(stored.dataoffsets[0] + page.skipped * stored.nbytes)
            samples = file.filehandle.read_array(file.byteorder + np.dtype(stored.dtype).char, stored.size)
        else:
            samples = stored.asarray(maxworkers=1)
        planes, _, height, width, interleaved = stored.shaped
        bands = np.moveaxis(samples.reshape(planes, height, width, interleaved), 0, 2).reshape(height, width, -1)
        return upright(_as_shown(bands, stored, indices, page.path), stored.tags.valueof("Orientation", 1))


def _as_shown(bands: Array, stored: Any, indices: bool, path: Path) -> Array:
    kind, extras = stored.photometric, stored.extrasamples
    if kind == _PALETTE:
        palette = np.vstack([stored.colormap, np.full(stored.colormap.shape[1], 65535)]).T
        # Some writers put 8-bit colours in the 16-bit table.
        palette = palette >> 8 if stored.colormap.max() > 255 else palette
        return through_palette(bands[..., 0].astype(np.uint16), palette.astype(np.uint8), indices)
    white = full_scale(bands.dtype) or int(np.iinfo(bands.dtype).max)
    if bands.dtype.kind == "u" and stored.bitspersample not in (8, 16, 32, 64):
        top = 2**stored.bitspersample - 1
        bands, white = (bands, top) if indices else (np.rint(bands * (white / top)).astype(bands.dtype), white)
    if kind == _CMYK:
        return np.rint((white - bands[..., :3]) * (1 - bands[..., 3:4] / white)).astype(bands.dtype)
    if kind not in (_WHITE_IS_ZERO, _BLACK_IS_ZERO, _RGB) and not (
        kind == _YCBCR and stored.compression in _JPEG_COMPRESSIONS
    ):
        raise InputError(f"{path}: its colours are stored as {getattr(kind, 'name', kind)}. Save it as RGB or grey.")
    count = 3 if bands.shape[2] >= 3 else 1
    colour = bands[..., :count]
    if kind == _WHITE_IS_ZERO:
        colour = white - colour if colour.dtype.kind in "uf" else ~colour
    # An RGB page with a fourth band that it does not describe has alpha by custom.
    extra = extras[-1] if len(extras) and bands.shape[2] == count + 1 else _ALPHA * (bands.shape[2] == 4)
    if extra not in (_PREMULTIPLIED, _ALPHA):
        return colour[..., 0] if count == 1 else colour
    alpha = bands[..., count:]
    if extra == _PREMULTIPLIED:
        straight = np.minimum(colour * (white / np.where(alpha > 0, alpha, white)), white)
        colour = (straight if bands.dtype.kind == "f" else np.rint(straight)).astype(bands.dtype)
    return np.dstack([*[colour] * (3 // count), alpha])
