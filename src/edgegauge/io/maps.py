"""Reading images and edge maps, and judging what only a whole folder of maps can tell."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from edgegauge.core.arrays import Array, as_image, as_plane, as_strength, full_scale, holds_only_0_and_1
from edgegauge.core.errors import InputError
from edgegauge.io.decode import is_jpeg, read_file
from edgegauge.io.sources import Source, is_path
from edgegauge.io.truths import region_boundaries

LOSSY = "JPEG is lossy, and its ripples count as edges. Save edge maps as PNG."


@dataclass(frozen=True)
class Segmentations:
    """The boundaries of several label maps, which stand for the thresholds 1 to N."""

    boundaries: list[Array]

    @property
    def shape(self) -> tuple[int, ...]:
        """The size of each."""
        return self.boundaries[0].shape


def read_image(source: Source, notes: list[str]) -> Array:
    """A photograph, from a file or an array."""
    content = read_file(Path(source.content)) if is_path(source.content) else source.content
    return as_image(content, source.label)


def read_stored_map(source: Source, notes: list[str]) -> Array | Segmentations:
    """An edge map in the type and polarity that it was saved in."""
    content: Any = source.content
    if is_path(content):
        if is_jpeg(Path(content)):
            notes.append(LOSSY)
        content = read_file(Path(content), ("ucm2", "segs"))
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

    def __call__(self, source: Source, notes: list[str]) -> Array | Segmentations:
        """Read one map, adding to `notes`."""
        return self.convert(read_stored_map(source, notes), source)

    def convert(self, stored: Array | Segmentations, source: Source) -> Array | Segmentations:
        """Scale a stored map, and invert it if asked."""
        if isinstance(stored, Segmentations):
            if not self.segmentations:
                raise InputError(f"{source.label}: holds segs, which only bench takes. Save one strength map.")
            return stored
        is_file = is_path(source.content)
        binary = (self.files_are_binary or not is_file) and holds_only_0_and_1(stored)
        if self.invert:
            white = 1 if binary else full_scale(stored.dtype)
            if white is None or (stored.dtype.kind == "f" and stored.max() > 1):
                raise InputError(f"{source.label}: has no known white to invert from. Scale it to [0, 1].")
            stored = ~stored if stored.dtype == bool else white - stored
        return as_strength(stored, source.label, one_is_full=binary)
