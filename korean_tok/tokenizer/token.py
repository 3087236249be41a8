"""One entry of a vocabulary, described in the same way for every format."""

import codecs
import re
from collections.abc import Mapping
from typing import Literal, NamedTuple

from korean_tok.support.visible import format_token

Kind = Literal["text", "byte", "unknown", "special", "added"]
BYTE_PIECE = re.compile("<0x[0-9A-F]{2}>")  # how a byte-fallback token is written


class Token(NamedTuple):
    """One entry of a vocabulary.

    Attributes:
        raw: The token as its file writes it. For ` 바다`, that is `Ġë°Ķëĭ¤` in a byte-level BPE
            and `▁바다` in a SentencePiece model.
        surface: The UTF-8 bytes of the text that it stands for. They may be part of a character.
        kind: `text` for an ordinary token, `byte` for a byte-fallback token such as `<0xEB>`,
            `unknown` for the unknown token, `special` for a special token such as EOS, and
            `added` for any other token that is matched whole, before the text is split.
        prefix: A mark that is no part of the text, such as WordPiece's `##`.
    """

    raw: str
    surface: bytes
    kind: Kind = "text"
    prefix: str = ""

    @property
    def shown(self) -> str:
        """The token for people to read, with `␣` for a space and `<0xEB>` for a stray byte."""
        if self.kind == "byte":
            return format_byte_piece(self.surface[0])
        return self.prefix + format_token(self.surface or self.raw.encode())

    @property
    def text(self) -> str | None:
        """The token's text, or None if it holds part of a character."""
        try:
            return self.surface.decode()
        except UnicodeDecodeError:
            return None


class Merge(NamedTuple):
    """One rule of a BPE, as ids: where `left` stands before `right`, they join into `result`."""

    left: int
    right: int
    result: int


def continues_character(text: bytes) -> bool:
    """Return whether some UTF-8 starts with a continuation byte, inside a character."""
    return len(text) > 0 and text[0] & 0xC0 == 0x80


def ends_inside_character(text: bytes) -> bool:
    """Return whether some UTF-8 ends with a character that is begun and not finished."""
    decoder = codecs.getincrementaldecoder("utf-8")("ignore")
    decoder.decode(text)
    unfinished_bytes, _ = decoder.getstate()
    return len(unfinished_bytes) > 0


def index_by_raw(tokens: Mapping[int, Token]) -> dict[str, int]:
    """Return each token's id by its raw text, as a `tokenizer.json` keeps a vocabulary."""
    return {token.raw: index for index, token in tokens.items()}


def format_byte_piece(byte: int) -> str:
    return f"<0x{byte:02X}>"


def make_byte_token(piece: str) -> Token:
    """Return the token for a byte-fallback piece such as `<0xEB>`."""
    hex_digits = piece[3:5]
    return Token(piece, bytes.fromhex(hex_digits), "byte")
