"""Check the outcome of reading a file: that the Korean which it holds came through.

A wrong --format may drop it, and escapes may hide it. Records may also have it in a field that is
not read, which `formats/korean_by_field.py` looks for.
"""

import re
from collections.abc import Iterable, Iterator

from korean_tok.corpus.reading import LITTLE_KOREAN, Reading, is_next_to_none
from korean_tok.support import hangul

HEAD_CHARACTERS = 1 << 14  # at the start of a file
_MIN_KOREAN_TO_JUDGE = 10  # characters

# Two syllables in a row, such as 학교, in the ways that programs spell them in other characters.
_DISGUISED = re.compile(
    r"(?:\\u[a-dA-D][0-9a-fA-F]{3}"  # in JSON: \ud559
    r"|&#(?:x[a-dA-D][0-9a-fA-F]{3}|[45][0-9]{4});"  # in HTML: &#54617;
    r"|(?:%|\\x)[eE][a-dA-D](?:(?:%|\\x)[89abAB][0-9a-fA-F]){2}"  # in a URL or bytes: %ED%95%99
    r"|[êëìí][\x80-\xbf\u0152-\u2122]{2}"  # in UTF-8 that was once read as Latin-1: í•™
    r"|[\xb0-\xc8][\xa1-\xfe]"  # in CP949 that was: ÇÐ
    r"){2}"
    r"|\x0e(?:[0-H][!-~]){2}"  # in ISO-2022-KR, where a control character starts each word
)
# What is left of a word that was once decoded in the wrong encoding. A lost quote is shorter.
_DESTROYED = re.compile("\ufffd{4,}")


def _is_destroyed(head: str) -> bool:
    """Whether a file's start has more replacement characters in place of words than Korean."""
    destroyed = sum(map(len, _DESTROYED.findall(head, 0, HEAD_CHARACTERS)))
    if destroyed < _MIN_KOREAN_TO_JUDGE:
        return False
    return destroyed > hangul.count_korean(head[:HEAD_CHARACTERS])


def check(head: str, korean_read: int, file_format: str, name: str, reading: Reading) -> None:
    """Warn if the Korean that was read is next to none of what a file's `head` alone holds."""
    head = head[:HEAD_CHARACTERS]
    if _is_destroyed(head):
        reading.warn(
            LITTLE_KOREAN,
            f"{name}: it has \ufffd in place of words, so it was once decoded in the wrong "
            "encoding. Make it again from its source.",
        )
        return

    disguised = _DISGUISED.findall(head)
    korean_held = hangul.count_korean(head) + 2 * len(disguised)
    if korean_held < _MIN_KOREAN_TO_JUDGE or not is_next_to_none(korean_read, korean_held):
        return
    fix = "Name another --format"
    if disguised:
        fix = f"Its Korean is spelt as in {disguised[0]}, so decode it first"
    reading.warn(
        LITTLE_KOREAN, f"{name}: next to no Korean is read from it as {file_format}. {fix}."
    )


def watch(
    texts: Iterable[str], head: str, file_format: str, name: str, reading: Reading
) -> Iterator[str]:
    """Pass a file's texts on, and `check` them at the end."""
    korean_read = 0
    is_in_doubt = True
    for text in texts:
        if is_in_doubt:  # counting can stop once it is enough for any head
            korean_read += hangul.count_korean(text)
            is_in_doubt = is_next_to_none(korean_read, min(len(head), HEAD_CHARACTERS))
        yield text
    if is_in_doubt or _is_destroyed(head):
        check(head, korean_read, file_format, name, reading)
