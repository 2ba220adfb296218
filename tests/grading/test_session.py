"""Sessions of grades, from the first answer to the weights, with no browser."""

import json
import shutil
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import edgegauge as eg
from edgegauge.datasets.dataset import Dataset
from edgegauge.grading.samples import samples_of
from edgegauge.grading.tasks import tasks_of
from edgegauge.quality.settings import ScoreSettings
from edgegauge.quality.weights import DEFAULT_WEIGHTS
from edgegauge.weight_fitting.fitting import fit_records, quick_weights
from edgegauge.weight_fitting.records import KINDS, check_record, grades_of
from tests.helpers import randoms

RELEASE = Path(__file__).parents[1] / "release"
HIDDEN = np.array([0.1, 0.3, 0.05, 0.25, 0.3, 0.6])
#: A grader's liking for each of some maps, from their terms.
GRADERS = {
    "hates specks": lambda terms, random: 1 + terms[:, 5] - 0.01 * terms[:, :5].sum(axis=1),
    "wants the least": lambda terms, random: np.linspace(0, 1, len(terms)),
    "wants the most": lambda terms, random: np.linspace(1, 0, len(terms)),
    "contrary": lambda terms, random: 1 - terms @ HIDDEN,
    "random": lambda terms, random: random.random(len(terms)),
    "steady": lambda terms, random: terms @ HIDDEN + random.normal(0, 0.04, len(terms)),
}


def answer_to(task, grader, random):
    liking = GRADERS[grader](np.array([shown.measure("terms") for shown in task.maps]), random)
    return {
        "absolute": float(liking[0].clip(0, 1)),
        "relative": np.argsort(-liking).tolist(),
        "threshold": int(liking.argmax()),
    }[task.method]


def records_of(tasks, counts, grader, random):
    return [
        {"task": task.name, "method": method, "answer": answer_to(task, grader, random), **task.measures()}
        for method, count in zip(KINDS, counts)
        for task in tasks[method][:count]
    ]


def assert_usable(weights):
    assert sum(weights[:5]) == pytest.approx(1)
    assert 0 <= min(weights) <= max(weights) <= 4 + 1e-6


sessions = st.tuples(*[st.just(0) | st.integers(1, 12)] * 3).filter(lambda counts: sum(counts) >= 5)


@settings(max_examples=100)
@given(counts=sessions, grader=st.sampled_from(list(GRADERS)), random=randoms)
def test_any_session_has_usable_weights_to_show(tasks, counts, grader, random):
    shuffled = {method: [listed[at] for at in random.permutation(len(listed))] for method, listed in tasks.items()}
    records = records_of(shuffled, counts, grader, random)
    for record in records:
        check_record(record)
    assert_usable(quick_weights(grades_of(records)))


@settings(max_examples=8)
@given(counts=sessions, grader=st.sampled_from(list(GRADERS)), random=randoms)
def test_any_session_fits_in_full(tasks, counts, grader, random):
    fitted = fit_records(records_of(tasks, counts, grader, random))
    assert_usable(fitted.weights)
    assert fitted.answers == sum(counts)
    assert np.isfinite([*np.ravel(fitted.intervals), *fitted.held_out.values()]).all()


@pytest.mark.parametrize(
    ("counts", "solver"),
    [
        ((0, 3, 0), "default"),
        ((0, 3, 0), "appendix-b"),
        ((0, 0, 10), "default"),
        ((0, 0, 10), "appendix-b"),
    ],
)
def test_a_grader_who_hates_specks_gets_weights_that_do_too(tasks, counts, solver):
    weights = fit_records(records_of(tasks, counts, "hates specks", None), solver).weights
    assert_usable(weights)
    assert weights.noisiness > 0.5


def test_grades_that_follow_noise_alone_stop_at_the_limit():
    """The likeliest first five weights are all 0 here."""
    indices = [[1, 1, 1, 1, 1, -0.5], [0.7, 0.7, 0.7, 0.7, 0.7, 0]]
    fitted = fit_records([{"task": "", "method": "threshold", "answer": 1, "indices": indices}] * 30)
    assert fitted.weights == pytest.approx([22 / 49, 9 / 49, 5 / 49, 2 / 49, 11 / 49, 4], abs=1e-4)
    assert fitted.agreement == 1
    assert "held at 4" in "".join(fitted.notes)


