"""The runtimes that a tokenizer can be exported to."""

from collections.abc import Callable, Sequence
from pathlib import Path
from typing import NamedTuple

from korean_tok.runtimes import gguf, tiktoken
from korean_tok.support.errors import check_choice
from korean_tok.support.shipped import sample_lines
from korean_tok.tokenizer.base import Tokenizer
from korean_tok.tokenizer.formats.ranks import settings_path


class Runtime(NamedTuple):
    write: Callable[[Tokenizer, Path, Sequence[str]], None]  # the last are texts to check it on
    files: Callable[[Path], list[Path]]  # all that it writes


RUNTIMES = {
    "tiktoken": Runtime(tiktoken.export, lambda path: [path, settings_path(path)]),
    "gguf": Runtime(gguf.export, lambda path: [path]),
}
_AWKWARD = (
    "  It's\t1234567개,  대박ㅋㅋ!!\r\n\n    def f():  \n가ೱ나 \u1100\u1161 e\u0301 😀 \uf914 \0 "
)


def files_of(runtime: str, path: Path) -> list[Path]:
    return RUNTIMES[check_choice("--format", runtime, RUNTIMES)].files(path)


def export(tokenizer: Tokenizer, path: Path, runtime: str) -> None:
    """Write the files, or refuse if the runtime would not give the same ids."""
    RUNTIMES[runtime].write(tokenizer, path, [*sample_lines(), _AWKWARD])
