"""Other libraries and runtimes must give our ids, or else the export must be refused."""

import json
import struct
import subprocess
import sys

import numpy as np
import pyarrow.parquet as pq
import pytest
from support import AWKWARD, SAMPLE, write

import korean_tok as kt
from korean_tok.analysis.mecab.tagger import Mecab
from korean_tok.runtimes import id_files
from korean_tok.tokenizer import bytelevel, patterns, tokenizer_json
from korean_tok.tokenizer.formats.stock import StockTokenizer
from korean_tok.tokenizer.formats.with_mecab import WithMecab

SENTENCE = "사과 1234567개"


def load_in_transformers(folder):
    from transformers import AutoTokenizer

    return AutoTokenizer.from_pretrained(folder)


def make_byte_bpe(tokens, merges=(), added=(), pattern=patterns.GPT2, **stages):
    """A byte's id is its value. `tokens` has the other ids, by their text."""
    alphabet = bytelevel.encode_bytes(bytes(range(256)))
    vocab = {char: byte for byte, char in enumerate(alphabet)} | tokens
    model = tokenizer_json.make_bpe_model(vocab, list(merges))
    stages = bytelevel.make_bpe_stages(pattern) | stages
    return StockTokenizer(tokenizer_json.make_document(model, added, **stages), "by hand")


@pytest.fixture
def export_gguf(cli):
    """A function that exports a tokenizer, and returns the fields by the end of their names."""
    import gguf

    def export(tokenizer):
        tokenizer.save("t")
        cli("export", "t", "--format", "gguf", "-o", "ko.gguf")
        fields = gguf.GGUFReader("ko.gguf").fields
        return {name.rpartition(".")[2]: field.contents() for name, field in fields.items()}

    return export


@pytest.fixture
def check_tiktoken(cli, tmp_path, monkeypatch):
    """A function that exports a tokenizer, and checks the files in tiktoken and in korean-tok."""
    import tiktoken.load

    monkeypatch.setenv("TIKTOKEN_CACHE_DIR", "")

    def check(tokenizer, texts):
        tokenizer.save("t")
        cli("export", "t", "--format", "tiktoken", "-o", "ko.tiktoken")
        settings = json.loads((tmp_path / "ko.tiktoken.json").read_bytes())
        theirs = tiktoken.Encoding(
            "ko",
            pat_str=settings["pat_str"],
            mergeable_ranks=tiktoken.load.load_tiktoken_bpe("ko.tiktoken"),
            special_tokens=settings["special_tokens"],
        )
        our_ids = tokenizer.encode_many(texts)
        assert [theirs.encode(text, allowed_special="all") for text in texts] == our_ids
        assert kt.load("ko.tiktoken").encode_many(texts) == our_ids

    return check


# tokenizers and transformers


def test_a_folder_needs_neither_mecab_nor_this_package(small, tmp_path):
    small.save(tmp_path / "t")
    script = (
        "import sys; sys.modules.update(_mecab=None, MeCab=None, mecab_ko=None, korean_tok=None)\n"
        "from tokenizers import Tokenizer\n"
        "stock = Tokenizer.from_file('t/tokenizer.json')\n"
        "stock = stock.compile() if hasattr(stock, 'compile') else stock  # tokenizers 1.x\n"
        f"print(list(stock.encode({SENTENCE!a}).ids))"
    )
    output = subprocess.check_output([sys.executable, "-c", script], cwd=tmp_path)
    assert json.loads(output) == small.encode(SENTENCE)


@pytest.fixture(scope="module")
def real_lines(dev_lines):
    """Every eighth line of real text, which keeps some of each source."""
    return dev_lines[::8]


@pytest.fixture(scope="module")
def real_counts(real_lines):
    return kt.count(texts=real_lines[::2], unit="phrase")  # the other half is new to the tokenizer


@pytest.mark.torch
@pytest.mark.parametrize(
    "method", ["polyglot", "phrase", "fitted", "unigram", "sentencepiece-bpe", "wordpiece", "word"]
)
def test_transformers_gives_the_same_ids(real_counts, real_lines, tmp_path, method):
    tokenizer = kt.train(real_counts, method, 3000)
    tokenizer.save(tmp_path / "t")
    theirs = load_in_transformers(tmp_path / "t")
    assert len(theirs) == 3000
    their_ids = theirs(real_lines, add_special_tokens=False)["input_ids"]
    assert their_ids == tokenizer.encode_many(real_lines)
    if method != "wordpiece":
        ids = tokenizer.encode(SENTENCE)
        assert dict(theirs(SENTENCE)) == {"input_ids": ids, "attention_mask": [1] * len(ids)}
        assert theirs.eos_token_id == theirs.pad_token_id == 2


