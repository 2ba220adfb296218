"""From closed contours to one polygon for each region.

A border is placed once and shared by the regions on its two sides, so the polygons tile the image. Along the pixels'
own sides they are valid. Where sub-pixel positions would tangle them, the points nearby go back to those sides.
"""

from itertools import count
from typing import Any

import cv2
import numpy as np

from edgegauge.core.arrays import Array
from edgegauge.geometry.borders import Borders, borders_of
from edgegauge.geometry.chains import DECIMALS, Chains, as_xy
from edgegauge.geometry.contour import Contour
from edgegauge.geometry.curves import join_ends
from edgegauge.geometry.subpixel import place
from edgegauge.geometry.watershed import watershed

_MOST_SLIDE_PX = 2.0
_CLEAR_OF_FRAME_PX = 0.01
_ROWS_AT_ONCE = 256


def regions_between(marked: Array) -> Array:
    """Number the 4-connected regions from 1. A contour pixel joins the one above it, else left, below or right."""
    basins = watershed(marked.astype(np.float32))
    return basins.inside(basins.labels)


def trace_polygons(
    marked: Array, edges: Array, unsuppressed: Array, grey: Array, simplify: float = 0, min_length: float = 0
) -> tuple[list[Contour], Array]:
    """Each region's outline, longest first, and a label image in which region i + 1 is outline i.

    `marked` is the hierarchy `edges` at a threshold. A region whose outline is shorter than `min_length` joins the
    neighbour across its weakest border.
    """
    import shapely

    labels = regions_between(marked)
    while True:
        borders = borders_of(labels)
        pixels = _edge_pixels(borders.chains, edges)
        points = _untangled(borders, _placed(borders, pixels, unsuppressed, grey), marked.shape)
        rings, points, polygons = _simplified(borders, points, simplify)
        outer = np.flatnonzero(np.diff(borders.ring_regions, prepend=0))
        lengths, strengths = rings.lengths(points)[outer], borders.chains.means(edges[pixels])
        if len(outer) == 1 or lengths.min() >= min_length:
            break
        labels = _absorbed(borders.sides, strengths, np.r_[False, lengths < min_length])[labels]
    xy = as_xy(points)
    outlines, ring_ends = [xy[span] for span in rings.spans], [*outer[1:], len(rings)]
    areas, centres = shapely.area(polygons), shapely.get_coordinates(shapely.centroid(polygons)).tolist()
    mean_strengths, at_border = _along_outlines(borders, strengths, len(outer))
    brightness = _mean_grey(labels, grey, len(outer))
    order = np.argsort(-lengths, kind="stable")
    contours = [
        Contour(
            points=outlines[outer[region]],
            closed=True,
            length=float(lengths[region]),
            strength=float(mean_strengths[region]),
            area=float(areas[region]),
            centre=tuple(centres[region]),
            touches_border=bool(at_border[region]),
            holes=tuple(outlines[outer[region] + 1 : ring_ends[region]]),
            brightness=float(brightness[region]),
        )
        for region in order
    ]
    return contours, np.r_[0, np.argsort(order) + 1].astype(np.int32)[labels]


def _edge_pixels(chains: Chains, edges: Array) -> tuple[Array, Array]:
    """The (y, x) of the strongest of the four pixels at each corner."""
    y = np.clip(chains.y - np.array([[1], [1], [0], [0]]), 0, edges.shape[0] - 1)
    x = np.clip(chains.x - np.array([[1], [0], [1], [0]]), 0, edges.shape[1] - 1)
    strongest = edges[y, x].argmax(axis=0), np.arange(len(chains.x))
    return y[strongest], x[strongest]


def _corners(chains: Chains) -> Array:
    return chains.x - 0.5 + 1j * (chains.y - 0.5)


def _placed(borders: Borders, pixels: tuple[Array, Array], unsuppressed: Array, grey: Array) -> Array:
    """Sub-pixel points. A border that ends on the image's frame slides along it."""
    chains, (height, width) = borders.chains, grey.shape
    corners = _corners(chains)
    points = place(chains, corners, pixels, unsuppressed, grey)
    on_side, on_top_or_bottom = chains.x % width == 0, chains.y % height == 0
    on_frame = on_side | on_top_or_bottom
    inner = borders.sides[chains.chain].all(axis=1)
    arriving = np.flatnonzero(on_frame & inner)
    # In these terms the frame is the real axis, through the corner at which the border met it.
    along_frame = np.where(on_side[arriving], 1j, 1)
    end = (points[arriving] - corners[arriving]) / along_frame
    behind = arriving
    for _ in range(3):
        behind = np.where(chains.before[arriving] == arriving, chains.after[behind], chains.before[behind])
    heading = (points[arriving] - points[behind]) / along_frame
    slide = end.real - np.divide(end.imag * heading.real, heading.imag, out=np.zeros(len(end)), where=heading.imag != 0)
    moved = np.zeros((2, max(height, width) + 1, 2), complex)
    place_on_frame = (
        on_side * 1,
        np.where(on_side, chains.y, chains.x),
        np.where(on_side, chains.x, chains.y).clip(0, 1),
    )
    moved[tuple(index[arriving] for index in place_on_frame)] = along_frame * slide.clip(
        -_MOST_SLIDE_PX, _MOST_SLIDE_PX
    )
    points = np.where(on_frame, corners + moved[place_on_frame], join_ends(chains, points))
    margin_x, margin_y = (0.5 - _CLEAR_OF_FRAME_PX * ~on_it for on_it in (on_side, on_top_or_bottom))
    return points.real.clip(-margin_x, width - 1 + margin_x) + 1j * points.imag.clip(-margin_y, height - 1 + margin_y)


