"""An endless supply of crops of the varied scenes that `synth --shape varied` writes."""

from collections.abc import Iterator

import numpy as np

from edgegauge.core.arrays import as_image
from edgegauge.learned.augmentation import Crop, targets
from edgegauge.learned.stretch import LIMIT, Stretch
from edgegauge.scenes.camera import photograph
from edgegauge.scenes.varied import draw

SCENE_PX, SIDE_PX = 160, 128
REACH_PX = 2.0
#: Drawing is slow, so each drawing waits in a pool, and is photographed this many times on average.
POOL, USES = 300, 10


def drawn_crops(random: np.random.Generator) -> Iterator[Crop]:
    """Each crop has a place, a turn and a camera of its own."""
    pool = [draw((SCENE_PX, SCENE_PX), random) for _ in range(POOL)]
    while True:
        if random.random() < 1 / USES:
            pool = [*pool[1:], draw((SCENE_PX, SCENE_PX), random)]
        colours, distance, is_simple = pool[random.integers(POOL)]
        # A crop of a large picture often spans only a part of its range.
        top, left = random.integers(SCENE_PX - SIDE_PX + 1, size=2)
        window, turns = np.s_[top : top + SIDE_PX, left : left + SIDE_PX], random.integers(4)
        image = as_image(photograph(colours, is_simple, random))
        gain = random.uniform(0.6, 1.1) if random.random() < 0.9 else random.uniform(1, 2.5)
        planes = Stretch.of(image)(np.rot90(image[window], turns)) * gain + random.normal(0, 0.1)
        wanted = targets(np.rot90(distance[window], turns)[None], REACH_PX)
        yield Crop(np.clip(planes, -LIMIT, LIMIT), wanted, np.ones((SIDE_PX, SIDE_PX), np.float32))
