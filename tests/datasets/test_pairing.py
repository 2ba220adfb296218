"""Pairing folders as data sets lay them out."""

import json
import os

import numpy as np
import pytest

import edgegauge as eg
from edgegauge.datasets.dataset import Dataset
from tests.helpers import save
from tests.io.forms import examples

LINE = np.eye(12, dtype=bool)


@pytest.fixture
def touch(tmp_path, monkeypatch):
    """Make files from names, with each of two stems in place of {}."""
    monkeypatch.chdir(tmp_path)

    def make(*names, stems=("21", "22")):
        for name in names:
            for stem in stems:
                path = tmp_path / name.replace("{}", stem)
                save(path.with_suffix(".png"), LINE).rename(path)

    return make


def paired(images, truth=None, **reading):
    rows = Dataset.of_images(images, truth, **reading).rows
    return [tuple(os.path.relpath(path) for source in row for path in source.paths()) for row in rows]


def expected(*names):
    return [tuple(name.replace("{}", stem) for name in names) for stem in ("21", "22")]


@pytest.mark.parametrize(
    ("image", "truth", "rule"),
    [
        ("{}_training.tif", "{}_manual1.gif", '"_training" from each image\'s name, and "_manual1"'),
        ("{}.jpg", "{}_mask.png", '"_mask" from each truth'),
        ("x_{}_leftImg8bit.png", "x_{}_gtFine_labelIds.png", '"_gtFine_labelIds"'),
        ("img-{}.png", "gt {}.seg.png", '"gt " and ".seg"'),
        ("city{}/{}.png", "{}.png", "the folders"),
    ],
)
def test_a_shared_affix_is_dropped_and_a_note_gives_the_rule(touch, image, truth, rule):
    touch(f"images/{image}", f"gt/{truth}")
    assert paired("images", "gt") == expected(f"images/{image}", f"gt/{truth}")
    assert rule in Dataset.of_images("images", "gt").notes()[0]


@pytest.mark.parametrize(("image", "truth"), [("img{}.png", "gt{}.png"), ("{}.png", "{}a.png")])
def test_an_affix_is_cut_only_at_a_separator(touch, image, truth):
    touch(f"images/{image}", f"gt/{truth}")
    with pytest.raises(eg.InputError, match=r"'gt/\*_mask.png'"):
        paired("images", "gt")
    patterns = f"images/{image}".replace("{}", "*"), f"gt/{truth}".replace("{}", "*")
    assert paired(*patterns) == expected(f"images/{image}", f"gt/{truth}")


def test_a_missing_mask_is_named_even_under_an_affix(touch):
    touch("images/{}.png", "gt/{}_mask.png", "images/23.png")
    with pytest.raises(eg.InputError, match=r'no truth for 23\. .*"_mask".*subset'):
        paired("images", "gt")
    assert paired("images", "gt", subset=True) == expected("images/{}.png", "gt/{}_mask.png")


def test_several_truths_an_image_bring_the_patterns_to_choose_from(touch):
    touch("images/{}_left.png", "gt/{}_gt_color.png", "gt/{}_gt_labelIds.png")
    with pytest.raises(eg.InputError, match=r"'gt/\*_color.png' or 'gt/\*_labelIds.png'"):
        paired("images", "gt")
    assert paired("images", "gt/*_labelIds.png") == expected("images/{}_left.png", "gt/{}_gt_labelIds.png")


def test_images_and_masks_in_one_folder(touch):
    touch("all/{}.png", "all/{}_mask.png")
    for images in ("all", "all/*.png", "all/??.png"):
        assert paired(images, "all/*_mask.png") == expected("all/{}.png", "all/{}_mask.png")
    with pytest.raises(eg.InputError, match=r"'all/\*_mask.png'"):
        paired("all", "all")


def test_a_folder_for_each_sample(touch):
    touch("all/{}/image.png", "all/{}/masks/edges.png")
    assert paired("all/*/image.png", "all/*/masks/edges.png") == expected("all/{}/image.png", "all/{}/masks/edges.png")


def test_nested_folders_pair_by_relative_path_which_detect_mirrors(touch, cli, tmp_path):
    touch("images/{}/deep/a.png", "gt/{}/deep/a.png")
    (tmp_path / "images/21/loop").symlink_to(tmp_path / "images")
    assert paired("images", "gt") == expected("images/{}/deep/a.png", "gt/{}/deep/a.png")
    cli("detect", "images", "--detector", "sobel", "--out", "images/edges")
    assert (tmp_path / "images/edges/22/deep/a.png").exists()
    assert cli("score", "images/edges", "gt", "--json").json["images"] == len(paired("images")) == 2
    touch("images/top.png", "gt/top.png")
    assert len(paired("images", "gt")) == 3


