"""`Benchmark`: the boundary benchmark as a running total, for a training loop."""

from collections.abc import Mapping, Sequence
from concurrent.futures import Executor
from copy import copy
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any, Generic, Literal, TypeVar, Unpack, cast, overload

from edgegauge.boundary.class_plan import plan_classes
from edgegauge.boundary.class_protocols import ClassProtocol, ClassProtocolName, any_protocol
from edgegauge.boundary.class_result import ClassBenchResult
from edgegauge.boundary.counts import ProtocolName
from edgegauge.boundary.plan import Nms, plan_bench
from edgegauge.boundary.result import BenchResult
from edgegauge.boundary.tallies import ClassTally, PlainTally
from edgegauge.core.errors import InputError
from edgegauge.core.notes import announce
from edgegauge.core.results import equal
from edgegauge.datasets.dataset import Dataset, Example, Reading
from edgegauge.datasets.reading import settings_of, truth_reader
from edgegauge.io.sources import Source, is_path

Figures = TypeVar("Figures", bound=BenchResult | ClassBenchResult, covariant=True)


class _Options(Reading, total=False):
    """The options of `Benchmark` that do not decide the type of its result."""

    tolerance: float | None
    tolerance_px: float | None
    nms: Nms
    thresholds: int | None
    crispness: bool
    raw: bool
    instances: bool
    first_label: Literal[0, 1] | None
    keep_truths: bool


