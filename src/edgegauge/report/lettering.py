"""Users' names as labels inside a figure, which cannot wrap them or find fonts as a page does."""

import textwrap
import unicodedata
from collections.abc import Sequence
from functools import cache
from typing import NamedTuple

from matplotlib import font_manager, get_data_path

_FONT = "DejaVu Sans"
_COLUMNS = 34
_LINES = 2


class Labels(NamedTuple):
    """One text for each name, and the fonts that draw them all."""

    texts: list[str]
    fonts: list[str]


def fitted(name: str, columns: int = _COLUMNS) -> str:
    """A name on at most two lines. A longer one loses its middle, because names differ most at their ends.

    Examples
    --------
    >>> fitted("runs/" + "long/" * 30 + "epoch-7").splitlines()
    ['runs/long/long/long/long/long/long', '…ong/long/long/long/long/epoch-7']
    """
    name = " ".join(name.split())
    columns //= 2 if any(unicodedata.east_asian_width(letter) in ("W", "F") for letter in name) else 1
    if len(lines := textwrap.wrap(name, columns)) > _LINES:
        rest = name[len(lines[0]) :].lstrip()
        lines = [lines[0], rest if len(rest) <= columns else "…" + rest[3 - columns :]]
    return "\n".join(lines)


def labels(names: Sequence[str], columns: int = _COLUMNS) -> Labels:
    """Fit the names. One that no installed font can draw is called by its number, as empty boxes would say less."""
    texts, fonts = [], {_FONT: None}
    for number, text in enumerate((fitted(name, columns) for name in names), 1):
        needed = [_font_with(letter) for letter in text.replace("\n", "")]
        texts.append(text if all(needed) else f"no. {number}")
        fonts |= dict.fromkeys(filter(None, needed))
    return Labels(texts, list(fonts))


@cache
def _font_with(letter: str) -> str | None:
    for family in (_FONT, *_installed()):
        path = font_manager.findfont(font_manager.FontProperties(family=[family], style="normal", weight="normal"))
        if font_manager.get_font(path).get_char_index(ord(letter)):
            return family
    return None


def _installed() -> list[str]:
    """Upright families, the sans-serif first. Matplotlib's own others are for mathematics, or draw only boxes."""
    fonts = (font for font in font_manager.fontManager.ttflist if not font.fname.startswith(get_data_path()))
    families = {font.name for font in fonts if font.style == "normal" and font.weight in (400, "normal")}
    return sorted(families - {".LastResort", "LastResort"}, key=lambda family: ("Sans" not in family, family))
