"""Cue values at a sample of a data set's pixels."""

import time
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import partial
from itertools import groupby, product
from typing import Any, NamedTuple

import numpy as np

from edgegauge.core.arrays import Array
from edgegauge.datasets.dataset import Dataset, Example
from edgegauge.detectors.detector import Detector
from edgegauge.statistical.evidence import Evidence
from edgegauge.statistical.filters import Axis, Responses, decimated_truth
from edgegauge.statistical.labels import ALL_WIDTHS, label_sample

SCALES = (0, 1, 2, 4, 8, 16)

_ROWS = 400_000
_MOST_IMAGES = 1000


class _Sampled(NamedTuple):
    """One image's part of a `CueSample`."""

    values: dict[Any, Array]
    pixels: Array
    shares: dict[int | Axis, Array]
    speed_ups: dict[Axis, float]
    in_colour: bool


@dataclass(frozen=True)
class CueSample:
    """Sampled pixels of a data set, none of them ignored."""

    evidence: Evidence
    #: The row of `evidence.bins` for each axis and each name of a user's cue. A decimated axis also has
    #: (axis, "decimated") and (axis, "full size"): its own value and its full-size twin's, for the pixel's block.
    columns: dict[Any, int]
    #: How many pixels each row stands for.
    pixels: Array
    #: The share of annotators with an edge within each width; and, for each decimated axis, in the block.
    shares: dict[int | Axis, Array]
    #: How many times faster each decimated axis is than its twin.
    speed_ups: dict[Axis, float]
    in_colour: bool

    def about(self, axes: Iterable[Any], label: int | Axis = 0) -> Evidence:
        """Some axes, with one of `shares` as the label."""
        on = self.shares[label] * self.pixels
        return self.evidence.select([self.columns[axis] for axis in axes], np.column_stack([on, self.pixels - on]))


def sample_cues(
    dataset: Dataset,
    axes: Sequence[Axis],
    seed: int,
    own: Sequence[Detector] = (),
    decimations: Sequence[Axis] = (),
    test: Dataset | None = None,
) -> CueSample:
    """A fixed number of rows however many images there are, so that memory stays flat.

    With a `test` set, figures are measured on that and fitted on `dataset`.
    """
    parts, random = [dataset] if test is None else [test, dataset], np.random.default_rng(seed)
    chosen = [np.sort(random.permutation(len(part))[: _MOST_IMAGES // len(parts)]).tolist() for part in parts]
    rows = _ROWS // sum(map(len, chosen))
    task = partial(_sample_image, sorted(axes, key=lambda axis: axis[1:]), own, decimations, rows, seed)
    found = [image for part, positions in zip(parts, chosen) for image in part.map(task, "Filtering", positions)]
    columns, pixels = list(found[0].values), np.concatenate([image.pixels for image in found])
    values = np.empty((len(columns), len(pixels)), np.float32)
    for row, name in zip(values, columns):
        np.concatenate([image.values.pop(name) for image in found], out=row)
    shares = {label: np.concatenate([image.shares[label] for image in found]) for label in found[0].shares}
    images = np.repeat(np.arange(len(found)), [len(image.pixels) for image in found])
    tested = 0 if test is None else sum(len(image.pixels) > 0 for image in found[: len(chosen[0])])
    return CueSample(
        Evidence.of(values, shares[0], images, pixels, tested),
        {name: column for column, name in enumerate(columns)},
        pixels,
        shares,
        {axis: float(np.median([image.speed_ups[axis] for image in found])) for axis in decimations},
        any(image.in_colour for image in found),
    )


def _sample_image(
    axes: Sequence[Axis], own: Sequence[Detector], decimations: Sequence[Axis], rows: int, seed: int, example: Example
) -> _Sampled:
    image, responses, random = example.image, Responses(example.image), np.random.default_rng([seed, example.position])
    y, x, pixels, within = label_sample(example.truths, example.ignored, rows, random)
    values: dict[Any, Array] = {
        axis: responses(axis)[y, x] if image.ndim == 3 or axis.band == "Y" else np.zeros(len(y), np.float32)
        for axis in axes
    }
    values |= {cue.name: cue.run(image, example.label)[y, x] for cue in own}
    sampled = _Sampled(values, pixels, dict(zip(ALL_WIDTHS, within)), {}, image.ndim == 3)
    _add_decimations(sampled, Responses(image), decimations, example.truths, y, x)
    return sampled


def _add_decimations(
    sampled: _Sampled, responses: Responses, axes: Sequence[Axis], truths: Sequence[Array], y: Array, x: Array
) -> None:
    factors = {axis.decimation for axis in axes}
    shares = {k: np.array([decimated_truth(truth, k) for truth in truths], np.float32).mean(axis=0) for k in factors}
    for twin, alike in groupby(sorted(axes, key=lambda axis: axis.at_full_size), lambda axis: axis.at_full_size):
        full_size, full_size_seconds = _timed(responses, twin)
        sampled.values[twin] = full_size[y, x]
        for axis in alike:
            block = (y // axis.decimation, x // axis.decimation)
            small, seconds = _timed(responses, axis)
            sampled.values[axis] = responses.stacked([axis])[0, y, x]
            sampled.values[axis, "decimated"] = small[block]
            sampled.values[axis, "full size"] = _at_block_centres(full_size, *block, axis.decimation)
            sampled.shares[axis] = shares[axis.decimation][block]
            sampled.speed_ups[axis] = full_size_seconds / seconds


def _timed(responses: Responses, axis: Axis) -> tuple[Array, float]:
    started = time.perf_counter()
    return responses(axis), time.perf_counter() - started


def _at_block_centres(values: Array, block_y: Array, block_x: Array, factor: int) -> Array:
    """The mean of the four pixels round the middle of each block."""
    ys, xs = (
        [np.minimum(factor * block + factor // 2 - back, size - 1) for back in (0, 1)]
        for block, size in zip((block_y, block_x), values.shape)
    )
    return np.mean([values[y, x] for y, x in product(ys, xs)], axis=0)
