"""Commands for the user to paste, quoted for this platform's shell."""

import os
import re
import shlex

_PLAIN_ON_WINDOWS = re.compile(r"[\w\-.:/\\=+]+")


def command_line(*words: object) -> str:
    """An edgegauge command that is safe to paste.

    Examples
    --------
    >>> command_line("detect", "images", "--threshold", 0.25)
    'edgegauge detect images --threshold 0.25'
    """
    quote = quote_for_windows if os.name == "nt" else shlex.quote
    return " ".join(quote(_as_text(word)) for word in ("edgegauge", *words))


def _as_text(word: object) -> str:
    """A path that starts with a dash would be taken for an option."""
    text = str(word)
    return f".{os.sep}{text}" if isinstance(word, os.PathLike) and text.startswith("-") else text


def quote_for_windows(word: str) -> str:
    """Double quotes, which both cmd and PowerShell take; or PowerShell's own, where those would expand something."""
    if _PLAIN_ON_WINDOWS.fullmatch(word):
        return word
    if re.search(r'[$`"%“”„]', word):
        return "'" + re.sub("['‘’‚‛]", r"\g<0>\g<0>", word) + "'"
    # A backslash before the closing quote would escape it.
    return '"' + re.sub(r"\\+$", r"\g<0>\g<0>", word) + '"'
