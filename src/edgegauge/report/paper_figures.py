"""A figure that holds users' names, as the files that a paper takes."""

from collections.abc import Callable, Sequence

from matplotlib.figure import Figure

from edgegauge.core.notes import announce
from edgegauge.report.charts import any_letters, saved
from edgegauge.report.lettering import Labels, fitted, labels
from edgegauge.report.page import Files


def figure_files(stem: str, draw: Callable[[Labels], Figure], names: Sequence[str]) -> tuple[Files, tuple[str, ...]]:
    """PNG, PDF and SVG, and a note on any name that only the SVG can show."""
    drawable = labels(names)
    figure = draw(drawable)
    files: Files = {f"{stem}.{kind}": saved(figure, kind) for kind in ("png", "pdf")}
    renamed = [f"{name} is {text}" for name, text in zip(names, drawable.texts) if text != fitted(name)]
    with any_letters():
        as_named = draw(drawable._replace(texts=list(map(fitted, names)))) if renamed else figure
        files[f"{stem}.svg"] = saved(as_named, "svg")
    note = (
        f"No installed font has every letter of the names, so in {stem}.png and .pdf {', and '.join(renamed)}. "
        f"{stem}.svg has the names as they are."
    )
    return files, announce([note] * bool(renamed))