def test_subfolders_are_annotators_where_they_have_an_images_name(touch):
    touch("images/set/{}.png", "gt/set/{}/first.png", "gt/set/{}/second.png")
    assert paired("images", "gt") == expected("images/set/{}.png", "gt/set/{}/first.png", "gt/set/{}/second.png")


def test_what_is_left_out_is_counted_in_a_note(touch):
    touch("images/{}.png", "gt/{}.png", "images/old/{}x.png", "gt/drafts/{}.png", "images/{}b.heic")
    notes = " ".join(Dataset.of_images("images", "gt").notes())
    assert paired("images", "gt") == expected("images/{}.png", "gt/{}.png")
    assert all(part in notes for part in ("2 pictures in 1 subfolder (old)", "(drafts)", "2 files that cannot be read"))


ROWS = expected("my images/{}.png", "gt/t{}.png")
LISTS = {
    "spaces": "".join(f"{image} {truth}\n" for image, truth in ROWS),
    "tabs, a blank line and a comment": "# a.png\n\n" + "".join(f"{image}\t{truth}\n" for image, truth in ROWS),
    "a spreadsheet": "\ufeffid;Mask;Photo\r\n" + "".join(f'1;"{truth}";"{image}"\r\n' for image, truth in ROWS),
    "backslashes": "".join(f"{image}, {truth}\n".replace("/", "\\") for image, truth in ROWS),
    "JSON": json.dumps(ROWS),
    "JSON objects": json.dumps([{"truth": truth, "image": image} for image, truth in ROWS]),
}


@pytest.mark.parametrize("form", LISTS)
def test_a_list_of_pairs(touch, tmp_path, form):
    touch("data/my images/{}.png", "data/gt/t{}.png")
    (tmp_path / "data/pairs.lst").write_text(LISTS[form], newline="")
    assert paired(None, pairs="data/pairs.lst") == expected("data/my images/{}.png", "data/gt/t{}.png")


def test_a_list_may_spell_accents_either_way(touch):
    touch("caf\u00e9.png", "truth.png")
    assert paired(None, pairs=[("cafe\u0301.png", "truth.png")]) == [("caf\u00e9.png", "truth.png")]


def test_a_list_serves_the_commands(touch, cli, tmp_path):
    touch("my images/{}.png", "gt/t{}.png")
    (tmp_path / "pairs.lst").write_text(LISTS["spaces"])
    assert "--pairs pairs.lst" in cli("compare", "--pairs", "pairs.lst", "--detector", "sobel").out
    cli("detect", "--pairs", "pairs.lst", "--detector", "canny", "--out", "edges")
    for words in (["score"], ["bench"], ["score", "edges"], ["bench", "edges"]):
        assert cli(*words, "--pairs", "pairs.lst", "--json").json["images"] == 2
    (tmp_path / "gt/t22.png").unlink()
    assert "pairs.lst, line 2: no such file: gt/t22.png" in cli("score", "--pairs", "pairs.lst", status=2).err


def test_lists_of_paths_pair_by_name_and_otherwise_by_position(touch):
    touch("images/{}.png", "gt/{}.png", "other/x{}y.png", "gt/23.png")
    images = ["images/21.png", "images/22.png"]
    assert paired(images, ["gt/22.png", "gt/21.png"]) == expected("images/{}.png", "gt/{}.png")
    assert paired(images, ["other/x21y.png", "other/x22y.png"]) == expected("images/{}.png", "other/x{}y.png")
    with pytest.raises(eg.InputError, match="no truth for 21"):
        paired(images, ["gt/22.png", "gt/23.png"])


def test_one_cause_in_many_files_is_one_message(touch, tmp_path):
    touch("images/{}.png", "gt/{}.png", stems=list("abcd"))
    for size, name in enumerate("abc"):
        save(tmp_path / f"gt/{name}.png", np.eye(5 + size, dtype=bool))
    (tmp_path / "gt/d.png").write_bytes(b"")
    with pytest.raises(eg.InputError) as refusal:
        examples(Dataset.of_images("images", "gt"))
    sizes, damage = str(refusal.value).splitlines()
    assert "2 more files: images/b.png, images/c.png" in sizes
    assert "corrupt" in damage


@pytest.mark.parametrize("verb", ["score", "bench"])
def test_a_list_of_maps_with_no_truth_is_refused(cli, tmp_path, verb):
    save(tmp_path / "a.png", eg.scene("circle").truth)
    (tmp_path / "maps.lst").write_text("a.png\n")
    assert "no truth was given" in cli(verb, "--pairs", "maps.lst", status=2).err
