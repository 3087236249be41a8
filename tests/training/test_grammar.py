"""The method `grammar`: what its tokens may be, and that every runtime cuts text alike."""

import re

import pytest
from hypothesis import given
from hypothesis import strategies as st
from support import AWKWARD, SAMPLE, learnt_texts

import korean_tok as kt
from korean_tok.support.errors import VocabSizeError
from korean_tok.tokenizer import patterns
from korean_tok.training.layout import Layout
from korean_tok.training.methods import bpe
from korean_tok.training.methods.grammar import leftover_spaces
from korean_tok.vocabulary.reachability import find_tokens_not_produced

NOUNS = ["정책", "영화", "학교", "경제", "문제", "역사", "음악", "과학"]
TEXTS = [
    *SAMPLE,
    *[f"우리는 {noun}에 대한 이야기를 할 수 있다." for noun in NOUNS] * 4,
    *["본 게시물의 일부 내용이 국민 청원 요건에 위배되어 수정되었습니다"] * 30,
    *["문재인대통령 시ㆍ도지사ㆍ군수 ①① １２３ 1234567원"] * 30,
    *[f"{year}년 {year % 12}월에 났다" for year in range(1980, 2000)],
    *["def count(words):\n    if words:\n        return len(words), 12\n\n"] * 10,
]
PIECES = [" ", "  ", "\n", "\r\n", "\t", "에", " 대한", "수 있다", "년", ".", ", ", "(", "):"]
PIECES += ["words", " return", "1", "234", "①", "１", "ㆍ", "é", "😀", "\0"]


@pytest.fixture(scope="module")
def counts():
    return kt.count(texts=TEXTS, unit="phrase")


@pytest.fixture(scope="module")
def grammar(counts):
    return kt.train(counts, "grammar", 1800)


def cut(tokenizer, text):
    return [tokenizer.tokens[index].text for index in tokenizer.encode(text)]


def list_spanning(tokenizer):
    return [text for text in learnt_texts(tokenizer) if re.search(r"\S ", text)]


def test_tokens_span_words_where_they_are_grammar(grammar):
    assert grammar.vocab_size == 1800
    assert "에 대한" in cut(grammar, "음악에 대한 책")
    assert any("수 있다" in text for text in cut(grammar, "이야기를 할 수 있다."))


def test_boilerplate_is_not_learnt_though_phrase_learns_it(grammar, counts):
    nouns = re.compile("|".join([*NOUNS, "게시물", "일부", "내용", "국민", "청원", "요건", "수정"]))
    assert [text for text in list_spanning(grammar) if nouns.search(text)] == []
    assert any(map(nouns.search, list_spanning(kt.train(counts, "phrase", 1800))))


def test_a_name_is_whole_and_is_not_joined_to_a_title(grammar):
    assert [text.strip() for text in cut(grammar, "문재인대통령")] == ["문재인", "대통령"]


def test_a_stem_is_whole_with_no_space_though_it_always_had_one(grammar):
    assert cut(grammar, "'게시물'") == ["'", "게시물", "'"]


def test_the_separator_of_a_list_joins_nothing(grammar):
    assert [text for text in learnt_texts(grammar) if "ㆍ" in text] == ["ㆍ"]


def test_numbers_are_cut_in_threes_from_the_right(grammar):
    assert cut(grammar, "1234567원") == ["1", "234", "567", "원"]


def test_the_space_before_a_number_joins_the_word_before_it(grammar):
    assert cut(grammar, "1년 3월")[:3] == ["1", "년 ", "3"]


def test_every_token_can_be_made(grammar):
    assert find_tokens_not_produced(grammar) == []
    assert list(map(grammar.decode, grammar.encode_batch(AWKWARD))) == AWKWARD


def split_as_llama_cpp(text):
    """Its `superbpe` cuts around runs of numerals, and then before each three ASCII digits."""
    for run in re.split(r"([0-9①１２３]+)", text):
        yield from re.split(r"(?=(?:[0-9]{3})+(?![0-9]))", run)


@given(st.lists(st.sampled_from(PIECES), max_size=25).map("".join))
def test_the_pattern_gives_the_ids_of_llama_cpps_own(grammar, text):
    chunks = [chunk.encode() for chunk in split_as_llama_cpp(text)]
    assert grammar.encode(text) == [index for ids in grammar.merged(chunks) for index in ids]


def test_it_exports_to_both_runtimes(grammar, tmp_path):
    import gguf

    kt.export(grammar, tmp_path / "a.tiktoken", format="tiktoken")  # which checks its own ids
    kt.export(grammar, tmp_path / "a.gguf", format="gguf")
    fields = gguf.GGUFReader(tmp_path / "a.gguf").fields
    assert fields["tokenizer.ggml.pre"].contents() == "superbpe"
    loaded = kt.load(tmp_path / "a.tiktoken")
    assert loaded.encode_batch(TEXTS + AWKWARD) == grammar.encode_batch(TEXTS + AWKWARD)


