"""`export`: write a tokenizer in another runtime's format."""

import os
from pathlib import Path

from korean_tok.analysis.analysers import build_default_analyser
from korean_tok.api.job_options import ExportOptions, OutputOptions
from korean_tok.api.keywords import accepts
from korean_tok.corpus.read_options import OFFLINE
from korean_tok.runtimes import exporters, gguf_model
from korean_tok.support import guard
from korean_tok.support.errors import InputError
from korean_tok.support.files import PathLike
from korean_tok.tokenizer import loader
from korean_tok.tokenizer.base import protect_files
from korean_tok.tokenizer.loader import TokenizerArgument


@accepts(ExportOptions, OutputOptions, OFFLINE)
def export(
    tokenizer: TokenizerArgument,
    output: PathLike,
    *,
    format: str,
    converter: PathLike | None = None,
    overwrite: bool = False,
    offline: bool = False,
) -> list[Path]:
    """Write a tokenizer for tiktoken or llama.cpp.

    If that runtime would not give the same ids, nothing is written, and an InputError says why.

    Args:
        tokenizer: A tokenizer, or anything else that `load` takes.
        output: The file to write.

    Returns:
        The files that were written. For tiktoken, a second holds the split pattern and the special
        tokens. docs/reference/runtimes.md shows how to load them.

    Example:
        >>> import korean_tok as kt
        >>> texts = ["아버지가 방에 들어가신다", "학교에서 책을 읽었다"]
        >>> tokenizer = kt.train(texts=texts, vocab_size=290)
        >>> [path.name for path in kt.export(tokenizer, "ko.tiktoken", format="tiktoken")]
        ['ko.tiktoken', 'ko.tiktoken.json']
    """
    outputs = exporters.list_export_files(format, Path(output))
    model = Path(tokenizer) if isinstance(tokenizer, str | os.PathLike) else None
    with guard.lock_outputs(*outputs, overwrite=overwrite):
        protect_files(tokenizer)
        tokenizer = loader.load(tokenizer, build_default_analyser(), offline=offline)
        if not converter:
            exporters.export(tokenizer, Path(output), format)
        elif model and format == "gguf":
            gguf_model.export(tokenizer, model, Path(output), Path(converter))
        else:
            raise InputError("--converter needs --format gguf, and the path of a model's folder.")
    return [path for path, _ in outputs]
