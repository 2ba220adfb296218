"""From what users type for detectors and weights to the objects themselves."""

import pkgutil
from collections.abc import Callable, Iterable
from dataclasses import replace
from difflib import get_close_matches
from typing import Any

from edgegauge.core.arrays import Array
from edgegauge.core.errors import InputError
from edgegauge.core.files import PathLike
from edgegauge.detectors.detector import CLASSIC, FAMILIES, Detector, built_in
from edgegauge.detectors.settings import parse_settings
from edgegauge.forecast.automatic import choose_detector

AUTO = "auto"
DetectorLike = PathLike | Callable[..., Any]


def detector(description: DetectorLike) -> Detector:
    """A detector from a built-in name, `module:function` or a function, with any settings after a colon.

    Examples
    --------
    >>> detector("canny:sigma=2").settings
    {'sigma': 2}
    """
    if isinstance(description, Detector):
        return description
    if callable(description):
        return Detector(getattr(description, "__name__", type(description).__name__), description)
    text = str(description)
    head, _, rest = text.partition(":")
    if head in FAMILIES:
        return built_in(text)
    if text == AUTO:
        return Detector(AUTO, _automatically, threshold=1.0, trusted=True)
    function_name, _, settings = rest.partition(":")
    if all(part.isidentifier() for part in f"{head}.{function_name}".split(".")):
        return _imported(f"{head}:{function_name}").with_settings(parse_settings(settings))
    close = get_close_matches(head.lower(), built_in_names(), n=1)
    raise InputError(
        f"no detector is called {text!r}. {f'Did you mean {close[0]}? ' if close else ''}"
        f"Give a built-in name ({', '.join(built_in_names())}), a file from tune or learn, or module:function."
    )


def built_in_names() -> list[str]:
    """The detectors that `compare` ranks by default."""
    return [*CLASSIC, AUTO]


def detectors(descriptions: DetectorLike | Iterable[DetectorLike]) -> list[Detector]:
    """One or several detectors. A dict gives them names."""
    if isinstance(descriptions, dict):
        return [replace(detector(entry), name=str(name)) for name, entry in descriptions.items()]
    if isinstance(descriptions, str) or not isinstance(descriptions, Iterable):
        descriptions = [descriptions]
    found, seen = [], set()
    for entry in map(detector, descriptions):
        name = next(n for count in range(1, 10**6) if (n := entry.name + f" ({count})" * (count > 1)) not in seen)
        seen.add(name)
        found.append(replace(entry, name=name))
    return found


def _automatically(image: Array) -> Array:
    return choose_detector(image).detector.run(image, "the image")


def _imported(name: str) -> Detector:
    try:
        function = pkgutil.resolve_name(name)
    except Exception as error:
        raise InputError(f"detector {name}: cannot be imported: {type(error).__name__}: {error}") from error
    if not callable(function):
        raise InputError(f"detector {name}: is not a function")
    return Detector(name, function)
