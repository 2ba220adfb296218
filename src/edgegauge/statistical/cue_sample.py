"""Cue values at a sample of a data set's pixels."""

import time
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import partial
from itertools import product
from typing import Any, NamedTuple

import numpy as np

from edgegauge.core.arrays import Array
from edgegauge.datasets.dataset import Dataset, Example
from edgegauge.detectors.detector import Detector
from edgegauge.statistical.evidence import Evidence
from edgegauge.statistical.filters import Axis, Responses, decimated_truth
from edgegauge.statistical.labels import label_sample

SCALES = (0, 1, 2, 4, 8, 16)

_ROWS = 400_000
_MOST_IMAGES = 1000


class _Sampled(NamedTuple):
    values: Array
    pixels: Array
    #: The shares of annotators within each of WIDTHS; then, for each decimation, with an edge in the block.
    shares: Array
    seconds: Array
    in_colour: bool


@dataclass(frozen=True)
class CueSample:
    """Sampled pixels of a data set: the axes, the user's own cues, and each decimation and its full-size twin."""

    evidence: Evidence
    columns: dict[Any, int]
    pixels: Array
    shares: Array
    #: For each decimation, the time at full size and decimated.
    seconds: Array
    in_colour: bool

    def about(self, axes: Iterable[Any], label: int = 0) -> Evidence:
        """Some axes, with one row of `shares` as the label."""
        on = self.shares[label] * self.pixels
        return self.evidence.select([self.columns[axis] for axis in axes], np.column_stack([on, self.pixels - on]))


def sample_cues(
    dataset: Dataset,
    axes: Sequence[Axis],
    seed: int,
    own: Sequence[Detector] = (),
    decimations: Sequence[Axis] = (),
    tested: int = 0,
) -> CueSample:
    """A fixed number of rows however many images there are, so that memory stays flat."""
    chosen = np.sort(np.random.default_rng(seed).permutation(len(dataset))[:_MOST_IMAGES]).tolist()
    task = partial(_sample_image, sorted(axes, key=lambda axis: axis[1:]), own, decimations, _ROWS // len(chosen), seed)
    found = list(dataset.map(task, "Filtering", chosen))
    values, pixels, shares = (np.concatenate([image[part] for image in found], axis=-1) for part in range(3))
    images = np.repeat(np.arange(len(found)), [len(image.pixels) for image in found])
    names = [*task.args[0], *(cue.name for cue in own), *product(decimations, ("full size", "decimated"))]
    seconds, in_colour = np.median([image.seconds for image in found], axis=0), any(image.in_colour for image in found)
    evidence = Evidence.of(values, shares[0], images, pixels, int(np.searchsorted(chosen, tested)))
    return CueSample(evidence, {name: column for column, name in enumerate(names)}, pixels, shares, seconds, in_colour)


def _sample_image(
    axes: Sequence[Axis], own: Sequence[Detector], decimations: Sequence[Axis], rows: int, seed: int, example: Example
) -> _Sampled:
    image, responses = example.image, Responses(example.image)
    y, x, pixels, within = label_sample(example.truths, rows, np.random.default_rng([seed, example.position]))
    values = [responses(axis)[y, x] if image.ndim == 3 or axis.band == "Y" else np.zeros(len(y)) for axis in axes]
    values += [cue.run(image, example.label)[y, x] for cue in own]
    shares, seconds = list(within), []
    for axis in decimations:
        factor, block = axis.decimation, (y // axis.decimation, x // axis.decimation)
        times = [time.perf_counter()]
        full_size = responses(axis._replace(scale=factor * axis.scale, decimation=1))
        times.append(time.perf_counter())
        small = responses(axis)
        seconds.append(np.diff([*times, time.perf_counter()]))
        values += [_at_block_centres(full_size, *block, factor), small[block]]
        shares.append(np.mean([decimated_truth(truth, factor)[block] for truth in example.truths], axis=0))
    return _Sampled(
        np.array(values, np.float32), pixels, np.array(shares, np.float32), np.array(seconds), image.ndim == 3
    )


def _at_block_centres(values: Array, block_y: Array, block_x: Array, factor: int) -> Array:
    """The mean of the four pixels round the middle of each block."""
    ys, xs = (
        [np.minimum(factor * block + factor // 2 - back, size - 1) for back in (0, 1)]
        for block, size in zip((block_y, block_x), values.shape)
    )
    return np.mean([values[y, x] for y, x in product(ys, xs)], axis=0)
