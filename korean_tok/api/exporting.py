"""A tokenizer in another runtime's format."""

from pathlib import Path

from korean_tok.analysis.analysers import AnalyserOptions
from korean_tok.export import runtimes
from korean_tok.files import PathLike, check_writable
from korean_tok.tokenizer import loader
from korean_tok.tokenizer.base import Tokenizer


def export(
    tokenizer: Tokenizer | PathLike, path: PathLike, *, format: str, offline: bool = False
) -> list[Path]:
    """Write a tokenizer for `tiktoken` or as `gguf`, and return the files. It may refuse."""
    check_writable(Path(path), apart_from=[] if isinstance(tokenizer, Tokenizer) else [tokenizer])
    loaded = loader.load(
        tokenizer,
        AnalyserOptions().analyser(),
        offline=offline,
    )
    return runtimes.export(loaded, Path(path), format)
