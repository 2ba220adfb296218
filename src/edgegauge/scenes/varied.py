"""Scenes in which everything is left to chance. The detector `visible` has seen nothing else."""

from collections.abc import Callable
from functools import reduce
from typing import NamedTuple

import cv2
import numpy as np

from edgegauge.core.arrays import Array
from edgegauge.scenes import figures
from edgegauge.scenes.figures import FINE
from edgegauge.scenes.surfaces import Size, shading_field, smooth_field, spread, texture_field

_TEXTURES = 3
_USUAL_AREA = 192 * 192


class Drawing(NamedTuple):
    """A scene before any camera has seen it."""

    #: (height, width, 3), roughly from 0 to 1.
    colours: Array
    #: Each pixel's distance to the nearest edge, in pixels.
    distance: Array
    #: Whether its shapes are large and plain enough to be seen through much blur and noise.
    is_simple: bool


class _Layout(NamedTuple):
    """Regions on the fine grid, and how to paint them."""

    labels: Array
    #: Each region's grey.
    tones: Array
    #: The greatest deviation of a region's texture, and of its shading: one for all, or one for each.
    texture: Array | float
    shading: Array | float
    strokes: int = 0
    #: The width of a line drawn along every border, or 0 for none.
    wall_px: float = 0.0
    #: How far a region's colour may lie from its grey, as a multiple of the usual.
    colourfulness: Array | float = 1.0
    scribbles: int = 0


def draw(size: Size, random: np.random.Generator) -> Drawing:
    """Heaped shapes, ornament, objects on a background, a mosaic, lines on a surface, a few shapes, or nothing."""
    lay_out = list(_SHARES)[random.choice(len(_SHARES), p=list(_SHARES.values()))]
    layout = lay_out(size, random)
    borders = figures.borders(layout.labels)
    distance = figures.distance_to(borders)
    plain, texture = _painted(layout, distance, random)
    grain = float(texture.std())
    if layout.wall_px:
        colours = _inked(plain + texture, distance, layout.wall_px, grain, random)
    else:
        colours, distance = plain + texture, figures.distance_to(borders & _stands_out(plain, random))
    for count, scribbled, widest_px in (
        (layout.strokes, False, 4.2 if borders.any() else 6),
        (layout.scribbles, True, 2.5),
    ):
        if count:
            to_strokes = figures.strokes(size, count, random, scribbled)
            colours = _inked(colours, to_strokes, spread(random, 0.8, widest_px), grain, random)
            distance = np.minimum(distance, to_strokes)
    light = 1 + np.float32(random.uniform(0, 0.15) * (random.random() < 0.5)) * shading_field(size, random)
    return Drawing(colours * light[..., None], distance, lay_out in (_few_shapes, _nothing))


def _count(size: Size, least: float, most: float, random: np.random.Generator) -> int:
    return min(max(round(spread(random, least, most) * size[0] * size[1] / _USUAL_AREA), 1), 60_000)


def _heap(size: Size, count: int, least_px: float, random: np.random.Generator) -> Array:
    """Shapes laid over each other, with sizes from a power law and the small ones mostly on top."""
    labels = figures.fine_canvas(size, np.uint16)
    radii = np.minimum(least_px * random.uniform(0.001, 1, count) ** -random.uniform(0.6, 1.2), 130)
    heading = random.choice([0, random.uniform(0, 7)]) if random.random() < 0.25 else None
    for label, radius in enumerate(radii[np.argsort(-radii * random.lognormal(0, 0.6, count))], start=1):
        outline, length = figures.any_outline(random), spread(random, 1, 5 if random.random() < 0.3 else 1.5)
        outline = outline.real * radius * length + 1j * outline.imag * max(radius / length, min(least_px, 3))
        turn = random.uniform(0, 7) if heading is None else heading + np.pi / 2 * random.integers(2)
        figures.fill(labels, label, outline * np.exp(1j * turn) + figures.anywhere(size, random))
    return labels


