"""What every `Tokenizer` offers its user."""

import doctest
import inspect

import numpy as np
import pytest

import korean_tok as kt
from korean_tok.tokenizer.token import Token


@pytest.mark.parametrize(
    "name", ["", "encode", "encode_batch", "decode", "tokenize", "save", "tokens", "vocab_size"]
)
def test_the_examples_in_help_are_true(name, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    docstring = inspect.getdoc(getattr(kt.Tokenizer, name) if name else kt.Tokenizer)
    examples = doctest.DocTestParser().get_doctest(docstring, {"kt": kt}, name, None, 0)
    result = doctest.DocTestRunner().run(examples)
    assert result.attempted > 0
    assert result.failed == 0


@pytest.mark.parametrize(
    ("method", "argument", "message"),
    [
        ("encode", ["안녕", "하세요"], "one text, not a list"),
        ("tokenize", b"a", "one text, not a bytes"),
        ("encode", "\udc80", "not valid Unicode"),
        ("encode_batch", ["가", "\udc80"], "not valid Unicode"),
        ("encode_batch", "안녕", "takes a list of texts"),
        ("decode", [[3], [4]], "ids of one text"),
        ("decode", [3, 10], "bert has no id 10. Its ids end at 9"),
    ],
)
def test_bad_input_is_explained(bert, method, argument, message):
    with pytest.raises(kt.InputError, match=message):
        getattr(bert, method)(argument)


def test_special_tokens_are_added_only_on_request(bert):
    assert bert.frame() == ([1], [2])
    assert bert.encode("학교에") == [3, 4]
    assert bert.encode_batch(iter(["학교에", ""])) == [[3, 4], []]
    assert bert.encode_batch(["학교에", ""], add_special_tokens=True) == [[1, 3, 4, 2], [1, 2]]
    assert bert.tokenize("학교에", add_special_tokens=True) == (
        [1, 3, 4, 2],
        ["[CLS]", "학교", "##에", "[SEP]"],
        [(0, 0), (0, 2), (2, 3), (3, 3)],
    )


def test_decode_takes_an_array_and_keeps_special_tokens(bert):
    assert bert.decode(np.array([1, 3, 4])) == "[CLS] 학교에"


@pytest.mark.parametrize("method", ["polyglot", "jamo"])
def test_special_tokens_can_be_encoded_as_text(counts, small, method):
    tokenizer = small if method == "polyglot" else kt.train(counts, method)
    end_id = tokenizer.matched_whole()["<|endoftext|>"]
    texts = ["학교", "가<|endoftext|>나<|endoftext|>"]
    assert tokenizer.encode_batch(texts)[1].count(end_id) == 2
    plain_ids, split_ids = tokenizer.encode_batch(texts, split_special_tokens=True)
    assert plain_ids == tokenizer.encode("학교")
    assert end_id not in split_ids
    assert tokenizer.decode(split_ids) == texts[1]


def test_a_token_is_shown_readably():
    assert Token("▁학", " 학".encode()).shown == "␣학"
    assert Token("<0x41>", b"A", "byte").shown == "<0x41>"
    assert Token("</w>", b"").shown == "</w>"
    half_a_syllable = Token("íķ", b"\xed\x95")
    assert half_a_syllable.shown == "<0xED><0x95>"
    assert half_a_syllable.text is None
