"""Fast analysis, its bounded form, and the compiled table that counts its words."""

import json
import random
from collections import Counter

import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from hypothesis import given
from hypothesis import strategies as st
from support import (
    SAMPLE,
    STORED,
    any_text,
    learnt_texts,
    rows_of,
    small_units,
    varied_lines,
    write,
)

import korean_tok as kt
from korean_tok.analysis import notation
from korean_tok.corpus.counts_file import GUESSED, IN_CONTEXT, PHRASE_SAMPLE, get_metadata
from korean_tok.counting import fast_analysis, rows, word_table

LINES = varied_lines(400)


@given(st.lists(any_text.filter(bool), min_size=1, max_size=9))
def test_the_word_table_agrees_with_python(texts):
    (table,) = word_table.count_words([pa.array(texts, pa.large_string())], 0)
    counted = dict(zip(table["word"].to_pylist(), table["count"].to_pylist(), strict=True))
    assert counted == Counter(word for text in texts for word in notation.split_words(text))


def test_a_full_word_table_is_emptied_and_goes_on():
    words = pa.array([f"w{n % 250_000}" for n in range(500_000)], pa.large_string())
    tables = list(word_table.count_words([words], 0))
    total = pa.concat_tables(tables).group_by("word").aggregate([("count", "sum")])
    assert len(tables) > 1 and total["count_sum"].to_pylist() == [2] * 250_000


def test_a_word_borrows_its_commonest_analysis_or_is_analysed_alone():
    class Whole:
        def analyse_alone(self, words):
            return [f"{len(word.encode())}/ALONE " for word in words]

    in_context = rows.make_table(["나는", "나는"], ["6/VV ", "3/NP 3/JX "], IN_CONTEXT, [1, 5])
    guessed = rows.make_table(["나는", " 새말"], None, GUESSED, [7, 2])
    result = fast_analysis.guess_analyses(guessed, in_context, Whole(), fast_analysis.Mode.FAST, 0)
    assert {row["word"]: (row["analysis"], row["count"]) for row in result.to_pylist()} == {
        "나는": ("3/NP 3/JX ", 7),
        " 새말": ("6/ALONE ", 2),
    }


@pytest.fixture
def large_corpus(tmp_path, monkeypatch):
    """About 280 KB with 9,000 rare words, under limits that make it count as large."""
    monkeypatch.setattr(fast_analysis, "MAX_CONTEXT_BYTES", 10_000)
    monkeypatch.setattr(fast_analysis, "DEFER_RARE_WORDS_ABOVE_BYTES", 150_000)
    monkeypatch.setattr(fast_analysis, "MIN_RARE_WORDS", 0)
    generator = random.Random(0)
    syllables = sorted({char for char in "".join(SAMPLE) if "가" <= char <= "힣"})
    lines = []
    for number in range(2250):
        rare_words = ["".join(generator.choices(syllables, k=3)) for _ in range(4)]
        lines.append(" ".join([SAMPLE[number % len(SAMPLE)], *rare_words]))
    return write(tmp_path / "large.txt", "\n".join(lines))


def count_bytes(some_rows):
    return sum(len(row["word"].encode()) * row["count"] for row in some_rows)


def test_fast_analysis_is_bounded_and_its_parts_still_sum(large_corpus, monkeypatch):
    options = {"analysis": "fast", "workers": 1}
    whole = kt.count(large_corpus, **options)
    whole_rows = rows_of(whole)
    assert 7000 < count_bytes(row for row in whole_rows if row["kind"] == IN_CONTEXT) < 13_000
    assert sum(not row["analysis"] for row in whole_rows) > 8000
    assert count_bytes(whole_rows) == whole.bytes

    parts = [kt.count(large_corpus, shard=f"{n}/3", **options) for n in range(3)]
    assert all(row["analysis"] for row in rows_of(parts[0]))
    assert rows_of(kt.count(parts, workers=1)) == whole_rows
    small_units(monkeypatch, 50_000)
    assert rows_of(kt.count(large_corpus, **options)) == whole_rows


def test_rare_words_are_thinned_and_analysed_when_needed(large_corpus, monkeypatch):
    fast = kt.count(large_corpus, analysis="fast", workers=1)
    exact = kt.count(large_corpus)
    analysed = []
    analyse_alone = fast_analysis.analyse_alone

    def watch(words, analyser):
        analysed.extend(words.to_pylist())
        return analyse_alone(words, analyser)

    monkeypatch.setattr(fast_analysis, "analyse_alone", watch)
    assert kt.train(fast, "bpe", 900).files() == kt.train(exact, "bpe", 900).files()
    assert not analysed

    # 15 words for each of 500 tokens allow 7,500. The threshold is rounded up to 2, which keeps
    # half of the words that occur once.
    from_fast = learnt_texts(kt.train(fast, "aligned", 500, workers=1))
    assert 3900 < len(analysed) < 5000
    from_exact = learnt_texts(kt.train(exact, "aligned", 500))
    assert len(from_fast & from_exact) > 0.85 * len(from_exact)


def test_fast_counts_of_format_1_add_up_as_they_did(tmp_path):
    """A function's counts are written as all fast counts once were."""

    def split(text):
        return [(word, "NNG") for word in text.split()]

    old = kt.count(texts=LINES, analysis="fast", segmenter=split, output=tmp_path / "old")
    assert (
        json.loads(pq.read_schema(tmp_path / "old").metadata[b"korean_tok.counts"])["format"] == 1
    )
    assert rows_of(kt.count([old, old])) == [
        row | {"count": 2 * row["count"]} for row in rows_of(old)
    ]
    for mode, file in (
        ("exact", STORED / "1/counts.parquet"),
        ("fast", STORED / "1-fast/counts.parquet"),
    ):
        before = kt.count(file)
        both = kt.count(
            [file, kt.count(texts=LINES, analysis=mode, unit=get_metadata(before).recipe.unit)]
        )
        words = [row for row in rows_of(both) if row["kind"] < PHRASE_SAMPLE]
        assert both.texts == before.texts + 400 and all(row["analysis"] for row in words)
        assert sum(len(row["word"].encode()) * row["count"] for row in words) == both.bytes
