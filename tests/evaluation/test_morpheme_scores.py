"""Analysers as systems, and the scores of their restored forms and tags."""

import json

import pytest
from support import SAMPLE, write

import korean_tok as kt
from korean_tok.analysis import alignment
from korean_tok.corpus.formats.labelled import Word
from korean_tok.evaluation.gold_files import read_gold

GOLD = """학교에\t학교/NNG + 에/JKB
간다\t가/VV + ㄴ다/EF

나는\t나/NP + 는/JX
책을\t책/NNG + 을/JKO
"""


@pytest.fixture
def gold(write_gold):
    return write_gold(GOLD)


def compare_on_gold(systems, gold):
    """Return each system's figures on a file that is named gold."""
    return [entry["gold"]["gold"] for entry in kt.compare(systems, gold=gold).to_dict()["systems"]]


def test_the_figures_of_a_case_worked_by_hand(gold, score, tmp_path):
    # It has 7 morphemes for the gold's 8. All but 책을 have the right form, whichever way ㄴ is
    # written, and 학교 has the wrong tag. So only 간다 and 나는 are wholly right.
    analyses = "학교에 간다\t학교/NNP 에/JKB 가/VV \u11ab다/EF\n나는 책을\t나/NP 는/JX 책을/NNG\n"
    entry = score(write(tmp_path / "mine.txt", analyses), gold=gold)
    figures = entry["gold"]["gold"]
    assert figures["morpheme_f1"] == 2 * 6 / (8 + 7)
    assert figures["tagged_f1"] == 2 * 5 / (8 + 7)
    assert (figures["word_accuracy"], figures["recall"]) == (2 / 4, 2 / 3)
    assert entry["tag_confusions"]["gold"] == [{"gold": "NNG", "found": "NNP", "count": 1}]
    assert (entry["tags_compared"]["gold"], entry["label"]) == ("as they are", "mine.txt")


def test_a_repeated_morpheme_counts_as_often_as_both_sides_have_it(write_gold, score, tmp_path):
    # The gold has 하 three times and the system twice, so 2 match, of 4 and 3 morphemes.
    # Sets would match only 1, and a test of membership would match 3 of the gold's.
    gold = write_gold("하하하하고\t하/IC+하/IC+하/IC+하고/JC\n")
    analyses = write(tmp_path / "mine.txt", "하하하하고\t하/IC+하/IC+하하고/VV\n")
    figures = score(analyses, gold=gold)["gold"]["gold"]
    assert figures["morpheme_f1"] == 2 * 2 / (4 + 3)
    assert figures["tagged_f1"] == 2 * 2 / (4 + 3)


def test_each_wrong_tag_is_one_confusion(write_gold, score, tmp_path):
    gold = write_gold("하하하고\t하/IC+하/IC+하/VV+고/EC\n")
    analyses = write(tmp_path / "mine.txt", "하하하고\t하/NNG+하/NNG+하/XSV+고/EC\n")
    assert score(analyses, gold=gold)["tag_confusions"]["gold"] == [
        {"gold": "IC", "found": "NNG", "count": 2},
        {"gold": "VV", "found": "XSV", "count": 1},
    ]


def test_punctuation_on_a_row_of_its_own_belongs_to_its_word(write_gold, score):
    gold = write_gold(
        "1\t책을\t책+을\t_\tNNG+JKO\t_\t_\t_\t_\t_\n"
        "2\t읽었다\t읽+었+다\t_\tVV+EP+EF\t_\t_\t_\t_\tSpaceAfter=No\n"
        "3\t.\t.\t_\tSF\t_\t_\t_\t_\t_\n"
    )
    figures = score("mecab", gold=gold)["gold"]["gold"]
    assert (figures["morpheme_f1"], figures["word_accuracy"]) == (1, 1)


def test_tags_of_two_sets_meet_in_the_common_one(gold, score, tmp_path):
    kaist = "학교에 간다\t학교/ncn 에/jca 가/pvg ㄴ다/ef\n나는 책을\t나/npp 는/jxt 책/ncn 을/jco\n"
    entry = score(write(tmp_path / "kaist", kaist), gold=gold)
    assert entry["gold"]["gold"]["tagged_f1"] == 1
    assert entry["tags_compared"]["gold"] == "in the common set"


def test_kkmas_tags_are_mapped(gold, score, tmp_path):
    kkma = "학교에 간다\t학교/NNG 에/JKM 가/VV ㄴ다/EFN\n나는 책을\t나/NP 는/JX 책/NNM 을/JKO\n"
    entry = score(write(tmp_path / "kkma", kkma), gold=gold)
    assert entry["gold"]["gold"]["tagged_f1"] == 7 / 8
    assert entry["tag_confusions"]["gold"] == [{"gold": "NNG", "found": "NNB", "count": 1}]


