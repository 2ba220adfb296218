"""The grades file: a list of records, each of which holds all that a fit needs."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from edgegauge.core.files import PathLike, reading
from edgegauge.core.stored import load_json
from edgegauge.quality.weights import guarded_terms
from edgegauge.weight_fitting.grades import Choices, Grades, Orders, Scores

METHODS = ("absolute", "relative", "threshold")
RIVALS = ("pratt", "kitchen_rosenfeld")
#: `task`, `method` and `indices` (six for each map shown); then `answer`, which is None for a skip, or a score
#: from 0 to 1, the maps' positions best first, or the position chosen. Thresholds also list the RIVALS.
Record = dict[str, Any]


def load_records(path: PathLike) -> list[Record]:
    """Read and check a grades file."""
    content = load_json(path, "grades")
    with reading(path, "grades file"):
        for record in content["grades"]:
            check_record(record)
        return list(content["grades"])


def check_record(record: Record) -> None:
    """Raise ValueError unless the answer fits the maps that were shown."""
    indices, answer = np.array(record["indices"], float), record["answer"]
    if indices.ndim != 2 or indices.shape[1] != 6 or not (abs(indices) <= 1 + 1e-9).all():
        raise ValueError("a grade's indices are out of range")
    if any(np.array(record[name], float).shape != (len(indices),) for name in RIVALS if name in record):
        raise ValueError("a grade's earlier measures do not match its maps")
    fits = {
        "absolute": type(answer) in (int, float) and 0 <= answer <= 1 and len(indices) == 1,
        "relative": type(answer) is list
        and all(type(a) is int for a in answer)
        and sorted(answer) == list(range(len(indices))),
        "threshold": type(answer) is int and 0 <= answer < len(indices),
    }
    if not (fits[record["method"]] or answer is None) or not isinstance(record["task"], str):
        raise ValueError(f"{answer!r} is no answer for the {record['method']} method")


def grades_of(records: Sequence[Record], method: str) -> Grades | None:
    """The answered records of one method; None if there are none."""
    answered = [record for record in records if record["method"] == method and record["answer"] is not None]
    if not answered:
        return None
    terms = [guarded_terms(np.array(record["indices"], float).T).T for record in answered]
    answers = [record["answer"] for record in answered]
    if method == "absolute":
        return Scores(np.concatenate(terms), np.array(answers, float))
    if method == "relative":
        groups = np.repeat(np.arange(len(terms)), list(map(len, terms)))
        return Orders(np.concatenate(terms), np.concatenate(list(map(np.argsort, answers))), groups)
    rivals: dict[str, Sequence[Any]] = {
        name: [np.array(record.get(name, [np.nan] * len(record["indices"])), float) for record in answered]
        for name in RIVALS
    }
    return Choices.of(terms, answers, rivals)
