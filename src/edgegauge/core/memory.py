"""How much memory the work may take, on a machine or in a container."""

import math
import os
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path, PurePosixPath

from edgegauge.core.errors import InputError

_USABLE_SHARE = 0.7
#: For each version of Linux's control groups: its folder, its limit, its usage, and the cache that it can drop.
_CONTROL_GROUPS = {
    "": ("", "memory.max", "memory.current", "inactive_file"),
    "memory": ("memory", "memory.limit_in_bytes", "memory.usage_in_bytes", "total_inactive_file"),
}


def memory_budget() -> float:
    """The bytes that tasks in flight may take together: EDGEGAUGE_MEMORY_GB, or most of what is free."""
    import psutil

    if text := os.environ.get("EDGEGAUGE_MEMORY_GB"):
        try:
            return float(text) * 1e9
        except ValueError as error:
            raise InputError(f"EDGEGAUGE_MEMORY_GB must be a number, not {text!r}") from error
    return _USABLE_SHARE * min(psutil.virtual_memory().available, free_in_container())


def free_in_container(root: Path = Path("/")) -> float:
    """The bytes left under the tightest limit of this process's control groups; infinity if there is none."""
    with suppress(OSError, ValueError):
        return min(_free_in_each_group(root), default=math.inf)
    return math.inf


def _free_in_each_group(root: Path) -> Iterator[int]:
    for line in (root / "proc/self/cgroup").read_text().splitlines():
        _, controllers, own = line.split(":", 2)
        for controller in _CONTROL_GROUPS.keys() & controllers.split(","):
            mount, limit, usage, droppable = _CONTROL_GROUPS[controller]
            # A container sees only the end of the chain, and a group with no limit says "max".
            for group in (PurePosixPath(own), *PurePosixPath(own).parents):
                with suppress(OSError, ValueError):
                    folder = root / "sys/fs/cgroup" / mount / group.relative_to("/")
                    counts = dict(entry.split() for entry in (folder / "memory.stat").read_text().splitlines())
                    used = int((folder / usage).read_text()) - int(counts.get(droppable, 0))
                    yield max(int((folder / limit).read_text()) - used, 0)
