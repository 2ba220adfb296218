import numpy as np
import pytest
from scipy import ndimage

import edgegauge as eg
from edgegauge.detectors.catalogue import CLASSIC
from tests.helpers import smooth_noise
from tests.naive import filters as naive

IMAGE = smooth_noise(np.random.default_rng(0), (24, 40), 1)


@pytest.mark.parametrize("name", ["sobel", "prewitt"])
def test_gradients_equal_scipy(name):
    first, second = (
        getattr(ndimage, name)(IMAGE, axis, mode="mirror") / {"sobel": 8, "prewitt": 6}[name] for axis in (0, 1)
    )
    assert eg.detect(IMAGE, name) == pytest.approx(np.hypot(first, second), abs=1e-6)
    assert eg.detect(IMAGE, f"{name}-abs") == pytest.approx(abs(first) + abs(second), abs=1e-6)


def test_roberts_is_anchored_top_left():
    expected = np.hypot(IMAGE[:-1, :-1] - IMAGE[1:, 1:], IMAGE[:-1, 1:] - IMAGE[1:, :-1]) / 8**0.5
    assert eg.detect(IMAGE, "roberts")[:-1, :-1] == pytest.approx(expected, abs=1e-6)


@pytest.mark.parametrize("size", [7, 11])
def test_haralick_equals_a_least_squares_fit(size):
    # At the border the mirrored window has no gradient across it, and so no defined direction.
    ours, expected = eg.detect(IMAGE, f"haralick-{size}")[1:-1, 1:-1], naive.haralick(IMAGE, size)[1:-1, 1:-1]
    assert ours / ours.max() == pytest.approx(expected / expected.max(), abs=1e-4)


def test_nitzberg_is_the_root_of_the_outer_products_greater_eigenvalue():
    ours, expected = eg.detector("nitzberg:sigma=1.5").unsuppressed_strength(IMAGE, ""), naive.root_of_n1(IMAGE, 1.5)
    assert ours / ours.max() == pytest.approx(expected / expected.max(), abs=1e-4)
    scene = eg.scene("circle", size=80, blur=1, snr=10)
    assert eg.score(eg.detect(scene.image, "nitzberg"), scene.truth).eqs > 0.85


def test_dog_marks_its_zero_crossings():
    narrow, wide = (ndimage.gaussian_filter(IMAGE.astype(float), sigma, mode="mirror") for sigma in (1.4, 2.24))
    assert np.array_equal(eg.detect(IMAGE, "dog-1.4") > 0, naive.zero_crossings(narrow - wide))


@pytest.mark.parametrize("name", CLASSIC)
def test_scale_is_fixed_and_depth_and_grey_colour_do_not_matter(name):
    step = np.repeat([[0.0, 1.0]] * 9, 40, axis=1)
    assert eg.detect(step, name).max() == pytest.approx(0.5, abs=1e-4)
    assert eg.detect(step / 4, name).max() == pytest.approx(0.125, abs=1e-4)
    photo = (IMAGE * 255).astype(np.uint8)
    for form in (photo.astype(np.uint16) * 257, photo / 255, np.dstack([photo] * 3), np.asfortranarray(photo)):
        assert np.array_equal(eg.detect(form, name), eg.detect(photo, name))


@pytest.mark.parametrize("name", CLASSIC)
@pytest.mark.parametrize("shape", [(1, 1), (1, 9), (9, 1), (30, 30), (5, 6, 3)])
def test_a_constant_image_has_no_edges(name, shape):
    strength = eg.detect(np.full(shape, 0.7), name)
    assert (strength.shape, strength.dtype, strength.max()) == (shape[:2], np.float32, 0)


def test_colour_finds_an_edge_that_grey_misses():
    image = np.repeat([[[0.587, 0, 0], [0, 0.299, 0]]] * 9, 20, axis=1)
    assert eg.detect(image, "sobel").max() < 1e-4
    assert min(eg.detect(image, name).max() for name in ("canny", "sobel:colour=true", "log:colour=true")) > 0.25


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("cany", "Did you mean canny"),
        ("canny:sigmaa=2", "no setting 'sigmaa'"),
        ("canny:sigma", "Write each once"),
        ("canny:sigma=-1", "at least 0"),
        ("canny:colour=2", "true or false"),
        ("haralick-7:size=8", "modulo 2"),
        ("no_such_module:f", "cannot be imported"),
    ],
)
def test_a_mistyped_detector_is_explained(text, message):
    with pytest.raises(eg.InputError, match=message):
        eg.detector(text)


@pytest.mark.parametrize("name", ["canny", "canny:sigma=0.8,track=3"])
def test_a_threshold_given_to_canny_cuts_its_strength_map(name):
    image = eg.scene("clutter", size=128, snr=2).image
    for threshold in (0.03, 0.06, 0.1):
        assert np.array_equal(
            eg.detect(image, name, threshold=threshold), eg.detect(image, name) >= np.float32(threshold)
        )


@pytest.mark.parametrize(
    "name", ["sobel:sigma=2", "dog-2.8", "log", "haralick-11", "canny:ratio=1", "nitzberg", "ridge:ratio=1"]
)
def test_a_large_image_has_no_seams(name):
    image = eg.scene("clutter", size=(300, 1500), snr=4).image
    whole, part = eg.detect(image, name)[:, 400:1100], eg.detect(image[:, 350:1150], name)[:, 50:-50]
    assert (abs(whole - part) > 1e-5).mean() < 1e-4  # a tie may round either way
