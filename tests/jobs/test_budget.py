"""How a memory limit is read and divided."""

import pytest
from support import write

import korean_tok as kt
from korean_tok.jobs import budget
from korean_tok.jobs.budget import Budget, parse_memory, parse_size, plan_budget


@pytest.mark.parametrize(
    ("size", "kilo", "expected"),
    [("2K", 1024, 2048), ("1.5 MB", 1000, 1_500_000), ("2KiB", 1000, 2048), (7, 1000, 7)],
)
def test_sizes(size, kilo, expected):
    assert parse_size(size, "--size", kilo) == expected


@pytest.mark.parametrize(
    ("membership", "limits"),
    [
        ("0::/job/step", {"job/memory.max": "2000", "job/step/memory.max": "max"}),
        ("5:cpu:/x\n4:memory:/job", {"memory/job/memory.limit_in_bytes": "2000"}),
        ("0::/hidden/by/the/container", {"memory.max": "2000"}),
    ],
)
def test_a_cgroup_limit_is_found(tmp_path, membership, limits):
    write(tmp_path / "proc/self/cgroup", membership)
    for name, limit in limits.items():
        write(tmp_path / "sys/fs/cgroup" / name, f"{limit}\n")
    assert list(budget.read_cgroup_limits(tmp_path)) == [2000]


def test_a_memory_limit_limits_the_workers():
    assert [plan_budget(parse_memory(size), 64).workers for size in ("500M", "2G", "8GB")] == [
        1,
        3,
        18,
    ]
    for size in ("10M", "lots"):
        with pytest.raises(kt.InputError, match="--max-memory"):
            kt.count(texts=["가"], max_memory=size)


def test_a_cgroup_limit_limits_the_workers(monkeypatch):
    monkeypatch.setattr(budget, "read_cgroup_limits", lambda: [2 << 30])
    assert plan_budget(None, 64) == Budget(3 << 29, 2)
