"""Each command reads its input and prints its result."""

import io
import json
import re
import sys

import pytest
from support import AWKWARD, SAMPLE, write

import korean_tok as kt
from korean_tok.cli import printing

LINES = [text for text in AWKWARD if "\n" not in text]
STDIN = "".join(f"{line}\n" for line in LINES).encode()
ASCII_LOCALE = {"LC_ALL": "C", "PYTHONIOENCODING": "ascii"}


@pytest.fixture
def pipe(cli, monkeypatch):
    """Run a command in this process, with some bytes as its standard input."""

    def run(content, *words, **keywords):
        monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(content)))
        return cli(*words, **keywords)

    return run


@pytest.fixture
def saved(cli, small, tmp_path):
    """Put the tokenizer `t`, and the texts `a.txt` and `b.txt`, where the command runs."""
    small.save("t")
    write(tmp_path / "a.txt", "\n".join(SAMPLE[:45]))
    write(tmp_path / "b.txt", "\n".join(SAMPLE[45:]))


def test_segment_gives_a_line_for_each_line_in_any_locale(cli):
    printed = cli("segment", "--json", stdin=STDIN, **ASCII_LOCALE).out
    lines = [json.loads(line) for line in printed.splitlines()]
    assert ["".join(morpheme["text"] for morpheme in line) for line in lines] == LINES
    assert lines[0][0] == {
        "text": "어제",
        "tag": "MAG",
        "start": 0,
        "end": 2,
        "parts": [{"form": "어제", "tag": "MAG"}],
        "guessed": False,
    }


def test_the_forms_that_segment_prints(cli, tmp_path):
    assert cli("segment", "방에 간다").out == "방/NNG 에/JKB ␣ 간다/VV+EC\n"
    assert cli("segment", "").out == "\n"
    assert cli("segment", "했다 xqz", "--parts").out.startswith("하/VV+았/EP 다/")
    assert cli("segment", "뷁쉛", "--parts").out.endswith("?\n")
    assert cli("segment", "방에 간다", "--tags", "NN").out == "방/NNG\n"
    assert "\n1\t방에\t방+에\t" in cli("segment", "방에", "--conllu").out

    write(tmp_path / "a.jsonl", '{"body": "학교"}')
    assert cli("segment", "--corpus", "a.jsonl", "--field", "body").out == "학교/NNG\n"


@pytest.mark.parametrize("flag", ["--json", "--ids"])
def test_encode_into_decode(pipe, saved, flag):
    encoded = pipe(STDIN, "encode", "t", flag).out
    assert pipe(encoded.encode(), "decode", "t").out.encode() == STDIN


def test_encode_prints_the_same_in_batches(cli, small, saved, monkeypatch):
    monkeypatch.setattr(printing, "_WORDS_AT_ONCE", 2)
    monkeypatch.setattr(printing, "_JSON_ITEMS_AT_ONCE", 2)
    ids, tokens, offsets = small.tokenize(SAMPLE[0])
    expected = {"ids": ids, "tokens": tokens, "offsets": offsets}
    printed = cli("encode", "t", SAMPLE[0], "--json").out
    assert printed == json.dumps(expected, ensure_ascii=False) + "\n"
    assert cli("encode", "t", SAMPLE[0]).out == " ".join(tokens) + "\n"


def test_encode_reads_another_encoding(pipe, saved):
    assert (
        pipe("에서\n".encode("utf-16-le"), "encode", "t", "--encoding", "utf-16-le").out == "에서\n"
    )


def test_encode_warns_of_a_files_name_as_its_text(cli, saved):
    assert "warning: TEXT is the text itself" in cli("encode", "t", "a.txt").err


def test_decode_escapes_control_characters_only_on_a_terminal(cli, small, saved, monkeypatch):
    ids = small.encode("가\x1b\t나")
    assert cli("decode", "t", *ids).out == "가\x1b\t나\n"
    monkeypatch.setattr(printing, "is_terminal", lambda stream: True)
    shown = cli("decode", "t", *ids).out
    assert "\x1b" not in shown
    assert shown.endswith("\t나\n")


def test_decode_refuses_what_is_not_an_id(cli, pipe, saved):
    assert "no id 900" in cli("decode", "t", 900, status=2).err
    assert "ID: 'x' is not an id" in cli("decode", "t", "x", status=2).err
    assert "standard input, line 2: '-1'" in pipe(b"[5, 6]\n-1\n", "decode", "t", status=2).err


def test_count_then_train_several_sizes(cli, tmp_path):
    corpus = write(tmp_path / "글.txt", "\n\n".join(SAMPLE))
    notices = cli("count", corpus, "-o", "c.parquet").err
    assert f"Read 60 texts ({len(''.join(SAMPLE)):,} characters)" in notices
    assert "Skipped 59 empty texts" in notices
    assert "Wrote c.parquet: the counts of 60 texts" in notices

    cli("train", "c.parquet", "-o", "t", "--vocab-size", "400,1200", "--vocab-size", "1,000")
    assert [kt.load(f"t/{size}").vocab_size for size in (400, 1200, 1000)] == [400, 1200, 1000]
    notices = cli("train", "c.parquet", "-o", "one", "--vocab-size", 400).err
    assert "Wrote one: polyglot, 400 tokens." in notices


