"""A whole comparison: its systems, paired tests, sample, examples and signature."""

import json

import pytest
from support import SAMPLE, write

import korean_tok as kt
from korean_tok.evaluation import references, system, text_pass
from korean_tok.evaluation.labels import make_labels
from korean_tok.evaluation.system_loading import list_system_names
from korean_tok.support.errors import NotDownloadedError


def test_each_system_is_tested_against_the_first(small, tiny_llama):
    compared = [small, small, tiny_llama, tiny_llama]
    first, same, other, last = kt.compare(compared, texts=SAMPLE).to_dict()["systems"]
    assert first["p_values"] is None
    assert set(same["p_values"]["text"].values()) == {1}
    assert set(same["p_values"]["gold"]["mecab"].values()) == {1, None}
    assert other["p_values"]["gold"]["mecab"]["precision"] < 0.01
    # The last does not differ from the one before it, but it does from the first.
    assert last["p_values"]["text"]["tokens"] == 1 / 1001
    assert last["p_values"]["by_file"]["texts"]["tokens"] == 1 / 1001


def test_with_no_gold_mecab_stands_in_and_that_is_said(small):
    comparison = kt.compare([small, "mecab"], texts=SAMPLE)
    data = comparison.to_dict()
    figures = data["systems"][1]["gold"]["mecab"]
    assert (figures["f1"], figures["morpheme_f1"]) == (1, None)
    assert list(data["gold_sets"]["mecab"]["references"]) == ["every syllable"]
    assert data["gold_sets"]["mecab"]["hidden_boundary_share"] is None
    assert "favours the MeCab systems" in repr(comparison)
    assert "<table" in comparison._repr_html_()


def test_agreement_and_disagreements_worked_by_hand(tiny_llama):
    # In each 안녕하, `words` makes no cut, `head` makes one, and the tokenizer makes that one and
    # another. So those two agree on 2 × 1 / (1 + 2) of their cuts. Nobody can cut 요.
    compared = {"words": str.split, "head": lambda text: [text[:1], text[1:]], "t": tiny_llama}
    comparison = kt.compare(compared, texts=["안녕하 요", "안녕하", "a"])
    gold_set = comparison.to_dict()["gold_sets"]["mecab"]
    assert gold_set["agreement"] == [[1, 0, 0], [0, 1, 2 / 3], [0, 2 / 3, 1]]
    assert gold_set["disagreements"] == [
        {"word": "안녕하", "count": 2, "cuts": ["안녕하", "안|녕하", "안|[녕]|하"]}
    ]
    assert "wrong cut" not in comparison.to_markdown()
    assert "wrong cut" not in comparison.to_html()


def test_the_signature_pins_text_and_gold(tiny_llama, write_gold):
    def sign(texts, gold):
        return kt.compare([tiny_llama], texts=texts, gold=write_gold(gold)).to_dict()["signature"]

    texts = SAMPLE[:3]
    first = sign(texts, "가+나다")
    assert first.startswith("metrics:2|text:") and first.endswith("|resamples:1000|renyi:2.5")
    assert sign(texts[::-1], "가+나다") == first
    assert len({first, sign(texts[1:], "가+나다"), sign(texts, "가나+다")}) == 3


@pytest.mark.parametrize(
    ("corpus", "ending"),
    [
        ({"analyser": "kiwi", "dictionary": "1.2"}, "|segmenters:kiwi-1.2"),
        ({"analyser": "gold", "dictionary": "none"}, "|segmenters:gold"),
        ({"analyser": "mecab", "dictionary": "abc"}, "|renyi:2.5"),
    ],
)
def test_the_signature_names_any_other_segmenter(small, monkeypatch, corpus, ending):
    monkeypatch.setitem(small.record, "corpus", corpus)
    assert kt.compare([small], texts=["가"]).to_dict()["signature"].endswith(ending)


def test_mecab_stands_in_on_a_bounded_sample_whatever_the_order(monkeypatch):
    monkeypatch.setattr(text_pass, "_SAMPLE_CHARACTERS", 400)
    monkeypatch.setattr(text_pass, "_BATCH_CHARACTERS", 100)
    forward = kt.compare(["mecab"], texts=SAMPLE).to_dict()
    backward = kt.compare(["mecab"], texts=SAMPLE[::-1]).to_dict()
    assert forward["signature"] == backward["signature"]
    assert 5 < forward["gold_sets"]["mecab"]["sentences"] < 20
    assert forward["text"] == {"lines": len(SAMPLE), "bytes": len("".join(SAMPLE).encode())}


def test_the_size_of_a_batch_changes_no_figure(small, score, monkeypatch):
    in_one_batch = score(small, texts=SAMPLE)
    monkeypatch.setattr(text_pass, "_BATCH_CHARACTERS", 300)
    monkeypatch.setattr(system, "_CHARACTERS_AT_ONCE", 100)
    assert score(small, texts=SAMPLE) == in_one_batch


