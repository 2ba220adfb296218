"""Between PyTorch's networks and the ONNX graphs that run without it."""

import io
import tempfile
import warnings
from pathlib import Path

import numpy as np
import onnx
import onnxruntime
import torch
from onnx import numpy_helper
from torch import Tensor, nn
from torch.nn import functional

from edgegauge.learned.network import INPUT, Network
from edgegauge.learned.training.architecture import EdgeNetwork, plain_network
from edgegauge.ops.filters import gaussian_taps

_OPSET = 13
#: Of the smallest picture, at a quarter of its size.
_LEAST_SIDE = 8


class WithCues(nn.Module):
    """A network that gives all that a head may want to see: some cues at full size, and more at half size.

    Beside the network's own channels come classic filters, for what it learnt to pass over in drawn scenes.
    """

    def __init__(self, network: EdgeNetwork) -> None:
        super().__init__()
        self.network = network

    def forward(self, planes: Tensor) -> tuple[Tensor, Tensor]:
        decoded = self.network.decode(planes)
        log_odds = self.network.log_odds(decoded[0])
        # OpenCV 4 checks a graph on a picture of one pixel. This gives the picture the size that the network makes it.
        planes = planes + 0 * log_odds[:, :1]
        grey, probability = planes.mean(1, keepdim=True), torch.sigmoid(log_odds[:, :1])
        fine = [log_odds, planes, *_shape_cues(grey, 1), *_shape_cues(grey, 2), *_shape_cues(probability, 1.5)]
        small_grey, small_probability = _halved(grey), _halved(probability)
        coarse = [decoded[0], _enlarged(decoded[1], 2), _enlarged(decoded[2], 4)]
        coarse += [*_shape_cues(small_grey, 2), *_shape_cues(small_grey, 3.7), *_shape_cues(small_probability, 2)]
        hues = [_halved(planes[:, band : band + 1] - grey) for band in (0, 2)]
        coarse += [cue for hue in hues for cue in _shape_cues(hue, 1.2)]
        # Where colour or grain changes over a wide stretch, an edge is likelier to be an object's outline.
        grain = _halved(torch.sqrt(_shape_cues(grey, 0.7)[1] + 1e-4))
        surroundings = [_halved(plane) for plane in (small_grey, *hues, small_probability, grain)]
        wide = [cue for plane in surroundings for sigma in (1.2, 3.5) for cue in _shape_cues(plane, sigma)]
        return torch.cat(fine, 1), torch.cat([*coarse, _enlarged(torch.cat(wide, 1), 2)], 1)


def _halved(plane: Tensor) -> Tensor:
    """The mean of each 2 x 2 block. As a pooling, OpenCV 4 would take its size for that of the plane."""
    return functional.conv2d(plane, torch.full((1, 1, 2, 2), 0.25), stride=2)


def _enlarged(planes: Tensor, factor: float) -> Tensor:
    return functional.interpolate(planes, scale_factor=float(factor), mode="bilinear")


def _shape_cues(plane: Tensor, sigma: float) -> list[Tensor]:
    """The value, the gradient's size and the Hessian's two eigenvalues, at one scale."""
    taps = torch.from_numpy(gaussian_taps(sigma))
    # A mirror reaches no farther than the plane is wide, so a wide margin is made in steps.
    mirrored, margin = plane, len(taps) // 2
    for step in np.diff([*range(0, margin, _LEAST_SIDE - 1), margin]).tolist():
        mirrored = functional.pad(mirrored, [step] * 4, "reflect")
    smooth = functional.conv2d(functional.conv2d(mirrored, taps.view(1, 1, 1, -1)), taps.view(1, 1, -1, 1))
    same, slope, bend = torch.tensor([[0, 1, 0], [-0.5, 0, 0.5], [1, -2, 1]]) * torch.tensor([[1], [sigma], [sigma**2]])
    xx, yy = torch.outer(same, bend), torch.outer(bend, same)
    masks = [
        torch.outer(same, slope),
        torch.outer(slope, same),
        (xx + yy) / 2,
        (xx - yy) / 2,
        torch.outer(slope, slope),
    ]
    found = functional.conv2d(functional.pad(smooth, [1] * 4, "reflect"), torch.stack(masks)[:, None])
    along_x, along_y, mean, uneven, twist = (found[:, at : at + 1] for at in range(len(masks)))
    spread = torch.sqrt(uneven * uneven + twist * twist)
    return [smooth, torch.sqrt(along_x * along_x + along_y * along_y), mean + spread, mean - spread]


def graph_of(network: nn.Module, outputs: tuple[str, ...] = ("log_odds",), keep_names: bool = False) -> bytes:
    """The network as ONNX, for any size of picture. With `keep_names`, `network_of` can read it back.

    Weights are rounded to half precision, which does not show in the maps and nearly halves a compressed file.
    """
    buffer, trial = io.BytesIO(), torch.zeros(1, 3, 64, 64)
    sizes = {name: {2: f"{name}_height", 3: f"{name}_width"} for name in (INPUT, *outputs)}
    with warnings.catch_warnings():
        # The tracing exporter is deprecated, but the other needs one more package and is ten times as slow.
        warnings.simplefilter("ignore")
        torch.onnx.export(
            network.eval(),
            (trial,),
            buffer,
            input_names=[INPUT],
            output_names=list(outputs),
            dynamic_axes=sizes,
            opset_version=_OPSET,
            do_constant_folding=not keep_names,
            dynamo=False,
        )
    model = onnx.load_from_string(buffer.getvalue())
    # The exporter cannot always tell how many channels an output has, and whoever appends a head must know.
    for output, found in zip(model.graph.output, Network(buffer.getvalue()).cues(trial[0].numpy())):
        output.type.tensor_type.shape.dim[1].dim_value = len(found)
    for weights in model.graph.initializer:
        if len(weights.dims) == 4:
            rounded = numpy_helper.to_array(weights).astype("float16").astype("float32")
            weights.CopyFrom(numpy_helper.from_array(rounded, weights.name))
    return model.SerializeToString()


def with_constants_folded(graph: bytes) -> bytes:
    """The exporter leaves each padding's sizes as a sum to be done, in operators that OpenCV 4 cannot read."""
    options = onnxruntime.SessionOptions()
    options.graph_optimization_level = onnxruntime.GraphOptimizationLevel.ORT_ENABLE_BASIC
    with tempfile.TemporaryDirectory() as folder:
        options.optimized_model_filepath = str(path := Path(folder, "folded.onnx"))
        onnxruntime.InferenceSession(graph, options, providers=["CPUExecutionProvider"])
        model = onnx.load(path)
    del model.opset_import[:], model.graph.value_info[:]
    model.opset_import.append(onnx.helper.make_opsetid("", _OPSET))
    return bytes(model.SerializeToString())


def network_of(graph: bytes) -> EdgeNetwork:
    """The plain network that a graph was written from, with `keep_names`."""
    stored = onnx.load_from_string(graph).graph.initializer
    network = plain_network()
    network.load_state_dict({weights.name: torch.tensor(numpy_helper.to_array(weights)) for weights in stored})
    return network