@pytest.mark.parametrize("merges", [[(b"a", b".")], [(b"\xc2", b"\xb2"), (b"m", "²".encode())]])
def test_a_token_that_llama_cpp_would_treat_otherwise_is_refused(merges, tmp_path):
    tokenizer = bpe.build_tokenizer(merges, patterns.GRAMMAR, Layout(), nfc=False)
    with pytest.raises(kt.InputError, match="would cut the token"):
        kt.export(tokenizer, tmp_path / "a.gguf", format="gguf")


@pytest.mark.parametrize("most", [1, 2])
def test_max_token_words(counts, most):
    spanning = list_spanning(kt.train(counts, "grammar", 1500, max_token_words=most))
    assert max((len(text.split()) for text in spanning), default=1) == most
    assert bool(spanning) == (most > 1)  # with 1, no token ends in a space either


def test_a_named_pattern_is_stored_only_if_no_token_spans_words(counts):
    one_word = kt.train(counts, "grammar", 1500, pattern="llama3", max_token_words=1)
    assert one_word.split_patterns() == [patterns.LLAMA3]
    spanning = kt.train(counts, "grammar", 1500, pattern="qwen2")
    assert spanning.split_patterns() == [patterns.GRAMMAR]
    assert "에 대한" in learnt_texts(spanning)
    assert cut(spanning, "234") == ["2", "3", "4"]


def test_the_options_for_an_llm(counts):
    required = [" 쿠버네티스", " 수 없다"]
    options = {"digits": 2, "require_set": "digits", "exclude": "대한", "max_token_length": 9}
    tokenizer = kt.train(counts, "grammar", 1500, require=required, **options)
    assert tokenizer.vocab_size == 1500
    assert find_tokens_not_produced(tokenizer) == []
    for text in (*required, "07", "99"):
        assert cut(tokenizer, text) == [text]
    for text in learnt_texts(tokenizer):
        assert not re.search("대한|[0-9]{3}", text)
        assert len(text.encode()) <= 9 or any(text in token for token in required)
    with pytest.raises(kt.InputError, match="Use 1, 2 or 3"):
        kt.train(counts, "grammar", 1500, digits=4)


def test_min_count_is_of_the_corpus_though_stage_3_reads_a_part(counts, monkeypatch):
    monkeypatch.setattr(leftover_spaces, "_SAMPLE_BYTES", 1500)  # a small part of the text
    with pytest.raises(VocabSizeError) as raised:
        kt.train(counts, "grammar", 5000, min_count=12)
    assert "년 " in learnt_texts(kt.train(counts, "grammar", raised.value.largest, min_count=12))


def test_the_size_that_an_error_advises_can_be_made(counts):
    with pytest.raises(VocabSizeError) as raised:
        kt.train(counts, "grammar", 50_000)
    assert kt.train(counts, "grammar", raised.value.largest).vocab_size == raised.value.largest


def test_several_sizes_are_what_each_would_be_alone(counts, grammar):
    assert kt.train(counts, "grammar", [1000, 1800])[1].files() == grammar.files()


def test_fast_counts_serve_with_no_unit_and_equal_the_text():
    texts = [f"{text} {number}" for number in range(12) for text in TEXTS]
    from_counts = kt.train(kt.count(texts=texts, analysis="fast"), "grammar", 1800)
    assert "에 대한" in learnt_texts(from_counts)
    from_text = kt.train(texts=texts, method="grammar", vocab_size=1800, analysis="fast")
    assert from_text.files() == from_counts.files()


def test_exact_counts_of_words_serve_only_for_one_word():
    words = kt.count(texts=TEXTS)
    with pytest.raises(kt.InputError, match="--unit phrase"):
        kt.train(words, "grammar", 1500)
    assert kt.train(words, "grammar", 1500, max_token_words=1).vocab_size == 1500


def test_text_with_no_korean():
    texts = ["The tokenizer reads the text, 12 times.", "def count(words):\n    return words"]
    assert kt.train(texts=texts, method="grammar", vocab_size=290).vocab_size == 290


def test_a_space_merge_takes_only_the_slot_of_a_weaker_token_that_nothing_needs():
    merges = {(b"a", b"b"): 9, (b"c", b"d"): 3, (b"e", b"f"): 2, (b"ef", b"g"): 1, (b"x", b"y"): 0}
    spaces = {(b"cd", b" "): 8, (b"efg", b" "): 7, (b"a", b" "): 6, (b"b", b" "): 5}
    assert leftover_spaces.make_room(merges, spaces, 5, required=[b"xy"]) == [
        (b"a", b"b"),
        (b"c", b"d"),
        (b"x", b"y"),
        (b"cd", b" "),
        (b"a", b" "),
    ]
