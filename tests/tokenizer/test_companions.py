"""What the files beside a tokenizer add to it, on hand-made folders.

`test_against_transformers.py` checks the same rules on real folders, against transformers itself.
"""

import json
import sys

import pytest
from support import write

import korean_tok as kt
from korean_tok.tokenizer import bytelevel, patterns
from korean_tok.tokenizer.settings import read_settings

WORD_LIST = "[PAD]\n[UNK]\n[CLS]\n[SEP]\n[MASK]\n"


def write_json(folder, **files):
    for name, content in files.items():
        write(folder / f"{name}.json", json.dumps(content))


def parse(**files):
    companions = {f"{name}.json": json.dumps(value).encode() for name, value in files.items()}
    return read_settings(companions, "test")


@pytest.fixture
def llama_folder(llama_bytes, tmp_path):
    return write(tmp_path / "llama/tokenizer.model", llama_bytes).parent


@pytest.fixture
def gpt2_folder(tmp_path):
    """A byte's id is its value. 256 is ` a`, and 257 is `<|endoftext|>`."""
    tokens = [*bytelevel.encode_bytes(bytes(range(256))), "Ġa", "<|endoftext|>"]
    write_json(tmp_path / "gpt2", vocab={token: index for index, token in enumerate(tokens)})
    return write(tmp_path / "gpt2/merges.txt", "#version: 0.2\nĠ a\n").parent


@pytest.mark.parametrize(
    ("name", "short_name"),
    [
        ("LLaMATokenizerFast", "Llama"),
        ("xlm-roberta", "XLMRoberta"),
        ("KoBertTokenizer", "KoBert"),
        ("PreTrainedTokenizerFast", ""),
        (None, ""),
    ],
)
def test_class_names(name, short_name):
    assert parse(tokenizer_config={"tokenizer_class": name}).tokenizer_class == short_name


def test_roles_come_from_the_class_then_the_config_then_the_map():
    config = {"tokenizer_class": "LlamaTokenizer", "unk_token": None, "eos_token": "<a>"}
    token_map = {"eos_token": {"content": "<b>"}}
    assert parse(tokenizer_config=config).roles == {"bos": "<s>", "eos": "<a>"}
    assert parse(tokenizer_config=config, special_tokens_map=token_map).roles["eos"] == "<b>"
    newer_config = config | {"added_tokens_decoder": {}}  # it replaces the map
    assert parse(tokenizer_config=newer_config, special_tokens_map=token_map).roles["eos"] == "<a>"


def test_added_tokens_are_listed_by_id_and_then_the_other_special_ones():
    config = {
        "eos_token": "<end>",
        "pad_token": {"content": "<pad>", "lstrip": True},
        "additional_special_tokens": ["<more>"],
    }
    settings = parse(tokenizer_config=config, added_tokens={"<end>": 10, "<tool>": 9})
    keys = ("id", "content", "special", "normalized", "lstrip")
    assert [tuple(entry[key] for key in keys) for entry in settings.added_tokens] == [
        (9, "<tool>", False, True, False),
        (10, "<end>", True, False, False),
        (-1, "<pad>", True, False, True),
        (-1, "<more>", True, False, False),
    ]


def test_a_template_file_overrules_the_config():
    config = {"tokenizer_config.json": b'{"chat_template": "old"}'}
    assert read_settings(config, "test").chat_template == "old"
    assert read_settings(config | {"chat_template.jinja": b"new"}, "test").chat_template == "new"
    assert parse(tokenizer_config={"chat_template": [{"name": "default"}]}).chat_template is None


def test_a_sentencepiece_model_gets_the_added_tokens(llama_folder, tmp_path, caplog):
    assert kt.load(llama_folder).twin is None
    write_json(
        llama_folder,
        tokenizer_config={"tokenizer_class": "LlamaTokenizer", "eos_token": "<end>"},
        added_tokens={"<end>": 267, "<tool>": 268},
    )
    kt.load(llama_folder).save(tmp_path / "again")
    for path in (llama_folder, tmp_path / "again", tmp_path / "again/tokenizer.model"):
        tokenizer = kt.load(path)
        assert tokenizer.encode("학교<tool><end>", add_special_tokens=True) == [1, 261, 268, 267]
        assert tokenizer.role_ids()["eos"] == 267
        assert tokenizer.vocab_size == 269
    assert caplog.text == ""


