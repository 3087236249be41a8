"""Saving a tokenizer, and loading one from a name, a folder or a file."""

import base64
import json

import pytest
from support import SAMPLE, write

import korean_tok as kt
from korean_tok.evaluation.probes.saving import require_stock_tokenizer
from korean_tok.tokenizer import patterns


def write_tiktoken_file(path, tokens):
    """The 256 bytes come first, so `tokens` get the ids from 256 on."""
    all_tokens = [*(bytes([byte]) for byte in range(256)), *tokens]
    lines = [b"%b %d\n" % (base64.b64encode(token), rank) for rank, token in enumerate(all_tokens)]
    return write(path, b"".join(lines))


def test_koalpaca_gives_the_notebooks_ids(data):
    llama = kt.load("koalpaca")
    encoding = llama.tokenize("안녕하세요?", add_special_tokens=True)
    assert encoding.ids == [1, 29871, 31734, 238, 136, 152, 30944, 31578, 31527, 29973]
    assert [start for start, _ in encoding.offsets] == [0, 0, 0, 1, 1, 1, 2, 3, 4, 5]
    assert [end for _, end in encoding.offsets] == [0, 0, 1, 2, 2, 2, 3, 4, 5, 6]
    assert llama.encode("안녕하세요?") == encoding.ids[1:]
    assert llama.decode(encoding.ids) == "<s>안녕하세요?"


def test_a_hub_model(hub):
    assert hub("openai-community/gpt2").encode("Hello world") == [15496, 995]


def test_a_name_is_looked_for_in_the_data_folder(llama_bytes, tmp_path, monkeypatch):
    write(tmp_path / "tokenizers/llama/tokenizer.model", llama_bytes)
    monkeypatch.setenv("KOREAN_TOK_DATA", str(tmp_path))
    assert repr(kt.load("koalpaca", offline=True)) == "<Tokenizer koalpaca: 267 tokens>"


@pytest.mark.parametrize("name", ["", "out/my--tok", "out/a..b", "out/tok.", "~nobody-here/tok"])
def test_a_missing_folder_that_is_no_hub_id(name):
    with pytest.raises(kt.InputError, match="no such tokenizer"):
        kt.load(name, offline=True)


def test_a_folder_with_no_tokenizer(tmp_path):
    with pytest.raises(kt.InputError, match=r"has none of tokenizer\.json"):
        kt.load(tmp_path)


@pytest.mark.parametrize(
    "content",
    ["", "{}", '{"model": 3}', '{"version": "1.', "plain text", "YQ== 0\n?", '{"unit": "jamo"}'],
)
def test_a_file_that_is_no_tokenizer(tmp_path, content):
    with pytest.raises(kt.InputError, match=r"odd\.json"):
        kt.load(write(tmp_path / "odd.json", content))


def test_a_file_with_a_byte_order_mark(bert, tmp_path):
    path = write(tmp_path / "bom.json", b"\xef\xbb\xbf" + bert.files()["tokenizer.json"])
    assert kt.load(path).vocab_size == 10


def test_kiwis_own_file_is_named(tmp_path):
    document = {"version": "1.0", "decoder": {"type": "Kiwi"}, "model": {"type": "Unigram"}}
    with pytest.raises(kt.InputError, match="Kiwi SwTokenizer"):
        kt.load(write(tmp_path / "k.json", json.dumps(document)))


@pytest.mark.parametrize(
    ("content", "description"),
    [
        (b"GGUF\x03\0\0\0", "a GGUF model"),
        (b"\x80\x04\x95", "a Python pickle"),
        (b"PK\x03\x04", "an archive"),
        ("\n<!DOCTYPE html>", "a web page"),
        ("<unk>\t0\n▁학교\t-3.5\n에\t-4\n", "a list of pieces with scores"),
        ("#version: 0.2\na b\n", "a list of BPE merges"),
        ('{"unit": 0, "model": 1}', "a table of token ids"),
        ('{"tokenizer_class": "BertTokenizer"}', "a file of settings"),
        ('{"idx_to_token": ["가"]}', 'JSON with no "model" part.*idx_to_token'),
    ],
)
def test_a_published_file_of_another_kind_is_named(tmp_path, content, description):
    with pytest.raises(kt.InputError, match=f"odd is {description}"):
        kt.load(write(tmp_path / "odd", content))


def test_a_folder_whose_model_has_another_name_points_to_it(llama_bytes, tmp_path):
    write(tmp_path / "ko.model", llama_bytes)
    with pytest.raises(kt.InputError, match=r"Name the file itself, as in .*ko\.model"):
        kt.load(tmp_path)


