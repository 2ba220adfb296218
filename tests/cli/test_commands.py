import shlex
import subprocess
import sys

import numpy as np
import pytest

import edgegauge as eg
from tests.helpers import load, save

SCENES = ("scenes/images", "scenes/truth")


@pytest.fixture
def scenes(cli):
    cli("synth", "--out", "scenes", "--size", 64, "--snr", 5)


def test_help_loads_nothing_heavy():
    code = (
        "import sys; from edgegauge.cli import run; run(['--help']); assert not {'numpy', 'numba'} & set(sys.modules)"
    )
    assert "compare" in subprocess.run([sys.executable, "-c", code], check=True, capture_output=True, text=True).stdout


def test_bad_usage_exits_with_2(cli):
    assert "--frobnicate" in cli("score", "a", "b", "--frobnicate", status=2).err
    assert "no such file" in cli("compare", "a/b", status=2).err


def test_compare_ranks_the_built_in_scenes(cli, tmp_path):
    ranked = cli("compare", "--json").json["detectors"]
    scores = [entry["eqs"] for entry in ranked]
    assert scores == sorted(scores, reverse=True)
    assert {"sobel", "canny", "haralick-11"} <= {entry["name"] for entry in ranked}
    assert all(entry["eqs_interval"][0] < entry["eqs"] < entry["eqs_interval"][1] for entry in ranked)
    page = (tmp_path / "edgegauge-report/report.html").read_text()
    assert page.count('src="') == page.count('src="data:')
    assert "<svg" in page


@pytest.mark.parametrize(("figure", "check"), [("eqs", ["score"]), ("ods", ["bench", "--tolerance-px", 2])])
def test_the_printed_command_applies_the_winner(cli, scenes, figure, check):
    comparing = ["compare", *SCENES, "--detector", "sobel:sigma=1", "--detector", "roberts", "--rank-by", figure]
    cli(*shlex.split(cli(*comparing).out.splitlines()[-1])[1:])
    expected = cli(*comparing, "--json").json["detectors"][0][figure]
    assert cli(*check, "edges", SCENES[1], "--json").json[figure] == pytest.approx(
        expected, abs=0.003 * (figure == "ods") + 1e-9
    )


def test_a_written_map_scores_as_the_array_did(cli, scenes, tmp_path):
    assert cli("detect", SCENES[0], "--out", "maps", "--detector", "canny", "--json").json["images"] == 6
    path = min((tmp_path / SCENES[0]).iterdir())
    assert load(tmp_path / "maps" / path.name) / 65535 == pytest.approx(eg.detect(path, "canny"), abs=1e-5)
    ranked = cli("compare", *SCENES, "--detector", "canny", "--maps", "saved=maps", "--json").json["detectors"]
    assert ranked[0]["eqs"] == pytest.approx(ranked[1]["eqs"], abs=0.005)


def test_a_detectors_scale_does_not_matter():
    scenes = [eg.scene("clutter", snr=4, seed=seed) for seed in range(3)]
    detectors = {"plain": "sobel", "huge": lambda image: eg.detect(image, "sobel") * 1024}
    first, second = eg.compare([s.image for s in scenes], [s.truth for s in scenes], detectors).detectors
    assert (first.eqs, first.ods) == pytest.approx((second.eqs, second.ods), abs=0.004)


def test_a_users_function_may_print_and_take_settings(cli, scenes, tmp_path, monkeypatch):
    source = "import numpy\ndef edges(image, gain=1):\n    print(1)\n    return gain * abs(numpy.gradient(image)[1])\n"
    (tmp_path / "my_detectors.py").write_text(source)
    monkeypatch.syspath_prepend(tmp_path)
    assert (
        cli("compare", *SCENES, "--detector", "my_detectors:edges:gain=2", "--json").json["detectors"][0]["ods"] > 0.3
    )
    loud = ["detect", SCENES[0], "--out", "maps", "--detector", "my_detectors:edges:gain=99"]
    assert "--format npy" in cli(*loud, status=2).err
    cli(*loud, "--format", "npy")
    assert np.load(next((tmp_path / "maps").glob("*.npy"))).max() > 1


def test_names_stay_text(cli, tmp_path):
    made, name = eg.scene("circle", snr=6), "=<b>[red]$x_{$&|"
    for folder, pixels in (("images", made.image), ("truth", made.truth), ("maps", made.truth)):
        save(tmp_path / folder / "<i>[a].png", pixels)
    assert name in cli(
        "compare", "images", "truth", "--detector", "sobel", "--maps", f"{name[1:]}=maps", "--out", "a"
    ).out.replace(name[1:], name)
    eg.write_report(eg.compare("images", "truth", [], maps={name: "maps"}), "b")
    page = (tmp_path / "b/report.html").read_text()
    assert "<b>[red]" not in page
    assert "<i>[a]" not in page
    assert r"\u003ci\u003e[a]" in page
    assert f"'{name}" in (tmp_path / "b/table.csv").read_text()
    assert r"=\<b\>\[red\]\$x\_{\$\&\|" in (tmp_path / "b/table.md").read_text()
    assert r"\$x\_\{\$\&\textbar{}" in (tmp_path / "b/table.tex").read_text()


def test_bench_writes_the_reference_files_and_reads_them_back(cli, scenes, tmp_path):
    cli("detect", SCENES[0], "--out", "maps", "--detector", "sobel")
    result = cli("bench", "maps", SCENES[1], "--nms", "--out", "first", "--json").json
    summary = np.loadtxt(tmp_path / "first/eval_bdry.txt")
    assert summary[[0, 3, 6, 7]] == pytest.approx([result[key] for key in ("threshold", "ods", "ois", "ap")], abs=1e-5)
    assert len(list((tmp_path / "first").glob("*_ev1.txt"))) == 6
    second = [
        "bench",
        "maps",
        SCENES[1],
        "--recipe",
        "rcf",
        "--curve",
        "first=first/eval_bdry_thr.txt",
        "--images",
        SCENES[0],
    ]
    assert "verdict" in cli(*second, "--against", SCENES[1], "--no-against-nms", "--out", "second").out
    assert load(tmp_path / "second/precision-recall.png").shape[0] > 500
    assert "another --out" in cli(*second, "--out", "first", status=2).err


def test_human_agreement_needs_two_annotators(cli, scenes, tmp_path):
    assert "two or more" in cli("bench", "--human", SCENES[1], status=2).err
    line = eg.scene("step").truth
    save(tmp_path / "people/a/1.png", line)
    save(tmp_path / "people/a/2.png", line & (np.arange(64) < 32)[:, None])
    assert cli("bench", "--human", "people", "--json").json["ods"] == pytest.approx(2 / 3)


def test_score_writes_the_distribution_table(cli, tmp_path):
    line = save(tmp_path / "line.png", eg.scene("step").truth)
    assert "EQS 1.000" in cli("score", line, line, "--table", "table.csv").out
    assert (tmp_path / "table.csv").read_text().splitlines()[:2] == [
        "annotator,y,x,TN,TD,LD,RD",
        "1,0,32,1.0,0.0,0.0,0.0",
    ]
