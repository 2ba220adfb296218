"""Sharing the matching of one large image among threads."""

import threading
from collections import deque
from collections.abc import Callable, Iterable, Sequence
from concurrent.futures import Executor, ThreadPoolExecutor
from contextlib import suppress
from dataclasses import dataclass
from typing import Any

import numpy as np

from edgegauge.boundary.matching import Matching
from edgegauge.core.arrays import Array
from edgegauge.core.parallel import local, progress_listener, usable_cores

_LABEL = "Matching thresholds"


@dataclass(frozen=True)
class Cores:
    """The threads that one image may use, and where it reports its progress."""

    threads: int
    report: Callable[[str, int, int], None]

    @classmethod
    def for_each(cls, images: int, executor: Executor | None, quiet: bool = False) -> "Cores | None":
        """Each image's share; None where there are images enough to keep the workers busy, or they are elsewhere."""
        if executor is not None and local(executor) is None:
            return None
        workers = getattr(executor, "_max_workers", usable_cores())
        if images == 1 and not quiet:
            return cls(workers, progress_listener.get())
        return cls(workers // images, lambda label, done, total: None) if workers >= 2 * images else None

    def each(self, work: Callable[[Any], object], items: Iterable[Any]) -> None:
        """Do some work on every item."""
        with ThreadPoolExecutor(self.threads) as pool:
            list(pool.map(work, items))

    def follow(self, starts: Sequence[Callable[[], Matching]], planes: Array, used: Array | None) -> Array:
        """The pairs in each plane, added over annotators, whose matched pixels are added to `used`.

        Each annotator has a thread. A lone one has two, which start from the sparsest and the densest plane and
        meet wherever the work takes them. That may change which pixels are paired, but not how many.
        """
        waiting = [deque(range(len(planes))) for _ in starts]
        runs = [(start, indices.popleft) for start, indices in zip(starts, waiting)]
        if used is None and self.threads > 1:
            runs.append((starts[0], waiting[0].pop))
        pairs, lock, done, total = np.zeros(len(planes), int), threading.Lock(), 0, len(starts) * len(planes)

        def work(run: tuple[Callable[[], Matching], Callable[[], int]]) -> None:
            nonlocal done
            start, take = run
            matching = start()
            while (index := _next_index(take)) is not None:
                own_used = None if used is None else np.zeros_like(planes[:1])
                (found,) = matching.follow(planes[index : index + 1], own_used)
                with lock:
                    pairs[index] += found
                    if used is not None:
                        used[index : index + 1] |= own_used
                    done += 1
                    self.report(_LABEL, done, total)

        self.report(_LABEL, 0, total)
        with ThreadPoolExecutor(self.threads) as pool:
            try:
                list(pool.map(work, runs))
            finally:
                # So that Ctrl-C waits for one plane, and not for all.
                for indices in waiting:
                    indices.clear()
        return pairs


def _next_index(take: Callable[[], int]) -> int | None:
    with suppress(IndexError):
        return take()
    return None
