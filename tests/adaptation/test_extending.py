import json

import pytest
from support import SAMPLE, write

import korean_tok as kt
from korean_tok.vocabulary.reach import unreachable

ENGLISH = ["The  quick brown fox, déjà vu!", "def f(x):\n    return x ** 2\n", "日本語 ꙮ ퟋ ꥠ 😀"]
RICH = ["바람이 불면 바람개비가 돈다", "성냥 한 개비", "도서관에서 도서관까지"] * 30 + SAMPLE


def check(base, extended, add, folder):
    extended.save(folder)
    extended = kt.load(folder)
    new = json.loads((folder / "new_tokens.json").read_bytes())["tokens"]
    assert extended.vocab_size - add >= base.vocab_size and len(new) == add
    assert all(extended.tokens[index] == token for index, token in base.tokens.items())
    assert unreachable(extended, [entry["id"] for entry in new]) == []
    for entry in new:
        spelt = b"".join(base.tokens[index].surface for index in entry["old_ids"])
        assert spelt == extended.tokens[entry["id"]].surface
    for text in ENGLISH:
        assert extended.encode(text, add_special_tokens=True) == base.encode(
            text, add_special_tokens=True
        )
    for text in ["새 도서관에서 구립도서관까지", *RICH[-63:]]:
        assert extended.decode(extended.encode(text)) == text
    assert len(extended.encode(RICH[0])) < len(base.encode(RICH[0])) / 2
    return extended


def test_llama(data, tmp_path):
    base = kt.load("koalpaca")
    extended = check(base, kt.extend(base, texts=RICH, add=300), 300, tmp_path / "t")
    stock = kt.load(tmp_path / "t/tokenizer.json")
    for text in [*ENGLISH, *RICH[-63:]]:
        assert stock.encode(text, add_special_tokens=True) == extended.encode(
            text, add_special_tokens=True
        )


def test_tokens_beside_a_sentencepiece_model_keep_their_ids(data, tmp_path):
    write(
        tmp_path / "base/tokenizer.model", (data / "tokenizers/llama/tokenizer.model").read_bytes()
    )
    write(tmp_path / "base/added_tokens.json", '{"[PAD]": 32000}')
    kt.extend(tmp_path / "base", texts=RICH, add=50).save(tmp_path / "t")
    for name in ("tokenizer.model", "tokenizer.json"):
        extended = kt.load(tmp_path / "t" / name)
        assert (extended.vocab_size, extended.tokens[32_000].raw) == (32_051, "[PAD]")
        assert extended.encode("a[PAD]")[-1] == 32_000


def test_gpt2(hub, tmp_path):
    base = hub("openai-community/gpt2")
    check(base, kt.extend(base, texts=RICH, add=300), 300, tmp_path / "t")


def test_a_base_with_its_own_pattern_specials_and_template(tmp_path):
    base = kt.train(
        texts=ENGLISH * 5,
        method="bpe",
        vocab_size=290,
        pattern="qwen2",
        chat_template="chatml",
        bos="<s>",
    )
    extended = check(base, kt.extend(base, texts=RICH, add=300), 300, tmp_path / "t")
    assert extended.encode("<|im_end|><|rrn|>") == base.encode("<|im_end|><|rrn|>")
    assert extended.companions["tokenizer_config.json"] == base.companions["tokenizer_config.json"]


def test_refusals(counts, small):
    with pytest.raises(kt.InputError, match="cannot be extended: it is WordPiece"):
        kt.extend(kt.train(counts, "wordpiece", 700), counts, add=5)
    with pytest.raises(kt.InputError, match="the most possible is"):
        kt.extend(small, counts, add=50_000)


@pytest.fixture(params=["koalpaca", "openai-community/gpt2"])
def base(request, data, hub):
    return hub(request.param)


def test_named_tokens_roles_a_template_and_padding(base, tmp_path, caplog):
    from transformers import AutoTokenizer

    kt.extend(base, texts=RICH, add=20)
    assert "no pad token" in caplog.text and "--pad '<pad>'" in caplog.text
    caplog.clear()
    named = {"special_tokens": ["<tool>"], "added_tokens": ["<think>"], "reserved": 2}
    roles = {"pad": "<pad>", "eos": "<|im_end|>", "bos": "<bos>", "chat_template": "chatml-bos"}
    extended = kt.extend(base, texts=RICH, add=20, pad_to_multiple=64, **named, **roles)
    extended.save(tmp_path / "t")
    stock, text = AutoTokenizer.from_pretrained(tmp_path / "t"), "<tool><think>도서관"
    assert len(stock) == extended.vocab_size and len(stock) % 64 == 0 and "pad" not in caplog.text
    assert (stock.pad_token, stock.eos_token) == ("<pad>", "<|im_end|>")
    assert stock.encode(text) == extended.encode(text, add_special_tokens=True)
    assert stock.convert_ids_to_tokens(stock.encode(text))[:3] == ["<bos>", "<tool>", "<think>"]
    chat = stock.apply_chat_template([{"role": "user", "content": "가"}], tokenize=False)
    assert chat == "<bos><|im_start|>user\n가<|im_end|>\n"
    assert all(extended.tokens[index] == token for index, token in base.tokens.items())


def test_jamo_required_and_excluded_tokens(base, caplog):
    caplog.set_level("INFO")
    texts = [*RICH, *["웃기다 ㅎㅎㅎㅎ"] * 60]
    plain = kt.extend(base, texts=texts, add=100)
    assert "--jamo learns" in caplog.text and len(plain.continuing("ㅎㅎㅎㅎ")) >= 8
    before, after = (sum(map(len, one.encode_batch(texts))) for one in (base, plain))
    assert f"took {before:,} tokens, and now takes {after:,}" in caplog.text
    made = kt.extend(base, texts=texts, add=100, jamo=True, require=[" 똠얌꿍"], exclude="도서")
    assert made.vocab_size == base.vocab_size + 100 and len(made.continuing(" ㅎㅎㅎㅎ")) == 1
    assert len(made.continuing(" 똠얌꿍")) == 1 and len(made.continuing(" 도서관")) > 1
    assert made.encode_batch(ENGLISH) == base.encode_batch(ENGLISH)


def test_mixing_weighs_the_sources(data, tmp_path):
    rare = write(tmp_path / "rare.txt", "성냥개비")
    made = kt.extend("koalpaca", texts=SAMPLE, add=12, mix={rare: 0.9})
    assert len(made.continuing("성냥")) == 1
