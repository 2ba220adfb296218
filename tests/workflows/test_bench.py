import pickle
from concurrent.futures import ThreadPoolExecutor
from importlib import import_module
from typing import get_args

import numpy as np
import pytest

import edgegauge as eg
from edgegauge.boundary.class_protocols import CLASS_PROTOCOLS, ClassProtocolName
from edgegauge.boundary.counts import PROTOCOLS, ProtocolName
from edgegauge.ops.suppression import RECIPES, RecipeName
from tests.helpers import save

SCENES = [eg.scene("clutter", size=96, blur=1, snr=3, seed=seed) for seed in range(8)]
TRUTHS = [made.truth for made in SCENES]
GOOD, POOR = ([eg.detect(made.image, name) for made in SCENES] for name in ("canny", "canny:sigma=0.3"))
THICK = eg.detect(SCENES[0].image, "sobel:sigma=2")


def test_any_number_of_threads_gives_the_same_result():
    with ThreadPoolExecutor(1) as one, ThreadPoolExecutor(5) as five:
        assert eg.bench(GOOD, TRUTHS, executor=one).to_dict() == eg.bench(GOOD, TRUTHS, executor=five).to_dict()


def test_protocols_set_the_radius():
    radii = [
        eg.bench(GOOD[0], TRUTHS[0], **o).radius_px[0]
        for o in ({}, {"protocol": "nyud"}, {"tolerance": 0.02}, {"tolerance_px": 3})
    ]
    assert radii == pytest.approx([0.0075 * 96 * 2**0.5, 0.011 * 96 * 2**0.5, 0.02 * 96 * 2**0.5, 3])


def test_the_crisp_protocol_charges_for_thickness():
    line = eg.scene("step").truth
    thick = line | np.roll(line, 1, 1) | np.roll(line, -1, 1)
    assert eg.bench(thick, line).precision == 1
    assert eg.bench(thick, line, protocol="crisp").precision == pytest.approx(1 / 3)
    blurred = eg.detect(SCENES[0].image, "sobel:sigma=2")
    assert (
        eg.bench(blurred, TRUTHS[0], protocol="crisp").crispness < 0.4 < eg.bench(line, line, crispness=True).crispness
    )


def test_a_paired_test_tells_a_real_lead_from_chance():
    result = eg.bench(GOOD, TRUTHS, against=POOR)
    assert result.against.ods.verdict == "better"
    assert result.against.ods.lead == pytest.approx(result.ods - eg.bench(POOR, TRUTHS).ods)
    assert result.intervals["ods"][0] < result.ods < result.intervals["ods"][1]
    assert result.versus(result).ods.verdict == "could be chance"
    assert eg.bench(GOOD[:4] + POOR[4:], TRUTHS, against=POOR[:4] + GOOD[4:]).against.ods.verdict == "could be chance"


def test_overlays_show_the_costliest_image_from_both_sides():
    (shown,) = eg.bench([*GOOD[:3], GOOD[3].T], TRUTHS[:4], against=GOOD[:4], overlays=1).overlays
    own, rival = ((layer.kinds() == 3).sum() / TRUTHS[3].sum() for layer in shown.layers)
    assert shown.name == "3"
    assert own > 0.5 > rival


@pytest.mark.parametrize(
    ("protocol", "recipe"), [("bsds500", "hed"), ("nyud", "hed"), ("biped", "dexined"), ("uded", "teed")]
)
def test_each_protocol_has_its_own_recipe(protocol, recipe):
    result = eg.bench(THICK, TRUTHS[0], protocol=protocol, nms=True)
    assert result.nms == recipe
    assert np.array_equal(
        result.counts, eg.bench(RECIPES[recipe](THICK), TRUTHS[0], protocol=protocol, nms=False).counts
    )


def test_the_command_changes_a_recipes_parts(cli, tmp_path):
    np.save(tmp_path / "map.npy", THICK)
    words = "bench", "map.npy", save(tmp_path / "truth.png", TRUTHS[0]), "--json"
    changed = cli(*words, "--protocol", "uded", "--nms-reach", 2, "--nms-margin", 1.01).json
    assert changed["nms"] == "unsmoothed, reach 2 px, margin 1.01"
    assert changed["curve"] == cli(*words, "--recipe", "rcf").json["curve"] != cli(*words, "--nms").json["curve"]
    assert "margin" in cli(*words, "--nms-margin", 0.5, status=2).err


def test_the_command_offers_every_protocol_and_recipe():
    command = import_module("edgegauge.cli.bench")
    assert (
        get_args(command.ProtocolName)
        == (*PROTOCOLS, *CLASS_PROTOCOLS)
        == get_args(ProtocolName) + get_args(ClassProtocolName)
    )
    assert get_args(command.RecipeName) == get_args(RecipeName) == tuple(RECIPES)


