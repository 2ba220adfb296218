import json
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest

import edgegauge as eg
from edgegauge import resolve
from tests.helpers import load, save

STORED = Path(__file__).parent / "release"
IMAGE = eg.scene("circle", size=48, snr=20).image
TRACE = "import pathlib; pathlib.Path('ran').touch()\n"
MARKED = {
    "decorated": "import edgegauge as eg\n@eg.tunable(gain=[1, 2])\ndef edges(image, gain=1): return gain * image",
    "wrapped": "from edgegauge import tunable\nedges = tunable()(lambda image, gain=1: gain * image)",
}
UNMARKED = "def edges(image, gain=1): return gain * image"


@pytest.fixture
def detector_file(tmp_path, monkeypatch):
    """Writes the package `theirs`, each of whose modules leaves a trace when run, and a file that names a function."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.syspath_prepend(tmp_path)

    def write(source, name="theirs.module:edges"):
        (tmp_path / "theirs").mkdir()
        (tmp_path / "theirs/__init__.py").write_text(TRACE)
        (tmp_path / "theirs/module.py").write_text(TRACE + source)
        content = {"detector": name, "settings": {"gain": 2}, "threshold": 1, "nms": False}
        (tmp_path / "a.json").write_text(json.dumps({"format": "edgegauge-detector", "format_version": 1, **content}))
        return "a.json"

    yield write
    for name in ("theirs", "theirs.module"):
        sys.modules.pop(name, None)


@pytest.mark.parametrize("source", MARKED.values(), ids=MARKED)
def test_a_file_may_call_a_function_marked_tunable(detector_file, source):
    detector = eg.detector(detector_file(source))
    assert np.array_equal(detector(IMAGE), IMAGE >= 128)
    assert "--trust" not in detector.detect_arguments()


@pytest.mark.parametrize(
    ("source", "name"),
    [
        (UNMARKED, "theirs.module:edges"),
        (MARKED["decorated"], "theirs.module:pathlib.Path"),
        (MARKED["decorated"], "theirs.module:edges.__globals__.clear"),
        (UNMARKED, "theirs.missing:edges"),
        (UNMARKED, "theirs.module.deeper:edges"),
        (UNMARKED, "numpy:save"),
    ],
)
def test_a_file_neither_calls_nor_imports_anything_else(detector_file, source, name):
    with pytest.raises(eg.InputError, match=rf"would call {name}\(image, gain=2\).*trust=True"):
        eg.detector(detector_file(source, name))
    assert not Path("ran").exists()


def test_a_name_that_is_bound_again_is_not_called(detector_file):
    with pytest.raises(eg.InputError, match="would call"):
        eg.detector(detector_file(f"{MARKED['decorated']}\n{UNMARKED}"))


def test_trust_allows_the_call_and_goes_into_the_printed_command(detector_file, cli):
    path = detector_file(UNMARKED)
    save(Path("a.png"), IMAGE)
    assert "--trust" in cli("detect", "a.png", "--detector", path, "--out", "edges", status=2).err
    cli("detect", "a.png", *eg.detector(path, trust=True).detect_arguments(), "--out", "edges")
    assert np.array_equal(load(Path("edges/a.png")) > 0, IMAGE >= 128)


def test_a_saved_file_names_a_function_where_it_was_defined(detector_file):
    detector_file(MARKED["decorated"])
    Path("theirs/__init__.py").write_text("from theirs.module import edges")
    path = resolve.save_detector(eg.detector("theirs:edges"), "b.json", {})
    assert json.loads(path.read_text())["detector"] == "theirs.module:edges"


def test_version_2_detector_files_keep_closing():
    detector = eg.detector(STORED / "version-2/detector.json")
    assert (detector.closed, detector.threshold, detector.settings) == (True, 0.03, {"sigma": 2})
    assert np.array_equal(detector(IMAGE), eg.detect(IMAGE, "canny:sigma=2", closed=True, threshold=0.03))
    assert eg.detector(resolve.detector(STORED / "version-1/detector.json")).closed is False


def test_compare_enters_ridges_and_both_forms_of_each_network():
    names = {detector.name for detector in resolve.detectors(resolve.built_in_names())}
    assert names >= {"ridge-dark", "ridge-bright", "nitzberg", "visible", "visible+closed", "learned", "learned+closed"}


def test_a_classic_detector_loads_nothing_heavy():
    program = "import sys, edgegauge.resolve as r; r.detector('sobel'); print(*sys.modules)"
    loaded = subprocess.run([sys.executable, "-c", program], capture_output=True, text=True, check=True).stdout.split()
    assert not {"numba", "onnxruntime", "edgegauge.learned", "edgegauge.prediction"} & set(loaded)
