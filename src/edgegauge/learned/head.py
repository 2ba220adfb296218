"""Training a head on the frozen `visible`: two narrow layers that weigh each pixel's cues. It needs no PyTorch."""

from collections.abc import Sequence
from concurrent.futures import Executor
from functools import cache, partial
from itertools import islice
from typing import NamedTuple

import numpy as np

from edgegauge.core.arrays import Array
from edgegauge.core.parallel import local, map_in_order
from edgegauge.core.stored import load_archive
from edgegauge.learned.augmentation import Crop
from edgegauge.learned.model import SHIPPED
from edgegauge.learned.network import Network, mean_of_maps
from edgegauge.learned.perceptron import fit_layers
from edgegauge.learned.windows import Window, crops_of
from edgegauge.statistical.tables import sigmoid

WIDTHS = (48, 24)
_SIDE_PX, _CROPS, _ROWS_OF_CROP = 192, 360, 1600
_MOST_ROWS = 1_500_000
_STEPS = 7000
#: How often a pixel is drawn where `visible` has no edge, and how much more often where the truth has one.
_BACKGROUND_SHARE, _EDGE_FAVOUR = 0.1, 1.0


class Rows(NamedTuple):
    """Sampled pixels: their (rows, cues) values in half precision, and their (rows, 2) targets."""

    cues: Array
    targets: Array


@cache
def frozen_network() -> Network:
    """`visible`, with all its cues as its outputs."""
    return Network(load_archive(SHIPPED / "visible-cues.npz", "model")[1]["graph"].tobytes())


def fit_head(windows: Sequence[Window], seed: int, effort: float, executor: Executor | None) -> Network:
    """The frozen network with a head for these windows' truth."""
    count, supply = max(round(_CROPS * effort), 8), crops_of(windows, _SIDE_PX, np.random.default_rng(seed))
    task = partial(_rows, seed, min(_ROWS_OF_CROP, _MOST_ROWS // count))
    found: list[Rows] = []
    for start in range(0, count, 50):
        crops = list(enumerate(islice(supply, min(50, count - start)), start))
        found += map_in_order(task, crops, local(executor), "Reading cues")
    rows = Rows(*map(np.concatenate, zip(*found)))
    *hidden, last = fit_layers(*rows, WIDTHS, max(round(_STEPS * effort), 200), seed)
    return Network(frozen_network().graph, mean_of_maps(hidden, last))


def _rows(seed: int, count: int, numbered: tuple[int, Crop]) -> Rows:
    """Most are drawn where the truth or `visible` has an edge, since that is where a head has to decide."""
    number, crop = numbered
    fine, coarse = frozen_network().cues(crop.planes)
    # A product, so that an edge is favoured alike everywhere. Otherwise the head would overrate what `visible` misses.
    odds = (_BACKGROUND_SHARE + sigmoid(fine[1])) * (1 + _EDGE_FAVOUR * crop.targets[1]) * crop.counted
    odds = odds.ravel().astype(float)
    count, random = min(count, int(np.count_nonzero(odds))), np.random.default_rng([seed, number])
    pixels = random.choice(len(odds), count, p=odds / odds.sum()) if count else np.zeros(0, int)
    y, x = np.divmod(np.sort(pixels), _SIDE_PX)
    cues = np.hstack([fine[:, y, x].T, _enlarged_at(np.ascontiguousarray(coarse.transpose(1, 2, 0)), y, x)])
    return Rows(cues.astype(np.float16), crop.targets[:, y, x].T)


def _enlarged_at(half_size: Array, y: Array, x: Array) -> Array:
    """What doubling a (height, width, cues) map bilinearly would put at those pixels."""
    (near_y, far_y), (near_x, far_x) = (
        (at // 2, np.clip(at // 2 + 2 * (at % 2) - 1, 0, side - 1)) for at, side in zip((y, x), half_size.shape)
    )
    nearest, beside = half_size[near_y, near_x], half_size[near_y, far_x] + half_size[far_y, near_x]
    return (9 * nearest + 3 * beside + half_size[far_y, far_x]) / 16
