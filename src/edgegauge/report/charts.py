"""The look that all charts share, whatever the user's own Matplotlib settings are."""

import io
import re
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import matplotlib
from markupsafe import Markup
from matplotlib.axes import Axes
from matplotlib.backend_bases import RendererBase
from matplotlib.figure import Figure
from matplotlib.rcsetup import cycler
from matplotlib.ticker import LogLocator, NullFormatter, StrMethodFormatter

from edgegauge.report.page import data_address

# A page replaces each of these colours with its own variable, so charts that keep to them follow dark mode.
COLOURS = ("#0b6bcb", "#e0761a", "#139a6b", "#c8379b", "#7a5cd6", "#a98a00", "#1aa3bd", "#b5402d", "#5c7a29", "#39424e")
INK, SOFT, MUTED, GRID, PAPER = "#1d2530", "#566170", "#b9c0ca", "#e3e7ec", "#ffffff"
_VARIABLES = {INK: "ink", SOFT: "soft", MUTED: "muted", GRID: "line", PAPER: "paper"}
_VARIABLES |= {colour: f"c{position}" for position, colour in enumerate(COLOURS)}
#: The size in inches at which a chart's text can still be read on a phone.
PANEL = (4.6, 3.4)

_STYLE: dict[Any, Any] = {
    "font.size": 9.5,
    "text.parse_math": False,
    "text.color": INK,
    "axes.labelcolor": INK,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.edgecolor": MUTED,
    "axes.grid": True,
    "axes.axisbelow": True,
    "axes.titlesize": 10,
    "axes.titlelocation": "left",
    "axes.prop_cycle": cycler(color=COLOURS),
    "grid.color": GRID,
    "xtick.color": SOFT,
    "ytick.color": SOFT,
    "legend.frameon": False,
    "legend.edgecolor": "none",
    "legend.fontsize": 8.5,
    "lines.linewidth": 1.8,
    "svg.hashsalt": "edgegauge",
    "svg.fonttype": "none",
    "pdf.fonttype": 42,
}
_UNDATED: dict[str, Any] = {"svg": dict.fromkeys(("Date", "Creator", "Format", "Type")), "pdf": {"CreationDate": None}}
_SETTINGS = {key: value for key, value in matplotlib.rcParamsDefault.items() if key != "backend"} | _STYLE


class _Chart(Figure):
    """Matplotlib makes ticks only as it draws, so the style has to hold then too."""

    def draw(self, renderer: RendererBase) -> None:
        with matplotlib.rc_context(_SETTINGS):
            super().draw(renderer)

    def savefig(self, *arguments: Any, **options: Any) -> None:
        super().savefig(*arguments, **{"facecolor": "auto", "edgecolor": "auto", **options})

    def _repr_png_(self) -> bytes:
        return saved(self, "png")


@contextmanager
def chart(width: float = PANEL[0], height: float = PANEL[1], *, by_hand: bool = False) -> Iterator[Figure]:
    """A figure in the house style. Draw on it inside the block. One laid out `by_hand` saves in half the time."""
    with matplotlib.rc_context(_SETTINGS):
        yield _Chart(figsize=(width, height), layout=None if by_hand else "constrained")


def saved(figure: Figure, kind: str) -> bytes:
    """The figure as "svg", "pdf" or "png", with no date in it."""
    buffer = io.BytesIO()
    with matplotlib.rc_context(_SETTINGS):
        figure.savefig(buffer, format=kind, dpi=200 if kind == "png" else 144, metadata=_UNDATED.get(kind))
    return buffer.getvalue()


@contextmanager
def any_letters() -> Iterator[None]:
    """For SVG, whose viewer draws the text, it does not matter that Matplotlib's fonts lack a letter."""
    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing|Matplotlib currently does not support")
        yield


def inline(figure: Figure) -> Markup:
    """The figure as part of a page, whose fonts and colours it takes. Matplotlib has escaped its text."""
    with any_letters():
        drawing = saved(figure, "svg").decode()
    # Its one style sheet would apply to the whole page, and its groups' names would recur in each chart.
    drawing = re.sub(r'<style.*?</style>|(?<=<g) id="\w+(?:\.\w+)?_\d+"', "", drawing[drawing.index("<svg") :])
    return Markup(re.sub(r'style="[^"<>]*"(?=[^<>]*>)', _with_variables, drawing))


def _with_variables(style: re.Match[str]) -> str:
    return re.sub(r"#[0-9a-f]{6}", lambda c: f"var(--{_VARIABLES[c[0]]})" if c[0] in _VARIABLES else c[0], style[0])


def embedded(figure: Figure) -> str:
    """The figure as the source of an image."""
    return data_address(saved(figure, "svg"), "image/svg+xml")


def log_x(axes: Axes, base: int = 10) -> None:
    """A logarithmic x axis with plain numbers on it."""
    axes.set_xscale("log", base=base)
    low, high = axes.get_xlim()
    if base == 10 and high < 300 * low:
        axes.xaxis.set_major_locator(LogLocator(subs=(1, 2, 5) if high < 40 * low else (1, 3)))
    axes.xaxis.set_major_formatter(StrMethodFormatter("{x:g}"))
    axes.xaxis.set_minor_formatter(NullFormatter())


def line_style(position: int, coloured: int = len(COLOURS)) -> dict[str, Any]:
    """Colour for the first few lines, and grey behind them for the rest."""
    if position < coloured:
        return {"color": COLOURS[position], "zorder": 50 - position}
    return {"color": MUTED, "linewidth": 1, "zorder": 2}
