"""What a score must get right if it is to rank detectors: blind maps lose, and every fault costs."""

from functools import cache
from itertools import pairwise

import cv2
import numpy as np
import pytest
from scipy import ndimage

import edgegauge as eg
from edgegauge.ops.thinning import thin
from edgegauge.quality.scale import blind_maps

SIZE = 160


@cache
def picture(density, seed):
    """Sparse shapes, or grains so dense that an eighth of the pixels are true."""
    if density == "sparse":
        made = eg.scene("clutter", size=SIZE, blur=1, snr=5, seed=seed)
        return made.image, made.truth
    random = np.random.default_rng(seed)
    nearest = ndimage.distance_transform_edt(random.random((SIZE, SIZE)) > 1 / 220, return_indices=True)[1]
    grains = random.random((SIZE, SIZE))[tuple(nearest)]
    truth = thin((grains != np.roll(grains, -1, 0)) | (grains != np.roll(grains, -1, 1)))
    truth[-1] = truth[:, -1] = False
    return ndimage.gaussian_filter(grains, 1) + random.normal(0, 0.03, grains.shape), truth


def grid(spacing):
    lines = np.zeros((SIZE, SIZE), bool)
    lines[spacing // 2 :: spacing] = lines[:, spacing // 2 :: spacing] = True
    return lines


@pytest.mark.parametrize("density", ["sparse", "dense"])
@pytest.mark.parametrize("seed", range(3))
def test_no_blind_map_comes_near_canny(density, seed):
    image, truth = picture(density, seed)
    noise = np.random.default_rng(seed).random(truth.shape)
    blind = [*map(grid, (3, 6, 12, 24, 64)), *blind_maps(truth.shape), noise, np.ones_like(truth)]
    blind += [ndimage.gaussian_filter(noise, 2), picture(density, seed + 10)[1]]
    canny = eg.score(eg.detect(image, "canny"), truth).eqs
    assert max(eg.score(edges, truth, invert=False).eqs for edges in blind) <= canny - 0.05


def gaps(truth, step, random):
    return truth & (random.random(truth.shape) >= 0.02 * step**2)


def jitter(truth, step, random):
    moved, sideways = truth & (random.random(truth.shape) < 0.04 * step**2), random.random(truth.shape) < 0.5
    return (truth & ~moved) | np.roll(moved & sideways, 1, 0) | np.roll(moved & ~sideways, 1, 1)


def width(truth, step, random):
    return ndimage.binary_dilation(truth, np.ones((step + 1, step + 1)))


def shift(truth, step, random):
    return ndimage.shift(truth, (step, 0), order=0)


def specks(truth, step, random):
    return truth | (random.random(truth.shape) < 0.002 * step**2)


def attached_lines(truth, step, random):
    edges, starts = truth.astype(np.uint8), random.permutation(np.argwhere(truth))
    for y, x in starts[: 4 * step**2].tolist():
        turn = random.uniform(0, 2 * np.pi)
        cv2.line(edges, (x, y), (round(x + 30 * np.cos(turn)), round(y + 30 * np.sin(turn))), 1)
    return edges


@pytest.mark.parametrize("density", ["sparse", "dense"])
@pytest.mark.parametrize("fault", [gaps, jitter, width, shift, specks, attached_lines])
@pytest.mark.parametrize("seed", range(2))
def test_more_of_any_fault_lowers_the_score(density, fault, seed):
    truth = picture(density, seed)[1]
    maps = [fault(truth, step, np.random.default_rng(seed)) for step in range(4)]
    scores = [eg.score(edges, truth, threshold=1, invert=False).eqs for edges in maps]
    assert scores[0] == 1
    assert all(worse < better for better, worse in pairwise(scores)), scores


def test_a_line_that_leaves_the_truth_is_noise_beyond_the_reach():
    truth = eg.scene("step").truth
    edges = truth.copy()
    edges[10, 32:42] = True
    beyond = sum(1 / distance for distance in range(6, 10))
    assert eg.score(edges, truth).noisiness == pytest.approx(1 / (1 + beyond) - 1)
    assert eg.score(edges, truth, reach_px=np.inf).noisiness == 0
    assert eg.score(edges, truth, tolerance_px=4).settings.reach_px == 10


@pytest.mark.parametrize("reach", [1.5, np.nan, -np.inf, "far"])
def test_a_reach_under_the_tolerance_is_refused(reach):
    with pytest.raises(eg.InputError, match="reach"):
        eg.score([[1, 0]], [[1, 0]], reach_px=reach)
