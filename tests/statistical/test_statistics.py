import re
import subprocess
import sys
from dataclasses import replace
from itertools import combinations

import numpy as np
import pytest
from hypothesis import given
from scipy import ndimage, stats

import edgegauge as eg
from edgegauge import statistical
from edgegauge.datasets.dataset import Dataset
from edgegauge.statistical.cue_information import where
from edgegauge.statistical.cue_sample import sample_cues
from edgegauge.statistical.filters import axes_of
from edgegauge.statistical.histograms import Cuts, _accumulate_by_axis
from tests.helpers import randoms, save, smooth_noise

SCENES = [eg.scene("clutter", size=96, blur=1, snr=2.5, seed=seed) for seed in range(5)]
IMAGES, TRUTHS = [made.image for made in SCENES], [made.truth for made in SCENES]


def evidence(gaps, rows=60_000, seed=0):
    random = np.random.default_rng(seed)
    on = random.random(rows) < 0.3
    return statistical.Evidence.of(random.normal(size=(len(gaps), rows)) + np.outer(gaps, on), on, np.arange(rows) % 12)


@pytest.fixture(scope="module")
def study():
    return eg.cues(
        IMAGES,
        TRUTHS,
        own={"dice": lambda image: np.random.default_rng(int(image.sum())).random(image.shape), "canny": "canny"},
        scales=[3],
    )


@pytest.mark.parametrize(("gap", "sigma"), [(1, 1), (3, 2), (0, 1)])
def test_chernoff_of_gaussians_is_the_closed_form(gap, sigma):
    x = np.linspace(-20, 20, 4001)
    assert statistical.chernoff(stats.norm.pdf(x, gap, sigma), stats.norm.pdf(x, 0, sigma)) == pytest.approx(
        gap**2 / (8 * sigma**2), abs=1e-6
    )


@given(randoms)
def test_chernoff_is_the_least_over_exponents(random):
    on, off = random.dirichlet([0.5] * 6, 2)
    exponents = np.linspace(0, 1, 2001)[:, None]
    assert statistical.chernoff(on, off) == pytest.approx(
        -np.log((on**exponents * off ** (1 - exponents)).sum(axis=1).min()), abs=1e-5
    )


@given(randoms)
def test_histograms_equal_bincount(random):
    cells, weights = random.integers(9, size=200), random.random((200, 3)).astype(np.float32)
    assert statistical.histogram(cells, 9, weights) == pytest.approx(
        np.array([np.bincount(cells, column, 9) for column in weights.T])
    )


@given(randoms)
def test_histograms_by_axis_equal_add_at(random):
    cells, coarse = random.integers(5, size=90, dtype=np.uint32), random.integers(6, size=(90, 3), dtype=np.uint8)
    weights, (found, expected) = random.random((90, 2), np.float32), np.zeros((2, 5, 3, 6, 2))
    _accumulate_by_axis(cells, coarse, weights, found)
    np.add.at(expected, (cells[:, None], np.arange(3), coarse), weights[:, None])
    assert found == pytest.approx(expected)


def test_one_part_loads_without_the_others():
    code = "import sys, edgegauge.statistical.tables; print([m for m in sys.modules if 'statistical.' in m])"
    assert subprocess.check_output([sys.executable, "-c", code], text=True) == "['edgegauge.statistical.tables']\n"


def test_merging_the_rows_of_one_axis_changes_no_figure():
    sample = evidence([1])
    merged, by_row = sample.information(), sample.information(sample.fitted_without_each_fold(statistical.fit_grid))
    assert (merged.chernoff, *merged.interval) == pytest.approx((by_row.chernoff, *by_row.interval), abs=1e-5)


def test_adaptive_bins_are_the_best_partition():
    x = np.linspace(-3, 4, 14)
    on, off = stats.norm.pdf(x, 1.5, 1.4), stats.norm.pdf(x)

    def kept(boundaries):
        return statistical.chernoff(*(np.add.reduceat(part, [0, *np.add(boundaries, 1)]) for part in (on, off)))

    assert kept(statistical.adaptive_boundaries(on, off, 4)) == pytest.approx(
        max(map(kept, combinations(range(13), 3)))
    )
    assert statistical.adaptive_boundaries([5, 0, 0], [9, 0, 0]) == []