def test_the_examples_are_short_korean_sentences_where_there_are_any():
    sentence = "오늘은 학교에서 친구와 공부했다."
    question = "오늘은 학교에서 친구와 공부했니?"
    long_sentence = "가" * 70 + "다."
    texts = ["a short line in English", "짧은 줄", long_sentence, question, sentence]
    examples = kt.compare([str.split], texts=texts).to_dict()["examples"]
    assert [example["text"] for example in examples] == [sentence, question, "가" * 60]
    assert examples[0]["tokens"] == [["오늘은", "학교에서", "친구와", "공부했다."]]


def test_there_must_be_a_system_and_some_text():
    with pytest.raises(kt.InputError, match="nothing to compare"):
        kt.compare([], texts=["가"])
    with pytest.raises(kt.InputError, match="no text to compare on"):
        kt.compare([str.split], texts=[])


def test_a_folder_of_sizes_is_one_system_for_each_in_order(tmp_path):
    for name in ("all", "1000", "400", "notes"):
        write(tmp_path / name / "korean_tok.json", "{}")
    assert list_system_names({"run": tmp_path, "m": "mecab"}) == [
        "run/400",
        "run/1000",
        "run/all",
        "m",
    ]
    assert list_system_names([tmp_path, "mecab"]) == ["400", "1000", "all", "mecab"]
    write(tmp_path / "tokenizer.json", json.dumps({}))  # now the folder is a tokenizer itself
    assert list_system_names({"run": tmp_path}) == ["run"]


def test_the_home_folder_is_expanded(small, tmp_path, monkeypatch):
    for variable in ("HOME", "USERPROFILE"):
        monkeypatch.setenv(variable, str(tmp_path))
    small.save(tmp_path / "sizes" / "900")
    write(tmp_path / "gold.txt", "학교+에 간다")
    entries = kt.compare(["~/sizes", "~/gold.txt"], gold="~/gold.txt").to_dict()["systems"]
    assert [entry["label"] for entry in entries] == ["sizes/900", "gold.txt"]


def test_objects_of_one_name_are_told_apart(small, counts):
    def list_labels(*compared):
        entries = kt.compare(compared, texts=["가"]).to_dict()["systems"]
        return [entry["label"] for entry in entries]

    smaller = kt.train(counts, vocab_size=600)
    assert list_labels(small, smaller, "mecab") == ["polyglot-900", "polyglot-600", "mecab"]
    assert list_labels(small, small) == ["polyglot (1)", "polyglot (2)"]
    assert small.name == "polyglot"


def test_labels_are_short_and_stay_apart():
    names = ["/a/x/tok", "/a/y/tok/", "org/gpt2", "mecab+/b/mine/tokenizer.json", "c/8000", "d/all"]
    assert make_labels(names) == ["x/tok", "y/tok", "gpt2", "mecab+mine", "c/8000", "d/all"]
    assert make_labels(["a/b", "a/b/", "/"]) == ["a/b", "a/b/", "/"]


def test_references_that_cannot_be_downloaded_are_left_out(monkeypatch, caplog):
    def load(name, *arguments, **options):
        if name != "polyglot-ko":
            raise NotDownloadedError(name, "no network", f"{name}.file")
        return name

    monkeypatch.setattr(references.loader, "load", load)
    monkeypatch.setattr(references, "read_gold", load)
    assert references.fetch_references(None, with_gold=True, offline=True) == (["polyglot-ko"], [])
    assert references.fetch_references(None, with_gold=False, offline=True) == (["polyglot-ko"], [])

    advice = "To supply the files, set KOREAN_TOK_DATA to a folder with"
    assert caplog.messages == [
        f"could not download koalpaca (no network), kaist. {advice} koalpaca.file, kaist.file.",
        f"could not download koalpaca (no network). {advice} koalpaca.file.",
    ]


def test_koalpaca_breaks_a_syllable_into_bytes(data, score, write_gold):
    entry = score("koalpaca", gold=write_gold("안녕+하+세요 OK"))
    assert entry["text"]["tokens_per_word"] == 9 / 2
    assert (entry["text"]["oov_rate"], entry["text"]["broken_syllable_rate"]) == (1 / 7, 1 / 5)
    assert entry["gold"]["gold"]["precision"] == 2 / 6  # four junctions, and two cuts inside 녕


def test_polyglot_ko_loses_a_character(data, score):
    assert score("polyglot-ko", texts=["가ೱ나", "바다"])["text"]["lossy_lines"] == 1


def test_the_published_figures_of_polyglot_ko(data):
    results = kt.compare(["polyglot-ko"], data / "dev", ["klue", "kaist"]).to_dict()
    (entry,) = results["systems"]
    assert round(entry["text"]["bytes_per_token"], 3) == 4.270
    assert [round(entry["gold"][name]["f1"], 3) for name in ("klue", "kaist")] == [0.851, 0.864]
    assert round(results["gold_sets"]["kaist"]["references"]["MeCab itself"]["f1"], 3) == 0.948
