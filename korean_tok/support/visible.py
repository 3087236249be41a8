"""Users' text made safe and legible for display."""

import unicodedata

SPACE = "␣"
_SHORT = {"\n": "\\n", "\r": "\\r", "\t": "\\t"}
_INVISIBLE = {"Cc", "Cf", "Cs", "Zl", "Zp", "Zs"}


def _escape(char: str) -> str:
    code = ord(char)
    if 0xDC80 <= code <= 0xDCFF:  # a byte that is not a whole character
        return f"<0x{code - 0xDC00:02X}>"
    if char == " " or unicodedata.category(char) not in _INVISIBLE:
        return char
    return _SHORT.get(char) or (f"\\u{code:04x}" if code <= 0xFFFF else f"\\U{code:08x}")


def make_printable(text: str) -> str:
    """Spell out control and invisible characters, so that no text can drive a terminal."""
    return text if text.isprintable() else "".join(map(_escape, text))


def format_token(token: bytes) -> str:
    """A token with visible spaces, and `<0xEB>` for each byte of a partial character."""
    text = token.decode(errors="surrogateescape")
    return make_printable(text).replace(SPACE, "\\u2423").replace(" ", SPACE)
