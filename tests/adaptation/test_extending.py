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
