"""Decide a file's encoding, once, from a sample of its bytes.

A byte order mark or --encoding settles it. Otherwise a file is UTF-8 if it is valid as that, and
chardet is asked about any other. We accept only the encodings that Korean is published in.
"""

import codecs
import re
from collections.abc import Callable

from korean_tok.support import hangul
from korean_tok.support.errors import InputError

Warn = Callable[[str], None]
SAMPLE_BYTES = 1 << 16

# UTF-32 comes first, because its little-endian mark starts with that of UTF-16.
_BYTE_ORDER_MARKS = (
    (codecs.BOM_UTF32_LE, "utf-32-le"),
    (codecs.BOM_UTF32_BE, "utf-32-be"),
    (codecs.BOM_UTF8, "utf-8"),
    (codecs.BOM_UTF16_LE, "utf-16-le"),
    (codecs.BOM_UTF16_BE, "utf-16-be"),
)
_KOREAN_ENCODINGS = ("utf-8", "utf-16-le", "utf-16-be", "utf-32-le", "utf-32-be", "cp949")
# CP949, the encoding of Korean Windows, is EUC-KR with the rare syllables added.
_SUPERSETS = {"euc_kr": "cp949", "ascii": "utf-8"}

# A word, from its first byte outside ASCII. The second byte of a character may be an ASCII letter.
_WORD = re.compile(rb"[\x80-\xff][\x40-\xff]*")
_KOREAN_WORD = re.compile(r"(?<!\w)[가-힣]{2,}(?!\w)")
_MAX_STRAY_WORDS = 2  # so few say nothing of the encoding, and are taken for damage


class EncodingError(InputError):
    """A file is not in an encoding of Korean, as far as can be told."""

    FIX = "Save it as UTF-8, or name its encoding with --encoding"

    def __init__(self, name: str, guess: str | None) -> None:
        self.problem = "it does not look like text in UTF-8, UTF-16 or CP949"
        if guess:
            self.problem += f" (the likeliest encoding is {guess})"
        super().__init__(f"{name}: {self.problem}. {self.FIX}.")


def _decode_sample(sample: bytes, encoding: str) -> str | None:
    """Return a sample's text, or None if it is not valid. It may stop inside a character."""
    try:
        return codecs.getincrementaldecoder(encoding)().decode(sample)
    except UnicodeError:
        return None


def _pick_telling_words(sample: bytes) -> bytes:
    """Return the words outside ASCII, without the damaged ones if they are a minority.

    For chardet one bad byte rules an encoding out, and we would rather name that byte's line.
    Each word comes once, since a label that every row repeats looks like no language.
    """
    words = _WORD.findall(sample)
    for encoding in ("utf-8", "cp949"):
        intact = [word for word in words if _decode_sample(word + b" ", encoding)]
        if sum(map(len, intact)) > sum(map(len, words)) / 2:
            words = intact
            break
    return b" ".join(dict.fromkeys(words))


def _guess_encoding(sample: bytes) -> str | None:
    """Return Python's name for a sample's likeliest encoding, or None if it is not text."""
    if b"\0" not in sample:  # UTF-16 has one in every space and newline
        if _decode_sample(sample, "utf-8") is not None:
            return "utf-8"
        sample = _pick_telling_words(sample)

    import chardet

    guess = chardet.detect(sample, encoding_era=chardet.EncodingEra.MODERN_WEB)["encoding"]
    if guess is None:
        return None
    codec = codecs.lookup(guess).name
    return _SUPERSETS.get(codec, codec)


def _find_hidden_korean(sample: bytes) -> str | None:
    """Return a word of CP949 that passes for UTF-8, as the bytes of 치킨 do for ġŲ."""
    word = _KOREAN_WORD.search(_decode_sample(sample, "euc_kr") or "")
    if word and not hangul.count_korean(sample.decode("utf-8", "ignore")):
        return word[0]
    return None


def find_marked_encoding(start: bytes) -> str | None:
    """Return the encoding that a file's byte order mark declares, if it has one."""
    for mark, encoding in _BYTE_ORDER_MARKS:
        if start.startswith(mark):
            return encoding
    return None


def check_user_encoding(encoding: str, sample: bytes, name: str, warn: Warn) -> str:
    """Return the codec for the user's --encoding. Warn if the file is Korean in another."""
    codec = codecs.lookup(encoding).name
    if codec == "euc_kr":
        codec = "cp949"
    guess = _guess_encoding(sample)
    if codec in ("utf-16", "utf-32"):  # these leave the byte order open
        codec = guess if guess == f"{codec}-be" else f"{codec}-le"

    if guess not in _KOREAN_ENCODINGS or codec.startswith(guess):
        return codec
    if hangul.count_korean(_decode_sample(sample, guess) or ""):
        warn(f"{name} reads as Korean in {guess.upper()}. Check --encoding {encoding}.")
    return codec


def detect_encoding(sample: bytes, name: str, warn: Warn) -> str:
    """Return a sample's encoding, or raise EncodingError if it is not one of Korean."""
    guess = _guess_encoding(sample)
    if guess not in _KOREAN_ENCODINGS:
        if guess and len(_WORD.findall(sample)) <= _MAX_STRAY_WORDS:
            return "utf-8"
        raise EncodingError(name, guess)

    if guess == "utf-8" and (word := _find_hidden_korean(sample)):
        warn(f"{name} is read as UTF-8, but in CP949 it has {word}. Name its --encoding.")
    return guess
