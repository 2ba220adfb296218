import tempfile

import cv2
import numpy as np

import edgegauge as eg
from benchmarks.measuring import bsds, command, program, scratch, table

OPENCV = "import cv2; cv2.imwrite('peer.png', cv2.Canny(cv2.GaussianBlur(cv2.imread({!r}), (0, 0), 1.4), 50, 100))"
SKIMAGE = "import skimage as s; s.io.imsave('peer.png', s.feature.canny(s.io.imread({!r}, True), 1.4))"


def small():
    """whole commands on one photograph: seconds on a first run, which compiles, and on later ones"""
    image, truth = bsds("val")[0] / "101087.jpg", bsds("val")[1] / "101087.mat"
    command("detect", image, "--out", "maps")
    cases = {
        "--help": ["--help"],
        "predict --blur --snr": ["predict", "--blur", 1, "--snr", 4],
        "detect, opencv-canny": ["detect", image, "--detector", "opencv-canny", "--out", "edges"],
        "detect, canny": ["detect", image, "--detector", "canny", "--threshold", 0.1, "--out", "edges"],
        "detect, visible": ["detect", image, "--out", "edges"],
        "detect, learned": ["detect", image, "--detector", "learned", "--out", "edges"],
        "detect, closed, with contours": ["detect", image, "--closed", "--contours", "geojson", "--out", "edges"],
        "score": ["score", "maps/101087.png", truth],
        "bench": ["bench", "maps/101087.png", truth],
        "predict": ["predict", image],
        "synth": ["synth", "--out", "scenes"],
        "compare": ["compare", image, truth],
        "compare, built-in scenes": ["compare"],
    }
    rows = []
    for name, words in cases.items():
        with tempfile.TemporaryDirectory() as cache:
            first, *later = (
                command(*words, NUMBA_CACHE_DIR=cache).seconds for _ in range(4 - 2 * (words[0] == "compare"))
            )
        rows.append([name, first, np.median(later)])
    for name, script in (("A Canny script, OpenCV", OPENCV), ("A Canny script, scikit-image", SKIMAGE)):
        rows.append([name, "", np.median([program("-c", script.format(str(image))).seconds for _ in range(3)])])
    table(["Command", "First run", "Later"], rows)


def large():
    """whole commands on one colour image of 50 megapixels"""
    made = eg.scene("clutter", size=(1150, 1450), blur=1, snr=8)
    cv2.imwrite(
        str(scratch() / "large.png"), np.tile(np.dstack([made.image, made.image // 2, 255 - made.image]), (5, 6, 1))
    )
    cv2.imwrite(str(scratch() / "large-truth.png"), np.tile(made.truth * np.uint8(255), (5, 6)))
    cases = {
        "detect, visible": lambda: command("detect", "large.png", "--out", "maps"),
        "score of that map": lambda: command("score", "maps/large.png", "large-truth.png"),
        "predict": lambda: command("predict", "large.png"),
        "detect, canny": lambda: command(
            "detect", "large.png", "--detector", "canny", "--threshold", 0.05, "--out", "edges"
        ),
        "A Canny script, OpenCV": lambda: program("-c", OPENCV.format("large.png")),
    }
    table(["Command", "Seconds", "MB"], ([name, *run()[:2]] for name, run in cases.items()))


PARTS = (small, large)
