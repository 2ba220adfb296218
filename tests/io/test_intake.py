"""Every form that an input may take, for `score` and for `bench` alike."""

import sys
from types import SimpleNamespace

import cv2
import h5py
import numpy as np
import pytest
from PIL import Image
from scipy.io import savemat

import edgegauge as eg
from edgegauge.ops.thinning import thin
from tests.helpers import claim_huge_size, load, save

SCENE = eg.scene("clutter", size=(60, 80), blur=1, snr=4, seed=2)
TRUTH = SCENE.truth
EDGES = np.minimum(eg.detect(SCENE.image, "canny") * 1500, 255).astype(np.uint8)
VERBS = {"score": (eg.score, "eqs"), "bench": (eg.bench, "ods")}


@pytest.fixture(params=VERBS)
def verb(request):
    return request.param


@pytest.fixture
def figure(verb):
    function, name = VERBS[verb]
    return lambda *arguments, **options: getattr(function(*arguments, **options), name)


@pytest.fixture
def clean(figure):
    value = figure(EDGES, TRUTH)
    assert 0.2 < value < 0.99
    return pytest.approx(value, abs=1e-6)


@pytest.fixture
def folders(tmp_path):
    save(tmp_path / "edges/a.png", EDGES)
    save(tmp_path / "truth/a.png", TRUTH)
    return tmp_path / "edges", tmp_path / "truth"


def save_v73(path, matrix):
    with h5py.File(path, "w", userblock_size=512) as file:
        file.create_dataset("edges", data=matrix.T).attrs["MATLAB_class"] = np.bytes_("double")
    with path.open("r+b") as file:
        file.write(b"MATLAB 7.3 MAT-file".ljust(124) + b"\x00\x02IM")


def save_bsds(path, truths):
    cells = np.empty((1, len(truths)), object)
    cells[0] = [
        {"Segmentation": np.ones(truth.shape, np.uint16), "Boundaries": truth.astype(np.uint8)} for truth in truths
    ]
    savemat(path, {"groundTruth": cells})
    return path


EDGE_FILES = {
    **{f"a.{suffix}": lambda path: save(path, EDGES) for suffix in ("png", "tif", "bmp", "pgm", "PNG")},
    "16-bit.png": lambda path: save(path, EDGES.astype(np.uint16) * 257),
    "16-bit-rgb.png": lambda path: save(path, np.dstack([EDGES.astype(np.uint16) * 257] * 3)),
    "float.tif": lambda path: save(path, EDGES / 255),
    "rgb.png": lambda path: save(path, np.dstack([EDGES] * 3)),
    "opaque.png": lambda path: save(path, np.dstack([*[EDGES] * 3, np.full_like(EDGES, 255)])),
    "grey-alpha.png": lambda path: Image.fromarray(EDGES).convert("LA").save(path),
    "palette.png": lambda path: Image.fromarray(EDGES).convert("P").save(path),
    "a.npy": lambda path: np.save(path, np.asfortranarray(EDGES / 255)[None]),
    "big-endian.npy": lambda path: np.save(path, (EDGES / 255).astype(">f4")),
    "v5.mat": lambda path: savemat(path, {"E": EDGES / 255, "scale": 1.0}),
    "v73.mat": lambda path: save_v73(path, EDGES / 255),
    "ucm.mat": lambda path: savemat(path, {"ucm2": np.pad(np.kron(EDGES / 255, [[0, 0], [0, 1]]), (1, 0))}),
    "é [1] x.png": lambda path: save(path, EDGES),
}


@pytest.mark.parametrize("name", EDGE_FILES)
def test_edge_files(figure, clean, tmp_path, name):
    EDGE_FILES[name](tmp_path / name)
    assert figure(tmp_path / name, TRUTH) == clean


@pytest.mark.parametrize(
    "edges", [EDGES[..., None], EDGES[None], EDGES[None, None], np.asfortranarray(EDGES), (EDGES / 255).tolist()]
)
def test_edge_arrays(figure, clean, edges):
    assert figure(edges, TRUTH) == clean


