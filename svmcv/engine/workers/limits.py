"""The cores and memory that this process may use, within the limits of its container or batch job."""

import math
import os
import re
import sys
from collections.abc import Iterator
from contextlib import suppress

from svmcv.settings import Machine

# In version 2 and in version 1: the limit, the usage, and the prefix of the totals in memory.stat.
_MEMORY_FILES = (("memory.max", "memory.current", ""), ("memory.limit_in_bytes", "memory.usage_in_bytes", "total_"))


def local_machine(jobs: int | None, memory: int | None, root: str = "/") -> Machine:
    """What the user has asked for, or else what the control groups of the file system at `root` allow."""
    cores = jobs or usable_cores(root)
    if sys.platform == "win32":  # which waits on at most 63 handles at a time
        cores = min(cores, 60)
    return Machine(cores, memory or default_memory(root), sys.platform == "linux")


def usable_cores(root: str = "/") -> int:
    cores = len(os.sched_getaffinity(0)) if sys.platform == "linux" else os.cpu_count() or 1
    return max(1, math.ceil(min(cores, cgroup_cores(*_cgroups(root)))))


def default_memory(root: str = "/") -> int:
    """Half of what is available."""
    if sys.platform == "linux":
        import resource

        with open("/proc/meminfo") as file:
            available = 1024 * int(file.read().split("MemAvailable:")[1].split()[0])
        address_space = resource.getrlimit(resource.RLIMIT_AS)[0]
        limits = available, cgroup_memory(*_cgroups(root)), address_space if address_space > 0 else math.inf
        return max(int(min(limits)) // 2, 1)
    import psutil

    return int(psutil.virtual_memory().available) // 2


def cgroup_cores(mounts: str, membership: str) -> float:
    quotas = [math.inf]
    for folder in _folders(mounts, membership, "cpu"):
        found = _numbers(folder, "cpu.max") or _numbers(folder, "cpu.cfs_quota_us", "cpu.cfs_period_us")
        if len(found) == 2 and found[0] > 0:
            quotas.append(found[0] / found[1])
    return min(quotas)


def cgroup_memory(mounts: str, membership: str) -> float:
    """The least that any control group of this process has left. Cached files give way, so they count as free."""
    left = [math.inf]
    for folder in _folders(mounts, membership, "memory"):
        for limit_file, usage_file, prefix in _MEMORY_FILES:
            if limit := _numbers(folder, limit_file):
                used = sum(_numbers(folder, usage_file)) - _cached_files(folder, prefix)
                left.append(limit[0] - max(used, 0))
    return min(left)


def _cached_files(folder: str, prefix: str) -> int:
    with suppress(OSError), open(os.path.join(folder, "memory.stat")) as file:
        return sum(map(int, re.findall(rf"^{prefix}(?:in)?active_file (\d+)$", file.read(), re.MULTILINE)))
    return 0


def _cgroups(root: str) -> tuple[str, str]:
    """Where the control groups are mounted, and the list of those that this process is in."""
    membership = ""
    with suppress(OSError), open(os.path.join(root, "proc/self/cgroup")) as file:
        membership = file.read()
    return os.path.join(root, "sys/fs/cgroup"), membership


def _folders(mounts: str, membership: str, controller: str) -> Iterator[str]:
    """This process's control group and its ancestors, in either version of the hierarchy."""
    for line in membership.splitlines():
        _, controllers, path = line.split(":", 2)
        if not controllers or controller in controllers.split(","):
            parts = [part for part in path.split("/") if part]
            # Version 1 mounts a folder named for its controllers, in any order, and often links each name to it.
            for mount in {controllers, ",".join(sorted(controllers.split(","))), controllers and controller}:
                yield from (os.path.join(mounts, mount, *parts[:depth]) for depth in range(len(parts) + 1))


def _numbers(folder: str, *names: str) -> list[int]:
    """Empty where there is no such file, or it says "max"."""
    numbers: list[int] = []
    with suppress(OSError, ValueError):
        for name in names:
            with open(os.path.join(folder, name)) as file:
                numbers += map(int, file.read().split())
    return numbers
