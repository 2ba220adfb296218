import pickle

import numpy as np
import pytest
from hypothesis import given
from PIL import Image
from scipy.io import savemat
from scipy.sparse import csc_matrix
from skimage.morphology import thin

import edgegauge as eg
from edgegauge.boundary.class_edges import class_edges
from edgegauge.boundary.class_protocols import CITYSCAPES_CLASSES, any_protocol
from edgegauge.boundary.class_truth import ClassTruthReader
from edgegauge.boundary.counts import DETECTED, TRUE
from edgegauge.io.sources import Source
from tests.helpers import load, randoms, save
from tests.naive import boundary as naive


def blocks(seed, labels, shape=(4, 5), side=8):
    """Squares of random labels, in which every label occurs."""
    chosen = np.random.default_rng(seed).permutation(np.resize(labels, shape[0] * shape[1]))
    return chosen.reshape(shape).repeat(side, 0).repeat(side, 1).astype(np.uint8)


def perfect(labels, wanted, objects=None):
    return np.array([thin(naive.class_boundary(labels, label, 1, objects)) for label in wanted], np.float32)


def save_classes(folder, name, stack):
    for number, plane in enumerate(stack, start=1):
        save(folder / f"class_{number:03}/{name}.png", np.uint8(255 * plane))


LABELS = [blocks(seed, range(4)) for seed in range(3)]
MAPS = np.array([perfect(labels, (1, 2, 3)) for labels in LABELS])


@given(randoms)
def test_class_edges_equal_the_naive_ones(random):
    shape, radius = random.integers(1, 9, 2), random.integers(1, 3)
    labels, objects = random.integers(0, 4, shape), random.integers(0, 2, shape) if random.random() < 0.5 else None
    edges = class_edges(labels, objects, radius, labels == 3)
    for label in range(4):
        expected = naive.class_boundary(labels, label, radius, objects, silent=[3])
        assert np.array_equal(np.unique(edges.get(label, [])), np.flatnonzero(expected))


def check_cityscapes(path, raw, instances):
    ids, objects = load(path), load(path.with_name(path.name.replace("labelIds", "instanceIds")))
    truth = ClassTruthReader(any_protocol("cityscapes", raw=raw, instances=instances))(Source("", "", path), [])
    for number, label in enumerate(CITYSCAPES_CLASSES, start=1):
        expected = label in ids and naive.cityscapes_boundary(ids, objects if instances else None, label, raw)
        assert (truth.mask(number) == expected).all()
    return np.array([truth.mask(number) for number in range(1, 20)])


@pytest.mark.parametrize(("raw", "instances"), [(False, False), (False, True), (True, False), (True, True)])
def test_truth_from_the_cityscapes_sample_equals_the_naive_one(data, raw, instances):
    assert check_cityscapes(next((data / "cityscapes-sample").glob("*_labelIds.png")), raw, instances).sum() > 1000


