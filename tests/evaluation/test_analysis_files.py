"""An analyser's saved output: one analysis scores the same, however it is written."""

import csv
import io
import json
import pprint

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from support import SAMPLE, write

import korean_tok as kt
from korean_tok.evaluation.analysis_files import read_analyses
from korean_tok.evaluation.gold_files import read_gold

# Many of these have a morpheme that a neighbour's text has too, or that their own text lacks.
ANALYSES = {
    "이쁜": "이쁘/VA ㄴ/ETM",
    "집입니다": "집/NNG 이/VCP ㅂ니다/EF",
    "일이": "일/NNG 이/JKS",
    "이뤄질": "이루/VV 어/EC 지/VX ㄹ/ETM",
    "해야": "하/VV 여야/EC",
    "했다.": "하/VX 였/EP 다/EF ./SF",
    "들어": "들/VV 어/EC",
    "올려": "올리/VV 어/EC",
    "와": "오/VV 아/EC",
    "아이가": "아이/NNG 가/JKS",
    "가져간": "가지/VV 어/EC 가/VX ㄴ/ETM",
    "난": "나/NP ㄴ/JX",
    "더워서,": "덥/VA 어서/EC ,/SP",
    "사과다": "사과/NNG 이/VCP 다/EF",
    "어제": "어제/MAG",
    '"3개"를': '"/SS 3/SN 개/NNB "/SS 를/JKO',
}


def list_pairs(*words):
    return [tuple(item.rsplit("/", 1)) for word in words for item in ANALYSES[word].split()]


def join_forms(word, separator):
    return separator.join(form for form, _ in list_pairs(word))


def join_tags(word):
    return "+".join(tag for _, tag in list_pairs(word))


def write_tagged(words, inside=" ", between=" "):
    return between.join(ANALYSES[word].replace(" ", inside) for word in words)


def write_rows(template):
    """Return a writer of a row for each word, and a blank line."""

    def write_sentence(words):
        rows = []
        for number, word in enumerate(words, 1):
            cells = {
                "number": number,
                "word": word,
                "tagged": write_tagged([word], " + "),
                "spaced": join_forms(word, " "),
                "plus": join_forms(word, "+"),
                "hyphens": join_forms(word, "-"),
                "tags": join_tags(word),
            }
            rows.append(template.format(**cells).replace("|", "\t") + "\n")
        return "".join(rows) + "\n"

    return write_sentence


def write_csv(words):
    output = io.StringIO()
    csv.writer(output).writerow([7, " ".join(words), list_pairs(*words)])
    return output.getvalue()


def write_modu(words):
    entries = []
    morphemes = []
    for index, word in enumerate(words):
        begin = len(" ".join([*words[:index], ""]))
        entries.append({"id": index, "form": word, "begin": begin, "end": begin + len(word)})
        for position, (form, tag) in enumerate(list_pairs(word)):
            morphemes.append({"form": form, "label": tag, "word_id": index, "position": position})
    sentence = {"form": " ".join(words), "word": entries, "morpheme": morphemes}
    return json.dumps({"sentence": [sentence]}) + "\n"


def write_etri(words):
    morphemes = [{"lemma": form, "type": tag} for form, tag in list_pairs(*words)]
    sentence = {"text": " ".join(words), "morp": morphemes}
    return json.dumps({"return_object": {"sentence": [sentence]}}) + "\n"


