import pickle
from dataclasses import replace

import numpy as np
import pytest

import edgegauge as eg
from edgegauge import resolve
from edgegauge.core.arrays import as_image
from edgegauge.detectors.catalogue import FAMILIES
from edgegauge.detectors.detector import Detector
from edgegauge.detectors.space import Space
from tests.helpers import load, save

SCENE = eg.scene("circle", size=72, blur=1, snr=8)


@pytest.mark.parametrize("name", [*(name for name in FAMILIES if name != "opencv-canny"), "visible", "learned"])
def test_every_strength_can_be_closed(name):
    scene = eg.scene("circle", size=72, blur=1, snr=30)
    image = 255 - 200 * scene.truth.astype(np.uint8) if name.startswith("ridge") else scene.image
    closed = pickle.loads(pickle.dumps(eg.detector(f"{name}+closed")))
    result = eg.score(closed(255 - image if name == "ridge-bright" else image), scene.truth)
    assert (closed.name, result.continuity) == (f"{name}+closed", 1)
    assert result.eqs > 0.7


@pytest.mark.parametrize("name", ["auto", "opencv-canny"])
def test_a_binary_detector_is_neither_closed_nor_swept(name):
    detector = eg.detector(name)
    assert detector.without_threshold() is detector
    assert not Space(detector, {}, try_closed=True).sweeps_threshold
    with pytest.raises(eg.InputError, match="closing needs strengths"):
        detector.as_closed()


def test_open_and_closed_maps_share_one_run():
    runs = []

    def thick(image, *, gain):
        runs.append(gain)
        return gain * eg.detect(image, "sobel")

    def thin(strength, *, floor):
        return strength * (strength > floor)

    def whole(image, *, gain=1.0, floor=0.0):
        return thin(gain * eg.detect(image, "sobel"), floor=floor)

    first, image, shared = (
        Detector("net", whole, trusted=True, unsuppressed=thick, suppress=thin),
        as_image(SCENE.image),
        {},
    )
    for detector in (first, first.with_settings({"floor": 0.02}), first.with_settings({"gain": 2.0})):
        assert np.array_equal(detector.run(image, "", shared), whole(image, **detector.settings))
        detector.as_closed().run(image, "", shared)
    assert runs == [1, 2]


@pytest.mark.parametrize(
    ("name", "changes"),
    [
        ("sobel:sigma=1", {"threshold": 0.1 / 3, "nms": True}),
        ("canny:sigma=2+closed", {"threshold": 0.02}),
        ("opencv-canny:low=20,high=40", {}),
        ("auto", {}),
    ],
)
def test_its_detect_arguments_give_its_map(cli, tmp_path, name, changes):
    save(tmp_path / "a.png", SCENE.image)
    detector = replace(eg.detector(name), **changes)
    cli("detect", "a.png", *detector.detect_arguments(), "--out", "edges")
    assert detector(SCENE.image).any()
    assert np.array_equal(load(tmp_path / "edges/a.png") > 0, detector(SCENE.image) > 0)


def test_a_file_cannot_stand_for_a_detector_that_has_lost_the_files_nms(tmp_path):
    path = resolve.save_detector(
        replace(eg.detector("sobel:sigma=1"), threshold=0.1, nms=True), tmp_path / "a.json", {}
    )
    assert eg.detector(path).without_threshold().detect_arguments() == ["--detector", "sobel:sigma=1"]


def test_a_search_can_try_closing():
    space = Space(eg.detector("canny"), {}, try_closed=True)
    assert {space.at(point).closed for point in space.spread()} == {False, True}
    with pytest.raises(eg.InputError, match="searched by sigma, contrast"):
        Space(eg.detector("opencv-canny"), {"low": [1, 2]})


def hot(counts):
    counts[3, 3] = 65535
    return counts


@pytest.mark.parametrize(
    "as_counts",
    [
        lambda image: hot(image.astype(np.uint16) * 16),
        lambda image: image.astype(np.uint16) * 4 + 29_000,
        lambda image: image.astype(np.int16) * 8 - 1000,
        lambda image: (image.astype(np.int16) - 128) * 256,
        lambda image: image.astype(np.float32) * 37.5,
    ],
)
def test_opencv_canny_sees_raw_counts_as_it_sees_8_bits(as_counts):
    image = eg.scene("clutter", size=128, blur=1, snr=10, height=50).image
    expected = eg.detect(image, "opencv-canny")
    assert expected.mean() > 0.01
    assert (eg.detect(as_counts(image), "opencv-canny") != expected).sum() < 0.04 * expected.sum()


def test_negative_strengths_are_refused_with_the_remedy():
    with pytest.raises(eg.InputError, match="sigmoid"):
        eg.detect(SCENE.image, lambda image: eg.detect(image, "sobel") - 0.05)
    ringing = eg.detect(SCENE.image, lambda image: eg.detect(image, "canny") - 1e-4)
    assert (ringing.min(), ringing.max() > 0) == (0, True)


@pytest.mark.parametrize("scale", [1e-9, 1e-50, 1e50])
@pytest.mark.parametrize("changes", [{}, {"nms": True}, {"closed": True}])
def test_strengths_on_any_scale_are_used_whole(scale, changes):
    def scaled_by(factor):
        return replace(eg.detector(lambda image: factor * eg.detect(image, "sobel:sigma=1").astype(float)), **changes)

    assert scaled_by(scale)(SCENE.image) / scale == pytest.approx(scaled_by(1)(SCENE.image), abs=1e-6)
