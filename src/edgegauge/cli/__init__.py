"""The command line. Each command parses, calls and prints; heavy modules load inside it."""

import os
import sys
import threading
from collections.abc import Callable

from cyclopts import App, CycloptsError, Parameter

from edgegauge.cli.bench import bench
from edgegauge.cli.compare import compare
from edgegauge.cli.cues import cues
from edgegauge.cli.detect import detect
from edgegauge.cli.fit import fit
from edgegauge.cli.grade import grade
from edgegauge.cli.learn import learn
from edgegauge.cli.predict import predict
from edgegauge.cli.score import score
from edgegauge.cli.study import study
from edgegauge.cli.synth import synth
from edgegauge.cli.terminal import tell
from edgegauge.cli.tune import tune
from edgegauge.core.errors import InputError
from edgegauge.core.files import abandon_writes
from edgegauge.core.version import __version__

DONE, FAILED, BAD_INPUT, INTERRUPTED = 0, 1, 2, 130

app = App(
    name="edgegauge",
    help="Measure, compare, tune, predict and learn edge detectors.",
    version=__version__,
    help_format="plaintext",
    default_parameter=Parameter(negative=(), json_list=False, json_dict=False),
    result_action="return_none",
)
_COMMANDS: tuple[Callable[..., None], ...] = (
    compare,
    score,
    bench,
    detect,
    tune,
    predict,
    study,
    synth,
    grade,
    fit,
    cues,
    learn,
)
for position, command in enumerate(_COMMANDS):
    app.command(command, sort_key=position)


def run(arguments: list[str]) -> int:
    """Run one command, and return its exit status."""
    try:
        app(arguments, exit_on_error=False, print_error=False)
    except CycloptsError as error:
        error.verbose = False
        tell(f"error: {error} See --help.")
        return BAD_INPUT
    except InputError as error:
        for problem in error.for_command_line.splitlines():
            tell(f"error: {problem}")
        return BAD_INPUT
    except BrokenPipeError:
        # The reader, such as `head`, has gone. Python must not try to flush to it again at exit.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return FAILED
    except (OSError, MemoryError) as error:
        tell(f"error: {getattr(error, 'strerror', None) or error or 'out of memory'}")
        return FAILED
    return DONE


def main() -> None:
    """The entry point."""
    # As with `python -m`, module:function is looked for in the working folder too, but last.
    sys.path.append(os.getcwd())  # noqa: PTH109
    # Our own threads share out the cores; more inside each matrix product would only fight them.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    # Freeing one large untouched block makes glibc keep scratch arrays up to that size for reuse.
    # Otherwise each is paged in afresh, which takes longer than most kernels here.
    bytes(31 << 20)
    status = [FAILED]
    # The work runs beside the main thread, which stays free to take Ctrl-C even during a long kernel.
    worker = threading.Thread(target=lambda: status.append(run(sys.argv[1:])), daemon=True)
    try:
        worker.start()
        while worker.is_alive():
            worker.join(0.5)
    except KeyboardInterrupt:
        abandon_writes()
        os.write(2, b"\x1b[?25h" * os.isatty(2) + b"\nInterrupted.\n")
        os._exit(INTERRUPTED)
    sys.exit(status[-1])