def test_held_out_information_nears_the_closed_form_from_below():
    found = evidence([1, 1]).information()
    assert 0.9 * 0.25 < found.chernoff < 0.25
    assert found.interval[0] < found.chernoff < found.interval[1]
    false, true = found.roc()
    assert np.trapezoid(true, false) == pytest.approx(stats.norm.cdf(1), abs=0.02)


@pytest.mark.parametrize("axes", [1, 4, 9])
def test_labels_independent_of_the_cues_give_nothing(axes):
    assert evidence([0] * axes).information().chernoff < 0.002


def test_cuts_go_to_the_cue_that_knows_and_stop_by_cross_validation():
    cuts = evidence([0, 2, 0, 0], rows=6000).cuts().cuts
    assert {axis for axis, _ in cuts} == {1}
    assert 2 <= len(cuts) <= 5


def test_each_greedy_cut_is_the_best_one_on_offer():
    sample = evidence([1.2, 0.8, 0.5], rows=20_000)
    offered = [
        (axis, b) for axis, row in enumerate(statistical.fit_grid(sample.bins, sample.weights).boundaries) for b in row
    ]
    cuts = statistical.fit_cuts(sample.bins, sample.weights, 4).cuts

    def worth(chosen):
        return statistical.chernoff(*statistical.histogram(Cuts(chosen).cells(sample.bins), 16, sample.weights))

    for count in range(4):
        assert worth(cuts[: count + 1]) == pytest.approx(max(worth([*cuts[:count], cut]) for cut in offered), abs=1e-4)


@pytest.mark.parametrize("every", [True, False])
def test_a_rule_finds_the_rule_that_made_the_labels(every):
    values = np.random.default_rng(0).random((2, 30_000))
    on = ((values > 0.6).all(axis=0) if every else (values > 0.8).any(axis=0)) * 0.9 + 0.05
    sample = statistical.Evidence.of(values, on, np.arange(30_000) % 6)
    assert sample.rule_information(every).chernoff > 1.5 * sample.rule_information(not every).chernoff


def test_conditional_entropy_of_a_certain_class_is_zero():
    assert statistical.conditional_entropy([[3, 0], [0, 5]]) == 0


def test_filters_equal_their_definitions():
    image = np.dstack([smooth_noise(np.random.default_rng(band), (40, 50), 1) for band in range(3)])
    luma, inner = image @ [0.299, 0.587, 0.114], (slice(10, -10), slice(10, -10))
    band = ndimage.gaussian_filter(image @ [0.596, -0.274, -0.322] / (luma + 0.1), 1)
    dy, dx = np.gradient(band)
    tensor = ndimage.gaussian_filter(np.array([[dx * dx, dx * dy], [dx * dy, dy * dy]]), (0, 0, 1, 1))
    n2, n1 = np.linalg.eigvalsh(tensor.transpose(2, 3, 0, 1)).transpose(2, 0, 1)
    for name, expected in (
        ("gradient", [np.hypot(dx, dy)]),
        ("laplacian", [ndimage.laplace(band)]),
        ("n1n2", [n1, n2]),
    ):
        for ours, theirs in zip(statistical.responses(image, name, "chrominance", [1]), expected):
            assert ours[inner] == pytest.approx(theirs[inner], abs=1e-5)
    assert statistical.responses(image, "gradient", "colour", [1, 2], decimation=4).shape == (6, 40, 50)


def test_decimation():
    assert statistical.decimated(np.arange(16.0).reshape(4, 4), 2).tolist() == [[2.5, 4.5], [10.5, 12.5]]
    truth = np.zeros((4, 12), bool)
    truth[0, 3:6] = truth[1, 8:] = True
    assert statistical.decimated_truth(truth, 4).tolist() == [[False, True, True]]
    assert statistical.decimated_truth(truth, 4, thick=True).tolist() == [[False, False, True]]


