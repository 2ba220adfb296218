"""Spelling a message's command-line options as Python's arguments."""

import re

_SWITCHES = "subset overwrite trust invert nms against-nms closed measures regions labels raw instances fine-tune tune"
_SWITCHES += " crispness nearest browser overlay"
#: The other options, by the name of their argument where that is not the flag's own.
_OPTIONS = dict.fromkeys(
    """against blur classes contours database detector effort first-label format full-marks height ignore ignore-value
    images label maps method min-length model noise noisiness objective out pairs port protocol rank-by region seed
    simplify size snr solver table threshold thresholds tolerance tolerance-px truth-kind truth-threshold weights
    weights-out within""".split(),  # noqa: SIM905
    "",
) | {
    "reach": "reach_px",
    "radius": "radius_px",
    "reference-length": "reference_length_px",
    "recipe": "nms",
    "curve": "curves",
    "range": "ranges",
}
_WORDS = (
    "auto|edges|lines|regions|quantiles|npy|png|svg|geojson|csv|histogram|network|eqs|ods|count|sbd|seal-sbd|cityscapes"
)
_FLAG = re.compile(
    rf"(?<![^\s(])--(no-)?([a-z]+(?:-[a-z]+)*)(?![\w/-]|\.\w)(?: (?:({_WORDS})|(\d+(?:\.\d+)?|[A-Z]+))(?![\w-]))?"
)


def in_python(message: str) -> str:
    """Rewrite the options that we know, and leave all other text alone.

    Examples
    --------
    >>> in_python("a--out.png: pass --ignore-value 255, --within MASKS or --subset, and another --out.")
    'a--out.png: pass ignore_value=255, within=MASKS or subset=True, and another out=.'
    """
    return _FLAG.sub(_as_argument, message)


def _as_argument(found: re.Match[str]) -> str:
    negated, flag, word, value = found.groups()
    name = _OPTIONS.get(flag) or flag.replace("-", "_")
    if flag in _SWITCHES.split():
        return f"{name}={not negated}" + (f" {word or value}" if word or value else "")
    if flag not in _OPTIONS:
        return found[0]
    return f'{name}="{word}"' if word else f"{name}={value or ''}"
