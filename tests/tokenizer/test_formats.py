"""Each format's own behaviour, on vocabularies that are small enough to check by hand."""

import hashlib

import pytest
from support import AWKWARD

import korean_tok as kt
from korean_tok.analysis.mecab.tagger import Mecab
from korean_tok.tokenizer import bytelevel, patterns, tokenizer_json
from korean_tok.tokenizer.base import Family
from korean_tok.tokenizer.formats import llama_style
from korean_tok.tokenizer.formats import sentencepiece_model as sp
from korean_tok.tokenizer.formats.stock import StockTokenizer
from korean_tok.tokenizer.formats.unit_lookup import (
    JamoBpeTokenizer,
    JamoTokenizer,
    MorphemeTokenizer,
)
from korean_tok.tokenizer.formats.with_mecab import WithMecab
from korean_tok.tokenizer.step_descriptions import describe_stage
from korean_tok.tokenizer.token import Token

BYTE_ENTRIES = [("byte", f"<0x{byte:02X}>") for byte in range(256)]  # a byte's id is its value
BYTE_LEVEL = {"type": "ByteLevel", "add_prefix_space": False, "trim_offsets": False}
METASPACE = {"type": "Metaspace", "replacement": "▁", "prepend_scheme": "always", "split": True}
SPLIT = tokenizer_json.make_split_stage("a")


def make_bpe(tokens, merges=(), stages=None, **options):
    vocab = {token: index for index, token in enumerate(tokens)}
    model = tokenizer_json.make_bpe_model(vocab, list(merges), **options)
    return StockTokenizer(tokenizer_json.make_document(model, [], **(stages or {})), "bpe")


def list_raw_tokens(tokenizer, text):
    return [tokenizer.tokens[index].raw for index in tokenizer.encode(text)]


# tokenizer.json


def test_the_byte_level_alphabet_is_gpt2s():
    assert bytelevel.encode_bytes(" 바다\n".encode()) == "Ġë°Ķëĭ¤Ċ"
    assert bytelevel.decode_chars("Ġë°Ķëĭ¤Ċ") == " 바다\n".encode()
    assert bytelevel.decode_chars("바다") == "바다".encode()
    # GPT-2's ids start at `!`. The space is id 220, and the soft hyphen comes last.
    assert [bytelevel.BYTE_ORDER[index] for index in (0, 220, 255)] == [0x21, 0x20, 0xAD]
    assert sorted(bytelevel.BYTE_ORDER) == list(range(256))


def test_the_split_patterns_keep_the_text_by_which_other_runtimes_know_them():
    text = "\n".join([patterns.GPT2, patterns.LLAMA3, patterns.QWEN2, patterns.O200K])
    assert hashlib.sha256(text.encode()).hexdigest()[:16] == "4cb164b68fad6671"


@pytest.mark.parametrize(
    ("opening", "closing", "pair"),
    [("<s>", "</s>", "<s>:0 A:0 </s>:0 B:1 </s>:1"), ("<s>", None, "<s>:0 A:0 <s>:1 B:1")],
)
def test_a_pair_of_texts_is_framed_as_bert_or_llama_does(opening, closing, pair):
    stage = tokenizer_json.make_template_stage(opening, closing, {"<s>": 1, "</s>": 2})
    parts = [part for item in stage["pair"] for part in item.values()]
    assert " ".join(f"{part['id']}:{part['type_id']}" for part in parts) == pair
    assert tokenizer_json.make_template_stage(None, None, {}) is None


@pytest.mark.parametrize(
    ("step", "description"),
    [
        ({"type": "ByteLevel"}, "spells each UTF-8 byte as one character"),
        (
            BYTE_LEVEL | {"add_prefix_space": True},
            "puts a space in front, cuts by GPT-2's pattern, then spells each UTF-8 byte as one "
            "character",
        ),
        (tokenizer_json.make_split_stage(patterns.LLAMA3), "cuts by the pattern llama3"),
        (SPLIT | {"behavior": "Removed"}, "cuts at and deletes a"),
        (SPLIT | {"behavior": "Removed", "invert": True}, "cuts by the pattern a"),
        (SPLIT | {"pattern": {"Regex": {"pattern": "b"}}}, "cuts by the pattern b"),
        ({"type": "Replace", "pattern": {"String": " "}, "content": "▁"}, "replaces ' ' with '▁'"),
        ({"type": "Prepend", "prepend": "▁"}, "puts '▁' in front"),
        ({"type": "BertNormalizer", "clean_text": False, "lowercase": True}, "lower-cases"),
        ({"type": "BertNormalizer"}, "nothing"),
        ({"type": "NFC"}, "Unicode NFC"),
        ({"type": "Nmt"}, "Nmt"),
    ],
)
def test_each_step_is_described(step, description):
    assert describe_stage({"type": "Sequence", "normalizers": [step]}) == [description]


