import numpy as np
import pytest
from hypothesis import given, settings
from skimage.morphology import thin

from edgegauge.boundary.counts import DETECTED, RECALLED, Boundaries, as_protocol, even_thresholds
from edgegauge.boundary.figures import best_rate
from edgegauge.boundary.matching import match, window
from edgegauge.ops.planes import Packing
from tests.helpers import randoms, smooth_noise
from tests.naive import boundary as naive


@settings(max_examples=150)
@given(randoms)
def test_the_matching_has_the_greatest_worth_after_every_threshold(random):
    shape, radius = tuple(random.integers(1, 30, 2)), random.choice([0.5, 1, 1.5, 2.3, 4.34, 7, 18])
    truth = random.random(shape) < random.choice([0.03, 0.1, 0.3])
    strength = smooth_noise(random, shape, random.choice([0, 1]))
    maps = [thin(strength >= threshold) for threshold in np.linspace(0.9, 0.1, 6)]
    packing = Packing(*shape, reach=max(int(radius), 1))
    planes, near = np.array([packing.pack(mask) for mask in maps]), packing.pack(np.ones(shape, bool))
    for count, detected in enumerate(maps, start=1):
        used = np.zeros_like(planes)
        matches = match(planes[:count], packing.pack(truth), near, window(radius, packing.stride), used)
        own = np.flatnonzero(np.unpackbits(used[count - 1].view(np.uint8), bitorder="little"))
        partners = matches.partner[own].astype(int) - 64 * packing.words
        distances = np.hypot(
            *np.subtract(np.divmod(own, 64 * packing.stride), np.divmod(partners, 64 * packing.stride))
        )
        assert len(set(partners)) == len(own) == packing.unpack(matches.recalled).sum()
        assert not (packing.unpack(used[count - 1]) & ~detected).any()
        assert not (packing.unpack(matches.recalled) & ~truth).any()
        assert (naive.worth(distances, radius).sum(), matches.pairs[-1]) == naive.best_matching(detected, truth, radius)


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
