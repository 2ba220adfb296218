"""Each command once, on small scenes. CI also runs this on the lowest version of every dependency."""

import json
import os
import subprocess
import sys

import cv2
import numpy as np
import pytest
import scipy.io
import tifffile

import edgegauge as eg

SCENES = ("scenes/images", "scenes/truth")


def test_every_command_runs(cli, tmp_path):
    cli("synth", "--out", "scenes", "--size", 64, "--snr", 12)
    assert cli("compare", *SCENES, "--json").json["detectors"][0]["f"] > 0.9
    cli("detect", SCENES[0], "--out", "maps")
    assert cli("bench", "maps", SCENES[1], "--tolerance-px", 2, "--out", "bench", "--json").json["ods"] > 0.8
    assert cli("score", SCENES[1], SCENES[1], "--json").json["eqs"] == 1
    cli("tune", *SCENES, "--detector", "log", "--out", "tuned.json")
    cli(
        "detect",
        SCENES[0],
        "--detector",
        "canny",
        "--closed",
        "--threshold",
        0.03,
        "--contours",
        "geojson",
        "--out",
        "outlines",
    )
    assert len(list((tmp_path / "outlines").glob("*.geojson"))) == 6
    cli("learn", *SCENES, "--model", "histogram", "--out", "model.npz")
    assert eg.load_model("model.npz").cuts
    cli("study", "--out", "study", "--blur", 1, "--snr", 8, "--noise", 1, "--detector", "canny", "--jobs", 1)
    assert cli("predict", "--blur", 1, "--snr", 8, "--database", "study", "--json").json["detectors"][0]["eqs"] > 0.5


def test_opencv_runs_what_learn_writes(tmp_path):
    scenes = [eg.scene("circle", snr=8, seed=seed) for seed in range(2)]
    images, truths = [made.image for made in scenes], [made.truth for made in scenes]
    eg.learn(images, truths, effort=0.02, out=tmp_path / "model.onnx")
    network = cv2.dnn.readNetFromONNX(str(tmp_path / "model.onnx"))
    network.setInput(np.float32([[(images[0] - 120.0) / 60] * 3]))
    probability = network.forward()[0, 0]
    assert probability[truths[0]].mean() > 5 * probability[~truths[0]].mean()


def test_each_reader_works(tmp_path):
    line = eg.scene("step").truth.astype(np.uint8)
    tifffile.imwrite(tmp_path / "edges.tif", 255 * line, compression="lzw")
    scipy.io.savemat(tmp_path / "truth.mat", {"truth": line})
    assert eg.score(tmp_path / "edges.tif", tmp_path / "truth.mat").eqs == 1


def test_every_kernel_of_compare_runs_with_the_compiler_off():
    code = """
import json, edgegauge as eg
scene = eg.scene("circle", size=28, blur=1, snr=6)
names = ["sobel", "canny", "canny+closed", "log", "haralick-7", "ridge-dark", "nitzberg"]
print(json.dumps([[row.eqs, row.ods] for row in eg.compare(scene.image, scene.truth, names).detectors]))
"""
    plain, compiled = (
        json.loads(subprocess.check_output([sys.executable, "-c", code], env=os.environ | {"NUMBA_DISABLE_JIT": off}))
        for off in "10"
    )
    assert np.array(plain) == pytest.approx(np.array(compiled), abs=1e-6)
