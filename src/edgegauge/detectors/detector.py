"""A named detector with its settings, and the table of built-in ones."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, replace
from functools import partial
from typing import Any

import numpy as np

from edgegauge.core.arrays import Array, as_image, as_strength
from edgegauge.core.errors import InputError
from edgegauge.detectors import classic
from edgegauge.detectors.opencv import opencv_canny
from edgegauge.detectors.settings import Setting, defaults_of, format_settings, parse_settings
from edgegauge.ops.levels import at_threshold
from edgegauge.ops.suppression import RECIPES


@dataclass(frozen=True)
class Detector:
    """Call it on an image to get a strength map, or a binary one if it carries a threshold."""

    name: str
    function: Callable[..., Any] = field(repr=False)
    settings: Mapping[str, Setting] = field(default_factory=dict)
    threshold: float | None = None
    #: Whether to thin the map by non-maximum suppression before any threshold.
    nms: bool = False
    #: Whether the function is the package's own, and so needs no guarding.
    trusted: bool = field(default=False, repr=False)
    #: The threshold that `threshold="auto"` means, where the detector knows one.
    natural_threshold: float | None = field(default=None, repr=False)
    #: What to type to get this detector again, and to get it without its settings; by default its name.
    source: str = ""
    origin: str = field(default="", repr=False)

    def __post_init__(self) -> None:
        object.__setattr__(self, "source", self.source or self.name)
        object.__setattr__(self, "origin", self.origin or self.source)

    @property
    def ranges(self) -> Mapping[str, Any]:
        """Where its function declares that each setting should be searched."""
        wrapped = getattr(self.function, "func", None)
        return getattr(self.function, "tuning_ranges", getattr(wrapped, "tuning_ranges", {}))

    def __call__(self, image: Any) -> Array:
        """Detect edges in an array or a tensor."""
        return self.run(as_image(image), "the image")

    def run(self, image: Array, label: str) -> Array:
        """Detect edges in a picture that has been through the intake."""
        floor = {"floor": self.threshold} if self.function is classic.canny and not self.nms else {}
        strength = self.function(image, **self.settings, **floor) if self.trusted else self._guarded(image, label)
        if self.nms:
            strength = RECIPES["plain"](strength.astype(np.result_type(strength, np.float32), copy=False))
        if self.threshold is not None and strength.dtype != bool:
            strength = at_threshold(strength, self.threshold)
        return strength.astype(np.float32) if strength.dtype == bool else strength

    def with_settings(self, settings: Mapping[str, Setting]) -> "Detector":
        """The same detector with some settings changed, and named to show it."""
        if not settings:
            return self
        merged = {**self.settings, **settings}
        name = f"{self.origin}:{format_settings(merged)}"
        changed = replace(self, name=name, source=name, settings=merged)
        if self.trusted:
            changed._check_settings()
        return changed

    def _check_settings(self) -> None:
        defaults = defaults_of(self.function)
        for name, value in self.settings.items():
            if name not in defaults:
                raise InputError(
                    f"{self.name}: has no setting {name!r}. Its settings: {', '.join(defaults) or 'none'}."
                )
            kind = type(defaults[name])
            if type(value) is not kind and (kind, type(value)) != (float, int):
                expected = {bool: "true or false", int: "a whole number", float: "a number", str: "a word"}[kind]
                raise InputError(f"{self.name}: {name} must be {expected}, not {value!r}")
        try:
            self.run(np.zeros((4, 4), np.float32), "a blank image")
        except InputError as error:
            raise InputError(f"{self.name}: {error}") from error

    def _guarded(self, image: Array, label: str) -> Array:
        where = f"detector {self.name} on {label}"
        try:
            # A copy, because the next detector gets the same picture.
            answer = self.function(image.copy(), **self.settings)
        except Exception as error:
            raise InputError(f"{where}: raised {type(error).__name__}: {error}") from error
        strength = as_strength(answer, where)
        if strength.shape != image.shape[:2]:
            raise InputError(f"{where}: returned shape {strength.shape} for an image of shape {image.shape[:2]}")
        return strength


_FUNCTIONS: dict[str, Callable[..., Array]] = {
    **{mask: partial(classic.gradient, mask, False) for mask in ("sobel", "prewitt", "roberts")},
    **{f"{mask}-abs": partial(classic.gradient, mask, True) for mask in ("sobel", "prewitt", "roberts")},
    **{f"haralick-{size}": partial(classic.haralick, size=size) for size in (7, 11)},
    **{f"dog-{sigma}": partial(classic.difference_of_gaussians, sigma=sigma) for sigma in (1.4, 2.8)},
    "scharr": partial(classic.gradient, "scharr", False),
    "log": classic.laplacian_of_gaussian,
    "canny": classic.canny,
}
CLASSIC = {name: Detector(name, function, trusted=True) for name, function in _FUNCTIONS.items()}
#: With further names, which `compare` leaves out by default.
FAMILIES = CLASSIC | {
    "dog": Detector("dog", classic.difference_of_gaussians, trusted=True),
    "haralick": Detector("haralick", classic.haralick, trusted=True),
    "opencv-canny": Detector("opencv-canny", opencv_canny, threshold=1.0, trusted=True),
}
THESIS_DETECTORS = tuple(CLASSIC)[:10]


def built_in(description: str) -> Detector:
    """A classic detector from its name, with any settings after a colon."""
    name, _, settings = description.partition(":")
    return FAMILIES[name].with_settings(parse_settings(settings))
