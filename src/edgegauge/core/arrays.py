"""Array intake: anything array-like in, one layout out.

Images leave as float32 on [0, 1], shaped (H, W) or (H, W, 3) in RGB order. Strength maps leave as
(H, W) float32, or float64 where they came so. All are C-contiguous, so kernels compile once.
"""

import sys
from typing import Any

import numpy as np
from numpy.typing import NDArray

from edgegauge.core.errors import InputError
from edgegauge.core.pillow_images import is_pillow_image, pillow_pixels

Array = NDArray[Any]

MAX_PIXELS = 256_000_000
# Noise or sharpening overshoots [0, 1] a little; a 0-255 image overshoots it a lot.
_OVERSHOOT = 2


def is_tensor(value: Any) -> bool:
    """Recognise a PyTorch tensor without importing PyTorch."""
    torch = sys.modules.get("torch")
    return torch is not None and isinstance(value, torch.Tensor)


def as_array(value: Any, name: str) -> Array:
    """A numeric NumPy array from an array, a tensor, a Pillow image or nested lists."""
    if is_pillow_image(value):
        value = pillow_pixels(value)
    if is_tensor(value):
        value = value.detach().cpu()
        value = (value.float() if value.is_floating_point() and value.element_size() < 4 else value).numpy()
    try:
        array = np.asarray(value)
    except ValueError as error:
        raise InputError(f"{name}: not a rectangular array of numbers") from error
    if array.dtype.kind not in "biuf":
        raise InputError(f"{name}: expected an array of real numbers, found {array.dtype} values")
    return array if array.dtype.isnative else array.astype(array.dtype.newbyteorder("="))


def check_size(height: int, width: int, name: str) -> None:
    """Refuse an image with no pixels or too many."""
    if height * width > MAX_PIXELS:
        raise InputError(
            f"{name}: {width} x {height} is over the limit of {MAX_PIXELS // 10**6} megapixels. Cut it into tiles."
        )
    if height * width == 0:
        raise InputError(f"{name}: has no pixels")


def squeezed(array: Array) -> Array:
    """Drop the unit axes of (H, W, 1), (1, H, W) and (1, 1, H, W).

    (1, N, 3) stays: it is one row of colour pixels.
    """
    while array.ndim > 2 and array.shape[0] == 1 and not has_channels(array):
        array = array[0] if array.ndim > 3 or array.shape[2] > 1 else array[..., 0]
    return array[..., 0] if array.ndim == 3 and array.shape[2] == 1 else array


def has_channels(array: Array) -> bool:
    """Whether a squeezed array is one picture with colour channels last."""
    return array.ndim == 3 and array.shape[2] in (3, 4)


def full_scale(dtype: np.dtype[Any]) -> int | None:
    """The value that stands for 1 in this type, or None for integers too wide to have one."""
    if dtype.kind in "bf":
        return 1
    return int(np.iinfo(dtype).max) if dtype.itemsize <= 2 else None


def as_plane(value: Any, name: str) -> Array:
    """One finite (H, W) map in its own type. Grey saved as RGB or with opaque alpha counts."""
    array = squeezed(as_array(value, name))
    if array.ndim != 2 and not has_channels(array):
        raise InputError(f"{name}: expected one map of shape (H, W), found shape {array.shape}")
    check_size(array.shape[0], array.shape[1], name)
    _require_finite(array, name)
    if array.ndim == 2:
        return array
    if array.shape[2] == 4 and (array[..., 3] != full_scale(array.dtype)).any() and not _only_background_clear(array):
        raise InputError(
            f"{name}: has transparent pixels, so its strengths are not plain. Save it as grey, with no alpha: "
            "bright edges on black."
        )
    if not is_grey(array):
        raise InputError(f"{name}: is in true colour (its channels differ), but a map has one value a pixel")
    return array[..., 0]


