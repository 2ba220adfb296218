from contextlib import nullcontext
from dataclasses import replace
from unittest.mock import patch

import numpy as np

import edgegauge as eg
from benchmarks.measuring import bsds, command, data, examples, seconds, table
from edgegauge.datasets.dataset import Dataset
from edgegauge.learned.boosted import stages as boosted
from edgegauge.learned.boosted.network import Network
from edgegauge.learned.model import SHIPPED
from edgegauge.ops.filters import luminance
from edgegauge.workflows import learn


def _ods(detect, cases, **options):
    return eg.bench([detect(case.image) for case in cases], [case.truths for case in cases], **options).ods


def shipped():
    """the built-in detector beside Canny"""
    val, uded, random = (
        examples(*bsds("val")),
        examples(data("uded-sample/images"), data("uded-sample/truth")),
        np.random.default_rng(0),
    )
    forms = {
        "BSDS500 val": (val, lambda image: image),
        "val, grey": (val, luminance),
        "val, noise of 10 grey levels": (
            val,
            lambda image: (image + random.normal(0, 10 / 255, image.shape)).clip(0, 1),
        ),
        "UDED sample": (uded, lambda image: image),
    }
    detectors, rows = [eg.detector(name) for name in ("learned", "canny", "canny:sigma=2.5")], []
    for name, (cases, change) in forms.items():
        rows.append(
            [name, *(f"{_ods(lambda image, d=d, change=change: d(change(image)), cases):.4f}" for d in detectors)]
        )
    rows.append(
        ["ms an image", *(seconds(lambda d=d: [d(case.image) for case in val[::2]], 3) * 20 for d in detectors)]
    )
    table(["ODS", "learned", "canny", "canny:sigma=2.5"], rows)
    print(f"The model takes {SHIPPED.stat().st_size / 1000:.0f} kB")


def _without_cues(*groups):
    matrix = boosted._matrix
    return patch.object(
        boosted,
        "_matrix",
        lambda cues, spare: matrix(
            {name: cue * (name.partition("/")[0] not in groups) for name, cue in cues.items()}, spare
        ),
    )


def parts():
    """val ODS of a model retrained at effort 0.3 without each part"""
    train, val = Dataset.of_images(*bsds("train")), examples(*bsds("val"))
    no_tables = [(replace(schedule, tables=0), *rest) for schedule, *rest in learn.STAGES]
    changes = {
        "nothing": nullcontext(),
        "colour differences": _without_cues("colour"),
        "texture differences": _without_cues("texture"),
        "surround and wide energy": _without_cues("surround", "wide"),
        "continuation, far sides and place": _without_cues("continuation", "beyond", "place"),
        "context": _without_cues("context"),
        "contour means": _without_cues("contour"),
        "the tables": patch.object(learn, "STAGES", no_tables),
        "the networks": patch.object(
            learn, "fit_network", lambda rows, *rest: Network((np.zeros((1, rows.shape[1] + 1)),))
        ),
    }

    def retrained(change):
        with change:
            return f"{_ods(learn.train_boosted(train, 0, 0.3), val):.4f}"

    table(["Without", "ODS"], ([name, retrained(change)] for name, change in changes.items()))


def training():
    """learn on the 200 training images, and on five noisy scenes"""
    ran = command("learn", *bsds("train"), "--out", "model.npz")
    print(f"learn: {ran.seconds:.0f} s, {ran.megabytes:.0f} MB; held out: {ran.result['held_out']}")
    scenes = [eg.scene("clutter", size=192, blur=1, snr=1.5, noise=3, seed=seed) for seed in range(100, 125)]
    few, new = (([made.image for made in part], [made.truth for made in part]) for part in (scenes[:5], scenes[5:]))
    candidates = {
        "trained on five": eg.learn(*few),
        "tuned Canny": eg.tune(*few, "canny", objective="ods").name,
        "learned": "learned",
    }
    table(
        ["On 20 new noisy scenes", "ODS", "EQS"],
        ([entry.name, entry.ods, entry.eqs] for entry in eg.compare(*new, candidates).detectors),
    )


def tuning():
    """tune on the 100 val photographs"""
    rows = []
    for detector, objective in (("canny", "eqs"), ("canny", "ods"), ("opencv-canny", "eqs")):
        ran = command("tune", *bsds("val"), "--detector", detector, "--objective", objective, "--out", "tuned.json")
        rows.append([ran.result["name"], objective, ran.result["untuned"], ran.result["held_out"], ran.seconds])
    table(["Best settings", "Objective", "Untuned", "Tuned, held out", "Seconds"], rows)


PARTS = (shipped, parts, training, tuning)
