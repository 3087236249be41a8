"""Kiwi, from the `kiwi` extra."""

import functools
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from korean_tok.analysis import notation
from korean_tok.analysis.analyser import Analyser, Identity
from korean_tok.analysis.tags import SEJONG
from korean_tok.extras import require


@functools.cache
def _open() -> Any:
    return require("kiwipiepy", "kiwi").Kiwi()


@dataclass(frozen=True)
class Kiwi(Analyser):
    tags = SEJONG

    def identity(self) -> Identity:
        return Identity("kiwi", require("kiwipiepy", "kiwi").__version__)

    def check(self) -> None:
        require("kiwipiepy", "kiwi")

    def _slices(self, text: str) -> list[tuple[str, str]]:
        """Kiwi restores contractions, so its morphemes overlap: cut only where none spans."""
        tokens = _open().tokenize(text)
        spans = [(token.start, min(token.start + token.len, len(text))) for token in tokens]
        spanned = {at for start, end in spans for at in range(start + 1, end)}
        ends = sorted({end for _, end in spans} - spanned - {0} | {len(text)})
        pending = [(end, token.tag) for (_, end), token in zip(spans, tokens, strict=True)][::-1]
        slices = []
        for start, end in zip([0, *ends], ends, strict=False):
            tags = []
            while pending and pending[-1][0] <= end:
                tags.append(pending.pop()[1])
            slices.append((text[start:end], "+".join(tags) or "UN"))
        return slices

    def pieces(self, text: str) -> Sequence[str]:
        """A name of several words stays one piece."""
        return [piece for piece, _ in self._slices(text)]

    def analyse(self, text: str) -> str:
        return notation.written(text, self._slices(text))