class Benchmark(Generic[Figures]):
    """Add maps or batches as they come, then ask for the result. Meters from several workers add with `+`.

    Parameters
    ----------
    protocol, tolerance, tolerance_px, nms, thresholds, crispness
        How maps are matched, as in `bench`.
    classes, raw, instances, first_label
        For class-wise maps, as in `bench`.
    keep_truths
        Whether a truth that is added under a name stays prepared through `reset`, so that later epochs may
        leave it out.
    **reading
        How files are paired and truth is read; see Reading.

    Examples
    --------
    >>> line = [[0, 0, 1, 0, 0]] * 5
    >>> meter = Benchmark(keep_truths=True)
    >>> meter.add(line, line, names="first")
    >>> meter.reset()
    >>> meter.add(line, names="first")
    >>> meter.result().ods
    1.0
    """

    @overload
    def __init__(
        self: "Benchmark[BenchResult]",
        *,
        protocol: ProtocolName = "bsds500",
        classes: None = None,
        **options: Unpack[_Options],
    ) -> None: ...
    @overload
    def __init__(
        self: "Benchmark[ClassBenchResult]", *, protocol: ClassProtocolName, **options: Unpack[_Options]
    ) -> None: ...
    @overload
    def __init__(
        self: "Benchmark[ClassBenchResult]",
        *,
        protocol: ProtocolName | ClassProtocolName = "bsds500",
        classes: int,
        **options: Unpack[_Options],
    ) -> None: ...
    def __init__(
        self,
        *,
        protocol: ProtocolName | ClassProtocolName = "bsds500",
        tolerance: float | None = None,
        tolerance_px: float | None = None,
        nms: Nms = None,
        thresholds: int | None = None,
        crispness: bool = False,
        classes: int | None = None,
        raw: bool = False,
        instances: bool = False,
        first_label: Literal[0, 1] | None = None,
        keep_truths: bool = False,
        **reading: Unpack[Reading],
    ) -> None:
        rules = any_protocol(protocol, tolerance, tolerance_px, classes, raw, instances)
        self._tally: Any = (
            ClassTally(plan_classes(rules, nms, thresholds, crispness, first_label), thresholds)
            if isinstance(rules, ClassProtocol)
            else PlainTally(plan_bench(rules, nms, thresholds, crispness), nms, thresholds)
        )
        if reading.get("pairs") is not None:
            raise InputError("a Benchmark takes edge maps as arrays or tensors. For a list of files, call bench.")
        self._reading, self._settings = reading, settings_of(reading, truth_reader(reading))
        self._keep_truths = keep_truths
        #: By name or by file: the state of the files that a truth came from, and the truth, prepared.
        self._kept: dict[str, tuple[str, Any]] = {}
        self.reset()

    def reset(self) -> None:
        """Forget the counts, but not the kept truths."""
        self._names: list[str] = []
        self._counted: list[Any] = []
        self._notes: dict[str, None] = {}

    def add(
        self,
        edges: Any,
        truth: Any = None,
        *,
        names: Any = None,
        ignore: Any = None,
        within: Any = None,
        executor: Executor | None = None,
    ) -> None:
        """Count one map or a batch. A batch with a fault adds nothing.

        Parameters
        ----------
        edges
            Arrays or tensors from 0 to 1: (H, W), (N, H, W) or (N, 1, H, W); for classes, (classes, H, W) or
            (N, classes, H, W).
        truth
            One for each map: an array, a path, or a list of annotators. For classes: a label map, a file of the
            data set, or a binary (classes, H, W) array.
        names
            One for each map. A paired test pairs by them, and `keep_truths` keeps by them.
        ignore, within
            This batch's masks, of the pixels to leave out or of those to count. They are kept with a kept truth.
        executor
            Where the work runs. The default is a thread for each core.
        """
        maps = self._tally.listed(edges)
        if maps.named:
            raise InputError("a Benchmark takes edge maps as arrays or tensors. For files or dicts, call bench.")
        if maps.single and hasattr(edges, "ndim") and edges.ndim > 2 and _is_list_of_one(truth):
            truth = truth[0]
        masks = {option: mask for option, mask in (("ignore", ignore), ("within", within)) if mask is not None}
        dataset = self._tally.dataset(maps, truth, executor, {**self._reading, **masks})
        labels = _names(names, len(dataset))
        # Files that were read under one batch's masks do not stand for the same files in another.
        states = [_state_of(source) * (not masks) for source in dataset.truth_sources] or [""] * len(dataset)
        keys = [label or state for label, state in zip(labels, states)]
        outcomes = self._count(dataset, self._standing_in(keys, states if dataset.has_truth else None))
        self._names += labels
        self._counted += [counted for counted, _ in outcomes]
        self._notes |= dict.fromkeys(dataset.notes())
        self._settings = self._settings | {option: dataset.settings[option] for option in masks}
        if self._keep_truths and dataset.has_truth:
            self._kept |= {key: (state, prepared) for key, state, (_, prepared) in zip(keys, states, outcomes) if key}

    def result(self) -> Figures:
        """The figures of all that has been added since the last reset.

        Returns
        -------
        BenchResult or ClassBenchResult
            What `bench` would give for the same maps.
        """
        if not self._counted:
            raise InputError("nothing has been added to this Benchmark")
        # Unnamed images are numbered only now, so that merged meters do not repeat a number.
        names = [name or str(index) for index, name in enumerate(self._names)]
        result = self._tally.result(names, self._counted, self._settings)
        return cast(Figures, replace(result, notes=(*self._notes, *announce(result.notes))))

    def __len__(self) -> int:
        return len(self._counted)

    def __add__(self, other: "Benchmark[Figures]") -> "Benchmark[Figures]":
        if not equal((self._tally, self._reading), (other._tally, other._reading)):
            raise InputError("only Benchmarks with the same options can be added")
        total = copy(self)
        total._names, total._counted = self._names + other._names, self._counted + other._counted
        total._notes, total._kept = self._notes | other._notes, self._kept | other._kept
        return total

    def __radd__(self, other: int) -> "Benchmark[Figures]":
        """Lets `sum` start from 0."""
        return self if other == 0 else NotImplemented

    def _standing_in(self, keys: Sequence[str], states: Sequence[str] | None) -> dict[int, Any]:
        """Kept truths by position. One stands in only for no truth at all, or for the same unchanged files."""
        found = {position: self._kept[key] for position, key in enumerate(keys) if key in self._kept}
        if states is not None:
            return {at: prepared for at, (state, prepared) in found.items() if state and state == states[at]}
        if lacking := [key or "these maps" for key in keys if key not in self._kept]:
            raise InputError(f"no truth was given or kept for {lacking[0]}. Pass it, or use keep_truths and names.")
        return {position: prepared for position, (_, prepared) in found.items()}

    def _count(self, dataset: Dataset, kept: Mapping[int, Any]) -> list[tuple[Any, Any]]:
        fresh = [position for position in range(len(dataset)) if position not in kept]
        work = partial(_count, self._tally, kept)
        outcomes: dict[int, tuple[Any, Any]] = {}
        for part, positions in ((dataset, fresh), (dataset.without_truth(), list(kept))):
            if positions:
                outcomes |= dict(zip(positions, part.map(work, "Matching", positions), strict=True))
        return [outcomes[position] for position in range(len(dataset))]


def _names(names: Any, count: int) -> list[str]:
    if names is None:
        return [""] * count
    listed = names.tolist() if hasattr(names, "tolist") else names
    listed = listed if isinstance(listed, list | tuple | range) else [listed]
    if len(listed) != count:
        raise InputError(f"got {len(listed)} names for {count} edge maps")
    return [str(name) for name in listed]


def _is_list_of_one(truth: Any) -> bool:
    return isinstance(truth, Sequence) and not is_path(truth) and len(truth) == 1


def _state_of(source: Source) -> str:
    """Text that changes whenever a truth's files do; empty for arrays, and for parts of a file."""
    whole_files = [Path(part) for part in source.parts() if is_path(part)]
    return "".join(f"{path.resolve()} {path.stat().st_mtime_ns}\n" for path in whole_files if path.exists())


def _count(tally: Any, kept: Mapping[int, Any], example: Example) -> tuple[Any, Any]:
    return cast(tuple[Any, Any], tally.count(example, kept.get(example.position)))
