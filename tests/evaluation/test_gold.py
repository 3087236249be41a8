"""Reading gold: every format gives the same boundaries, and a misread file is never scored."""

import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from support import write

import korean_tok as kt
from korean_tok.analysis.boundaries import KINDS
from korean_tok.evaluation.boundary_scores import BoundaryScorer
from korean_tok.evaluation.gold_files import read_gold

WORDS = [
    ("학교에서", [("학교", "NNG"), ("에서", "JKB")]),
    ("공부했다", [("공부", "NNG"), ("하", "XSV"), ("았", "EP"), ("다", "EF")]),
]


def make_modu_sentence(key="morpheme", form="학교에서 공부했다"):
    """Return WORDS in the Modu corpus's JSON, with the morphemes out of order."""
    words = []
    morphemes = []
    for index, (word, parts) in enumerate(WORDS):
        word_id = index + 1
        words.append({"id": word_id, "form": word, "begin": 5 * index, "end": 5 * index + 4})
        for position, (text, tag) in enumerate(parts, 1):
            morphemes.append({"form": text, "label": tag, "word_id": word_id, "position": position})
    return {"form": form, "WORD": words, key: morphemes[::-1]}


def make_conllu_row(number, form, lemma="_", tags="_"):
    return "\t".join([str(number), form, lemma, "_", tags, "_", "_", "_", "_", "_"]) + "\n"


def make_conllu(*words):
    """Return a sentence of (form, lemma) pairs, whose tags say nothing."""
    rows = [make_conllu_row(number, *word, tags="x") for number, word in enumerate(words, 1)]
    return "".join(rows)


# One sentence, in every format.
FILES = {
    "a.conllu": (
        "# text\n1-2\tx\t_\t_\t_\t_\t_\t_\t_\t_\n"
        "1\t학교에서\t학교+에서\t_\tncn+jca\t_\t0\t_\t_\t_\n"
        "2\t공부했다\t공부\t_\tncpa+xsv+ep+ef\t_\t0\t_\t_\tOrigLemma=공부+하+었+다\n"
    ),
    "klue.tsv": (
        "## id\t문장\n1\t학교에서\t학교 에서\tNNG+JKB\t2\tNP\n"
        "2\t공부했다\t공부 하 았 다\tNNG+XSV+EP+EF\t0\tVP\n"
    ),
    "sejong.txt": "학교에서\t학교__01/NNG + 에서/JKB\r\n공부했다\t공부/NNG+하/XSV+았/EP+다/EF\r\n",
    "modu.json": json.dumps({"document": [{"sentence": [make_modu_sentence()]}]}, indent=1),
    "mp.json": json.dumps({"Document": [{"Sentence": [make_modu_sentence("MP")]}]}),
    "spaces.txt": "학교에서\t학교/NNG 에서/JKB\n공부했다\t공부/NNG 하/XSV 았/EP 다/EF\n",
    "pluses.tsv": "1\t학교에서\t학교+에서\tNNG+JKB\n2\t공부했다\t공부+하+았+다\tNNG+XSV+EP+EF\n",
    "sentence.txt": "학교에서 공부했다\t학교/NNG 에서/JKB 공부/NNG 하/XSV 았/EP 다/EF\n",
    "ranges.conllu": (
        make_conllu_row("1-2", "학교에서")
        + make_conllu_row(1, "학교", "학교", "ncn")
        + make_conllu_row(2, "에서", "_", "jca")
        + make_conllu_row(3, "공부했다", "공부+하+었+다", "ncpa+xsv+ep+ef").rstrip()
    ),
    "tei.txt": (
        "<tei.2>\n<teiHeader>\n\t<title>제목</title>\n\t\t풀이\t말\n</teiHeader>\n\t<p>\n"
        "B-1\t학교에서\t학교/NNG + 에서/JKB\n"
        "B-2\t공부했다\t공부/NNG + 하/XSV + 았/EP + 다/EF\n</p>\n"
    ),
    "quoted.tsv": '"학교에서"\t"학교/NNG+에서/JKB"\n"공부했다"\t"공부/NNG+하/XSV+았/EP+다/EF"\n',
    "modu.txt": json.dumps({"document": [{"sentence": [make_modu_sentence()]}]}),
    "plus.txt": "학교+에서 공부+했+다\n",
}


