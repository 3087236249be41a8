"""The runtimes that a tokenizer can be exported to, by the name that `--format` takes."""

from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

from korean_tok.runtimes import gguf, tiktoken
from korean_tok.support.errors import check_choice
from korean_tok.support.output_kinds import FileKind
from korean_tok.tokenizer.base import Tokenizer


class Runtime(NamedTuple):
    export: Callable[[Tokenizer, Path], None]
    list_files: Callable[[Path], list[tuple[Path, FileKind]]]  # all that `export` writes


RUNTIMES = {
    "tiktoken": Runtime(tiktoken.export, tiktoken.list_files),
    "gguf": Runtime(gguf.export, gguf.list_files),
}


def list_export_files(runtime: str, path: Path) -> list[tuple[Path, FileKind]]:
    """Check the runtime's name, and return the files that an export to `path` will write."""
    check_choice("--format", runtime, RUNTIMES)
    return RUNTIMES[runtime].list_files(path)


def export(tokenizer: Tokenizer, path: Path, runtime: str) -> None:
    """Write the files, or raise `InputError` if the runtime would not give the same ids."""
    RUNTIMES[runtime].export(tokenizer, path)
