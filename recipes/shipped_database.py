"""Rebuild the performance database that `predict` and `auto` use by default."""

import edgegauge as eg
from edgegauge.core.parallel import process_pool, usable_cores
from edgegauge.detectors.catalogue import CLASSIC
from edgegauge.prediction.database import SHIPPED

if __name__ == "__main__":
    database = eg.study(
        [*CLASSIC, *(f"canny:sigma={sigma}" for sigma in (0.7, 1, 2, 2.8, 4, 5.6)), "dog:sigma=2", "dog:sigma=4"],
        noises=[*range(1, 11), (0.7, 0.7), (1.4, 1.4)],
        shapes=["line", "line", "circle", "corner", "junction"],
        seeds=5,
        prune=0.004,
        executor=process_pool(usable_cores()),
    )
    database.save(SHIPPED)
