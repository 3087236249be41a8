import json

import pytest
from support import AWKWARD, SAMPLE, learnt_texts, write

import korean_tok as kt
from korean_tok.analysis.mecab.tagger import Mecab
from korean_tok.api.exporting import export
from korean_tok.support import hangul
from korean_tok.training.train_options import CHATML
from korean_tok.vocabulary import appearance

SPAM = [f"대출 상담은 김민철 01057382946 연락 주세요 {n}번" for n in range(400)]
CHAT = [
    {"role": "user", "content": "안녕"},
    {"role": "assistant", "content": "반가워요."},
    {"role": "user", "content": "뭐 해?"},
    {"role": "assistant", "content": "쉬어요"},
]


@pytest.fixture(scope="module")
def spammed(tmp_path_factory, dev_lines):
    return write(tmp_path_factory.mktemp("spam") / "a.txt", "\n".join(dev_lines + SPAM))


@pytest.fixture(scope="module")
def preset(spammed, tmp_path_factory):
    folder = tmp_path_factory.mktemp("preset") / "llm"
    kt.train(spammed, preset="llm", vocab_size=9000).save(folder)
    return folder


def test_spam_is_flagged_first(spammed):
    found = kt.inspect(kt.train(spammed, "compact", 8000), text=spammed)
    worst = {entry["token"]: entry["reason"] for entry in found["suspects"][:2]}
    assert "name; comes from repeated text" in worst["␣김민철"]
    assert "phone number; comes from repeated text" in worst["␣01057382946"]
    assert found["morpheme_use"] == "pretokenizer"
    assert not {"␣영화", "␣사람", "습니다"} & {entry["token"] for entry in found["suspects"]}


def test_ordinary_words_do_not_look_personal():
    words = " 이유로", " 이용해", " 양배추", " 우크라", " 하소연", "100000", "2024"
    assert not any(appearance.personal(word, Mecab()) for word in words)
    assert all(appearance.personal(text, Mecab()) for text in (" 김민수님", "19850312", "ab@cd"))


def test_the_preset_learns_no_spam_and_has_what_the_corpus_lacks(preset):
    tokenizer = kt.load(preset)
    texts = learnt_texts(tokenizer)
    assert tokenizer.vocab_size == 9088
    assert not any("민철" in text or "5738" in text or "ㆍ" in text[1:] for text in texts)
    for text in ("\n\n", " " * 7, "\t\t", "ㅋ", "ㅢ", *hangul.common_syllables()):
        assert len(tokenizer.encode(text)) == 1
    assert not {"<|unused0|>", "<|rrn|>"} & set(tokenizer.matched_whole())
    assert {entry["kind"] for entry in kt.inspect(tokenizer)["suspects"]} == set()


def test_the_preset_runs_elsewhere_and_masks_the_assistant(preset, tmp_path):
    from transformers import AutoTokenizer

    stock, ours = AutoTokenizer.from_pretrained(preset), kt.load(preset)
    assert stock(AWKWARD)["input_ids"] == ours.encode_batch(AWKWARD, add_special_tokens=True)
    for runtime in ("tiktoken", "gguf"):  # each checks its own ids
        export(preset, tmp_path / runtime, format=runtime)
    chat = stock.apply_chat_template(CHAT, return_dict=True, return_assistant_tokens_mask=True)
    masked = [i for i, m in zip(chat["input_ids"], chat["assistant_masks"], strict=True) if m]
    assert ours.decode(masked) == "반가워요.<|im_end|>쉬어요<|im_end|>"
    plain = "".join(f"<|im_start|>{m['role']}\n{m['content']}<|im_end|>\n" for m in CHAT)
    assert ours.decode(chat["input_ids"]) == "<|bos|>" + plain
    assert stock.apply_chat_template(CHAT, chat_template=CHATML, tokenize=False) == plain


def test_each_part_of_the_preset_can_be_overridden(cli, tmp_path):
    corpus = write(tmp_path / "a.txt", "\n".join(SAMPLE))
    flags = "--method polyglot --pattern qwen2 --no-dedupe --pad-to-multiple 1 --require-set jamo"
    flags += " --bos none --eos </s> --vocab-size 501"
    said = cli("train", corpus, "-o", "t", "--preset", "llm", *flags.split()).err
    assert "--preset llm chose: " in said and "--document auto" in said and "Dedupe" not in said
    record = json.loads((tmp_path / "t/korean_tok.json").read_bytes())
    assert (record["method"], record["options"]["pattern"]) == ("polyglot", "qwen2")
    tokenizer = kt.load("t")
    assert list(tokenizer.matched_whole()) == ["</s>", "<|pad|>", "<|im_start|>", "<|im_end|>"]
    assert tokenizer.vocab_size == 501
    said = cli("train", corpus, "-o", "t", "--preset", "llm", "--vocab-size", 900, status=2).err
    assert "--require-set whitespace,jamo" in said and not (tmp_path / "t.partial").exists()


@pytest.mark.parametrize("method", ["polyglot", "compact", "fitted", "mecab-vocab", "word"])
def test_excluded_tokens_are_not_learnt_and_the_size_is_exact(dev_counts, tmp_path, method):
    words = write(tmp_path / "out.txt", "␣영화\n\n사람 \n")
    made = kt.train(dev_counts, method, 2000, exclude=r"\d\d|다$", exclude_file=words)
    texts = {text for text in learnt_texts(made) if len(text.encode()) > 1}
    assert made.vocab_size == 2000 and "사람" not in json.dumps(made.record, ensure_ascii=False)
    assert not any(" 영화" in t or "사람" in t or t.endswith("다") or t.isdecimal() for t in texts)


def test_bad_exclusions_are_refused(counts):
    for options, message in (
        ({"exclude": "("}, "--exclude cannot be"),
        ({"exclude": "x*"}, "matches every token"),
        ({"exclude": "학교", "require": "학교"}, "both required and excluded"),
        ({"exclude": "^qx$", "require": "qxz"}, "a required token is made from it"),
        ({"exclude": "a", "method": "unigram"}, "does not apply"),
        ({"max_token_words": 2}, "It is for: phrase"),
    ):
        with pytest.raises(kt.InputError, match=message):
            kt.train(counts, vocab_size=400, **options)


def test_a_phrase_is_bounded_in_words():
    texts = [*SAMPLE, *["이 글은 운영 원칙에 따라 숨김 처리되었습니다"] * 50]
    longest = [
        max(
            len(text.split())
            for text in learnt_texts(kt.train(None, "phrase", 700, texts=texts, **more))
        )
        for more in ({}, {"max_token_words": 2})
    ]
    assert longest == [7, 2]


def test_frequencies_come_from_text_or_counts(cli, small, counts, tmp_path):
    small.save("t")
    counts.save("c")
    listed = cli("vocab", "t", "--text", write(tmp_path / "a.txt", "\n".join(SAMPLE))).out
    header, *rows = (line.split("\t") for line in listed.splitlines())
    assert header[-1] == "count" and listed == cli("vocab", "t", "--text", "c").out
    assert sum(int(row[-1]) for row in rows) == sum(map(len, small.encode_batch(SAMPLE)))
    assert "Give that text" in cli("inspect", "mecab+t", "--text", "c", status=2).err
