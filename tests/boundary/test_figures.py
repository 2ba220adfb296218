"""Figures worked by hand."""

import math

import numpy as np
import pytest
from scipy import stats

import edgegauge as eg
from edgegauge.boundary.figures import recall_at_half_precision
from edgegauge.core.resampling import paired_difference


def result_of(*images):
    """Each image is a row of (matched true, true, matched detected, detected) for each threshold."""
    counts = np.array(images)
    names, thresholds = tuple(map(str, range(len(counts)))), np.arange(1.0, counts.shape[1] + 1)
    return eg.BenchResult(protocol="by hand", radius_px=(1, 1), names=names, thresholds=thresholds, counts=counts)


@pytest.mark.parametrize(
    ("recall", "precision", "expected"),
    [
        pytest.param([0.9, 0.7, 0.2], [0.4, 0.8, 1], 0.85, id="a quarter of the way from 0.4 to 0.8"),
        pytest.param([0.3, 0.2, 0.0003], [0.4, 0.6, 0.5], 0.25, id="a stray tail point at exactly a half"),
        pytest.param([0.9, 0.7, 0.5, 0.3], [0.6, 0.4, 0.6, 0.9], 0.8, id="two crossings"),
        pytest.param([0.8, 0.5], [0.7, 0.9], 0.8, id="never so low"),
        pytest.param([0.8, 0.5, 0.001], [0.7, 0.9, 0.2], 0.8, id="so low only in a stray tail"),
        pytest.param([0.8, 0.5], [0.2, 0.4], 0, id="never so high"),
        pytest.param([], [], 0, id="nothing detected"),
    ],
)
def test_r50(recall, precision, expected):
    assert recall_at_half_precision(np.array(recall), np.array(precision)) == pytest.approx(expected)


def test_r50_passes_over_thresholds_that_detect_nothing():
    assert result_of([[8, 10, 8, 10], [4, 10, 4, 4], [0, 10, 0, 0]]).r50 == 0.8


def test_ois_pools_counts_and_is_no_mean_of_f():
    # The small image is perfect at the second threshold, and the large one has F 0.5 at the first.
    result = result_of([[10, 10, 10, 40], [10, 10, 10, 10]], [[45, 90, 45, 90], [9, 90, 9, 9]])
    assert result.ois == pytest.approx(55 / 100)


def test_ois_takes_the_first_of_tied_thresholds():
    result = result_of([[10, 10, 10, 20], [5, 10, 5, 5]], [[0, 10, 0, 0], [0, 10, 0, 0]])
    assert tuple(result.at_own_best) == (0.5, 0.5, 0.5)


def test_ap_is_the_area_under_the_curve_and_nothing_outside_it():
    # Precision falls evenly from 1 at recall 0.25 to 0.5 at recall 0.75: 51 samples, whose mean is 0.75.
    result = result_of([[75, 100, 75, 150], [25, 100, 25, 25]])
    assert result.ap == pytest.approx(51 * 0.75 / 100)
    assert result.recall_range == (0.25, 0.75)


def test_ods_lies_between_thresholds_where_that_is_better():
    result = result_of([[10, 10, 10, 50], [2, 10, 2, 2]])
    assert [result.ods, result.threshold] == pytest.approx([0.6, 1.5], abs=0.006)


@pytest.mark.parametrize(("level", "nms"), [(1, None), (0.5, None), (0, None), (1, True)])
def test_a_binary_map_has_no_ap(level, nms):
    scenes = [eg.scene("clutter", size=64, blur=1, snr=3, seed=seed) for seed in range(3)]
    truths, graded = [made.truth for made in scenes], [eg.detect(made.image, "canny") for made in scenes]
    result = eg.bench(graded, truths, against=[level * (edges > 0.1) for edges in graded], nms=nms)
    assert result.ap > 0.1
    assert all(
        map(math.isnan, (result.against.rival.ap, result.against.ap.lead, *result.against.rival.intervals["ap"]))
    )
    assert not result.against.ap.significant
    assert result.to_dict()["against"]["rival"]["ap"] is None


def test_the_p_value_is_students():
    # A spread of 0.1 among resamples of 5 images is a standard error of 0.1 x sqrt(5 / 4), with 4 degrees of freedom.
    error = 0.1 * math.sqrt(5 / 4)
    test = paired_difference(2.776445 * error, np.array([-0.1, 0.1]), images=5)
    assert test.p_value == pytest.approx(0.05, abs=1e-6)
    assert test.interval == pytest.approx((0, 2 * test.lead), abs=1e-6)


def test_the_paired_test_agrees_with_the_t_test_where_f_is_a_mean():
    own, rival = np.array([[70, 64, 81, 77, 59, 90, 73, 68], [66, 65, 74, 75, 60, 83, 70, 69]])
    first, second = (result_of(*([[hits, 100, hits, 100]] for hits in side)) for side in (own, rival))
    assert first.versus(second).ods.p_value == pytest.approx(stats.ttest_rel(own, rival).pvalue, rel=0.15)


def test_results_show_their_figures_and_equal_only_equal_ones():
    good, poor = result_of([[9, 10, 9, 10]]), result_of([[1, 10, 1, 10]])
    assert "ODS 0.9000" in repr(good)
    assert good != poor
    assert good == result_of([[9, 10, 9, 10]])
