"""Sharing a first run's compiling between cores. Numba compiles one kernel at a time in a process."""

import subprocess
import sys
from collections.abc import Iterator
from contextlib import contextmanager

from edgegauge.cli.options import Run
from edgegauge.core.parallel import usable_cores

# Each fills the cache with kernels that the command will need only after it has compiled its detectors.
_JOBS = ("eg.score(line, line)", "eg.bench(line, line, nms=True).ods")
_OPENING = "import edgegauge as eg; line = [[0, 0, 1, 0, 0]] * 5; "


@contextmanager
def compiling_alongside(run: Run) -> Iterator[None]:
    """If the cache proves cold inside the block, other processes compile the scoring kernels meanwhile."""
    from edgegauge.core import kernel

    helpers: list[subprocess.Popen[bytes]] = []

    def start() -> None:
        # -P keeps the working folder off their path. If one fails, the command compiles those kernels itself.
        for job in _JOBS if not run.cluster and min(run.jobs or 2, usable_cores()) > 1 else ():
            command = [sys.executable, "-P", "-c", _OPENING + job]
            helpers.append(
                subprocess.Popen(
                    command, stdin=subprocess.DEVNULL, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL
                )
            )

    kernel.on_cold_cache.append(start)
    try:
        yield
    finally:
        kernel.on_cold_cache.remove(start)
        for helper in helpers:
            helper.kill()
            helper.wait()
