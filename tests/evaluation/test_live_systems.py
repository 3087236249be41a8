"""A tokenizer that another library has loaded scores as its files do."""

import codecs

import pytest
import tokenizers
from support import SAMPLE

import korean_tok as kt
from korean_tok.tokenizer.patterns import GPT2


def assert_equal_rows(*compared):
    named = {str(number): system for number, system in enumerate(compared)}
    first, *others = kt.compare(named, texts=SAMPLE[:20], vocabulary=True, noise=True).to_dict()[
        "systems"
    ]
    for entry in others:
        for key in ("vocab_size", "text", "gold", "vocabulary", "noise"):
            assert entry[key] == first[key], entry["name"]


@pytest.fixture(scope="module")
def folder(small, tmp_path_factory):
    path = tmp_path_factory.mktemp("live") / "small"
    small.save(path)
    return path


@pytest.mark.torch
def test_a_tokenizer_of_transformers_and_its_methods(folder):
    from transformers import AutoTokenizer

    live = AutoTokenizer.from_pretrained(folder)
    assert_equal_rows(folder, live, live.tokenize, live.encode)
    with pytest.raises(kt.InputError, match="give the tokenizer itself"):
        kt.compare([lambda text: live.tokenize(text)], texts=SAMPLE)
    with pytest.raises(kt.InputError, match=r"but it returned \{'input_ids'"):
        kt.compare([lambda text: live(text)], texts=SAMPLE)


@pytest.mark.torch
def test_a_class_with_rules_of_its_own_is_scored_by_its_pieces(score):
    from transformers import CanineTokenizer

    entry = score(CanineTokenizer(), texts=["학교에 간다"])
    assert (entry["name"], entry["text"]["tokens"]) == ("CanineTokenizer", 6)
    with pytest.raises(kt.InputError, match="can only be compared"):
        kt.load(CanineTokenizer())


def test_a_tokenizer_of_tokenizers_even_if_it_truncates(folder, small):
    loaded = tokenizers.Tokenizer.from_file(str(folder / "tokenizer.json"))
    if hasattr(loaded, "compile"):  # in 1.x, another class does the encoding
        loaded.truncation = tokenizers.Truncation(4)
        compiled = loaded.compile()
    else:
        loaded.enable_truncation(4)
        compiled = loaded
    assert len(compiled.encode(SAMPLE[0]).ids) == 4

    assert_equal_rows(folder, loaded, compiled, compiled.encode)
    for live in (loaded, compiled):
        assert kt.load(live).encode_many(SAMPLE) == small.encode_many(SAMPLE)


@pytest.mark.extra
def test_an_encoding_of_tiktoken(small):
    import tiktoken

    tokens = small.tokens.items()
    ranks = {token.surface: index for index, token in tokens if token.kind == "text"}
    specials = small.matched_whole()
    live = tiktoken.Encoding("mine", pat_str=GPT2, mergeable_ranks=ranks, special_tokens=specials)
    (entry,) = kt.compare(live, texts=SAMPLE).to_dict()["systems"]
    assert (entry["name"], entry["vocab_size"]) == ("mine", 900)
    assert entry["text"]["tokens"] == sum(len(live.encode(line)) for line in SAMPLE)


def test_a_processor_of_sentencepiece(counts, tmp_path):
    from sentencepiece import SentencePieceProcessor

    model = tmp_path / "model"
    model.write_bytes(kt.train(counts, method="unigram", vocab_size=900).files()["tokenizer.model"])
    live = SentencePieceProcessor(model_file=str(model))
    assert_equal_rows(model, live, live.encode_as_pieces)


@pytest.mark.torch
def test_a_live_tokenizer_works_in_every_job(folder, tmp_path):
    from transformers import AutoTokenizer

    def run_jobs(given, output):
        extended = kt.extend(given, texts=["쀍쀍 뷁뷁"] * 5, add=5)
        return [
            kt.load(given).role_ids(),
            kt.vocab(given, search="학교"),
            kt.inspect(given)["scripts"],
            extended.tokens,
            kt.prune(given, texts=SAMPLE[:5]).tokens,
            kt.encode_corpus(given, output=output / "ids", texts=SAMPLE)["tokens"],
            kt.export(given, output / "t.tiktoken", format="tiktoken")[0].read_bytes(),
            kt.probe(given, train_texts=SAMPLE).to_dict()["systems"][0]["bits_per_byte"],
        ]

    live = AutoTokenizer.from_pretrained(folder)
    assert run_jobs(live, tmp_path / "a") == run_jobs(folder, tmp_path / "b")


def test_a_method_of_our_own_tokenizer(small):
    assert_equal_rows(small, small.tokenize, small.encode)


def test_any_other_object_is_refused():
    with pytest.raises(kt.InputError, match=r"expected a tokenizer of .* but saw <codecs"):
        kt.compare([codecs.lookup("utf-8")], texts=["가"])
    with pytest.raises(kt.InputError, match="expected a tokenizer of"):
        kt.load(codecs.Codec())
