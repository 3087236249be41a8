"""Analysers as systems: built in, as functions and as files."""

import csv
import json
from collections import Counter
from xml.etree import ElementTree

import pytest
from support import SAMPLE, write

import korean_tok as kt
from korean_tok.analysis import alignment, kiwi, tag_sets
from korean_tok.corpus.formats.labelled import Word
from korean_tok.evaluation.gold_files import read_gold
from korean_tok.evaluation.systems import short_names
from korean_tok.report.pages import render
from korean_tok.report.plot import Point, chart
from korean_tok.report.tables import Table

GOLD = "학교에\t학교/NNG + 에/JKB\n간다\t가/VV + ㄴ다/EF\n\n"
GOLD += "나는\t나/NP + 는/JX\n책을\t책/NNG + 을/JKO\n"


def scores(compared, name="gold"):
    return [system["gold"][name] for system in compared.to_dict()["systems"]]


@pytest.fixture
def gold(tmp_path):
    return write(tmp_path / "gold.txt", GOLD)


def test_the_figures_of_a_case_worked_by_hand(gold, tmp_path, small):
    ours = "학교에 간다\t학교/NNP 에/JKB 가/VV \u11ab다/EF\n나는 책을\t나/NP 는/JX 책을/NNG\n"
    compared = kt.compare([write(tmp_path / "ours.txt", ours), small], gold=gold)
    found, tokenizer = scores(compared)
    assert (found["morpheme_f1"], found["tagged_f1"]) == pytest.approx((12 / 15, 10 / 15))
    assert (found["word_accuracy"], found["recall"]) == pytest.approx((2 / 4, 2 / 3))
    assert tokenizer["morpheme_f1"] is None and tokenizer["hidden_recall"] is None
    entry = compared.to_dict()["systems"][0]
    assert entry["tag_confusions"]["gold"] == [{"gold": "NNG", "found": "NNP", "count": 1}]
    assert entry["tags_compared"]["gold"] == "as they are" and entry["label"] == "ours.txt"
    detail = list(compared.details())[1]["systems"][0]
    assert (detail["tokens"], detail["tags"]) == (["␣간다"], ["VV", "EF"])


def test_tags_of_two_sets_meet_in_the_common_one(gold, tmp_path):
    kaist = GOLD
    for ours, theirs in zip(
        ["NNG", "JKB", "VV", "EF", "NP", "JX", "JKO"],
        ["ncn", "jca", "pvg", "ef", "npp", "jxt", "jco"],
        strict=True,
    ):
        kaist = kaist.replace(f"/{ours}", f"/{theirs}")
    okt = "학교에 간다\t학교/Noun 에/Josa 간다/Verb\n나는 책을\t나/Noun 는/Josa 책/Noun 을/Josa\n"
    files = [
        write(tmp_path / name, text)
        for name, text in (("a", kaist), ("b", okt), ("c", "학교+에 간다\n나+는 책+을"))
    ]
    mapped, *others = scores(kt.compare(files, gold=gold))
    assert mapped["tagged_f1"] == 1
    assert [(one["morpheme_f1"], one["tagged_f1"]) for one in others] == [(12 / 15, None)] * 2
    assert (
        tag_sets.comparison(Counter(["NNBC", "NNG"]), Counter(["NNB", "NNG"]))[0] == "as they are"
    )


def test_kiwi_scores_the_same_however_it_arrives(data, tmp_path):
    lines = (data / "gold/klue-dp-v1.1_dev.tsv").read_text("utf-8").split("\n\n")[:150]
    gold = write(tmp_path / "gold.tsv", "\n\n".join(lines))

    def analyse(text):
        return [(token.form, token.tag) for token in kiwi._open().tokenize(text)]

    texts = [sentence.text for sentence in read_gold(str(gold)).sentences]
    rows = (
        f"{text}\t{' '.join(f'{w}/{t}' for form, t in analyse(text) for w in form.split())}"
        for text in texts
    )
    compared = kt.compare(
        ["kiwi", analyse, write(tmp_path / "kiwi.txt", "\n".join(rows))], gold=gold
    )
    built_in, function, file = scores(compared)
    assert built_in == function == file and 0.8 < file["tagged_f1"] < file["morpheme_f1"]
    assert "|segmenters:kiwi-" in compared.to_dict()["signature"]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (
            GOLD.replace("책", "밥"),
            "sentence 2, word 2: it has '밥을' where sentence 2 of gold has '책을'",
        ),
        (GOLD.split("\n\n")[0], "sentence 2: it has 1 sentences, and the gold has 2"),
    ],
)
def test_a_file_of_other_sentences_is_refused_where_it_differs(gold, tmp_path, content, message):
    with pytest.raises(kt.InputError, match=message):
        kt.compare([write(tmp_path / "ours.txt", content)], gold=gold)
    with pytest.raises(kt.InputError, match="give compare the --gold"):
        kt.compare([gold])


