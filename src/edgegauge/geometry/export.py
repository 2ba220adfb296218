"""Contours as SVG, GeoJSON and table rows, and edges drawn over their image."""

import base64
import json
from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np

from edgegauge.core.arrays import Array
from edgegauge.core.errors import InputError
from edgegauge.geometry.contour import Contour
from edgegauge.io.outputs import encode_map, encode_png

#: What is said of each contour in every format. Its id counts from 1, and is its number in the label image.
MEASURES = ("id", "closed", "length", "strength", "area", "centre_x", "centre_y", "brightness", "touches_border")
POINT_COLUMNS = ("id", "ring", "x", "y", "closed", "length", "strength", "area")
_INK = np.array([255, 40, 160], np.float32)
_SAMPLE_SIDE = 1000
# Photographs are shown as they are. An image that spans less than this is raw counts, or dim, and is stretched.
_LEAST_SPAN = 0.5


def measures(contours: Sequence[Contour]) -> Iterator[dict[str, Any]]:
    """The `MEASURES` of each contour."""
    for number, contour in enumerate(contours, 1):
        sizes = (None if size is None else round(size, 3) for size in (contour.length, contour.area, *contour.centre))
        length, area, x, y = sizes
        strength, grey = (
            None if level is None else float(f"{level:.6g}") for level in (contour.strength, contour.brightness)
        )
        yield dict(zip(MEASURES, (number, contour.closed, length, strength, area, x, y, grey, contour.touches_border)))


def point_rows(contours: Sequence[Contour]) -> Iterator[tuple[Any, ...]]:
    """One row of `POINT_COLUMNS` for each point. Ring 0 is the curve itself, and the others are its holes."""
    for contour, about in zip(contours, measures(contours)):
        repeated = [about[name] for name in POINT_COLUMNS[4:]]
        for ring, points in enumerate([contour.points, *contour.holes]):
            yield from ((about["id"], ring, x, y, *repeated) for x, y in points.tolist())


def as_geojson(contours: Sequence[Contour], regions: bool) -> str:
    """A FeatureCollection in pixel coordinates: Polygons for `regions`, else LineStrings."""
    features = []
    for contour, about in zip(contours, measures(contours)):
        rings = [[*ring.tolist(), *ring[: contour.closed].tolist()] for ring in (contour.points, *contour.holes)]
        shape = (
            {"type": "Polygon", "coordinates": rings} if regions else {"type": "LineString", "coordinates": rings[0]}
        )
        features.append({"type": "Feature", "id": about["id"], "properties": about, "geometry": shape})
    return json.dumps({"type": "FeatureCollection", "features": features}, separators=(",", ":"), allow_nan=False)


def as_svg(contours: Sequence[Contour], image: Array) -> str:
    """One path for each contour, over a copy of the image. A path's numbers are the contour's own."""
    height, width = image.shape[:2]
    picture = base64.b64encode(encode_png(for_viewing(image))).decode()
    ink = "#" + _INK.astype(np.uint8).tobytes().hex()
    lines = [
        '<svg xmlns="http://www.w3.org/2000/svg" xmlns:xlink="http://www.w3.org/1999/xlink" '
        f'width="{width}" height="{height}" viewBox="-0.5 -0.5 {width} {height}">',
        f'<image x="-0.5" y="-0.5" width="{width}" height="{height}" style="image-rendering:pixelated" '
        f'xlink:href="data:image/png;base64,{picture}"/>',
        f'<g fill="none" stroke="{ink}" stroke-width="1.5" stroke-linejoin="round" stroke-linecap="round">',
    ]
    for number, contour in enumerate(contours, 1):
        rings = (" L".join(f"{x},{y}" for x, y in ring.tolist()) for ring in (contour.points, *contour.holes))
        path = " ".join(f"M{ring}{' Z' * contour.closed}" for ring in rings)
        title = f"<title>{number}: {contour.headline()}</title>"
        lines.append(f'<path id="contour-{number}" vector-effect="non-scaling-stroke" d="{path}">{title}</path>')
    return "\n".join([*lines, "</g>", "</svg>", ""])


def encode_labels(labels: Array, suffix: str, label: str) -> bytes:
    """A label image as a 16-bit PNG, or as `.npy`."""
    if suffix == ".npy":
        return encode_map(labels, suffix, label)
    if labels.max() > np.iinfo(np.uint16).max:
        raise InputError(f"{label}: has {labels.max()} regions, too many for a 16-bit PNG. Pass --format npy.")
    return encode_png(labels.astype(np.uint16))


def for_viewing(image: Array) -> Array:
    """The image in 8 bits, stretched if it would otherwise be hard to see."""
    step = 1 + max(image.shape[:2]) // _SAMPLE_SIDE
    low, high = np.quantile(image[::step, ::step], [0.001, 0.999])
    if high == low:
        low, high = image.min(), image.max()
    if high == low or (high - low >= _LEAST_SPAN and low > -0.1 and high < 1.1):
        low, high = 0, 1
    scaled = (image - np.float32(low)) * np.float32(255 / (high - low)) + np.float32(0.5)
    return np.clip(scaled, 0, 255, out=scaled).astype(np.uint8)


def drawn_over(image: Array, edges: Array, opaque_from: float | None = None) -> Array:
    """An 8-bit RGB picture of the edges on the image. Those below `opaque_from`, or the strongest, are fainter."""
    picture = np.atleast_3d(for_viewing(image))
    picture = picture.repeat(3 // picture.shape[2], axis=2)
    where = np.nonzero(edges > 0)
    if len(strengths := edges[where].astype(float)):
        opacity = np.minimum(strengths / (opaque_from or np.quantile(strengths, 0.99)), 1)[:, None]
        picture[where] = np.rint(picture[where] + opacity * (_INK - picture[where]))
    return picture
