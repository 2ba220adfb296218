"""Users' names as labels inside a figure, which cannot wrap them or find fonts as a page does."""

import textwrap
import unicodedata
from collections.abc import Sequence
from contextlib import suppress
from functools import cache
from pathlib import Path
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
    wide = sum(unicodedata.east_asian_width(letter) in ("W", "F") for letter in name[:columns] + name[-columns:])
    columns = round(columns / (1 + wide / max(1, 2 * min(len(name), columns))))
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
    if font_manager.get_font(Path(get_data_path(), "fonts/ttf/DejaVuSans.ttf")).get_char_index(ord(letter)):
        return _FONT
    for font in _installed():
        if font_manager.get_font(font.fname).get_char_index(ord(letter)):
            if all(known.fname != font.fname for known in font_manager.fontManager.ttflist):
                font_manager.fontManager.addfont(font.fname)
            return font.name
    return None


@cache
def _installed() -> list[font_manager.FontEntry]:
    """Plain upright fonts, the sans-serif first. Matplotlib's own list lacks any installed since it first ran."""
    fonts = []
    for path in font_manager.findSystemFonts():
        with suppress(OSError, RuntimeError, ValueError):  # damaged, or made of bitmaps
            fonts.append(font_manager.ttfFontProperty(font_manager.get_font(path)))
    plain = (font for font in fonts if (font.style, font.weight) == ("normal", 400) and "LastResort" not in font.fname)
    return sorted(plain, key=lambda font: ("Sans" not in font.name, font.name))
