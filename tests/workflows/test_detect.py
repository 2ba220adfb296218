import base64
import csv
import json
import re
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from xml.etree import ElementTree

import cv2
import numpy as np
import pytest
import tifffile
from shapely.geometry import shape

import edgegauge as eg
from tests.helpers import load, save

Y, X = np.mgrid[:48, :64]
DISC = np.rint(40 + 160 * np.clip(12.5 - np.hypot(X - 40.3, Y - 22.6), 0, 1)).astype(np.uint8)
PLAIN = np.full_like(DISC, 90)
CANNY = ["--detector", "canny", "--threshold", 0.1]


@pytest.fixture
def images(tmp_path):
    save(tmp_path / "images/disc.png", DISC)
    save(tmp_path / "images/plain.png", PLAIN)
    return "images"


def files_in(folder):
    return sorted(path.relative_to(folder).as_posix() for path in Path(folder).rglob("[!.]*") if path.is_file())


def rows_of(path):
    return list(csv.DictReader(Path(path).read_text().splitlines()))


def test_it_says_how_much_it_marked_and_names_blank_images(cli, images):
    said = cli("detect", images, "--out", "out").out
    assert re.search(r"visible marked 1\.\d+% of the pixels", said) and said.endswith("nothing marked: plain\n")
    done = cli("detect", images, "--out", "out", *CANNY, "--json").json
    assert done["blank"] == ["plain"] and done["marked"] == pytest.approx((load(Path("out/disc.png")) > 0).mean() / 2)


def test_regions_agree_in_every_format(cli, images):
    formats = [word for kind in ("svg", "geojson", "csv") for word in ("--contours", kind)]
    done = cli("detect", images, "--out", "out", *CANNY, "--closed", *formats, "--labels", "--measurements", "--json")
    assert done.json["contours"] == 3
    outside, disc = eg.contours(DISC, "canny", threshold=0.1, closed=True)
    assert disc.area == pytest.approx(np.pi * 144, rel=0.005)

    features = json.loads(Path("out/disc.geojson").read_text())["features"]
    for feature, region in zip(features, (outside, disc), strict=True):
        polygon = shape(feature["geometry"])
        assert polygon.is_valid and polygon.exterior.is_ccw and len(polygon.interiors) == len(region.holes)
        assert polygon.area == pytest.approx(region.area) == pytest.approx(feature["properties"]["area"], abs=1e-3)

    svg = ElementTree.parse("out/disc.svg").getroot()
    picture, paths = svg[0], svg[1]
    assert svg.get("viewBox").split() == [picture.get(key) for key in ("x", "y", "width", "height")]
    png = base64.b64decode(picture.get("{http://www.w3.org/1999/xlink}href").partition(",")[2])
    assert np.array_equal(cv2.imdecode(np.frombuffer(png, np.uint8), cv2.IMREAD_UNCHANGED), DISC)
    assert list(map(float, re.findall(r"[-\d.]+", paths[1].get("d")))) == disc.points.ravel().tolist()

    points = [[float(row["x"]), float(row["y"])] for row in rows_of("out/disc.csv") if row["id"] == "2"]
    assert points == disc.points.tolist()
    table = rows_of("out/measurements.csv")
    assert [(row["image"], row["id"]) for row in table] == [("disc", "1"), ("disc", "2"), ("plain", "1")]
    assert np.count_nonzero(load(Path("out/labels/disc.png")) == 2) == pytest.approx(float(table[1]["area"]), rel=0.03)


def test_open_curves_are_line_strings_and_the_map_keeps_its_strengths(cli, images):
    cli("detect", images, "--out", "out", "--detector", "canny", "--contours", "geojson", "--simplify", 0.2)
    (feature,) = json.loads(Path("out/disc.geojson").read_text())["features"]
    line = shape(feature["geometry"])
    assert line.geom_type == "LineString" and line.is_closed and len(line.coords) < 40
    assert line.length == pytest.approx(feature["properties"]["length"], abs=1e-3)
    assert json.loads(Path("out/plain.geojson").read_text())["features"] == []
    assert load(Path("out/disc.png")).dtype == np.uint16


def test_the_overlay_shows_the_edges_on_raw_counts(cli, tmp_path):
    save(tmp_path / "raw.png", DISC.astype(np.uint16) + 29_000)
    cli("detect", "raw.png", "--out", "out", "--threshold", "auto", "--overlay")
    picture, edges = load(Path("out/overlays/raw.png")), load(Path("out/raw.png")) > 0
    assert edges.any() and np.array_equal(np.ptp(picture, axis=2) > 0, edges)
    assert (picture[0, 0, 0], picture[22, 40, 0]) == (0, 255)


