"""Classes of tags, kinds of boundary, and how the tag sets correspond."""

from collections import Counter

import pytest
from support import SAMPLE

import korean_tok as kt
from korean_tok.analysis import boundaries, tag_sets
from korean_tok.analysis.tags import ANY_SET, KAIST, SEJONG, TagClass


@pytest.mark.parametrize(
    ("sejong", "kaist", "tag_class"),
    [
        ("NNG", "ncn", TagClass.COMMON_NOUN),
        ("NNP", "nq", TagClass.PROPER_NOUN),
        ("NNB", "nbn", TagClass.OTHER_NOUN),
        ("VA", "paa", TagClass.VERB),
        ("MM", "mmd", TagClass.MODIFIER),
        ("MAG", "mag", TagClass.MODIFIER),
        ("JKS", "jcs", TagClass.PARTICLE),
        ("EC", "ecs", TagClass.ENDING),
        ("XPN", "xp", TagClass.PREFIX),
        ("XSN", "xsn", TagClass.NOUN_SUFFIX),
        ("XSV", "xsv", TagClass.SUFFIX),
        ("SF", "sf", TagClass.OTHER),
    ],
)
def test_both_sets_have_the_same_classes(sejong, kaist, tag_class):
    assert SEJONG.classify_whole(sejong) is KAIST.classify_whole(kaist) is tag_class
    assert ANY_SET.classify_whole(sejong) is ANY_SET.classify_whole(kaist) is tag_class


def test_a_contraction_has_a_first_and_a_last_class():
    assert SEJONG.classify_first("VV+EP") is TagClass.VERB
    assert SEJONG.classify_last("VV+EP") is TagClass.ENDING
    assert SEJONG.classify_whole("VV+EP") is TagClass.OTHER


@pytest.mark.parametrize(
    ("left", "right", "kind", "flag_name"),
    [
        ("NNG", "JKB", "noun + particle", "particle"),
        ("XSN", "VCP+EF", "noun + particle", "particle"),
        ("f", "jcs", "noun + particle", "particle"),
        ("EC", "JX", "other", "other"),
        ("VV", "EP", "stem + ending", "ending"),
        ("VV+EP", "EF", "ending + ending", "ending"),
        ("XPN", "NNG", "affix", "affix"),
        ("NNG", "XSN", "affix", "affix"),
        ("NNG", "XSV", "affix", "affix"),
        ("NNG", "NNP", "inside a compound", "compound"),
        ("EC", "VX", "inside a compound", "compound"),
        ("", "NNG", "other", "other"),
        ("NNG", "SF", "other", "other"),
    ],
)
def test_the_kind_of_a_boundary(left, right, kind, flag_name):
    index = boundaries.classify_boundary(left, right)
    assert (boundaries.KINDS[index], boundaries.FLAG_NAMES[index]) == (kind, flag_name)


@pytest.mark.parametrize(
    ("tag", "common", "mecab"),
    [
        ("NNG", "NNG", "NNG"),
        ("nbu", "NNB", "NNBC"),
        ("XR", "NNG", "XR"),
        ("VCN", "VA", "VCN"),
        ("MMD", "MM", "MM"),
        ("SP", "S", "SC"),
        ("UN", "NA", "NNG"),
        ("sl", "S", "SL"),  # a quote to KAIST, but in a word list it is MeCab's SL
        ("jcs", "JKS", None),
        ("W_URL", "S", None),
        ("JKM", "JKB", None),
        ("ON", "NR", None),
        ("Noun", "Noun", "NNG"),
        ("vv-r", "vv-r", "VV"),
        ("VV+EP", "VV+EP", "VV+EP"),
        ("pvg+ep", "VV+EP", None),
    ],
)
def test_a_tag_for_scoring_and_for_a_user_word(tag, common, mecab):
    assert tag_sets.to_common_tag(tag) == common
    assert tag_sets.to_mecab_tag(tag) == mecab


def test_the_tags_of_each_set():
    assert tag_sets.MECAB_TAGS - set(tag_sets.USER_WORD_TAGS) == {"NA", "UNA", "UNKNOWN"}
    assert {"NNBC", "SC", "SY", "NA", "UNA", "UNKNOWN"} == tag_sets.MECAB_TAGS - tag_sets.KIWI_TAGS
    assert len(tag_sets.USER_WORD_TAGS) == 43


def compare_tags(gold, *systems):
    counts = [Counter(tags.split()) for tags in systems]
    return tag_sets.choose_comparisons(Counter(gold.split()), counts)


@pytest.mark.parametrize(
    ("gold", "predicted", "description", "unknown"),
    [
        ("NNG NNB", "NNG NNBC", "as they are", ""),  # both could be MeCab's
        ("NNG MMD", "NNG NNBC", "in the common set", ""),
        ("NNG ETM", "NNG ETD", "in the common set", ""),  # Kkma's
        ("NNG", "ncn xsvn", "in the common set", ""),  # Hannanum's longest
        ("NNG SS", "NNG ZN SWK", "as they are", ""),  # khaiii's
        ("NNG", "ncn " * 19 + "Josa", "in the common set", ""),  # one in twenty may be unknown
        ("NNG", "ncn " * 18 + "Josa", None, "Josa"),
        ("NNG", "NC JC PV EC EC", None, "NC PV"),  # Hannanum's short tags, some like Sejong's
        ("NNG", "NOUN NOUN ADP", None, "NOUN ADP"),
        ("NN CM NNP", "NNG JKS NNP", None, "NN CM"),  # it is the gold's that are unknown
        ("Noun Josa", "Noun Noun Josa", "as they are", ""),
        ("Noun Josa", "Noun Verb", None, "Noun Josa"),
        ("NNG", "", None, ""),
        ("", "NNG", None, ""),
    ],
)
def test_how_two_sides_tags_are_compared(gold, predicted, description, unknown):
    (comparison,) = compare_tags(gold, predicted)
    assert (comparison.description, " ".join(comparison.unknown_tags)) == (description, unknown)
    assert comparison.convert("ncn") == ("NNG" if description == "in the common set" else "ncn")


def test_all_systems_tags_are_compared_in_one_set():
    # Each fits this gold as it is, but the first as MeCab's set and the next as Kiwi's.
    comparisons = compare_tags("NNG VV", "NNBC VV", "NNG VV-I", "Noun Verb")
    assert [each.description for each in comparisons] == [*["in the common set"] * 2, None]
    assert compare_tags("NNG VV", "NNBC VV", "Noun Verb")[0].description == "as they are"


def test_kaists_tags_are_mapped_and_unknown_ones_named(caplog):
    def train_with(**new_tags):
        def segment(text):
            return [(piece, new_tags.get(tag, "etc")) for piece, tag, _, _ in kt.segment(text)]

        options = {"method": "aligned", "vocab_size": 900, "workers": 1}
        return kt.train(texts=SAMPLE, segmenter=segment, **options).files()

    sejong = train_with(NNG="NNG", NNP="NNP")
    assert train_with(NNG="ncn", NNP="nq") == sejong
    assert not caplog.text
    assert train_with(NNG="Noun", NNP="Noun") != sejong
    assert "(Noun, etc)" in caplog.text
