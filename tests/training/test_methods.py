"""What every method promises, and what is special to the smaller ones."""

import json
import re
from types import SimpleNamespace

import pytest
from support import AWKWARD, SAMPLE, learnt_texts, write

import korean_tok as kt
from korean_tok.training.layout import Layout
from korean_tok.training.methods import catalogue, token_lists
from korean_tok.training.methods.catalogue import METHODS, NATURAL, MethodOptions
from korean_tok.training.methods.polyglot import train_polyglot
from korean_tok.training.methods.unigram_seeds import format_seeds
from korean_tok.training.text_rows import TextRows

CAT = "고양이가 물을 마신다"
CAT_MORPHEMES = ["고양이", "가", "␣물", "을", "␣마신다"]
SIZES = {"jamo": None, "syllable": None, "word": 400, "unigram": 720, "wordpiece": 800}
NO_TOKENIZER_JSON = ("mecab-vocab", "jamo", "jamo-bpe")
LOSSY = ("word", "wordpiece")


@pytest.fixture(scope="module")
def cat_counts():
    return kt.count(texts=[CAT] * 50, unit="phrase")


@pytest.mark.parametrize("method", METHODS)
def test_every_method_has_its_size_and_survives_saving(counts, tmp_path, method):
    size = SIZES.get(method, 900)
    trained = kt.train(counts, method, size)
    folder = tmp_path / "폴더"
    trained.save(folder)
    loaded = kt.load(folder)
    assert loaded.vocab_size == (size or trained.vocab_size) == max(loaded.tokens) + 1
    assert loaded.record["method"] == method
    assert (folder / "tokenizer.json").exists() == (method not in NO_TOKENIZER_JSON)

    for text in [*SAMPLE, *AWKWARD]:
        ids = loaded.encode(text)
        assert ids == trained.encode(text) == loaded.tokenize(text).ids
        if method not in LOSSY:
            assert loaded.decode(ids) == text

    loaded.save(tmp_path / "again")
    for file in folder.iterdir():
        assert (tmp_path / "again" / file.name).read_bytes() == file.read_bytes()


def test_polyglot_never_joins_a_noun_to_its_particle(cat_counts):
    tokenizer = kt.train(cat_counts, vocab_size=285)
    assert tokenizer.tokenize(CAT).tokens == CAT_MORPHEMES
    assert not {"이가", "고양이가", "물을", " 물을"} & learnt_texts(tokenizer)
    specials = {index: tokenizer.tokens[index].raw for index in tokenizer.ids_of_kind("special")}
    assert list(specials) == [0, 1, 2, 3, 282, 283, 284]
    assert specials[2] == "<|endoftext|>"
    assert specials[284] == "<|rrn|>"


def test_the_worked_example_in_polyglots_comments(make_rows):
    words = make_rows(
        (" 학교에", "6/NNG 3/JKB ", 5), (" 학교는", "6/NNG 3/JX ", 3), (" 집에", "3/NNG 3/JKB ", 2)
    )
    data = SimpleNamespace(words=words)
    [tokenizer] = train_polyglot(data, MethodOptions(), Layout(), [276])
    made_by_merges = [tokenizer.tokens[259 + merge].text for merge in (6, 8, 10, 13)]
    assert made_by_merges == [" 학교", "에", "는", " 집"]
    with pytest.raises(kt.InputError, match="largest size possible is 276"):
        train_polyglot(data, MethodOptions(), Layout(), [277])

    [plain] = catalogue.load_function(METHODS["bpe"].trainer)(
        data, MethodOptions(), Layout(), [276]
    )
    assert plain.tokens[259 + 9].text == " 학교에"


@pytest.mark.parametrize("method", sorted(set(METHODS) - {"jamo", "syllable", "mecab-vocab"}))
def test_too_large_a_size_gives_the_largest(cat_counts, method):
    with pytest.raises(kt.InputError, match="largest size possible") as caught:
        kt.train(cat_counts, method)
    largest = int(re.search(r"possible is (\d+)", str(caught.value))[1])
    if method == "polyglot":
        assert largest == 285
    assert kt.train(cat_counts, method, largest).vocab_size == largest
    with pytest.raises(kt.InputError, match=f"possible is {largest}"):
        kt.train(cat_counts, method, largest + 1)


@pytest.mark.parametrize("size", [0, 100, 2_000_001, "many", "all"])
def test_impossible_sizes(counts, size):
    with pytest.raises(kt.InputError, match="--vocab-size"):
        kt.train(counts, vocab_size=size)


def test_the_ways_to_write_a_size():
    assert catalogue.parse_sizes("polyglot", []) == [30_003]
    assert catalogue.parse_sizes("word", ["2,000,000", "8_000", "all"]) == [
        2_000_000,
        8000,
        NATURAL,
    ]
    assert catalogue.parse_sizes("jamo", ["all"]) == [NATURAL]
    with pytest.raises(kt.InputError, match="jamo has a natural size"):
        catalogue.parse_sizes("jamo", [300])
    with pytest.raises(kt.InputError, match="mecab-vocab and word also take all"):
        catalogue.parse_sizes("bpe", ["all"])


