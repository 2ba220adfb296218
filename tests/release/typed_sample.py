"""A user's program. mypy must accept it, and every `type: ignore` here marks a mistake that it must catch."""

from pathlib import Path
from typing import assert_type

from matplotlib.figure import Figure

import edgegauge as eg


def engineer(images: Path, truth: Path) -> None:
    ranking = eg.compare(images, truth, ["canny", "visible"], truth_kind="regions")
    assert_type(ranking.best, eg.Standing)
    assert_type(ranking.best.eqs, float)
    assert_type(ranking.best.ods, float)
    assert_type(ranking.people, float | None)
    assert_type(ranking.figure(), Figure)
    assert_type(eg.compare(), eg.Ranking)
    assert_type(eg.compare(images), eg.Consensus)
    assert_type(eg.tune(images, truth, "canny").threshold, float)
    assert_type(eg.learn(images, truth).threshold, float)
    assert_type(eg.score(images, truth).continuity, float)
    assert_type(eg.contours(images, "canny", threshold=0.1)[0].closed, bool)
    eg.compare(images, truth, rank_by="nope")  # type: ignore[call-overload]
    eg.score(images, truth, truth_kind="nope")  # type: ignore[arg-type]
    eg.score(images, truth, tolerence_px=1)  # type: ignore[call-arg]


def researcher(maps: str, truth: str) -> None:
    result = eg.bench(maps, truth, nms=True)
    assert_type(result.ods, float)
    assert_type(result.versus(result).ods.p_value, float)
    assert_type(eg.bench(maps, truth, protocol="sbd").mf, float)
    assert_type(eg.bench(maps, truth, regions=True).covering.ods, float)
    assert_type(eg.Benchmark().result().ods, float)
    eg.bench(maps, truth, protocol="nope")  # type: ignore[call-overload]
