"""The two shipped networks."""

import pickle
from functools import partial

import cv2
import numpy as np
import pytest
from scipy import ndimage

import edgegauge as eg
from edgegauge.core.arrays import as_image
from edgegauge.datasets.dataset import Dataset
from edgegauge.learned.calibration import outcomes
from edgegauge.learned.model import SHIPPED, shipped_model
from edgegauge.ops.thinning import has_solid_block
from edgegauge.scenes.imaging import NOISE_TYPES, unit_noise

each_network = pytest.mark.parametrize("name", ["visible", "learned"])
CLUTTER = eg.scene("clutter", size=128, blur=1, snr=12)


def marked(image, name="visible"):
    return eg.detect(image, name, threshold="auto")


def f_of(edges, truth):
    return eg.bench(edges, truth, tolerance_px=2).ods


@each_network
def test_it_is_small_thin_and_right(name):
    assert (SHIPPED / f"{name}.npz").stat().st_size < 5_000_000
    assert not has_solid_block(marked(eg.scene("circle", blur=1, snr=20).image, name) > 0)
    assert f_of(marked(CLUTTER.image, name), CLUTTER.truth) > 0.9


@each_network
@pytest.mark.parametrize("shape", [(1, 1), (1, 40), (40, 1), (3, 3, 3), (51, 67)])
def test_tiny_and_constant_images(name, shape):
    assert not marked(np.full(shape, 0.6), name).any()
    assert eg.detect(np.random.default_rng(0).random(shape), name).shape == shape[:2]


def with_hot_pixel(counts):
    counts[40, 50] = 65535
    return counts


RAW_FORMS = {
    "12 bits in 16, with a hot pixel": lambda image: with_hot_pixel(image.astype(np.uint16) * 16),
    "an offset": lambda image: image.astype(np.uint16) * 4 + 29_000,
    "signed": lambda image: image.astype(np.int16) * 8 - 1024,
    "floats in the thousands": lambda image: image * 37.5 + 1000,
}


@each_network
@pytest.mark.parametrize("form", RAW_FORMS)
def test_raw_counts_give_the_8_bit_result(name, form):
    assert f_of(marked(RAW_FORMS[form](CLUTTER.image), name), marked(CLUTTER.image, name) > 0) > 0.98


@pytest.mark.parametrize("noise", NOISE_TYPES)
def test_visible_leaves_pure_noise_alone(noise):
    frame = 100 + 10 * unit_noise((256, 256), NOISE_TYPES[noise], np.random.default_rng(noise))
    assert marked(frame.astype(np.uint8)).mean() < 0.001


@each_network
def test_a_dark_frame_is_not_stretched_into_edges(name):
    assert marked(np.random.default_rng(0).normal(6, 2, (200, 200)).clip(0).astype(np.uint8), name).mean() < 0.001


@pytest.mark.parametrize("deviation", [0, 2])
@pytest.mark.parametrize("tone", [20, 220])
def test_a_small_part_on_a_large_plain_background(deviation, tone):
    image = cv2.circle(np.full((700, 900), 120.0), (400, 300), 9, tone, -1)
    image += np.random.default_rng(0).normal(0, deviation, image.shape)
    y, x = np.nonzero(marked(image.round().astype(np.uint8)))
    assert len(y) > 45
    assert abs(np.hypot(y - 300, x - 400) - 9).max() < 1.5


def test_visible_marks_a_line_once_and_passes_over_texture_and_shading():
    made = eg.scene("circle", size=160, blur=0.7, snr=15, texture=0.08, shading=0.2, lines=3, shot_noise=0.5, seed=2)
    assert f_of(marked(made.image), made.truth) > 0.9


@pytest.mark.parametrize(("name", "most"), [("visible", 0.01), ("learned", 0.05)])
def test_tiles_leave_no_seams(name, most):
    image, network = as_image(eg.scene("clutter", size=(200, 901), blur=1, snr=6).image), shipped_model(name).parameters
    whole, tiled = network.probability(image), network.probability(image, tile_px=512)
    assert not np.array_equal(whole, tiled), "the picture must be large enough to be tiled"
    assert abs(whole - tiled).max() < most


def test_hysteresis_only_adds_pixels_that_touch_sure_ones():
    image = eg.scene("clutter", size=128, blur=1, snr=1.5).image
    sure, joined = (eg.detect(image, f"visible:ratio={ratio}", threshold=0.7) > 0 for ratio in (1, 0.3))
    assert joined.sum() > sure.sum()
    assert np.array_equal(joined, ndimage.binary_propagation(sure, np.ones((3, 3)), joined))


def test_a_detector_pickles():
    assert np.array_equal(pickle.loads(pickle.dumps(eg.detector("visible")))(CLUTTER.image), eg.detect(CLUTTER.image))


def assert_calibrated(name, dataset, within):
    values, shares = np.hstack(list(dataset.map(partial(outcomes, eg.detector(name)), "")))
    for low in (0, 0.2, 0.4, 0.6, 0.8):
        band = (values >= low) & (values < low + 0.2)
        assert shares[band].mean() == pytest.approx(values[band].mean(), abs=within)


def test_visible_is_calibrated_on_new_scenes():
    scenes = [eg.scene("varied", size=128, seed=seed) for seed in range(1000, 1040)]
    assert_calibrated(
        "visible", Dataset.of_images([made.image for made in scenes], [made.truth for made in scenes]), 0.1
    )


def test_learned_on_bsds500(data):
    images, truth = data / "bsds500/images/val", data / "bsds500/groundTruth/val"
    assert eg.bench({path.stem: eg.detect(path, "learned") for path in images.iterdir()}, truth).ods >= 0.775
    assert_calibrated("learned", Dataset.of_images(images, truth).part(range(0, 100, 3)), 0.06)


def test_learned_passes_over_a_frame_and_follows_an_edge_to_the_border():
    image = np.full((96, 128), 70, np.uint8)
    image[48:], image[:2] = 190, 0
    rows, columns = np.nonzero(marked(image, "learned"))
    assert (set(rows) <= {47, 48}, set(columns)) == (True, set(range(128)))