def make_tekken(**more):
    """30 special ids, the bytes, and `ab` at 286. The model is too small to have `abc`."""
    tokens = [*(bytes([byte]) for byte in range(256)), b"ab", b"abc"]
    vocab = [
        {"rank": rank, "token_bytes": base64.b64encode(token).decode()}
        for rank, token in enumerate(tokens)
    ]
    config = {"pattern": r"\S+|\s+", "default_vocab_size": 287, "default_num_special_tokens": 30}
    return json.dumps({"config": config, "vocab": vocab} | more)


def test_mistrals_tekken_file(tmp_path):
    path = write(tmp_path / "model/tekken.json", make_tekken())
    write(tmp_path / "model/config.json", '{"model_type": "mistral", "vocab_size": 287}')
    kt.load(write(tmp_path / "renamed.json", make_tekken())).save(tmp_path / "saved")
    for name in (path, path.parent, tmp_path / "saved"):
        tokenizer = kt.load(name)
        assert tokenizer.encode("abc[INST]", add_special_tokens=True) == [1, 286, 30 + ord("c"), 3]
        assert tokenizer.role_ids() == {"unk": 0, "bos": 1, "eos": 2, "pad": 11}
        assert tokenizer.vocab_size == 287


def test_a_tekken_file_may_list_its_special_tokens_or_lack_a_part(tmp_path):
    path = write(
        tmp_path / "t.json", make_tekken(special_tokens=[{"rank": 0, "token_str": "</s>"}])
    )
    assert kt.load(path).decode([0, 1]) == "</s><SPECIAL_1>"
    with pytest.raises(kt.InputError, match=r"looks like Mistral's tekken\.json, but lacks"):
        kt.load(write(path, make_tekken(config={})))


@pytest.mark.parametrize("method", ["bpe", "unigram", "jamo-bpe"])
def test_a_wrapped_tokenizer_is_saved_with_its_roles_and_template(counts, tmp_path, method):
    inner = kt.train(counts, method, 800, bos="<s>", pad="<pad>", chat_template="chatml")
    inner.save(tmp_path / "t")
    wrapped = kt.load(f"mecab+{tmp_path / 't'}")
    wrapped.save(tmp_path / "w")
    kt.load(tmp_path / "w").save(tmp_path / "again")
    loaded = kt.load(tmp_path / "again")
    assert loaded.role_ids() == inner.role_ids()
    assert {"bos", "eos", "pad"} <= loaded.role_ids().keys()
    assert loaded.settings().chat_template == inner.settings().chat_template
    assert loaded.frame() == wrapped.frame() == ([inner.role_ids()["bos"]], [])
    assert not (tmp_path / "again/tokenizer_config.json").exists()


def test_only_our_own_folders_are_replaced(bert, tmp_path):
    bert.save(tmp_path / "t")
    bert.save(tmp_path / "t")
    for name in ("t/model.safetensors", "u/tokenizer.json"):
        users_file = write(tmp_path / name, "mine")
        with pytest.raises(kt.InputError, match="did not write"):
            bert.save(users_file.parent)
        assert users_file.read_text() == "mine"
    assert sorted(path.name for path in tmp_path.iterdir()) == ["t", "u"]


def test_the_record_lists_the_files_that_were_written(bert, tmp_path):
    bert.record = {"method": "by hand", "files": ["stale"], "format": 0}
    bert.save(tmp_path / "t")
    record = kt.load(tmp_path / "t").record
    assert list(record.pop("hashes")) == ["tokenizer.json"]
    assert record == {
        "format": 1,
        "korean_tok": kt.__version__,
        "method": "by hand",
        "files": ["tokenizer.json"],
        "needs_mecab": False,
    }


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("korean_tok.json", '{"format": 2}', "Upgrade"),
        ("korean_tok.json", '{"format": 1, "files": null}', "no list of files"),
        ("tokenizer_config.json", '{"added_tokens_decoder": {"x": 1}}', "Restore the file"),
        ("tokenizer_config.json", '{"eos_token": 5}', "Restore the file"),
        ("tokenizer.json", "version https://git-lfs.github.com/spec/v1\n", "git lfs pull"),
        ("units.json", '{"format": 3, "unit": "jamo"}', "Upgrade"),
        ("units.json", '{"format": 1, "unit": "jamo"}', "is damaged"),
    ],
)
def test_a_damaged_or_newer_file_is_named(bert, tmp_path, name, content, message):
    bert.save(tmp_path / "t")
    write(tmp_path / "t" / name, content)
    with pytest.raises(kt.InputError, match=f"{name}.*{message}"):
        kt.load(tmp_path / "t")


def test_a_wrapped_tokenizer_is_saved_out_of_stock_reach(small, tmp_path):
    small.save(tmp_path / "t")
    wrapped = kt.load(f"mecab+{tmp_path / 't'}")
    wrapped.save(tmp_path / "w")
    assert not (tmp_path / "w/tokenizer.json").exists()
    assert kt.load(tmp_path / "w").encode_many(SAMPLE) == wrapped.encode_many(SAMPLE)
    assert wrapped.encode_many(SAMPLE) != small.encode_many(SAMPLE)
    assert kt.load(f"mecab+{tmp_path / 'w'}").name == str(tmp_path / "w")  # not wrapped twice