def _untangled(borders: Borders, placed: Array, shape: tuple[int, ...]) -> Array:
    """Round each fault, go half way back to the pixels' corners, then all the way, over ever more ground."""
    chains, corners = borders.chains, _corners(borders.chains)
    freedom = np.ones(len(placed))
    for attempt in count():
        points = np.round(corners + freedom * (placed - corners), DECIMALS)
        faults = _faults(borders, points)
        if not len(faults):
            break
        near = np.zeros((shape[0] + 1, shape[1] + 1), np.uint8)
        near[np.rint(faults.imag + 0.5).astype(int), np.rint(faults.real + 0.5).astype(int)] = 1
        side = 3 + 2 * max(attempt - 1, 0)
        doubted = cv2.dilate(near, np.ones((side, side), np.uint8))[chains.y, chains.x] > 0
        freedom[doubted] = np.maximum(freedom[doubted] - 0.5, 0)
    return points


def _faults(borders: Borders, points: Array) -> Array:
    """Where borders cross, rings are turned inside out, or polygons are otherwise invalid."""
    import shapely

    pieces = shapely.get_parts(shapely.node(shapely.force_2d(borders.chains.as_lines(points))))
    starts = shapely.get_coordinates(shapely.get_point(pieces, 0)) @ (1, 1j)
    crossings = np.setdiff1d(starts, points[np.r_[borders.chains.first, borders.chains.last]])
    on_rings = points[borders.ring_points]
    faults = np.r_[crossings, on_rings[_inside_out(borders, borders.rings, on_rings)[borders.rings.chain]]]
    if len(faults):
        return faults
    polygons = _polygons(borders, borders.rings, on_rings)
    # A reason ends in its place: "Self-intersection[12.5 7]".
    reasons = shapely.is_valid_reason(polygons[~shapely.is_valid(polygons)])
    return np.array([complex(*map(float, reason[reason.index("[") + 1 : -1].split())) for reason in reasons])


def _inside_out(borders: Borders, rings: Chains, points: Array) -> Array:
    is_outer = np.diff(borders.ring_regions, prepend=0) > 0
    return rings.areas(points) * np.where(is_outer, 1, -1) < 1e-6


def _polygons(borders: Borders, rings: Chains, points: Array) -> Any:
    import shapely

    return shapely.polygons(shapely.linearrings(as_xy(points), indices=rings.chain), indices=borders.ring_regions - 1)


def _simplified(borders: Borders, points: Array, tolerance: float) -> tuple[Chains, Array, Any]:
    """The rings, their points and the polygons. A ring that simplifying would spoil keeps all its points."""
    import shapely

    kept, on_rings, whole = borders.chains.needed(points, tolerance), borders.ring_points, borders.rings
    while True:
        rings, ring_points = whole.only(kept[on_rings]), points[on_rings[kept[on_rings]]]
        spoilt = _inside_out(borders, rings, ring_points)
        if not spoilt.any():
            polygons = _polygons(borders, rings, ring_points)
            spoilt = ~shapely.is_valid(polygons)[borders.ring_regions - 1]
            if not spoilt.any():
                return rings, ring_points, polygons
        kept[on_rings[spoilt[whole.chain]]] = True


def _absorbed(sides: Array, strengths: Array, too_small: Array) -> Array:
    """The new number of each region, once each small one has joined the neighbour across its weakest border."""
    from scipy.sparse import coo_array
    from scipy.sparse.csgraph import connected_components

    pairs = np.concatenate([sides, sides[:, ::-1]])[np.argsort(np.tile(strengths, 2), kind="stable")]
    pairs = pairs[too_small[pairs[:, 0]] & (pairs[:, 1] > 0)]
    small, neighbour = pairs[np.unique(pairs[:, 0], return_index=True)[1]].T
    joins = coo_array((np.ones(len(small)), (small, neighbour)), shape=(len(too_small),) * 2)
    return connected_components(joins, directed=False)[1]


def _along_outlines(borders: Borders, strengths: Array, regions: int) -> tuple[Array, Array]:
    """Each region's mean strength along its borders with others, and whether it has one with the outside."""
    inner = borders.sides.all(axis=1)
    weights = inner * np.diff(borders.chains.starts)
    total, length, outside = (
        np.bincount(borders.sides.ravel(), np.repeat(values, 2), regions + 1)[1:]
        for values in (weights * strengths, weights, ~inner)
    )
    return total / np.maximum(length, 1), outside > 0


def _mean_grey(labels: Array, grey: Array, regions: int) -> Array:
    total, pixels = np.zeros((2, regions + 1))
    for top in range(0, len(labels), _ROWS_AT_ONCE):
        part = labels[top : top + _ROWS_AT_ONCE].ravel().astype(np.intp)
        total += np.bincount(part, grey[top : top + _ROWS_AT_ONCE].ravel(), regions + 1)
        pixels += np.bincount(part, minlength=regions + 1)
    return total[1:] / pixels[1:]
