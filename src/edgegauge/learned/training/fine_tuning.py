"""Training all of `visible` further, on a user's images."""

from collections.abc import Sequence

import numpy as np
import torch

from edgegauge.learned.model import shipped_model
from edgegauge.learned.network import Network, mean_of_maps
from edgegauge.learned.training.graphs import graph_of, network_of
from edgegauge.learned.training.loop import Schedule, repeatable, train
from edgegauge.learned.windows import Window, crops_of

_SIDE_PX, _STEPS = 128, 1000


def fine_tuned(windows: Sequence[Window], seed: int, effort: float) -> Network:
    """`visible`, after a short cycle on crops of these windows."""
    start = shipped_model("visible").parameters
    assert isinstance(start, Network)
    has_bfloat16 = hasattr(torch.cpu, "get_capabilities") and torch.cpu.get_capabilities().get("avx512_bf16", False)
    schedule = Schedule(max(round(_STEPS * effort), 20), batch=6, rate=5e-3, bfloat16=has_bfloat16)
    crops = crops_of(windows, _SIDE_PX, np.random.default_rng(seed))
    with repeatable(seed):
        network = train(network_of(start.graph), crops.__next__, schedule, "Fine-tuning")
    return Network(graph_of(network), mean_of_maps())