def test_a_set_with_many_unknown_tags_is_named_and_has_no_tagged_figure(gold, tmp_path, caplog):
    file = write(tmp_path / "mine.txt", GOLD.replace("NNG", "NC").replace("VV", "PV"))
    comparison = kt.compare([file], gold=gold)
    (entry,) = comparison.to_dict()["systems"]
    figures = entry["gold"]["gold"]
    assert (figures["morpheme_f1"], figures["tagged_f1"], figures["word_accuracy"]) == (
        1,
        None,
        None,
    )
    assert entry["unknown_tags"] == {"gold": ["NC", "PV"]}
    assert "such as NC, PV" in caplog.text
    assert "Tags are of an unknown set (NC, PV) for mine.txt" in comparison.to_text()


def test_every_row_is_scored_in_one_tag_set(write_gold, tmp_path):
    # The second has the gold's own set, but its VV-R is right only in the common one.
    content = "세\t세/MM\n개를\t개/NNB+를/JKO\n들었다\t듣/VV-I+었/EP+다/EF\n"
    gold = write_gold(content)
    like_mecab = write(tmp_path / "a.txt", content.replace("NNB", "NNBC").replace("VV-I", "VV"))
    like_kiwi = write(tmp_path / "b.txt", content.replace("VV-I", "VV-R"))
    data = kt.compare([like_mecab, like_kiwi], gold=gold).to_dict()
    for entry in data["systems"]:
        assert entry["tags_compared"]["gold"] == "in the common set"
        assert entry["gold"]["gold"]["tagged_f1"] == 1
    assert "|common-tags:gold" in data["signature"]
    assert compare_on_gold([like_kiwi], gold)[0]["tagged_f1"] == 5 / 6


def test_text_that_no_morpheme_stands_for_is_not_counted_as_one(write_gold, score, tmp_path):
    gold = write_gold("밥을\t밥/NNG+을/JKO\n먹으면\t먹/VV+면/EC\n")
    entry = score(write(tmp_path / "mine.txt", "밥을\t밥/NNG\n먹으면\t먹/VV+면/EC\n"), gold=gold)
    assert entry["gold"]["gold"]["morpheme_f1"] == 2 * 3 / (4 + 3)
    assert entry["lost_share"]["gold"]["gold"] == 1 / 5  # 을, but not 으


@pytest.mark.extra
def test_kiwis_morphemes_go_where_it_says():
    from kiwipiepy import Kiwi

    for segmenter in ("kiwi", Kiwi().tokenize):
        morphemes = kt.segment("이쁜 집입니다", segmenter=segmenter)
        assert [morpheme.text for morpheme in morphemes] == ["이쁜", " ", "집", "입니다"]
        assert [morpheme.tag for morpheme in morphemes] == ["VA+ETM", "SP", "NNG", "VCP+EF"]


@pytest.mark.parametrize(
    "analyses",
    [
        "학교에 간다\t학교/Noun 에/Josa 간다/Verb\n나는 책을\t나/Noun 는/Josa 책/Noun 을/Josa\n",
        "학교+에 간다\n나+는 책+을",
    ],
)
def test_with_unknown_tags_or_none_only_forms_are_scored(gold, score, tmp_path, analyses):
    entry = score(write(tmp_path / "mine", analyses), gold=gold)
    figures = entry["gold"]["gold"]
    assert (figures["morpheme_f1"], figures["tagged_f1"]) == (2 * 6 / (8 + 7), None)
    assert (entry["tags_compared"]["gold"], entry["tag_confusions"]["gold"]) == (None, [])


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (
            GOLD.replace("책", "밥"),
            "sentence 2, word 2: it has '밥을' where sentence 2 of gold has '책을'",
        ),
        ("학교+에\n나+는", "sentence 1, word 2: it has '' where sentence 1 of gold has '간다'"),
        (GOLD.split("\n\n")[0], "sentence 2: it has 1 sentences, and the gold has 2"),
    ],
)
def test_a_file_of_other_sentences_is_refused_where_it_differs(gold, tmp_path, content, message):
    with pytest.raises(kt.InputError, match=message):
        kt.compare([write(tmp_path / "mine.txt", content)], gold=gold)


def test_a_file_is_matched_to_one_gold_set_or_to_all_in_turn(gold, score, tmp_path):
    golds = [write(tmp_path / "other.txt", "바다+가  푸르+다"), gold]
    both = write(tmp_path / "both.txt", "바다+가 푸르다\n학교+에 간다\n나+는 책+을")
    recalls = [figures["recall"] for figures in score(both, gold=golds)["gold"].values()]
    assert recalls == [1 / 2, 1]
    with pytest.raises(kt.InputError, match="where sentence 2 of gold"):  # the closest match
        score(write(tmp_path / "near.txt", GOLD.replace("책", "밥")), gold=golds)


