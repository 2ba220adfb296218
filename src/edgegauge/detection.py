"""One detector on one image, as `detect` and `contours` run it: its options, its automatic choices, and its curves."""

from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Any, Literal

from edgegauge import resolve
from edgegauge.core.arrays import Array
from edgegauge.core.errors import InputError, require_number
from edgegauge.datasets.dataset import Dataset, Example
from edgegauge.detectors.catalogue import FAMILIES
from edgegauge.detectors.detector import Detector, Shared
from edgegauge.io.maps import require_reachable
from edgegauge.ops.filters import luminance
from edgegauge.ops.levels import at_threshold

if TYPE_CHECKING:
    from edgegauge.geometry.contour import Contour

DEFAULT_DETECTOR = resolve.VISIBLE
Threshold = float | Literal["auto"] | None


@dataclass(frozen=True)
class Tidying:
    """How contours are tidied, in pixels."""

    simplify: float = 0.0
    min_length: float = 0.0

    def __post_init__(self) -> None:
        require_number("--simplify", self.simplify, 0)
        require_number("--min-length", self.min_length, 0)


def configured(
    description: resolve.DetectorLike, threshold: Threshold, *, nms: bool, closed: bool, trust: bool
) -> Detector:
    """The detector with these options. Under "auto" it has no threshold if that must be found for each image."""
    chosen = resolve.detector(description, trust=trust)
    chosen = chosen.as_closed() if closed else chosen
    chosen = replace(chosen, nms=(nms or chosen.nms) and not chosen.closed)
    if threshold is None:
        return chosen
    if threshold == resolve.AUTO:
        return replace(chosen, threshold=chosen.threshold or chosen.natural_threshold)
    require_number("--threshold, unless it is auto,", threshold, 0, above=True)
    if chosen.choose:
        raise InputError("the detector auto chooses its own threshold. Leave out --threshold, or name a detector.")
    if chosen.origin in (*FAMILIES, resolve.VISIBLE, resolve.LEARNED):
        require_reachable(float(threshold), 1.0, chosen.name)
    return replace(chosen, threshold=float(threshold))


class Found:
    """What a detector finds in one image. Each part is worked out when it is first asked for.

    Attributes
    ----------
    detector : Detector
        The detector, after any choice for this image.
    reason : str or None
        The ground for that choice, if one was made.
    """

    def __init__(self, detector: Detector, example: Example, *, needs_threshold: bool) -> None:
        self._image, self._label = example.image, example.label
        self._shared: Shared = {}
        # Not `cached_property`: before Python 3.12 its one lock would let only one image be worked on at a time.
        self._strength: Array | None = None
        self._marked: Array | None = None
        choice = None
        if detector.choose:
            choice = detector.choose(self._image)
        elif needs_threshold and detector.threshold is None:
            if detector.natural_threshold:
                detector = replace(detector, threshold=detector.natural_threshold)
            else:
                from edgegauge.prediction.automatic import choose_threshold

                choice = choose_threshold(detector, self._image, self._label)
        self.detector = choice.detector if choice else detector
        self.reason = choice.reason if choice else None

    @property
    def strength(self) -> Array:
        """The map before any threshold."""
        if self._strength is None:
            uncut = self.detector if self.detector.binary else replace(self.detector, threshold=None)
            run = self.detector.unsuppressed_strength if self._may_be_signed else uncut.run
            self._strength = run(self._image, self._label, self._shared)
        return self._strength

    @property
    def marked(self) -> Array:
        """The pixels that reach the threshold. A detector that is told its threshold may save itself work."""
        assert self.detector.threshold is not None
        if self._marked is None:
            if self._strength is None or self._may_be_signed:
                self._marked = self.detector.run(self._image, self._label, self._shared) > 0
            else:
                self._marked = at_threshold(self._strength, self.detector.threshold)
        return self._marked

    @property
    def _may_be_signed(self) -> bool:
        """A user's function may give negative strengths only while it has a threshold, which they are all under."""
        return not (self.detector.trusted or self.detector.closed or self.detector.threshold is None)

    def reached(self) -> float:
        """The greatest strength; or the threshold, where that is enough to show it to be on the detector's scale."""
        threshold = self.detector.threshold
        return threshold if threshold and (threshold <= 1 or self.marked.any()) else float(self.strength.max())

    def traced(self, tidying: Tidying) -> tuple[list["Contour"], Array | None]:
        """The contours, longest first, and for a closed detector the label image of their regions."""
        from edgegauge.geometry.curves import trace_curves
        from edgegauge.geometry.polygons import trace_polygons

        edges, detector = self.strength, self.detector
        if detector.unsuppressed or detector.closed or detector.nms:
            thick = detector.unsuppressed_strength(self._image, self._label, self._shared)
        else:
            thick = edges
        given = self.marked, edges, thick, luminance(self._image), tidying.simplify, tidying.min_length
        return trace_polygons(*given) if detector.closed else (trace_curves(*given), None)


def in_one_image(image: Any, detector: Detector, *, needs_threshold: bool) -> Found:
    """What a detector finds in a file or an array that holds just one image."""
    dataset = Dataset.of_images(image)
    if len(dataset) > 1:
        raise InputError(f"this takes one image, not {len(dataset)}. Loop over them, or call detect_folder.")
    (example,) = dataset.map(lambda example: example, "Reading")
    dataset.notes()
    found = Found(detector, example, needs_threshold=needs_threshold)
    if detector.threshold:
        require_reachable(detector.threshold, found.reached(), f"{detector.name} on {example.label}")
    return found
