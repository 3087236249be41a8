"""No output harms an input, is read back as one, or is written by two runs."""

import os
import signal
import subprocess
import sys
import zipfile

import pytest
from support import SAMPLE, write

import korean_tok as kt
from korean_tok.support import guard


def snapshot(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}


def test_a_count_into_its_own_corpus_is_the_same_each_time(cli, tmp_path):
    write(tmp_path / "corpus/a.txt", "학교에 간다\n책을 읽었다")
    for n in "01":
        cli("count", "corpus", "-o", f"p/{n}.parquet")
    for _ in range(3):
        assert "of 2 texts" in cli("count", "corpus", "-o", "corpus/counts.parquet").err
        assert "of 4 texts" in cli("count", "p/*.parquet", "-o", "p/all.parquet").err
    assert "of 2 texts" in cli("count", "corpus", "-o", "elsewhere").err
    assert "of 4 texts" in cli("count", "corpus/counts.parquet", "corpus", "-o", "elsewhere").err
    assert "may count twice" in cli("count", "p", "-o", "elsewhere").err


def test_counts_that_a_folder_brings_with_its_text_are_named(cli, tmp_path):
    write(tmp_path / "corpus/a.txt", "학교에 간다")
    cli("count", "corpus/a.txt", "-o", "corpus/a.parquet")
    assert "a.parquet holds counts" in cli("count", "corpus", "-o", "all").err
    assert "holds counts" not in cli("count", "corpus/a.parquet", "corpus/a.txt", "-o", "all").err


def test_tokenizers_and_unfinished_work_are_never_corpus(cli, tmp_path):
    write(tmp_path / "corpus/a.txt", "\n".join(SAMPLE))
    write(tmp_path / "corpus/c.parquet.partial/korean-tok-shards/0123", b"\xff\x00")
    for _ in range(2):
        assert "60 texts" in cli("train", "corpus", "-o", "corpus/t", "--vocab-size", 300).err
    assert "of 60 texts" in cli("count", "corpus", "-o", "corpus/c.parquet").err
    assert "of 60 texts" in cli("count", "corpus/**/*", "-o", "corpus/c.parquet").err


@pytest.mark.parametrize(
    "command",
    [
        "export tok --format tiktoken -o tok/tokenizer",
        "export tok --format gguf -o tok/tokenizer_config.json",
        "export tok --format gguf -o tok/added_tokens.json",
        "vocab tok -o tok/tokenizer.json",
        "vocab tok --user-dict w.txt -o w.txt",
        "compare tok --text corpus --csv corpus/reviews.csv",
        "compare tok --text corpus/*.csv --html link",
        "compare mecab+tok --markdown tok/tokenizer.json",
        "compare tok --user-dict w.txt --csv w.txt",
        "compare tok --gold g.txt --details ./corpus/../g.txt",
        "compare tok --csv same --html same",
        "count p/0 p/1 -o p/0",
        "count p/* -o p/0",
        "count corpus -o corpus/reviews.csv",
        "discover corpus -o corpus/reviews.csv",
        "train corpus -o corpus",
        "train . -o corpus",
        "train link -o corpus",
        "train links -o links",
        "encode-corpus tok corpus -o corpus",
        "encode-corpus tok corpus -o tok",
        "prune tok corpus -o tok",
        "count file://ROOT/w.txt -o w.txt",
        "count zip://*.txt::file://ROOT/w.zip -o w.zip",
        "count corpus -o work --work-dir work/c",
        "extend tok corpus --add 1 -o tok",
        "train corpus -o tok --require-file tok/tokenizer_config.json",
    ],
)
def test_an_output_on_an_input_is_refused(cli, small, counts, tmp_path, command):
    small.save("tok")
    counts.save("p/0"), counts.save("p/1")
    (tmp_path / "link").symlink_to(write(tmp_path / "corpus/reviews.csv", "text\n학교에 간다"))
    write(tmp_path / "w.txt", "갓생"), write(tmp_path / "g.txt", "학교+에")
    with zipfile.ZipFile(tmp_path / "w.zip", "w") as archive:
        archive.writestr("w.txt", "갓생")
    (tmp_path / "links").mkdir()
    (tmp_path / "links/w.txt").symlink_to(tmp_path / "w.txt")
    command = command.replace("ROOT", str(tmp_path))
    before = snapshot(tmp_path)
    assert "overwritten" in cli(*command.split(), status=2).err
    refusal = cli(*command.split(), "--overwrite", status=2).err
    assert "is an input" in refusal or "both written" in refusal
    assert snapshot(tmp_path) == before


@pytest.mark.parametrize("place", ["c", "shared"])
def test_a_second_run_in_one_place_is_refused_at_its_start(cli, tmp_path, place):
    write(tmp_path / "a.txt", "가")
    with guard.reserve(tmp_path / place):
        done = cli("count", "a.txt", "-o", "c", "--work-dir", "shared", stdin=b"", status=2)
    assert "another run is writing" in done.err and "Read" not in done.err
    assert [path.name for path in tmp_path.iterdir()] == ["a.txt"]


# The command, with a learner that says when it starts, and then waits for its standard input.
WAITING_COMMAND = """
import sys
from korean_tok.cli import main
from korean_tok.training import trainer

def wait(*arguments):
    print("learning", flush=True)
    sys.stdin.read()

trainer._Run.learn = wait
main(sys.argv[1:])
"""


@pytest.mark.slow
def test_a_stopped_run_cleans_up_and_a_killed_one_is_cleaned_up_after(cli, tmp_path):
    write(tmp_path / "a.txt", "\n".join(SAMPLE))
    scratch = tmp_path / "tmp"
    scratch.mkdir()
    arguments = ["train", "a.txt", "-o", "t", "--vocab-size", "500"]

    for stop, leaves_files in ((signal.SIGTERM, False), (signal.SIGKILL, True)):
        with subprocess.Popen(
            [sys.executable, "-c", WAITING_COMMAND, *arguments],
            env=os.environ | {"TMPDIR": str(scratch)},
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.DEVNULL,
        ) as process:
            assert process.stdout.readline() == b"learning\n"
            assert list(scratch.glob("*/files/counts.parquet"))
            process.send_signal(stop)
            process.wait()
        assert bool(list(scratch.iterdir())) == leaves_files
        assert bool(list(tmp_path.glob(".t.*"))) == leaves_files

    cli(*arguments, stdin=b"", TMPDIR=str(scratch))
    assert sorted(path.name for path in tmp_path.iterdir()) == ["a.txt", "t", "tmp"]
    assert not list(scratch.iterdir()) and kt.load("t").vocab_size == 500