def test_grades_that_no_weights_explain_leave_the_default(tasks):
    fitted = fit_records(records_of(tasks, (0, 0, 20), "contrary", None))
    assert fitted.weights == pytest.approx(DEFAULT_WEIGHTS, abs=0.05)
    assert "no better than the default" in fitted.notes[-1]


def test_three_kinds_of_grade_together_recover_a_grader_better_than_any_one(tasks):
    def miss(*counts):
        found = [
            quick_weights(grades_of(records_of(tasks, counts, "steady", np.random.default_rng(seed))))
            for seed in range(8)
        ]
        return abs(np.array(found) - HIDDEN).mean()

    assert miss(4, 4, 6) < min(miss(4, 0, 0), miss(0, 4, 0), miss(0, 0, 6))
    assert miss(30, 15, 40) < 0.04


@pytest.mark.parametrize("method", KINDS)
def test_each_misfit_has_the_slope_that_it_gives(tasks, method):
    (grades,) = grades_of(records_of(tasks, [6 * (other == method) for other in KINDS], "contrary", None))
    at, steps = 9 * HIDDEN, 1e-6 * np.eye(6)
    slopes = [(grades.misfit(at + step)[0] - grades.misfit(at - step)[0]) / 2e-6 for step in steps]
    assert grades.misfit(at)[1] == pytest.approx(slopes, abs=1e-5)


def test_a_version_1_file_resumes_and_loses_nothing(start_session, tmp_path):
    path = shutil.copy(RELEASE / "version-1/grades.json", tmp_path)
    old, before = json.loads(Path(path).read_text())["grades"], eg.fit(path, "threshold")
    session = start_session()
    assert session.state("absolute")["last"] is None
    session.answer(session.state("absolute")["task"]["name"], 0.5)
    content = json.loads(Path(path).read_text())
    assert (content["format_version"], content["grades"][:-1]) == (2, old)
    assert (len(content["grades"][-1]["precision"]), content["grades"][-1]["reach_px"]) == (1, 5)
    assert eg.fit(path, "threshold") == before
    assert "1 with 5, 18 with inf" in session.finish().notes[0]


def test_version_2_grades_give_what_they_gave():
    fitted = eg.fit(RELEASE / "version-2/grades.json")
    assert (fitted.method, fitted.basis()) == ("combined", "6 scores, 2 orders and 2 thresholds")
    assert fitted.weights == pytest.approx([0.1042, 0.2366, 0.1281, 0.2705, 0.2606, 0.6], abs=2e-3)


def test_a_stored_precision_moves_the_guard():
    record = {"task": "", "method": "absolute", "answer": 0.5, "indices": [[1, 1, 1, 1, 1, 0]]}
    assert grades_of([record])[0].terms.tolist() == [[1, 1, 1, 1, 1, 0]]
    assert grades_of([record | {"precision": [0.2]}])[0].terms.tolist() == [[0.5] * 5 + [-0.5]]


def test_ignored_pixels_are_neither_shown_nor_scored():
    made, ignored = eg.scene("clutter", size=96, blur=1, snr=6), np.zeros((96, 96), bool)
    ignored[:, 60:] = True
    dataset = Dataset.of_images([made.image], [made.truth], ignore=[ignored])
    samples = samples_of(dataset, 0, ScoreSettings(reach_px=3))[:2]
    for task in tasks_of(samples)["threshold"][:2]:
        assert task.layout()["ignored"]
        for shown in task.maps[::5]:
            assert not shown.edges[ignored].any()
            scored = eg.score(shown.edges, made.truth, ignore=ignored, reach_px=3)
            assert shown.measure("precision") == pytest.approx(scored.precision)
            assert shown.measure("terms") @ scored.settings.weights == pytest.approx(scored.eqs)
