"""Encoding in windows must give what encoding the whole text gives."""

import pyarrow.parquet as pq
import pytest
from support import varied_lines, write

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


@pytest.mark.parametrize("method", ["polyglot", "unigram"])
@pytest.mark.parametrize("space", [" ", "\t", ""])
def test_a_long_line_of_a_corpus_is_never_encoded_whole(
    text_counts, tmp_path, monkeypatch, method, space
):
    tokenizer = kt.train(text_counts, method, 720, bos="<s>")
    texts = ["짧은 글", TEXT.replace(" ", space), "끝"]
    expected = tokenizer.encode_batch(texts, split_special_tokens=True)

    lengths = []
    encode_batch = tokenizer.encode_batch

    def record_lengths(batch, **options):
        lengths.extend(map(len, batch))
        return encode_batch(batch, **options)

    monkeypatch.setattr(long_text, "LONG_CHARS", 800)
    monkeypatch.setattr(tokenizer, "encode_batch", record_lengths)
    kt.encode_corpus(tokenizer, output=tmp_path / "ids", texts=texts, workers=1)
    rows = pq.read_table(tmp_path / "ids")["input_ids"].to_pylist()
    assert [ids[:-1] for ids in rows] == expected
    assert max(lengths) < len(texts[1]) / 2


def test_compare_and_probe_never_encode_a_long_line_whole(text_counts, tmp_path, monkeypatch):
    tokenizer = kt.train(text_counts, "polyglot", 720)
    train = write(tmp_path / "train.txt", TEXT)
    test = write(tmp_path / "test.txt", "학교에 간다")

    def measure():
        compared = kt.compare([tokenizer], train, write(tmp_path / "gold.txt", "학교+에"))
        return compared.to_dict(), kt.probe([tokenizer], train, test).to_dict()

    expected = measure()
    encode_many = tokenizer.encode_many

    def encode_short_texts(texts):
        assert all(len(text) < len(TEXT) / 2 for text in texts)
        return encode_many(texts)

    monkeypatch.setattr(long_text, "LONG_CHARS", 800)
    monkeypatch.setattr(tokenizer, "encode_many", encode_short_texts)
    assert measure() == expected
