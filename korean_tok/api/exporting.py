"""A tokenizer in another runtime's format."""

from pathlib import Path

from korean_tok.analysis.analysers import AnalyserOptions
from korean_tok.runtimes import exporters
from korean_tok.support import guard
from korean_tok.support.files import PathLike
from korean_tok.tokenizer import loader
from korean_tok.tokenizer.base import Tokenizer


def export(
    tokenizer: Tokenizer | PathLike, path: PathLike, *, format: str, offline: bool = False
) -> list[Path]:
    """Write a tokenizer for `tiktoken` or as `gguf`, and return the files. It may refuse."""
    written = exporters.list_export_files(format, Path(path))
    with guard.lock_outputs(*written):
        loaded = loader.load(tokenizer, AnalyserOptions().analyser(), offline=offline)
        exporters.export(loaded, Path(path), format)
    return written