@pytest.mark.parametrize("options", [(), ("--instances",), ("--raw",), ("--raw", "--instances")])
def test_cityscapes_from_its_own_folders(cli, tmp_path, options):
    for seed, name in enumerate(["bonn/bonn_000000_000019", "ulm/ulm_000001_000019"]):
        ids = blocks(seed, [*CITYSCAPES_CLASSES, 2, 3, 4, 26, 26], (4, 6), 7)[:, :-1]
        objects = np.where(ids < 24, ids, ids * np.uint16(1000) + np.arange(41) // 4).astype(np.uint16)
        for ending, pixels in (("instanceIds", objects), ("color", np.dstack([ids] * 3)), ("labelIds", ids)):
            path = save(tmp_path / f"val/{name}_gtFine_{ending}.png", pixels)
        expected = check_cityscapes(path, "--raw" in options, "--instances" in options)
        save_classes(tmp_path / "half", f"{name.split('/')[1]}_leftImg8bit", expected)
    result = cli("bench", "half", "val", "--protocol", "cityscapes", *options, "--json").json
    assert (result["mf"], result["classes_scored"], result["images"], result["ap"]) == (1, 19, 2, None)
    assert (result["raw"], result["instances"]) == ("--raw" in options, "--instances" in options)
    assert [one["name"] for one in result["classes"][:2]] == ["road", "sidewalk"]


def test_cityscapes_halves_maps_of_full_size_and_says_so():
    ids = blocks(0, list(CITYSCAPES_CLASSES))
    half = perfect(ids[::2, ::2], CITYSCAPES_CLASSES)
    result = eg.bench(half.repeat(2, 1).repeat(2, 2), ids, protocol="cityscapes")
    assert (result.mf, result.settings["halved"]) == (1, True)
    assert "halved" in result.notes[0]
    assert eg.bench(half, ids, protocol="cityscapes").notes == ()


@pytest.fixture
def sbd(tmp_path):
    """Two people side by side, a map of their outline, and in it a dash far inside them and another far outside."""
    objects = np.zeros((80, 100), np.uint8)
    objects[10:70, 10:40], objects[10:70, 40:70] = 1, 2
    outline, *own = (thin(naive.class_boundary(mask, True, 1)) for mask in (objects > 0, objects == 1, objects == 2))
    by_class = [csc_matrix(outline & (number == 15)) for number in range(1, 21)]
    for folder, segments, lines in (("cls", 15 * (objects > 0), by_class), ("inst", objects, map(csc_matrix, own))):
        cells = np.fromiter(lines, object)
        (tmp_path / "truth" / folder).mkdir(parents=True)
        struct = {"Segmentation": segments, "Boundaries": cells, "Categories": [15, 15]}
        savemat(tmp_path / f"truth/{folder}/a.mat", {f"GT{folder}": struct})
    strength = outline.copy()
    strength[30:37, 25], strength[30:41, 85], strength[2, 30:60] = True, True, True
    save(tmp_path / "maps/class_015/a.bmp", strength)
    return tmp_path, outline.sum(), thin(own[0] | own[1]).sum()


def test_sbd_drops_detections_inside_objects_and_seal_crops(sbd):
    folder, outline, with_instances = sbd

    def counts(truth, **options):
        result = eg.bench(folder / "maps", folder / truth, **options)
        return *result.classes[0].counts[0, 0, [TRUE, DETECTED]], result.instances

    assert counts("truth/cls", protocol="sbd") == (outline, outline + 11 + 30, False)
    assert counts("truth", protocol="seal-sbd") == (outline, outline + 7 + 11, False)
    assert with_instances > outline + 50
    for truth, instances in (("truth", True), ("truth/cls", True), ("truth/inst", False)):
        assert counts(truth, protocol="seal-sbd", instances=instances) == (with_instances, outline + 7 + 11, True)
    assert counts("truth", protocol="seal-sbd", raw=True)[0] > 3.5 * outline


def test_an_image_that_lacks_the_class_counts_its_false_detections():
    result = eg.bench(MAPS[[0, 0]], [LABELS[0], np.zeros_like(LABELS[0])], classes=3)
    assert [(one.recall, one.precision) for one in result.classes] == [(1, 0.5)] * 3


def test_mf_is_the_mean_of_the_classes_that_have_maps(tmp_path):
    save_classes(tmp_path, "a", MAPS[0, :2] * [[[1]], [[0]]])
    result = eg.bench(tmp_path, {"a": LABELS[0]}, classes=3)
    assert (result.mf, result.classes_scored, result.class_count) == (0.5, 2, 3)
    assert "2 of 3 classes" in repr(result)


@pytest.mark.parametrize("images", [1, 10])
def test_labels_may_count_from_0_or_from_1(images):
    labels = np.where(LABELS[0] == 3, 255, LABELS[0])
    for first, wanted in ((0, (0, 1, 2)), (1, (1, 2, 3))):
        result = eg.bench([perfect(labels, wanted)] * images, [labels] * images, classes=3)
        assert (result.settings["first_label"], result.classes[0].ods) == (first, 1)
    assert "counts as 0. Without them, MF is 1.0000" in result.notes[0]
    assert eg.bench(perfect(labels, (0, 1, 2)), labels, classes=3, first_label=1).mf < 0.6


def test_objects_in_any_label_maps(tmp_path):
    labels, objects = LABELS[0], blocks(9, range(1, 21))
    maps = perfect(labels, (1, 2, 3), objects)
    save(tmp_path / "SegmentationObject/a.png", objects)
    save(tmp_path / "SegmentationClass/a.png", labels)
    numbered = np.where(labels > 0, labels * np.uint16(1000) + objects, 0)
    for truth in (tmp_path, [labels, objects], numbered):
        assert eg.bench({"a": maps}, truth if truth is tmp_path else {"a": truth}, classes=3, instances=True).mf == 1
    assert eg.bench(maps, numbered, classes=3).mf == eg.bench(maps, labels, classes=3).mf < 1


def test_ignored_pixels_and_void_labels_count_for_nothing(tmp_path):
    labels, maps, ignored = LABELS[0].copy(), MAPS[0].copy(), np.zeros((32, 40), bool)
    ignored[:, 20:], labels[:, 20:], maps[:, :, 22:] = True, 255, MAPS[1, :, :, 22:]
    palette = Image.fromarray(labels, "P")
    palette.putpalette(np.random.default_rng(0).integers(0, 256, 768).tolist())
    palette.save(tmp_path / "a.png")
    assert eg.bench(maps, labels, classes=3).mf < 0.8
    assert eg.bench(maps, LABELS[0], classes=3, ignore=ignored).mf == 1
    assert eg.bench(maps, labels, classes=3, ignore_value=255).mf > 0.97
    assert eg.bench(maps, tmp_path / "a.png", classes=3).mf > 0.97


def test_every_form_of_the_maps_gives_one_result(tmp_path):
    graded = MAPS[0] * np.linspace(0.2, 1, 40).round(1)
    expected = eg.bench(np.uint8(255 * graded), LABELS[0], classes=3).classes
    save_classes(tmp_path / "files", "a", graded)
    np.save(tmp_path / "a.npy", np.uint8(255 * graded).transpose(1, 2, 0))
    for maps, invert in (
        (tmp_path / "files", None),
        (tmp_path / "a.npy", True),
        ({"a": 255 - np.uint8(255 * graded)}, True),
    ):
        found = eg.bench(maps, {"a": LABELS[0]}, classes=3, invert=invert).classes
        assert all(np.array_equal(one.counts, other.counts) for one, other in zip(found, expected, strict=True))


def test_a_faint_map_of_an_absent_class_is_not_read_as_binary(tmp_path):
    save_classes(tmp_path / "faint", "a", MAPS[0] * [[[1]], [[1]], [[1.1 / 255]]])
    save_classes(tmp_path / "binary", "a", MAPS[0] * 1.1 / 255)
    assert eg.bench(tmp_path / "faint", {"a": LABELS[0]}, classes=3).classes[2].ods == 0
    assert eg.bench(tmp_path / "binary", {"a": LABELS[0]}, classes=3).mf == 1


def test_the_paired_test_and_the_intervals():
    labels, own = LABELS * 2, np.concatenate([MAPS, MAPS * (np.arange(40) < 30)])
    rival = own.copy()
    rival[:, 1, 12:] = 0
    result = eg.bench(own, labels, classes=3, against=rival)
    assert result.intervals["mf"][0] < result.mf < result.intervals["mf"][1]
    assert result.against.mf.lead == pytest.approx(result.against.classes["class_002"].lead / 3)
    assert [test.verdict for test in result.against.classes.values()] == [
        "could be chance",
        "better",
        "could be chance",
    ]
    assert result.against.mf.verdict == "better"


def test_a_meter_takes_batches_of_classes():
    maps, first, second = np.roll(MAPS, 1, axis=1), eg.Benchmark(classes=3, keep_truths=True), eg.Benchmark(classes=3)
    first.add(maps[:2], np.array(LABELS[:2]), names=[0, 1])
    first.reset()
    first.add(maps[:2], names=[0, 1])
    second.add(maps[2], MAPS[2] > 0, names=2)
    assert (first + pickle.loads(pickle.dumps(second))).result().classes == eg.bench(maps, LABELS, classes=3).classes


@pytest.mark.parametrize(
    ("maps", "truth", "options", "cause"),
    [
        (MAPS[0], LABELS[0], {"classes": 4}, r"\(4, H, W\)"),
        (MAPS[0, :2], LABELS[0], {"classes": 2}, "holds the label 3"),
        (MAPS[0], LABELS[0], {"classes": 3, "first_label": 0}, "cannot be the labels 0 to 2"),
        (MAPS[0], LABELS[0], {"classes": 3, "instances": True}, "no objects"),
        (MAPS[0], LABELS[0][::2, ::2], {"classes": 3}, "one size"),
        (MAPS[0] * 20, LABELS[0], {"classes": 3}, "0 to 1"),
        (MAPS[0] / 20, LABELS[0], {"classes": 3}, "reach only"),
        (1 - MAPS[0], LABELS[0], {"classes": 3}, "dark on white"),
        (MAPS[0], LABELS[0], {"classes": 3, "raw": True, "nms": True}, "as they are"),
        (MAPS[0, 0], LABELS[0], {"raw": True}, "class-wise"),
        (np.zeros((19, 16, 20)), LABELS[0] * 85, {"protocol": "cityscapes"}, "not training ids"),
    ],
)
def test_likely_mistakes_are_refused(maps, truth, options, cause):
    with pytest.raises(eg.InputError, match=cause):
        eg.bench(maps, truth, **options)


def test_a_missing_map_is_refused(tmp_path):
    save_classes(tmp_path, "a", MAPS[0])
    save_classes(tmp_path, "b", MAPS[1, :2])
    with pytest.raises(eg.InputError, match=r"class_003 has no map for .*b"):
        eg.bench(tmp_path, {"a": LABELS[0], "b": LABELS[1]}, classes=3)
