"""The protocol for one image: threshold, thin, match against each annotator, count."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Literal

import cv2
import numpy as np

from edgegauge.boundary.matching import match, window
from edgegauge.core.arrays import Array
from edgegauge.core.errors import InputError, require_choice, require_number
from edgegauge.ops.levels import padded_levels
from edgegauge.ops.planes import Packing
from edgegauge.ops.suppression import RecipeName
from edgegauge.ops.thinning import thin_planes

#: The columns of a table of counts: cntR, sumR, cntP and sumP in the reference's files.
RECALLED, TRUE, CORRECT, DETECTED = range(4)
MAX_RADIUS_PX = 256

ProtocolName = Literal["bsds500", "nyud", "multicue", "biped", "uded", "crisp"]


@dataclass(frozen=True)
class Protocol:
    """How near a detected pixel must be, and whether maps are thinned."""

    name: str
    #: The radius is this share of the image diagonal, held between the least and the greatest.
    tolerance: float
    least_radius_px: float = 0.0
    thinning: bool = True
    greatest_radius_px: float = math.inf
    #: What `--nms` means.
    recipe: RecipeName = "hed"

    def radius_px(self, shape: tuple[int, ...]) -> float:
        """The matching radius in an image of this shape."""
        radius = min(max(self.tolerance * math.hypot(*shape), self.least_radius_px), self.greatest_radius_px)
        if radius > MAX_RADIUS_PX:
            raise InputError(f"the matching radius, {radius:.0f} px, is over {MAX_RADIUS_PX}. Lower the tolerance.")
        return radius

    def with_tolerance(self, tolerance: float | None, tolerance_px: float | None) -> "Protocol":
        """The same, with its radius replaced by a share of the diagonal or a number of pixels."""
        if tolerance is not None and tolerance_px is not None:
            raise InputError("give the tolerance as a share of the diagonal or in pixels, not both")
        if tolerance is not None:
            meaning = "the tolerance, a share of the diagonal (for pixels use --tolerance-px),"
            require_number(meaning, tolerance, 0, 0.25, above=True)
            return replace(self, name=f"{self.name}, tolerance {tolerance:g}", tolerance=tolerance)
        if tolerance_px is not None:
            require_number("the tolerance in pixels", tolerance_px, 0, MAX_RADIUS_PX, above=True)
            name = f"{self.name}, tolerance {tolerance_px:g} px"
            return replace(self, name=name, tolerance=0.0, least_radius_px=float(tolerance_px))
        return self


PROTOCOLS = {
    protocol.name: protocol
    for protocol in (
        Protocol("bsds500", 0.0075),
        Protocol("nyud", 0.011),
        Protocol("multicue", 0.0075),
        Protocol("biped", 0.0075, recipe="dexined"),
        Protocol("uded", 0.0075, recipe="teed"),
        Protocol("crisp", 0.0075, thinning=False),
    )
}
#: For ranking detectors on images of any size.
COMPARISON = Protocol("bsds500, at least 2 px", 0.0075, least_radius_px=2.0)


def comparison_protocol(radius_px: float | None = None) -> Protocol:
    """The protocol for ranking detectors on images of any size: a radius of 2 to 5 px, or the one given."""
    if radius_px is not None:
        return as_protocol("bsds500", tolerance_px=radius_px)
    return Protocol("bsds500, 2 to 5 px", 0.0075, least_radius_px=2.0, greatest_radius_px=5.0)


def as_protocol(name: str, tolerance: float | None = None, tolerance_px: float | None = None) -> Protocol:
    """A named protocol, with its radius replaced by a share of the diagonal or a number of pixels."""
    require_choice("the protocol", name, PROTOCOLS)
    return PROTOCOLS[name].with_tolerance(tolerance, tolerance_px)


def even_thresholds(count: int) -> Array:
    """The protocol's thresholds: from 1 / (count + 1) to 1 less that."""
    thresholds = np.linspace(1 / (count + 1), 1 - 1 / (count + 1), count)
    # The reference compares in doubles, where 85/255 falls just short of the second of five thresholds.
    # Our maps are single precision, so such a threshold moves up a notch to leave that grey level out too.
    grey = np.round(thresholds * 255) / 255
    single = thresholds.astype(np.float32)
    return np.where((grey < thresholds) & (grey.astype(np.float32) == single), np.nextafter(single, 2), thresholds)


class Boundaries:
    """One image's truths, packed for matching any number of maps.

    Detections in `ignored` count for nothing. They are dropped after thinning, so that the cut makes no new lines.
    """

    def __init__(self, truths: Sequence[Array], protocol: Protocol, ignored: Array | None = None) -> None:
        self.protocol = protocol
        self.shape = truths[0].shape
        self.radius_px = protocol.radius_px(self.shape)
        reach = max(int(self.radius_px), 1)
        self._packing = Packing(self.shape[0], self.shape[1], reach)
        square = np.ones((2 * reach + 1, 2 * reach + 1), np.uint8)
        self._truths = [self._packing.pack(truth) for truth in truths]
        self._near = [self._packing.pack(cv2.dilate(truth.view(np.uint8), square)) for truth in truths]
        self._counted = None if ignored is None else ~self._packing.pack(ignored)

    def count(self, strength: Array, thresholds: Array) -> Array:
        """The (thresholds, 4) counts of a strength map at ascending thresholds."""
        planes, plane_of = self._packing.pack_levels(padded_levels(strength, thresholds), len(thresholds))
        return self._count_planes(planes)[0][plane_of]

    def count_binary(self, maps: Sequence[Array]) -> Array:
        """The (maps, 4) counts of boolean maps."""
        return self._count_planes(np.array([self._packing.pack(mask) for mask in maps]))[0]

    def outcome(self, detected: Array) -> tuple[Array, Array, Array]:
        """Boolean maps of one detection's matched and false pixels, and of the true pixels missed."""
        planes = self._packing.pack(detected)[None]
        _, used, missed = self._count_planes(planes)
        return tuple(map(self._packing.unpack, (used[0], planes[0] & ~used[0], missed)))  # type: ignore[return-value]

    def _count_planes(self, planes: Array) -> tuple[Array, Array, Array]:
        if self.protocol.thinning:
            thin_planes(planes, self._packing)
        if self._counted is not None:
            planes &= self._counted
        disc = window(self.radius_px, self._packing.stride)
        used, missed = np.zeros_like(planes), np.zeros_like(planes[0])
        counts = np.zeros((len(planes), 4), np.int64)
        for truth, near in zip(self._truths, self._near):
            matches = match(planes, truth, near, disc, used)
            counts[:, RECALLED] += matches.pairs
            counts[:, TRUE] += _pixels(truth)
            missed |= truth & ~matches.recalled
        counts[:, CORRECT], counts[:, DETECTED] = _pixels(used), _pixels(planes)
        return counts, used, missed


def _pixels(planes: Array) -> Array:
    return np.bitwise_count(planes).sum(axis=-1, dtype=np.uint32)


def human_counts(truths: Sequence[Array], protocol: Protocol) -> Array:
    """The (1, 4) counts of each annotator as a detection against the others, pooled."""
    others = ([*truths[:index], *truths[index + 1 :]] for index in range(len(truths)))
    return np.sum([Boundaries(rest, protocol).count_binary([own]) for own, rest in zip(truths, others)], axis=0)
