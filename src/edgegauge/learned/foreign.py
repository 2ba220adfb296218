"""Anyone's edge network, from an ONNX file."""

from dataclasses import dataclass, field
from functools import partial
from pathlib import Path
from typing import Any

import cv2
import numpy as np

from edgegauge.core.arrays import Array
from edgegauge.core.errors import InputError, require_choice, require_number
from edgegauge.core.files import reading
from edgegauge.learned.runtime import MULTIPLE_PX, in_blended_tiles, padded, session_of
from edgegauge.ops.filters import luminance
from edgegauge.statistical.tables import sigmoid as probabilities

_TYPES = {
    "tensor(float)": "float32",
    "tensor(float16)": "float16",
    "tensor(double)": "float64",
    "tensor(uint8)": "uint8",
}
_TILE_PX, _OVERLAP_PX = 1024, 192
#: What rounding may leave below zero.
_LEAST_STRENGTH = -1e-4


@dataclass(frozen=True)
class ForeignNetwork:
    """A graph with one picture as its input, and what its own declaration says of that input."""

    graph: bytes = field(repr=False)
    path: str
    folder: str
    channels: int
    channels_last: bool
    #: The height and width that it insists on; 0 where any will do.
    size: tuple[int, int]
    dtype: str

    @classmethod
    def of(cls, graph: bytes, path: str) -> "ForeignNetwork":
        """Refuse a graph that does not take one grey or colour picture."""
        folder = str(Path(path).absolute().parent)
        with reading(path, "ONNX file"):
            inputs = session_of(graph, folder).get_inputs()
        shape = [side if isinstance(side, int) and side > 0 else 0 for side in inputs[0].shape] if inputs else []
        if len(inputs) != 1 or len(shape) != 4 or shape[0] > 1 or inputs[0].type not in _TYPES:
            found = ", ".join(f"{entry.name} {entry.shape} of {entry.type}" for entry in inputs) or "nothing"
            raise InputError(
                f"{path}: takes {found}, but an edge detector takes one (1, channels, height, width) input"
            )
        channels_last = shape[1] not in (1, 3) and shape[3] in (1, 3)
        channels, height, width = (shape[3], *shape[1:3]) if channels_last else shape[1:]
        if channels not in (0, 1, 3):
            raise InputError(f"{path}: takes {channels} channels, but a picture has 1 or 3")
        return cls(graph, path, folder, channels or 3, channels_last, (height, width), _TYPES[inputs[0].type])

    def strength(
        self,
        image: Array,
        *,
        order: str = "rgb",
        scale: float = 1.0,
        mean: str = "0",
        deviation: str = "1",
        output: str = "-1",
        channel: int = -1,
        sigmoid: bool = False,
    ) -> Array:
        """The network's map as it gives it, thick or thin. It is fed (image x scale - mean) / deviation.

        The image runs from 0 to 1. `mean` and `deviation` are one number, or one for each channel with / between.
        `output` is a name or a position, and `channel` a position in that output; both count from 0, or back from -1.
        """
        require_choice("order", order, ("rgb", "bgr"))
        require_number("scale", scale, 0, 1e9, above=True)
        means, deviations = self._numbers("mean", mean, -1e9), self._numbers("deviation", deviation, 1e-9)
        # A network that takes bytes takes them from 0 to 255, unless told otherwise.
        gains = (255 if self.dtype == "uint8" and scale == 1 else scale) / deviations
        run = partial(self._of_tile, order, gains, means / deviations, self._output_name(output), channel, sigmoid)
        tile = (self.size[0] or _TILE_PX, self.size[1] or _TILE_PX)
        overlap, alignment = (min(_OVERLAP_PX, min(tile) // 4), 1) if any(self.size) else (_OVERLAP_PX, MULTIPLE_PX)
        return in_blended_tiles(run, image, tile, overlap, alignment)

    @property
    def _session(self) -> Any:
        return session_of(self.graph, self.folder)

    def _numbers(self, name: str, text: str, least: float) -> Array:
        try:
            numbers = [float(part) for part in text.split("/")]
        except ValueError:
            numbers = []
        if len(numbers) not in (1, self.channels):
            raise InputError(f"{name} must be one number, or one for each channel as in 0.48/0.46/0.41, not {text!r}")
        for number in numbers:
            require_number(name, number, least, 1e9)
        return np.array(numbers, np.float32)[:, None, None]

    def _output_name(self, output: str) -> str:
        names = [entry.name for entry in self._session.get_outputs()]
        # Exporters often name outputs by large numbers, and sometimes by small ones, so a name comes first.
        known = {str(at): names[at] for at in range(-len(names), len(names))} | dict(zip(names, names))
        if output not in known:
            raise InputError(f"output must be a position from 0 to {len(names) - 1} or one of {', '.join(names)}")
        return str(known[output])

    def _of_tile(
        self, order: str, gains: Array, offsets: Array, output: str, channel: int, sigmoid: bool, tile: Array
    ) -> Array:
        picture = np.atleast_3d(luminance(np.ascontiguousarray(tile)) if self.channels == 1 else tile)
        planes = np.broadcast_to(picture.transpose(2, 0, 1), (self.channels, *tile.shape[:2]))
        planes = planes[:: -1 if order == "bgr" else 1] * gains - offsets
        batch = padded(planes, (self.size[0] or MULTIPLE_PX, self.size[1] or MULTIPLE_PX))
        found = self._plane(self._answer(batch, output), channel, output)
        if found.shape != batch.shape[2:]:
            found = cv2.resize(found, batch.shape[:1:-1])
        found = found[: tile.shape[0], : tile.shape[1]]
        if not np.isfinite(found).all():
            raise InputError(f"{self.path}: gave NaN or infinity. Check its scale, mean and deviation.")
        if not sigmoid and found.min() < _LEAST_STRENGTH:
            raise InputError(
                f"{self.path}: gave negative values, so its output {output} is probably log odds. "
                "Add sigmoid=true to its settings, as in FILE.onnx:sigmoid=true."
            )
        return probabilities(found) if sigmoid else np.maximum(found, 0)

    def _answer(self, batch: Array, output: str) -> Array:
        batch = np.clip(np.rint(batch), 0, 255) if self.dtype == "uint8" else batch
        fed = np.ascontiguousarray(batch.transpose(0, 2, 3, 1) if self.channels_last else batch, self.dtype)
        try:
            return np.asarray(self._session.run([output], {self._session.get_inputs()[0].name: fed})[0])
        except Exception as error:
            cause = str(error).strip().partition("\n")[0][-200:]
            raise InputError(f"{self.path}: failed on an input of shape {fed.shape}: {cause}") from error

    def _plane(self, answer: Array, channel: int, output: str) -> Array:
        if answer.ndim == 4 and self.channels_last and answer.shape[3] < answer.shape[1]:
            answer = answer.transpose(0, 3, 1, 2)
        if not 2 <= answer.ndim <= 4 or min(answer.shape[-2:]) < 2 or answer.dtype.kind not in "biuf":
            raise InputError(f"{self.path}: its output {output} has shape {answer.shape}, which is no map")
        planes = answer.reshape(-1, *answer.shape[-2:])
        require_choice("channel", channel, range(-len(planes), len(planes)))
        return planes[channel].astype(np.float32) / np.float32(255 if answer.dtype == np.uint8 else 1)
