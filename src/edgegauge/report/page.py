"""Rendering a template, with its pictures inside it."""

import base64
import hashlib
from collections.abc import Sequence
from functools import cache
from importlib.resources import files
from typing import Any

import jinja2
import numpy as np
from markupsafe import Markup

from edgegauge.core.arrays import Array
from edgegauge.core.formatting import fixed
from edgegauge.core.overlay import Overlay
from edgegauge.core.version import __version__
from edgegauge.io.outputs import encode_png

# Right, wrong and missed, in colours that colour-blind readers can tell apart.
_KIND_COLOURS = np.array([(0, 0, 0), (86, 214, 255), (255, 170, 40), (255, 70, 170)], np.uint8)


#: A report's files by their names inside its folder.
Files = dict[str, str | bytes]


def render(template: str, *, scripts: Sequence[str] = (), **values: Any) -> str:
    """Fill a template. Every value is escaped, and the page may run only our own scripts, known by their hashes."""
    sources = [_asset(name) for name in ("page.js", *scripts)]
    hashes = (base64.b64encode(hashlib.sha256(source.encode()).digest()).decode() for source in sources)
    page = _environment().get_template(template)
    return page.render(version=__version__, script_sources=sources, script_hashes=list(hashes), **values)


def _asset(name: str) -> Markup:
    return Markup((files("edgegauge.report") / "templates" / name).read_text(encoding="utf-8"))


def data_address(content: bytes, media_type: str) -> str:
    """An address that holds the file itself."""
    return f"data:{media_type};base64,{base64.b64encode(content).decode()}"


def picture_address(pixels: Array) -> str:
    """An 8-bit array as the source of an image."""
    return data_address(encode_png(pixels), "image/png")


def _overlay_address(overlay: Overlay) -> str:
    # Sixteen dim greys keep the colours readable and the file small.
    grey = np.full_like(overlay.kinds, 24) if overlay.backdrop is None else 16 + overlay.backdrop // 16 * 7
    return picture_address(np.where(overlay.kinds[..., None] > 0, _KIND_COLOURS[overlay.kinds], grey[..., None]))


def _typeset(value: float | None, digits: int = 3, sign: str = "") -> str:
    text = fixed(value, digits, sign)
    return "–" if text == "-" else text.replace("-", "−")


@cache
def _environment() -> jinja2.Environment:
    environment = jinja2.Environment(
        loader=jinja2.PackageLoader("edgegauge.report"),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters |= {"fixed": _typeset, "overlay": _overlay_address}
    environment.globals["asset"] = _asset
    return environment