@pytest.mark.parametrize(
    ("config", "ids", "text"),
    [
        ({}, [1, 261, 2, 259], "학교"),
        ({"legacy": True}, [1, 261, 2, 261], "학교"),
        ({"add_prefix_space": False}, [1, 259, 2, 259], " 학교"),
        ({"add_bos_token": False, "add_eos_token": True}, [261, 2, 259, 2], "학교"),
    ],
)
def test_the_settings_of_llamas_class(llama_folder, config, ids, text):
    write_json(llama_folder, tokenizer_config={"tokenizer_class": "LlamaTokenizer", **config})
    tokenizer = kt.load(llama_folder)
    assert tokenizer.encode("학교</s>학교", add_special_tokens=True) == ids
    assert tokenizer.decode([261]) == text


def test_files_that_disagree_on_an_id_are_named(llama_folder, caplog):
    write_json(llama_folder, added_tokens={"<tool>": 300})
    assert kt.load(llama_folder).encode("<tool>") == [267]
    assert "lists <tool> as id 300, but transformers gives it 267" in caplog.text


def test_a_model_that_disagrees_with_the_json_beside_it(llama_folder, bert, caplog):
    write(llama_folder / "tokenizer.json", bert.files()["tokenizer.json"])
    assert kt.load(llama_folder).vocab_size == 10
    assert caplog.text == ""
    assert kt.load(llama_folder / "tokenizer.model").vocab_size == 267
    assert "numbers its tokens otherwise" in caplog.text


def test_an_unfamiliar_class_needs_transformers(llama_folder, gpt2_folder, monkeypatch, caplog):
    monkeypatch.setitem(sys.modules, "transformers", None)
    for folder in (llama_folder, gpt2_folder):
        write_json(folder, tokenizer_config={"tokenizer_class": "T5Tokenizer"})
    assert kt.load(llama_folder).vocab_size == 267
    assert "the ids of its SentencePiece model alone" in caplog.text
    with pytest.raises(kt.InputError, match=r"no tokenizer\.json, and this needs transformers"):
        kt.load(gpt2_folder)


def test_a_bare_gpt2_vocabulary_is_run_as_gpt2s_with_a_warning(gpt2_folder, caplog):
    tokenizer = kt.load(gpt2_folder / "merges.txt")
    assert tokenizer.encode("a a", add_special_tokens=True) == [ord("a"), 256]
    assert tokenizer.role_ids() == {"bos": 257, "eos": 257, "unk": 257}
    assert "run as GPT-2's is" in caplog.text


def test_the_class_may_come_from_the_models_config(gpt2_folder, tmp_path):
    write_json(gpt2_folder, config={"model_type": "qwen2"})
    tokenizer = kt.load(gpt2_folder)
    assert tokenizer.split_patterns() == [patterns.QWEN2]
    assert tokenizer.stages()[0] == ["Unicode NFC"]
    tokenizer.save(tmp_path / "again")
    assert json.loads((tmp_path / "again/tokenizer_config.json").read_bytes()) == {
        "tokenizer_class": "Qwen2Tokenizer",
        **dict.fromkeys(["eos_token", "unk_token", "pad_token"], "<|endoftext|>"),
    }


@pytest.mark.parametrize(
    ("config", "ids"),
    [
        ({"tokenizer_class": "GPT2Tokenizer", "add_prefix_space": True}, [256]),
        ({"tokenizer_class": "GPT2Tokenizer", "add_bos_token": True}, [257, ord("a")]),
        ({"tokenizer_class": "RobertaTokenizer"}, [258, ord("a"), 259]),  # <s> and </s> are new
    ],
)
def test_the_settings_of_gpt2s_classes(gpt2_folder, config, ids):
    write_json(gpt2_folder, tokenizer_config=config)
    assert kt.load(gpt2_folder).encode("a", add_special_tokens=True) == ids