# Each takes the words of a sentence. These have its text, and so can be gold too.
WITH_TEXT = {
    "sejong": write_rows("{word}|{tagged}"),
    "reversed": write_rows("{tagged}|x|{word}"),
    "klue": write_rows("{number}|{word}|{spaced}|{tags}|0|NP"),
    "conllu": write_rows("{number}|{word}|{plus}|X|{tags}|_|0|_|_|_"),
    "mseg": write_rows("{number}|{word}|_|X|{tags}|_|0|_|_|MSeg={hyphens}"),
    "text above": lambda words: f"{' '.join(words)}\n" + write_rows("{word}|{tagged}")(words),
    "treebank": lambda words: f"; {' '.join(words)}\n" + write_rows("{word}|{tagged}")(words),
    "sentence": lambda words: f"{' '.join(words)}\t{write_tagged(words)}\n\n",
    "grouped": lambda words: f"{' '.join(words)}\t{write_tagged(words, '+')}\t긍정\n\n",
    "cells": lambda words: " ".join(words) + "\t" + write_tagged(words, "\t", "\t") + "\n\n",
    "two lines": lambda words: f"{' '.join(words)}\n{write_tagged(words, '+')}\n",
    "csv": lambda words: write_csv(words) + "\n",
    "modu": write_modu,
    "etri": write_etri,
}
WITHOUT_TEXT = {
    "tagged": lambda words: write_tagged(words) + "\n",
    "tabs": lambda words: write_tagged(words, "\t", "\t") + "\n",
    "segment": lambda words: write_tagged(words, "+", " ␣ ") + "\n",
    "rows": lambda words: "".join(f"{form}\t{tag}\n" for form, tag in list_pairs(*words)) + "\n",
    "print": lambda words: f"{list_pairs(*words)}\n",
    "pprint": lambda words: pprint.pformat(list_pairs(*words), width=30) + "\n",
    "json": lambda words: json.dumps(list_pairs(*words)) + "\n",
    "tokens": lambda words: (
        ", ".join(f"Token(form={form!r}, tag={tag!r}, len=1)" for form, tag in list_pairs(*words))
        + "\n"
    ),
}
WRITERS = WITH_TEXT | WITHOUT_TEXT


def save(path, kind, sentences):
    return write(path, "".join(map(WRITERS[kind], sentences)))


def describe(words):
    return [(word.surface, list(zip(word.morphemes, word.tags, strict=True))) for word in words]


@settings(max_examples=15)
@given(st.lists(st.lists(st.sampled_from(list(ANALYSES)), min_size=1, max_size=5), max_size=3))
def test_one_analysis_gives_the_same_words_in_every_format(tmp_path_factory, sentences):
    sentences = [*sentences, ["이쁜", "집입니다"]]  # gold must have a boundary that shows
    expected = [[(word, list_pairs(word)) for word in words] for words in sentences]
    path = tmp_path_factory.getbasetemp() / "every-format.txt"
    for kind in WITH_TEXT:
        gold = read_gold(str(save(path, kind, sentences)))
        found = [describe(word for _, word in sentence.words) for sentence in gold.sentences]
        assert found == expected, kind
    for kind in WRITERS:
        analyser = read_analyses(save(path, kind, sentences), [gold], None)
        found = [describe(analyser.analyse_words(" ".join(words))) for words in sentences]
        assert found == expected, kind


SENTENCES = [["이쁜", "집입니다"], ["일이", "이뤄질"], ["아이가", "와"], ["어제", "했다."]]


@pytest.fixture
def gold(tmp_path):
    return save(tmp_path / "gold.txt", "sejong", SENTENCES)


@pytest.mark.parametrize(
    "header", ["sentence\tanalysis\n", "문장\t형태소/품사\n", "결과\n\ntext\tform/TAG\n"]
)
def test_a_header_is_not_a_sentence(gold, score, tmp_path, header):
    rows = "".join(map(WRITERS["sentence"], SENTENCES)).replace("\n\n", "\n")
    figures = score(write(tmp_path / "mine.txt", header + rows), gold=gold)["gold"]["gold"]
    assert (figures["f1"], figures["word_accuracy"]) == (1, 1)


def test_a_morpheme_a_row_may_have_a_header_but_no_other_stray_row(gold, score, tmp_path):
    rows = "form\tTAG\n" + "".join(map(WRITERS["rows"], SENTENCES))
    assert score(write(tmp_path / "mine.txt", rows), gold=gold)["gold"]["gold"]["tagged_f1"] == 1
    with pytest.raises(kt.InputError, match=r"line 4: expected a morpheme, .* saw '집<TAB>명사'"):
        score(write(tmp_path / "mine.txt", rows.replace("집\tNNG", "집\t명사")), gold=gold)


def test_lists_in_a_list_are_a_files_sentences_or_a_lines_words(gold, score, tmp_path):
    one_list = str([list_pairs(*words) for words in SENTENCES])
    by_word = "\n".join(str([list_pairs(word) for word in words]) for words in SENTENCES)
    for content in (one_list, by_word):
        figures = score(write(tmp_path / "mine.txt", content), gold=gold)["gold"]["gold"]
        assert figures["word_accuracy"] == 1


def test_a_tag_may_hold_a_space(gold, score, tmp_path):
    content = "".join(map(write_modu, SENTENCES)).replace("NNG", "common noun")
    entry = score(write(tmp_path / "mine.json", content), gold=gold)
    assert entry["unknown_tags"] == {"gold": ["common_noun"]}


