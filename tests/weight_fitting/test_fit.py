import csv
import io
from dataclasses import replace

import numpy as np
import pytest

import edgegauge as eg
from edgegauge.grading.samples import generated_samples
from edgegauge.quality.settings import ScoreSettings
from edgegauge.quality.weights import PRESETS
from edgegauge.weight_fitting.choices import Choices
from edgegauge.weight_fitting.fitting import quick_weights
from edgegauge.weight_fitting.orders import Orders
from tests.helpers import THESIS, save

TABLE = THESIS / "graded-edges.csv"
TEXT = TABLE.read_text()
OLD_GRADES = THESIS.parent / "release/version-1/grades.json"


def test_absolute_grading():
    printed = np.loadtxt(THESIS / "weights.csv", delimiter=",", skiprows=1, usecols=range(1, 7))[0]
    assert eg.fit(TABLE, "absolute", solver="lms").unscaled == pytest.approx(printed, abs=0.01)
    fitted = eg.fit(TABLE, "absolute")
    assert round(fitted.rms_error, 2) == 4.43 < fitted.held_out["fitted"] < fitted.held_out["default"]
    assert sum(fitted.weights[:5]) == pytest.approx(1)
    assert all(low < weight < high for weight, (low, high) in zip(fitted.weights, fitted.intervals))


def test_relative_grading():
    searched = eg.fit(TABLE, "relative", solver="appendix-b")
    assert (searched.weights, searched.rank_error) == (pytest.approx(PRESETS["relative"]), 64)
    assert eg.fit(TABLE, "relative").rank_error <= 62


def test_tied_scores_count_against_the_user_but_tied_ranks_do_not():
    same, weights = np.ones((3, 6)), np.ones((1, 6))
    assert Orders(same, np.array([1, 2, 3]), np.zeros(3)).errors(weights) == 4
    assert Orders(same, np.array([1, 1, 1]), np.zeros(3)).errors(weights) == 0


def test_a_simulated_grader_is_recovered_from_40_noisy_choices():
    def choices(seed):
        terms = [sample.options.terms for patch in generated_samples(seed, ScoreSettings()) for sample in patch]
        return Choices.of(terms, [0] * len(terms), {})

    seen, new, random, agreement = choices(0).take(np.arange(40)), choices(1), np.random.default_rng(0), []
    for _ in range(10):
        hidden = np.append(random.dirichlet([2] * 5), random.uniform(0.05, 0.5))
        graded = replace(seen, chosen=seen.picks(seen.terms @ hidden + random.normal(0, 0.02, seen.shown.shape)))
        agreement.append(np.mean(new.picks(new.terms @ quick_weights([graded])) == new.picks(new.terms @ hidden)))
    assert np.mean(agreement) >= 0.85


def rewritten(change=lambda cell: cell, **dialect):
    text = io.StringIO()
    csv.writer(text, **dialect).writerows([change(cell) for cell in row] for row in csv.reader(io.StringIO(TEXT)))
    return text.getvalue()


SPREADSHEETS = {
    "byte order mark": "\ufeff" + "\r\n".join(line.partition(",")[2] for line in TEXT.split()),
    "decimal commas": rewritten(lambda cell: cell.replace(".", ","), delimiter=";"),
    "quoted decimal commas": rewritten(lambda cell: cell.replace(".", ",")),
    "tabs": rewritten(delimiter="\t"),
    "other case": TEXT.swapcase().replace("_", " "),
    "empty rows": TEXT.replace("\n", "\n\n,,,,,,,,,\n"),
    "title": "sep=,\nMy grades\n\n" + TEXT,
}


@pytest.mark.parametrize("form", SPREADSHEETS)
def test_spreadsheet_forms_give_the_same_weights(tmp_path, form):
    (tmp_path / "grades.csv").write_text(SPREADSHEETS[form], "utf-8", newline="")
    assert eg.fit(tmp_path / "grades.csv", "absolute").weights == eg.fit(TABLE, "absolute").weights


