"""The state of one session: what to ask next, and the grades so far, which are always on disk."""

import threading
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import Any

from edgegauge.core.errors import InputError
from edgegauge.core.notes import LOGGER
from edgegauge.grading.tasks import Task
from edgegauge.quality.weights import DEFAULT_WEIGHTS, Weights, as_weights
from edgegauge.weight_fitting.fitting import enough, fit_records, quick_weights
from edgegauge.weight_fitting.grades import Grades, Record
from edgegauge.weight_fitting.records import KINDS, answered, check_record, grades_of, load_records, save_records
from edgegauge.weight_fitting.result import Fit, answers_text

_LEAST_TO_SHOW_WEIGHTS = 3


class OutOfDate(Exception):
    """A page asked for a change without having seen what another page saved."""

    def __init__(self, cause: str, method: str) -> None:
        self.cause, self.method = cause, method


class Session:
    """Grades are changed only by writing the whole file first, so memory is never ahead of the disk.

    Several pages may be open. None can replace or remove an answer that it has not seen.
    """

    def __init__(
        self,
        tasks: dict[str, list[Task]],
        reach_px: float | None,
        grades_path: Path,
        weights_path: Path,
        overwrite: bool = False,
    ) -> None:
        self.tasks, self.grades_path, self.weights_path = tasks, grades_path, weights_path
        self.by_name = {task.name: task for listed in tasks.values() for task in listed}
        self.records = load_records(grades_path) if grades_path.exists() and grades_path.stat().st_size else []
        self.fitted: Fit | None = None
        self._reach_px, self._overwrite = reach_px, overwrite
        #: How many times the records have changed.
        self._revision = 0
        self._lock = threading.Lock()

    def answers(self) -> dict[str, int]:
        """How many answers each method has. Skips do not count."""
        return {method: len(answered(self.records, method)) for method in KINDS}

    def state(self, method: str | None, task: Task | None = None) -> dict[str, Any]:
        """All that the page shows for one method, by default the one used last, and for its next task or this one."""
        with self._lock:
            records, revision, answers = self.records, self._revision, self.answers()
        method = method or (records[-1]["method"] if records else "threshold")
        seen, kinds = {record["task"] for record in records}, grades_of(records)
        task = task or next((task for task in self.tasks[method] if task.name not in seen), None)
        return {
            "method": method,
            "task": task and task.layout(),
            "revision": revision,
            "answered": answers,
            "basis": answers_text(answers),
            "suggested": KINDS[method].suggested,
            "weights": _weights_so_far(kinds),
            "default_weights": DEFAULT_WEIGHTS,
            "last": self._last_to_show(records, method),
            "can_finish": enough(kinds),
            "replaces": self.weights_path.exists(),
        }

    def answer(self, name: str, answer: Any) -> None:
        """Record an answer, or None for a skip."""
        task = self.by_name[name]
        record = {"task": name, "method": task.method, "answer": answer, **task.measures(), "reach_px": self._reach_px}
        check_record(record)
        with self._lock:
            if any(other["task"] == name for other in self.records):
                raise OutOfDate("That sample was answered in another tab, and that answer stands.", task.method)
            self._save([*self.records, record])

    def undo(self, name: str, revision: int | None) -> Any:
        """Take back the last answer of a task's method, for a page that shows this `revision`. Returns the answer."""
        method = self.by_name[name].method
        with self._lock:
            if revision != self._revision or name != self._last_to_show(self.records, method):
                raise OutOfDate("Another tab has changed the grades, so nothing was taken back.", method)
            taken = next(record for record in reversed(self.records) if record["task"] == name)
            self._save([record for record in self.records if record is not taken])
        return taken["answer"]

    def finish(self) -> Fit:
        """Fit all the grades in full, and save the weights."""
        with self._lock:
            fitted, replaced = fit_records(self.records), self._replacement_notes()
            fitted.save(self.weights_path, overwrite=self._overwrite)
            self.fitted = replace(fitted, notes=(*fitted.notes, *replaced), out=self.weights_path)
            return self.fitted

    def _last_to_show(self, records: list[Record], method: str) -> str | None:
        """Grades of other images stay out of Undo's reach, since it could not show what it took back."""
        names = (record["task"] for record in reversed(records) if record["method"] == method)
        return next((name for name in names if name in self.by_name), None)

    def _replacement_notes(self) -> list[str]:
        with suppress(InputError):
            numbers = ",".join(f"{weight:.4f}" for weight in as_weights(self.weights_path.absolute()))
            return [f"{self.weights_path} held other weights, which are replaced. They were {numbers}."]
        return []

    def _save(self, records: list[Record]) -> None:
        save_records(self.grades_path, records)
        self.records = records
        self._revision += 1


def _weights_so_far(kinds: list[Grades]) -> Weights | None:
    """None if the fit fails. These weights are only shown, so grading goes on whatever the cause."""
    try:
        return quick_weights(kinds) if sum(map(len, kinds)) >= _LEAST_TO_SHOW_WEIGHTS else DEFAULT_WEIGHTS
    except Exception as error:
        LOGGER.warning("the grades so far could not be fitted (%s). They are saved, and grading can go on.", error)
        return None
