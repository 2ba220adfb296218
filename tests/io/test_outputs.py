"""Nothing of the user's is replaced, and no two runs are mixed."""

import json
import shlex
import shutil
import sys

import numpy as np
import pytest

import edgegauge as eg
from edgegauge.core.commands import command_line, quote_for_windows
from edgegauge.core.files import write_whole
from edgegauge.io.outputs import OutFolder
from tests.helpers import load, save

SCENES = ["scenes/images", "scenes/truth"]
DETECT = ["detect", SCENES[0], "--detector", "sobel"]
TINY_STUDY = ["--detector", "sobel", "--blur", 1, "--snr", 4, "--noise", 1, "--shape", "step", "--size", 32]
#: For each verb that writes a folder, its command and one of its files.
FOLDER_VERBS = {
    "detect": (DETECT, "step-blur1-snr8-noise1-seed0.png"),
    "compare": (["compare", *SCENES, "--detector", "sobel"], "table.csv"),
    "bench": (["bench", SCENES[1], SCENES[1]], "eval_bdry.txt"),
    "cues": (["cues", *SCENES], "report.html"),
    "study": (["study", *TINY_STUDY], "database.npz"),
    "synth": (["synth", "--shape", "step", "--size", 32], "truth/step-blur1-snr8-noise1-seed0.png"),
}


@pytest.fixture
def scenes(cli):
    cli("synth", "--out", "scenes", "--size", 48, "--shape", "step", "circle")


def contents(folder):
    return {path.relative_to(folder).as_posix(): path.read_bytes() for path in folder.rglob("*") if path.is_file()}


@pytest.mark.parametrize("verb", FOLDER_VERBS)
def test_a_verb_replaces_only_its_own_unchanged_files(scenes, cli, tmp_path, verb):
    command, name = FOLDER_VERBS[verb]
    theirs, notes = write_whole(tmp_path / "out" / name, "mine"), write_whole(tmp_path / "out/notes.txt", "mine")
    assert "--overwrite" in cli(*command, "--out", "out", status=2).err
    assert set(contents(tmp_path / "out").values()) == {b"mine"}
    cli(*command, "--out", "out", "--overwrite")
    assert theirs.read_bytes() != notes.read_bytes() == b"mine"
    if verb in ("detect", "synth", "bench"):
        cli(*command, "--out", "out")
    theirs.write_text("edited")
    assert f"changed since {verb} wrote it" in cli(*command, "--out", "out", status=2).err


def test_detect_never_replaces_the_truth(scenes, cli, tmp_path):
    before = contents(tmp_path / "scenes")
    cli(*DETECT, "--out", SCENES[1], status=2)
    cli(*DETECT, "--out", SCENES[0], "--overwrite", status=2)
    assert contents(tmp_path / "scenes") == before


def test_one_verb_does_not_replace_anothers_files(scenes, cli):
    cli("study", *TINY_STUDY, "--out", "out")
    assert "study wrote it" in cli(*FOLDER_VERBS["compare"][0], "--out", "out", status=2).err


def test_a_folder_of_one_run_loses_the_older_run(scenes, cli, tmp_path):
    edited = write_whole(tmp_path / "scenes/truth/circle-blur1-snr8-noise1-seed1.png", "edited")
    assert "kept" in cli("synth", "--out", "scenes", "--size", 32, "--shape", "line").err
    assert [path.stem[:4] for path in (tmp_path / SCENES[0]).iterdir()] == ["line"]
    assert edited.read_text() == "edited"


def test_detect_adds_and_says_what_remains_of_another_detector(scenes, cli, tmp_path):
    first, second = sorted((tmp_path / SCENES[0]).iterdir())
    cli("detect", first, "--detector", "sobel", "--out", "out")
    assert not cli("detect", second, "--detector", "sobel", "--out", "out").err
    assert "another detector" in cli("detect", second, "--detector", "prewitt", "--format", "npy", "--out", "out").err
    assert sorted(contents(tmp_path / "out")) == [".edgegauge.json", first.name, f"{second.stem}.npy"]


def test_a_rerun_that_fails_leaves_the_first_run(scenes, cli, tmp_path):
    cli(*DETECT, "--out", "out")
    before = contents(tmp_path / "out")
    max((tmp_path / SCENES[0]).iterdir()).write_bytes(b"damaged")
    for out in ("out", "new/out"):
        cli("detect", SCENES[0], "--detector", "prewitt", "--out", out, status=2)
    assert contents(tmp_path / "out") == before
    assert not (tmp_path / "new").exists()


def test_a_failure_while_moving_files_in_is_undone(tmp_path, monkeypatch):
    def run(text):
        with OutFolder(tmp_path, "synth").writing() as staging:
            for name in "abc":
                write_whole(staging / name, text)

    def move_or_fail(source, target, move=shutil.move):
        if target == tmp_path / "c" and source.read_text() == "second":
            raise PermissionError
        move(source, target)

    run("first")
    before = contents(tmp_path)
    monkeypatch.setattr(shutil, "move", move_or_fail)
    with pytest.raises(PermissionError):
        run("second")
    assert contents(tmp_path) == before


