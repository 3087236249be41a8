import json

import pytest
from support import SAMPLE, write

import korean_tok as kt
from korean_tok.analysis.mecab.tagger import Mecab
from korean_tok.support.visible import format_token
from korean_tok.tokenizer import bytelevel
from korean_tok.tokenizer.formats.stock import StockTokenizer
from korean_tok.vocabulary.morpheme_use import morpheme_use
from korean_tok.vocabulary.reach import unreachable


def verdict(tokenizer):
    tokenizer.name, tokenizer.record = "anonymous", {}
    return morpheme_use(tokenizer, Mecab())[0]


def test_garbled_tokens_are_made_readable():
    assert format_token(bytelevel.unspell("Ġë°Ķëĭ¤")) == "␣바다"
    assert format_token(bytelevel.unspell("ë°")) == "<0xEB><0xB0>"


def test_polyglot_ko(data, cli):
    found = json.loads(cli("inspect", "polyglot-ko", "--json").out)
    assert (found["morpheme_use"], found["partial_character_tokens"]) == ("pretokenizer", 843)
    assert found["composition"] == {"special": 7, "bytes": 256, "merges": 29_740}
    assert found["lost_characters"] == ["ೱ"]


def test_koalpaca(data, cli):
    found = kt.inspect("koalpaca")
    assert (found["morpheme_use"], found["vocab_size"], found["lost_characters"]) == (
        "none",
        32_000,
        ["▁"],
    )
    assert sum(found["syllables"].values()) == 11_172 and found["syllables"]["lost"] == 0


def test_verdicts_on_other_released_tokenizers(data, hub):
    assert verdict(kt.load(data / "tokenizers/kortok-mecab-sp-32k")) == "pretokenizer"
    assert verdict(hub("FacebookAI/xlm-roberta-base")) == "none"
    assert verdict(hub("google-bert/bert-base-multilingual-cased")) == "none"


@pytest.mark.parametrize(
    ("method", "expected"),
    [("polyglot", "pretokenizer"), ("mecab-vocab", "vocabulary"), ("bpe", "none")],
)
def test_verdicts_on_our_own(dev_counts, method, expected):
    assert verdict(kt.train(dev_counts, method, 8000)) == expected


def test_too_few_tokens_to_tell(counts):
    assert verdict(kt.train(counts, vocab_size=700)) == "unknown"


def test_an_appended_token_is_unreachable(small):
    assert unreachable(small) == []
    vocab = small.vocab | {bytelevel.spell(b"zebra"): 897, bytelevel.spell(b"\xf0\x9f\x80"): 898}
    assert unreachable(
        StockTokenizer(small.document | {"model": small.model | {"vocab": vocab}}, "x")
    ) == [897, 898]


def test_unused_tokens_are_listed(small, cli, tmp_path):
    small.save("t")
    text = write(tmp_path / "a.txt", SAMPLE[0])
    usage = json.loads(cli("inspect", "t", "--text", text, "--json").out)["usage"]
    assert {entry["id"] for entry in usage["rare"]} == set(small.encode(SAMPLE[0]))
    assert len(usage["unused"]) + len(usage["rare"]) == 893
    assert "900 = 7 special + 256 bytes + 637 merges" in cli("inspect", "t", "--text", text).out
    usage = kt.inspect(small, text=write(text, "\n".join("aaaaabbbb")))["usage"]
    assert [(entry["token"], entry["count"]) for entry in usage["rare"]] == [("b", 4)]


def test_the_listing_is_readable_and_safe_in_a_spreadsheet(cli, tmp_path):
    kt.train(texts=['푸른 바다 =1+1 "@\t-\x1b'] * 9, method="bpe", vocab_size=276).save("t")
    cli("vocab", "t", "-o", "v.tsv")
    content = (tmp_path / "v.tsv").read_text("utf-8")
    rows = [line.split("\t") for line in content.splitlines()]
    assert (
        content.startswith("\ufeffid\t") and len(rows) == 277 and {len(row) for row in rows} == {8}
    )
    assert not any(
        cell.startswith(tuple('=+-@"')) or "\x1b" in cell for row in rows for cell in row
    )
    kt.train(texts=["푸른 바다"] * 9, method="bpe", vocab_size=274).save("t")
    for search in ("바다", "Ġë°Ķëĭ¤", "␣바다"):
        (row,) = [
            line.split("\t")
            for line in cli("vocab", "t", "--search", search).out.splitlines()
            if "\t␣바다\t\t" in line
        ]
        assert (row[1], row[3], row[6], row[7]) == ("␣바다", "hangul", "바다/NNG", "Ġë°Ķëĭ¤")
