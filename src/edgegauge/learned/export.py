"""A network and its head as one ONNX graph, in operators that ONNX Runtime and `cv2.dnn` both have."""

from collections.abc import Mapping
from typing import Any

import numpy as np
import onnx
from onnx import helper, numpy_helper

from edgegauge.core.arrays import Array
from edgegauge.learned.network import Network
from edgegauge.learned.perceptron import Perceptron

OUTPUT = "probability"


def standalone_graph(network: Network, metadata: Mapping[str, str]) -> bytes:
    """From a stretched (1, 3, height, width) `image` to the (1, 1, height, width) `probability`, before thinning."""
    model = onnx.load_from_string(network.graph)
    if network.head is not None:
        _append_head(model.graph, network.head)
    helper.set_model_props(model, dict(metadata))
    onnx.checker.check_model(model)
    return bytes(model.SerializeToString())


def _append_head(graph: Any, head: Perceptron) -> None:
    """The steps of `network._weighed`, with each dense layer as a 1 x 1 convolution."""

    def constant(values: Array) -> str:
        graph.initializer.append(numpy_helper.from_array(values, name := f"head/weights_{len(graph.initializer)}"))
        return name

    def step(operator: str, *inputs: str, **attributes: Any) -> str:
        name = OUTPUT if operator == "Sigmoid" else f"head/{operator}_{len(graph.node)}"
        graph.node.append(helper.make_node(operator, inputs, [name], f"{name}_node", **attributes))
        return name

    def dense(source: str, weights: Array, bias: Array) -> str:
        return step("Conv", source, constant(weights[..., None, None]), constant(bias), kernel_shape=[1, 1])

    (fine, *coarse), (first, *rest) = graph.output, head.layers
    count = fine.type.tensor_type.shape.dim[1].dim_value
    sums = dense(fine.name, first[:, :count], first[:, -1])
    for cues in coarse:
        half_size = dense(cues.name, first[:, count:-1], np.zeros(len(first), np.float32))
        doubled = step("Resize", half_size, "", constant(np.array([1, 1, 2, 2], np.float32)), mode="linear")
        sums = step("Add", sums, doubled)
    for layer in rest:
        sums = dense(step("Relu", sums), layer[:, :-1], layer[:, -1])
    step("Sigmoid", sums)
    del graph.output[:]
    graph.output.append(helper.make_tensor_value_info(OUTPUT, onnx.TensorProto.FLOAT, [1, 1, "height", "width"]))
