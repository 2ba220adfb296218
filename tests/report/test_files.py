"""The files beside a report, and the folder that holds them."""

import csv
from dataclasses import replace

import numpy as np
import pytest

import edgegauge as eg
from edgegauge.report import folder
from tests.report.examples import HOSTILE, LONG, TRUTHS, maps, result_of

LINE = np.eye(9)[[4] * 9]


def table(path):
    with path.open(encoding="utf-8", newline="") as file:
        return list(csv.DictReader(file))


def contents(out):
    return {path.name: path.read_bytes() for path in out.iterdir()}


def test_the_ranking_s_tables_hold_the_applied_threshold_and_its_f(report_of):
    out, ranking = report_of("compare").parent, result_of("compare")
    rows = table(out / "table.csv")
    assert [float(row["F"]) for row in rows] == [standing.f for standing in ranking.detectors]
    assert f"--threshold {rows[0]['Threshold']} " in ranking.command
    assert rows[0]["Threshold"] in (out / "table.tex").read_text(encoding="utf-8")
    assert [row["AP"] == "" for row in rows] == [row["Detector"] == HOSTILE for row in rows]


def test_a_missing_ap_is_blank_in_every_table(tmp_path):
    eg.write_report(eg.bench(LINE, LINE), tmp_path, name="binary")
    assert table(tmp_path / "table.csv")[0]["AP"] == ""
    assert "| binary | 1.000 | 1.000 |  | 1.000 |" in (tmp_path / "table.md").read_text()
    assert r"binary & 1.000 & 1.000 &  & 1.000 \\" in (tmp_path / "table.tex").read_text()


def test_the_class_table_has_a_row_for_each_method_and_a_column_for_each_class(report_of):
    out, result = report_of("classes").parent, result_of("classes")
    own, rival = table(out / "table.csv")
    assert list(own) == ["Method", *(one.name for one in result.classes), "MF"]
    assert (own["Method"], float(own["MF"]), float(rival["MF"])) == (LONG, result.mf, result.against.rival.mf)
    assert result.mf > result.against.rival.mf
    for one in result.classes:
        assert float(own[one.name]) == one.ods
        assert np.array_equal(np.loadtxt(out / f"class_{one.number:03d}/b_ev1.txt", ndmin=2)[:, 1:], one.counts[1])


def test_regions_get_the_reference_s_files_and_a_table(report_of):
    out, result = report_of("regions").parent, result_of("regions")
    assert np.loadtxt(out / "eval_cover.txt")[1] == pytest.approx(result.covering.ods, abs=1e-5)
    assert [float(row["VOI ODS"]) for row in table(out / "table.csv")] == [result.voi.ods, result.against.rival.voi.ods]


def test_images_of_one_name_in_different_folders_keep_their_own_counts(tmp_path):
    edges = {"day/1": LINE, "night/1": LINE.T, "../Day/1": 0 * LINE}
    result = eg.bench(edges, dict.fromkeys(edges, LINE))
    eg.write_report(result, tmp_path)
    written = [np.loadtxt(path, ndmin=2)[:, 1:] for path in sorted(tmp_path.glob("*_ev1.txt"))]
    assert np.array_equal(written, result.counts)


def test_a_folder_holds_one_run_and_nothing_of_the_user_s_is_lost(tmp_path, monkeypatch):
    first, second = (eg.bench({name: LINE}, {name: LINE}) for name in ("first", "second"))
    (tmp_path / "table.csv").write_text("mine")
    with pytest.raises(eg.InputError, match="overwrite=True"):
        eg.write_report(first, tmp_path)
    assert contents(tmp_path) == {"table.csv": b"mine"}
    eg.write_report(first, tmp_path, overwrite=True)
    before, write = contents(tmp_path), folder.write_whole

    def full_disk(path, content):
        if path.name == "report.html":
            raise OSError("no space left")
        write(path, content)

    with monkeypatch.context() as patch:
        patch.setattr(folder, "write_whole", full_disk)
        with pytest.raises(OSError, match="no space"):
            eg.write_report(second, tmp_path)
    assert contents(tmp_path) == before
    eg.write_report(second, tmp_path)
    assert [path.name for path in tmp_path.glob("*_ev1.txt")] == ["second_ev1.txt"]


def test_a_curve_that_is_drawn_is_never_replaced(tmp_path):
    result = eg.bench(maps("canny"), TRUTHS)
    eg.write_report(result, tmp_path)
    with pytest.raises(eg.InputError, match="is an input"):
        eg.write_report(replace(result), tmp_path, curves={"old": tmp_path / "eval_bdry_thr.txt"}, overwrite=True)
