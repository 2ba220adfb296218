"""Interruptions, full disks, huge claims and broken detectors, met by the real command."""

import io
import os
import resource
import signal
import subprocess
import sys
import threading
import time
import zipfile
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

import edgegauge as eg
from tests.helpers import claim_huge_size, save

COMMAND = [sys.executable, "-m", "edgegauge"]
SCENES = ["scenes/images", "scenes/truth"]
STALLING = """
import pathlib, threading
def stall(image):
    pathlib.Path("started").touch()
    threading.Event().wait()
"""


@pytest.fixture
def scenes(cli):
    cli("synth", "--out", "scenes", "--size", 200, "--shape", "clutter", "--count", 3)


def limited(limit, size, *arguments):
    return subprocess.run(
        [*COMMAND, *map(str, arguments)],
        capture_output=True,
        text=True,
        preexec_fn=lambda: resource.setrlimit(limit, (size, size)),
    )


@pytest.mark.parametrize(
    "arguments",
    [
        ["detect", SCENES[0], "--detector"],
        ["compare", *SCENES, "--detector"],
        ["tune", *SCENES, "--detector"],
        ["cues", *SCENES, "--cue"],
        ["study", "--detector"],
    ],
    ids=lambda arguments: arguments[0],
)
def test_ctrl_c_ends_a_command_whose_work_would_never_end(scenes, tmp_path, arguments):
    (tmp_path / "stalling.py").write_text(STALLING)
    process = subprocess.Popen(
        [*COMMAND, *arguments, "stalling:stall", "--out", "out"],
        stderr=subprocess.PIPE,
        text=True,
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.default_int_handler),
    )
    try:
        while not (tmp_path / "started").exists():
            assert process.poll() is None, process.stderr.read()
            time.sleep(0.05)
        process.send_signal(signal.SIGINT)
        # Worker processes share the pipe, so it closes only when they have ended too.
        assert process.communicate(timeout=30)[1].endswith("Interrupted.\n")
    finally:
        process.kill()
    assert process.returncode == 130
    assert not (tmp_path / "out").exists()


def test_ctrl_c_in_the_middle_of_a_write_leaves_no_partial_file(scenes, tmp_path):
    code = """
import os, pathlib, signal, threading
from edgegauge.cli import main
signal.signal(signal.SIGINT, signal.default_int_handler)
pathlib.Path.replace = lambda *names: (os.kill(os.getpid(), signal.SIGINT), threading.Event().wait())
main()
"""
    done = subprocess.run(
        [sys.executable, "-c", code, "detect", SCENES[0], "--detector", "sobel", "--out", "out", "--jobs", "1"],
        timeout=120,
    )
    assert done.returncode == 130
    assert not (tmp_path / "out").exists()


def test_a_full_disk_is_reported_and_damages_nothing(scenes, cli, tmp_path):
    cli("detect", SCENES[0], "--detector", "sobel", "--out", "out")
    before = {path: path.read_bytes() for path in (tmp_path / "out").iterdir()}
    done = limited(resource.RLIMIT_FSIZE, 20_000, "detect", SCENES[0], "--detector", "prewitt", "--out", "out")
    assert (done.returncode, done.stderr.startswith("error: cannot write")) == (1, True)
    assert {path: path.read_bytes() for path in (tmp_path / "out").iterdir()} == before


@pytest.mark.parametrize(
    "arguments",
    [
        *([command, *SCENES] for command in ("compare", "bench", "cues", "learn", "grade")),
        ["tune", *SCENES, "--detector", "canny"],
        ["detect", SCENES[0]],
        ["fit", "grades.csv", "--method", "absolute"],
        ["study"],
        ["synth"],
    ],
    ids=lambda arguments: arguments[0],
)
def test_an_unwritable_out_is_refused_before_any_image_is_read(scenes, cli, tmp_path, arguments):
    (tmp_path / "blocked").touch()
    for path in (tmp_path / "scenes").glob("*/*.png"):
        path.write_bytes(b"unreadable")
    assert "cannot be written" in cli(*arguments, "--out", "blocked/out", status=2).err


def test_a_small_file_that_claims_a_huge_size_is_refused_under_a_memory_cap(tmp_path):
    claim_huge_size(tmp_path / "a.png")
    header = io.BytesIO()
    np.lib.format.write_array_header_1_0(header, {"descr": "<f8", "fortran_order": False, "shape": (90_000, 90_000)})
    (tmp_path / "a.npy").write_bytes(header.getvalue())
    with zipfile.ZipFile(tmp_path / "a.npz", "w") as archive:
        archive.writestr("header.npy", header.getvalue())
    for arguments in (
        ["predict", tmp_path / "a.png"],
        ["predict", tmp_path / "a.npy"],
        ["predict", "--blur", 1, "--snr", 4, "--database", tmp_path / "a.npz"],
    ):
        done = limited(resource.RLIMIT_AS, 2 << 30, *arguments)
        assert (done.returncode, done.stderr.startswith(f"error: {arguments[-1]}")) == (2, True), done.stderr


@pytest.mark.parametrize(
    ("function", "message"),
    [
        (lambda image: 1 / 0, "ZeroDivisionError"),
        (lambda image: image[1:], "returned shape"),
        (lambda image: None, "real numbers"),
        (lambda image: image * np.nan, "NaN"),
    ],
)
def test_a_broken_detector_is_named_with_the_image(scenes, function, message):
    with pytest.raises(eg.InputError, match=f"detector mine on .*seed0.png: .*{message}"):
        eg.compare(*SCENES, {"fine": "sobel", "mine": function})


@pytest.mark.parametrize(("gigabytes", "together"), [("10", True), ("0.01", False)])
def test_no_more_images_are_in_flight_than_fit_in_memory(tmp_path, monkeypatch, gigabytes, together):
    monkeypatch.setitem(os.environ, "EDGEGAUGE_MEMORY_GB", gigabytes)
    for name in "ab":
        save(tmp_path / f"images/{name}.png", np.zeros((200, 200), np.uint8))
    meeting, met = threading.Barrier(2), []

    def wait_for_another(image):
        try:
            meeting.wait(timeout=30 if together else 0.5)
            met.append(True)
        except threading.BrokenBarrierError:
            met.append(False)
        return image

    with ThreadPoolExecutor(2) as executor:
        eg.detect_folder(tmp_path / "images", tmp_path / "out", wait_for_another, executor=executor)
    assert met == [together] * 2
