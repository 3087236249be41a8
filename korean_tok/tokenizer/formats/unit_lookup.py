"""Tokenizers of fixed units that no stock format can run: MeCab's morphemes, and jamo."""

import functools
import re
from abc import abstractmethod
from collections.abc import Iterator, Sequence
from itertools import accumulate, chain, groupby, islice
from typing import Any

from korean_tok.analysis.analyser import Analyser
from korean_tok.counting.recipe import compile_any_of
from korean_tok.support import hangul
from korean_tok.support.files import dump_json
from korean_tok.tokenizer import offsets, tokenizer_json
from korean_tok.tokenizer.base import Family, Tokenizer
from korean_tok.tokenizer.formats.stock import compile_document
from korean_tok.tokenizer.patterns import GPT2
from korean_tok.tokenizer.token import Kind, Token, byte_piece, byte_token

UNITS_FILE = "units.json"
_KINDS: dict[str, Kind] = {
    "text": "text",
    "syllable": "text",
    "byte": "byte",
    "special": "special",
    "added": "added",
}
_JAMO_RUN = re.compile("[\u1100-\u11ff]+")
Step = tuple[int, int, bool]  # an id, the bytes that it covers, and whether it is a fallback


class UnitTokenizer(Tokenizer):
    """Each unit is a token; what has none falls back to its characters, then to bytes.

    `entries` lists the vocabulary in id order as `[kind, text]`. The kind `syllable` is text that
    is there only to fall back to.
    """

    family = Family.LOOKUP
    context_free = False

    def __init__(self, entries: Sequence[Sequence[str]], name: str) -> None:
        super().__init__()
        self.name, self._entries = name, entries
        by_kind: dict[str, dict[str, int]] = {kind: {} for kind in _KINDS}
        for index, (kind, text) in enumerate(entries):
            by_kind[kind][text] = index
        self._units = by_kind["text"]
        self._ids = by_kind["syllable"] | self._units
        self._bytes = [by_kind["byte"][byte_piece(byte)] for byte in range(256)]
        self._added = by_kind["special"] | by_kind["added"]
        self._added_pattern = re.compile(f"({compile_any_of(self._added).pattern})")

    def _tokens(self) -> dict[int, Token]:
        return {
            index: byte_token(text) if kind == "byte" else Token(text, text.encode(), _KINDS[kind])
            for index, (kind, text) in enumerate(self._entries)
        }

    def _as_bytes(self, char: str) -> list[Step]:
        return [(self._bytes[byte], 1, True) for byte in char.encode()]

    def _character(self, char: str, fallback: bool) -> list[Step]:
        if char in self._ids:
            return [(self._ids[char], len(char.encode()), fallback)]
        return self._as_bytes(char)

    @abstractmethod
    def _plain_steps(self, text: str) -> Iterator[Step]: ...

    def _steps(self, text: str) -> Iterator[Step]:
        for index, part in enumerate(self._added_pattern.split(text)):
            if index % 2:
                yield self._added[part], len(part.encode()), False
            elif part:
                yield from self._plain_steps(part)

    def _encode(self, text: str, add_special_tokens: bool) -> list[int]:
        opening = (
            self._added.get(self.settings().roles.get("bos", "")) if add_special_tokens else None
        )
        return ([] if opening is None else [opening]) + [step[0] for step in self._steps(text)]

    def place_many(self, texts: Sequence[str]) -> list[offsets.Placed]:
        return list(map(self._place, texts))

    def _place(self, text: str) -> offsets.Placed:
        steps = list(self._steps(text))
        ends = list(accumulate(size for _, size, _ in steps))
        return offsets.end_to_end([step[0] for step in steps], ends, [step[2] for step in steps])

    def _decode(self, ids: list[int]) -> str:
        return b"".join(self.tokens[index].surface for index in ids).decode(errors="replace")

    def _stored(self) -> dict[str, Any]:
        return {"format": 1, "tokens": self._entries}

    def files(self) -> dict[str, bytes]:
        return {UNITS_FILE: dump_json(self._stored())}