def test_tensors(figure, clean, monkeypatch):
    class Tensor:
        """As much of a bfloat16 tensor that needs a gradient as the intake may rely on."""

        def __init__(self, values, *states):
            self.values, self.states, self.shape = values, set(states), values.shape

        def __array__(self, *arguments, **options):
            return self.numpy()

        def numpy(self):
            assert not self.states
            return self.values

        def detach(self):
            return Tensor(self.values, *self.states - {"gradient"})

        def cpu(self):
            return Tensor(self.values, *self.states - {"device"})

        def float(self):
            return Tensor(self.values, *self.states - {"bfloat16"})

        def is_floating_point(self):
            return True

        def element_size(self):
            return 2

    monkeypatch.setitem(sys.modules, "torch", SimpleNamespace(Tensor=Tensor))
    assert figure(Tensor(EDGES[None, None] / np.float32(255), "gradient", "device", "bfloat16"), TRUTH) == clean


@pytest.mark.parametrize(
    "truth",
    [
        TRUTH * 1,
        TRUTH * np.uint8(255),
        TRUTH * 1.0,
        np.where(TRUTH, 253 + EDGES % 3, EDGES % 4),
        ~TRUTH,
        [TRUTH, TRUTH],
    ],
)
def test_truth_arrays(figure, clean, truth):
    assert figure(EDGES, truth) == clean


def test_truth_files(figure, clean, tmp_path):
    assert figure(EDGES, save(tmp_path / "one-bit.png", TRUTH, cv2.IMWRITE_PNG_BILEVEL, 1)) == clean
    assert figure(EDGES, save_bsds(tmp_path / "one.mat", [TRUTH])) == clean


def test_black_on_white_truth_gets_a_note(cli, verb, folders):
    save(folders[1] / "a.png", ~TRUTH)
    assert "black on white" in cli(verb, *folders).err


def test_several_annotators(figure, folders, tmp_path):
    truths = [TRUTH, np.roll(TRUTH, 3, axis=0)]
    expected = figure(EDGES, truths)
    assert expected != figure(EDGES, TRUTH)
    for number, truth in enumerate(truths):
        save(tmp_path / f"people/a/{number}.png", truth)
    assert figure(folders[0], tmp_path / "people") == figure(folders[0] / "a.png", tmp_path / "people/a") == expected
    assert figure(EDGES, save_bsds(tmp_path / "a.mat", truths)) == figure(EDGES, np.array(truths)) == expected


def test_integer_maps_of_0_and_1_are_binary_only_if_all_are(figure, folders):
    ones = (EDGES > 90).astype(np.uint8)
    save(folders[0] / "a.png", ones)
    assert figure(ones, TRUTH) == figure(*folders) == figure(ones > 0, TRUTH)
    assert eg.score(*folders).threshold == 1
    save(folders[0] / "b.png", EDGES)
    save(folders[1] / "b.png", TRUTH)
    assert eg.score(*folders).per_image[0].best_threshold == pytest.approx(1 / 255)


def test_regions(figure):
    mask, boundary = np.zeros((2, 60, 80), np.uint8)
    mask[10:40, 20:50] = 1
    boundary[9:40, 19:50] = 1
    boundary[10:39, 20:49] = 0
    boundary = thin(boundary > 0)
    with pytest.raises(eg.InputError, match='truth_kind="regions"'):
        figure(boundary, mask)
    for regions in (mask, mask * 7 + 3, np.dstack([mask, 0 * mask, 1 - mask])):
        assert figure(boundary, regions, truth_kind="regions") == figure(boundary, boundary)


def test_soft_truth(figure, clean):
    soft = np.where(TRUTH, 0.6, 0.0) + EDGES / 1000
    with pytest.raises(eg.InputError, match="truth_threshold"):
        figure(EDGES, soft)
    assert figure(EDGES, soft, truth_threshold=0.5) == clean


def test_clutter_in_a_folder_is_ignored_and_the_lossless_file_wins(cli, verb, clean, folders):
    for name in ("Thumbs.db", ".DS_Store", "._a.png", "notes.txt"):
        (folders[0] / name).write_text("junk")
    save(folders[0] / "a.jpg", EDGES)
    done = cli(verb, *folders, "--json")
    assert done.json[VERBS[verb][1]] == clean
    assert "lossless" in done.err


