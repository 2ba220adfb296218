"""`bench`: the boundary, class-wise and region benchmarks over folders or arrays."""

from concurrent.futures import Executor
from functools import partial
from typing import TYPE_CHECKING, Any, Literal, Unpack, overload

import numpy as np

from edgegauge.boundary.class_bench import bench_classes
from edgegauge.boundary.class_plan import plan_classes
from edgegauge.boundary.class_protocols import ClassProtocol, ClassProtocolName, any_protocol
from edgegauge.boundary.class_result import ClassBenchResult
from edgegauge.boundary.counts import Protocol, ProtocolName, as_protocol, human_counts
from edgegauge.boundary.plain_bench import bench_boundaries
from edgegauge.boundary.plan import BenchPlan, Counted, Nms
from edgegauge.boundary.result import BenchResult
from edgegauge.core.errors import InputError, require_number
from edgegauge.datasets.dataset import Dataset, Example, Reading

if TYPE_CHECKING:
    from edgegauge.regions.result import RegionResult


class _Options(Reading, total=False):
    """The options of `bench` that do not decide the type of its result."""

    tolerance: float | None
    tolerance_px: float | None
    nms: Nms
    thresholds: int | Literal["quantiles"] | None
    crispness: bool
    against: Any
    against_nms: Nms
    overlays: int
    images: Any
    invert: bool | None
    raw: bool
    instances: bool
    first_label: Literal[0, 1] | None
    labels: bool
    executor: Executor | None


@overload
def bench(
    edges: Any = None,
    truth: Any = None,
    *,
    protocol: ProtocolName = "bsds500",
    classes: None = None,
    regions: Literal[False] = False,
    **options: Unpack[_Options],
) -> BenchResult: ...
@overload
def bench(
    edges: Any = None, truth: Any = None, *, protocol: ClassProtocolName, **options: Unpack[_Options]
) -> ClassBenchResult: ...
@overload
def bench(
    edges: Any = None,
    truth: Any = None,
    *,
    protocol: ProtocolName | ClassProtocolName = "bsds500",
    classes: int,
    **options: Unpack[_Options],
) -> ClassBenchResult: ...
@overload
def bench(
    edges: Any = None, truth: Any = None, *, regions: Literal[True], **options: Unpack[_Options]
) -> "RegionResult": ...
@overload
def bench(
    edges: Any = None,
    truth: Any = None,
    *,
    protocol: ProtocolName | ClassProtocolName = "bsds500",
    classes: int | None = None,
    regions: bool = False,
    **options: Unpack[_Options],
) -> "BenchResult | ClassBenchResult | RegionResult": ...
def bench(
    edges: Any = None,
    truth: Any = None,
    *,
    protocol: ProtocolName | ClassProtocolName = "bsds500",
    tolerance: float | None = None,
    tolerance_px: float | None = None,
    nms: Nms = None,
    thresholds: int | Literal["quantiles"] | None = None,
    crispness: bool = False,
    against: Any = None,
    against_nms: Nms = None,
    overlays: int = 0,
    images: Any = None,
    invert: bool | None = None,
    classes: int | None = None,
    raw: bool = False,
    instances: bool = False,
    first_label: Literal[0, 1] | None = None,
    regions: bool = False,
    labels: bool = False,
    executor: Executor | None = None,
    **reading: Unpack[Reading],
) -> "BenchResult | ClassBenchResult | RegionResult":
    """ODS, OIS, AP and R50 of edge maps against their truths; the same for each class; or the region benchmark.

    Parameters
    ----------
    edges
        Maps from 0 to 1: a file, folder or pattern, or arrays. Class-wise maps are in folders called `class_NNN`,
        or one (classes, H, W) array for each image.
    truth
        Their truths, given likewise. Class-wise truth is a data set's own folder, or label maps.
    protocol
        Sets the matching radius and what `nms=True` means. "crisp" also turns off thinning, and "sbd", "seal-sbd"
        and "cityscapes" are class-wise.
    tolerance, tolerance_px
        Another radius: as a share of the image diagonal, or in pixels.
    nms
        Non-maximum suppression: True for the protocol's recipe, a recipe's name, a `Recipe`, or False for none.
        Left out, thick maps are refused, unless they are class-wise.
    thresholds
        How many even thresholds (99 by default); or "quantiles", to place them by the maps' own strengths.
    crispness
        Also measure the mean share of strength that survives suppression.
    against
        A rival's maps, for a paired test.
    against_nms
        How to suppress the rival's maps, if not as `nms` says.
    overlays
        How many of the most telling images to keep for a report.
    images
        Photographs to show beneath them.
    invert
        True flips each set of maps that is dark on white, and False insists that none is. Left out, such maps
        are refused.
    classes
        Score this many classes, from any label maps.
    raw
        For classes: match unthinned maps with a wide band of truth.
    instances
        For classes: count the boundary between two objects of one class.
    first_label
        With `classes`: the label of the first class. Left out, the truth and the maps decide.
    regions
        Run the region benchmark: covering, PRI and VOI.
    labels
        With `regions`: the maps are label images.
    executor
        Where the work runs. The default is a thread for each core.
    **reading
        How files are paired and truth is read; see Reading.

    Returns
    -------
    BenchResult, ClassBenchResult or RegionResult
        The figures, with their intervals and any paired test.

    References
    ----------
    Arbeláez, Maire, Fowlkes and Malik, "Contour detection and hierarchical image segmentation", 2011.
    Hariharan, Arbeláez, Bourdev, Maji and Malik, "Semantic contours from inverse detectors", 2011.
    Yu and others, "Simultaneous edge alignment and learning", 2018.

    Examples
    --------
    >>> line = [[0, 0, 1, 0, 0]] * 5
    >>> bench(line, line).ods
    1.0
    """
    rules = any_protocol(protocol, tolerance, tolerance_px, classes, raw, instances)
    require_number("the number of overlays", overlays, 0)
    if labels and not regions:
        raise InputError("--labels is for the region benchmark. Add --regions.")
    if first_label is not None and classes is None:
        raise InputError("--first-label is for your own label maps. Add --classes N.")
    if images is not None and (regions or isinstance(rules, ClassProtocol)):
        raise InputError("only the report on plain boundaries shows photographs. Leave out --images.")
    if regions:
        from edgegauge.regions.benchmark import bench_regions

        if rules != as_protocol("bsds500") or nms or against_nms or crispness or isinstance(thresholds, str):
            raise InputError(
                "regions are not matched or suppressed, so --regions takes no protocol, tolerance, classes, "
                "suppression, crispness or quantiles"
            )
        options: dict[str, Any] = {"labels": labels, "thresholds": thresholds, "against": against, "invert": invert}
        return bench_regions(edges, truth, **options, executor=executor, **reading)
    maps = [edges] if against is None else [edges, against]
    recipes = [nms, nms if against_nms is None else against_nms][: len(maps)]
    if isinstance(rules, ClassProtocol):
        plans = [plan_classes(rules, recipe, thresholds, crispness, first_label) for recipe in recipes]
        return bench_classes(plans, maps, truth, invert, thresholds is not None, executor, reading)
    dataset = Dataset.of_maps(maps, truth, images=images, thin=False, executor=executor, **reading)
    return bench_boundaries(dataset, rules, recipes, thresholds, crispness, invert, overlays)


