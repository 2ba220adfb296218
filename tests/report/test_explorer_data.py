import numpy as np
import pytest
from hypothesis import given, strategies

from edgegauge.core import overlay
from edgegauge.core.layers import MAX_STOPS, MISSED, RIGHT, WRONG, Layer, Stops
from edgegauge.core.overlay import gather_images, show_image, telling_images
from tests.helpers import randoms


def random_layer(random, shape, stops=MAX_STOPS):
    """The worst that a map can be for packing, and its kinds at each stop."""
    kinds = random.integers(0, 4, (stops, *shape))
    outcome = lambda at: tuple(kinds[int(at)] == kind for kind in (RIGHT, WRONG, MISSED))  # noqa: E731
    return Layer.of_outcomes("", Stops(np.arange(float(stops)), 0), outcome), kinds


@pytest.mark.parametrize("shape", [(1, 1), (7, 9), (30, 40), (260, 270)])
def test_any_number_of_histories_comes_back_exactly(shape):
    layer, kinds = random_layer(np.random.default_rng(0), shape)
    assert np.array_equal([layer.kinds(stop) for stop in range(MAX_STOPS)], kinds)
    assert np.array_equal(layer.cropped(np.s_[:5, :6]).kinds(3), kinds[3, :5, :6])


@given(randoms, strategies.integers(1, MAX_STOPS))
def test_levels_give_the_kinds_that_they_count(random, stops):
    detected, right, found = random.integers(0, stops + 1, (3, 6, 8))
    right = np.minimum(right, detected)
    layer = Layer.of_levels("", Stops(np.arange(stops), 0), detected, right, found)
    for stop in range(stops):
        expected = np.select([right > stop, detected > stop, found <= stop], [RIGHT, WRONG, MISSED])
        assert np.array_equal(layer.kinds(stop), expected)


@given(randoms, strategies.integers(1, 200))
def test_stops_hold_the_reported_threshold_and_its_neighbours(random, count):
    available = np.unique(random.random(count) ** 4 + 1e-9)
    threshold = float(random.choice(available))
    thresholds, chosen = Stops.around(threshold, available)
    assert thresholds[chosen] == threshold
    assert len(thresholds) <= MAX_STOPS
    assert set(thresholds) <= set(available)
    assert (chosen > 0, chosen < len(thresholds) - 1) == (threshold > available[0], threshold < available[-1])


def test_the_most_telling_images_come_first():
    scores = np.array([[0.5, 0.1, 0.9, 0.6, 0.4], [0.5, 0.1, 0.9, 0.2, 0.7]])
    reasons = list(telling_images(scores, ["a", "b"]).items())
    assert reasons == [
        (0, "typical of a"),
        (1, "worst for a"),
        (3, "furthest ahead of b"),
        (4, "furthest behind b"),
        (2, "best for a"),
    ]
    costs = np.array([0, 1, 2, 3, 4])
    assert list(telling_images(scores, ["a", "b"], costs)) == [4, 3, 2, 1, 0]


def test_a_large_image_is_cut_to_its_truth_and_never_scaled(monkeypatch):
    monkeypatch.setattr(overlay, "BUDGET", 60_000)
    random = np.random.default_rng(0)
    layer, kinds = random_layer(random, (150, 400), stops=3)
    truth = np.zeros((150, 400), bool)
    truth[120:140, 350:380] = True
    shown = show_image("large", random.random((150, 400)), [truth], None, [layer] * 3)
    (top, left), (height, width) = shown.corner, shown.kinds.shape
    assert 10_000 < shown.size <= 20_000
    assert truth[top : top + height, left : left + width].sum() == truth.sum()
    assert np.array_equal(shown.kinds, kinds[0, top : top + height, left : left + width])


def test_no_side_is_longer_than_a_canvas_may_be():
    layer, _ = random_layer(np.random.default_rng(0), (2, 70_000), stops=1)
    assert show_image("strip", np.zeros((2, 70_000)), [], None, [layer]).kinds.shape == (2, 4096)


def test_images_stop_at_the_budget_even_when_the_later_ones_are_larger(monkeypatch):
    monkeypatch.setattr(overlay, "BUDGET", 36_000)
    random = np.random.default_rng(0)
    images = [
        show_image(str(at), None, [], None, [random_layer(random, (side, side))[0]])
        for at, side in enumerate([5] * 3 + [90] * 9)
    ]
    held = gather_images(lambda positions: [images[at] for at in positions], dict.fromkeys(range(12), "why"))
    assert [(image.name, image.reason) for image in held] == [(str(at), "why") for at in range(6)]
    assert sum(image.size for image in held) <= 36_000
    assert gather_images(pytest.fail, {0: ""}, most=0) == ()
