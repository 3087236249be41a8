"""A failure is one line on standard error, with the right status, and leaves nothing behind."""

import errno
import sys

import pytest
from support import write

import korean_tok as kt


@pytest.mark.parametrize(
    ("words", "message"),
    [
        ("train none.txt -o t", "none.txt: no such file"),
        ("train a.txt -o t", "largest size possible"),
        ("train a.txt -o t --method best", "Choose from: polyglot"),
        ("train a.txt -o a.txt", "a.txt is a file"),
        ("train a.txt -o .", "working directory"),
        ("train a.txt -o t --pattern (?", "--pattern"),
        ("train a.txt -o t --special-token a", "cannot be a special"),
        ("train a.txt -o t --mix a.txt", "--mix"),
        ("train -o t", "no corpus"),
        ("count a.txt -o c --shard 2/2", "--shard"),
        ("count a.txt -o c --sample 0", "--sample"),
        ("count a.txt -o c --workers 0", "--workers"),
        ("count a.txt -o c --encoding klingon", "--encoding"),
        ("count a.txt -o c --encoding idna", "--encoding"),
        ("count a.txt -o c --sample 0.00001", "picked none"),
        ("train a.txt -o t --special-token <\udcff>", "not UTF-8"),
        ("train a.txt -o t --require \udcff", "not UTF-8"),
        ("train a.txt -o t --pattern \udcff+", "--pattern"),
        ("segment \udcff", "UTF-8"),
        ("segment 가 --binding x", "--binding"),
        ("segment 가 --conllu --json", "is not JSON"),
        ("segment 가 --conllu --tags NN", "has every word"),
        ("segment 가 --field body", "need --corpus"),
        ("segment 가 --corpus a.txt", "not both"),
        ("encode none 가", "no such tokenizer"),
        ("encode mecab 가", "mecab is an analyser"),
        ("encode none --encoding klingon", "--encoding"),
        ("compare mecab --gold none", "none is not a file"),
        ("compare mecab --text a.txt --csv a.txt", "would be overwritten"),
        ("explain bpe 가 --steps 0", "--steps"),
        ("explain best 가", "Choose from: bpe, wordpiece, unigram"),
        ("export t --format onnx -o t.onnx", "Choose from: tiktoken, gguf"),
    ],
)
def test_bad_input_is_one_line_and_leaves_nothing(cli, tmp_path, words, message):
    write(tmp_path / "a.txt", "고양이가 물을 마신다")
    run = cli(*words.split(), status=2)
    assert run.out == ""
    assert message in run.err.splitlines()[-1]
    assert [path.name for path in tmp_path.iterdir()] == ["a.txt"]


@pytest.fixture
def fail_with(monkeypatch):
    """Make `korean-tok count` raise an error."""

    def install(error):
        def fail(*arguments, **keywords):
            raise error

        monkeypatch.setattr("korean_tok.api.count.count", fail)

    return install


@pytest.mark.parametrize(
    ("error", "status", "message"),
    [
        (kt.KoreanTokError("a worker died."), 1, "error: a worker died."),
        (OSError(errno.ENOSPC, "No space", "c"), 1, "error: c: the disk is full."),
        (OSError(errno.EACCES, "Denied"), 2, "error: Denied. Check the path"),
        (MemoryError(), 1, "error: out of memory."),
    ],
)
def test_each_kind_of_failure_has_its_status(cli, fail_with, error, status, message):
    fail_with(error)
    assert cli("count", "a.txt", "-o", "c", status=status).err.startswith(message)


def test_a_bug_keeps_its_traceback(cli, fail_with):
    fail_with(TypeError("a bug"))
    with pytest.raises(TypeError, match="a bug"):
        cli("count", "a.txt", "-o", "c")


@pytest.mark.parametrize(
    ("stream", "words"), [("stdin", "segment"), ("stdout", "segment 가"), ("stdin", "count - -o c")]
)
def test_a_closed_stream(cli, monkeypatch, stream, words):
    with monkeypatch.context() as patch:
        patch.setattr(sys, stream, None)  # as Python leaves it under `<&-` or `>&-`
        error = cli(*words.split(), status=2).err
    assert error.count("\n") == 1
    assert "is closed" in error
