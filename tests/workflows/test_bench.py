import pickle
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

import edgegauge as eg
from tests.helpers import save

SCENES = [eg.scene("clutter", size=96, blur=1, snr=3, seed=seed) for seed in range(8)]
TRUTHS = [made.truth for made in SCENES]
GOOD, POOR = ([eg.detect(made.image, name) for made in SCENES] for name in ("canny", "canny:sigma=0.3"))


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


def test_overlays_show_the_costliest_image():
    (overlay,) = eg.bench([*GOOD[:3], GOOD[3].T], TRUTHS[:4], overlays=1).overlays
    assert overlay.name == "3"
    assert (overlay.kinds == 3).sum() > 0.5 * TRUTHS[3].sum()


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
