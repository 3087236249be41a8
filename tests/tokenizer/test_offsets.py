"""Where tokens lie in the text, also when a normalizer or an unknown token hides that."""

import functools

import pytest
from hypothesis import given
from support import SAMPLE, any_text

import korean_tok as kt
from korean_tok.analysis.mecab.tagger import Mecab
from korean_tok.tokenizer import offsets
from korean_tok.tokenizer.alignment import is_word_boundary
from korean_tok.tokenizer.formats.with_mecab import WithMecab
from korean_tok.tokenizer.token import Token

XLMR = "FacebookAI/xlm-roberta-base"
BERT = "google-bert/bert-base-multilingual-cased"


@pytest.fixture(scope="module")
def load_once(hub):
    return functools.cache(hub)


def list_covered_text(tokenizer, text):
    return [text[start:end] for start, end in tokenizer.tokenize(text).offsets]


def make_token(piece):
    if isinstance(piece, bytes):
        return Token("", piece, "byte")
    kind = "unknown" if piece in ("[UNK]", "<unk>") else "text"
    return Token(piece, piece.encode(), kind)


def locate(text, pieces):
    return offsets.locate_tokens(text, [0] * len(pieces), [make_token(piece) for piece in pieces])


def test_a_part_of_a_character_covers_that_character(small):
    assert small.tokenize("뷁 a").offsets[:3] == [(0, 1)] * 3


def test_a_space_that_was_put_in_front_covers_nothing(llama):
    assert llama.tokenize("에 학교").offsets == [(0, 0), (0, 1), (1, 4)]


def test_a_bpe_that_spells_its_unknown_token_as_bert_does_loses_only_what_it_lacks(data):
    kortok = kt.load(data / "tokenizers/kortok-mecab-sp-32k")
    assert kortok.tokenize("시ㆍ도지사는").tokens[1] == "[UNK]"
    assert list_covered_text(kortok, "시ㆍ도지사는") == ["시", "ㆍ", "도", "지사", "는"]


@pytest.mark.parametrize(
    ("text", "pieces", "covered"),
    [
        ("The Café", ["the", "cafe"], ["The", "Café"]),
        ("끝  Ａ", [" 끝", " A"], ["끝", " Ａ"]),
        ("바다ೱ에서", ["바다", "에서"], ["바다", "에서"]),  # a character was deleted
        ("A  b", ["a", " ", " b"], ["A", " ", " b"]),
        ("A b", ["a ", "b"], ["A ", "b"]),
        ("E\u0301x", ["é", "x"], ["E\u0301", "x"]),
        ("É\u0301x", ["é", "\u0301", "x"], ["É", "\u0301", "x"]),
        ("A b", ["a", "z", "b"], ["A", "", "b"]),  # a token that is not in the text
        ("A" + "-" * 33 + "b", ["a", "b"], ["A", ""]),  # too far ahead to be looked for
        ("똠얌꿍, 집", ["[UNK]", ",", "집"], ["똠얌꿍", ",", "집"]),
        ("똠얌꿍이 집", ["<unk>", "이", " 집"], ["똠얌꿍", "이", " 집"]),
        ("똠이 이", ["<unk>", " 이"], ["똠이", " 이"]),
        ("똠인이", ["<unk>", "이"], ["똠인", "이"]),  # the jamo of 이 also open 인
        ("똠얌꿍", ["<unk>", "<unk>"], ["똠", "얌꿍"]),
        ("A", ["a", "<unk>"], ["A", ""]),
    ],
)
def test_tokens_are_aligned_with_a_text_that_they_do_not_make_again(text, pieces, covered):
    spans = offsets.convert_to_char_spans(text, locate(text, pieces))
    assert [text[start:end] for start, end in spans] == covered


def test_spans_inside_a_character():
    # 학 is the three bytes 1 to 4. Its first two jamo get one byte each, and ㄱ gets the last.
    spans = locate("A학", ["a", "\u1112\u1161", "\u11a8"])
    assert (spans.starts, spans.ends) == ([0, 1, 3], [1, 3, 4])
    spans = locate("A학", ["a", b"\xed", b"\x95\x99"])
    assert (spans.starts, spans.ends) == ([0, 1, 2], [1, 2, 4])
    assert spans.fallback == [False, True, True]


def test_bert_cuts_words_at_whitespace_punctuation_and_hanja():
    for char in " ,$…訓":
        assert is_word_boundary("가", char)
        assert is_word_boundary(char, "가")
    for char in "나a1😀":
        assert not is_word_boundary("가", char)


def test_a_deleted_character_shifts_nothing(data):
    assert list_covered_text(kt.load("polyglot-ko"), "바다ೱ에서 산다") == ["바다", "에서", " 산다"]


def test_offsets_through_real_normalizers_and_unknown_tokens(load_once):
    assert list_covered_text(load_once(XLMR), "대박ㅋㅋ  Ａ 끝")[-2:] == [" Ａ", " 끝"]
    covered = list_covered_text(load_once(BERT), "똠얌꿍이 이 집,\t최고")
    assert covered == ["똠얌꿍이", "이", "집", ",", "최고"]


@pytest.mark.parametrize("name", [XLMR, BERT])
def test_offsets_are_the_librarys(load_once, name):
    tokenizer = load_once(name)
    for text in SAMPLE:
        theirs = tokenizer._backend.encode(text, add_special_tokens=False)
        ours = tokenizer.tokenize(text)
        assert ours.ids == theirs.ids
        ends = [end for _, end in ours.offsets]
        assert ends == sorted(ends)
        assert ends[-1] == len(text)
        if hasattr(theirs, "offsets"):  # tokenizers 1.x has none
            for token, end, (_, their_end) in zip(ours.tokens, ends, theirs.offsets, strict=True):
                assert end == their_end or token == "␣"


@pytest.mark.parametrize("name", [XLMR, BERT])
@given(text=any_text)
def test_offsets_are_in_order_on_any_text(load_once, name, text):
    encoding = load_once(name).tokenize(text)
    assert len(encoding.offsets) == len(encoding.ids)
    assert all(0 <= start <= end <= len(text) for start, end in encoding.offsets)
    ends = [end for _, end in encoding.offsets]
    assert ends == sorted(ends)


@pytest.mark.parametrize("name", ["koalpaca", "polyglot-ko", XLMR, BERT])
def test_with_mecab_no_token_crosses_a_morpheme_and_no_space_is_added(data, load_once, name):
    inner = load_once(name)
    wrapped = WithMecab(inner, Mecab())
    for text in SAMPLE[:24]:
        token_ends = {end for _, end in wrapped.tokenize(text).offsets}
        morpheme_ends = {morpheme.end for morpheme in kt.segment(text) if morpheme.tag != "SP"}
        assert morpheme_ends <= token_ends
        round_trip = inner.decode(inner.encode(text))
        if "[UNK]" not in round_trip:
            assert wrapped.decode(wrapped.encode(text)) == round_trip


def test_kortok_follows_its_own_convention(data):
    kortok = kt.load(f"mecab+{data}/tokenizers/kortok-mecab-sp-32k")
    text = "나는 학교에 간다"
    ids = kortok.encode(text)
    assert " ".join(kortok.tokens[index].raw for index in ids) == "▁나 ▁는 ▁▃ ▁학교 ▁에 ▁▃ ▁간다"
    assert kortok.decode(ids) == text
    assert list_covered_text(kortok, text) == ["나", "는", " ", "학교", "에", " ", "간다"]