def _heaped_shapes(size: Size, random: np.random.Generator) -> _Layout:
    count = _count(size, 5, 200, random)
    labels = _heap(size, count, spread(random, 2.5, 10), random)
    tones = random.random(count + 1) ** spread(random, 0.6, 2)
    strokes = _count(size, 1, 10, random) * (random.random() < 0.35)
    wall_px = spread(random, 0.8, 3) * (random.random() < 0.08)
    return _Layout(labels, tones, spread(random, 0.005, 0.1), spread(random, 0.02, 0.2), strokes, wall_px)


def _ornament(size: Size, random: np.random.Generator) -> _Layout:
    """Fine, bold detail: shapes within shapes, stripes and beads. It is as dense as a texture, but sharp."""
    labels, label = _heap(size, (under := _count(size, 3, 30, random)), 10, random), 0
    for _ in range(_count(size, 3, 40, random)):
        centre, outline = (
            figures.anywhere(size, random),
            figures.any_outline(random) * np.exp(1j * random.uniform(0, 7)),
        )
        gap, repeats, kind = spread(random, 3, 9), int(random.integers(2, 9)), random.random()
        way, length = np.exp(1j * random.uniform(0, 7)), spread(random, 6, 40)
        band = np.linspace(-1, 1, 12) * length + 1j * np.linspace(-1, 1, 12) ** 2 * random.normal(0, length / 4)
        label = (label + 2) % 60
        for repeat in range(repeats):
            if kind < 0.35:
                figures.fill(labels, under + 1 + label + repeat % 2, centre + outline * gap * (repeats - repeat) * 1.2)
            elif kind < 0.65:
                stripe = np.concatenate([band, band[::-1] + 1j * gap]) + 1j * gap * repeat
                figures.fill(labels, under + 1 + label + repeat % 2, centre + way * stripe)
            else:
                figures.fill(labels, under + 1 + label, centre + 0.8 * gap * (outline + 2.6 * way * repeat))
    scribbles = _count(size, 5, 80, random) * (random.random() < 0.5)
    return _Layout(labels, random.random(under + 61), spread(random, 0.004, 0.04), 0.12, scribbles=scribbles)


def _few_shapes(size: Size, random: np.random.Generator) -> _Layout:
    count = _count(size, 1, 14, random)
    tones = random.permutation(np.arange(count + 1) % 5) / 4
    return _Layout(_heap(size, count, spread(random, 12, 40), random), tones, 0.0, random.choice([0, 0.05]))


def _objects(size: Size, random: np.random.Generator) -> _Layout:
    """Roundish things of one size but of very different brightness, such as cells, grains or parts."""
    labels, radius = figures.fine_canvas(size, np.uint16), spread(random, 3.5, 26)
    count, roughness = _count(size, 1.5, 5000 / radius**2, random), random.uniform(0.02, 0.2)
    placed: list[tuple[complex, float]] = []
    for label in range(1, count + 1):
        centre, own = figures.anywhere(size, random), max(radius * random.lognormal(0, 0.25), 2.5)
        if all(abs(centre - other) > 0.8 * (own + its) for other, its in placed[-200:]):
            outline, length = figures.blob(roughness, random), spread(random, 1, 1.35)
            outline = (outline.real * length + 1j * outline.imag / length) * np.exp(1j * random.uniform(0, 7))
            figures.fill(labels, label, own * outline + centre)
            placed.append((centre, own))
    tones = np.exp(random.uniform(-random.uniform(0.2, 2.2), 0, count + 1))
    texture, shading = tones * spread(random, 0.02, 0.25), tones * spread(random, 0.03, 0.25)
    tones[0], texture[0], shading[0] = 0, spread(random, 0.001, 0.03), spread(random, 0.002, 0.05)
    colourfulness = tones.copy()
    tones = tones if random.random() < 0.7 else 1 - tones
    return _Layout(labels, tones, texture, shading, colourfulness=colourfulness)


def _mosaic(size: Size, random: np.random.Generator) -> _Layout:
    cell_px = spread(random, 18, 80)
    labels = figures.mosaic(size, cell_px, random)
    tones = random.normal(0.55, spread(random, 0.01, 0.12), int(labels.max()) + 1)
    wall_px = random.uniform(1, min(8, cell_px / 4))
    return _Layout(labels, tones, spread(random, 0.03, 0.22), 0.07, wall_px=wall_px, colourfulness=0.3)


