"""`cues`: which filters, bands and scales carry edge information in some images."""

import time
from collections.abc import Callable, Iterable, Sequence
from concurrent.futures import Executor
from dataclasses import dataclass
from functools import partial
from itertools import product
from typing import Any, NamedTuple

import numpy as np

from edgegauge.core.arrays import Array
from edgegauge.core.errors import require_number
from edgegauge.core.parallel import local, map_in_order
from edgegauge.detectors.detector import Detector
from edgegauge.io.truths import TruthReader
from edgegauge.learning.evidence import Evidence, Information
from edgegauge.learning.filters import BANDS, FILTERS, Axis, Responses, axes_of, decimated_truth
from edgegauge.learning.findings import CueStudy, DecimationFinding, Finding, best, where
from edgegauge.learning.labels import WIDTHS, label_sample
from edgegauge.learning.localization import DistanceModel, class_weights, classify
from edgegauge.learning.sampling import ResponseModel
from edgegauge.workflows import resolve
from edgegauge.workflows.dataset import Dataset, Example

SCALES = (0, 1, 2, 4, 8, 16)
_JOINT_SCALES = ((1, 2), (1, 2, 4))
_CUT_SCALES = (0, 1, 2, 4)
_DECIMATED = [
    Axis("gradient", "Y", scale, factor) for factor, scale in product((2, 4, 8), (1, 2, 4)) if factor * scale <= 16
]
_ROWS = 400_000
_MOST_IMAGES = 1000
_EXAMPLE_SIDE = 480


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
    image, responses = example.inputs[0], Responses(example.inputs[0])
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


def cues(
    images: Any,
    truth: Any,
    *,
    test: tuple[Any, Any] | None = None,
    own: resolve.DetectorLike | Iterable[resolve.DetectorLike] = (),
    scales: Iterable[float] = (),
    seed: int = 0,
    truth_kind: str = "auto",
    truth_threshold: float | None = None,
    subset: bool = False,
    executor: Executor | None = None,
) -> CueStudy:
    """Measure the edge information in each filter, set of bands and scale, and test the paper's results.

    Figures are cross-validated by image; or fitted on these images and measured on a `test` pair of images and truth.
    `own` adds cues of your own: functions from an image to one number a pixel, or any detector.
    `scales` adds single scales to 0, 1, 2, 4, 8 and 16.
    """
    require_number("the seed", seed, 0)
    singles, own_cues = sorted({*SCALES, *scales}), resolve.detectors(own)
    require_number("the number of scales", len(singles), 1, 16)
    axes = [axis for name in ("gradient", "laplacian", "n1n2") for axis in axes_of(name, "colour", singles)]
    for axis in axes:
        axis.check()
    dataset = Dataset.of_images(images, truth, TruthReader(truth_kind, truth_threshold), subset, executor)
    dataset.require_held_out()
    tested = Dataset.of_images(*test, TruthReader(truth_kind, truth_threshold), subset).rows if test else []
    dataset.rows[:0] = tested
    sample = sample_cues(dataset, axes, seed, own_cues, _DECIMATED, len(tested))
    bands = list(BANDS) if sample.in_colour else ["grey"]
    scale_sets = [*((scale,) for scale in singles), *_JOINT_SCALES]

    def run(label: str, work: Callable[[CueSample, Any], Any], items: Iterable[Any]) -> list[Any]:
        # The sample is here already, and is too large to be worth sending to a cluster.
        return list(map_in_order(partial(work, sample), list(items), local(executor), label))

    table = run("Measuring cues", _joint, product(FILTERS, bands, scale_sets, [0]))
    located = run(
        "Localizing", _joint, product(["gradient"], bands, [*scale_sets[: len(singles)], (1, 2, 4)], WIDTHS[1:])
    )
    by_cuts = run("Cutting", _by_cuts, bands)
    plain = best(where(table, filter="gradient", bands="grey", single=True))
    plain_axes, three_scales = axes_of("gradient", "grey", plain.scales), axes_of("gradient", "grey", (1, 2, 4))
    return CueStudy(
        cues=tuple(sorted(table, key=lambda finding: -finding.chernoff)),
        own_cues=tuple(
            run("Measuring your cues", partial(_own, plain), product([cue.name for cue in own_cues], (False, True)))
        ),
        cuts=tuple(finding for curve in by_cuts for finding in curve),
        rules=tuple(run("Trying rules", _rule, product(bands[:2], ("and", "or")))),
        localization=(*where(table, filter="gradient"), *located),
        distance_classes=tuple(
            run(
                "Classing distances", _classes, [*product(bands, scale_sets[:4]), ("grey", (1, 2)), ("grey", (1, 2, 4))]
            )
        ),
        decimation=tuple(run("Decimating", _decimation, range(len(_DECIMATED)))),
        images=int(sample.evidence.images.max()) + 1,
        settings={
            "scales": singles,
            "seed": seed,
            "tested": len(tested),
            "rows": len(sample.pixels),
            "truth_kind": truth_kind,
        },
        skipped=tuple(dataset.skipped),
        distance_model=DistanceModel.fit(_with_classes(sample, three_scales), three_scales),
        response_model=ResponseModel.fit(sample.about(plain_axes)),
        example=next(dataset.map(_corner, "Reading", [0])),
        notes=dataset.notes(),
        inputs=tuple(dataset.paths()),
    )


