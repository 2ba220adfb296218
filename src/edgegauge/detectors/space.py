"""A detector's settings as a lattice to search."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from edgegauge.core.errors import InputError
from edgegauge.detectors.detector import CLOSED, Detector
from edgegauge.detectors.settings import Range, Ranges, Setting, defaults_of

#: A position on each setting's axis; None stands for the detector as it was given.
Point = tuple[int, ...] | None
_STEPS_IN_RANGE = 32
COARSEST_STEP = 8


class Space:
    """Each range is cut into 32 steps. Settings that were given with the detector stay as they are.

    With `try_closed`, open against closed is one more choice, for a detector that can be either.
    """

    def __init__(self, detector: Detector | None, ranges: Ranges, try_closed: bool = False) -> None:
        self.detector = detector
        self.sweeps_threshold = not (detector and detector.binary)
        self.ranges = {**_declared(detector, ranges), **ranges}
        if try_closed and detector and not (detector.binary or detector.closed):
            self.ranges[CLOSED] = (False, True)
        defaults = defaults_of(detector.function) if detector else {}
        self._values = {name: _values(span, type(defaults.get(name)) is int) for name, span in self.ranges.items()}
        if not all(self._values.values()):
            raise InputError(f"cannot search {', '.join(ranges)}: give a Range or some choices for each setting")

    def at(self, point: Point) -> Detector | None:
        """The detector at a point."""
        if point is None or self.detector is None:
            return self.detector
        settings = {name: values[position] for (name, values), position in zip(self._values.items(), point)}
        detector = self.detector.as_closed() if settings.pop(CLOSED, False) else self.detector
        if detector.own_search:
            settings = {**detector.own_search.settings_for(**settings), **detector.settings}
        return detector.with_settings(settings)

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


def _declared(detector: Detector | None, given: Ranges) -> Ranges:
    if detector is None:
        return {}
    if detector.own_search is None:
        return {name: span for name, span in detector.ranges.items() if name not in detector.settings}
    own = detector.own_search.ranges
    if unknown := [name for name in given if name not in own]:
        raise InputError(f"cannot search {', '.join(unknown)}: {detector.origin} is searched by {', '.join(own)}")
    return own


def _values(span: Range | Sequence[Setting], whole: bool) -> list[Any]:
    if not isinstance(span, Range):
        return list(span)
    values = (np.geomspace if span.log else np.linspace)(span.low, span.high, _STEPS_IN_RANGE + 1)
    whole = whole and type(span.low) is type(span.high) is int
    return [round(value) if whole else float(f"{value:.3g}") for value in values.tolist()]
