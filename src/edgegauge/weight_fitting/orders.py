"""Relative grading: edges put in order. The thesis's section 4.2."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from types import MappingProxyType
from typing import Any

import numpy as np

from edgegauge.core.arrays import Array
from edgegauge.core.errors import InputError
from edgegauge.weight_fitting.graded_table import INDEX_COLUMNS, PATH_COLUMNS, GradedTable
from edgegauge.weight_fitting.grades import Grades, Record
from edgegauge.weight_fitting.solvers import appendix_b, choice_misfit, likeliest, usable

_ALL_PAIRS_UP_TO = 64
_LISTS_TO_HOLD_OUT_WHOLE = 5
_WALKERS, _SWAPS = 32, 48


def least_rank_error(grades: "Orders") -> Array:
    """Anneal a team of walkers, from the likeliest weights and from Appendix B's.

    The error changes only where two edges swap places, and the best orders often hold in slivers that random
    points miss. So each step looks once between each two swaps along a line. Of equally good weights, the
    nearest to the likeliest win.
    """
    start, random = likeliest(grades), np.random.default_rng(0)
    start /= start.sum()
    gaps = grades.terms[grades.pairs[:, 0]] - grades.terms[grades.pairs[:, 1]]
    walkers = abs(start + 0.02 * random.normal(size=(_WALKERS, 6)))
    walkers[:2] = start, appendix_b(grades) if len(grades) <= 1000 else start
    best = walkers[grades.errors(walkers[:2]).argmin()]
    least, team = grades.errors(best[None])[0] + np.linalg.norm(best - start) / 10, np.arange(_WALKERS)
    for temperature in np.geomspace(1, 0.5, min(90, 4000 // len(grades)) if len(gaps) > 1 else 0):
        headings = walkers[random.permutation(team)] - walkers + 0.003 * random.normal(size=walkers.shape)
        swaps = -(walkers @ gaps.T) / (headings @ gaps.T + 1e-300)
        nearest = np.argpartition(abs(swaps), min(_SWAPS, len(gaps)) - 1, axis=1)[:, :_SWAPS]
        swaps = np.sort(np.take_along_axis(swaps, nearest, axis=1), axis=1)
        stops = usable(abs(walkers[:, None] + (swaps[:, 1:] + swaps[:, :-1])[..., None] / 2 * headings[:, None]))
        stops /= stops.sum(axis=2, keepdims=True)
        errors = grades.errors(stops.reshape(-1, 6)).reshape(_WALKERS, -1)
        merit = errors + np.linalg.norm(stops - start, axis=2) / 10
        if merit.min() < least:
            best, least = stops.reshape(-1, 6)[merit.argmin()], merit.min()
        walkers = stops[team, (errors - temperature * random.gumbel(size=errors.shape)).argmin(axis=1)]
    return best


@dataclass(frozen=True)
class Orders(Grades):
    """Edges, each with a rank (lowest is best) in its group. An answer is one group's positions, best first."""

    terms: Array
    ranks: Array
    groups: Array

    method, noun, suggested = "relative", "order", 15
    figure_title = "pairs in your order"
    layouts = ((*INDEX_COLUMNS, "user_rank"), (*PATH_COLUMNS, "user_rank"))
    solvers = MappingProxyType({"default": least_rank_error, "quick": likeliest, "appendix-b": appendix_b})

    @staticmethod
    def accepts(answer: Any, maps: int) -> bool:
        is_list = type(answer) is list and all(type(position) is int for position in answer)
        return is_list and maps > 1 and sorted(answer) == list(range(maps))

    @classmethod
    def of_records(cls, terms: Sequence[Array], records: Sequence[Record]) -> "Orders":
        ranks = np.concatenate([np.argsort(record["answer"]) for record in records])
        return cls(np.concatenate(terms), ranks, np.repeat(np.arange(len(terms)), list(map(len, terms))))

    @classmethod
    def of_table(cls, table: GradedTable) -> "Orders":
        orders = cls(table.terms(), np.array([row.number(table.grade_column) for row in table.rows]), table.groups())
        if not len(orders.pairs):
            raise InputError(
                f"{table.path}: no edge is ranked above another of its group, so there is no order to learn from"
            )
        return orders

    def __len__(self) -> int:
        return len(self.ranks)

    @property
    def answers(self) -> int:
        return len(np.unique(self.groups))

    def take(self, positions: Array) -> "Orders":
        return Orders(self.terms[positions], self.ranks[positions], self.groups[positions])

    def units(self) -> Array:
        """Whole lists if there are enough, or else single edges."""
        if self.answers < _LISTS_TO_HOLD_OUT_WHOLE:
            return super().units()
        return np.unique(self.groups, return_inverse=True)[1]

    def resampled(self, random: np.random.Generator) -> "Orders":
        if (count := self.answers) < _LISTS_TO_HOLD_OUT_WHOLE:
            return super().resampled(random)
        units = self.units()
        lists = np.split(np.argsort(units, kind="stable"), np.cumsum(np.bincount(units))[:-1])
        drawn = [lists[unit] for unit in random.integers(count, size=count)]
        # A list that is drawn twice is two lists.
        positions, groups = np.concatenate(drawn), np.repeat(np.arange(count), list(map(len, drawn)))
        return Orders(self.terms[positions], self.ranks[positions], groups)

    @cached_property
    def _stacks(self) -> list[Array]:
        """For each size of group, the (groups, size) positions of their edges, worst first."""
        order = np.lexsort((-self.ranks, self.groups))
        _, starts, sizes = np.unique(self.groups[order], return_index=True, return_counts=True)
        return [order[starts[sizes == size][:, None] + np.arange(size)] for size in np.unique(sizes)]

    @cached_property
    def pairs(self) -> Array:
        """(pairs, 2): a better edge and a worse one. A long list gives a spread of its pairs, not all."""
        found = [np.empty((0, 2), int)]
        for stack in self._stacks:
            size = stack.shape[1]
            gaps = np.arange(1, size) if size <= _ALL_PAIRS_UP_TO else np.linspace(1, size - 1, 12).astype(int)
            found += [np.column_stack([stack[:, gap:].ravel(), stack[:, :-gap].ravel()]) for gap in gaps]
        pairs = np.concatenate(found)
        return pairs[self.ranks[pairs[:, 0]] < self.ranks[pairs[:, 1]]]

    @cached_property
    def _losses(self) -> Array:
        options = self.terms[self.pairs]
        return options - options[:, :1]

    def outcomes(self, weights: Array, tested: Array) -> Array:
        """Whether the weights put each pair in the user's order."""
        better, worse = (self.terms @ weights)[self.pairs[np.isin(self.pairs, tested).any(axis=1)].T]
        return better > worse

    def fitted_figures(self, weights: Array) -> dict[str, Any]:
        return {**super().fitted_figures(weights), "rank_error": int(self.errors(weights[None])[0])}

    def misfit(self, sharpened: Array) -> tuple[float, Array]:
        # The pairs of one list are far from independent; together they count as its edges do.
        worth = min(1.0, 2 * len(self) / max(len(self.pairs), 1))
        misfit, slope = choice_misfit(self._losses, True, sharpened)
        return worth * misfit, worth * slope

    def errors(self, candidates: Array) -> Array:
        """The total rank error of each of (candidates, 6) weights. Tied scores rank against the user."""
        scores, total = np.round(candidates @ self.terms.T, 9), np.zeros(len(candidates))
        for stack in self._stacks:
            ranks = self.ranks[stack][:, ::-1]
            # Edges that the user ranked equal may stand anywhere among their own places.
            first, last = (
                np.array([np.searchsorted(row, row, side) for row in ranks])[:, ::-1] for side in ("left", "right")
            )
            standing = (
                np.argsort(-scores[:, stack], axis=2, kind="stable") + stack.shape[1] * np.arange(len(stack))[:, None]
            )
            place = np.arange(stack.shape[1])
            total += np.maximum(np.maximum(first.ravel()[standing] - place, place + 1 - last.ravel()[standing]), 0).sum(
                axis=(1, 2)
            )
        return total
