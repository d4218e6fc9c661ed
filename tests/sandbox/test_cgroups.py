"""Version 2's logic, against a plain folder: this shows what is written and read, not what a kernel does."""

import os
import subprocess

import pytest

from quor.sandbox import Limits
from quor.sandbox.backends import cgroups


def test_limits_are_written_and_counters_read(tmp_path):
    parents = dict.fromkeys(("memory", "pids", "cpu"), tmp_path)
    group = cgroups.Cgroup(2, parents, Limits(memory=1 << 30, processes=10, cores=0.5))
    [folder] = tmp_path.iterdir()
    written = {file.name: int(file.read_text()) for file in folder.iterdir()}
    assert written == {"memory.max": 1 << 30, "pids.max": 12, "cpu.max": 50_000}
    for name, content in {
        "cpu.stat": "usage_usec 1500000",
        "memory.current": "1000",
        "memory.stat": "anon 700\ninactive_file 200\nactive_file 100",
        "memory.events": "max 9\noom_kill 1",
        "pids.current": "5",
        "pids.events": "max 0",
    }.items():
        (folder / name).write_text(content)
    assert (group.cpu_time(), group.memory(), group.processes()) == (1.5, 700, 3)
    assert [group.limits_reached(), group.limits_reached()] == [["memory"], []]


@pytest.mark.parametrize(
    ("offered", "others", "taken"),
    [("cpu memory pids", "", True), ("memory pids", "", False), ("cpu memory pids", "1", False)],
)
def test_only_a_group_that_is_ours_alone_is_taken_over(tmp_path, offered, others, taken):
    (tmp_path / "cgroup.controllers").write_text(offered)
    with subprocess.Popen(["cat"], stdin=subprocess.PIPE) as child:
        (tmp_path / "cgroup.procs").write_text(f"{os.getpid()}\n{child.pid}\n{others}")
        assert cgroups._delegate(tmp_path) == taken
    assert (tmp_path / "cgroup.subtree_control").exists() == taken
