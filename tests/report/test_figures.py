"""`Result.figure`, and the paper's figures."""

import io
import warnings
from importlib import import_module
from itertools import combinations
from pathlib import Path

import matplotlib.style
import numpy as np
import pytest
from matplotlib.figure import Figure

import edgegauge as eg
from edgegauge.core.results import Result
from edgegauge.report import lettering
from edgegauge.report.figures import CHARTS
from edgegauge.report.lettering import labels
from edgegauge.report.precision_recall import NamedCurve, paper_figure
from tests.helpers import THESIS, save
from tests.report.examples import HOSTILE, IMAGES, LONG, TRUTHS, maps, result_of

IMAGE, TRUTH = IMAGES["plain"], TRUTHS["plain"]
MAKERS = {
    "Curve": lambda _: eg.sweep(maps("canny")["plain"], TRUTH),
    "Quality": lambda _: eg.score(TRUTH, TRUTH),
    "Measures": lambda _: eg.score(TRUTH, TRUTH, measures=True).measures,
    "Coherence": lambda _: eg.coherence(TRUTH, IMAGE),
    "Ranking": lambda _: result_of("compare"),
    "Standing": lambda _: result_of("compare").best,
    "Consensus": lambda _: result_of("consensus"),
    "Agreement": lambda _: result_of("consensus").detectors[0],
    "BenchResult": lambda _: result_of("bench"),
    "Rivalry": lambda _: result_of("bench").against,
    "ClassBenchResult": lambda _: result_of("classes"),
    "ClassRivalry": lambda _: result_of("classes").against,
    "RegionResult": lambda _: result_of("regions"),
    "RegionRivalry": lambda _: result_of("regions").against,
    "CueStudy": lambda _: result_of("cues"),
    "Database": lambda _: result_of("study"),
    "Tuning": lambda _: eg.tune(IMAGES, TRUTHS, "roberts"),
    "Forecast": lambda _: eg.predict(blur=1, snr=8),
    "Fit": lambda _: eg.fit(THESIS / "graded-edges.csv", "absolute"),
    "Model": lambda _: eg.load_model(Path(__file__).parents[1] / "release/version-1/histogram.npz"),
    "Contour": lambda _: eg.contours(IMAGE, "canny", threshold=0.1)[0],
    "Detection": lambda out: eg.detect_folder(save(out / "in/a.png", IMAGE), out / "edges", "sobel"),
    "Synthesis": lambda out: eg.synth(out, size=32),
}


def png(figure):
    buffer = io.BytesIO()
    figure.savefig(buffer, format="png", dpi=40)
    return buffer.getvalue()


def descendants(kind):
    return [one for child in kind.__subclasses__() for one in (child, *descendants(child))]


def test_every_kind_of_result_has_a_chart():
    for name in eg.__all__:
        getattr(eg, name)
    import_module("edgegauge.report.writing")
    ours = [kind for kind in descendants(Result) if kind.__module__.startswith("edgegauge")]
    assert [kind for kind in ours if not any(base.__name__ in CHARTS for base in kind.__mro__)] == []
    assert CHARTS.keys() == MAKERS.keys()


@pytest.mark.parametrize("kind", MAKERS)
def test_a_chart_draws_even_under_usetex(kind, tmp_path):
    result = MAKERS[kind](tmp_path)
    assert type(result).__name__ == kind
    with matplotlib.rc_context({"text.usetex": True, "text.latex.preamble": r"\broken"}), warnings.catch_warnings():
        warnings.simplefilter("error")
        figure = result.figure()
        figure.draw_without_rendering()
    assert isinstance(figure, Figure)
    assert all(axes.has_data() for axes in figure.axes)


def test_the_user_s_style_changes_no_pixel_and_is_left_as_it_was():
    result = result_of("bench")
    plain = png(result.figure())
    with matplotlib.style.context(
        ["dark_background", {"font.size": 30, "xtick.direction": "in", "savefig.facecolor": "k"}]
    ):
        before = dict.copy(matplotlib.rcParams)
        assert png(result.figure()) == plain
        assert dict.copy(matplotlib.rcParams) == before


def test_the_dot_is_the_reported_point_even_between_thresholds():
    edges, truth = np.zeros((2, 30, 30))
    edges[5, :10], edges[5, 10:], edges[20] = 0.9, 0.4, 0.4
    edges[10] = 0.4
    truth[5] = 1
    result = eg.bench(edges, truth, thresholds=3)
    assert result.ods > result.curve["f"].max()
    (dot,) = (line for line in result.figure().axes[0].lines if line.get_marker() == "o")
    assert dot.get_xydata().tolist() == [[result.recall, result.precision]]


@pytest.mark.parametrize(
    "names",
    [["Ours", "HED"], [LONG, LONG + "0"], ["Мой метод", HOSTILE, "_边缘检测" * 20], [f"method {n}" for n in range(50)]],
)
def test_any_names_leave_the_axes_their_size_and_the_legend_whole(names):
    recall = np.linspace(0.01, 0.99, 30)
    curves = [
        NamedCurve(name, recall, 1 - recall ** (6 / n), (0.5, 1 - 0.5 ** (6 / n)), 1 / n)
        for n, name in enumerate(names, 1)
    ]
    with warnings.catch_warnings():
        warnings.simplefilter("error")  # a missing letter warns
        figure = paper_figure(curves, labels(names))
        figure.draw_without_rendering()
    (axes,) = figure.axes
    legend = axes.get_legend()
    box, texts = legend.get_window_extent(), [text.get_text() for text in legend.get_texts()]
    assert axes.get_window_extent().size / figure.dpi == pytest.approx([4.3, 4.3])
    assert figure.bbox.contains(*box.min)
    assert figure.bbox.contains(*box.max)
    assert not any(box.contains(*axes.transData.transform(curve.best)) for curve in curves)
    assert len({text.partition("] ")[2] for text in texts}) == len(names)
    looks = [(line.get_color(), line._unscaled_dash_pattern) for line in legend.get_lines()]
    assert all(one != other for one, other in combinations(looks, 2))


def test_a_name_that_no_font_draws_is_numbered_and_kept_in_the_svg(tmp_path, monkeypatch):
    monkeypatch.setattr(lettering, "_font_with", lambda letter: "DejaVu Sans" if letter.isascii() else None)
    assert labels(["HED", "边缘"]).texts == ["HED", "no. 2"]
    report = eg.write_report(eg.bench(TRUTH, TRUTH), tmp_path, name="边缘")
    assert "边缘 is no. 1" in report.read_text(encoding="utf-8")
    assert "边缘" in (tmp_path / "precision-recall.svg").read_text(encoding="utf-8")
