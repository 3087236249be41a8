"""What `inspect` reports about a tokenizer, and what `vocab` lists."""

import json

import pytest
from support import write

import korean_tok as kt
from korean_tok.support.visible import format_token, make_printable
from korean_tok.tokenizer import bytelevel, patterns, tokenizer_json
from korean_tok.tokenizer.formats.stock import StockTokenizer
from korean_tok.tokenizer.token import Token
from korean_tok.vocabulary import inspection, reachability, scripts
from korean_tok.vocabulary.usage import Usage


def test_garbled_tokens_are_made_readable():
    assert format_token(bytelevel.decode_chars("Ġë°Ķëĭ¤")) == "␣바다"
    assert format_token(bytelevel.decode_chars("ë°")) == "<0xEB><0xB0>"
    assert format_token(b"\x80\xff") == "<0x80><0xFF>"
    assert format_token("␣ ".encode()) == "\\u2423␣"


def test_invisible_characters_are_escaped():
    text = "가 \n\r\t\x1b\xa0\u200b\u2028\U000e0001"
    assert make_printable(text) == r"가 \n\r\t\u001b\u00a0\u200b\u2028\U000e0001"


def test_a_token_takes_the_first_script_that_it_has(vocabulary_of):
    script_by_text = {
        "a가": "hangul",
        "\u11bb\u1103\u1161": "hangul",  # ㅆ다 in conjoining jamo
        "ㅋ漢": "jamo",
        "漢あ": "hanja",
        "アa": "kana",
        "éα": "latin",
        "α1": "other letters",
        "1.": "digits",
        " .": "symbols",
        " \n": "whitespace",
        b"\xeb\xb0": "partial character",
    }
    tokens = vocabulary_of(script_by_text).tokens.values()
    assert [scripts.classify_script(token) for token in tokens] == list(script_by_text.values())
    assert scripts.classify_script(Token("<s>", b"<s>", "special")) == "special"
    counts = scripts.count_scripts(vocabulary_of(["a", "가", "나"]))
    assert list(counts.items()) == [("hangul", 2), ("latin", 1)]


def test_polyglot_ko(data, cli):
    report = json.loads(cli("inspect", "polyglot-ko", "--json").out)
    assert report["morpheme_use"] == "pretokenizer"
    assert report["partial_character_tokens"] == 843
    assert report["composition"] == {"special": 7, "bytes": 256, "merges": 29_740}
    assert report["lost_characters"] == ["ೱ"]


def test_koalpaca(data):
    report = kt.inspect("koalpaca")
    assert report["morpheme_use"] == "none"
    assert report["vocab_size"] == 32_000
    assert report["lost_characters"] == ["▁"]
    assert sum(report["syllables"].values()) == 11_172
    assert report["syllables"]["lost"] == 0


@pytest.fixture(scope="module")
def tiny():
    """A byte-level BPE whose 11 merges make just 푸른 and ␣바다."""
    return kt.train(texts=["푸른 바다"] * 9, method="bpe", vocab_size=274)


def test_the_report_on_a_lossless_tokenizer(tiny, mecab_knowing):
    report = inspection.inspect(tiny, mecab_knowing(), None)
    assert report["composition"] == {"special": 7, "bytes": 256, "merges": 11}
    assert report["special_tokens"][2] == {"id": 2, "token": "<|endoftext|>"}
    assert report["partial_character_tokens"] == report["scripts"]["partial character"] > 128
    whole = sum(1 for syllable in "푸른바다" if len(tiny.encode(syllable)) == 1)
    assert report["syllables"] == {"whole": whole, "in_parts": 11_172 - whole, "lost": 0}
    assert report["characters_tried"] > 40_000
    assert report["lost_characters"] == report["other_losses"] == report["unreachable"] == []
    assert report["unreachable_tokens"] == 0
    assert report["usage"] is None
    assert report["record"]["method"] == "bpe"


def test_the_report_on_a_tokenizer_that_loses_text(mecab_knowing, tmp_path):
    vocabulary = "[PAD] [UNK] [CLS] [SEP] [MASK] a 가 나 ##다 가나"
    wordpiece = kt.load(write(tmp_path / "vocab.txt", vocabulary.replace(" ", "\n")))
    report = inspection.inspect(wordpiece, mecab_knowing(), None)
    assert report["composition"] == {"special": 5, "characters": 4, "pieces": 1}
    assert report["syllables"] == {"whole": 2, "in_parts": 0, "lost": 11_170}
    assert {"b", "😀", "\t"} <= set(report["lost_characters"])
    assert not {"a", " ", "다"} & set(report["lost_characters"])
    assert report["other_losses"] == ["two spaces", "a leading space", "NFD Hangul"]
    assert report["unreachable"] == []


def test_an_appended_token_is_unreachable(small):
    assert reachability.find_tokens_not_produced(small) == []
    appended = {bytelevel.encode_bytes(b"zebra"): 897, bytelevel.encode_bytes(b"\xf0\x9f\x80"): 898}
    model = small.model | {"vocab": small.vocab | appended}
    tokenizer = StockTokenizer(small.document | {"model": model}, "appended")
    assert reachability.find_tokens_not_produced(tokenizer) == [897, 898]
    assert reachability.find_tokens_not_produced(tokenizer, [5, 898]) == [898]