def test_scales_and_first_rank_do_not_matter(tmp_path):
    table, path = np.loadtxt(TABLE, delimiter=",", skiprows=1) + np.eye(10)[9], tmp_path / "grades.csv"
    expected = pytest.approx(eg.fit(TABLE, "absolute").weights)
    for divisor, options in ((100, {}), (10, {"full_marks": 10})):
        np.savetxt(
            path, table / np.where(np.arange(10) == 7, divisor, 1), delimiter=",", header=TEXT.split()[0], comments=""
        )
        assert eg.fit(path, "absolute", **options).weights == expected
    assert eg.fit(path, "relative", solver="appendix-b").rank_error == 64
    with pytest.raises(eg.InputError, match="full_marks="):
        eg.fit(path, "absolute")


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (TEXT.replace("-0.841", "0.841"), "line 15: n is 0.841"),
        (TEXT.replace("0.851", "high", 1), "line 4: s is 'high'"),
        (TEXT.replace("subjective_score", "mark"), "no row names the columns"),
        (TEXT.replace(".", ","), "decimal commas"),
        ("\n".join(TEXT.split()[:3]), "at least 5"),
    ],
    ids=range(5),
)
def test_a_bad_table_is_explained(tmp_path, text, message):
    (tmp_path / "grades.csv").write_text(text)
    with pytest.raises(eg.InputError, match=message):
        eg.fit(tmp_path / "grades.csv", "absolute")


def test_a_table_of_paths(tmp_path):
    lines = ["edges,truth,image,threshold,user_threshold,subjective_score"]
    for seed in range(12):
        made = eg.scene("circle", blur=1, snr=4 + seed, seed=seed)
        strength = (eg.detect(made.image, "sobel:sigma=0.7") * 65535).astype(np.uint16)
        for folder, pixels in (("edges", strength), ("truth", made.truth), ("images", made.image)):
            save(tmp_path / folder / f"{seed}.png", pixels)
        best = eg.score(strength, made.truth, weights="absolute")
        lines.append(
            f"edges/{seed}.png,truth/{seed}.png,images/{seed}.png,{best.threshold},{best.threshold},{best.eqs}"
        )
    (tmp_path / "grades.csv").write_text("\n".join(lines))
    assert eg.fit(tmp_path / "grades.csv", "absolute").rms_error < 0.01
    with pytest.raises(eg.InputError, match="is an input"):
        eg.fit(tmp_path / "grades.csv", "absolute", out=tmp_path / "truth/0.png", overwrite=True)
    fitted = eg.fit(tmp_path / "grades.csv", "threshold")
    assert fitted.agreement >= 0.75
    assert set(fitted.held_out) == {"fitted", "default", "pratt", "kitchen_rosenfeld"}


def test_a_table_of_paths_is_scored_with_the_reach(tmp_path):
    truth, lines = eg.scene("step").truth, ["edges,truth,subjective_score"]
    save(tmp_path / "truth.png", truth)
    for spurs in range(1, 7):
        edges = truth.copy()
        edges[: 8 * spurs : 8, 16:48] = True
        save(tmp_path / f"{spurs}.png", edges)
        lines.append(f"{spurs}.png,truth.png,{max(eg.score(edges, truth, reach_px=np.inf).eqs, 0)}")
    (tmp_path / "grades.csv").write_text("\n".join(lines))
    unlimited = eg.fit(tmp_path / "grades.csv", "absolute", reach_px=np.inf, out=tmp_path / "weights.json")
    assert unlimited.held_out["default"] < 0.01 < 5 < eg.fit(tmp_path / "grades.csv", "absolute").held_out["default"]
    assert unlimited.options()[-2:] == ["--reach", "inf"]


def test_a_table_of_paths_reads_regions_and_masks(tmp_path):
    regions, ignored = np.tile(np.arange(64) >= 32, (64, 1)), np.tile(np.arange(64) < 20, (64, 1))
    save(tmp_path / "truth.png", regions)
    save(tmp_path / "mask.png", ignored)
    lines = ["edges,truth,ignore,subjective_score"]
    for rows in range(30, 60, 6):
        edges = np.zeros_like(regions)
        edges[:rows, 32] = edges[::3, 5] = True
        save(tmp_path / f"{rows}.png", edges)
        lines.append(f"{rows}.png,truth.png,mask.png,{eg.score(edges & ~ignored, regions, truth_kind='regions').eqs}")
    (tmp_path / "grades.csv").write_text("\n".join(lines))
    assert eg.fit(tmp_path / "grades.csv", "absolute", truth_kind="regions").held_out["default"] < 0.01


