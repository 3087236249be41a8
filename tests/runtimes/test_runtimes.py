import json
import subprocess
import sys

import pytest
from support import AWKWARD, write

import korean_tok as kt

SENTENCE = "사과 1234567개"


@pytest.fixture(scope="module")
def auto():
    from transformers import AutoTokenizer

    return AutoTokenizer.from_pretrained


def test_a_folder_needs_neither_mecab_nor_this_package(small, tmp_path):
    small.save(tmp_path / "t")
    script = (
        "import sys; sys.modules.update(_mecab=None, MeCab=None, mecab_ko=None, korean_tok=None)\n"
        "from tokenizers import Tokenizer\n"
        f"print(Tokenizer.from_file('t/tokenizer.json').encode({SENTENCE!a}).ids)"
    )
    done = subprocess.run(
        [sys.executable, "-c", script], cwd=tmp_path, capture_output=True, check=True
    )
    assert json.loads(done.stdout) == small.encode(SENTENCE)


@pytest.mark.parametrize(
    "method", ["polyglot", "phrase", "fitted", "unigram", "sentencepiece-bpe", "wordpiece", "word"]
)
def test_transformers_gives_the_same_ids(auto, dev_counts, dev_lines, tmp_path, method):
    tokenizer = kt.train(dev_counts, method, 6000)
    tokenizer.save(tmp_path / "t")
    theirs = auto(tmp_path / "t")
    assert len(theirs) == 6000
    assert theirs(dev_lines, add_special_tokens=False)["input_ids"] == tokenizer.encode_many(
        dev_lines
    )
    if method != "wordpiece":
        ids = tokenizer.encode(SENTENCE)
        assert dict(theirs(SENTENCE)) == {"input_ids": ids, "attention_mask": [1] * len(ids)}
        assert theirs.eos_token_id == theirs.pad_token_id == 2


def test_wordpiece_loads_as_bert(counts, tmp_path):
    from transformers import BertTokenizerFast

    tokenizer = kt.train(counts, "wordpiece", 800)
    tokenizer.save(tmp_path / "t")
    text = "The 訓民 고양이가 잔다."
    assert BertTokenizerFast.from_pretrained(tmp_path / "t")(text)["input_ids"] == tokenizer.encode(
        text, add_special_tokens=True
    )


def test_roles_templates_and_plain_added_tokens(auto, counts, tmp_path):
    roles = {"bos": "<s>", "eos": "<|im_end|>", "pad": "<pad>"}
    kt.train(
        counts, vocab_size=900, chat_template="chatml", added_tokens=["<think>"], **roles
    ).save(tmp_path / "t")
    theirs, chat = auto(tmp_path / "t"), [{"role": "user", "content": "안녕"}]
    assert (len(theirs), theirs.bos_token, theirs.eos_token, theirs.pad_token) == (
        900,
        *roles.values(),
    )
    assert theirs.apply_chat_template(chat, tokenize=False, add_generation_prompt=True) == (
        "<|im_start|>user\n안녕<|im_end|>\n<|im_start|>assistant\n"
    )
    ids = theirs("<think><|im_end|>")["input_ids"]
    assert (len(ids), ids[0], theirs.decode(ids, skip_special_tokens=True)) == (
        3,
        theirs.bos_token_id,
        "<think>",
    )
    template = write(tmp_path / "own.jinja", "{% for m in messages %}[{{ m.content }}]{% endfor %}")
    kt.train(counts, vocab_size=900, chat_template=template).save(tmp_path / "t")
    assert auto(tmp_path / "t").apply_chat_template(chat, tokenize=False) == "[안녕]"
    with pytest.raises(kt.InputError, match=r"own\.jinja, line 2"):
        kt.train(counts, vocab_size=900, chat_template=write(template, "\n{% for %}"))


@pytest.mark.parametrize(
    ("method", "pattern"), [("polyglot", "gpt2"), ("compact", "llama3"), ("phrase", "gpt2")]
)
def test_tiktoken_gives_the_same_ids(
    cli, dev_counts, dev_lines, tmp_path, monkeypatch, method, pattern
):
    import tiktoken.load

    monkeypatch.setenv("TIKTOKEN_CACHE_DIR", "")
    tokenizer = kt.train(dev_counts, method, 8000, pattern=pattern)
    tokenizer.save("t")
    cli("export", "t", "--format", "tiktoken", "-o", "ko.tiktoken")
    settings = json.loads((tmp_path / "ko.tiktoken.json").read_bytes())
    ranks = tiktoken.load.load_tiktoken_bpe("ko.tiktoken")
    theirs = tiktoken.Encoding(
        "ko",
        pat_str=settings["pat_str"],
        mergeable_ranks=ranks,
        special_tokens=settings["special_tokens"],
    )
    texts = [*dev_lines, *AWKWARD]
    assert theirs.encode_batch(texts, allowed_special="all") == tokenizer.encode_many(texts)
    assert kt.load("ko.tiktoken").encode_many(texts) == tokenizer.encode_many(texts)


def test_a_padded_vocabulary_as_gguf(cli, dev_counts):
    import gguf

    tokenizer = kt.train(dev_counts, "compact", 30_003, pad_to_multiple=128)
    tokenizer.save("t")
    cli("export", "t", "--format", "gguf", "-o", "ko.gguf")
    fields = {
        name.rpartition(".")[2]: field.contents()
        for name, field in gguf.GGUFReader("ko.gguf").fields.items()
    }
    assert fields["tokens"][30_002:] == [
        "<|rrn|>",
        *(f"<|unused{n}|>" for n in range(30_003, 30_080)),
    ]
    assert (fields["pre"], fields["eos_token_id"], fields["add_bos_token"]) == ("gpt-2", 2, False)
    assert len(fields["merges"]) == 29_740


@pytest.mark.parametrize(
    ("kind", "options", "reason"),
    [
        ("gguf", {"method": "phrase"}, "patterns that it knows"),
        ("gguf", {"method": "unigram"}, "it is SentencePiece Unigram"),
        ("tiktoken", {"method": "mecab-vocab"}, "needs MeCab"),
        ("tiktoken", {"nfc": True}, "normalises"),
        ("tiktoken", {"pattern": r"\p{L}+"}, "they differ on"),
    ],
)
def test_an_export_that_would_change_ids_is_refused(cli, counts, tmp_path, kind, options, reason):
    kt.train(counts, vocab_size=720, **options).save("t")
    assert reason in cli("export", "t", "--format", kind, "-o", "out", status=2).err
    assert [path.name for path in tmp_path.iterdir()] == ["t"]
