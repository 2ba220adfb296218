"""Figures as text, for the terminal, notebooks and reports."""

import math


def fixed(value: float | None, digits: int = 3, sign: str = "") -> str:
    """A figure, or a dash if there is none."""
    return "-" if value is None or math.isnan(value) else f"{round(value, digits) + 0.0:{sign}.{digits}f}"


def span(ends: tuple[float, float], digits: int = 3) -> str:
    """An interval."""
    return "-" if math.isnan(ends[0]) else f"{fixed(ends[0], digits)} to {fixed(ends[1], digits)}"


def exact(threshold: float) -> str:
    """A threshold with the digits that it takes to give the same map again."""
    import numpy as np

    single = np.float32(min(threshold, 1e38))
    return str(single) if float(single) == threshold else repr(threshold)


def counted(number: int, noun: str) -> str:
    """A count with its noun, in the plural where it must be."""
    return f"{number} {noun}{'s' * (number != 1)}"