def test_a_column_of_precisions_moves_the_guard_and_a_blank_means_twice_the_thinness(tmp_path):
    def fitted(precision, score_of):
        rows = [f"{c},1,0.1,1,1,0,{precision},{score_of(0.5 + c / 2)}" for c in (0.2, 0.4, 0.6, 0.8, 1)]
        (tmp_path / "grades.csv").write_text("\n".join(["C,S,T,L,D,N,P,subjective_score", *rows]))
        return eg.fit(tmp_path / "grades.csv", "absolute")

    assert fitted(1, lambda raw: raw).weights.continuity == pytest.approx(0.5, abs=1e-3)
    # g = 2.5 P = 0.5 halves the score.
    assert fitted(0.2, lambda raw: raw / 2).weights.continuity == pytest.approx(0.5, abs=1e-3)
    assert fitted("", lambda raw: raw / 2).weights == fitted(0.2, lambda raw: raw / 2).weights


@pytest.mark.parametrize("overwrite", [[], ["--overwrite"]])
@pytest.mark.parametrize("out", ["grades.json", "./sub/../grades.json", "link.json", "."])
def test_the_grades_are_never_replaced_by_weights(cli, tmp_path, out, overwrite):
    (tmp_path / "grades.json").write_bytes(content := OLD_GRADES.read_bytes())
    (tmp_path / "link.json").hardlink_to(tmp_path / "grades.json")
    (tmp_path / "sub").mkdir()
    cli("fit", "grades.json", "--out", out, *overwrite, status=2)
    assert (tmp_path / "grades.json").read_bytes() == content


def test_other_grades_are_replaced_only_on_demand(cli, tmp_path):
    (tmp_path / "grades.json").write_bytes(content := OLD_GRADES.read_bytes())
    command = ("fit", TABLE, "--method", "absolute", "--out", "grades.json")
    assert "--overwrite" in cli(*command, status=2).err
    with pytest.raises(eg.InputError, match="overwrite=True"):
        eg.fit(TABLE, "absolute").save(tmp_path / "grades.json")
    assert (tmp_path / "grades.json").read_bytes() == content
    cli(*command, "--overwrite")
    assert "edgegauge-weights" in (tmp_path / "grades.json").read_text()


def test_a_table_needs_a_method_and_has_no_use_for_a_reach():
    with pytest.raises(eg.InputError, match="absolute, relative, threshold"):
        eg.fit(TABLE)
    assert "changes nothing" in eg.fit(TABLE, "absolute", reach_px=9).notes[0]


def test_a_fit_prints_briefly_and_equals_only_its_like(tmp_path):
    fitted = eg.fit(TABLE, "absolute")
    assert fitted == eg.fit(TABLE, "absolute", out=tmp_path / "weights.json") != eg.fit(TABLE, "absolute", solver="lms")
    assert "37 scores" in repr(fitted)
    assert len(repr(fitted).splitlines()) == 2
    assert fitted._repr_html_().count("<tr>") == 7


def test_the_weights_file_is_taken_everywhere(cli, tmp_path):
    weights = cli("fit", TABLE, "--method", "absolute", "--out", "mine.json", "--json").json["weights"]
    line = save(tmp_path / "line.png", eg.scene("step").truth)
    for command in (
        ["score", line, line],
        ["predict", "--blur", 1, "--snr", 8],
        ["compare", line, line, "--detector", "sobel"],
    ):
        assert cli(*command, "--weights", "mine.json", "--json").json["settings"]["weights"] == pytest.approx(weights)
    assert "held-out" in cli("fit", TABLE, "--method", "relative", "--solver", "appendix-b", "--out", "mine.json").out
