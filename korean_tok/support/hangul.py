"""Syllables and jamo."""

import re
import unicodedata
from array import array
from collections.abc import Sequence

FIRST, LAST = 0xAC00, 0xD7A3
SYLLABLE_COUNT = LAST - FIRST + 1
JAMO = [
    chr(code)
    for start, stop in ((0x1100, 0x1113), (0x1161, 0x1176), (0x11A8, 0x11C3))
    for code in range(start, stop)
]
SYLLABLES = re.compile("[가-힣]+")

_KOREAN_RUN = re.compile("[가-힣ㄱ-ㅣ\u1100-\u11ff]+")
_VOWEL_OR_FINAL = re.compile("[\u1161-\u11c2]")
_DECOMPOSED = re.compile("[\u1100-\u1112][\u1161-\u1175][\u11a8-\u11c2]?|[가-힣][\u11a8-\u11c2]")


def count_korean(text: str) -> int:
    """How many of a text's characters are Korean."""
    return len(text) - len(_KOREAN_RUN.sub("", text))


def every_syllable() -> list[str]:
    return [chr(code) for code in range(FIRST, LAST + 1)]


def is_syllable(char: str) -> bool:
    return "가" <= char <= "힣"


def has_final(syllable: str) -> bool:
    """Whether a syllable ends in a consonant."""
    return (ord(syllable) - FIRST) % 28 != 0


def decompose(syllable: str) -> str:
    return unicodedata.normalize("NFD", syllable)


def compose(text: str) -> str:
    """Compose NFD Hangul and nothing else: full NFC would rewrite hanja such as U+F914."""
    if not _VOWEL_OR_FINAL.search(text):
        return text
    return _DECOMPOSED.sub(lambda match: unicodedata.normalize("NFC", match[0]), text)


def composed_origins(text: str) -> Sequence[int]:
    """For each position of `compose(text)`, its end included, the position in `text`."""
    origins = array("q")
    done = 0
    for match in _DECOMPOSED.finditer(text):
        origins.extend(range(done, match.start() + 1))
        done = match.end() - len(compose(match[0])) + 1
    origins.extend(range(done, len(text) + 1))
    return origins


def initial_consonant(text: str) -> str:
    """The consonant that opens a text's first syllable, or else its first character."""
    return decompose(text[:1])[:1]


def common_syllables() -> list[str]:
    """The 2,350 of KS X 1001, which spell nearly all Korean text."""
    return [syllable for syllable in every_syllable() if len(syllable.encode("euc_kr")) == 2]


def _as_letter(jamo: str) -> str:
    name = unicodedata.name(jamo).split()[-1]
    return unicodedata.lookup(f"HANGUL LETTER {name}")


_LETTERS = {ord(jamo): _as_letter(jamo) for jamo in JAMO}


def normalize_jamo(text: str) -> str:
    """Each lone jamo in one spelling: that of ㄴ다, not of ᆫ다."""
    return text.translate(_LETTERS)


def to_jamo(text: str) -> str:
    """Each syllable taken apart, and nothing else changed."""
    return SYLLABLES.sub(lambda match: decompose(match[0]), text)


def to_letters(text: str) -> str:
    return normalize_jamo(to_jamo(text))
