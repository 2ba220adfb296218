"""A named detector: its function, its settings, and what it declares about itself."""

from collections.abc import Callable, Hashable, Mapping
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np

from edgegauge.core.arrays import Array, as_image, as_strength
from edgegauge.core.errors import InputError
from edgegauge.detectors.settings import OwnSearch, Ranges, Setting, defaults_of, format_settings, taken_by
from edgegauge.io.maps import refuse_negative
from edgegauge.ops.levels import at_threshold

#: Ends the name of a closed detector, as in `visible+closed`.
CLOSED = "+closed"
#: The unsuppressed strengths of one image, kept so that several detectors need one run of a network.
Shared = dict[Hashable, Array]


@dataclass(frozen=True)
class Detector:
    """An edge detector. Call it on an image to get a strength map, or a binary one if it carries a threshold.

    Attributes
    ----------
    name : str
        Its name in tables and messages.
    function : callable
        Takes a float32 image and the settings, and returns (H, W) strengths.
    settings : mapping
        The settings that differ from the function's own defaults.
    threshold : float or None
        Pixels at least this strong are edges. None leaves the strengths as they are.
    nms : bool
        Whether to thin the map by non-maximum suppression before any threshold.
    closed : bool
        Whether the map is a hierarchy in which every threshold gives closed contours. That is thin without `nms`.
    trusted : bool
        Whether the function is the package's own, so that its input and output need no guarding.
    natural_threshold : float or None
        The threshold that `threshold="auto"` means, where the detector knows one.
    source : str
        What to type to get this detector again; by default its name.
    origin : str
        What to type to get it without its settings; by default its source.
    needs_trust : bool
        Whether its source is a detector file that only opens with `trust=True`.
    binary : bool
        Whether the function itself gives only 0 and 1, so that there is no threshold to choose.
    choose : callable or None
        For a detector that hands each image to another: takes the image, and returns that `Choice`.
    unsuppressed : callable or None
        Takes the image and the settings that it names, and returns the thick strength whose crests are the edges.
        None means the function's own map.
    suppress : callable or None
        Takes the unsuppressed strength and the settings that it names, and returns what the function would.
    takes_floor : bool
        Whether the function takes `floor=`, a strength below which it may save itself the work.
    own_search : OwnSearch or None
        How to search the settings, where they are best not searched one by one.
    code : callable or None
        Takes the settings, and returns lines of Python that give the same map without edgegauge.
    cross_section : callable or None
        Takes the settings that it names, and returns the linear filter that is applied across an upright edge.

    Examples
    --------
    >>> import edgegauge as eg
    >>> eg.detector("canny:sigma=2").as_closed().detect_arguments()
    ['--detector', 'canny:sigma=2', '--closed']
    """

    name: str
    function: Callable[..., Any] = field(repr=False)
    settings: Mapping[str, Setting] = field(default_factory=dict)
    threshold: float | None = None
    nms: bool = False
    trusted: bool = field(default=False, repr=False)
    natural_threshold: float | None = field(default=None, repr=False)
    source: str = ""
    origin: str = field(default="", repr=False)
    closed: bool = False
    needs_trust: bool = field(default=False, repr=False)
    binary: bool = field(default=False, repr=False)
    choose: Callable[[Array], "Choice"] | None = field(default=None, repr=False)
    unsuppressed: Callable[..., Array] | None = field(default=None, repr=False)
    suppress: Callable[..., Array] | None = field(default=None, repr=False)
    takes_floor: bool = field(default=False, repr=False)
    own_search: OwnSearch | None = field(default=None, repr=False)
    code: Callable[..., tuple[str, ...]] | None = field(default=None, repr=False)
    cross_section: Callable[..., Array] | None = field(default=None, repr=False)

    def __post_init__(self) -> None:
        object.__setattr__(self, "source", self.source or self.name)
        object.__setattr__(self, "origin", self.origin or self.source)

    @property
    def ranges(self) -> Ranges:
        """Where its function declares that each setting should be searched."""
        wrapped = getattr(self.function, "func", None)
        return getattr(self.function, "tuning_ranges", getattr(wrapped, "tuning_ranges", {}))

    @property
    def all_settings(self) -> dict[str, Setting]:
        """Every setting, with the function's default where none was given."""
        return {**defaults_of(self.function), **self.settings}

    @property
    def typeable(self) -> bool:
        """Whether a command line can name it. It cannot name a lambda, a local function or a model in memory."""
        return not any(mark in self.origin for mark in ("<lambda>", "<locals>", "<a ", "<an "))

    def __call__(self, image: Any) -> Array:
        """Detect edges in an array or a tensor."""
        return self.run(as_image(image), "the image")

    def run(self, image: Array, label: str, shared: Shared | None = None) -> Array:
        """Detect edges in a picture that has been through the intake. `label` names it in errors.

        Detectors that are run on one image may be handed one `shared` dict, empty at first.
        """
        strength = self._closed(image, label, shared) if self.closed else self._open(image, label, shared)
        if self.threshold is not None and strength.dtype != bool:
            strength = at_threshold(strength, self.threshold)
        return strength.astype(np.float32) if strength.dtype == bool else strength

    def unsuppressed_strength(self, image: Array, label: str, shared: Shared | None = None) -> Array:
        """The thick map whose crests are the edges, for closing them or placing them within a pixel."""
        if self.unsuppressed is None:
            return self._own_map(image, label)
        settings = taken_by(self.unsuppressed, self.all_settings)
        shared = {} if shared is None else shared
        key = (self.unsuppressed, *settings.items())
        if key not in shared:
            # Only the last is kept: a search would otherwise hold a map for each of its settings.
            shared.clear()
            shared[key] = self.unsuppressed(image, **settings)
        return shared[key]

    def with_settings(self, settings: Mapping[str, Setting]) -> "Detector":
        """The same detector with some settings changed, and named to show it."""
        if not settings:
            return self
        changed = self._named_by({**self.settings, **(self._checked(settings) if self.trusted else settings)})
        if self.trusted:
            try:
                changed._own_map(np.zeros((4, 4), np.float32), "a blank image")
            except InputError as error:
                raise InputError(f"{changed.source}: {error.for_command_line}") from error
        return changed

    def as_closed(self) -> "Detector":
        """The same detector, giving closed contours at every threshold."""
        if self.binary:
            raise InputError(
                f"{self.name} gives a binary map, and closing needs strengths. "
                "Close another detector, such as visible or canny, with --threshold auto."
            )
        return self if self.closed else replace(self, name=self.name + CLOSED, closed=True, nms=False)

    def without_threshold(self) -> "Detector":
        """The detector that gives the strengths which this one cuts. A binary one has none, and stays as it is."""
        if self.binary:
            return self
        # No flag undoes a detector file's own `nms`, so the file can no longer stand for this detector.
        plain = self._named_by(self.settings) if self.nms else self
        return replace(plain, name=self.name, threshold=None, nms=False)

    def detect_arguments(self) -> list[str]:
        """The arguments, not yet quoted for a shell, that make `edgegauge detect` give this detector's maps."""
        flags = {"--trust": self.needs_trust, "--closed": self.closed, "--nms": self.nms and not self.closed}
        threshold = [] if self.threshold is None or self.binary else ["--threshold", repr(float(self.threshold))]
        return ["--detector", self.source, *(flag for flag, given in flags.items() if given), *threshold]

    def lines(self) -> tuple[str, ...]:
        """Python that gives the same map without edgegauge, or nothing if the detector declares none."""
        return self.code(**self.all_settings) if self.code else ()

    def _named_by(self, settings: Mapping[str, Setting]) -> "Detector":
        source = f"{self.origin}:{format_settings(settings)}" if settings else self.origin
        return replace(self, name=source + CLOSED * self.closed, source=source, settings=settings, needs_trust=False)

    def _closed(self, image: Array, label: str, shared: Shared | None) -> Array:
        from edgegauge.geometry.closing import closed_contours

        thick = self.unsuppressed_strength(image, label, shared)
        if self.trusted:
            return closed_contours(thick)
        # A user's strengths may lie beyond what float32 holds.
        scale = float(thick.max()) or 1.0
        return closed_contours((thick / scale).astype(np.float32)).astype(thick.dtype) * scale

    def _open(self, image: Array, label: str, shared: Shared | None) -> Array:
        if self.suppress:
            thick = self.unsuppressed_strength(image, label, shared)
            strength = self.suppress(thick, **taken_by(self.suppress, self.all_settings))
        elif self.takes_floor and not self.nms:
            strength = self.function(image, **self.settings, floor=self.threshold)
        else:
            strength = self._own_map(image, label)
        if not self.nms:
            return strength
        from edgegauge.ops.suppression import RECIPES

        return RECIPES["plain"](strength.astype(np.result_type(strength, np.float32), copy=False))

    def _own_map(self, image: Array, label: str) -> Array:
        if self.trusted:
            return self.function(image, **self.settings)
        where = f"detector {self.name} on {label}"
        try:
            # A copy, because the next detector gets the same picture.
            answer = self.function(image.copy(), **self.settings)
        except Exception as error:
            raise InputError(f"{where}: raised {type(error).__name__}: {error}") from error
        strength = as_strength(answer, where)
        if strength.shape != image.shape[:2]:
            raise InputError(f"{where}: returned shape {strength.shape} for an image of shape {image.shape[:2]}")
        if (lowest := float(strength.min())) >= 0:
            return strength
        # Cutting at a threshold that the user gave loses nothing that they asked for.
        if self.threshold is None or self.closed:
            refuse_negative(lowest, float(strength.max()), where)
        return np.maximum(strength, 0)

    def _checked(self, settings: Mapping[str, Setting]) -> dict[str, Setting]:
        """Settings of the names and types that the function has. Where it takes a word, a number counts as one."""
        defaults, checked = defaults_of(self.function), {}
        for name, value in settings.items():
            if name not in defaults:
                raise InputError(
                    f"{self.origin}: has no setting {name!r}. Its settings: {', '.join(defaults) or 'none'}."
                )
            kind = type(defaults[name])
            checked[name] = str(value) if kind is str and type(value) in (int, float) else value
            if type(checked[name]) is not kind and (kind, type(value)) != (float, int):
                expected = {bool: "true or false", int: "a whole number", float: "a number", str: "a word"}[kind]
                raise InputError(f"{self.origin}: {name} must be {expected}, not {value!r}")
        return checked


@dataclass(frozen=True)
class Choice:
    """A detector with a threshold, and the ground for it."""

    detector: Detector
    reason: str
