"""The one seam through which work over many images reaches an executor."""

import math
import os
import signal
import sys
import threading
from collections import deque
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import Executor, Future, ThreadPoolExecutor
from contextlib import ExitStack
from contextvars import ContextVar
from functools import partial
from heapq import nlargest
from typing import TypeVar

from edgegauge.core.memory import memory_budget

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


def local(executor: Executor | None) -> Executor | None:
    """The executor if its workers share this process's memory; otherwise None, which means our own threads."""
    return executor if isinstance(executor, ThreadPoolExecutor) else None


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
    task: Callable[[Item], Outcome],
    items: Sequence[Item],
    executor: Executor | None,
    label: str,
    bytes_for: Callable[[Item], float] | None = None,
) -> Iterator[Outcome]:
    """Yield `task(item)` in the order of `items`, with only a few in flight, and no more than fit in memory.

    The fixed order makes sums the same on any executor, and the window keeps memory flat.
    Tasks must pickle, so that they can cross to other processes.
    """
    report = progress_listener.get()
    report(label, 0, len(items))
    if executor is None and len(items) == 1:
        yield task(items[0])
        report(label, 1, 1)
        return
    pending: deque[tuple[Future[Outcome], float]] = deque()
    with ExitStack() as cleanup:
        executor = executor or cleanup.enter_context(ThreadPoolExecutor(usable_cores()))
        cleanup.callback(lambda: [future.cancel() for future, _ in pending])
        # Only the standard pools tell their size, and only they are known to share this machine's memory.
        workers = getattr(executor, "_max_workers", None)
        window = _QUEUED_PER_WORKER * (workers or _WORKERS_OF_UNKNOWN_EXECUTOR)
        budget = memory_budget() if workers and bytes_for and len(items) > 1 else math.inf
        for done in range(len(items)):
            for item in items[done + len(pending) : done + window]:
                need = bytes_for(item) if bytes_for and budget < math.inf else 0
                if pending and sum(nlargest(workers or 1, [need, *(size for _, size in pending)])) > budget:
                    break
                pending.append((executor.submit(partial(task, item)), need))
            outcome = pending.popleft()[0].result()
            report(label, done + 1, len(items))
            yield outcome