def test_a_file_has_no_figures_for_what_it_does_not_hold(gold, tmp_path):
    other = write(tmp_path / "other.txt", "바다+가 푸르+다")
    compared = kt.compare([gold, "mecab"], gold=[other, gold], texts=SAMPLE)
    file = compared.to_dict()["systems"][0]
    assert (file["text"]["tokens"], file["gold"]["other"]["f1"], file["gold"]["gold"]["f1"]) == (
        None,
        None,
        1,
    )
    assert "(MeCab itself)" not in compared.to_text(breakdown=True) and compared.to_html()


def test_segment_restores_marks_filters_and_writes_conllu(cli, gold, tmp_path):
    text, tag, start, end = (morpheme := kt.segment("공부를 했다")[3])
    assert (text, tag, start, end, morpheme.parts) == (
        "했",
        "VV+EP",
        4,
        5,
        (("하", "VV"), ("았", "EP")),
    )
    hot, space = json.loads(cli("segment", "날씨가 더워서 쉰다", "--json").out)[3:5]
    assert hot["parts"][0] == {"form": "덥", "tag": "VA"} and not hot["guessed"]
    assert space["parts"] == []
    assert "?" in cli("segment", "나는 쀍꿻쒧 먹었다", "--parts").out
    for segmenter in ("mecab", "kiwi"):
        flags = "--segmenter", segmenter
        assert (
            cli("segment", "학교에 갔다", "--parts", "--tags", "NN,VV", *flags).out
            == "학교/NNG 가/VV\n"
        )
        file = write(
            tmp_path / "out.conllu", cli("segment", "--corpus", gold, "--conllu", *flags).out
        )
        first, second = scores(kt.compare([file, segmenter], gold=gold))
        assert first == second
    for flags in (
        ["--segmenter", "gold"],
        ["--tags", "Noun"],
        ["--conllu", "--json"],
        ["--field", "a"],
    ):
        cli("segment", "가", *flags, status=2)


def test_with_no_gold_nothing_is_called_wrong():
    systems = {"whole": str.split, "pairs": lambda text: [text[:1], text[1:]]}
    compared = kt.compare(systems, texts=["학교에", "학교에", "a"])
    about = compared.to_dict()["gold_sets"]["mecab"]
    assert about["disagreements"] == [{"word": "학교에", "count": 2, "cuts": ["학교에", "학|교에"]}]
    assert about["agreement"] == [[1, 0], [0, 1]]
    assert "wrong cut" not in compared.to_markdown() and "wrong cut" not in compared.to_html()


def test_a_folder_of_sizes_is_compared_and_plotted(cli, counts, gold, tmp_path):
    counts.save("c")
    cli("train", "c", "-o", "runs/a_1", "--vocab-size", "1000,400")
    files = "--csv", "o.csv", "--html", "o.html", "--latex", "o.tex"
    printed = cli("compare", "runs/a_1", "--gold", gold, *files).out
    assert printed.startswith("a_1/1000 needs the fewest tokens") and "runs/" not in printed
    rows = list(csv.DictReader((tmp_path / "o.csv").read_text("utf-8-sig").splitlines()))
    assert list(dict.fromkeys((r["method"], r["size"]) for r in rows)) == [
        ("polyglot", "400"),
        ("polyglot", "1000"),
    ]
    assert "Bytes per token by size" in (tmp_path / "o.html").read_text("utf-8")
    latex = (tmp_path / "o.tex").read_text("utf-8")
    assert "\\toprule" in latex and "a\\_1/400 & 400 & " in latex and "OOV \\%" in latex


def test_short_names_stay_apart():
    names = ["/a/x/tok", "/a/y/tok/", "org/gpt2", "mecab+/b/mine/tokenizer.json", "c/8000"]
    assert short_names(names) == ["x/tok", "y/tok", "gpt2", "mecab+mine", "c/8000"]


def test_labels_cover_nothing_and_a_far_point_squeezes_nothing():
    points = [(f"system <{n}>", [Point(2 + n / 50, 20 + n % 2)]) for n in range(8)]
    plot = chart([*points, ("llama", [Point(6.5, 330)])], "t", "x", "y")
    *near, far = plot["series"]
    assert far["off"] and far["name"] == "llama (6.5, 330)"
    assert near[-1]["points"][0].x - near[0]["points"][0].x > 300
    assert len({(one["label"]["x"], one["label"]["y"]) for one in near}) == 8
    page = render("probe.html", tables=[Table("", [], [])], plots=[plot], notes=[])
    assert "system <3>" in "".join(
        ElementTree.fromstring(page[page.index("<svg") : page.index("</svg>") + 6]).itertext()
    )


def test_only_some_hidden_boundaries_show_in_jamo():
    assert alignment.jamo_joints(Word("간다", ["가", "ㄴ다"], [])) == [(0, 2)]
    assert alignment.jamo_joints(Word("했다", ["하", "였", "다"], [])) == []
    assert alignment.jamo_joints(Word("학교에", ["학교", "에"], [])) == []
