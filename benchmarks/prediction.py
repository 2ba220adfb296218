import cv2
import numpy as np

import edgegauge as eg
from benchmarks.measuring import bsds, command, data, examples, seconds, table
from edgegauge.core.parallel import process_pool, usable_cores
from edgegauge.detectors.catalogue import THESIS_DETECTORS
from edgegauge.ops.filters import luminance
from edgegauge.prediction.measurement import FITS, measure
from edgegauge.scenes.shapes import SHAPES
from tests.helpers import THESIS

_REAL = ("nuclei", "membranes", "cracks")


def _conditions(random):
    """Off the database's grid, and of other sizes and contrasts."""
    noise = int(random.integers(1, 11)) if random.random() < 0.6 else 1
    return {
        "blur": random.uniform(0, 5),
        "snr": 2 ** random.uniform(2, 6),
        "noise": noise,
        "height": random.uniform(20, 55),
    }


def _peers(image):
    slope = cv2.magnitude(cv2.Sobel(image, cv2.CV_32F, 1, 0), cv2.Sobel(image, cv2.CV_32F, 0, 1))
    otsu = cv2.threshold((255 * slope / slope.max()).astype(np.uint8), 0, 255, cv2.THRESH_OTSU)[1]
    return otsu, cv2.Canny(image, 0.67 * np.median(image), 1.33 * np.median(image))


def _by_shape(rows):
    rows = np.array(rows)
    return [
        [name, *rows[(rows[:, 0] == number) | (name == "all"), 1:].mean(axis=0)]
        for number, name in enumerate([*SHAPES, "all"])
    ]


def measurement():
    """of 600 scenes of 96 to 256 px, the share within 0.3 px or 20% (blur), 20% (SNR) and 0.4 px (noise)"""
    random, rows = np.random.default_rng(11), []
    for number in range(600):
        made = eg.scene(
            SHAPES[number % 6], size=int(random.integers(96, 257)), seed=9000 + number, **_conditions(random)
        )
        found = eg.predict(made.image)
        blur_right = abs((found.blur if found.detectors else -9) - made.blur) <= max(0.3, 0.2 * made.blur)
        noise_right = max(abs(found.noise_x - made.noise_x), abs(found.noise_y - made.noise_y)) <= 0.4
        rows.append(
            [number % 6, blur_right, abs((found.snr or 0) / made.snr - 1) <= 0.2, noise_right, found.status == FITS]
        )
    table(["Shape", "Blur", "SNR", "Noise correlation", "Fit the model"], _by_shape(rows))
    image = eg.scene("clutter", size=1000, blur=3, snr=5).image
    print(f"One megapixel: {1000 * seconds(lambda: eg.predict(image)):.0f} ms")


def _errors(scenes):
    """How far predicted scores lie from the mean scores: at the predicted thresholds, and at the best one."""
    forecasts = [{entry.name: entry for entry in eg.predict(made.image).detectors} for made in scenes]
    truths, errors, each_best = [made.truth for made in scenes], [], []
    for name in forecasts[0]:
        maps, expected = [eg.detect(made.image, name) for made in scenes], [forecast[name] for forecast in forecasts]
        cut = [strength >= entry.threshold for strength, entry in zip(maps, expected)]
        best = eg.score(maps, truths)
        errors.append(np.mean([entry.eqs for entry in expected]) - np.array([eg.score(cut, truths).eqs, best.eqs]))
        each_best.append([image.best_eqs for image in best.per_image])
    return *np.abs(errors).mean(axis=0), np.max(each_best, axis=0).mean()


def accuracy():
    """60 conditions, 5 scenes each, 80 to 192 px: the error of predictions from each image, and automatic maps"""
    random, rows = np.random.default_rng(12), []
    for number in range(60):
        conditions, size = _conditions(random), int(random.integers(80, 193))
        seeds = range(20_000 + 5 * number, 20_005 + 5 * number)
        scenes = [eg.scene(SHAPES[number % 6], size=size, seed=seed, **conditions) for seed in seeds]
        automatic = zip(*((eg.detect(made.image, "auto"), *_peers(made.image)) for made in scenes))
        truths = [made.truth for made in scenes]
        scores = (eg.score(list(maps), truths, threshold=1, invert=False).eqs for maps in automatic)
        rows.append([number % 6, *_errors(scenes), *scores])
    header = ["Shape", "Error at the predicted threshold", "Error at the best", "Best with the truth", "auto"]
    table([*header, "Sobel, Otsu", "cv2.Canny, median"], _by_shape(rows))
    noises = (eg.scene("step", size=256, height=0.1, snr=0.01, noise=1 + seed % 10, seed=seed) for seed in range(50))
    print(f"Pure noise: auto marks at most {max(eg.detect(made.image, 'auto').mean() for made in noises):.4%} of it")


