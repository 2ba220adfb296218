"""Rebuild the built-in detector `learned` from the BSDS500 folder that is named on the command line.

It needs the extra `train`, downloads the backbone's weights, and takes about 20 minutes on one core.
"""

import sys
from functools import partial
from pathlib import Path

import numpy as np
from photographs import Photograph

import edgegauge as eg
from edgegauge.datasets.dataset import Dataset
from edgegauge.learned.calibration import calibrated, fit_calibration, outcomes
from edgegauge.learned.model import SHIPPED, Model
from edgegauge.learned.network import Network
from edgegauge.learned.perceptron import Perceptron
from edgegauge.learned.training.architecture import EdgeNetwork, pretrained_network
from edgegauge.learned.training.graphs import graph_of
from edgegauge.learned.training.loop import Schedule, repeatable, train

SEED = 0
BACKBONE, COARSEST_BLOCKS = "efficientnet_lite0.ra_in1k", 2
SCHEDULE = Schedule(3600, batch=6, rate=4e-3, encoder_share=0.08, frozen_stages=2, decay=0.05, averaged_share=0.25)
#: Of the two maps, the one that places an edge. The other is too wide for annotators who disagree.
FIRST_MAP = Perceptron((np.eye(1, 3),))


def part(bsds500: Path, name: str) -> Dataset:
    return Dataset.of_images(bsds500 / "images" / name, bsds500 / "groundTruth" / name, thin=False)


def trained(bsds500: Path) -> EdgeNetwork:
    photographs, random = list(part(bsds500, "train").map(Photograph, "Reading")), np.random.default_rng(SEED)
    with repeatable(SEED):
        network = pretrained_network(BACKBONE, COARSEST_BLOCKS)
        return train(network, lambda: photographs[random.integers(len(photographs))].crop(random), SCHEDULE, "Training")


def ship(trained: EdgeNetwork, bsds500: Path) -> None:
    """The calibration and the threshold need images that training has not seen, so they come from val."""
    network, val = Network(graph_of(trained), FIRST_MAP, frame_px=5), part(bsds500, "val")
    network = calibrated(network, fit_calibration(val.map(partial(outcomes, network.strength), "Calibrating")))
    maps = dict(zip(val.names, val.map(lambda example: network.strength(example.image), "Detecting")))
    scored = eg.bench(maps, bsds500 / "groundTruth/val")
    settings = {"seed": SEED, "backbone": BACKBONE}
    model = Model(
        kind="network", parameters=network, threshold=round(scored.threshold, 2), images=200, settings=settings
    )
    model.save(SHIPPED / "learned.npz")
    sys.stdout.write(f"val ODS {scored.ods:.4f} at {model.threshold}\n")


if __name__ == "__main__":
    ship(trained(Path(sys.argv[1])), Path(sys.argv[1]))