@pytest.mark.torch
def test_wordpiece_loads_as_bert(counts, tmp_path):
    from transformers import BertTokenizerFast

    tokenizer = kt.train(counts, "wordpiece", 800)
    tokenizer.save(tmp_path / "t")
    theirs = BertTokenizerFast.from_pretrained(tmp_path / "t")
    text = "The 訓民 고양이가 잔다."
    assert theirs(text)["input_ids"] == tokenizer.encode(text, add_special_tokens=True)


@pytest.mark.torch
def test_roles_a_chat_template_and_plain_added_tokens(counts, tmp_path):
    roles = {"bos": "<s>", "eos": "<|im_end|>", "pad": "<pad>"}
    ours = kt.train(
        counts, vocab_size=900, chat_template="chatml", added_tokens=["<think>"], **roles
    )
    ours.save(tmp_path / "t")
    theirs = load_in_transformers(tmp_path / "t")
    assert len(theirs) == 900
    assert {"bos": theirs.bos_token, "eos": theirs.eos_token, "pad": theirs.pad_token} == roles

    chat = [{"role": "user", "content": "안녕"}]
    prompt = theirs.apply_chat_template(chat, tokenize=False, add_generation_prompt=True)
    assert prompt == "<|im_start|>user\n안녕<|im_end|>\n<|im_start|>assistant\n"

    ids = theirs("<think><|im_end|>")["input_ids"]
    assert len(ids) == 3
    assert ids[0] == theirs.bos_token_id
    assert theirs.decode(ids, skip_special_tokens=True) == "<think>"


@pytest.mark.torch
def test_a_chat_template_from_a_file(counts, tmp_path):
    template = write(tmp_path / "own.jinja", "{% for m in messages %}[{{ m.content }}]{% endfor %}")
    kt.train(counts, vocab_size=900, chat_template=template).save(tmp_path / "t")
    theirs = load_in_transformers(tmp_path / "t")
    chat = [{"role": "user", "content": "안녕"}]
    assert theirs.apply_chat_template(chat, tokenize=False) == "[안녕]"
    with pytest.raises(kt.InputError, match=r"own\.jinja, line 2"):
        kt.train(counts, vocab_size=900, chat_template=write(template, "\n{% for %}"))


# tiktoken and GGUF


def test_tiktoken_gives_the_same_ids(check_tiktoken, small):
    check_tiktoken(small, [*SAMPLE, *AWKWARD])


@pytest.mark.parametrize(
    ("method", "pattern"), [("polyglot", "gpt2"), ("compact", "llama3"), ("phrase", "gpt2")]
)
def test_tiktoken_on_real_text(check_tiktoken, real_counts, real_lines, method, pattern):
    check_tiktoken(kt.train(real_counts, method, 3000, pattern=pattern), [*real_lines, *AWKWARD])


def test_a_padded_vocabulary_as_gguf(export_gguf, counts):
    tokenizer = kt.train(counts, "compact", 900, pad_to_multiple=128, chat_template="chatml")
    fields = export_gguf(tokenizer)
    assert fields["tokens"][900:] == [f"<|unused{index}|>" for index in range(900, 1024)]
    assert fields["tokens"][:900] == [tokenizer.tokens[index].raw for index in range(900)]
    assert len(fields["merges"]) == len(tokenizer.ids_of_kind("text")) - 256
    assert (fields["model"], fields["pre"]) == ("gpt2", "gpt-2")
    assert fields["eos_token_id"] == tokenizer.role_ids()["eos"]
    assert fields["padding_token_id"] == tokenizer.role_ids()["pad"]
    assert fields["add_bos_token"] is False
    assert "<|im_start|>" in fields["chat_template"]


def test_sentencepiece_as_gguf(export_gguf, counts):
    tokenizer = kt.train(counts, "sentencepiece-bpe", 800, bos="<s>")
    fields = export_gguf(tokenizer)
    assert (fields["model"], fields["pre"]) == ("llama", "default")
    assert fields["scores"] == [entry.score for entry in tokenizer.proto.pieces]
    assert fields["add_space_prefix"] is False
    assert fields["bos_token_id"] == tokenizer.role_ids()["bos"]
    assert (fields["add_bos_token"], fields["add_eos_token"]) == (True, False)


def test_gguf_fills_gaps_and_never_leaves_eos_to_chance(export_gguf):
    ids = {"ab": 256, "<a>": 258, "<|endoftext|>": 259}
    added = [tokenizer_json.make_added_token(ids[text], text) for text in ("<a>", "<|endoftext|>")]
    merges = [["a", "b"]]
    fields = export_gguf(make_byte_bpe(ids, merges, added))
    assert fields["tokens"][256:] == ["ab", "[PAD257]", "<a>", "<|endoftext|>"]
    assert fields["token_type"][256:] == [1, 5, 3, 3]  # normal, unused, control, control
    assert (fields["bos_token_id"], fields["eos_token_id"]) == (259, 259)

    fields = export_gguf(make_byte_bpe({"ab": 256, "<a>": 258}, merges, added[:1]))
    assert (fields["bos_token_id"], fields["eos_token_id"]) == (258, 258)

    template = tokenizer_json.make_template_stage("<|endoftext|>", "<a>", ids)
    fields = export_gguf(make_byte_bpe(ids, merges, added, post_processor=template))
    assert (fields["bos_token_id"], fields["eos_token_id"]) == (259, 258)
    assert (fields["add_bos_token"], fields["add_eos_token"]) == (True, True)


