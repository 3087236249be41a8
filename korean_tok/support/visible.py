"""Makes the user's text and tokens safe to print, and shows what would be invisible in them."""

import functools
import unicodedata

VISIBLE_SPACE = "␣"

_SHORT_ESCAPES = {"\n": "\\n", "\r": "\\r", "\t": "\\t"}
# Unicode's categories for controls, format characters, surrogates, and the separators of lines,
# paragraphs and words.
_INVISIBLE_CATEGORIES = {"Cc", "Cf", "Cs", "Zl", "Zp", "Zs"}
# Python's `surrogateescape` decodes a byte that is not valid UTF-8 to this code plus the byte.
_ESCAPED_BYTE_BASE = 0xDC00
_ESCAPED_BYTES = range(0xDC80, 0xDD00)


def _escape(char: str) -> str:
    code = ord(char)
    if code in _ESCAPED_BYTES:
        return f"<0x{code - _ESCAPED_BYTE_BASE:02X}>"
    if char == " " or unicodedata.category(char) not in _INVISIBLE_CATEGORIES:
        return char
    if char in _SHORT_ESCAPES:
        return _SHORT_ESCAPES[char]
    if code <= 0xFFFF:
        return f"\\u{code:04x}"
    return f"\\U{code:08x}"


def make_printable(text: str) -> str:
    """Escape control and invisible characters, so that no text can drive a terminal."""
    if text.isprintable():
        return text
    return "".join(map(_escape, text))


@functools.lru_cache(maxsize=1 << 12)  # a text uses the same few tokens again and again
def format_token(token: bytes) -> str:
    """Show a token with `␣` for each space, and `<0xEB>` for each byte of a partial character."""
    text = make_printable(token.decode(errors="surrogateescape"))
    # A real ␣ in the token is escaped first, so that it is not taken for a space.
    return text.replace(VISIBLE_SPACE, "\\u2423").replace(" ", VISIBLE_SPACE)
