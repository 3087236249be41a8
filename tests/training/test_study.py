"""Choosing the teacher, the kinds of boundary and the alphabet."""

import json
import shlex

import pytest
from hypothesis import given
from support import AWKWARD, SAMPLE, any_text, learnt_texts, rows_of, write

import korean_tok as kt
from korean_tok.training.marking import Marking
from korean_tok.training.pieces import Pieces

TEXT = "학교도서관에서 선생님이 읽었다"


def cut(kinds, text=TEXT, seed=0):
    table = kt.count(texts=[text]).to_arrow()
    return sorted(Pieces.from_rows(table, marking=Marking(kinds, seed)).morphemes().texts())


@pytest.mark.parametrize(
    ("kinds", "expected"),
    [
        (["all"], "학교|도서관|에서| 선생|님|이| 읽|었|다"),
        (["particle"], "학교도서관|에서| 선생님|이| 읽었다"),
        (["ending", "affix"], "학교도서관에서| 선생|님이| 읽|었|다"),
        (["compound"], "학교|도서관에서| 선생님이| 읽었다"),
        ([], "학교도서관에서| 선생님이| 읽었다"),
    ],
)
def test_only_the_chosen_kinds_are_cut(kinds, expected):
    assert cut(kinds) == sorted(expected.split("|"))


def test_random_boundaries_are_as_many_and_seeded():
    ways = [cut(["random"], "학교도서관에서", seed) for seed in range(12)]
    assert {len(way) for way in ways} == {3} and len(set(map(tuple, ways))) > 5
    assert ways[0] == cut(["random"], "학교도서관에서")


@pytest.mark.parametrize("method", ["polyglot", "aligned", "phrase", "fitted", "wordpiece"])
def test_every_method_heeds_them(counts, method):
    more = {"morphemes": True} if method == "wordpiece" else {}
    made = [
        kt.train(counts, method, 600 + 250 * bool(more), boundaries=kinds, **more).files()
        for kinds in (None, "all", "particle", "random")
    ]
    assert made[0] == made[1] != made[2] != made[3] != made[0]


def test_with_no_boundaries_polyglot_is_plain_bpe(counts):
    assert (
        kt.train(counts, "polyglot", 800, boundaries="none").files()
        == kt.train(counts, "bpe", 800).files()
    )
    for method, kinds, message in (
        ("bpe", "particle", "--morphemes"),
        ("polyglot", "noun", "Choose from"),
    ):
        with pytest.raises(kt.InputError, match=message):
            kt.train(counts, method, 800, boundaries=kinds)


def test_the_teacher_may_be_kiwi_or_a_treebank(cli, tmp_path):
    gold = write(tmp_path / "g.txt", "아버지가\t아/NNG + 버지가/JKS\n갔다\t가/VV + 았/EP + 다/EF\n")
    cli("count", gold, "-o", "gold", "--segmenter", "gold")
    assert sorted(row["analysis"] for row in rows_of(kt.count("gold"))) == [
        "3/NNG 9/JKS ",
        "3/VV+EP 3/EF ",
    ]
    assert "버지가" in learnt_texts(kt.train("gold", vocab_size=277))
    cli("train", gold, "-o", "t", "--segmenter", "kiwi", "--vocab-size", 270)
    corpus = kt.load("t").record["corpus"]
    assert corpus["analyser"] == "kiwi" and corpus["dictionary"][0].isdigit()
    plain = write(tmp_path / "p.txt", "\n".join(SAMPLE))
    for given_words, message in (
        (("train", "gold", "--segmenter", "mecab"), "--segmenter or --binding"),
        (("count", plain, "--segmenter", "gold"), "no morpheme labels"),
        (("count", plain, "--segmenter", "kiwi", "--binding", "mecab-ko"), "are for MeCab"),
        (("train", plain, "--segmenter", "kiwi", "--method", "bpe"), "does not apply"),
    ):
        assert message in cli(*given_words, "-o", "x", status=2).err


@pytest.fixture(scope="module")
def jamo(counts, tmp_path_factory):
    folder = tmp_path_factory.mktemp("jamo") / "t"
    kt.train(counts, "jamo-bpe", 900, morphemes=True).save(folder)
    return kt.load(folder)


@given(any_text)
def test_jamo_bpe_loses_nothing(jamo, text):
    for one in (text, *AWKWARD):
        assert jamo.decode(jamo.encode(one)) == one and jamo.tokenize(one).ids == jamo.encode(one)
        assert not one or jamo.place_many([one])[0].ends[-1] == len(one.encode())


def test_jamo_bpe_finds_boundaries_inside_syllables(dev_counts, tmp_path):
    gold = write(
        tmp_path / "g.txt",
        "그가\t그/NP + 가/JKS\n만든다\t만들/VV + ㄴ다/EF\n보인다\t보이/VV + ㄴ다/EF\n",
    )
    made = [kt.train(dev_counts, "jamo-bpe", 3000, morphemes=taught) for taught in (True, False)]
    taught, plain = (s["gold"]["g"] for s in kt.compare(made, gold=gold).to_dict()["systems"])
    assert made[0].vocab_size == 3000 and "\u11ab\u1103\u1161" in learnt_texts(made[0])
    assert taught["hidden_recall"] > plain["hidden_recall"] and taught["hidden_precision"] == 1


def test_inspect_prints_the_command_that_repeats_the_run(cli, tmp_path):
    write(tmp_path / "my text/a.txt", "\n".join(SAMPLE))
    write(tmp_path / "b.jsonl", json.dumps({"body": SAMPLE[0], "title": "제목"}))
    options = {"mix": {"b.jsonl": 0.1}, "read_as": {"b.jsonl": {"field": ["title"]}}, "lambda_": 2}
    options |= {
        "exclude": ["-x", "학교"],
        "dedupe": False,
        "user_dict": write(tmp_path / "w", "갓생"),
    }
    first = kt.train("my text", "compact", [600, 500], workers=1, **options)[1]
    first.save("t")
    program, *words = shlex.split(cli("inspect", "t").out.splitlines()[-1])
    cli(*words)
    assert program == "korean-tok" and kt.load("NEW_FOLDER").files() == first.files()
    assert kt.train(texts=SAMPLE, vocab_size=300).record["command"] is None
