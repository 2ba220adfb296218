import cv2
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import ndimage

from edgegauge.datasets.dataset import Dataset
from edgegauge.learned import windows
from edgegauge.learned.augmentation import Placement, points_of, targets
from edgegauge.learned.calibration import fit_calibration
from edgegauge.learned.crests import crests
from edgegauge.learned.head import _enlarged_at
from edgegauge.learned.perceptron import Perceptron, fit_layers
from edgegauge.learned.runtime import in_blended_tiles
from edgegauge.learned.stretch import Stretch
from edgegauge.statistical.tables import sigmoid
from tests.helpers import randoms


@given(randoms, st.sampled_from([1, 8]))
def test_blended_tiles_cover_each_pixel_once_and_keep_to_their_size(random, alignment):
    image, tile = random.random(random.integers(1, 150, 2), np.float32), random.integers(32, 80, 2)

    def run(part):
        assert (part.shape <= tile).all()
        return part

    assert in_blended_tiles(run, image, tuple(tile), 16, alignment) == pytest.approx(image, abs=1e-6)


def test_tiles_that_disagree_are_faded_into_each_other():
    answers = iter([0.0, 1.0])
    blended = in_blended_tiles(lambda part: np.full(part.shape, next(answers)), np.zeros((1, 400)), (320, 320), 192)
    assert (blended[0, 0], blended[0, -1]) == (0, 1)
    assert np.diff(blended).max() < 0.02


@given(randoms)
def test_the_stretch_takes_no_notice_of_gain_and_offset(random):
    image = random.random((40, 50, 3), np.float32)
    other = image * np.float32(random.uniform(0.01, 100)) + np.float32(random.uniform(-1, 1))
    assert Stretch.of(other)(other) == pytest.approx(Stretch.of(image)(image), abs=1e-4)


@pytest.mark.parametrize("degrees", range(0, 180, 15))
def test_a_ridge_is_thinned_to_its_middle(degrees):
    y, x = np.mgrid[-20:21, -20:21]
    across = x * np.cos(np.radians(degrees)) + y * np.sin(np.radians(degrees)) - 0.2
    kept = crests((0.9 * np.exp(-(across**2) / 4)).astype(np.float32))[4:-4, 4:-4] > 0
    assert abs(across[4:-4, 4:-4][kept]).max() < 0.8
    assert kept[abs(across[4:-4, 4:-4]) < 0.35].all()


def test_a_faint_line_reaches_a_bold_one_and_stays_faint():
    y, x = np.mgrid[:30, :31]
    bold, faint = 0.9 * np.exp(-((y - 10) ** 2) / 6), 0.3 * np.exp(-((x - 15) ** 2) / 4) * (y > 10)
    thin = crests(np.maximum(bold, faint).astype(np.float32))
    assert np.array_equal(thin > 0.5, y == 10)
    assert ndimage.label(thin > 0.25, np.ones((3, 3)))[1] == 1
    assert (thin[11:] > 0.25).sum(axis=1).tolist() == [1] * 19


@given(randoms)
def test_a_crop_keeps_its_truth_on_its_picture(random):
    truth = np.zeros((50, 70), bool)
    truth[random.integers(20, 30), random.integers(30, 40)] = True
    place = Placement.about(
        np.array([35, 25]), 48, random.uniform(0.7, 1.4), random.uniform(0, 360), random.random() < 0.5
    )
    brightest = np.unravel_index(place.picture(cv2.GaussianBlur(np.float32(truth), (0, 0), 2)).argmax(), (48, 48))
    assert abs(np.argwhere(place.lines(points_of(truth))) - brightest).max() <= 1


def test_targets_lie_between_anyone_and_the_share_of_annotators():
    assert targets(np.array([[[0, 2, 9]], [[9, 9, 9]]]), 2)[:, 0] == pytest.approx(
        np.array([[0.75, 0.75 * np.exp(-2), 0], [0.75, 0.375, 0]]), abs=1e-6
    )


@given(randoms)
def test_sampled_cues_are_those_of_the_enlarged_map(random):
    small = random.random((*random.integers(1, 9, 2), 3), np.float32)
    large = cv2.resize(small, None, fx=2, fy=2)
    assert _enlarged_at(small, *np.indices(large.shape[:2])) == pytest.approx(large, abs=1e-5)


def test_layers_learn_what_no_line_can_part():
    cues = np.random.default_rng(0).normal(50, 9, (4000, 2)).astype(np.float32)
    wanted = (cues[:, 0] > 50) ^ (cues[:, 1] > 50)
    fitted = Perceptron(fit_layers(cues, wanted[:, None].astype(np.float32), (16, 8), 600, 0))
    assert ((fitted(cues.T) > 0) == wanted).mean() > 0.95


def test_calibration_finds_the_line():
    log_odds = np.random.default_rng(0).normal(0, 2, 50_000)
    true_log_odds = np.where(log_odds < 0, 1.5, 2) * log_odds - 1
    found = fit_calibration([np.array([sigmoid(log_odds), sigmoid(true_log_odds)])])
    assert found == pytest.approx((1.5, 2, -1), 0.01)


@pytest.mark.parametrize("count", [3, 30, 90])
def test_what_is_kept_does_not_grow_with_the_data_set(count, monkeypatch):
    monkeypatch.setattr(windows, "_MOST_PIXELS", 20_000)
    monkeypatch.setattr(windows, "_LEAST_WINDOW_PX", 32)
    dataset = Dataset.of_images([np.eye(100)] * count, [np.eye(100, dtype=bool)] * count)
    assert 15_000 < sum(window.counted.size for window in windows.sample_windows(dataset, 0)) <= 20_000
