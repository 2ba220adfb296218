"""Running ONNX graphs, on pictures of any size."""

from collections.abc import Callable
from functools import lru_cache
from itertools import product
from typing import Any

import numpy as np

from edgegauge.core.arrays import Array

#: Our networks halve a picture up to five times.
MULTIPLE_PX = 32


@lru_cache(maxsize=8)
def session_of(graph: bytes, folder: str = "") -> Any:
    """A session, which threads may share. It has one thread, because images run side by side.

    Sessions do not pickle, so detectors hold the graph's bytes. `folder` holds any weights kept outside the graph.
    """
    import onnxruntime

    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = 1
    # What goes wrong is raised, and need not be printed too.
    options.log_severity_level = 4
    # A memory pattern is one more block for each size of image.
    options.enable_mem_pattern = False
    if folder:
        options.add_session_config_entry("session.model_external_initializers_file_folder_path", folder)
    return onnxruntime.InferenceSession(graph, options, providers=["CPUExecutionProvider"], enable_fallback=False)


def padded(planes: Array, multiples: tuple[int, int] = (MULTIPLE_PX, MULTIPLE_PX)) -> Array:
    """(channels, height, width) planes as a batch of one, mirrored below and to the right to fill whole multiples."""
    below, right = (-side % multiple for side, multiple in zip(planes.shape[1:], multiples))
    return np.pad(planes, ((0, 0), (0, below), (0, right)), "reflect")[None]


def in_blended_tiles(
    run: Callable[[Array], Array], image: Array, tile_px: tuple[int, int], overlap_px: int, alignment: int = MULTIPLE_PX
) -> Array:
    """Run a network on tiles of at most `tile_px`, and fade from each to the next.

    A network may see farther than any margin, so tiles that were only butted together could show a seam.
    They start on multiples of `alignment`, so that each is halved on the same grid as the whole picture would be.
    """
    rows, columns = (_spans(side, most, overlap_px, alignment) for side, most in zip(image.shape, tile_px))
    if len(rows) == len(columns) == 1:
        return run(image)
    blended = np.zeros(image.shape[:2], np.float32)
    for (down, row_shares), (across, column_shares) in product(rows, columns):
        blended[down, across] += run(image[down, across]) * row_shares[:, None] * column_shares
    return blended


def _spans(side: int, most: int, overlap: int, alignment: int) -> list[tuple[slice, Array]]:
    """Along one axis, each tile's place and its share of each pixel. The outer third of an overlap has none."""
    if side <= most:
        return [(slice(0, side), np.ones(side, np.float32))]
    count = -(-(side - overlap) // ((most - overlap) // alignment * alignment))
    stride = -(-(side - overlap) // (count * alignment)) * alignment
    rise = np.clip(3 * (np.arange(overlap, dtype=np.float32) + 0.5) / overlap - 1, 0, 1)
    spans = []
    for start in range(0, side - overlap, stride):
        stop = min(start + stride + overlap, side)
        shares = np.ones(stop - start, np.float32)
        if start:
            shares[:overlap] *= rise
        if stop < side:
            shares[len(shares) - overlap :] *= 1 - rise
        spans.append((slice(start, stop), shares))
    return spans
