"""Encoding in windows must give what encoding the whole text gives."""

import pytest
from support import varied_lines

import korean_tok as kt
from korean_tok.tokenizer import long_text

# After the prose come stretches where a cut is likely to change the tokens, or has no space to use.
TEXT = " ".join(varied_lines(60)) + " 하" * 901 + " <|endoftext|> " + "1234" * 400 + " 끝이다" * 200


@pytest.fixture(autouse=True)
def short_windows(monkeypatch):
    monkeypatch.setattr(long_text, "_WINDOW_CHARS", 900)


@pytest.fixture(scope="module")
def text_counts():
    return kt.count(texts=[TEXT], unit="phrase")


def check_windows_change_nothing(tokenizer):
    assert len(list(long_text._split_into_windows(tokenizer, TEXT))) > 4
    whole = tokenizer.tokenize(TEXT, add_special_tokens=True)
    ids, offsets = long_text.encode_long_text(
        tokenizer, TEXT, add_special_tokens=True, with_offsets=True
    )
    assert list(ids) == whole.ids
    assert list(offsets) == whole.offsets
    ids, _ = long_text.encode_long_text(
        tokenizer, TEXT, add_special_tokens=False, with_offsets=False
    )
    assert list(ids) == tokenizer.encode(TEXT)


@pytest.mark.parametrize("method", ["polyglot", "phrase", "unigram", "wordpiece"])
def test_our_methods(text_counts, method):
    check_windows_change_nothing(kt.train(text_counts, method, 720, bos="<s>"))


def test_a_model_that_puts_a_space_before_each_window(llama):
    check_windows_change_nothing(llama)


def test_koalpaca(data):
    check_windows_change_nothing(kt.load("koalpaca"))
