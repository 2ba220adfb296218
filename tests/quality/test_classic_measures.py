"""The earlier measures, with the cases of the thesis's Figs. 2.1 to 2.4 rebuilt from their captions."""

import numpy as np
import pytest
from scipy.spatial.distance import cdist

import edgegauge as eg
from edgegauge.quality.coherence import kitchen_rosenfeld
from tests.helpers import save

STEP = eg.scene("step", blur=6, height=200)
LINE = STEP.truth


def shifted(*offsets):
    return np.any([np.roll(LINE, offset, axis=1) for offset in offsets], axis=0)


def rate(edges):
    return eg.score(edges, LINE, threshold=1, measures=True, images=STEP.image)


def with_specks(edges):
    edges = edges.copy()
    edges[2::4, 24] = edges[2::4, 40] = True
    return edges


@pytest.mark.parametrize(
    ("offsets", "merit"), [([1], 0.90), ([2], 0.69), ([-1, 0, 1], 0.93), ([-2, -1, 0, 1, 2], 0.84)]
)
def test_pratts_figures(offsets, merit):
    assert rate(shifted(*offsets)).measures.pratt == pytest.approx(merit, abs=0.005)


def test_fig_2_1_pratt_is_blind_to_roughness():
    smooth, rough = rate(shifted(1)), rate(np.where(np.arange(64)[:, None] // 4 % 2, shifted(1), shifted(-1)))
    assert smooth.measures.pratt == rough.measures.pratt
    assert smooth.smoothness > rough.smoothness


def test_fig_2_2_pratt_is_blind_to_which_part_is_missed():
    upper = np.arange(64)[:, None] < 32
    whole, half = rate(shifted(1)), rate(shifted(-1, 1) & upper)
    assert whole.measures.pratt == pytest.approx(half.measures.pratt)
    assert whole.detection > half.detection


def test_fig_2_3_noise_raises_kitchen_rosenfeld_thinness():
    clean, noisy = rate(shifted(-1, 0, 1)), rate(with_specks(shifted(-1, 0, 1)))
    assert clean.measures.kitchen_rosenfeld_thinness < noisy.measures.kitchen_rosenfeld_thinness
    assert clean.thinness == noisy.thinness


def test_fig_2_4_noise_costs_kitchen_rosenfeld_more_continuation_than_breaks_do():
    noisy, broken = rate(with_specks(LINE)), rate(LINE & (np.arange(64)[:, None] % 16 != 8))
    assert noisy.measures.kitchen_rosenfeld_continuation < broken.measures.kitchen_rosenfeld_continuation
    assert noisy.continuity > broken.continuity


def test_a_perfect_line():
    measures = rate(LINE).measures
    assert measures.kitchen_rosenfeld == pytest.approx(0.8 * 63 / 64 + 0.2)
    assert (measures.fram_deutsch_p1, measures.fram_deutsch_p2, measures.bryant_bouldin_absolute) == (1, 1, 1)
    assert (measures.hausdorff, measures.baddeley_delta, measures.haralick_error_distance) == (0, 0, 0)


def test_counts_and_distances_equal_their_definitions():
    edges = np.random.default_rng(0).random(LINE.shape) < 0.1
    measures, everywhere = rate(edges).measures, np.argwhere(np.ones_like(LINE))
    to_truth, to_edges = (cdist(everywhere, np.argwhere(mask)).min(axis=1).reshape(64, 64) for mask in (LINE, edges))
    hits, false = (edges & LINE).sum(), (edges & ~LINE).sum()
    expected = {
        "hausdorff": max(to_truth[edges].max(), to_edges[LINE].max()),
        "mean_symmetric_distance": np.concatenate([to_truth[edges], to_edges[LINE]]).mean(),
        "baddeley_delta": np.sqrt(np.mean((to_truth.clip(0, 5) - to_edges.clip(0, 5)) ** 2)),
        "haralick_error_distance": to_edges[LINE & ~edges].mean(),
        "haralick_true_given_assigned": hits / edges.sum(),
        "abdou_pratt_true_detection": hits / 64,
        "abdou_pratt_false_detection": false / (64 * 63),
        "shaw_snr": hits / false,
        "peli_malah_mean_width": edges.sum() / 64,
        "peli_malah_squared_deviation": np.mean(to_truth[edges] ** 2),
    }
    assert {name: getattr(measures, name) for name in expected} == pytest.approx(expected, rel=1e-5)
    assert measures.fram_deutsch_p1 < 0.02, "chance hits are discounted"


def test_nothing_detected_is_defined():
    assert rate(np.zeros_like(LINE)).to_dict()["measures"]["pratt"] == 0


def test_the_commands_that_need_no_truth(cli, tmp_path):
    made = eg.scene("circle", size=96, blur=1, snr=6)
    save(tmp_path / "images/a.png", made.image)
    cli("detect", "images", "--detector", "canny", "--out", "edges")
    rated = cli("score", "edges", "--measures", "--images", "images", "--json").json
    assert rated["measures"]["pratt"] is None
    assert eg.score(tmp_path / "edges/a.png", made.truth, threshold=rated["threshold"]).noisiness > -0.3
    save(tmp_path / "random/a.png", np.random.default_rng(0).integers(0, 255, (96, 96), np.uint8))
    steps = [word for name in ("sobel", "canny", "log", "haralick-11") for word in ("--detector", name)]
    ranked = cli("compare", "images", *steps, "--maps", "random=random", "--json").json["detectors"]
    assert ranked[-1]["name"] == "random"
    assert "no winner" in (tmp_path / "edgegauge-report/report.html").read_text()


@pytest.mark.parametrize("angle", [0, 0.001, -0.001, 0.3])
def test_kitchen_rosenfeld_counts_only_neighbours_along_the_edge(angle):
    dashes = np.zeros((20, 9), bool)
    dashes[::2, 3:6] = True
    _, continuation, thinness = kitchen_rosenfeld(dashes, np.full(dashes.shape, angle))
    assert (continuation, thinness) == pytest.approx((0, 1 - 4 / 3 / 6))


def test_kitchen_rosenfeld_does_not_jump_on_a_diagonal():
    scores = [kitchen_rosenfeld(np.eye(20, dtype=bool), np.full((20, 20), angle))[0] for angle in (-0.001, 0, 0.001)]
    assert np.ptp(scores) < 0.001 < 0.5 < scores[1]