@pytest.mark.parametrize(
    ("method", "options", "message"),
    [
        ("bpe", {"alpha": 1}, "--alpha does not apply to bpe"),
        ("polyglot", {"max_token_words": 2}, r"It is for: phrase, grammar\."),
        ("mecab-vocab", {"boundaries": "particle"}, "fitted, others with --morphemes"),
        ("polyglot", {"min_count": 20}, "lower --min-count"),
        ("fitted", {"min_count": 20}, "lower --min-count"),
        ("wordpiece", {"min_count": 20}, "lower --min-count"),
        ("unigram", {"min_count": 9999}, "no word is left"),
        ("unigram", {"digits": 2}, "--digits 1"),
    ],
)
def test_options_that_cannot_be_met_are_refused(counts, method, options, message):
    with pytest.raises(kt.InputError, match=message):
        kt.train(counts, method, 900, **options)


@pytest.mark.parametrize("counted_first", [False, True])
def test_nothing_is_learnt_from_a_special_token(counted_first):
    lines = ["가나<|endoftext|>다라 <zzqq>"] * 40
    corpus = {"corpus": kt.count(texts=lines)} if counted_first else {"texts": lines}
    tokenizer = kt.train(
        **corpus, method="bpe", vocab_size=267, special_tokens=["<|endoftext|>", "<zzqq>"]
    )
    assert {text for text in learnt_texts(tokenizer) if len(text) > 1} <= {"가나", "다라"}
    assert tokenizer.encode("<zzqq><|endoftext|>") == [1, 0]


@pytest.mark.parametrize("required", [[], ["구름빵"]])
def test_several_sizes_from_one_run(counts, required):
    smaller, larger = kt.train(counts, "compact", [500, 900], require=required)
    assert smaller.files() == kt.train(counts, "compact", 500, require=required).files()
    assert larger.vocab_size == 900


def test_llm_options(numbered_counts):
    required = [" 토크나이저", "구름빵집", "Zebra"]
    tokenizer = kt.train(
        numbered_counts,
        "compact",
        800,
        pattern="llama3",
        digits=2,
        max_token_length=9,
        require=required,
        reserved=10,
        pad_to_multiple=128,
        added_tokens=["<think>"],
    )
    assert tokenizer.vocab_size == 896
    assert tokenizer.tokens[799].raw == "<|rrn|>"
    for text in [*required, "<|reserved_9|>", "<think>"]:
        assert len(tokenizer.encode(text)) == 1
    learnt = learnt_texts(tokenizer)
    assert max(len(text) for text in learnt if text.isdigit()) == 2
    freely_learnt = [text for text in learnt if not any(text in whole for whole in required)]
    assert max(len(text.encode()) for text in freely_learnt) == 9


def test_nfc_is_opt_in_and_is_learnt_from():
    text = "cafe\u0301 \uf914"
    tokenizer = kt.train(texts=[text] * 9, method="aligned", vocab_size=270, nfc=True)
    assert tokenizer.tokenize(text)[1:] == (["café", "␣\u6a02"], [(0, 5), (5, 7)])


def test_newlines_and_indentation_are_learnt(tmp_path):
    path = write(tmp_path / "a.py", "def f():\n        return 1\n" * 20)
    assert "\n       " in learnt_texts(kt.train(path, "compact", 280, document="file"))


@pytest.mark.parametrize(("share", "is_learnt"), [(0.001, False), (0.5, True)])
def test_a_mix_sets_each_share_of_the_bytes(cli, tmp_path, share, is_learnt):
    korean = write(tmp_path / "ko", "\n".join(SAMPLE * 50))
    english = write(tmp_path / "e=n", "zebra quiz")
    log = cli("train", korean, "--mix", f"{english}={share}", "--vocab-size", 400, "-o", "t").err
    assert f"e=n {share:.1%}" in log
    assert "Tokens per script" in log
    tokenizer = kt.load("t")
    assert tokenizer.record["corpus"]["texts"] == 50 * len(SAMPLE) + 1
    assert ("zebra" in learnt_texts(tokenizer)) == is_learnt


def test_the_rarest_words_are_dropped_to_fit_memory(caplog, monkeypatch):
    monkeypatch.setattr("korean_tok.training.memory_limit.MAX_SYMBOLS", 30)
    lines = ["자주 나오는 말"] * 1000 + [f"rare{number:06}" for number in range(100)]
    tokenizer = kt.train(texts=lines, method="bpe", vocab_size=275)
    assert tokenizer.record["corpus"]["dropped_share"] == pytest.approx(990 / 21_000)
    assert "4.71% of the text" in caplog.text


