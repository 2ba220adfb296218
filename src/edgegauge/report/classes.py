"""The files of `bench` for class-wise boundaries."""

import math
from collections.abc import Iterator, Sequence
from functools import partial

from matplotlib.figure import Figure

from edgegauge.boundary.class_result import ClassBenchResult
from edgegauge.report.benchmark import reference_files
from edgegauge.report.charts import chart, inline, line_style
from edgegauge.report.lettering import Labels, labels
from edgegauge.report.page import Files, render
from edgegauge.report.paper_figures import figure_files
from edgegauge.report.precision_recall import NamedCurve, draw_curve, draw_equal_f
from edgegauge.report.tables import Cell, table_files

#: Only this many classes are charted, so that the figure can be read and the page stays small.
_MOST_CHARTED = 60
# In inches: the side of one panel of the grid, and the gaps across and down.
_SIDE, _ACROSS, _DOWN = 1.6, 0.25, 0.5


def class_files(result: ClassBenchResult, name: str, rival_name: str) -> Files:
    """Each class's reference files, the paper's table and figure, and the report."""
    sides = [(name, result), *([(rival_name, result.against.rival)] if result.against else [])]
    results, names = [side for _, side in sides], [own for own, _ in sides]
    files, notes = figure_files("precision-recall", partial(classes_figure, results), names)
    for one in result.classes:
        files |= {f"class_{one.number:03d}/{file}": text for file, text in reference_files(one).items()}
    classes = [one.name for one in result.classes]
    by_name = [{one.name: one for one in side.classes} for side in results]
    rows: list[list[Cell]] = [
        [own, *(found[one].ods for one in classes), side.mf] for (own, side), found in zip(sides, by_name)
    ]
    files |= table_files(["Method", *classes, "MF"], rows)
    listed: list[list[Cell]] = [
        [one.name, one.ods, *one.intervals["ods"], one.ois, one.ap, one.r50] for one in result.classes
    ]
    listed.append(["Mean", result.mf, *result.intervals["mf"], result.ois, result.ap, None])
    files |= table_files(["Class", "ODS", "Low", "High", "OIS", "AP", "R50"], listed, "table-by-class")
    page = render(
        "classes.html",
        result=result,
        names=names,
        rivals=by_name[1] if result.against else {},
        notes=[*result.notes, *notes],
        charts=dict(zip(classes, map(inline, _page_figures(results)))),
    )
    return {**files, "report.html": page}


def classes_figure(results: Sequence[ClassBenchResult], names: Labels) -> Figure:
    """A grid with one precision-recall panel for each class."""
    panels = _curves(results)
    columns = min(len(panels), 5 if len(panels) <= 30 else 8)
    rows, titles = math.ceil(len(panels) / columns), labels([curves[0].name for curves in panels], columns=22)
    key_lines = sum(text.count("\n") + 1 for text in names.texts[: len(results)])
    width, height = max(0.55 + columns * (_SIDE + _ACROSS), 4.2), 0.55 + 0.17 * key_lines + rows * (_SIDE + _DOWN)
    with chart(width, height, by_hand=True) as figure:
        for position, curves in enumerate(panels):
            row, column = divmod(position, columns)
            left, bottom = 0.6 + column * (_SIDE + _ACROSS), 0.5 + (rows - 1 - row) * (_SIDE + _DOWN)
            axes = figure.add_axes((left / width, bottom / height, _SIDE / width, _SIDE / height))
            draw_equal_f(axes, labelled=False)
            lines = [draw_curve(axes, curve, line_style(at) | {"linewidth": 1.4}) for at, curve in enumerate(curves)]
            for at, (curve, line) in enumerate(zip(curves, lines)):
                axes.text(
                    0.04,
                    0.1 * (len(curves) - at) - 0.06,
                    f"F={curve.ods:.3f}",
                    size=7.5,
                    color=line.get_color(),
                    zorder=60,
                )
            axes.set_title(titles.texts[position], y=1, size=9, family=titles.fonts)
            lowest = position + columns >= len(panels)
            axes.set(xticks=(0, 0.5, 1) * lowest, xlabel="Recall" * lowest)
            axes.xaxis.set_major_formatter("{x:g}")
            axes.yaxis.set_major_formatter("{x:g}")
            axes.set(yticks=(0, 0.5, 1) * (column == 0), ylabel="Precision" * (column == 0))
        texts = [f"[MF={result.mf:.3f}] {text}" for result, text in zip(results, names.texts)]
        figure.legend(lines, texts, loc="upper left", prop={"family": names.fonts, "size": 8.5})
        return figure


def _curves(results: Sequence[ClassBenchResult]) -> list[list[NamedCurve]]:
    """For each class, each side's curve."""
    by_name = [{one.name: one for one in result.classes} for result in results]
    return [[NamedCurve.of(name, side[name]) for side in by_name] for name in list(by_name[0])[:_MOST_CHARTED]]


def _page_figures(results: Sequence[ClassBenchResult]) -> Iterator[Figure]:
    """Making a figure costs more than saving it, so one is filled anew for each class."""
    with chart(2.4, 2.35, by_hand=True) as figure:
        axes = figure.add_axes((0.225, 0.2, 0.72, 0.76))
        draw_equal_f(axes, labelled=False)
        axes.set(xticks=(0, 0.5, 1), yticks=(0, 0.5, 1))
        frame = len(axes.lines)
        for curves in _curves(results):
            for line in list(axes.lines)[frame:]:
                line.remove()
            for position, curve in enumerate(curves):
                draw_curve(axes, curve, line_style(position))
            yield figure
