"""`extend`, on small tokenizers that are trained here and on real ones."""

import json
import re

import pytest
from support import SAMPLE, write

import korean_tok as kt
from korean_tok.vocabulary.reachability import find_tokens_not_produced

NOT_KOREAN = [
    "The  quick brown fox, déjà vu!",
    "def f(x):\n    return x ** 2\n",
    "日本語 ꙮ ퟋ ꥠ 😀",
]
COMMON = ["바람이 불면 바람개비가 돈다", "성냥 한 개비", "도서관에서 도서관까지"]
KOREAN = COMMON * 30 + SAMPLE
GPT2 = "openai-community/gpt2"


@pytest.fixture(scope="module")
def llama_style():
    """A SentencePiece BPE with byte fallback that knows no Korean."""
    return kt.train(texts=NOT_KOREAN[:2] * 5, method="sentencepiece-bpe", vocab_size=305)


@pytest.fixture
def base(request):
    """The tokenizer that a test's parameter names: a fixture of ours, or a real one."""
    if request.param in ("english_bpe", "llama_style"):
        return request.getfixturevalue(request.param)
    if request.param == "koalpaca":
        request.getfixturevalue("data")
    return request.getfixturevalue("hub")(request.param)


REAL_BASES = [
    pytest.param("koalpaca", marks=pytest.mark.data),
    pytest.param(GPT2, marks=pytest.mark.network),
]
SMALL_BASES = ["english_bpe", "llama_style"]


def encode_framed(tokenizer, texts):
    return [tokenizer.encode(text, add_special_tokens=True) for text in texts]


def count_tokens(tokenizer, texts):
    return sum(len(ids) for ids in tokenizer.encode_batch(texts))


def list_new_texts(base, extended):
    return [token.text for index, token in extended.tokens.items() if index not in base.tokens]


@pytest.mark.parametrize("base", SMALL_BASES + REAL_BASES, indirect=True)
def test_korean_gets_shorter_and_all_else_keeps_its_ids(base, tmp_path):
    kt.extend(base, texts=KOREAN, add=300).save(tmp_path / "t")
    extended = kt.load(tmp_path / "t")
    assert extended.vocab_size == base.vocab_size + 300
    assert all(extended.tokens[index] == token for index, token in base.tokens.items())
    assert encode_framed(extended, NOT_KOREAN) == encode_framed(base, NOT_KOREAN)
    assert len(extended.encode(COMMON[0])) < len(base.encode(COMMON[0])) / 2

    texts = ["새 도서관에서 구립도서관까지", *COMMON, *SAMPLE]
    assert [extended.decode(extended.encode(text)) for text in texts] == texts
    stock = kt.load(tmp_path / "t/tokenizer.json")
    assert encode_framed(stock, texts + NOT_KOREAN) == encode_framed(extended, texts + NOT_KOREAN)

    entries = json.loads((tmp_path / "t/new_tokens.json").read_bytes())["tokens"]
    new_ids = [entry["id"] for entry in entries]
    assert new_ids == list(range(base.vocab_size, extended.vocab_size))
    assert find_tokens_not_produced(extended, new_ids) == []
    for entry in entries:
        old_text = b"".join(base.tokens[index].surface for index in entry["old_ids"])
        assert old_text == extended.tokens[entry["id"]].surface


def test_a_base_keeps_its_own_pattern_specials_and_template():
    options = {"pattern": "qwen2", "chat_template": "chatml", "bos": "<s>"}
    base = kt.train(texts=NOT_KOREAN * 5, method="bpe", vocab_size=290, **options)
    extended = kt.extend(base, texts=["(학"] * 9, add=3)
    assert len(extended.encode("(학")) == 1  # GPT-2's pattern would cut after the bracket
    texts = [*NOT_KOREAN, "<|im_end|><|rrn|>"]
    assert encode_framed(extended, texts) == encode_framed(base, texts)
    assert extended.companions["tokenizer_config.json"] == base.companions["tokenizer_config.json"]