def real_images():
    """F of automatic binary maps against thinned truth, and how many images fit the model"""
    sets = {name: (data(f"real/{name}-test/images"), data(f"real/{name}-test/thin")) for name in _REAL}
    sets |= {"UDED": (data("uded-sample/images"), data("uded-sample/truth")), "BSDS500 val": bsds("val")}
    rows = []
    for name, folders in sets.items():
        found = examples(*folders)
        images, truths = [one.image for one in found], [one.truths for one in found]
        greys = ((luminance(image) * 255).round().astype(np.uint8) for image in images)
        ours = ((eg.detect(image, "auto"), eg.detect(image, "canny", threshold="auto")) for image in images)
        maps = zip(*((*first, *second) for first, second in zip(ours, map(_peers, greys))))
        fitting = sum(measure(luminance(image)).status == FITS for image in images)
        rows.append(
            [name, *(eg.bench(list(one), truths, invert=False).ods for one in maps), f"{fitting} of {len(images)}"]
        )
    rows.insert(4, ["Mean of these four", *np.mean([row[1:5] for row in rows[:4]], axis=0), None])
    table(["Set", "auto", "canny, --threshold auto", "Sobel, Otsu", "cv2.Canny, median", "Fit the model"], rows)


def building():
    """the thesis's 1,500 images and ten detectors"""

    def in_processes():
        with process_pool(usable_cores()) as pool:
            eg.study(seeds=1, executor=pool)

    print(f"One thread {seconds(lambda: eg.study(seeds=1), 1):.1f} s; processes {seconds(in_processes, 1):.1f} s")
    print(f"The whole command, with its report: {command('study', '--seeds', 1, '--out', 'study').seconds:.1f} s")


def chapter_6():
    """the thesis's claims, with tolerance 0 and no reach; each image at its own best threshold, over four seeds"""
    with process_pool(usable_cores()) as pool:
        runs = [
            eg.study(seeds=1, seed=seed, tolerance_px=0, reach_px=np.inf, executor=pool).scores()[0]
            for seed in range(4)
        ]
    score = dict(zip(THESIS_DETECTORS, np.mean(runs, axis=0)))

    def of(*prefixes):
        return np.mean([cells for name, cells in score.items() if name.startswith(prefixes)], axis=0)

    def lead(first, second):
        return f"{np.mean(first - second):+.3f}"

    small, large, every, dog = (
        of("sobel", "prewitt", "roberts", "haralick-7"),
        of("dog", "haralick-11"),
        of(""),
        of("dog"),
    )
    white, across, along, band = (np.s_[..., kinds] for kinds in (slice(1), slice(1, 5), slice(5, 9), slice(9, 10)))
    low, high, lines = np.s_[:, :5, 0], np.s_[:, 10:, 0], dog[..., 1:9].mean(axis=(0, 1)).reshape(2, 4)
    table(
        ["Claim", "Measured lead"],
        [
            ["3x3 beats Roberts", lead(of("sobel", "prewitt"), of("roberts"))],
            ["Root beats absolute, 3x3", lead((score["sobel"] + score["prewitt"]) / 2, of("sobel-abs", "prewitt-abs"))],
            ["Absolute beats root, Roberts", lead(score["roberts-abs"], score["roberts"])],
            ["Prewitt beats Sobel", lead(of("prewitt"), of("sobel"))],
            [
                "Larger is better: Haralick; DoG",
                f"{lead(score['haralick-11'], score['haralick-7'])}; {lead(score['dog-2.8'], score['dog-1.4'])}",
            ],
            ["Zero crossings beat gradients", lead(of("dog", "haralick"), of("sobel", "prewitt", "roberts"))],
            ["DoG beats Haralick at SNR up to 4", lead(dog[low], of("haralick")[low])],
            ["Haralick beats DoG at SNR from 32", lead(of("haralick")[high], dog[high])],
            ["Haralick-11 is perfect above SNR 4 (its mean, less 1)", lead(score["haralick-11"][:, 5:, 0], 1)],
            [
                "Blur hurts all ten (least loss, 0 to 9)",
                f"{min(np.mean(cells[0] - cells[-1]) for cells in score.values()):+.3f}",
            ],
            [
                "Band-limited is milder than white: small; large operators",
                f"{lead(small[band], small[white])}; {lead(large[band], large[white])}",
            ],
            ["Line-like noise is worse than white, large operators", lead(large[white], large[..., 1:9])],
            ["Noise along the edge is worse than across", lead(every[across], every[along])],
            [
                "DoG dips at a middle correlation: across; along",
                "; ".join(f"{min(row[[0, 3]]) - min(row[1:3]):+.3f}" for row in lines),
            ],
            ["For DoG, band-limited is worse than line-like", lead(dog[..., 1:9], dog[band])],
        ],
    )
    printed = np.loadtxt(THESIS / "predictor-example.csv", str, delimiter=",", skiprows=1)
    errors = [
        np.mean([abs(score[row[0].removesuffix("-sqrt")][2, snr, 0] - float(row[1])) for row in printed])
        for snr in (8, 12)
    ]
    print("Fig. 5.6, mean error: {:.3f} at its stated SNR of 16, and {:.3f} at 64".format(*errors))


PARTS = (measurement, accuracy, real_images, building, chapter_6)
