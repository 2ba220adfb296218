"""The grades file: a list of records, each of which holds all that a fit needs.

A record has `task`, a name for what was shown; `method`; `indices`, six for each map shown; and `answer`, which is
None for a skip. Thresholds also list the `thresholds` and each of the RIVALS. Format version 2 adds `precision`, one
for each map, and `reach_px`, None for no limit. A record without them is from version 1, and is kept as it is.
"""

import math
from collections.abc import Sequence

import numpy as np

from edgegauge.core.arrays import Array
from edgegauge.core.files import PathLike, reading
from edgegauge.core.stored import load_json, save_json
from edgegauge.quality.weights import guarded_terms
from edgegauge.weight_fitting.choices import RIVALS, Choices
from edgegauge.weight_fitting.grades import Grades, Record
from edgegauge.weight_fitting.orders import Orders
from edgegauge.weight_fitting.scores import Scores

#: Each kind of grade, by the name of its method.
KINDS: dict[str, type[Grades]] = {"absolute": Scores, "relative": Orders, "threshold": Choices}
_MIDDLE_OF_INDICES = np.array([0.5] * 5 + [-0.5])
_HALF_RANGE = 0.5 + 1e-6


def load_records(path: PathLike) -> list[Record]:
    """Read and check a grades file."""
    content = load_json(path, "grades")
    with reading(path, "grades file"):
        for record in content["grades"]:
            check_record(record)
        return list(content["grades"])


def save_records(path: PathLike, records: Sequence[Record]) -> None:
    """Write a grades file whole."""
    save_json(path, "grades", {"grades": records}, indent=None)


def check_record(record: Record) -> None:
    """Raise ValueError unless the answer fits the maps that were shown."""
    kind, indices, answer = KINDS[record["method"]], np.array(record["indices"], float), record["answer"]
    if indices.ndim != 2 or indices.shape[1] != 6 or not (abs(indices - _MIDDLE_OF_INDICES) <= _HALF_RANGE).all():
        raise ValueError("a grade's indices are out of range")
    if any(np.array(record[name], float).shape != (len(indices),) for name in ("precision", *RIVALS) if name in record):
        raise ValueError("a grade's other measures do not match its maps")
    if not (abs(np.array(record.get("precision", 0), float) - 0.5) <= _HALF_RANGE).all() or not reach_of(record) >= 0:
        raise ValueError("a grade's precision or reach is out of range")
    if not (answer is None or kind.accepts(answer, len(indices))) or not isinstance(record["task"], str):
        raise ValueError(f"{answer!r} is no answer for the {kind.method} method")


def reach_of(record: Record) -> float:
    """The reach with which a record's indices were measured."""
    return math.inf if record.get("reach_px") is None else float(record["reach_px"])


def answered(records: Sequence[Record], method: str) -> list[Record]:
    """The records of one method that are not skips."""
    return [record for record in records if record["method"] == method and record["answer"] is not None]


def grades_of(records: Sequence[Record]) -> list[Grades]:
    """The grades of each kind that has any."""
    by_kind = ((kind, answered(records, method)) for method, kind in KINDS.items())
    return [kind.of_records(list(map(_terms, own)), own) for kind, own in by_kind if own]


def _terms(record: Record) -> Array:
    precision = np.array(record["precision"], float) if "precision" in record else None
    return guarded_terms(np.array(record["indices"], float).T, precision).T
