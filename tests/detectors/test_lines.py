import cv2
import numpy as np
import pytest

import edgegauge as eg
from tests.helpers import smooth_noise
from tests.naive import filters as naive


def drawn(width, angle):
    """A dark line on grey under noise, and its centre line."""
    y, x = np.mgrid[-40:40, -40:40]
    distance = abs(x * np.cos(angle) + y * np.sin(angle) - 0.2)
    image = 0.6 - 0.3 * np.clip(width / 2 + 0.5 - distance, 0, 1) + np.random.default_rng(0).normal(0, 0.02, x.shape)
    return image, distance < 0.5 * max(abs(np.cos(angle)), abs(np.sin(angle)))


def test_the_strength_is_the_greatest_scaled_curvature():
    image = smooth_noise(np.random.default_rng(0), (40, 50), 2)
    ours = eg.detector("ridge:sigma=1,scales=3").unsuppressed_strength(image, "noise")
    assert ours == pytest.approx(naive.ridge_strength(image, [1, 2**0.5, 2]) * 0.5 / 0.48394, abs=2e-4)


@pytest.mark.parametrize("width", [2, 5, 9])
@pytest.mark.parametrize("angle", [0, 0.4, np.pi / 4, 1.9])
def test_a_line_gives_one_thin_centre_line_of_its_own_polarity(width, angle):
    image, centre = drawn(width, angle)
    for name, picture in (("ridge-dark", image), ("ridge-bright", 1 - image), ("ridge:polarity=bright", 1 - image)):
        marked = eg.detect(picture, name, threshold=0.08)[8:-8, 8:-8] > 0
        near = cv2.dilate(centre.view(np.uint8), np.ones((3, 3)))[8:-8, 8:-8] > 0
        assert near[marked].all()
        assert 0.95 <= marked.sum() / centre[8:-8, 8:-8].sum() <= 1.05 + (angle == np.pi / 4) + 0.4 * (angle > 0)
    assert not eg.detect(image, "ridge-bright", threshold=0.08)[centre].any()


def test_the_scale_is_fixed():
    image = np.ones((9, 101))
    image[:, 46:55] = 0
    assert eg.detect(image, "ridge:sigma=4.5,scales=1").max() == pytest.approx(0.5, abs=0.005)
    assert eg.detect(0.3 + image / 4, "ridge").max() == pytest.approx(eg.detect(image, "ridge").max() / 4, rel=1e-3)


@pytest.mark.parametrize("shape", [(1, 1), (1, 9), (30, 30), (5, 6, 3)])
def test_a_constant_image_has_no_lines(shape):
    assert (
        eg.detect(np.full(shape, 0.7), "ridge-dark").max() == eg.detect(np.full(shape, 0.7), "ridge-bright").max() == 0
    )


def test_tuning_finds_the_polarity():
    images, centres = zip(*(drawn(4, angle) for angle in (0.3, 1, 2)))
    assert eg.tune([1 - image for image in images], list(centres), "ridge:scales=1").settings["polarity"] == "bright"


@pytest.mark.parametrize(("name", "least"), [("membranes-test", 0.74), ("cracks-test", 0.65)])
def test_real_lines_are_found_as_well_as_by_satos_filter(data, name, least):
    maps = [eg.detect(path, "ridge") for path in sorted((data / "real" / name / "images").iterdir())]
    assert eg.bench(maps, sorted((data / "real" / name / "thin").iterdir())).ods > least
