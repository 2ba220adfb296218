"""Pillow's images as arrays. Nothing here imports Pillow."""

import sys
from typing import Any

import numpy as np
from numpy.typing import NDArray

_ORIENTATION_TAG = 274


class PaletteIndices(np.ndarray):
    """Labels that came as the indices of a palette of colours."""


def is_pillow_image(value: Any) -> bool:
    """Recognise a Pillow image without importing Pillow."""
    module = sys.modules.get("PIL.Image")
    return module is not None and isinstance(value, module.Image)


def exif_orientation(image: Any) -> int:
    """How the stored pixels are turned, as EXIF counts it: 1 is upright."""
    return image.getexif().get(_ORIENTATION_TAG, 1)


def upright(pixels: NDArray[Any], orientation: int) -> NDArray[Any]:
    """Turn stored pixels as a viewer would."""
    if orientation in (5, 6, 7, 8):
        pixels = pixels.swapaxes(0, 1)
    return pixels[:: -1 if orientation in (3, 4, 7, 8) else 1, :: -1 if orientation in (2, 3, 6, 7) else 1]


def pillow_pixels(image: Any, indices: bool = False) -> NDArray[Any]:
    """Grey, RGB or RGBA pixels, upright. With `indices`, a palette of labels gives those."""
    if image.mode == "P":
        pixels = through_palette(np.asarray(image), _palette(image), indices)
    elif image.mode in ("LA", "La", "PA", "RGBa") or ("transparency" in image.info and image.mode in ("L", "RGB")):
        pixels = np.asarray(image.convert("RGBA"))
    elif image.mode in ("1", "L", "RGB", "RGBA", "F") or image.mode.startswith("I"):
        pixels = np.asarray(image)
        # Pillow's booleans are bytes of 255, which NumPy and OpenCV do not expect.
        pixels = pixels.view(np.uint8) > 0 if pixels.dtype == bool else pixels
    else:
        pixels = np.asarray(image.convert("RGB"))
    return upright(pixels, exif_orientation(image))


def _palette(image: Any) -> NDArray[Any]:
    palette = np.tile(np.array([0, 0, 0, 255], np.uint8), (256, 1))
    listed = np.reshape(image.getpalette("RGBA") or [], (-1, 4))
    palette[: len(listed)] = listed
    opacity = image.info.get("transparency", b"")
    if isinstance(opacity, int):
        palette[opacity, 3] = 0
    else:
        palette[: len(opacity), 3] = list(opacity)
    return palette


def through_palette(stored: NDArray[Any], palette: NDArray[Any], indices: bool) -> NDArray[Any]:
    """The pixels of a palette picture, whose palette is RGBA. With `indices`, its labels where it holds labels."""
    in_use = np.flatnonzero(np.bincount(stored.ravel()))
    colours = palette[in_use]
    distinct, opaque = len(np.unique(colours, axis=0)), colours[:, 3] == np.iinfo(palette.dtype).max
    grey = bool((colours[:, :3] == colours[:, :1]).all())
    no_palette = distinct == 1 < len(in_use)
    # A palette of distinct greys is only a way to store a grey picture; and on a clear layer, opacity is the drawing.
    labels = opaque[in_use > 0].all() and not (grey and distinct == len(in_use))
    if no_palette or (indices and labels):
        return stored.view(PaletteIndices) if indices else stored
    return palette[:, slice(4) if not opaque.all() else 0 if grey else slice(3)][stored]
