import shlex
from functools import partial

import numpy as np
from scipy import ndimage, stats

import edgegauge as eg
from benchmarks.measuring import bsds, command, data, examples, scratch, seconds, table
from edgegauge.datasets.dataset import Dataset
from edgegauge.quality.settings import ScoreSettings
from edgegauge.quality.sweep import sweep_map

LEVELS = np.arange(1, 256, dtype=np.float32) / 255


def scipy_sweep(strength, distance, nearest):
    """Segments, noise, TN and TD at each level. It leaves out the reach, LD, RD, ties and faces, which we compute."""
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


REAL_SETS = {
    "Nuclei": ("real/nuclei-test", "regions"),
    "Membranes": ("real/membranes-test", "lines"),
    "Cracks": ("real/cracks-test", "lines"),
    "UDED": ("uded-sample", "auto"),
}


def _apply_the_winner(name, images, truth, thin, kind):
    ran = command("compare", images, truth, "--truth-kind", kind)
    rows, out = ran.result["detectors"], scratch() / f"winner-{name}"
    command(*shlex.split(ran.result["command"])[1:-1], out)
    dataset = Dataset.of_maps([out], thin, subset=True)
    marked, true = np.sum(
        list(dataset.map(lambda e: (e.edges.astype(bool).sum(), np.mean([t.sum() for t in e.truths])), "")), 0
    )
    winner, best = rows[0], max(rows, key=lambda row: row["ods"])
    # By bench's own defaults, whose radius is not held between 2 and 5 px.
    by_bench = eg.bench(out, thin).ods
    figures = [winner["eqs"], ran.result["chance"], winner["f"], by_bench, best["ods"], best["name"], marked / true]
    return [name, winner["name"], *figures, ran.seconds, ran.megabytes], ran.result


def ranking():
    """compare with every built-in detector, and then the command that it prints"""
    sets = [
        (name, *(data(f"{at}/{part}") for part in ("images", "truth", "thin")), kind)
        for name, (at, kind) in REAL_SETS.items()
    ]
    sets = [(*entry[:3], entry[3] if entry[3].exists() else entry[2], entry[4]) for entry in sets]
    rows, results = zip(
        *(_apply_the_winner(*entry) for entry in [*sets, ("BSDS500 val", *bsds("val"), bsds("val")[1], "auto")])
    )
    header = [
        "Set",
        "Winner",
        "EQS",
        "Chance",
        "F",
        "F by bench",
        "Best ODS",
        "Held by",
        "Marked / true",
        "Seconds",
        "MB",
    ]
    table(header, rows)
    print(f"\nBSDS500 val, where people score {results[-1]['people']:.3f}:\n")
    keys = ("name", "eqs", "f", "ods", "ois", "ap")
    table(
        ["Detector", "EQS", "F", "ODS", "OIS", "AP"], ([row[key] for key in keys] for row in results[-1]["detectors"])
    )


def more_pixels():
    """compare with every built-in detector on one image, tiled to four times its pixels and then four times again"""
    dense = next(
        case for case in examples(data("uded-sample/images"), data("uded-sample/truth")) if "1194" in case.name
    )
    sparse, rows = eg.scene("clutter", size=440, blur=1, snr=6), []
    for name, image, truth in (
        ("sparse", sparse.image, sparse.truth),
        ("dense", dense.image[:440, :440], dense.truths[0][:440, :440]),
    ):
        eg.compare(image[:64, :64], truth[:64, :64], overlays=False)
        tiled = ((np.tile(image, (n, n, 1)[: image.ndim]), np.tile(truth, (n, n))) for n in (1, 2, 4))
        times = np.array([seconds(partial(eg.compare, *pair, overlays=False), 1) for pair in tiled])
        rows.append([name, *times, *times[1:] / times[:-1]])
    table(["Truth", "Seconds at 0.2 MP", "at 0.8", "at 3.1", "Growth to 0.8", "Growth to 3.1"], rows)


PARTS = (sweep, ranking, more_pixels)