def test_a_jpeg_map_gets_a_note(cli, verb, folders, tmp_path):
    path = save(tmp_path / "a.jpg", EDGES, cv2.IMWRITE_JPEG_QUALITY, 100)
    assert "lossy" in cli(verb, path, folders[1]).err


def test_exif_rotation_is_applied_to_every_jpeg(figure, tmp_path):
    exif = Image.Exif()
    exif[274] = 6
    for name, pixels in (("edges", EDGES), ("truth", TRUTH * np.uint8(255))):
        Image.fromarray(np.rot90(pixels)).save(tmp_path / f"{name}.jpg", exif=exif, quality=100)
    assert figure(tmp_path / "edges.jpg", tmp_path / "truth.jpg") == pytest.approx(figure(EDGES, TRUTH), abs=0.03)
    assert eg.detect(tmp_path / "edges.jpg", "sobel").shape == EDGES.shape


def test_dark_on_white_maps(cli, verb, clean, folders):
    save(folders[0] / "a.png", 255 - EDGES)
    assert "--invert" in cli(verb, *folders, status=2).err
    assert cli(verb, *folders, "--invert", "--json").json[VERBS[verb][1]] == clean
    cli(verb, *folders, "--no-invert", *["--no-nms"] * (verb == "bench"))


def test_polarity_is_judged_by_the_folder(figure, folders):
    for name, edges in (("b", EDGES), ("bright", 255 - EDGES // 2), ("flood", np.full_like(EDGES, 255))):
        save(folders[0] / f"{name}.png", edges)
        save(folders[1] / f"{name}.png", TRUTH)
    assert figure(*folders, **({"nms": False} if figure(EDGES, TRUTH) == eg.bench(EDGES, TRUTH).ods else {})) > 0


def truncate(path):
    path.write_bytes(save(path, EDGES).read_bytes()[:-400])


REFUSED = [
    ("a.png", lambda path: save(path, EDGES.T), "60 x 80 but .* 80 x 60. One is the other transposed"),
    ("a.png", lambda path: save(path, EDGES[1:]), "80 x 59 but .* 80 x 60. Nothing is ever resized"),
    ("a.png", lambda path: save(path, np.dstack([EDGES, EDGES, 0 * EDGES])), "true colour"),
    ("a.png", lambda path: save(path, np.dstack([EDGES] * 4)), "transparent"),
    ("a.mat", lambda path: savemat(path, {"first": EDGES, "second": EDGES}), "first .* second"),
    ("a.npy", lambda path: np.save(path, np.where(TRUTH, np.nan, 0)), "NaN"),
    ("a.npy", lambda path: np.save(path, np.where(TRUTH, np.inf, 0)), "infinity"),
    ("a.npy", lambda path: np.save(path, np.array([{}])), "not a readable"),
    *[(f"a.{suffix}", truncate, "truncated") for suffix in ("png", "jpg", "tif", "bmp", "pgm")],
    *[(f"a.{suffix}", lambda path: path.write_bytes(b""), "corrupt") for suffix in ("png", "npy", "mat")],
    ("a.png", claim_huge_size, "256 megapixels"),
]


@pytest.mark.parametrize(("name", "write", "message"), REFUSED)
def test_refusals_name_the_file_and_the_cause(figure, cli, verb, folders, name, write, message):
    (folders[0] / "a.png").unlink()
    write(folders[0] / name)
    with pytest.raises(eg.InputError, match=f"{name}.*{message}"):
        figure(*folders)
    assert not cli(verb, *folders, "--json", status=2).out


def test_all_problems_are_listed_at_once(cli, verb, folders):
    save(folders[0] / "b.png", EDGES.T)
    save(folders[1] / "b.png", TRUTH)
    truncate(folders[1] / "a.png")
    problems = cli(verb, *folders, status=2).err
    assert "truncated" in problems
    assert "transposed" in problems


def test_unpaired_files(cli, verb, folders, tmp_path):
    save(folders[0] / "spare.png", EDGES)
    save(folders[1] / "lonely.png", TRUTH)
    problems = cli(verb, *folders, status=2).err
    assert all(word in problems for word in ("no truth for spare", "no edge map for lonely", "--subset"))
    result = cli(verb, *folders, "--subset", "--json").json
    assert (result["images"], result["skipped"]) == (1, ["lonely", "spare"])
    (tmp_path / "empty").mkdir()
    assert "holds no edge map" in cli(verb, "empty", folders[1], status=2).err
    assert "no such file" in cli(verb, "absent", folders[1], status=2).err


@pytest.mark.parametrize(("edges", "remedy"), [(EDGES * 1.0, "255"), (EDGES.astype(np.int32), "255")])
def test_bench_alone_needs_the_unit_range(edges, remedy):
    with pytest.raises(eg.InputError, match=remedy):
        eg.bench(edges, TRUTH)
    assert eg.score(edges, TRUTH).eqs > 0.2


@pytest.mark.parametrize("verb", [eg.score, eg.bench])
def test_logits_are_refused_with_their_remedy(verb):
    with pytest.raises(eg.InputError, match="sigmoid"):
        verb(EDGES / 20 - 6, TRUTH)


def test_bench_refuses_thick_or_weak_maps_unless_told():
    thick = eg.detect(SCENE.image, "sobel:sigma=1") * 2
    with pytest.raises(eg.InputError, match=r"nms=True.*nms=False"):
        eg.bench(thick, TRUTH)
    assert eg.bench(thick, TRUTH, nms=True).nms == "hed"
    assert eg.bench(thick, TRUTH, nms=False).nms is None
    with pytest.raises(eg.InputError, match="quantiles"):
        eg.bench(EDGES.astype(np.uint16), TRUTH)
    assert eg.bench(EDGES.astype(np.uint16), TRUTH, thresholds=99).ods == 0
    assert eg.bench(EDGES.astype(np.uint16), TRUTH, thresholds="quantiles").ods == pytest.approx(
        eg.bench(EDGES, TRUTH).ods, abs=0.005
    )


@pytest.mark.parametrize("shape", [(1, 1), (1, 9), (9, 1), (2, 2), (30, 40)])
@pytest.mark.parametrize("value", [0, 128, 255])
@pytest.mark.parametrize("marked", [False, True])
def test_degenerate_maps_are_defined(cli, verb, folders, shape, value, marked):
    truth = np.zeros(shape, bool)
    truth[0, 0] = marked
    save(folders[0] / "a.png", np.full(shape, value, np.uint8))
    save(folders[1] / "a.png", truth)
    assert -0.31 < cli(verb, *folders, "--json").json[VERBS[verb][1]] <= 1


def test_an_empty_truth_in_a_folder_counts_its_detections_as_false(figure, folders):
    alone = figure(*folders)
    save(folders[0] / "good-part.png", EDGES)
    save(folders[1] / "good-part.png", np.zeros_like(TRUTH))
    assert 0 < figure(*folders) < alone


def test_a_binary_map_is_one_point_on_the_curve():
    curve = eg.bench(EDGES > 90, TRUTH).curve
    assert len(set(zip(curve["recall"], curve["precision"]))) == 1


def test_outputs_never_replace_inputs(cli, folders):
    for out in (
        ["bench", *folders, "--out", folders[0]],
        ["score", *folders, "--table", folders[0] / "a.png"],
        ["detect", folders[0], "--out", folders[0]],
    ):
        assert "another --out" in cli(*out, status=2).err
    assert [path.name for path in folders[0].iterdir()] == ["a.png"]
    assert np.array_equal(load(folders[0] / "a.png"), EDGES)


def test_an_image_of_unknown_layout_is_refused():
    with pytest.raises(eg.InputError, match="channels"):
        eg.detect(np.zeros((3, 9, 9)), "sobel")


def test_colour_files_are_read_as_rgb(tmp_path):
    colour = np.dstack([EDGES, SCENE.image, 255 - EDGES])
    Image.fromarray(colour).save(tmp_path / "a.png")
    assert np.array_equal(eg.detect(tmp_path / "a.png", "sobel"), eg.detect(colour, "sobel"))
