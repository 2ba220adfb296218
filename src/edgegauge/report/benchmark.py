"""The files of `bench`: the reference's text tables, a paper's figure and table, and a report."""

import io
from collections.abc import Sequence
from functools import partial
from pathlib import PurePosixPath

import numpy as np

from edgegauge.boundary.curves import PublishedCurve
from edgegauge.boundary.figures import best_points, rates
from edgegauge.boundary.result import BenchResult
from edgegauge.core.arrays import Array
from edgegauge.report.charts import inline
from edgegauge.report.explorer import explorer_data
from edgegauge.report.page import Files, render, typeset
from edgegauge.report.paper_figures import figure_files
from edgegauge.report.precision_recall import NamedCurve, page_figure, paper_figure
from edgegauge.report.tables import table_files

_COSTLIEST_LISTED = 10


def benchmark_files(result: BenchResult, name: str, rival_name: str, published: Sequence[PublishedCurve]) -> Files:
    """Everything that `bench --out` writes."""
    sides = [(name, result), *([(rival_name, result.against.rival)] if result.against else [])]
    curves = [NamedCurve.of(*side) for side in sides]
    apart = (one._replace(name=one.name + " (published)" * (one.name in dict(sides))) for one in published)
    curves += sorted(map(NamedCurve.published, apart), key=lambda curve: -curve.ods)
    figures, notes = figure_files("precision-recall", partial(paper_figure, curves), [curve.name for curve in curves])
    page = render(
        "bench.html",
        scripts=["explorer.js"] * bool(result.overlays),
        result=result,
        sides=sides,
        curves=curves,
        notes=[*result.notes, *notes],
        precision_recall=inline(page_figure(curves)),
        costliest=_costliest([side for _, side in sides]),
        explorer=explorer_data(
            result.overlays,
            [own for own, _ in sides],
            lambda position, image, threshold: f_readout(sides[position][1], image, threshold),
        ),
    )
    rows = [(own, side.ods, side.ois, side.ap, side.r50) for own, side in sides]
    return {
        **reference_files(result),
        **table_files(["Method", "ODS", "OIS", "AP", "R50"], rows),
        **figures,
        "report.html": page,
    }


def f_readout(result: BenchResult, image: str, threshold: float) -> str:
    """One image's figures and the pooled F at the nearest threshold, for the explorer."""
    at = int(abs(result.thresholds - threshold).argmin())
    recall, precision, f = (typeset(float(rate)) for rate in rates(result.counts[result.names.index(image), at]))
    return f"F on this image: {f} (R {recall}, P {precision}). Over all: {typeset(result.curve['f'][at])}."


def reference_files(result: BenchResult) -> Files:
    """The text files of the Berkeley benchmark."""
    summary = [result.threshold, result.recall, result.precision, result.ods, *result.at_own_best, result.ap]
    numbered = np.column_stack([np.arange(1, result.images + 1), best_points(result.thresholds, result.counts)])
    files: Files = {
        "eval_bdry.txt": _columns(np.array([summary])),
        "eval_bdry_thr.txt": _columns(np.column_stack(list(result.curve.values()))),
        "eval_bdry_img.txt": _columns(numbered),
    }
    # Counts are written whole: %10g would round those over a million.
    row = " %10d %10d %10d %10d\n"
    table = "".join(f"{threshold:10g}{row}" for threshold in result.thresholds.tolist())
    for stem, counts in zip(_file_stems(result.names), result.counts):
        files[f"{stem}_ev1.txt"] = table % tuple(counts.ravel().tolist())
    return files


def _file_stems(names: Sequence[str]) -> list[str]:
    """Each image's name; with its folders where two share one, and its number where even those do."""
    stems = [PurePosixPath(name.replace("\\", "/")).name for name in names]
    if _repeat(stems):
        stems = [name.replace("\\", "/").strip("/.").replace("/", "_") for name in names]
    return [f"{number}_{stem}" for number, stem in enumerate(stems, 1)] if _repeat(stems) else stems


def _repeat(stems: Sequence[str]) -> bool:
    return len(set(map(str.casefold, stems))) < len(stems)


def _columns(table: Array) -> str:
    text = io.StringIO()
    np.savetxt(text, table, "%10g")
    return text.getvalue()


def _costliest(sides: Sequence[BenchResult]) -> list[tuple[str, float, list[float]]]:
    """For the images that cost the first side most: the name, the cost, then its R, P and F, and any rival's F."""
    own, *rival = sides
    costs = own.costs()
    points = [np.column_stack(rates(side.counts[:, side.curve["f"].argmax()])) for side in sides]
    listed = []
    for at in np.argsort(-costs, kind="stable")[: _COSTLIEST_LISTED * (own.images > 1)]:
        theirs = [float(points[1][side.names.index(own.names[at]), 2]) for side in rival]
        listed.append((own.names[at], float(costs[at]), [*points[0][at].tolist(), *theirs]))
    return listed
