from concurrent.futures import ThreadPoolExecutor

import cv2
import numpy as np
import pytest
from scipy.ndimage import binary_dilation

import edgegauge as eg
from edgegauge.prediction.database import SHIPPED
from edgegauge.quality.weights import DEFAULT_WEIGHTS
from tests.helpers import load, save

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


def test_the_shipped_database_is_small():
    assert SHIPPED.stat().st_size < 5_000_000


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


def test_a_photograph_does_not_fit(data):
    forecast = eg.predict(data / "bsds500/images/val/108082.jpg")
    assert (forecast.status, forecast.confidence) == ("does not fit the model", "low")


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
    assert "wins where" in (tmp_path / "mine/report.html").read_text()
