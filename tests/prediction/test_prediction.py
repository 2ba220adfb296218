import math
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import cv2
import numpy as np
import pytest
from scipy.ndimage import binary_dilation

import edgegauge as eg
from edgegauge.prediction.database import SHIPPED
from edgegauge.quality.weights import DEFAULT_WEIGHTS
from edgegauge.scenes.imaging import unit_noise
from tests.helpers import load, save

STORED = Path(__file__).parents[1] / "release"
SMALL = {"blurs": [1, 3], "snrs": [4, 16], "noises": [1, 3, (1, 1)], "seeds": 2}


@pytest.fixture(scope="module")
def database():
    return eg.study(["sobel", "canny"], **SMALL)


def test_a_study_is_the_same_on_any_executor_and_survives_its_file(database, tmp_path):
    with ThreadPoolExecutor(3) as executor:
        assert np.array_equal(eg.study(["sobel", "canny"], **SMALL, executor=executor).rows, database.rows)
    loaded = eg.load_database(database.save(tmp_path / "database.npz"))
    assert loaded.to_dict() == database.to_dict()
    assert loaded.scores(DEFAULT_WEIGHTS)[0] == pytest.approx(database.scores(DEFAULT_WEIGHTS)[0], abs=0.005)


def test_prediction_interpolates_and_says_when_it_cannot(database):
    def sobel(**at):
        forecast = eg.predict(database=database, **at)
        return next(entry for entry in forecast.detectors if entry.name == "sobel"), forecast

    corners = [sobel(blur=blur, snr=snr)[0].eqs for blur in (1, 3) for snr in (4, 16)]
    assert sobel(blur=2, snr=8)[0].eqs == pytest.approx(np.mean(corners))
    assert sobel(blur=1.2, snr=15, nearest=True)[0].eqs == pytest.approx(corners[1])
    halfway = np.mean([sobel(blur=1, snr=4, noise=noise)[0].eqs for noise in (1, 3)])
    assert sobel(blur=1, snr=4, noise=2)[0].eqs == pytest.approx(halfway)
    assert sobel(blur=1, snr=4, height=80)[0].threshold == pytest.approx(
        2 * sobel(blur=1, snr=4)[0].threshold, rel=1e-3
    )
    assert sobel(blur=1, snr=4, weights="absolute")[0].eqs != corners[0]
    assert not sobel(blur=2, snr=8)[1].outside_grid
    assert all(
        "outside" in sobel(**{"blur": 2, "snr": 8, **at})[1].notes[0] for at in ({"blur": 5}, {"snr": 2}, {"noise": 9})
    )


def test_the_reach_is_recorded_and_may_be_infinite(database, tmp_path):
    unlimited = eg.study(["sobel", "canny"], **SMALL, reach_px=math.inf)
    assert database.settings["reach_px"] == 5
    assert eg.load_database(unlimited.save(tmp_path / "a.npz")).settings["reach_px"] == math.inf
    assert abs(unlimited.scores()[0] - database.scores()[0]).max() > 0.02


def test_the_precision_is_that_of_the_map():
    def wide(image):
        return np.pad(np.ones((len(image), 2)), [(0, 0), (48, 46)])

    database = eg.study(wide, blurs=[0], snrs=[8], noises=[1], seeds=1)
    (entry,) = eg.predict(blur=0, snr=8, database=database).detectors
    assert (entry.precision, entry.guard) == pytest.approx(((1 / 2 - 1 / 64) / (1 - 1 / 64), 1))


def test_stored_databases_give_their_precision():
    old, new = (eg.predict(blur=1, snr=4, database=STORED / f"version-{n}/database.npz") for n in (1, 2))
    assert [entry.precision for entry in old.detectors] == pytest.approx(
        [min(2 * entry.thinness, 1) for entry in old.detectors]
    )
    assert "release 0.1" in old.notes[-1]
    assert new.notes == ()
    assert [(entry.name, round(entry.eqs, 2), round(entry.precision, 2)) for entry in new.detectors] == [
        ("canny", 0.98, 0.98),
        ("sobel", 0.19, 0.51),
    ]


@pytest.mark.parametrize("power", [0, 1, 2])
def test_a_threshold_follows_the_height_as_its_detector_does(power):
    def detector(image):
        strength = eg.detect(image, "canny")
        return strength**power if power else strength / strength.max()

    database = eg.study(detector, blurs=[1], snrs=[16], noises=[1], seeds=1)
    low, high = (eg.predict(blur=1, snr=16, height=h, database=database).detectors[0].threshold for h in (40, 80))
    assert high / low == pytest.approx(2**power, rel=1e-3)


def test_the_shipped_database_is_small():
    assert sum(path.stat().st_size for path in SHIPPED.values()) < 5_000_000


