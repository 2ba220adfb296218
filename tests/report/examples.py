"""One small result of each kind, under names that are long, foreign and hostile."""

from functools import cache

import numpy as np

import edgegauge as eg

LONG = "runs_" + "a-very-long-folder_" * 9 + "epoch7"
HOSTILE = "</script><img src=x onerror=alert(1)>$x_{$ 边缘 קצה"
SCENES = {
    name: eg.scene("clutter", size=96, blur=1, snr=4, seed=seed)
    for seed, name in enumerate(["plain", LONG, HOSTILE, "fourth", "fifth"])
}
IMAGES, TRUTHS = ({name: getattr(made, part) for name, made in SCENES.items()} for part in ("image", "truth"))


@cache
def maps(detector):
    return {name: eg.detect(image, detector) for name, image in IMAGES.items()}


def _classes():
    labels = {
        name: np.repeat(np.arange(96)[None] // (40 + at), 96, axis=0).astype(np.uint8) for at, name in enumerate("abc")
    }
    edges = {
        name: np.array([np.diff(ids == one, prepend=ids[:, :1] == one) * 0.7 for one in range(3)])
        for name, ids in labels.items()
    }
    return eg.bench(edges, labels, classes=3, against={name: np.roll(own, 9, axis=2) for name, own in edges.items()})


def _regions():
    truths = {
        name: np.repeat(np.arange(60)[None] // (20 + at), 40, axis=0) + 1
        for at, name in enumerate(["a", LONG, HOSTILE])
    }
    edges = {name: np.diff(ids, prepend=1) * ids / 4 for name, ids in truths.items()}
    return eg.bench(edges, truths, regions=True, against={name: np.roll(own, 4, axis=1) for name, own in edges.items()})


_MAKERS = {
    "compare": lambda: eg.compare(
        IMAGES,
        TRUTHS,
        ["canny", "sobel:sigma=1", "roberts"],
        maps={LONG: maps("canny:sigma=0.5"), HOSTILE: {name: np.roll(truth, 9, 0) for name, truth in TRUTHS.items()}},
    ),
    "consensus": lambda: eg.compare(IMAGES, None, ["canny", "sobel", "roberts"], maps={LONG: maps("canny:sigma=0.5")}),
    "bench": lambda: eg.bench(
        maps("canny"), TRUTHS, against=maps("canny:sigma=0.5"), images=IMAGES, overlays=3, tolerance_px=2
    ),
    "classes": _classes,
    "regions": _regions,
    "cues": lambda: eg.cues(IMAGES, TRUTHS, own={LONG: "canny"}),
    "study": lambda: eg.study(["sobel", "canny"], blurs=[0, 2], snrs=[4, 32], noises=[1, 5], seeds=1),
}
KINDS = list(_MAKERS)


@cache
def result_of(kind):
    return _MAKERS[kind]()


def settled(page):
    page.wait_for_selector('[aria-busy="true"]', state="detached")
    return page
