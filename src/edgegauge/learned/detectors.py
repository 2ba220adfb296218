"""Learned models as detectors, which is the form that `auto` and the workflows take."""

from functools import partial

from edgegauge.detectors.detector import Detector
from edgegauge.detectors.settings import Range, tunable
from edgegauge.learned.model import Model, load_model


def learned() -> Detector:
    """The built-in detector `learned`."""
    return model_detector(load_model(), "learned", "learned")


def model_detector(model: Model, name: str, source: str) -> Detector:
    """A model as a detector that knows its own threshold."""
    function = partial(model.strength)
    if model.stages:
        tunable(ratio=Range(0.2, 1))(function)
    return Detector(name, function, trusted=True, natural_threshold=model.threshold, source=source)