def test_an_analyser_may_end_its_sentences_elsewhere(gold, score, tmp_path):
    words = [word for sentence in SENTENCES for word in sentence]
    file = save(tmp_path / "mine.txt", "sejong", [words[:1], words[1:]])
    assert score(file, gold=gold)["gold"]["gold"]["word_accuracy"] == 1


@pytest.mark.parametrize("failed", [0, 2, 3])
@pytest.mark.parametrize(
    ("kind", "failure"),
    [
        ("sentence", "{text}\t\n"),
        ("sentence", "{text}\tERROR: out of memory\n"),
        ("sejong", "{0}\t\n{1}\t\n\n"),
        ("conllu", "# text = {text}\n\n"),
        ("two lines", "{text}\n"),
        ("modu", '{{"sentence": [{{"form": "{text}", "word": [], "morpheme": []}}]}}\n'),
        ("tagged", "\n"),
        ("rows", "EOS\n"),
        ("print", "[]\n"),
    ],
)
def test_a_sentence_with_no_morphemes_is_missed(gold, tmp_path, caplog, kind, failure, failed):
    parts = [WRITERS[kind](words) for words in SENTENCES]
    parts[failed] = failure.format(*SENTENCES[failed], text=" ".join(SENTENCES[failed]))
    comparison = kt.compare([write(tmp_path / "mine.txt", "".join(parts))], gold=gold)
    (entry,) = comparison.to_dict()["systems"]
    total = sum(len(list_pairs(*words)) for words in SENTENCES)
    right = total - len(list_pairs(*SENTENCES[failed]))
    assert entry["gold"]["gold"]["morpheme_f1"] == 2 * right / (total + right)
    assert entry["gold"]["gold"]["word_accuracy"] == 6 / 8
    assert entry["missed_sentences"] == {"gold": 1}
    assert f"1 of the 4 sentences of gold, first for sentence {failed + 1}" in caplog.text
    assert "has no morphemes: 1." in comparison.to_text()


@pytest.mark.parametrize("kind", ["sejong", "tagged"])
def test_a_sentence_may_be_left_out_but_the_file_may_not_stop_early(gold, score, tmp_path, kind):
    file = save(tmp_path / "mine.txt", kind, SENTENCES[:1] + SENTENCES[2:])
    entry = score(file, gold=gold)
    assert (entry["missed_sentences"]["gold"], entry["gold"]["gold"]["word_accuracy"]) == (1, 6 / 8)
    with pytest.raises(kt.InputError, match="it has 3 sentences, and the gold has 4"):
        score(save(file, kind, SENTENCES[:3]), gold=gold)


def test_morphemes_of_other_sentences_are_refused(gold, score, tmp_path):
    with pytest.raises(
        kt.InputError, match=r"the morphemes '어제 하 였 다 [.]' where sentence 1 of gold"
    ):
        score(save(tmp_path / "mine.txt", "tagged", SENTENCES[::-1]), gold=gold)


def test_a_repeated_sentence_keeps_each_of_its_analyses(write_gold, score, tmp_path):
    rows = ["나는 간다\t나/NP 는/JX 가/VV ㄴ다/EF\n", "나는 간다\t날/VV 는/ETM 간다/VV\n"]
    gold = write_gold("".join(rows))
    entry = score(gold, gold=gold)
    assert [entry["gold"]["gold"][key] for key in ("morpheme_f1", "word_accuracy")] == [1, 1]
    swapped = write(tmp_path / "swapped.txt", "".join(rows[::-1]))
    assert score(swapped, gold=gold)["gold"]["gold"]["word_accuracy"] == 0

    # The same holds for the cuts, and across two gold sets.
    golds = [
        write(tmp_path / "a.txt", "가+나다\n"),
        write(tmp_path / "b.txt", "가나+다\n가+나+다\n"),
    ]
    entry = score(write(tmp_path / "both.txt", "가+나다\n가나+다\n가+나+다\n"), gold=golds)
    assert [figures["f1"] for figures in entry["gold"].values()] == [1, 1]
    assert entry["text"]["tokens"] == 7