def test_the_command_draws_a_folder_of_curves_and_keeps_the_users_files(cli, tmp_path):
    words = "bench", save(tmp_path / "map.png", TRUTHS[0]), save(tmp_path / "truth.png", TRUTHS[0]), "--out", "out"
    for folder, name in (("curves", "Famous_bdry_thr.txt"), ("out", "table.csv")):
        (tmp_path / folder).mkdir()
        (tmp_path / folder / name).write_text("0.9 0.3 0.45\n0.6 0.9 0.72\n")
    assert "--overwrite" in cli(*words, status=2).err
    printed = cli(*words, "--curve", "curves", "--overwrite")
    assert "Famous" in (tmp_path / "out/report.html").read_text()
    assert "no AP" in printed.err
    assert "0.0000" not in printed.out


def test_a_short_curve_says_how_much_it_covers():
    strength, line = np.zeros((2, 100, 9))
    strength[:20, 4], strength[20:50, 4], line[:, 4] = 0.9, 0.5, 1
    (note,) = eg.bench(strength, line).notes
    assert "30% of the recall range, from 0.20 to 0.50" in note


def test_each_set_of_maps_is_flipped_or_not_by_itself():
    result = eg.bench([1 - edges for edges in GOOD[:2]], TRUTHS[:2], against=GOOD[:2], invert=True)
    assert result.against.ods.lead == pytest.approx(0, abs=1e-3)
    assert (result.settings["invert"], result.against.rival.settings["invert"]) == (True, False)


def test_strokes_are_refused_as_truth_until_they_are_explained():
    line, stroke = np.zeros((2, 60, 21), bool)
    line[:, 10], stroke[:, 8:13] = True, True
    for score in (eg.bench, eg.Benchmark().add):
        with pytest.raises(eg.InputError, match='truth_kind="lines"'):
            score(line, stroke)
    assert eg.bench(line, stroke, truth_kind="lines").recall == 1
    assert eg.bench(line, stroke, truth_kind="edges").recall == pytest.approx(0.2)


def test_ignored_pixels_count_for_nothing():
    edges, truth, ignored = np.zeros((3, 30, 30), bool)
    edges[:, [5, 20]], truth[:, [5, 27]], ignored[:, 15:] = True, True, True
    assert eg.bench(edges, truth).ods == 0.5
    assert eg.bench(edges, truth, ignore=ignored).ods == eg.bench(edges, truth, within=~ignored).ods == 1
    meter = eg.Benchmark(keep_truths=True)
    for given, masks, expected in (
        (truth, {}, 0.5),
        (None, {"ignore": ignored}, 1),
        (None, {}, 0.5),
        (truth, {"within": ~ignored}, 1),
        (None, {}, 1),
    ):
        meter.reset()
        meter.add(edges, given, names="a", **masks)
        assert meter.result().ods == expected


def test_regions_take_only_their_own_options():
    labels = np.arange(16).reshape(4, 4).repeat(8, 0).repeat(8, 1)
    assert eg.bench(labels, labels, regions=True, labels=True).covering.ods == 1
    for options in ({"labels": True}, {"regions": True, "nms": True}, {"regions": True, "protocol": "sbd"}):
        with pytest.raises(eg.InputError, match="regions"):
            eg.bench(labels, labels, **options)


def test_meters_add_up_to_bench():
    first, second = eg.Benchmark(), eg.Benchmark()
    first.add(np.array(GOOD[:5])[:, None], np.array(TRUTHS[:5])[:, None])
    second.add(GOOD[5], TRUTHS[5])
    second.add(GOOD[6:], TRUTHS[6:])
    total = sum([first, pickle.loads(pickle.dumps(second))])
    assert np.array_equal(total.result().counts, eg.bench(GOOD, TRUTHS).counts)
    assert len(first) == 5
    with pytest.raises(eg.InputError, match="same options"):
        first + eg.Benchmark(protocol="nyud")


def test_a_kept_truth_never_stands_in_for_another(tmp_path):
    meter = eg.Benchmark(keep_truths=True)
    for given, expected in (
        (TRUTHS[0], 0),
        (None, 0),
        (save(tmp_path / "a.png", TRUTHS[1]), 1),
        (None, 1),
        (TRUTHS[2], 2),
    ):
        meter.reset()
        meter.add(GOOD[0], given, names="a")
        assert meter.result().ods == eg.bench(GOOD[0], TRUTHS[expected]).ods
    with pytest.raises(eg.InputError, match="no truth"):
        meter.add(GOOD[0], names="b")


def test_a_meter_refuses_what_bench_refuses():
    meter = eg.Benchmark()
    with pytest.raises(eg.InputError, match="sigmoid"):
        meter.add([GOOD[0], GOOD[1] * 100 - 5], TRUTHS[:2])
    assert len(meter) == 0
    meter.add(eg.detect(SCENES[0].image, "sobel"), TRUTHS[0])
    with pytest.raises(eg.InputError, match="thick"):
        meter.result()
