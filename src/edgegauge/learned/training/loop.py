"""The one training loop, for the recipes and for `learn --fine-tune`."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass

import numpy as np
import torch
from torch.nn import functional
from torch.optim import swa_utils

from edgegauge.core.parallel import progress_listener
from edgegauge.learned.augmentation import Crop
from edgegauge.learned.training.architecture import EdgeNetwork

#: How much more an edge counts than the background, in each of the two maps.
_EDGE_WEIGHTS = (2.0, 1.0)
#: The share of the loss that each map has.
_MAP_WEIGHTS = (1.0, 0.5)


@dataclass(frozen=True)
class Schedule:
    """AdamW on one cycle. The result is a running average of the weights."""

    steps: int
    batch: int
    rate: float
    #: The encoder's rate, as a share of the decoder's.
    encoder_share: float = 1.0
    #: How many of the finest stages keep their weights.
    frozen_stages: int = 0
    decay: float = 0.02
    #: The share of the steps that the average remembers.
    averaged_share: float = 0.1
    #: Whether to work in bfloat16, which is quick only on a CPU that has instructions for it.
    bfloat16: bool = False


@contextmanager
def repeatable(seed: int) -> Iterator[None]:
    """Seed PyTorch and hold it to one thread, since the order of sums moves the weights. Both are put back after."""
    threads = torch.get_num_threads()
    torch.set_num_threads(1)
    try:
        with torch.random.fork_rng([]), torch.enable_grad():
            torch.manual_seed(seed)
            yield
    finally:
        torch.set_num_threads(threads)


def train(network: EdgeNetwork, next_crop: Callable[[], Crop], schedule: Schedule, label: str) -> EdgeNetwork:
    """Fit the network to crops, and return its average, ready to run."""
    network.to(memory_format=torch.channels_last).train()
    network.stages[: schedule.frozen_stages].requires_grad_(False).eval()
    encoder = list(network.stages[schedule.frozen_stages :].parameters())
    decoder = [weights for name, weights in network.named_parameters() if not name.startswith("stages.")]
    optimizer = torch.optim.AdamW([{"params": encoder}, {"params": decoder}], weight_decay=schedule.decay, fused=True)
    rates = [schedule.rate * schedule.encoder_share, schedule.rate]
    cycle = torch.optim.lr_scheduler.OneCycleLR(
        optimizer, rates, schedule.steps, pct_start=0.1, anneal_strategy="linear", cycle_momentum=False
    )
    memory = swa_utils.get_ema_multi_avg_fn(1 - 1 / max(schedule.averaged_share * schedule.steps, 1))
    average = swa_utils.AveragedModel(network, multi_avg_fn=memory, use_buffers=True)
    for step in range(schedule.steps):
        progress_listener.get()(label, step, schedule.steps)
        crops = [next_crop() for _ in range(schedule.batch)]
        planes, targets, counted = (torch.from_numpy(np.stack(part)) for part in zip(*crops))
        with torch.autocast("cpu", torch.bfloat16, schedule.bfloat16):
            log_odds = network(planes.contiguous(memory_format=torch.channels_last))
        optimizer.zero_grad()
        _loss(log_odds.float().contiguous(), targets, counted).backward()
        optimizer.step()
        cycle.step()
        if step >= schedule.steps // 3:
            average.update_parameters(network)
    progress_listener.get()(label, schedule.steps, schedule.steps)
    return average.module.to(memory_format=torch.contiguous_format).eval()


def _loss(log_odds: torch.Tensor, targets: torch.Tensor, counted: torch.Tensor) -> torch.Tensor:
    edge_weights, map_weights = (torch.tensor(weights)[:, None, None] for weights in (_EDGE_WEIGHTS, _MAP_WEIGHTS))
    weights = counted[:, None] * map_weights
    return functional.binary_cross_entropy_with_logits(log_odds, targets, weights, pos_weight=edge_weights)
