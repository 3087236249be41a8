"""Which texts are counted, under --dedupe, --sample and --shard."""

import logging
import random

import pytest
from support import rows_of, small_units, varied_lines, write

import korean_tok as kt


def lettered(number):
    return "".join(chr(0xAC00 + int(digit)) for digit in str(number))


@pytest.mark.parametrize("mode", ["exact", "fast"])
def test_dedupe_has_one_result_however_the_work_is_divided(tmp_path, monkeypatch, caplog, mode):
    caplog.set_level(logging.INFO)
    distinct = [f"{lettered(n)} 마을에 간다" for n in range(300)]
    copies = [f"{text[:-2]}{' ' * n}{n}７ 간다" for text in distinct[:50] for n in range(3)]
    lines, options = [*distinct, *copies, *distinct[-9:]], {"dedupe": True, "analysis": mode}
    whole = kt.count(texts=lines, **options)
    assert whole.texts == 300 and "Dedupe removed 159 texts" in caplog.text
    random.Random(0).shuffle(lines)
    files = [write(tmp_path / f"{n}.txt", "\n".join(lines[n::3])) for n in range(3)]
    small_units(monkeypatch, 5000)
    assert rows_of(kt.count(files, workers=1, **options)) == rows_of(whole)
    assert rows_of(kt.count(texts=lines, workers=1, **options)) == rows_of(whole)
    parts = [kt.count(files, shard=f"{n}/2", workers=1, **options) for n in range(2)]
    assert rows_of(kt.count(parts, workers=1)) == rows_of(whole) and "across" not in caplog.text
    kt.count([whole, whole], workers=1)
    assert "never across them" in caplog.text


def test_counts_cannot_be_deduped(counts, caplog):
    with pytest.raises(kt.InputError, match="can no longer be told apart"):
        kt.train(counts, vocab_size=400, dedupe=True)
    kt.train(counts, vocab_size=400, preset="llm", require_set="none")
    assert "was counted without --dedupe" in caplog.text


def test_a_sample_is_seeded():
    lines = varied_lines(2000)
    first, again, other = (kt.count(texts=lines, sample=0.25, seed=seed) for seed in (1, 1, 2))
    assert 430 < first.texts < 570
    assert rows_of(first) == rows_of(again) != rows_of(other)


def test_each_shard_job_reads_its_own_files(tmp_path):
    files = [write(tmp_path / f"{n}.txt", f"파일{n}") for n in range(8)]
    for job in (0, 1):
        words = {row["word"] for row in rows_of(kt.count(files[::-1], shard=f"{job}/2"))}
        assert words == {f"파일{n}" for n in range(job, 8, 2)}


def test_a_missing_or_doubled_part_is_named(tmp_path, caplog):
    lines = varied_lines(90)
    files = [tmp_path / f"{n}.parquet" for n in range(3)]
    for n, file in enumerate(files):
        kt.count(texts=lines, shard=f"{n}/3", output=file, workers=1)

    def warned(job, *given, **options):
        caplog.clear()
        job(*given, workers=1, **options)
        return " ".join(r.getMessage() for r in caplog.records if r.levelname == "WARNING")

    assert warned(kt.count, files) == ""
    some = tmp_path / "some.parquet"
    assert "2 of 3 --shard parts, and lack 1/3." in warned(kt.count, files[::2], output=some)
    assert "lack 1/3." in warned(kt.train, some, vocab_size=300)
    assert warned(kt.count, [some, files[1]]) == ""
    assert "0/3, 2/3 more often" in warned(kt.count, [some, *files])


def test_dedupe_ignores_digits_and_spacing_and_nothing_else(caplog):
    caplog.set_level(logging.INFO)
    # The first three are alike, and have 10 bytes each. The last two differ from them by a letter.
    texts = ["가나 123", "가 나456", "7가나 89", "가다 123", "가나 12x"]
    counts = kt.count(texts=texts, dedupe=True)
    assert (counts.texts, counts.bytes) == (3, 30)
    assert "removed 2 texts that repeat another: 20 bytes, 40.0% of the text" in caplog.text


def test_the_parts_of_a_stream_take_turns():
    for job, words in enumerate([{"가", "라"}, {"나", "마"}, {"다"}]):
        counts = kt.count(texts=["가", "나", "다", "라", "마"], shard=f"{job}/3")
        assert {row["word"] for row in rows_of(counts)} == words


def test_a_sample_that_picks_nothing_is_refused():
    with pytest.raises(kt.InputError, match="picked none of the 2 texts"):
        kt.count(texts=["가", "나"], sample=1e-9)


@pytest.mark.parametrize("sample", [None, 0.5])
def test_the_share_that_dedupe_removes_is_of_all_the_text(caplog, sample):
    caplog.set_level(logging.INFO)
    distinct = [f"{lettered(n)} 마을에 간다" for n in range(100, 230)]
    kt.count(texts=distinct + distinct[:70], dedupe=True, sample=sample)
    assert "35.0% of the text" in caplog.text
