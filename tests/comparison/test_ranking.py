import shlex
from dataclasses import replace

import numpy as np
import pytest
from scipy import stats

import edgegauge as eg
from edgegauge.comparison.evaluation import IMAGES_SURVEYED
from tests.helpers import save

SCENES = [eg.scene("clutter", size=72, blur=1, snr=5, seed=seed) for seed in range(IMAGES_SURVEYED + 4)]
IMAGES, TRUTHS = [made.image for made in SCENES], [made.truth for made in SCENES]


def compare(detectors, count=6, **options):
    return eg.compare(IMAGES[:count], TRUTHS[:count], detectors, overlays=False, **options)


@pytest.mark.parametrize("rank_by", ["eqs", "ods"])
@pytest.mark.parametrize("count", [3, len(SCENES)])
def test_each_row_has_the_f_of_its_own_command(cli, tmp_path, rank_by, count):
    for number, made in enumerate(SCENES[:count]):
        save(tmp_path / f"my images/{number}.png", made.image)
        save(tmp_path / f"truth/{number}.png", made.truth)
    ranking = eg.compare(
        "my images", "truth", ["sobel:sigma=1", "canny", "canny+closed", "opencv-canny"], rank_by=rank_by
    )
    assert ranking.command == ranking.best.command
    for row in ranking.detectors:
        cli(*shlex.split(row.command)[1:])
        assert eg.bench("edges", "truth", tolerance_px=2).ods == pytest.approx(row.f, abs=1e-9)
        if rank_by == "eqs":
            assert eg.score("edges", "truth", threshold=1).eqs == pytest.approx(row.eqs, abs=1e-9)
        assert sum(row.contributions.values()) == pytest.approx(row.eqs)


def test_chance_and_people_mark_the_scale():
    alone = compare(["canny"])
    assert (alone.people, alone.verdict) == (None, None)
    assert -alone.settings.weights.noisiness < alone.chance < 0 < alone.best.eqs
    moved = np.roll(TRUTHS[0], 1, axis=0)
    expected = np.mean([eg.score(*pair).eqs for pair in ((TRUTHS[0], moved), (moved, TRUTHS[0]))])
    assert eg.compare(IMAGES[0], [TRUTHS[0], moved], "canny").people == pytest.approx(expected)


def test_a_winner_no_better_than_chance_points_to_learn():
    ranking = eg.compare(IMAGES[:4], TRUTHS[4:8], ["canny", "log"], overlays=False)
    assert "little better than chance" in ranking.verdict
    assert "learn" in repr(ranking)
    good = compare(["canny"])
    assert "F of only 0.40" in replace(good, detectors=(replace(good.best, f=0.4),)).verdict


def test_with_no_truth_there_is_no_winner(cli, tmp_path):
    save(tmp_path / "images/a.png", IMAGES[0])
    out = cli("compare", "images", *(word for name in ("canny", "log", "sobel") for word in ("--detector", name))).out
    assert "no winner" in out
    assert out.splitlines()[-1].split() == ["edgegauge", "detect", "images", "--detector", "auto", "--out", "edges"]


@pytest.mark.parametrize(("shape", "given", "expected"), [((40, 40), None, 2), ((3, 2000), None, 5), ((40, 40), 7, 7)])
def test_the_radius_runs_from_2_to_5_unless_it_is_set(shape, given, expected):
    made = eg.scene("step", size=shape, snr=9)
    assert eg.compare(made.image, made.truth, "canny", radius_px=given).radius_px == (expected, expected)


def test_the_lead_over_each_row_is_a_paired_test():
    ranking = compare(["log", "canny", "canny"], count=16)
    winner, twin, last = ranking.detectors
    assert (winner.behind_winner, twin.behind_winner.lead, twin.behind_winner.p_value) == (None, 0, 1)
    paired = stats.ttest_rel(winner.image_scores("eqs"), last.image_scores("eqs"))
    assert last.behind_winner.lead == pytest.approx(winner.eqs - last.eqs)
    assert last.behind_winner.interval == pytest.approx(tuple(paired.confidence_interval()), abs=0.004)
    assert np.log(last.behind_winner.p_value) == pytest.approx(np.log(paired.pvalue), rel=0.15)


def test_edges_only_in_images_that_the_survey_skips_are_found():
    images, truths = [np.full_like(IMAGES[0], 120)] * 40, [np.zeros_like(TRUTHS[0])] * 40
    images[1], truths[1] = IMAGES[0], TRUTHS[0]
    assert eg.compare(images, truths, "canny", overlays=False).best.ods > 0.9


def test_ignored_pixels_count_for_nothing():
    right_half = np.broadcast_to(np.arange(72) >= 36, (72, 72))
    maps = [truth | right_half & (np.arange(72)[:, None] % 3 == 0) for truth in TRUTHS[:2]]
    maps = [np.where(np.arange(72) == 36, truth, edges) for edges, truth in zip(maps, TRUTHS)]
    ranking = eg.compare(IMAGES[:2], TRUTHS[:2], [], maps={"own": maps}, ignore=[right_half] * 2)
    assert (ranking.best.eqs, ranking.best.f, ranking.best.command) == (1, 1, None)