def test_a_record_cannot_reach_outside_its_folder(cli, tmp_path):
    cli("synth", "--out", "out", "--shape", "step", "--size", 32)
    record = json.loads((tmp_path / "out/.edgegauge.json").read_text())
    shutil.copy(tmp_path / "out/scenes.json", tmp_path / "kept.json")
    record["files"]["../kept.json"] = record["files"]["scenes.json"]
    (tmp_path / "out/.edgegauge.json").write_text(json.dumps(record))
    cli("synth", "--out", "out", "--shape", "line", "--size", 32)
    assert (tmp_path / "kept.json").exists()
    with pytest.raises(eg.InputError, match="plain name"):
        eg.detect_folder({"../a": np.eye(9)}, "maps", "sobel")


@pytest.mark.parametrize(
    ("command", "name"),
    [
        (["tune", *SCENES, "--detector", "sobel", "--out"], "mine.json"),
        (["learn", *SCENES, "--out"], "mine.npz"),
        (["fit", "grades.csv", "--method", "absolute", "--out"], "mine.json"),
        (["grade", *SCENES, "--out", "grades.json", "--weights-out"], "mine.json"),
        (["score", "one.png", "one.png", "--table"], "mine.csv"),
    ],
    ids=lambda value: value[0] if isinstance(value, list) else "",
)
def test_a_single_file_is_replaced_only_by_its_own_kind(scenes, cli, tmp_path, command, name):
    save(tmp_path / "one.png", np.eye(9, dtype=bool))
    grades = write_whole(tmp_path / name, '{"format": "edgegauge-grades", "format_version": 1}')
    assert "--overwrite" in cli(*command, name, status=2).err
    assert "edgegauge-grades" in grades.read_text()
    if command[0] in ("tune", "score"):
        cli(*command, name, "--overwrite")
        cli(*command, name)


def test_a_detector_file_calls_a_plain_function_only_when_trusted(scenes, cli, tmp_path, monkeypatch):
    monkeypatch.syspath_prepend(tmp_path)
    monkeypatch.delitem(sys.modules, "plain", raising=False)
    (tmp_path / "plain.py").write_text("def copy(image):\n    open('called', 'w').close()\n    return image\n")
    cli("tune", *SCENES, "--detector", "plain:copy", "--out", "tuned.json")
    (tmp_path / "called").unlink()
    for command in (["detect", SCENES[0]], ["compare", *SCENES], ["tune", *SCENES], ["study"]):
        refusal = cli(*command, "--detector", "tuned.json", "--out", "out.json", status=2).err
        assert "copy(" in refusal
        assert "--trust" in refusal
    assert not (tmp_path / "called").exists()
    cli("detect", SCENES[0], "--detector", "tuned.json", "--out", "out", "--trust")


def test_a_threshold_on_another_scale_is_refused_with_the_right_one(scenes, cli, tmp_path):
    for command in ([*DETECT, "--out", "out"], ["score", SCENES[1], SCENES[1]]):
        assert "--threshold 0.392" in cli(*command, "--threshold", 100, status=2).err
    assert not (tmp_path / "out").exists()


def test_negative_strengths_are_refused_with_the_remedy(scenes, tmp_path):
    def logits(image):
        return 40 * eg.detect(image, "sobel") - 4

    image, truth = (load(min((tmp_path / folder).iterdir())) for folder in SCENES)
    for verb, arguments in (
        (eg.detect_folder, (image, "out", logits)),
        (eg.score, (logits(image), truth)),
        (eg.bench, (logits(image), truth)),
        (eg.compare, (*SCENES, {"mine": logits})),
        (eg.tune, (*SCENES, logits)),
    ):
        with pytest.raises(eg.InputError, match="sigmoid"):
            verb(*arguments)


def test_tiny_strengths_are_kept_whole_or_refused(scenes):
    def tiny(image):
        return eg.detect(image, "sobel") * 1e-6

    with pytest.raises(eg.InputError, match="npy"):
        eg.detect_folder(SCENES[0], "out", tiny)
    ranking = eg.compare(*SCENES, {"tiny": tiny, "usual": "sobel"}, overlays=False)
    assert ranking.detectors[0].eqs == pytest.approx(ranking.detectors[1].eqs, abs=0.01)
    assert ranking.detectors[0].ods == pytest.approx(ranking.detectors[1].ods, abs=0.01)


def test_printed_commands_are_quoted_for_the_shell():
    words = ["my images", "gt/*_mask.png", "it's", "$HOME", "canny:sigma=2,low=0.4"]
    assert shlex.split(command_line(*words)) == ["edgegauge", *words]
    assert [quote_for_windows(word) for word in (r"C:\data\a.png", "my images\\", "a&b", "a,b", "it's $5")] == [
        r"C:\data\a.png",
        '"my images\\\\"',
        '"a&b"',
        '"a,b"',
        "'it''s $5'",
    ]


@pytest.mark.parametrize("suffix", [".jpg", ".tif"])
def test_detect_puts_no_map_beside_a_truth_of_its_name(cli, tmp_path, suffix):
    made = eg.scene("circle")
    save(tmp_path / "images/a.png", made.image)
    save(tmp_path / f"truth/a{suffix}", made.truth)
    assert f"holds a{suffix}" in cli("detect", "images", "--detector", "sobel", "--out", "truth", status=2).err
    assert [path.name for path in (tmp_path / "truth").iterdir()] == [f"a{suffix}"]