def test_our_sentencepiece_folder_loads_as_a_model_with_a_twin(counts, tmp_path):
    kt.train(counts, "sentencepiece-bpe", 800).save(tmp_path / "t")
    loaded = kt.load(tmp_path / "t")
    assert loaded.algorithm == "SentencePiece BPE"
    assert loaded.encode("<|endoftext|>") == [loaded.role_ids()["eos"]]


@pytest.mark.parametrize(
    ("method", "size"),
    [("jamo", None), ("jamo-bpe", 600), pytest.param("mecab-vocab", 500, marks=pytest.mark.slow)],
)
def test_a_format_of_our_own_keeps_ids_roles_and_templates(counts, tmp_path, method, size):
    trained = kt.train(counts, method, size, bos="<s>", chat_template="chatml")
    trained.save(tmp_path / "t")
    loaded = kt.load(tmp_path / "t")
    assert loaded.encode(SAMPLE[0]) == trained.encode(SAMPLE[0])
    assert loaded.encode("가", add_special_tokens=True) == loaded.encode("<s>가")
    assert "<|im_start|>" in loaded.settings().chat_template


def test_a_file_saved_by_tokenizers_1(small, counts, tmp_path, caplog):
    import tokenizers

    path = tmp_path / "new.json"
    if tokenizers.__version__ < "1":
        write(path, json.dumps(small.document | {"version": "2.0"}))
        with pytest.raises(kt.InputError, match=r"format 2\.0, which needs tokenizers 1\.0"):
            kt.load(path)
        return
    small.save(tmp_path / "t")
    tokenizers.Tokenizer.from_file(str(tmp_path / "t/tokenizer.json")).save(str(path))
    assert kt.load(path).encode_many(SAMPLE) == small.encode_many(SAMPLE)
    assert kt.inspect(path)["pre_tokenizer"] == [
        "cuts by the pattern gpt2",
        "spells each UTF-8 byte as one character",
    ]

    # What is made from it keeps that format, which transformers cannot read.
    assert "0.2x cannot load it" not in caplog.text
    kt.prune(path, texts=SAMPLE[:5]).save(tmp_path / "pruned")
    assert "0.2x cannot load it" in caplog.text
    with pytest.raises(kt.InputError, match="which --save-model cannot write"):
        require_stock_tokenizer(kt.load(path))
    assert kt.extend(path, counts, add=5).vocab_size == 905


def test_a_tiktoken_file_merges_the_lowest_rank_first(tmp_path):
    path = write_tiktoken_file(tmp_path / "ranks", [b"bc", b"ab", b"xyz"])
    settings = {"pat_str": patterns.GPT2, "special_tokens": {"<end>": 300}}
    write(tmp_path / "ranks.json", json.dumps(settings))
    tokenizer = kt.load(path)
    assert tokenizer.encode("abc<end>") == [ord("a"), 256, 300]
    assert tokenizer.encode("xyz") == [258]  # no merge makes it, but it is the whole chunk


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        (None, "does not hold its split pattern"),
        ('{"pat_str": 5}', "does not hold its split pattern"),
        ('{"pat_str": "a", "special_tokens": {"a": "b"}}', "must map each token to its id"),
        ('{"format": 2}', "Upgrade"),
    ],
)
def test_a_tiktoken_file_needs_its_settings(tmp_path, settings, message):
    if settings:
        write(tmp_path / "ranks.json", settings)
    with pytest.raises(kt.InputError, match=message):
        kt.load(write_tiktoken_file(tmp_path / "ranks", []))


def test_new_tokens_follow_the_special_ids_of_a_tiktoken_file(counts, tmp_path):
    settings = {"pat_str": patterns.GPT2, "special_tokens": {"<end>": 300}}
    write(tmp_path / "ranks.json", json.dumps(settings))
    extended = kt.extend(write_tiktoken_file(tmp_path / "ranks", [b"ab"]), counts, add=2)
    assert list(extended.tokens)[-4:] == [256, 300, 301, 302]


@pytest.mark.slow
@pytest.mark.parametrize(("size", "last_id"), [(100_256, 100_276), (199_998, 200_018)])
def test_openais_rank_files_keep_their_special_ids(tmp_path, size, last_id):
    # Any tokens will do, since a well-known file is recognised by its size.
    fillers = [b"\0" + number.to_bytes(3, "big") for number in range(size - 256)]
    base = kt.load(write_tiktoken_file(tmp_path / "ranks", fillers))
    assert base.encode("<|endoftext|><|endofprompt|>") == [size + 1, last_id]
