"""Rebuild the built-in detector `visible`, from random weights and drawn scenes alone.

It needs the extra `train`, and takes about 25 minutes on one core that has instructions for bfloat16.
"""

from functools import partial

import numpy as np
from drawn_crops import drawn_crops

import edgegauge as eg
from edgegauge.core.stored import save_archive
from edgegauge.datasets.dataset import Dataset
from edgegauge.learned.calibration import calibrated, fit_calibration, outcomes
from edgegauge.learned.model import SHIPPED, Model
from edgegauge.learned.network import Network, mean_of_maps
from edgegauge.learned.training.architecture import EdgeNetwork, plain_network
from edgegauge.learned.training.graphs import WithCues, graph_of, with_constants_folded
from edgegauge.learned.training.loop import Schedule, repeatable, train

SEED = 0
SCHEDULE = Schedule(24_000, batch=8, rate=5e-3, averaged_share=0.05, bfloat16=True)
CALIBRATION_SCENES = 150
THRESHOLD = 0.5


def trained() -> EdgeNetwork:
    with repeatable(SEED):
        return train(plain_network(), drawn_crops(np.random.default_rng(SEED)).__next__, SCHEDULE, "Training")


def ship(trained: EdgeNetwork) -> None:
    network = Network(graph_of(trained, keep_names=True), mean_of_maps())
    scenes = [eg.scene("varied", size=192, seed=seed) for seed in range(CALIBRATION_SCENES)]
    unseen = Dataset.of_images([made.image for made in scenes], [made.truth for made in scenes])
    network = calibrated(network, fit_calibration(unseen.map(partial(outcomes, network.strength), "Calibrating")))
    images = SCHEDULE.steps * SCHEDULE.batch
    model = Model(kind="network", parameters=network, threshold=THRESHOLD, images=images, settings={"seed": SEED})
    model.save(SHIPPED / "visible.npz")
    cues = Network(with_constants_folded(graph_of(WithCues(trained), ("fine", "coarse"))))
    save_archive(SHIPPED / "visible-cues.npz", "model", *cues.stored())


if __name__ == "__main__":
    ship(trained())
