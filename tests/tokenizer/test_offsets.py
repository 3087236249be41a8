import functools

import pytest
from hypothesis import given
from support import AWKWARD, SAMPLE, any_text

import korean_tok as kt
from korean_tok.analysis.mecab.tagger import Mecab
from korean_tok.tokenizer.formats.with_mecab import WithMecab

XLMR, BERT = "FacebookAI/xlm-roberta-base", "google-bert/bert-base-multilingual-cased"


def covered(tokenizer, text):
    return [text[start:end] for start, end in tokenizer.tokenize(text).offsets]


def test_a_part_of_a_character_covers_that_character(small):
    assert small.tokenize("뷁 a").offsets[:3] == [(0, 1)] * 3


def test_a_deleted_character_shifts_nothing(data):
    assert covered(kt.load("polyglot-ko"), "바다ೱ에서 산다") == ["바다", "에서", " 산다"]


def test_offsets_through_normalizers_and_unknown_tokens(hub):
    assert covered(hub(XLMR), "대박ㅋㅋ  Ａ 끝")[-2:] == [" Ａ", " 끝"]
    assert covered(hub(BERT), "똠얌꿍이 이 집,\t최고") == ["똠얌꿍이", "이", "집", ",", "최고"]


@pytest.mark.parametrize("name", [XLMR, BERT])
def test_offsets_are_the_librarys(hub, name):
    tokenizer = hub(name)
    for text in SAMPLE:
        stock = tokenizer._backend.encode(text, add_special_tokens=False)
        cut = tokenizer.tokenize(text)
        assert cut.ids == stock.ids
        ends = [end for _, end in cut.offsets]
        assert ends == sorted(ends) and ends[-1] == len(text)
        for token, (_, end), theirs in zip(
            cut.tokens, cut.offsets, getattr(stock, "offsets", ()), strict=False
        ):
            assert end == theirs[1] or token == "␣"


@pytest.mark.parametrize("name", [XLMR, BERT])
@given(text=any_text)
def test_offsets_are_in_order_on_any_text(bases, name, text):
    cut = bases(name).tokenize(text)
    assert len(cut.offsets) == len(cut.ids)
    assert all(0 <= start <= end <= len(text) for start, end in cut.offsets)
    assert [end for _, end in cut.offsets] == sorted(end for _, end in cut.offsets)


@pytest.fixture(scope="module")
def bases(hub):
    return functools.cache(hub)


@pytest.mark.parametrize("name", ["koalpaca", "polyglot-ko", XLMR, BERT])
def test_with_mecab_no_token_crosses_a_morpheme_and_no_space_is_added(data, bases, name):
    base = bases(name)
    wrapped = WithMecab(base, Mecab())
    for text in SAMPLE[:24]:
        ends = {end for _, end in wrapped.tokenize(text).offsets}
        assert {m.end for m in kt.segment(text) if m.tag != "SP"} <= ends
        plain = base.decode(base.encode(text))
        assert wrapped.decode(wrapped.encode(text)) == plain or "[UNK]" in plain


def test_with_mecab_is_lossless(small):
    wrapped = WithMecab(small, Mecab())
    assert all(wrapped.decode(wrapped.encode(text)) == text for text in AWKWARD)
    assert wrapped.encode("<|endoftext|>") == [2]


def test_kortok_follows_its_own_convention(data):
    kortok = kt.load(f"mecab+{data}/tokenizers/kortok-mecab-sp-32k")
    ids = kortok.encode("나는 학교에 간다")
    assert [kortok.tokens[i].raw for i in ids] == [
        "▁나",
        "▁는",
        "▁▃",
        "▁학교",
        "▁에",
        "▁▃",
        "▁간다",
    ]
    assert kortok.decode(ids) == "나는 학교에 간다"
    assert covered(kortok, "나는 학교에 간다") == ["나", "는", " ", "학교", "에", " ", "간다"]