class MorphemeTokenizer(UnitTokenizer):
    algorithm = "morpheme lookup"
    needs_mecab = True

    def __init__(self, entries: Sequence[Sequence[str]], name: str, analyser: Analyser) -> None:
        super().__init__(entries, name)
        self.analyser = analyser
        self._remembered = functools.lru_cache(1 << 16)(lambda p: tuple(self._piece_steps(p)))

    def _plain_steps(self, text: str) -> Iterator[Step]:
        return chain.from_iterable(map(self._remembered, self.analyser.pieces(text)))

    def _piece_steps(self, piece: str) -> Iterator[Step]:
        bare = piece.lstrip()
        lead = piece[: len(piece) - len(bare)]
        # The last space goes with the morpheme, or else with its first syllable, if it can.
        whole = next((w for w in (f" {bare}", bare) if piece.endswith(w) and w in self._units), "")
        first = f" {bare[:1]}"
        head = whole or (first if lead.endswith(" ") and first in self._ids else "")
        start = len(lead) - head.startswith(" ")
        for char in piece[:start]:
            yield from self._character(char, False)
        if head:
            yield self._ids[head], len(head.encode()), not whole
        for char in piece[start + len(head) :]:
            yield from self._character(char, True)

    def stages(self) -> tuple[list[str], list[str]]:
        return [], ["MeCab cuts the text into morphemes"]

    def _stored(self) -> dict[str, Any]:
        return super()._stored() | {"unit": "morpheme", "mecab": self.analyser.stored()}


class JamoTokenizer(UnitTokenizer):
    """A stock decoder cannot put jamo together again, so this has a format of its own."""

    algorithm = "jamo lookup"
    cuts_jamo = True

    def _plain_steps(self, text: str) -> Iterator[Step]:
        for char in text:
            if hangul.is_syllable(char):
                parts = hangul.decompose(char)
                for jamo, size in zip(parts, (1, 2) if len(parts) == 2 else (1, 1, 1), strict=True):
                    yield self._ids[jamo], size, False
            elif _JAMO_RUN.match(char):  # as bytes, so that decoding leaves NFD text as it was
                yield from self._as_bytes(char)
            else:
                yield from self._character(char, False)

    def _decode(self, ids: list[int]) -> str:
        text = ""
        for is_text, run in groupby(ids, lambda index: self.tokens[index].kind == "text"):
            part = super()._decode(list(run))
            text += hangul.compose(part) if is_text else part
        return text

    def stages(self) -> tuple[list[str], list[str]]:
        return [], ["takes each syllable apart into jamo"]

    def _stored(self) -> dict[str, Any]:
        return super()._stored() | {"unit": "jamo"}


class JamoBpeTokenizer(JamoTokenizer):
    algorithm = "BPE over jamo"

    def __init__(
        self, entries: Sequence[Sequence[str]], merges: Sequence[Sequence[str]], name: str
    ) -> None:
        super().__init__(entries, name)
        self._merges = merges
        vocab = self._units | {byte_piece(byte): index for byte, index in enumerate(self._bytes)}
        model = tokenizer_json.bpe_model(vocab, merges, byte_fallback=True)
        document = tokenizer_json.document(
            model, [], pre_tokenizer=tokenizer_json.split_stage(GPT2)
        )
        self._backend = compile_document(document, name)

    def _runs(self, text: str) -> Iterator[tuple[str, list[int]]]:
        """Jamo that the text itself has go as bytes, so that decoding leaves them as they were."""
        for index, part in enumerate(re.split(f"({_JAMO_RUN.pattern})", text)):
            if index % 2:
                yield part, [self._bytes[byte] for byte in part.encode()]
            elif part:
                yield part, self._backend.encode(hangul.to_jamo(part), add_special_tokens=False).ids

    def _encode(self, text: str, add_special_tokens: bool) -> list[int]:
        if add_special_tokens or self._added_pattern.search(text):
            return super()._encode(text, add_special_tokens)
        return [index for _, ids in self._runs(text) for index in ids]

    def _plain_steps(self, text: str) -> Iterator[Step]:
        for part, ids in self._runs(text):
            sizes = (size for _, size, _ in JamoTokenizer._plain_steps(self, part))
            for index in ids:
                is_byte = self.tokens[index].kind == "byte"
                letters = 1 if is_byte else len(self.tokens[index].raw)
                yield index, sum(islice(sizes, letters)), is_byte

    def merges(self) -> dict[int, tuple[int, int]]:
        return {self._ids[a + b]: (self._ids[a], self._ids[b]) for a, b in self._merges}

    def _stored(self) -> dict[str, Any]:
        return super()._stored() | {"format": 2, "merges": self._merges}
