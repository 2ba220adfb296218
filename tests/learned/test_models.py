from concurrent.futures import ThreadPoolExecutor
from functools import partial

import cv2
import numpy as np
import pytest

import edgegauge as eg
from edgegauge.core.arrays import as_image
from edgegauge.datasets.dataset import Dataset
from edgegauge.learned.boosted import stages as boosted
from edgegauge.learned.boosted.augmentation import chances_and_targets
from edgegauge.learned.model import SHIPPED
from edgegauge.ops.thinning import has_solid_block
from edgegauge.ops.tiles import in_tiles
from tests.helpers import load, save


def noisy_scenes(seeds):
    scenes = [eg.scene("clutter", size=128, blur=1, snr=1.5, noise=3, seed=seed) for seed in seeds]
    return [made.image for made in scenes], [made.truth for made in scenes]


def test_five_images_of_another_kind_beat_canny_and_the_shipped_model(tmp_path):
    model = eg.learn(*noisy_scenes(range(5)), out=tmp_path / "mine.npz")
    assert model.held_out["ods"] > model.held_out["canny_ods"]
    images, truths = noisy_scenes(range(10, 16))
    canny = eg.tune(*noisy_scenes(range(5)), "canny", objective="ods").name
    ranking = eg.compare(images, truths, [canny, "learned", tmp_path / "mine.npz"], rank_by="ods", overlays=False)
    assert ranking.best.name == "mine.npz"
    assert np.array_equal(eg.detect(images[0], tmp_path / "mine.npz"), model(images[0]))
    assert np.array_equal(
        eg.detect(images[0], model, threshold="auto"), model(images[0]) >= np.float32(model.threshold)
    )


def test_training_is_repeatable_on_any_number_of_threads():
    def trained(threads):
        with ThreadPoolExecutor(threads) as executor:
            return eg.learn(*noisy_scenes(range(2)), effort=0.02, executor=executor)

    assert all(
        np.array_equal(first.network.layers[0], second.network.layers[0])
        for first, second in zip(trained(1).stages, trained(3).stages)
    )


def test_the_histogram_model(cli, tmp_path):
    for number, (image, truth) in enumerate(zip(*noisy_scenes(range(5)))):
        save(tmp_path / f"images/{number}.png", image)
        save(tmp_path / f"truth/{number}.png", truth)
    assert "gradient" in cli("learn", "images", "truth", "--model", "histogram", "--out", "paper").out
    ranked = cli(
        "compare", "images", "truth", "--detector", "paper", "--detector", "sobel", "--rank-by", "ods", "--json"
    ).json
    assert ranked["detectors"][0]["name"] == "paper"
    cli("tune", "images", "truth", "--detector", "paper", "--out", "tuned/paper.json")
    cli("detect", "images", "--detector", "tuned/paper.json", "--out", "edges")
    assert set(np.unique(load(tmp_path / "edges/0.png"))) == {0, 255}
    assert "at least two images" in cli("learn", "images/0.png", "truth", "--out", "other", status=2).err


def test_the_shipped_model_is_small_thin_and_the_default():
    made = eg.scene("clutter", size=128, blur=0.7, snr=20)
    strength = eg.detect(made.image)
    assert SHIPPED.stat().st_size < 2_000_000
    assert np.array_equal(strength, eg.detect(made.image, "learned"))
    assert not has_solid_block(eg.detect(eg.scene("circle", blur=1).image) > 0)
    assert eg.bench(strength, made.truth, tolerance_px=2).ods > 0.9


@pytest.mark.parametrize("shape", [(1, 1), (1, 40), (40, 1), (3, 3, 3), (50, 60)])
def test_tiny_and_constant_images(shape):
    assert not eg.detect(np.full(shape, 0.6), "learned").any()
    assert eg.detect(np.random.default_rng(0).random(shape), "learned").shape == shape[:2]


@pytest.mark.parametrize("bits", [10, 12])
def test_camera_data_in_a_16_bit_file(bits):
    image = eg.scene("clutter", size=128, blur=1, snr=10).image
    ours, expected = (
        eg.detect(form, "learned", threshold="auto") for form in (image.astype(np.uint16) << (bits - 8), image)
    )
    assert (ours != expected).sum() < 0.03 * expected.sum()


def test_a_dark_8_bit_frame_is_not_brightened_into_edges():
    frame = np.random.default_rng(0).normal(6, 2, (200, 200)).clip(0).astype(np.uint8)
    assert not eg.detect(frame, "learned", threshold="auto").any()


def test_tiles_leave_no_seams():
    image = as_image(cv2.resize(eg.scene("clutter", size=(500, 700), snr=4).image, None, fx=2, fy=2))
    detect = partial(boosted.probabilities, stages=eg.load_model().stages)
    whole, tiled = detect(image), in_tiles(detect, image, boosted.REACH_PX, tile_px=512, alignment=64)
    assert not np.array_equal(whole, tiled), "the picture must be large enough to be tiled"
    assert np.array_equal(whole > 0, tiled > 0)
    assert abs(whole - tiled)[whole > 0].mean() < 1e-3


def test_the_shipped_model_on_bsds500(data):
    folder = data / "bsds500"
    maps = {path.stem: eg.detect(path, "learned") for path in sorted((folder / "images/val").iterdir())}
    assert eg.bench(maps, folder / "groundTruth/val").ods >= 0.735


def test_the_shipped_models_probabilities_are_calibrated(data):
    dataset = Dataset.of_images(data / "bsds500/images/val", data / "bsds500/groundTruth/val")
    found = dataset.map(lambda example: chances_and_targets(eg.load_model(), example.image, example.truths, 0), "")
    chances, targets = np.hstack(list(found))
    for low in (0, 0.1, 0.3, 0.5, 0.7):
        band = (chances >= low) & (chances < low + 0.2)
        assert targets[band].mean() == pytest.approx(chances[band].mean(), abs=0.05)
