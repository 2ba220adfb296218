"""The folder of a report, which holds one run. A command checks it before the work, so nothing heavy is imported."""

from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any, Literal

from edgegauge.core.files import PathLike, write_whole
from edgegauge.core.notes import announce
from edgegauge.io.outputs import OutFolder

Verb = Literal["compare", "bench", "cues", "study"]

_TABLES = ("table.csv", "table.md", "table.tex")
#: The files that nearly every run writes. Any others are checked when they are known.
_USUAL: dict[Verb, tuple[str, ...]] = {
    "compare": _TABLES,
    "bench": (*_TABLES, "precision-recall.[ps][ndv][gf]", "eval_bdry.txt", "eval_bdry_thr.txt", "eval_bdry_img.txt"),
    "cues": _TABLES,
    "study": (*_TABLES, "database.npz"),
}


def check_report(out: PathLike, verb: Verb, inputs: Iterable[Any] = (), overwrite: bool = False) -> None:
    """Refuse a folder that cannot be written, or in which the report would replace an input or a user's file."""
    OutFolder(out, verb, inputs=inputs, overwrite=overwrite).check(["report.html"], _USUAL[verb])


def write_files(
    files: Mapping[str, str | bytes], out: PathLike, verb: Verb, inputs: Iterable[Any], overwrite: bool
) -> Path:
    """Put the files in the place of the verb's last run, all at once or not at all. Returns the report's path."""
    inputs = list(inputs)
    contents = {name: text.encode(errors="replace") if isinstance(text, str) else text for name, text in files.items()}
    # Nothing is lost with a file that already holds what it is to hold, such as a database saved just before.
    changing = [name for name, content in contents.items() if not _holds(Path(out) / name, content)]
    OutFolder(out, verb, inputs=inputs, overwrite=overwrite).check(changing)
    folder = OutFolder(out, verb, inputs=inputs, overwrite=True)
    with folder.writing() as staging:
        for name, content in contents.items():
            write_whole(staging / name, content)
    announce(folder.notes)
    return Path(out) / "report.html"


def _holds(path: Path, content: bytes) -> bool:
    try:
        return path.stat().st_size == len(content) and path.read_bytes() == content
    except OSError:
        return False