def read_content(path, content, encoding="utf-8"):
    return read_gold(str(write(path, content, encoding)))


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
@pytest.mark.parametrize("name", FILES)
def test_every_format_gives_the_same_boundaries(tmp_path, name, encoding):
    gold = read_content(tmp_path / name, FILES[name], encoding)
    (sentence,) = gold.sentences
    assert sentence.text == "학교에서 공부했다"
    assert sorted(sentence.boundaries) == [0, 2, 4, 5, 7, 8, 9]  # |학교|에서| |공부|했|다|
    kinds = [KINDS[sentence.boundaries[position]] for position in (2, 7, 8)]
    if name == "plus.txt":  # it has no tags, and restores nothing
        assert (kinds, BoundaryScorer(gold).hidden_share) == (["other"] * 3, 0)
    else:
        assert kinds == ["noun + particle", "affix", "ending + ending"]
        assert BoundaryScorer(gold).hidden_share == 1 / 4  # 하 + 았, beside the three that show


@pytest.mark.parametrize(
    ("content", "text", "cuts"),
    [
        ("1\t학교에\t학교\tNOUN\tNN+CM\t_\t0\troot\t_\tMSeg=학교-에\n", "학교에", [2]),
        (
            "집에\tBOS\t집/NNG+에/JKB\n빨리\t\t빨리/MAG\n간다\tEOS\t가/VV+ㄴ다/EF\n",
            "집에 빨리 간다",
            [1],
        ),
        ("집에 감수다\t집/NNG 에/JKB 가/VV ㅁ수다/EF\t집에 갑니다\n", "집에 감수다", [1]),
        ("집에 갑니다\t집에 감수다\t집/NNG 에/JKB 가/VV ㅂ니다/EF\n", "집에 갑니다", [1]),
    ],
)
def test_gold_is_read_by_what_its_columns_hold(tmp_path, caplog, content, text, cuts):
    gold = read_content(tmp_path / "g.txt", content)
    assert [sentence.text for sentence in gold.sentences] == [text]
    assert BoundaryScorer(gold).is_boundary.nonzero()[0].tolist() == cuts
    assert not caplog.text


def test_a_plus_or_a_slash_can_be_a_morpheme(tmp_path):
    (sentence,) = read_content(tmp_path / "g", "가+/나다\t가/NNG++/SW+//SP+나/NNG+다/NNG").sentences
    ((_, word),) = sentence.words
    assert list(word.morphemes) == ["가", "+", "/", "나", "다"]


def test_a_sentence_to_a_line(score, write_gold):
    line = "동생이 국수를 먹었다.\t동생/NNG 이/JKS 국수/NNG 를/JKO 먹/VV 었/EP 다/EF ./SF\n"
    gold = write_gold(line * 2)
    assert len(read_gold(str(gold)).sentences) == 2
    assert score("mecab", gold=gold)["gold"]["gold"]["f1"] == 1


def test_a_null_label(score, tmp_path):
    sentence = make_modu_sentence()
    sentence["morpheme"][0]["label"] = None
    gold = write(tmp_path / "gold.json", json.dumps({"sentence": [sentence]}))
    assert score("mecab", gold=gold)["gold"]["gold"]["f1"] == 1


def test_a_sentence_that_cannot_be_aligned_is_counted(tmp_path, caplog):
    sentences = [make_modu_sentence(), make_modu_sentence(form="다른 문장")]
    gold = write(tmp_path / "g.json", json.dumps({"document": [{"sentence": sentences}]}))
    comparison = kt.compare([str.split], gold=gold)
    assert comparison.to_dict()["gold_sets"]["g"]["unaligned_sentences"] == 1
    assert "cannot be aligned: 1" in comparison.to_text()
    assert "1 sentences cannot be aligned" in caplog.text


@pytest.mark.parametrize("lemma", ["_", "학교"])
def test_an_unlabelled_word_is_named_and_not_scored(score, tmp_path, caplog, lemma):
    content = make_conllu(("학교에서", lemma), ("공부를", "공부+를"), ("했다", "하+았+다"))
    gold = write(tmp_path / "gold.conllu", content)
    figures = score("mecab", gold=gold)["gold"]["gold"]
    assert (figures["f1"], figures["morpheme_f1"]) == (1, 1)
    assert "1 of 3 Korean words" in caplog.text
    every_character = score(list, gold=gold)["gold"]["gold"]
    assert every_character["wrong_cuts_per_100_words"] == 100 * 1 / 2  # 공|부, in two words


