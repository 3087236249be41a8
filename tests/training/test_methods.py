import json
import re

import pytest
from support import AWKWARD, SAMPLE, learnt_texts, varied_lines, write

import korean_tok as kt
from korean_tok.counting import rows
from korean_tok.training.methods import scored_bpe
from korean_tok.training.methods.catalogue import METHODS
from korean_tok.training.methods.unigram_seeds import seed_rows
from korean_tok.training.pieces import Pieces

CAT = ["고양이가 물을 마신다"] * 50
SIZES = {"jamo": None, "syllable": None, "word": 400, "unigram": 720, "wordpiece": 800}


@pytest.mark.parametrize("method", METHODS)
def test_every_method_has_its_size_and_survives_saving(counts, tmp_path, method):
    size = SIZES.get(method, 900)
    trained = kt.train(counts, method, size)
    trained.save(tmp_path / "폴더")
    tokenizer = kt.load(tmp_path / "폴더")
    assert tokenizer.vocab_size == (size or trained.vocab_size) == max(tokenizer.tokens) + 1
    assert tokenizer.record["method"] == method
    assert (tmp_path / "폴더/tokenizer.json").exists() == (
        method not in ("mecab-vocab", "jamo", "jamo-bpe")
    )
    for text in [*SAMPLE, *AWKWARD]:
        assert tokenizer.encode(text) == trained.encode(text) == tokenizer.tokenize(text).ids
        assert tokenizer.decode(tokenizer.encode(text)) == text or method in ("word", "wordpiece")
    tokenizer.save(tmp_path / "again")
    for file in (tmp_path / "폴더").iterdir():
        assert (tmp_path / "again" / file.name).read_bytes() == file.read_bytes()


def test_polyglot_never_joins_a_noun_to_its_particle():
    tokenizer = kt.train(texts=CAT, vocab_size=285)
    assert tokenizer.tokenize(CAT[0]).tokens == ["고양이", "가", "␣물", "을", "␣마신다"]
    assert not {"이가", "고양이가", "물을", " 물을"} & learnt_texts(tokenizer)
    specials = {i: tokenizer.tokens[i].raw for i in tokenizer.ids_of_kind("special")}
    assert list(specials) == [0, 1, 2, 3, 282, 283, 284]
    assert (specials[2], specials[284]) == ("<|endoftext|>", "<|rrn|>")


@pytest.mark.parametrize("method", sorted(set(METHODS) - {"jamo", "syllable", "mecab-vocab"}))
def test_too_large_a_size_gives_the_largest(method):
    with pytest.raises(kt.InputError, match="largest size possible") as caught:
        kt.train(texts=CAT, method=method)
    largest = int(re.search(r"possible is (\d+)", str(caught.value))[1])
    assert largest == 285 or method != "polyglot"
    assert kt.train(texts=CAT, method=method, vocab_size=largest).vocab_size == largest


@pytest.mark.parametrize("size", [0, 100, 2_000_001, "many", "all"])
def test_impossible_sizes(counts, size):
    with pytest.raises(kt.InputError, match="--vocab-size"):
        kt.train(counts, vocab_size=size)


@pytest.mark.parametrize("counted_first", [False, True])
def test_nothing_is_learnt_from_a_special_token(counted_first):
    lines = ["가나<|endoftext|>다라 <zzqq>"] * 40
    corpus = {"corpus": kt.count(texts=lines)} if counted_first else {"texts": lines}
    tokenizer = kt.train(
        **corpus, method="bpe", vocab_size=267, special_tokens=["<|endoftext|>", "<zzqq>"]
    )
    assert {text for text in learnt_texts(tokenizer) if len(text) > 1} <= {"가나", "다라"}
    assert tokenizer.encode("<zzqq><|endoftext|>") == [1, 0]


def test_several_sizes_from_one_run(counts):
    larger, smaller = kt.train(counts, "compact", vocab_size=[900, 500])
    assert smaller.files() == kt.train(counts, "compact", 500).files()
    assert larger.vocab_size == 900


