import json
import shutil
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from pathlib import Path

import cv2
import numpy as np
import onnxruntime
import pytest

import edgegauge as eg
from edgegauge.core.arrays import as_image
from edgegauge.learned import model as model_module
from edgegauge.learned.stretch import Stretch
from edgegauge.workflows import learn as workflow
from tests.helpers import load, save
from tests.learned.tasks import f_on_new_images, lines_only

RELEASE = Path(__file__).parents[1] / "release"
IMAGE = lines_only([99])[0][0]


@pytest.fixture(scope="module")
def model():
    return eg.learn(*lines_only(range(5)), effort=0.1)


def write_set(folder, images, truths):
    for number, (image, truth) in enumerate(zip(images, truths)):
        save(folder / f"images/{number}.png", image)
        save(folder / f"truth/{number}.png", truth)


def test_a_head_learns_which_edges_are_wanted(model):
    assert f_on_new_images(model) > 0.85 > 0.7 > f_on_new_images("visible")
    assert model.held_out["f"] > max(model.held_out["visible_f"], model.held_out["canny_f"]) + 0.1
    assert model.lost_to == model.notes == ()
    assert "Held-out F: your model 0." in repr(model)


@pytest.mark.parametrize("name", ["model.npz", "model.onnx"])
def test_a_saved_model_is_the_same_detector(model, tmp_path, name):
    again = eg.load_model(model.save(tmp_path / name))
    assert (again.threshold, again.held_out, again.settings) == (model.threshold, model.held_out, model.settings)
    thick = (each.parameters.probability(as_image(IMAGE)) for each in (again, model))
    assert next(thick) == pytest.approx(next(thick), abs=1e-3)
    assert np.array_equal(
        eg.detect(IMAGE, tmp_path / name, threshold="auto"), again(IMAGE) >= np.float32(model.threshold)
    )
    assert np.array_equal(eg.load_model(again.save(tmp_path / "copy"))(IMAGE), again(IMAGE))


@pytest.mark.parametrize("size", [(128, 128), (32, 96)])
def test_an_onnx_file_runs_without_edgegauge(model, tmp_path, size):
    path, image = str(model.save(tmp_path / "model.onnx")), as_image(IMAGE[: size[0], : size[1]])
    batch, network = Stretch.of(image)(image)[None], cv2.dnn.readNetFromONNX(path)
    network.setInput(batch)
    for found in (network.forward(), onnxruntime.InferenceSession(path).run(["probability"], {"image": batch})[0]):
        assert found[0, 0] == pytest.approx(model.parameters.probability(image), abs=2e-3)


def test_ignored_pixels_teach_nothing():
    images, truths = lines_only(range(5))
    labelled = np.zeros((128, 128), bool)
    labelled[:, :48] = True
    partly = eg.learn(images, [truth & labelled for truth in truths], within=[labelled] * 5, effort=0.1)
    assert f_on_new_images(partly) > 0.8
    unmasked = eg.learn(images, [truth & labelled for truth in truths], effort=0.1)
    assert f_on_new_images(unmasked) < f_on_new_images(partly) - 0.1


def test_thick_strokes_train_as_their_centre_lines():
    images, truths = lines_only(range(3))
    thick = [cv2.dilate(truth.astype(np.uint8), np.ones((5, 5))) > 0 for truth in truths]
    assert f_on_new_images(eg.learn(images, thick, effort=0.1)) > 0.75


def test_a_truth_about_direction_is_not_turned_away():
    def boxes(seed):
        image, truth, random = np.zeros((96, 96), np.uint8), np.zeros((96, 96), bool), np.random.default_rng(seed)
        for top, left in random.integers(4, 20, (4, 2)) + 48 * np.array([[0, 0], [0, 1], [1, 0], [1, 1]]):
            image[top : top + 24, left : left + 24], truth[top, left : left + 24] = 200, True
        return image, truth

    tops_only, (image, truth) = eg.learn(*map(list, zip(*map(boxes, range(3)))), effort=0.05), boxes(9)
    assert eg.bench(eg.detect(image, tops_only, threshold="auto"), truth, tolerance_px=2).ods > 0.9


def test_training_is_repeatable_on_any_number_of_threads():
    def trained(threads):
        with ThreadPoolExecutor(threads) as executor:
            return eg.learn(*lines_only(range(2)), effort=0.01, executor=executor)

    assert trained(1) == trained(3)


