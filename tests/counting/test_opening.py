"""Every job opens a corpus in one way."""

import pytest
from support import SAMPLE, rows_of, write

import korean_tok as kt


@pytest.mark.parametrize(
    "command",
    [
        "count a.txt -o c",
        "train a.txt -o out",
        "reproduce a.txt --offline",
        "extend t a.txt --add 5 -o out",
        "prune t a.txt -o out",
        "encode-corpus t a.txt -o out",
        "discover a.txt -o out",
        "compare t --text a.txt",
        "probe t --train a.txt",
        "inspect t --text a.txt",
        "vocab t --text a.txt",
        "segment --corpus a.txt",
    ],
)
def test_every_command_refuses_a_read_as_that_has_no_effect(cli, small, tmp_path, command):
    small.save("t")
    write(tmp_path / "a.txt", SAMPLE[0])
    refusal = cli(*command.split(), "--read-as", "other:skip-bad", status=2).err
    assert "--read-as names other, which holds no text file" in refusal


def test_read_as_may_name_either_corpus_of_a_run(cli, small, tmp_path):
    small.save("t")
    write(tmp_path / "train.txt", "\n".join(SAMPLE[:50]))
    write(tmp_path / "test.txt", "\n".join(SAMPLE[50:]))
    corpora = ["--train", "train.txt", "--text", "test.txt"]
    said = cli("probe", "t", *corpora, "--read-as", "test.txt:document=file").err
    assert "Read 1 text " in said and "Read 50 texts" in said


def test_counts_are_refused_where_text_is_needed(small, counts, tmp_path):
    counts.save(tmp_path / "c")
    for given in (tmp_path / "c", counts):
        with pytest.raises(kt.InputError, match=r"is a counts file\. Give text here"):
            kt.compare([small], text=given)


def test_a_source_has_its_own_reading_options(cli, tmp_path):
    write(tmp_path / "code/a.py", "def f():\n    pass\n")
    write(tmp_path / "posts/a.jsonl", '{"title": "첫눈", "story": "눈이 왔다"}\n')
    given = "count", "code", "posts", "-o", "c", "--read-as", "posts:field=title"
    assert "code/a.py is source code, and is read line by line" in cli(*given).err
    for whole in (("--read-as", "code:document=file"), ("--document", "auto")):
        assert "warning" not in cli(*given, *whole).err
        assert {row["word"] for row in rows_of(kt.count("c"))} == {
            "def",
            " f():\n    pass\n",
            "첫눈",
        }
    assert "holds no text file" in cli(*given, "--read-as", "other:skip-bad", status=2).err
    assert "Choose from: field" in cli(*given, "--read-as", "code:size=3", status=2).err
