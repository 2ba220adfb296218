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
    """cues fitted on BSDS500 train and measured on val, and the time that takes"""
    seconds_taken, megabytes, result = command("cues", *bsds("train"), "--test", *bsds("val"))
    found = {(cue["filter"], cue["bands"], str(cue["scales"])): cue["chernoff"] for cue in result["cues"]}
    table(
        ["Cue", *(str(scales)[1:-1] for scales in SCALES)],
        ([", ".join(cue), *(found[*cue, str(scales)] for scales in SCALES)] for cue in CUES),
    )
    table(["Result", "Claim", "Verdict", "Evidence"], (entry.values() for entry in result["verdicts"]))
    grey_cuts = [cut for cut in result["cut_positions"] if cut["bands"] == "grey"]
    table(
        ["Cut", "Scale", "Threshold", "Chernoff"],
        ([cut["number"], cut["scale"], f"{cut['threshold']:.4f}", cut["chernoff"]] for cut in grey_cuts),
    )
    table(
        ["Decimation", "Effective scale", "Information lost", "Times faster"],
        (
            [row[key] for key in ("factor", "effective_scale", "information_lost", "speed_up")]
            for row in result["decimation"]
            if row["scale"] == 2
        ),
    )
    print(f"{result['images']} images: {seconds_taken:.0f} s, {megabytes:.0f} MB. {result['advice']}")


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