def test_closed_maps_go_to_the_region_benchmark(cli, images):
    cli("detect", images, "--out", "out", "--detector", "sobel", "--closed", "--overlay")
    assert load(Path("out/disc.png")) / 65535 == pytest.approx(eg.detect(DISC, "sobel", closed=True), abs=1e-5)
    save(Path("truth/disc.png"), DISC > 120)
    save(Path("truth/plain.png"), PLAIN > 120)
    assert cli("bench", "out", "truth", "--regions", "--json").json["covering"]["ods"] > 0.97


def test_nested_folders_are_mirrored_and_a_stack_gives_a_map_for_each_page(cli, tmp_path):
    save(tmp_path / "in/a/x.png", DISC)
    save(tmp_path / "in/b/x.png", PLAIN)
    cli("detect", "in", "--out", "nested", *CANNY, "--overlay")
    assert files_in("nested") == ["a/x.png", "b/x.png", "overlays/a/x.png", "overlays/b/x.png"]
    tifffile.imwrite("stack.tif", np.stack([DISC, PLAIN]), photometric="minisblack")
    cli("detect", "stack.tif", "--out", "pages", *CANNY)
    assert [load(Path("pages", name)).any() for name in files_in("pages")] == [True, False]


def test_it_replaces_only_its_own_files(cli, images):
    truth = save(Path("truth/disc.png"), DISC > 120).read_bytes()
    assert "--overwrite" in cli("detect", images, "--out", "truth", *CANNY, status=2).err
    assert Path("truth/disc.png").read_bytes() == truth and files_in("truth") == ["disc.png"]
    cli("detect", images, "--out", "truth", *CANNY, "--overwrite")
    said = cli("detect", "images/disc.png", "--out", "truth", "--detector", "sobel", "--format", "npy").err
    assert files_in("truth") == ["disc.npy", "plain.png"] and "canny" in said


@pytest.mark.parametrize(
    ("words", "remedy"),
    [
        (["--threshold", 100], "--threshold 0.392"),
        (["--detector", "canny:sigma=2", "--closed", "--threshold", 100], "--threshold 0.392"),
        (["--labels"], "--closed"),
        (["--simplify", 1], "--contours"),
        (["--contours", "svg", "--min-length", -1], "--min-length"),
        (["--detector", "opencv-canny", "--closed"], "strengths"),
    ],
)
def test_options_that_cannot_work_are_refused(cli, images, words, remedy):
    assert remedy in cli("detect", images, "--out", "out", *words, status=2).err
    assert not Path("out").exists()


@pytest.mark.parametrize("gain", [1e-5, 300])
def test_strengths_that_a_png_would_lose_are_refused_and_kept_as_npy(tmp_path, gain):
    def scaled(image):
        return gain * image

    with pytest.raises(eg.InputError, match="npy"):
        eg.detect_folder({"a": DISC}, tmp_path / "out", scaled)
    assert not (tmp_path / "out").exists()
    eg.detect_folder({"a": DISC}, tmp_path / "out", scaled, format="npy")
    assert np.load(tmp_path / "out/a.npy") == pytest.approx(gain * (DISC / 255))


def test_a_threshold_above_one_suits_a_detector_on_that_scale(tmp_path):
    with ThreadPoolExecutor(2) as executor:
        done = eg.detect_folder([DISC, PLAIN], tmp_path, lambda image: 255 * image, threshold=100, executor=executor)
    assert [entry.marked for entry in done.per_image] == [(DISC >= 100).mean(), 0]
    with pytest.raises(eg.InputError, match="no strength reaches"):
        eg.detect(DISC, lambda image: image, threshold=100)


def test_negative_strengths_are_refused_unless_a_threshold_is_given(tmp_path):
    def logits(image):
        return 100 * eg.detect(image, "canny") - 5

    with pytest.raises(eg.InputError, match="sigmoid"):
        eg.detect_folder({"a": DISC}, tmp_path, logits)
    assert np.array_equal(eg.detect(DISC, logits, threshold=5), eg.detect(DISC, "canny", threshold=0.1))
    assert len(eg.contours(DISC, logits, threshold=5)) == 1
