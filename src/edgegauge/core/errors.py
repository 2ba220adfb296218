"""The one exception that bad input raises."""

import math
from collections.abc import Iterable
from numbers import Real
from typing import Any

from edgegauge.core.option_names import in_python


class InputError(ValueError):
    """Input that cannot be used. Each line of the message names a file, its fault and the remedy.

    Attributes
    ----------
    for_command_line
        The message with options spelled as flags. `str(error)` spells them as Python's arguments.

    Examples
    --------
    >>> print(InputError("Pass --truth-kind lines, or --no-nms."))
    Pass truth_kind="lines", or nms=False.
    """

    def __str__(self) -> str:
        return in_python(self.for_command_line)

    @property
    def for_command_line(self) -> str:
        """The message as it was written."""
        return super().__str__()


def refuse_all(problems: Iterable[str]) -> None:
    """Raise one error that lists every problem, if there are any."""
    distinct = list(dict.fromkeys(problems))
    if distinct:
        raise InputError("\n".join(distinct))


def require_number(name: str, value: Any, low: float, high: float = math.inf, *, above: bool = False) -> None:
    """Refuse a setting that is not a finite number from `low` (or above it) to `high`."""
    # A NumPy scalar would cast the bounds to its own type, where they can overflow.
    value = value.item() if isinstance(value, Real) and hasattr(value, "item") else value
    if isinstance(value, Real) and low <= value <= min(high, 1e308) and not (above and value == low):  # type: ignore[operator]
        return
    lower = f"above {low:g}" if above else f"at least {low:g}"
    upper = "" if high == math.inf else f" and at most {high:g}"
    raise InputError(f"{name} must be a number {lower}{upper}, not {value!r}")


def require_choice(name: str, value: Any, choices: Iterable[Any]) -> None:
    """Refuse a setting that is not one of `choices`."""
    allowed = list(choices)
    if value not in allowed:
        raise InputError(f"{name} must be one of {', '.join(map(str, allowed))}, not {value!r}")
