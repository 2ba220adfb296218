"""Optimum thresholding: the best-looking of several thresholds of one map. The thesis's section 4.3."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from types import MappingProxyType
from typing import Any

import numpy as np

from edgegauge.core.arrays import Array
from edgegauge.core.errors import InputError
from edgegauge.weight_fitting.graded_table import INDEX_COLUMNS, PATH_COLUMNS, GradedTable
from edgegauge.weight_fitting.grades import Grades, Record
from edgegauge.weight_fitting.solvers import appendix_b, choice_misfit, likeliest

#: The classic measures that may be asked to choose a threshold too.
RIVALS = ("pratt", "kitchen_rosenfeld")
_MOST_OPTIONS = 1000
_NOT_CHOSEN = ("", "0", "0.0", "0,0", "no", "n", "false", "-")


@dataclass(frozen=True)
class Choices(Grades):
    """For each image the thresholds shown, padded to one length, and the one chosen. An answer is its position."""

    #: (images, thresholds, 6), with the lowest threshold first.
    terms: Array
    shown: Array
    chosen: Array
    #: By name, a classic measure's (images, thresholds) values; NaN where it is unknown.
    rivals: dict[str, Array]

    method, noun, suggested = "threshold", "threshold", 40
    figure_title = "your threshold chosen"
    layouts = ((*INDEX_COLUMNS, "group", "chosen"), (*PATH_COLUMNS, "user_threshold"))
    solvers = MappingProxyType({"default": likeliest, "quick": likeliest, "appendix-b": appendix_b})

    @classmethod
    def of(cls, terms: Sequence[Array], chosen: Sequence[int], rivals: Mapping[str, Sequence[Array]]) -> "Choices":
        """From one (thresholds, 6) array for each image."""
        counts = np.array([len(options) for options in terms])
        shown = np.arange(counts.max()) < counts[:, None]

        def padded(rows: Sequence[Array]) -> Array:
            flat = np.concatenate(rows)
            full = np.zeros(shown.shape + flat.shape[1:])
            full[shown] = flat
            return full

        return cls(padded(terms), shown, np.array(chosen), {name: padded(rows) for name, rows in rivals.items()})

    @staticmethod
    def accepts(answer: Any, maps: int) -> bool:
        return type(answer) is int and 0 <= answer < maps

    @classmethod
    def of_records(cls, terms: Sequence[Array], records: Sequence[Record]) -> "Choices":
        unknown = [np.full(len(options), np.nan) for options in terms]
        rivals = {
            name: [np.array(record.get(name, blank), float) for record, blank in zip(records, unknown)]
            for name in RIVALS
        }
        return cls.of(terms, [record["answer"] for record in records], rivals)

    @classmethod
    def of_table(cls, table: GradedTable) -> "Choices":
        return cls._of_chosen_thresholds(table) if table.by_paths else cls._of_marked_rows(table)

    @classmethod
    def _of_chosen_thresholds(cls, table: GradedTable) -> "Choices":
        thresholds = [row.number(table.grade_column, 1e-30) for row in table.rows]
        offered = table.options_round(thresholds)
        chosen = [options.thresholds.tolist().index(threshold) for options, threshold in zip(offered, thresholds)]
        rivals = {name: [getattr(options, name) for options in offered] for name in RIVALS}
        return cls.of([options.terms for options in offered], chosen, rivals)

    @classmethod
    def _of_marked_rows(cls, table: GradedTable) -> "Choices":
        terms, members, chosen = table.terms(), defaultdict(list), []
        for position, group in enumerate(table.groups()):
            members[group].append(position)
        for positions in members.values():
            marks = [table.rows[position].cells["chosen"].lower() not in _NOT_CHOSEN for position in positions]
            if sum(marks) != 1 or len(marks) > _MOST_OPTIONS:
                raise InputError(
                    f"{table.rows[positions[0]].where}: its group needs one chosen row among at most {_MOST_OPTIONS}"
                )
            chosen.append(marks.index(True))
        return cls.of([terms[positions] for positions in members.values()], chosen, {})

    def __len__(self) -> int:
        return len(self.chosen)

    @property
    def shown_terms(self) -> Array:
        return self.terms[self.shown]

    def take(self, positions: Array) -> "Choices":
        rivals = {name: values[positions] for name, values in self.rivals.items()}
        return Choices(self.terms[positions], self.shown[positions], self.chosen[positions], rivals)

    def outcomes(self, weights: Array, tested: Array) -> Array:
        """Whether the weights choose as the user did."""
        return (self.picks(self.terms @ weights) == self.chosen)[tested]

    def rival_figures(self) -> dict[str, float]:
        known = {name: values for name, values in self.rivals.items() if not np.isnan(values).any()}
        return {name: self.figure(self.picks(values) == self.chosen) for name, values in known.items()}

    @cached_property
    def _losses(self) -> Array:
        return self.terms - self.terms[np.arange(len(self)), self.chosen][:, None]

    def misfit(self, sharpened: Array) -> tuple[float, Array]:
        return choice_misfit(self._losses, self.shown, sharpened)

    def picks(self, values: Array) -> Array:
        """The threshold with the highest value, along the last axis."""
        return np.where(self.shown, values, -np.inf).argmax(axis=-1)

    def errors(self, candidates: Array) -> Array:
        """For each of (candidates, 6) weights, the wrong thresholds, plus a fraction that grows with the total miss."""
        misses = abs(self.picks(np.tensordot(candidates, self.terms, (1, 2))) - self.chosen)
        return np.count_nonzero(misses, axis=1) + misses.sum(axis=1) / (self.shown.size + 1)
