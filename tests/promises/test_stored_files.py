"""What users stored with an earlier release still opens. The folders are named by format."""

import json

import pytest
from support import STORED, rows_of

import korean_tok as kt

EXPECTED = json.loads((STORED / "1/ids.json").read_bytes())


@pytest.mark.parametrize("name", EXPECTED["ids"])
def test_a_tokenizer_of_format_1_gives_its_ids(name):
    assert kt.load(STORED / "1" / name).encode(EXPECTED["text"]) == EXPECTED["ids"][name]


def test_a_tokenizer_of_format_2_gives_its_ids():
    tokenizer = kt.load(STORED / "2/jamo-bpe")
    assert tokenizer.encode("학교에 간다") == [439, 402, 362, 393, 437, 436, 431, 430]


def test_counts_of_format_1_give_the_tokenizer_that_they_gave():
    trained = kt.train(STORED / "1/counts.parquet", vocab_size=285)
    assert trained.encode(EXPECTED["text"]) == EXPECTED["ids"]["polyglot"]
    assert kt.train(STORED / "1/counts.parquet", "phrase", 285).decode([5]) == '"'


@pytest.mark.parametrize("path", sorted(STORED.glob("*/*.parquet")), ids=lambda p: p.parent.name)
def test_counts_open_whole_and_add_up(path):
    counts = kt.count(path)
    words = [row for row in rows_of(counts) if row["kind"] < 2]  # the others are whole texts
    assert sum(len(row["word"].encode()) * row["count"] for row in words) == counts.bytes > 0
    assert kt.count([counts, counts]).bytes == 2 * counts.bytes
    assert kt.train([counts, counts], vocab_size=280).vocab_size == 280


def test_counts_of_format_2_hold_their_text():
    assert kt.count(STORED / "2/counts.parquet").bytes == 2532
