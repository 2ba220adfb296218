"""Images and maps, in the forms that real tools save them."""

import tempfile
import tracemalloc
from pathlib import Path

import numpy as np
import pytest
import tifffile
from hypothesis import given, settings, strategies
from PIL import Image

import edgegauge as eg
from edgegauge.datasets.dataset import Dataset
from edgegauge.io import maps
from tests.helpers import load, randoms, save, smooth_noise
from tests.io import forms
from tests.io.forms import COLOUR_FORMS, GREY_FORMS, TRUTH_FORMS, examples, image_in

RGB = np.random.default_rng(0).integers(0, 256, (37, 50, 3), np.uint8)
GREY = RGB[..., 0].copy()
SCENE = eg.scene("clutter", size=(60, 80), blur=1, snr=4, seed=2)
EDGES = np.minimum(eg.detect(SCENE.image, "canny") * 1500, 255).astype(np.uint8)


@pytest.mark.parametrize("name", GREY_FORMS | COLOUR_FORMS)
def test_each_form_reads_as_the_plain_picture(tmp_path, name):
    pixels = GREY if name in GREY_FORMS else RGB
    (GREY_FORMS | COLOUR_FORMS)[name](tmp_path / name, pixels)
    assert image_in(tmp_path) == pytest.approx(pixels / 255, abs=1e-6)


@settings(max_examples=40)
@given(randoms, *(strategies.sampled_from(list(table)) for table in (GREY_FORMS, TRUTH_FORMS)))
def test_one_picture_and_one_truth_give_one_result_in_any_form(random, map_form, truth_form):
    field = smooth_noise(random, tuple(random.integers(24, 50, 2)), 4)
    truth = eg.detect(field > 0.5, "canny", threshold=0.05) > 0
    edges = np.uint8(255 * eg.detect(field, "canny") / eg.detect(field, "canny").max())
    with tempfile.TemporaryDirectory() as folder:
        paths = Path(folder, f"map-{map_form}"), Path(folder, f"truth-{truth_form}")
        GREY_FORMS[map_form](paths[0], edges)
        TRUTH_FORMS[truth_form](paths[1], truth)
        assert eg.score(*paths).eqs == pytest.approx(eg.score(edges, truth).eqs, abs=1e-6)


def test_float16_jfif_and_pillow_images(tmp_path):
    tifffile.imwrite(tmp_path / "half.tif", np.float16(GREY / 255))
    assert image_in(tmp_path / "half.tif") == pytest.approx(GREY / 255, abs=5e-4)
    Image.fromarray(RGB).save(tmp_path / "jpeg.jpg")
    (tmp_path / "folder").mkdir()
    (tmp_path / "folder/a.jfif").write_bytes((tmp_path / "jpeg.jpg").read_bytes())
    assert np.array_equal(image_in(tmp_path / "folder"), image_in(tmp_path / "jpeg.jpg"))
    for mode in ("L", "LA", "P", "RGB", "RGBA"):
        assert np.array_equal(image_in(Image.fromarray(GREY).convert(mode)), image_in(GREY))
    assert len(Dataset.of_images([Image.fromarray(GREY)] * 2)) == 2
    assert eg.score(Image.fromarray(EDGES), Image.fromarray(SCENE.truth)).eqs == eg.score(EDGES, SCENE.truth).eqs


@pytest.mark.parametrize("premultiplied", [False, True])
def test_a_tiffs_alpha_is_applied_once(tmp_path, premultiplied):
    stored = np.dstack([np.rint(forms.wide(RGB) * (0.4 if premultiplied else 1)), np.full(GREY.shape, 26214)])
    kind = "assocalpha" if premultiplied else "unassalpha"
    tifffile.imwrite(tmp_path / "a.tif", stored.astype(np.uint16), photometric="rgb", extrasamples=[kind])
    assert image_in(tmp_path / "a.tif") == pytest.approx(0.4 * RGB / 255 + 0.3, abs=1e-4)


def test_a_small_maxval_and_a_clear_grey_are_obeyed(tmp_path):
    for text in (False, True):
        forms.save_netpbm(tmp_path / "a.pgm", GREY % 16, 15, text)
        assert image_in(tmp_path / "a.pgm") == pytest.approx(GREY % 16 / 15)
    for pixels, white in ((GREY, 255), (forms.wide(GREY), 65535)):
        Image.fromarray(pixels).save(tmp_path / "a.png", transparency=int(pixels[0, 0]))
        assert image_in(tmp_path / "a.png") == pytest.approx(np.where(pixels == pixels[0, 0], 0.5, pixels / white))
    Image.fromarray(EDGES).save(tmp_path / "map.png", transparency=0)
    assert eg.score(tmp_path / "map.png", SCENE.truth).eqs == eg.score(EDGES, SCENE.truth).eqs


def test_whole_matlab_doubles_keep_their_class(tmp_path):
    forms.save_whole_doubles(tmp_path / "a.mat", GREY)
    forms.save_whole_doubles(tmp_path / "b.mat", GREY.astype(np.uint16) * 3)
    first, second = examples(Dataset.of_maps([tmp_path]))
    assert np.array_equal(first.edges, GREY)
    assert np.array_equal(second.edges, GREY * 3.0)