def test_missing_syllables_take_half_the_slots_or_what_merges_leave(llama_style):
    # Half of 3 slots, rounded up, go to the two commonest syllables, and the last to their merge.
    texts = ["학교"] * 9 + ["학"] * 3 + ["끝"] * 2 + ["꽃"]
    extended = kt.extend(llama_style, texts=texts, add=3)
    assert list_new_texts(llama_style, extended) == ["학교", "학", "교"]
    # The corpus has no other merge, so further slots go to the rarer syllables.
    extended = kt.extend(llama_style, texts=texts, add=5)
    assert list_new_texts(llama_style, extended) == ["학교", "학", "교", "끝", "꽃"]
    with pytest.raises(kt.InputError, match=r"cannot add 9 tokens .* the most possible is 5\."):
        kt.extend(llama_style, texts=texts, add=9)


def test_tokens_beside_a_sentencepiece_model_keep_their_ids(llama_style, tmp_path):
    size = llama_style.vocab_size
    write(tmp_path / "base/tokenizer.model", llama_style.files()["tokenizer.model"])
    write(tmp_path / "base/added_tokens.json", json.dumps({"[PAD]": size}))
    kt.extend(tmp_path / "base", texts=KOREAN, add=50).save(tmp_path / "t")
    for name in ("tokenizer.model", "tokenizer.json"):
        extended = kt.load(tmp_path / "t" / name)
        assert extended.vocab_size == size + 51
        assert extended.tokens[size].raw == "[PAD]"
        assert extended.encode("a[PAD]")[-1] == size


def test_refusals(counts, small, llama_style):
    with pytest.raises(kt.InputError, match="cannot be extended: it is byte-level Unigram"):
        kt.extend(kt.train(counts, "fitted", 700), counts, add=5)
    with pytest.raises(kt.InputError, match="the most possible is"):
        kt.extend(small, counts, add=50_000)
    with pytest.raises(kt.InputError, match="required tokens do not fit"):
        kt.extend(llama_style, counts, add=2, require=["똠얌꿍"])


FIXED_TOKEN_OPTIONS = {
    "special_tokens": ["<tool>"],
    "added_tokens": ["<think>"],
    "reserved": 2,
    "pad_to_multiple": 64,
    "pad": "<pad>",
    "eos": "<|im_end|>",
    "bos": "<bos>",
    "chat_template": "chatml-bos",
}


@pytest.mark.parametrize("base", SMALL_BASES, indirect=True)
def test_fixed_tokens_follow_the_learnt_ones(base, counts, tmp_path):
    kt.extend(base, counts, add=20, **FIXED_TOKEN_OPTIONS).save(tmp_path / "t")
    extended = kt.load(tmp_path / "t")
    assert extended.vocab_size % 64 == 0
    assert all(extended.tokens[index] == token for index, token in base.tokens.items())

    fixed = list_new_texts(base, extended)[20:]
    first_slot = fixed.index("<|reserved_0|>")
    assert fixed[0] == "<tool>"
    assert fixed[first_slot - 1 : first_slot + 2] == ["<think>", "<|reserved_0|>", "<|reserved_1|>"]
    assert fixed[first_slot + 2].startswith("<|unused")
    assert fixed[-1] == f"<|unused{extended.vocab_size - 1}|>"
    assert len(fixed) - (first_slot + 2) < 64

    tokens = [extended.tokens[i] for i in extended.encode("<tool><think>", add_special_tokens=True)]
    assert [(token.raw, token.kind) for token in tokens] == [
        ("<bos>", "special"),
        ("<tool>", "special"),
        ("<think>", "added"),
    ]
    settings = extended.settings()
    assert (settings.roles["eos"], settings.roles["pad"]) == ("<|im_end|>", "<pad>")
    assert settings.config["add_bos_token"]
    assert "bos_token" in settings.chat_template


