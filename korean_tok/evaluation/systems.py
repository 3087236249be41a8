"""What can be compared: a tokenizer, or anything else that cuts text into pieces."""

import re
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from itertools import chain
from typing import Any

import numpy as np

from korean_tok import hangul
from korean_tok.errors import InputError
from korean_tok.evaluation.statistics import Array
from korean_tok.extras import require
from korean_tok.mecab.analyser import MecabSetup
from korean_tok.mecab.analysis import spaced_pieces
from korean_tok.tokenizer import offsets
from korean_tok.tokenizer.base import Tokenizer
from korean_tok.tokenizer.token import Token


class Batch:
    """Texts end to end, with what each byte is."""

    def __init__(self, texts: Sequence[str]) -> None:
        self.texts = texts
        joined = "".join(texts)
        self.content = joined.encode()
        self.bounds = np.cumsum([0, *(len(text.encode()) for text in texts)])
        data = np.frombuffer(self.content + b"\0", np.uint8)
        self.opens = data & 0xC0 != 0x80  # whether a character starts at each byte, or at the end
        self.char_of = np.cumsum(self.opens) - 1
        self.char_starts = np.flatnonzero(self.opens)
        self.char_bounds = self.char_of[self.bounds]
        codes = np.frombuffer((joined + " ").encode("utf-32-le"), "<u4")
        self.syllable = (codes >= hangul.FIRST) & (codes <= hangul.LAST)
        spaces = [ord(char) for char in set(joined + " ") if char.isspace()]
        self.solid = ~np.isin(codes, spaces)
        self.words = np.array([len(text.split()) for text in texts])

    def per_text(self, per_character: Array) -> Array:
        running: Array = np.concatenate([[0], np.cumsum(per_character)])[self.char_bounds]
        return running[1:] - running[:-1]


@dataclass(frozen=True)
class Cutting:
    """A system's tokens over a batch, with spans in the batch's bytes."""

    counts: Array  # tokens in each text
    ids: Array
    starts: Array
    ends: Array
    fallback: Array

    def cuts(self, batch: Batch) -> Array:
        """For each byte, whether a token ends before it. One that covers nothing cuts nothing."""
        cut = np.zeros(len(batch.opens), bool)
        cut[self.ends[self.ends > self.starts]] = True
        return cut


class System:
    def __init__(
        self,
        name: str,
        source: Tokenizer | Callable[[str], Iterable[Any]],
        *,
        needs_mecab: bool = False,
    ) -> None:
        self.name, self._source = name, source
        self.tokenizer = source if isinstance(source, Tokenizer) else None
        self.needs_mecab = self.tokenizer.needs_mecab if self.tokenizer else needs_mecab

    def _pieces(self, text: str) -> list[str]:
        assert not isinstance(self._source, Tokenizer)
        pieces = [p[0] if isinstance(p, tuple) else p for p in self._source(text)]
        if not all(isinstance(piece, str) for piece in pieces):
            raise InputError(f"{self.name} must return the pieces of a text, as strings.")
        if "".join(pieces) == text:
            return pieces
        return [re.sub("^##(?=.)", "", piece).replace("▁", " ") for piece in pieces]

    def _placed(self, texts: Sequence[str]) -> tuple[list[offsets.Placed], list[bool]]:
        if tokenizer := self.tokenizer:
            placed = tokenizer.place_many(texts)
            return placed, [
                tokenizer.decode(p.ids) != t for p, t in zip(placed, texts, strict=True)
            ]
        placed, lossy = [], []
        for text in texts:
            pieces = self._pieces(text)
            tokens = [Token(piece, piece.encode()) for piece in pieces]
            placed.append(offsets.place(text, [0] * len(tokens), tokens))
            lossy.append("".join("".join(pieces).split()) != "".join(text.split()))
        return placed, lossy

    def cut(self, batch: Batch) -> tuple[Cutting, Array]:
        """Its tokens, and for each text whether anything but a callable's whitespace was lost."""
        placed, lossy = self._placed(batch.texts)
        counts = np.array([len(one.ids) for one in placed], np.int64)
        ids, starts, ends, fallback = (
            np.fromiter(chain.from_iterable(one[column] for one in placed), np.int64)
            for column in range(4)
        )
        shift = np.repeat(batch.bounds[:-1], counts)
        return Cutting(counts, ids, starts + shift, ends + shift, fallback > 0), np.array(lossy)


def mecab_system(setup: MecabSetup, name: str = "mecab") -> System:
    return System(name, lambda text: spaced_pieces(setup.open(), text), needs_mecab=True)


def syllable_system() -> System:
    return System("every syllable", re.compile(r"\s*\S|\s+").findall)


def kiwi_system() -> System:
    kiwi = require("kiwipiepy", "kiwi").Kiwi()

    def pieces(text: str) -> list[str]:
        """Kiwi restores contractions, so its morphemes overlap: cut only where none spans."""
        spans = [(token.start, token.start + token.len) for token in kiwi.tokenize(text)]
        spanned = {at for start, end in spans for at in range(start + 1, end)}
        ends = sorted({min(end, len(text)) for _, end in spans} - spanned - {0} | {len(text)})
        return [text[start:end] for start, end in zip([0, *ends], ends, strict=False)]

    return System("kiwi", pieces)