def test_a_study_of_five_grey_images(study):
    assert {cue.bands for cue in study.cues} == {"grey"}
    assert len(study.cues) == 4 * 9
    assert study.gradient("grey").scales[0] in (1, 2)
    verdicts = {entry.result: entry.verdict for entry in study.verdicts}
    assert (len(verdicts), verdicts["III"], verdicts["IV"]) == (10, "holds", "not tested")
    own = {cue.filter: cue.chernoff for cue in study.own_cues}
    assert own["dice"] < 0.02 < 0.3 < own["canny"]
    assert all(
        row.conditional_entropy < row.prior_entropy and row.balanced_accuracy > 0.2
        for row in study.distance_classes[1:]
    )


def test_the_table_of_cuts_gives_thresholds_that_have_its_information():
    cuts = eg.cues(IMAGES, TRUTHS, test=(IMAGES, TRUTHS)).cut_positions
    assert [cut.number for cut in cuts] == list(range(1, 9))
    passed = [[statistical.responses(image, scales=[cut.scale])[0] > cut.threshold for image in IMAGES] for cut in cuts]
    for count in (1, 3):
        cells, on = np.tensordot(2 ** np.arange(count), passed[:count], 1), np.array(TRUTHS)
        found = statistical.chernoff(*(np.bincount(cells[side], minlength=2**count) for side in (on, ~on)))
        assert cuts[count - 1].chernoff == pytest.approx(found, rel=0.02)


def test_localization_after_each_decimation(study):
    assert {(row.factor, row.scale) for row in study.decimation} == {(k, s) for k in (2, 4, 8, 16) for s in (1, 2, 4)}
    at_4 = {cue.decimation: cue for cue in where(study.decimated_localization, effective_scale=4, within_px=4)}
    assert list(at_4) == [1, 2, 4]
    assert at_4[1].chernoff == pytest.approx(study.gradient("grey", [4], 4).chernoff)
    assert at_4[1].chernoff != at_4[2].chernoff == pytest.approx(at_4[1].chernoff, rel=0.15)
    coarse = {cue.within_px: cue.chernoff for cue in where(study.decimated_localization, decimation=4, scales=(1,))}
    assert coarse[4] > coarse[0]
    false, true = study.gradient("grey", (1, 2, 4), 2).roc()
    assert np.trapezoid(true, false) > 0.85


def test_the_advice_names_detectors_that_run(study):
    assert study.advised.chernoff >= study.cues[0].chernoff - 0.005
    for name, expected in (("gradient", "canny"), ("n1", "nitzberg"), ("laplacian", "ridge-dark")):
        led = replace(study, cues=tuple(where(study.cues, filter=name) + where(study.cues, filter="laplacian")))
        assert led.detectors[0].startswith(f"{expected}:sigma=")
        assert all(name in led.advice and name in led.command for name in led.detectors)
        assert eg.detect(IMAGES[0], led.detectors[0]).any()
    assert len(repr(study).splitlines()) == 2
    assert study != led
    assert study == replace(study, decimation=tuple(replace(row, speed_up=0) for row in study.decimation))


def test_ignored_pixels_and_the_width_of_strokes_change_nothing():
    """Each image gets a second half whose strong edges nobody drew, far from the first."""
    axes, hidden = axes_of("gradient", "grey", [1]), np.arange(224) >= 96

    def information(images, truths, **reading):
        return sample_cues(Dataset.of_images(images, truths, **reading), axes, 0).about(axes).information().chernoff

    images = [np.hstack([np.pad(image, ((0, 0), (0, 32)), "reflect"), image]) for image in IMAGES]
    truths, plain = [np.pad(truth, ((0, 0), (0, 128))) for truth in TRUTHS], information(IMAGES, TRUTHS)
    assert information(images, truths, ignore=[np.tile(hidden, (96, 1))] * 5) == pytest.approx(plain, abs=1e-3)
    assert information(images, truths) < plain - 0.03
    assert information(IMAGES, [ndimage.binary_dilation(truth) for truth in TRUTHS]) == pytest.approx(plain, rel=0.1)


def test_masks_that_could_belong_to_either_set_are_refused():
    masks = [np.eye(96, dtype=bool)] * 2
    with pytest.raises(eg.InputError, match="share names"):
        eg.cues(IMAGES[:2], TRUTHS[:2], test=(IMAGES[2:4], TRUTHS[2:4]), ignore=masks)


