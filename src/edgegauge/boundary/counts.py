"""The protocol for one image: threshold, thin, match against each annotator, count."""

import math
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import Literal

import numpy as np

from edgegauge.boundary.cores import Cores
from edgegauge.boundary.matching import Matching
from edgegauge.core.arrays import Array
from edgegauge.core.errors import InputError, require_choice, require_number
from edgegauge.ops.levels import padded_levels
from edgegauge.ops.planes import Packing
from edgegauge.ops.suppression import RecipeName
from edgegauge.ops.thinning import thin_planes

#: The columns of a table of counts: cntR, sumR, cntP and sumP in the reference's files.
RECALLED, TRUE, CORRECT, DETECTED = range(4)
MAX_RADIUS_PX = 256
# True pixels times the radius, from which one image takes long enough to share among threads.
_WORTH_SHARING = 200_000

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

    Detections in `ignored` count for nothing, and nor do those in `interior` that are beyond the radius of the truth.
    Both are dropped after thinning, so that the cut makes no new lines.
    """

    def __init__(
        self, truths: Sequence[Array], protocol: Protocol, ignored: Array | None = None, interior: Array | None = None
    ) -> None:
        self.protocol = protocol
        self.shape = truths[0].shape
        self.radius_px = protocol.radius_px(self.shape)
        self._packing = packing = Packing(self.shape[0], self.shape[1], max(int(self.radius_px), 1))
        self._truths = [plane for plane in map(packing.pack, truths) if plane.any()]
        self._true_pixels = sum(int(_pixels(truth)) for truth in self._truths)
        self._near = [packing.within(truth, self.radius_px) for truth in self._truths]
        self._dropped = None if ignored is None else packing.pack(ignored)
        if interior is not None:
            beyond = packing.pack(interior) & ~np.bitwise_or.reduce(np.array(self._near, np.uint64))
            self._dropped = beyond if self._dropped is None else beyond | self._dropped

    def ignoring(self, mask: Array) -> "Boundaries":
        """The same with more pixels that count for nothing."""
        unpack = self._packing.unpack
        truths = [unpack(truth) & ~mask for truth in self._truths] or [np.zeros_like(mask)]
        return Boundaries(truths, self.protocol, mask if self._dropped is None else mask | unpack(self._dropped))

    def count(self, strength: Array, thresholds: Array, cores: Cores | None = None) -> Array:
        """The (thresholds, 4) counts of a strength map at ascending thresholds."""
        planes, plane_of = self._packing.pack_levels(padded_levels(strength, thresholds), len(thresholds))
        return self._count_planes(planes, cores)[plane_of]

    def count_binary(self, maps: Sequence[Array], cores: Cores | None = None) -> Array:
        """The (maps, 4) counts of boolean maps."""
        return self._count_planes(np.array([self._packing.pack(mask) for mask in maps]), cores)

    def outcomes(self, maps: Iterable[Array]) -> Callable[[int], tuple[Array, Array, Array]]:
        """For each boolean map, by its position: its matched and false pixels, and the true pixels missed."""
        planes = np.array([self._packing.pack(mask) for mask in maps])
        self._thin(planes)
        used, missed = np.zeros((2, *planes.shape), planes.dtype)
        for start in self._matchings(planes):
            start().follow(planes, used, missed)
        unpack = self._packing.unpack
        return lambda index: (unpack(used[index]), unpack(planes[index] & ~used[index]), unpack(missed[index]))

    def _count_planes(self, planes: Array, cores: Cores | None) -> Array:
        # One annotator's pairs are as many as the detected pixels that they use.
        used = np.zeros_like(planes) if len(self._truths) > 1 else None
        if cores and self._true_pixels * self.radius_px >= _WORTH_SHARING:
            cores.each(self._thin, planes[:, None])
            pairs = cores.follow(self._matchings(planes), planes, used)
        else:
            self._thin(planes)
            pairs = sum((start().follow(planes, used) for start in self._matchings(planes)), np.zeros(len(planes), int))
        correct = pairs if used is None else _pixels(used)
        return np.column_stack([pairs, np.full_like(pairs, self._true_pixels), correct, _pixels(planes)])

    def _thin(self, planes: Array) -> None:
        if self.protocol.thinning:
            thin_planes(planes, self._packing)
        if self._dropped is not None:
            planes &= ~self._dropped

    def _matchings(self, planes: Array) -> list[Callable[[], Matching]]:
        """For each annotator, a way to start a matching. Each takes memory, so it starts only when it is needed."""
        detected = np.bitwise_or.reduce(planes) if self._truths else planes[0]
        return [
            partial(Matching, truth, near & detected, self._packing, self.radius_px)
            for truth, near in zip(self._truths, self._near)
        ]


def _pixels(planes: Array) -> Array:
    return np.bitwise_count(planes).sum(axis=-1, dtype=np.uint32)


def human_counts(truths: Sequence[Array], protocol: Protocol) -> Array:
    """The (1, 4) counts of each annotator as a detection against the others, pooled."""
    others = ([*truths[:index], *truths[index + 1 :]] for index in range(len(truths)))
    return np.sum([Boundaries(rest, protocol).count_binary([own]) for own, rest in zip(truths, others)], axis=0)
