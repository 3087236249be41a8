"""`--preset llm2`, and the sets and the exclusions that came with it."""

import pytest
from support import SAMPLE, learnt_texts, write

import korean_tok as kt
from korean_tok.training.presets import apply_preset
from korean_tok.training.token_sets import SETS
from korean_tok.vocabulary import unwanted_words

ENDINGS = ["은 말했다", "이 왔다", "의 뜻이다", "을 만났다", "과 함께", "도 있다"]
TEXTS = [
    *SAMPLE,
    *[f"{line[:9]} 이순신{ending}" for line in SAMPLE[:9] for ending in ENDINGS],
    *[f"{line[:9]} 출장안마 씨발 관리ㆍ운영" for line in SAMPLE],
    *[f"대출 상담은 김민철 01057382946 연락 주세요 {number}번" for number in range(400)],
]
CODE = "def add(a, b):\n    return a + b\n"


@pytest.fixture(scope="module")
def preset():
    return kt.train(texts=TEXTS, preset="llm2", vocab_size=5120)


def test_every_group_of_digits_is_one_token(preset):
    groups = [f"{number:03}" for number in range(1000)] + [str(number) for number in range(100)]
    assert {len(ids) for ids in preset.encode_batch(groups)} == {1}


def test_a_common_name_is_whole_and_junk_is_kept_out(preset):
    assert len(preset.encode(" 이순신")) == 1
    for text in learnt_texts(preset):
        assert "출장안마" not in text
        assert "씨발" not in text
        assert "ㆍ" not in text or text == "ㆍ"


def test_no_common_syllable_is_kept_out(preset):
    assert {len(ids) for ids in preset.encode_batch(SETS["syllables"]())} == {1}


def test_it_has_the_tokens_that_a_chat_or_code_model_needs(preset):
    wanted = {"<|im_end|>", "<tool_call>", "<think>", "<|fim_middle|>", "<|reserved_63|>"}
    assert wanted <= set(preset.matched_whole())
    assert [len(preset.encode(symbol)) for symbol in "₩℃①"] == [1, 1, 1]


def test_a_special_token_of_the_users_is_added_to_the_presets():
    keywords = apply_preset({"preset": "llm2", "special_tokens": "<|image|>"})
    assert {"<|image|>", "<|fim_prefix|>"} <= set(keywords["special_tokens"])


@pytest.mark.parametrize(
    ("sizes", "is_large"), [([], False), (["128,000"], True), ([128_000, 32_000], False)]
)
def test_only_a_large_vocabulary_gets_emoji(sizes, is_large):
    sets = apply_preset({"preset": "llm2", "vocab_size": sizes})["require_set"]
    assert ("emoji" in sets) == is_large


def test_the_old_preset_points_to_the_new(cli, tmp_path):
    corpus = write(tmp_path / "a.txt", "\n".join(SAMPLE))
    log = cli("train", corpus, "-o", "t", "--preset", "llm", "--vocab-size", 4000).err
    assert "--preset llm2" in log


def test_encode_corpus_keeps_code_whole_as_the_preset_did(preset, small, tmp_path):
    preset.save(tmp_path / "t")
    code = write(tmp_path / "code/add.py", CODE)
    assert kt.encode_corpus(tmp_path / "t", code, tmp_path / "a")["texts"] == 1
    assert kt.encode_corpus(tmp_path / "t", code, tmp_path / "b", document="line")["texts"] == 2
    assert kt.encode_corpus(small, code, tmp_path / "c")["texts"] == 2


@pytest.mark.parametrize(
    ("name", "size", "examples"),
    [
        ("digits", 1100, ["07", "648"]),
        ("symbols", 146, "₩℃※㎡"),
        ("hanja", 1800, "大韓民國强"),
        ("emoji", 1414, "😀👍❤"),
        ("all-syllables", 11_172, "뷁똠힣"),
    ],
)
def test_each_token_of_a_set_is_made(name, size, examples):
    texts = SETS[name]()
    assert len(set(texts)) == size
    assert set(examples) <= set(texts)
    tokenizer = kt.train(texts=SAMPLE, method="grammar", vocab_size=size + 1200, require_set=name)
    assert {len(ids) for ids in tokenizer.encode_batch(texts)} == {1}


def test_inspect_finds_spam_abuse_and_the_rest_of_a_list():
    tokenizer = kt.train(texts=SAMPLE, vocab_size=700, require=["출장안마", " 씨발", "ㆍ운영"])
    kinds = {entry["token"]: entry["kind"] for entry in kt.inspect(tokenizer)["suspects"]}
    assert [kinds[token] for token in ("출장안마", "␣씨발", "ㆍ운영")] == [
        "spam",
        "abuse",
        "separator",
    ]


@pytest.mark.parametrize(
    "word",
    ["출장", "마사지", "카지노", "시발점", "감염병", "5개년", "질병신고", "날씨발표", "shiitake"],
)
def test_an_ordinary_word_is_neither_spam_nor_abuse(word):
    assert not unwanted_words.is_spam(word)
    assert not unwanted_words.is_abuse(word)
