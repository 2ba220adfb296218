"""The images that a report's explorer holds: which ones, and how they are kept within its size."""

import math
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from itertools import accumulate

import numpy as np

from edgegauge.core.arrays import Array
from edgegauge.core.layers import Layer, Window, pack

#: The bytes of all the images. As text they grow by a third, which leaves a report room under 15 MB.
BUDGET = 8_000_000
#: What a pixel is in `ShownImage.marks`.
TRUE, IGNORED = 1, 2
MOST_IMAGES = 8
_LEAST_IMAGES = 3
#: No more images are begun past this many pixels over all the maps, so that drawing stays a small part of the work.
_ENOUGH_PIXELS = 30_000_000
#: Phones refuse a larger canvas.
_LONGEST_SIDE = 4096
_JPEG_QUALITY = 90


@dataclass(frozen=True, kw_only=True)
class ShownImage:
    """An image with each map's outcome, never scaled: one that is too large is cut to the window with most truth."""

    name: str
    #: Why it was chosen.
    reason: str = ""
    #: The height and width of the whole image, and the top and left of the part that is held.
    whole: tuple[int, ...]
    corner: tuple[int, int]
    #: The photograph as a JPEG, if there is one.
    photograph: bytes | None = field(repr=False)
    #: A zlib stream of one byte a pixel: 0, `TRUE` or `IGNORED`.
    marks: bytes = field(repr=False)
    layers: tuple[Layer, ...] = field(repr=False)

    @property
    def kinds(self) -> Array:
        """The first map at its reported threshold: 1 where a pixel is right, 2 where wrong, and 3 where missed."""
        return self.layers[0].kinds()

    @property
    def size(self) -> int:
        """Its bytes in a report, before they are turned into text."""
        return len(self.photograph or b"") + len(self.marks) + sum(layer.size for layer in self.layers)


def show_image(
    name: str, image: Array | None, truths: Sequence[Array], ignored: Array | None, layers: Sequence[Layer]
) -> ShownImage:
    """Pack one image, within a third of the budget. The layers must hold no ignored pixel."""
    whole = layers[0].shape
    marks = np.zeros(whole, np.uint8)
    for truth in truths:
        marks[truth] = TRUE
    if ignored is not None:
        marks[ignored] = IGNORED
    pixels = None if image is None else eight_bits(image)
    shape = _shape_within(whole, _LONGEST_SIDE**2)
    while True:
        window = _busiest_window(marks, shape)
        shown = ShownImage(
            name=name,
            whole=whole,
            corner=(window[0].start, window[1].start),
            photograph=None if pixels is None else _jpeg(pixels[window]),
            marks=pack(marks[window]),
            layers=tuple(layer if shape == whole else layer.cropped(window) for layer in layers),
        )
        room = BUDGET / _LEAST_IMAGES / shown.size
        if room >= 1 or shape == (1, 1):
            return shown
        shape = _shape_within(whole, 0.85 * room * math.prod(shape))


def telling_images(scores: Array, names: Sequence[str], costs: Array | None = None) -> dict[int, str]:
    """The positions of all the images worth a look, the most telling first, each with the reason.

    `scores` is (maps, images), with the map that the report is about first and its nearest rival second.
    With `costs`, the images that cost the first map most take the lead.

    Examples
    --------
    >>> telling_images(np.array([[0.5, 0.9, 0.1]]), ["ours"])
    {0: 'typical of ours', 2: 'worst for ours', 1: 'best for ours'}
    """
    own, order = names[0], np.argsort(scores[0], kind="stable")
    picks = [(order[len(order) // 2], f"typical of {own}"), (order[0], f"worst for {own}")]
    costliest = [] if costs is None else [(at, "next costliest") for at in np.argsort(-costs, kind="stable")]
    if costliest:
        picks = [(costliest[0][0], "costliest")]
    if len(scores) > 1:
        lead = scores[0] - scores[1]
        picks += [(lead.argmax(), f"furthest ahead of {names[1]}")] * bool(lead.max() > 0)
        picks += [(lead.argmin(), f"furthest behind {names[1]}")] * bool(lead.min() < 0)
    picks += costliest or [(order[-1], f"best for {own}")]
    if len(scores) > 2:
        picks.append((scores.std(axis=0).argmax(), "the detectors differ most"))
    for share in (0.25, 0.75, 0.125, 0.375, 0.625, 0.875, 0.5):
        picks.append((order[int(share * len(order))], f"{'harder' if share < 0.5 else 'easier'} for {own}"))
    reasons: dict[int, str] = {}
    for position, reason in picks:
        reasons.setdefault(int(position), reason if len(order) > 1 else "")
    return reasons


def gather_images(
    show: Callable[[Sequence[int]], Iterable[ShownImage]], reasons: dict[int, str], most: int = MOST_IMAGES
) -> tuple[ShownImage, ...]:
    """As many of the images as fit the budget, in the order of `reasons`. `show` packs those at some positions."""
    positions = list(reasons)[:most]

    def explained(part: Sequence[int]) -> Iterator[ShownImage]:
        packed = list(show(part)) if part else []
        return (replace(image, reason=reasons[position]) for position, image in zip(part, packed))

    shown = list(explained(positions[:_LEAST_IMAGES]))
    if len(positions) > len(shown):
        pixels = sum(math.prod(image.whole) * len(image.layers) for image in shown)
        share_used = max(pixels / _ENOUGH_PIXELS, sum(image.size for image in shown) / BUDGET)
        shown += explained(positions[len(shown) : int(len(shown) / share_used)])
    return tuple(image for image, total in zip(shown, accumulate(image.size for image in shown)) if total <= BUDGET)


def _shape_within(whole: tuple[int, ...], pixels: float) -> tuple[int, int]:
    """The squarest window of at most this many pixels."""
    short = max(1, min(*whole, int(math.sqrt(pixels)), _LONGEST_SIDE))
    long = max(1, min(max(whole), int(pixels / short), _LONGEST_SIDE))
    return (short, long) if whole[0] < whole[1] else (long, short)


def _busiest_window(marks: Array, shape: tuple[int, int]) -> Window:
    """The rows with most true pixels, then the columns with most in those rows; the middle on a tie."""
    truth, window = marks == TRUE, []
    for length in shape:
        running = np.append(0, truth.sum(axis=1).cumsum())
        held = running[length:] - running[:-length]
        best = np.flatnonzero(held == held.max())
        start = int(best[len(best) // 2])
        window.append(slice(start, start + length))
        truth = truth[window[-1]].T
    return window[0], window[1]


def eight_bits(image: Array) -> Array:
    """Stretched, so that a dim frame shows and a few hot pixels do not darken it."""
    step = max(1, math.isqrt(image.size) // 256)
    low, high = np.quantile(image[::step, ::step], [0.001, 0.999]).tolist()
    if low == high:
        low, high = float(image.min()), float(image.max())
    return ((image - low) * (255 / (high - low or 1))).clip(0, 255).round().astype(np.uint8)


def _jpeg(pixels: Array) -> bytes:
    import cv2

    blue_first = pixels[..., ::-1] if pixels.ndim == 3 else pixels
    return cv2.imencode(".jpg", blue_first, [cv2.IMWRITE_JPEG_QUALITY, _JPEG_QUALITY])[1].tobytes()