def test_the_specified_figures_on_bsds500(data):
    """A separate prototype's values, fitted on train and measured on val: scales 0, 1, 2, 4, 8, 16 and {1, 2, 4}."""
    expected = {
        ("gradient", "grey"): [0.065, 0.109, 0.134, 0.111, 0.071, 0.035, 0.153],
        ("gradient", "chrominance"): [0.075, 0.102, 0.119, 0.107, 0.074, 0.042, 0.119],
        ("gradient", "colour"): [0.102, 0.154, 0.187, 0.160, 0.105, 0.057, 0.186],
        ("n1", "grey"): [0.114, 0.139, 0.141, 0.105, 0.061, 0.032, 0.161],
        ("laplacian", "grey"): [0.036, 0.061, 0.050, 0.026, 0.011, 0.005, 0.087],
    }
    train, val = ((data / "bsds500/images" / part, data / "bsds500/groundTruth" / part) for part in ("train", "val"))
    found = {(cue.filter, cue.bands, cue.scales): cue.chernoff for cue in eg.cues(*train, test=val).cues}
    for cue, values in expected.items():
        assert [found[*cue, scales] for scales in [(0,), (1,), (2,), (4,), (8,), (16,), (1, 2, 4)]] == pytest.approx(
            values, abs=0.015
        )


def test_the_posterior_peaks_on_edges(study):
    made = eg.scene("circle", size=96, blur=1, snr=2.5)
    posterior = study.distance_model(made.image)
    assert posterior.sum(axis=2) == pytest.approx(1, abs=1e-5)
    assert posterior[made.truth, 0].mean() > 5 * posterior[~made.truth, 0].mean()


def test_samples_follow_the_learned_distributions(study):
    contour = statistical.markov_contour((200, 600), left=0.02, right=0.02, seed=1)
    assert ndimage.label(contour, np.ones((3, 3)))[1] == 1
    assert statistical.markov_contour((9, 30), left=0, right=0)[4].all()
    drawn = study.response_model.sample(np.tile(TRUTHS[0], (4, 4)))
    marked = np.tile(TRUTHS[0], (4, 4))
    real = np.array([statistical.responses(image, scales=study.gradient("grey").scales)[0] for image in IMAGES])
    assert np.median(drawn[marked]) == pytest.approx(np.median(real[np.array(TRUTHS)]), rel=0.1)
    assert np.median(drawn[~marked]) == pytest.approx(np.median(real[~np.array(TRUTHS)]), rel=0.1)


def test_tracking_keeps_coarse_detection_and_gains_fine_localization():
    made = eg.scene("clutter", size=160, snr=2.5, seed=1)
    coarse, fine, tracked = (
        eg.bench(eg.detect(made.image, f"canny:{s}"), made.truth, tolerance_px=1, thresholds="quantiles").ods
        for s in ("sigma=4", "sigma=1", "sigma=1,track=4")
    )
    assert tracked > coarse
    noise = eg.scene("step", size=160, snr=1.5)
    kept = [eg.detect(noise.image, f"canny:{s}", threshold=0.05)[:, :60].mean() for s in ("sigma=1", "sigma=1,track=4")]
    assert kept[1] < kept[0] / 10
    assert fine > 0.5


def test_the_command(cli, tmp_path):
    for number, made in enumerate(SCENES):
        save(tmp_path / f"images/{number}.png", np.dstack([made.image, made.image[::-1], made.image]))
        save(tmp_path / f"truth/{number}.png", made.truth)
    rows = cli("cues", "images", "truth", "--out", "out", "--json").json["cues"]
    assert len({(row["filter"], row["bands"], tuple(row["scales"])) for row in rows}) == len(rows) == 96
    page = (tmp_path / "out/report.html").read_text()
    assert page.index("Advice") < page.index("<h2>")
    assert page.count("<h2>") == len(re.findall(r"</h2>\s*<p>", page))
    assert page.count('class="heat-scale"') == 4
    charts = re.findall(r'aria-label="([^"]*)"', page)
    assert len(charts) == 22
    assert all(re.fullmatch(r".+\. .+ against: .+", label) for label in charts)
    assert len((tmp_path / "out/cuts.csv").read_text().splitlines()) == 1 + 3 * 8
    assert "at least two images" in cli("cues", "images/0.png", "truth", status=2).err
