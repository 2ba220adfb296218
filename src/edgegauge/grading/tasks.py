"""What to ask: maps that spread over the six indices, singly, in lists, or as the thresholds of one sample."""

import hashlib
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from edgegauge.core.arrays import Array
from edgegauge.grading.samples import Sample
from edgegauge.ops.levels import at_threshold
from edgegauge.weight_fitting.choices import RIVALS

_MAPS_TO_ORDER = 4
_TASKS_PER_METHOD = 150


class Shown(NamedTuple):
    """One binary map: a sample at one of its threshold options."""

    sample: Sample
    option: int

    def measure(self, name: str) -> Any:
        """Its entry in one array of `ThresholdOptions`."""
        return getattr(self.sample.options, name)[self.option]

    @property
    def edges(self) -> Array:
        """Its pixels."""
        return at_threshold(self.sample.strength, self.measure("thresholds"))


@dataclass(frozen=True)
class Task:
    """Maps of one patch, to be graded by one method. Its name comes from its pixels, so it survives a restart."""

    name: str
    method: str
    maps: tuple[Shown, ...]

    @classmethod
    def of(cls, method: str, maps: Sequence[Shown]) -> "Task":
        """Name a task."""
        patch = maps[0].sample.patch
        content = np.packbits([patch.truth, patch.ignored, *(shown.edges for shown in maps)]).tobytes()
        return cls(f"{method}-{hashlib.sha256(content).hexdigest()[:16]}", method, tuple(maps))

    def measures(self) -> dict[str, list[Any]]:
        """What a record keeps of its maps."""
        names = ("indices", "precision", "thresholds", *RIVALS)
        return {name: [shown.measure(name).tolist() for shown in self.maps] for name in names}

    def layout(self) -> dict[str, Any]:
        """What the page needs in order to draw it."""
        patch = self.maps[0].sample.patch
        return {
            "name": self.name,
            "maps": len(self.maps),
            "size": patch.truth.shape,
            "ignored": bool(patch.ignored.any()),
        }


def tasks_of(by_patch: list[list[Sample]]) -> dict[str, list[Task]]:
    """For each method, its tasks in the order in which to ask them."""
    pools = [_gradable(samples) for samples in by_patch]
    singles = [[shown] for pool in pools for shown in pool]
    # Every third map at a time, so that each patch gives three different lists.
    parts = [pool[start::3] for start in range(3) for pool in pools if len(pool) > start]
    random = np.random.default_rng(0)
    lists = [[part[slot] for slot in random.permutation(_spread_out(_indices(part), _MAPS_TO_ORDER))] for part in parts]
    thresholds = [_maps_of(sample) for samples in by_patch for sample in samples]
    # A short list tells little, so it is asked only where there is no full one.
    tasks, longest = {}, max(2, *map(len, lists))
    for method, groups, least in (("absolute", singles, 1), ("relative", lists, longest), ("threshold", thresholds, 3)):
        groups = [maps for maps in groups if len(maps) >= least]
        centres = np.array([_indices(maps).mean(axis=0) for maps in groups])
        order = _spread_out(centres, _TASKS_PER_METHOD) if groups else []
        tasks[method] = [Task.of(method, groups[position]) for position in order]
    return tasks


def _spread_out(points: Array, count: int) -> list[int]:
    """Up to `count` distinct points, each as far as can be from those before it, starting from the most central."""
    points = (points - points.mean(axis=0)) / (np.ptp(points, axis=0) + 0.2)
    chosen, gaps = [int(np.linalg.norm(points, axis=1).argmin())], np.full(len(points), np.inf)
    while len(chosen) < count:
        gaps = np.minimum(gaps, np.linalg.norm(points - points[chosen[-1]], axis=1))
        if gaps.max() < 1e-6:
            break
        chosen.append(int(gaps.argmax()))
    return chosen


def _maps_of(sample: Sample) -> list[Shown]:
    return [Shown(sample, option) for option in range(len(sample.options.thresholds))]


def _indices(maps: Sequence[Shown]) -> Array:
    return np.array([shown.measure("indices") for shown in maps])


def _gradable(samples: list[Sample]) -> list[Shown]:
    """The maps that the guard leaves nearly alone: the others are poor under any weights, and teach nothing."""
    least = 0.9 * max(sample.options.guard.max() for sample in samples)
    return [shown for sample in samples for shown in _maps_of(sample) if shown.measure("guard") >= least]
