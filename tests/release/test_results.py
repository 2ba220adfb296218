"""What every result does: a short headline, a table, a chart, and equality with equal results alone."""

import json
import pickle
from functools import cache

import numpy as np
import pytest
from matplotlib.figure import Figure

import edgegauge as eg
from tests.helpers import THESIS


def scenes(seed):
    made = [eg.scene("circle", size=48, blur=1, snr=4, seed=3 * seed + offset) for offset in range(3)]
    return [scene.image for scene in made], [scene.truth for scene in made]


def maps(seed):
    images, truths = scenes(seed)
    return [eg.detect(image, "canny") for image in images], truths


def labels(seed):
    return [(image > 120).astype(np.uint8) + 1 for image in scenes(seed)[0]]


MAKERS = {
    "score": lambda seed: eg.score(*maps(seed)),
    "sweep": lambda seed: eg.sweep(*maps(seed)),
    "coherence": lambda seed: eg.coherence(maps(seed)[0], scenes(seed)[0]),
    "bench": lambda seed: eg.bench(*maps(seed), thresholds="quantiles"),
    "regions": lambda seed: eg.bench(labels(seed), labels(2), regions=True, labels=True),
    "compare": lambda seed: eg.compare(*scenes(seed), ["canny", "log"]),
    "standing": lambda seed: result("compare", seed).best,
    "consensus": lambda seed: eg.compare(scenes(seed)[0], detectors=["canny", "log", "sobel"]),
    "tune": lambda seed: eg.tune(*scenes(seed), "log", closed=False),
    "predict": lambda seed: eg.predict(blur=1 + seed, snr=8),
    "study": lambda seed: eg.study("canny", blurs=[1], snrs=[3, 8], noises=[1], seed=seed),
    "fit": lambda seed: eg.fit(THESIS / "graded-edges.csv", "absolute", solver=["default", "lms"][seed]),
    "learn": lambda seed: eg.learn(*scenes(seed), model="histogram"),
}


@cache
def result(name, seed=0):
    return MAKERS[name](seed)


@pytest.mark.parametrize("name", MAKERS)
def test_a_result_explains_itself(name):
    text = repr(result(name))
    assert 20 < len(text) < 700
    assert text.count("\n") < 8
    assert result(name)._repr_html_().count("<tr>") > 1
    assert json.dumps(result(name).to_dict(), allow_nan=False)
    assert isinstance(result(name).figure(), Figure)


@pytest.mark.parametrize("name", MAKERS)
def test_a_result_equals_only_an_equal_one(name):
    assert result(name) == MAKERS[name](0) == pickle.loads(pickle.dumps(result(name)))
    assert result(name) != result(name, 1)


def test_a_name_stays_text_in_a_notebook():
    made = eg.scene("circle")
    assert "<b>" not in eg.compare(made.image, made.truth, {"<b>": "canny"})._repr_html_()


def test_python_callers_are_told_pythons_names(cli):
    thick = eg.detect(eg.scene("circle", blur=2).image, "sobel")
    with pytest.raises(eg.InputError, match=r"nms=True.*nms=False") as refusal:
        eg.bench(thick, eg.scene("circle").truth)
    assert "--" not in str(refusal.value)
    assert "--no-nms" in refusal.value.for_command_line
