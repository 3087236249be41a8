"""A system's tokens must account for the text, or its figures say so and it is not ranked."""

import json
import unicodedata

import pytest
from support import SAMPLE, write

import korean_tok as kt


@pytest.fixture
def make_bpe(tmp_path):
    """Makes a BPE of some tokens, which puts ▁ before each word."""

    def make(tokens, merges=(), normalizer=None, **model):
        spaces = {"type": "Metaspace", "replacement": "▁", "prepend_scheme": "always"}
        vocab = {token: index for index, token in enumerate(tokens)}
        document = {
            "version": "1.0",
            "added_tokens": [],
            "normalizer": normalizer,
            "pre_tokenizer": spaces,
            "post_processor": None,
            "decoder": spaces,
            "model": {"type": "BPE", "vocab": vocab, "merges": list(merges), **model},
        }
        return kt.load(write(tmp_path / "tokenizer.json", json.dumps(document)))

    return make


@pytest.mark.parametrize(
    ("text", "share"),
    [
        ("똠얌꿍을 먹다", 3 / 6),
        ("똠얌꿍" * 10 + "을 먹다", 30 / 33),  # a long run is dropped
        ("닭을 먹다", 1 / 4),  # 닭 starts with the letters of 다
        ("을 먹똠다", 1 / 4),  # the token 먹다 is made over the gap
        ("똠", 1),
    ],
)
def test_what_a_vocabulary_drops_is_out_of_it(make_bpe, score, text, share):
    entry = score(make_bpe([*"▁을먹다", "먹다"], ["먹 다"]), texts=[text])
    assert entry["text"]["oov_rate"] == entry["lost_share"]["text"] == pytest.approx(share)
    assert entry["text"]["broken_syllable_rate"] == 0


@pytest.mark.parametrize("model", [{}, {"unk_token": "<unk>", "fuse_unk": True}])
def test_a_system_that_loses_text_is_not_named_the_best(make_bpe, tiny_llama, write_gold, model):
    losing = make_bpe([*"▁을먹다", "<unk>"], **model)
    comparison = kt.compare(
        {"losing": losing, "whole": tiny_llama}, gold=write_gold("똠얌꿍+을 먹+다")
    )
    findings = comparison.to_text().split("Text:")[0]
    assert "losing loses 50.0% of the text's characters" in findings
    assert "fewest" not in findings and "On gold, whole makes" in findings


def test_a_function_that_drops_words_is_not_named_the_best():
    compared = {"first": lambda text: text.split()[:1], "words": str.split, "characters": list}
    report = kt.compare(compared, texts=SAMPLE).to_text()
    assert "first loses 88.2%" in report and "fewest" not in report


def test_a_change_of_case_or_spacing_loses_nothing(make_bpe, score):
    entry = score(make_bpe("▁ab가", normalizer={"type": "Lowercase"}), texts=["AB가"])
    assert (entry["text"]["lossy_lines"], entry["lost_share"]["text"]) == (1, 0)
    assert score(lambda text: text.lower().split(), texts=["AB  가"])["lost_share"]["text"] == 0


@pytest.mark.parametrize(
    "function",
    [
        lambda text: [word.encode().decode("latin-1") for word in text.split()],
        lambda text: [f"<0x{byte:02X}>" for byte in text.encode()],
        lambda text: [f"{word}/NNG" for word in text.split()],
        lambda text: text.split() * 2,
        lambda text: ["input_ids", "attention_mask"],
    ],
)
def test_a_function_whose_pieces_are_not_the_text_is_refused(function):
    with pytest.raises(
        kt.InputError, match=r"mine must return .* pieces are not in theirs, such as"
    ):
        kt.compare({"mine": function}, texts=SAMPLE)


def test_a_functions_unknown_token_is_a_loss(score):
    entry = score(lambda text: ["[UNK]", "먹", "##다"], texts=["똠얌 먹다"])
    assert entry["lost_share"]["text"] == 2 / 4


def test_a_cut_between_jamo_breaks_a_syllable_that_is_in_the_vocabulary(make_bpe, score):
    # The tokens are ▁, 가 and ᆻ습니다.
    letters = unicodedata.normalize("NFD", "갔습니다")
    tokens = [*dict.fromkeys("▁" + letters), letters[:2]]
    merges = [f"{letters[0]} {letters[1]}"]
    for end in range(3, len(letters)):
        tokens.append(letters[2 : end + 1])
        merges.append(f"{letters[2:end]} {letters[end]}")
    figures = score(make_bpe(tokens, merges, {"type": "NFD"}), texts=["갔습니다"])["text"]
    assert (figures["tokens"], figures["broken_syllable_rate"], figures["oov_rate"]) == (
        3,
        1 / 4,
        0,
    )


def test_our_own_jamo_bpe_breaks_syllables(counts, score):
    tokenizer = kt.train(counts, method="jamo-bpe", vocab_size=500)
    text = "똠얌꿍"
    offsets = tokenizer.tokenize(text).offsets
    assert all(sum(start <= index < end for start, end in offsets) > 1 for index in range(3))
    figures = score(tokenizer, texts=[text])["text"]
    assert (figures["broken_syllable_rate"], figures["oov_rate"]) == (1, 0)
