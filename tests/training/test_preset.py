"""`--preset llm`, and finding the tokens that should not ship."""

import json

import pytest
from support import AWKWARD, SAMPLE, learnt_texts, write

import korean_tok as kt
from korean_tok.analysis.mecab.tagger import Mecab
from korean_tok.api.export import export
from korean_tok.support import hangul
from korean_tok.training.chat_templates import CHATML
from korean_tok.vocabulary import appearance

SPAM = [f"대출 상담은 김민철 01057382946 연락 주세요 {number}번" for number in range(400)]
CHAT = [
    {"role": "user", "content": "안녕"},
    {"role": "assistant", "content": "반가워요."},
    {"role": "user", "content": "뭐 해?"},
    {"role": "assistant", "content": "쉬어요"},
]


@pytest.fixture(scope="module")
def spammed_corpus(tmp_path_factory, dev_lines):
    return write(tmp_path_factory.mktemp("spam") / "a.txt", "\n".join(dev_lines[::3] + SPAM))


@pytest.fixture(scope="module")
def preset_folder(spammed_corpus, tmp_path_factory):
    folder = tmp_path_factory.mktemp("preset") / "llm"
    kt.train(spammed_corpus, preset="llm", vocab_size=6000).save(folder)
    return folder


def test_spam_is_flagged_first(spammed_corpus):
    report = kt.inspect(kt.train(spammed_corpus, "compact", 4000), text=spammed_corpus)
    worst = {entry["token"]: entry["reason"] for entry in report["suspects"][:2]}
    assert "name; comes from repeated text" in worst["␣김민철"]
    assert "phone number; comes from repeated text" in worst["␣01057382946"]
    assert report["morpheme_use"] == "pretokenizer"
    assert not {"␣영화", "␣사람", "습니다"} & {entry["token"] for entry in report["suspects"]}


def test_ordinary_words_do_not_look_personal():
    mecab = Mecab()
    for word in (" 이유로", " 이용해", " 양배추", " 우크라", " 하소연", "100000", "2024"):
        assert not appearance.classify_personal_data(word, mecab)
    for word in (" 김민수님", "19850312", "ab@cd"):
        assert appearance.classify_personal_data(word, mecab)


def test_the_preset_learns_no_spam_and_has_what_the_corpus_lacks(preset_folder):
    tokenizer = kt.load(preset_folder)
    assert tokenizer.vocab_size == 6016
    for text in learnt_texts(tokenizer):
        assert "민철" not in text
        assert "5738" not in text
        assert "ㆍ" not in text[1:]
    for text in ("\n\n", " " * 7, "\t\t", "ㅋ", "ㅢ", *hangul.list_common_syllables()):
        assert len(tokenizer.encode(text)) == 1
    assert not {"<|unused0|>", "<|rrn|>"} & set(tokenizer.matched_whole())
    # It keeps out neither abuse nor a token that opens with ㆍ, as llm2 does.
    for suspect in kt.inspect(tokenizer)["suspects"]:
        assert suspect["kind"] in ("abuse", "separator")


@pytest.mark.torch
def test_the_preset_runs_elsewhere_and_masks_the_assistant(preset_folder, tmp_path):
    from transformers import AutoTokenizer

    stock = AutoTokenizer.from_pretrained(preset_folder)
    ours = kt.load(preset_folder)
    assert stock(AWKWARD)["input_ids"] == ours.encode_batch(AWKWARD, add_special_tokens=True)
    for runtime in ("tiktoken", "gguf"):  # each checks its own ids
        export(preset_folder, tmp_path / runtime, format=runtime)

    chat = stock.apply_chat_template(CHAT, return_dict=True, return_assistant_tokens_mask=True)
    ids_and_masks = zip(chat["input_ids"], chat["assistant_masks"], strict=True)
    assistant_ids = [token_id for token_id, is_assistant in ids_and_masks if is_assistant]
    assert ours.decode(assistant_ids) == "반가워요.<|im_end|>쉬어요<|im_end|>"
    plain = "".join(f"<|im_start|>{turn['role']}\n{turn['content']}<|im_end|>\n" for turn in CHAT)
    assert ours.decode(chat["input_ids"]) == "<|bos|>" + plain
    assert stock.apply_chat_template(CHAT, chat_template=CHATML, tokenize=False) == plain


def test_each_part_of_the_preset_can_be_overridden(cli, tmp_path):
    corpus = write(tmp_path / "a.txt", "\n".join(SAMPLE))
    flags = "--method polyglot --pattern qwen2 --no-dedupe --pad-to-multiple 1 --require-set jamo"
    flags += " --bos none --eos </s> --vocab-size 501"
    log = cli("train", corpus, "-o", "t", "--preset", "llm", *flags.split()).err
    assert "--preset llm chose: " in log
    assert "--document auto" in log
    assert "Dedupe" not in log

    record = json.loads((tmp_path / "t/korean_tok.json").read_bytes())
    assert record["method"] == "polyglot"
    assert record["options"]["pattern"] == "qwen2"
    tokenizer = kt.load("t")
    assert list(tokenizer.matched_whole()) == ["</s>", "<|pad|>", "<|im_start|>", "<|im_end|>"]
    assert tokenizer.vocab_size == 501
    assert [len(tokenizer.encode(letter)) for letter in "ㄱㅣ"] == [1, 1]


def test_too_small_a_size_for_the_preset_names_the_fix(cli, tmp_path):
    corpus = write(tmp_path / "a.txt", "\n".join(SAMPLE))
    refusal = cli("train", corpus, "-o", "t", "--preset", "llm", "--vocab-size", 900, status=2).err
    assert "--require-set whitespace,jamo" in refusal
    assert not (tmp_path / "t.partial").exists()


def test_frequencies_come_from_text_or_counts(cli, small, counts, tmp_path):
    small.save("t")
    counts.save("c")
    listing = cli("vocab", "t", "--text", write(tmp_path / "a.txt", "\n".join(SAMPLE))).out
    assert listing == cli("vocab", "t", "--text", "c").out
    header, *rows = [line.split("\t") for line in listing.splitlines()]
    assert header[-1] == "count"
    assert sum(int(row[-1]) for row in rows) == sum(map(len, small.encode_batch(SAMPLE)))
    assert "Give that text" in cli("inspect", "mecab+t", "--text", "c", status=2).err
