"""The state of one session: what to ask next, and the grades so far, which are always on disk."""

import threading
from pathlib import Path
from typing import Any

from edgegauge.core.errors import InputError
from edgegauge.core.stored import save_json
from edgegauge.grading.samples import Task
from edgegauge.quality.weights import DEFAULT_WEIGHTS
from edgegauge.weight_fitting.fitting import LEAST_GRADES, Fit, fit_grades, quick_weights
from edgegauge.weight_fitting.records import METHODS, RIVALS, Record, check_record, grades_of, load_records

#: How many answers of each method usually settle the weights.
SUGGESTED = {"absolute": 30, "relative": 15, "threshold": 40}


class Session:
    """Grades are changed only by writing the whole file first, so memory is never ahead of the disk."""

    def __init__(self, tasks: dict[str, list[Task]], grades_path: Path, weights_path: Path) -> None:
        self.tasks, self.grades_path, self.weights_path = tasks, grades_path, weights_path
        self.by_name = {task.name: task for listed in tasks.values() for task in listed}
        self.records = load_records(grades_path) if grades_path.exists() else []
        self.fitted: Fit | None = None
        self._lock = threading.Lock()

    def state(self, method: str | None) -> dict[str, Any]:
        """All that the page shows for one method; by default the one used last."""
        records = self.records
        method = method or (records[-1]["method"] if records else "threshold")
        seen, grades = {record["task"] for record in records}, grades_of(records, method)
        task = next((task for task in self.tasks[method] if task.name not in seen), None)
        last = next((record for record in reversed(records) if record["method"] == method), None)
        return {
            "method": method,
            "task": task and {"name": task.name, "maps": len(task.maps), "size": task.maps[0].sample.truth.shape},
            "answered": {m: sum(r["method"] == m and r["answer"] is not None for r in records) for m in METHODS},
            "suggested": SUGGESTED[method],
            "weights": quick_weights(grades) if grades and len(grades) > 2 else DEFAULT_WEIGHTS,
            "default_weights": DEFAULT_WEIGHTS,
            "last": last and last["task"],
            "can_finish": bool(grades and len(grades) >= LEAST_GRADES),
        }

    def answer(self, name: str, answer: Any) -> None:
        """Record an answer, or None for a skip. A second answer to one task replaces the first."""
        task = self.by_name[name]
        record: Record = {"task": name, "method": task.method, "answer": answer}
        record["indices"] = [shown.indices.tolist() for shown in task.maps]
        if task.method == "threshold":
            record |= {key: getattr(task.maps[0].sample.ladder, key).tolist() for key in ("thresholds", *RIVALS)}
        check_record(record)
        self._replace(name, [record])

    def undo(self, name: str) -> None:
        """Take back the answer to one task."""
        self._replace(name, [])

    def finish(self, method: str) -> Fit:
        """Fit one method's grades in full, and save the weights."""
        if (grades := grades_of(self.records, method)) is None:
            raise InputError(f"there are no {method} grades yet")
        fitted = fit_grades(grades, method)
        fitted.save(self.weights_path)
        self.fitted = fitted
        return fitted

    def _replace(self, name: str, new: list[Record]) -> None:
        with self._lock:
            records = [record for record in self.records if record["task"] != name] + new
            save_json(self.grades_path, "grades", {"grades": records}, indent=None)
            self.records = records
