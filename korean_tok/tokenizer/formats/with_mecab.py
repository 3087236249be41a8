"""`mecab+TOKENIZER`: MeCab cuts the text at encoding time, and no token crosses a cut."""

import functools
import re
from collections.abc import Iterator

from korean_tok.analysis.analyser import Analyser
from korean_tok.counting.recipe import compile_any_of
from korean_tok.support.files import dump_json
from korean_tok.tokenizer.base import Tokenizer
from korean_tok.tokenizer.offsets import starts_word
from korean_tok.tokenizer.token import Token

PREFIX = "mecab+"
WRAPPER_FILE = "mecab.json"
INNER = "inner."  # before the names of the wrapped files, so that no stock library loads them
# kortok's models (Park et al. 2020) read morphemes joined by spaces, with this for a real space.
_KORTOK_SPACE = "▃"


class WithMecab(Tokenizer):
    needs_mecab = True
    context_free = False

    def __init__(self, inner: Tokenizer, analyser: Analyser) -> None:
        super().__init__()
        self.name, self.algorithm = PREFIX + inner.name, inner.algorithm
        self._inner, self._analyser = inner, analyser
        self.family, self.byte_level = inner.family, inner.byte_level
        self._kortok = any(token.raw == f"▁{_KORTOK_SPACE}" for token in inner.tokens.values())
        self._added = re.compile(f"({compile_any_of(inner.matched_whole()).pattern})")
        self._piece_ids = functools.lru_cache(maxsize=1 << 16)(self._encode_piece)

    def _tokens(self) -> dict[int, Token]:
        if not self._kortok:
            return self._inner.tokens
        return {
            index: token._replace(
                surface=token.surface.replace(b" ", b"").replace(_KORTOK_SPACE.encode(), b" ")
            )
            for index, token in self._inner.tokens.items()
        }

    def _encode_piece(self, piece: str, before: str) -> list[int]:
        if not before:
            return self._inner.encode(piece)
        if starts_word(before, piece[0]):
            return self._inner.continuing(piece)
        return self._inner.encode_inside_word(piece)

    def _pieces(self, text: str) -> Iterator[str]:
        for index, part in enumerate(self._added.split(text)):
            yield from [part] if index % 2 else self._analyser.pieces(part)

    def _encode(self, text: str, add_special_tokens: bool) -> list[int]:
        ids: list[int] = []
        if self._kortok:
            pieces = [
                m.text.replace(" ", f" {_KORTOK_SPACE} ") for m in self._analyser.segment(text)
            ]
            ids = self._inner.encode(" ".join(" ".join(pieces).split()))
        else:
            before = ""
            for piece in self._pieces(text):
                ids += self._piece_ids(piece, before)
                before = " " if starts_word(piece[-1], "a") else "a"
        opening, closing = self._inner.frame() if add_special_tokens else ([], [])
        return opening + ids + closing

    def _decode(self, ids: list[int]) -> str:
        text = self._inner.decode(ids)
        return text.replace(" ", "").replace(_KORTOK_SPACE, " ") if self._kortok else text

    def role_ids(self) -> dict[str, int]:
        return self._inner.role_ids()

    def merges(self) -> dict[int, tuple[int, int]]:
        return self._inner.merges()

    def stages(self) -> tuple[list[str], list[str]]:
        normalizer, pre_tokenizer = self._inner.stages()
        return normalizer, ["MeCab cuts the text into morphemes", *pre_tokenizer]

    def files(self) -> dict[str, bytes]:
        files = {INNER + name: content for name, content in self._inner.files().items()}
        return files | {WRAPPER_FILE: dump_json({"format": 1, "mecab": self._analyser.stored()})}