def test_the_scored_methods_differ_as_promised():
    lines = ["학교에서 공부를 할 수 있다."] * 30 + SAMPLE
    cut = {
        m: kt.train(texts=lines, method=m, vocab_size=700).tokenize(lines[0]).tokens
        for m in ("aligned", "compact", "phrase")
    }
    assert cut["aligned"] == ["학교", "에서", "␣공부", "를", "␣할", "␣수", "␣있", "다", "."]
    assert cut["compact"] == ["학교에서", "␣공부를", "␣할", "␣수", "␣있다", "."]
    assert len(cut["phrase"]) < 5
    tuned = kt.train(texts=lines, method="compact", vocab_size=700, alpha=-1, lambda_=1)
    assert tuned.tokenize(lines[0]).tokens == cut["aligned"]


def test_llm_options(counts):
    required = [" 토크나이저", "구름빵집", "Zebra"]
    tokenizer = kt.train(
        texts=varied_lines(3000),
        method="compact",
        vocab_size=800,
        pattern="llama3",
        digits=2,
        max_token_length=9,
        require=required,
        reserved=10,
        pad_to_multiple=128,
        added_tokens=["<think>"],
    )
    assert tokenizer.vocab_size == 896 and tokenizer.tokens[799].raw == "<|rrn|>"
    assert all(
        len(tokenizer.encode(text)) == 1 for text in [*required, "<|reserved_9|>", "<think>"]
    )
    learnt = learnt_texts(tokenizer)
    assert max(len(text) for text in learnt if text.isdigit()) == 2
    assert max(len(text.encode()) for text in learnt if not any(text in r for r in required)) == 9
    with pytest.raises(kt.InputError, match="--added-token"):
        kt.train(counts, vocab_size=500, require=["C++"])
    with pytest.raises(kt.InputError, match="lower --min-count"):
        kt.train(counts, vocab_size=900, min_count=20)
    with pytest.raises(kt.InputError, match="--alpha does not apply to bpe"):
        kt.train(counts, "bpe", 500, alpha=1)


def test_nfc_is_opt_in_and_is_learnt_from():
    lines = ["cafe\u0301 \uf914"] * 9
    tokenizer = kt.train(texts=lines, method="aligned", vocab_size=270, nfc=True)
    assert tokenizer.tokenize(lines[0])[1:] == (["café", "␣\u6a02"], [(0, 5), (5, 7)])


def test_newlines_and_indentation_are_learnt(tmp_path):
    path = write(tmp_path / "a.py", "def f():\n        return 1\n" * 20)
    assert "\n       " in learnt_texts(kt.train(path, "compact", 280, document="file"))


def test_a_mix_sets_each_share_of_the_bytes(cli, tmp_path):
    korean, english = (
        write(tmp_path / "ko", "\n".join(SAMPLE * 50)),
        write(tmp_path / "e=n", "zebra quiz"),
    )
    for share, learnt in ((0.001, False), (0.5, True)):
        done = cli("train", korean, "--mix", f"{english}={share}", "--vocab-size", 400, "-o", "t")
        assert f"e=n {share:.1%}" in done.err and "Tokens per script" in done.err
        assert kt.load("t").record["corpus"]["texts"] == 50 * len(SAMPLE) + 1
        assert ("zebra" in learnt_texts(kt.load("t"))) == learnt


def test_the_rarest_words_are_dropped_to_fit_memory(caplog, monkeypatch):
    monkeypatch.setattr("korean_tok.training.training_data.MAX_SYMBOLS", 30)
    lines = ["자주 나오는 말"] * 1000 + [f"rare{n:06}" for n in range(100)]
    tokenizer = kt.train(texts=lines, method="bpe", vocab_size=275)
    assert tokenizer.record["corpus"]["dropped_share"] == pytest.approx(990 / 21_000)
    assert "4.71% of the text" in caplog.text


def test_mecab_vocab_holds_dictionary_entries_and_falls_back():
    tokenizer = kt.train(texts=CAT + ["쉛쉛 zebra"] * 99, method="mecab-vocab", vocab_size=272)
    assert tokenizer.tokenize(CAT[0]).tokens == ["고양이", "가", "␣물", "을", "␣마신다"]
    assert tokenizer.tokenize("쉛쉛 z").tokens == ["쉛", "쉛", "␣", "<0x7A>"]
    scores = kt.compare([tokenizer], texts=["고양이가 쉛 z"]).to_dict()["systems"][0]["text"]
    assert scores["oov_rate"] == 2 / 6


