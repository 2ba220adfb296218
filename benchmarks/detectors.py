import cv2
import numpy as np
from skimage import feature, filters

import edgegauge as eg
from benchmarks.measuring import bsds, data, examples, seconds, table
from edgegauge.ops.filters import luminance


def _unit(image):
    return image.astype(np.float32) / 255


def _opencv_gradient(image, taps):
    unit, difference, taps = _unit(image), np.float32([-1, 0, 1]), np.float32(taps) / (2 * sum(taps))
    return cv2.magnitude(cv2.sepFilter2D(unit, -1, difference, taps), cv2.sepFilter2D(unit, -1, taps, difference))


def _opencv_roberts(image):
    unit = _unit(image)
    return cv2.magnitude(
        *(
            cv2.filter2D(unit, -1, np.float32(mask) / 8**0.5, anchor=(0, 0))
            for mask in ([[1, 0], [0, -1]], [[0, 1], [-1, 0]])
        )
    )


def _crossings(response):
    """The slope where the response changes sign, which neither peer offers."""
    cross = cv2.getStructuringElement(cv2.MORPH_CROSS, (3, 3))
    marked = (cv2.erode(response, cross) < -abs(response)) & (response > 0) | (
        cv2.dilate(response, cross) > abs(response)
    ) & (response < 0)
    return marked * cv2.magnitude(cv2.Sobel(response, -1, 1, 0, ksize=1), cv2.Sobel(response, -1, 0, 1, ksize=1))


def _blur(image, sigma):
    return cv2.GaussianBlur(image, (0, 0), sigma)


def _opencv_canny_unrounded(image):
    """The nearest that OpenCV comes to our result: the smoothed image is not rounded to 8 bits."""
    smooth = _blur(_unit(image), 1.4)
    along_x, along_y = (cv2.Sobel(smooth, -1, *order, scale=4000).astype(np.int16) for order in ((1, 0), (0, 1)))
    return cv2.Canny(along_x, along_y, 840, 1680, L2gradient=True)


CASES = {
    "sobel": ({}, lambda image: _opencv_gradient(image, (1, 2, 1)), filters.sobel),
    "prewitt": ({}, lambda image: _opencv_gradient(image, (1, 1, 1)), filters.prewitt),
    "scharr": ({}, lambda image: _opencv_gradient(image, (3, 10, 3)), filters.scharr),
    "roberts": ({}, _opencv_roberts, filters.roberts),
    "dog-1.4": (
        {},
        lambda image: _crossings(_blur(unit := _unit(image), 1.4) - _blur(unit, 2.24)),
        lambda image: _crossings(filters.difference_of_gaussians(image, 1.4)),
    ),
    "log": (
        {},
        lambda image: _crossings(cv2.Laplacian(_blur(_unit(image), 2), -1)),
        lambda image: _crossings(filters.laplace(filters.gaussian(image, 2))),
    ),
    "canny": ({"threshold": 0.1}, _opencv_canny_unrounded, lambda image: feature.canny(image, 1.4)),
    "opencv-canny": (
        {},
        lambda image: cv2.Canny(_blur(image, 1.4), 50, 100, L2gradient=True),
        lambda image: feature.canny(image, 1.4),
    ),
}


def _opencv_nitzberg(image):
    """The eigenvalues alone, in a box rather than a Gaussian window, and not thinned."""
    return cv2.cornerEigenValsAndVecs(_blur(_unit(image), 1), 3, 3)


def _sato(image, sigmas=(2, 2**1.5, 4)):
    return filters.sato(image, sigmas)


CASES |= {
    "nitzberg": (
        {},
        _opencv_nitzberg,
        lambda image: feature.structure_tensor_eigenvalues(feature.structure_tensor(image)),
    ),
    "ridge": ({}, None, _sato),
}


def _row(name, images):
    options, opencv, skimage = CASES[name]
    cells = [name]
    for image in images:
        repeats = 60 if image.size < 1e6 else 5
        ours = seconds(lambda image=image: eg.detect(image, name, **options), repeats)
        cells += [
            1000 * ours,
            opencv and ours / seconds(lambda image=image: opencv(image), repeats),
            seconds(lambda image=image: skimage(image), 3 if image.size < 1e6 else 1) / ours,
        ]
    return cells


def speed():
    """eg.detect on an 8-bit grey photograph, of 481 x 321 and then of 2000 x 1500"""
    small = (cv2.cvtColor(examples(*bsds("val"))[2].image, cv2.COLOR_RGB2GRAY) * 255).astype(np.uint8)
    images = small, np.tile(small, (5, 7))[:1500, :2000].copy()
    table(
        ["Detector", *["ms", "Time over OpenCV's", "Times faster than scikit-image"] * 2],
        (_row(name, images) for name in CASES),
    )


def lines():
    """ODS against thin truth; Sato's filter is scikit-image's, at the same scales and thinned"""
    rows = []
    for name in ("membranes-test", "cracks-test"):
        found = examples(data(f"real/{name}/images"), data(f"real/{name}/thin"))
        detectors = ("ridge", lambda image: _sato(luminance(image)), "canny")
        maps = ([eg.detect(one.image, detector, nms=callable(detector)) for one in found] for detector in detectors)
        truths = [one.truths for one in found]
        rows.append([name, *(eg.bench(strengths, truths, thresholds="quantiles").ods for strengths in maps)])
    table(["Set", "ridge", "Sato", "canny"], rows)


PARTS = (speed, lines)
