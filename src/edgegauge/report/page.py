"""Rendering a template, with its pictures inside it."""

import base64
import hashlib
import re
from collections.abc import Sequence
from functools import cache
from importlib.resources import files
from typing import Any

import jinja2
import numpy as np
from markupsafe import Markup, escape

from edgegauge.core.arrays import Array
from edgegauge.core.formatting import exact, fixed
from edgegauge.core.version import __version__
from edgegauge.io.outputs import encode_png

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


def typeset(value: float | None, digits: int = 3, sign: str = "") -> str:
    """A figure with a true minus sign, or a dash if there is none."""
    text = fixed(value, digits, sign)
    return "–" if text == "-" else text.replace("-", "−")


def _pixels(length: float | Sequence[float]) -> str:
    """A length, or a least and a greatest."""
    return (
        " to ".join(dict.fromkeys(f"{round(end, 2):g}" for end in np.atleast_1d(length).tolist()))
        + "\N{NO-BREAK SPACE}px"
    )


def _prose(text: str) -> Markup:
    """Text in which `this` is code."""
    return Markup(re.sub(r"`([^`]+)`", r"<code>\1</code>", escape(text)))


@cache
def _environment() -> jinja2.Environment:
    environment = jinja2.Environment(
        loader=jinja2.PackageLoader("edgegauge.report"),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters |= {"fixed": typeset, "exact": exact, "brief": "{:.4g}".format, "px": _pixels, "prose": _prose}
    environment.globals["asset"] = _asset
    return environment
