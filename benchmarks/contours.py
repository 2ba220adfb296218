import cv2
import numpy as np
import shapely
from scipy import io, ndimage, special

import edgegauge as eg
from benchmarks.measuring import bsds, command, data, examples, scratch, seconds, table
from edgegauge.boundary.counts import even_thresholds
from edgegauge.geometry.closing import closed_contours
from edgegauge.regions.hierarchy import of_ucm2
from edgegauge.regions.overlaps import agreement

SIDE = 96
PLANE = np.add.outer(1j * np.arange(SIDE), np.arange(SIDE))


def _by_higra(strength):
    import higra

    graph = higra.get_4_adjacency_graph(strength.shape)
    weights = higra.weight_graph(graph, strength, higra.WeightFunction.mean)
    saliency = higra.saliency(*higra.mean_pb_hierarchy(graph, weights))
    return higra.graph_4_adjacency_2_khalimsky(graph, saliency)


def closing():
    """closing one map on one core, beside Higra's mean_pb_hierarchy"""
    images = [example.image for example in examples(*bsds("val")) if example.image.shape[0] == 321][:10]
    rows = []
    for name in ("learned", "visible", "canny"):
        maps = [eg.detector(name).unsuppressed_strength(image, "") for image in images]
        mosaic = np.block([maps[:5], maps[5:]])
        ours = seconds(lambda maps=maps: [closed_contours(one) for one in maps], 5) / len(maps)
        theirs = seconds(lambda maps=maps: [_by_higra(one) for one in maps], 1) / len(maps)
        large = seconds(lambda mosaic=mosaic: closed_contours(mosaic), 5)
        rows.append([name, 1000 * ours, 1000 * theirs, theirs / ours, large / ours])
    table(["Strength", "Ours, ms", "Higra, ms", "Times faster", "Time for ten times the pixels"], rows)


def photographs():
    """`learned`, open and closed, on BSDS500 val"""
    images, truth = bsds("val")
    rows = []
    for name in ("learned", "learned+closed"):
        maps = scratch() / name
        eg.detect_folder(images, maps, name)
        boundaries = eg.bench(maps, truth, nms=False)
        covering = eg.bench(maps, truth, regions=True).covering.ods if "closed" in name else None
        rows.append([name, boundaries.ods, boundaries.ap, eg.score(maps, truth).eqs, covering])
    table(["Detector", "ODS", "AP", "EQS", "Covering"], rows)


def _best_overlaps(found, truth):
    shared = np.zeros((truth.max() + 1, found.max() + 1))
    np.add.at(shared, (truth, found), 1)
    shared = shared[shared.any(axis=1)]
    return (shared / (shared.sum(axis=0) + shared.sum(axis=1)[:, None] - shared)).max(axis=1)[1:]


def nuclei():
    """the test nuclei that a region overlaps by half or more (IoU), with --closed --threshold auto"""
    train, test = data("real/nuclei-train"), data("real/nuclei-test")
    command("learn", train / "images", train / "truth", "--truth-kind", "regions", "--out", "nuclei.npz")
    truths = [cv2.imread(path, cv2.IMREAD_UNCHANGED) for path in sorted((test / "truth").iterdir())]
    rows = []
    for name, detector in {"canny": "canny", "visible": "visible", "learn": scratch() / "nuclei.npz"}.items():
        detector = eg.detector(detector)
        labels = [eg.label_image(path, detector) for path in sorted((test / "images").iterdir())]
        overlaps = np.concatenate([_best_overlaps(*pair) for pair in zip(labels, truths)])
        rows.append([name, len(overlaps), sum(int(one.max()) for one in labels), float(np.mean(overlaps >= 0.5))])
    table(["Detector", "Nuclei", "Regions", "Share enclosed"], rows)


def _drawn(kind, random):
    """Tones under a blur of 1 px, the true curve, and the true area."""
    centre, heading = SIDE / 2 * (1 + 1j) + complex(*random.random(2)), np.exp(2j * np.pi * random.random())
    if kind in ("straight step", "thin line"):
        across, ends = ((PLANE - centre) / heading).imag, centre + heading * np.array([-SIDE, SIDE])
        tones = special.ndtr(across) if kind == "straight step" else np.exp(-(across**2) / 2)
        return tones, shapely.linestrings(ends.real, ends.imag), None
    long = random.uniform(10, 40)
    short = long if kind == "disc" else max(10, long * random.uniform(0.4, 0.8))
    fine = (np.arange(7 * SIDE) - 3) / 7
    turned = (np.add.outer(1j * fine, fine) - centre) / heading
    inside = (np.hypot(turned.real / long, turned.imag / short) < 1).astype(np.float32)
    turns = np.linspace(0, 2 * np.pi, 720)
    outline = centre + heading * (long * np.cos(turns) + 1j * short * np.sin(turns))
    tones = cv2.GaussianBlur(inside, (0, 0), 7)[3::7, 3::7]
    return tones, shapely.linearrings(outline.real, outline.imag), np.pi * long * short


def accuracy():
    """eg.contours on 20 drawn shapes of each kind, at blur 1 and SNR 30"""
    random, rows = np.random.default_rng(0), []
    for kind in ("disc", "ellipse", "straight step", "thin line"):
        shapes = [_drawn(kind, random) for _ in range(20)]
        images = [0.25 + 0.5 * (tones + random.normal(0, 1 / 30, tones.shape)) for tones, _, _ in shapes]
        for detector in ("visible", "ridge-bright" if kind == "thin line" else "canny"):
            found = [eg.contours(image, detector) for image in images]
            pairs = [(curves[0], *shape[1:]) for curves, shape in zip(found, shapes)]
            errors = [np.sqrt(np.mean(shapely.distance(shapely.points(c.points), true) ** 2)) for c, true, _ in pairs]
            areas = [100 * abs(curve.area / area - 1) for curve, _, area in pairs if area]
            single = sum(len(curves) == 1 for curves in found)
            rows.append([kind, detector, single, np.mean(errors), max(errors), max(areas, default=None)])
    table(["Shape", "Detector", "One curve, of 20", "RMS error, px", "Worst", "Worst area error, %"], rows)


def regions():
    """the region benchmark on 200 hierarchies at 99 thresholds, beside labelling each threshold with SciPy"""
    sample, thresholds = data("bench-sample"), even_thresholds(99)
    names = sorted(path.name for path in (sample / "ucm2").iterdir())
    for folder in ("ucm2", "groundTruth"):
        (scratch() / folder).mkdir(exist_ok=True)
        for copy in range(200):
            (scratch() / folder / f"{copy}.mat").write_bytes((sample / folder / names[copy % 5]).read_bytes())
    ran = command("bench", "ucm2", "groundTruth", "--regions")
    print(f"Whole command: {ran.seconds:.1f} s, {ran.megabytes:.0f} MB")
    grids = [np.ascontiguousarray(io.loadmat(sample / "ucm2" / name)["ucm2"]) for name in names]
    annotators = [io.loadmat(sample / "groundTruth" / name, simplify_cells=True)["groundTruth"] for name in names]
    truths = [[one["Segmentation"] for one in image] for image in annotators]
    ours = seconds(lambda: [agreement([of_ucm2(grid, thresholds)], truth) for grid, truth in zip(grids, truths)])
    theirs = seconds(lambda: [ndimage.label(grid <= level)[1] for grid in grids for level in thresholds], 1)
    header = ["All our figures, ms an image", "SciPy's labels alone, ms", "Times faster"]
    table(header, [[200 * ours, 200 * theirs, theirs / ours]])


PARTS = (closing, photographs, nuclei, accuracy, regions)
