"""A trained network: an ONNX graph that gives each pixel's cues, and a head that weighs them."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import partial
from typing import Any

import cv2
import numpy as np

from edgegauge.core.arrays import Array
from edgegauge.learned.crests import crests
from edgegauge.learned.perceptron import Perceptron
from edgegauge.learned.runtime import MULTIPLE_PX, in_blended_tiles, padded, session_of
from edgegauge.learned.stretch import Stretch
from edgegauge.statistical.tables import sigmoid

INPUT = "image"
_TILE_PX, _OVERLAP_PX = 1024, 192
#: A head's hidden layers take some hundred bytes a pixel.
_TILE_WITH_CUES_PX, _OVERLAP_WITH_CUES_PX = 640, 128


@dataclass(frozen=True)
class Network:
    """From a picture to the probability of an edge at each pixel.

    The graph's first output is (1, cues, height, width). A second, if there is one, holds more cues at half that size.
    With no head the first output is the probability itself, as in an exported file.
    """

    graph: bytes = field(repr=False)
    head: Perceptron | None = None
    #: Nobody outlines a photograph's frame. This near the border, the map carries on what lies just inside.
    frame_px: int = 0

    def strength(self, image: Array, *, ratio: float = 1.0) -> Array:
        """The thin map of a picture that has been through the intake."""
        return crests(self.probability(image), ratio=ratio)

    def probability(self, image: Array, tile_px: int | None = None) -> Array:
        """The same before thinning."""
        has_cues = self.head is None or len(self.head.layers[0]) > 2
        side, overlap = (_TILE_WITH_CUES_PX, _OVERLAP_WITH_CUES_PX) if has_cues else (_TILE_PX, _OVERLAP_PX)
        side = tile_px or side
        found = in_blended_tiles(partial(self._of_tile, Stretch.of(image)), image, (side, side), overlap)
        if frame := min(self.frame_px, min(found.shape) // 4):
            found[:frame], found[-frame:] = found[frame], found[-frame - 1]
            found[:, :frame], found[:, -frame:] = found[:, [frame]], found[:, [-frame - 1]]
        return found

    def cues(self, planes: Array) -> list[Array]:
        """The graph's outputs for stretched planes, each (cues, height, width) and still padded."""
        return [output[0] for output in session_of(self.graph).run(None, {INPUT: padded(planes)})]

    def stored(self) -> tuple[dict[str, Any], dict[str, Array]]:
        """Its part of a model file's header, and its arrays. The graph goes along, so no later release can move it."""
        layers = self.head.arrays("layer_") if self.head else {}
        return {"frame_px": self.frame_px}, {"graph": np.frombuffer(self.graph, np.uint8), **layers}

    @classmethod
    def from_stored(cls, header: dict[str, Any], arrays: dict[str, Array]) -> "Network":
        """The reverse of `stored`. What is damaged raises."""
        head = Perceptron.from_arrays(arrays, "layer_") if len(arrays) > 1 else None
        if header.get("frame_px", 0) not in range(MULTIPLE_PX):
            raise ValueError("its frame is out of range")
        network = cls(arrays["graph"].tobytes(), head, int(header.get("frame_px", 0)))
        trial = network.probability(np.eye(6, dtype=np.float32))
        if not (trial.shape == (6, 6) and 0 <= trial.min() <= trial.max() <= 1):
            raise ValueError("its network gives no probabilities")
        return network

    def _of_tile(self, stretch: Stretch, tile: Array) -> Array:
        fine, *coarse = self.cues(stretch(tile))
        found = fine[0] if self.head is None else _weighed(self.head, fine, coarse)
        return np.ascontiguousarray(found[: tile.shape[0], : tile.shape[1]])


def mean_of_maps(hidden: Sequence[Array] = (), last: Array | None = None) -> Perceptron:
    """A head that averages the log odds of the two maps of `augmentation.targets`.

    `last` is the layer that gives those two. Without it, the graph gives them itself.
    """
    return Perceptron((*hidden, (np.eye(2, 3) if last is None else last).mean(axis=0, keepdims=True)))


def _weighed(head: Perceptron, fine: Array, coarse: list[Array]) -> Array:
    """The first layer is linear, so it can weigh the coarse cues at their own size, and enlarge only its sums."""
    weights, size = head.layers[0][:, :-1], fine.shape[1:]
    sums = weights[:, : len(fine)] @ fine.reshape(len(fine), -1)
    for cues in coarse:
        for total, half_size in zip(sums, np.tensordot(weights[:, len(fine) :], cues, 1)):
            total += cv2.resize(half_size, size[::-1]).ravel()
    return sigmoid(head.from_first_sums(sums)).reshape(size)
