"""Kiwi, from the `kiwi` extra."""

import functools
from dataclasses import dataclass
from typing import Any

from korean_tok.analysis.analyser import Identity
from korean_tok.analysis.restoring import Restoring, Slice, aligned, opening_space, sliced
from korean_tok.analysis.tags import SEJONG
from korean_tok.support.extras import require


@functools.cache
def _open() -> Any:
    return require("kiwipiepy", "kiwi").Kiwi()


@functools.lru_cache(maxsize=4)
def _tokens(text: str) -> Any:
    return _open().tokenize(text)


@dataclass(frozen=True)
class Kiwi(Restoring):
    tags = SEJONG

    def identity(self) -> Identity:
        return Identity("kiwi", require("kiwipiepy", "kiwi").__version__)

    def check(self) -> None:
        require("kiwipiepy", "kiwi")

    def _slices(self, text: str) -> list[Slice]:
        pairs = [(token.form, token.tag) for token in _tokens(text)]
        return sliced(aligned(pairs, text), opening_space(text))

    def _guessed(self, text: str) -> set[str]:
        return {token.form for token in _tokens(text) if token.oov and token.tag[0] not in "SW"}
