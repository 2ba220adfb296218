import numpy as np
from scipy import ndimage, stats

import edgegauge as eg
from benchmarks.measuring import bsds, command, data, examples, seconds, table
from edgegauge.quality.sweep import ScoreSettings, sweep_map

LEVELS = np.arange(1, 256, dtype=np.float32) / 255


def scipy_sweep(strength, distance, nearest):
    """Segments, noise, TN and TD at each level. It leaves out LD, RD, ties and faces, which we compute."""
    near, closeness, eight = distance <= 2, 1 / np.maximum(distance, 1), np.ones((3, 3))
    for level in LEVELS:
        labels, count = ndimage.label(strength >= level, eight)
        seeded = np.bincount(labels[near], minlength=count + 1) > 0
        seeded[0] = False
        segments = seeded[labels]
        np.bincount(nearest[segments])
        np.bincount(nearest[segments], distance[segments])
        closeness[(labels > 0) & ~segments].sum()


def _times(example, spread):
    strength, truth, settings = spread(eg.detect(example.image, "sobel")), example.truths[0], ScoreSettings()
    strength, prepared = np.ceil(255 * strength).astype(np.float32) / 255, settings.prepare([truth])
    distance, indices = ndimage.distance_transform_edt(~truth, return_indices=True)
    nearest = (np.cumsum(truth) - 1).reshape(truth.shape)[tuple(indices)]
    ours = seconds(lambda: sweep_map(strength, prepared, LEVELS, settings), 15)
    return (
        ours,
        seconds(lambda: scipy_sweep(strength, distance, nearest), 1),
        seconds(lambda: settings.prepare([truth])),
    )


def sweep():
    """a Sobel map of 481 x 321 at 255 levels, one annotator; medians over 10 val photographs"""
    spreads = {
        "even steps of strength": lambda s: s / s.max(),
        "equal numbers of pixels": lambda s: stats.rankdata(s).reshape(s.shape) / s.size,
    }
    rows = []
    for name, spread in spreads.items():
        ours, peer, preparing = np.array([_times(example, spread) for example in examples(*bsds("val"))[::10]]).T
        rows.append([name, *np.median([1000 * ours, 1000 * peer, peer / ours, preparing / ours], axis=1)])
    table(["Levels", "Sweep, ms", "SciPy, ms", "Times faster", "Preparing a truth, in sweeps"], rows)


def ranking():
    """compare, with every built-in detector"""
    for name, paths in (
        ("BSDS500 val", bsds("val")),
        ("UDED sample", (data("uded-sample/images"), data("uded-sample/truth"))),
    ):
        ran = command("compare", *paths)
        print(f"{name}: {ran.seconds:.0f} s, {ran.megabytes:.0f} MB")
        keys = ("name", "eqs", "threshold", "ods", "ois", "ap")
        table(
            ["Detector", "EQS", "Threshold", "ODS", "OIS", "AP"],
            ([entry[key] for key in keys] for entry in ran.result["detectors"]),
        )


PARTS = (sweep, ranking)
