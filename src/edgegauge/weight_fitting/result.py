"""Weights from grades, and the words that describe them in the terminal, the page and a notebook."""

from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Literal

from edgegauge.core.files import PathLike
from edgegauge.core.formatting import counted, fixed, span
from edgegauge.core.results import Result, Table, incidental
from edgegauge.core.stored import save_json
from edgegauge.io.outputs import check_out_file
from edgegauge.quality.settings import ScoreSettings
from edgegauge.quality.weights import DEFAULT_WEIGHTS, INDEX_NAMES, Weights
from edgegauge.weight_fitting.grades import Method
from edgegauge.weight_fitting.records import KINDS

_MEASURES = {
    "fitted": "your weights",
    "default": "default weights",
    "pratt": "Pratt",
    "kitchen_rosenfeld": "Kitchen-Rosenfeld",
}


@dataclass(frozen=True)
class MethodFit:
    """How closely some weights follow the grades of one method.

    The figure is the RMS error in points for scores, the share of pairs in the right order for orders, and the
    share of choices matched for thresholds.

    Attributes
    ----------
    answers : int
        The scores, orders or thresholds given, as the grading page counts them. Skips do not count.
    fitted : float
        The figure on the grades that were fitted.
    held_out : dict of str to float
        The figure on unseen grades, for the "fitted" weights, the "default" ones and, for thresholds, "pratt" and
        "kitchen_rosenfeld".
    """

    answers: int
    fitted: float
    held_out: dict[str, float]


@dataclass(frozen=True, kw_only=True)
class Fit(Result):
    """The score's weights, fitted to a person's grades. Pass it, or its file, as `weights`.

    Attributes
    ----------
    weights : Weights
        The first five sum to 1, and the sixth is at most 4.
    method : {"absolute", "relative", "threshold", "combined"}
        The kind of grade that was fitted; "combined" if there were several.
    solver : str
        The solver that was asked for.
    grades : int
        The rows fitted: one for each score, each chosen threshold, and each edge of an order.
    answers : int
        The answers given, as the grading page counts them: a whole order is one.
    rms_error : float or None
        On the fitted scores, in points out of 100.
    rank_error : int or None
        On the fitted orders: the sum of the places by which the weights misplace each edge.
    agreement : float or None
        The share of fitted pairs or thresholds on which the weights agree with the person.
    held_out_figure : {"rms_error", "agreement"}
        What `held_out` measures.
    held_out : dict of str to float
        `MethodFit.held_out` for the method with most answers.
    methods : dict of str to MethodFit
        The count and figures of each method that has grades.
    intervals : tuple of (float, float)
        Each weight's 95% range over resamples of the grades.
    unscaled : tuple of float
        The solver's answer before scaling.
    settings : dict
        `reach_px`, with which the indices were measured, if it is known; and the options of `fit` or `grade`.
    notes : tuple of str
        Cautions about the grades or the weights.
    out : Path or None
        Where `fit` or `grade` saved the weights.
    """

    weights: Weights
    method: Method | Literal["combined"]
    solver: str
    grades: int
    rms_error: float | None = None
    rank_error: int | None = None
    agreement: float | None = None
    held_out_figure: Literal["rms_error", "agreement"]
    held_out: dict[str, float]
    methods: dict[Method, MethodFit]
    intervals: tuple[tuple[float, float], ...]
    unscaled: tuple[float, ...]
    settings: dict[str, Any] = field(default_factory=dict)
    notes: tuple[str, ...] = incidental(default=())
    out: Path | None = incidental(default=None)

    derived = ("answers",)

    @property
    def answers(self) -> int:
        """The answers given, as the grading page counts them."""
        return sum(entry.answers for entry in self.methods.values())

    def basis(self) -> str:
        """What was fitted, such as "12 scores and 1 order"."""
        return answers_text({method: entry.answers for method, entry in self.methods.items()})

    def headline(self) -> str:
        """The weights, and how they fare on unseen grades."""
        weights = ", ".join(f"{name} {fixed(weight, 2)}" for name, weight in zip(INDEX_NAMES, self.weights))
        return "\n".join([f"{weights}, from {self.basis()}", *self.held_out_lines()])

    def summary_table(self) -> Table:
        """Each weight, with its range and the default."""
        ranges = (span(ends, 2) for ends in self.intervals)
        rows = zip(INDEX_NAMES, map(fixed, self.weights), ranges, map(fixed, DEFAULT_WEIGHTS))
        return Table(["index", "weight", "95% range", "default"], list(rows))

    def held_out_lines(self) -> list[str]:
        """For each method, how the weights and their rivals fare on grades that the fit had not seen."""
        lines = []
        for method, entry in self.methods.items():
            kind = KINDS[method]
            figures = (
                f"{_MEASURES[name]} {kind.figure_format.format(value)}" for name, value in entry.held_out.items()
            )
            lines.append(f"On held-out {kind.noun}s ({kind.figure_title}): {', '.join(figures)}.")
        return lines

    def options(self) -> list[str]:
        """The words that make a command score as these grades were scored, once the weights are saved."""
        reach = self.settings.get("reach_px")
        is_default = reach in (None, ScoreSettings().reach_px)
        return ["--weights", str(self.out), *([] if is_default else ["--reach", f"{reach:g}"])]

    def save(self, path: PathLike, *, overwrite: bool = False) -> Path:
        """Write the versioned file that `--weights` takes.

        Parameters
        ----------
        path : path
            The file. Weights that are there already are replaced.
        overwrite : bool
            Replace a file of any other kind too.

        Returns
        -------
        Path
            The file.
        """
        check_out_file(path, "weights", overwrite=overwrite)
        return save_json(path, "weights", self.to_dict())


def answers_text(answers: dict[Any, int]) -> str:
    """The answers of each method, in words.

    Examples
    --------
    >>> answers_text({"absolute": 12, "relative": 1, "threshold": 0})
    '12 scores and 1 order'
    """
    parts = [counted(count, KINDS[method].noun) for method, count in answers.items() if count]
    return " and ".join(filter(None, [", ".join(parts[:-1]), *parts[-1:]])) or "no grades"
