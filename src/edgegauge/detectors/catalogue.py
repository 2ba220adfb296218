"""The table of classic detectors, with what each declares about itself."""

from collections.abc import Callable
from functools import partial

from edgegauge.core.arrays import Array
from edgegauge.detectors import classic, lines, opencv
from edgegauge.detectors.detector import Detector
from edgegauge.detectors.settings import parse_settings

_own = partial(Detector, trusted=True)
_MASKS = ("sobel", "prewitt", "roberts")


def _on_slopes(name: str, function: Callable[..., Array]) -> Detector:
    """A detector that marks one line of pixels along the slope at its own `sigma`."""
    return _own(name, function, unsuppressed=classic.slope)


def _haralick(name: str, **size: int) -> Detector:
    return _own(name, partial(classic.haralick, **size), unsuppressed=classic.slope_in_window)


_OF_THESIS = [
    *(_own(mask, partial(classic.gradient, mask, False)) for mask in _MASKS),
    *(_own(f"{mask}-abs", partial(classic.gradient, mask, True)) for mask in _MASKS),
    *(_haralick(f"haralick-{size}", size=size) for size in (7, 11)),
    *(_on_slopes(f"dog-{sigma}", partial(classic.difference_of_gaussians, sigma=sigma)) for sigma in (1.4, 2.8)),
]
_OF_STEPS = [
    *_OF_THESIS,
    _own("scharr", partial(classic.gradient, "scharr", False)),
    _on_slopes("log", classic.laplacian_of_gaussian),
    _own("canny", classic.canny, unsuppressed=classic.slope, takes_floor=True),
    _own("nitzberg", classic.nitzberg, unsuppressed=classic.nitzberg_strength),
]
_OF_LINES = [
    _own(f"ridge-{shade}", partial(lines.ridge_of, shade), unsuppressed=partial(lines.ridge_strength, polarity=shade))
    for shade in lines.POLARITIES
]
_FURTHER = [
    _on_slopes("dog", classic.difference_of_gaussians),
    _haralick("haralick"),
    _own("ridge", lines.ridge, unsuppressed=lines.ridge_strength),
    _own(
        "opencv-canny",
        opencv.opencv_canny,
        threshold=1.0,
        binary=True,
        unsuppressed=classic.slope,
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