@pytest.mark.parametrize(
    ("content", "is_analysis"),
    [
        (GOLD, True),
        ('{"word_id": 1}', True),
        ('[{"text": "학교"}]', False),
        ("no Korean", False),
    ],
)
def test_only_what_could_be_an_analysis_is_asked_for_its_gold(tmp_path, content, is_analysis):
    with pytest.raises(kt.InputError) as refusal:
        kt.compare([write(tmp_path / "mine.txt", content)])
    assert ("give compare the --gold" in str(refusal.value)) == is_analysis


def test_a_file_has_no_figures_for_what_it_does_not_hold(gold, tmp_path):
    other = write(tmp_path / "other.txt", "바다+가 푸르+다")
    comparison = kt.compare([gold, "mecab"], gold=[other, gold], texts=SAMPLE)
    entry = comparison.to_dict()["systems"][0]
    assert entry["text"]["tokens"] is None
    assert (entry["gold"]["other"]["f1"], entry["gold"]["gold"]["f1"]) == (None, 1)
    assert next(comparison.details())["systems"][0]["tokens"] == []
    assert "(MeCab itself)" not in comparison.to_text(breakdown=True)
    assert '"absent":[true,false]' in comparison.to_html()


@pytest.mark.extra
def test_kiwi_scores_the_same_however_it_arrives(data, tmp_path):
    from kiwipiepy import Kiwi

    sentences = (data / "gold/klue-dp-v1.1_dev.tsv").read_text("utf-8").split("\n\n")[:150]
    gold = write(tmp_path / "gold.tsv", "\n\n".join(sentences))
    kiwi = Kiwi()

    def analyse(text):
        return [(token.form, token.tag) for token in kiwi.tokenize(text)]

    rows = []
    for sentence in read_gold(str(gold)).sentences:
        pairs = analyse(sentence.text)
        morphemes = [f"{part}/{tag}" for form, tag in pairs for part in form.split()]
        rows.append(f"{sentence.text}\t{' '.join(morphemes)}")
    file = write(tmp_path / "kiwi.txt", "\n".join(rows))

    results = kt.compare(["kiwi", analyse, file], gold=gold).to_dict()
    built_in, from_function, from_file = (entry["gold"]["gold"] for entry in results["systems"])
    assert built_in == from_function == from_file
    assert 0.8 < built_in["tagged_f1"] < built_in["morpheme_f1"]
    assert "|segmenters:kiwi-" in results["signature"]


@pytest.mark.extra
def test_kiwi_cuts_a_contraction_where_the_gold_does(score, write_gold):
    assert score("kiwi", gold=write_gold("학교+에서 공부+했+다"))["gold"]["gold"]["f1"] == 1


def test_segment_restores_forms_and_marks_guesses(cli):
    morpheme = kt.segment("공부를 했다")[3]
    assert tuple(morpheme) == ("했", "VV+EP", 4, 5)
    assert morpheme.parts == (("하", "VV"), ("았", "EP"))
    hot, space = json.loads(cli("segment", "날씨가 더워서 쉰다", "--json").out)[3:5]
    assert hot["parts"][0] == {"form": "덥", "tag": "VA"} and not hot["guessed"]
    assert space["parts"] == []
    assert "?" in cli("segment", "나는 쀍꿻쒧 먹었다", "--parts").out


@pytest.mark.parametrize("segmenter", ["mecab", pytest.param("kiwi", marks=pytest.mark.extra)])
def test_segment_filters_and_writes_conllu_that_scores_as_it_does(cli, gold, tmp_path, segmenter):
    flags = ("--segmenter", segmenter)
    filtered = cli("segment", "학교에 갔다", "--parts", "--tags", "NN,VV", *flags).out
    assert filtered == "학교/NNG 가/VV\n"
    conllu = cli("segment", "--corpus", gold, "--conllu", *flags).out
    file = write(tmp_path / "out.conllu", conllu)
    from_file, built_in = compare_on_gold([file, segmenter], gold)
    assert from_file == built_in


@pytest.mark.parametrize(
    "flags", ["--segmenter gold", "--tags Noun", "--conllu --json", "--field a"]
)
def test_segment_refuses_flags_that_cannot_work(cli, flags):
    cli("segment", "가", *flags.split(), status=2)


def test_only_some_hidden_boundaries_show_in_jamo():
    assert alignment.find_jamo_boundaries(Word("간다", ["가", "ㄴ다"], [])) == [(0, 2)]
    assert alignment.find_jamo_boundaries(Word("했다", ["하", "였", "다"], [])) == []
    assert alignment.find_jamo_boundaries(Word("학교에", ["학교", "에"], [])) == []