def _lines(size: Size, random: np.random.Generator) -> _Layout:
    blank = figures.fine_canvas(size, np.uint16)
    if random.random() < 0.15:
        return _Layout(blank, np.array([0.7]), spread(random, 0.003, 0.04), 0.1, scribbles=_count(size, 5, 120, random))
    return _Layout(blank, np.array([0.55]), spread(random, 0.015, 0.16), 0.04, _count(size, 1, 7, random))


def _nothing(size: Size, random: np.random.Generator) -> _Layout:
    texture, shading = random.choice([0, 0, 0.1]), random.choice([0, 0, 0.2])
    return _Layout(figures.fine_canvas(size, np.uint16), np.array([0.5]), texture, shading)


_SHARES: dict[Callable[[Size, np.random.Generator], _Layout], float] = {
    _heaped_shapes: 0.26,
    _ornament: 0.1,
    _objects: 0.15,
    _mosaic: 0.16,
    _lines: 0.18,
    _few_shapes: 0.08,
    _nothing: 0.07,
}


def _painted(layout: _Layout, distance: Array, random: np.random.Generator) -> tuple[Array, Array]:
    """The shaded colours, and apart from them the texture. Each region has its own mixture of a few shared fields."""
    size, count = distance.shape, len(layout.tones)
    hues = random.normal(0, spread(random, 0.02, 0.25), (count, 3)) * np.reshape(layout.colourfulness, (-1, 1))
    shading = random.normal(0, 0.5, (count, 3)) * np.reshape(layout.shading, (-1, 1))
    texture = random.uniform(-1, 1, (count, _TEXTURES)) ** 3 + random.uniform(-0.5, 0.5, _TEXTURES)
    table = np.column_stack(
        [layout.tones[:, None] + hues, shading, texture * np.reshape(layout.texture, (-1, 1))]
    ).astype(np.float32)
    cells = (table.take(layout.labels[y::FINE, x::FINE], axis=0) for y, x in np.ndindex(FINE, FINE))
    mixed = reduce(np.add, cells) / FINE**2
    # A rim that darkens or brightens makes a region look round.
    rim = 2 * np.exp(-distance / np.float32(spread(random, 4, 14)))
    shaded = np.dstack([shading_field(size, random), shading_field(size, random), rim]) * mixed[..., 3:6]
    textured = np.dstack([texture_field(size, random) for _ in range(_TEXTURES)]) * mixed[..., 6:]
    tints = (1 + random.normal(0, 0.2, (2, 3, 3))).astype(np.float32)
    return mixed[..., :3] + shaded @ tints[0], textured @ tints[1]


def _stands_out(plain: Array, random: np.random.Generator) -> Array:
    """Where, on the fine grid, the step is more than a few hundredths of the scene's range. Less is no edge."""
    steps = cv2.morphologyEx(plain, cv2.MORPH_GRADIENT, np.ones((3, 3), np.uint8)).mean(axis=2)
    enough = steps > random.uniform(0.03, 0.07) * np.ptp(plain.mean(axis=2))
    return enough.repeat(FINE, axis=0).repeat(FINE, axis=1)


def _inked(colours: Array, distance: Array, width_px: float, grain: float, random: np.random.Generator) -> Array:
    """Lines about `distance` 0, mostly dark, which swell and fade as they go."""
    size, unevenness = distance.shape, random.uniform(0, 0.5)
    widths = width_px * np.exp(unevenness * smooth_field(size, spread(random, 3, 40), random))
    opacity = np.exp(unevenness * smooth_field(size, spread(random, 2.5, 30), random))
    fringe_px = 1 + random.uniform(0, 1) * max(width_px - 2, 0)
    cover = np.clip((widths / 2 - distance) / fringe_px + 0.5, 0, 1) * opacity
    least = min(max(0.12, 2.5 * grain / min(width_px, 2) ** 0.5), 0.5)
    ink = spread(random, least, 0.7) * random.choice([-1, -1, -1, 1]) * (1 + random.normal(0, 0.15, 3))
    return colours + cover[..., None] * ink.astype(np.float32)