def test_the_figures_are_those_of_the_printed_command_and_a_loss_is_said(cli, tmp_path, monkeypatch):
    made = eg.scene("clutter", size=96, blur=1, snr=2)
    write_set(tmp_path, [made.image] * 2, [made.truth] * 2)
    # A trainer that gives one poor network whatever it sees, so that the saved model is the one that was held out.
    poor = replace(visible := model_module.shipped_model("visible").parameters, head=visible.head.rescaled(-1, -1, 0))
    monkeypatch.setattr(workflow, "fit_head", lambda windows, **settings: poor)
    printed = cli("learn", "images", "truth", "--out", "poor.npz")
    assert "It lost to visible and to learned and to tuned Canny." in printed.out
    assert "lost to" in printed.err
    cli(*printed.out.splitlines()[-1].split()[1:])
    figures = eg.load_model("poor.npz").held_out
    assert cli("bench", "edges", "truth", "--tolerance-px", 2, "--json").json["ods"] == pytest.approx(figures["f"])
    assert cli("score", "edges", "truth", "--json").json["eqs"] == pytest.approx(figures["eqs"])
    assert f"{figures['f']:.3f}" in printed.out


def test_the_histogram_model(cli, tmp_path):
    scenes = [eg.scene("clutter", size=128, blur=1, snr=1.5, noise=3, seed=seed) for seed in range(5)]
    write_set(tmp_path, [made.image for made in scenes], [made.truth for made in scenes])
    assert "gradient" in cli("learn", "images", "truth", "--model", "histogram", "--out", "paper").out
    ranked = cli(
        "compare", "images", "truth", "--detector", "paper", "--detector", "sobel", "--rank-by", "ods", "--json"
    )
    assert ranked.json["detectors"][0]["name"] == "paper"
    cli("tune", "images", "truth", "--detector", "paper", "--out", "tuned/paper.json")
    cli("detect", "images", "--detector", "tuned/paper.json", "--out", "edges")
    assert set(np.unique(load(tmp_path / "edges/0.png"))) == {0, 255}


@pytest.mark.parametrize(
    ("words", "message"),
    [
        (["--out", "m", "--model", "boosted"], "Leave --model out"),
        (["--out", "m", "--model", "histogram", "--fine-tune"], "cannot go with"),
        (["--out", "m.onnx", "--model", "histogram"], "only a network"),
        (["--out", "m", "--fine-tune"], "edgegauge[train]"),
        (["--out", "m.onnx"], "edgegauge[onnx]"),
        (["--out", "notes.txt"], "--overwrite"),
        (["--out", "images/0.png", "--overwrite"], "input"),
    ],
)
def test_what_cannot_be_done_is_refused_before_training(cli, tmp_path, monkeypatch, words, message):
    write_set(tmp_path, *lines_only(range(3)))
    (tmp_path / "notes.txt").write_text("mine")
    monkeypatch.setattr(model_module, "find_spec", lambda name: None)
    monkeypatch.delattr(workflow, "sample_windows")
    assert message in cli("learn", "images", "truth", *words, status=2).err
    assert (tmp_path / "notes.txt").read_text() == "mine"


def test_one_image_is_too_few():
    with pytest.raises(eg.InputError, match="at least two images"):
        eg.learn(*lines_only([0]))


@pytest.mark.parametrize("name", ["boosted.npz", "histogram.npz"])
def test_version_1_models_can_be_shown_and_saved_again(tmp_path, name):
    old = eg.load_model(shutil.copy(RELEASE / "version-1" / name, tmp_path / "named-so-by-0.1.onnx"))
    assert old.lost_to == ()
    assert "tuned Canny" in old._repr_html_()
    assert np.array_equal(eg.load_model(old.save(tmp_path / name))(IMAGE), old(IMAGE))


def test_a_version_2_network_gives_what_it_gave():
    found = eg.detect(RELEASE / "version-1/image.png", RELEASE / "version-2/network.npz")
    assert (abs(found - load(RELEASE / "version-2/network-edges.png") / 65535) < 2e-3).mean() > 0.997
    assert found.max() > 0.5


@pytest.mark.parametrize("damage", ["graph", "layer_0", "frame_px"])
def test_a_damaged_network_is_refused_when_it_is_opened(tmp_path, damage):
    arrays = dict(np.load(RELEASE / "version-2/network.npz"))
    if damage in arrays:
        arrays[damage] = arrays[damage][..., :-1]
    else:
        arrays["header"] = np.frombuffer(
            json.dumps(json.loads(arrays["header"].tobytes()) | {damage: -1}).encode(), "u1"
        )
    np.savez(tmp_path / "bad.npz", **arrays)
    with pytest.raises(eg.InputError, match=r"bad\.npz.*corrupt"):
        eg.load_model(tmp_path / "bad.npz")
