"""The runtimes that a tokenizer can be exported to."""

from pathlib import Path

from korean_tok.errors import one_of
from korean_tok.export import gguf, tiktoken
from korean_tok.shipped import sample_lines
from korean_tok.tokenizer.base import Tokenizer

RUNTIMES = {"tiktoken": tiktoken.export, "gguf": gguf.export}
_AWKWARD = (
    "  It's\t1234567개,  대박ㅋㅋ!!\r\n\n    def f():  \n가ೱ나 \u1100\u1161 e\u0301 😀 \uf914 \0 "
)


def export(tokenizer: Tokenizer, path: Path, runtime: str) -> list[Path]:
    """Write the files, once the runtime is seen to give the same ids on some test texts."""
    return RUNTIMES[one_of("--format", runtime, RUNTIMES)](
        tokenizer, path, [*sample_lines(), _AWKWARD]
    )
