"""`cues`: which filters, bands and scales carry edge information in some images."""

from collections.abc import Callable, Iterable, Sequence
from concurrent.futures import Executor
from functools import partial
from itertools import product
from typing import Any, Literal, Unpack

import numpy as np

from edgegauge import resolve
from edgegauge.core.arrays import Array
from edgegauge.core.errors import InputError, require_number
from edgegauge.core.parallel import local, map_in_order
from edgegauge.datasets.dataset import Dataset, Example, Reading
from edgegauge.io.listing import list_sources
from edgegauge.statistical.cue_information import CueInformation, Decimation, DecisionCut, best, where
from edgegauge.statistical.cue_sample import SCALES, CueSample, sample_cues
from edgegauge.statistical.cue_study import CueStudy
from edgegauge.statistical.evidence import Evidence, Information
from edgegauge.statistical.filters import BANDS, FILTERS, Axis, axes_of
from edgegauge.statistical.labels import ALL_WIDTHS, WIDTHS
from edgegauge.statistical.localization import Classification, DistanceModel, class_weights, classify
from edgegauge.statistical.sampling import ResponseModel

_JOINT_SCALES = ((1, 2), (1, 2, 4))
_CUT_SCALES = (0, 1, 2, 4)
_CUTS_IN_TABLE = 8
_DECIMATED = [Axis("gradient", "Y", scale, factor) for factor, scale in product((2, 4, 8, 16), (1, 2, 4))]
_EXAMPLE_SIDE = 480


def cues(
    images: Any = None,
    truth: Any = None,
    *,
    test: tuple[Any, Any] | None = None,
    own: resolve.DetectorLike | Iterable[resolve.DetectorLike] = (),
    scales: Iterable[float] = (),
    seed: int = 0,
    trust: bool = False,
    executor: Executor | None = None,
    **reading: Unpack[Reading],
) -> CueStudy:
    """Measure the edge information in each filter, set of bands and scale, and test the paper's results.

    Parameters
    ----------
    images, truth : folder, pattern, array or list
        At least two images and their true edges; five are enough.
    test : (images, truth), optional
        Measure on these, and only fit on the others. By default figures are cross-validated by image.
    own : detector or list of them
        Cues of your own: functions from an image to one number a pixel, or any detector.
    scales : sequence of float
        Single scales to try besides 0, 1, 2, 4, 8 and 16.
    seed : int
        Another seed samples other pixels.
    trust : bool
        Let a detector file call a function that is not marked `@eg.tunable`.
    executor : Executor, optional
        Where to filter the images.
    **reading
        How files are paired and truth is read; see Reading.

    Returns
    -------
    CueStudy
        The ranked cues, the paper's figures and verdicts, and advice.

    References
    ----------
    Konishi, Yuille and Coughlan, "A statistical approach to multi-scale edge detection".

    Examples
    --------
    >>> import edgegauge as eg
    >>> scenes = [eg.scene("circle", blur=1, snr=2, seed=seed) for seed in range(3)]
    >>> study = eg.cues([scene.image for scene in scenes], [scene.truth for scene in scenes])
    >>> study.gradient("grey").chernoff > 5 * study.gradient("grey", scales=[0]).chernoff
    True
    """
    require_number("the seed", seed, 0)
    singles, own_cues = sorted({*SCALES, *scales}), resolve.detectors(own, trust=trust)
    require_number("the number of scales", len(singles), 1, 16)
    axes = [axis for name in ("gradient", "laplacian", "n1n2") for axis in axes_of(name, "colour", singles)]
    for axis in axes:
        axis.check()
    dataset = Dataset.of_images(images, truth, executor=executor, **reading)
    dataset.require_held_out()
    tested = None if test is None else _test_set(test, dataset, reading)
    datasets = [dataset] if tested is None else [dataset, tested]
    sample = sample_cues(dataset, axes, seed, own_cues, _DECIMATED, tested)
    bands = list(BANDS) if sample.in_colour else ["grey"]
    scale_sets = [*((scale,) for scale in singles), *_JOINT_SCALES]

    def run(label: str, work: Callable[[CueSample, Any], Any], items: Iterable[Any]) -> tuple[Any, ...]:
        # The sample is here already, and is too large to be worth sending to a cluster.
        return tuple(map_in_order(partial(work, sample), list(items), local(executor), label))

    table = run("Measuring cues", _joint, product(FILTERS, bands, scale_sets, [0]))
    located = run(
        "Localizing", _joint, product(["gradient"], bands, [*scale_sets[: len(singles)], (1, 2, 4)], WIDTHS[1:])
    )
    by_cuts = run("Cutting", _by_cuts, bands)
    plain = best(where(table, filter="gradient", bands="grey", single=True))
    plain_axes, three_scales = axes_of("gradient", "grey", plain.scales), axes_of("gradient", "grey", (1, 2, 4))
    pyramid = [Axis("gradient", "Y", 1), *dict.fromkeys(axis.at_full_size for axis in _DECIMATED), *_DECIMATED]
    classed = [*product(bands, scale_sets[:4]), *product(["grey"], _JOINT_SCALES)]
    return CueStudy(
        cues=tuple(sorted(table, key=lambda cue: -cue.chernoff)),
        own_cues=run(
            "Measuring your cues", partial(_own, plain), product([cue.name for cue in own_cues], (False, True))
        ),
        cuts=tuple(cue for curve in by_cuts for cue in curve),
        cut_positions=sum(run("Placing cuts", _cut_positions, by_cuts), ()),
        rules=run("Trying rules", _rule, product(bands[:2], ("and", "or"))),
        localization=(*where(table, filter="gradient"), *located),
        distance_classes=run("Classing distances", _classes, classed),
        decimation=run("Decimating", _decimation, _DECIMATED),
        decimated_localization=run("Localizing after decimation", _decimated, product(pyramid, ALL_WIDTHS)),
        images=int(sample.evidence.images.max()) + 1,
        settings={
            "scales": singles,
            "seed": seed,
            "tested": len(tested or ()),
            "rows": len(sample.pixels),
            **dataset.settings,
        },
        skipped=tuple(name for part in datasets for name in part.skipped),
        distance_model=DistanceModel.fit(_with_classes(sample, three_scales), three_scales),
        response_model=ResponseModel.fit(sample.about(plain_axes)),
        example=next(dataset.map(_part_with_truth, "Reading", [0])),
        notes=tuple(note for part in datasets for note in part.notes()),
        inputs=tuple(path for part in datasets for path in part.paths()),
    )


