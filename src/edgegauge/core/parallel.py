"""The one seam through which work over many images reaches an executor."""

import os
import signal
import sys
import threading
from collections import deque
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import Executor, Future, ThreadPoolExecutor
from contextlib import ExitStack
from contextvars import ContextVar
from typing import TypeVar

Item = TypeVar("Item")
Outcome = TypeVar("Outcome")

#: Called with a step's label, the items done and their total.
progress_listener: ContextVar[Callable[[str, int, int], None]] = ContextVar(
    "progress_listener", default=lambda label, done, total: None
)

_QUEUED_PER_WORKER = 4
_WORKERS_OF_UNKNOWN_EXECUTOR = 32


def usable_cores() -> int:
    """The number of cores that this process may run on."""
    if hasattr(os, "sched_getaffinity"):
        return len(os.sched_getaffinity(0))
    return os.cpu_count() or 1


def process_pool(workers: int) -> Executor:
    """Worker processes, for tasks too small for threads. They end with their parent, and print to stderr."""
    from concurrent.futures import ProcessPoolExecutor
    from multiprocessing import get_context

    # After Ctrl-C the tracker frees the pool's locks, and need not say so.
    os.environ.setdefault("PYTHONWARNINGS", "ignore:::multiprocessing.resource_tracker")
    return ProcessPoolExecutor(workers, get_context("spawn"), _serve_parent)


def _serve_parent() -> None:
    from multiprocessing import parent_process

    import cv2

    signal.signal(signal.SIGINT, signal.SIG_IGN)
    sys.stdout = sys.stderr
    cv2.setNumThreads(1)

    def end_with_parent() -> None:
        parent_process().join()  # type: ignore[union-attr]
        os._exit(1)

    threading.Thread(target=end_with_parent, daemon=True).start()


def map_in_order(
    task: Callable[[Item], Outcome], items: Sequence[Item], executor: Executor | None, label: str
) -> Iterator[Outcome]:
    """Yield `task(item)` in the order of `items`, with only a few in flight.

    The fixed order makes sums the same on any executor, and the window keeps memory flat.
    Tasks must pickle, so that they can cross to other processes.
    """
    report = progress_listener.get()
    report(label, 0, len(items))
    if executor is None and len(items) == 1:
        yield task(items[0])
        report(label, 1, 1)
        return
    pending: deque[Future[Outcome]] = deque()
    with ExitStack() as cleanup:
        executor = executor or cleanup.enter_context(ThreadPoolExecutor(usable_cores()))
        cleanup.callback(lambda: [future.cancel() for future in pending])
        window = _QUEUED_PER_WORKER * getattr(executor, "_max_workers", _WORKERS_OF_UNKNOWN_EXECUTOR)
        for done in range(len(items)):
            for item in items[done + len(pending) : done + window]:
                pending.append(executor.submit(task, item))
            outcome = pending.popleft().result()
            report(label, done + 1, len(items))
            yield outcome
