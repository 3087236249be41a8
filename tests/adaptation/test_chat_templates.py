"""A tokenizer's named chat templates outlive every change to it."""

import json

import pytest
from support import SAMPLE, write

import korean_tok as kt
from korean_tok.training.chat_templates import CHATML

TOOL_USE = "additional_chat_templates/tool_use.jinja"


@pytest.fixture
def base(english_bpe, tmp_path):
    english_bpe.save(tmp_path / "base")
    (tmp_path / "base/korean_tok.json").unlink()
    write(tmp_path / "base/chat_template.jinja", "plain")
    write(tmp_path / "base" / TOOL_USE, "with tools")
    return kt.load(tmp_path / "base")


@pytest.mark.parametrize("job", ["load", "extend", "prune"])
def test_named_templates_are_saved(base, counts, tmp_path, job):
    tokenizer = base
    if job == "extend":
        tokenizer = kt.extend(base, counts, add=5, pad="<pad>")
    elif job == "prune":
        tokenizer = kt.prune(base, texts=SAMPLE[:2])
    tokenizer.save(tmp_path / "out")
    kt.load(tmp_path / "out").save(tmp_path / "out")
    assert (tmp_path / "out" / TOOL_USE).read_text() == "with tools"
    assert (tmp_path / "out/chat_template.jinja").read_text() == "plain"


def test_a_new_default_template_goes_in_a_file_beside_the_named_ones(base, counts):
    companions = kt.extend(base, counts, add=5, chat_template="chatml").companions
    assert companions["chat_template.jinja"].decode() == CHATML
    assert companions[TOOL_USE] == b"with tools"


def test_a_new_default_template_keeps_the_others_in_a_config(english_bpe, counts, tmp_path):
    english_bpe.save(tmp_path / "base")
    templates = [{"name": "default", "template": "plain"}, {"name": "rag", "template": "rag"}]
    write(tmp_path / "base/tokenizer_config.json", json.dumps({"chat_template": templates}))
    settings = kt.extend(tmp_path / "base", counts, add=5, chat_template="chatml").settings()
    assert settings.chat_template == CHATML
    assert settings.config["chat_template"][1:] == templates[1:]


@pytest.fixture
def model(base, tmp_path):
    """The base's folder, with an embedding of zeros that is one number wide."""
    size = 4 * base.vocab_size
    tensor = {"dtype": "F32", "shape": [base.vocab_size, 1], "data_offsets": [0, size]}
    header = json.dumps({"embed_tokens.weight": tensor}).encode()
    folder = tmp_path / "base"
    write(folder / "model.safetensors", len(header).to_bytes(8, "little") + header + bytes(size))
    write(folder / "config.json", json.dumps({"vocab_size": base.vocab_size}))
    return folder


def test_an_adapted_model_has_the_named_templates(model, base, tmp_path):
    kt.adapt(model, kt.prune(base, texts=["the fox"]), tmp_path / "out")
    assert (tmp_path / "out" / TOOL_USE).read_text() == "with tools"


def test_adapt_gives_the_callers_tokenizer_no_companions(model, base, tmp_path):
    base.companions = {}
    kt.adapt(model, base, tmp_path / "out")
    assert base.companions == {}