def test_a_prediction_can_be_checked_by_scoring():
    scenes = [
        eg.scene(shape, size=96, blur=1.6, snr=9.5, height=30, seed=seed)
        for shape in ("line", "circle", "corner")
        for seed in range(4)
    ]
    errors = [
        entry.eqs
        - eg.score(
            [eg.detect(s.image, entry.name) for s in scenes], [s.truth for s in scenes], threshold=entry.threshold
        ).eqs
        for entry in eg.predict(blur=1.6, snr=9.5, height=30).detectors
    ]
    assert np.mean(np.abs(errors)) < 0.05


@pytest.mark.parametrize(
    ("shape", "blur", "snr", "noise"),
    [("step", 0, 30, 1), ("circle", 2.5, 6, 4), ("corner", 4.5, 12, 8), ("clutter", 1.2, 9, 10)],
)
def test_an_image_is_measured(shape, blur, snr, noise):
    made = eg.scene(shape, size=200, blur=blur, snr=snr, noise=noise, seed=1)
    forecast = eg.predict(made.image)
    assert forecast.status == "fits"
    assert forecast.blur == pytest.approx(blur, abs=0.3, rel=0.2)
    assert (forecast.snr, forecast.height) == pytest.approx((snr, 40), rel=0.2)
    assert (forecast.noise_x, forecast.noise_y) == pytest.approx((made.noise_x, made.noise_y), abs=0.4)


def test_the_blur_interval_holds_the_true_blur_and_widens_with_noise():
    def intervals(snr):
        scenes = (eg.scene("circle", size=96, blur=2, snr=snr, noise=2, seed=seed) for seed in range(12))
        return np.array([eg.predict(made.image).blur_interval for made in scenes])

    clean, noisy = intervals(40), intervals(2.5)
    assert all(np.mean((ends[:, 0] <= 2) & (ends[:, 1] >= 2)) > 0.8 for ends in (clean, noisy))
    assert np.diff(clean).max() < 0.5 < np.diff(noisy).mean()


@pytest.mark.parametrize(
    ("shape", "kind"),
    [("step", "step"), ("line", "plain"), ("circle", "plain"), ("junction", "junction"), ("clutter", "clutter")],
)
def test_an_image_is_predicted_from_scenes_of_its_own_kind(shape, kind):
    scenes = [eg.scene(shape, size=144, blur=1.6, snr=14, seed=seed) for seed in range(3)]
    errors = []
    for made in scenes:
        forecast = eg.predict(made.image)
        assert forecast.scene[kind] > 0.7
        errors.append(
            [
                entry.eqs - eg.score(eg.detect(made.image, entry.name), made.truth, threshold=entry.threshold).eqs
                for entry in forecast.detectors
            ]
        )
    assert abs(np.mean(errors, axis=0)).mean() < (0.08 if shape == "clutter" else 0.05)
    assert eg.predict(blur=1.6, snr=14, shape=shape).scene == {kind: 1}


def test_a_turned_image_has_the_same_prediction():
    image = eg.scene("step", size=128, blur=1, snr=5, noise=9).image
    first, second = ({entry.name: entry.eqs for entry in eg.predict(form).detectors} for form in (image, image.T))
    assert first == pytest.approx(second, abs=0.04)


def test_lines_and_edges_of_a_fraction_of_a_grey_level_do_not_fit(cli, tmp_path):
    made = eg.scene("circle", size=200, blur=3, snr=1.5, height=0.8)
    assert "two grey levels" in eg.predict(made.image).notes[0]
    lines = cv2.GaussianBlur(eg.scene("clutter", size=200).truth.astype(np.float32), (0, 0), 3)
    image = np.clip(170 - 500 * lines + np.random.default_rng(0).normal(0, 25, lines.shape), 0, 255).astype(np.uint8)
    forecast = eg.predict(image)
    assert (forecast.status, forecast.confidence) == ("does not fit the model", "low")
    assert "lines" in forecast.notes[0]
    save(tmp_path / "lines.png", image)
    printed = cli("predict", "lines.png").out
    assert "No prediction" in printed
    assert "EQS" not in printed


@pytest.mark.parametrize("bits", [10, 12])
def test_camera_data_in_a_16_bit_file(bits):
    made = eg.scene("clutter", size=160, blur=1, snr=8, seed=3)
    raw = made.image.astype(np.uint16) << (bits - 8)
    assert eg.predict(raw).snr == pytest.approx(eg.predict(made.image).snr, rel=0.02)
    assert (eg.detect(raw, "auto") != eg.detect(made.image, "auto")).mean() < 0.002


def test_a_region_is_measured_alone():
    image = np.hstack([eg.scene("circle", size=128, blur=blur, snr=20).image for blur in (1, 4)])
    assert eg.predict(image, region=(128, 0, 128, 128)).blur == pytest.approx(4, rel=0.1)
    with pytest.raises(eg.InputError, match="inside"):
        eg.predict(image, region=(200, 0, 128, 128))


