"""Hangul syllables, and the jamo (letters) that they are made of.

A syllable is an initial consonant, a vowel and perhaps a final consonant: 강 is ㄱ + ㅏ + ㅇ.
Unicode has three ways to write Hangul:

- composed syllables (NFC), one character each, which nearly all text uses;
- conjoining jamo (NFD), from U+1100, in which an initial ㄱ and a final ㄱ are two characters;
- compatibility jamo, from U+3131, which are the lone letters that people type, as in ㅋㅋ.
"""

import re
import unicodedata
from array import array
from collections.abc import Sequence

FIRST_SYLLABLE = 0xAC00  # 가
LAST_SYLLABLE = 0xD7A3  # 힣
SYLLABLE_COUNT = LAST_SYLLABLE - FIRST_SYLLABLE + 1
SYLLABLE_RUN = re.compile("[가-힣]+")

_INITIALS = range(0x1100, 0x1113)
_VOWELS = range(0x1161, 0x1176)
_FINALS = range(0x11A8, 0x11C3)
# The 67 conjoining jamo of modern Korean.
JAMO = [chr(code) for code in (*_INITIALS, *_VOWELS, *_FINALS)]

# Syllables that differ only in their final are neighbours in Unicode, and the first has none.
_FINAL_CHOICES = len(_FINALS) + 1

_KOREAN_RUN = re.compile("[가-힣ㄱ-ㅣ\u1100-\u11ff]+")
_VOWEL_OR_FINAL = re.compile("[\u1161-\u11c2]")
_DECOMPOSED_SYLLABLE = re.compile(
    "[\u1100-\u1112][\u1161-\u1175][\u11a8-\u11c2]?"  # an initial, a vowel and perhaps a final
    "|[가-힣][\u11a8-\u11c2]"  # or a composed syllable with a final after it
)


def count_korean(text: str) -> int:
    """Count the characters of a text that are syllables or jamo."""
    return len(text) - len(_KOREAN_RUN.sub("", text))


def list_syllables() -> list[str]:
    """List all 11,172 syllables, in Unicode order."""
    return [chr(code) for code in range(FIRST_SYLLABLE, LAST_SYLLABLE + 1)]


def list_common_syllables() -> list[str]:
    """List the 2,350 syllables of KS X 1001, which spell nearly all Korean text."""
    # EUC-KR gives these two bytes each, and spells any other syllable with eight.
    return [syllable for syllable in list_syllables() if len(syllable.encode("euc_kr")) == 2]


def list_lone_jamo() -> list[str]:
    """List the 51 letters as they are typed alone, as in ㅋㅋ."""
    return [chr(code) for code in range(ord("ㄱ"), ord("ㅣ") + 1)]


def is_syllable(char: str) -> bool:
    return "가" <= char <= "힣"


def get_final_index(syllable: str) -> int:
    """Return the number of a syllable's final consonant, from 1 (ㄱ) to 27 (ㅎ), or 0 for none."""
    return (ord(syllable) - FIRST_SYLLABLE) % _FINAL_CHOICES


def has_final(syllable: str) -> bool:
    """Return whether a syllable ends in a consonant, as 강 does and 가 does not."""
    return get_final_index(syllable) != 0


def get_initial_consonant(text: str) -> str:
    """Return the consonant that opens a text's first syllable, or else its first character."""
    return decompose(text[:1])[:1]


def decompose(syllable: str) -> str:
    """Take a syllable apart into conjoining jamo. For text that is not all Hangul, use to_jamo."""
    return unicodedata.normalize("NFD", syllable)


def compose(text: str) -> str:
    """Join conjoining jamo into syllables, and change nothing else.

    Full NFC would not do, because it also rewrites hanja such as U+F914.
    """
    if not _VOWEL_OR_FINAL.search(text):
        return text
    return _DECOMPOSED_SYLLABLE.sub(lambda match: unicodedata.normalize("NFC", match[0]), text)


def map_composed_offsets(text: str) -> Sequence[int]:
    """Return, for each offset in `compose(text)`, the offset in `text`. The end is included.

    For 강물 as six jamo, that is 0, 3 and 6.
    """
    offsets = array("q")
    position = 0
    for match in _DECOMPOSED_SYLLABLE.finditer(text):
        offsets.extend(range(position, match.start() + 1))
        # A final after a syllable that already has one does not join it, and keeps its offset.
        leftover = len(compose(match[0])) - 1
        position = match.end() - leftover
    offsets.extend(range(position, len(text) + 1))
    return offsets


def _find_compatibility_jamo(jamo: str) -> str:
    """The two share a name: HANGUL JONGSEONG NIEUN becomes HANGUL LETTER NIEUN."""
    name = unicodedata.name(jamo).split()[-1]
    return unicodedata.lookup(f"HANGUL LETTER {name}")


_TO_COMPATIBILITY_JAMO = {ord(jamo): _find_compatibility_jamo(jamo) for jamo in JAMO}


def normalize_jamo(text: str) -> str:
    """Turn conjoining jamo into compatibility jamo, so that ᆫ다 and ㄴ다 compare equal."""
    return text.translate(_TO_COMPATIBILITY_JAMO)


def to_jamo(text: str) -> str:
    """Take each syllable apart into conjoining jamo, and change nothing else."""
    return SYLLABLE_RUN.sub(lambda match: decompose(match[0]), text)


def to_compatibility_jamo(text: str) -> str:
    """Spell all the Hangul in a text as lone letters: 간다 becomes ㄱㅏㄴㄷㅏ."""
    return normalize_jamo(to_jamo(text))
