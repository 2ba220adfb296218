import importlib.util
import shutil

import cv2
import numpy as np

import edgegauge as eg
from benchmarks.measuring import bsds, command, data, examples, scratch, seconds, table
from edgegauge.learned.model import SHIPPED
from edgegauge.ops.filters import luminance

REAL_SETS = ("nuclei", "membranes", "cracks")
LDC = "LDC_640x360.onnx:order=bgr,scale=255,mean=103.939/116.779/123.68,sigmoid=true"


def _bench(detect, cases, **options):
    return eg.bench([detect(case.image) for case in cases], [case.truths for case in cases], **options)


def _real(name, part):
    return data(f"real/{name}-{part}/images"), data(f"real/{name}-{part}/thin")


def photographs():
    """ODS on BSDS500 val, as it is, grey and noisy"""
    val, random = examples(*bsds("val")), np.random.default_rng(0)
    forms = {
        "as it is": lambda image: image,
        "grey": luminance,
        "with noise of 10 grey levels": lambda image: (image + random.normal(0, 10 / 255, image.shape)).clip(0, 1),
    }
    names = ("learned", "visible", "canny:sigma=2.5")

    def ods(name, change):
        return f"{_bench(lambda image: eg.detect(change(image), name), val).ods:.4f}"

    table(["BSDS500 val", *names], ([form, *(ods(name, change) for name in names)] for form, change in forms.items()))


def any_image():
    """F at the detector's own threshold, on four kinds of real image"""
    sets = [examples(*_real(name, "test")) for name in REAL_SETS]
    sets.append(examples(data("uded-sample/images"), data("uded-sample/truth")))
    rows = []
    for name in ("visible", "learned", "canny"):
        scores = [_bench(lambda image, n=name: eg.detect(image, n, threshold="auto"), cases).ods for cases in sets]
        rows.append([name, *scores, np.mean(scores)])
    table(["F", *REAL_SETS, "UDED", "mean"], rows)


def speed():
    """each network on one core, beside the LDC file at the size that it is made for"""
    photograph = examples(*bsds("val"))[0].image
    runs = {"learned": photograph, "visible": photograph, f"{data('onnx')}/{LDC}": cv2.resize(photograph, (640, 360))}
    rows = []
    for name, image in runs.items():
        detector, file = eg.detector(name), SHIPPED / f"{name}.npz"
        taken = seconds(lambda d=detector, image=image: d(image), 15)
        size = (file if name in ("learned", "visible") else data("onnx/LDC_640x360.onnx")).stat().st_size
        rows.append([name.rpartition("LDC")[1] or name, 1e3 * taken, 1e9 * taken / image[..., 0].size, size / 1e6])
    table(["Network", "ms", "ns a pixel", "LDC's over this", "MB"], ([*r[:3], rows[-1][2] / r[2], r[3]] for r in rows))


def ldc():
    """someone else's ONNX file, tiled, on the UDED sample"""
    uded = examples(data("uded-sample/images"), data("uded-sample/truth"))
    print(f"ODS {_bench(eg.detector(f'{data()}/onnx/{LDC}'), uded, nms=True).ods:.3f}")


def large():
    """detect on 50 megapixels of colour"""
    photograph = cv2.imread(str(min(bsds("val")[0].iterdir())))
    cv2.imwrite(str(scratch() / "large.tif"), np.tile(photograph, (20, 26, 1))[:6120, :8170])
    runs = {name: command("detect", "large.tif", "--detector", name, "--out", name) for name in ("visible", "learned")}
    table(["50 megapixels", "Seconds", "MB"], ([name, ran.seconds, ran.megabytes] for name, ran in runs.items()))


def _learning(*options):
    rows = []
    for name in REAL_SETS:
        ran = command("learn", *_real(name, "train"), "--out", "model.npz", *options)
        test, model = examples(*_real(name, "test")), eg.load_model(scratch() / "model.npz")
        at_threshold = _bench(lambda image, model=model: model(image) >= model.threshold, test)
        rows.append([name, _bench(model, test).ods, at_threshold.ods, ran.seconds, ran.megabytes])
    table(["Trained on", "ODS on its test set", "F at its own threshold", "Seconds", "MB"], rows)


def head():
    """learn on three real sets"""
    _learning()


def fine_tuning():
    """learn --fine-tune on the same, if PyTorch is installed"""
    if importlib.util.find_spec("torch"):
        _learning("--fine-tune")


def memory():
    """learn on more and more of BSDS500 train"""
    rows, (images, truth) = [], bsds("train")
    for count in (50, 200):
        (folder := scratch() / f"first-{count}").mkdir(exist_ok=True)
        for path in sorted(images.iterdir())[:count]:
            shutil.copy(path, folder)
        ran = command("learn", folder, truth, "--subset", "--out", "model.npz")
        val_ods = _bench(eg.load_model(scratch() / "model.npz"), examples(*bsds("val"))).ods
        rows.append([count, ran.seconds, ran.megabytes, val_ods])
    table(["Images", "Seconds", "MB", "Val ODS"], rows)


def tuning():
    """tune on the 100 val photographs"""
    rows = []
    for detector, objective in (("canny", "eqs"), ("canny", "ods"), ("opencv-canny", "eqs")):
        ran = command("tune", *bsds("val"), "--detector", detector, "--objective", objective, "--out", "tuned.json")
        rows.append([ran.result["name"], objective, ran.result["untuned"], ran.result["held_out"], ran.seconds])
    table(["Best settings", "Objective", "Untuned", "Tuned, held out", "Seconds"], rows)


PARTS = (photographs, any_image, speed, ldc, large, head, fine_tuning, memory, tuning)
