"""A detector's settings: how they are typed, and the ranges in which to search them."""

import inspect
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from typing import Any, TypeVar

from edgegauge.core.errors import InputError, require_number

Function = TypeVar("Function", bound=Callable[..., Any])
Setting = bool | int | float | str


@dataclass(frozen=True)
class Range:
    """The numbers among which to search one setting.

    Parameters
    ----------
    low, high : float
        The ends. If they and the setting's default are all whole numbers, so is every value that is tried.
    log : bool
        Whether to space the values by ratio rather than evenly.

    Examples
    --------
    >>> Range(0.5, 8, log=True).high
    8
    """

    low: float
    high: float
    log: bool = False

    def __post_init__(self) -> None:
        require_number("a range's low end", self.low, 0 if self.log else -1e300, above=self.log)
        require_number("a range's high end", self.high, self.low, above=True)


Ranges = Mapping[str, Range | Sequence[Setting]]


@dataclass(frozen=True)
class OwnSearch:
    """Quantities that are easier to search than a detector's settings, and the function that turns them into those."""

    ranges: Ranges
    settings_for: Callable[..., dict[str, Setting]]


def tunable(**ranges: Range | Sequence[Setting]) -> Callable[[Function], Function]:
    """Mark a function as a detector, and declare where `tune` should search its settings.

    A detector file may call a function that is so marked without `trust=True`.

    Parameters
    ----------
    **ranges : Range or list
        For each setting, a `Range` or a list of choices. There may be none.

    Returns
    -------
    callable
        The decorator, which returns the function itself.

    Examples
    --------
    >>> import edgegauge as eg
    >>> @eg.tunable(gap=[1, 2, 4])
    ... def differences(image, gap=1): ...
    >>> eg.detector(differences).ranges
    {'gap': [1, 2, 4]}
    """

    def declare(function: Function) -> Function:
        function.tuning_ranges = ranges  # type: ignore[attr-defined]
        return function

    return declare


def defaults_of(function: Callable[..., Any]) -> dict[str, Setting]:
    """The parameters of a function that have a plain default."""
    try:
        parameters = inspect.signature(function).parameters.values()
    except (TypeError, ValueError):
        return {}
    return {entry.name: entry.default for entry in parameters if isinstance(entry.default, Setting)}


def taken_by(function: Callable[..., Any], settings: Mapping[str, Setting]) -> dict[str, Setting]:
    """Those of the settings that a function names."""
    return {name: settings[name] for name in inspect.signature(function).parameters if name in settings}


def parse_settings(text: str) -> dict[str, Setting]:
    """Read settings as they are typed after a detector's name.

    Examples
    --------
    >>> parse_settings("sigma=2,colour=false")
    {'sigma': 2, 'colour': False}
    """
    settings: dict[str, Setting] = {}
    for part in filter(None, (part.strip() for part in text.split(","))):
        name, equals, value = (piece.strip() for piece in part.partition("="))
        if not (name and equals and value) or name in settings:
            raise InputError(f"cannot read the setting {part!r}. Write each once, as in sigma=1.5,ratio=0.4")
        settings[name] = _parse_value(value)
    return settings


def parse_range(text: str) -> tuple[str, Range | list[Setting]]:
    """Read NAME=LOW..HIGH or NAME=A,B,C."""
    name, _, values = text.partition("=")
    if not (name and values):
        raise InputError(f"cannot read the range {text!r}. Write it as sigma=0.5..4 or size=3,5,7")
    low, dots, high = values.partition("..")
    if dots:
        return name, Range(_parse_value(low), _parse_value(high))  # type: ignore[arg-type]
    return name, [_parse_value(value.strip()) for value in values.split(",")]


def format_settings(settings: Mapping[str, Setting]) -> str:
    """The text that `parse_settings` reads back."""
    return ",".join(
        f"{name}={str(value).lower() if isinstance(value, bool) else value}" for name, value in settings.items()
    )


def _parse_value(text: str) -> Setting:
    for number in (int, float):
        with suppress(ValueError):
            return number(text)
    return {"true": True, "false": False}.get(text.lower(), text)
