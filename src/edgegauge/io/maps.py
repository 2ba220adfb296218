"""Reading images and edge maps, and judging what only a whole folder of maps can tell."""

from dataclasses import dataclass, field
from typing import Any

import numpy as np

from edgegauge.core.arrays import (
    Array,
    as_array,
    as_image,
    as_plane,
    as_strength,
    full_scale,
    holds_only_0_and_1,
    white_level,
)
from edgegauge.core.errors import InputError
from edgegauge.io.decoded import DecodedMaps
from edgegauge.io.drawings import region_boundaries
from edgegauge.io.sources import Source, is_lossy, load, path_of

LOSSY = "JPEG is lossy, and its ripples count as edges. Save edge maps as PNG."
# Resizing a map rings a little below zero, which hides no edge.
_RINGING = 0.15


@dataclass(frozen=True)
class Segmentations:
    """The boundaries of several label maps, which stand for the thresholds 1 to N."""

    boundaries: list[Array]

    @property
    def shape(self) -> tuple[int, ...]:
        """The size of each."""
        return self.boundaries[0].shape


@dataclass(frozen=True)
class ImageReader:
    """How to turn one argument's files or arrays into images."""

    #: What floats and wide integers are divided by, the same for all; None leaves it to each image.
    white: float | None = None

    def __call__(self, source: Source, notes: list[str]) -> Array:
        """Read one photograph."""
        pixels = load(source.content)
        image = as_image(pixels, source.label, self.white)
        own = white_level(as_array(pixels, source.label))
        if own is not None and (white := self.white or own) > 1:
            notes.append(
                f"the type has no white of its own, so {white:g} is taken as white. Thresholds depend on that."
            )
        return image


def read_stored_map(source: Source, notes: list[str]) -> Array | Segmentations:
    """An edge map in the type and polarity that it was saved in."""
    if is_lossy(source.content):
        notes.append(LOSSY)
    content: Any = load(source.content, ("ucm2", "segs"))
    if isinstance(content, dict) and "segs" in content:
        label_maps = content["segs"] if isinstance(content["segs"], list) else [content["segs"]]
        boundaries = [region_boundaries(as_plane(labels, source.label)) for labels in label_maps]
        if len({boundary.shape for boundary in boundaries}) != 1:
            raise InputError(f"{source.label}: segs must hold label maps of one size")
        return Segmentations(boundaries)
    if isinstance(content, dict):
        content = as_plane(content["ucm2"], source.label)[2::2, 2::2]
    return as_plane(content, source.label)


def require_reachable(threshold: float, highest: float, label: str) -> None:
    """Refuse a threshold that was meant for another scale: above 1, and above the greatest strength of all images."""
    if threshold > max(highest, 1):
        scale = 255 if threshold <= 255 else 65535
        remedy = f"Strengths run from 0 to 1: for {threshold:g} of {scale}, pass --threshold {threshold / scale:.3g}."
        raise InputError(
            f"{label}: no strength reaches the threshold {threshold:g}, so nothing would be marked. "
            + (remedy if highest <= 1 and threshold <= scale else f"Choose one below {highest:.4g}.")
        )


def refuse_negative(lowest: float, highest: float, label: str) -> None:
    """Refuse strengths of which a part would be lost, because every threshold is above zero."""
    if lowest < -_RINGING * max(highest, 0):
        raise InputError(
            f"{label}: strengths run from {lowest:g} to {highest:g}, but no threshold reaches below 0. For logits, "
            "apply a sigmoid; for a signed response, take its absolute value; otherwise subtract the least."
        )


def bright_share(stored: Array) -> float | None:
    """The share of pixels in the upper half of the map's own range; None for a constant map."""
    low, high = float(stored.min()), float(stored.max())
    return None if low == high else np.count_nonzero(stored > low / 2 + high / 2) / stored.size


@dataclass(frozen=True)
class MapReader:
    """How to turn one argument's stored maps into strengths."""

    invert: bool = False
    #: Whether its integer files are binary, which they are only if all of them hold just 0 and 1.
    files_are_binary: bool = False
    #: Whether `segs` files are allowed.
    segmentations: bool = False
    decoded: DecodedMaps = field(default_factory=DecodedMaps, compare=False)

    def __call__(self, source: Source, notes: list[str]) -> Array | Segmentations:
        """Read one map, adding to `notes`."""
        return self.convert(self.stored(source, notes), source)

    def stored(self, source: Source, notes: list[str]) -> Array | Segmentations:
        """The map as it was saved. A file is decoded only once."""
        path = path_of(source.content)
        if path is None or path.suffix.lower() == ".npy":
            return read_stored_map(source, notes)
        if (kept := self.decoded.find(source.content)) is not None:
            notes.extend([LOSSY] * is_lossy(path))
            return kept
        stored = read_stored_map(source, notes)
        if not isinstance(stored, Segmentations):
            self.decoded.keep(source.content, stored)
        return stored

    def convert(self, stored: Array | Segmentations, source: Source) -> Array | Segmentations:
        """Scale a stored map, and invert it if asked."""
        if isinstance(stored, Segmentations):
            if not self.segmentations:
                raise InputError(f"{source.label}: holds segs, which only bench takes. Save one strength map.")
            return stored
        is_file = path_of(source.content) is not None
        binary = (self.files_are_binary or not is_file) and holds_only_0_and_1(stored)
        if self.invert:
            white = 1 if binary else full_scale(stored.dtype)
            if white is None or (stored.dtype.kind == "f" and stored.max() > 1):
                raise InputError(f"{source.label}: has no known white to invert from. Scale it to [0, 1].")
            stored = ~stored if stored.dtype == bool else white - stored
        return as_strength(stored, source.label, one_is_full=binary)
