"""The data of a page's explorer, as `templates/explorer.js` reads it."""

import base64
from collections.abc import Callable, Sequence
from typing import Any

from edgegauge.core.layers import Layer
from edgegauge.core.overlay import ShownImage
from edgegauge.report.page import data_address

#: From a map's position among the names, an image's name and a threshold, the figures to show beneath the slider.
Readout = Callable[[int, str, float], str]


def explorer_data(
    images: Sequence[ShownImage], names: Sequence[str], readout: Readout | None = None, has_truth: bool = True
) -> dict[str, Any] | None:
    """None if there are no images. Layers with names are put in the order of `names`; others are in it already."""
    if not images:
        return None
    return {"names": list(names), "hasTruth": has_truth, "images": [_image(image, names, readout) for image in images]}


def _image(image: ShownImage, names: Sequence[str], readout: Readout | None) -> dict[str, Any]:
    by_name = {layer.name: layer for layer in image.layers if layer.name}
    layers = [by_name[name] for name in names] if by_name else image.layers
    (height, width), (top, left) = layers[0].shape, image.corner
    size = f"{width} × {height} px"
    if layers[0].shape != image.whole:
        size = f"the {size} at x = {left}, y = {top} of {image.whole[1]} × {image.whole[0]}"
    return {
        "name": image.name,
        "reason": image.reason,
        "size": size,
        "width": width,
        "height": height,
        "photograph": image.photograph and data_address(image.photograph, "image/jpeg"),
        "marks": _text(image.marks),
        "layers": [_layer(layer, position, image.name, readout) for position, layer in enumerate(layers)],
    }


def _layer(layer: Layer, position: int, image_name: str, readout: Readout | None) -> dict[str, Any]:
    thresholds = layer.stops.thresholds.tolist()
    return {
        "thresholds": [f"{threshold:.4g}" for threshold in thresholds],
        "readouts": [readout(position, image_name, threshold) if readout else "" for threshold in thresholds],
        "chosen": layer.stops.chosen,
        "histories": _text(layer.histories.astype("<u4").tobytes()),
        "packed": _text(layer.packed),
    }


def _text(content: bytes) -> str:
    return base64.b64encode(content).decode()
