"""`export --converter`: a whole model as a GGUF, by way of llama.cpp's own converter.

That converter knows each vocabulary by a hash, from which it takes the name of the split pattern.
It refuses a hash that it has not seen. So it is run with that one look-up replaced by the answer.

The hash is of the ids of a test text that has no Korean. An extended tokenizer keeps those ids, so
only a pruned or a new vocabulary needs this.
"""

import subprocess
import sys
from pathlib import Path

from korean_tok.runtimes import gguf
from korean_tok.support import guard, output_kinds
from korean_tok.support.errors import InputError, KoreanTokError
from korean_tok.support.files import load_json
from korean_tok.tokenizer import folder
from korean_tok.tokenizer.base import Tokenizer

# It runs in a process of its own, since the converter brings its own version of the gguf package.
_RUN_CONVERTER = """
import os, runpy, sys

pattern_name, *sys.argv = sys.argv[1:]
sys.path.insert(0, os.path.dirname(os.path.abspath(sys.argv[0])))
converter = runpy.run_path(sys.argv[0])
for model_class in converter["ModelBase"].__subclasses__():
    model_class.get_vocab_base_pre = lambda self, tokenizer: pattern_name
converter["main"]()
"""
_LOG_LINES = 5  # how much of a failed converter's output an error shows
_CHECKED_FIELDS = ("pre", "merges", "tokens", "bos_token_id", "add_bos_token")


def export(tokenizer: Tokenizer, model: Path, path: Path, converter: Path) -> None:
    """Convert the folder `model`, and keep the file only if it holds the tokenizer's vocabulary."""
    _check_inputs(model, converter)
    expected = gguf.make_fields(tokenizer)
    with guard.replace_file(path, output_kinds.GGUF) as scratch:
        arguments = [expected["tokenizer.ggml.pre"], converter, model, "--outfile", scratch]
        finished = subprocess.run(
            [sys.executable, "-c", _RUN_CONVERTER, *map(str, arguments)],
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            errors="replace",
        )
        if finished.returncode != 0:
            last_lines = "\n".join(finished.stdout.splitlines()[-_LOG_LINES:])
            raise InputError(
                f"{converter} could not convert {model}. It must be llama.cpp's "
                "convert_hf_to_gguf.py, in its own folder, and needs torch and transformers. "
                f"It said:\n{last_lines}"
            )
        _check_vocabulary(scratch, expected, converter)


def _check_inputs(model: Path, converter: Path) -> None:
    if not converter.is_file():
        raise InputError(f"--converter {converter} is no file. Name convert_hf_to_gguf.py.")
    config_path = model / folder.MODEL_CONFIG
    if not config_path.is_file():
        raise InputError(
            f"{model} is not a folder with a model's {folder.MODEL_CONFIG}. Save the model and its "
            "tokenizer in one folder, or leave out --converter to export the vocabulary alone."
        )
    # The converter would write such a model with no complaint, and it would then generate noise.
    config = load_json(config_path.read_bytes(), str(config_path))
    if config.get("model_type") == "gpt_neox" and "gelu" not in config.get("hidden_act", "gelu"):
        raise InputError(
            f"llama.cpp runs a GPT-NeoX only with GELU, and {model} has {config['hidden_act']}, as "
            "the models of probe do. Train one of another architecture, such as Llama."
        )


def _check_vocabulary(path: Path, expected: gguf.Fields, converter: Path) -> None:
    keys = [f"tokenizer.ggml.{name}" for name in _CHECKED_FIELDS]
    written = gguf.read_fields(path, keys)
    for key in keys:
        value = written.get(key)
        wanted = expected.get(key)
        if key.endswith("tokens") and value:  # a model may have more rows than there are tokens
            value = value[: len(expected[key])]
        if (value or None) != (wanted or None):
            raise KoreanTokError(
                f"{converter} wrote another {key} than the tokenizer has, so llama.cpp would give "
                "other ids. The file was not kept."
            )
