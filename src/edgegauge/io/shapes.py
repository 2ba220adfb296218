"""Annotations that are shapes: LabelMe and COCO files, and drawing them as pixels."""

import base64
import io
import json
import math
from collections import defaultdict
from collections.abc import Collection, Hashable
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from edgegauge.core.arrays import Array, check_size
from edgegauge.core.errors import InputError
from edgegauge.core.files import reading

IGNORE, BACKGROUND = "__ignore__", "_background_"
_OPEN_KINDS = ("line", "linestrip")
_POINT_KINDS = ("point", "points")


class Shape(NamedTuple):
    """One drawn shape. Shapes with the same `owner` are one object."""

    label: str
    owner: Hashable
    #: One of LabelMe's shape types, or "runs" for COCO's run lengths.
    kind: str
    points: Any
    mask: Any = None


@dataclass(frozen=True)
class Shapes:
    """The annotation of one image."""

    path: Path
    #: The image's file, as the annotation names it.
    image: str
    #: Height and width.
    shape: tuple[int, int]
    shapes: tuple[Shape, ...]


class Painted(NamedTuple):
    """Shapes as pixels."""

    #: The number of each object, and 0 for the background.
    objects: Array
    lines: Array
    ignored: Array


def read_shapes(path: Path) -> Shapes | list[Shapes] | None:
    """A LabelMe file's image, a COCO file's list of them, or None for any other JSON."""
    with reading(path, "LabelMe or COCO file"):
        content = json.loads(path.read_bytes())
        if isinstance(content, dict) and "shapes" in content:
            return _from_labelme(content, path)
        if isinstance(content, dict) and {"images", "annotations"} <= content.keys():
            return _from_coco(content, path)
    return None


def _from_labelme(content: dict[str, Any], path: Path) -> Shapes:
    from PIL import Image

    image = str(content.get("imagePath") or "").replace("\\", "/")
    height, width = content.get("imageHeight"), content.get("imageWidth")
    if not (height and width):
        # Early versions did not write the size.
        embedded = content.get("imageData")
        with Image.open(io.BytesIO(base64.b64decode(embedded)) if embedded else path.parent / image) as picture:
            width, height = picture.size
    shapes = []
    for position, drawn in enumerate(content["shapes"]):
        label, group = str(drawn["label"]), drawn.get("group_id")
        owner = position if group is None else (label, group)
        shapes.append(Shape(label, owner, drawn.get("shape_type") or "polygon", drawn["points"], drawn.get("mask")))
    return Shapes(path, image, (int(height), int(width)), tuple(shapes))


def _from_coco(content: dict[str, Any], path: Path) -> list[Shapes]:
    names = {category["id"]: str(category["name"]) for category in content.get("categories", ())}
    by_image: dict[Any, list[Shape]] = defaultdict(list)
    for position, drawn in enumerate(content["annotations"]):
        label, outline = names.get(drawn.get("category_id"), str(drawn.get("category_id"))), drawn.get("segmentation")
        if isinstance(outline, dict):
            shapes = [Shape(label, position, "runs", None, outline)]
        else:
            shapes = [Shape(label, position, "polygon", polygon) for polygon in outline or ()]
        by_image[drawn["image_id"]] += shapes or [Shape(label, position, "box", None)]
    return [
        Shapes(
            path,
            image["file_name"].replace("\\", "/"),
            (int(image["height"]), int(image["width"])),
            tuple(by_image[image["id"]]),
        )
        for image in content["images"]
    ]


def paint(annotation: Shapes, labels: Collection[str], notes: list[str]) -> Painted:
    """Draw later shapes over earlier ones. Where `labels` picks classes, the others are drawn as background."""
    from PIL import Image, ImageDraw

    check_size(*annotation.shape, str(annotation.path))
    # Ignored shapes leave the objects beneath them whole, so that their own rim is no edge.
    layers = [Image.new(mode, annotation.shape[::-1]) for mode in ("I", "L", "L")]
    objects, lines, ignored = map(ImageDraw.Draw, layers)
    numbers: dict[Hashable, int] = {}
    with reading(annotation.path, "LabelMe or COCO file"):
        for shape in annotation.shapes:
            wanted = shape.label in labels if labels else shape.label != BACKGROUND
            if shape.kind in _POINT_KINDS:
                notes.append("points have no outline, and are left out of the truth.")
            elif shape.kind == "box" and not wanted:
                continue
            elif shape.label == IGNORE:
                _draw(ignored, shape, 1, annotation)
            elif shape.kind not in _OPEN_KINDS:
                _draw(objects, shape, numbers.setdefault(shape.owner, len(numbers) + 1) * wanted, annotation)
                _draw(lines, shape, 0, annotation)
                _draw(ignored, shape, 0, annotation)
            elif wanted:
                _draw(lines, shape, 1, annotation)
    return Painted(np.asarray(layers[0]), np.asarray(layers[1]) > 0, np.asarray(layers[2]) > 0)


def _draw(canvas: Any, shape: Shape, value: int, annotation: Shapes) -> None:
    """Draw as LabelMe's own exports do, so that all forms of one annotation agree."""
    from PIL import Image

    if shape.kind == "box":
        raise InputError(
            f"{annotation.path}: a {shape.label} in {annotation.image} has no segmentation, and a box is no outline. "
            "Export polygons or masks."
        )
    if shape.kind == "runs":
        canvas.bitmap((0, 0), Image.fromarray(_from_runs(shape.mask, annotation) > 0), fill=value)
        return
    corners = np.reshape(np.asarray(shape.points, float), (-1, 2))
    if not abs(corners).max() < 1e6:
        raise ValueError("a point lies far outside the image")
    points = corners.ravel().tolist()
    if shape.kind in _OPEN_KINDS:
        canvas.line(points, fill=value)
    elif shape.kind in ("polygon", "oriented_rectangle"):
        canvas.polygon(points * (1 + (len(corners) < 2)), fill=value, outline=value)
    elif shape.kind == "rectangle":
        canvas.rectangle([*corners.min(0), *corners.max(0)], fill=value, outline=value)
    elif shape.kind == "circle":
        radius = math.dist(*corners)
        canvas.ellipse([*corners[0] - radius, *corners[0] + radius], fill=value, outline=value)
    elif shape.kind == "mask":
        patch = np.asarray(Image.open(io.BytesIO(base64.b64decode(shape.mask))).convert("L")) > 0
        canvas.bitmap(tuple(corners.min(0).astype(int)), Image.fromarray(patch), fill=value)
    else:
        raise InputError(f"{annotation.path}: has a shape of the type {shape.kind!r}. Draw it as a polygon.")


def _from_runs(runs: dict[str, Any], annotation: Shapes) -> Array:
    height, width = annotation.shape
    counts = runs["counts"]
    if tuple(runs["size"]) != annotation.shape or (isinstance(counts, list) and sum(counts) != height * width):
        raise InputError(
            f"{annotation.path}: a mask in {annotation.image} is not the size of its image. Export it again."
        )
    if isinstance(counts, list):
        return np.repeat(np.arange(len(counts)) % 2 > 0, counts).reshape(width, height).T
    try:
        from pycocotools import mask
    except ImportError as error:
        raise InputError(
            f"{annotation.path}: its compressed masks need pycocotools. Run: pip install pycocotools"
        ) from error
    return mask.decode(runs)
