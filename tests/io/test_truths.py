"""Truth, in the forms that labelling tools and data sets save it."""

import base64
import io
import json

import cv2
import numpy as np
import pytest
from PIL import Image
from scipy import ndimage
from scipy.io import loadmat

import edgegauge as eg
from edgegauge.datasets.dataset import Dataset
from edgegauge.ops.thinning import has_solid_block
from tests.helpers import save, smooth_noise
from tests.io.forms import COLOURS, TRUTH_FORMS, examples, on_clear, save_labelme, save_palette, truth_in

SIZE = (60, 80)
LABELS = np.zeros(SIZE, np.uint8)
LABELS[10:41, 10:41], LABELS[25:51, 30:66] = 1, 2
SQUARES = [
    ("cat", "rectangle", [[10, 10], [40, 40]]),
    ("dog", "polygon", [[30, 25], [65, 25], [65, 50], [30, 50]]),
]
CENTRE, STROKE = np.zeros((2, *SIZE), bool)
CENTRE[30], STROKE[28:33] = True, True
PHOTOGRAPH = np.dstack([np.uint8(255 * smooth_noise(np.random.default_rng(seed), SIZE, 3)) for seed in range(3)])


def edges_in(source, **reading):
    return truth_in(source, **reading).truths[0]


def outline(labels):
    return edges_in(labels, truth_kind="regions")


def farthest(first, second):
    return max(ndimage.distance_transform_edt(~one)[other].max() for one, other in ((first, second), (second, first)))


@pytest.mark.parametrize("name", TRUTH_FORMS)
def test_each_form_reads_as_the_drawn_pixels(tmp_path, name):
    TRUTH_FORMS[name](tmp_path / name, outline(LABELS))
    assert np.array_equal(edges_in(tmp_path), outline(LABELS))


def test_regions_give_thin_boundaries():
    disc = np.hypot(*np.ogrid[-30:30, -40:40]) < 20
    edges = outline(disc)
    assert not has_solid_block(edges)
    assert edges.sum() == pytest.approx(4 * 2**0.5 * 20, rel=0.05)
    assert ndimage.label(~edges)[1] == 2


def test_regions_give_bsds500s_own_boundaries(data):
    for path in sorted((data / "bsds500/groundTruth/val").glob("*.mat"))[:3]:
        for annotator in loadmat(path, simplify_cells=True)["groundTruth"]:
            assert np.array_equal(outline(annotator["Segmentation"]), annotator["Boundaries"])


def test_strokes_give_their_centre_lines():
    wide = ndimage.binary_dilation(STROKE, iterations=4)
    for stroke in (STROKE, wide, ~wide, STROKE * np.repeat(np.uint8([1, 2]), 40)):
        assert np.array_equal(edges_in(stroke, truth_kind="lines")[:, 8:-8], CENTRE[:, 8:-8])
    with pytest.raises(eg.InputError, match='truth_kind="lines"'):
        edges_in(wide)
    assert np.array_equal(edges_in(STROKE), edges_in(STROKE, truth_kind="lines"))


def test_bench_refuses_strokes_until_told_what_they_are():
    with pytest.raises(eg.InputError, match=r'truth_kind="lines".*truth_kind="edges"'):
        eg.bench(CENTRE, STROKE)
    assert eg.bench(CENTRE, STROKE, truth_kind="lines").recall == 1
    assert eg.bench(CENTRE, STROKE, truth_kind="edges").recall == pytest.approx(1 / 5)


@pytest.mark.parametrize("reading", [{}, {"truth_threshold": 0.5}, {"truth_kind": "regions"}, {"truth_kind": "lines"}])
def test_a_lone_255_is_refused_until_it_is_named(reading):
    with pytest.raises(eg.InputError, match="ignore_value=255"):
        edges_in(np.where(np.arange(80) < 20, 255, CENTRE).astype(np.uint8), **reading)


def test_the_ignore_value_marks_ignored_pixels():
    left = np.broadcast_to(np.arange(80) < 20, SIZE)
    example = truth_in(np.where(left, 255, CENTRE).astype(np.uint8), ignore_value=255)
    assert np.array_equal(example.ignored, left)
    assert np.array_equal(example.truths[0], CENTRE & ~left)
    example = truth_in(np.where(left, -1, LABELS.astype(int)), ignore_value=-1, truth_kind="regions")
    assert np.array_equal(example.ignored, left)
    assert np.array_equal(example.truths[0], outline(LABELS) & ~left)