@pytest.mark.parametrize("noise", [1, 5, 10])
@pytest.mark.parametrize("bands", [1, 3])
def test_pure_noise_has_no_edge_and_is_left_blank(noise, bands):
    image = np.dstack(
        [eg.scene("step", size=300, height=0.1, snr=0.01, noise=noise, seed=band).image for band in range(bands)]
    )
    forecast = eg.predict(image)
    assert (forecast.status, forecast.detectors) == ("no usable edge", ())
    assert eg.detect(image, "auto").mean() < 0.001
    assert eg.detect(image, "sobel", threshold="auto").mean() < 0.001


@pytest.mark.parametrize("shape", [(1, 1), (1, 50), (40, 40)])
def test_auto_on_a_constant_image(shape):
    assert not eg.detect(np.full(shape, 0.5), "auto").any()


def test_auto_finds_one_small_part_on_a_large_plain_background():
    image = np.full((1100, 4200), 90, np.float32)
    cv2.rectangle(image, (4100, 1000), (4140, 1030), 130, -1)
    noisy = cv2.GaussianBlur(image, (0, 0), 1) + 7 * np.random.default_rng(0).standard_normal(image.shape, np.float32)
    edges = eg.detect(noisy.round().astype(np.uint8), "auto")
    assert 130 < edges.sum() == edges[995:1035, 4095:4145].sum() < 160


@pytest.mark.parametrize(("cause", "smoothness", "everywhere"), [("grain", 0, False), ("smoothly", 6, True)])
def test_texture_does_not_pass_for_noise_and_goes_to_visible(cause, smoothness, everywhere):
    made = eg.scene("circle", size=160, blur=1, snr=5, seed=2)
    texture = unit_noise(made.image.shape, (smoothness,) * 2, np.random.default_rng(0))
    image = (made.image + (9 * texture if everywhere else 16 * texture * (np.arange(160) < 40))) / 255
    assert cause in eg.predict(image).notes[0]
    assert eg.detector("auto").choose(image.astype(np.float32)).detector.origin == "visible"
    assert eg.bench(eg.detect(image, "auto"), made.truth, tolerance_px=2).ods > 0.8


def test_auto_on_a_noiseless_image():
    made = eg.scene("corner", size=100)
    assert eg.score(eg.detect(made.image, "auto"), made.truth).eqs > 0.85


def test_auto_finds_faint_and_strong_edges_together():
    image, outlines = np.full((120, 480), 40, np.float32), np.zeros((4, 120, 480), np.uint8)
    for position, (contrast, outline) in enumerate(zip((12, 30, 80, 190), outlines)):
        cv2.circle(image, (60 + 120 * position, 60), 40, 40 + contrast, -1)
        cv2.circle(outline, (60 + 120 * position, 60), 40, 1)
    noisy = cv2.GaussianBlur(image, (0, 0), 1.2) + np.random.default_rng(0).normal(0, 2, image.shape)
    edges = eg.detect(noisy.round().astype(np.uint8), "auto") > 0
    assert min(binary_dilation(edges, iterations=2)[outline > 0].mean() for outline in outlines) > 0.98
    assert binary_dilation(outlines.any(axis=0), iterations=2)[edges].mean() > 0.98


@pytest.mark.parametrize("detector", ["canny:sigma=2", "prewitt", lambda image: 50 * eg.detect(image, "log") ** 2])
def test_any_detector_takes_an_automatic_threshold(detector):
    made = eg.scene("circle", size=128, blur=1, snr=10, height=25, seed=4)
    best = eg.score(eg.detect(made.image, detector), made.truth).eqs
    assert eg.score(eg.detect(made.image, detector, threshold="auto"), made.truth, threshold=1).eqs > 0.85 * best


@pytest.mark.parametrize(
    "pattern", ["bsds500/images/val/108082.jpg", "real/membranes-test/images/*", "real/nuclei-test/images/*"]
)
def test_real_images_do_not_fit(data, pattern):
    assert {eg.predict(path).status for path in data.glob(pattern)} == {"does not fit the model"}


def test_the_commands(cli, tmp_path):
    made = eg.scene("circle", size=100, blur=2, snr=10)
    save(tmp_path / "a.png", made.image)
    assert "at threshold" in cli("detect", "a.png", "--detector", "auto", "--out", "edges").out
    assert eg.score(load(tmp_path / "edges/a.png"), made.truth).eqs > 0.8
    assert "height 40" in cli("predict", "--blur", 2, "--snr", 16, "--noise", 3).out
    assert "not both" in cli("predict", "a.png", "--blur", 2, status=2).err
    cli(
        "study",
        "--detector",
        "log",
        "--blur",
        1,
        2,
        "--snr",
        8,
        "--noise",
        1,
        "0.5,0.5",
        "--shape",
        "line",
        "--out",
        "mine",
    )
    assert [entry["name"] for entry in cli("predict", "a.png", "--database", "mine", "--json").json["detectors"]] == [
        "log"
    ]
    assert "Score against blur" in (tmp_path / "mine/report.html").read_text()
