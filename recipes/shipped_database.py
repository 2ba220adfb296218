"""Rebuild the performance databases that `predict` and `auto` use by default. It takes about seven CPU-minutes."""

from typing import Any

import edgegauge as eg
from edgegauge.core.parallel import process_pool, usable_cores
from edgegauge.detectors.catalogue import CLASSIC
from edgegauge.prediction.database import SHIPPED, Kind

DETECTORS = [
    *CLASSIC,
    *(f"canny:sigma={sigma}" for sigma in (0.7, 1, 2, 2.8, 4, 5.6)),
    *(f"dog:sigma={sigma}" for sigma in (2, 4)),
    "visible",
    "visible+closed",
]
GRID: dict[str, Any] = {
    "blurs": [0, 0.6, 1.2, 2, 3, 4, 5.5, 9],
    "snrs": [1, *(2 ** (step / 2) for step in range(2, 13)), 128],
    # Where edges lie at every angle, noise that is correlated along x stands for that along y as well.
    "noises": [1, 2, 3, 5, (0.7, 0.7), (1.4, 1.4), 10],
    "size": 128,
    "prune": 0.02,
}
SCENES: dict[Kind, dict[str, Any]] = {
    "plain": {"shapes": ["line", "circle", "corner"], "seeds": 3},
    "step": {"shapes": ["step"], "seeds": 4, "noises": [1, 2, 3, 5, 6, 7, 9, (1.4, 1.4), 10]},
    "junction": {"shapes": ["junction"], "seeds": 6},
    "clutter": {"shapes": ["clutter"], "seeds": 6},
}

if __name__ == "__main__":
    with process_pool(usable_cores()) as pool:
        for kind, scenes in SCENES.items():
            eg.study(DETECTORS, **GRID | scenes, executor=pool).save(SHIPPED[kind])
