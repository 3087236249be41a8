import json
import shlex
import subprocess
import sys

import pytest
from support import AWKWARD, SAMPLE, write

import korean_tok as kt

LINES = [text for text in AWKWARD if "\n" not in text]
STDIN = "".join(f"{line}\n" for line in LINES).encode()
ASCII_LOCALE = {"LC_ALL": "C", "PYTHONIOENCODING": "ascii"}


def test_segment_gives_a_line_for_each_line(cli):
    found = list(
        map(json.loads, cli("segment", "--json", stdin=STDIN, **ASCII_LOCALE).out.splitlines())
    )
    assert ["".join(piece["text"] for piece in pieces) for pieces in found] == LINES
    assert found[0][0] == {
        "text": "어제",
        "tag": "MAG",
        "start": 0,
        "end": 2,
        "parts": [{"form": "어제", "tag": "MAG"}],
        "guessed": False,
    }
    assert cli("segment", "방에 간다").out == "방/NNG 에/JKB ␣ 간다/VV+EC\n"


@pytest.mark.parametrize("flag", ["--json", "--ids"])
def test_encode_into_decode(cli, small, flag):
    small.save("t")
    encoded = cli("encode", "t", flag, stdin=STDIN, **ASCII_LOCALE).out
    assert cli("decode", "t", stdin=encoded.encode(), **ASCII_LOCALE).out.encode() == STDIN


def test_a_pipe_is_answered_line_by_line():
    command = [sys.executable, "-m", "korean_tok", "segment"]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as process:
        process.stdin.write("학교\n".encode())
        process.stdin.flush()
        assert process.stdout.readline().decode() == "학교/NNG\n"


def test_count_then_train_several_sizes(cli, tmp_path):
    corpus = write(tmp_path / "글.txt", "\n\n".join(SAMPLE))
    said = cli("count", corpus, "-o", "c.parquet").err
    assert (
        f"Read 60 texts ({len(''.join(SAMPLE)):,} characters)" in said
        and "Skipped 59 empty texts" in said
    )
    cli("train", "c.parquet", "-o", "t", "--vocab-size", "400,1200", "--vocab-size", "1,000")
    assert [kt.load(f"t/{size}").vocab_size for size in (400, 1200, 1000)] == [400, 1200, 1000]


@pytest.mark.parametrize(
    ("words", "said"),
    [
        (["train", "none.txt", "-o", "t"], "none.txt: no such file"),
        (["train", "a.txt", "-o", "t"], "largest size possible"),
        (["train", "a.txt", "-o", "t", "--method", "best"], "Choose from: polyglot"),
        (["train", "a.txt", "-o", "a.txt"], "a.txt is a file"),
        (["train", "a.txt", "-o", "."], "did not write"),
        (["train", "a.txt", "-o", "t", "--pattern", "(?"], "--pattern"),
        (["train", "a.txt", "-o", "t", "--special-token", "a"], "cannot be a special"),
        (["train", "a.txt", "-o", "t", "--mix", "a.txt"], "--mix"),
        (["train", "-o", "t"], "no corpus"),
        (["count", "a.txt", "-o", "c", "--shard", "2/2"], "--shard"),
        (["count", "a.txt", "-o", "c", "--sample", "0"], "--sample"),
        (["count", "a.txt", "-o", "c", "--workers", "0"], "--workers"),
        (["count", "a.txt", "-o", "c", "--encoding", "klingon"], "--encoding"),
        (["count", "a.txt", "-o", "c", "--encoding", "idna"], "--encoding"),
        (["count", "a.txt", "-o", "c", "--sample", "0.00001"], "picked none"),
        (["train", "a.txt", "-o", "t", "--special-token", "<\udcff>"], "not UTF-8"),
        (["train", "a.txt", "-o", "t", "--require", "\udcff"], "not UTF-8"),
        (["train", "a.txt", "-o", "t", "--pattern", "\udcff+"], "--pattern"),
        (["segment", "\udcff"], "UTF-8"),
        (["encode", "none", "가"], "no such tokenizer"),
        (["compare", "mecab", "--gold", "none"], "none is not a file"),
        (["compare", "mecab", "--text", "a.txt", "--csv", "a.txt"], "would be overwritten"),
        (["segment", "가", "--binding", "x"], "--binding"),
    ],
)
def test_bad_input_is_one_line_and_leaves_nothing(cli, tmp_path, words, said):
    write(tmp_path / "a.txt", "고양이가 물을 마신다")
    done = cli(*words, status=2)
    assert done.out == "" and said in done.err.splitlines()[-1]
    assert [path.name for path in tmp_path.iterdir()] == ["a.txt"]


def test_bad_ids(cli, small):
    small.save("t")
    assert "no id 900" in cli("decode", "t", 900, status=2).err
    assert "not an id" in cli("decode", "t", "x", status=2).err


def test_importing_and_help_are_light():
    script = (
        "import sys, korean_tok.cli\n"
        "try: korean_tok.cli.main(['--help'])\n"
        "except SystemExit: print('modules:', *sys.modules)"
    )
    shown, modules = subprocess.check_output([sys.executable, "-c", script], text=True).split(
        "modules:"
    )
    loaded = set(modules.split())
    assert "reproduce" in shown
    assert not loaded & {
        "numpy",
        "numba",
        "pyarrow",
        "tokenizers",
        "sentencepiece",
        "_mecab",
        "fsspec",
        "regex",
    }


def test_the_public_names():
    assert all(getattr(kt, name) for name in kt.__all__)
    with pytest.raises(TypeError, match="vocabsize"):
        kt.train(texts=["가"], vocabsize=5)


@pytest.mark.parametrize(
    "options",
    [
        {"method": "unigram", "digits": 2},
        {"require": ["C++"]},
        {"vocab_size": 100},
        {"method": "phrase", "pattern": "(?"},
        {"method": "mecab-vocab", "segmenter": str.split},
        {"method": "word", "nfc": True},
        {"executor": "slurm"},
        {"max_memory": "1K"},
    ],
)
def test_options_are_checked_before_any_text_is_read(options):
    unread = iter(["가"])
    with pytest.raises(kt.InputError):
        kt.train(texts=unread, **options)
    assert list(unread) == ["가"]


def test_a_files_name_as_text_is_named(cli, small, tmp_path):
    small.save("t")
    write(tmp_path / "notes.jsonl", "{}")
    assert "warning: TEXT is the text itself" in cli("encode", "t", "notes.jsonl").err


@pytest.mark.parametrize("command", ["segment <&-", "segment 가 >&-", "count - -o c <&-"])
def test_a_closed_stream(tmp_path, command):
    line = f"{shlex.quote(sys.executable)} -m korean_tok {command}"
    done = subprocess.run(["sh", "-c", line], cwd=tmp_path, capture_output=True, text=True)
    assert (done.returncode, done.stderr.count("\n")) == (2, 1) and "is closed" in done.stderr
