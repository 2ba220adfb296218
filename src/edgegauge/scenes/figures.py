"""Random outlines, mosaics and strokes, drawn on a finer grid than the picture's so that they lie between pixels."""

import cv2
import numpy as np

from edgegauge.core.arrays import Array
from edgegauge.scenes.surfaces import Size, smooth_field, spread

FINE = 3
_FAR_PX = 50.0
_TURN = np.linspace(0, 2 * np.pi, 72, endpoint=False)


def fine_canvas(size: Size, dtype: type) -> Array:
    """A blank map on the fine grid."""
    return np.zeros((FINE * size[0], FINE * size[1]), dtype)


def distance_to(marks: Array) -> Array:
    """Each pixel's distance, in pixels, to the nearest mark on the fine grid."""
    fine = cv2.distanceTransform((marks == 0).view(np.uint8), cv2.DIST_L2, cv2.DIST_MASK_5)
    return np.minimum(fine[FINE // 2 :: FINE, FINE // 2 :: FINE] / FINE, np.float32(_FAR_PX))


def on_edge(distance: Array) -> Array:
    """The pixels near enough to an edge to leave no gap along it, which still need thinning."""
    return distance < 0.6


def borders(labels: Array) -> Array:
    """The cells on both sides of each change of label, so that the border itself lies in their middle."""
    return cv2.morphologyEx(labels, cv2.MORPH_GRADIENT, cv2.getStructuringElement(cv2.MORPH_CROSS, (3, 3))) > 0


def blob(roughness: float, random: np.random.Generator) -> Array:
    """A closed curve of radius about 1, as complex numbers."""
    waves = np.arange(2, 10)[:, None]
    heights = random.normal(0, roughness, waves.shape) / waves ** random.uniform(0.7, 1.6)
    return np.exp((heights * np.cos(waves * _TURN + random.uniform(0, 7, waves.shape))).sum(axis=0) + 1j * _TURN)


def any_outline(random: np.random.Generator) -> Array:
    """A blob, an ellipse, a box or a polygon, of radius about 1."""
    kind = random.random()
    if kind < 0.55:
        return blob(random.uniform(0, 0.45) if kind < 0.45 else 0, random)
    if kind < 0.75:
        return 0.8 * np.array([1 + 1j, -1 + 1j, -1 - 1j, 1 - 1j])
    corners = int(random.integers(3, 9))
    angles = 2 * np.pi * (np.arange(corners) + random.uniform(-0.3, 0.3, corners)) / corners
    return random.uniform(0.6, 1.4, corners) * np.exp(1j * angles)


def fill(labels: Array, label: int, outline: Array) -> None:
    """Paint an outline, given in pixels, over the fine grid."""
    cv2.fillPoly(labels, [_fine_points(outline)], label)


def mosaic(size: Size, cell_px: float, random: np.random.Generator) -> Array:
    """Fine labels of cells that fill the picture, of mixed sizes and with wavy walls."""
    crowding = np.exp(random.uniform(0, 1.2) * smooth_field(size, 2.5 * cell_px, random))
    seeds = random.random(size) < crowding / crowding.mean() / cell_px**2
    seeds[tuple(random.integers(size))] = True
    free = fine_canvas(size, np.uint8) + 1
    free[::FINE, ::FINE] = ~seeds
    _, cells = cv2.distanceTransformWithLabels(free, cv2.DIST_L2, 5, labelType=cv2.DIST_LABEL_PIXEL)
    bend, (rows, columns) = random.uniform(0, 0.12), free.shape
    moved = [
        place.astype(np.float32)
        + sum(bend * period * smooth_field(free.shape, period, random) for period in (FINE * cell_px, cell_px))
        for place in (np.arange(columns)[None], np.arange(rows)[:, None])
    ]
    return cv2.remap(cells.astype(np.uint16), *moved, cv2.INTER_NEAREST, borderMode=cv2.BORDER_REPLICATE)


def strokes(size: Size, count: int, random: np.random.Generator, scribbled: bool = False) -> Array:
    """Each pixel's distance to the middle of some lines: straight, curved or jagged, and now and then branching.

    Scribbled ones are short and curly, like writing.
    """
    marks, path = fine_canvas(size, np.uint8), np.zeros(0)
    curl, jitter = random.choice([0, 0.05, 0.15]), random.choice([0, 0, 0.4, 0.7])
    for _ in range(count):
        steps = int(spread(random, 4, 20) if scribbled else spread(random, 8, 90))
        bends = random.normal(random.normal(0, 0.3), 0.2, steps) if scribbled else random.normal(0, curl, steps)
        headings = random.uniform(0, 7) + np.cumsum(bends) + random.normal(0, jitter, steps) * (not scribbled)
        walk = np.cumsum((2 if scribbled else 4) * np.exp(1j * headings))
        if len(path) and random.random() < 0.4:
            path = walk - walk[0] + random.choice(path)
        else:
            path = walk - walk[steps // 2] + anywhere(size, random)
        cv2.polylines(marks, [_fine_points(path)], False, 1)
    return distance_to(marks)


def anywhere(size: Size, random: np.random.Generator) -> complex:
    """A place in the picture, as x + iy."""
    return complex(random.uniform(0, size[1]), random.uniform(0, size[0]))


def _fine_points(points: Array) -> Array:
    return np.rint(FINE * np.column_stack([points.real, points.imag])).astype(np.int32)
