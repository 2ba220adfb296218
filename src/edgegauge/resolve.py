"""From what users give for a detector (a name, a file, `module:function` or an object) to the detector itself.

Networks and the predictor are slow to import, so each loader imports its own when it is first asked.
"""

import os
import zipfile
from collections.abc import Callable, Iterable, Mapping
from dataclasses import replace
from difflib import get_close_matches
from functools import partial
from pathlib import Path
from pkgutil import resolve_name
from typing import Any

from edgegauge.core.errors import InputError, require_number
from edgegauge.core.files import PathLike, reading
from edgegauge.core.stored import load_json, save_json
from edgegauge.detectors import importing
from edgegauge.detectors.catalogue import CLASSIC, FAMILIES, RIDGES
from edgegauge.detectors.detector import CLOSED, Detector
from edgegauge.detectors.settings import Setting, parse_settings

AUTO, LEARNED, VISIBLE = "auto", "learned", "visible"
DetectorLike = PathLike | Callable[..., Any]
_is_file = os.path.isfile  # unlike Path.is_file, it never raises on odd text


def _on_demand(place: str) -> Callable[..., Detector]:
    return lambda *arguments: resolve_name(f"edgegauge.{place}")(*arguments)


#: The loader of each built-in name.
_BY_NAME: dict[str, Callable[[], Detector]] = {
    **{name: partial(FAMILIES.__getitem__, name) for name in FAMILIES},
    VISIBLE: _on_demand("learned.detectors:visible"),
    LEARNED: _on_demand("learned.detectors:learned"),
    AUTO: _on_demand("prediction.automatic:auto"),
}
#: The loader of each kind of model file.
_BY_SUFFIX: dict[str, Callable[[str], Detector]] = {
    ".npz": _on_demand("learned.detectors:model_file_detector"),
    ".onnx": _on_demand("learned.detectors:onnx_detector"),
}


def built_in_names() -> list[str]:
    """The detectors that `compare` ranks by default. Each network is followed by its closed form."""
    return [*CLASSIC, *RIDGES, VISIBLE, VISIBLE + CLOSED, LEARNED, LEARNED + CLOSED, AUTO]


def detector(description: DetectorLike, *, trust: bool = False) -> Detector:
    """Find a detector from its description.

    Parameters
    ----------
    description : str, path, callable, Detector, Tuning or Model
        A built-in name, a file from `tune` or `learn`, an ONNX file, `module:function`, or a function.
        Settings follow a colon, and `+closed` at the end asks for closed contours.
    trust : bool
        Whether a detector file may call a function that is not marked `tunable`.

    Returns
    -------
    Detector
        Call it on an image to get its map.

    Examples
    --------
    >>> detector("canny:sigma=2").settings
    {'sigma': 2}
    """
    if isinstance(inner := getattr(description, "detector", description), Detector):
        return inner
    if callable(description):
        return importing.of_function(description)
    text = str(description)
    if text.endswith(CLOSED) and not _is_file(text):
        return _of_text(text.removesuffix(CLOSED), trust).as_closed()
    return _of_text(text, trust)


def detectors(descriptions: DetectorLike | Iterable[DetectorLike], *, trust: bool = False) -> list[Detector]:
    """One or several detectors, each under a name of its own. A dict gives the names."""
    if isinstance(descriptions, dict):
        return [replace(detector(entry, trust=trust), name=str(name)) for name, entry in descriptions.items()]
    if isinstance(descriptions, str) or not isinstance(descriptions, Iterable):
        descriptions = [descriptions]
    found: dict[str, Detector] = {}
    for entry in (detector(description, trust=trust) for description in descriptions):
        name = next(n for count in range(1, 10**6) if (n := entry.name + f" ({count})" * (count > 1)) not in found)
        found[name] = replace(entry, name=name)
    return list(found.values())


def files_behind(chosen: Detector) -> list[Path]:
    """The files that a detector was read from."""
    return [Path(text) for text in (chosen.source, chosen.origin) if _is_file(text)]


