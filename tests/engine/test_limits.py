"""The limits of a container or batch job, read from made-up control groups."""

import math
import os

import pytest

from svmcv.engine.workers import limits

V1 = "5:memory:/job/step\n3:cpu,cpuacct:/job/step\n2:cpuset:/other\n1:name=systemd:/\n"
V2 = "0::/job/step\n"


def tree(root, files):
    for name, text in files.items():
        (root / name).parent.mkdir(parents=True, exist_ok=True)
        (root / name).write_text(f"{text}\n")
    return str(root)


@pytest.mark.parametrize(
    ("membership", "files", "cores"),
    [
        ("", {}, math.inf),
        (V2, {"job/step/cpu.max": "max 100000"}, math.inf),
        (V2, {"job/step/cpu.max": "150000 100000"}, 1.5),
        (V2, {"job/step/cpu.max": "800000 100000", "job/cpu.max": "100000 50000", "other/cpu.max": "1 1"}, 2),
        (V2, {"cpu.max": "300000 100000"}, 3),
        (V2, {"cpu.max": "nonsense"}, math.inf),
        (V1, {"cpu,cpuacct/job/cpu.cfs_quota_us": 400000, "cpu,cpuacct/job/cpu.cfs_period_us": 100000}, 4),
        ("3:cpuacct,cpu:/", {"cpu,cpuacct/cpu.cfs_quota_us": 200, "cpu,cpuacct/cpu.cfs_period_us": 100}, 2),
        (V1, {"cpu,cpuacct/cpu.cfs_quota_us": -1, "cpu,cpuacct/cpu.cfs_period_us": 100000}, math.inf),
    ],
)
def test_the_tightest_cpu_quota_counts(tmp_path, membership, files, cores):
    assert limits.cgroup_cores(tree(tmp_path, files), membership) == cores


@pytest.mark.parametrize(
    ("membership", "files", "memory"),
    [
        ("", {}, math.inf),
        (V2, {"job/step/memory.max": "max"}, math.inf),
        (V2, {"job/step/memory.max": "max", "job/memory.max": 500, "memory.max": 900, "other/memory.max": 1}, 500),
        (
            V2,
            {"memory.max": 900, "memory.current": 700, "memory.stat": "anon 400\nactive_file 100\ninactive_file 200"},
            500,
        ),
        (V1, {"memory/memory.limit_in_bytes": 900, "memory/memory.usage_in_bytes": 700}, 200),
        (V1, {"memory/job/step/memory.limit_in_bytes": 700, "memory/memory.limit_in_bytes": 2**63 - 4096}, 700),
    ],
)
def test_the_tightest_memory_limit_counts(tmp_path, membership, files, memory):
    assert limits.cgroup_memory(tree(tmp_path, files), membership) == memory


@pytest.mark.parametrize(("quota", "cores"), [("50000 100000", 1), ("250000 100000", 3), ("max 100000", 8)])
def test_the_defaults_respect_the_container_and_options_override_them(tmp_path, monkeypatch, quota, cores):
    tree(tmp_path / "sys/fs/cgroup", {"cpu.max": quota, "memory.max": 64 << 20})
    root = tree(tmp_path, {"proc/self/cgroup": V2.strip()})
    monkeypatch.setattr(os, "sched_getaffinity", lambda _: range(8))
    assert limits.local_machine(None, None, root)[:2] == (cores, 32 << 20)
    assert limits.local_machine(5, 1 << 30, root)[:2] == (5, 1 << 30)
