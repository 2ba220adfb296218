import numpy as np
import pytest
from scipy import ndimage

import edgegauge as eg
from edgegauge.ops.thinning import has_solid_block
from edgegauge.scenes.imaging import NOISE_TYPES
from edgegauge.scenes.shapes import SHAPES


def test_the_step_is_the_thesis_profile_blurred():
    made = eg.scene("step", blur=3)
    profile = ndimage.gaussian_filter1d(np.array([100.0] * 32 + [120] + [140] * 31), 3)
    assert abs(made.image - profile).max() <= 0.51
    assert np.array_equal(np.argwhere(made.truth), [(row, 32) for row in range(64)])


@pytest.mark.parametrize("noise", NOISE_TYPES)
def test_noise_has_its_deviation_and_correlation(noise):
    grain = eg.scene("step", size=400, snr=4, noise=noise).image - eg.scene("step", size=400).image.astype(float)
    assert grain.std() == pytest.approx(10, rel=0.03)
    for values, sigma in zip((grain, grain.T), NOISE_TYPES[noise]):
        expected = np.exp(-1 / (4 * sigma**2)) if sigma else 0
        assert np.mean(values[:, 1:] * values[:, :-1]) / grain.var() == pytest.approx(expected, abs=0.03)


@pytest.mark.parametrize("shape", SHAPES)
def test_truth_is_thin_and_lies_on_every_edge(shape):
    made = eg.scene(shape, size=(90, 120), seed=5)
    changing = np.hypot(*np.gradient(made.image.astype(float))) > 8
    assert not has_solid_block(made.truth)
    assert ndimage.distance_transform_edt(~made.truth)[2:-2, 2:-2][changing[2:-2, 2:-2]].max() < 2.5
    assert changing[made.truth].mean() > 0.98


def test_a_circle_is_closed():
    assert ndimage.label(~eg.scene("circle", seed=1).truth)[1] == 2


def test_the_seed_fixes_the_scene():
    first, again, other = (eg.scene("clutter", snr=5, seed=seed).image for seed in (1, 1, 2))
    assert np.array_equal(first, again)
    assert not np.array_equal(first, other)
