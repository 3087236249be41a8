"""Runs that stop and resume, and runs that have workers."""

import errno
import os
import signal
import subprocess
import sys
import time

import psutil
import pytest
from support import rows_of, serving, small_units, varied_lines, write

import korean_tok as kt
from korean_tok.jobs import shard_store
from korean_tok.jobs.executors import MIN_POOL_BYTES, LocalExecutor, Task

LINES = varied_lines(240)


def heed_ctrl_c():
    """A background job starts with SIGINT ignored, and its children would inherit that."""
    signal.signal(signal.SIGINT, signal.SIG_DFL)


@pytest.mark.slow
def test_a_run_stopped_three_times_resumes(tmp_path):
    # Counting reads a pipe 4 MB at a time. The pipe stays open, so a run cannot end by itself.
    blocks = [f"{number}째 묶음에 든 글이다\n".encode() * 150_000 for number in range(8)]
    command = [sys.executable, "-m", "korean_tok", "count", "-", "-o", tmp_path / "c"]
    command += ["--workers", "2"]

    for shards, stop in [(2, signal.SIGKILL), (4, signal.SIGINT), (6, signal.SIGTERM)]:
        with subprocess.Popen(
            command, stdin=subprocess.PIPE, stderr=subprocess.DEVNULL, preexec_fn=heed_ctrl_c
        ) as process:
            # Each run gets two new blocks, which is enough work to start its workers.
            process.stdin.write(b"".join(blocks[: shards + 1]))
            process.stdin.flush()
            while len(list(tmp_path.glob("c.partial/*/[0-9a-f]*"))) < shards:
                assert process.poll() is None
                time.sleep(0.05)
            children = psutil.Process(process.pid).children(recursive=True)
            process.send_signal(stop)
            process.wait()
        assert process.returncode != 0 and not (tmp_path / "c").exists()
        while any(map(is_working, children)):
            time.sleep(0.05)

    done = subprocess.run(command, input=b"".join(blocks), capture_output=True, check=True)
    assert b"Resumed" in done.stderr
    words = {row["word"]: row["count"] for row in rows_of(kt.count(tmp_path / "c"))}
    assert words == {f"{n}째": 150_000 for n in range(8)} | dict.fromkeys(
        [" 묶음에", " 든", " 글이다"], 1_200_000
    )
    assert [path.name for path in tmp_path.iterdir()] == ["c"]


def is_working(process):
    try:
        return process.status() != psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return False


def test_a_small_corpus_starts_no_pool(tmp_path, monkeypatch):
    monkeypatch.setattr(LocalExecutor, "_start_pool", lambda self: pytest.fail("a pool started"))
    path = write(tmp_path / "a.txt", "\n".join(LINES[:100]))  # 17 KB
    counts = kt.count(path, texts=LINES[100:], workers=2, dedupe=True)
    assert kt.count([counts, counts], workers=2).texts == 2 * counts.texts


def test_enough_work_goes_to_other_processes_and_comes_back_in_order():
    executor = LocalExecutor(2)
    tasks = [Task(os.getpid, (), MIN_POOL_BYTES / 4, key=str(number)) for number in range(9)]
    try:
        assert list(executor.run(tasks[:3])) == [(key, os.getpid()) for key in "012"]
        keys, process_ids = zip(*executor.run(tasks), strict=True)
    finally:
        executor.close()
    assert "".join(keys) == "012345678" and os.getpid() not in process_ids


@pytest.mark.slow
def test_a_script_needs_no_main_guard(tmp_path):
    script = (
        "import multiprocessing\n"
        "multiprocessing.set_start_method('spawn')\n"
        "import korean_tok as kt\n"
        "print('once')\n"
        "print(kt.count(texts=['학교에 간다 ' * 10] * 40_000, workers=2).texts)\n"
    )
    done = subprocess.run(
        [sys.executable, write(tmp_path / "s.py", script)], capture_output=True, text=True
    )
    assert (done.stdout.split(), done.stderr) == (["once", "40000"], "")


@pytest.mark.extra
def test_ray_gives_the_same_counts(cli, tmp_path):
    corpus = write(tmp_path / "corpus.txt", "\n".join(LINES * 110))  # three work units
    local = {"RAY_USAGE_STATS_ENABLED": "0", "RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER": "0"}
    # Ray asks the clouds' metadata addresses where it runs. A proxy keeps that on loopback.
    with serving(lambda path: None) as proxy:
        local |= {"http_proxy": proxy, "no_proxy": "127.0.0.1,localhost"}
        cli("count", corpus, "-o", "c", "--executor", "ray", "--workers", 2, stdin=b"", **local)
    assert rows_of(kt.count("c")) == rows_of(kt.count(corpus, workers=1))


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


@pytest.mark.slow
def test_a_worker_that_dies_is_an_error(monkeypatch):
    small_units(monkeypatch, 10 * 170)
    parent = os.getpid()
    with pytest.raises(kt.KoreanTokError, match="worker process died"):
        kt.count(
            texts=LINES[:50], workers=2, segmenter=lambda text: os.getpid() == parent or os._exit(9)
        )


def test_a_work_folder_that_is_not_ours_is_left(tmp_path):
    kept = write(tmp_path / "notes.txt", "내 것")
    with pytest.raises(kt.InputError, match="did not write"):
        kt.count(texts=["가"], work_dir=tmp_path)
    assert kept.exists()


@pytest.mark.extra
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
