from concurrent.futures import ThreadPoolExecutor
from functools import partial

import cv2
import numpy as np

import edgegauge as eg
from benchmarks.measuring import bsds, command, data, examples, one_thread, scratch, seconds, table
from edgegauge.ops.thinning import thin

TEST_TRUTH = "bsds500/groundTruth/test"


def agreement():
    """our figures beside the stored ones"""
    ran, stored = command("bench", data("hed/maps"), data(TEST_TRUTH)), np.loadtxt(data("hed/counts/eval_bdry.txt"))
    print(f"200 HED maps, whole command: {ran.seconds:.2f} s, {ran.megabytes:.0f} MB")
    pairs = [("HED, 200 maps", ran.result, stored[[3, 6, 7]])]
    for form in ("png", "ucm2", "segs"):
        ours = eg.bench(data(f"bench-sample/{form}"), data("bench-sample/groundTruth"), thresholds=5).to_dict()
        pairs.append(
            (
                f"BSDS500 sample, {form}",
                ours,
                np.loadtxt(data(f"bench-sample/expected-{form}/eval_bdry.txt"))[[3, 6, 7]],
            )
        )
    table(
        ["Maps", "ODS", "OIS", "AP"],
        (
            [name, *(f"{ours[k]:.4f} ({v:.4f})" for k, v in zip(("ods", "ois", "ap"), theirs))]
            for name, ours, theirs in pairs
        ),
    )
    raw, human = (
        eg.bench(data("pidinet-sample"), data(TEST_TRUTH), nms=True, subset=True),
        eg.human_agreement(data(TEST_TRUTH)),
    )
    print(f"PiDiNet sample with NMS: {raw.ods:.4f}, {raw.ois:.4f}, {raw.ap:.4f}. Human agreement: {human.ods:.4f}")


def _beside_peer(strength, truths):
    from pyEdgeEval.common.binary_label import evaluate_boundaries_threshold_multiple_gts as peer

    options = {"pred": strength.astype(float), "gts": [truth.astype(np.uint8) for truth in truths], "max_dist": 0.0075}
    theirs = 11 * seconds(lambda: peer(thresholds=np.arange(6, 100, 11) / 100, apply_thinning=True, **options), 1)
    return seconds(lambda: eg.bench(strength, truths, nms=False, executor=one_thread()).ods), theirs


def speed():
    """eg.bench on one map and one core, beside pyEdgeEval at every 11th threshold, scaled"""
    hed = [(example.image, example.truths) for example in examples(data("hed/maps"), data(TEST_TRUTH))[7::40]]
    gradients = [
        (eg.detect(example.image, "sobel:sigma=2"), example.truths) for example in examples(*bsds("val"))[7::25]
    ]
    rows = []
    for name, cases in (
        ("HED", hed),
        ("thick gradient", [(strength / strength.max(), truths) for strength, truths in gradients]),
    ):
        ours, theirs = np.array([_beside_peer(*case) for case in cases]).T
        ratios = theirs / ours
        rows.append(
            [
                f"{name} ({len(cases)})",
                1000 * np.median(ours),
                np.median(theirs),
                np.median(ratios),
                f"{ratios.min():,.0f} to {ratios.max():,.0f}",
            ]
        )
    table(["Maps", "Ours, ms", "pyEdgeEval, s", "Times faster", "Range"], rows)


def hard_cases():
    """the whole command on one awkward map"""
    example, random = examples(*bsds("val"))[1], np.random.default_rng(0)
    large = cv2.resize(example.image, (2048, 1024), interpolation=cv2.INTER_CUBIC)
    large_truths = [
        thin(cv2.resize(truth.view(np.uint8), (2048, 1024), interpolation=cv2.INTER_NEAREST) > 0)
        for truth in example.truths
    ]
    dense = examples(data("uded-sample/images"), data("uded-sample/truth"))[-1]
    cases = {
        "2048 x 1024, thin, 5 annotators": (eg.detect(large, "canny:sigma=4"), large_truths),
        "2048 x 1024, thick": (eg.detect(large, "sobel:sigma=4"), large_truths),
        "2048 x 1024, pure noise": (random.random((1024, 2048)), large_truths),
        "2048 x 1024, a flood": (np.ones((1024, 2048)), large_truths),
        "600 x 600, thick, 13% of pixels true": (eg.detect(dense.image, "sobel"), dense.truths),
    }
    rows = []
    for name, (strength, truths) in cases.items():
        np.save(scratch() / "map.npy", strength / strength.max())
        np.save(scratch() / "truth.npy", truths)
        rows.append([name, *command("bench", "map.npy", "truth.npy", "--no-nms", "--truth-kind", "edges")[:2]])
    table(["Map", "Seconds", "MB"], rows)


def large_radii():
    """eg.bench on one large image with Canny, on one thread and on two"""
    dense = next(one for one in examples(data("uded-sample/images"), data("uded-sample/truth")) if "1194" in one.name)
    drawn, rows = eg.scene("clutter", size=3162, blur=1, snr=6), []
    cases = {
        "A drawn scene of 10 megapixels": (drawn.image, drawn.truth),
        "UDED's 17-1194, tiled to 1200 x 1200": (np.tile(dense.image, (2, 2, 1)), np.tile(dense.truths[0], (2, 2))),
    }
    for name, (image, truth) in cases.items():
        work, times = partial(eg.bench, eg.detect(image, "canny"), truth), []
        for threads in (1, 2):
            with ThreadPoolExecutor(threads) as pool:
                times.append(seconds(partial(work, executor=pool), 1))
        rows.append([name, 0.0075 * np.hypot(*truth.shape), *times])
    table(["Image", "Radius, px", "Seconds on one thread", "On two"], rows)


PARTS = (agreement, speed, hard_cases, large_radii)
