"""Keywords are checked as flags are, before any work."""

from pathlib import Path

import numpy as np
import pytest
from support import SAMPLE, write

import korean_tok as kt


@pytest.fixture(autouse=True)
def in_scratch_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.mark.parametrize(
    ("keyword", "value"),
    [
        ("workers", "two"),
        ("workers", 0),
        ("seed", 1.5),
        ("dedupe", "no"),
        ("digits", True),
        ("digits", "3"),
        ("nfc", "no"),
        ("max_token_length", "8x"),
        ("max_token_length", 0),
        ("vocab_size", 1e3),
        ("vocab_size", [400, 1e3]),
        ("vocab_size", "8x"),
        ("method", ["bpe"]),
        ("executor", "slurm"),
        ("max_memory", "1K"),
        ("sample", 1.5),
        ("require", [123]),
        ("special_tokens", ""),
        ("special_tokens", False),
        ("chat_template", False),
        ("user_dict", "missing.txt"),
        ("mix", {"a.txt": "20%"}),
        ("read_as", {"a.txt": {"skip_bad": "no"}}),
        ("segmenter", 5),
        ("corpus", 5),
    ],
)
def test_a_wrong_value_is_refused_by_name_before_any_text_is_read(keyword, value):
    unread = iter(["가"])
    with pytest.raises(kt.InputError, match=keyword):
        kt.train(texts=unread, **{keyword: value})
    assert list(unread) == ["가"]


@pytest.mark.parametrize(
    "keywords",
    [
        {"method": "unigram", "digits": 2},
        {"require": ["C++"]},
        {"vocab_size": 100},
        {"method": "phrase", "pattern": "(?"},
        {"method": "mecab-vocab", "segmenter": str.split},
        {"method": "word", "nfc": True},
    ],
)
def test_options_that_do_not_fit_together_are_refused_before_any_text_is_read(keywords):
    unread = iter(["가"])
    with pytest.raises(kt.InputError):
        kt.train(texts=unread, **keywords)
    assert list(unread) == ["가"]


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: kt.extend("t", "a.txt", add="many"), "add cannot be 'many'. Give a whole number."),
        (lambda: kt.extend("t", "a.txt", add=None), "add cannot be None"),
        (lambda: kt.train("a.txt", "bpe", True), "vocab_size cannot be True"),
        (lambda: kt.load(5), "Give a Tokenizer object, or another library's tokenizer, or a str"),
        (lambda: kt.train(texts=5), "texts cannot be 5"),
        (lambda: kt.reproduce(vocab_size="400,5000"), "vocab_size cannot be '400,5000'"),
        (lambda: kt.export("t", "t.onnx", format="onnx"), "format cannot be 'onnx'"),
        (lambda: kt.explain("bpe", "학교", steps=0), "steps cannot be 0"),
        (lambda: kt.explain("bpe", "학교", steps=2.5), "steps cannot be 2.5"),
        (lambda: kt.segment(None), "text cannot be None. Give a string."),
        (lambda: kt.compare({1: "mecab"}), "tokenizers cannot hold 1"),
        (lambda: kt.probe("t", "a.txt", model_size="tiny"), "is the keyword model_size"),
    ],
)
def test_named_parameters_are_checked_too(call, message, tmp_path):
    with pytest.raises(kt.InputError, match=message):
        call()
    assert list(tmp_path.iterdir()) == []


def test_counts_are_refused_as_such_where_text_is_needed(small, counts):
    with pytest.raises(kt.InputError, match="Give text here"):
        kt.compare(small, text=[counts])


def test_the_command_does_not_mention_the_keyword(cli):
    error = cli("train", "a.txt", "-o", "t", "--max-token-length", 0, status=2).err
    assert error == "error: --max-token-length cannot be 0. Use 1 or more.\n"


def test_an_unknown_keyword_suggests_the_nearest():
    with pytest.raises(TypeError, match=r"train\(\) .* 'vocabsize'. Did you mean 'vocab_size'\?"):
        kt.train(texts=["가"], vocabsize=5)
    with pytest.raises(TypeError, match=r"'zzz'. help\(korean_tok.segment\) lists"):
        kt.segment("가", zzz=5)


def test_too_many_or_too_few_arguments():
    with pytest.raises(TypeError, match="positional"):
        kt.segment("가", "mecab")
    with pytest.raises(TypeError, match="'add'"):
        kt.extend("t", "a.txt")


def test_other_spellings_of_a_value_give_the_same_tokenizer_and_record():
    write(Path("a.txt"), "\n".join(SAMPLE))
    plain = kt.train("a.txt", "bpe", 400, digits=2, min_count=2, skip_bad=True, require=["abc"])
    other = kt.train(
        Path("a.txt"),
        "bpe",
        np.int64(400),
        digits=np.int32(2),
        min_count=2.0,
        skip_bad=1,
        require=(token for token in ["abc"]),
        seed=None,
        work_dir=False,
    )
    assert other.files() == plain.files()
    assert other.record == plain.record
    other.save("t")  # its record holds nothing that JSON lacks


@pytest.mark.parametrize(
    "keywords",
    [
        {"skip_bad": ""},
        {"dedupe": []},
        {"pattern": False},
        {"field": []},
        {"require": False},
        {"user_dict": False},
    ],
    ids=str,
)
def test_an_empty_value_of_another_type_changes_nothing(keywords):
    plain = kt.train(texts=SAMPLE, method="bpe", vocab_size=300)
    assert kt.train(texts=SAMPLE, method="bpe", vocab_size=300, **keywords).files() == plain.files()


def test_any_whole_number_turns_a_switch_on():
    assert kt.count(texts=["가", None], skip_bad=2).texts == 1


def test_none_gives_a_parameter_its_default(small):
    kt.encode_corpus(small, output=None, texts="학교에 간다")
    assert Path("ids").is_dir()


def test_texts_may_be_anything_that_can_be_indexed():
    class Dataset:
        def __getitem__(self, index):
            return SAMPLE[index]

    assert kt.count(texts=Dataset()).texts == len(SAMPLE)


def test_a_list_of_sizes_gives_a_list(counts):
    assert kt.train(counts, vocab_size="1,000").vocab_size == 1000
    assert [t.vocab_size for t in kt.train(counts, vocab_size=iter([400]))] == [400]
    assert [t.vocab_size for t in kt.train(counts, vocab_size="400, 500")] == [400, 500]


def test_an_error_that_names_a_flag_has_a_note_with_the_keyword():
    with pytest.raises(kt.InputError) as refusal:
        kt.count(texts=["가", None])
    assert refusal.value.__notes__ == ["In Python, --skip-bad is the keyword skip_bad."]


def test_a_switch_with_an_opposite_has_that_note_too(counts):
    with pytest.raises(kt.InputError) as refusal:
        kt.count(counts, dedupe=True)
    assert "--dedupe is the keyword dedupe" in refusal.value.__notes__[0]


@pytest.mark.parametrize(("name", "hint"), [("eos_token", "'eos'"), ("text", "Files go in")])
def test_a_keyword_from_elsewhere_leads_to_ours(name, hint):
    with pytest.raises(TypeError, match=hint):
        kt.train(**{name: "x"})


@pytest.mark.parametrize("text", ["학교에 간다", "학교에 간다 " * 500], ids=["short", "long"])
def test_text_in_place_of_a_path_is_pointed_to_texts(text):
    with pytest.raises(kt.InputError, match="pass it as texts="):
        kt.count([text])


def test_a_path_in_place_of_texts_is_warned_of(caplog):
    kt.count(texts=__file__)
    assert "texts is the text itself" in caplog.text
