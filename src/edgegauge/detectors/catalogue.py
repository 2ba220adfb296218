"""The table of classic detectors, with what each declares about itself."""

from functools import partial
from typing import Any

from edgegauge.detectors import classic, cross_sections, lines, opencv
from edgegauge.detectors.detector import Detector
from edgegauge.detectors.settings import parse_settings

_own = partial(Detector, trusted=True)


def _gradient(mask: str, absolute: bool = False) -> Detector:
    across = cross_sections.neighbour_difference if mask == "roberts" else cross_sections.central_difference
    return _own(mask + "-abs" * absolute, partial(classic.gradient, mask, absolute), cross_section=across)


def _dog(name: str, **sigma: Any) -> Detector:
    function = partial(classic.difference_of_gaussians, **sigma)
    return _own(name, function, unsuppressed=classic.slope, cross_section=cross_sections.difference_of_gaussians)


def _haralick(name: str, **size: Any) -> Detector:
    function = partial(classic.haralick, **size)
    return _own(name, function, unsuppressed=classic.slope_in_window, cross_section=cross_sections.facet)


_on_crests = partial(_own, unsuppressed=classic.slope, cross_section=cross_sections.central_difference)
_OF_THESIS = [
    *(_gradient(mask, absolute) for absolute in (False, True) for mask in ("sobel", "prewitt", "roberts")),
    *(_haralick(f"haralick-{size}", size=size) for size in (7, 11)),
    *(_dog(f"dog-{sigma}", sigma=sigma) for sigma in (1.4, 2.8)),
]
_OF_STEPS = [
    *_OF_THESIS,
    _gradient("scharr"),
    _own(
        "log",
        classic.laplacian_of_gaussian,
        unsuppressed=classic.slope,
        cross_section=cross_sections.laplacian_of_gaussian,
    ),
    _on_crests("canny", classic.canny, takes_floor=True),
    _on_crests("nitzberg", classic.nitzberg, unsuppressed=classic.nitzberg_strength),
]
_OF_LINES = [
    _own(f"ridge-{shade}", partial(lines.ridge_of, shade), unsuppressed=partial(lines.ridge_strength, polarity=shade))
    for shade in lines.POLARITIES
]
_FURTHER = [
    _dog("dog"),
    _haralick("haralick"),
    _own("ridge", lines.ridge, unsuppressed=lines.ridge_strength),
    _on_crests(
        "opencv-canny",
        opencv.opencv_canny,
        threshold=1.0,
        binary=True,
        own_search=opencv.SEARCH,
        code=opencv.opencv_lines,
    ),
]

#: The thesis's ten, which `study` runs by default.
THESIS_DETECTORS = tuple(entry.name for entry in _OF_THESIS)
#: The detectors of steps between regions.
CLASSIC = {entry.name: entry for entry in _OF_STEPS}
#: The detectors of thin lines.
RIDGES = {entry.name: entry for entry in _OF_LINES}
#: With further names, which `compare` leaves out by default.
FAMILIES = CLASSIC | RIDGES | {entry.name: entry for entry in _FURTHER}


def built_in(description: str) -> Detector:
    """A classic detector from its name, with any settings after a colon."""
    name, _, settings = description.partition(":")
    return FAMILIES[name].with_settings(parse_settings(settings))