def test_mecab_vocab_holds_dictionary_entries_and_falls_back():
    lines = [CAT] * 50 + ["쉛쉛 zebra"] * 99
    tokenizer = kt.train(texts=lines, method="mecab-vocab", vocab_size=272)
    assert tokenizer.tokenize(CAT).tokens == CAT_MORPHEMES
    assert tokenizer.tokenize("쉛쉛 z").tokens == ["쉛", "쉛", "␣", "<0x7A>"]
    scores = kt.compare([tokenizer], texts=["고양이가 쉛 z"]).to_dict()["systems"][0]["text"]
    assert scores["oov_rate"] == 2 / 6


@pytest.mark.slow
def test_mecab_vocab_of_the_whole_dictionary(cat_counts):
    tokenizer = kt.train(cat_counts, "mecab-vocab", "all")
    assert tokenizer.vocab_size > 774_584
    assert tokenizer.tokenize("고양이가 도서관에").tokens == ["고양이", "가", "␣", "도서관", "에"]


def test_word_takes_every_word(cat_counts):
    assert learnt_texts(kt.train(cat_counts, "word", "all")) == {"고양이가", " 물을", " 마신다"}
    with pytest.raises(kt.InputError, match="too small"):
        kt.train(cat_counts, "word", 7)


def test_the_baselines_add_only_common_characters_to_ascii():
    words = TextRows.from_texts(["가\u1100é", "ü"], [1_000_000, 1])
    printable_ascii = [chr(code) for code in range(0x20, 0x7F)]
    assert token_lists.list_other_characters(words) == [*printable_ascii, "é"]


@pytest.mark.parametrize(("method", "morphemes"), [("unigram", True), ("sentencepiece-bpe", False)])
def test_sentencepiece_and_its_tokenizer_json_agree(
    dev_counts, dev_lines, tmp_path, method, morphemes
):
    kt.train(dev_counts, method, 6000, morphemes=morphemes).save(tmp_path / "t")
    model = kt.load(write(tmp_path / "alone", (tmp_path / "t/tokenizer.model").read_bytes()))
    stock = kt.load(tmp_path / "t/tokenizer.json")
    assert type(model) is not type(stock)
    assert stock.vocab_size == 6000
    texts = [*dev_lines, *AWKWARD, "!!!", "unk>"]
    assert model.encode_many(texts) == stock.encode_many(texts)
    assert "에서" in learnt_texts(model)
    assert (" 것은" in learnt_texts(model)) != morphemes


@pytest.mark.parametrize("morphemes", [False, True])
def test_sentencepiece_learns_inside_morphemes_if_asked(school_counts, morphemes):
    tokenizer = kt.train(school_counts, "sentencepiece-bpe", 720, morphemes=morphemes)
    assert (" 공부를" in learnt_texts(tokenizer)) != morphemes


def test_sentencepiece_needs_room_for_every_character(counts):
    with pytest.raises(kt.InputError, match="--vocab-size 300 is too small"):
        kt.train(counts, "sentencepiece-bpe", 300)


def test_unigram_starts_from_the_substrings_that_cover_most_text():
    rows = TextRows.from_texts([" 그리고", "바다를", "바다가", "요"], [9, 2, 2, 99])
    assert format_seeds(rows, 3) == "▁그리고\t36\n▁그리\t27\n그리고\t27\n"
    assert "바다\t8\n" in format_seeds(rows, 99)


def test_unigram_is_the_same_from_run_to_run(counts):
    first = kt.train(counts, "unigram", 720).files()
    second = kt.train(counts, "unigram", 720).files()
    assert first["tokenizer.model"] == second["tokenizer.model"]


def test_wordpiece_is_bert_style(cat_counts):
    tokenizer = kt.train(cat_counts, "wordpiece", 18, morphemes=True)
    tokens = tokenizer.tokenize("고양이가 물을 뷁", add_special_tokens=True).tokens
    assert tokens == ["[CLS]", "고양이", "##가", "물", "##을", "[UNK]", "[SEP]"]
    assert json.loads(tokenizer.companions["tokenizer_config.json"])["mask_token"] == "[MASK]"


def test_wordpiece_passes_over_a_rare_pair_that_scores_highest():
    # The five special tokens and four characters leave room for one merge. 교실 scores 1/1, and
    # 학교 only 9/81. But BPE's one merge would be seen nine times, so that is the least count.
    counts = kt.count(texts=["학교"] * 9 + ["교실"])
    tokenizer = kt.train(counts, "wordpiece", 10)
    assert tokenizer.tokens[9].raw == "학교"
    assert tokenizer.record["options"] == {"min_count": 9}
    assert kt.train(counts, "wordpiece", 10, min_count=1).tokens[9].raw == "교실"
    with pytest.raises(kt.InputError, match="largest size possible is 9"):
        kt.train(counts, "wordpiece", 10, max_token_length=5)


def test_counts_of_the_wrong_unit_name_the_command(numbered_counts):
    with pytest.raises(kt.InputError, match="korean-tok count TEXT --unit phrase"):
        kt.train(numbered_counts, "phrase", 280)
