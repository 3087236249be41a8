"""Any other analyser in MeCab's place."""

import re
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from typing import Any

from korean_tok.errors import InputError
from korean_tok.mecab.analysis import WORD_BREAK, words

Segmenter = Callable[[str], Iterable[Any]]


def checked_pieces(segmenter: Segmenter, text: str) -> list[tuple[str, str]]:
    """A segmenter's `(piece, tag)` pairs without whitespace. They must spell the text."""
    pieces = []
    for item in segmenter(text):
        piece, tag = (item, "X") if isinstance(item, str) else item[:2]
        pieces += [(part, re.sub(r"\s", "_", str(tag))) for part in piece.split()]
    spelt = "".join(piece for piece, _ in pieces)
    if spelt != "".join(text.split()):
        raise InputError(
            f"the segmenter's pieces spell {spelt[:60]!r} for the text {text[:60]!r}. It must "
            "return slices of the text in order; only whitespace may be left out."
        )
    return pieces


def callable_name(function: object) -> str:
    return str(getattr(function, "__name__", type(function).__name__))


@dataclass(frozen=True)
class CustomSetup:
    """A function from a text to its pieces, or to `(piece, tag)` pairs."""

    segmenter: Segmenter
    user_words: tuple[str, ...] = ()

    def open(self) -> "CustomSetup":
        return self

    def identity(self) -> dict[str, str]:
        name = f"custom:{callable_name(self.segmenter)}"
        return {"analyser": name, "dictionary": "none", "user_words": "none"}

    def analyse_alone(self, words: Sequence[str]) -> list[str]:
        return list(map(self.analyse, words))

    def analyse(self, text: str) -> str:
        pending = checked_pieces(self.segmenter, text)[::-1]
        analyses = []
        for word in words(text):
            analysis = []
            for run in word.split():
                left = len(run)
                while left:
                    piece, tag = pending.pop()
                    if len(piece) > left:  # the segmenter joined two words
                        pending.append((piece[left:], tag))
                        piece = piece[:left]
                    analysis.append(f"{len(piece.encode())}/{tag} ")
                    left -= len(piece)
            analyses.append("".join(analysis))
        return WORD_BREAK.join(analyses)
