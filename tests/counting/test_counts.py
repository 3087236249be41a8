import json
import re
import unicodedata
from collections import Counter

import pyarrow.parquet as pq
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from support import AWKWARD, SAMPLE, any_text, rows_of, small_units, varied_lines, write

import korean_tok as kt
from korean_tok.analysis import notation
from korean_tok.analysis.mecab import dictionary
from korean_tok.cli import terminal
from korean_tok.corpus.counts_file import PHRASE_SAMPLE
from korean_tok.counting import counter, rows, shard_sum, shards
from korean_tok.support import hangul
from korean_tok.training.text_rows import TextRows


@settings(max_examples=30)
@given(
    st.lists(any_text.filter(bool) | st.sampled_from(AWKWARD[:7]), min_size=1, max_size=3),
    st.sampled_from(["exact", "fast"]),
)
def test_counting_loses_nothing(texts, mode):
    counts = kt.count(texts=texts, analysis=mode)
    found = Counter()
    for row in rows_of(counts):
        found[row["word"]] += row["count"]
        solid = "".join(row["word"].split()).encode()
        assert sum(size for size, _ in notation.parse_analysis(row["analysis"])) == len(solid)
    assert found == Counter(
        word for text in texts for word in notation.split_words(hangul.compose(text))
    )
    morphemes = TextRows.from_table(counts.to_arrow()).count_morphemes()
    sizes = [len(text.encode()) for text in morphemes.texts()]
    assert morphemes.counts @ sizes == counts.bytes


def test_a_row_is_a_word_with_its_morphemes():
    found = {
        row["word"]: (row["analysis"], row["count"])
        for row in rows_of(kt.count(texts=["나는 학교에서"] * 3))
    }
    assert found == {"나는": ("3/NP 3/JX ", 3), " 학교에서": ("6/NNG 6/JKB ", 3)}


def test_nfd_counts_as_nfc():
    decomposed = unicodedata.normalize("NFD", "강물이 맑다")
    assert rows_of(kt.count(texts=[decomposed])) == rows_of(kt.count(texts=["강물이 맑다"]))


@pytest.mark.parametrize("mode", ["exact", "fast"])
def test_counts_do_not_depend_on_how_the_work_is_divided(tmp_path, monkeypatch, mode):
    monkeypatch.setattr(rows, "PHRASE_SAMPLE_BYTES", 20_000)
    lines, options = varied_lines(700), {"analysis": mode, "unit": "phrase"}
    whole = rows_of(kt.count(texts=lines, workers=1, **options))
    assert 50 < sum(row["kind"] == PHRASE_SAMPLE for row in whole) < 200
    files = [write(tmp_path / f"{n}.txt", "\n".join(lines[n::3])) for n in range(3)]
    assert rows_of(kt.count([kt.count(file, **options) for file in files], workers=1)) == whole
    parts = [kt.count(files, shard=f"{n}/3", **options) for n in range(3)]
    assert rows_of(kt.count(parts, workers=1)) == whole
    small_units(monkeypatch, 150 * 170)
    monkeypatch.setattr(shard_sum, "MAX_TASK_BYTES", 20_000)  # so that buckets are added in rounds
    assert rows_of(kt.count(files[::-1], workers=1, **options)) == whole


@pytest.mark.slow
def test_one_file_or_seven_on_one_worker_or_two(tmp_path, monkeypatch):
    small_units(monkeypatch, 100 * 170)
    lines = varied_lines(700)
    files = [write(tmp_path / f"{n}.txt", "\n".join(lines[n::7])) for n in range(7)]
    one = kt.train(write(tmp_path / "all", "\n".join(lines)), vocab_size=1000, workers=1)
    assert kt.train(files[::-1], vocab_size=1000, workers=2).files() == one.files()


@pytest.mark.parametrize("mode", ["exact", "fast"])
def test_copies_of_a_text_add_up(mode):
    counts = kt.count(texts=("비가 온다" for _ in range(300_000)), analysis=mode, workers=1)
    assert [row["count"] for row in rows_of(counts)] == [300_000] * 2


def test_counts_of_different_recipes_are_refused(tmp_path):
    other = tmp_path / "other dictionary"
    other.mkdir()
    for file in dictionary.locate().iterdir():
        if file.name == "dicrc":
            write(other / file.name, file.read_bytes().replace(b"120,6000", b"120,5000"))
        else:
            (other / file.name).symlink_to(file)
    base = kt.count(texts=SAMPLE)
    for options, setting in (
        ({"dictionary": other}, "dictionary"),
        ({"user_dict": write(tmp_path / "w", "갓생")}, "user words"),
        ({"special_tokens": ["<s>"]}, "special tokens"),
        ({"analysis": "fast"}, "analysis"),
    ):
        with pytest.raises(kt.InputError, match=f"setting {setting} .*korean-tok count"):
            kt.count([base, kt.count(texts=SAMPLE, **options)])


def test_any_analyser_can_count():
    counts = kt.count(
        texts=["아버지가 방에"], segmenter=lambda text: ["아버", ("지가 방", "N"), "에"]
    )
    assert sorted(row["analysis"] for row in rows_of(counts)) == ["3/N 3/X ", "6/X 6/N "]
    with pytest.raises(kt.InputError, match="pieces spell"):
        kt.count(texts=["했다"], segmenter=lambda text: ["먹", "었", "다"])


def test_a_newer_or_damaged_file_is_refused(tmp_path, counts):
    counts.save(tmp_path / "c")
    table = pq.read_table(tmp_path / "c")
    stored = json.loads(table.schema.metadata[b"korean_tok.counts"]) | {"format": 3}
    pq.write_table(
        table.replace_schema_metadata({"korean_tok.counts": json.dumps(stored)}), tmp_path / "new"
    )
    with pytest.raises(kt.InputError, match=r"format 3.*Upgrade"):
        kt.train(tmp_path / "new")
    content = (tmp_path / "c").read_bytes()
    for broken in (content[:-20], content[:300] + b"xxxx" + content[304:]):
        with pytest.raises(kt.InputError, match="damaged"):
            kt.train(write(tmp_path / "bad", broken), vocab_size=300)


def test_only_a_counts_file_is_overwritten(tmp_path):
    corpus = write(tmp_path / "a.txt", "소중한 글")
    with pytest.raises(kt.InputError, match="not a counts file"):
        kt.count(corpus, output=corpus)
    assert corpus.read_text("utf-8") == "소중한 글"


def test_a_long_run_says_how_long(cli, tmp_path, monkeypatch):
    monkeypatch.setattr(counter, "_EXACT_SPEED", 0.1)
    monkeypatch.setattr(terminal, "_LOG_EVERY", 0)
    said = cli("count", write(tmp_path / "a.txt", "\n".join(SAMPLE)), "-o", "c").err
    assert "hours. With --analysis fast" in said and "MB/s, 0 s left" in said


def test_a_special_token_is_cut_out_and_a_long_text_is_cut_between_words(monkeypatch):
    monkeypatch.setattr(shards, "MAX_PASSAGE", 8)
    specials = re.compile("<s>")
    assert list(shards.split_into_passages("하나<s>둘", specials)) == ["하나", "둘"]
    assert list(shards.split_into_passages("하나 둘셋 넷다섯 여섯", specials)) == [
        "하나 둘셋",
        " 넷다섯 여섯",
    ]
    assert list(shards.split_into_passages("가" * 9, specials)) == ["가" * 8, "가"]
