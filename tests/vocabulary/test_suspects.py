"""Tokens that a team would not want to ship."""

from types import SimpleNamespace

import pytest

from korean_tok.support import hangul
from korean_tok.vocabulary import appearance
from korean_tok.vocabulary.suspects import find_suspects


@pytest.mark.parametrize(
    ("text", "kind"),
    [
        ("010-573", "a phone number"),
        ("738-1234", "a phone number"),
        ("19850312", "a date of birth"),
        ("85.12.31", "a date of birth"),
        ("85.13.31", None),
        ("ab@cd", "an e-mail address"),
        ("57382", "an account or id number"),
        ("57380", "an account or id number"),
        ("5738", None),
        ("57300", None),  # a round sum
        (" 김민수님은", "a person's name"),
        ("김민수학", None),
        ("김치국", None),  # not a name in the dictionary
    ],
)
def test_what_looks_like_personal_data(mecab_knowing, text, kind):
    assert appearance.classify_personal_data(text, mecab_knowing(names=["김민수"])) == kind


def test_what_looks_like_a_list():
    assert all(map(appearance.is_list, ["시ㆍ", "가·나·다", "a, b, c"]))
    assert not any(map(appearance.is_list, ["ㆍ", "가·나", "a, b,"]))


def test_suspects_are_ranked_with_their_reasons(vocabulary_of, mecab_knowing):
    # Each token with its uses, the number of contexts that they are in, and its expected reason.
    table = [
        (
            " 김민수",
            16,
            2,
            "looks like a person's name; "
            "comes from repeated text: its 16 uses are copies of about 2 places",
        ),
        ("ab@cd", 9, 9, "looks like an e-mail address"),
        ("광고", 1000, 0.9, "comes from repeated text: its 1,000 uses are copies of one place"),
        ("가 나 다 라 마", 9, 9, "holds 5 words, as a template's text does"),
        ("김민수", 9, 9, "looks like a person's name"),
        ("시ㆍ도", 9, 9, "joins the items of a list"),
        ("시ㆍ", 9, 9, "joins the items of a list"),
        ("zebra", 0, 0, "unreachable: no text gives it"),
        (" I'", 0, 0, "not found: none of the texts tried gives it"),
        ("없음", 0, 0, "too rare to be trained: never used in this text"),
        ("한번", 1, 1, "too rare to be trained: used once in this text"),
        ("네번", 4, 4, "too rare to be trained: used 4 times in this text"),
        ("가 나 다 라", 5, 5, None),
        ("보통", 15, 2, None),
        ("  ", 1000, 1, None),
        ("a", 0, 0, None),
    ]
    texts, uses, context_counts, _ = zip(*reversed(table), strict=True)
    usage = SimpleNamespace()
    usage.counts = usage.in_texts = uses
    usage.is_too_small = lambda: False
    usage.estimate_contexts = lambda: context_counts

    analyser = mecab_knowing(names=["김민수"])
    unreachable_ids = {texts.index("zebra")}
    not_found_ids = {texts.index(" I'")}
    suspects = find_suspects(vocabulary_of(texts), analyser, unreachable_ids, usage, not_found_ids)
    assert [(texts[suspect["id"]], suspect["reason"]) for suspect in suspects] == [
        (text, reason) for text, _, _, reason in table if reason
    ]
    assert (suspects[0]["token"], suspects[0]["kind"]) == ("␣김민수", "personal")


def test_without_a_corpus_only_the_text_is_judged(vocabulary_of, mecab_knowing):
    suspects = find_suspects(vocabulary_of(["없음", "시ㆍ"]), mecab_knowing(), set(), None)
    assert [(suspect["id"], suspect["kind"]) for suspect in suspects] == [(1, "list")]


def test_a_name_in_jamo_is_a_name(vocabulary_of, mecab_knowing):
    tokenizer = vocabulary_of([hangul.decompose("김민수")])
    (suspect,) = find_suspects(tokenizer, mecab_knowing(names=["김민수"]), set(), None)
    assert suspect["kind"] == "personal"
