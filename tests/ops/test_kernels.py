import numpy as np
import pytest
from hypothesis import given
from skimage import morphology

from edgegauge.ops.hysteresis import hysteresis_strength
from edgegauge.ops.levels import nonzero_pixels, padded_levels
from edgegauge.ops.planes import Packing
from edgegauge.ops.quantiles import StrengthSample
from edgegauge.ops.ridges import ridges, strongest_gradient, zero_crossings
from edgegauge.ops.suppression import RECIPES
from edgegauge.ops.thinning import thin
from tests.helpers import randoms, smooth_noise
from tests.naive import filters as naive
from tests.naive.boundary import suppress


@given(randoms)
def test_thinning_equals_scikit_image(random):
    shape = random.integers(1, 70), random.choice([1, 7, 63, 64, 65, 128, 300, 5000])
    mask = smooth_noise(random, shape, random.uniform(0, 5)) >= random.uniform(0, 0.7)
    assert np.array_equal(thin(mask), morphology.thin(mask))


@given(randoms)
def test_levels_count_the_thresholds_reached(random):
    dtype = random.choice([np.float32, np.float64])
    strength = (random.normal(size=(9, 70)) * 10.0 ** random.integers(-20, 20, (9, 70)) ** random.integers(2)).astype(
        dtype
    )
    thresholds = np.unique(random.choice(abs(strength).ravel(), random.integers(1, 300)))
    levels = padded_levels(strength, thresholds)
    assert np.array_equal(levels, np.pad(np.searchsorted(thresholds, strength, side="right"), 1))
    assert np.array_equal(nonzero_pixels(levels), np.flatnonzero(levels))
    packing = Packing(*strength.shape, reach=3)
    planes, plane_of = packing.pack_levels(levels, len(thresholds))
    for threshold, plane in zip(thresholds, planes[plane_of]):
        assert np.array_equal(packing.unpack(plane), strength >= threshold)


@given(randoms)
def test_one_strength_map_holds_hysteresis_at_every_threshold(random):
    shape = random.integers(1, 25, 2)
    crest = (random.integers(1, 40, shape) * (random.random(shape) < 0.5)).astype(np.float32)
    ratio = random.choice([0.25, 0.5, 1])
    strength = hysteresis_strength(crest, ratio)
    for high in range(1, 42):
        assert np.array_equal(strength >= high, naive.hysteresis(crest, ratio * high, high))


@given(randoms)
def test_ridges_of_the_strongest_channel(random):
    along_x, along_y = random.normal(size=(2, 12, 40, 3)).astype(np.float32)
    magnitude, normal_x, normal_y = strongest_gradient(along_x, along_y)
    assert magnitude == pytest.approx(np.hypot(along_x, along_y).max(axis=2))
    assert magnitude == pytest.approx(strongest_gradient(normal_x, normal_y)[0])
    lead = naive.ridges(magnitude, normal_x, normal_y)
    clear = abs(lead) > 1e-5
    assert np.array_equal(ridges(magnitude, normal_x, normal_y)[clear], (magnitude * (lead > 0))[clear])


@given(randoms)
def test_zero_crossings(random):
    response = random.normal(size=(9, 30)).astype(np.float32)
    slope = np.hypot(*np.gradient(np.pad(response, 1, "edge")))[1:-1, 1:-1]
    assert zero_crossings(response, 3, 0) == pytest.approx(3 * slope * naive.zero_crossings(response), abs=1e-5)


@pytest.mark.parametrize(
    ("name", "parts"),
    {
        "hed": (True, 1, 1.01),
        "rcf": (False, 2, 1.01),
        "rcf-nyud": (False, 4, 1.01),
        "edter-nyud": (True, 2, 1.01),
        "dexined": (False, 1, 1.03),
        "teed": (False, 1, 1.04),
    }.items(),
)
def test_suppression_follows_the_recipe(name, parts):
    strength = smooth_noise(np.random.default_rng(0), (60, 90), 2)
    differing = abs(RECIPES[name](strength) - suppress(strength, *parts)) > 1e-6
    assert differing.mean() < 0.002  # single against double precision, at the rounding to 8 bits


def test_plain_suppression_ignores_scale():
    strength = smooth_noise(np.random.default_rng(0), (60, 90), 2)
    assert np.array_equal(RECIPES["plain"](strength / 4096) * 4096, RECIPES["plain"](strength))


def test_pooled_samples_give_the_quantiles_of_all_the_maps():
    random = np.random.default_rng(0)
    maps = [random.exponential(scale, (50, 60)).astype(np.float32) for scale in np.linspace(1, 9, 40)]
    thresholds = sum(map(StrengthSample.of, maps), StrengthSample.empty()).thresholds(50)
    below = [(np.array(maps) < threshold).mean() for threshold in thresholds]
    assert below == pytest.approx(1 - np.linspace(1, 0, 50) ** 2, abs=0.006)
