"""From what users give for a detector (a name, a file, `module:function` or an object) to the detector itself."""

import os
import pkgutil
import sys
import zipfile
from collections.abc import Callable, Iterable, Mapping
from dataclasses import replace
from difflib import get_close_matches
from pathlib import Path
from typing import Any

from edgegauge.core.arrays import Array
from edgegauge.core.errors import InputError, require_number
from edgegauge.core.files import PathLike, reading
from edgegauge.core.stored import load_json, save_json
from edgegauge.detectors.detector import CLASSIC, FAMILIES, Detector, built_in
from edgegauge.detectors.settings import Setting, parse_settings
from edgegauge.learned.detectors import learned, model_detector
from edgegauge.learned.model import Model, load_model
from edgegauge.prediction.automatic import choose_detector

AUTO, LEARNED = "auto", "learned"
DetectorLike = PathLike | Callable[..., Any]
_is_file = os.path.isfile  # unlike Path.is_file, it never raises on odd text


def built_in_names() -> list[str]:
    """The detectors that `compare` ranks by default."""
    return [*CLASSIC, LEARNED, AUTO]


def detector(description: DetectorLike) -> Detector:
    """A detector from a built-in name, a file from `tune` or `learn`, `module:function`, or a function.

    Settings follow a colon.

    Examples
    --------
    >>> detector("canny:sigma=2").settings
    {'sigma': 2}
    """
    if isinstance(inner := getattr(description, "detector", description), Detector):
        return inner
    if isinstance(description, Model):
        return model_detector(description, f"{description.kind} model", "<a model in memory>")
    if callable(description):
        name = getattr(description, "__name__", type(description).__name__)
        place = f"{getattr(description, '__module__', '')}:{getattr(description, '__qualname__', '<an object>')}"
        return Detector(name, description, source=place)
    text = str(description)
    head, _, rest = text.partition(":")
    if head in FAMILIES:
        return built_in(text)
    if head in (AUTO, LEARNED):
        plain = Detector(AUTO, _automatically, threshold=1.0, trusted=True) if head == AUTO else learned()
        return plain.with_settings(parse_settings(rest))
    if _is_file(text):
        return (
            model_detector(load_model(text), Path(text).name, text)
            if zipfile.is_zipfile(text) or text.endswith(".npz")
            else _of_tuned_file(text)
        )
    function_name, _, settings = rest.partition(":")
    if all(part.isidentifier() for part in f"{head}.{function_name}".split(".")):
        return _imported(f"{head}:{function_name}").with_settings(parse_settings(settings))
    close = get_close_matches(head.lower()[:50], built_in_names(), n=1)
    raise InputError(
        f"no detector or file is called {text!r}. {f'Did you mean {close[0]}? ' if close else ''}"
        f"Give a built-in name ({', '.join(built_in_names())}), a file from tune or learn, or module:function."
    )


def detectors(descriptions: DetectorLike | Iterable[DetectorLike]) -> list[Detector]:
    """One or several detectors, each under a name of its own. A dict gives the names."""
    if isinstance(descriptions, dict):
        return [replace(detector(entry), name=str(name)) for name, entry in descriptions.items()]
    if isinstance(descriptions, str) or not isinstance(descriptions, Iterable):
        descriptions = [descriptions]
    found: dict[str, Detector] = {}
    for entry in map(detector, descriptions):
        name = next(n for count in range(1, 10**6) if (n := entry.name + f" ({count})" * (count > 1)) not in found)
        found[name] = replace(entry, name=name)
    return list(found.values())


def files_behind(chosen: Detector) -> list[Path]:
    """The files that a detector was read from."""
    return [Path(text) for text in (chosen.source, chosen.origin) if _is_file(text)]


def save_detector(tuned: Detector, path: PathLike, about: Mapping[str, Any]) -> Path:
    """Write a detector with its settings and threshold. A model's file is named relative to this one."""
    origin = tuned.origin
    if "<" in origin and not _is_file(origin):
        raise InputError(
            f"{tuned.name} cannot be found again from a file. Save the model first, or put the function in a module."
        )
    model_file = (
        os.path.relpath(origin, Path(path).absolute().parent)
        if _is_file(origin) and origin not in built_in_names()
        else None
    )
    where = {"model_file": model_file} if model_file else {"detector": origin}
    return save_json(
        path, "detector", {**where, "settings": tuned.settings, "threshold": tuned.threshold, "nms": tuned.nms, **about}
    )


def _of_tuned_file(path: str) -> Detector:
    content = load_json(path, "detector")
    with reading(path, "detector file"):
        settings, threshold = dict(content["settings"]), content["threshold"]
        require_number(f"{path}: its threshold", threshold, 0, above=True)
        if not all(isinstance(value, Setting) for value in settings.values()):
            raise ValueError("a setting is not a number, a word or a truth value")
        if "model_file" in content:
            model_file = str(Path(path).parent / content["model_file"])
            base = model_detector(load_model(model_file), model_file, model_file)
        else:
            base = _named_in_file(content["detector"], path)
        return replace(
            base.with_settings(settings),
            name=Path(path).name,
            source=path,
            threshold=threshold,
            nms=bool(content["nms"]),
        )


def _named_in_file(origin: str, path: str) -> Detector:
    """A file may name a detector, but it may not be a way to call the standard library."""
    if origin in (*FAMILIES, AUTO, LEARNED):
        return detector(origin)
    module, colon, _ = origin.partition(":")
    if colon and module.partition(".")[0] not in sys.stdlib_module_names:
        found = _imported(origin)
        if (
            str(getattr(found.function, "__module__", None) or "builtins").partition(".")[0]
            not in sys.stdlib_module_names
        ):
            return found
    raise InputError(f"{path}: names {origin!r}, which is not a detector")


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
