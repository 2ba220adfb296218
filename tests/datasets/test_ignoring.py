"""Ignored pixels count for nothing, in every verb."""

import numpy as np
import pytest
from scipy import ndimage

import edgegauge as eg
from edgegauge.datasets.dataset import Dataset
from tests.helpers import load, save
from tests.io.forms import examples, on_clear

SCENES = [eg.scene("clutter", size=(64, 96), blur=1, snr=8, seed=seed) for seed in range(3)]
IMAGES, TRUTHS = [made.image for made in SCENES], [made.truth for made in SCENES]
RIGHT = np.broadcast_to(np.arange(96) >= 48, (64, 96))
LEFT_TRUTHS = [truth & ~RIGHT for truth in TRUTHS]
#: Right on the left, and noise where nobody has labelled.
MAPS = [np.where(RIGHT, np.random.default_rng(0).random(RIGHT.shape) < 0.1, truth) for truth in TRUTHS]
NOISE = np.random.default_rng(1).integers(0, 256, RIGHT.shape, np.uint8)
#: The same wherever a small filter can see them from the left.
SPOILED = [np.where(np.arange(96) >= 70, NOISE, image) for image in IMAGES]
WAYS = {
    "ignore": (LEFT_TRUTHS, {"ignore": RIGHT}),
    "within": (TRUTHS, {"within": [~RIGHT] * 3}),
    "ignore_value": ([np.where(RIGHT, 255, truth).astype(np.uint8) for truth in TRUTHS], {"ignore_value": 255}),
}


def running_total(edges, truth, **reading):
    masks = {name: reading.pop(name) for name in ("ignore", "within") if name in reading}
    meter = eg.Benchmark(**reading)
    meter.add(edges, truth, **masks)
    return meter.result()


@pytest.mark.parametrize("way", WAYS)
@pytest.mark.parametrize(("verb", "figure"), [(eg.score, "eqs"), (eg.bench, "ods"), (running_total, "ods")])
def test_a_map_that_is_right_where_it_counts_is_perfect(verb, figure, way):
    truths, reading = WAYS[way]
    assert getattr(verb(MAPS, truths, **reading), figure) == pytest.approx(1, abs=0.01)
    assert getattr(verb(MAPS, LEFT_TRUTHS), figure) < 0.8


def test_what_is_ignored_has_no_say_in_a_maps_polarity():
    outside = np.broadcast_to(np.arange(96) >= 30, RIGHT.shape)
    assert eg.score(TRUTHS[0] | outside, TRUTHS[0], ignore=outside).eqs == pytest.approx(1, abs=0.01)


def test_ignored_pixels_are_in_no_area():
    speck = np.zeros(RIGHT.shape, bool)
    speck[5, 5:9] = True
    blank = np.zeros_like(speck)
    assert (
        eg.score(speck, blank, ignore=RIGHT, threshold=1).eqs == eg.score(speck[:, :48], blank[:, :48], threshold=1).eqs
    )


def test_pixels_are_dropped_after_thinning_and_the_cut_is_no_break():
    stroke, centre, gap = np.zeros((3, 40, 60), bool)
    stroke[18:23], centre[20], gap[:, 25:35], gap[:20] = True, True, True, True
    (example,) = examples(Dataset.of_maps([centre], stroke, truth_kind="lines", ignore=gap))
    assert np.array_equal(example.truths[0][:, 4:-4], (centre & ~gap)[:, 4:-4])
    assert eg.score(centre, centre, ignore=gap).eqs == 1
    filled = np.zeros((40, 60), bool)
    filled[:, :30] = True
    assert not examples(Dataset.of_maps([centre], filled, truth_kind="regions", ignore=gap))[0].truths[0].any()


def test_compare_and_tune_see_nothing_of_what_is_ignored():
    def figures(images):
        best = eg.compare(images, LEFT_TRUTHS, ["sobel"], ignore=RIGHT, overlays=False).best
        tuned = eg.tune(images, LEFT_TRUTHS, "sobel", ranges={"sigma": (0.5, 1.5)}, ignore=RIGHT)
        return best.eqs, best.ods, best.f, best.threshold, tuned.detector.name, tuned.detector.threshold

    assert figures(SPOILED) == figures(IMAGES)


def test_cues_see_nothing_of_what_is_ignored():
    def information(images, truths, **reading):
        return eg.cues(images, truths, **reading).gradient("grey", scales=[1]).chernoff

    masked = information(IMAGES, LEFT_TRUTHS, ignore=RIGHT)
    assert masked == information(SPOILED, TRUTHS, ignore=RIGHT)
    assert masked > 1.3 * information(SPOILED, LEFT_TRUTHS)


def test_masks_as_files_are_recorded_and_a_wholly_ignored_image_is_left_out(cli, tmp_path):
    for name, edges, truth, mask in zip("abc", MAPS, TRUTHS, (RIGHT, on_clear(RIGHT, [0, 0, 0]), RIGHT | True)):
        save(tmp_path / f"maps/{name}.png", edges)
        save(tmp_path / f"truth/{name}.png", truth)
        save(tmp_path / f"masks/{name}_mask.png", mask)
    result = cli("score", "maps", "truth", "--ignore", "masks", "--json").json
    assert (result["eqs"], result["skipped"]) == (pytest.approx(1, abs=0.01), ["c"])
    assert "every pixel is ignored" in cli("score", "maps", "truth", "--ignore", "masks/c_mask.png", status=2).err
    (tmp_path / "masks/b_mask.png").unlink()
    assert "no mask for b" in cli("score", "maps", "truth", "--ignore", "masks", status=2).err


@pytest.mark.parametrize("verb", ["score", "bench", "compare", "tune"])
def test_each_result_records_how_the_truth_was_read(cli, tmp_path, verb):
    for name, edges, truth in zip("abc", MAPS, TRUTHS):
        save(tmp_path / f"maps/{name}.png", edges)
        save(tmp_path / f"truth/{name}.png", truth)
    save(tmp_path / "mask.png", RIGHT)
    reading = ["--ignore", "mask.png", "--truth-threshold", 0.4, "--truth-kind", "lines", "--ignore-value", 7]
    own = ["--detector", "sobel", "--out", "out.json"] * (verb in ("compare", "tune"))
    result = cli(verb, "maps", "truth", *reading, *own, "--json").json
    settings = result.get("reading", result["settings"])
    wanted = {"ignore": "mask.png", "truth_threshold": 0.4, "truth_kind": "lines", "ignore_value": 7}
    assert {name: settings.get(name) for name in wanted} == wanted


def test_a_quarter_of_the_nuclei_give_about_the_threshold_of_them_all(data):
    folder = data / "real/nuclei-test"
    labels = {path.stem: load(path) for path in sorted((folder / "truth").iterdir())}
    kept = {name: np.where(drawn % 4 == 1, drawn, 0) for name, drawn in labels.items()}
    rest = {name: ndimage.binary_dilation(drawn != kept[name], iterations=4) for name, drawn in labels.items()}

    def threshold(truth, **reading):
        return eg.compare(
            folder / "images", truth, ["canny"], truth_kind="regions", overlays=False, **reading
        ).best.threshold

    assert threshold(kept, ignore=rest) == pytest.approx(threshold(labels), rel=0.25)
