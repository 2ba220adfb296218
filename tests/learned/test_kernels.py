import cv2
import numpy as np
import pytest
from hypothesis import given, settings

from edgegauge.learned.boosted.channels import oriented_slope
from edgegauge.learned.boosted.context import links
from edgegauge.learned.boosted.points import Points
from edgegauge.learned.crests import FLOOR, LEAST_BEND, RISE, crests
from edgegauge.statistical.binning import binned, quantile_edges
from edgegauge.statistical.tables import Tables
from tests.helpers import randoms, smooth_noise
from tests.naive import learning as naive


def random_points(random, shape, count):
    angles = random.uniform(0, 7, count)
    places = np.divmod(np.sort(random.choice(shape[0] * shape[1], count, replace=False)), shape[1])
    return Points(shape, np.array([*places, np.sin(angles), np.cos(angles)], np.float32))


@given(randoms)
def test_tables_and_bins_equal_their_twins(random):
    cues, cuts = random.random((5, random.integers(3000)), np.float32), random.integers(1, 12)
    parts = random.integers(5, size=(3, cuts)), random.random((3, cuts), np.float32), random.normal(size=(3, 2**cuts))
    assert Tables(*parts)(cues) == pytest.approx(naive.table_totals(cues, *parts), abs=1e-5)
    edges = quantile_edges(random.random((5, 99)), 32)
    assert np.array_equal(binned(cues, edges), [np.searchsorted(*pair) for pair in zip(edges, cues)])


@given(randoms)
def test_reading_slopes_and_links_equal_their_twins(random):
    channels = random.random((*random.integers(1, 9, 2), random.choice([1, 3, 10])), np.float32)
    points, (across, along) = random_points(random, (14, 16), 40), random.uniform(-9, 9, 2)
    assert points.read(channels, 1, across, along) == pytest.approx(
        np.array(naive.read(channels, points.frames, 1, across, along)), abs=1e-5
    )
    lab = random.random((6, 40, 3), np.float32)
    assert oriented_slope(cv2.split(lab)) == pytest.approx(naive.oriented_slope(lab), abs=1e-5)
    chance = random.random(40, np.float32)
    assert np.array_equal(links(points, chance), naive.links(points.frames, chance))


@settings(max_examples=20)
@given(randoms)
def test_crests_equal_their_twin(random):
    probability = smooth_noise(random, random.integers(1, 24, 2), random.uniform(0.5, 2)) ** 3
    assert np.array_equal(crests(probability), naive.crests(probability, FLOOR, LEAST_BEND, RISE))