def test_every_companion_learns_of_a_new_role(english_bpe, counts, tmp_path):
    english_bpe.save(tmp_path / "base")
    write(tmp_path / "base/tokenizer_config.json", '{"added_tokens_decoder": {}}')
    write(tmp_path / "base/special_tokens_map.json", '{"eos_token": "<|endoftext|>"}')
    write(tmp_path / "base/chat_template.jinja", "{{ messages }}")
    extended = kt.extend(tmp_path / "base", counts, add=5, pad="<pad>", chat_template="chatml")

    config = json.loads(extended.companions["tokenizer_config.json"])
    assert config["added_tokens_decoder"]["295"]["content"] == "<pad>"
    role_map = json.loads(extended.companions["special_tokens_map.json"])
    assert role_map == {"eos_token": "<|endoftext|>", "pad_token": "<pad>"}
    assert "<|im_start|>" in extended.settings().chat_template


@pytest.mark.torch
@pytest.mark.parametrize("base", REAL_BASES, indirect=True)
def test_transformers_sees_named_tokens_roles_a_template_and_padding(base, counts, tmp_path):
    from transformers import AutoTokenizer

    extended = kt.extend(base, counts, add=20, **FIXED_TOKEN_OPTIONS)
    assert all(extended.tokens[index] == token for index, token in base.tokens.items())
    extended.save(tmp_path / "t")
    stock = AutoTokenizer.from_pretrained(tmp_path / "t")
    assert len(stock) == extended.vocab_size
    assert len(stock) % 64 == 0
    assert (stock.pad_token, stock.eos_token) == ("<pad>", "<|im_end|>")

    text = "<tool><think>도서관"
    assert stock.encode(text) == extended.encode(text, add_special_tokens=True)
    assert stock.convert_ids_to_tokens(stock.encode(text))[:3] == ["<bos>", "<tool>", "<think>"]
    chat = stock.apply_chat_template([{"role": "user", "content": "가"}], tokenize=False)
    assert chat == "<bos><|im_start|>user\n가<|im_end|>\n"


def test_a_missing_pad_token_is_pointed_out(counts, caplog):
    base = kt.train(texts=NOT_KOREAN, method="bpe", vocab_size=260, special_tokens=[])
    kt.extend(base, counts, add=5, pad="<pad>")
    assert "no pad token" not in caplog.text
    kt.extend(base, counts, add=5)
    assert "no pad token" in caplog.text
    assert "--pad '<pad>'" in caplog.text


@pytest.mark.parametrize("base", SMALL_BASES, indirect=True)
def test_savings_and_jamo_required_and_excluded_tokens(base, caplog):
    caplog.set_level("INFO")
    texts = [*KOREAN, *["웃기다 ㅎㅎㅎㅎ"] * 60]
    plain = kt.extend(base, texts=texts, add=100)
    before = count_tokens(base, texts)
    after = count_tokens(plain, texts)
    assert plain.record["tokens"] == {"before": before, "after": after}
    assert f"took {before:,} tokens, and now takes {after:,}: {after / before:.1%}" in caplog.text
    # Each lone letter falls back to its three bytes.
    share = 3 * len(re.findall("[ㄱ-ㅣ]", "".join(texts))) / after
    assert f"about {share:.1%} of those tokens, and ㅎㅎㅎㅎ takes 12. --jamo" in caplog.text

    caplog.clear()
    options = {"jamo": True, "require": [" 똠얌꿍"], "exclude": "도서"}
    extended = kt.extend(base, texts=texts, add=100, **options)
    assert "--jamo" not in caplog.text
    assert extended.vocab_size == base.vocab_size + 100
    assert len(extended.continuing(" ㅎㅎㅎㅎ")) == 1
    assert len(extended.continuing(" 똠얌꿍")) == 1
    assert len(plain.continuing(" 도서관")) == 1
    assert len(extended.continuing(" 도서관")) > 1
    assert extended.encode_batch(NOT_KOREAN) == base.encode_batch(NOT_KOREAN)
    assert plain.record["options"] == {"add": 100, "alpha": 0.125, "lambda": 1.5}
    assert extended.record["options"]["jamo"] is True


def test_mixing_weighs_the_sources(llama_style, tmp_path):
    rare = write(tmp_path / "rare.txt", "성냥개비")
    extended = kt.extend(llama_style, texts=SAMPLE, add=12, mix={rare: 0.9})
    assert len(extended.continuing("성냥")) == 1