def test_mecab_vocab_of_the_whole_dictionary():
    tokenizer = kt.train(texts=CAT, method="mecab-vocab", vocab_size="all")
    assert tokenizer.vocab_size > 774_584
    assert tokenizer.tokenize("고양이가 도서관에").tokens == ["고양이", "가", "␣", "도서관", "에"]


def test_word_takes_every_word():
    tokenizer = kt.train(texts=CAT, method="word", vocab_size="all")
    assert learnt_texts(tokenizer) == {"고양이가", " 물을", " 마신다"}
    with pytest.raises(kt.InputError, match="too small"):
        kt.train(texts=CAT, method="word", vocab_size=7)


@pytest.mark.parametrize("morphemes", [False, True])
@pytest.mark.parametrize("method", ["unigram", "sentencepiece-bpe"])
def test_sentencepiece_and_its_tokenizer_json_agree(
    dev_counts, dev_lines, tmp_path, method, morphemes
):
    kt.train(dev_counts, method, 6000, morphemes=morphemes).save(tmp_path / "t")
    model = kt.load(write(tmp_path / "alone", (tmp_path / "t/tokenizer.model").read_bytes()))
    stock = kt.load(tmp_path / "t/tokenizer.json")
    assert type(model) is not type(stock) and stock.vocab_size == 6000
    texts = [*dev_lines, *AWKWARD, "!!!", "<unk>"[1:]]
    assert model.encode_many(texts) == stock.encode_many(texts)
    assert "에서" in learnt_texts(model)
    assert (" 것은" in learnt_texts(model)) != morphemes


def test_unigram_starts_from_the_substrings_that_cover_most_text():
    units = Pieces.from_texts([" 그리고", "바다를", "바다가", "요"], [9, 2, 2, 99])
    assert seed_rows(units, 3) == "▁그리고\t36\n▁그리\t27\n그리고\t27\n"
    assert "바다\t8\n" in seed_rows(units, 99)


def test_unigram_is_the_same_from_run_to_run(counts):
    assert len({kt.train(counts, "unigram", 720).files()["tokenizer.model"] for _ in "ab"}) == 1


def test_wordpiece_is_bert_style(counts):
    tokenizer = kt.train(texts=CAT, method="wordpiece", vocab_size=18, morphemes=True)
    cut = tokenizer.tokenize("고양이가 물을 뷁", add_special_tokens=True)
    assert cut.tokens == ["[CLS]", "고양이", "##가", "물", "##을", "[UNK]", "[SEP]"]
    assert json.loads(tokenizer.companions["tokenizer_config.json"])["mask_token"] == "[MASK]"


def test_counts_of_the_wrong_unit_name_the_command():
    with pytest.raises(kt.InputError, match="korean-tok count TEXT --unit phrase"):
        kt.train(kt.count(texts=CAT), "phrase", 280)


@pytest.mark.parametrize(
    ("analysis", "edge"),
    [
        ("6/NNG 6/NNG ", scored_bpe.STRONG),
        ("6/NNP 6/NNG ", scored_bpe.WEAK),
        ("6/NNG 6/NNP ", scored_bpe.WEAK),
        ("6/NNG 3/NNG 3/JX ", scored_bpe.WEAK),
        ("6/NNG 3/JX 3/JX ", scored_bpe.STRONG),
        ("6/MAG 3/NNG 3/JX ", scored_bpe.WEAK),
    ],
)
def test_a_boundary_beside_a_name_or_a_short_noun_is_weak(analysis, edge):
    pieces = Pieces.from_rows(rows.make_table(["가나다라"], [analysis], rows.IN_CONTEXT, [1]))
    assert scored_bpe.sequences(pieces, scored_bpe.ALIGNED).edges[[3, 6]].tolist() == [
        scored_bpe.NONE,
        edge,
    ]
