import base64
import hashlib
import json

import pytest
from support import SAMPLE, serving, write

import korean_tok as kt
from korean_tok.support import downloads


def test_koalpaca_gives_the_notebooks_ids(data):
    llama = kt.load("koalpaca")
    cut = llama.tokenize("안녕하세요?", add_special_tokens=True)
    assert cut.ids == [1, 29871, 31734, 238, 136, 152, 30944, 31578, 31527, 29973]
    assert cut.offsets == [
        (0, 0),
        (0, 0),
        (0, 1),
        (1, 2),
        (1, 2),
        (1, 2),
        (2, 3),
        (3, 4),
        (4, 5),
        (5, 6),
    ]
    assert llama.encode("안녕하세요?") == cut.ids[1:]
    assert llama.decode(cut.ids) == "<s>안녕하세요?"


def test_a_hub_model(hub):
    assert hub("openai-community/gpt2").encode("Hello world") == [15496, 995]


def test_names_that_cannot_be_had_say_how_to_supply_them(cli, tmp_path):
    with serving(lambda path: None) as address:
        nowhere = {"HF_ENDPOINT": address, "HF_HOME": str(tmp_path), "KOREAN_TOK_DATA": ""}
        said = cli("encode", "koalpaca", "가", stdin=b"", status=2, **nowhere).err
    assert "KOREAN_TOK_DATA" in said and "tokenizers/llama/tokenizer.model" in said
    assert said.count("\n") == 1


def test_downloads_are_checked_and_cached():
    digest = hashlib.sha256(b"right").hexdigest()
    with serving({"/good": b"right", "/bad": b"wrong"}.get) as address:
        for path, reason in (("/bad", "wrong checksum"), ("/gone", "download failed")):
            with pytest.raises(kt.InputError, match=reason):
                downloads.fetch("x", "gold/x", address + path, digest, offline=False)
        with pytest.raises(kt.InputError, match="offline"):
            downloads.fetch("x", "gold/x", f"{address}/good", digest, offline=True)
        downloads.fetch("x", "gold/x", f"{address}/good", digest, offline=False)
    assert downloads.fetch("x", "gold/x", "", digest, offline=True).read_bytes() == b"right"


@pytest.mark.parametrize(
    "content", ["", "{}", '{"model": 3}', '{"version": "1.', "plain text", "YQ== 0\n?"]
)
def test_a_file_that_is_no_tokenizer(tmp_path, content):
    with pytest.raises(kt.InputError, match=r"odd\.json"):
        kt.load(write(tmp_path / "odd.json", content))


def test_only_our_own_folders_are_replaced(small, tmp_path):
    small.save(tmp_path / "t")
    small.save(tmp_path / "t")
    for kept in (
        write(tmp_path / "t/model.safetensors", "w"),
        write(tmp_path / "u/tokenizer.json", "w"),
    ):
        with pytest.raises(kt.InputError, match="did not write"):
            small.save(kept.parent)
        assert kept.read_text() == "w"
    assert sorted(path.name for path in tmp_path.iterdir()) == ["t", "u"]


def test_a_newer_folder_asks_for_an_upgrade(small, tmp_path):
    small.save(tmp_path / "t")
    write(tmp_path / "t/korean_tok.json", '{"format": 2}')
    with pytest.raises(kt.InputError, match="Upgrade"):
        kt.load(tmp_path / "t")


def test_a_wrapped_tokenizer_is_saved_out_of_stock_reach(small, tmp_path):
    small.save(tmp_path / "t")
    wrapped = kt.load(f"mecab+{tmp_path / 't'}")
    wrapped.save(tmp_path / "w")
    assert not (tmp_path / "w/tokenizer.json").exists()
    assert kt.load(tmp_path / "w").encode_many(SAMPLE) == wrapped.encode_many(SAMPLE)


def test_a_file_saved_by_tokenizers_1(small, counts, tmp_path):
    import tokenizers

    small.save(tmp_path / "t")
    path = tmp_path / "new.json"
    if tokenizers.__version__ < "1":
        write(path, json.dumps(small.document | {"version": "2.0"}))
        with pytest.raises(kt.InputError, match=r"format 2\.0, which needs tokenizers 1\.0"):
            kt.load(path)
        return
    tokenizers.Tokenizer.from_file(str(tmp_path / "t/tokenizer.json")).save(str(path))
    assert kt.load(path).encode_many(SAMPLE) == small.encode_many(SAMPLE)
    assert "gpt2" in kt.inspect(path)["pre_tokenizer"][0]
    assert kt.extend(path, counts, add=5).vocab_size == 905


def test_kiwis_own_file_is_named(tmp_path):
    document = {"version": "1.0", "decoder": {"type": "Kiwi"}, "model": {"type": "Unigram"}}
    with pytest.raises(kt.InputError, match="Kiwi SwTokenizer"):
        kt.load(write(tmp_path / "k.json", json.dumps(document)))


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("korean_tok.json", '{"format": 1, "files": null}'),
        ("tokenizer_config.json", '{"added_tokens_decoder": {"x": 1}}'),
        ("tokenizer_config.json", '{"eos_token": 5}'),
        ("tokenizer.json", "version https://git-lfs.github.com/spec/v1\n"),
    ],
)
def test_a_damaged_companion_is_named(small, tmp_path, name, content):
    small.save(tmp_path / "t")
    write(tmp_path / "t" / name, content)
    with pytest.raises(kt.InputError, match=name):
        kt.load(tmp_path / "t")


def test_encode_takes_one_text(small):
    with pytest.raises(kt.InputError, match="one text, not a list"):
        small.encode(["안녕", "하세요"])


@pytest.mark.parametrize(("size", "last"), [(100_256, 100_276), (199_998, 200_018)])
def test_openais_rank_files_keep_their_special_ids(tmp_path, size, last):
    tokens = [bytes([n]) for n in range(256)] + [b"%d" % n for n in range(10, size - 246)]
    listing = b"".join(b"%b %d\n" % (base64.b64encode(t), n) for n, t in enumerate(tokens))
    base = kt.load(write(tmp_path / "ranks", listing))
    assert base.encode("<|endoftext|><|endofprompt|>") == [size + 1, last]
    assert list(kt.extend(base, texts=SAMPLE, add=2).tokens)[-3:] == [last, last + 1, last + 2]


@pytest.mark.parametrize(("method", "size"), [("jamo", None), ("mecab-vocab", 500)])
def test_a_format_of_our_own_keeps_roles_and_templates(counts, tmp_path, method, size):
    kt.train(counts, method, size, bos="<s>", chat_template="chatml").save(tmp_path / "t")
    loaded = kt.load(tmp_path / "t")
    assert loaded.encode("가", add_special_tokens=True) == loaded.encode("<s>가")
    assert "<|im_start|>" in loaded.settings().chat_template


def test_a_word_list_under_any_name_and_a_class_that_would_ruin_it(tmp_path, caplog):
    path = write(tmp_path / "ko_vocab.txt", "[PAD]\n[UNK]\n[CLS]\n[SEP]\n[MASK]\n학교\n##에\n")
    assert kt.load(path).encode("학교에") == [5, 6] and "takes syllables apart" not in caplog.text
    write(tmp_path / "config.json", '{"model_type": "bert"}')
    assert kt.load(path).encode("학교에") == [1] and "takes syllables apart" in caplog.text


def test_another_programs_config_beside_a_tokenizer_is_left_alone(small, tmp_path):
    write(tmp_path / "config.json", "[1, 2")
    assert (
        kt.load(write(tmp_path / "tokenizer.json", small.files()["tokenizer.json"])).vocab_size
        == 900
    )