def test_a_token_is_called_unreachable_only_with_proof(mecab_knowing):
    # o200k's pattern cuts between ␣I and ', unless a contraction follows. No merge makes zz.
    raw_tokens = [*bytelevel.encode_bytes(bytes(range(256))), "ĠI", "ĠI'", "zz"]
    vocab = {raw: index for index, raw in enumerate(raw_tokens)}
    model = tokenizer_json.make_bpe_model(vocab, [["Ġ", "I"], ["ĠI", "'"]])
    stages = bytelevel.make_bpe_stages(patterns.O200K)
    tokenizer = StockTokenizer(tokenizer_json.make_document(model, [], **stages), "small o200k")
    assert 257 in tokenizer.encode(" I'M")

    report = inspection.inspect(tokenizer, mecab_knowing(), None)
    assert report["unreachable"] == [{"id": 258, "token": "zz"}]
    assert report["not_found"] == [{"id": 257, "token": "␣I'"}]
    assert [suspect["kind"] for suspect in report["suspects"]] == ["unreachable", "not found"]

    usage = Usage(tokenizer)
    usage.add_texts([" I'M"])
    assert inspection.inspect(tokenizer, mecab_knowing(), usage)["not_found"] == []


def test_a_unigram_token_is_unreachable_only_if_its_parts_score_higher():
    entries = [["<unk>", 0], ["a", -1], ["b", -1], ["ab", -3], ["ba", -2], ["aa", -1]]
    model = {"type": "Unigram", "unk_id": 0, "vocab": entries, "byte_fallback": False}
    tokenizer = StockTokenizer(tokenizer_json.make_document(model, []), "unigram")
    assert reachability.prove_unreachable(tokenizer, [3, 4, 5]) == [3]


def test_a_small_text_makes_no_token_a_rare_suspect(tiny, mecab_knowing, caplog):
    without_record = StockTokenizer(tiny.document, "another's")

    def inspect_with(tokenizer, copies):
        usage = Usage(tokenizer)
        usage.add_texts(["푸른 바다"] * copies)
        report = inspection.inspect(tokenizer, mecab_knowing(), usage)
        kinds = [entry["kind"] for entry in report["suspects"]]
        return report["usage"]["too_small"], kinds.count("rare")

    # Of the 11 merges, all but the two whole words are only steps, and so are never used.
    assert inspect_with(without_record, 550) == (False, 9)
    assert inspect_with(tiny, 9) == (False, 9)  # its whole training text
    assert caplog.text == ""
    assert inspect_with(without_record, 9) == inspect_with(tiny, 1) == (True, 0)
    assert "too small to tell which tokens are rare" in caplog.text


def test_a_token_of_jamo_is_found_by_its_syllables():
    tokenizer = kt.train(texts=["바다"] * 9, method="jamo-bpe", vocab_size=428)
    (row,) = kt.vocab(tokenizer, search="바다")
    assert (row[3], row[6]) == ("hangul", "바다/NNG")


def test_unused_and_rare_tokens_are_listed(tiny, cli, tmp_path):
    tiny.save("tokenizer")
    text = write(tmp_path / "a.txt", "\n".join("aaaaabbbbc"))
    usage = json.loads(cli("inspect", "tokenizer", "--text", text, "--json").out)["usage"]
    assert [(entry["token"], entry["count"]) for entry in usage["rare"]] == [("c", 1), ("b", 4)]
    assert len(usage["unused"]) == 274 - 7 - 3  # all but the special tokens, and a, b and c
    assert usage["tokens"] == 10
    assert usage["from_texts"]


@pytest.mark.slow
def test_the_command_prints_the_composition(tiny, cli, tmp_path):
    tiny.save("tokenizer")
    result = cli("inspect", "tokenizer", "--text", write(tmp_path / "a.txt", "푸른 바다"))
    assert "274 = 7 special + 256 bytes + 11 merges" in result.out


def test_the_listing_is_safe_in_a_spreadsheet(cli, tmp_path):
    kt.train(texts=['푸른 바다 =1+1 "@\t-\x1b'] * 9, method="bpe", vocab_size=276).save("tokenizer")
    cli("vocab", "tokenizer", "-o", "vocab.tsv")
    content = (tmp_path / "vocab.tsv").read_text("utf-8")
    assert content.startswith("\ufeffid\t")
    assert "\x1b" not in content
    rows = [line.split("\t") for line in content.splitlines()]
    assert len(rows) == 277
    for row in rows:
        assert len(row) == 8
        assert not any(cell.startswith(tuple('=+-@"')) for cell in row)


@pytest.mark.parametrize("search", [" 바다", "Ġë°Ķëĭ¤", "␣바다", " \u1107\u1161다"])
def test_a_token_is_found_by_its_text_or_its_spelling(tiny, cli, search):
    tiny.save("tokenizer")
    _header, line = cli("vocab", "tokenizer", "--search", search).out.splitlines()
    token_id, token, hex_bytes, script, left, right, mecab, spelling = line.split("\t")
    assert [int(token_id)] == tiny.encode(" 바다")
    assert (token, hex_bytes, script) == ("␣바다", "", "hangul")
    assert left + right == "␣바다"
    assert (mecab, spelling) == ("바다/NNG", "Ġë°Ķëĭ¤")


def test_the_listing_has_bytes_morphemes_and_counts(tiny, tmp_path):
    rows = kt.vocab(tiny, text=write(tmp_path / "a.txt", "바다 바다 바다"))
    row_by_token = {row[1]: row[2:] for row in rows}
    assert row_by_token["<0xFF>"] == ("FF", "partial character", "", "", "", "ÿ", 0)
    assert row_by_token["␣바다"][-1] == 2

    school = kt.train(texts=["학교에서"] * 9, method="bpe", vocab_size=273)
    (row,) = kt.vocab(school, search="학교에서")
    assert row[6] == "학교/NNG+에서/JKB"
