import hashlib
import json
from pathlib import Path

import pytest
from support import SAMPLE, serving, write

import korean_tok as kt
from korean_tok import downloads

STORED = Path(__file__).parents[1] / "stored"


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


def test_files_of_format_1_still_open():
    expected = json.loads((STORED / "1/ids.json").read_bytes())
    for name, ids in expected["ids"].items():
        assert kt.load(STORED / "1" / name).encode(expected["text"]) == ids
    trained = kt.train(STORED / "1/counts.parquet", vocab_size=285)
    assert trained.encode(expected["text"]) == expected["ids"]["polyglot"]
    assert kt.train(STORED / "1/counts.parquet", "phrase", 285).decode([5]) == '"'


def test_a_wrapped_tokenizer_is_saved_out_of_stock_reach(small, tmp_path):
    small.save(tmp_path / "t")
    wrapped = kt.load(f"mecab+{tmp_path / 't'}")
    wrapped.save(tmp_path / "w")
    assert not (tmp_path / "w/tokenizer.json").exists()
    assert kt.load(tmp_path / "w").encode_many(SAMPLE) == wrapped.encode_many(SAMPLE)