@pytest.mark.parametrize(
    ("step", "strict_result", "lenient_result"),
    [
        (BYTE_LEVEL, [patterns.GPT2], [patterns.GPT2]),
        (BYTE_LEVEL | {"use_regex": False}, [], []),
        (BYTE_LEVEL | {"add_prefix_space": True}, None, [patterns.GPT2]),
        (SPLIT, ["a"], ["a"]),
        (SPLIT | {"behavior": "Removed", "invert": True}, ["a"], ["a"]),
        (SPLIT | {"behavior": "Removed"}, None, []),
        (SPLIT | {"pattern": {"String": "a"}}, None, []),
    ],
)
def test_split_patterns(step, strict_result, lenient_result):
    tokenizer = make_bpe("a", stages={"pre_tokenizer": step})
    assert tokenizer.split_patterns() == strict_result
    assert tokenizer.split_patterns(strict=False) == lenient_result


def test_a_model_that_names_no_type_is_known_by_its_keys(bert):
    models = {
        Family.BPE: {"vocab": {"a": 0}, "merges": []},
        Family.UNIGRAM: {"vocab": [["a", 0.0]], "unk_id": 0},
        Family.WORDPIECE: {key: value for key, value in bert.model.items() if key != "type"},
        Family.LOOKUP: {"vocab": {"a": 0}, "unk_token": "a"},
    }
    for family, model in models.items():
        assert StockTokenizer(tokenizer_json.make_document(model, []), "old").family is family


def test_marks_are_no_part_of_a_tokens_text(bert):
    assert bert.tokens[4] == Token("##에", "에".encode(), "text", "##")
    assert [bert.tokens[index].kind for index in (0, 1, 3)] == ["unknown", "special", "text"]
    assert make_bpe(["a</w>"], end_of_word_suffix="</w>").tokens[0].text == "a"
    assert make_bpe(["▁a"], stages={"pre_tokenizer": METASPACE}).tokens[0].text == " a"
    assert make_bpe(["▁a"]).tokens[0].text == "▁a"
    byte_pieces = [f"<0x{byte:02X}>" for byte in range(256)]
    assert make_bpe(byte_pieces, byte_fallback=True).tokens[0x41] == Token("<0x41>", b"A", "byte")
    assert make_bpe(["<0x41>"]).tokens[0].kind == "text"


def test_the_first_merge_that_makes_a_token_gives_its_parts():
    tokenizer = make_bpe(["a", "b", "c", "ab", "bc", "abc"], ["a b", "b c", "a bc", "ab c"])
    assert tokenizer.merges() == {3: (0, 1), 4: (1, 2), 5: (0, 4)}


@pytest.mark.parametrize(
    ("space", "stages"),
    [
        ("▁", {"pre_tokenizer": METASPACE}),
        ("▁", {"normalizer": {"type": "Prepend", "prepend": "▁"}}),
        ("Ġ", {"pre_tokenizer": BYTE_LEVEL | {"add_prefix_space": True}}),
    ],
)
def test_continuing_text_gets_no_space_in_front(space, stages):
    tokenizer = make_bpe(["a", space], stages=stages)
    assert tokenizer.encode("a") == [1, 0]
    assert tokenizer.continuing("a") == tokenizer.encode_inside_word("a") == [0]
    assert tokenizer.continuing_many(["a", "aa"]) == [[0], [0, 0]]


def test_inside_a_word_wordpiece_uses_only_its_continuation_tokens(bert):
    assert bert.continuing("에") == [5]
    assert bert.encode_inside_word("교에") == [6, 4]
    assert bert.encode_inside_word("학") == [0]


# SentencePiece


