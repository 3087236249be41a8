"""`export --converter`, with a stand-in for llama.cpp's converter.

`scripts/check_runtimes.py` runs the real one, and generates with the result.
"""

import json

import gguf
import pytest
from support import SAMPLE, write

import korean_tok as kt

# Like the real one, it refuses a new vocabulary. It "converts" by copying a file that is ready.
CONVERTER = """
import shutil, sys

class ModelBase: ...

class TextModel(ModelBase):
    def get_vocab_base_pre(self, tokenizer):
        raise NotImplementedError("BPE pre-tokenizer was not recognized")

def main():
    model, _, output = sys.argv[1:]
    shutil.copy(f"{model}/../{TextModel().get_vocab_base_pre(None)}.gguf", output)

if __name__ == "__main__":
    main()
"""


@pytest.fixture
def convert(cli, tmp_path):
    tokenizer = kt.train(texts=SAMPLE, method="grammar", vocab_size=600)
    tokenizer.save("model")
    kt.export(tokenizer, "superbpe.gguf", format="gguf")
    write(tmp_path / "model/config.json", '{"model_type": "llama"}')
    write(tmp_path / "convert.py", CONVERTER)

    def run(status=0, converter="convert.py", format="gguf"):
        flags = "--format", format, "--converter", converter, "-o", "out.gguf"
        printed = cli("export", "model", *flags, status=status)
        assert (tmp_path / "out.gguf").exists() == (status == 0)
        return printed.err

    return run


def test_the_converter_is_told_the_pattern(convert):
    convert()
    assert gguf.GGUFReader("out.gguf").fields["tokenizer.ggml.pre"].contents() == "superbpe"


def test_a_file_with_another_vocabulary_is_not_kept(convert):
    other = kt.train(texts=SAMPLE, method="grammar", vocab_size=500)
    kt.export(other, "superbpe.gguf", format="gguf")
    assert "another tokenizer.ggml.merges" in convert(status=1)


def test_mistakes_are_named(convert, tmp_path):
    assert "is no file" in convert(status=2, converter="missing.py")
    assert "needs --format gguf" in convert(status=2, format="tiktoken")
    write(tmp_path / "broken.py", "import no_such_package")
    assert "no_such_package" in convert(status=2, converter="broken.py")

    config = tmp_path / "model/config.json"
    write(config, json.dumps({"model_type": "gpt_neox", "hidden_act": "relu2"}))
    assert "only with GELU" in convert(status=2)
    config.unlink()
    assert "leave out --converter" in convert(status=2)
