"""What every kind of grade can do. The kinds are `Scores`, `Orders` and `Choices`."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping, Sequence
from typing import TYPE_CHECKING, Any, ClassVar, Literal, Self

import numpy as np

from edgegauge.core.arrays import Array

if TYPE_CHECKING:
    from edgegauge.weight_fitting.graded_table import GradedTable

Method = Literal["absolute", "relative", "threshold"]
#: One answer in a grades file; `records` describes its keys.
Record = dict[str, Any]


class Grades(ABC):
    """One person's grades of one kind. Edges are held as guarded terms, so a score is `terms @ weights`."""

    method: ClassVar[Method]
    #: What one answer is called, and how many of them usually settle the weights.
    noun: ClassVar[str]
    suggested: ClassVar[int]
    #: What `figure` gives, what a heading calls it, and its format.
    figure_name: ClassVar[Literal["rms_error", "agreement"]] = "agreement"
    figure_title: ClassVar[str]
    figure_format: ClassVar[str] = "{:.0%}"
    #: The sets of columns that a table of such grades may have. The last of each holds the grade.
    layouts: ClassVar[Sequence[Sequence[str]]]
    #: By name, a function from the grades to six numbers, not yet scaled. "quick" takes milliseconds.
    solvers: ClassVar[Mapping[str, Callable[[Any], Array]]]

    terms: Array

    @staticmethod
    @abstractmethod
    def accepts(answer: Any, maps: int) -> bool:
        """Whether a value is an answer about that many maps."""

    @classmethod
    @abstractmethod
    def of_records(cls, terms: Sequence[Array], records: Sequence[Record]) -> Self:
        """From answered records, and the (maps, 6) terms of each."""

    @classmethod
    @abstractmethod
    def of_table(cls, table: "GradedTable") -> Self:
        """From a table in one of the `layouts`."""

    @abstractmethod
    def __len__(self) -> int: ...

    @abstractmethod
    def take(self, positions: Array) -> Self:
        """Some of the grades."""

    @abstractmethod
    def outcomes(self, weights: Array, tested: Array) -> Array:
        """How the weights fare on each grade, or pair, that involves the `tested` positions."""

    @abstractmethod
    def misfit(self, sharpened: Array) -> tuple[float, Array]:
        """The negative log-likelihood and its slope, for a grader's weights times their sharpness of judgement."""

    @property
    def answers(self) -> int:
        """How many times the person answered."""
        return len(self)

    @property
    def shown_terms(self) -> Array:
        """(maps, 6): the terms of every map that the person saw."""
        return self.terms

    def figure(self, outcomes: Array) -> float:
        """Outcomes as one number."""
        return float(outcomes.mean())

    @staticmethod
    def better(figure: float, other: float) -> bool:
        """Whether one such number is better than another."""
        return figure > other

    def figure_of(self, weights: Array) -> float:
        """That number for some weights, on all the grades."""
        return self.figure(self.outcomes(weights, np.arange(len(self))))

    def fitted_figures(self, weights: Array) -> dict[str, Any]:
        """The attributes of a `Fit` that say how closely it follows these grades."""
        return {self.figure_name: self.figure_of(weights)}

    def rival_figures(self) -> dict[str, float]:
        """The figure of each classic measure that can be judged on these grades."""
        return {}

    def units(self) -> Array:
        """For each grade, the number of its unit. Units are independent, so they are held out and resampled whole."""
        return np.arange(len(self))

    def resampled(self, random: np.random.Generator) -> Self:
        """As many units again, drawn with replacement."""
        return self.take(random.integers(len(self), size=len(self)))