def _only_background_clear(array: Array) -> bool:
    """Whether the clear pixels are just those of the darkest or the lightest grey, as a PNG's `tRNS` makes them."""
    grey, clear = array[..., 0], array[..., 3] == 0
    plain = (clear | (array[..., 3] == full_scale(array.dtype))).all()
    return bool(plain) and any(np.array_equal(clear, grey == end) for end in (grey.min(), grey.max()))


def is_grey(colour: Array) -> bool:
    """Whether the three colour channels are equal."""
    return all(
        np.array_equal(part[..., 0], part[..., 1]) and np.array_equal(part[..., 0], part[..., 2])
        for part in (colour[::16, ::16], colour)
    )


def holds_only_0_and_1(array: Array) -> bool:
    """Whether this is an integer array that means on and off."""
    return array.dtype.kind != "f" and array.max() <= 1 and array.min() >= 0


def as_strength(value: Any, name: str = "edges", *, one_is_full: bool | None = None) -> Array:
    """A strength map, bright on dark. 8- and 16-bit integers are scaled by their type's range.

    `one_is_full` says whether integers are binary; by default they are when they hold only 0 and 1.
    """
    plane = as_plane(value, name)
    if one_is_full is None:
        one_is_full = holds_only_0_and_1(plane)
    scale = 1 if one_is_full else full_scale(plane.dtype)
    if scale is None or (plane.dtype.kind == "f" and plane.dtype.itemsize >= 8):
        return _owned(plane, np.float64)
    return _scaled(plane, scale)


def white_level(array: Array) -> float | None:
    """For floats and wide integers, the least usual white (1, 255, 65535, ...) that holds them; otherwise None."""
    if array.dtype.kind != "f" and full_scale(array.dtype) is not None:
        return None
    greatest = max(float(array.max()), -2 * float(array.min()))
    slack = _OVERSHOOT if array.dtype.kind == "f" else 1
    return next((white for white in (1, 255, 65535, 2.0**24, 2.0**32) if greatest <= slack * white), greatest)


def as_image(value: Any, name: str = "image", white: float | None = None) -> Array:
    """A grey or RGB picture. Transparent parts are laid over mid grey.

    8- and 16-bit integers are scaled by their type's range. Other types are divided by `white`, or else by their
    own `white_level`, so that counts give the same picture in any type.
    """
    array = squeezed(as_array(value, name))
    if is_tensor(value) and array.ndim == 3 and array.shape[0] == 3:
        array = array.transpose(1, 2, 0)
    if array.ndim != 2 and not has_channels(array):
        raise InputError(f"{name}: expected shape (H, W) or (H, W, 3), found {array.shape}")
    check_size(array.shape[0], array.shape[1], name)
    _require_finite(array, name)
    own = white_level(array)
    if own is not None and white is not None and own > white:
        raise InputError(
            f"{name}: its values reach {float(array.max()):g}, but the other images run from 0 to {white:g}. "
            "Save them all on one scale."
        )
    image = _scaled(array, full_scale(array.dtype) or 1 if own is None else white or own)
    if image.ndim == 3 and image.shape[2] == 4:
        opacity = image[..., 3:]
        image = image[..., :3] * opacity + (1 - opacity) / 2
    return np.ascontiguousarray(image[..., 0]) if image.ndim == 3 and is_grey(image) else image


def _scaled(array: Array, scale: float) -> Array:
    if scale == 1:
        return _owned(array, np.float32)
    # A true division, so that the 8- and 16-bit forms of one picture give the same floats.
    return np.divide(array, np.float32(scale), dtype=np.float32, order="C")


def _owned(array: Array, dtype: type) -> Array:
    return np.require(array, dtype, ["C_CONTIGUOUS", "WRITEABLE", "ALIGNED", "ENSUREARRAY"])


def _require_finite(array: Array, name: str) -> None:
    if array.dtype.kind == "f" and not (np.isfinite(array.min()) and np.isfinite(array.max())):
        raise InputError(f"{name}: holds NaN or infinity. Replace those values, for instance with 0.")
