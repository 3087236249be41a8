"""Tokenizers by name, and the jobs that start from one: inspect and export."""

import os
from collections.abc import Iterator
from importlib.resources import files
from pathlib import Path
from typing import TYPE_CHECKING, Any

from korean_tok.api.options import (
    MecabOptions,
    Paths,
    TextOptions,
    check_keywords,
    listed,
    reading_for,
)
from korean_tok.api.reading import read_all, report
from korean_tok.api.segmenting import setup_for
from korean_tok.corpus import sources
from korean_tok.errors import one_of
from korean_tok.export import gguf, tiktoken
from korean_tok.files import PathLike, check_writable
from korean_tok.mecab.analyser import MecabSetup
from korean_tok.tokenizer import folder, loading
from korean_tok.tokenizer.base import Tokenizer
from korean_tok.vocabulary import inspection

if TYPE_CHECKING:
    from typing_extensions import Unpack

DATA = Path(str(files("korean_tok") / "data"))
SAMPLE = DATA / "sample.txt"
_EXPORTS = {"tiktoken": tiktoken.export, "gguf": gguf.export}
_AWKWARD = (
    "  It's\t1234567개,  대박ㅋㅋ!!\r\n\n    def f():  \n가ೱ나 \u1100\u1161 e\u0301 😀 \uf914 \0 "
)


def load(name: PathLike, *, offline: bool = False, **options: "Unpack[MecabOptions]") -> Tokenizer:
    """A folder, a file, a hub id, `koalpaca` or `polyglot-ko`; `mecab+` before any runs MeCab."""
    check_keywords("load", options, MecabOptions)
    return loading.load(os.fspath(name), setup_for(options), offline=offline)


def loaded(
    tokenizer: Tokenizer | PathLike, setup: MecabSetup, offline: bool, first: str = ""
) -> Tokenizer:
    if isinstance(tokenizer, Tokenizer):
        return tokenizer
    return loading.load(os.fspath(tokenizer), setup, offline=offline, first=first)


def inspect(
    tokenizer: Tokenizer | PathLike,
    *,
    text: Paths | None = None,
    offline: bool = False,
    **options: "Unpack[TextOptions]",
) -> dict[str, Any]:
    """What a tokenizer is, and how morphemes shaped it: what `inspect --json` prints."""
    check_keywords("inspect", options, TextOptions)
    reading = reading_for(options)
    found = sources.find(listed(text), reading)

    def texts() -> Iterator[str]:
        yield from read_all(found, reading, "Encoding")
        report(reading)

    setup = setup_for(options)
    return inspection.inspect(loaded(tokenizer, setup, offline), setup, texts() if found else None)


def export(
    tokenizer: Tokenizer | PathLike, path: PathLike, *, format: str, offline: bool = False
) -> list[Path]:
    """Write a tokenizer for `tiktoken` or as `gguf`, and return the files. It may refuse."""
    write = _EXPORTS[one_of("--format", format, _EXPORTS)]
    check_writable(Path(path), apart_from=[] if isinstance(tokenizer, Tokenizer) else [tokenizer])
    probes = [*SAMPLE.read_text(encoding="utf-8").splitlines(), _AWKWARD]
    return write(loaded(tokenizer, MecabSetup(), offline, first=folder.MODEL), Path(path), probes)
