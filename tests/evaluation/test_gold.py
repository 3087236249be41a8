import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from support import write

import korean_tok as kt
from korean_tok.evaluation.boundary_scores import Scorer
from korean_tok.evaluation.gold import KINDS
from korean_tok.evaluation.gold_files import read_gold

WORDS = [
    ("학교에서", [("학교", "NNG"), ("에서", "JKB")]),
    ("공부했다", [("공부", "NNG"), ("하", "XSV"), ("았", "EP"), ("다", "EF")]),
]


def modu(key="morpheme", form="학교에서 공부했다"):
    words = [
        {"id": n + 1, "form": word, "begin": 5 * n, "end": 5 * n + 4}
        for n, (word, _) in enumerate(WORDS)
    ]
    morphemes = [
        {"form": text, "label": tag, "word_id": n + 1, "position": position}
        for n, (_, parts) in enumerate(WORDS)
        for position, (text, tag) in enumerate(parts, 1)
    ]
    return {"form": form, "WORD": words, key: morphemes[::-1]}


FILES = {
    "a.conllu": "# text\n1-2\tx\t_\t_\t_\t_\t_\t_\t_\t_\n"
    "1\t학교에서\t학교+에서\t_\tncn+jca\t_\t0\t_\t_\t_\n"
    "2\t공부했다\t공부\t_\tncpa+xsv+ep+ef\t_\t0\t_\t_\tOrigLemma=공부+하+었+다\n",
    "klue.tsv": "## id\t문장\n1\t학교에서\t학교 에서\tNNG+JKB\t2\tNP\n"
    "2\t공부했다\t공부 하 았 다\tNNG+XSV+EP+EF\t0\tVP\n",
    "sejong.txt": "학교에서\t학교__01/NNG + 에서/JKB\r\n공부했다\t공부/NNG+하/XSV+았/EP+다/EF\r\n",
    "modu.json": json.dumps({"document": [{"sentence": [modu()]}]}, indent=1),
    "mp.json": json.dumps({"Document": [{"Sentence": [modu("MP")]}]}),
    "spaces.txt": "학교에서\t학교/NNG 에서/JKB\n공부했다\t공부/NNG 하/XSV 았/EP 다/EF\n",
    "pluses.tsv": "1\t학교에서\t학교+에서\tNNG+JKB\n2\t공부했다\t공부+하+았+다\tNNG+XSV+EP+EF\n",
    "sentence.txt": "학교에서 공부했다\t학교/NNG 에서/JKB 공부/NNG 하/XSV 았/EP 다/EF\n",
    "ranges.conllu": "1-2\t학교에서"
    + "\t_" * 8
    + "\n1\t학교\t학교\t_\tncn"
    + "\t_" * 5
    + "\n2\t에서\t_\t_\tjca"
    + "\t_" * 5
    + "\n3\t공부했다\t공부+하+었+다\t_\tncpa+xsv+ep+ef"
    + "\t_" * 5,
    "tei.txt": "<tei.2>\n<teiHeader>\n\t<title>제목</title>\n\t\t풀이\t말\n</teiHeader>\n\t<p>\n"
    "B-1\t학교에서\t학교/NNG + 에서/JKB\nB-2\t공부했다\t공부/NNG + 하/XSV + 았/EP + 다/EF\n</p>\n",
    "quoted.tsv": '"학교에서"\t"학교/NNG+에서/JKB"\n"공부했다"\t"공부/NNG+하/XSV+았/EP+다/EF"\n',
    "modu.txt": json.dumps({"document": [{"sentence": [modu()]}]}),
    "plus.txt": "학교+에서 공부+했+다\n",
}


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
@pytest.mark.parametrize("name", FILES)
def test_every_format_gives_the_same_boundaries(tmp_path, name, encoding):
    gold = read_gold(str(write(tmp_path / name, FILES[name], encoding)))
    (sentence,) = gold.sentences
    assert (sentence.text, sorted(sentence.boundaries)) == (
        "학교에서 공부했다",
        [0, 2, 4, 5, 7, 8, 9],
    )
    if name != "plus.txt":
        assert [KINDS[sentence.boundaries[at]] for at in (2, 7, 8)] == [
            "noun + particle",
            "affix",
            "ending + ending",
        ]
        assert Scorer(gold).hidden_share() == 1 / 4


def test_a_plus_or_a_slash_can_be_a_morpheme(tmp_path):
    (sentence,) = read_gold(
        str(write(tmp_path / "g", "가+/나다\t가/NNG++/SW+//SP+나/NNG+다/NNG"))
    ).sentences
    assert list(sentence.words[0][1].morphemes) == ["가", "+", "/", "나", "다"]


