"""Other people's ONNX files, built here from one convolution so that the right answer is known."""

import numpy as np
import onnx
import pytest
from onnx import TensorProto, helper, numpy_helper

import edgegauge as eg
from edgegauge.statistical.tables import sigmoid

IMAGE = np.random.default_rng(0).random((70, 90, 3), np.float32)
WEIGHTS = np.array([[0.6, 0.3, 0.1], [0.0, 0.0, 1.0]], np.float32)


def network(folder, shape=(1, 3, "h", "w"), kind=TensorProto.FLOAT, channels_last=False, stride=1, **saving):
    """Its outputs: `mixed`, whose two channels are the rows of WEIGHTS; and `grey`, the first row alone."""
    count = shape[3 if channels_last else 1]
    nodes = [
        helper.make_node("Cast", ["x"], ["cast"], to=TensorProto.FLOAT),
        helper.make_node("Transpose", ["cast"], ["planes"], perm=[0, 3, 1, 2] if channels_last else [0, 1, 2, 3]),
        helper.make_node("Conv", ["planes", "both"], ["mixed"], strides=[stride] * 2),
        helper.make_node("Conv", ["planes", "first"], ["grey"], strides=[stride] * 2),
    ]
    weights = {"both": WEIGHTS, "first": WEIGHTS[:1]}
    graph = helper.make_graph(
        nodes,
        "test",
        [helper.make_tensor_value_info("x", kind, shape)],
        [helper.make_tensor_value_info(name, TensorProto.FLOAT, None) for name in ("mixed", "grey")],
        [numpy_helper.from_array(each[:, :count, None, None], name) for name, each in weights.items()],
    )
    model = helper.make_model(graph, opset_imports=[helper.make_opsetid("", 13)], ir_version=8)
    onnx.save(model, folder / "net.onnx", **saving)
    return str(folder / "net.onnx")


@pytest.mark.parametrize(
    "form",
    [
        {},
        {"shape": (1, 3, 24, 40)},
        {"shape": ("n", 3, 128, 50)},
        {"shape": (1, 3, "h", 33)},
        {"shape": (1, "h", "w", 3), "channels_last": True},
        {"kind": TensorProto.FLOAT16},
        {"save_as_external_data": True, "size_threshold": 0},
    ],
)
def test_every_form_of_input_gives_the_same_map(tmp_path, form):
    assert eg.detect(IMAGE, network(tmp_path, **form)) == pytest.approx(IMAGE @ WEIGHTS[0], abs=1e-3)


@pytest.mark.parametrize(
    ("settings", "expected"),
    [
        ("order=bgr", IMAGE[..., ::-1] @ WEIGHTS[0]),
        ("output=0", IMAGE[..., 2]),
        ("output=mixed,channel=0", IMAGE @ WEIGHTS[0]),
        ("mean=0.5,sigmoid=true", sigmoid((IMAGE - 0.5) @ WEIGHTS[0])),
        (
            "order=bgr,scale=255,mean=100/110/120,deviation=50/60/70,sigmoid=true",
            sigmoid((255 * IMAGE[..., ::-1] - [100, 110, 120]) / [50, 60, 70] @ WEIGHTS[0]),
        ),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_settings(tmp_path, settings, expected):
    assert eg.detect(IMAGE, f"{network(tmp_path)}:{settings}") == pytest.approx(expected, abs=1e-5)


def test_grey_bytes_and_a_smaller_output(tmp_path):
    grey = IMAGE @ np.float32([0.299, 0.587, 0.114])
    assert eg.detect(IMAGE, network(tmp_path, (1, 1, "h", "w"))) == pytest.approx(0.6 * grey, abs=1e-4)
    assert eg.detect(grey, network(tmp_path)) == pytest.approx(grey, abs=1e-4)
    assert eg.detect(IMAGE, network(tmp_path, kind=TensorProto.UINT8)) == pytest.approx(
        255 * IMAGE @ WEIGHTS[0], abs=0.51
    )
    ramp = np.tile(np.linspace(0, 1, 90), (70, 1))
    assert eg.detect(ramp, network(tmp_path, stride=2)) == pytest.approx(ramp, abs=0.02)


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ("mean=0.5", "sigmoid=true"),
        ("mean=1/2", "one for each channel"),
        ("deviation=0", "deviation must be"),
        ("order=grb", "order must be"),
        ("output=2", "mixed, grey"),
        ("channel=1", "channel must be"),
        ("gamma=2", "no setting 'gamma'"),
    ],
)
def test_wrong_settings_are_named(tmp_path, settings, message):
    with pytest.raises(eg.InputError, match=message):
        eg.detect(IMAGE, f"{network(tmp_path)}:{settings}")


def test_files_that_are_no_edge_detectors(tmp_path):
    with pytest.raises(eg.InputError, match="takes 2 channels"):
        eg.detector(network(tmp_path, (1, 2, "h", "w")))
    with pytest.raises(eg.InputError, match="not written by edgegauge"):
        eg.load_model(network(tmp_path))
    (tmp_path / "net.onnx").write_bytes(b"half a download")
    with pytest.raises(eg.InputError, match=r"net\.onnx: not a readable ONNX file"):
        eg.detector(tmp_path / "net.onnx")


def test_ldc(data):
    ldc = f"{data}/onnx/LDC_640x360.onnx:order=bgr,scale=255,mean=103.939/116.779/123.68,sigmoid=true"
    maps = {path.stem: eg.detect(path, ldc) for path in sorted((data / "uded-sample/images").iterdir())[:2]}
    assert eg.bench(maps, data / "uded-sample/truth", nms=True, subset=True).ods > 0.7
