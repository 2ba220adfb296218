import cv2
import numpy as np
from scipy import io

import edgegauge as eg
from benchmarks.measuring import command, data, one_thread, scratch, seconds, table
from edgegauge.boundary.class_protocols import CITYSCAPES_CLASSES

PERSON = 15
DISTINCT_FRAMES, FRAMES = 10, 500


def agreement():
    """the SBD sample beside MATLAB's figures"""
    (person,) = eg.bench(data("sbd-sample/maps"), data("sbd-sample/truth"), protocol="sbd").classes
    stored = np.loadtxt(data("sbd-sample/expected/eval_bdry.txt"))[[3, 6, 7]]
    pairs = zip((person.ods, person.ois, person.ap), stored)
    table(["ODS", "OIS", "AP"], [[f"{ours:.4f} ({theirs:.4f})" for ours, theirs in pairs]])


def _beside_peer(path):
    from pyEdgeEval.common.multi_label import evaluate_boundaries_threshold as peer

    truth = data(f"sbd-sample/truth/cls/{path.stem}.mat")
    stored = io.loadmat(truth, simplify_cells=True)["GTcls"]
    given = {
        "pred": cv2.imread(path, cv2.IMREAD_GRAYSCALE) / 255,
        "gt": stored["Boundaries"][PERSON - 1].toarray().astype(np.uint8),
        "gt_seg": stored["Segmentation"] == PERSON,
    }
    theirs = 11 * seconds(lambda: peer(np.arange(6, 100, 11) / 100, **given, kill_internal=True), 1)
    folder = scratch() / path.stem / path.parent.name
    folder.mkdir(parents=True, exist_ok=True)
    (folder / path.name).write_bytes(path.read_bytes())
    ours = seconds(lambda: eg.bench(folder.parent, truth, protocol="sbd", executor=one_thread()).mf)
    return [path.stem, 1000 * ours, theirs, theirs / ours]


def speed():
    """one class of one SBD image on one core, files included, beside pyEdgeEval at every 11th threshold, scaled"""
    paths = sorted(data("sbd-sample/maps/class_015").iterdir())
    rows = list(map(_beside_peer, paths))
    ours, theirs = np.sum([row[1:3] for row in rows], axis=0)
    table(["Image", "Ours, ms", "pyEdgeEval, s", "Times faster"], [*rows, ["Both", ours, theirs, 1000 * theirs / ours]])


def _like_a_network(mask, random):
    """A wide, wavering response along a class's outline, over faint false ones."""
    outline = cv2.morphologyEx(np.roll(mask, random.integers(-2, 3, 2), (0, 1)), cv2.MORPH_GRADIENT, None)
    waves = cv2.resize(random.random((32, 64), np.float32), mask.shape[::-1], interpolation=cv2.INTER_CUBIC).clip(0, 1)
    response = cv2.GaussianBlur(outline.astype(np.float32), (0, 0), 2) * (0.8 + 1.6 * waves) + 0.1 * waves**12
    return np.uint8(255 * response.clip(0, 1))


def cityscapes():
    """the whole command on 500 frames of 19 classes at 1024 x 512, made from the Cityscapes sample"""
    sample = cv2.imread(next(data("cityscapes-sample").glob("*_labelIds.png")), cv2.IMREAD_UNCHANGED)
    root, random = scratch() / "cityscapes", np.random.default_rng(0)
    for frame in range(DISTINCT_FRAMES):
        ids = cv2.resize(np.roll(sample, 23 * frame, 1), (2048, 1024), interpolation=cv2.INTER_NEAREST)
        files = {"truth/{}_gtFine_labelIds.png": ids}
        for number, label in enumerate(CITYSCAPES_CLASSES, 1):
            files[f"maps/class_{number:03}/{{}}.png"] = _like_a_network(np.uint8(ids[::2, ::2] == label), random)
        for name, pixels in files.items():
            first, *copies = (root / name.format(f"frame{at}") for at in range(frame, FRAMES, DISTINCT_FRAMES))
            first.parent.mkdir(parents=True, exist_ok=True)
            cv2.imwrite(first, pixels)
            for copy in copies:
                copy.hardlink_to(first)
    ran = command("bench", root / "maps", root / "truth", "--protocol", "cityscapes")
    print(f"{ran.result['images']} frames: {ran.seconds:.0f} s, {ran.megabytes:.0f} MB")


PARTS = (agreement, speed, cityscapes)
