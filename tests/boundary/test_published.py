"""Figures from MATLAB's benchmark and its Python port, stored beside the maps that gave them."""

import numpy as np
import pytest

import edgegauge as eg


def test_hed(data):
    result = eg.bench(data / "hed/maps", data / "bsds500/groundTruth/test")
    stored = np.array([np.loadtxt(data / f"hed/counts/{name}_ev1.txt")[:, 1:] for name in result.names])
    expected = np.loadtxt(data / "hed/counts/eval_bdry.txt")[[3, 6, 7]]
    assert [result.ods, result.ois, result.ap] == pytest.approx(expected, abs=3e-4)
    assert stored.shape == (200, 99, 4)
    assert np.array_equal(result.counts[..., [1, 3]], stored[..., [1, 3]])
    assert (result.counts[..., 0] >= stored[..., 0]).all()


@pytest.mark.parametrize("form", ["png", "ucm2", "segs"])
def test_the_three_formats(data, cli, tmp_path, form):
    cli("bench", data / "bench-sample" / form, data / "bench-sample/groundTruth", "--thresholds", 5, "--out", "out")
    for name, slack in (("eval_bdry.txt", 5e-4), ("eval_bdry_thr.txt", 1e-3), ("eval_bdry_img.txt", 3e-3)):
        expected = np.loadtxt(data / f"bench-sample/expected-{form}" / name)
        assert np.loadtxt(tmp_path / "out" / name) == pytest.approx(expected, abs=slack)


def test_raw_network_output(data):
    maps, truth = data / "pidinet-sample", data / "bsds500/groundTruth/test"
    with pytest.raises(eg.InputError, match="nms=True"):
        eg.bench(maps, truth, subset=True)
    result = eg.bench(maps, truth, subset=True, nms=True)
    assert [result.ods, result.ois, result.ap] == pytest.approx([0.8077, 0.8179, 0.8444], abs=5e-4)


def test_human_agreement(data):
    result = eg.human_agreement(data / "bsds500/groundTruth/test")
    assert [result.recall, result.precision, result.ods] == pytest.approx([0.724, 0.901, 0.803], abs=5e-4)


def test_compare_runs_on_uded(data):
    ranking = eg.compare(data / "uded-sample/images", data / "uded-sample/truth", ["canny", "roberts"])
    assert ranking.images == 6
    assert min(standing.ods for standing in ranking.detectors) > 0.6


def test_sbd(data):
    result = eg.bench(data / "sbd-sample/maps", data / "sbd-sample/truth/cls", protocol="sbd")
    (person,) = result.classes
    stored = np.array([np.loadtxt(data / f"sbd-sample/expected/{name}_ev1.txt")[:, 1:] for name in result.names])
    assert (person.name, person.number, result.mf) == ("person", 15, person.ods)
    assert [person.ods, person.ois, person.ap] == pytest.approx([0.642639, 0.668263, 0.680153], abs=5e-4)
    assert np.array_equal(person.counts[..., [1, 3]], stored[..., [1, 3]])
    assert abs(person.counts - stored).max() <= 1
