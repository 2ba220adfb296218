"""`cues`: which filters, bands and scales carry edge information in some images."""

from collections.abc import Callable, Iterable, Sequence
from concurrent.futures import Executor
from functools import partial
from itertools import product
from typing import Any, Unpack

from edgegauge import resolve
from edgegauge.core.arrays import Array
from edgegauge.core.errors import require_number
from edgegauge.core.parallel import local, map_in_order
from edgegauge.datasets.dataset import Dataset, Example, Reading
from edgegauge.statistical.cue_sample import SCALES, CueSample, sample_cues
from edgegauge.statistical.cue_study import CueStudy, DecimationFinding, Finding, best, where
from edgegauge.statistical.evidence import Evidence, Information
from edgegauge.statistical.filters import BANDS, FILTERS, Axis, axes_of
from edgegauge.statistical.labels import WIDTHS
from edgegauge.statistical.localization import DistanceModel, class_weights, classify
from edgegauge.statistical.sampling import ResponseModel

_JOINT_SCALES = ((1, 2), (1, 2, 4))
_CUT_SCALES = (0, 1, 2, 4)
_DECIMATED = [
    Axis("gradient", "Y", scale, factor) for factor, scale in product((2, 4, 8), (1, 2, 4)) if factor * scale <= 16
]
_EXAMPLE_SIDE = 480


def cues(
    images: Any,
    truth: Any,
    *,
    test: tuple[Any, Any] | None = None,
    own: resolve.DetectorLike | Iterable[resolve.DetectorLike] = (),
    scales: Iterable[float] = (),
    seed: int = 0,
    executor: Executor | None = None,
    **reading: Unpack[Reading],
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
    dataset = Dataset.of_images(images, truth, executor=executor, **reading)
    dataset.require_held_out()
    tested = Dataset.of_images(*test, **reading).rows if test else []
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
            **dataset.settings,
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
    return example.image[part].copy(), example.middle_truth[part].copy()