def test_a_sentencepiece_model(llama):
    assert llama.algorithm == "SentencePiece BPE"
    assert llama.encode_many(["학교에", "b"]) == [[261, 265], [262, ord("b") + 3]]
    assert llama.encode("학교에", add_special_tokens=True) == [1, 261, 265]
    assert llama.continuing("학교에") == [259, 265]
    assert llama.decode([1, 261, 2, 265]) == "<s>학교</s>에"
    assert llama.role_ids() == {"bos": 1, "eos": 2, "unk": 0}
    assert llama.matched_whole() == {"<s>": 1, "</s>": 2}
    assert llama.stages() == (["puts a space in front", "writes each space as ▁"], [])


def test_merges_are_derived_from_the_scores(llama):
    assert sp.derive_merges(llama.proto) == [
        ("학", "교"),
        ("▁", "학"),
        ("▁학", "교"),
        ("▁", "학교"),
    ]
    # ▁학교 can be cut in two ways. 학교 (259) was learnt before ▁학 (260), so it is ▁ + 학교.
    assert llama.merges() == {259: (263, 264), 260: (262, 263), 261: (262, 259)}


def test_a_converted_model_gives_the_same_ids_and_text(llama):
    stock = llama.as_stock()
    for text in ["학교에  a", *AWKWARD]:
        ids = llama.encode(text, add_special_tokens=True)
        assert stock.encode(text, add_special_tokens=True) == ids
        assert stock.decode(ids[1:]) == text
    assert stock.tokens == llama.tokens


def test_a_model_with_a_twin_matches_special_tokens_as_transformers_does(llama):
    paired = sp.SentencePieceTokenizer(llama.content, "paired", llama.as_stock())
    assert 2 not in llama.encode("</s>")
    assert paired.encode("</s>") == [2]
    assert paired.encode_many(["</s>"]) == [[2]]
    assert paired.encode_batch(["</s>"], split_special_tokens=True) == [llama.encode("</s>")]
    assert sorted(paired.files()) == ["tokenizer.json", "tokenizer.model"]
    assert paired.find_first_difference() is None
    unmerged = llama.as_stock().with_model(merges=[])
    assert sp.SentencePieceTokenizer(llama.content, "x", unmerged).find_first_difference() == "학교"


def test_a_model_that_normalises_is_not_converted(llama_bytes):
    proto = sp.parse_model(llama_bytes)
    proto.normalizer_spec.remove_extra_whitespaces = True
    model = sp.SentencePieceTokenizer(proto.SerializeToString(), "odd")
    assert model.stages()[0][0] == "collapses runs of spaces"
    with pytest.raises(kt.InputError, match=r"adapt needs .* odd has no tokenizer\.json\. Fix\."):
        llama_style.convert_for_transformers(model, "adapt", "Fix")


def test_our_unigram_keeps_text_that_spells_a_byte(counts):
    tokenizer = kt.train(counts, "unigram", 720, bos="<s>")
    texts = ["가 <0x41>", "가"]
    assert [tokenizer.decode(ids) for ids in tokenizer.encode_many(texts)] == texts
    framed_ids = tokenizer.encode(texts[0], add_special_tokens=True)
    assert framed_ids == [tokenizer.role_ids()["bos"], *tokenizer.encode(texts[0])]


def test_scores_are_rebuilt_from_the_order_of_the_merges(llama):
    rebuilt = llama_style.convert_to_sentencepiece_bpe(llama.as_stock())
    # Three tokens are merged, in the order of their ids. The five characters share the next rank.
    assert [entry.score for entry in rebuilt.proto.pieces[258:]] == [0, -1, -2, -3] + [-4] * 5
    assert sp.SentencePieceTokenizer(rebuilt.content, "alone").encode("학교에") == [261, 265]


def test_tokens_that_only_the_twin_has_are_scored_below_the_models(llama):
    stock = llama.as_stock()
    twin = stock.with_model(
        vocab=stock.vocab | {"학교에": 267}, merges=[*stock.merge_list(), ["학교", "에"]]
    )
    paired = sp.SentencePieceTokenizer(llama.content, "paired", twin)
    rebuilt = llama_style.convert_to_sentencepiece_bpe(paired)
    assert [entry.score for entry in rebuilt.proto.pieces[265:]] == [-7, -8, -9]


