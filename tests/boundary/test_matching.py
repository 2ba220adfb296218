import numpy as np
import pytest
from hypothesis import given, settings
from scipy.ndimage import distance_transform_edt
from skimage.morphology import thin

from edgegauge.boundary.cores import Cores
from edgegauge.boundary.counts import DETECTED, RECALLED, Boundaries, as_protocol, even_thresholds
from edgegauge.boundary.figures import best_rate
from edgegauge.boundary.matching import Matching
from edgegauge.ops.planes import Packing
from tests.helpers import randoms, smooth_noise
from tests.naive import boundary as naive


@settings(max_examples=100)
@given(randoms)
def test_the_matching_has_the_greatest_worth_after_every_threshold(random):
    shape, radius = tuple(random.integers(1, 30, 2)), random.choice([0.5, 1, 1.5, 2.3, 4.34, 7, 18])
    truth = random.random(shape) < random.choice([0.03, 0.1, 0.3])
    strength = smooth_noise(random, shape, random.choice([0, 1]))
    maps = [thin(strength >= threshold) for threshold in np.linspace(0.9, 0.1, 6)]
    packing = Packing(*shape, reach=max(int(radius), 1))
    near = packing.within(packing.pack(truth), radius)
    matching = Matching(packing.pack(truth), near, packing, radius)
    for detected in random.permutation(maps) if random.random() < 0.3 else maps:
        used, missed = np.zeros((2, 1, packing.words), np.uint64)
        (pairs,) = matching.follow(packing.pack(detected)[None], used, missed)
        own, true = matching.pairs()
        assert sorted(own.tolist()) == np.argwhere(packing.unpack(used[0]) & detected).tolist()
        assert sorted(true.tolist()) == np.argwhere(truth ^ packing.unpack(missed[0])).tolist()
        assert len(own) == pairs == packing.unpack(used[0]).sum()
        assert (naive.worth(np.hypot(*(own - true).T), radius).sum(), pairs) == naive.best_matching(
            detected, truth, radius
        )


@pytest.mark.parametrize("radius", [60.5, 256])
def test_the_largest_radii_do_not_overflow(radius):
    random = np.random.default_rng(0)
    truth, detected = random.random((2, 700, 900)) < 0.0002
    packing = Packing(*truth.shape, reach=int(radius))
    matching = Matching(packing.pack(truth), packing.pack(detected), packing, radius)
    (pairs,) = matching.follow(packing.pack(detected)[None])
    worth = naive.worth(np.hypot(*np.subtract(*matching.pairs()).T), radius).sum()
    assert (worth, pairs) == naive.best_matching(detected, truth, radius)


@given(randoms)
def test_within_is_a_disc_round_each_pixel(random):
    mask, radius = random.random(random.integers(1, 140, 2)) < 0.002, random.choice([0.5, 1, 2**0.5, 4.34, 5, 70])
    packing = Packing(*mask.shape, reach=max(int(radius), 1))
    expected = (distance_transform_edt(~mask) <= radius) & mask.any()
    assert np.array_equal(packing.within(packing.pack(mask), radius), packing.pack(expected))


@pytest.mark.parametrize("annotators", [1, 3])
def test_threads_share_one_image_and_report_progress(annotators, monkeypatch):
    monkeypatch.setattr("edgegauge.boundary.counts._WORTH_SHARING", 0)
    random, reports = np.random.default_rng(0), []
    strength, thresholds = smooth_noise(random, (90, 120), 1), even_thresholds(30)
    truth = Boundaries(random.random((annotators, 90, 120)) < 0.1, as_protocol("bsds500", tolerance_px=4))
    shared = truth.count(strength, thresholds, Cores(4, lambda *step: reports.append(step)))
    assert np.array_equal(shared, truth.count(strength, thresholds))
    assert [done for _, done, _ in reports] == list(range(reports[-1][2] + 1))


def test_ignored_pixels_are_dropped_after_thinning():
    stroke, line, ignored = np.zeros((3, 40, 21), bool)
    stroke[:, 6:15], line[:, 10], ignored[:, :10] = True, True, True
    counts = Boundaries([line], as_protocol("bsds500", tolerance_px=0.5), ignored).count_binary(
        [stroke, stroke & ignored]
    )
    # Cut first, the stroke would thin to a line two pixels to the right.
    assert counts[:, RECALLED].tolist() == counts[:, DETECTED].tolist() == [thin(stroke).sum(), 0]


@given(randoms)
def test_counts_follow_the_protocol(random):
    strength, thresholds = smooth_noise(random, (20, 70), 1), even_thresholds(6)
    truths = [random.random(strength.shape) < 0.05 for _ in range(2)]
    counts = Boundaries(truths, as_protocol("bsds500", tolerance_px=2.5)).count(strength, thresholds)
    for row, threshold in zip(counts, thresholds):
        detected = thin(strength >= threshold)
        assert row[DETECTED] == detected.sum()
        assert row[RECALLED] == sum(naive.best_matching(detected, truth, 2.5)[1] for truth in truths)


@given(randoms)
def test_the_best_f_is_interpolated(random):
    recall, precision = random.random((2, random.integers(1, 9))) * (random.random() < 0.9)
    assert best_rate(recall, precision) == pytest.approx(naive.best_f(recall, precision))