@pytest.mark.parametrize(
    ("files", "message"),
    [
        ({"merges.txt": "Ġ a\nĠ b\n"}, "line 2: not two tokens"),
        ({"merges.txt": "a\n"}, "line 1: not two tokens"),
        ({"vocab.json": '{"a": "b"}'}, "does not map tokens to ids"),
        ({"vocab.json": '{"a": 0}', "merges.txt": "#version: 0.2\n"}, "not a byte-level BPE"),
    ],
)
def test_a_damaged_gpt2_vocabulary(gpt2_folder, files, message):
    for name, content in files.items():
        write(gpt2_folder / name, content)
    with pytest.raises(kt.InputError, match=message):
        kt.load(gpt2_folder)


@pytest.mark.parametrize(
    ("words", "guess", "ids"), [("a\n", "with", [2, 5, 3]), ("a\nA\n", "without", [2, 6, 3])]
)
def test_lower_casing_is_guessed_from_a_bare_word_list(tmp_path, caplog, words, guess, ids):
    tokenizer = kt.load(write(tmp_path / "vocab.txt", WORD_LIST + words))
    assert tokenizer.encode("A", add_special_tokens=True) == ids
    assert f"run as BERT's is, {guess} lower-casing" in caplog.text


def test_a_word_list_under_any_name_and_a_class_that_would_ruin_it(tmp_path, caplog):
    path = write(tmp_path / "ko_vocab.txt", WORD_LIST + "학교\n##에\n")
    assert kt.load(path).encode("학교에") == [5, 6]
    assert "takes syllables apart" not in caplog.text
    write_json(tmp_path, config={"model_type": "bert"})
    assert kt.load(path).encode("학교에") == [1]
    assert "takes syllables apart" in caplog.text


def test_whitespace_at_the_ends_of_lines_changes_no_id(gpt2_folder, tmp_path):
    path = write(tmp_path / "bert/vocab.txt", (WORD_LIST + "학교\n").replace("\n", " \r\n"))
    assert kt.load(path).encode("학교") == [5]
    write(gpt2_folder / "merges.txt", "Ġ a \n  \n")
    assert kt.load(gpt2_folder).encode(" a") == [256]


def test_merges_that_were_cut_short_are_named(gpt2_folder, caplog):
    write(gpt2_folder / "merges.txt", "")
    kt.load(gpt2_folder)
    assert "has no merge for 1 tokens" in caplog.text


def test_a_word_list_needs_an_unknown_token(tmp_path):
    with pytest.raises(kt.InputError, match=r"has no line \[UNK\]"):
        kt.load(write(tmp_path / "vocab.txt", "학교\n"))


def test_berts_class_overrules_the_normalizer_of_a_tokenizer_json(bert, tmp_path):
    write(tmp_path / "tokenizer.json", bert.files()["tokenizer.json"])
    assert kt.load(tmp_path).encode("A 학교") == [0, 3]
    config = {"tokenizer_class": "BertTokenizer", "strip_accents": False}
    write_json(tmp_path, tokenizer_config=config)
    assert kt.load(tmp_path).encode("A 학교") == [8, 3]


@pytest.mark.parametrize("content", ["[1, 2", '{"theme": "dark"}'])
def test_another_programs_config_is_left_alone(bert, tmp_path, content):
    write(tmp_path / "config.json", content)
    tokenizer = kt.load(write(tmp_path / "tokenizer.json", bert.files()["tokenizer.json"]))
    assert tokenizer.vocab_size == 10
    assert tokenizer.companions == {}


def test_recorded_files_are_companions_unless_the_folder_is_a_models(bert, tmp_path):
    bert.companions = {"notes.txt": b"kept"}
    bert.save(tmp_path / "t")
    assert kt.load(tmp_path / "t").companions == {"notes.txt": b"kept"}
    write_json(tmp_path / "t", config={})
    assert kt.load(tmp_path / "t").companions == {}
