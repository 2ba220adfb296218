import numpy as np
import pytest
from PIL import Image
from scipy import ndimage

import edgegauge as eg
from edgegauge.ops.thinning import has_solid_block
from edgegauge.scenes.imaging import NOISE_TYPES
from edgegauge.scenes.shapes import SHAPES


def test_the_step_is_the_thesis_profile_blurred():
    made = eg.scene("step", blur=3)
    profile = ndimage.gaussian_filter1d(np.array([100.0] * 32 + [120] + [140] * 31), 3)
    assert abs(made.image - profile).max() <= 0.51
    assert np.array_equal(np.argwhere(made.truth), [(row, 32) for row in range(64)])


@pytest.mark.parametrize("noise", NOISE_TYPES)
def test_noise_has_its_deviation_and_correlation(noise):
    grain = eg.scene("step", size=400, snr=4, noise=noise).image - eg.scene("step", size=400).image.astype(float)
    assert grain.std() == pytest.approx(10, rel=0.03)
    for values, sigma in zip((grain, grain.T), NOISE_TYPES[noise]):
        expected = np.exp(-1 / (4 * sigma**2)) if sigma else 0
        assert np.mean(values[:, 1:] * values[:, :-1]) / grain.var() == pytest.approx(expected, abs=0.03)


@pytest.mark.parametrize("shape", SHAPES)
def test_truth_is_thin_and_lies_on_every_edge(shape):
    made = eg.scene(shape, size=(90, 120), seed=5)
    changing = np.hypot(*np.gradient(made.image.astype(float))) > 8
    assert not has_solid_block(made.truth)
    assert ndimage.distance_transform_edt(~made.truth)[2:-2, 2:-2][changing[2:-2, 2:-2]].max() < 2.5
    assert changing[made.truth].mean() > 0.98


def test_a_circle_is_closed():
    assert ndimage.label(~eg.scene("circle", seed=1).truth)[1] == 2


def test_the_seed_fixes_the_scene():
    first, again, other = (eg.scene("clutter", snr=5, seed=seed).image for seed in (1, 1, 2))
    assert np.array_equal(first, again)
    assert not np.array_equal(first, other)


def test_the_scenes_of_version_0_1_are_unchanged():
    made = eg.scene("clutter", size=96, blur=1.2, snr=5, noise=3, seed=7)
    assert (made.image[::19, 40].tolist(), made.truth.sum()) == ([46, 195, 207, 29, 56, 31], 287)


@pytest.mark.parametrize("addition", ["texture", "shading"])
def test_texture_and_shading_have_their_deviation_and_are_no_edges(addition):
    plain, added = eg.scene("circle", size=300), eg.scene("circle", size=300, **{addition: 0.25})
    change = added.image - plain.image.astype(float)
    assert change.std() == pytest.approx(10, rel=0.15)
    assert (np.diff(change).std() < 1) == (addition == "shading")
    assert np.array_equal(plain.truth, added.truth)


def test_a_line_is_dark_and_its_truth_is_its_middle():
    plain, lined = eg.scene("circle", size=200), eg.scene("circle", size=200, lines=4)
    depth, drawn = plain.image - lined.image.astype(float), lined.truth & ~plain.truth
    assert drawn.sum() > 100
    assert depth[drawn].mean() > 38
    assert ndimage.distance_transform_edt(~lined.truth)[3:-3, 3:-3][depth[3:-3, 3:-3] > 0].max() < 3


def test_shot_noise_grows_with_the_light():
    image = eg.scene("step", size=400, height=160, snr=20, shot_noise=1).image.astype(float)
    assert (image[:, :190].var(), image[:, 210:].var()) == pytest.approx((64 * 40 / 120, 64 * 200 / 120), rel=0.03)


@pytest.mark.parametrize("size", [1, (2, 70), (90, 50)])
def test_varied_scenes_are_seeded_and_of_any_size(size):
    for seed in range(12):
        made, again = (eg.scene("varied", size=size, seed=seed) for _ in range(2))
        assert made.image.shape[:2] == made.truth.shape == tuple(np.broadcast_to(size, 2))
        assert np.array_equal(made.image, again.image)


def test_a_varied_scenes_truth_lies_on_its_steps_and_lines():
    on, beside = 0, 0
    for seed in range(20):
        made = eg.scene("varied", size=96, seed=seed)
        grey = ndimage.gaussian_filter(np.atleast_3d(made.image).mean(axis=2), 1)
        change = ndimage.morphological_gradient(grey, 3) / (grey.std() + 1)
        on, beside = on + change[made.truth].sum(), beside + change[np.roll(made.truth, (3, 3), (0, 1))].sum()
    assert on > 1.15 * beside


def test_synth_lists_the_arguments_of_each_scene_and_holds_one_run(cli, tmp_path):
    cli("synth", "--out", "drawn", "--size", 48, "--count", 2)
    words = ["--shape", "circle", "varied", "--texture", 0.1, "--shading", 0.2, "--lines", 1, "--shot-noise", 0.5]
    scenes = cli("synth", "--out", "drawn", "--size", 48, *words, "--json").json["scenes"]
    assert sorted(path.stem for path in (tmp_path / "drawn/images").iterdir()) == sorted(scenes)
    assert scenes["circle-blur1-snr8-noise1-seed0"]["shot_noise"] == 0.5
    for name, arguments in scenes.items():
        assert np.array_equal(Image.open(tmp_path / f"drawn/images/{name}.png"), eg.scene(**arguments).image)
    assert "only --size" in cli("synth", "--out", "drawn", "--shape", "varied", "--snr", 3, status=2).err


def test_synth_replaces_no_file_of_the_users(cli, tmp_path):
    (tmp_path / "scenes.json").write_text("mine")
    assert "--overwrite" in cli("synth", "--out", ".", status=2).err
    assert (tmp_path / "scenes.json").read_text() == "mine"