@pytest.mark.parametrize("options", [{}, {"imagej": True}, {"imagej": True, "truncate": True}, {"compression": "zlib"}])
def test_a_stack_is_one_image_a_page(tmp_path, options):
    pages, truths = [np.roll(EDGES, shift, 1) for shift in range(5)], [SCENE.truth * np.uint8(255)] * 5
    tifffile.imwrite(tmp_path / "volume.tif", np.array(pages), **options)
    tifffile.imwrite(tmp_path / "labels.tif", np.array(truths), **options)
    quality = eg.score(tmp_path / "volume.tif", tmp_path / "labels.tif")
    assert [image.name for image in quality.per_image] == [f"volume_00{page}" for page in range(5)]
    assert [image.eqs for image in quality.per_image] == [image.eqs for image in eg.score(pages, truths).per_image]


def test_the_maps_of_a_stack_pair_with_its_truths(cli, tmp_path):
    for folder, name in (("images", "a.tif"), ("truth", "a_mask.tif")):
        (tmp_path / folder).mkdir()
        tifffile.imwrite(tmp_path / folder / name, np.array([SCENE.truth * np.uint8(255)] * 5))
    cli("detect", "images", "--detector", "canny", "--out", "edges")
    assert load(tmp_path / "edges/a_004.png").shape == SCENE.truth.shape
    assert cli("score", "edges", "truth", "--json").json["images"] == 5
    assert cli("score", "edges", "truth/a_mask.tif", "--json").json["images"] == 5


def test_a_stack_of_500_pages_is_read_in_flat_memory(tmp_path):
    page = np.tile(EDGES, (3, 3))
    tifffile.imwrite(tmp_path / "a.tif", iter([page] * 500), shape=(500, *page.shape), dtype=page.dtype)
    tracemalloc.start()
    try:
        sums = list(Dataset.of_images(tmp_path / "a.tif").map(lambda example: example.image.sum(), "Reading"))
        peak = tracemalloc.get_traced_memory()[1]
    finally:
        tracemalloc.stop()
    assert sums == [pytest.approx(page.sum() / 255)] * 500
    assert peak < 500 * page.nbytes / 2


@pytest.mark.parametrize("dtype", [np.float32, np.float64, np.int32, np.uint32])
def test_counts_give_one_picture_in_any_type(dtype):
    for counts in (GREY, GREY.astype(np.uint16) * 16, GREY.astype(np.uint16) + 29_000):
        assert np.array_equal(image_in(counts.astype(dtype)), image_in(counts))


def test_a_dim_frame_of_counts_stays_dim():
    dim, bright = examples(Dataset.of_images([GREY * 0.5, GREY * 16.0]))
    assert dim.image * 32 == pytest.approx(bright.image)


@pytest.mark.parametrize(
    ("name", "start", "message"),
    [
        ("a.mp4", b"\0\0\0\x18ftypmp42", "is a video.*ffmpeg"),
        ("a.czi", b"ZISRAWFILE", "microscope.*TIFF stack"),
        ("a.jpg", b"\0\0\0\x18ftypheic", "HEIC"),
        ("a.png", b"version https://git-lfs.github.com/spec/v1", "git lfs pull"),
        ("a.xyz", b"12345", "not a kind of file that is read"),
    ],
)
def test_a_file_that_is_not_read_is_named_for_what_it_is(tmp_path, name, start, message):
    (tmp_path / name).write_bytes(start)
    for given_path in [tmp_path / name] + [tmp_path] * (name != "a.xyz"):
        with pytest.raises(eg.InputError, match=message):
            image_in(given_path)


def test_each_folder_is_flipped_or_not_on_its_own(cli, tmp_path):
    for folder, pixels in (("bright", EDGES), ("dark", ~EDGES), ("truth", SCENE.truth)):
        for name in "ab":
            save(tmp_path / folder / f"{name}.png", pixels)
    ods = eg.bench(EDGES, SCENE.truth).ods
    for ours, theirs in (("bright", "dark"), ("dark", "bright")):
        assert "--invert" in cli("bench", ours, "truth", "--against", theirs, status=2).err
        result = cli("bench", ours, "truth", "--against", theirs, "--invert", "--json").json
        assert (result["ods"], result["against"]["ods"]["lead"]) == (pytest.approx(ods), 0)


@pytest.mark.parametrize(("verb", "figure"), [(eg.score, "eqs"), (eg.bench, "ods")])
def test_dark_on_white_arrays_are_checked_too(verb, figure):
    with pytest.raises(eg.InputError, match="dark on white"):
        verb(~EDGES, SCENE.truth)
    assert getattr(verb(~EDGES, SCENE.truth, invert=True), figure) == getattr(verb(EDGES, SCENE.truth), figure)


@pytest.mark.parametrize("invert", [None, True])
def test_a_map_is_decoded_once(tmp_path, monkeypatch, invert):
    for name in "abc":
        save(tmp_path / f"{name}.png", ~EDGES if invert else EDGES)
    decoded = []
    monkeypatch.setattr(maps, "load", lambda path, variables: decoded.append(path.name) or load(path))
    eg.score(tmp_path, dict.fromkeys("abc", SCENE.truth), invert=invert, measures=True)
    assert sorted(decoded) == ["a.png", "b.png", "c.png"]
