"""Guess a file's encoding from a sample of its bytes.

Korean text is published in UTF-8, UTF-16 or CP949, the encoding of Korean Windows. The sample is
decoded in each, and judged by how much the result looks like real text.
"""

import codecs
import re
from collections.abc import Callable

from korean_tok.support.errors import InputError

Warn = Callable[[str], None]
SAMPLE_BYTES = 1 << 16

# With this error handler, undecodable bytes become a lone surrogate, which no valid text holds.
# The record that has one can then be named, or skipped, without losing its neighbours.
MARK_BAD_BYTES = "korean_tok.mark"
_BAD = "\udcff"
codecs.register_error(MARK_BAD_BYTES, lambda error: (_BAD, getattr(error, "end", 0)))

# UTF-32 comes first, because its little-endian mark starts with that of UTF-16.
_BYTE_ORDER_MARKS = (
    (codecs.BOM_UTF32_LE, "utf-32-le"),
    (codecs.BOM_UTF32_BE, "utf-32-be"),
    (codecs.BOM_UTF8, "utf-8"),
    (codecs.BOM_UTF16_LE, "utf-16-le"),
    (codecs.BOM_UTF16_BE, "utf-16-be"),
)
_ASCII = re.compile("[\0-\x7f]+")
# What everyday text is made of: printable ASCII, Hangul, the middle dot, curly quotes and `…`.
_ORDINARY = re.compile("[\t\n\r -~가-힣ㄱ-ㅣ·‘-…]+")
# Two or more syllables that touch no Latin letter: `치킨`, but not `caf치킨`.
_KOREAN_WORD = re.compile("(?<![A-Za-z가-힣])[가-힣]{2,}(?![A-Za-z가-힣])")

_MAX_CHANCE_KOREAN = 2  # Korean characters that another encoding's bytes may spell in UTF-8
_MAX_NUL_SHARE = 0.25  # of UTF-8 text; in UTF-16, every ASCII character has a NUL byte
_MAX_ODD_SHARE = 0.1  # of UTF-16 text, for characters that are not ordinary
_MAX_ACCENT_SHARE = 0.05  # of text that is ASCII with a few accents
_MAX_STRAY_BYTES = 2  # bad bytes that are taken for damage, whatever else the sample holds
_MIN_KOREAN_PER_BAD_BYTE = 2  # in damaged UTF-8
# The next four are shares of the characters outside ASCII.
_MAX_BAD_SHARE_IN_UTF8 = 0.2
_MAX_BAD_SHARE_IN_CP949 = 0.05
_MIN_KOREAN_SHARE_IN_CP949 = 0.5
_MIN_STANDARD_SHARE = 0.9


class EncodingError(InputError):
    """No encoding fits a file, or two do."""

    def __init__(self, name: str, problem: str) -> None:
        super().__init__(f"{name}: {problem}. Name its encoding with --encoding.")
        self.problem = problem


def _decode_sample(sample: bytes, encoding: str) -> str:
    # A sample of full size may stop in the middle of a character, which is no fault.
    is_whole_file = len(sample) < SAMPLE_BYTES
    decoder = codecs.getincrementaldecoder(encoding)(MARK_BAD_BYTES)
    return decoder.decode(sample, final=is_whole_file)


def _count_standard(characters: str) -> int:
    """Count the characters of KS X 1001, the standard set that EUC-KR stores in two bytes."""
    return sum(len(char.encode("euc_kr", "ignore")) == 2 for char in characters)


def _count_common_korean(text: str) -> int:
    """Count the jamo and the 2,350 common syllables. Misread bytes often spell the rare ones."""
    korean = "".join(re.findall("[가-힣ㄱ-ㅣ]", text))
    return _count_standard(korean)


def _count_odd(text: str) -> int:
    return len(_ORDINARY.sub("", text))


def _choose_byte_order(encoding: str, sample: bytes) -> str:
    """Return `encoding` with `-le` or `-be`, whichever gives the more ordinary text."""

    def measure_oddness(candidate: str) -> int:
        text = _decode_sample(sample, candidate)
        return _count_odd(text) - _count_common_korean(text)

    return min(f"{encoding}-le", f"{encoding}-be", key=measure_oddness)


