import cv2
import numpy as np
import pytest
from scipy import ndimage

from edgegauge.core.errors import InputError
from edgegauge.geometry import merging
from edgegauge.geometry.closing import closed_contours
from edgegauge.geometry.merging import merge_by_mean
from edgegauge.geometry.watershed import watershed
from tests.naive import geometry as naive


def relief_of(seed, sigma=0.0):
    random = np.random.default_rng(seed)
    return ndimage.gaussian_filter(random.random(random.integers(1, 22, 2)), sigma).astype(np.float32)


@pytest.mark.parametrize("seed", range(12))
def test_basins_and_merges_match_the_naive_ones(seed):
    relief = relief_of(seed, seed % 2 * 0.7)
    basins = watershed(relief)
    labels = basins.inside(basins.labels)
    assert naive.same_partition(labels, naive.basins(relief))
    merges = merge_by_mean(basins)
    expected = [level for level, _ in naive.merges(relief, labels)]
    assert merges.levels[1 : basins.basins] == pytest.approx(expected, abs=1e-6)


@pytest.mark.parametrize("seed", range(30))
def test_every_threshold_is_closed_and_thin(seed):
    relief = relief_of(seed, seed % 2)
    relief = [relief, np.round(4 * relief), relief * (relief > 0.52)][seed % 3]
    closed = closed_contours(relief)
    assert closed.shape == relief.shape and 0 <= closed.min() <= closed.max() <= relief.max()
    for level in np.unique(closed[closed > 0]):
        assert [pixel for pixel in naive.spare_pixels(closed >= level) if closed[pixel] == level] == []


@pytest.mark.parametrize("seed", range(8))
def test_no_threshold_joins_basins_that_have_not_merged(seed):
    relief = relief_of(seed, 0.7)
    closed, before = closed_contours(relief), naive.basins(relief)
    for level, after in naive.merges(relief, before):
        regions, count = ndimage.label(closed < level - 1e-6)
        minima = np.unique(naive.basins(relief))
        assert len(set(zip(regions.flat[minima], before.flat[minima]))) == count
        before = after


def test_merging_band_by_band_changes_nothing(monkeypatch):
    relief = ndimage.gaussian_filter(np.random.default_rng(0).random((150, 90)), 0.8) ** 4
    whole = closed_contours(relief)
    monkeypatch.setattr(merging, "_BASINS_IN_BAND", 100)
    assert closed_contours(relief) == pytest.approx(whole, abs=1e-7)


def test_weak_borders_do_not_draw_a_strong_one_off_its_crest():
    y, x = np.mgrid[:64, :64]
    from_ring = np.abs(np.hypot(x - 31.3, y - 32.6) - 20)
    noise = ndimage.gaussian_filter(np.random.default_rng(0).normal(0, 0.05, x.shape), 1)
    closed = closed_contours(np.abs(np.exp(-(from_ring**2) / 8) + noise)) > 0.6
    assert ndimage.label(~closed)[1] == 2 and from_ring[closed].max() < 0.8


def test_a_border_has_its_mean_strength_and_lies_on_the_crest():
    strength = np.full((4, 40), 0.01, np.float32)
    strength[:, 7:10] = np.outer([0.2, 0.4, 0.6, 0.8], [0.5, 1, 0.5])
    strength[:, 24:29] = 0.9
    expected = np.zeros_like(strength)
    expected[:, 8], expected[:, 26] = 0.5, 0.9
    assert closed_contours(strength) == pytest.approx(expected, abs=1e-6)


def test_a_gap_in_a_thin_map_is_bridged_and_a_stray_stroke_goes():
    ring = cv2.circle(np.zeros((80, 80), np.float32), (30, 30), 18, 1.0)
    broken = ring.copy()
    broken[27:33, :20] = 0
    broken[65, 50:56] = 1
    closed = closed_contours(broken) >= 0.7
    assert ndimage.label(~closed)[1] == 2
    assert ndimage.distance_transform_edt(ring == 0)[closed].max() <= 1


def test_plain_maps_have_no_contours_and_negative_ones_are_refused():
    assert not closed_contours(np.zeros((5, 5))).any() and not closed_contours(np.ones((5, 5))).any()
    with pytest.raises(InputError, match="sigmoid"):
        closed_contours(np.array([[-2.0, 1.0]]))
