import errno
import os
import signal
import subprocess
import sys
import time

import psutil
import pytest
from support import rows_of, small_units, varied_lines, write

import korean_tok as kt
from korean_tok.jobs import budget, shard_store
from korean_tok.jobs.budget import Budget, parse_memory

LINES = varied_lines(150_000)


@pytest.fixture(scope="module")
def corpus(tmp_path_factory):
    return write(tmp_path_factory.mktemp("long") / "corpus.txt", "\n".join(LINES))


@pytest.fixture(scope="module")
def expected(corpus):
    return kt.count(corpus, workers=1).to_arrow()


def test_a_run_stopped_three_times_resumes(corpus, expected, tmp_path):
    command = [
        sys.executable,
        "-m",
        "korean_tok",
        "count",
        corpus,
        "-o",
        tmp_path / "c",
        "--workers",
        "2",
    ]

    def finished():
        return len(list(tmp_path.glob("c.partial/*/[0-9a-f]*")))

    for stop in (signal.SIGKILL, signal.SIGINT, signal.SIGTERM):
        before = finished()
        with subprocess.Popen(command, stderr=subprocess.DEVNULL) as process:
            while finished() < before + 2:
                assert process.poll() is None
                time.sleep(0.01)
            children = psutil.Process(process.pid).children(recursive=True)
            process.send_signal(stop)
        assert process.returncode != 0 and not (tmp_path / "c").exists()
        _, alive = psutil.wait_procs(children, timeout=20)
        assert all(child.status() == psutil.STATUS_ZOMBIE for child in alive)
    done = subprocess.run(command, capture_output=True, text=True, check=True)
    assert "Resumed" in done.stderr
    assert kt.count(tmp_path / "c").to_arrow().equals(expected)
    assert [path.name for path in tmp_path.iterdir()] == ["c"]


def test_after_a_full_disk_a_changed_input_and_a_damaged_shard_are_noticed(
    cli, tmp_path, monkeypatch
):
    small_units(monkeypatch, 50 * 170)
    paths = [write(tmp_path / f"{n}.txt", "\n".join(LINES[40 * n :][:40])) for n in range(6)]
    write_file = shard_store.write_file

    def filling(target, content):
        if len(list(target.parent.glob("*"))) == 4:
            raise OSError(errno.ENOSPC, "No space left on device")
        written.append(target)
        write_file(target, content)

    written = []
    with monkeypatch.context() as patch:
        patch.setattr(shard_store, "write_file", filling)
        assert "disk is full" in cli("count", *paths, "-o", "c", "--workers", 1, status=1).err
    written[1].write_bytes(written[1].read_bytes()[:-9])
    changed = ["바뀐 줄", *LINES[1:240]]
    write(paths[0], "\n".join(changed[:40]))
    assert "Resumed: 2 of 6" in cli("count", *paths, "-o", "c", "--workers", 1).err
    assert rows_of(kt.count("c")) == rows_of(kt.count(texts=changed, workers=1))


def test_a_worker_that_dies_is_an_error(monkeypatch):
    small_units(monkeypatch, 10 * 170)
    parent = os.getpid()
    with pytest.raises(kt.KoreanTokError, match="worker process died"):
        kt.count(
            texts=LINES[:50], workers=2, segmenter=lambda text: os.getpid() == parent or os._exit(9)
        )


def test_a_script_needs_no_main_guard(tmp_path):
    script = (
        "import multiprocessing\nmultiprocessing.set_start_method('spawn')\n"
        "import korean_tok as kt\nprint('once')\n"
        "print(kt.count(texts=map(str, range(120_000)), workers=2).texts)\n"
    )
    done = subprocess.run(
        [sys.executable, write(tmp_path / "s.py", script)], capture_output=True, text=True
    )
    assert (done.stdout.split(), done.stderr) == (["once", "120000"], "")


def test_ray_gives_the_same_counts(cli, corpus, expected):
    local = {"RAY_USAGE_STATS_ENABLED": "0", "RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER": "0"}
    cli("count", corpus, "-o", "c", "--executor", "ray", "--workers", 2, stdin=b"", **local)
    assert kt.count("c").to_arrow().equals(expected)


def test_a_memory_limit_limits_the_workers():
    assert [Budget.of(parse_memory(size), 64).workers for size in ("500M", "2G", "8GB")] == [
        1,
        3,
        18,
    ]
    for size in ("10M", "lots"):
        with pytest.raises(kt.InputError, match="--max-memory"):
            kt.count(texts=["가"], max_memory=size)


def test_a_work_folder_that_is_not_ours_is_left(tmp_path):
    kept = write(tmp_path / "notes.txt", "내 것")
    with pytest.raises(kt.InputError, match="did not write"):
        kt.count(texts=["가"], work_dir=tmp_path)
    assert kept.exists()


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
    assert list(budget.cgroup_limits(tmp_path)) == [2000]


def test_a_cgroup_limit_limits_the_workers(monkeypatch):
    monkeypatch.setattr(budget, "cgroup_limits", lambda: [2 << 30])
    assert Budget.of(None, 64) == Budget(3 << 29, 2)


def test_a_ray_cluster_of_another_version_is_named(monkeypatch):
    import ray

    def refuse(*given, **options):
        raise RuntimeError("Version mismatch: The cluster was started with:\n Ray: 2.0.0")

    monkeypatch.setattr(ray, "init", refuse)
    with pytest.raises(kt.InputError, match=r"Ray: 2\.0\.0.*same versions"):
        kt.count(texts=["가"], ray_address="127.0.0.1:1")


def test_shards_of_another_recipe_are_not_resumed(tmp_path, monkeypatch, caplog):
    def interrupted():
        yield from LINES[:200]
        raise KeyboardInterrupt

    small_units(monkeypatch, 50 * 170)
    options = {"workers": 1, "work_dir": tmp_path / "work"}
    with pytest.raises(KeyboardInterrupt):
        kt.count(texts=interrupted(), analysis="fast", **options)
    assert len(list(tmp_path.glob("work/*/*"))) >= 2
    assert rows_of(kt.count(texts=LINES[:200], **options)) == rows_of(kt.count(texts=LINES[:200]))
