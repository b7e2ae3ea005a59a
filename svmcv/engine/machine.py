"""The cores and memory that this process may use, within the limits of its container or batch job."""

import math
import os
import sys
from collections.abc import Iterator
from contextlib import suppress
from typing import NamedTuple

_CGROUPS = "/sys/fs/cgroup"


class Machine(NamedTuple):
    cores: int
    memory: int
    can_share: bool  # workers are forked, so they inherit what the parent has computed


def local_machine(jobs: int | None, memory: int | None) -> Machine:
    # Windows waits on at most 63 handles at a time.
    cores = min(jobs or usable_cores(), 60) if sys.platform == "win32" else jobs or usable_cores()
    return Machine(cores, memory or default_memory(), sys.platform == "linux")


def usable_cores() -> int:
    cores = len(os.sched_getaffinity(0)) if sys.platform == "linux" else os.cpu_count() or 1
    return max(1, math.ceil(min(cores, cgroup_cores(_CGROUPS, _membership()))))


def default_memory() -> int:
    """Half of what is available."""
    if sys.platform == "linux":
        import resource

        with open("/proc/meminfo") as file:
            available = 1024 * int(file.read().split("MemAvailable:")[1].split()[0])
        limits = cgroup_memory(_CGROUPS, _membership()), resource.getrlimit(resource.RLIMIT_AS)[0]
        return int(min(limit for limit in (available, *limits) if limit > 0)) // 2
    import psutil

    return int(psutil.virtual_memory().available) // 2


def cgroup_cores(root: str, membership: str) -> float:
    quotas = [math.inf]
    for folder in _folders(root, membership, "cpu"):
        found = _numbers(folder, "cpu.max") or _numbers(folder, "cpu.cfs_quota_us", "cpu.cfs_period_us")
        if len(found) == 2 and found[0] > 0:
            quotas.append(found[0] / found[1])
    return min(quotas)


def cgroup_memory(root: str, membership: str) -> float:
    folders = _folders(root, membership, "memory")
    limits = (_numbers(folder, "memory.max") + _numbers(folder, "memory.limit_in_bytes") for folder in folders)
    return min((limit[0] for limit in limits if limit), default=math.inf)


def _membership() -> str:
    with suppress(OSError), open("/proc/self/cgroup") as file:
        return file.read()
    return ""


def _folders(root: str, membership: str, controller: str) -> Iterator[str]:
    """This process's control group and its ancestors, in either version of the hierarchy."""
    for line in membership.splitlines():
        _, controllers, path = line.split(":", 2)
        if not controllers or controller in controllers.split(","):
            parts = [part for part in path.split("/") if part]
            yield from (os.path.join(root, controllers, *parts[:depth]) for depth in range(len(parts) + 1))


def _numbers(folder: str, *names: str) -> list[int]:
    """Empty where there is no such file, or it says "max"."""
    numbers: list[int] = []
    with suppress(OSError, ValueError):
        for name in names:
            with open(os.path.join(folder, name)) as file:
                numbers += map(int, file.read().split())
    return numbers
