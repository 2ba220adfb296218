"""The options that several commands share, and what they set up."""

import logging
import sys
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import Executor, ThreadPoolExecutor
from contextlib import ExitStack, contextmanager, redirect_stdout
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated, Any, Literal

from cyclopts import Parameter

from edgegauge.cli.terminal import say_json, tell
from edgegauge.core.errors import InputError, require_number
from edgegauge.core.notes import LOGGER
from edgegauge.core.parallel import process_pool, progress_listener, usable_cores

Shape = Literal["step", "line", "circle", "corner", "junction", "clutter"]
Several = Parameter(consume_multiple=True)
Invert = Annotated[
    bool | None,
    Parameter(negative="--no-invert", help="Flip the folders of maps that are dark on white; or insist that none is."),
]
Overwrite = Annotated[bool, Parameter(help="Replace files in the way that this command did not write.")]
Trust = Annotated[bool, Parameter(help="Let a detector file call a function that is not marked @eg.tunable.")]
Pairs = Annotated[
    Path | None, Parameter(help="A text or JSON list of files, in place of the paths: an image and its truth a line.")
]
WeightsOption = Annotated[
    str | None,
    Parameter(help="A preset (threshold, relative, absolute), a file from fit, or six numbers: C,S,T,L,D,N."),
]


@Parameter(name="*", group="Running")
@dataclass(frozen=True)
class Output:
    json: Annotated[bool, Parameter(help="Print one JSON object, and nothing else, on stdout.")] = False

    def show(self, result: Any, in_words: Callable[[], None]) -> None:
        """Print the result one way or the other."""
        if self.json:
            say_json(result)
        else:
            in_words()

    @contextmanager
    def working(self, in_processes: bool = False) -> Iterator[Executor | None]:
        """Show notes and progress on stderr, along with anything that a user's detector prints."""
        handler = _NoteHandler()
        LOGGER.addHandler(handler)
        LOGGER.setLevel(logging.INFO)
        with ExitStack() as cleanup:
            cleanup.callback(LOGGER.removeHandler, handler)
            if sys.stderr.isatty():
                cleanup.callback(progress_listener.reset, progress_listener.set(_progress_bar(cleanup)))
            cleanup.enter_context(redirect_stdout(sys.stderr))
            yield self._executor(cleanup, in_processes)

    def _executor(self, cleanup: ExitStack, in_processes: bool) -> Executor | None:
        return None


@Parameter(name="*", group="Running")
@dataclass(frozen=True)
class Run(Output):
    jobs: Annotated[int | None, Parameter(help="How many cores to use. The default is all.")] = None
    cluster: Annotated[str | None, Parameter(help="A Dask scheduler's address, to work there instead.")] = None

    def _executor(self, cleanup: ExitStack, in_processes: bool) -> Executor | None:
        if self.cluster:
            from edgegauge.core.cluster import Cluster

            return cleanup.enter_context(Cluster(self.cluster))
        import cv2

        jobs = usable_cores() if self.jobs is None else self.jobs
        require_number("--jobs", jobs, 1, 1024)
        if in_processes and jobs > 1:
            return cleanup.enter_context(process_pool(min(jobs, usable_cores())))
        cv2.setNumThreads(min(jobs, usable_cores()))
        return cleanup.enter_context(ThreadPoolExecutor(jobs))


@Parameter(name="*", group="Truth")
@dataclass(frozen=True)
class TruthOptions:
    truth_kind: Annotated[
        Literal["auto", "edges", "lines", "regions"],
        Parameter(
            help="lines takes the centre lines of wide strokes; regions takes the boundaries of labels or filled "
            "masks; edges insists on the truth as it is drawn."
        ),
    ] = "auto"
    truth_threshold: Annotated[
        float | None, Parameter(help="Cut a soft truth at this share of the greatest value in its folder.")
    ] = None
    ignore: Annotated[
        Path | None, Parameter(help="Masks whose white pixels count for nothing: one for all images, or a folder.")
    ] = None
    within: Annotated[Path | None, Parameter(help="Masks whose white pixels alone count, such as a field of view.")] = (
        None
    )
    ignore_value: Annotated[
        float | None,
        Parameter(allow_leading_hyphen=True, help="The value in the truth that means ignore, such as 255."),
    ] = None
    label: Annotated[
        list[str] | None,
        Parameter(help="A class to keep: a name in LabelMe or COCO, or a number in label images. Repeat it for more."),
    ] = None
    pairs: Pairs = None
    subset: Annotated[bool, Parameter(help="Use the files that have a partner, and leave out the rest.")] = False


@Parameter(name="*", group="Quality score")
@dataclass(frozen=True)
class ScoreOptions:
    weights: WeightsOption = None
    tolerance_px: Annotated[
        float, Parameter(name="--tolerance", help="How near the truth, in pixels, a segment must come.")
    ] = 2.0
    reach_px: Annotated[
        float | None,
        Parameter(
            name="--reach",
            help="How far from the truth, in pixels, a detection can still count as that edge; inf for no limit. "
            "The default is the greater of 5 and 2.5 times the tolerance.",
        ),
    ] = None
    reference_length_px: Annotated[
        float, Parameter(name="--reference-length", help="Breaks and noise are counted per this length of truth.")
    ] = 64.0
    noisiness: Annotated[
        Literal["distance", "count"], Parameter(help="Weigh noise pixels by nearness to the truth, or count them.")
    ] = "distance"


def named_paths(option: str, entries: Sequence[str] | None) -> dict[str, Path]:
    """Read the values of an option that takes NAME=PATH."""
    found: dict[str, Path] = {}
    for entry in entries or ():
        name, _, path = entry.partition("=")
        if not (name and path) or name in found:
            raise InputError(f"{option} takes NAME=PATH, with a different name each time, not {entry!r}")
        found[name] = Path(path).expanduser()
    return found


def noise_kind(text: str) -> int | tuple[float, float]:
    """Read a noise type, or two sigmas as X,Y."""
    try:
        along_x, comma, along_y = text.partition(",")
        return (float(along_x), float(along_y)) if comma else int(text)
    except ValueError as error:
        raise InputError(f"--noise takes a type from 1 to 10, or two sigmas such as 0.7,0.7, not {text!r}") from error


class _NoteHandler(logging.Handler):
    def emit(self, record: logging.LogRecord) -> None:
        tell(("note: " if record.levelno > logging.INFO else "") + record.getMessage())


def _progress_bar(cleanup: ExitStack) -> Callable[[str, int, int], None]:
    from rich.console import Console
    from rich.progress import MofNCompleteColumn, Progress

    columns = (*Progress.get_default_columns()[:2], MofNCompleteColumn(), Progress.get_default_columns()[-1])
    progress = cleanup.enter_context(Progress(*columns, console=Console(stderr=True), transient=True))
    bar = progress.add_task("Starting", total=None)

    def report(label: str, done: int, total: int) -> None:
        if done == 0:
            progress.reset(bar, description=label, total=total)
        progress.update(bar, description=label, total=total, completed=done)

    return report
