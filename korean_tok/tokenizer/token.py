"""One entry of a vocabulary, whatever the format."""

import re
from typing import Literal, NamedTuple

from korean_tok.support.visible import format_token

# `byte` is a fallback piece such as <0xEB>; `added` is matched whole, before any splitting.
Kind = Literal["text", "byte", "unknown", "special", "added"]
BYTE_PIECE = re.compile("<0x[0-9A-F]{2}>")


class Token(NamedTuple):
    raw: str  # as the file spells it
    surface: bytes  # the text that it stands for
    kind: Kind = "text"
    prefix: str = ""  # a mark that is no part of the text, such as WordPiece's ##

    @property
    def shown(self) -> str:
        if self.kind == "byte":
            return byte_piece(self.surface[0])
        return self.prefix + format_token(self.surface or self.raw.encode())

    @property
    def text(self) -> str | None:
        """Its text, unless it holds part of a character."""
        try:
            return self.surface.decode()
        except UnicodeDecodeError:
            return None


def byte_piece(byte: int) -> str:
    return f"<0x{byte:02X}>"


def byte_token(piece: str) -> Token:
    return Token(piece, bytes.fromhex(piece[3:5]), "byte")