def _test_set(test: tuple[Any, Any], dataset: Dataset, reading: Reading) -> Dataset:
    """Read as the other images are, with masks from the same place."""
    own: Reading = {**reading, "pairs": None}
    tested = Dataset.of_images(*test, executor=dataset.executor, **own)
    tested.require_truth()
    masks = [mask for mask in (reading.get("ignore"), reading.get("within")) if mask is not None]
    one_for_all = all(list_sources(mask, "mask").single for mask in masks)
    if not one_for_all and set(tested.names) & set(dataset.names):
        raise InputError(
            "the images and those of --test share names, so a mask cannot be told to belong to either. "
            "Give all of them different names, with their masks in one folder."
        )
    return tested


def _cue(information: Information, filter: str, bands: str, scales: tuple[float, ...], **more: Any) -> CueInformation:
    return CueInformation(**vars(information), filter=filter, bands=bands, scales=scales, **more)


def _joint(sample: CueSample, cue: tuple[str, str, tuple[float, ...], int]) -> CueInformation:
    name, bands, scales, width = cue
    return _cue(sample.about(axes_of(name, bands, scales), width).information(), name, bands, scales, within_px=width)


def _own(plain: CueInformation, sample: CueSample, cue: tuple[str, bool]) -> CueInformation:
    name, joined = cue
    if not joined:
        return _cue(sample.about([name]).information(), name, "own", ())
    information = sample.about([name, *axes_of("gradient", "grey", plain.scales)]).information()
    return _cue(information, f"{name} with the gradient", "grey", plain.scales)


def _by_cuts(sample: CueSample, bands: str) -> list[CueInformation]:
    curve = sample.about(axes_of("gradient", bands, _CUT_SCALES)).information_by_cuts()
    return [
        _cue(entry, "gradient", bands, _CUT_SCALES, rule="cuts", cuts=count)
        for count, entry in enumerate(curve, start=1)
    ]


def _cut_positions(sample: CueSample, curve: list[CueInformation]) -> tuple[DecisionCut, ...]:
    axes = axes_of("gradient", curve[0].bands, _CUT_SCALES)
    evidence = sample.about(axes)
    return tuple(
        DecisionCut(
            cue.bands, number, axes[axis].band, axes[axis].scale, float(evidence.edges[axis, level]), cue.chernoff
        )
        for number, (cue, (axis, level)) in enumerate(zip(curve, evidence.first_cuts(_CUTS_IN_TABLE).cuts), start=1)
    )


def _rule(sample: CueSample, wanted: tuple[str, Literal["and", "or"]]) -> CueInformation:
    bands, rule = wanted
    information = sample.about(axes_of("gradient", bands, _CUT_SCALES)).rule_information(every=rule == "and")
    return _cue(information, "gradient", bands, _CUT_SCALES, rule=rule)


def _with_classes(sample: CueSample, axes: Sequence[Axis]) -> Evidence:
    weights = class_weights(np.array([sample.shares[width] for width in WIDTHS]), sample.pixels)
    return sample.evidence.select([sample.columns[axis] for axis in axes], weights)


def _classes(sample: CueSample, wanted: tuple[str, tuple[float, ...]]) -> Classification:
    return classify(_with_classes(sample, axes_of("gradient", *wanted)), *wanted)


def _decimation(sample: CueSample, axis: Axis) -> Decimation:
    small, full_size = (sample.about([(axis, size)], axis).information() for size in ("decimated", "full size"))
    return Decimation(axis.decimation, axis.scale, axis.at_full_size.scale, small, full_size, sample.speed_ups[axis])


def _decimated(sample: CueSample, wanted: tuple[Axis, int]) -> CueInformation:
    axis, width = wanted
    information = sample.about([axis], width).information()
    return _cue(information, "gradient", "grey", (axis.scale,), within_px=width, decimation=axis.decimation)


def _part_with_truth(example: Example) -> tuple[Array, Array]:
    truth = example.middle_truth
    middle = np.median(np.argwhere(truth), axis=0).astype(int) if truth.any() else np.zeros(2, int)
    corner = np.clip(middle - _EXAMPLE_SIDE // 2, 0, np.maximum(np.subtract(truth.shape, _EXAMPLE_SIDE), 0))
    part = tuple(slice(start, start + _EXAMPLE_SIDE) for start in corner)
    return example.image[part].copy(), truth[part].copy()
