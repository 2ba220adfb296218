import pytest

import edgegauge as eg
from edgegauge.boundary.curves import read_curves

LAYOUTS = {
    "four columns": "0.1 0.9 0.3 0.45\n0.5 0.6 0.9 0.72\n0.9 0 0 0\n",
    "three columns": "  0.9  0.3  0.45\r\n  0.6  0.9  0.72\r\n  0 NaN NaN\r\n",
    "a header": "Precision\tRecall\n0.3\t0.9\n0.9\t0.6\n",
    "a spreadsheet": '\ufeffMy method\n\n"recall","precision"\n0.9,0.3\n,\n0.6,0.9\n',
    "decimal commas": "T;Precision;Recall\n0,1;0,3;0,9\n0,5;0,9;0,6\n",
}


@pytest.mark.parametrize("layout", LAYOUTS)
def test_every_layout_gives_the_same_curve(tmp_path, layout):
    (tmp_path / "RCF_bdry_thr.txt").write_bytes(LAYOUTS[layout].encode())
    (curve,) = read_curves(tmp_path / "RCF_bdry_thr.txt")
    assert (curve.name, curve.recall.tolist(), curve.precision.tolist()) == ("RCF", [0.9, 0.6], [0.3, 0.9])
    assert curve.best[1:] == pytest.approx((0.615, 0.87, 0.7206), abs=0.002)


@pytest.mark.parametrize(
    ("name", "text", "cause"),
    [
        ("a.txt", "0.9 0.3\n0.6 0.9\n", "no header"),
        ("a.txt", "0.1 0.9 0.3\n0.5 0.6 0.9\n", "not the F"),
        ("a.txt", "90 30 45\n60 90 72\n", "percentages"),
        ("a.txt", "0.9 0.3 0.45\n0.6 0.9\n", "line 2"),
        ("a.txt", "", "no rows"),
        ("a_bdry.txt", "0.7 0.8 0.75 0.8 0.8 0.8 0.8\n", "a_bdry_thr.txt"),
    ],
)
def test_what_is_no_curve_is_refused(tmp_path, name, text, cause):
    (tmp_path / name).write_text(text)
    with pytest.raises(eg.InputError, match=cause):
        read_curves({"A": tmp_path / name})


def test_a_folder_gives_its_curves_and_not_its_summaries(tmp_path, caplog):
    for name in ("A_bdry_thr.txt", "A_bdry.txt", "B.txt", "B_ods.txt", "eval_bdry_thr.txt"):
        (tmp_path / name).write_text(LAYOUTS["three columns"])
    (tmp_path / "README.txt").write_text("Curves")
    assert [curve.name for curve in read_curves(tmp_path)] == ["A", "B", tmp_path.name]
    assert "README.txt" in caplog.text
    with pytest.raises(eg.InputError, match="both called"):
        read_curves([tmp_path, tmp_path / "B.txt"])


def test_published_curves(data):
    best = {curve.name: curve.best.f for curve in read_curves(data / "curves")}
    assert best == pytest.approx({"BSDS500_test_fb_HED": 0.7796, "Canny": 0.6106, "HED": 0.7878}, abs=1e-4)
