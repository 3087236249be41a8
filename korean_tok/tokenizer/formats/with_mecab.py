"""`mecab+TOKENIZER`: MeCab cuts the text at encoding time, and no token crosses a cut."""

import functools
import re
from collections.abc import Iterator

from korean_tok.analysis.analyser import Analyser
from korean_tok.counting.recipe import compile_any_of
from korean_tok.support.files import dump_json
from korean_tok.tokenizer.alignment import is_word_boundary
from korean_tok.tokenizer.base import Tokenizer
from korean_tok.tokenizer.settings import Settings, is_companion
from korean_tok.tokenizer.token import Merge, Token

MECAB_PREFIX = "mecab+"
WRAPPER_FILE = "mecab.json"
# The wrapped tokenizer's files are saved with this before their names. Otherwise a stock library
# would load them, and run them without MeCab.
INNER_PREFIX = "inner."

# kortok's models (Park et al. 2020) read morphemes joined by spaces, with this for a real space:
# `나는 간다` is given to them as `나 는 ▃ 간다`.
_KORTOK_SPACE = "▃"
_CACHED_PIECES = 1 << 16


class WithMecab(Tokenizer):
    """A `Tokenizer` that cuts text into morphemes, and has another tokenizer encode each one."""

    needs_mecab = True
    context_free = False

    def __init__(self, inner: Tokenizer, analyser: Analyser) -> None:
        super().__init__()
        self.name = MECAB_PREFIX + inner.name
        self.algorithm = inner.algorithm
        self.family = inner.family
        self.byte_level = inner.byte_level
        self._inner = inner
        self._analyser = analyser
        self._is_kortok = any(token.raw == f"▁{_KORTOK_SPACE}" for token in inner.tokens.values())
        self._added_pattern = re.compile(f"({compile_any_of(inner.matched_whole()).pattern})")
        self._encode_piece_cached = functools.lru_cache(_CACHED_PIECES)(self._encode_piece)

    def _read_tokens(self) -> dict[int, Token]:
        if not self._is_kortok:
            return self._inner.tokens
        tokens = {}
        for index, token in self._inner.tokens.items():
            surface = token.surface.replace(b" ", b"").replace(_KORTOK_SPACE.encode(), b" ")
            tokens[index] = token._replace(surface=surface)
        return tokens

    def _split_into_pieces(self, text: str) -> Iterator[str]:
        """Yield each morpheme with the whitespace before it, and each added token whole."""
        for position, part in enumerate(self._added_pattern.split(text)):
            if position % 2 == 1:  # `split` puts the added tokens at the odd positions
                yield part
            else:
                yield from self._analyser.split_into_pieces(part)

    def _encode_piece(self, piece: str, previous_char: str) -> list[int]:
        if not previous_char:  # only the first piece may have a space put in front of it
            return self._inner.encode(piece)
        if is_word_boundary(previous_char, piece[0]):
            return self._inner.continuing(piece)
        return self._inner.encode_inside_word(piece)

    def _encode_by_piece(self, text: str) -> list[int]:
        ids = []
        previous_char = ""
        for piece in self._split_into_pieces(text):
            ids += self._encode_piece_cached(piece, previous_char)
            # All that matters is whether the piece ends a word. Two stand-ins for its last
            # character let the cache serve far more calls.
            previous_char = " " if is_word_boundary(piece[-1], "a") else "a"
        return ids

    def _encode_for_kortok(self, text: str) -> list[int]:
        words = []
        for morpheme in self._analyser.segment(text):
            words += morpheme.text.replace(" ", f" {_KORTOK_SPACE} ").split()
        return self._inner.encode(" ".join(words))

    def _encode(self, text: str, add_special_tokens: bool) -> list[int]:
        ids = self._encode_for_kortok(text) if self._is_kortok else self._encode_by_piece(text)
        if not add_special_tokens:
            return ids
        opening, closing = self._inner.frame()
        return opening + ids + closing

    def _decode(self, ids: list[int]) -> str:
        text = self._inner.decode(ids)
        if self._is_kortok:
            return text.replace(" ", "").replace(_KORTOK_SPACE, " ")
        return text

    def settings(self) -> Settings:
        return self._inner.settings()

    def role_ids(self) -> dict[str, int]:
        return self._inner.role_ids()

    def list_merge_ids(self) -> list[Merge]:
        return self._inner.list_merge_ids()

    def merges(self) -> dict[int, tuple[int, int]]:
        return self._inner.merges()

    def stages(self) -> tuple[list[str], list[str]]:
        normalizer, pre_tokenizer = self._inner.stages()
        return normalizer, ["MeCab cuts the text into morphemes", *pre_tokenizer]

    def files(self) -> dict[str, bytes]:
        companions = self._inner.companions
        inner_files = {name: companions[name] for name in companions if is_companion(name)}
        inner_files |= self._inner.files()
        files = {INNER_PREFIX + name: content for name, content in inner_files.items()}
        files[WRAPPER_FILE] = dump_json({"format": 1, "mecab": self._analyser.to_record()})
        return files