def save_detector(tuned: Detector, path: PathLike, about: Mapping[str, Any]) -> Path:
    """Write a detector with its settings and threshold. A model's file is named relative to this one."""
    if not tuned.typeable:
        raise InputError(
            f"{tuned.name} cannot be found again from a file. Save the model first, or put the function in a module."
        )
    if tuned.origin not in _BY_NAME and _is_file(tuned.origin):
        where = {"model_file": os.path.relpath(tuned.origin, Path(path).absolute().parent)}
    else:
        # Only where a function is defined can its mark be read without importing it.
        home = importing.place_of(tuned.function)
        at_home = not tuned.trusted and importing.is_marked(home) and importing.already_imported(home) is tuned.function
        where = {"detector": home if at_home else tuned.origin}
    use = {"settings": tuned.settings, "threshold": tuned.threshold, "nms": tuned.nms, "closed": tuned.closed}
    return save_json(path, "detector", {**where, **use, **about})


def _of_text(text: str, trust: bool) -> Detector:
    head, _, rest = text.partition(":")
    if head in _BY_NAME:
        return _BY_NAME[head]().with_settings(parse_settings(rest))
    if _is_file(text):
        return _of_model_file(text) if _is_model_file(text) else _of_detector_file(text, trust)
    file, _, settings = text.rpartition(":")
    if _is_file(file) and _is_model_file(file):
        return _of_model_file(file).with_settings(parse_settings(settings))
    function, _, settings = rest.partition(":")
    if importing.is_function_name(f"{head}:{function}"):
        return importing.imported(f"{head}:{function}").with_settings(parse_settings(settings))
    close = get_close_matches(head.lower()[:50], _BY_NAME, n=1)
    raise InputError(
        f"no detector or file is called {text!r}. {f'Did you mean {close[0]}? ' if close else ''}"
        f"Give a built-in name ({', '.join(_BY_NAME)}), a file from tune or learn, an ONNX file, or module:function."
    )


def _is_model_file(path: str) -> bool:
    return Path(path).suffix.lower() in _BY_SUFFIX or zipfile.is_zipfile(path)


def _of_model_file(path: str) -> Detector:
    """`learn` writes its own format under any name that does not end in `.onnx`."""
    return _BY_SUFFIX.get(Path(path).suffix.lower(), _BY_SUFFIX[".npz"])(path)


def _of_detector_file(path: str, trust: bool) -> Detector:
    content = load_json(path, "detector")
    with reading(path, "detector file"):
        settings, threshold = dict(content["settings"]), content["threshold"]
        require_number(f"{path}: its threshold", threshold, 0, above=True)
        if not all(isinstance(value, Setting) for value in settings.values()):
            raise ValueError("a setting is not a number, a word or a truth value")
        if "model_file" in content:
            base = _of_model_file(str(Path(path).parent / content["model_file"]))
        else:
            base = _named_in_file(content["detector"], settings, path, trust)
        tuned = (base.as_closed() if content.get("closed") else base).with_settings(settings)
        return replace(
            tuned,
            name=Path(path).name,
            source=path,
            threshold=threshold,
            nms=bool(content["nms"]),
            needs_trust=base.needs_trust,
        )


def _named_in_file(origin: str, settings: Mapping[str, Setting], path: str, trust: bool) -> Detector:
    if origin in _BY_NAME:
        return _BY_NAME[origin]()
    if not importing.is_function_name(origin):
        raise InputError(f"{path}: names {origin!r}, which is not a detector")
    if importing.is_marked(origin):
        found = importing.imported(origin)
        # The source may have bound the name again, or have meant another `tunable`.
        if importing.is_marked(origin):
            return found
    if trust:
        return replace(importing.imported(origin), needs_trust=True)
    arguments = ", ".join(["image", *(f"{ascii(name)[1:-1]}={value!r}" for name, value in settings.items())])
    raise InputError(
        f"{path}: would call {origin}({arguments}), which is not a detector marked @eg.tunable here. "
        "If you trust the file, pass --trust."
    )