def human_agreement(
    truth: Any = None,
    *,
    protocol: ProtocolName = "bsds500",
    tolerance: float | None = None,
    tolerance_px: float | None = None,
    executor: Executor | None = None,
    **reading: Unpack[Reading],
) -> BenchResult:
    """Score each annotator as a detection against the others.

    Parameters
    ----------
    truth
        A file, a folder, or a sequence that holds each image's annotators.
    protocol, tolerance, tolerance_px
        The matching radius, as in `bench`.
    executor
        Where the work runs. The default is a thread for each core.
    **reading
        How files are paired and truth is read; see Reading.

    Returns
    -------
    BenchResult
        One point, whose `ods` is the annotators' F.

    Examples
    --------
    >>> line, half = [[0, 1, 0]] * 4, [[0, 1, 0]] * 2 + [[0, 0, 0]] * 2
    >>> round(human_agreement([[line, half]]).ods, 3)
    0.667
    """
    plan = BenchPlan(as_protocol(protocol, tolerance, tolerance_px), np.ones(1))
    dataset = Dataset.of_truths(truth, thin=False, executor=executor, **reading)
    counted = [image for image in dataset.map(partial(_count_human, plan.protocol), "Matching") if image]
    if not counted:
        raise InputError("human agreement needs two or more annotators of an image, and each truth here has one")
    if len(counted) < len(dataset):
        dataset.general_notes.append(f"{len(dataset) - len(counted)} images have one annotator, and are left out.")
    settings = {"human": True, **plan.settings(), **dataset.settings}
    return plan.result(counted, settings=settings, notes=dataset.notes(), inputs=tuple(dataset.paths()))


def _count_human(protocol: Protocol, example: Example) -> Counted | None:
    if len(example.truths) < 2:
        return None
    return Counted(example.name, human_counts(example.truths, protocol), protocol.radius_px(example.truths[0].shape))