def check_refused(cli, tmp_path, tokenizer, runtime, reason):
    tokenizer.save("t")
    assert reason in cli("export", "t", "--format", runtime, "-o", "out", status=2).err
    assert [path.name for path in tmp_path.iterdir()] == ["t"]


@pytest.mark.parametrize(
    ("runtime", "options", "reason"),
    [
        ("gguf", {"method": "phrase"}, "patterns that it knows"),
        ("gguf", {"method": "unigram"}, "it is SentencePiece Unigram"),
        ("tiktoken", {"nfc": True}, "normalises"),
        ("tiktoken", {"pattern": r"\p{L}+"}, "they differ on"),
    ],
)
def test_an_export_that_would_change_ids_is_refused(
    cli, counts, tmp_path, runtime, options, reason
):
    check_refused(cli, tmp_path, kt.train(counts, vocab_size=720, **options), runtime, reason)


@pytest.mark.parametrize(
    ("runtime", "parts", "reason"),
    [
        (
            "tiktoken",
            {"tokens": {"ab": 256, "cd": 257}, "merges": [["c", "d"], ["a", "b"]]},
            "do not follow the order of its merges",
        ),
        (
            "tiktoken",
            {"tokens": {}, "pre_tokenizer": {"type": "Whitespace"}},
            "not one split pattern",
        ),
        (
            "gguf",
            {"tokens": {"ab": 256}, "pattern": patterns.LLAMA3},
            "tokens that the merges do not make",
        ),
        (
            "gguf",
            {
                "tokens": {},
                "added": [tokenizer_json.make_added_token(256, "<a>") | {"lstrip": True}],
            },
            "<a> is matched with the text around it",
        ),
    ],
)
def test_a_foreign_tokenizer_may_be_refused_too(cli, tmp_path, runtime, parts, reason):
    check_refused(cli, tmp_path, make_byte_bpe(**parts), runtime, reason)


def test_llama_cpp_is_given_no_bpe_without_merges(cli, tmp_path):
    check_refused(cli, tmp_path, make_byte_bpe({}), "gguf", "needs at least one merge")


def test_a_tokenizer_that_needs_mecab_is_refused(cli, small, tmp_path):
    check_refused(cli, tmp_path, WithMecab(small, Mecab()), "tiktoken", "needs MeCab")


def test_llama3s_pattern_is_exported_if_the_merges_make_every_token(export_gguf):
    fields = export_gguf(make_byte_bpe({"ab": 256}, [["a", "b"]], pattern=patterns.LLAMA3))
    assert (fields["pre"], fields["merges"]) == ("llama-bpe", ["a b"])


# Files of ids


def make_batches(id_type):
    """Three batches, which hold the texts [1, 2] and [3]; [4, 5, 6]; and [7]."""
    batches = [([2, 1], [1, 2, 3]), ([3], [4, 5, 6]), ([1], [7])]
    return [(np.array(lengths, "<i4"), np.array(ids, id_type)) for lengths, ids in batches]


def test_a_parquet_file_ends_with_the_batch_that_fills_it(tmp_path, monkeypatch):
    monkeypatch.setattr(id_files, "TOKENS_PER_FILE", 6)
    id_files.WRITERS["parquet"](make_batches("uint16"), tmp_path)
    rows = {path.name: pq.read_table(path)["input_ids"].to_pylist() for path in tmp_path.iterdir()}
    assert rows == {"part-00000.parquet": [[1, 2], [3], [4, 5, 6]], "part-00001.parquet": [[7]]}


@pytest.mark.parametrize(
    ("vocab_size", "type_code", "byte_offsets"),
    [(65_499, 8, [0, 4, 6, 12]), (65_500, 4, [0, 8, 12, 24])],  # two bytes an id, and then four
)
def test_megatrons_index(tmp_path, monkeypatch, vocab_size, type_code, byte_offsets):
    monkeypatch.setattr(id_files, "_INDEX_BATCH_TEXTS", 3)
    id_type = id_files.choose_id_type(vocab_size)
    id_files.WRITERS["megatron"](make_batches(id_type), tmp_path)
    assert np.fromfile(tmp_path / "ids.bin", id_type).tolist() == [1, 2, 3, 4, 5, 6, 7]
    assert (tmp_path / "ids.idx").read_bytes() == (
        struct.pack("<9sQBQQ", b"MMIDIDX\0\0", 1, type_code, 4, 5)
        + struct.pack("<4i", 2, 1, 3, 1)
        + struct.pack("<4q", *byte_offsets)
        + struct.pack("<5q", 0, 1, 2, 3, 4)
    )
