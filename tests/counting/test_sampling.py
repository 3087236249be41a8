"""Samples that are picked by the hash of a text."""

import hashlib
import zlib

import numpy as np
import pyarrow as pa
import pytest
from hypothesis import given
from hypothesis import strategies as st
from support import any_text

from korean_tok.corpus import sampling

TEXTS = [f"글 {number}" for number in range(1000)]


def draw_in_plain_python(text, seed):
    value = (zlib.crc32(text.encode()) + seed * 0x9E3779B97F4A7C15 + 1) % 2**64
    for multiplier in (0xBF58476D1CE4E5B9, 0x94D049BB133111EB):
        value = (value ^ (value >> 29)) * multiplier % 2**64
    return (value >> 32) / 2**32


def rank(text):
    return int(hashlib.sha256(text.encode()).hexdigest()[:12], 16) / 16**12


@given(st.lists(any_text, max_size=9), st.integers(-3, 9))
def test_the_compiled_draw_agrees_with_plain_python(texts, seed):
    draws = sampling.hash_to_fraction(pa.array(texts, pa.large_string()), seed)
    assert draws.tolist() == [draw_in_plain_python(text, seed) for text in texts]


def test_each_purpose_keeps_its_seed():
    column = pa.array(TEXTS)
    shards = [int(3 * draw_in_plain_python(text, 1)) for text in TEXTS]
    assert sampling.assign_shards(column, 3).tolist() == shards
    picked = [draw_in_plain_python(text, 13) < 0.5 for text in TEXTS]
    assert sampling.pick_sample(column, 0.5, user_seed=5).tolist() == picked
    thinned = [4 if draw_in_plain_python(text, 2) < 1 / 4 else 0 for text in TEXTS]
    assert sampling.thin_counts(column, np.ones(1000, int), 4).tolist() == thinned


def test_thinning_keeps_common_words_as_they_are():
    # At a threshold of 4, 100 words seen once keep 25, and 20 seen twice keep 10. With the 5 that
    # are seen nine times, that makes 40.
    assert sampling.find_thinning_threshold({1: 100, 2: 20, 9: 5}, 40) == pytest.approx(4)
    assert sampling.find_thinning_threshold({1: 100, 2: 20, 9: 5}, 125) == 0
    assert sampling.thin_counts(pa.array(["가", "나"]), np.array([9, 4]), 4).tolist() == [9, 4]


@pytest.mark.parametrize("texts", [TEXTS[100:], TEXTS[:99:-1]])
def test_a_sample_of_a_size_is_the_texts_of_lowest_rank(texts):
    # Each text has 7 bytes and a line end, so 83 bytes hold ten.
    assert sampling.sample_to_size(texts, 83) == sorted(texts, key=rank)[:10]
    assert len(sampling.sample_to_size(texts, 80)) == 10
    assert len(sampling.sample_to_size(texts, 79)) == 9


@pytest.mark.parametrize("long_size", [500, 990, 2000])
def test_a_long_text_of_low_rank_does_not_end_the_sample(long_size):
    candidates = (f"{number:0{long_size}}" for number in range(10_000))
    long_texts = [text for text in candidates if rank(text) < 0.004][:3]
    sample = sampling.sample_to_size(TEXTS + long_texts, 1000)
    assert 990 <= sum(len(text.encode()) + 1 for text in sample) <= 1000


@given(st.lists(st.integers(0, 150), max_size=40), st.randoms())
def test_a_sample_of_a_size_does_not_depend_on_the_order(lengths, random):
    texts = ["x" * length for length in lengths]
    sample = sampling.sample_to_size(texts, 100)
    assert sampling.sample_to_size(random.sample(texts, len(texts)), 100) == sample
    assert sum(len(text) + 1 for text in sample) <= 100


def test_a_sample_that_cannot_be_filled_says_so(caplog):
    assert sampling.sample_to_size(["짧다"], 1000) == ["짧다"]
    assert caplog.text == ""
    assert sampling.sample_to_size(["짧다", "길다" * 500], 1000) == ["짧다"]
    assert "only 7 of the 1,000 bytes" in caplog.text


@pytest.mark.parametrize("cap", [5, 3000])
def test_a_hold_out_takes_every_copy_of_the_lowest_texts(monkeypatch, cap):
    monkeypatch.setattr(sampling.HoldOut, "MAX_TEXTS", cap)
    lowest = sorted((text for text in TEXTS if rank(text) < 0.02), key=rank)[:cap]
    hold_out = sampling.HoldOut()
    doubled = sorted(TEXTS * 2)
    kept = list(hold_out.filter(doubled))
    assert hold_out.texts == dict.fromkeys(lowest, 2) and len(lowest) >= 5
    assert sorted(kept) == [text for text in doubled if text not in lowest]


def test_a_hash_of_texts_ignores_their_order_and_can_go_on():
    assert sampling.hash_texts(["가"]) == hashlib.sha256("가".encode()).hexdigest()[:12]
    assert sampling.hash_texts(["나", "가"]) == sampling.hash_texts(
        ["나"], sampling.hash_texts(["가"])
    )