@pytest.mark.parametrize(("dtype", "top"), [(np.uint8, 2), (np.uint16, 255), (np.float32, 255), (np.float32, 1)])
def test_the_threshold_is_a_share_of_the_folders_greatest_value(dtype, top):
    faint = np.roll(CENTRE, 9, 0)
    truths = [(CENTRE * top + faint * top * 0.49).astype(dtype), (faint * top * 0.49).astype(dtype)]
    first, second = examples(Dataset.of_truths(truths, truth_threshold=0.5))
    assert np.array_equal(first.truths[0], CENTRE)
    assert not second.truths[0].any()


@pytest.mark.parametrize("value", [0, 255])
def test_truths_that_are_all_blank_are_refused(value):
    blank = [np.full(SIZE, value, np.uint8)] * 2
    with pytest.raises(eg.InputError, match=r'every truth is empty.*truth_kind="edges"'):
        eg.score([CENTRE] * 2, blank)
    assert eg.score([np.zeros(SIZE)] * 2, blank, truth_kind="edges").eqs == 1


@pytest.mark.parametrize("reading", [{}, {"truth_kind": "regions"}, {"truth_kind": "lines"}])
@pytest.mark.parametrize("suffix", [".png", ".jpg"])
def test_a_photograph_is_no_truth(tmp_path, reading, suffix):
    drawn_on = np.where(CENTRE[..., None], np.uint8([255, 0, 0]), PHOTOGRAPH)
    for pixels in (PHOTOGRAPH, PHOTOGRAPH[..., 0], PHOTOGRAPH[..., 0] // 4 + 130, drawn_on):
        with pytest.raises(eg.InputError, match="photograph"):
            edges_in(save(tmp_path / f"a{suffix}", pixels), **reading)


def test_class_bits_are_lines_and_not_regions():
    first, second = (ndimage.binary_dilation(outline(label == LABELS), np.ones((3, 3))) for label in (1, 2))
    bits = first * np.uint8(4) | second * np.uint8(128)
    for truth in (bits, np.dstack([0 * bits, bits & 4, bits & 128])):
        with pytest.raises(eg.InputError, match='truth_kind="lines"'):
            outline(truth)
        assert np.array_equal(edges_in(truth, truth_kind="lines"), edges_in(first | second))


@pytest.mark.parametrize("colour", [(255, 255, 255), (0, 0, 255)])
def test_a_jpeg_mask_is_cut_at_half(tmp_path, colour):
    mask = np.hypot(*np.ogrid[-30:30, -40:40]) < 20
    path = save(tmp_path / "a.jpg", mask[..., None] * np.uint8(colour), cv2.IMWRITE_JPEG_QUALITY, 70)
    assert farthest(edges_in(path, truth_kind="regions"), outline(mask)) <= (colour[0] == 0) * 1.5


def test_a_mask_that_was_once_a_jpeg_has_one_outline():
    noise = np.random.default_rng(0).integers(0, 3, SIZE, np.uint8)
    assert np.array_equal(outline(np.where(LABELS > 0, 255 - noise, noise)), outline(LABELS > 0))


def test_the_advice_of_each_refusal_leads_to_the_right_truth():
    soft_rim = np.uint8(255 * ndimage.gaussian_filter((LABELS > 0) * 1.0, 1.2))
    with pytest.raises(eg.InputError, match=r'truth_threshold=0.5, with truth_kind="regions"'):
        edges_in(soft_rim)
    with pytest.raises(eg.InputError, match=r"truth_threshold=0.5"):
        outline(soft_rim)
    assert farthest(edges_in(soft_rim, truth_threshold=0.5, truth_kind="regions"), outline(LABELS > 0)) < 1.5
    coloured = np.uint8([[255, 255, 255], [200, 0, 0], [0, 0, 200]])[LABELS]
    for labels in (LABELS, coloured, on_clear(LABELS > 0, [0, 0, 0]) | np.dstack([LABELS * 99, *[0 * LABELS] * 3])):
        with pytest.raises(eg.InputError, match='truth_kind="regions"') as refusal:
            edges_in(labels)
        assert "threshold" not in str(refusal.value)
        assert np.array_equal(outline(labels), outline(LABELS))


def test_averaged_annotators_are_not_the_published_protocol():
    with pytest.raises(eg.InputError, match="not the published protocol"):
        edges_in((CENTRE * 2.0 + np.roll(CENTRE, 1, 0) + np.roll(CENTRE, 9, 0) * 3) / 3)


def runs_of(mask):
    changes = np.flatnonzero(np.diff(mask.T.ravel(), prepend=False, append=~mask[-1, -1]))
    return {"size": list(mask.shape), "counts": np.diff(changes, prepend=0).tolist()}


def save_coco(path, cat, dog):
    annotations = [{"image_id": 7, "category_id": id, "segmentation": one} for id, one in enumerate((cat, dog))]
    images = [{"id": 7, "file_name": "photos/a.jpg", "height": SIZE[0], "width": SIZE[1]}]
    categories = [{"id": 0, "name": "cat"}, {"id": 1, "name": "dog"}]
    path.write_text(json.dumps({"images": images, "annotations": annotations, "categories": categories}))
    return path


def test_labelme_coco_and_palettes_give_the_same_outlines(tmp_path):
    from pycocotools.mask import encode

    packed = {"size": list(SIZE), "counts": encode(np.asfortranarray(LABELS == 2))["counts"].decode()}
    polygons = [[10, 10, 40, 10, 40, 40, 10, 40]], [np.ravel(SQUARES[1][2]).tolist()]
    for path, cat in (
        (save_labelme(tmp_path / "a.json", SIZE, *SQUARES), "cat"),
        (save_coco(tmp_path / "polygons.json", *polygons), "cat"),
        (save_coco(tmp_path / "runs.json", runs_of(LABELS == 1), packed), "cat"),
        (save_palette(tmp_path / "a.png", LABELS, COLOURS), 1),
    ):
        assert np.array_equal(edges_in(path), outline(LABELS))
        assert np.array_equal(edges_in(path, label=cat), outline(LABELS == 1))
        with pytest.raises(eg.InputError, match="label 9"):
            edges_in(path, label=9)


def test_labelmes_groups_lines_circles_masks_and_ignored_shapes(tmp_path):
    def drawn(*shapes):
        return truth_in(save_labelme(tmp_path / "a.json", SIZE, *shapes))

    assert np.array_equal(drawn(*(("cat", *shape[1:], 3) for shape in SQUARES)).truths[0], outline(LABELS > 0))
    assert np.array_equal(drawn(("crack", "linestrip", [[0, 30], [40, 30], [79, 30]])).truths[0], CENTRE)
    disc = np.hypot(*np.ogrid[-30:30, -40:40]) <= 20
    assert farthest(drawn(("cell", "circle", [[40, 30], [52, 46]])).truths[0], outline(disc)) < 1.5
    example = drawn(*SQUARES, ("__ignore__", "rectangle", [[0, 0], [19, 59]]))
    assert np.array_equal(example.ignored, np.broadcast_to(np.arange(80) < 20, SIZE))
    assert np.array_equal(example.truths[0], outline(LABELS) & ~example.ignored)
    patch, content = io.BytesIO(), json.loads((tmp_path / "a.json").read_text())
    Image.fromarray(disc[5:, 8:]).save(patch, "PNG")
    mask = base64.b64encode(patch.getvalue()).decode()
    content["shapes"] = [{"label": "cell", "shape_type": "mask", "points": [[8, 5], [79, 59]], "mask": mask}]
    (tmp_path / "a.json").write_text(json.dumps(content))
    assert np.array_equal(edges_in(tmp_path / "a.json"), outline(disc))


def test_a_coco_box_is_no_outline(tmp_path):
    with pytest.raises(eg.InputError, match="no segmentation"):
        edges_in(save_coco(tmp_path / "boxes.json", [], []))


def test_vocs_narrow_band_goes_to_the_nearest_label_and_wide_voids_are_ignored(tmp_path):
    voc = np.where(ndimage.maximum_filter(LABELS, 5) != ndimage.minimum_filter(LABELS, 5), 255, LABELS).astype(np.uint8)
    voc[:15, 60:] = 255
    for example in (
        truth_in(save_palette(tmp_path / "a.png", voc, COLOURS)),
        truth_in(voc, truth_kind="regions", ignore_value=255),
    ):
        assert farthest(example.truths[0], outline(LABELS)) <= 2
        assert example.ignored[:15, 60:].all()
        assert example.ignored.sum() == 15 * 20


def test_a_labelme_folder_is_both_images_and_truth(cli, tmp_path):
    for name in "abc":
        save(tmp_path / f"work/{name}.png", LABELS * np.uint8(100))
    for name in "ab":
        save_labelme(tmp_path / f"work/{name}.json", SIZE, *SQUARES)
    ranking = cli("compare", "work", "work", "--detector", "canny", "--json").json
    assert (ranking["images"], ranking["skipped"]) == (2, ["c"])
    assert ranking["detectors"][0]["ods"] > 0.95


def test_the_three_real_forms_of_one_annotation_agree(data):
    labelme = examples(Dataset.of_images(data / "labelme-sample", data / "labelme-sample"))
    for truth in ("coco-sample", "coco-sample/annotations.json", "voc-sample"):
        others = {one.name: one.truths[0] for one in examples(Dataset.of_images(data / "coco-sample", data / truth))}
        for example in labelme:
            counted = True if example.ignored is None else ~ndimage.binary_dilation(example.ignored, np.ones((3, 3)))
            assert farthest(example.truths[0] & counted, others[example.name] & counted) <= 1
