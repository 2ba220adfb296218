"""One architecture: an encoder's stages, and a light decoder that brings them back to full size."""

from collections.abc import Sequence
from itertools import pairwise

import torch
from torch import Tensor, nn
from torch.nn import functional

#: The decoder's channels at strides 2, 4, 8, 16 and 32.
_DECODER_WIDTHS = (16, 32, 48, 64, 64)
#: The plain encoder's channels, and its residual blocks, at strides 2, 4, 8 and 16.
_PLAIN_STAGES = ((16, 0), (32, 1), (48, 1), (64, 1))
_PRIOR_LOG_ODDS = -2.5


def _convolution(inputs: int, outputs: int, size: int = 3, stride: int = 1) -> nn.Sequential:
    return nn.Sequential(
        nn.Conv2d(inputs, outputs, size, stride, (size - 1) // 2, bias=False), nn.BatchNorm2d(outputs), nn.ReLU(True)
    )


class _Residual(nn.Module):
    def __init__(self, width: int) -> None:
        super().__init__()
        self.change = nn.Sequential(_convolution(width, width), _convolution(width, width)[:2])

    def forward(self, planes: Tensor) -> Tensor:
        return functional.relu(planes + self.change(planes))


class EdgeNetwork(nn.Module):
    """From stretched (batch, 3, height, width) planes to the log odds of the two maps of `augmentation.targets`.

    Each stage halves the size, so the sides must be multiples of 2 ** len(stages).
    """

    def __init__(self, stages: Sequence[nn.Module], widths: Sequence[int]) -> None:
        super().__init__()
        decoded = _DECODER_WIDTHS[: len(stages)]
        self.stages = nn.ModuleList(stages)
        self.across = nn.ModuleList(nn.Conv2d(*pair, 1) for pair in zip(widths, decoded))
        self.upward = nn.ModuleList(nn.Conv2d(coarse, fine, 1, bias=False) for fine, coarse in pairwise(decoded))
        self.merge = nn.ModuleList(_convolution(width, width) for width in decoded)
        self.last = nn.Conv2d(decoded[0], 2 * 4, 3, padding=1)
        nn.init.constant_(self.last.bias, _PRIOR_LOG_ODDS)

    def decode(self, planes: Tensor) -> list[Tensor]:
        """The decoder's channels at each stride, finest first."""
        encoded = []
        for stage in self.stages:
            planes = stage(planes)
            encoded.append(planes)
        decoded: list[Tensor] = []
        for level in reversed(range(len(encoded))):
            merged = self.across[level](encoded[level])
            if decoded:
                merged = merged + functional.interpolate(self.upward[level](decoded[0]), scale_factor=2.0)
            decoded.insert(0, self.merge[level](merged))
        return decoded

    def log_odds(self, finest: Tensor) -> Tensor:
        """Four channels at half size make each full-size map."""
        return functional.pixel_shuffle(self.last(finest), 2)

    def forward(self, planes: Tensor) -> Tensor:
        return self.log_odds(self.decode(planes)[0])


def plain_network() -> EdgeNetwork:
    """The network of `visible`, with random weights. A CPU trains full convolutions far faster than depthwise ones."""
    widths = [width for width, _ in _PLAIN_STAGES]
    stages = [nn.Sequential(_convolution(3, widths[0], 4, 2), _convolution(widths[0], widths[0]))]
    for before, (width, blocks) in zip(widths, _PLAIN_STAGES[1:]):
        stages.append(nn.Sequential(_convolution(before, width, 3, 2), *(_Residual(width) for _ in range(blocks))))
    return EdgeNetwork(stages, widths)


def pretrained_network(backbone: str, coarsest_blocks: int) -> EdgeNetwork:
    """The network of `learned`: one of timm's EfficientNets, cut after some of its blocks at stride 32."""
    import timm

    whole = timm.create_model(backbone, pretrained=True, drop_path_rate=0.2)
    with torch.no_grad():
        # It was trained on values with a deviation of about 1, and a stretched photograph has about a quarter.
        whole.conv_stem.weight *= 4
    blocks = whole.blocks
    stages = [nn.Sequential(whole.conv_stem, whole.bn1, blocks[0]), blocks[1], blocks[2], blocks[3:5]]
    stages += [blocks[5][:coarsest_blocks]] if coarsest_blocks else []
    widths = [[part for part in stage.modules() if isinstance(part, nn.Conv2d)][-1].out_channels for stage in stages]
    return EdgeNetwork(stages, widths)