def test_extend_prune_discover_and_encode_corpus_say_what_they_wrote(cli, saved):
    assert "Wrote x: 905 tokens." in cli("extend", "t", "a.txt", "--add", 5, "-o", "x").err
    assert "400 of 905 tokens" in cli("prune", "x", "b.txt", "--vocab-size", 400, "-o", "p").err
    assert kt.load("p").vocab_size == 400
    assert "tokens of 15 texts" in cli("encode-corpus", "p", "b.txt", "-o", "ids").err
    assert "Wrote w.tsv: 0 words" in cli("discover", "b.txt", "-o", "w.tsv").err


def test_compare_writes_each_kind_of_file(cli, saved, tmp_path):
    write(tmp_path / "gold.txt", "학교에\t학교/NNG+에/JKB\n책을\t책/NNG+을/JKO\n")
    expected = kt.compare(["t"], "b.txt", "gold.txt")
    words = ["compare", "t", "--text", "b.txt", "--gold", "gold.txt"]
    kinds = ("html", "markdown", "csv", "latex")
    file_flags = [f"--{kind}={kind}" for kind in (*kinds, "details", "pdf")]

    assert json.loads(cli(*words, *file_flags, "--json").out) == expected.to_dict()
    for kind in kinds:
        content = getattr(expected, f"to_{kind}")(tmp_path / "from-python" / kind)
        assert (tmp_path / kind).read_text("utf-8") == content
    assert (tmp_path / "pdf").read_bytes() == expected.to_pdf()
    details = (tmp_path / "details").read_text("utf-8").splitlines()
    assert len([json.loads(line) for line in details]) == 2
    assert cli(*words, "--breakdown").out == expected.to_text(breakdown=True, width=160)


def test_probe_prints_a_table_or_json(cli, saved, tmp_path):
    words = ["probe", "t", "--train", "a.txt", "--text", "b.txt"]
    assert json.loads(cli(*words, "--json").out)["test"]["texts"] == 15
    assert "bits per byte" in cli(*words, "--html", "probe.html").out
    assert (tmp_path / "probe.html").exists()


def test_inspect_and_explain_print_tables(cli, saved):
    shown = cli("inspect", "t").out
    assert "900" in shown
    assert not shown.startswith("{")
    assert "Step 1: merge (학, 교)" in cli("explain", "bpe", "학교").out


def test_adapt_prints_its_record(cli, monkeypatch):
    before = {
        "tokens": 1234,
        "bits_per_byte": 1.5,
        "break_chance": 0.02,
        "samples": 9,
        "broken_samples": 1,
        "bytes_per_generated_token": 2.5,
        "examples": [{"prompt": "학교", "text": "에\x1b[2J"}],
    }
    after = before | {"tokens": 99, "bits_per_byte": None, "break_chance": None}
    record = {
        "rows": {"kept": 1000, "new": 20},
        "parameters": {"before": 2000, "after": 2100},
        "checks": [],
        "text": {"before": before, "untuned": after, "after": after},
    }
    monkeypatch.setattr("korean_tok.api.adapt.adapt", lambda *arguments: record)
    run = cli("adapt", "model", "t", "-o", "out")
    assert "1,000 tokens kept their rows, and 20 are new" in run.err
    assert "2,100 parameters, 105.0% of the former" in run.err
    table = "original 1,234 1.5000 2.00% 1 of 9 2.50 untuned 99 – – 1 of 9 2.50"
    assert table in " ".join(run.out.split())
    assert "[2J" in run.out and "\x1b" not in run.out
    assert (
        json.loads(cli("adapt", "model", "t", "-o", "out", "--json").out) == {"format": 1} | record
    )


def test_help_groups_the_commands_by_job(cli):
    groups = re.findall(r"(?m)^(\S.*):\n((?:  .*\n)+)", cli("--help").out)
    names_by_job = {job: re.findall(r"(?m)^  (\w\S*)", rows) for job, rows in groups}
    assert names_by_job["Start here"] == ["reproduce", "view"]
    assert "train" in names_by_job["Build a vocabulary"]
    assert "compare" in names_by_job["Compare segmentation"]
    assert "probe" in names_by_job["Study morpheme boundaries"]


def test_help_shows_defaults_and_choices(cli):
    shown = " ".join(cli("train", "--help").out.split())
    assert "Usage: korean-tok train [OPTIONS] [CORPUS]..." in shown
    assert "Arguments: [CORPUS]... Files" in shown
    assert "--document line|file|auto" in shown
    assert "[default: line]" in shown
    assert "[default: 0]" in shown
    assert "[default: None]" not in shown
    assert "[default: False]" not in shown
    assert "--shard" not in shown
    assert cli("--version").out == f"korean-tok {kt.__version__}\n"