def write_mecab_row(morpheme):
    text, tag, _, _ = morpheme
    if morpheme.parts == ((text, tag),):
        return f"{text}\t{tag},*,T,{text},*,*,*,*\n"
    forms = "+".join(f"{part.form}/{part.tag}/*" for part in morpheme.parts)
    first, last = morpheme.parts[0].tag, morpheme.parts[-1].tag
    return f"{text}\t{tag},*,T,{text},Inflect,{first},{last},{forms}\n"


def test_mecabs_own_output_scores_as_mecab_does(cli, tmp_path):
    lines = SAMPLE[:30]
    write(tmp_path / "lines.txt", "\n".join(lines))
    gold = write(tmp_path / "gold.conllu", cli("segment", "--corpus", "lines.txt", "--conllu").out)
    printed = ""
    wakati = ""
    for line in lines:
        for morpheme in kt.segment(line):
            if not morpheme.text.isspace():
                printed += write_mecab_row(morpheme)
                wakati += f"{morpheme.text} "
        printed += "EOS\n"
        wakati += "\n"
    files = [write(tmp_path / "mecab.txt", printed), write(tmp_path / "wakati.txt", wakati)]

    built_in, full, pieces = kt.compare(["mecab", *files], gold=gold).to_dict()["systems"]
    assert (full["text"], full["gold"]) == (built_in["text"], built_in["gold"])
    assert full["gold"]["gold"]["tagged_f1"] == 1
    assert pieces["gold"]["gold"]["f1"] == built_in["gold"]["gold"]["f1"]


def test_restored_forms_between_spaces_are_scored(gold, score, tmp_path):
    lines = [" ".join(form for form, _ in list_pairs(*words)) for words in SENTENCES]
    figures = score(write(tmp_path / "mine.txt", "\n".join(lines)), gold=gold)["gold"]["gold"]
    assert (figures["morpheme_f1"], figures["tagged_f1"]) == (1, None)


@pytest.mark.parametrize(
    "line", ["학교 ##에 간 ##다", "▁학교 에 ▁간 다", "▁ 학교 에 ▁간 다", "학교@@ 에 간@@ 다"]
)
def test_subword_marks_change_no_figure(write_gold, score, tmp_path, line):
    gold = write_gold("학교+에 간+다")
    plain = score(write(tmp_path / "mine.txt", "학교 에 간 다"), gold=gold)
    assert plain["gold"]["gold"]["morpheme_f1"] == 1
    assert score(write(tmp_path / "mine.txt", line), gold=gold) == plain


@pytest.mark.parametrize(
    "line", ["학교_N 에_J 간 다", "학교(N) 에(J) 간다", "학교|에|간|다", "학교 에 간 다 " * 3]
)
def test_morphemes_that_hold_more_than_the_text_are_refused(write_gold, score, tmp_path, line):
    with pytest.raises(kt.InputError, match="morphemes of '학교에 간다', but saw more than that"):
        score(write(tmp_path / "mine.txt", line), gold=write_gold("학교+에 간+다"))


@pytest.mark.parametrize(
    ("text", "line", "share"),
    [("인정+했+다+.", "인정 했 .", 1 / 5), ("먹+으면", "먹/VV 면/EC", 0)],
)
def test_a_morpheme_that_is_dropped_inside_a_word_is_lost(
    write_gold, score, tmp_path, text, line, share
):
    entry = score(write(tmp_path / "mine.txt", line), gold=write_gold(text))
    assert entry["lost_share"]["gold"]["gold"] == share


@pytest.mark.parametrize(
    "content",
    [json.dumps([[["학교", "NNG"]]], indent=2), json.dumps([{"form": "학교", "tag": "NNG"}])],
)
def test_other_json_is_not_taken_for_a_damaged_tokenizer(gold, score, tmp_path, content):
    with pytest.raises(kt.InputError, match="Other JSON is not read for morphemes"):
        score(write(tmp_path / "mine.json", content), gold=gold)


@pytest.mark.parametrize("name", ["klue-dp-v1.1_dev.tsv", "ko_kaist-ud-dev.conllu"])
def test_real_gold_matches_a_copy_of_itself(data, score, tmp_path, name):
    sentences = (data / "gold" / name).read_text("utf-8").split("\n\n")[:300]
    gold = write(tmp_path / "gold.txt", "\n\n".join(sentences))
    figures = score(gold, gold=gold)["gold"]["gold"]
    assert (figures["f1"], figures["morpheme_f1"], figures["word_accuracy"]) == (1, 1, 1)
