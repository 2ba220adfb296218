import math

import pytest

from edgegauge.core import memory
from edgegauge.core.files import write_whole

VERSION_2 = {
    "proc/self/cgroup": "0::/jobs/mine\n",
    "sys/fs/cgroup/jobs/memory.max": "1000\n",
    "sys/fs/cgroup/jobs/memory.current": "700\n",
    "sys/fs/cgroup/jobs/memory.stat": "anon 400\ninactive_file 300\n",
    "sys/fs/cgroup/jobs/mine/memory.max": "max\n",
    "sys/fs/cgroup/jobs/mine/memory.current": "100\n",
    "sys/fs/cgroup/jobs/mine/memory.stat": "inactive_file 0\n",
}
VERSION_1 = {
    "proc/self/cgroup": "5:cpu,cpuacct:/docker/1\n4:memory:/docker/1\n",
    "sys/fs/cgroup/memory/memory.limit_in_bytes": "1000\n",
    "sys/fs/cgroup/memory/memory.usage_in_bytes": "500\n",
    "sys/fs/cgroup/memory/memory.stat": "total_inactive_file 100\n",
}


@pytest.mark.parametrize(("files", "free"), [(VERSION_2, 600), (VERSION_1, 600), ({}, math.inf)])
def test_a_containers_limit_is_read(tmp_path, files, free):
    for name, text in files.items():
        write_whole(tmp_path / name, text)
    assert memory.free_in_container(tmp_path) == free


def test_the_budget_keeps_within_the_container_unless_it_is_set(monkeypatch):
    monkeypatch.setattr(memory, "free_in_container", lambda: 1000)
    monkeypatch.delenv("EDGEGAUGE_MEMORY_GB", raising=False)
    assert memory.memory_budget() == pytest.approx(700)
    monkeypatch.setenv("EDGEGAUGE_MEMORY_GB", "2")
    assert memory.memory_budget() == 2e9
