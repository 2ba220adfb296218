from concurrent.futures import ThreadPoolExecutor
from functools import partial

import cv2
import numpy as np

import edgegauge as eg
from benchmarks.measuring import bsds, command, data, examples, one_thread, scratch, seconds, table


def more_images():
    """whole commands on 200 and on 2,000 scenes of 128 x 128"""
    for count in (200, 2000):
        eg.synth(scratch() / str(count), shapes=["clutter"], snrs=[4], count=count)
    cases = {
        "detect": "detect {0}/images --detector canny --out {0}/maps",
        "score": "score {0}/maps {0}/truth",
        "bench": "bench {0}/maps {0}/truth",
        "compare, 5 detectors": "compare {0}/images {0}/truth"
        + "".join(f" --detector {name}" for name in ("canny", "sobel", "log", "dog-2.8", "haralick-7")),
        "cues": "cues {0}/images {0}/truth",
    }
    rows = []
    for name, words in cases.items():
        few, many = (command(*words.format(count).split()) for count in (200, 2000))
        rows.append([name, many.seconds / few.seconds, many.megabytes / few.megabytes, many.megabytes])
    table(["Command", "Time ratio", "Memory ratio", "MB at 2,000"], rows)


def _jobs(side):
    made = eg.scene("clutter", size=side, blur=1, snr=6)
    strength = eg.detect(made.image, "canny")
    return {
        "score": partial(eg.score, strength, made.truth),
        "detect, canny": partial(eg.detect, made.image, "canny"),
        "detect, visible": partial(eg.detect, made.image),
        "detect, closed": partial(eg.detect, made.image, closed=True),
        "predict": partial(eg.predict, made.image),
        "bench, radius 4 px": partial(eg.bench, strength, made.truth, tolerance_px=4, executor=one_thread()),
    }


def more_pixels():
    """one scene of 0.1, 1 and 10 megapixels, through Python"""
    jobs, rows = [_jobs(side) for side in (316, 1000, 3162)], []
    for name in jobs[0]:
        times = np.array([seconds(job[name], repeats) for job, repeats in zip(jobs, (9, 3, 2))])
        rows.append([name, *1000 * times, *times[1:] / times[:-1]])
    table(["Job", "ms at 0.1", "ms at 1", "ms at 10", "Growth to 1", "Growth to 10"], rows)


def _blurs(image):
    for _ in range(10):
        cv2.GaussianBlur(image, (0, 0), 3)


def two_threads():
    """the speed of two threads over one, through Python"""
    val = examples(*bsds("val"))[:40]
    images, truths = [example.image for example in val], [example.truths for example in val]
    maps = [eg.detect(image, "canny") for image in images]
    jobs = {
        "bench, HED files": partial(eg.bench, data("hed/maps"), data("bsds500/groundTruth/test")),
        "score": partial(eg.score, maps, truths),
        "compare": partial(eg.compare, images, truths, ["canny", "sobel"], overlays=False),
        "detect": partial(eg.detect_folder, images, scratch() / "threads"),
    }
    jobs["This machine's limit: a bare OpenCV loop"] = lambda executor: list(executor.map(_blurs, images))
    rows = []
    with ThreadPoolExecutor(1) as one, ThreadPoolExecutor(2) as two:
        for name, job in jobs.items():
            # In turn, and the best of each, so that a slow spell of the machine falls on neither alone.
            times = [[seconds(partial(job, executor=pool), 1) for pool in (one, two)] for _ in range(4)]
            rows.append([name, np.divide(*np.min(times, axis=0))])
    table(["Job", "Speed-up"], rows)


PARTS = (more_images, more_pixels, two_threads)
