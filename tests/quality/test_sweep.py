import json
from fractions import Fraction

import numpy as np
import pytest
from hypothesis import given, settings
from skimage.morphology import thin

import edgegauge as eg
from edgegauge.ops.thinning import has_solid_block
from edgegauge.quality.weights import PRESETS
from tests.helpers import THESIS, drawn, randoms, smooth_noise
from tests.naive import quality as naive

CASES = {case["name"]: case for case in json.loads((THESIS / "worked-cases.json").read_text())["cases"]}


def random_truth(random):
    shape = random.integers(1, 16, 2)
    if random.random() < 0.5:
        truth = thin(abs(smooth_noise(random, shape, 1) - 0.5) < 0.15)
    else:
        truth = random.random(shape) < random.choice([0.03, 0.15, 0.4])
    truth.flat[random.integers(truth.size)] = True
    return truth if truth.mean() <= 0.5 else thin(truth)


def random_map(random, shape):
    return np.round(smooth_noise(random, shape, random.choice([0, 0.7])) * 7 - random.integers(3)).clip(0) / 8


@pytest.mark.parametrize("case", CASES.values(), ids=CASES)
def test_worked_case(case):
    truth = drawn(case["truth"])
    quality = eg.score(
        drawn(case["detected"]),
        truth,
        threshold=1,
        invert=False,
        tolerance_px=case["tolerance"],
        reference_length_px=truth.sum(),
    )
    indices = quality.curve.indices[:, 0]
    assert indices == pytest.approx([float(Fraction(case["expected"][letter])) for letter in "CSTLDN"], abs=1e-10)
    assert [quality.precision, quality.guard] == pytest.approx(
        [float(Fraction(case[key])) for key in ("precision", "guard")], abs=1e-10
    )


@settings(max_examples=200)
@given(randoms)
def test_equals_the_naive_twin(random):
    truth = random_truth(random)
    strength, tolerance, counting = random_map(random, truth.shape), random.choice([0, 1, 2.5]), random.random() < 0.3
    reach = [None, max(tolerance, 1), max(tolerance, 1.5), 3, np.inf][random.integers(5)]
    curve = eg.sweep(
        strength,
        truth,
        invert=False,
        tolerance_px=tolerance,
        reach_px=reach,
        noisiness="count" if counting else "distance",
    )
    for threshold, indices in zip(curve.thresholds, np.vstack([curve.indices, curve.precision]).T):
        expected = naive.indices(strength >= threshold, truth, tolerance, count_noise=counting, reach=reach)
        assert indices == pytest.approx(expected, abs=1e-9)


def test_a_truth_with_more_ties_than_pixels_equals_the_naive_twin():
    truth = np.zeros((15, 15), bool)
    truth[::2, ::2] = True
    everything = np.ones_like(truth)
    assert eg.sweep(everything, truth).indices[:, 0] == pytest.approx(naive.indices(everything, truth)[:6], abs=1e-9)


@given(randoms)
def test_flips_and_turns_change_nothing(random):
    truth = random_truth(random)
    truth &= ~np.pad(truth[1:, 1:] & truth[:-1, 1:] & truth[1:, :-1] & truth[:-1, :-1], (0, 1))
    assert not has_solid_block(truth)
    strength = random_map(random, truth.shape)
    expected = eg.sweep(strength, truth, invert=False).indices
    for move in (np.flipud, np.fliplr, np.rot90, np.transpose):
        assert eg.sweep(move(strength), move(truth), invert=False).indices == pytest.approx(expected, abs=1e-9)


@pytest.mark.parametrize("shape", ["line", "circle", "corner", "junction", "clutter"])
@pytest.mark.parametrize("preset", PRESETS)
def test_a_thin_truth_scores_exactly_one_against_itself(shape, preset):
    truth = eg.scene(shape, size=96, seed=3).truth
    assert eg.score(truth, truth, weights=preset).eqs == 1


def test_the_guard_puts_a_flood_and_a_fragment_below_a_gap():
    truth = eg.scene("step").truth
    fragment, gap = np.zeros_like(truth), truth.copy()
    fragment[30, 32], gap[30, 32] = True, False
    flood, fragment, gap = (eg.score(edges, truth, reach_px=np.inf) for edges in (np.ones_like(truth), fragment, gap))
    assert [flood.raw_eqs, fragment.raw_eqs, gap.raw_eqs] == pytest.approx([0.886, 0.779, 0.772], abs=5e-4)
    assert max(flood.eqs, fragment.eqs) < 0 < gap.eqs


def test_the_distribution_table_is_table_3_2():
    case = CASES["table_3_2"]
    (table,) = eg.score(drawn(case["detected"]), drawn(case["truth"]), tolerance_px=0, table=True).tables
    assert table.tn.tolist() == [2, 1, 2, 4, 2, 1, 2, 2, 1, 2]
    assert table.td.tolist() == [-1, 0, 1, -2, 2, 0, -1, -1, 0, 0]
    assert table.ld.tolist() == [-1, 0, 0, -2, 0, 0, -1, -1, 0, -1]
    assert table.rd.tolist() == [0, 0, 1, 1, 2, 0, 0, 0, 0, 1]


def test_annotators_average_their_indices():
    first, second = (eg.scene("circle", seed=seed).truth for seed in (1, 2))
    strength = eg.detect(eg.scene("circle", snr=5, seed=1).image, "canny")
    mean = (eg.sweep(strength, first).indices + eg.sweep(strength, second).indices) / 2
    assert eg.sweep(strength, [first, second]).indices == pytest.approx(mean)


def test_an_empty_truth_counts_detections_as_false():
    blank, speck = np.zeros((2, 64, 64), bool)
    speck[5, 5:8] = True
    weight = PRESETS["threshold"].noisiness
    assert eg.score(speck, blank, threshold=1).eqs == pytest.approx((1 + weight) / 4 - weight)
    assert eg.score(blank, blank).eqs == eg.score(speck, blank).eqs == 1
    assert eg.score(blank, blank).to_dict()["continuity"] is None


def test_many_maps_share_the_threshold_with_the_best_mean():
    scenes = [eg.scene("corner", snr=6, height=height, seed=height) for height in (20, 40, 80)]
    maps, truths = [eg.detect(made.image, "canny") for made in scenes], [made.truth for made in scenes]
    pooled = eg.score(maps, truths)
    alone = [eg.score(*pair, threshold=pooled.threshold).eqs for pair in zip(maps, truths)]
    assert pooled.eqs == pytest.approx(np.mean(alone))
    assert pooled.best_eqs == pytest.approx(np.mean([eg.score(*pair).eqs for pair in zip(maps, truths)]), abs=0.02)
    assert pooled.best_eqs > pooled.eqs


def test_the_presets_are_the_printed_weights():
    for name, *printed in np.loadtxt(THESIS / "weights.csv", str, delimiter=",", skiprows=1):
        assert PRESETS[name] == pytest.approx(eg.Weights.scaled(printed), abs=1e-4)


@pytest.mark.parametrize("weights", ["nope", "1,2,3", [0, 0, 0, 0, 0, 1], [1, 1, 1, 1, -1, 1], "1,1,1,1,nan,1"])
def test_bad_weights_are_refused(weights):
    with pytest.raises(eg.InputError, match="six"):
        eg.score([[1, 0]], [[1, 0]], weights=weights)
