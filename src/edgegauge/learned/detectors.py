"""Networks and model files as detectors, which is the form that `auto` and the workflows take."""

import zipfile
from functools import cache
from pathlib import Path

from edgegauge.core.files import reading
from edgegauge.detectors.detector import Detector
from edgegauge.learned.foreign import ForeignNetwork
from edgegauge.learned.model import ONNX_HEADER, load_model, shipped_model


@cache
def visible() -> Detector:
    """The built-in detector of every visible edge."""
    return shipped_model("visible").named("visible", "visible")


@cache
def learned() -> Detector:
    """The built-in detector of objects' outlines."""
    return shipped_model("learned").named("learned", "learned")


def model_file_detector(path: str) -> Detector:
    """A file from `learn`."""
    return load_model(path).named(Path(path).name, path)


def onnx_detector(path: str) -> Detector:
    """An ONNX file: one from `learn`, which knows how it is to be fed, or anyone's, which has settings for that."""
    with reading(path, "ONNX file"):
        graph = Path(path).read_bytes()
    # edgegauge 0.1 wrote its own format under any name.
    if ONNX_HEADER.encode() in graph or zipfile.is_zipfile(path):
        return model_file_detector(path)
    return Detector(Path(path).name, ForeignNetwork.of(graph, path).strength, trusted=True, source=path)
