"""The six weights, and the guarded score that they form."""

import math
import os
from collections.abc import Iterable
from pathlib import Path
from typing import NamedTuple

import numpy as np

from edgegauge.core.arrays import Array
from edgegauge.core.errors import InputError
from edgegauge.core.files import PathLike
from edgegauge.core.stored import load_json

INDEX_NAMES = ("continuity", "smoothness", "thinness", "localization", "detection", "noisiness")
INDEX_LETTERS = ("C", "S", "T", "L", "D", "N")


class Weights(NamedTuple):
    """How much each index counts. The first five sum to 1.

    Attributes
    ----------
    continuity, smoothness, thinness, localization, detection, noisiness
        The weight of each index.

    Examples
    --------
    >>> Weights.scaled([4, 2, 1, 1, 2, 3]).continuity
    0.4
    """

    continuity: float
    smoothness: float
    thinness: float
    localization: float
    detection: float
    noisiness: float

    @classmethod
    def scaled(cls, values: Iterable[float]) -> "Weights":
        """Scale six numbers so that the first five sum to 1.

        Examples
        --------
        >>> Weights.scaled([2, 0, 0, 0, 2, 1]).noisiness
        0.25
        """
        try:
            numbers = [float(value) for value in values]
        except (TypeError, ValueError, OverflowError) as error:
            raise InputError(f"weights must be six numbers in the order C, S, T, L, D, N: {error}") from error
        total = sum(numbers[:5])
        if len(numbers) != 6 or min(numbers) < 0 or not 0 < total < math.inf or not numbers[5] / total < 1e6:
            raise InputError(
                "weights must be six finite numbers in the order C, S, T, L, D, N, none negative "
                f"and one of the first five positive, not {numbers}"
            )
        return cls(*(number / total for number in numbers))


#: The thesis's three sets, named for the training method that gave each.
PRESETS = {
    "threshold": Weights.scaled([22, 9, 5, 2, 11, 15]),
    "relative": Weights.scaled([76, 42, 18, 39, 41, 40]),
    "absolute": Weights.scaled([0.1464, 0.1311, 0.0815, 0.0635, 0.4851, 0.1031]),
}
DEFAULT_WEIGHTS = PRESETS["threshold"]

WeightsLike = PathLike | Iterable[float] | None


def as_weights(value: WeightsLike) -> Weights:
    """Weights from a preset's name, a file written by `fit`, or six numbers (as text, too)."""
    if value is None:
        return DEFAULT_WEIGHTS
    if not isinstance(value, str | os.PathLike):
        return Weights.scaled(getattr(value, "weights", value))
    text = os.fspath(value)
    if text in PRESETS or text == "default":
        return PRESETS.get(text, DEFAULT_WEIGHTS)
    if os.path.isfile(text):  # noqa: PTH113 (Path.is_file raises on over-long text)
        stored = load_json(Path(text), "weights").get("weights")
        try:
            return Weights.scaled(stored if isinstance(stored, list) else [])
        except InputError as error:
            raise InputError(f"{text}: {error.for_command_line}") from error
    if len(numbers := text.replace(",", " ").split()) > 1:
        return Weights.scaled(numbers)  # type: ignore[arg-type]
    raise InputError(
        f"weights {text!r}: not a preset ({', '.join(PRESETS)}), a file, or six numbers such as 4,2,1,1,2,3"
    )


def guard(indices: Array, precision: Array | None = None) -> Array:
    """g = min(1, 1.5 D, 2.5 P), which keeps fragments and floods from winning. Indices lie along the first axis.

    Where only the six indices are known, P is taken as 2 T.
    """
    _, _, thinness, _, detection, _ = indices
    return np.minimum(1, np.minimum(1.5 * detection, 2.5 * (2 * thinness if precision is None else precision)))


def guarded_terms(indices: Array, precision: Array | None = None) -> Array:
    """The six numbers whose weighted sum is the guarded score, g x (raw EQS + wn) - wn, for any weights."""
    factor = guard(indices, precision)
    terms = factor * indices
    terms[-1] += factor - 1
    return terms


def weighted_sum(terms: Array, weights: Weights) -> Array:
    """Add terms along the first axis, as shortfalls from a perfect edge so that one scores exactly 1."""
    total = 1 + weights[5] * terms[5]
    for term, weight in zip(terms[:5], weights):
        total += weight * (term - 1)
    return total
