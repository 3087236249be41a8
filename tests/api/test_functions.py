"""What each function adds to the layers below it, and that its command prints the same."""

import json

import pytest
from support import SAMPLE, write

import korean_tok as kt

BOM = "\ufeff"
HEADER = "id\ttoken\tbytes\tscript\tleft\tright\tmecab\tspelling"


def test_vocab_gives_rows_with_named_fields(small):
    rows = kt.vocab(small)
    assert [row.id for row in rows] == list(range(900))
    assert rows[0]._fields == (*HEADER.split("\t"), "count")

    (token_id,) = small.encode("에서")
    row = rows[token_id]
    assert (row.token, row.left, row.right, row.script) == ("에서", "에", "서", "hangul")
    assert row.count is None
    assert kt.vocab(small, search=None) == rows


def test_vocab_searches_and_counts(small, tmp_path):
    text = write(tmp_path / "a.txt", "에서\n에서\n에서")
    rows = kt.vocab(small, search="에서", text=text)
    assert all("에서" in row.token for row in rows)
    assert {row.token: row.count for row in rows if row.count} == {"에서": 3}


def test_vocab_writes_what_the_command_prints(cli, small, tmp_path):
    small.save("t")
    write(tmp_path / "a.txt", "에서")
    rows = kt.vocab("t", search="에서", text="a.txt", output="python.tsv")
    written = (tmp_path / "python.tsv").read_text("utf-8")
    assert written.splitlines() == [
        f"{BOM}{HEADER}\tcount",
        *("\t".join(map(str, r)) for r in rows),
    ]

    words = ["vocab", "t", "--search", "에서", "--text", "a.txt"]
    assert cli(*words).out == written  # the captured output is a new file, so it has the mark too
    assert cli(*words, "-o", "command.tsv").out == ""
    assert (tmp_path / "command.tsv").read_text("utf-8") == written
    assert cli("vocab", "t", "--search", "없는 말").out == f"{BOM}{HEADER}\n"


def test_vocab_warns_of_a_name_that_promises_another_format(small, tmp_path, caplog):
    kt.vocab(small, output=tmp_path / "a.tsv")
    assert not caplog.text
    kt.vocab(small, output=tmp_path / "a.XLSX")
    assert "a.XLSX is written as TSV" in caplog.text


@pytest.mark.parametrize("algorithm", ["bpe", "wordpiece", "unigram"])
def test_explain_returns_what_the_command_prints(cli, algorithm):
    printed = json.loads(cli("explain", algorithm, "학교에:5", "학교", "--steps", 1, "--json").out)
    assert printed["algorithm"] == algorithm
    assert kt.explain(algorithm, {"학교에": 5, "학교": 1}, steps=1) == printed
    assert kt.explain(algorithm, ["학교에:2", "학교", "학교에:3"], steps=1) == printed


def test_explain_says_that_unigram_has_no_steps(cli):
    assert "--steps" in cli("explain", "unigram", "학교", "--steps", 2).err
    assert cli("explain", "unigram", "학교").err == ""


def test_explain_passes_each_setting_on():
    # (a, b) occurs 3 times, and (c, d) once. WordPiece scores them 3/(3*3) and 1/(1*1).
    words = {"ab": 3, "cd": 1}
    assert [step["token"] for step in kt.explain("bpe", words)["steps"]] == ["ab", "cd"]
    assert [step["token"] for step in kt.explain("wordpiece", words, steps=1)["steps"]] == ["cd"]
    assert kt.explain("unigram", words)["word"] == "ab"
    assert kt.explain("unigram", words, word="cd")["word"] == "cd"
    assert list(kt.explain("bpe", {"a:b": 2})["words"]) == ["a:b"]


@pytest.mark.parametrize("words", [{}, {"학교": 0}, {"학교": 1.5}, {"": 1}, "학교:x", ["학\n교"]])
def test_explain_refuses_bad_words(words):
    with pytest.raises(kt.InputError, match="words"):
        kt.explain("bpe", words)


def test_explain_refuses_a_word_for_bpe():
    with pytest.raises(kt.InputError, match="is for unigram"):
        kt.explain("bpe", "학교", word="학교")


def test_export_writes_what_the_command_does(cli, small, tmp_path):
    small.save("t")
    assert kt.export("t", tmp_path / "python/t.gguf", format="gguf") == [tmp_path / "python/t.gguf"]
    notices = cli("export", "t", "--format", "gguf", "-o", "command/t.gguf").err
    assert notices.endswith("Wrote command/t.gguf.\n")
    assert (tmp_path / "command/t.gguf").read_bytes() == (tmp_path / "python/t.gguf").read_bytes()


def test_compare_takes_text_or_else_gold_or_else_the_sample(small, tmp_path):
    def count_lines(**keywords):
        return kt.compare(iter([small]), **keywords).to_dict()["text"]["lines"]

    gold = write(tmp_path / "gold.txt", "학교에\t학교/NNG+에/JKB\n\n책을\t책/NNG+을/JKO\n")
    assert count_lines(texts=["가", "나", "다"], gold=gold) == 3
    assert count_lines(gold=gold) == 2
    assert count_lines() == len(SAMPLE)


def test_a_tokenizer_records_the_command_that_makes_it(cli, small, tmp_path):
    def get_command(tokenizer):
        return " ".join(tokenizer.record["command"])

    small.save("t")
    write(tmp_path / "a.txt", "\n".join(SAMPLE))
    _, larger = kt.train("a.txt", vocab_size=[300, 400], workers=1)
    assert get_command(larger) == "korean-tok train a.txt --method polyglot --vocab-size 400"
    assert get_command(kt.extend("t", "a.txt", add=5)) == "korean-tok extend t a.txt --add 5"
    assert get_command(kt.prune("t", "a.txt")) == "korean-tok prune t a.txt"

    # No command could give texts that came from Python.
    assert kt.train(texts=SAMPLE, vocab_size=300).record["command"] is None
    assert kt.extend("t", texts=SAMPLE, add=5).record["command"] is None
    assert kt.prune("t", texts=SAMPLE).record["command"] is None
