"""What a report costs, in time and in bytes."""

import cv2
import numpy as np

import edgegauge as eg
from benchmarks.measuring import bsds, data, examples, scratch, seconds, table


def compare_report():
    """the report of `compare` with every built-in detector, on one core"""
    photographs = examples(*bsds("val"))[:8]
    sets = {
        "8 photographs of BSDS500 val": ([one.image for one in photographs], [one.truths for one in photographs]),
        "UDED sample": (data("uded-sample/images"), data("uded-sample/truth")),
    }
    table(["images", "detectors", "images held", "write_report (s)", "MB"], (_row(*entry) for entry in sets.items()))


def worst_case():
    """the size of a report on noise, which nothing can compress"""
    random = np.random.default_rng(0)
    images = [random.integers(0, 256, (1200, 1600, 3), np.uint8) for _ in range(4)]
    truth = cv2.circle(np.zeros((1200, 1600), np.uint8), (1100, 500), 200, 255)
    ranking = eg.compare(images, [truth] * 4, ["roberts", "sobel", "log"], maps={"noise": [i[..., 0] for i in images]})
    report = eg.write_report(ranking, scratch() / "noise")
    held = "{} of {} x {}".format(len(ranking.overlays), *ranking.overlays[0].kinds.shape[::-1])
    table(["images", "held", "MB"], [["4 of 1600 x 1200", held, report.stat().st_size / 1e6]])


def _row(name, sources):
    ranking, out = eg.compare(*sources), scratch() / name
    taken = seconds(lambda: eg.write_report(ranking, out), repeats=3)
    return [name, len(ranking.detectors), len(ranking.overlays), taken, (out / "report.html").stat().st_size / 1e6]


PARTS = (compare_report, worst_case)
