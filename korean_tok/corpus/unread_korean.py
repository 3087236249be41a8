"""Check the outcome of reading a file of lines: that the Korean which it holds came through.

A wrong --format may drop it, and escapes may hide it. For records, `formats/field_coverage.py`
makes the same check.
"""

import re
from collections.abc import Iterable, Iterator

from korean_tok.corpus.reading import LITTLE_KOREAN, Reading, is_next_to_none
from korean_tok.support import hangul

_MEASURED_CHARACTERS = 1 << 14  # at the start of a file
_PLENTY = 10  # Korean characters

# Two syllables in a row, such as 학교, in the ways that programs spell them in other characters.
_DISGUISED = re.compile(
    r"(?:\\u[a-dA-D][0-9a-fA-F]{3}"  # in JSON: \ud559
    r"|&#(?:x[a-dA-D][0-9a-fA-F]{3}|[45][0-9]{4});"  # in HTML: &#54617;
    r"|(?:%|\\x)[eE][a-dA-D](?:(?:%|\\x)[89abAB][0-9a-fA-F]){2}"  # in a URL or bytes: %ED%95%99
    r"|[êëìí][\x80-\xbf\u0152-\u2122]{2}"  # in UTF-8 that was once read as Latin-1: í•™
    r"){2}"
)


def watch(
    texts: Iterable[str], head: str, file_format: str, name: str, reading: Reading
) -> Iterator[str]:
    """Pass a file's texts on, and warn if they have next to none of the Korean in its `head`."""
    head = head[:_MEASURED_CHARACTERS]
    disguised = _DISGUISED.findall(head)
    korean_held = hangul.count_korean(head) + 2 * len(disguised)

    korean_read = 0
    is_enough = korean_held < _PLENTY
    for text in texts:
        if not is_enough:
            korean_read += hangul.count_korean(text)
            is_enough = not is_next_to_none(korean_read, korean_held)
        yield text
    if is_enough:
        return

    if disguised:
        cause = f"Its Korean is spelt as in {disguised[0]}, so decode it first"
    else:
        cause = "Name another --format"
    reading.warn(
        LITTLE_KOREAN, f"{name}: next to no Korean is read from it as {file_format}. {cause}."
    )
