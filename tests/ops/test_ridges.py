import numpy as np
import pytest
from hypothesis import given
from skimage.morphology import reconstruction

from edgegauge.ops.hysteresis import hysteresis_strength
from edgegauge.ops.ridges import greater_eigenpair
from tests.helpers import randoms
from tests.naive import filters as naive


@given(randoms)
def test_the_greater_eigenpair(random):
    matrices = random.integers(-3, 4, (3, 5, 20)).astype(np.float32)
    (value, x, y), (expected, expected_x, expected_y) = greater_eigenpair(*matrices), naive.greater_eigenpair(*matrices)
    assert value == pytest.approx(np.maximum(expected, 0), abs=1e-5)
    assert x * expected_y - y * expected_x == pytest.approx(np.zeros(x.shape), abs=1e-5)
    has_direction = (expected > 0) & ((matrices[0] != matrices[2]) | (matrices[1] != 0))
    assert np.hypot(x, y)[has_direction].min() > 0.1


@given(randoms)
def test_hysteresis_along_winding_paths_is_a_reconstruction(random):
    crest = (random.random((40, 60)) * np.where(random.random((40, 60)) < 0.45, 1, -1)).astype(np.float32)
    ratio, given_crest = np.float32(random.uniform(0.05, 0.9)), crest.copy()
    positive = np.maximum(crest, 0)
    assert np.array_equal(hysteresis_strength(crest, ratio), reconstruction(positive, positive / ratio))
    assert np.array_equal(crest, given_crest)
