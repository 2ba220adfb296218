"""The three kinds of grade, each with the measure of how well some weights agree with it."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from edgegauge.core.arrays import Array

_ALL_PAIRS_UP_TO = 64


@dataclass(frozen=True)
class Scores:
    """Absolute grading: edges, as (edges, 6) guarded terms, each with a score from 0 to 1."""

    terms: Array
    scores: Array

    def __len__(self) -> int:
        return len(self.scores)

    def take(self, positions: Array) -> "Scores":
        """Some of the edges."""
        return Scores(self.terms[positions], self.scores[positions])

    def squared_errors(self, weights: Array) -> Array:
        """Each edge's squared error, in points out of 100."""
        return (100 * (self.terms @ weights - self.scores)) ** 2


@dataclass(frozen=True)
class Orders:
    """Relative grading: edges, each with a rank (lowest is best) among the others of its group."""

    terms: Array
    ranks: Array
    groups: Array

    def __len__(self) -> int:
        return len(self.ranks)

    def take(self, positions: Array) -> "Orders":
        """Some of the edges."""
        return Orders(self.terms[positions], self.ranks[positions], self.groups[positions])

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

    def pairs_right(self, weights: Array) -> Array:
        """Whether the weights put each pair in the user's order."""
        scores = self.terms @ weights
        return scores[self.pairs[:, 0]] > scores[self.pairs[:, 1]]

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


@dataclass(frozen=True)
class Choices:
    """Optimum thresholding: for each image the thresholds shown, padded to one length, and the one chosen."""

    #: (images, thresholds, 6), with the lowest threshold first.
    terms: Array
    shown: Array
    chosen: Array
    #: By name, an earlier measure's (images, thresholds) values; NaN where it is unknown.
    rivals: dict[str, Array]

    @classmethod
    def of(cls, terms: Sequence[Array], chosen: Sequence[int], rivals: dict[str, Sequence[Array]]) -> "Choices":
        """From one (thresholds, 6) array for each image."""
        counts = np.array([len(options) for options in terms])
        shown = np.arange(counts.max()) < counts[:, None]

        def padded(rows: Sequence[Array]) -> Array:
            flat = np.concatenate(rows)
            full = np.zeros(shown.shape + flat.shape[1:])
            full[shown] = flat
            return full

        return cls(padded(terms), shown, np.array(chosen), {name: padded(rows) for name, rows in rivals.items()})

    def __len__(self) -> int:
        return len(self.chosen)

    def take(self, positions: Array) -> "Choices":
        """Some of the images."""
        rivals = {name: values[positions] for name, values in self.rivals.items()}
        return Choices(self.terms[positions], self.shown[positions], self.chosen[positions], rivals)

    def picks(self, values: Array) -> Array:
        """The threshold with the highest value, along the last axis."""
        return np.where(self.shown, values, -np.inf).argmax(axis=-1)

    def errors(self, candidates: Array) -> Array:
        """For each of (candidates, 6) weights, the wrong thresholds, plus a fraction that grows with the total miss."""
        misses = abs(self.picks(np.tensordot(candidates, self.terms, (1, 2))) - self.chosen)
        return np.count_nonzero(misses, axis=1) + misses.sum(axis=1) / (self.shown.size + 1)


Grades = Scores | Orders | Choices
