import edgegauge as eg
from benchmarks.measuring import bsds, command, examples, scratch, seconds, table
from edgegauge.ops.filters import blurred, central_differences
from edgegauge.ops.ridges import ridges, strongest_gradient

SCALES = [[0], [1], [2], [4], [8], [16], [1, 2], [1, 2, 4]]
CUES = [
    ("gradient", "grey"),
    ("gradient", "chrominance"),
    ("gradient", "colour"),
    ("n1", "grey"),
    ("laplacian", "grey"),
]


def study():
    """cues fitted on BSDS500 train and measured on val; then the time of the cross-validated study of train"""
    result = command("cues", *bsds("train"), "--test", *bsds("val")).result
    found = {(cue["filter"], cue["bands"], str(cue["scales"])): cue["chernoff"] for cue in result["cues"]}
    table(
        ["Cue", *(str(scales)[1:-1] for scales in SCALES)],
        ([", ".join(cue), *(found[*cue, str(scales)] for scales in SCALES)] for cue in CUES),
    )
    table(["Result", "Claim", "Verdict", "Evidence"], (entry.values() for entry in result["verdicts"]))
    print("The 200 training images: {:.0f} s, {:.0f} MB".format(*command("cues", *bsds("train"))))


def _gradient_with_nms(image, scales):
    magnitudes = [strongest_gradient(*central_differences(blurred(image, scale))) for scale in scales]
    return ridges(sum(part[0] for part in magnitudes), *magnitudes[len(scales) // 2][1:])


def histogram_detector():
    """trained on train, and scored on val"""
    ran = command("learn", *bsds("train"), "--model", "histogram", "--out", "histogram.npz")
    model, val = eg.load_model(scratch() / "histogram.npz"), examples(*bsds("val"))
    ods = eg.bench([model(example.image) for example in val], [example.truths for example in val]).ods
    image, scales = val[0].image, sorted({cut.scale for cut in model.cuts})
    ours, peer = seconds(lambda: model(image), 30), seconds(lambda: _gradient_with_nms(image, scales), 30)
    print(f"ODS {ods:.4f} with {len(model.cuts)} cuts at scales {scales}; training {ran.seconds:.0f} s")
    print(f"{1000 * ours:.1f} ms an image, {ours / peer:.2f} times a colour gradient with NMS at those scales")


PARTS = (study, histogram_detector)