def test_a_sentence_that_cannot_be_aligned_is_counted(tmp_path, small):
    content = json.dumps({"document": [{"sentence": [modu(), modu(form="다른 문장")]}]})
    compared = kt.compare([small], gold=write(tmp_path / "g.json", content))
    assert compared.to_dict()["gold_sets"]["g"]["unaligned_sentences"] == 1
    assert "cannot be aligned: 1" in compared.to_text()


def test_bad_gold(tmp_path, small):
    with pytest.raises(kt.InputError, match=r"g\.conllu, line 5"):
        read_gold(str(write(tmp_path / "g.conllu", FILES["a.conllu"] + "3\t짧은 줄\n")))
    with pytest.raises(kt.InputError, match="no gold sentence"):
        read_gold(str(write(tmp_path / "plain.txt", "그냥 글")))
    twins = [write(tmp_path / folder / "g.txt", "가+나") for folder in "ab"]
    with pytest.raises(kt.InputError, match="two gold sets would have the key g"):
        kt.compare([small], gold=twins)


@settings(max_examples=500)
@given(
    st.sampled_from(["conllu", "txt", "json"]),
    st.lists(
        st.sampled_from([*"\t\t\n +/#1가나[]{}:,", "NNG", '"sentence"', "\t_" * 4]), max_size=14
    ),
)
def test_fuzzed_gold_is_read_or_named(tmp_path_factory, suffix, parts):
    path = write(tmp_path_factory.getbasetemp() / f"fuzzed-gold.{suffix}", "".join(parts))
    try:
        gold = read_gold(str(path))
    except kt.InputError as error:
        assert path.name in str(error)
    else:
        assert len(Scorer(gold).batch.texts) == len(gold.sentences) > 0


def f1_of(system, gold):
    (found,) = kt.compare([system], gold=gold).to_dict()["systems"]
    return next(iter(found["gold"].values()))["f1"]


def test_a_sentence_to_a_line(tmp_path):
    line = "동생이 국수를 먹었다.\t동생/NNG 이/JKS 국수/NNG 를/JKO 먹/VV 었/EP 다/EF ./SF\n"
    assert f1_of("mecab", gold := write(tmp_path / "g.txt", line * 2)) == 1
    assert len(read_gold(str(gold)).sentences) == 2


def conllu(*words):
    return "".join(
        f"{n}\t{w}\t{lemma}\t_\tx" + "\t_" * 5 + "\n" for n, (w, lemma) in enumerate(words, 1)
    )


@pytest.mark.parametrize(
    "content",
    [
        "학교에서 학교/NNG + 에서/JKB\n공부했다 공부/NNG + 하/XSV + 았/EP + 다/EF",
        "학교/NNG 에서/JKB 공부/NNG 하/XSV 았/EP 다/EF",
        "1\t학교에서\t학교|에서\tNNG+JKB\n2\t공부했다\t공부|하|았|다\tNNG+XSV+EP+EF",
        "학교에서\t바다/NNG+로/JKB\n공부했다\t가/VV+았/EP+다/EF",
        "1+1은 2이다\n" + "그냥 쓴 글이다\n" * 20,
        conllu(("학교에서", "학교"), ("공부를", "_"), ("했다", "하다"), ("바다로", "바다+로")),
    ],
)
def test_gold_that_is_misread_is_never_scored(tmp_path, content):
    with pytest.raises(kt.InputError, match=r"g\.txt"):
        read_gold(str(write(tmp_path / "g.txt", content)))


@pytest.mark.parametrize("lemma", ["_", "학교"])
def test_an_unlabelled_word_is_named_and_not_scored(tmp_path, caplog, lemma):
    content = conllu(("학교에서", lemma), ("공부를", "공부+를"), ("했다", "하+았+다"))
    assert f1_of("mecab", write(tmp_path / "g.conllu", content)) == 1
    assert "1 of 3 Korean words" in caplog.text
    (found,) = kt.compare([list], gold=tmp_path / "g.conllu").to_dict()["systems"]
    assert found["gold"]["g"]["wrong_cuts_per_100_words"] == 100 * 1 / 2  # 공|부, in two words


def test_a_null_label(tmp_path):
    sentence = modu()
    sentence["morpheme"][0]["label"] = None
    assert f1_of("mecab", write(tmp_path / "g.json", json.dumps({"sentence": [sentence]}))) == 1


def test_the_real_sets_are_whole_and_raise_no_doubt(data, caplog):
    for name in ("klue", "kaist"):
        assert not any(sentence.unlabelled() for sentence in read_gold(name).sentences)
    assert not caplog.text


def test_a_function_that_restores_forms_scores_as_its_analyser_does(data):
    from kiwipiepy import Kiwi

    kiwi = Kiwi()
    restoring = f1_of(lambda text: [(t.form, t.tag) for t in kiwi.tokenize(text)], "klue")
    assert restoring == pytest.approx(f1_of("kiwi", "klue"), abs=0.004)
