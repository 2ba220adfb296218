import numpy as np
import pytest
from scipy import io as matlab
from scipy import ndimage

from edgegauge.core.errors import InputError
from edgegauge.geometry.closing import closed_contours
from edgegauge.regions import hierarchy
from edgegauge.regions.benchmark import bench_regions
from edgegauge.regions.overlaps import agreement
from tests.helpers import save, smooth_noise
from tests.naive import geometry as naive

THRESHOLDS = np.linspace(0.1, 0.9, 9)
QUARTERS = np.kron([[1, 2], [3, 4]], np.ones((16, 16), np.uint8)).astype(np.uint8)
HALVES = (QUARTERS + 1) // 2


def cross(level, upright):
    closed = np.zeros((32, 32), np.float32)
    closed[:, 15], closed[15] = upright, level
    return closed


def random_truths(random, shape):
    return [(4 * smooth_noise(random, shape, 2)).astype(int) * 100_000 - 7 for _ in range(random.integers(1, 4))]


def figures(found):
    return np.column_stack([found.covering, found.pri, found.voi])


@pytest.mark.parametrize("seed", range(6))
def test_a_ucm2_matches_labelling_each_threshold(seed):
    random = np.random.default_rng(seed)
    height, width = random.integers(2, 14, 2)
    grid = random.choice([0, *THRESHOLDS, 1], (2 * height + 1, 2 * width + 1))
    grid[1::2, 1::2], grid[::2, ::2] = 0, 1
    truths, counts = random_truths(random, (height, width)), random.random((height, width)) > seed % 2 * 0.3
    expected = [
        naive.region_figures(ndimage.label(grid <= t)[0][1::2, 1::2][counts], [truth[counts] for truth in truths])
        for t in THRESHOLDS
    ]
    found = agreement([hierarchy.of_ucm2(grid, THRESHOLDS)], truths, counts)
    assert figures(found) == pytest.approx(np.array(expected))


def test_a_closed_map_matches_labelling_each_threshold():
    compared = 0
    for random in map(np.random.default_rng, range(8)):
        closed, truths = closed_contours(smooth_noise(random, (15, 17), 1)), random_truths(random, (15, 17))
        found = figures(agreement([hierarchy.of_closed_map(closed, THRESHOLDS)], truths))
        for threshold, row in zip(THRESHOLDS, found):
            if (segments := naive.segments_of_closed(closed, threshold)) is not None:
                assert row == pytest.approx(naive.region_figures(segments, truths))
                compared += 1
    assert compared > 50


def test_the_figures_of_a_worked_case():
    result = bench_regions([cross(0.8, 0.3)] * 2, [QUARTERS, HALVES], thresholds=3)
    assert result.per_image["covering"] == pytest.approx(np.array([[1, 0.5, 0.5], [0.5, 1, 1]]), abs=0.003)
    assert (result.covering.ods, result.covering.ois, result.covering.best) == pytest.approx((0.75, 1, 1), abs=0.003)
    assert (result.voi.ods, result.voi.ois) == pytest.approx((0.5, 0), abs=0.03)
    assert result.to_dict()["pri"]["ois"] == pytest.approx(1, abs=0.003)


def test_label_images_and_the_paired_test():
    truths = [np.roll(QUARTERS, shift, 0) for shift in range(6)]
    result = bench_regions(truths, truths, labels=True, against=[np.roll(HALVES, shift, 0) for shift in range(6)])
    assert (result.covering.ods, result.pri.ods, result.voi.ods) == pytest.approx((1, 1, 0))
    assert result.against.covering["ods"].lead == pytest.approx(0.5)
    assert (result.against.voi["ois"].lead, result.against.voi["ois"].verdict) == (pytest.approx(1), "better")
    assert result.covering.intervals["ods"] == pytest.approx((1, 1))


def test_each_object_of_a_mask_is_a_region():
    objects = np.zeros((32, 32), np.uint8)
    objects[2:12, 2:12], objects[18:30, 18:30] = 70, 90
    assert bench_regions(objects, objects > 0, labels=True).voi.ods == pytest.approx(0)


def test_ignored_pixels_count_for_nothing():
    assert bench_regions(HALVES, QUARTERS, labels=True, ignore=QUARTERS % 2 == 0).voi.ods == pytest.approx(0)
    void = np.where(QUARTERS % 2 == 0, 255, QUARTERS).astype(np.uint8)
    assert bench_regions(QUARTERS, void, labels=True, ignore_value=255).covering.ods == pytest.approx(1)


def test_segs_stand_for_thresholds_and_files_read_as_arrays_do(tmp_path):
    segs = np.empty((1, 3), object)
    segs[0] = [QUARTERS, HALVES, np.ones_like(HALVES)]
    matlab.savemat(tmp_path / "a.mat", {"segs": segs})
    result = bench_regions(tmp_path / "a.mat", HALVES)
    assert (result.covering.threshold, result.curve["voi"].tolist()) == (2, pytest.approx([1, 0, 1]))
    dark = save(tmp_path / "b.png", np.rint(65535 * (1 - cross(0.805, 0.305))).astype(np.uint16))
    assert bench_regions(dark, HALVES, invert=True).covering == bench_regions(cross(0.805, 0.305), HALVES).covering


@pytest.mark.parametrize(
    ("edges", "remedy"),
    [
        (cross(0.8, 0.8) * (np.arange(32) % 9 > 0) * (np.arange(32)[:, None] % 9 > 0), "closed"),
        (smooth_noise(np.random.default_rng(0), (32, 32), 2), "closed"),
        (1 - cross(1, 1), "invert"),
        (QUARTERS, "labels"),
        (QUARTERS.astype(np.int32), "labels"),
        (QUARTERS == 1, "labels"),
        (cross(0.01, 0.02), "thresholds"),
    ],
)
def test_what_is_not_a_hierarchy_is_refused(edges, remedy):
    with pytest.raises(InputError, match=remedy):
        bench_regions(edges, QUARTERS)


def test_lines_are_no_truth():
    with pytest.raises(InputError, match="label images or filled masks"):
        bench_regions(cross(1, 1), cross(1, 1) > 0)


def test_the_reference_files(data):
    sample = data / "bench-sample"
    files = bench_regions(sample / "ucm2", sample / "groundTruth", thresholds=5).reference_files()
    assert sorted(files) == sorted(path.name for path in (sample / "expected-regions").iterdir())
    for name, text in files.items():
        # The reference rounds each image's figures to six digits before it pools them.
        assert np.loadtxt(text.splitlines()) == pytest.approx(
            np.loadtxt(sample / "expected-regions" / name), abs=1.01e-5
        )
