import gzip
import struct

import numpy as np
import pyarrow.parquet as pq
import pytest
import tokenizers
from support import SAMPLE, small_units, varied_lines, write

import korean_tok as kt
from korean_tok.jobs import shard_store
from korean_tok.runtimes import corpus_ids, id_files

LINES = [*varied_lines(300), "끝<|endoftext|>이 아니다 <think>"]


def stock_ids(folder, texts):
    stock = tokenizers.Tokenizer.from_file(str(folder / "tokenizer.json"))
    if hasattr(stock, "compile"):
        return [stock.compile().encode(text, encode_special_tokens=True).ids for text in texts]
    stock.encode_special_tokens = True
    return [one.ids for one in stock.encode_batch(texts)]


@pytest.fixture
def corpus(tmp_path, monkeypatch):
    small_units(monkeypatch, 4000)
    monkeypatch.setattr(corpus_ids, "UNIT_BYTES", 4000)
    later = write(tmp_path / "b.txt.gz", gzip.compress("\n".join(LINES[150:]).encode()))
    return [later, write(tmp_path / "a.txt", "\n".join(LINES[:150]))]


@pytest.fixture
def chat(counts, tmp_path):
    kt.train(counts, vocab_size=800, bos="<s>", added_tokens=["<think>"]).save(tmp_path / "t")
    return tmp_path / "t"


def test_parquet_has_the_stock_ids_in_order(chat, corpus, cli, monkeypatch):
    monkeypatch.setattr(id_files, "TOKENS_PER_FILE", 9000)
    expected = [[*ids, 2] for ids in stock_ids(chat, LINES)]
    assert expected[-1].count(2) == 1
    cli("encode-corpus", chat, *corpus, "-o", "ids", "--workers", 1, "--add-special-tokens")
    assert pq.read_table("ids")["input_ids"].to_pylist() == expected
    assert (
        "No text opens with <s>"
        in cli("encode-corpus", chat, *corpus, "-o", "ids", "--workers", 1).err
    )
    assert pq.read_table("ids")["input_ids"].to_pylist() == [ids[1:] for ids in expected]
    assert len(list(chat.parent.glob("ids/*.parquet"))) > 1


def test_megatron_files_follow_its_layout(chat, corpus, tmp_path, monkeypatch):
    monkeypatch.setattr(id_files, "_INDEX_BATCH_TEXTS", 64)
    made = kt.encode_corpus(chat, corpus, tmp_path / "ids", to="megatron", workers=1)
    index, data = ((tmp_path / f"ids/ids.{end}").read_bytes() for end in ("idx", "bin"))
    n = made["texts"]
    assert struct.unpack("<9sQBQQ", index[:34]) == (b"MMIDIDX\0\0", 1, 8, n, n + 1)
    lengths = np.frombuffer(index, "<i4", n, 34)
    places, documents = np.split(np.frombuffer(index, "<i8", offset=34 + 4 * n), [n])
    found = [np.frombuffer(data, "<u2", *at).tolist() for at in zip(lengths, places, strict=True)]
    assert found == [[*ids[1:], 2] for ids in stock_ids(chat, LINES)]
    assert documents.tolist() == list(range(n + 1)) and len(data) == 2 * made["tokens"]


@pytest.mark.parametrize("method", ["fitted", "mecab-vocab", "jamo", "sentencepiece-bpe"])
def test_a_spelt_special_token_stays_text(counts, method):
    tokenizer = kt.train(counts, method, None if method == "jamo" else 900)
    texts = ["앞<|endoftext|><|sep|> 뒤", SAMPLE[0]]
    encoded = tokenizer.encode_batch(texts, split_special_tokens=True)
    assert list(map(tokenizer.decode, encoded)) == texts
    assert not set(encoded[0]) & set(tokenizer.ids_of_kind("special"))
    assert tokenizer.encode_batch(texts) == list(map(tokenizer.encode, texts))


def test_refusals(counts, small, tmp_path):
    bare = kt.train(counts, vocab_size=300, special_tokens=["<x>"])
    for tokenizer, options, message in (
        (bare, {"texts": ["가"]}, "Name one with --eos. Its special tokens are: <x>"),
        (small, {"corpus": counts}, "is counts"),
        (small, {"texts": [""]}, "holds no text"),
        (small, {"texts": ["가"], "add_special_tokens": True}, "adds no BOS"),
    ):
        with pytest.raises(kt.InputError, match=message):
            kt.encode_corpus(tokenizer, output=tmp_path / "ids", **options)
    assert not list(tmp_path.iterdir())


@pytest.mark.slow
def test_workers_give_the_same_ids(chat, corpus, tmp_path):
    kt.encode_corpus(chat, corpus, tmp_path / "ids", workers=2, add_special_tokens=True)
    expected = [[*ids, 2] for ids in stock_ids(chat, LINES)]
    assert pq.read_table(tmp_path / "ids")["input_ids"].to_pylist() == expected


@pytest.fixture
def stop_after_three_shards(cli, monkeypatch):
    def run(*arguments):
        write_shard = shard_store.ShardStore.write
        written = []

        def write_or_fail(self, key, parts):
            if len(written) == 3:
                raise MemoryError
            write_shard(self, key, parts)
            written.append(key)

        with monkeypatch.context() as patch:
            patch.setattr(shard_store.ShardStore, "write", write_or_fail)
            cli("encode-corpus", *arguments, "-o", "ids", "--workers", 1, status=1)

    return run


def test_a_stopped_run_leaves_no_output_and_resumes(
    chat, corpus, cli, tmp_path, stop_after_three_shards
):
    stop_after_three_shards(chat, *corpus)
    assert not (tmp_path / "ids").exists()
    assert "Resumed: 3 of" in cli("encode-corpus", chat, *corpus, "-o", "ids", "--workers", 1).err
    assert len(pq.read_table("ids")) == len(LINES)


@pytest.mark.parametrize(
    ("second_run", "expected"),
    [
        # After 4 special tokens come the bytes from "!", so a is 4 + 64 = 68, and b is 69.
        # The one merge takes the next id, 260. <|endoftext|> is 2, and <|sep|> is 3.
        (["ab"], [260, 68, 2]),
        (["ba"], [68, 260, 2]),
        (["ab", "--eos", "<|sep|>"], [260, 68, 3]),
    ],
)
def test_a_run_resumes_only_from_the_same_tokenizer(
    cli, tmp_path, monkeypatch, stop_after_three_shards, second_run, expected
):
    monkeypatch.setattr(corpus_ids, "UNIT_BYTES", 4000)  # which one file takes up
    for number in range(5):
        write(tmp_path / f"corpus/{number}.txt", "aba")
    for pair in ("ab", "ba"):
        kt.train(texts=[pair], method="bpe", vocab_size=264).save(pair)

    stop_after_three_shards("ab", "corpus")
    cli("encode-corpus", *second_run, "corpus", "-o", "ids", "--workers", 1)
    assert pq.read_table("ids")["input_ids"].to_pylist() == [expected] * 5
