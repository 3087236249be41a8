"""The options for research: which analyser, which kinds of boundary, and which alphabet."""

import json
import shlex

import pytest
from hypothesis import given
from support import AWKWARD, SAMPLE, any_text, learnt_texts, rows_of, write

import korean_tok as kt
from korean_tok.support import hangul
from korean_tok.training.marking import Marking

LIBRARY = ("학교도서관에서", "6/NNG 9/NNG 6/JKB ", 1)
SENTENCE = [LIBRARY, (" 선생님이", "6/NNG 3/XSN 3/JKS ", 1), (" 읽었다", "3/VV 3/EP 3/EF ", 1)]
TREEBANK = "아버지가\t아/NNG + 버지가/JKS\n갔다\t가/VV + 았/EP + 다/EF\n"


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
def test_only_the_chosen_kinds_are_cut(make_rows, kinds, expected):
    rows = make_rows(*SENTENCE, marking=Marking(kinds))
    assert rows.cut_at_marks().texts() == expected.split("|")


def test_random_boundaries_are_as_many_and_seeded(make_rows):
    def cut(seed, kinds=("random",), row=LIBRARY):
        return tuple(make_rows(row, marking=Marking(kinds, seed)).cut_at_marks().texts())

    cuts = [cut(seed) for seed in range(12)]
    assert {len(parts) for parts in cuts} == {3}
    assert len(set(cuts)) > 5
    assert cuts[0] == cut(0)
    assert len(cut(0, ["particle", "random"])) == 2
    # A word is cut in the same way inside a longer row.
    longer_row = (f"{LIBRARY[0]} 책", f"{LIBRARY[1]}3/NNG ", 1)
    assert [cut(seed, row=longer_row)[:-1] for seed in range(12)] == cuts


@pytest.mark.parametrize("method", ["polyglot", "aligned", "phrase", "fitted", "wordpiece"])
def test_every_method_heeds_the_kinds_of_boundary(counts, method):
    def train(kinds):
        if method == "wordpiece":
            return kt.train(counts, method, 850, boundaries=kinds, morphemes=True).files()
        return kt.train(counts, method, 600, boundaries=kinds).files()

    default = train(None)
    particles = train("particle")
    random = train("random")
    assert train("all") == default
    assert default != particles != random != default


def test_with_no_boundaries_polyglot_is_plain_bpe(counts):
    without_boundaries = kt.train(counts, "polyglot", 800, boundaries="none")
    assert without_boundaries.files() == kt.train(counts, "bpe", 800).files()
    with pytest.raises(kt.InputError, match="--morphemes"):
        kt.train(counts, "bpe", 800, boundaries="particle")
    with pytest.raises(kt.InputError, match="Choose from"):
        kt.train(counts, "polyglot", 800, boundaries="noun")


def test_bpe_inside_morphemes_is_polyglot(counts, small):
    assert kt.train(counts, "bpe", 900, morphemes=True).files() == small.files()


def test_the_boundaries_may_come_from_a_treebank(cli, tmp_path):
    cli("count", write(tmp_path / "g.txt", TREEBANK), "-o", "gold", "--segmenter", "gold")
    analyses = sorted(row["analysis"] for row in rows_of(kt.count("gold")))
    assert analyses == ["3/NNG 9/JKS ", "3/VV+EP 3/EF "]
    assert "버지가" in learnt_texts(kt.train("gold", vocab_size=277))

    refusal = cli("train", "gold", "--segmenter", "mecab", "-o", "x", status=2).err
    assert "--segmenter or --binding" in refusal
    plain = write(tmp_path / "p.txt", "\n".join(SAMPLE))
    refusal = cli("count", plain, "--segmenter", "gold", "-o", "x", status=2).err
    assert "no morpheme labels" in refusal


@pytest.mark.extra
def test_the_boundaries_may_come_from_kiwi(cli, tmp_path):
    text = write(tmp_path / "g.txt", TREEBANK)
    cli("train", text, "-o", "t", "--segmenter", "kiwi", "--vocab-size", 270)
    corpus = kt.load("t").record["corpus"]
    assert corpus["analyser"] == "kiwi"
    assert corpus["dictionary"][0].isdigit()

    with_kiwi = [write(tmp_path / "p.txt", "\n".join(SAMPLE)), "--segmenter", "kiwi", "-o", "x"]
    assert "are for MeCab" in cli("count", *with_kiwi, "--binding", "mecab-ko", status=2).err
    assert "does not apply" in cli("train", *with_kiwi, "--method", "bpe", status=2).err


@pytest.fixture(scope="module")
def jamo_counts():
    return kt.count(texts=SAMPLE + ["그가 간다"] * 50)


@pytest.fixture(scope="module")
def jamo_bpe(jamo_counts, tmp_path_factory):
    folder = tmp_path_factory.mktemp("jamo") / "t"
    kt.train(jamo_counts, "jamo-bpe", 900, morphemes=True).save(folder)
    return kt.load(folder)


@given(any_text)
def test_jamo_bpe_loses_nothing(jamo_bpe, generated):
    for text in (generated, *AWKWARD):
        ids = jamo_bpe.encode(text)
        assert jamo_bpe.decode(ids) == text
        assert jamo_bpe.tokenize(text).ids == ids
        if text:
            assert jamo_bpe.place_many([text])[0].ends[-1] == len(text.encode())


def test_jamo_bpe_cuts_a_contraction_inside_a_syllable(jamo_bpe):
    letters = hangul.to_jamo(" 간다")
    tokens = [jamo_bpe.tokens[index].raw for index in jamo_bpe.encode(" 간다")]
    assert tokens == [letters[:3], letters[3:]]  # ␣가 + ㄴ다


def test_jamo_bpe_finds_more_hidden_boundaries_with_morphemes(jamo_bpe, jamo_counts, tmp_path):
    gold = write(tmp_path / "g.txt", "그가\t그/NP + 가/JKS\n간다\t가/VV + ㄴ다/EF\n")
    plain = kt.train(jamo_counts, "jamo-bpe", 900)
    systems = kt.compare([jamo_bpe, plain], gold=gold).to_dict()["systems"]
    scores, plain_scores = [system["gold"]["g"] for system in systems]
    assert scores["hidden_recall"] > plain_scores["hidden_recall"]
    assert scores["hidden_precision"] == 1


def test_inspect_prints_the_command_that_repeats_the_run(cli, tmp_path):
    write(tmp_path / "my text/a.txt", "\n".join(SAMPLE))
    write(tmp_path / "b.jsonl", json.dumps({"body": SAMPLE[0], "title": "제목"}))
    _, smaller = kt.train(
        "my text",
        "compact",
        [600, 500],
        workers=1,
        mix={"b.jsonl": 0.1},
        read_as={"b.jsonl": {"field": ["title"]}},
        lambda_=2,
        exclude=["-x", "학교"],
        dedupe=False,
        user_dict=write(tmp_path / "w", "갓생"),
    )
    smaller.save("t")
    program, *arguments = shlex.split(cli("inspect", "t").out.splitlines()[-1])
    assert program == "korean-tok"
    cli(*arguments)
    assert kt.load("NEW_FOLDER").files() == smaller.files()
    assert kt.train(texts=SAMPLE, vocab_size=300).record["command"] is None