def _finding(information: Information, filter: str, bands: str, scales: tuple[float, ...], **more: Any) -> Finding:
    return Finding(**vars(information), filter=filter, bands=bands, scales=scales, **more)


def _joint(sample: CueSample, cue: tuple[str, str, tuple[float, ...], int]) -> Finding:
    name, bands, scales, width = cue
    return _finding(
        sample.about(axes_of(name, bands, scales), WIDTHS.index(width)).information(),
        name,
        bands,
        scales,
        within_px=width,
    )


def _own(plain: Finding, sample: CueSample, cue: tuple[str, bool]) -> Finding:
    name, joined = cue
    if not joined:
        return _finding(sample.about([name]).information(), name, "own", ())
    information = sample.about([name, *axes_of("gradient", "grey", plain.scales)]).information()
    return _finding(information, f"{name} with the gradient", "grey", plain.scales)


def _by_cuts(sample: CueSample, bands: str) -> list[Finding]:
    curve = sample.about(axes_of("gradient", bands, _CUT_SCALES)).information_by_cuts()
    return [
        _finding(entry, "gradient", bands, _CUT_SCALES, rule="cuts", cuts=count)
        for count, entry in enumerate(curve, start=1)
    ]


def _rule(sample: CueSample, wanted: tuple[str, str]) -> Finding:
    bands, rule = wanted
    information = sample.about(axes_of("gradient", bands, _CUT_SCALES)).rule_information(every=rule == "and")
    return _finding(information, "gradient", bands, _CUT_SCALES, rule=rule)


def _with_classes(sample: CueSample, axes: Sequence[Axis]) -> Evidence:
    return sample.evidence.select([sample.columns[axis] for axis in axes], class_weights(sample.shares, sample.pixels))


def _classes(sample: CueSample, wanted: tuple[str, tuple[float, ...]]) -> Any:
    return classify(_with_classes(sample, axes_of("gradient", *wanted)), *wanted)


def _decimation(sample: CueSample, position: int) -> DecimationFinding:
    axis, label = _DECIMATED[position], len(WIDTHS) + position
    small, full_size = (sample.about([(axis, size)], label).information() for size in ("decimated", "full size"))
    speed_up = float(sample.seconds[position, 0] / sample.seconds[position, 1])
    return DecimationFinding(axis.decimation, axis.scale, axis.decimation * axis.scale, small, full_size, speed_up)


def _corner(example: Example) -> tuple[Array, Array]:
    part = (slice(_EXAMPLE_SIDE), slice(_EXAMPLE_SIDE))
    return example.inputs[0][part].copy(), example.middle_truth[part].copy()
