"""Reading a truth as one boolean map for each annotator, and masks of the pixels to ignore."""

from dataclasses import dataclass, replace
from typing import Literal, NamedTuple

import numpy as np

from edgegauge.core.arrays import Array, full_scale
from edgegauge.core.errors import InputError, require_choice, require_number
from edgegauge.io.drawings import (
    Drawing,
    cut_jpeg,
    is_filled,
    is_photograph,
    is_speckled,
    mostly_bits,
    read_drawings,
    region_boundaries,
    solid_pixels,
    two_levels,
)
from edgegauge.io.labels import FEW_CLASSES, PHOTOGRAPH, picked_pixels, regions_of, void_of
from edgegauge.io.shapes import Shapes, paint
from edgegauge.io.sources import Source

TruthKind = Literal["auto", "edges", "lines", "regions"]
BLACK_ON_WHITE = "the truth is drawn black on white, so the dark minority is taken as the edge."
JPEG_MASK = "the truth is a JPEG, so it is cut halfway between black and white."


class Marked(NamedTuple):
    """What one annotator marked, before any thinning."""

    edges: Array
    #: Whether the edges are outlines or strokes, which are always thinned.
    to_thin: bool
    ignored: Array | None = None


@dataclass(frozen=True)
class TruthReader:
    """How to turn truth files or arrays into edges."""

    #: "auto" refuses filled masks, "edges" insists, "lines" takes centre lines, and "regions" takes boundaries.
    kind: str = "auto"
    #: Cuts a soft truth: values from this share of `greatest` up are marked.
    threshold: float | None = None
    ignore_value: float | None = None
    labels: tuple[str, ...] = ()
    #: The greatest value in all the truths; None where they cannot all be seen, as in a training loop.
    greatest: float | None = None

    def __post_init__(self) -> None:
        require_choice("the truth kind", self.kind, ["auto", "edges", "lines", "regions"])
        if self.threshold is not None:
            require_number("the truth threshold", self.threshold, 0, 1, above=True)
            if self.labels:
                raise InputError(
                    "--label picks classes, and --truth-threshold cuts soft values. Give only one of them."
                )
        if self.ignore_value is not None:
            require_number("the value to ignore", self.ignore_value, -(2.0**63))

    def __call__(self, source: Source, notes: list[str]) -> list[Marked]:
        """Read one image's truth, adding to `notes`."""
        annotators = [self._marked(drawn, notes) for drawn in self._drawings(source)]
        if not annotators:
            raise InputError(f"{source.label}: has no annotators")
        if len(shapes := {marked.edges.shape for marked in annotators}) > 1:
            sizes = " and ".join(f"{width} x {height}" for height, width in sorted(shapes))
            raise InputError(f"{source.label}: its annotators' maps differ in size: {sizes}")
        return annotators

    def greatest_in(self, source: Source) -> float:
        """The greatest value of one image's truth, less any that is ignored."""
        drawings = (drawn for drawn in self._drawings(source) if isinstance(drawn, Drawing))
        return max((float(self._ink(drawing)[0].max()) for drawing in drawings), default=0.0)

    def _drawings(self, source: Source) -> list[Drawing | Shapes]:
        return read_drawings(source.content, source.label, "Segmentation" if self.kind == "regions" else "Boundaries")

    def _marked(self, drawn: Drawing | Shapes, notes: list[str]) -> Marked:
        if isinstance(drawn, Shapes):
            objects, lines, inside_ignored = paint(drawn, self.labels, notes)
            outlines = objects > 0 if self.kind == "lines" else region_boundaries(objects)
            return Marked(outlines | lines, True, inside_ignored if inside_ignored.any() else None)
        if drawn.lossy and self.threshold is None:
            notes.append(JPEG_MASK)
        if self.kind == "regions" or (self.kind == "auto" and self.threshold is None and _is_label_map(drawn)):
            return self._outlined(drawn)
        mask, ignored = self._drawn_pixels(drawn)
        counted = mask.size - (0 if ignored is None else np.count_nonzero(ignored))
        if np.count_nonzero(mask) > counted / 2 and solid_pixels(mask, 2):
            mask = ~mask if ignored is None else ~mask & ~ignored
            notes.append(BLACK_ON_WHITE)
        if self.kind == "auto" and is_filled(mask):
            raise InputError(
                f"{drawn.label}: the truth holds filled regions, not lines. Pass --truth-kind regions to take their "
                "boundaries, or --truth-kind lines to take the centre lines of wide strokes."
            )
        return Marked(np.ascontiguousarray(mask), self.kind == "lines", ignored)

    def _outlined(self, drawing: Drawing) -> Marked:
        if self.threshold is None:
            labels, ignored = regions_of(drawing, self.ignore_value, self.labels)
        else:
            mask, void = self._drawn_pixels(drawing)
            cut = mask.astype(np.uint8) if void is None else np.where(void, 2, mask)
            labels, ignored = regions_of(Drawing(drawing.label, cut), 2, ["1"])
        return Marked(region_boundaries(labels), True, ignored)

    def _ink(self, drawing: Drawing) -> tuple[Array, Array | None]:
        ink = drawing.ink()
        void = None if drawing.lossy else void_of(drawing, self.ignore_value, self.labels)
        return ink if void is None else np.where(void, ink.dtype.type(0), ink), void

    def _drawn_pixels(self, drawing: Drawing) -> tuple[Array, Array | None]:
        ink, void = self._ink(drawing)
        if self.threshold is not None:
            if drawing.pixels.ndim == 3 and is_photograph(drawing):
                raise InputError(f"{drawing.label}: {PHOTOGRAPH}")
            top = self.greatest if self.greatest is not None else _usual_top(float(ink.max()))
            # The slack keeps 0.4 of 255 at 102, whichever way the product is rounded.
            return (ink >= self.threshold * top * (1 - 1e-6)) & (ink > 0), void
        if self.labels:
            return picked_pixels(ink, self.labels, drawing.label), void
        if drawing.lossy:
            return cut_jpeg(drawing), void
        if drawing.opacity is not None:
            return ink > ink.max() / 2, void
        if (mask := two_levels(ink)) is None:
            mask = self._several_levels(drawing, ink)
        return mask, void

    def _several_levels(self, drawing: Drawing, ink: Array) -> Array:
        """Lines of several colours or classes are all edges. For anything else, say which option reads it rightly."""
        label, marked = drawing.label, ink != 0
        if is_photograph(replace(drawing, pixels=ink) if drawing.pixels.ndim == 2 else drawing):
            raise InputError(f"{label}: {PHOTOGRAPH}")
        background = np.median(ink[:: len(ink) // 64 | 1]) if marked.mean() > 0.5 else 0
        filled = is_filled(abs(ink.astype(float) - background) > float(np.ptp(ink)) / 2) or (
            not is_speckled(ink) and is_filled(ink != background, 5)
        )
        classes = drawing.palette or _holds_classes(drawing, ink[marked])
        if classes and (self.kind == "lines" or (not filled and (drawing.palette or drawing.pixels.ndim == 3))):
            return marked
        found = f"{label}: the truth has {len(np.unique(drawing.labels()))} levels, not just edge and background."
        if filled and not is_speckled(drawing.labels()):
            raise InputError(f"{found} They look like region labels: pass --truth-kind regions.")
        if filled:
            raise InputError(
                f"{found} It looks like a mask with soft rims: pass --truth-threshold 0.5, with --truth-kind regions "
                "for its outline or --truth-kind lines for its centre lines."
            )
        raise InputError(
            f"{found} For soft lines, pass --truth-threshold (such as 0.5)."
            + " If the levels are classes of line, pass --truth-kind lines." * classes
            + " If it is an average of annotators, give each one's map instead: cutting the average is not the "
            "published protocol, and scores far lower. For region labels, pass --truth-kind regions."
        )


def _is_label_map(drawing: Drawing) -> bool:
    """Whether a palette holds objects, and not lines drawn in colour."""
    if not drawing.palette:
        return False
    counts = np.bincount(drawing.pixels.ravel())
    marked = drawing.pixels != counts.argmax()
    return is_filled(marked) or (int(np.count_nonzero(counts)) > 2 and is_filled(marked, 4))


def _holds_classes(drawing: Drawing, values: Array) -> bool:
    """Whether marked values are small class numbers, a bit for each class, or strong colours; and not shades."""
    if drawing.pixels.ndim == 3:
        colours = drawing.pixels[drawing.ink() > 0]
        return bool(values.min() >= values.max() / 4) or mostly_bits(colours[colours > 0])
    whole = values.min() > 0 and (values == np.round(values)).all()
    numbered = len(np.unique(values)) > values.max() / 2 and not is_speckled(drawing.pixels)
    return bool(whole and (values.max() < FEW_CLASSES or numbered or mostly_bits(values)))


def _usual_top(greatest: float) -> float:
    """The top of the scale that one truth is likely to be on."""
    if 1 < greatest < 16:
        return greatest
    return next((top for top in (1, 255, 65535) if greatest <= top), greatest)


def read_mask(source: Source, notes: list[str]) -> Array:
    """The white pixels of a mask; or in a LabelMe or COCO file, the pixels inside any shape."""
    drawn, *others = read_drawings(source.content, source.label)
    if others:
        raise InputError(f"{source.label}: holds {len(others) + 1} masks for one image. Give one.")
    if isinstance(drawn, Shapes):
        objects, _, ignored = paint(drawn, (), notes)
        return (objects > 0) | ignored
    if drawn.lossy:
        return cut_jpeg(drawn)
    shade = drawn.pixels.max(axis=2) if drawn.pixels.ndim == 3 and drawn.opacity is None else drawn.ink()
    top = float(shade.max())
    soft_rims = top > (full_scale(shade.dtype) or np.inf) / 2 and not is_filled(
        (shade > top / 4) & (shade < top * 0.75), 5
    )
    if not soft_rims and two_levels(shade) is None:
        raise InputError(f"{source.label}: a mask is black and white, but this has {len(np.unique(shade))} levels.")
    return shade > top / 2
