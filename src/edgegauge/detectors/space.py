"""A detector's settings as a lattice to search."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from edgegauge.core.errors import InputError
from edgegauge.detectors.detector import Detector
from edgegauge.detectors.opencv import opencv_canny, settings_for
from edgegauge.detectors.settings import Range, Setting, defaults_of

#: A position on each setting's axis; None stands for the detector as it was given.
Point = tuple[int, ...] | None
_STEPS_IN_RANGE = 32
COARSEST_STEP = 8


class Space:
    """Each range is cut into 32 steps. Settings that were given with the detector stay as they are."""

    def __init__(self, detector: Detector | None, ranges: Mapping[str, Range | Sequence[Setting]]) -> None:
        self.detector = detector
        declared = {} if detector is None else {k: v for k, v in detector.ranges.items() if k not in detector.settings}
        self.ranges = {**declared, **ranges}
        self.sweeps_threshold = detector is None or detector.function is not opencv_canny
        if not self.sweeps_threshold:
            self.ranges = {**opencv_canny.tuning_ranges, **ranges}  # type: ignore[attr-defined]
        defaults = defaults_of(detector.function) if detector else {}
        self._values = {name: _values(span, type(defaults.get(name)) is int) for name, span in self.ranges.items()}
        if not all(self._values.values()) or (not self.sweeps_threshold and len(self.ranges) > 4):
            raise InputError(f"cannot search {', '.join(ranges)}: give a Range or some choices for each setting")

    def at(self, point: Point) -> Detector | None:
        """The detector at a point."""
        if point is None or self.detector is None:
            return self.detector
        settings = {name: values[position] for (name, values), position in zip(self._values.items(), point)}
        return self.detector.with_settings(
            settings if self.sweeps_threshold else {**settings_for(**settings), **self.detector.settings}
        )

    def spread(self) -> list[Point]:
        """The detector as given, and a Latin hypercube on the coarsest lattice."""
        count, random = 2 + 4 * len(self._values), np.random.default_rng(0)
        columns = [
            random.permutation(np.resize(np.arange(0, len(values), self._stride(name, COARSEST_STEP)), count))
            for name, values in self._values.items()
        ]
        return [None, *dict.fromkeys(zip(*(column.tolist() for column in columns)))]

    def around(self, point: tuple[int, ...], step: int) -> list[Point]:
        """A step each way along every range, and every other value of every choice."""
        near: list[Point] = []
        for axis, (name, values) in enumerate(self._values.items()):
            is_range = isinstance(self.ranges[name], Range)
            for position in (point[axis] - step, point[axis] + step) if is_range else range(len(values)):
                if 0 <= position < len(values):
                    near.append((*point[:axis], position, *point[axis + 1 :]))
        return near

    def _stride(self, name: str, step: int) -> int:
        return step if isinstance(self.ranges[name], Range) else 1


def _values(span: Range | Sequence[Setting], whole: bool) -> list[Any]:
    if not isinstance(span, Range):
        return list(span)
    values = (np.geomspace if span.log else np.linspace)(span.low, span.high, _STEPS_IN_RANGE + 1)
    whole = whole and type(span.low) is type(span.high) is int
    return [round(value) if whole else float(f"{value:.3g}") for value in values.tolist()]
