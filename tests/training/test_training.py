"""What needs PyTorch."""

from pathlib import Path

import cv2
import numpy as np
import pytest

import edgegauge as eg
from edgegauge.core.arrays import as_image
from edgegauge.learned.head import frozen_network
from edgegauge.learned.model import shipped_model
from edgegauge.learned.network import Network
from edgegauge.learned.stretch import Stretch
from tests.learned.tasks import f_on_new_images, lines_only

torch = pytest.importorskip("torch")
graphs = pytest.importorskip("edgegauge.learned.training.graphs")
IMAGE = as_image(eg.scene("varied", size=64, seed=3).image)
PLANES = Stretch.of(IMAGE)(IMAGE)


@pytest.fixture
def recipes(monkeypatch):
    monkeypatch.syspath_prepend(Path(__file__).parents[2] / "recipes")


def test_fine_tuning_learns_and_its_file_runs_in_opencv(tmp_path):
    threads, state = torch.get_num_threads(), torch.get_rng_state()
    model = eg.learn(*lines_only(range(5)), fine_tune=True, effort=0.06, out=tmp_path / "tuned.onnx")
    assert f_on_new_images(tmp_path / "tuned.onnx") > 0.88
    assert torch.get_num_threads() == threads
    assert torch.equal(torch.get_rng_state(), state)
    network = cv2.dnn.readNetFromONNX(str(tmp_path / "tuned.onnx"))
    network.setInput(PLANES[None])
    assert network.forward()[0, 0] == pytest.approx(model.parameters.probability(IMAGE), abs=2e-3)


def test_both_shipped_graphs_are_the_one_network():
    visible = shipped_model("visible").parameters
    with torch.no_grad():
        fine, coarse = graphs.WithCues(graphs.network_of(visible.graph)).eval()(torch.from_numpy(PLANES[None]))
    assert visible.cues(PLANES)[0] == pytest.approx(fine[0, :2].numpy(), abs=1e-3)
    for shipped, expected in zip(frozen_network().cues(PLANES), (fine, coarse), strict=True):
        assert shipped == pytest.approx(expected[0].numpy(), abs=0.05)


def test_the_recipe_of_visible_is_repeatable_and_ships_a_detector(recipes, monkeypatch, tmp_path):
    import drawn_crops
    import shipped_visible as recipe

    monkeypatch.setattr(drawn_crops, "POOL", 4)
    monkeypatch.setattr(recipe, "SCHEDULE", recipe.Schedule(steps=4, batch=2, rate=1e-3))
    monkeypatch.setattr(recipe, "CALIBRATION_SCENES", 3)
    monkeypatch.setattr(recipe, "SHIPPED", tmp_path)
    first, second = recipe.trained(), recipe.trained()
    assert all(map(torch.equal, first.state_dict().values(), second.state_dict().values()))
    recipe.ship(first)
    assert eg.detect(IMAGE, tmp_path / "visible.npz").shape == (64, 64)


def test_the_recipe_of_learned_builds_the_shipped_architecture(recipes, monkeypatch):
    timm = pytest.importorskip("timm")
    import shipped_learned as recipe

    create = timm.create_model
    monkeypatch.setattr(timm, "create_model", lambda name, **options: create(name, **options | {"pretrained": False}))
    network = recipe.pretrained_network(recipe.BACKBONE, recipe.COARSEST_BLOCKS)
    graph = graphs.graph_of(network)
    assert len(graph) == pytest.approx(len(shipped_model("learned").parameters.graph), rel=0.01)
    assert Network(graph).cues(np.zeros((3, 38, 50), np.float32))[0].shape == (2, 64, 64)
