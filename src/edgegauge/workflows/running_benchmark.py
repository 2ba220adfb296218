"""`Benchmark`: the boundary benchmark as a running total, for a training loop."""

from collections.abc import Sequence
from concurrent.futures import Executor
from copy import copy
from functools import partial
from typing import Any

from edgegauge.boundary.counts import Boundaries, as_protocol
from edgegauge.boundary.plan import BenchPlan, Counted, plan_bench, refuse_misleading, refuse_out_of_range
from edgegauge.boundary.result import BenchResult
from edgegauge.core.arrays import as_strength
from edgegauge.core.errors import InputError
from edgegauge.core.notes import announce
from edgegauge.core.parallel import map_in_order
from edgegauge.datasets.dataset import size_mismatch
from edgegauge.datasets.survey import Survey
from edgegauge.io.sources import Source, is_path, list_sources, list_truths, pair
from edgegauge.io.truths import TruthReader


class Benchmark:
    """Add maps or batches as they come, then ask for the result. Meters from several workers add with `+`.

    The options are those of `bench`. With `keep_truths`, a truth added under a name stays prepared
    through `reset`, and later epochs may leave it out.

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

    def __init__(
        self,
        *,
        protocol: str = "bsds500",
        tolerance: float | None = None,
        tolerance_px: float | None = None,
        nms: bool | str | None = None,
        thresholds: int | None = None,
        crispness: bool = False,
        truth_kind: str = "auto",
        truth_threshold: float | None = None,
        keep_truths: bool = False,
    ) -> None:
        self._plan = plan_bench(as_protocol(protocol, tolerance, tolerance_px), nms, thresholds, crispness)
        self._reader = TruthReader(truth_kind, truth_threshold)
        self._settings = {"nms": nms, "thresholds": thresholds, "crispness": crispness, "truth_kind": truth_kind}
        self._keep_truths = keep_truths
        self._kept: dict[str, tuple[str, Boundaries]] = {}
        self.reset()

    def reset(self) -> None:
        """Forget the counts, but not the kept truths."""
        self._counted: list[Counted] = []
        self._survey = Survey()
        self._notes: dict[str, None] = {}

    def add(self, edges: Any, truth: Any = None, *, names: Any = None, executor: Executor | None = None) -> None:
        """Count one map or a batch: arrays or tensors. A truth may also be a path.

        A batch with a fault adds nothing.
        """
        maps = list_sources(edges, "edge map")
        if maps.named:
            raise InputError("a Benchmark takes edge maps as arrays or tensors. For files or dicts, call bench.")
        if maps.single and hasattr(edges, "ndim") and edges.ndim > 2 and _is_list_of_one(truth):
            truth = truth[0]
        truths = (
            [None] * len(maps.sources)
            if truth is None
            else [row[1] for row in pair([maps, list_truths(truth, maps)], False)[0]]
        )
        labels = self._names(names, len(truths))
        keys = [label or _file_key(source) for label, source in zip(labels, truths)]
        jobs = list(zip(labels, maps.sources, map(self._truth_for, keys, truths)))
        outcomes = list(map_in_order(partial(_count, self._plan, self._reader), jobs, executor, "Matching"))
        for key, source, (counted, survey, prepared, notes) in zip(keys, truths, outcomes):
            self._counted.append(counted)
            self._survey += survey
            self._notes |= dict.fromkeys(notes)
            if self._keep_truths and key and source:
                self._kept[key] = (_file_key(source), prepared)

    def result(self) -> BenchResult:
        """The figures of all that has been added since the last reset."""
        if not self._counted:
            raise InputError("nothing has been added to this Benchmark")
        nms, thresholds = self._settings["nms"], self._settings["thresholds"]
        refuse_misleading(self._survey, "Benchmark", self._plan.protocol, nms, thresholds)
        # Unnamed images are numbered only now, so that merged meters do not repeat a number.
        counted = [image._replace(name=image.name or str(index)) for index, image in enumerate(self._counted)]
        return self._plan.result(counted, settings=dict(self._settings), notes=announce(self._notes))

    def __len__(self) -> int:
        return len(self._counted)

    def __add__(self, other: "Benchmark") -> "Benchmark":
        if (self._plan.protocol, self._settings) != (other._plan.protocol, other._settings):
            raise InputError("only Benchmarks with the same options can be added")
        total = copy(self)
        total._counted, total._survey = self._counted + other._counted, self._survey + other._survey
        total._notes, total._kept = self._notes | other._notes, self._kept | other._kept
        return total

    def __radd__(self, other: int) -> "Benchmark":
        """Lets `sum` start from 0."""
        return self if other == 0 else NotImplemented

    def _names(self, names: Any, count: int) -> list[str]:
        if names is None:
            return [""] * count
        listed = names.tolist() if hasattr(names, "tolist") else names
        listed = listed if isinstance(listed, list | tuple | range) else [listed]
        if len(listed) != count:
            raise InputError(f"got {len(listed)} names for {count} edge maps")
        return [str(name) for name in listed]

    def _truth_for(self, key: str, source: Source | None) -> Source | Boundaries:
        """A kept truth stands in only for none at all, or for the same unchanged files."""
        files, prepared = self._kept.get(key, (None, None))
        if prepared and (source is None or (files and files == _file_key(source))):
            return prepared
        if source is None:
            raise InputError(
                f"no truth was given or kept for {key or 'these maps'}. Pass it, or use keep_truths and names."
            )
        return source


def _is_list_of_one(truth: Any) -> bool:
    return isinstance(truth, Sequence) and not is_path(truth) and len(truth) == 1


def _file_key(source: Source | None) -> str:
    paths = source.paths() if source else []
    return "".join(f"{path.resolve()} {path.stat().st_mtime_ns}\n" for path in paths if path.exists())


def _count(
    plan: BenchPlan, reader: TruthReader, job: tuple[str, Source, Source | Boundaries]
) -> tuple[Counted, Survey, Boundaries, list[str]]:
    name, source, truth = job
    notes: list[str] = []
    strength = as_strength(source.content, source.label)
    prepared = truth if isinstance(truth, Boundaries) else Boundaries(reader(truth, notes), plan.protocol)
    if strength.shape != prepared.shape:
        raise InputError(size_mismatch(source.label, strength.shape, "its truth", prepared.shape))
    survey = Survey.of(strength, source.label, sampled=False)
    refuse_out_of_range(survey)
    return plan.count(name, strength, prepared), survey, prepared, notes
