import json

import cv2
import numpy as np
import pytest

import edgegauge as eg
from tests.helpers import load, save

SCENES = [eg.scene("circle", size=80, blur=2, snr=1.6, seed=seed) for seed in range(6)]
IMAGES, TRUTHS = [made.image for made in SCENES], [made.truth for made in SCENES]


@eg.tunable(smoothing=eg.Range(0.5, 5), broken=(True, False))
def mine(image, smoothing=0.5, broken=True):
    return eg.detect(image.T if broken else image, f"canny:sigma={smoothing}")


@pytest.fixture
def folders(tmp_path):
    for number, made in enumerate(SCENES):
        save(tmp_path / f"images/{number}.png", np.dstack([made.image, made.image // 2, 255 - made.image]))
        save(tmp_path / f"truth/{number}.png", made.truth)
    return "images", "truth"


@pytest.mark.parametrize("objective", ["eqs", "ods"])
def test_tuning_finds_more_smoothing_for_noisy_images(objective):
    tuning = eg.tune(IMAGES, TRUTHS, "canny", objective=objective)
    assert tuning.settings["sigma"] > 2
    assert tuning.fitted >= tuning.held_out > tuning.untuned + 0.1
    maps = list(map(tuning, IMAGES))
    measured = eg.score(maps, TRUTHS).eqs if objective == "eqs" else eg.bench(maps, TRUTHS, tolerance_px=2).ods
    assert measured == pytest.approx(tuning.fitted)


def test_held_out_figures_cannot_be_won_by_luck():
    @eg.tunable(seed=list(range(40)))
    def dice(image, seed=0):
        return np.random.default_rng([seed, int(image.sum())]).random(image.shape) ** 99

    tuning = eg.tune(IMAGES, TRUTHS, dice, objective="ods")
    assert tuning.held_out < tuning.fitted


def test_a_users_function_with_declared_ranges(tmp_path):
    tuning = eg.tune(IMAGES, TRUTHS, mine, out=tmp_path / "mine.json")
    assert (tuning.settings["broken"], tuning.settings["smoothing"] > 2) == (False, True)
    assert np.array_equal(eg.detect(IMAGES[0], tmp_path / "mine.json"), tuning(IMAGES[0]))
    with pytest.raises(eg.InputError, match="cannot be found again"):
        eg.tune(IMAGES, TRUTHS, lambda image: image, out=tmp_path / "lambda.json")


def test_given_settings_stay_and_ranges_can_be_typed(cli, folders):
    settings = cli(
        "tune", *folders, "--detector", "canny:ratio=0.9", "--range", "sigma=2..2.5", "--out", "a.json", "--json"
    ).json["settings"]
    assert settings["ratio"] == 0.9
    assert 2 <= settings["sigma"] <= 2.5


def test_the_printed_opencv_lines_reproduce_the_map(cli, folders, tmp_path):
    tuning = cli("tune", *folders, "--detector", "opencv-canny", "--out", "canny.json", "--json").json
    assert tuning["held_out"] > 0.4
    cli("detect", "images", "--detector", "canny.json", "--out", "edges")
    for name in ("0.png", "1.png"):
        scope = {"cv2": cv2, "path": f"images/{name}"}
        exec("\n".join(tuning["lines"]), scope)
        assert np.array_equal(scope["edges"], load(tmp_path / "edges" / name))
    assert cli("score", "edges", "truth", "--json").json["eqs"] == pytest.approx(tuning["fitted"])


def test_compare_ranks_tuned_detectors_by_their_held_out_score():
    ranking = eg.compare(IMAGES, TRUTHS, ["canny", "dog-1.4"], tune=True)
    canny, tuning = (
        next(entry for entry in ranking.detectors if entry.name.startswith("canny")),
        eg.tune(IMAGES, TRUTHS, "canny", closed=False),
    )
    assert (canny.name, canny.threshold) == (tuning.name, tuning.threshold)
    assert canny.eqs == pytest.approx(tuning.held_out, abs=0.005)


@pytest.mark.parametrize("name", ["subprocess:run", "os:system", "tests.helpers:Path", "itself.json"])
def test_a_detector_file_cannot_call_the_standard_library(tmp_path, monkeypatch, name):
    monkeypatch.chdir(tmp_path)
    content = {
        "format": "edgegauge-detector",
        "format_version": 1,
        "detector": name,
        "settings": {},
        "threshold": 1,
        "nms": False,
    }
    (tmp_path / "itself.json").write_text(json.dumps(content))
    with pytest.raises(eg.InputError, match="not a detector"):
        eg.detector("itself.json")
