"""KoNLPy's analysers. Each takes seconds to load, so one test goes through all that it must do."""

import json
import sys

import pytest
from support import SAMPLE, write

import korean_tok as kt
from korean_tok.analysis import tag_sets
from korean_tok.analysis.konlpy import process
from korean_tok.analysis.konlpy.tagger import Konlpy

GOLD = "학교에\t학교/NNG+에/JKB\n😀\t😀/SW\n\n책을\t책/NNG+을/JKO\n읽었다\t읽/VV+었/EP+다/EF\n"
PARTICLE_TAGS = {"okt": "Josa", "komoran": "JKB", "kkma": "JKM", "hannanum": "JC"}
# A stand-in for KoNLPy, whose analyser misbehaves on request.
FAKE_TAG_MODULE = """
import os, time
class Okt:
    def pos(self, text):
        print("noise on stdout")
        if text == "raise": raise ValueError
        if text == "exit": os._exit(1)
        if text == "hang": time.sleep(60)
        return [(word, "Noun") for word in text.split()]
class Kkma:
    def __init__(self): raise RuntimeError("No JVM shared library file")
"""


@pytest.fixture
def fake_konlpy(tmp_path, monkeypatch):
    write(tmp_path / "fake/konlpy/__init__.py", "")
    write(tmp_path / "fake/konlpy/tag.py", FAKE_TAG_MODULE)
    monkeypatch.syspath_prepend(tmp_path / "fake")
    monkeypatch.setenv("PYTHONPATH", str(tmp_path / "fake"))
    monkeypatch.setattr(process, "_BASE_SECONDS", 1)


def test_it_goes_on_after_any_kind_of_failure(fake_konlpy):
    tagger = process.TaggerProcess("okt")
    for text in ("raise", "exit", "hang"):
        with pytest.raises(process.AnalysisFailedError):
            tagger.tag(text)
        assert tagger.tag("가 나").morphemes == [("가", "Noun"), ("나", "Noun")]
    tagger.stop()


def test_its_time_is_the_one_that_its_own_process_measured(monkeypatch):
    tagging = process.Tagging([("가", "Noun")], seconds=123)
    monkeypatch.setattr(process.TaggerProcess, "tag", lambda self, text: tagging)
    assert Konlpy("okt").time_analysis("가") == 123


def test_the_error_says_what_to_install(fake_konlpy, monkeypatch):
    with pytest.raises(kt.InputError, match=r"kkma runs in Java.*default-jre.*No JVM"):
        process.TaggerProcess("kkma").start()
    monkeypatch.setitem(sys.modules, "konlpy", None)
    with pytest.raises(kt.InputError, match=r'pip install "\.\[konlpy\]"'):
        process.TaggerProcess("kkma").start()


def test_a_coarse_tag_is_read_by_its_analyser():
    assert tag_sets.to_common_tag("SL+JC", "hannanum") == "S+JKB"
    assert tag_sets.to_common_tag("SL+JC") == "SL+JC"
    classes = [tag_sets.to_word_class(tag) for tag in ("VCP", "VV+EC", "SL", "S", "NA")]
    assert classes == ["particle", "predicate", "foreign", "symbol", "noun"]


@pytest.mark.extra
@pytest.mark.parametrize("name", PARTICLE_TAGS)
def test_it_works_wherever_kiwi_does(name, cli, tmp_path):
    particle_tag = PARTICLE_TAGS[name]
    assert [m.tag for m in kt.segment("학교에", segmenter=name, tags=particle_tag)] == [
        particle_tag
    ]
    for text in ("", " \n", "가\t나  \u1100\u1161 /+"):
        assert "".join(morpheme.text for morpheme in kt.segment(text, segmenter=name)) == text

    counts = kt.count(texts=["학교에 간다", *SAMPLE], segmenter=name)
    analyses = {row["word"]: row["analysis"] for row in counts.to_arrow().to_pylist()}
    assert analyses["학교에"] == ("6/NNG 3/JX " if name == "okt" else "6/NNG 3/JKB ")
    assert kt.train(counts, "compact", 600).record["corpus"]["analyser"] == name

    records = [{"query": text.split()[0], "passage": text} for text in SAMPLE[:20]]
    probe = kt.probe(name, task="search", records=records, content_morphemes=True).to_dict()
    everything, content = (row["index"]["terms"] for row in probe["systems"])
    assert everything / 2 < content < everything

    done = cli("compare", name, "mecab", "--gold", write(tmp_path / "g.txt", GOLD), "--json")
    data = json.loads(done.out)
    entry = data["systems"][0]
    crashes = name in ("komoran", "kkma")  # on the emoji
    assert entry["missed_sentences"]["g"] == entry["text"]["failed_lines"] == crashes
    assert (f"{name} failed on" in done.err) == crashes
    assert (entry["gold"]["g"]["tagged_f1"] is None) == (name in tag_sets.COARSE_SETS)
    assert entry["gold"]["g"]["word_class_f1"] > 0.5 and entry["speed"]["kb_per_second"] > 0
    assert f"{name}-" in data["signature"]
    process.get_process(name).stop()