def test_a_bad_row_is_named(tmp_path):
    with pytest.raises(kt.InputError, match=r"g\.conllu, line 5"):
        read_content(tmp_path / "g.conllu", FILES["a.conllu"] + "3\t짧은 줄\n")


def test_gold_needs_more_than_one_boundary_in_twenty_korean_words(tmp_path):
    assert read_content(tmp_path / "g.txt", "학교+에 ok" + " 글" * 18).sentences
    with pytest.raises(kt.InputError, match="its 20 Korean words have 1 morpheme boundaries"):
        read_content(tmp_path / "g.txt", "학교+에 ok" + " 글" * 19)
    with pytest.raises(kt.InputError, match="no gold sentence"):
        read_content(tmp_path / "g.txt", "그냥 글")


def test_two_gold_sets_cannot_share_a_key(tmp_path):
    twins = [write(tmp_path / folder / "g.txt", "가+나") for folder in "ab"]
    with pytest.raises(kt.InputError, match="two gold sets would have the key g"):
        kt.compare([str.split], gold=twins)


@pytest.mark.parametrize(
    "content",
    [
        "학교에서 학교/NNG + 에서/JKB\n공부했다 공부/NNG + 하/XSV + 았/EP + 다/EF",
        "학교/NNG 에서/JKB 공부/NNG 하/XSV 았/EP 다/EF",
        "1\t학교에서\t학교|에서\tNNG+JKB\n2\t공부했다\t공부|하|았|다\tNNG+XSV+EP+EF",
        "학교에서\t바다/NNG+로/JKB\n공부했다\t가/VV+았/EP+다/EF",
        "1+1은 2이다\n" + "그냥 쓴 글이다\n" * 20,
        make_conllu(("학교에서", "학교"), ("공부를", "_"), ("했다", "하다"), ("바다로", "바다+로")),
    ],
    ids=["no tabs", "no words", "bars", "other words", "plain text", "only stems"],
)
def test_gold_that_is_misread_is_never_scored(tmp_path, content):
    with pytest.raises(kt.InputError, match=r"g\.txt"):
        read_content(tmp_path / "g.txt", content)


FRAGMENTS = [*"\t\t\n +/#1가나[]{}:,", "NNG", '"sentence"', "\t_" * 4]


@settings(max_examples=500)
@given(
    suffix=st.sampled_from(["conllu", "txt", "json"]),
    fragments=st.lists(st.sampled_from(FRAGMENTS), max_size=14),
)
def test_fuzzed_gold_is_read_or_named(tmp_path_factory, suffix, fragments):
    path = tmp_path_factory.getbasetemp() / f"fuzzed-gold.{suffix}"
    try:
        gold = read_content(path, "".join(fragments))
    except kt.InputError as error:
        assert path.name in str(error)
    else:
        assert len(BoundaryScorer(gold).batch.texts) == len(gold.sentences) > 0


@pytest.mark.parametrize("name", ["klue", "kaist"])
def test_the_real_sets_are_whole_and_raise_no_doubt(data, caplog, name):
    assert not any(sentence.unlabelled_spans for sentence in read_gold(name).sentences)
    assert not caplog.text


def test_a_row_of_several_words_with_no_morphemes_is_in_no_figure(write_gold, score):
    row = "학교에\t학교/NNG + 에/JKB\n"
    entry = score(list, gold=write_gold(row * 3 + "어제 온 비\n" + row))
    assert entry["gold"]["gold"]["wrong_cuts_per_100_words"] == 100  # 학|교, in each labelled word


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("a.xlsx", b"PK\x03\x04\x14\x00", "saw a workbook or a zip archive"),
        ("a.jsonl", '{"text": "책을", "pos": [["책", "NNG"], ["을", "JKO"]]}', "Other JSON"),
    ],
)
def test_gold_in_a_format_that_is_not_read_is_named_as_that(tmp_path, name, content, message):
    with pytest.raises(kt.InputError, match=message):
        read_gold(str(write(tmp_path / name, content)))


def test_gold_at_a_url_is_refused_before_any_request():
    with pytest.raises(kt.InputError, match="gold is not read from a URL"):
        read_gold("http://127.0.0.1/gold.txt")
