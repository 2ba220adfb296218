"""Noise-free layouts, painted back to front from signed distances (negative inside)."""

from collections.abc import Callable

import cv2
import numpy as np

from edgegauge.core.arrays import Array
from edgegauge.ops.thinning import thin

Outline = Callable[[Array, Array], Array]
SHAPES = ("step", "line", "circle", "corner", "junction", "clutter")
_CLUTTER_TONES = 5
_CLUTTER_AREA_PER_SHAPE = 64 * 64


class Canvas:
    """Tones, in edge heights, and the truth between them. Pixel (0, 0) is at the centre."""

    def __init__(self, height: int, width: int) -> None:
        self.y = np.arange(height, dtype=float)[:, None] - height // 2
        self.x = np.arange(width, dtype=float)[None] - width // 2
        self.tone = np.zeros((height, width), np.float32)
        self.pure_tone = np.zeros((height, width), np.int8)
        self.truth = np.zeros((height, width), bool)

    def paint(
        self, outline: Outline, choose_tone: Callable[[set[int]], int | None], window: tuple[slice, slice]
    ) -> None:
        """Lay a shape over the rest, in a tone chosen from those that it does not touch."""
        distance = outline(self.x[:, window[1]], self.y[window[0]])
        tone = choose_tone(set(np.unique(self.pure_tone[window][abs(distance) < 2]).tolist()))
        if tone is None:
            return
        inside = distance < 0
        self.tone[window] += np.clip(0.5 - distance, 0, 1) * (tone - self.tone[window])
        self.pure_tone[window][inside] = tone
        self.truth[window] = (self.truth[window] & ~inside) | _nearest_to_outline(distance)


def _nearest_to_outline(distance: Array) -> Array:
    """Of each 4-neighbour pair that the outline parts, the pixel nearer to it."""
    marked = np.zeros(distance.shape, bool)
    for values, marks in ((distance, marked), (distance.T, marked.T)):
        parted = (values[1:] < 0) != (values[:-1] < 0)
        first_is_nearer = abs(values[:-1]) <= abs(values[1:])
        marks[:-1] |= parted & first_is_nearer
        marks[1:] |= parted & ~first_is_nearer
    return marked


def _half_plane(normal: float, centre_x: float, centre_y: float) -> Outline:
    """Inside is the side that the angle `normal` points to."""
    along_x, along_y = round(np.cos(normal), 12), round(np.sin(normal), 12)
    return lambda x, y: (centre_x - x) * along_x + (centre_y - y) * along_y


def _disc(centre_x: float, centre_y: float, radius: float) -> Outline:
    return lambda x, y: np.hypot(x - centre_x, y - centre_y) - radius


def _overlap(outlines: list[Outline]) -> Outline:
    return lambda x, y: np.max([outline(x, y) for outline in outlines], axis=0)


def lay_out(
    shape: str, size: tuple[int, int], margin: int, angle: float | None, random: np.random.Generator
) -> tuple[Array, Array]:
    """The tones, centred on zero, and the thin truth of a scene with `margin` pixels all round."""
    canvas = Canvas(size[0] + 2 * margin, size[1] + 2 * margin)
    turn = np.radians(angle if angle is not None else 0 if shape == "step" else random.uniform(0, 360))
    centre = (0.0, 0.0) if shape == "step" else random.uniform(-0.5, 0.5, 2)
    if shape == "clutter":
        _paint_clutter(canvas, size, margin, random)
        top_tone = _CLUTTER_TONES - 1
    else:
        outlines = _simple_outlines(shape, turn, centre[0], centre[1], min(size), random)
        for tone, outline in enumerate(outlines, start=1):
            canvas.paint(outline, lambda touched, tone=tone: tone, (slice(None), slice(None)))  # type: ignore[misc]
        top_tone = len(outlines)
    return cv2.subtract(canvas.tone, top_tone / 2), thin(canvas.truth)


def _simple_outlines(
    shape: str, turn: float, x: float, y: float, side: int, random: np.random.Generator
) -> list[Outline]:
    edge = _half_plane(turn, x, y)
    if shape == "circle":
        return [_disc(x, y, side * random.uniform(0.25, 0.38))]
    if shape in ("step", "line"):
        return [edge]
    crossing = _half_plane(turn + np.radians(random.uniform(60, 120)), x, y)
    return [_overlap([edge, crossing])] if shape == "corner" else [edge, crossing]


def _paint_clutter(canvas: Canvas, size: tuple[int, int], margin: int, random: np.random.Generator) -> None:
    def untouched_tone(touched: set[int]) -> int | None:
        free = sorted(set(range(_CLUTTER_TONES)) - touched)
        return int(random.choice(free)) if free else None

    for _ in range(3 + size[0] * size[1] // _CLUTTER_AREA_PER_SHAPE):
        row, column = (margin + int(random.integers(side)) for side in size)
        x, y = canvas.x[0, column] + random.uniform(-0.5, 0.5), canvas.y[row, 0] + random.uniform(-0.5, 0.5)
        radius = random.uniform(0.5, 1.4) * min(24, min(size) / 5)
        sides = int(random.choice([0, 3, 4, 5, 6]))
        if sides:
            normals = 2 * np.pi * (random.random() + (np.arange(sides) + random.uniform(-0.1, 0.1, sides)) / sides)
            reach = radius * np.cos(np.pi / sides) ** 0.5
            outline = _overlap([_half_plane(n, x - reach * np.cos(n), y - reach * np.sin(n)) for n in normals])
        else:
            outline = _disc(x, y, radius)
        half = int(2.5 * radius) + 6
        window = (slice(max(row - half, 0), row + half), slice(max(column - half, 0), column + half))
        canvas.paint(outline, untouched_tone, window)
