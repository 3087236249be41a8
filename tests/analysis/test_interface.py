import functools

import pytest
from hypothesis import given
from hypothesis import strategies as st
from support import AWKWARD, SAMPLE, rows_of

import korean_tok as kt
from korean_tok.analysis import alignment
from korean_tok.analysis.analysers import ANALYSERS, AnalyserOptions
from korean_tok.analysis.tags import KAIST, SEJONG, TagClass
from korean_tok.support import hangul


@pytest.mark.parametrize("choice", [*ANALYSERS, str.split])
def test_every_analyser_both_counts_and_compares(choice):
    analyser = AnalyserOptions().analyser(choice)
    for text in [*SAMPLE[:5], *AWKWARD]:
        assert "".join(morpheme.text for morpheme in analyser.segment(text)) == text
    trained = kt.train(texts=SAMPLE, method="aligned", vocab_size=500, segmenter=choice)
    assert trained.record["corpus"]["analyser"] == analyser.identity().analyser
    assert kt.compare([choice], texts=SAMPLE).to_dict()["systems"][0]["text"]["lossy_lines"] == 0


def test_tag_maps():
    assert SEJONG.whole("NNP") is KAIST.whole("nq") is TagClass.PROPER_NOUN
    assert [read("VV+EP") for read in (SEJONG.first, SEJONG.last, SEJONG.whole)] == [
        TagClass.VERB,
        TagClass.ENDING,
        TagClass.OTHER,
    ]


def retagged(names):
    return lambda text: [(m.text, names.get(m.tag, "etc")) for m in kt.segment(text)]


def test_kaists_tags_are_mapped_and_unknown_ones_named(dev_lines, caplog):
    def learnt(**names):
        options = {"segmenter": retagged(names), "workers": 1}
        return kt.train(texts=dev_lines[::12], method="aligned", vocab_size=3000, **options).files()

    sejong = learnt(NNG="NNG", NNP="NNP")
    assert sejong == learnt(NNG="ncn", NNP="nq") and not caplog.text
    assert sejong != learnt(NNG="Noun", NNP="Noun") and "(Noun, etc)" in caplog.text


def test_two_functions_of_one_name_do_not_add_up():
    def cut(step):
        return lambda text: [text[at : at + step] for at in range(0, len(text), step)]

    def counted(segmenter):
        return kt.count(texts=["학교에 간다"], segmenter=segmenter)

    assert kt.count([counted(cut(1)), counted(cut(1))]).texts == 2
    split = [functools.partial(str.split, maxsplit=most) for most in (0, 1)]
    for pair in ((lambda t: t.split(), lambda t: list(t)), (cut(1), cut(2)), split):
        with pytest.raises(kt.InputError, match="two different functions"):
            kt.count(map(counted, pair))


def test_restored_forms_can_be_counted():
    forms = [("공부", "NNG"), ("하", "XSV"), ("어", "EC"), ("오", "VX"), ("았", "EP"), ("다", "EF")]
    counts = kt.count(texts=["공부해 왔다"], segmenter=lambda text: forms)
    assert {row["analysis"] for row in rows_of(counts)} == {"6/NNG 3/XSV+EC ", "3/VX+EP 3/EF "}


@given(
    st.text("가갔다어 .", max_size=90), st.lists(st.text("가았다어ㄴ. ", max_size=3), max_size=70)
)
def test_any_forms_align_to_any_text(text, forms):
    words = alignment.by_word(text, forms, ["X"] * len(forms))
    pieces = [piece for word in words for piece, _ in alignment.slices(word)]
    assert "".join(pieces) == "".join(hangul.compose(text).split())