def _resolve_user_encoding(encoding: str, sample: bytes, name: str, warn: Warn) -> str:
    """Return the codec for the user's --encoding. Warn if the file looks like UTF-8 instead."""
    encoding = codecs.lookup(encoding).name
    if not encoding.startswith("utf-8"):
        as_utf8 = _decode_sample(sample, "utf-8")
        if _BAD not in as_utf8 and _count_common_korean(as_utf8) > _MAX_CHANCE_KOREAN:
            warn(f"{name} reads as Korean in UTF-8. Check --encoding {encoding}.")
    if encoding in ("utf-16", "utf-32"):
        return _choose_byte_order(encoding, sample)
    if encoding == "euc_kr":
        return "cp949"  # which is EUC-KR with the rare syllables added
    return encoding


def _detect_unmarked_utf16(sample: bytes) -> str | None:
    """Detect UTF-16 with no byte order mark: it reads as ordinary text, and its bytes do not."""
    as_utf8 = _decode_sample(sample, "utf-8")
    if _BAD not in as_utf8 and as_utf8.count("\0") <= _MAX_NUL_SHARE * len(as_utf8):
        return None
    if b"\0" not in sample and _BAD not in _decode_sample(sample, "cp949"):
        return None
    for encoding in ("utf-16-le", "utf-16-be"):
        text = _decode_sample(sample, encoding)
        if _BAD not in text and _count_odd(text) / len(text) < _MAX_ODD_SHARE:
            return encoding
    return None


def detect_from_start(sample: bytes, name: str, encoding: str | None, warn: Warn) -> str | None:
    """Return the encoding that a file's first bytes settle, or None if it is UTF-8 or CP949.

    `encoding` is the user's --encoding, which only a byte order mark overrules.
    """
    for mark, marked_encoding in _BYTE_ORDER_MARKS:
        if sample.startswith(mark):
            return marked_encoding
    if encoding:
        return _resolve_user_encoding(encoding, sample, name, warn)
    return _detect_unmarked_utf16(sample)


def _is_also_cp949(as_utf8: str, as_cp949: str) -> bool:
    """Whether valid UTF-8 might well be CP949. The bytes of `ġŲ` are `치킨` in CP949."""
    utf8_letters = _ASCII.sub("", as_utf8)
    cp949_letters = _ASCII.sub("", as_cp949)
    is_all_korean = _count_common_korean(cp949_letters) == len(cp949_letters) == len(utf8_letters)
    if not is_all_korean or not _KOREAN_WORD.search(as_cp949):
        return False
    # A few accents in much ASCII, as in source code, are far likelier than a word of CP949.
    is_latin1 = max(utf8_letters) <= "ÿ"
    has_a_few_accents = is_latin1 and len(utf8_letters) / len(as_utf8) < _MAX_ACCENT_SHARE
    return not has_a_few_accents


def _is_damaged_utf8(as_utf8: str) -> bool:
    """Whether a sample with bad bytes has so many good characters that it is still UTF-8."""
    letters = _ASCII.sub("", as_utf8)
    bad = letters.count(_BAD)
    if _count_common_korean(letters) >= _MIN_KOREAN_PER_BAD_BYTE * bad:
        return True
    return bad / len(letters) <= _MAX_BAD_SHARE_IN_UTF8


def _is_cp949(as_cp949: str) -> bool:
    letters = _ASCII.sub("", as_cp949)
    korean = _count_common_korean(letters)
    bad = letters.count(_BAD)
    if not korean:
        return False
    is_mostly_korean = korean > _MIN_KOREAN_SHARE_IN_CP949 * len(letters)
    if is_mostly_korean and bad / len(letters) <= _MAX_BAD_SHARE_IN_CP949:
        return True
    # Text may be mostly hanja or symbols, as in `大韓民國은 民主共和國이다`. It then keeps to the
    # standard set, which the bytes of other encodings do not.
    return not bad and _count_standard(letters) / len(letters) >= _MIN_STANDARD_SHARE


def choose_utf8_or_cp949(sample: bytes, name: str) -> str:
    """Return `utf-8` or `cp949`, for a sample that starts near the first byte outside ASCII.

    A few bad bytes do not rule an encoding out: they are reported later, with their line.
    Raises EncodingError if neither encoding fits, or both do.
    """
    as_utf8 = _decode_sample(sample, "utf-8")
    as_cp949 = _decode_sample(sample, "cp949")
    if _BAD not in as_utf8:
        if _is_also_cp949(as_utf8, as_cp949):
            raise EncodingError(name, "it reads both as UTF-8 and as CP949")
        return "utf-8"
    if _is_damaged_utf8(as_utf8):
        return "utf-8"
    if _is_cp949(as_cp949):
        return "cp949"
    if as_utf8.count(_BAD) <= _MAX_STRAY_BYTES and b"\0" not in sample:
        return "utf-8"
    raise EncodingError(name, "it is not text in UTF-8, UTF-16 or CP949")