def test_other_tokenizers_are_no_sentencepiece_bpe(llama, bert, small):
    stock = llama.as_stock()
    with_a_gap = stock.with_model(vocab=stock.vocab | {"b": 268})
    without_bytes = stock.with_model(byte_fallback=False)
    for tokenizer in (bert, small, with_a_gap, without_bytes):
        assert llama_style.convert_to_sentencepiece_bpe(tokenizer) is None


# Our own formats


def test_a_morpheme_falls_back_to_its_syllables_and_then_to_bytes(tmp_path):
    texts = [("text", text) for text in (" 학교", "에", "사과", " ")]
    syllables = [("syllable", text) for text in (" 바", "다")]
    tokenizer = MorphemeTokenizer([*BYTE_ENTRIES, *texts, *syllables], "m", Mecab())
    text = "사과  학교에 사과 바다 A"
    tokens = ["사과", " ", " 학교", "에", " ", "사과", " 바", "다", " ", "<0x41>"]
    assert list_raw_tokens(tokenizer, text) == tokens
    (spans,) = tokenizer.place_many([text])
    assert spans.ends == [6, 7, 14, 17, 18, 24, 28, 31, 32, 33]
    assert spans.fallback == [False] * 6 + [True, True, False, True]
    assert tokenizer.decode(spans.ids) == text
    tokenizer.save(tmp_path / "t")
    assert kt.load(tmp_path / "t").encode(text) == spans.ids


def test_jamo_share_out_the_bytes_of_their_syllable():
    # 256 ㄱ, 257 ㅏ, 258 the final ㄴ, 259 ㄱㅏ, 260 <s>.
    letters = [("text", text) for text in ("\u1100", "\u1161", "\u11ab", "\u1100\u1161")]
    entries = [*BYTE_ENTRIES, *letters, ("special", "<s>")]
    plain = JamoTokenizer(entries, "jamo")
    merged = JamoBpeTokenizer(entries, [["\u1100", "\u1161"]], "jamo-bpe")

    (spans,) = plain.place_many(["간가<s>"])
    assert spans.ids == [256, 257, 258, 256, 257, 260]
    assert spans.ends == [1, 2, 3, 4, 6, 9]
    (spans,) = merged.place_many(["간가<s>A"])
    assert spans.ids == merged.encode("간가<s>A") == [259, 258, 259, 260, ord("A")]
    assert spans.ends == [2, 3, 6, 9, 10]
    assert spans.fallback == [False, False, False, False, True]
    assert merged.merges() == {259: (256, 257)}

    with_loose_jamo = "가\u11ab 간\u1100\u1161"
    for tokenizer in (plain, merged):
        assert tokenizer.decode(tokenizer.encode(with_loose_jamo)) == with_loose_jamo


def test_with_mecab_only_the_first_morpheme_gets_a_space(llama):
    wrapped = WithMecab(llama, Mecab())
    assert wrapped.name == "mecab+llama"
    assert wrapped.encode("학교에 학교", add_special_tokens=True) == [1, 261, 265, 261]
    assert wrapped.role_ids() == llama.role_ids()
    assert wrapped.merges() == llama.merges()
    assert wrapped.stages()[1] == ["MeCab cuts the text into morphemes"]


def test_with_mecab_wordpiece_knows_where_words_start(bert):
    wrapped = WithMecab(bert, Mecab())
    assert list_raw_tokens(wrapped, "학교에 학교,에") == ["학교", "##에", "학교", ",", "에"]


def test_with_mecab_is_lossless(small):
    wrapped = WithMecab(small, Mecab())
    for text in AWKWARD:
        assert wrapped.decode(wrapped.encode(text)) == text
    assert wrapped.encode("<|endoftext|>") == [2]


def test_with_mecab_follows_kortoks_convention_for_spaces(llama_bytes):
    proto = sp.parse_model(llama_bytes)
    for piece in ("▁▃", "▁에", "▃"):
        proto.pieces.add(piece=piece, score=-9)
    kortok = WithMecab(sp.SentencePieceTokenizer(proto.SerializeToString(), "kortok"), Mecab())
    text = "학교에 학교"
    assert list_raw_tokens(kortok, text) == ["▁학교", "▁에", "▁▃", "▁학교"]
    assert kortok.tokenize(text).tokens == ["학교", "에", "␣", "학교"]
    assert kortok.decode(kortok.encode(text)) == text
